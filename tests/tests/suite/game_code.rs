//! What a game with several crowds relies on: handles, messages and changes.

use std::collections::{BTreeMap, BTreeSet};

use botchart::{
    BotId, Crowd, Entity, Error, Event, Happening, Machine, Spawn, Status, TaskId, exchange,
};
use botchart_tests::generate::Dice;
use botchart_tests::rig::{DT, Diary, Rig, load_files, machine};
use botchart_tests::trial::seeds;
use serde_json::{Value as Json, json};

/// A crowd and its game.
struct Squad {
    crowd: Crowd<Diary>,
    diary: Diary,
}

impl Squad {
    fn new(name: &str, mut file: Json) -> Squad {
        (file["format"], file["name"]) = (json!(1), json!(name));
        let machine = Machine::from_json(&file.to_string()).unwrap();
        let crowd = Crowd::new(&machine, &Diary::bindings(&[&machine]), 0).unwrap();
        Squad { crowd, diary: Diary::default() }
    }

    fn spawn(&mut self, entity: u64) -> BotId {
        self.crowd.spawn(&mut self.diary, &Spawn::new().entity(Entity::new(entity))).unwrap()
    }

    fn tick(&mut self) -> &mut Squad {
        self.crowd.tick(&mut self.diary, DT);
        self
    }

    fn meet(&mut self, other: &mut Squad) {
        exchange(&mut [&mut self.crowd, &mut other.crowd]);
    }

    fn faults(&self) -> Vec<&str> {
        self.crowd.faults().iter().map(|fault| fault.message.as_str()).collect()
    }
}

fn working() -> Json {
    json!({ "vars": { "n": { "type": "int" } }, "root": { "states": [
        { "name": "work", "task": "dig()", "transitions": [{ "result": "any", "to": "work" }] }
    ] } })
}

/// It sends `ping` to the entity in `friend`, or else to its team.
fn sender(field: &str, root: Json) -> Json {
    json!({
        "vars": { "team": { "type": "text", "default": "red", "group": true }, "n": { "type": "int" } },
        "events": { "ping": { "amount": field }, "go": {} },
        "root": root
    })
}

fn listener(field: &str) -> Squad {
    let root = json!({ "transitions": [{ "on": "ping", "do": ["heard(event.amount)"] }] });
    Squad::new("listener", sender(field, root))
}

#[test]
fn a_state_id_outlives_reloads() {
    let with = |states: Json| machine(json!({ "root": { "states": states } }));
    let first = with(json!([{ "name": "a", "states": [{ "name": "x" }] }, { "name": "b" }]));
    let [a, x, b] = ["a", "x", "b"].map(|name| first.state(name).unwrap());
    let mut crowd = Crowd::new(&first, &Default::default(), 0).unwrap();
    let bot = crowd.spawn(&mut (), &Spawn::new()).unwrap();
    crowd.tick(&mut (), 0.5);
    for states in [
        json!([{ "name": "new" }, { "name": "b" }, { "name": "a", "states": [{ "name": "x" }] }]),
        json!([{ "name": "b" }, { "name": "renamed", "uid": "a", "states": [{ "name": "x" }] }, { "name": "a" }]),
    ] {
        crowd.reload(&mut (), &with(states)).unwrap();
        assert_eq!(
            [a, x, b].map(|state| crowd.is_active(bot, state).unwrap()),
            [true, true, false]
        );
        assert_eq!([a, x, b].map(|state| crowd.count(state)), [1, 1, 0]);
        assert_eq!(crowd.time_in_state(bot, x), Ok(Some(0.5)));
        assert_eq!(crowd.machine().state("x"), Ok(x));
    }
    assert_eq!(crowd.machine().find(a).unwrap().name, "renamed");
    assert_ne!(crowd.machine().state("a"), Ok(a));
    crowd
        .reload(
            &mut (),
            &with(
                json!([{ "name": "c", "states": [{ "name": "d" }] }, { "name": "b", "uid": "7" }]),
            ),
        )
        .unwrap();
    assert_eq!(
        [a, x].map(|state| crowd.is_active(bot, state)),
        [const { Err(Error::ForeignHandle) }; 2]
    );
    assert_eq!((crowd.count(a), crowd.is_active(bot, b)), (0, Ok(false)));
    assert!(crowd.time_in_state(bot, x).is_err() && crowd.machine().find(a).is_none());
}

