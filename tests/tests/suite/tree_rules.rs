//! The rules of rechecking trees, on random ones and on some by hand.

use botchart::Status::{Failure, Success};
use botchart::{Status, Value};
use botchart_tests::generate::Dice;
use botchart_tests::rig::{Rig, machine};
use botchart_tests::trial::seeds;
use serde_json::{Value as Json, json};

const INPUTS: [&str; 4] = ["a", "b", "c", "d"];

/// A machine whose one state runs a tree, and starts it again when it ends.
fn running(tree: &Json, subtrees: &Json) -> Json {
    let input = json!({ "type": "bool", "role": "input" });
    json!({
        "vars": { "a": input, "b": input, "c": input, "d": input, "n": { "type": "int" } },
        "trees": subtrees,
        "events": { "again": {} },
        "root": { "states": [{ "name": "act", "tree": tree, "transitions": [
            { "on": "again", "to": "act" },
            { "result": "success", "do": ["won()"], "to": "act" }, { "result": "failure", "do": ["lost()"], "to": "act" }
        ] }] }
    })
}

fn rig(tree: Json) -> Rig {
    Rig::new(running(&tree, &json!({})))
}

fn list(kind: &str, recheck: bool, children: Json) -> Json {
    json!({ "kind": kind, "recheck": recheck, "children": children })
}

fn when(guard: &str) -> Json {
    json!({ "kind": "condition", "when": guard })
}

fn doing(statement: &str) -> Json {
    json!({ "kind": "do", "do": [statement] })
}

struct Grower {
    dice: Dice,
    /// Whether it keeps to what a tree without memory can say.
    is_textbook: bool,
    leaves: usize,
}

impl Grower {
    fn node(&mut self, depth: usize) -> Json {
        self.leaves += 1;
        let kinds = [
            "condition",
            "condition",
            "task",
            "do",
            "sequence",
            "selector",
            "sequence",
            "selector",
            "invert",
            "succeed",
            "fail",
            "parallel",
            "wait",
            "cooldown",
        ];
        let kinds = &kinds[if depth == 4 { 4 } else { 0 }..if depth == 0 {
            4
        } else if self.is_textbook {
            12
        } else {
            14
        }];
        let kind = self.dice.pick(kinds);
        let children = |grower: &mut Self| {
            (0..2 + grower.dice.below(2)).map(|_| grower.node(depth - 1)).collect::<Json>()
        };
        match kind {
            "condition" if !self.is_textbook && self.dice.chance(20) => when("n % 2 == 0"),
            "condition" => {
                let guard = format!("{}{}", self.dice.pick(&["", "!"]), self.dice.pick(&INPUTS));
                json!({ "kind": kind, "when": guard, "latch": !self.is_textbook && self.dice.chance(25) })
            }
            "task" => json!(format!("t{}()", self.leaves)),
            // The limit keeps it from undoing a rechecked condition for ever.
            "do" => doing(&format!("if n < 40 {{ n += 1 }}; d{}()", self.leaves)),
            "wait" => json!({ "kind": kind, "seconds": 0.25 }),
            "cooldown" => {
                json!({ "kind": kind, "seconds": 0.35, "children": [self.node(depth - 1)] })
            }
            "invert" | "succeed" | "fail" => {
                json!({ "kind": kind, "children": [self.node(depth - 1)] })
            }
            "parallel" => {
                json!({ "kind": kind, "need": self.dice.pick(&[json!("all"), json!("any"), json!(2)]), "children": children(self) })
            }
            _ => {
                let mut list = list(kind, self.is_textbook || self.dice.chance(60), children(self));
                list["resume"] = json!(kind == "sequence" && self.dice.chance(40));
                list
            }
        }
    }
}

/// Ticks a tree that has no memory, and whose tasks never end. The error has the tasks that run.
fn textbook(node: &Json, rig: &Rig) -> Result<bool, Vec<String>> {
    let mut results =
        node["children"].as_array().into_iter().flatten().map(|child| textbook(child, rig));
    match node["kind"].as_str() {
        None => Err(vec![node.as_str().unwrap().replace("()", "")]),
        Some("condition") => {
            let guard = node["when"].as_str().unwrap();
            Ok(rig.get::<bool>(guard.trim_start_matches('!')) != guard.starts_with('!'))
        }
        Some("do") => Ok(true),
        Some("invert") => results.next().unwrap().map(|result| !result),
        Some("parallel") => {
            let results: Vec<_> = results.collect();
            let all = if node["need"] == "any" { 1 } else { results.len() };
            let need = node["need"].as_u64().map_or(all, |need| need as usize);
            let count = |result| results.iter().filter(|it| **it == Ok(result)).count();
            if count(true) >= need || results.len() - count(false) < need {
                Ok(count(true) >= need)
            } else {
                Err(results.into_iter().filter_map(Result::err).flatten().collect())
            }
        }
        Some(kind @ ("succeed" | "fail")) => results.next().unwrap().map(|_| kind == "succeed"),
        Some(kind) => results
            .find(|result| *result != Ok(kind == "sequence"))
            .unwrap_or(Ok(kind == "sequence")),
    }
}

