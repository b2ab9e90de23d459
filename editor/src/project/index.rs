//! Every use of every name in a project: in its machines, its scripts and its scenarios.

use super::aliases;
use super::bot::Bot;
use super::external::External;
use super::link::{Link, Place, Use};
use crate::document::{layout, pointer};
use crate::error::{Error, Result};
use crate::workspace::{Neighbours, Snapshot, file_name, is_script};
use botchart::Sources;
use botchart::outline::get;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// The new contents of the files that change.
pub(crate) type Documents = BTreeMap<PathBuf, Value>;

pub(crate) struct Project {
    pub(super) files: Snapshot,
    pub(super) documents: Documents,
    pub(super) bots: Vec<Bot>,
    pub(super) gaps: Vec<Gap>,
}

/// A file, a part of one or a folder in which names could not be looked for.
pub(super) struct Gap {
    pub path: PathBuf,
    /// What stands there, if it can be read.
    pub text: Option<String>,
    /// The bot whose names it uses, if that is known.
    pub bot: Option<usize>,
}

impl Project {
    pub(crate) fn new(files: Snapshot, neighbours: &Neighbours) -> Self {
        Self::of(files, neighbours, None)
    }

    /// Only `file` and the machines that use it, which is quicker.
    pub(super) fn around(files: Snapshot, neighbours: &Neighbours, file: &Path) -> Self {
        Self::of(files, neighbours, Some(file))
    }

    fn of(files: Snapshot, neighbours: &Neighbours, around: Option<&Path>) -> Self {
        let unread = |path: &PathBuf| Gap { path: path.clone(), text: None, bot: None };
        let gaps = neighbours.passed_over.iter().map(unread).collect();
        let mut project = Self { files, documents: Documents::new(), bots: Vec::new(), gaps };
        let (scripts, others): (Vec<_>, Vec<_>) =
            neighbours.files.iter().partition(|it| is_script(it));
        others.iter().for_each(|path| project.read(path));
        let machines =
            project.documents.iter().filter(|it| botchart::format::is_machine_file(it.1));
        let machines =
            around.map_or_else(|| machines.clone().collect(), |file| users(machines.clone(), file));
        project.bots =
            machines.into_iter().map(|it| Bot::new(it.0, it.1, &project.files)).collect();
        let used: BTreeSet<PathBuf> = project.bots.iter().flat_map(Bot::files).cloned().collect();
        used.iter().filter(|path| !others.contains(path)).for_each(|path| project.read(path));
        project.note_errors();
        for script in scripts.into_iter().filter(|path| !is_recording(path)) {
            match project.machine_of(script) {
                Some(_) => project.read(script),
                None => project.pass_over(script),
            }
        }

        let mut external = External::new(&project, &neighbours.folder);
        for (path, document) in &project.documents {
            if is_script(path) {
                external.script(path, document);
            } else if botchart::format::is_scenario(document) {
                external.scenario(path, document);
            }
        }
        let External { links, gaps, .. } = external;
        links.into_iter().for_each(|(bot, link)| project.bots[bot].links.push(link));
        project.gaps.extend(gaps);
        project
    }

    fn read(&mut self, path: &Path) {
        match self.files.document(path) {
            Some(document) => drop(self.documents.insert(path.to_owned(), document)),
            None if path.exists() => self.pass_over(path),
            None => {}
        }
    }

    fn pass_over(&mut self, path: &Path) {
        let text = self.files.read(&path.to_string_lossy()).ok();
        self.gaps.push(Gap { path: path.to_owned(), text, bot: None });
    }

    pub(super) fn has(&self, path: &Path) -> bool {
        self.documents.contains_key(path) || path.is_file()
    }

    /// `a.b.jsonl` is a script of `a.b.json` if there is one, and else of `a.json`.
    pub(super) fn machine_of(&self, script: &Path) -> Option<PathBuf> {
        let shorten = |stem: &PathBuf| stem.extension().map(|_| stem.with_extension(""));
        let stems = std::iter::successors(Some(script.to_owned()), shorten);
        stems.map(|stem| stem.with_extension("json")).find(|path| self.has(path))
    }

    /// The engine stops reading an expression, or an object, at some errors.
    fn note_errors(&mut self) {
        for (index, bot) in self.bots.iter().enumerate() {
            for problem in bot.checked.problems.iter().filter(|problem| problem.is_error()) {
                let path = bot.path_of(&problem.file);
                let text =
                    self.documents.get(&path).map(|it| get(it, &problem.pointer).to_string());
                self.gaps.extend(text.map(|text| Gap { path, text: Some(text), bot: Some(index) }));
            }
        }
    }

    pub(crate) fn document(&self, path: &Path) -> &Value {
        self.documents.get(path).unwrap_or(&Value::Null)
    }

    pub(super) fn value(&self, (file, pointer): &Place) -> &Value {
        get(self.document(file), pointer)
    }