#[test]
fn a_new_node_does_not_take_the_handle_of_an_equal_one() {
    let version = |children: Json| {
        machine(json!({ "root": { "tree": { "kind": "selector", "children": children } } }))
    };
    let guarded = json!({ "kind": "sequence", "children": [{ "kind": "condition", "when": "false" }, "walk()"] });
    let [before, after] = [version(json!(["walk()"])), version(json!([guarded, "walk()"]))];
    let diary = &mut Diary::default();
    let mut crowd = Crowd::new(&before, &Diary::bindings(&[&before]), 0).unwrap();
    let bot = crowd.spawn(diary, &Spawn::new()).unwrap();
    let walk = crowd.tasks(bot).unwrap()[0].state;
    crowd.reload(diary, &after).unwrap();
    assert_eq!(crowd.is_active(bot, walk), Err(Error::ForeignHandle));
}

#[test]
fn a_handle_works_in_clones_and_saves_and_not_in_another_machines_crowd() {
    let (mut miners, mut farmers) =
        (Squad::new("miner", working()), Squad::new("farmer", working()));
    let (miner, _) = (miners.spawn(1), farmers.spawn(1));
    let task = miners.crowd.tasks(miner).unwrap()[0].id;
    let n = farmers.crowd.machine().var::<i32>("n").unwrap();
    assert_eq!(farmers.crowd.get(miner, n), Err(Error::ForeignHandle));
    assert_eq!(farmers.crowd.send(miner, &Event::new("x")), Err(Error::ForeignHandle));
    assert_eq!(farmers.crowd.remove(&mut farmers.diary, miner), Err(Error::ForeignHandle));
    assert!(
        !farmers.crowd.contains(miner)
            && !farmers.crowd.finish(&mut farmers.diary, task, Status::Success)
    );

    let mut patched = working();
    patched["vars"]["more"] = json!({ "type": "bool" });
    let mut later = Squad::new("miner", patched);
    later.diary = miners.diary.clone();
    later.crowd.restore(&mut later.diary, &miners.crowd.snapshot()).unwrap();
    for crowd in [&mut miners.crowd.clone(), &mut later.crowd] {
        assert_eq!(crowd.entity(miner), Ok(Entity::new(1)));
        assert!(crowd.finish(&mut miners.diary.clone(), task, Status::Success));
    }
}

#[test]
fn a_task_id_from_before_a_restore_ends_no_other_task() {
    let mut rig = Rig::new(working());
    let (saved, diary) = (rig.bot.snapshot(), rig.diary.clone());
    let abandoned = rig.end("dig", Status::Success).task("dig");
    rig.diary = diary;
    rig.bot.restore(&mut rig.diary, &saved).unwrap();
    rig.end("dig", Status::Success).diary.take();
    assert!(!rig.bot.finish(&mut rig.diary, abandoned, Status::Failure));
    rig.tick().did("");
}

#[test]
fn a_map_by_task_id_can_be_saved() {
    let rig = Rig::new(working());
    let (tasks, text) = (&rig.diary.running, serde_json::to_string(&rig.diary.running).unwrap());
    assert_eq!(tasks.len(), 1);
    assert_eq!(&serde_json::from_str::<BTreeMap<TaskId, String>>(&text).unwrap(), tasks);
    let bytes = bincode::serialize(tasks).unwrap();
    assert_eq!(&bincode::deserialize::<BTreeMap<TaskId, String>>(&bytes).unwrap(), tasks);
}

#[test]
fn two_bots_with_one_entity_are_a_fault() {
    let (mut miners, mut farmers) =
        (Squad::new("miner", working()), Squad::new("farmer", working()));
    let (_, _, twin) = (miners.spawn(1), farmers.spawn(2), farmers.spawn(1));
    miners.tick().meet(farmers.tick());
    let told = "bots of `miner` and of `farmer` are both the entity #1: give each bot its own with `Spawn::entity`";
    assert_eq!([miners.faults(), farmers.faults()], [[told]; 2]);
    farmers.crowd.remove(&mut farmers.diary, twin).unwrap();
    miners.tick().meet(farmers.tick());
    assert!(miners.faults().is_empty() && farmers.faults().is_empty());
}

