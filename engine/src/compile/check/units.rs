//! Reads a file and all those that it names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use serde_json::Value as Json;

use crate::base::limits;
use crate::document::json::{self, Document};
use crate::document::model::{self, FileKind};
use crate::{Origin, Problem, Sources};

/// One file, read.
pub(super) struct Unit {
    pub origin: Origin,
    pub file: model::File,
    document: Document,
}

#[derive(Default)]
pub(super) struct Units {
    /// `None` for a file that could not be read.
    by_name: BTreeMap<String, Option<Unit>>,
    pub asked: Vec<String>,
    /// The name that each path stands for, by the file that it is written in.
    resolved: BTreeMap<(String, String), String>,
    /// Each place that names a file, with that file. Those that name a file come after those in it.
    pub uses: Vec<(Origin, String)>,
    /// For each file that is used, what all its users `allow`. Only a warning needs it.
    pub allowed_by_users: OnceLock<BTreeMap<String, BTreeSet<&'static str>>>,
    has_cycle: bool,
}

struct Loader<'a> {
    units: Units,
    sources: &'a dyn Sources,
    /// The files whose reading has led to this one.
    chain: Vec<String>,
    bytes: usize,
    values: usize,
    problems: Vec<Problem>,
}

impl Unit {
    pub(super) fn is_library(&self) -> bool {
        self.file.kind == Some(FileKind::Library)
    }

    /// The paths that it names, each with its place.
    fn mentions(&self) -> Vec<(&str, Origin)> {
        let (file, at) = (&self.file, &self.origin);
        let mut found: Vec<_> =
            file.base.iter().map(|base| (base.as_str(), at.join("base"))).collect();
        found.extend(at.items("use", &file.libraries).map(|(path, at)| (path.as_str(), at)));
        let mut states: Vec<_> = file.root.iter().map(|root| (root, at.join("root"))).collect();
        states.extend(
            file.replace.iter().map(|(path, state)| (state, at.join("replace").join(path))),
        );
        for (path, addition) in &file.add {
            states.extend(at.join("add").join(path).items("states", &addition.states));
        }
        while let Some((state, at)) = states.pop() {
            found.extend(state.machine.iter().map(|path| (path.as_str(), at.join("machine"))));
            let may_name =
                |child: &model::State| child.machine.is_some() || !child.states.is_empty();
            let children = state.states.iter().enumerate().filter(|child| may_name(child.1));
            states.extend(
                children.rev().map(|(index, child)| (child, at.join("states").item(index))),
            );
        }
        found
    }
}

impl Units {
    pub(super) fn load(name: &str, sources: &dyn Sources) -> (Units, Vec<Problem>) {
        let (units, chain, bytes, values, problems) = Default::default();
        let mut loader = Loader { units, sources, chain, bytes, values, problems };
        loader.load(name, None);
        (loader.units, loader.problems)
    }

    /// The file that was asked for, if it can be checked.
    pub(super) fn main(&self) -> Option<&Unit> {
        self.get(&self.asked[0]).filter(|_| !self.has_cycle)
    }

    /// The file that `path` names when it is written at `place`.
    pub(super) fn named(&self, place: &Origin, path: &str) -> Option<&Unit> {
        self.get(self.resolved.get(&(place.file.to_string(), path.to_owned()))?)
    }

    pub(super) fn texts(&self) -> Vec<(String, String)> {
        self.asked
            .iter()
            .filter_map(|name| Some((name.clone(), self.get(name)?.document.text().to_owned())))
            .collect()
    }

    pub(super) fn json(&self, name: &str) -> Option<&Json> {
        self.get(name).map(|unit| unit.document.value())
    }

    /// Gives `problems` their lines and columns, and sorts them by those.
    pub(super) fn locate(&self, problems: &mut [Problem]) {
        problems.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        for group in
            problems.chunk_by_mut(|a, b| a.file == b.file && (a.line == 0) == (b.line == 0))
        {
            if let Some(unit) = self.get(&group[0].file).filter(|_| group[0].line == 0) {
                unit.document.locate(group);
            }
        }
        problems.sort_by_cached_key(|p| {
            (self.asked.iter().position(|name| *name == p.file), p.line, p.column)
        });
    }

