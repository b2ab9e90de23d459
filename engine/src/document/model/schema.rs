//! The JSON Schema of machine files, made from the table of keys.

use serde_json::{Map, Value as Json, json};

use super::rule::{Demand, Test};
use super::{Content, Key, Record, Shape};

/// The JSON Schema (draft 7) of machines, variants and libraries, with which text editors complete and check them.
///
/// It refuses what the loader refuses, short of what takes reading expressions, resolving names or opening other files.
pub fn schema() -> Json {
    let mut schema = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "botchart machine" });
    merge(&mut schema, record(Record::File));
    let others = Record::ALL.iter().filter(|record| **record != Record::File);
    schema["definitions"] = others.map(|&it| (format!("{it:?}"), record(it))).collect();
    schema
}

fn merge(schema: &mut Json, more: Json) {
    if let (Json::Object(schema), Json::Object(more)) = (schema, more) {
        schema.extend(more);
    }
}

fn reference(record: Record) -> Json {
    json!({ "$ref": format!("#/definitions/{record:?}") })
}

fn record(record: Record) -> Json {
    let keys = record.keys().iter();
    let properties: Map<_, _> = keys.clone().map(|key| (key.name.into(), property(key))).collect();
    let required: Vec<_> = keys.filter(|key| key.is_required).map(|key| key.name).collect();
    let mut rules = rules(record, Known::Nothing);
    match record {
        Record::File => rules.push(json!({ "properties": { "root": { "allOf": root_rules() } } })),
        Record::State => rules.extend(child_rules()),
        Record::Variable => rules.extend(default_rules()),
        _ => {}
    }
    let mut schema = json!({
        "description": record.help(),
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    });
    if !rules.is_empty() {
        schema["allOf"] = rules.into();
    }
    schema
}

fn property(key: &Key) -> Json {
    let mut schema = json!({ "description": key.help });
    let value = value(key, key.shape);
    // Draft 7 ignores all that stands beside a `$ref`.
    match key.is_nullable {
        true => schema["anyOf"] = json!([value, { "type": "null" }]),
        false if value.get("$ref").is_some() => schema["allOf"] = json!([value]),
        false => merge(&mut schema, value),
    }
    if let Some(default) = key.default_number.map(number).or(key.default_word.map(Json::from)) {
        schema["default"] = default;
    }
    schema
}

/// The number as it would be written, without the digits that widening adds.
fn number(number: f32) -> Json {
    number.to_string().parse().unwrap_or_default()
}

fn value(key: &Key, shape: Shape) -> Json {
    let (min, max) = key.range().into_inner();
    let ranged =
        |types: Json| json!({ "type": types, "minimum": number(min), "maximum": number(max) });
    match (shape, key.content) {
        (Shape::Flag, _) => json!({ "type": "boolean" }),
        (Shape::Number, _) if min == max => json!({ "const": number(min) }),
        (Shape::Number, _) => ranged(json!("number")),
        (Shape::Formula, Content::Count) => ranged(json!(["integer", "string"])),
        (Shape::Formula, Content::Number) => ranged(json!(["number", "string"])),
        (Shape::Formula, _) => ranged(json!(["number", "string", "boolean"])),
        (Shape::Text, Content::StateName) => json!({ "type": "string", "pattern": "^[^/]+$" }),
        (Shape::Text, Content::Type) => {
            json!({ "type": "string", "examples": values().map(|(name, _)| name) })
        }
        (Shape::Text, _) => json!({ "type": "string" }),
        (Shape::Choice(words), _) => json!({ "enum": words }),
        (Shape::Quantity(words), _) => {
            json!({ "anyOf": [{ "enum": words }, { "type": "integer", "minimum": 1 }] })
        }
        (Shape::OneOrMore, _) => {
            json!({ "type": ["string", "array"], "items": { "type": "string" }, "minItems": 1 })
        }
        (Shape::List(item), Content::EnumValue) => {
            json!({ "type": "array", "items": value(key, *item), "minItems": 1, "uniqueItems": true })
        }
        (Shape::List(item), _) => json!({ "type": "array", "items": value(key, *item) }),
        (Shape::Map(item), _) => {
            json!({ "type": "object", "additionalProperties": value(key, *item) })
        }
        (Shape::Record(record), _) => reference(record),
        (Shape::Step, _) => json!({ "anyOf": [{ "type": "string" }, reference(Record::Node)] }),
        (Shape::Any, _) => json!({}),
    }
}