#[test]
fn messages_of_a_spawn_a_reload_and_several_ticks_all_cross() {
    let ping = "n += 1; send('ping', amount: n) to team";
    let file = |state: &str| {
        sender("int", json!({ "tick": [ping], "states": [{ "name": state, "enter": [ping] }] }))
    };
    let (mut senders, mut listeners) = (Squad::new("sender", file("first")), listener("int"));
    listeners.spawn(1);
    senders.spawn(2);
    senders.tick().tick();
    senders
        .crowd
        .reload(&mut senders.diary, Squad::new("sender", file("second")).crowd.machine())
        .unwrap();
    senders.tick().meet(listeners.tick());
    senders.meet(listeners.tick());
    assert_eq!(listeners.tick().diary.take(), "heard(1) heard(2) heard(3) heard(4) heard(5)");
}

#[test]
fn a_field_that_does_not_fit_is_a_fault_and_an_int_becomes_a_float() {
    let sending = |field, amount: &str| {
        sender(field, json!({ "enter": [format!("send('ping', amount: {amount}) to team")] }))
    };
    for (field, amount, wanted, heard) in [
        ("int", "3", "float", "heard(3)"),
        ("float", "2.5", "int", ""),
        ("text", "'a'", "bool", ""),
    ] {
        let (mut senders, mut listeners) =
            (Squad::new("sender", sending(field, amount)), listener(wanted));
        listeners.spawn(1);
        senders.spawn(2);
        senders.tick().meet(listeners.tick());
        assert_eq!(senders.faults(), listeners.faults());
        let names_all = |fault: &&&str| {
            ["`sender`", "`listener`", "`amount`"].iter().all(|name| fault.contains(name))
        };
        assert_eq!(
            senders.faults().iter().filter(names_all).count(),
            usize::from(heard.is_empty())
        );
        assert_eq!(listeners.tick().diary.take(), heard);
    }
}

#[test]
fn a_peers_variable_of_another_type_is_a_fault() {
    for (published, wanted, seen) in [("int", "float", "saw(7)"), ("float", "int", "saw(0)")] {
        let vars = json!({ "health": { "type": published, "default": 7, "published": true } });
        let mut wolves = Squad::new("wolf", json!({ "vars": vars, "root": {} }));
        let root =
            json!({ "transitions": [{ "when": "exists(prey)", "do": ["saw(prey.health)"] }] });
        let file = json!({ "vars": { "prey": { "type": "entity" } }, "peers": { "health": wanted }, "root": root });
        let mut hunters = Squad::new("hunter", file);
        let (_, hunter) = (wolves.spawn(1), hunters.spawn(2));
        hunters
            .crowd
            .set(hunter, hunters.crowd.machine().var("prey").unwrap(), Entity::new(1))
            .unwrap();
        wolves.tick().meet(hunters.tick());
        assert_eq!(hunters.tick().diary.take(), seen);
        let names_all = |fault: &&&str| {
            ["`wolf`", "`hunter`", "`health`"].iter().all(|name| fault.contains(name))
        };
        assert_eq!(hunters.faults().iter().filter(names_all).count(), usize::from(wanted == "int"));
    }
}

#[test]
fn messages_and_delayed_events_are_bounded() {
    for (statement, limit) in
        [("send('go') to team", "messages"), ("send('go') after 1000", "limit of events")]
    {
        let root = json!({ "tick": vec![statement; 50] , "transitions": [{ "on": "go", "do": ["n += 1"] }] });
        let mut squad = Squad::new("flood", sender("int", root));
        (0..5_000).for_each(|entity| _ = squad.spawn(entity));
        let fault = (0..8).find_map(|_| squad.tick().faults().first().map(|it| it.to_string()));
        assert!(fault.as_ref().is_some_and(|it| it.contains(limit)), "{fault:?}");
        assert!(squad.crowd.bytes() < 400 << 20, "{} bytes", squad.crowd.bytes());
    }
}

