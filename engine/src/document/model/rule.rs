//! Where a key may stand. The rules are data, so that the loader, the schema and forms agree on them.

use serde_json::Value as Json;

use super::{Key, Record, Shape};
use crate::Problem;

/// A condition under which a key is refused or needed. `{key}` and `{kind}` in its texts are filled in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rule {
    pub demand: Demand,
    pub test: Test,
    message: &'static str,
    remedy: &'static str,
    /// Whether the key's later rules go unreported when this one is broken.
    is_last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Demand {
    Absent,
    Present,
    /// A list that is not empty.
    Items,
}

/// A question about a record and its [`Position`].
#[derive(Clone, Copy, Debug)]
pub(super) enum Test {
    Has(&'static str),
    /// That key holds one of these words.
    Is(&'static str, &'static [&'static str]),
    /// That key holds a list of more than so many items.
    Longer(&'static str, usize),
    /// The state is of one of these kinds, itself or through the root of its sub-machine.
    Becomes(&'static [&'static str]),
    /// The state is the root of its file.
    Root,
    /// The state has a parent in which that key holds one of these words.
    Parent(&'static str, &'static [&'static str]),
    /// The state has no siblings that can be active.
    Alone,
    Not(&'static Test),
    All(&'static [Test]),
    Any(&'static [Test]),
}

/// As much of a key's value as rules ask about.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Given<'a> {
    Absent,
    Word(&'a str),
    /// The length of a list or a map, or a flag as 0 or 1.
    Count(usize),
    Other,
}

/// A record with its values.
pub(crate) trait Object {
    fn get(&self, key: &str) -> Given<'_>;

    /// Visits at least the keys whose rules it could break. Loading asks this of every record, so most are skipped at compile time.
    fn for_each_ruled(&self, visit: &mut dyn FnMut(&'static Key, Given));
}

/// Where a state stands. Other records take the default.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position<'a> {
    /// `None` for the root of a file.
    pub parent: Option<&'a dyn Object>,
    /// The `kind` of the state, or of the root of its sub-machine.
    pub kind: Option<&'a str>,
    pub is_alone: bool,
}

impl Rule {
    pub(super) const fn refused(test: Test, message: &'static str, remedy: &'static str) -> Rule {
        Rule { demand: Demand::Absent, test, message, remedy, is_last: false }
    }

    pub(super) const fn needed(test: Test, message: &'static str, remedy: &'static str) -> Rule {
        Rule { demand: Demand::Present, ..Rule::refused(test, message, remedy) }
    }

    pub(super) const fn with_items(self) -> Rule {
        Rule { demand: Demand::Items, ..self }
    }

    pub(super) const fn last(self) -> Rule {
        Rule { is_last: true, ..self }
    }
}

impl Key {
    /// Whether a record can break one of its rules by leaving it out.
    pub(super) const fn may_be_needed(&self) -> bool {
        let mut rules = self.rules;
        while let [Rule { demand: Demand::Absent, .. }, rest @ ..] = rules {
            rules = rest;
        }
        !rules.is_empty()
    }
}

impl Given<'_> {
    /// An empty value counts as none, unless the key has another way to say so or must be there.
    pub(super) fn under(self, key: &Key) -> Self {
        match self {
            Given::Count(0) if !key.is_nullable && !key.is_required => Given::Absent,
            given => given,
        }
    }
}

impl Test {
    fn holds(&self, object: &dyn Object, position: Position) -> bool {
        let is_among = |given, words: &[&str]| words.iter().any(|word| given == Given::Word(word));
        match *self {
            Test::Has(key) => object.get(key) != Given::Absent,
            Test::Is(key, words) => is_among(object.get(key), words),
            Test::Longer(key, least) => matches!(object.get(key), Given::Count(n) if n > least),
            Test::Becomes(kinds) => position.kind.is_some_and(|kind| kinds.contains(&kind)),
            Test::Root => position.parent.is_none(),
            Test::Parent(key, words) => {
                position.parent.is_some_and(|parent| is_among(parent.get(key), words))
            }
            Test::Alone => position.is_alone,
            Test::Not(test) => !test.holds(object, position),
            Test::All(tests) => tests.iter().all(|test| test.holds(object, position)),
            Test::Any(tests) => tests.iter().any(|test| test.holds(object, position)),
        }
    }
}

/// An error for each rule that `object` breaks, with the key at fault. A missing key is the fault of the whole object.
pub(crate) fn violations(
    object: &dyn Object,
    position: Position,
) -> Vec<(Option<&'static str>, Problem)> {
    let mut found = Vec::new();
    object.for_each_ruled(&mut |key, given| {
        for rule in key.rules {
            let (is_met, code, place) = match rule.demand {
                Demand::Absent => (given == Given::Absent, "misuse", Some(key.name)),
                Demand::Present => (given != Given::Absent, "missing-key", None),
                Demand::Items => (matches!(given, Given::Count(1..)), "missing-key", None),
            };
            if is_met || !rule.test.holds(object, position) {
                continue;
            }
            let kind = if let Given::Word(kind) = object.get("kind") { kind } else { "" };
            let fill = |text: &str| text.replace("{key}", key.name).replace("{kind}", kind);
            found.push((place, Problem::error(code, fill(rule.message)).remedy(fill(rule.remedy))));
            if rule.is_last {
                break;
            }
        }
    });
    found
}

/// A record as JSON, which may be broken.
struct Written<'a> {
    record: Record,
    json: &'a Json,
    /// A key that counts as having some value.
    assumed: &'a str,
}

impl Object for Written<'_> {
    fn for_each_ruled(&self, visit: &mut dyn FnMut(&'static Key, Given)) {
        self.record.keys().iter().for_each(|key| visit(key, self.get(key.name)));
    }

    fn get(&self, name: &str) -> Given<'_> {
        let Some(key) = self.record.key(name) else { return Given::Absent };
        let given = match &self.json[name] {
            Json::Null => Given::Absent,
            Json::Bool(flag) => Given::Count(usize::from(*flag)),
            Json::String(word) => Given::Word(word),
            Json::Array(items) => Given::Count(items.len()),
            Json::Object(members) => Given::Count(members.len()),
            Json::Number(_) => Given::Other,
        };
        match (given, key.shape) {
            (Given::Absent, Shape::Choice(words)) if name == self.assumed => Given::Word(words[0]),
            (Given::Absent | Given::Count(0), _) if name == self.assumed => Given::Count(1),
            _ => given.under(key),
        }
    }
}

impl Record {
    /// Whether the loader would take the key called `name` beside the others of `object`, which is such a record.
    ///
    /// `parent` is the state around a state, and `None` for a root and for other records.
    pub fn allows(self, name: &str, object: &Json, parent: Option<&Json>) -> bool {
        let parent = parent.map(|json| Written { record: Record::State, json, assumed: "" });
        let position = Position {
            parent: parent.as_ref().map(|parent| parent as &dyn Object),
            kind: object["kind"].as_str(),
            is_alone: false,
        };
        let object = Written { record: self, json: object, assumed: name };
        self.key(name).is_some()
            && violations(&object, position).iter().all(|it| it.0 != Some(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_known(record: Record, test: &Test) {
        let has_words = |name: &str, words: &[&str]| match record.key(name).expect(name).shape {
            Shape::Choice(known) => assert!(words.iter().all(|it| known.contains(it)), "{words:?}"),
            shape => assert!(words.is_empty() || shape == Shape::Text, "{name}"),
        };
        match *test {
            Test::Has(key) | Test::Longer(key, _) => has_words(key, &[]),
            Test::Is(key, words) | Test::Parent(key, words) => has_words(key, words),
            Test::Becomes(words) => has_words("kind", words),
            Test::Root | Test::Alone => assert_eq!(record, Record::State),
            Test::Not(test) => assert_known(record, test),
            Test::All(tests) | Test::Any(tests) => {
                tests.iter().for_each(|test| assert_known(record, test))
            }
        }
    }

    #[test]
    fn rules_name_only_keys_and_words_of_their_record() {
        for &record in Record::ALL {
            let rules = record.keys().iter().flat_map(|key| key.rules);
            rules.for_each(|rule| assert_known(record, &rule.test));
        }
    }
}
