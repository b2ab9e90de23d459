//! One machine of a project, as the engine resolves it with all the files that it uses.

use super::link::{Link, Place, Use, parts};
use crate::document::pointer;
use crate::workspace::{Snapshot, normalize};
use botchart::outline::{ROOT, Section, child, entries, is_library, key, split, within};
use botchart::{Checked, Origin, Reference, ReferenceKind, Role, State, StatePaths};
use serde_json::{Value, json};
use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(super) struct Bot {
    pub path: PathBuf,
    pub checked: Checked,
    /// Every use of a name in its files, and in its scripts and scenarios.
    pub links: Vec<Link>,
    /// Its files, by the engine's names for them.
    paths: HashMap<String, PathBuf>,
    states: OnceCell<StatePaths>,
}

impl Bot {
    pub(super) fn new(path: &Path, document: &Value, files: &Snapshot) -> Self {
        let mut bot = Self::resolved(path, files);
        bot.link_unused_trees(document, files);
        bot
    }

    fn resolved(path: &Path, files: &Snapshot) -> Self {
        let checked = botchart::resolve(&path.to_string_lossy(), files);
        let paths = checked.files.iter().map(|name| (name.clone(), normalize(Path::new(name))));
        let (path, paths, states) = (path.to_owned(), paths.collect(), OnceCell::new());
        let mut bot = Self { path, checked, links: Vec::new(), paths, states };
        bot.links = bot.checked.references.iter().map(|reference| bot.link(reference)).collect();
        bot
    }

    fn link(&self, reference: &Reference) -> Link {
        let place = self.place(&reference.place);
        let from = match reference.span.clone() {
            Some(span) => Use::in_text(&place.0, &place.1, span),
            None => Use::declaring(&place),
        };
        Link { kind: reference.kind, from, to: self.place(&reference.definition) }
    }

    /// The engine reads a tree only where it runs, so it is given a state that runs the others.
    fn link_unused_trees(&mut self, document: &Value, files: &Snapshot) {
        let is_run = |name: &str| {
            let tree = (self.path.clone(), Section::Trees.at(name));
            self.links.iter().any(|link| link.to == tree)
        };
        let unused = entries(&document[key::TREES]).filter(|(name, _)| !is_run(name)).enumerate();
        let runs = unused.map(|(index, (name, _))| {
            json!({ "name": format!("\u{1}{index}"), "tree": { "kind": "subtree", "tree": name } })
        });
        let runs: Vec<Value> = runs.collect();
        if runs.is_empty() || is_library(document) {
            return;
        }
        let root = if document.get(key::BASE).is_some() {
            child(&child("", key::REPLACE), "/")
        } else {
            ROOT.into()
        };
        let list = &child(&root, key::STATES);
        let mut probe = document.clone();
        runs.into_iter().for_each(|run| drop(pointer::insert(&mut probe, list, usize::MAX, run)));
        let links = Self::resolved(&self.path, &files.with(&self.path, probe)).links.into_iter();
        self.links
            .extend(links.filter(|link| within(&link.from.pointer, Section::Trees.pointer())));
    }

    /// The names in guards that are asked of it from outside. Each guard is a string of `file`, with its pointer.
    /// Also gives the guards that have errors.
    pub(super) fn link_guards<'g>(
        &self,
        file: &Path,
        guards: &[(String, &'g str)],
        files: &Snapshot,
    ) -> (Vec<Link>, Vec<&'g str>) {
        // They are the conditions of a variant, as they see the same names.
        const PREFIX: &str = "_guard_from_outside_";
        let named = guards.iter().enumerate().map(|(index, it)| (format!("{PREFIX}{index}"), it.1));
        let base = self.path.file_name().unwrap_or_default().to_string_lossy();
        let conditions: Value = named.collect();
        let variant =
            json!({ "format": 1, "name": "guards", "base": base, "conditions": conditions });
        let path = self.path.with_file_name(".guards.json");
        let Self { links, checked, .. } = Self::resolved(&path, &files.with(&path, variant));
        let guard = |pointer: &str| {
            let name = Section::of(pointer).map(|_| split(pointer).1)?;
            guards.get(name.strip_prefix(PREFIX)?.parse::<usize>().ok()?)
        };
        let links = links.into_iter().filter_map(|link| {
            let from = Use::in_text(file, &guard(&link.from.pointer)?.0, link.from.span.clone()?);
            Some(Link { from, ..link })
        });
        let faulty = checked.problems.iter().filter_map(|problem| Some(guard(&problem.pointer)?.1));
        (links.collect(), faulty.collect())
    }

    /// The names in the key at `pointer`, which is a variable's as the game knows it, such as `legs.pace`.
    pub(super) fn link_variable(&self, file: &Path, pointer: &str, files: &Snapshot) -> Vec<Link> {
        let name = split(pointer).1;
        let Some(variable) = self.checked.variables.iter().find(|it| it.name == name) else {
            return Vec::new();
        };
        // The last part of a pick is a field of its list, and the one before it the query.
        let name =
            name.rsplit_once('.').filter(|_| variable.role == Role::Pick).map_or(&*name, |it| it.0);
        let link = |(_, span): (_, std::ops::Range<usize>)| {
            let (kind, origin) = if span.end == name.len() {
                (ReferenceKind::Variable, &variable.origin)
            } else {
                (ReferenceKind::Module, &self.host(&name[..span.end], files)?.origin)
            };
            Some(Link { kind, from: Use::in_key(file, pointer, span), to: self.place(origin) })
        };
        parts(name).filter_map(link).collect()
    }

    /// The state whose sub-machine's variables start with `prefix`.
    fn host(&self, prefix: &str, files: &Snapshot) -> Option<&State> {
        let states = self.states(files);
        states.states().iter().find(|state| {
            let names = hosts(states, state).map(|host| host.name.as_str());
            state.root_of.is_some() && names.eq(prefix.rsplit('.'))
        })
    }

    pub(super) fn states(&self, files: &Snapshot) -> &StatePaths {
        self.states.get_or_init(|| StatePaths::load(&self.path.to_string_lossy(), files))
    }

    pub(super) fn place(&self, origin: &Origin) -> Place {
        (self.path_of(&origin.file), origin.pointer.clone().into())
    }

    pub(super) fn path_of(&self, name: &str) -> PathBuf {
        self.paths.get(name).cloned().unwrap_or_else(|| name.into())
    }

    /// Its own file first.
    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.checked.files.iter().map(|name| &self.paths[name])
    }

    pub(super) fn uses(&self, file: &Path) -> bool {
        self.files().any(|own| own == file)
    }
}

/// Those of a state and its ancestors that are sub-machines, from the inside out.
pub(super) fn hosts<'a>(
    paths: &'a StatePaths,
    state: &'a State,
) -> impl Iterator<Item = &'a State> {
    std::iter::successors(Some(state), |state| Some(&paths.states()[state.parent?.index()]))
        .filter(|state| state.root_of.is_some())
}
