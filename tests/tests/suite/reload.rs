//! The rules of a reload, one by one.

use botchart::Status::Success;
use botchart_tests::rig::{Rig, machine};
use serde_json::{Value as Json, json};

fn file(root: Json) -> Json {
    json!({ "vars": { "firing": { "type": "bool" } }, "events": { "go": {} }, "root": root })
}

fn with_states(states: Json) -> Json {
    file(json!({ "states": states }))
}

#[test]
fn a_renamed_state_keeps_its_time_its_task_and_its_spent_timers() {
    let version = |name: &str| {
        with_states(json!([
            { "name": name, "uid": "u", "enter": ["entered()"], "task": "work()",
              "transitions": [{ "after": 0.2, "do": ["early()"] }, { "after": 1, "to": "rest" }] },
            { "name": "rest" }
        ]))
    };
    let mut rig = Rig::new(version("old"));
    rig.ticks(6)
        .did("entered +work early")
        .reload(&machine(version("new")))
        .ticks(3)
        .is_in("new")
        .did("")
        .tick()
        .is_in("rest")
        .did("-work");
}

#[test]
fn a_state_that_is_gone_is_exited_in_its_layer_alone() {
    let version = |arms: Json| {
        file(json!({ "kind": "parallel", "states": [
        { "name": "legs", "states": [{ "name": "stand", "transitions": [{ "on": "go", "to": "run" }] }, { "name": "run", "enter": ["ran()"] }] },
        { "name": "arms", "states": arms }
    ] }))
    };
    let mut rig = Rig::new(version(
        json!([{ "name": "shoot", "task": "aim()", "enter": ["firing = true"], "exit": ["firing = false"] }]),
    ));
    rig.send("go")
        .tick()
        .did("+aim ran")
        .reload(&machine(version(json!([{ "name": "idle", "enter": ["idled()"] }]))));
    rig.is_in("run idle").has("firing", false).did("-aim idled");
}

#[test]
fn a_new_layer_is_entered() {
    let mut rig = Rig::new(file(
        json!({ "kind": "parallel", "states": [{ "name": "old", "enter": ["old()"] }] }),
    ));
    let layers =
        json!([{ "name": "new", "enter": ["new()"] }, { "name": "old", "enter": ["old()"] }]);
    rig.did("old")
        .reload(&machine(file(json!({ "kind": "parallel", "states": layers }))))
        .is_in("new old")
        .did("new");
}

#[test]
fn a_moved_state_stays_active_and_its_new_ancestors_are_entered() {
    let moved = json!({ "name": "walk", "uid": "w", "enter": ["walked()"], "task": "path()" });
    let mut rig = Rig::new(with_states(json!([moved])));
    let wrapped = json!([{ "name": "idle" }, { "name": "travel", "enter": ["travelled()"], "states": [{ "name": "ride" }, moved] }]);
    rig.did("walked +path").reload(&machine(with_states(wrapped))).is_in("walk").did("travelled");
}

#[test]
fn history_is_kept() {
    let version = |name: &str| {
        with_states(json!([
            { "name": "work", "transitions": [{ "on": "go", "to": "pause" }], "states": [
                { "name": "first", "transitions": [{ "to": name }] }, { "name": name, "uid": "s" }, { "name": "back", "kind": "history" }
            ] },
            { "name": "pause", "transitions": [{ "on": "go", "to": "work/back" }] }
        ]))
    };
    let mut rig = Rig::new(version("second"));
    rig.tick()
        .send("go")
        .tick()
        .is_in("pause")
        .reload(&machine(version("renamed")))
        .bot
        .watch(true);
    rig.send("go").tick().is_in("renamed");
    assert_eq!(
        rig.bot.trace().unwrap().steps.iter().filter(|step| !step.happenings.is_empty()).count(),
        1
    );
}

#[test]
fn a_task_whose_call_was_edited_starts_again() {
    let version = |call: &str| {
        with_states(
            json!([{ "name": "busy", "task": call, "transitions": [{ "result": "success", "to": "done" }] }, { "name": "done" }]),
        )
    };
    let mut rig = Rig::new(version("walk(1)"));
    rig.did("+walk(1)")
        .reload(&machine(version("walk( 1 )")))
        .did("")
        .reload(&machine(version("walk(2)")))
        .did("-walk +walk(2)");
    rig.end("walk", Success).is_in("done");
}

