//! Random expressions and statements, from templates with holes.
//!
//! `{B}`, `{I}`, `{F}`, `{V}` and `{E}` stand for a bool, int, float, vector and entity; `{N}` for either number; `{S}` for a
//! statement. Small letters are leaves: `{a}` a test of an input, `{c}` a float, `{k}` an int, `{t}` seconds, `{o}` a comparison,
//! `{p}` a path, `{m}` a meter, `{q}` a query, `{u}` a module, `{v}` a sub-machine and `{e}` an event with its fields.

use super::Feature::{self, *};
use super::render::Writer;
use super::sketch::Kind;

/// Templates, and the feature that they need. The first row of a table needs none.
type Table = &'static [(Option<Feature>, &'static [&'static str])];

#[rustfmt::skip]
const BOOLS: Table = &[
    (None, &["{a}", "{a}", "{a}", "lit", "near", "!keen", "in('{p}')", "!in('{p}')", "count {o} {k}", "level {o} {c}"]),
    (None, &["{B} && {B}", "{B} || {B}", "!({B})", "({B}) && ({B})", "{N} {o} {N}", "({B}) == ({B})", "{a} && {a}"]),
    (Some(Maths), &["({B} ? {B} : {B})", "({B}) != ({B})", "true", "false"]),
    (Some(Values), &["mood == 'angry'", "stance != mood", "{E} == {E}", "foe != none", "word == \"hi\"", "{V} == {V}"]),
    (Some(Timers), &["time_in_state {o} {t}"]),
    (Some(Game), &["senses({k})", "senses(n)"]),
    (Some(Meters), &["full({m})", "empty({m})", "{m} > 0.5"]),
    (Some(Modules), &["is_on('{u}')"]),
    (Some(SubMachines), &["{v}.pace > 0.3"]),
    (Some(Messages), &["exists({E})", "foe.count {o} count", "mark.x > x"]),
    (Some(Queries), &["found({q})", "{q}.ok", "count({q}) {o} {k}", "worth(n) {o} {c}"]),
    (Some(Shared), &["tally {o} {k}", "tally % 2 == 0", "leader == self"]),
    (Some(Tokens), &["free(turn)", "free(post(n % 2))"]),
];
#[rustfmt::skip]
const INTS: Table = &[
    (None, &["n", "count", "{k}"]),
    (None, &["{I} + {I}", "{I} - {I}", "({I}) % {k}", "({B} ? {I} : {I})"]),
    (Some(Maths), &["{I} * {I}", "-({I})", "({I}) % ({I})", "2147483647", "abs({I})", "sign({I})", "min({I}, {I})", "max({I}, {I})",
        "clamp({I}, -1, {k})", "floor({F})", "ceil({F})", "round({F})"]),
    (Some(Queries), &["{q}.id", "count({q})", "{k}"]),
];
#[rustfmt::skip]
const FLOATS: Table = &[
    (None, &["x", "level", "pace", "{c}"]),
    (None, &["{F} + {N}", "{N} - {F}", "{F} * {N}", "({B} ? {F} : {N})"]),
    (Some(Maths), &["({N}) / ({N})", "({F}) % ({N})", "-({F})", "1e30", "abs({F})", "sign({F})", "min({F}, {N})", "max({N}, {F})",
        "clamp({F}, -1, {c})", "lerp({N}, {N}, {F})", "sqrt({N})", "pow({N}, {N})", "exp({N})", "ln({N})", "sin({N})", "cos({N})",
        "tan({N})", "atan2({c}, {N})"]),
    (Some(Values), &["place.x", "({V}).y", "goal.z", "length({V})", "distance({V}, {V})", "dot({V}, {V})"]),
    (Some(Queries), &["{q}.worth", "worth({I})", "bend({N})", "spot({k}).y"]),
];
#[rustfmt::skip]
const VECTORS: Table = &[
    (None, &["place", "goal"]),
    (None, &["vec3({N}, {N}, {c})", "({V} + {V})", "({V} - {V})", "{V} * ({N})", "{V} / {c}", "cross({V}, {V})", "normalize({V})",
        "lerp({V}, {V}, {c})"]),
];
const ENTITIES: Table = &[(None, &["foe", "mark", "self", "none"]), (None, &["({B} ? foe : {E})"])];
/// What could feed itself takes `fuel`, which the root refills each tick.
#[rustfmt::skip]
const STATEMENTS: Table = &[
    (None, &["trail = (trail * 7 + {k}) % 10007", "trail = (trail * 3 + {k}) % 10007", "lit = true", "lit = false", "count += 1", "spare += 1"]),
    (None, &["lit = {B}", "count = {I}", "count -= {I}", "level = {N}", "level += {N}", "count = 0"]),
    (Some(Maths), &["if {B} { {S} }", "if {B} { {S}; {S} } else if {B} { {S} } else { {S} }"]),
    (Some(Values), &["goal = {V}", "goal += {V}", "mark = {E}", "stance = mood", "stance = 'calm'", "word = {B} ? 'hi' : 'ho'"]),
    (Some(Random), &["count = random(-1, {I})", "level = random({N}, {c})", "count = random(0, 3) - random(0, 3)",
        "lit = {B} && random(0.0, 1) < 0.5", "level = {B} ? random(1, 2.5) : {c}"]),
    (Some(Events), &["if fuel > 0 { fuel -= 1; raise({e}) }"]),
    (Some(Sends), &["if fuel > 0 { fuel -= 1; send({e}) }",
        "if fuel > 0 { fuel -= 1; send({e}) after {t} as 'later' }",
        "if fuel > 0 { fuel -= 1; send({e}) after {t} }", "cancel('later')"]),
    (Some(Runaway), &["raise({e})", "send({e})"]),
    (Some(Game), &["note({k}, {N})", "note({k}, trail)"]),
    (Some(Meters), &["{m} += 0.6", "{m} = 0", "{m} -= {N}"]),
    (Some(SubMachines), &["{v}.pace = {c}"]),
    (Some(Modules), &["if fuel > 0 { fuel -= 1; switch_on('{u}') }",
        "if fuel > 0 { fuel -= 1; switch_off('{u}') }", "if fuel > 0 { fuel -= 1; restart('{u}') }",
        "if fuel > 0 { fuel -= 1; switch_off() }"]),
    (Some(Messages), &["if fuel > 0 { fuel -= 1; send({e}) to {E} }", "if fuel == 3 && count % 4 == 1 { fuel -= 1; send({e}) to squad }",
        "if fuel > 0 { fuel -= 1; send({e}) to foe after {t} as 'later' }", "count = foe.count"]),
    (Some(Queries), &["trail = (trail * 3 + count({q})) % 10007", "level = bend({N})"]),
    (Some(Shared), &["tally += {k}", "tally += 1", "tally -= 1", "tally = {k}", "tally = tally % 3", "leader = self", "count = tally"]),
];

impl Writer<'_> {
    /// One or two statements, after `first` if that is not empty.
    pub(super) fn statements(&mut self, first: &str) -> Vec<String> {
        let templates = [first, "{S}", self.dice.pick(&["", "{S}"])];
        templates
            .into_iter()
            .filter(|template| !template.is_empty())
            .map(|template| self.fill(template))
            .collect()
    }

    pub(super) fn fill(&mut self, template: &str) -> String {
        self.fill_to(template, 3)
    }

    fn fill_to(&mut self, template: &str, depth: usize) -> String {
        let (mut text, mut rest) = (String::new(), template);
        while let Some(start) =
            rest.as_bytes().windows(3).position(|hole| hole[0] == b'{' && hole[2] == b'}')
        {
            text += &rest[..start];
            text += &self.hole(rest.as_bytes()[start + 1], depth);
            rest = &rest[start + 3..];
        }
        text + rest
    }

    fn hole(&mut self, letter: u8, depth: usize) -> String {
        let template = match letter {
            b'B' => self.template(BOOLS, depth),
            b'I' => self.template(INTS, depth),
            b'F' => self.template(FLOATS, depth),
            b'V' => self.template(VECTORS, depth),
            b'E' => self.template(ENTITIES, depth),
            b'S' => self.template(STATEMENTS, depth),
            b'N' if self.dice.chance(50) => self.template(INTS, depth),
            b'N' => self.template(FLOATS, depth),
            b'a' => self.dice.pick(&["a", "!a", "b", "!b", "x {o} {c}", "n {o} {k}"]),
            b'c' => self.dice.pick(&["0.5", "1.0", "2.0", "2.5", "0.1", "4.0"]),
            b'k' => self.dice.pick(&["0", "1", "2", "3", "5"]),
            b't' => self.dice.pick(&["0.125", "0.25", "0.5", "0.3", "1", "pace"]),
            b'o' => self.dice.pick(&["<", "<=", ">", ">=", "<", ">", "==", "!="]),
            b'e' => self.dice.pick(&[
                "'go'",
                "'stop'",
                "'hit.hard'",
                "'hit'",
                "'hit', amount: {N}",
                "'hit', amount: {c}, times: {I}",
            ]),
            _ => {
                return self
                    .name(letter)
                    .expect("a template is picked only where it can be filled");
            }
        };
        self.fill_to(template, depth.saturating_sub(1))
    }

    fn template(&mut self, table: Table, depth: usize) -> &'static str {
        loop {
            let (feature, templates) =
                if depth == 0 || self.dice.chance(30) { table[0] } else { self.dice.pick(table) };
            let template = self.dice.pick(templates);
            let mut named = [("{m}", b'm'), ("{q}", b'q'), ("{u}", b'u'), ("{v}", b'v')]
                .into_iter()
                .filter(|(hole, _)| template.contains(hole));
            if feature.is_none_or(|feature| self.has(feature))
                && named.all(|(_, letter)| self.name(letter).is_some())
            {
                return template;
            }
        }
    }

    fn name(&mut self, letter: u8) -> Option<String> {
        let fits = |&spot: &usize| match letter {
            b'm' => self.has_meter(spot),
            b'q' => self.has_query(spot),
            b'u' => self.is_module(spot),
            b'v' => {
                self.is_sub_machine(spot)
                    && self.spots[spot].node.name.chars().all(char::is_alphanumeric)
            }
            _ => self.spots[spot].kind != Kind::History,
        };
        let candidates: Vec<usize> = (0..self.spots.len()).filter(fits).collect();
        let spot = self.dice.any(candidates)?;
        Some(match letter {
            b'm' => self.meter_name(spot),
            b'q' => self.query_name(spot),
            b'u' | b'v' => self.spots[spot].node.name.clone(),
            _ => self.path(spot),
        })
    }
}
