use botchart::{Crowd, Spawn};
use botchart_tests::rig::{Rig, machine};
use serde_json::{Value as Json, json};

use super::inputs;

fn waiting(after: Json) -> Json {
    json!({ "events": { "go": {} }, "root": { "transitions": [{ "on": "go", "to": "wait" }], "states": [
        { "name": "wait", "transitions": [{ "after": after, "to": "late" }] }, { "name": "late" }
    ] } })
}

#[test]
fn a_second_takes_as_many_ticks_as_the_rate_also_after_a_month() {
    for (rate, age) in
        [10, 30, 60, 144].into_iter().flat_map(|rate| [(rate, 0.0), (rate, 30.0 * 86_400.0)])
    {
        let mut rig = Rig::new(waiting(json!(1)));
        rig.send("go").bot.tick(&mut Default::default(), age);
        let is_late =
            |_: &u32| (rig.bot.tick(&mut rig.diary, 1.0 / rate as f32), rig.leaves() == "late").1;
        assert_eq!((1..200).find(is_late), Some(rate));
    }
}

#[test]
fn random_delays_spread_evenly() {
    let machine = machine(waiting(json!("random(1.0, 3.0)")));
    let mut crowd = Crowd::new(&machine, &Default::default(), 2).unwrap();
    (0..2000).for_each(|_| _ = crowd.spawn(&mut (), &Spawn::new()).unwrap());
    for expected in [0..1, 0..2, 440..560, 930..1070, 1440..1560, 2000..2001] {
        crowd.tick(&mut (), 0.5);
        let late = crowd.count(machine.state("late").unwrap());
        assert!(expected.contains(&late), "{late} after {} s", crowd.time());
    }
}

#[test]
fn thinks_are_staggered_and_see_the_time_since_the_last() {
    let machine = machine(
        json!({ "think": 0.5, "vars": { "thinks": { "type": "int" }, "time": { "type": "float" } },
        "root": { "tick": ["thinks += 1", "time = dt"] } }),
    );
    let mut crowd = Crowd::new(&machine, &Default::default(), 0).unwrap();
    let bots: Vec<_> = (0..1000).map(|_| crowd.spawn(&mut (), &Spawn::new()).unwrap()).collect();
    for tick in 1..=10 {
        crowd.tick(&mut (), 0.1);
        let thinks: i32 = bots
            .iter()
            .map(|&bot| crowd.get(bot, machine.var::<i32>("thinks").unwrap()).unwrap())
            .sum();
        assert!((thinks - 200 * tick).abs() < 20, "{thinks} thinks after {tick} ticks");
    }
    assert!(bots.iter().all(|&bot| crowd.get(bot, machine.var::<f32>("time").unwrap()) == Ok(0.5)));
}

#[test]
fn a_cooldown_outlasts_its_source() {
    let mut rig = Rig::new(json!({ "vars": inputs("bool", &["threat"]), "root": { "states": [
        { "name": "attack", "transitions": [{ "when": "threat", "cooldown": 1, "to": "dodge" }] },
        { "name": "dodge", "transitions": [{ "after": 0.2, "to": "attack" }] }
    ] } }));
    rig.set("threat", true)
        .tick()
        .is_in("dodge")
        .ticks(2)
        .is_in("attack")
        .ticks(7)
        .is_in("attack")
        .tick()
        .is_in("dodge");
}

#[test]
fn a_state_cools_down_from_its_exit() {
    let mut rig = Rig::new(json!({ "root": { "states": [
        { "name": "taunt", "cooldown": 1, "transitions": [{ "after": 0.5, "to": "fight" }] }, { "name": "fight", "transitions": [{ "to": "taunt" }] }
    ] } }));
    rig.ticks(5).is_in("fight").ticks(9).is_in("fight").tick().is_in("taunt");
}

#[test]
fn an_event_during_a_commitment_is_not_kept() {
    let mut rig = Rig::new(
        json!({ "events": { "go": {} }, "root": { "transitions": [{ "on": "go", "to": "gone" }], "states": [
        { "name": "swing", "commit": true, "task": "swing()" }, { "name": "gone" }
    ] } }),
    );
    rig.send("go")
        .tick()
        .end("swing", botchart::Status::Success)
        .tick()
        .is_in("swing")
        .send("go")
        .tick()
        .is_in("gone");
}

#[test]
fn a_state_that_cools_down_is_not_entered_by_way_of_its_child() {
    let mut rig = Rig::new(json!({ "root": { "states": [
        { "name": "idle", "transitions": [{ "to": "fight/spin" }] },
        { "name": "fight", "cooldown": 1, "transitions": [{ "to": "idle" }], "states": [{ "name": "jab" }, { "name": "spin" }] }
    ] } }));
    rig.tick().is_in("spin").ticks(10).is_in("idle").tick().is_in("spin");
}