/// A game that mirrors the active states by `changes` alone is always right.
#[test]
fn changes_are_balanced() {
    let step = |name: &str, to: &str| json!({ "name": name, "transitions": [{ "after": 0.15, "to": to }] });
    let tree = |first: Json| json!({ "name": "t", "tree": { "kind": "repeat", "children": [{ "kind": "sequence", "children": [first, "go()"] }] } });
    let machines = [
        json!([{ "name": "a", "states": [step("x", "y"), step("y", "x")] }, tree(json!({ "kind": "wait", "seconds": 0.3 }))]),
        json!([{ "name": "new" }, tree(json!("look()")), { "name": "a", "uid": "u", "states": [step("y", "z"), step("z", "y")] }]),
        json!([tree(json!({ "kind": "timeout", "seconds": 9, "children": [{ "kind": "wait", "seconds": 0.3 }] }))]),
        json!([tree(json!({ "kind": "parallel", "children": ["go()", { "kind": "retry", "children": ["look()"] }] }))]),
        json!([{ "name": "b", "uid": "a", "states": [{ "name": "in", "states": [step("x", "x")] }] }, { "name": "m", "machine": "sub.json" }]),
    ]
    .map(|states| {
        let sub = json!({ "root": { "choose": "first", "states": [{ "name": "s", "task": "go()" }] } });
        load_files(&[("main.json", json!({ "root": { "kind": "parallel", "states": states } })), ("sub.json", sub)]).unwrap()
    });
    let bindings = Diary::bindings(&machines.each_ref());
    for seed in seeds(30) {
        let (mut dice, mut diary) = (Dice::new(&[seed]), Diary::default());
        let mut crowd = Crowd::new(&machines[0], &bindings, 0).unwrap();
        crowd.observe(true);
        let (mut mirror, mut saved) = (BTreeSet::new(), (crowd.snapshot(), diary.clone()));
        for round in 0..60 {
            let action = if crowd.is_empty() { 0 } else { dice.below(9) };
            match action {
                0 | 1 => _ = crowd.spawn(&mut diary, &Spawn::new()).unwrap(),
                2 => dice
                    .any(crowd.bots().collect::<Vec<_>>())
                    .into_iter()
                    .for_each(|bot| crowd.remove(&mut diary, bot).unwrap()),
                3 => crowd.reload(&mut diary, &machines[dice.below(machines.len())]).unwrap(),
                4 => saved = (crowd.snapshot(), diary.clone()),
                5 => {
                    diary = saved.1.clone();
                    crowd.restore(&mut diary, &saved.0).unwrap();
                }
                _ => crowd.tick(&mut diary, DT),
            }
            // Half of the games also read between ticks.
            if action < 6 && (action == 4 || seed.is_multiple_of(2)) {
                continue;
            }
            for change in crowd.changes() {
                let is_news = match change.what {
                    Happening::Entered(state) => mirror.insert((change.bot, state)),
                    Happening::Exited(state) => mirror.remove(&(change.bot, state)),
                    _ => true,
                };
                assert!(is_news, "BOTCHART_SEED={seed}, round {round}: {change:?}");
            }
            let active = crowd
                .bots()
                .flat_map(|bot| crowd.active(bot).unwrap().map(move |state| (bot, state.id)));
            assert_eq!(mirror, active.collect(), "BOTCHART_SEED={seed}, round {round}");
        }
    }
}

#[test]
fn a_meter_stays_within_its_range_whoever_writes_it() {
    let meter = json!({ "while": "false", "drain": 0 });
    let mut rig = Rig::new(
        json!({ "root": { "meters": { "fear": meter }, "transitions": [{ "on": "boo", "do": ["fear += 5", "saw(fear)"] }] }, "events": { "boo": {} } }),
    );
    rig.set("fear", -3.0)
        .has("fear", 0.0)
        .set("fear", 3.0)
        .has("fear", 1.0)
        .set("fear", f32::NAN)
        .has("fear", 0.0);
    rig.send("boo").tick().did("saw(1)");
}
