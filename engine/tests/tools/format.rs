//! The schema and the public tables say what the loader does.

use botchart::format::{Record, Shape, key_at};
use botchart::syntax::FUNCTIONS;
use botchart::{Machine, Problem};
use rand::RngExt;
use serde_json::{Value as Json, json};

use crate::errors::{CASES, errors, whole};
use crate::mutate::{Mutator, rounds};

/// Validates by the keywords of draft 7 that the schema uses, and panics at any other.
fn is_valid(top: &Json, schema: &Json, value: &Json) -> bool {
    let fits = |schema: &Json, value: &Json| is_valid(top, schema, value);
    let list = |json: &Json| json.as_array().cloned().unwrap_or_else(|| vec![json.clone()]);
    let same =
        |other: &Json| other == value || other.as_f64().is_some_and(|n| value.as_f64() == Some(n));
    let members = || value.as_object().into_iter().flatten();
    let items = value.as_array();
    let Some(keywords) = schema.as_object() else { return *schema == true };
    keywords.iter().all(|(keyword, it)| match keyword.as_str() {
        "$schema" | "title" | "description" | "default" | "examples" | "definitions" | "then"
        | "else" => true,
        "$ref" => fits(top.pointer(&it.as_str().unwrap()[1..]).unwrap(), value),
        "type" => list(it).iter().any(|ty| match value {
            Json::Null => ty == "null",
            Json::Bool(_) => ty == "boolean",
            Json::Number(n) => {
                ty == "number" || (ty == "integer" && n.as_f64().unwrap().fract() == 0.0)
            }
            Json::String(_) => ty == "string",
            Json::Array(_) => ty == "array",
            Json::Object(_) => ty == "object",
        }),
        "const" => same(it),
        "enum" => list(it).iter().any(same),
        "minimum" => value.as_f64().is_none_or(|n| Some(n) >= it.as_f64()),
        "maximum" => value.as_f64().is_none_or(|n| Some(n) <= it.as_f64()),
        "pattern" if it == "^[^/]+$" => {
            value.as_str().is_none_or(|s| !s.is_empty() && !s.contains('/'))
        }
        "items" => items.into_iter().flatten().all(|item| fits(it, item)),
        "minItems" => items.is_none_or(|items| Some(items.len() as u64) >= it.as_u64()),
        "maxItems" => items.is_none_or(|items| Some(items.len() as u64) <= it.as_u64()),
        "uniqueItems" => {
            items.is_none_or(|all| (0..all.len()).all(|i| !all[..i].contains(&all[i])))
        }
        "required" => {
            !value.is_object() || list(it).iter().all(|key| members().any(|m| key == m.0))
        }
        "properties" => {
            members().all(|(key, member)| it.get(key).is_none_or(|it| fits(it, member)))
        }
        "additionalProperties" => members()
            .all(|(key, member)| schema["properties"].get(key).is_some() || fits(it, member)),
        "allOf" => it.as_array().unwrap().iter().all(|part| fits(part, value)),
        "anyOf" => it.as_array().unwrap().iter().any(|part| fits(part, value)),
        "not" => !fits(it, value),
        "if" => schema
            .get(if fits(it, value) { "then" } else { "else" })
            .is_none_or(|it| fits(it, value)),
        _ => panic!("the keyword `{keyword}`"),
    })
}

/// Whether finding it takes only the file's own JSON, and no expression, name or other file.
fn is_about_shape(error: &Problem, file: &Json) -> bool {
    const ABOUT_NAMES: [&str; 9] = [
        "must name a state inside",
        "does not hold the source",
        "are not in different layers",
        "is not a library",
        "a library cannot be a base",
        "a library has no states",
        "has no work to give a result",
        "needs siblings",
        "`min` is above `max`",
    ];
    let is_text = file.pointer(&error.pointer).is_some_and(Json::is_string);
    let is_default = error.pointer.ends_with("/default") && !error.message.contains("one of");
    // Where a replacement or an addition stands is known only to the base.
    let is_placed = ["/replace/", "/add/"].iter().any(|it| error.pointer.starts_with(it));
    let is_shape = match error.code {
        "unknown-key" | "missing-key" | "wrong-type" | "unknown-choice" | "version" => true,
        "misuse" => error.span.is_none() && !is_placed,
        "range" => !is_text,
        "type" => is_default,
        _ => false,
    };
    is_shape && !ABOUT_NAMES.iter().any(|words| error.message.contains(words))
}