    pub(super) fn text(&self, at: &Use) -> String {
        at.text(self.document(&at.file))
    }

    pub(super) fn using<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = &'a Bot> {
        self.bots.iter().filter(move |bot| bot.uses(file))
    }

    pub(super) fn links(&self) -> impl Iterator<Item = &Link> {
        self.bots.iter().flat_map(|bot| &bot.links)
    }

    /// The uses of what is declared at a pointer, and the declarations of the same thing in other files.
    pub(crate) fn uses(&self, file: &Path, pointer: &str) -> Vec<Use> {
        let declared = aliases::in_project(self, &(file.to_owned(), pointer.into()));
        let mut found: Vec<Use> = self.uses_of(&declared).into_iter().collect();
        found.sort_by_cached_key(|at| {
            let start = at.span.as_ref().map(|span| span.start);
            (at.file != file, at.file.clone(), at.pointer.clone(), start)
        });
        found
    }

    pub(super) fn uses_of(&self, declared: &HashSet<Place>) -> HashSet<Use> {
        let links = self.links().filter(|link| declared.contains(&link.to));
        links.map(|link| link.from.clone()).chain(declared.iter().map(Use::declaring)).collect()
    }

    /// The files and folders that may still have `name`, where it means something of one of `files`.
    pub(super) fn unsearched(&self, name: &str, files: &[&PathBuf]) -> BTreeSet<PathBuf> {
        let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let has_name = |text: &String| {
            text.match_indices(name).any(|(at, _)| {
                !text[..at].ends_with(in_word) && !text[at + name.len()..].starts_with(in_word)
            })
        };
        let gaps = self.gaps.iter().filter(|gap| {
            gap.text.as_ref().is_none_or(has_name)
                && gap.bot.is_none_or(|bot| files.iter().any(|file| self.bots[bot].uses(file)))
        });
        gaps.map(|gap| gap.path.clone()).collect()
    }

    /// The first error of a machine that has none without these changes.
    pub(super) fn new_error(&self, changed: &Documents) -> Option<Error> {
        let mut files = self.files.clone();
        files.0.extend(changed.clone());
        let sound = self.bots.iter().filter(|bot| !bot.checked.problems.has_errors());
        sound.filter(|bot| changed.keys().any(|file| bot.uses(file))).find_map(|bot| {
            let problems = botchart::resolve(&bot.path.to_string_lossy(), &files).problems;
            let error = problems.iter().find(|problem| problem.is_error())?;
            Some(Error::WouldBreak { file: file_name(&bot.path), problem: error.clone().into() })
        })
    }

    /// Writes new names in these places.
    pub(super) fn rewrite(
        &self,
        changes: impl IntoIterator<Item = (Use, String)>,
    ) -> Result<Documents> {
        // Texts change from their ends, and keys last and from the inside, so that no place moves before its turn.
        let mut changes: Vec<(Use, String)> = changes.into_iter().collect();
        changes.sort_by_cached_key(|(at, _)| {
            let start = at.span.as_ref().map_or(0, |span| span.start);
            (at.is_key, std::cmp::Reverse((at.pointer.len(), at.place(), start)))
        });
        changes.dedup();
        let mut documents = Documents::new();
        let is_same_text = |a: &Use, b: &Use| a.is_key == b.is_key && a.place() == b.place();
        for group in changes.chunk_by(|a, b| is_same_text(&a.0, &b.0)) {
            let (Use { file, pointer, is_key, .. }, old) = (&group[0].0, self.text(&group[0].0));
            let new =
                group.iter().fold(old, |text, (at, name)| at.write(&text, name).unwrap_or(text));
            let document =
                documents.entry(file.clone()).or_insert_with(|| self.document(file).clone());
            let written = if *is_key {
                // A tree's place on the canvas goes by its name.
                pointer::rename_key(document, &layout::of_tree(pointer), &new).ok();
                pointer::rename_key(document, pointer, &new)
            } else {
                pointer::set(document, pointer, new.into())
            };
            written
                .map_err(|cause| Error::InFile { file: file_name(file), cause: cause.into() })?;
        }
        Ok(documents)
    }
}

/// A recording has its own copies of the machines, and may be large. Its first words say what it is.
fn is_recording(path: &Path) -> bool {
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains(r#""kind":"recording""#)
}

/// `file`, and the machines that name it or one of those.
fn users<'a>(
    machines: impl Iterator<Item = (&'a PathBuf, &'a Value)>,
    file: &Path,
) -> Vec<(&'a PathBuf, &'a Value)> {
    let (mut found, others): (Vec<_>, Vec<_>) = machines.partition(|(path, _)| *path == file);
    let mut others: Vec<_> = others.into_iter().map(|it| (it, it.1.to_string())).collect();
    while let Some(user) = others
        .iter()
        .position(|(_, text)| found.iter().any(|used| text.contains(&file_name(used.0))))
    {
        found.push(others.swap_remove(user).0);
    }
    found
}
