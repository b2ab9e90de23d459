//! Words the faults of files and values that are not shaped like a machine's.

use serde_json::Value as Json;

use crate::model::FORMAT;
use crate::{Problem, json};

/// How what belongs at a pointer with this ending is written. `*` is any key or index.
const EXAMPLES: [(&str, &str); 14] = [
    ("vars", r#"{ "health": { "type": "float", "default": 100 } }"#),
    ("vars/*", r#"{ "type": "float", "default": 100 }"#),
    ("events", r#"{ "go": {}, "damaged": { "amount": "float" } }"#),
    ("events/*", r#"{} or { "amount": "float" }"#),
    ("enums", r#"{ "Order": ["hold", "patrol"] }"#),
    ("game/conditions", r#"{ "clear_shot": { "args": ["target: entity"] } }"#),
    ("game/actions", r#"{ "shoot_at": { "args": ["target: entity"] } }"#),
    ("game/tasks", r#"{ "move_to": { "args": ["place: vec3"] } }"#),
    ("game/*/*", r#"{} or { "args": ["target: entity"] }"#),
    ("conditions", r#"{ "hurt": "health < 30" }"#),
    ("states", r#"[{ "name": "idle" }, { "name": "chase" }]"#),
    ("states/*", r#"{ "name": "idle" }"#),
    ("transitions", r#"[{ "when": "health < 30", "to": "flee" }]"#),
    ("transitions/*", r#"{ "when": "health < 30", "to": "flee" }"#),
];

/// Shows what belongs where a value has the wrong shape.
pub(super) fn with_example(problem: Problem) -> Problem {
    let ends_so = |ending: &str| {
        let mut steps = problem.pointer.rsplit('/');
        ending
            .rsplit('/')
            .all(|wanted| steps.next().is_some_and(|step| wanted == "*" || wanted == step))
    };
    let remedy = match (problem.code, EXAMPLES.iter().find(|example| ends_so(example.0))) {
        ("unknown-key", _) if problem.pointer == "/states" => {
            r#"put it inside `"root": { ... }`"#.to_owned()
        }
        ("wrong-type", Some((_, example))) if !problem.message.starts_with("expected text") => {
            format!("write it like {example}")
        }
        _ => return problem,
    };
    Problem { remedy, ..problem }
}

/// Why none of the file can be read as a machine.
pub(super) fn refusal(file: &Json) -> Option<Problem> {
    foreign(file).or_else(|| wrong_version(file))
}

/// Asked before all else, since a newer file would be full of keys that this version does not know.
fn wrong_version(file: &Json) -> Option<Problem> {
    let version = file.get("format")?.as_f64().filter(|&version| version != FORMAT as f64)?;
    let problem = if version > FORMAT as f64 {
        Problem::error(
            "version",
            format!("format {version} is newer than this botchart, which reads format {FORMAT}"),
        )
        .remedy("update botchart")
    } else {
        Problem::error("version", format!("there is no format {version}"))
            .remedy(format!("write `\"format\": {FORMAT}`"))
    };
    Some(problem.at("/format"))
}

/// A file of another kind would otherwise get an error for each of its keys.
fn foreign(file: &Json) -> Option<Problem> {
    let (what, remedy) = match () {
        _ if json::is_machine_file(file) => return None,
        _ if json::is_scenario(file) => {
            ("a scenario", "open it with `botchart-sandbox`, which checks it")
        }
        _ if json::is_xstate(file) => ("an XState chart", "convert it with `botchart import`"),
        _ => return None,
    };
    Some(Problem::error("foreign", format!("this is {what}, not a machine")).remedy(remedy))
}
