//! Random tasks, trees, schedules, sub-machines, meters and choices.

use serde_json::{Value as Json, json};

use super::Feature::*;
use super::render::Writer;
use super::sketch::Kind;

impl Writer<'_> {
    pub(super) fn add_work(&mut self, state: &mut Json) {
        let is_leaf = self.spots[self.here].children.is_empty();
        if self.is_sub_machine(self.here) {
            self.uses_part = true;
            state["machine"] = json!("part.json");
            state["params"] = json!({ "pace": self.dice.pick(&[0.125, 1.0]) });
            state["inputs"] =
                self.dice.pick(&[json!({}), json!({ "a": "near", "n": "count + 1" })]);
        } else if is_leaf && self.wants(Trees, 45) {
            state["tree"] = self.tree(3, true);
        } else if is_leaf && self.wants(Schedules, 35) {
            state["schedule"] = self.schedule();
        } else if self.here != 0 && self.wants(Tasks, 40) {
            state["task"] = self.task();
            state["follow"] = json!(self.wants(Follow, 60));
        }
    }

    pub(super) fn add_decisions(&mut self, state: &mut Json) {
        let here = self.here;
        if self.wants(Think, 20) {
            state["think"] = match self.dice.chance(30) {
                true => json!(self.dice.pick(&[
                    "a ? 0.25 : 1",
                    "b ? 0 : 0.375",
                    "clamp(n, -1, 4) * 0.125"
                ])),
                false => json!(self.dice.pick(&[0.0, 0.25, 0.375, 1.0])),
            };
        }
        if here != 0 && self.wants(Commit, 25) {
            state["commit"] = match self.dice.below(3) {
                0 if has_work(state) || self.has_final_child(here) => json!(true),
                1 => json!(self.fill("{a}")),
                _ => json!(self.dice.pick(&[0.25, 0.5])),
            };
        }
        if here != 0 && self.wants(Timing, 15) {
            state["cooldown"] = self.seconds(false);
        }
        if self.is_module(here) {
            state["module"] = json!(self.dice.pick(&["on", "on", "off"]));
        }
        if self.has_meter(here) {
            state["meters"] = json!({ self.meter_name(here): self.meter() });
        }
        if self.has_query(here) {
            self.add_queries(state);
        }
        if self.chooses(here) {
            state["choose"] = json!(self.choice(here));
        }
        let parent = self.spots[here].parent;
        if here != 0 && self.chooses(parent) {
            if self.dice.chance(60) {
                state["when"] = json!(self.fill("{a}"));
            }
            let number = json!(self.fill("{c} * x - n"));
            match self.choice(parent) {
                "random" => state["weight"] = number,
                "best" => state["score"] = number,
                _ => {}
            }
        }
    }

    fn has_final_child(&self, spot: usize) -> bool {
        self.spots[spot].children.iter().any(|&child| self.spots[child].kind == Kind::Final)
    }

    pub(super) fn chooses(&self, spot: usize) -> bool {
        let is_plain = |&&spot: &&usize| self.spots[spot].kind != Kind::History;
        self.spots[spot].kind == Kind::Plain
            && self.spots[spot].children.iter().filter(is_plain).count() > 1
            && self.is(spot, Choices, 60)
    }

    fn choice(&self, spot: usize) -> &'static str {
        ["first", "random", "best"][(self.spots[spot].node.seed % 3) as usize]
    }

    pub(super) fn has_meter(&self, spot: usize) -> bool {
        matches!(self.spots[spot].kind, Kind::Plain | Kind::Parallel) && self.is(spot, Meters, 30)
    }

    pub(super) fn meter_name(&self, spot: usize) -> String {
        format!("meter{}", self.spots[spot].node.uid)
    }

    fn meter(&mut self) -> Json {
        json!({
            "while": self.fill("{a}"),
            "fill": self.dice.pick(&[json!(2), json!("abs(x)")]),
            "drain": self.dice.pick(&[0.5, 3.0]),
            "chance": self.dice.pick(&[0.0, 0.5, 1.0]),
            "period": self.dice.pick(&[0.1, 0.25]),
            "start": self.dice.pick(&[0.0, 0.5])
        })
    }

    fn task(&mut self) -> Json {
        let arguments = self.dice.pick(&["{k}, true", "{k}, false", "n, a", "count, lit"]);
        json!(format!("work({}, {})", self.dice.below(90), self.fill(arguments)))
    }

    fn nodes(&mut self, depth: usize, has_subtrees: bool) -> Json {
        (0..1 + self.dice.below(4)).map(|_| self.tree(depth, has_subtrees)).collect()
    }

    fn schedule(&mut self) -> Json {
        let mut schedule = json!({ "steps": self.nodes(1, true) });
        if self.dice.chance(50) {
            schedule["fallback"] = self.nodes(0, true);
        }
        if self.dice.chance(70) {
            schedule["interrupts"] = json!([{ "when": self.fill("{a}") }, { "on": "stop" }]);
        }
        schedule
    }

    /// The named tree. Its arguments hide variables, so that all random code uses them.
    pub(super) fn errand(&mut self) -> Json {
        let mut tree = self.tree(2, false);
        if tree.is_string() {
            tree = json!({ "kind": "task", "task": tree });
        }
        tree["args"] = json!(["b: bool", "n: int", "pace: float"]);
        tree
    }

    fn tree(&mut self, depth: usize, has_subtrees: bool) -> Json {
        let leaves =
            ["task", "task", "condition", "condition", "condition", "do", "wait", "subtree"];
        let parents = [
            "sequence", "selector", "sequence", "selector", "sequence", "selector", "parallel",
            "invert", "repeat", "retry", "timeout", "cooldown", "succeed", "fail", "parallel",
        ];
        let is_leaf = depth == 0 || (depth < 3 && self.dice.chance(35));
        let kind = self.dice.pick(if is_leaf { &leaves[..] } else { &parents[..] });
        let mut node = match kind {
            "condition" => {
                let guard = self.dice.pick(&["{a}", "{a}", "lit", "count % 2 == 0", "{B}"]);
                json!({ "when": self.fill(guard), "latch": self.dice.chance(20) })
            }
            "do" => {
                // Without fuel, a `do` and a recheck could undo each other for ever.
                let statement = self.dice.pick(&["{S}", "count += 1", "lit = !lit"]);
                let fuelled = format!("if fuel > 0 {{ fuel -= 1; {statement} }}");
                json!({ "do": [self.fill(&fuelled), self.fill("trail = (trail * 5 + {k}) % 10007")] })
            }
            "wait" | "timeout" | "cooldown" => json!({ "seconds": self.seconds(true) }),
            "subtree" if has_subtrees && self.has(Trees) => {
                let with = json!({
                    "b": self.dice.pick(&["b", "!a", "lit", "true"]),
                    "n": self.dice.pick(&[json!("n"), json!(1), json!("count % 3")]),
                    "pace": self.dice.pick(&[json!(1), json!("pace * 2")]),
                });
                json!({ "tree": "errand", "with": with })
            }
            "task" if self.wants(Follow, 50) => json!({ "task": self.task(), "follow": true }),
            "task" | "subtree" => return self.task(),
            "sequence" | "selector" => {
                let resumes = kind == "sequence" && self.dice.chance(40);
                json!({ "recheck": self.dice.chance(65), "resume": resumes, "children": self.nodes(depth - 1, has_subtrees) })
            }
            "parallel" => {
                let children = self.nodes(depth - 1, has_subtrees);
                let some =
                    children.as_array().map_or(1, |all| all.len().min(2 + self.dice.below(2)));
                json!({ "need": self.dice.pick(&[json!("all"), json!("any"), json!(some)]), "children": children })
            }
            "repeat" | "retry" if self.dice.chance(75) => {
                json!({ "times": self.dice.pick(&[json!(0), json!(1), json!(2), json!(2), json!("n")]) })
            }
            _ => json!({}),
        };
        node["kind"] = json!(kind);
        if parents.contains(&kind) && node["children"].is_null() {
            node["children"] = json!([self.tree(depth - 1, has_subtrees)]);
        }
        node
    }
}

pub(super) fn has_work(state: &Json) -> bool {
    ["task", "tree", "schedule"].iter().any(|key| !state[key].is_null())
}