    fn get(&self, name: &str) -> Option<&Unit> {
        self.by_name.get(name)?.as_ref()
    }
}

impl Loader<'_> {
    fn load(&mut self, name: &str, mention: Option<&Origin>) {
        self.units.asked.push(name.to_owned());
        let unit = self.read(name, mention);
        self.chain.push(self.sources.resolve("", name));
        let mut uses = Vec::new();
        for (path, place) in unit.iter().flat_map(Unit::mentions) {
            let known = self.units.resolved.entry((name.to_owned(), path.to_owned()));
            let next = known.or_insert_with(|| self.sources.resolve(name, path)).clone();
            if let Some(refusal) = self.refusal(&next) {
                self.problems.push(place.place(refusal));
            } else if !self.units.by_name.contains_key(&next) {
                self.load(&next, Some(&place));
            }
            uses.push((place, next));
        }
        self.units.uses.append(&mut uses);
        self.chain.pop();
        self.units.by_name.insert(name.to_owned(), unit);
    }

    fn refusal(&mut self, name: &str) -> Option<Problem> {
        if let Some(start) = self.chain.iter().position(|earlier| earlier == name) {
            self.units.has_cycle = true;
            let cycle = self.chain[start..].join(" -> ");
            let message = format!("these files use each other in a cycle: {cycle} -> {name}");
            let remedy = "move what they share into a third file";
            return Some(Problem::error("file-cycle", message).remedy(remedy));
        }
        if self.units.by_name.contains_key(name) {
            return None;
        }
        let limits = [
            (self.units.asked.len() + 1, limits::FILES, "files"),
            (self.chain.len() + 1, limits::FILE_DEPTH, "files inside each other"),
            (self.bytes, json::MAX_BYTES, "bytes in all its files"),
            (self.values, json::MAX_VALUES, "values in all its files"),
        ];
        let (_, most, what) = limits.into_iter().find(|(count, most, _)| count > most)?;
        Some(self.past_limit(&format!("{most} {what}")))
    }

    fn past_limit(&self, limit: &str) -> Problem {
        let message = format!("the machine {} is past the limit of {limit}", self.units.asked[0]);
        Problem::error("limit", message).remedy("use fewer or smaller files")
    }

    fn read(&mut self, name: &str, mention: Option<&Origin>) -> Option<Unit> {
        let text = match (self.sources.read(name), mention) {
            (Ok(text), _) => text,
            (Err(problem), None) => return self.refuse([problem]),
            (Err(problem), Some(place)) => {
                let message = format!("`{name}` cannot be used: {}", problem.message);
                let remedy = "check the path, which is relative to this file";
                return self
                    .refuse([place.place(Problem::error(problem.code, message).remedy(remedy))]);
            }
        };
        self.bytes += text.len();
        let document = match Document::parse(name, &text) {
            Ok(document) => document,
            Err(problems) => return self.refuse(problems),
        };
        self.values += document.size();
        if let Some(place) = mention.filter(|_| self.values > json::MAX_VALUES) {
            let problem = self.past_limit(&format!("{} values in all its files", json::MAX_VALUES));
            return self.refuse([place.place(problem)]);
        }
        if let Some(problem) = model::refusal(&document.outline()) {
            let mut problems = [problem];
            document.locate(&mut problems);
            return self.refuse(problems);
        }
        let (file, problems) = document.read(model::synonym);
        self.problems.extend(problems.into_iter().map(model::with_example));
        Some(Unit { origin: Origin::new(name, ""), file: file?, document })
    }

    fn refuse(&mut self, problems: impl IntoIterator<Item = Problem>) -> Option<Unit> {
        self.problems.extend(problems);
        None
    }
}
