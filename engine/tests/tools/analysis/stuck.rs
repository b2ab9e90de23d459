//! Dead ends, successes that nothing handles, and tasks that need the same thing.

use botchart::Machine;
use botchart::script::{Options, Script};
use serde_json::{Value as Json, json};

use super::{all_warnings, machine, pair, plain, quiet, warns};

#[track_caller]
fn dead_ends(root: Json) -> Vec<String> {
    let found = all_warnings(&plain(root)).into_iter().filter(|it| it.code == "dead-end");
    found.map(|it| it.message.split('`').nth(1).unwrap().to_owned()).collect()
}

fn leading_to(b: Json) -> Json {
    json!({ "states": [{ "name": "a", "transitions": [{ "when": "see", "to": "b" }] }, b] })
}

#[test]
fn a_state_without_a_way_out_is_a_dead_end_unless_it_is_meant_to_be() {
    assert_eq!(dead_ends(leading_to(json!({ "name": "b" }))), ["b"]);
    assert_eq!(
        dead_ends(leading_to(json!({ "name": "b", "transitions": [{ "after": 1, "to": "b" }] }))),
        ["b"]
    );
    assert_eq!(dead_ends(leading_to(json!({ "name": "b", "states": [{ "name": "c" }] }))), ["b/c"]);
    let sound = [
        json!({ "name": "b", "end": true }),
        json!({ "name": "b", "kind": "final" }),
        json!({ "name": "b", "allow": ["dead-end"] }),
        json!({ "name": "b", "end": true, "states": [{ "name": "c" }] }),
        json!({ "name": "b", "transitions": [{ "when": "hurt", "to": "a" }], "states": [{ "name": "c" }] }),
    ];
    sound.into_iter().for_each(|b| assert_eq!(dead_ends(leading_to(b)), [""; 0]));
    assert_eq!(dead_ends(json!({ "states": [{ "name": "only" }] })), [""; 0]);
    let holding = json!({ "transitions": [{ "when": "see", "to": "b" }], "states": [{ "name": "a" }, { "name": "b" }] });
    assert_eq!(dead_ends(holding), ["b"]);
    let (mut one, mut two) = (
        leading_to(json!({ "name": "b" })),
        json!({ "transitions": [{ "after": 9, "to": "one/a" }] }),
    );
    (one["name"], two["name"]) = ("one".into(), "two".into());
    assert_eq!(dead_ends(json!({ "kind": "parallel", "states": [one, two] })), [""; 0]);
}

