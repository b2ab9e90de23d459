use botchart::Crowd;
use botchart::Status::{Failure, Success};
use botchart_tests::rig::{Diary, Rig, load_files, machine};
use serde_json::{Value as Json, json};

use super::inputs;

/// A bot that runs a tree, and goes to `won` or `lost` by its result.
fn running(tree: Json) -> Rig {
    Rig::new(file(tree))
}

fn file(tree: Json) -> Json {
    json!({
        "vars": inputs("bool", &["sees"]),
        "events": { "abort": {}, "again": {} },
        "trees": { "errand": { "kind": "sequence", "children": ["x()", "y()"] },
            "visit": { "kind": "sequence", "args": ["room: int", "sees: bool"], "children": [
                "go(room)", condition("sees"), { "kind": "subtree", "tree": "knock", "with": { "times": "room + 1" } }
            ] },
            "knock": { "kind": "task", "args": ["times: float"], "task": "knock(times)" }
        },
        "root": { "transitions": [{ "on": "abort", "to": "aborted" }, { "on": "again", "to": "tree" }], "states": [
            { "name": "tree", "tree": tree, "transitions": [{ "result": "success", "to": "won" }, { "result": "failure", "to": "lost" }] },
            { "name": "won" }, { "name": "lost" }, { "name": "aborted" }
        ] }
    })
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

fn visit(with: Json) -> Json {
    json!({ "kind": "subtree", "tree": "visit", "with": with })
}

fn resuming(children: Json) -> Json {
    json!({ "kind": "sequence", "resume": true, "children": children })
}

/// Runs `first` where it can, and else `second`.
fn preferring(first: Json, second: Json) -> Json {
    json!({ "kind": "selector", "recheck": true, "children": [first, second] })
}

#[test]
fn each_use_of_a_subtree_has_its_own_arguments() {
    let visits = json!([
        visit(json!({ "room": 1, "sees": "!sees" })),
        visit(json!({ "room": 5, "sees": "sees" }))
    ]);
    let mut rig = running(node("sequence", visits));
    rig.end("go", Success)
        .end("knock", Success)
        .did("+go(1) -go:success +knock(2) -knock:success +go(5)");
    // An argument is worked out where it is read, not when its subtree starts.
    rig.clone().end("go", Success).is_in("lost");
    rig.set("sees", true).end("go", Success).did("-go:success +knock(6)");
}

#[test]
fn a_reload_restarts_the_task_whose_argument_was_edited() {
    let with = |room: i32, sees: bool| machine(file(visit(json!({ "room": room, "sees": sees }))));
    let mut rig = Rig::of(&with(1, false), 0);
    rig.did("+go(1)").reload(&with(1, true)).did("").reload(&with(2, true)).did("-go +go(2)");
    rig.reload(&machine(file(json!("go(2)")))).did("");
}

#[test]
fn a_sequence_resumes_after_another_branch_and_starts_over_when_it_has_ended() {
    let fight = node("sequence", json!([condition("sees"), "fight()"]));
    let round = resuming(json!(["a()", node("sequence", json!(["b()", "c()"])), "d()"]));
    let mut rig = running(preferring(fight, round));
    rig.end("a", Success).end("b", Success).did("+a -a:success +b -b:success +c");
    rig.set("sees", true).tick().did("-c +fight").set("sees", false).tick().did("-fight +b");
    rig.end("b", Success).end("c", Success).did("-b:success +c -c:success +d");
    for (result, state) in [(Success, "won"), (Failure, "lost")] {
        let mut rig = rig.clone();
        rig.end("d", result).is_in(state).diary.take();
        rig.send("again").tick().did("+a");
    }
}

#[test]
fn a_sequence_keeps_its_place_outside_its_state_and_through_a_snapshot_and_an_edit() {
    let mut rig = running(resuming(json!(["a()", "b()", "c()"])));
    rig.end("a", Success).end("b", Success).send("abort").tick().is_in("aborted").diary.take();
    rig.clone().send("again").tick().did("+c");

    let (mut diary, bindings) = (Diary::default(), Diary::bindings(&[rig.machine()]));
    let mut crowd = Crowd::new(rig.machine(), &bindings, 0).unwrap();
    let text = serde_json::to_string(&rig.bot.crowd().snapshot()).unwrap();
    crowd.restore(&mut diary, &serde_json::from_str(&text).unwrap()).unwrap();
    let bot = crowd.bots().next().unwrap();
    crowd.send(bot, &botchart::Event::new("again")).unwrap();
    crowd.tick(&mut diary, 0.1);
    assert_eq!(diary.take(), "+c");

    let edited = resuming(json!(["new()", node("sequence", json!(["a()", "b()"])), "c()"]));
    rig.reload(&machine(file(edited))).send("again").tick().did("+c");
}

#[test]
fn a_resumed_sequence_asks_its_conditions_again() {
    let meal = resuming(json!([condition("sees"), "a()", "b()"]));
    let mut rig = running(preferring(meal, json!("idle()")));
    rig.set("sees", true).tick().end("a", Success).did("+idle -idle +a -a:success +b");
    rig.set("sees", false).ticks(3).did("-b +idle").set("sees", true).ticks(3).did("-idle +b");
}

#[test]
fn a_latched_branch_preempts_lower_ones_and_does_not_abort_itself() {
    for recheck in [false, true] {
        let sees = json!({ "kind": "condition", "when": "sees", "latch": true });
        let hunt = json!({ "kind": "sequence", "recheck": recheck, "children": [sees, "aim()", "fire()"] });
        let mut rig = running(preferring(hunt, json!("wander()")));
        rig.ticks(2).set("sees", true).tick().did("+wander -wander +aim");
        rig.set("sees", false).ticks(3).end("aim", Success).ticks(3).did("-aim:success +fire");
        rig.end("fire", Failure).ticks(3).did("-fire:failure +wander");
        rig.set("sees", true).tick().did("-wander +aim");
    }
}

fn needing(need: Json) -> Json {
    json!({ "kind": "parallel", "need": need, "children": ["a()", "b()", "c()", "d()"] })
}

#[test]
fn a_parallel_can_need_some_of_its_children() {
    let mut rig = running(needing(json!(3)));
    rig.end("a", Success).end("b", Failure).end("c", Success).is_in("tree");
    rig.clone().end("d", Success).is_in("won");
    rig.end("d", Failure).is_in("lost");
    let mut rig = running(needing(json!(3)));
    rig.end("b", Failure)
        .end("c", Failure)
        .is_in("lost")
        .did("+a +b +c +d -b:failure -c:failure -d -a");
}

#[test]
fn an_edit_of_need_counts_the_children_that_have_ended_anew() {
    let mut rig = running(needing(json!("all")));
    rig.end("a", Success).end("b", Success).diary.take();
    for need in [json!("any"), json!(2)] {
        rig.clone().reload(&machine(file(needing(need)))).is_in("won");
    }
    rig.reload(&machine(file(needing(json!(3)))))
        .did("")
        .end("c", Failure)
        .end("d", Success)
        .is_in("won");
}

#[test]
fn succeed_and_fail_force_the_result_when_the_child_ends() {
    for (kind, state) in [("succeed", "won"), ("fail", "lost")] {
        for result in [Success, Failure] {
            running(node(kind, json!(["a()"])))
                .ticks(2)
                .is_in("tree")
                .end("a", result)
                .is_in(state);
        }
    }
}

#[test]
fn misused_arguments_and_counts_are_located() {
    const AT: &str = "/root/states/0/tree";
    let problem = |file: Json| {
        let problems = load_files(&[("main.json", file)]).expect_err("an error");
        let first = problems.iter().next().unwrap();
        format!("{}: {}", first.pointer.trim_start_matches(AT), first.message)
    };
    for (tree, expected) in [
        (visit(json!({ "room": 1 })), "/tree: the tree `visit` needs the argument `sees`"),
        (
            visit(json!({ "room": 1, "sees": true, "rom": 1 })),
            "/with/rom: the tree `visit` has no argument `rom`",
        ),
        (
            visit(json!({ "room": 0.5, "sees": true })),
            "/with/room: expected type `int`, found `float`",
        ),
        (
            visit(json!({ "room": "random(1, 2)", "sees": true })),
            "/with/room: `random` is for statements",
        ),
        (
            json!({ "kind": "task", "task": "a()", "args": ["n: int"] }),
            "/args: only the top node of a named tree",
        ),
        (needing(json!(5)), "/need: this node needs 5 of its children to succeed, and has 4"),
        (needing(json!(0)), "/need: "),
        (needing(json!(1.5)), "/need: "),
        (needing(json!("most")), "/need: "),
        (
            json!({ "kind": "selector", "resume": true, "children": ["a()"] }),
            "/resume: this `selector` node has no",
        ),
    ] {
        let found = problem(file(tree));
        assert!(found.starts_with(expected), "{found}");
    }
    for (top, expected) in [
        (
            json!({ "args": ["n"], "do": [] }),
            "/trees/t/args/0: an argument needs a name and a type",
        ),
        (
            json!({ "args": ["n: int", "n: int"], "do": [] }),
            "/trees/t/args/1: another argument is called `n`",
        ),
        (
            json!({ "args": ["n: int"], "do": ["n = 1"] }),
            "/trees/t/do/0: `n` is an argument of this tree",
        ),
    ] {
        let mut library = json!({ "kind": "library", "trees": { "t": top } });
        library["trees"]["t"]["kind"] = json!("do");
        let sources = [("l.json", {
            library["format"] = json!(1);
            library["name"] = json!("l");
            library.to_string()
        })];
        let checked = botchart::check(
            "l.json",
            &sources.each_ref().map(|(name, text)| (*name, text.as_str())),
        );
        let found: Vec<_> =
            checked.problems.iter().map(|it| format!("{}: {}", it.pointer, it.message)).collect();
        assert_eq!(found, [expected]);
    }
}

#[test]
fn a_timeout_that_falls_due_with_the_wait_inside_it_stays_failed() {
    let wait = json!({ "kind": "wait", "seconds": 0.5 });
    let limit = json!({ "kind": "timeout", "seconds": 0.5, "children": [wait] });
    let mut tree =
        node("selector", json!([node("sequence", json!([condition("!sees"), limit])), "b()"]));
    tree["recheck"] = true.into();
    running(tree).ticks(20).is_in("tree").did("+b");
}

#[test]
fn a_bot_that_is_restored_outside_its_tree_keeps_the_same_hash_inside() {
    let thrice =
        json!({ "kind": "repeat", "times": 3, "children": [{ "kind": "wait", "seconds": 0.1 }] });
    let mut rig = running(node("sequence", json!(["a()", thrice])));
    let mut twin = rig.clone();
    rig.end("a", Success).ticks(9).is_in("won");
    twin.bot.restore(&mut Default::default(), &rig.bot.snapshot()).unwrap();
    for bot in [&mut rig, &mut twin] {
        bot.send("again").tick().is_in("tree");
    }
    assert_eq!(rig.bot.hash(), twin.bot.hash());
}
