//! Makes a failing machine small.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use botchart::Machine;
use serde_json::Value as Json;

use crate::generate::load;

/// How long a failure is shrunk.
const PATIENCE: Duration = Duration::from_secs(60);

/// Runs a trial on generated files, and if it fails, panics with the smallest files on which it still does.
pub fn check(seed: u64, files: &Json, trial: impl Fn(&Machine, &Json) -> Result<(), String>) {
    let failure = |files: &Json| {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            load(files).ok().and_then(|machine| trial(&machine, files).err())
        }));
        outcome.unwrap_or_else(|_| Some("a panic".into()))
    };
    if let Err(problems) = load(files) {
        panic!("BOTCHART_SEED={seed} does not load:\n{problems}\n{files}");
    }
    if let Some(first) = failure(files) {
        let kind = first.split(':').next().unwrap_or_default();
        let start = Instant::now();
        let small = shrink(files.clone(), |files| {
            start.elapsed() < PATIENCE
                && failure(files).is_some_and(|failure| failure.starts_with(kind))
        });
        panic!("BOTCHART_SEED={seed} fails on {}\n{small}", failure(&small).unwrap_or(first));
    }
}

/// Takes parts out of `json` for as long as it still `fails`.
pub fn shrink(mut json: Json, fails: impl Fn(&Json) -> bool) -> Json {
    loop {
        let before = json.clone();
        shrink_at(&mut json, "", &fails);
        if json == before {
            return json;
        }
    }
}

fn shrink_at(json: &mut Json, pointer: &str, fails: &impl Fn(&Json) -> bool) {
    let keys: Vec<String> = match json.pointer(pointer) {
        // The reference knows one declaration of each token, so those of a machine's files have to stay equal.
        _ if pointer.ends_with("/tokens") => return,
        Some(Json::Object(members)) => members.keys().cloned().collect(),
        Some(Json::Array(items)) => (0..items.len()).map(|index| index.to_string()).collect(),
        _ => return,
    };
    for key in keys.iter().rev() {
        let mut smaller = json.clone();
        match (smaller.pointer_mut(pointer), key.parse()) {
            (Some(Json::Array(items)), Ok(index)) => drop(items.remove(index)),
            (Some(Json::Object(members)), _) => drop(members.shift_remove(key)),
            _ => return,
        }
        if fails(&smaller) {
            *json = smaller;
        } else {
            shrink_at(json, &botchart::json::pointer(pointer, key), fails);
        }
    }
}