fn flip_inputs(rig: &mut Rig, dice: &mut Dice) {
    for input in INPUTS {
        if dice.chance(30) {
            let flipped = !rig.get::<bool>(input);
            rig.set(input, Value::Bool(flipped));
        }
    }
}

fn tasks(rig: &Rig) -> Vec<String> {
    rig.bot.tasks().into_iter().map(|task| task.name).collect()
}

#[test]
fn a_tree_that_rechecks_everywhere_runs_what_a_tree_without_memory_would() {
    let mut busy = 0;
    for seed in seeds(300) {
        let mut grower = Grower { dice: Dice::new(&[seed]), is_textbook: true, leaves: 0 };
        let tree = grower.node(4);
        let mut rig = rig(tree.clone());
        for tick in 0..20 {
            flip_inputs(&mut rig, &mut grower.dice);
            let expected = textbook(&tree, rig.tick()).err().unwrap_or_default();
            assert_eq!(tasks(&rig), expected, "BOTCHART_SEED={seed}, tick {tick}: {tree}");
            assert_eq!(rig.bot.faults(), []);
            busy += usize::from(!expected.is_empty());
        }
    }
    assert!(busy > 0);
}

/// Regroups some of the nodes, and moves others into `subtrees`.
fn regroup(node: &mut Json, subtrees: &mut Json, dice: &mut Dice) {
    let [kind, recheck, resume] = ["kind", "recheck", "resume"].map(|key| node[key].clone());
    if let Some(children) = node.get_mut("children").and_then(Json::as_array_mut) {
        children.iter_mut().for_each(|child| regroup(child, subtrees, dice));
        if recheck.is_boolean() && dice.chance(50) {
            let start = dice.below(children.len());
            let group: Json =
                children.drain(start..=start + dice.below(children.len() - start)).collect();
            let mut group =
                json!({ "kind": kind, "recheck": recheck, "resume": resume, "children": group });
            wrap(&mut group, subtrees, dice);
            children.insert(start, group);
        }
    }
    wrap(node, subtrees, dice);
}

fn wrap(node: &mut Json, subtrees: &mut Json, dice: &mut Dice) {
    *node = match dice.below(16) {
        0 => json!({ "kind": "timeout", "seconds": 1000, "children": [node.take()] }),
        1 => json!({ "kind": "cooldown", "seconds": 0, "children": [node.take()] }),
        2 => {
            json!({ "kind": dice.pick(&["repeat", "retry"]), "times": 1, "children": [node.take()] })
        }
        3 => {
            json!({ "kind": "invert", "children": [{ "kind": "invert", "children": [node.take()] }] })
        }
        4 | 5 => {
            let name = format!("part{}", subtrees.as_object().unwrap().len());
            subtrees[&name] = node.take();
            json!({ "kind": "subtree", "tree": name })
        }
        6 if node["kind"] == "condition" => {
            let (name, guard) =
                (format!("part{}", subtrees.as_object().unwrap().len()), node["when"].take());
            (node["args"], node["when"]) = (json!(["a: bool"]), json!("a"));
            subtrees[&name] = node.take();
            json!({ "kind": "subtree", "tree": name, "with": { "a": guard } })
        }
        _ => return,
    };
}

/// Plays two rigs alike, with tasks that end.
fn play_alike(seed: u64, mut rigs: [Rig; 2], context: &str) {
    for tick in 0..25 {
        let diaries = rigs.each_mut().map(|rig| {
            let mut dice = Dice::new(&[seed, tick as u64]);
            flip_inputs(rig, &mut dice);
            if dice.chance(10) {
                rig.send("again");
            }
            for task in rig.bot.tasks() {
                rig.bot.finish(
                    &mut rig.diary,
                    task.id,
                    dice.pick(&[Success, Failure, Status::Running, Status::Running]),
                );
            }
            rig.tick().diary.take()
        });
        assert_eq!(diaries[0], diaries[1], "BOTCHART_SEED={seed}, tick {tick}: {context}");
    }
}

