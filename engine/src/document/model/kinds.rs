//! Tells machine files from other JSON, and words the faults of values that are not shaped like a machine's.

use serde_json::Value as Json;

use super::{FORMAT, Shape, key_at};
use crate::Problem;

/// Whether this is a machine, a variant or a library, rather than some other JSON.
pub fn is_machine_file(file: &Json) -> bool {
    file.get("root").or(file.get("base")).is_some() || file["kind"] == "library"
}

/// Whether this is one of the sandbox's scenarios, which have a `format` and a `name` as machines do.
pub fn is_scenario(file: &Json) -> bool {
    !is_machine_file(file) && ["level", "teams", "spawns"].iter().any(|key| file.get(key).is_some())
}

/// Whether this is a chart of XState, whose `states` are an object.
pub(crate) fn is_xstate(file: &Json) -> bool {
    !is_machine_file(file) && file["states"].is_object() && file["format"].is_null()
}

/// Shows what belongs where a value has the wrong shape.
pub(crate) fn with_example(problem: Problem) -> Problem {
    let example = key_at(&problem.pointer).and_then(|(key, shape)| match key.shape {
        whole if whole == shape => key.examples.first(),
        Shape::List(item) | Shape::Map(item) if *item == shape => key.examples.get(1),
        _ => None,
    });
    let remedy = match (problem.code, example) {
        ("unknown-key", _) if problem.pointer == "/states" => {
            r#"put it inside `"root": { ... }`"#.to_owned()
        }
        ("wrong-type", Some(example)) => format!("write it like {example}"),
        _ => return problem,
    };
    Problem { remedy, ..problem }
}

/// Why none of the file can be read as a machine.
pub(crate) fn refusal(file: &Json) -> Option<Problem> {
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
    let (what, remedy) = if is_scenario(file) {
        ("a scenario", "open it with `botchart-sandbox`, which checks it")
    } else if is_xstate(file) {
        ("an XState chart", "convert it with `botchart import`")
    } else {
        return None;
    };
    Some(Problem::error("foreign", format!("this is {what}, not a machine")).remedy(remedy))
}
