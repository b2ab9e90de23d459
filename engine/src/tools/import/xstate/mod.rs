//! Reads the JSON of an XState machine, of version 4 or 5.

mod actions;
mod always;
mod definition;
mod finish;
mod guards;
mod layers;
mod own_events;
mod part;
mod states;
mod targets;
mod transitions;

use std::collections::{HashMap, HashSet};

use serde_json::Value as Json;

use super::draft::{Draft, ROOT};
use crate::document::json::{self, Document};
use crate::{Problem, Type};
use part::Part;

/// Keys that only version 4 has. `cond` is not among them: files of both versions are written with it.
const VERSION_4_KEYS: [&str; 8] = [
    "internal",
    "predictableActionArguments",
    "preserveActionOrder",
    "tsTypes",
    "schema",
    "activities",
    "onEntry",
    "onExit",
];

pub(super) fn read(document: &Document) -> (Json, Vec<Problem>) {
    let root = Part { json: document.value(), pointer: String::new() };
    let name = root.json["id"]
        .as_str()
        .or(root.json["key"].as_str())
        .unwrap_or(super::stem(document.file()));
    let mut reader = Reader {
        draft: Draft::new(name, &root.json.to_string(), root.place()),
        configs: vec![root.clone()],
        full_ids: Vec::new(),
        ids: HashMap::new(),
        keys: HashMap::new(),
        context: HashMap::new(),
        delays: HashMap::new(),
        with_timers: Vec::new(),
        with_wildcard: Vec::new(),
        handled: HashSet::new(),
        is_version_4: false,
        is_definition: definition::is_definition(root.json),
    };
    if ["states", "on", "initial"].iter().any(|key| !root.json[key].is_null()) {
        reader.outline(ROOT, "");
        reader.fill();
        if reader.is_definition {
            reader.warn_about_definition();
        }
    } else {
        let remedy =
            "import takes SCXML, and the object that XState's `createMachine` is given, as JSON";
        reader.draft.error::<()>(
            &root.place(),
            "this JSON is not an XState machine: it has no `states`",
            remedy,
        );
    }
    reader.draft.finish(document.text(), Some(document))
}

struct Reader<'a> {
    draft: Draft,
    /// What the file says of each state.
    configs: Vec<Part<'a>>,
    /// Each state's `id`, given or not.
    full_ids: Vec<String>,
    ids: HashMap<String, usize>,
    /// The states by parent and key.
    keys: HashMap<(usize, &'a str), usize>,
    /// The variables that the context has become, by key.
    context: HashMap<&'a str, (String, Type)>,
    /// The params that named delays have become.
    delays: HashMap<String, String>,
    /// The states that have an `after`, in order.
    with_timers: Vec<usize>,
    /// The states that have a handler for `*`, in order.
    with_wildcard: Vec<usize>,
    /// The events that some state has a handler for.
    handled: HashSet<String>,
    is_version_4: bool,
    is_definition: bool,
}

impl Reader<'_> {
    /// Reports a value of the wrong shape.
    fn misshapen<T>(&mut self, part: &Part, expected: &str) -> Option<T> {
        let found = super::draft::excerpt(&part.json.to_string());
        self.draft.error(
            &part.place(),
            format!("expected {expected}, found `{found}`"),
            "write it as XState takes it",
        )
    }

    /// The notes for a state or a transition: its description, and each key that is not among `known`.
    fn notes(&mut self, config: &Part, known: &str) -> Vec<String> {
        let mut notes: Vec<String> =
            config.json["description"].as_str().map(str::to_owned).into_iter().collect();
        for (key, part) in config.members() {
            let is_empty =
                part.json.is_null() || matches!(part.json.to_string().as_str(), "{}" | "[]");
            if is_empty || key == "description" || known.split(' ').any(|known| known == key) {
                continue;
            }
            let problem = Problem::warning("import", format!("`{key}` cannot be carried over"))
                .remedy("it is kept in the note");
            self.draft.report(&part.place(), problem.suggest(key, known.split(' ')));
            notes.push(format!("{key}: {}", json::format_line(part.json)));
        }
        notes
    }
}

/// Whether a state or one of its transitions has a key of version 4.
fn shows_version_4(config: &Json) -> bool {
    let has_key = |json: &Json| VERSION_4_KEYS.iter().any(|key| json.get(key).is_some());
    let lists = ["on", "after"]
        .into_iter()
        .filter_map(|key| config[key].as_object())
        .flat_map(|lists| lists.values());
    let mut transitions =
        lists.flat_map(|list| list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice));
    has_key(config)
        || config["on"].is_array()
        || config["on"].get("").is_some()
        || transitions.any(has_key)
}