fn regrouped_pair(seed: u64) -> [Json; 2] {
    let mut grower = Grower { dice: Dice::new(&[seed]), is_textbook: false, leaves: 0 };
    let tree = grower.node(4);
    let (mut regrouped, mut subtrees) = (tree.clone(), json!({}));
    regroup(&mut regrouped, &mut subtrees, &mut grower.dice);
    [running(&tree, &json!({})), running(&regrouped, &subtrees)]
}

#[test]
fn regrouping_changes_nothing() {
    for seed in seeds(100) {
        let files = regrouped_pair(seed);
        play_alike(seed, files.clone().map(Rig::new), &format!("\n{}\n{}", files[0], files[1]));
    }
}

#[test]
fn regrouping_a_running_tree_leaves_its_steps_alone() {
    for seed in seeds(60) {
        let files = regrouped_pair(seed);
        let mut rig = Rig::new(files[0].clone());
        let (machines, mut dice) = (files.clone().map(machine), Dice::new(&[seed]));
        for round in 1..12 {
            flip_inputs(&mut rig, &mut dice);
            if let Some(task) = dice.any(rig.bot.tasks()).filter(|_| dice.chance(50)) {
                rig.bot.finish(&mut rig.diary, task.id, dice.pick(&[Success, Failure]));
            }
            let before = rig.tick().bot.tasks();
            rig.diary.take();
            let after = rig.reload(&machines[round % 2]).bot.tasks();
            let ids = [before, after]
                .map(|tasks| tasks.into_iter().map(|task| task.id).collect::<Vec<_>>());
            assert_eq!(
                (&ids[0], rig.diary.take()),
                (&ids[1], String::new()),
                "BOTCHART_SEED={seed}, round {round}:\n{}\n{}",
                files[0],
                files[1]
            );
        }
    }
}

#[test]
fn a_guard_is_asked_again_between_two_steps_of_one_tick() {
    let mut spent = rig(list("sequence", true, json!([when("n == 0"), doing("n = 1"), "fire()"])));
    spent.did("").tick().did("lost");
    // To end is no next step.
    rig(list("sequence", true, json!([when("n == 0"), doing("n = 1")]))).tick().did("won");
}

#[test]
fn a_failed_roll_stands_until_its_guard_has_been_false() {
    let gamble = list(
        "sequence",
        false,
        json!([when("a"), doing("n += 1; rolled()"), when("n == 3"), "special()"]),
    );
    let mut rig = rig(list("selector", true, json!([gamble, "plain()"])));
    rig.did("+plain").set("a", true).ticks(9).did("-plain rolled +plain");
    rig.set("a", false).tick().set("a", true).ticks(9).did("-plain rolled +plain");
    rig.set("a", false).tick().set("a", true).ticks(9).did("-plain rolled +special");
}

#[test]
fn a_failed_task_and_a_timeout_stand_likewise() {
    let chase = json!({ "kind": "timeout", "seconds": 0.5, "children": [list("sequence", false, json!([when("a"), "chase()"]))] });
    let mut rig = rig(list("selector", true, json!([chase, "idle()"])));
    rig.set("a", true).ticks(30).did("+idle -idle +chase -chase +idle");
    rig.set("a", false).tick().set("a", true).tick().did("-idle +chase");
    rig.end("chase", Failure).ticks(30).did("-chase:failure +idle");
}

#[test]
fn a_cooldown_that_has_succeeded_does_not_abort_what_follows_it() {
    let swing = json!({ "kind": "cooldown", "seconds": 5, "children": ["swing()"] });
    let mut rig = rig(list(
        "selector",
        true,
        json!([list("sequence", false, json!([swing, "recover()"])), "circle()"]),
    ));
    rig.end("swing", Success).ticks(9).did("+swing -swing:success +recover");
}

#[test]
fn a_loop_of_no_rounds_runs_nothing() {
    for (kind, end) in [("repeat", "won"), ("retry", "lost")] {
        for times in [json!(0), json!("n - 1")] {
            rig(json!({ "kind": kind, "times": times, "children": ["fire()"] }))
                .did("")
                .tick()
                .did(end);
        }
    }
}

#[test]
fn steps_that_undo_each_other_for_ever_are_a_fault() {
    let [on, off] = [("n == 0", "n = 1"), ("true", "n = 0")]
        .map(|(guard, set)| list("sequence", true, json!([when(guard), doing(set), "x()"])));
    let rig = rig(list("selector", true, json!([on, off])));
    assert!(rig.bot.faults()[0].message.contains("cycle through `act`"));
}
