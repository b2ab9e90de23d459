//! Random queries, curves, shared variables, tokens and rules.

use serde_json::{Value as Json, json};

use super::Feature::*;
use super::render::Writer;
use super::sketch::Kind;

impl Writer<'_> {
    pub(super) fn declare_squad(&mut self, machine: &mut Json) {
        if self.has(Queries) {
            // In another order than the game's, and without one of its fields.
            let item = json!({ "id": "int", "ok": "bool", "worth": "float" });
            let mut things = json!({ "args": ["n: int"], "item": item });
            if self.has(Values) {
                things["item"]["at"] = json!("vec3");
            }
            machine["game"]["lists"] = json!({ "things": things });
            machine["game"]["functions"] = json!({
                "worth": { "args": ["n: int"], "returns": "float" }, "spot": { "args": ["n: int"], "returns": "vec3" }
            });
            // The widths and the rises are powers of two, so that every way to interpolate gives the same bits.
            machine["curves"] = json!({ "bend": [[-1, 0], [1, 2], [2, 1], [4, 1.5]] });
        }
        if self.has(Shared) || self.has(Tokens) {
            machine["vars"]["squad"] = json!({ "type": "text", "role": "input", "group": true });
        }
        if self.has(Shared) {
            machine["vars"]["tally"] = json!({ "type": "int", "default": 2, "shared": "squad" });
            machine["vars"]["leader"] = json!({ "type": "entity", "shared": "squad" });
        }
        if self.has(Tokens) {
            machine["tokens"] =
                json!({ "turn": { "count": 2, "per": "squad" }, "post": { "per": "squad" } });
        }
        if self.has(Rules) {
            let long =
                json!({ "never": self.fill("in('{p}') && {a}"), "for": self.seconds(false) });
            machine["rules"] =
                json!({ "brief": { "never": self.fill("{a} && lit") }, "long": long });
        }
    }

    pub(super) fn has_query(&self, spot: usize) -> bool {
        matches!(self.spots[spot].kind, Kind::Plain | Kind::Parallel) && self.is(spot, Queries, 40)
    }

    pub(super) fn query_name(&self, spot: usize) -> String {
        format!("pick{}", self.spots[spot].node.uid)
    }

    pub(super) fn add_queries(&mut self, state: &mut Json) {
        let name = self.query_name(self.here);
        state["queries"][&name] = self.query();
        if self.dice.chance(30) {
            // Its name comes first, and it must be asked second.
            state["queries"][format!("a_{name}")] =
                json!({ "from": "things(1)", "where": format!("it.id != {name}.id") });
        }
    }

    fn query(&mut self) -> Json {
        let from = self.dice.pick(&["things({k})", "things(n)", "things(count)"]);
        let mut query = json!({ "from": self.fill(from) });
        let filters = [
            "it.ok",
            "senses(it.id) && it.ok",
            "it.worth {o} x && {a}",
            "{a} || it.id {o} n",
            "worth(it.id) > 0 && it.id != {k} && {a}",
        ];
        let scores = [
            "it.worth",
            "it.id % 2",
            "worth(it.id) - it.worth",
            "bend(it.worth)",
            "it.ok ? x : {c}",
        ];
        let claimed = self.has(Tokens).then_some("free(post(it.id % 2))");
        for (key, percent, templates) in [
            ("where", 70, &filters.into_iter().chain(claimed).collect::<Vec<_>>()[..]),
            ("score", 85, &scores),
            ("margin", 50, &["{c}", "pace"]),
            ("every", 30, &["{t}"]),
        ] {
            if self.dice.chance(percent) {
                let template = self.dice.pick(templates);
                query[key] = json!(self.fill(template));
            }
        }
        query
    }

    pub(super) fn add_claim(&mut self, state: &mut Json) {
        let parent = self.spots[self.here].parent;
        let is_default = self.spots[parent].children.first() == Some(&self.here);
        let fits = self.spots[parent].kind == Kind::Plain
            && (!self.chooses(parent) || self.has(ClaimedChoices));
        if self.here != 0 && fits && self.is(self.here, Tokens, if is_default { 20 } else { 50 }) {
            // One token for all, since the manual leaves open in which order a transition asks for several.
            let has_argument = self.seed().is_multiple_of(3);
            state["claim"] = json!(if has_argument {
                self.dice.pick(&["post(0)", "post(n % 2)"])
            } else {
                "turn"
            });
        }
    }
}