/// The built-in types, each with the schema of its values.
fn values() -> [(&'static str, Json); 6] {
    let float =
        json!({ "type": "number", "minimum": number(f32::MIN), "maximum": number(f32::MAX) });
    [
        ("bool", json!({ "type": "boolean" })),
        ("int", json!({ "type": "integer", "minimum": i32::MIN, "maximum": i32::MAX })),
        ("float", float.clone()),
        ("vec3", json!({ "type": "array", "items": float, "minItems": 3, "maxItems": 3 })),
        ("entity", json!({ "type": "integer", "minimum": 0 })),
        ("text", json!({ "type": "string" })),
    ]
}

fn default_rules() -> [Json; 6] {
    values().map(|(name, value)| {
        let default = json!({ "anyOf": [value, { "type": "null" }] });
        json!({ "if": is("type", &[name]), "then": { "properties": { "default": default } } })
    })
}

/// What the place of a state in the schema says about its position. A variant's replacement may stand anywhere.
#[derive(Clone, Copy)]
enum Known {
    Nothing,
    Root,
    /// It has a parent, which does not pass this test.
    ChildUnless(&'static str, &'static [&'static str]),
}

fn root_rules() -> Vec<Json> {
    rules(Record::State, Known::Root)
}

/// A schema cannot look outwards, so what a child needs of its parent is said in the parent.
fn child_rules() -> Vec<Json> {
    fn parent_tests(test: &Test) -> Vec<(&'static str, &'static [&'static str])> {
        match *test {
            Test::Parent(key, words) => vec![(key, words)],
            Test::Not(test) => parent_tests(test),
            Test::All(tests) | Test::Any(tests) => tests.iter().flat_map(parent_tests).collect(),
            _ => Vec::new(),
        }
    }
    let children = |child: Json| json!({ "properties": { "states": { "items": child } } });
    let tests = Record::State.keys().iter().flat_map(|key| key.rules);
    let by_parent = tests.flat_map(|rule| parent_tests(&rule.test)).map(|(key, words)| {
        let rules = rules(Record::State, Known::ChildUnless(key, words));
        json!({ "if": is(key, words), "else": children(json!({ "allOf": rules })) })
    });
    by_parent.chain([children(has(Record::State, "name"))]).collect()
}

/// The rules that can be decided with what is `known`, and not with less.
fn rules(record: Record, known: Known) -> Vec<Json> {
    let mut schemas = Vec::new();
    for key in record.keys() {
        for rule in key.rules {
            let is_general = || test(record, &rule.test, Known::Nothing).is_some();
            let Some(applies) = test(record, &rule.test, known) else { continue };
            if applies == false || (!matches!(known, Known::Nothing) && is_general()) {
                continue;
            }
            let demand = match rule.demand {
                Demand::Absent => json!({ "not": has(record, key.name) }),
                Demand::Present => has(record, key.name),
                Demand::Items => longer(key.name, 0),
            };
            schemas.push(if applies == true {
                demand
            } else {
                json!({ "if": applies, "then": demand })
            });
        }
    }
    schemas
}

/// The schema of the records that pass `test`, if that can be told.
fn test(record: Record, test: &Test, known: Known) -> Option<Json> {
    let each = |tests: &[Test]| -> Option<Vec<Json>> {
        tests.iter().map(|part| self::test(record, part, known)).collect()
    };
    Some(match (*test, known) {
        (Test::Has(key), _) => has(record, key),
        (Test::Is(key, words), _) => is(key, words),
        (Test::Longer(key, count), _) => longer(key, count),
        (Test::Becomes(kinds), _) => is("kind", kinds),
        (Test::Root, Known::Root) => json!(true),
        (Test::Root, Known::ChildUnless(..)) | (Test::Parent(..), Known::Root) => json!(false),
        (Test::Parent(key, words), Known::ChildUnless(a, b)) if (key, words) == (a, b) => {
            json!(false)
        }
        (Test::Root | Test::Parent(..) | Test::Alone, _) => return None,
        (Test::Not(test), _) => match self::test(record, test, known)? {
            Json::Bool(truth) => json!(!truth),
            schema => json!({ "not": schema }),
        },
        (Test::All(tests), _) => json!({ "allOf": each(tests)? }),
        (Test::Any(tests), _) => json!({ "anyOf": each(tests)? }),
    })
}

fn with(key: &str, value: Json) -> Json {
    json!({ "type": "object", "required": [key], "properties": { key: value } })
}

fn has(record: Record, name: &str) -> Json {
    let is_never_empty = record.key(name).is_some_and(|key| key.is_nullable || key.is_required);
    let none = if is_never_empty { json!([null]) } else { json!([false, [], {}]) };
    with(name, json!({ "not": { "enum": none } }))
}

fn is(key: &str, words: &[&str]) -> Json {
    with(key, json!({ "enum": words }))
}

fn longer(key: &str, count: usize) -> Json {
    with(key, json!({ "type": "array", "minItems": count + 1 }))
}
