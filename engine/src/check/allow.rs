//! The `allow` key, which silences warnings in place.

use serde_json::Value as Json;

use crate::{Origin, Problem};

const CODES: [&str; 17] = [
    "flicker",
    "pull-back",
    "never-true",
    "shadowed",
    "no-effect",
    "unreachable",
    "cycle",
    "unhandled-failure",
    "output-conflict",
    "unused",
    "duplicate-uid",
    "near-built-in",
    "near-module",
    "endless-commit",
    "not-a-meter",
    "unknown-allow",
    "gave-up",
];

/// Whether an `allow` in `file`, at or around the warning's place, names its code.
pub(super) fn silences(file: &Json, warning: &Problem) -> bool {
    let pointer = &warning.pointer;
    let name = pointer.rsplit('/').next().unwrap_or_default().replace("~1", "/").replace("~0", "~");
    let narrow = format!("{}:{name}", warning.code);
    let ends = pointer.match_indices('/').map(|(end, _)| end).chain([pointer.len()]);
    ends.filter_map(|end| file.pointer(&pointer[..end])?.get("allow")?.as_array())
        .any(|codes| codes.iter().any(|code| code == warning.code || *code == narrow))
}

/// A warning for each of `codes` that is no warning's. They are the `allow` of the object at `at`.
pub(super) fn unknown<'a>(
    codes: &'a [String],
    at: &'a Origin,
) -> impl Iterator<Item = Problem> + 'a {
    let is_unknown = |code: &str| !CODES.contains(&code) && !code.starts_with("unused:");
    codes.iter().enumerate().filter(move |(_, code)| is_unknown(code)).map(|(index, code)| {
        let problem =
            Problem::warning("unknown-allow", format!("no warning has the code `{code}`"))
                .remedy("copy the code from the brackets at the end of the warning")
                .suggest(code, CODES);
        at.join("allow").item(index).place(problem)
    })
}
