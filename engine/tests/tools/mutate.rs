//! Seeded edits, good and broken, of the manual's examples.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde_json::{Value as Json, json};

const MANUAL: [&str; 3] = [
    include_str!("../../../docs/format.md"),
    include_str!("../../../docs/decisions.md"),
    include_str!("../../../docs/composition.md"),
];

const WORDS: &str = "( ) , . ! - + * / % && || == < >= ? : ; = += { } if else true none self dt time_in_state event 0 1 2.5 1e38 \
    2147483647 '' 'é' \" \\ in random min clamp vec3 floor raise send to after as cancel switch_off restart is_on full \u{0} 🎯";

pub(crate) struct Mutator {
    pub(crate) rng: SplitMix64,
    /// The examples, by the names under which they use each other.
    pub(crate) files: BTreeMap<String, String>,
    /// Every key in them with its value, and some that they lack.
    members: Vec<(String, Json)>,
}

/// How many rounds a fuzz test plays: `BOTCHART_FUZZ` times the usual number.
pub(crate) fn rounds(usual: u64) -> u64 {
    usual * std::env::var("BOTCHART_FUZZ").map_or(1, |factor| factor.parse().unwrap())
}

fn pointers(value: &Json, at: String, found: &mut Vec<String>) {
    match value {
        Json::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, item)| pointers(item, format!("{at}/{index}"), found)),
        Json::Object(members) => members
            .iter()
            .for_each(|(key, member)| pointers(member, botchart::json::pointer(&at, key), found)),
        _ => {}
    }
    found.push(at);
}

fn all_pointers(value: &Json) -> Vec<String> {
    let mut found = Vec::new();
    pointers(value, String::new(), &mut found);
    found
}

impl Mutator {
    pub(crate) fn new() -> Self {
        let blocks = MANUAL.iter().flat_map(|page| page.split("```json").skip(1));
        let texts = blocks
            .map(|block| block[block.find('\n').unwrap()..block.find("```").unwrap()].to_owned());
        let examples: Vec<Json> =
            texts.filter_map(|text| serde_json::from_str(&text).ok()).collect();
        let name = |file: &Json| Some(format!("{}.json", file["name"].as_str()?));
        let files =
            examples.iter().filter_map(|file| Some((name(file)?, file.to_string()))).collect();
        let rare = json!([
            { "kind": "parallel", "reenter": true, "immediate": true, "think": 0.25, "uid": "u", "to": "/", "on": "*", "inside": "/" },
            { "kind": "history", "priority": "inner", "every": 0.1, "after": 0, "commit": 0.3, "initial_do": [], "uid": "v" },
            { "kind": "deep_history", "states": [{ "name": "h", "kind": "deep_history" }, { "name": "new", "task": "rest()" }] },
            { "kind": "retry", "times": 2, "need": "any", "children": [{ "kind": "timeout", "seconds": 0.2, "children": ["rest()"] }] },
            { "kind": "repeat", "children": [{ "kind": "parallel", "children": ["rest()", { "kind": "do", "do": [] }] }] },
            { "kind": "invert", "children": [{ "kind": "cooldown", "seconds": 1, "children": ["rest()"] }] },
        ]);
        let mut members = Vec::new();
        for file in examples.iter().chain([&rare; 3]) {
            let objects =
                all_pointers(file).into_iter().filter_map(|at| file.pointer(&at)?.as_object());
            members.extend(objects.flat_map(|object| object.clone()));
        }
        Self { rng: SplitMix64::seed_from_u64(0), files, members }
    }

    pub(crate) fn seed(&mut self, seed: u64) {
        self.rng = SplitMix64::seed_from_u64(seed);
    }

    pub(crate) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.random_range(0..items.len())].clone()
    }

    /// The name of an example.
    pub(crate) fn any_file(&mut self) -> String {
        self.pick(&self.files.keys().cloned().collect::<Vec<_>>())
    }

    /// One edit that leaves it JSON.
    pub(crate) fn edit(&mut self, file: &mut Json) {
        let places = all_pointers(file);
        let (at, elsewhere) =
            (self.pick(&places), file.pointer(&self.pick(&places)).unwrap().clone());
        let (key, member) = self.members[self.rng.random_range(0..self.members.len())].clone();
        let own_key = at.rsplit('/').next().unwrap();
        let namesakes: Vec<Json> = self
            .members
            .iter()
            .filter(|member| member.0 == own_key)
            .map(|member| member.1.clone())
            .collect();
        let (choice, index) = (self.rng.random_range(0..10), self.rng.random_range(0..usize::MAX));
        match (file.pointer_mut(&at).unwrap(), choice) {
            (value, 0) => {
                *value = self.pick(&[
                    json!(null),
                    json!(-1),
                    json!(0),
                    json!(1e38),
                    json!(1e-30),
                    json!(u64::MAX),
                    json!(""),
                    json!([]),
                    json!({}),
                    elsewhere,
                ])
            }
            (value, 1..=3) if !namesakes.is_empty() => *value = self.pick(&namesakes),
            (Json::Object(members), 4..=5) if !members.is_empty() => {
                _ = members.remove(&members.keys().nth(index % members.len()).unwrap().clone())
            }
            (Json::Object(members), _) => _ = members.insert(key, member),
            (Json::Array(items), 4..=5) if !items.is_empty() => {
                _ = items.remove(index % items.len())
            }
            (Json::Array(items), 6) => items.reverse(),
            (Json::Array(items), _) if !namesakes.is_empty() => {
                let more = self.pick(&namesakes);
                items.extend(more.as_array().into_iter().flatten().take(1 + index % 2).cloned());
            }
            (Json::String(text), _) => *text = self.reword(text),
            (value, _) if value.is_number() => {
                *value = json!(self.pick(&[0.0, 0.05, 0.3, 1.0, 7.0, 1e9]))
            }
            (value, _) => *value = json!(value != true),
        }
    }

    /// Drops, repeats, replaces or adds a word of an expression.
    pub(crate) fn reword(&mut self, text: &str) -> String {
        let mut words: Vec<&str> =
            botchart::syntax::tokens(text).into_iter().map(|token| &text[token.span]).collect();
        let (at, word) = (
            self.rng.random_range(0..=words.len()),
            self.pick(&WORDS.split(' ').collect::<Vec<_>>()),
        );
        match self.rng.random_range(0..4) {
            0 if at < words.len() => _ = words.remove(at),
            1 if at < words.len() => words[at] = word,
            2 => words.extend_from_within(at..),
            _ => words.insert(at, word),
        }
        words.join(" ")
    }

    /// One edit that may leave it anything.
    pub(crate) fn garble(&mut self, text: &str) -> String {
        let mut characters: Vec<char> = text.chars().collect();
        let at = self.rng.random_range(0..=characters.len());
        match self.rng.random_range(0..4) {
            0 => characters.truncate(at),
            1 if at < characters.len() => _ = characters.remove(at),
            _ => characters.insert(
                at,
                self.pick(&"{}[]\",:\\/*#-e.09\n\r\té\u{feff}\0".chars().collect::<Vec<_>>()),
            ),
        }
        characters.into_iter().collect()
    }
}
