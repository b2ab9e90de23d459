use botchart::Status::{Failure, Success};
use botchart_tests::rig::Rig;
use serde_json::{Value as Json, json};

use super::inputs;

/// A bot that runs a tree, and goes to `won` or `lost` by its result.
fn running(tree: Json) -> Rig {
    Rig::new(json!({
        "vars": inputs("bool", &["sees"]),
        "events": { "abort": {}, "again": {} },
        "trees": { "errand": { "kind": "sequence", "children": ["x()", "y()"] } },
        "root": { "transitions": [{ "on": "abort", "to": "aborted" }, { "on": "again", "to": "tree" }], "states": [
            { "name": "tree", "tree": tree, "transitions": [{ "result": "success", "to": "won" }, { "result": "failure", "to": "lost" }] },
            { "name": "won" }, { "name": "lost" }, { "name": "aborted" }
        ] }
    }))
}

fn node(kind: &str, children: Json) -> Json {
    json!({ "kind": kind, "children": children })
}

fn condition(guard: &str) -> Json {
    json!({ "kind": "condition", "when": guard })
}

#[test]
fn a_sequence_runs_until_one_fails() {
    let rig =
        running(node("sequence", json!(["a()", { "kind": "do", "do": ["between()"] }, "b()"])));
    rig.clone()
        .is_in("tree")
        .end("a", Success)
        .end("b", Success)
        .did("+a -a:success between +b -b:success")
        .is_in("won");
    rig.clone().end("a", Failure).did("+a -a:failure").is_in("lost");
}

#[test]
fn a_selector_tries_until_one_succeeds() {
    let rig = running(node("selector", json!([condition("sees"), "a()", "b()"])));
    rig.clone().set("sees", true).ticks(3).did("+a").end("a", Success).is_in("won");
    rig.clone()
        .end("a", Failure)
        .end("b", Failure)
        .did("+a -a:failure +b -b:failure")
        .is_in("lost");
}

#[test]
fn a_rechecking_selector_follows_its_conditions() {
    let hunt = node("sequence", json!([condition("sees"), "aim()"]));
    let mut rig =
        running(json!({ "kind": "selector", "recheck": true, "children": [hunt, "wander()"] }));
    rig.ticks(2)
        .did("+wander")
        .set("sees", true)
        .ticks(2)
        .did("-wander +aim")
        .set("sees", false)
        .ticks(2)
        .did("-aim +wander");
}

#[test]
fn a_rechecking_sequence_fails_when_a_passed_condition_does() {
    for (recheck, state) in [(true, "lost"), (false, "tree")] {
        let mut rig = running(
            json!({ "kind": "sequence", "recheck": recheck, "children": [condition("!sees"), "a()"] }),
        );
        rig.tick().set("sees", true).tick().is_in(state).did(if recheck { "+a -a" } else { "+a" });
    }
}

#[test]
fn a_parallel_ends_as_soon_as_that_is_decided() {
    let [all, any] = ["all", "any"].map(|need| {
        running(json!({ "kind": "parallel", "need": need, "children": ["a()", "b()"] }))
    });
    all.clone().end("b", Success).is_in("tree").end("a", Success).is_in("won");
    all.clone().end("b", Failure).is_in("lost").did("+a +b -b:failure -a");
    any.clone().end("b", Failure).is_in("tree").end("a", Failure).is_in("lost");
    any.clone().end("a", Success).is_in("won").did("+a +b -a:success -b");
}

#[test]
fn invert_swaps_the_result() {
    running(node("invert", json!(["a()"]))).end("a", Success).is_in("lost");
    running(node("invert", json!([condition("sees")]))).is_in("won");
}

#[test]
fn repeat_and_retry_count_their_rounds() {
    for (kind, again, stop, ends) in [
        ("repeat", Success, Failure, ["won", "lost"]),
        ("retry", Failure, Success, ["lost", "won"]),
    ] {
        let rig = running(json!({ "kind": kind, "times": 3, "children": ["a()"] }));
        rig.clone().end("a", again).end("a", again).is_in("tree").end("a", again).is_in(ends[0]);
        rig.clone().end("a", again).end("a", stop).is_in(ends[1]);
    }
}

#[test]
fn an_endless_repeat_starts_one_round_a_tick() {
    let mut rig = running(node("repeat", json!([{ "kind": "do", "do": ["round_begun()"] }])));
    assert!(rig.did("round_begun").ticks(2).did("round_begun round_begun").bot.faults().is_empty());
}

#[test]
fn a_tree_that_restarts_by_its_result_runs_once_a_tick() {
    let tree = json!({ "kind": "do", "do": ["ran()"] });
    let transitions =
        json!([{ "result": "success", "to": "busy" }, { "result": "any", "to": "other" }]);
    let states =
        json!([{ "name": "busy", "tree": tree, "transitions": transitions }, { "name": "other" }]);
    let mut rig = Rig::new(json!({ "root": { "states": states } }));
    assert!(rig.did("ran").ticks(2).did("ran ran").is_in("busy").bot.faults().is_empty());
}

#[test]
fn a_timeout_stops_a_slow_child() {
    let rig = running(json!({ "kind": "timeout", "seconds": 0.5, "children": ["a()"] }));
    rig.clone().ticks(4).is_in("tree").tick().is_in("lost").did("+a -a");
    rig.clone().ticks(2).end("a", Success).is_in("won");
}

#[test]
fn a_cooldown_fails_for_a_while_after_a_success() {
    let mut rig = running(json!({ "kind": "cooldown", "seconds": 1, "children": ["a()"] }));
    rig.end("a", Failure)
        .send("again")
        .tick()
        .end("a", Success)
        .is_in("won")
        .did("+a -a:failure +a -a:success");
    rig.ticks(8).send("again").tick().is_in("lost").did("").send("again").tick().did("+a");
}

#[test]
fn waits_and_subtrees_are_steps_like_any_other() {
    let errand = json!({ "kind": "subtree", "tree": "errand" });
    let mut rig =
        running(node("sequence", json!([{ "kind": "wait", "seconds": 0.3 }, errand, errand])));
    rig.ticks(2)
        .did("")
        .tick()
        .did("+x")
        .end("x", Success)
        .end("y", Success)
        .end("x", Failure)
        .is_in("lost");
}

#[test]
fn leaving_the_state_stops_every_running_branch() {
    let mut rig = running(node(
        "parallel",
        json!(["a()", node("invert", json!([{ "kind": "subtree", "tree": "errand" }]))]),
    ));
    assert!(
        rig.did("+a +x")
            .send("abort")
            .tick()
            .is_in("aborted")
            .did("-x -a")
            .diary
            .running
            .is_empty()
    );
}
