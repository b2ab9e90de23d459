//! The `allow` key, which silences warnings in place.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use super::report::Report;
use super::units::Units;
use crate::base::limits;
use crate::{Origin, Problem};

const CODES: &[&str] = &[
    "flicker",
    "pull-back",
    "never-true",
    "shadowed",
    "no-effect",
    "unreachable",
    "cycle",
    "unhandled-failure",
    "unhandled-success",
    "dead-end",
    "output-conflict",
    "task-conflict",
    "unused",
    "duplicate-uid",
    "near-built-in",
    "near-module",
    "endless-commit",
    "not-a-meter",
    "unknown-allow",
    "gave-up",
];

/// What stands before the name in an entry that silences one declaration.
const UNUSED: &str = "unused:";

impl Units {
    /// Whether `code` is allowed at or around `pointer` in `file`, or wherever that file is used.
    pub(super) fn allows(&self, code: &str, file: &str, pointer: &str) -> bool {
        let narrow = (code == "unused").then(|| format!("{UNUSED}{}", last_key(pointer)));
        let by_users = self.allowed_by_users.get_or_init(|| self.gather_allowed()).get(file);
        let by_users = by_users.into_iter().flatten().copied();
        let mut entries = self.allowed_around(file, pointer).chain(by_users);
        entries.any(|entry| entry == code || Some(entry) == narrow.as_deref())
    }

    pub(super) fn allows_one_of<'a>(
        &self,
        code: &str,
        places: impl IntoIterator<Item = &'a Origin>,
    ) -> bool {
        places.into_iter().any(|place| self.allows(code, &place.file, &place.pointer))
    }

    fn allowed_around<'a>(&'a self, file: &str, pointer: &'a str) -> impl Iterator<Item = &'a str> {
        let file = self.json(file);
        let ends = pointer.match_indices('/').map(|(end, _)| end).chain([pointer.len()]);
        let lists = ends.filter_map(move |end| file?.pointer(&pointer[..end])?.get("allow"));
        lists.filter_map(Json::as_array).flatten().filter_map(Json::as_str)
    }

    fn gather_allowed(&self) -> BTreeMap<String, BTreeSet<&'static str>> {
        let mut by_file: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
        for (place, used) in self.uses.iter().rev() {
            let mut here = by_file.get(&*place.file).cloned().unwrap_or_default();
            let entries = self.allowed_around(&place.file, &place.pointer);
            here.extend(
                entries.filter_map(|entry| CODES.iter().copied().find(|code| *code == entry)),
            );
            let everywhere = by_file.entry(used.clone());
            everywhere.and_modify(|codes| codes.retain(|code| here.contains(code))).or_insert(here);
        }
        by_file
    }
}

/// Warns of each of `entries` that can silence nothing. They are the `allow` of the object at `at`.
pub(super) fn check(units: &Units, entries: &[String], at: &Origin, report: &mut Report) {
    let mut names = None;
    for (index, entry) in entries.iter().enumerate() {
        let problem = match entry.strip_prefix(UNUSED) {
            _ if report.problems.len() >= limits::PROBLEMS => return,
            None if CODES.contains(&entry.as_str()) => continue,
            None => Problem::warning("unknown-allow", format!("no warning has the code `{entry}`"))
                .remedy("copy the code from the brackets at the end of the warning")
                .suggest(entry, CODES),
            Some(name) => {
                let names = names.get_or_insert_with(|| declared(units, at));
                if names.contains(name) || name == last_key(&at.pointer) {
                    continue;
                }
                Problem::warning("unknown-allow", format!("nothing here is called `{name}`"))
                    .remedy("name something that is declared here, or remove it")
                    .suggest(name, names.iter().take(report.suggestion_limit()))
                    .span(UNUSED.len()..entry.len())
            }
        };
        report.add(&at.join("allow").item(index), problem);
    }
}

/// The names that the file or the state at `at` declares, with the meters of the states inside it.
fn declared<'a>(units: &'a Units, at: &Origin) -> BTreeSet<&'a str> {
    let top = units.json(&at.file).and_then(|file| file.pointer(&at.pointer));
    let (mut names, mut open) = (BTreeSet::new(), Vec::from_iter(top));
    while let Some(object) = open.pop() {
        let members = |key: &str| object[key].as_object().into_iter().flatten();
        let sections =
            ["vars", "meters", "queries", "conditions", "events", "trees", "tokens", "curves"];
        names.extend(sections.into_iter().flat_map(members).map(|(name, _)| name.as_str()));
        open.extend(members("replace").map(|(_, state)| state).chain(object.get("root")));
        open.extend(object["states"].as_array().into_iter().flatten());
    }
    names
}

fn last_key(pointer: &str) -> String {
    pointer.rsplit('/').next().unwrap_or_default().replace("~1", "/").replace("~0", "~")
}
