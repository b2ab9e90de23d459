//! What many kinds of bot cost: the time of `exchange` as a share of the time of the ticks.

use botchart::{Bindings, BotId, Crowd, Entity, Machine, Spawn, Text};

use crate::race::ROUNDS;
use crate::timing::{median, timed};

const BOTS_OF_A_KIND: usize = 10;
const FRAMES: usize = 30;

/// On every tick it reads a bot of the next kind. Twice a second it writes to that bot, and to that kind's group.
const NEIGHBOUR: &str = r#"{
    "format": 1, "name": "neighbour",
    "vars": {
        "friend": { "type": "entity", "role": "input" },
        "team": { "type": "text", "role": "input", "group": true },
        "next_team": { "type": "text", "role": "input" },
        "heard": { "type": "int", "published": true }
    },
    "peers": { "heard": "int" },
    "events": { "note": {} },
    "root": {
        "transitions": [
            { "on": "note", "do": ["heard += 1"] },
            { "every": 0.5, "do": ["send('note') to friend", "send('note') to next_team"] }
        ],
        "states": [
            { "name": "calm", "transitions": [{ "when": "friend.heard % 2 == 1", "to": "alert" }] },
            { "name": "alert", "transitions": [{ "when": "friend.heard % 2 == 0", "to": "calm" }] }
        ]
    }
}"#;

pub(crate) fn exchange() {
    let machine = Machine::from_json(NEIGHBOUR).expect("it loads");
    for (label, has_churn) in [("steady", false), ("a death and a birth in each frame", true)] {
        let shares = [15, 60, 240]
            .map(|kinds| format!("{:.2} with {kinds}", share(&machine, kinds, has_churn)));
        println!(
            "exchange, {label}: its time over that of the ticks is {} crowds of {BOTS_OF_A_KIND}",
            shares.join(", ")
        );
    }
}

fn share(machine: &Machine, kinds: usize, has_churn: bool) -> f64 {
    let spawn = |crowd: &mut Crowd, kind: usize, index: usize| {
        let entity = |kind: usize| Entity::new((kind * BOTS_OF_A_KIND + index) as u64);
        let (team, next) = (|kind: usize| Text::new(&kind.to_string()).into(), (kind + 1) % kinds);
        let spawn = Spawn::new().entity(entity(kind)).set_named("friend", entity(next).into());
        let spawn = spawn.set_named("team", team(kind)).set_named("next_team", team(next));
        crowd.spawn(&mut (), &spawn).expect("there is room")
    };
    let mut crowds =
        vec![Crowd::new(machine, &Bindings::new(), 0).expect("it calls nothing"); kinds];
    let mut crowds: Vec<&mut Crowd> = crowds.iter_mut().collect();
    for (kind, crowd) in crowds.iter_mut().enumerate() {
        (0..BOTS_OF_A_KIND).for_each(|index| _ = spawn(crowd, kind, index));
    }
    median((0..ROUNDS).map(|round| {
        let (mut ticks, mut exchanges) = (0.0, 0.0);
        for kind in (0..FRAMES).map(|frame| (round * FRAMES + frame) % kinds) {
            if has_churn {
                let first: BotId = crowds[kind].bots().next().expect("it has bots");
                crowds[kind].remove(&mut (), first).expect("it is there");
                spawn(crowds[kind], kind, 0);
            }
            // Each reading holds the cost of the clock itself, which is no small part of so short a time.
            let clock = timed(|| ());
            ticks +=
                timed(|| crowds.iter_mut().for_each(|it| it.tick(&mut (), 1.0 / 60.0))) - clock;
            exchanges += timed(|| botchart::exchange(&mut crowds)) - clock;
        }
        assert!(crowds.iter().all(|crowd| crowd.faults().is_empty()));
        exchanges / ticks
    }))
}