#[test]
fn the_schema_refuses_each_misuse_of_a_key() {
    let (schema, mut refused) = (botchart::schema(), 0);
    for case in CASES.lines().filter_map(|line| line.splitn(3, " | ").nth(2)) {
        let text = whole(case).replace('§', "");
        let Ok(file) = serde_json::from_str::<Json>(&text) else { continue };
        if errors(&text).iter().any(|error| is_about_shape(error, &file)) {
            assert!(!is_valid(&schema, &schema, &file), "{case}");
            refused += 1;
        }
    }
    assert!(refused > 50, "{refused}");
}

#[test]
fn the_schema_and_the_loader_agree_on_edited_files() {
    let (schema, mut fuzz, mut counts) = (botchart::schema(), Mutator::new(), [0; 2]);
    for seed in 0..rounds(600) {
        fuzz.seed(seed);
        let (mut files, name) = (fuzz.files.clone(), fuzz.any_file());
        let mut file: Json = serde_json::from_str(&files[&name]).unwrap();
        (0..fuzz.rng.random_range(0..3)).for_each(|_| fuzz.edit(&mut file));
        files.insert(name.clone(), file.to_string());
        let problems = botchart::resolve(&name, &files).problems;
        let errors: Vec<_> = problems.iter().filter(|problem| problem.is_error()).collect();
        let is_taken = is_valid(&schema, &schema, &file);
        if errors.iter().any(|error| error.file == name && is_about_shape(error, &file)) {
            assert!(!is_taken, "the schema takes {file}\n{problems}");
            counts[0] += 1;
        } else if errors.is_empty() {
            assert!(is_taken, "the schema refuses {file}");
            counts[1] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn a_form_offers_the_keys_that_the_loader_takes() {
    let (best, plain) = (json!({ "choose": "best" }), json!({}));
    let allows = |key, state: Json, parent| Record::State.allows(key, &state, parent);
    assert!(allows("score", json!({}), Some(&best)) && !allows("score", json!({}), Some(&plain)));
    assert!(!allows("weight", json!({}), Some(&best)) && !allows("name", json!({}), None));
    assert!(allows("kind", json!({}), None) && !allows("wings", json!({}), None));
    assert!(!allows("enter", json!({ "kind": "history" }), Some(&plain)));
    assert!(
        allows("tree", json!({ "states": [] }), None)
            && !allows("tree", json!({ "task": "a" }), None)
    );
    assert!(Record::Node.allows("children", &json!({ "kind": "invert" }), None));
    assert!(!Record::Node.allows("children", &json!({ "kind": "wait" }), None));
}

#[test]
fn a_pointer_leads_to_its_key_whatever_the_designer_names_things() {
    let at = |pointer| key_at(pointer).map(|(key, shape)| (key.name, shape));
    assert_eq!(at("/vars/root/type"), Some(("type", Shape::Text)));
    assert_eq!(at("/trees/when/children/0"), Some(("children", Shape::Step)));
    assert_eq!(at("/replace/a~1b/meters/to"), Some(("meters", Shape::Record(Record::Meter))));
    assert_eq!([at("/root/wings"), at("/name/0"), at("")], [None; 3]);
}

#[test]
fn a_function_takes_as_many_arguments_as_its_arity_says() {
    for (function, count) in FUNCTIONS.iter().flat_map(|it| (0..5).map(move |count| (it, count))) {
        let call = format!("{}({})", function.name, vec!["1"; count].join(", "));
        let statement = if function.is_statement() { call } else { format!("x = {call}") };
        let file = json!({ "format": 1, "name": "m", "vars": { "x": { "type": "float" } }, "root": { "tick": [statement] } });
        let problems = Machine::from_json(&file.to_string()).err().unwrap_or_default();
        let is_refused = problems.iter().any(|problem| problem.code == "arguments");
        assert_eq!(is_refused, !function.arity().contains(&count), "{statement}");
    }
}
