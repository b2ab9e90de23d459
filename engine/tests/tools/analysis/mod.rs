//! Each warning has a faulty machine that gets it, and a sound twin that stays quiet.

mod bounds;
mod dead;
mod endings;
mod flicker;
mod names;
mod outputs;
mod stuck;

use botchart::Problem;
use serde_json::{Value as Json, json};

/// A machine with the variables that the guards of `root` mention, and the keys of `rest`.
fn machine(root: Json, rest: Json) -> String {
    let declarations = json!({
        "d": { "type": "float", "role": "input" },
        "e": { "type": "float", "role": "input" },
        "hp": { "type": "int", "role": "input" },
        "see": { "type": "bool", "role": "input" },
        "hurt": { "type": "bool", "role": "input" },
        "here": { "type": "vec3", "role": "input" },
        "there": { "type": "vec3", "role": "input" },
        "enemy": { "type": "entity", "role": "input" },
        "order": { "type": "Order", "role": "input" },
        "near": { "type": "float", "default": 20, "role": "param" },
        "far": { "type": "float", "default": 25, "role": "param" },
        "latch": { "type": "bool" },
        "count": { "type": "int" },
        "speed": { "type": "float", "role": "output" },
    });
    let text = format!("{root}{rest}");
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).collect();
    let mut file = json!({ "format": 1, "name": "m", "enums": { "Order": ["hold", "patrol", "go"] }, "vars": {}, "root": root });
    for (name, declaration) in declarations.as_object().unwrap() {
        if words.contains(&name.as_str()) {
            file["vars"][name] = declaration.clone();
        }
    }
    file.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
    file.to_string()
}

/// All but `dead-end`, which most of these small machines have.
#[track_caller]
fn warnings(text: &str) -> Vec<Problem> {
    all_warnings(text).into_iter().filter(|problem| problem.code != "dead-end").collect()
}

#[track_caller]
fn all_warnings(text: &str) -> Vec<Problem> {
    let problems = botchart::check("m.json", &[("m.json", text)]).problems;
    assert!(!problems.has_errors(), "{problems}");
    assert!(
        problems.iter().all(|problem| problem.line > 0 && !problem.remedy.is_empty()),
        "{problems}"
    );
    problems.into()
}

/// Asserts that this is the only warning, and that an `allow` at its place silences it.
#[track_caller]
fn warns(code: &str, text: &str) -> Problem {
    let found = warnings(text);
    assert_eq!(
        found.iter().map(|problem| problem.code).collect::<Vec<_>>(),
        [code],
        "{found:#?}\n{text}"
    );
    let mut file: Json = serde_json::from_str(text).unwrap();
    let mut place = found[0].pointer.as_str();
    while !file.pointer(place).is_some_and(Json::is_object)
        || place.starts_with("/events")
        || ["/conditions", "/curves"].contains(&place)
    {
        place = &place[..place.rfind('/').unwrap()];
    }
    file.pointer_mut(place).unwrap()["allow"] = json!([code]);
    quiet(&file.to_string());
    found[0].clone()
}

#[track_caller]
fn quiet(text: &str) {
    let found = warnings(text);
    assert!(found.is_empty(), "{found:#?}\n{text}");
}

fn pair(there: &str, back: &str) -> Json {
    json!({ "states": [
        { "name": "a", "transitions": [{ "when": there, "to": "b" }] },
        { "name": "b", "transitions": [{ "when": back, "to": "a" }] },
    ] })
}

fn plain(root: Json) -> String {
    machine(root, json!({}))
}

fn guarded(guard: &str) -> Json {
    json!({ "states": [{ "name": "a", "transitions": [{ "when": guard, "to": "b" }, { "after": 1, "to": "b" }] }, { "name": "b" }] })
}
