//! The rules of a reload, one by one.

use botchart::Status::Success;
use botchart_tests::rig::{Diary, Rig, machine};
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

fn wait(seconds: f32) -> Json {
    json!({ "kind": "wait", "seconds": seconds })
}

fn with_steps(recheck: bool, steps: Json) -> Json {
    let tree = json!({ "kind": "sequence", "recheck": recheck, "children": steps });
    with_states(
        json!([{ "name": "go", "tree": tree, "transitions": [{ "result": "any", "to": "go" }] }]),
    )
}

#[test]
fn a_running_wait_survives_what_is_inserted_removed_or_wrapped_around_it() {
    let guard = json!({ "kind": "condition", "when": "!firing" });
    let wrapped = |kind: &str, node: Json| json!({ "kind": kind, "children": [node] });
    let edits = [
        json!([wait(1.0), "aim()", wait(1.0), "fire()"]),
        json!([guard, "draw()", { "kind": "do", "do": ["shout()"] }, "aim()", wait(1.0), "fire()"]),
        json!([wait(1.0), "fire()"]),
        json!([wrapped("repeat", json!("aim()")), wrapped("retry", wait(1.0)), "fire()"]),
        json!([{ "kind": "sequence", "children": ["aim(2)", wait(1.0)] }, "fire()"]),
        json!(["aim()", { "kind": "parallel", "need": "all", "children": [wait(1.0), guard] }, "fire()"]),
    ];
    for (steps, recheck) in edits.iter().flat_map(|steps| [(steps, false), (steps, true)]) {
        let mut rig = Rig::new(with_steps(recheck, json!(["aim()", wait(1.0), "fire()"])));
        rig.end("aim", Success).ticks(5).did("+aim -aim:success");
        rig.reload(&machine(with_steps(recheck, steps.clone())))
            .ticks(4)
            .did("")
            .tick()
            .did("+fire");
    }
}

#[test]
fn an_edit_just_after_a_task_has_ended_does_not_shorten_the_next_wait() {
    let version =
        |ends: &Json| machine(with_steps(false, json!([ends[0], wait(0.3), "fire()", ends[1]])));
    let fired_after = |edited: &Json| {
        let (machine, diary) = (version(&json!(["aim()", "rest()"])), &mut Diary::default());
        let bindings = Diary::bindings(&[&machine, &version(edited)]);
        let mut bot = botchart::Bot::new(&machine, &bindings, diary, 0).unwrap();
        bot.finish(diary, bot.tasks()[0].id, Success);
        bot.reload(diary, &version(edited)).unwrap();
        (1..9).find(|_| {
            bot.tick(diary, 0.1);
            !bot.tasks().is_empty()
        })
    };
    let wrapped = json!({ "kind": "timeout", "seconds": 9, "children": ["aim()"] });
    let edits =
        [json!(["aim()", "rest()"]), json!(["aim()", "wave()"]), json!([wrapped, "rest()"])];
    assert_eq!(edits.each_ref().map(fired_after), [Some(4); 3]);
}

#[test]
fn a_removed_step_is_followed_by_the_next() {
    let mut rig = Rig::new(with_steps(false, json!(["a()", "b()", "c()"])));
    rig.end("a", Success).did("+a -a:success +b");
    rig.reload(&machine(with_steps(false, json!(["new()", "a()", "c()"])))).did("-b +c");
}

#[test]
fn a_cooldown_node_stays_with_its_child() {
    let version = |names: &[&str], seconds: u32| {
        let cooled = |name: &&str| json!({ "kind": "cooldown", "seconds": seconds, "children": [format!("{name}()")] });
        let children: Json = names.iter().map(cooled).chain([json!("idle()")]).collect();
        with_steps(false, json!([{ "kind": "selector", "recheck": true, "children": children }]))
    };
    let mut rig = Rig::new(version(&["swing"], 2));
    rig.end("swing", Success).did("+swing -swing:success +idle");
    rig.reload(&machine(version(&["kick", "swing"], 3))).did("-idle +kick");
    rig.end("kick", Success).ticks(28).did("-kick:success +idle").tick().did("-idle +swing");
}

#[test]
fn a_spent_timer_and_a_cooldown_stay_with_their_edited_transitions() {
    let version =
        |transitions: Json| with_states(json!([{ "name": "idle", "transitions": transitions }]));
    let mut rig = Rig::new(version(json!([
        { "after": 0.1, "do": ["greet()"] }, { "when": "!firing", "cooldown": 2, "do": ["bark()"] }
    ])));
    let edited = version(json!([
        { "after": 0.1, "do": ["wave()"] },
        { "when": "!firing", "cooldown": 2, "do": ["sniff()"] },
        { "after": 0.2, "do": ["greet()"] },
        { "when": "firing == false", "cooldown": "1 + 0", "do": ["bark()"] }
    ]));
    rig.ticks(5)
        .did("greet bark")
        .reload(&machine(edited))
        .ticks(5)
        .did("wave sniff")
        .tick()
        .did("bark");
}

#[test]
fn running_timers_follow_an_edited_param_unless_the_bot_has_its_own() {
    let version = |pause: u32| {
        let after =
            |name: &str| json!([{ "when": "true", name: "pause", "do": [format!("by_{name}()")] }]);
        json!({ "vars": { "pause": { "type": "float", "role": "param", "default": pause } }, "root": { "kind": "parallel", "states": [
            { "name": "a", "transitions": after("after") },
            { "name": "b", "transitions": after("cooldown") },
            { "name": "c", "transitions": after("every") },
            { "name": "d", "transitions": after("for") },
            { "name": "e", "schedule": { "steps": [{ "kind": "wait", "seconds": "pause" }, "waited()"] } }
        ] } })
    };
    let mut rig = Rig::new(version(100));
    let mut tuned = rig.ticks(5).did("by_cooldown").clone();
    rig.reload(&machine(version(1)))
        .ticks(4)
        .did("")
        .tick()
        .did("by_after by_every by_for +waited");
    rig.tick().did("by_cooldown by_for");
    tuned.set("pause", 100.0).reload(&machine(version(1))).ticks(20).did("");
}

#[test]
fn a_reload_tells_what_it_could_not_keep() {
    let version = |state: &str, ty: &str, moods: Json| {
        json!({
            "enums": { "Mood": moods }, "events": { "ring": { "times": ty } },
            "vars": { "count": { "type": ty }, "mood": { "type": "Mood" }, "kept": { "type": "int" } },
            "root": { "enter": ["send('ring', times: 1) after 9"], "states": [{ "name": state, "task": "work()" }] }
        })
    };
    let mut rig = Rig::new(version("old", "float", json!(["sly", "calm"])));
    let edited = machine(version("new", "int", json!(["calm"])));
    let losses: Vec<_> = rig.reload(&edited).bot.losses().iter().map(ToString::to_string).collect();
    let expected = [
        "1 bot had to leave the state `old`",
        "1 bot had to stop the task `work`",
        "1 bot lost the variable `count`",
        "1 bot lost the value of `mood`, which its enum no longer has",
        "the event `ring` no longer fits, and 1 that waited were lost",
    ];
    assert_eq!(losses, expected);
    assert_eq!(rig.reload(&edited).bot.losses(), []);
}