#[test]
fn a_dead_end_that_rests_on_search_has_its_script() {
    let root = |refill: Json| {
        json!({ "enter": ["count = 2"], "states": [
        { "name": "wait", "transitions": [{ "when": "see && count > 0", "to": "fire" }, { "after": 5, "do": refill }] },
        { "name": "fire", "enter": ["count -= 1"], "transitions": [{ "after": 3, "to": "wait" }] },
    ] })
    };
    assert_eq!(dead_ends(root(json!(["count = 2"]))), [""; 0]);
    let text = plain(root(json!(["count = min(count, 1)"])));
    let warning = all_warnings(&text).into_iter().find(|it| it.code == "dead-end").unwrap();
    assert!(warning.to_string().contains(r#""ticks": "#), "{warning}");
    let then = r#"{"set": {"see": true}, "ticks": 200, "expect": {"active": ["wait"], "vars": {"count": 0}}}"#;
    let script = Script::parse("trap.jsonl", &(warning.script + then)).unwrap();
    let report = script.play(&Machine::from_json(&text).unwrap(), &[], &Options::default());
    assert!(report.problems.is_empty(), "{}", report.problems);
    // The game may write a variable that the machine never does.
    assert_eq!(dead_ends(pair("see && !latch", "latch")), [""; 0]);
}

#[test]
fn a_success_needs_somewhere_to_go() {
    for (key, work) in
        [("task", json!("walk()")), ("schedule", json!({ "steps": ["aim()", "fire()"] }))]
    {
        let root = |more: Json, is_end: bool| {
            let transitions = json!([{ "result": "failure", "to": "b" }, more]);
            plain(
                json!({ "states": [{ "name": "a", key: work, "end": is_end, "transitions": transitions }, { "name": "b" }] }),
            )
        };
        warns("unhandled-success", &root(json!({ "when": "see", "to": "b" }), false));
        quiet(&root(json!({ "when": "see", "to": "b" }), true));
        quiet(&root(json!({ "result": "success", "to": "b" }), false));
        quiet(&root(json!({ "after": 5, "to": "b" }), false));
    }
    for last in [json!({ "kind": "wait", "seconds": 1 }), json!({ "kind": "do", "do": ["nod()"] })]
    {
        let transitions = json!([{ "result": "failure", "to": "b" }]);
        let a = json!({ "name": "a", "schedule": { "steps": ["aim()", last] }, "transitions": transitions });
        warns("unhandled-success", &plain(json!({ "states": [a, { "name": "b" }] })));
    }
    let forever = json!({ "kind": "repeat", "children": ["aim()"] });
    quiet(&plain(
        json!({ "states": [{ "name": "a", "tree": forever, "transitions": [{ "result": "failure", "to": "b" }] }, { "name": "b" }] }),
    ));
}

#[test]
fn what_play_never_reaches_is_not_reported() {
    let ring = |statement: &str| {
        let mut root = pair("d < 25 && count == 2", "d > 20");
        root["transitions"] = json!([{ "every": 9, "do": [statement] }]);
        plain(root)
    };
    warns("flicker", &ring("count = 2 - count"));
    quiet(&ring("count = 1 - count"));
    let writer = |name: &str, guard: &str, speed: u32| {
        json!({ "name": name, "states": [
        { "name": "off", "transitions": [{ "when": guard, "after": 1, "to": "on" }] },
        { "name": "on", "tick": [format!("speed = {speed}")], "transitions": [{ "after": 1, "to": "off" }] },
    ] })
    };
    let layers = |guard: &str| {
        plain(
            json!({ "kind": "parallel", "states": [writer("one", "see && !in('two/on')", 1), writer("two", guard, 2)] }),
        )
    };
    warns("output-conflict", &layers("hurt && !in('one/on')"));
    quiet(&layers("!see && !in('one/on')"));
}

#[test]
fn two_tasks_may_not_need_one_thing_at_once() {
    let game = json!({ "game": { "tasks": {
        "shoot": { "needs": ["hands", "aim"] }, "reload": { "needs": ["hands"] }, "walk": { "needs": ["legs"] },
    } } });
    let layer = |task: &str, guard: &str| {
        json!({ "name": format!("{task}_layer"), "states": [
        { "name": "off", "transitions": [{ "when": guard, "to": task }] },
        { "name": task, "task": format!("{task}()"), "transitions": [{ "result": "any", "to": "off" }] },
    ] })
    };
    let beside = |task: &str, guard: &str| {
        machine(
            json!({ "kind": "parallel", "states": [layer("shoot", "see && !latch"), layer(task, guard)] }),
            game.clone(),
        )
    };
    let warning = warns("task-conflict", &beside("reload", "hurt"));
    assert!(
        warning.message.contains("`hands`")
            && warning.message.contains("`shoot` in `shoot_layer/shoot`"),
        "{warning}"
    );
    quiet(&beside("walk", "hurt"));
    let apart = [layer("shoot", "see && !in('reload')"), layer("reload", "!see && !in('shoot')")];
    quiet(&machine(json!({ "kind": "parallel", "states": apart }), game.clone()));
    let tree = |kind: &str| {
        machine(
            json!({ "end": true, "tree": { "kind": kind, "children": ["shoot()", "reload()"] } }),
            game.clone(),
        )
    };
    warns("task-conflict", &tree("parallel"));
    quiet(&tree("sequence"));
    let inside =
        json!({ "end": true, "task": "shoot()", "states": [{ "name": "a", "task": "reload()" }] });
    warns("task-conflict", &machine(inside, game));
}