#[test]
fn variables_are_matched_by_name_and_type() {
    let version = |default: i32, ty: &str, moods: Json| {
        json!({ "enums": { "Mood": moods }, "root": {}, "vars": {
        "kept": { "type": "int", "default": default },
        "retyped": { "type": ty, "default": default },
        "tuned": { "type": "int", "role": "param", "default": default },
        "untouched": { "type": "int", "role": "param", "default": default },
        "lost": { "type": "Mood" },
        "moved": { "type": "Mood" }
    } })
    };
    let mut rig = Rig::new(version(1, "int", json!(["calm", "sly", "angry"])));
    rig.set("retyped", 5)
        .set("tuned", 1)
        .set("lost", "sly")
        .set("moved", "angry")
        .reload(&machine(version(2, "float", json!(["calm", "angry"]))));
    rig.has("kept", 1)
        .has("retyped", 2.0)
        .has("tuned", 1)
        .has("untouched", 2)
        .has("lost", "calm")
        .has("moved", "angry");
}

#[test]
fn a_timer_that_is_added_counts_from_the_entry() {
    let mut rig = Rig::new(with_states(json!([{ "name": "wait" }, { "name": "late" }])));
    let timed = with_states(
        json!([{ "name": "wait", "transitions": [{ "after": 2, "to": "late" }] }, { "name": "late" }]),
    );
    rig.ticks(15).reload(&machine(timed)).ticks(4).is_in("wait").tick().is_in("late");
}

#[test]
fn waiting_and_delayed_events_are_kept() {
    let version = |events: Json| {
        json!({ "events": events, "root": { "enter": ["send('ring', times: 3) after 0.3"], "transitions": [
        { "on": "go", "do": ["went()"] }, { "on": "ring", "do": ["rang(event.times)"] }
    ] } })
    };
    let mut rig = Rig::new(version(json!({ "go": {}, "ring": { "times": "int" } })));
    let edited =
        version(json!({ "alarm": {}, "go": {}, "ring": { "loudness": "float", "times": "int" } }));
    rig.tick().send("go").reload(&machine(edited)).tick().did("went").tick().did("rang(3)");
}

#[test]
fn a_machine_that_the_game_cannot_run_leaves_the_old_one_running() {
    let mut rig = Rig::new(with_states(json!([{ "name": "busy", "task": "work()" }])));
    let (hash, needy) = (
        rig.tick().bot.hash(),
        machine(with_states(json!([{ "name": "other", "task": "unbound()" }]))),
    );
    assert!(rig.bot.reload(&mut rig.diary, &needy).unwrap_err().to_string().contains("unbound"));
    assert_eq!(rig.is_in("busy").did("+work").bot.hash(), hash);
}

#[test]
fn a_running_step_is_found_by_its_call_among_others_of_that_task() {
    let version =
        |steps: &[&str]| with_states(json!([{ "name": "go", "schedule": { "steps": steps } }]));
    for edited in [&["m(0)", "m(1)", "m(2)", "m(3)"][..], &["m(2)", "m(3)"]] {
        let mut rig = Rig::new(version(&["m(1)", "m(2)", "m(3)"]));
        rig.end("m", Success)
            .did("+m(1) -m:success +m(2)")
            .reload(&machine(version(edited)))
            .tick()
            .did("");
        rig.end("m", Success).did("-m:success +m(3)");
    }
}

#[test]
fn a_sustained_guard_starts_over_only_if_it_was_edited() {
    let version = |when: &str, action: &str| {
        with_states(
            json!([{ "name": "wait", "transitions": [{ "when": when, "for": 1, "do": [action], "to": "done" }] }, { "name": "done" }]),
        )
    };
    for (when, ticks) in [("!firing", 3), ("firing == false", 10)] {
        let mut rig = Rig::new(version("!firing", "firing = true"));
        rig.ticks(7)
            .reload(&machine(version(when, "firing = false")))
            .ticks(ticks - 1)
            .is_in("wait")
            .tick()
            .is_in("done");
    }
}
