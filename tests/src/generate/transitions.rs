//! Random transitions.

use serde_json::{Value as Json, json};

use super::Feature::*;
use super::render::Writer;
use super::sketch::Kind;

impl Writer<'_> {
    pub(super) fn add_transitions(&mut self, state: &mut Json) {
        let is_leaf = self.spots[self.here].children.is_empty();
        let count = self.dice.pick(if is_leaf { &[1, 1, 2, 2, 3] } else { &[0, 0, 1, 2, 3] });
        let has_work = super::work::has_work(state);
        if count > 0 {
            state["transitions"] = (0..count).map(|_| self.transition(has_work)).collect();
        }
    }

    fn transition(&mut self, has_work: bool) -> Json {
        let mut transition = json!({});
        let first_statement = self.add_trigger(&mut transition, has_work);
        let is_polled = transition.as_object().is_some_and(|keys| keys.is_empty());
        if is_polled || self.dice.chance(35) {
            transition["when"] = json!(self.fill("{B}"));
            if is_polled && self.wants(Timing, 25) {
                transition["for"] = self.seconds(false);
            }
        }
        if self.wants(Timing, 15) {
            transition["cooldown"] = self.seconds(false);
        }
        let moves = self.dice.chance(82);
        if moves {
            self.add_target(&mut transition);
        }
        let mut statements = if !moves || self.dice.chance(40) {
            self.statements(first_statement)
        } else {
            Vec::new()
        };
        let on = transition["on"].to_string();
        let is_immediate = transition["immediate"] == true || transition["result"].is_string();
        let may_loop = is_immediate || on.contains("done") || on.contains('*');
        if may_loop && !self.has(Runaway) {
            transition["when"] =
                json!(format!("fuel > 0 && ({})", transition["when"].as_str().unwrap_or("true")));
            statements.insert(0, "fuel -= 1".into());
        }
        if !statements.is_empty() {
            transition["do"] = json!(statements);
        }
        transition
    }

    /// Returns a statement that suits the trigger, or "".
    fn add_trigger(&mut self, transition: &mut Json, has_work: bool) -> &'static str {
        if has_work && self.dice.chance(50) {
            transition["result"] = json!(self.dice.pick(&["success", "failure", "any"]));
        } else if self.wants(Events, 35) || self.wants(Sends, 15) {
            if self.wants(Timers, 10) {
                transition["after"] = self.seconds(true);
            }
            transition["on"] = match self.dice.below(10) {
                0 => json!(["go", "hit"]),
                1 => json!(self.dice.pick(&["*", "hit.*"])),
                _ => json!(self.dice.pick(&["go", "go", "stop", "hit", "hit.hard", "spot"])),
            };
            return match transition["on"].as_str() {
                Some("hit") => "level = event.amount - event.times",
                Some("spot") if self.has(Values) => {
                    "if event.who != none { goal = event.at; mark = event.who }"
                }
                Some("go") if self.has(Messages) => "mark = event.sender",
                _ => "",
            };
        } else if let Some(state) = self.completing().filter(|_| self.dice.chance(30)) {
            transition["on"] = json!(format!("done.state.{}", self.path(state)));
        } else if self.wants(Immediate, 22) {
            transition["immediate"] = json!(true);
            transition["when"] = json!(self.fill("{B}"));
            if self.wants(Timers, 20) {
                transition["after"] = self.seconds(true);
            }
        } else if self.wants(Timers, 40) {
            let key = self.dice.pick(&["after", "after", "every"]);
            transition[key] = self.seconds(true);
        }
        ""
    }

    /// A state other than the root that holds a final one, and so may complete.
    fn completing(&mut self) -> Option<usize> {
        let spots = &self.spots;
        let completes = |&spot: &usize| match spots[spot].kind {
            Kind::Parallel => {
                spots[spot].below.clone().any(|inner| spots[inner].kind == Kind::Final)
            }
            _ => spots[spot].children.iter().any(|&child| spots[child].kind == Kind::Final),
        };
        self.dice.any((1..spots.len()).filter(completes))
    }

    pub(super) fn seconds(&mut self, may_vary: bool) -> Json {
        match self.dice.below(10) {
            0 => json!("pace"),
            1 if may_vary && self.has(Random) => json!("random(0.1, 0.9)"),
            2 if may_vary => json!("a ? 0.25 : 0.625"),
            _ => json!(self.dice.pick(&[0.125, 0.25, 0.3, 0.5, 1.0])),
        }
    }

    fn add_target(&mut self, transition: &mut Json) {
        let here = &self.spots[self.here];
        let target = match self.dice.below(10) {
            0..4 if !here.below.is_empty() => self.dice.any(here.below.clone()),
            0..7 => self.dice.any(self.spots[here.parent].children.iter().copied()),
            _ => self.dice.any(0..self.spots.len()),
        };
        let target = target.unwrap_or(self.here);
        transition["to"] = self.targets(target);
        if self.dice.chance(10) {
            transition["reenter"] = json!(true);
        } else if self.wants(Targets, 15) && transition["to"].is_string() {
            let holds_both = |&top: &usize| {
                let below = &self.spots[top].below;
                below.contains(&target) && (top == self.here || below.contains(&self.here))
            };
            let holders: Vec<usize> = (0..self.spots.len()).filter(holds_both).collect();
            if let Some(top) = self.dice.any(holders) {
                transition["inside"] = json!(self.path(top));
            }
        }
        if self.wants(Commit, 20) {
            transition["interrupt"] = json!(true);
        }
    }

    /// The path of a state, at times with that of one in a layer beside its own.
    pub(super) fn targets(&mut self, target: usize) -> Json {
        let mut layer = target;
        while layer != 0 && self.spots[self.spots[layer].parent].kind != Kind::Parallel {
            layer = self.spots[layer].parent;
        }
        let (here, parallel) = (&self.spots[self.here], self.spots[layer].parent);
        let top = if here.kind == Kind::History { here.parent } else { self.here };
        let is_layer = |spot: usize| self.spots[spot].kind != Kind::History;
        let beside = self.spots[parallel]
            .children
            .iter()
            .copied()
            .filter(|&other| other != layer && is_layer(other));
        let others: Vec<usize> = beside
            .flat_map(|other| other..self.spots[other].below.end)
            .filter(|&spot| is_layer(spot))
            .collect();
        // An `initial` must stay inside its state.
        let stays_inside = parallel >= top || !self.spots[top].below.contains(&target);
        if layer == 0
            || !is_layer(layer)
            || others.is_empty()
            || !stays_inside
            || !self.wants(Targets, 40)
        {
            return json!(self.path(target));
        }
        let other = self.dice.pick(&others);
        json!([self.path(target), self.path(other)])
    }
}
