//! Where a scenario's files come from: folders on disk, the shipped copies, or a recording.

mod content;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use botchart::json::Document;
use botchart::{Problem, Problems, files, paths};
use serde::{Deserialize, Serialize};

use content::Content;

include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

/// Room for a mesh of a million triangles with its textures. The engine takes less for a JSON file.
const LARGEST_FILE: u64 = 512 << 20;

/// The names of the shipped scenarios.
pub fn shipped_scenarios() -> impl Iterator<Item = &'static str> {
    SCENARIOS.iter().filter_map(|(name, _)| name.strip_suffix(".json"))
}

/// Every file under `machines/`, by its path there, with its text.
pub fn shipped_machines() -> &'static [(&'static str, &'static str)] {
    MACHINES
}

/// The name under which an earlier release's version of a shipped machine is kept, if `bytes` are today's version.
pub(crate) fn earlier_base(name: &str, bytes: &[u8]) -> Option<&'static str> {
    // A checkout on Windows may have other line ends.
    let today = shipped(MACHINES, name)?.lines();
    let mut names = BASES.iter().map(|it| it.0);
    names
        .find(|it| it.split_once('/').is_some_and(|it| it.1 == name))
        .filter(|_| today.eq(String::from_utf8_lossy(bytes).lines()))
}

/// The name that a kept version had in its release.
pub(crate) fn released_name(name: &str) -> Option<&str> {
    shipped(BASES, name).and(name.split_once('/')).map(|it| it.1)
}

fn shipped(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(file, _)| *file == name).map(|(_, text)| *text)
}

/// A scenario file and the files that it names.
pub trait Source {
    /// The scenario file's name, for messages, and its bytes.
    fn scenario(&self) -> (String, io::Result<Vec<u8>>);
    /// A machine or a mesh, by a `/` path such as `soldier.json`.
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;
    /// The name of the file that the machine `from` calls `path`.
    fn resolve(&self, from: &str, path: &str) -> String {
        paths::resolve(from, path, &|_| false)
    }
}

/// Looks for a file in some folders, in order, then among the recorded files, and last among the shipped machines.
#[derive(Debug, Clone)]
pub struct Folders {
    /// `None` for one that is shipped or recorded, which `held` has.
    scenario: Option<PathBuf>,
    searched: Vec<PathBuf>,
    /// The scenario's own folder, if that is searched.
    beside: Option<PathBuf>,
    held: Files,
}

impl Folders {
    /// `scenario` is a shipped name or the path of a file. Searches `machines`, and then beside that file.
    pub fn new(scenario: impl AsRef<Path>, machines: Option<&Path>) -> Result<Self, Problems> {
        let path = scenario.as_ref();
        let name = format!("{}.json", path.display());
        if let Some(text) = shipped(SCENARIOS, &name) {
            return Self::over(Files::new(&name, text), machines);
        }
        if !path.is_file() {
            let names = shipped_scenarios().collect::<Vec<_>>().join(", ");
            return Err(refusal(format!(
                "`{}` is neither a file nor a shipped scenario ({names})",
                path.display()
            )));
        }
        check_folder(machines)?;
        Ok(Self::beside(path, machines))
    }

    /// The same for a scenario's file that need not exist yet.
    pub fn beside(path: &Path, machines: Option<&Path>) -> Self {
        let beside = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        Self {
            scenario: Some(path.to_owned()),
            searched: machines.into_iter().chain([beside]).map(Path::to_owned).collect(),
            beside: Some(beside.to_owned()),
            held: Files::default(),
        }
    }

    /// These files, with those in `machines` in their place.
    pub fn over(held: Files, machines: Option<&Path>) -> Result<Self, Problems> {
        check_folder(machines)?;
        let searched = machines.map(Path::to_owned).into_iter().collect();
        Ok(Self { scenario: None, searched, beside: None, held })
    }

    /// Reads the scenario from this file, without searching beside it.
    pub fn with_scenario(self, path: &Path) -> Self {
        Self { scenario: Some(path.to_owned()), ..self }
    }

    /// Searches this folder after the others.
    pub fn then_in(mut self, folder: &Path) -> Self {
        self.searched.push(folder.to_owned());
        self
    }

    /// The scenario's file, if it is on disk.
    pub fn scenario_path(&self) -> Option<&Path> {
        self.scenario.as_deref()
    }

    /// In order. There are none where all is built in or recorded.
    pub fn searched(&self) -> &[PathBuf] {
        &self.searched
    }

    /// Whether the file of this name beside the scenario is that or another scenario, which may be called like a machine.
    fn is_scenario(&self, name: &str) -> bool {
        let Some(path) = self.beside.as_ref().map(|folder| folder.join(name)) else { return false };
        let parses_as_one = |text: String| {
            Document::parse("", &text).is_ok_and(|it| botchart::format::is_scenario(it.value()))
        };
        self.scenario.as_deref().and_then(Path::file_name) == Some(name.as_ref())
            || name.ends_with(".json")
                && path.is_file()
                && files::read(path).is_ok_and(parses_as_one)
    }

    /// The folders that are searched for a file.
    fn searched_for(&self, name: &str) -> impl Iterator<Item = &PathBuf> {
        self.searched
            .iter()
            .filter(move |folder| self.beside.as_ref() != Some(folder) || !self.is_scenario(name))
    }

    /// Each place on disk where a file would be found.
    pub fn places(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.searched_for(name).map(move |folder| folder.join(name))
    }

    /// The scenario's file, and each place where one of the files that were `read` is or would be found.
    pub fn inputs(&self, read: &Files) -> Vec<PathBuf> {
        let places = read.iter().flat_map(|(name, _)| self.places(name));
        places.chain(self.scenario.clone()).collect()
    }

    /// The folder that a file is read from; `None` for one that is built in or recorded.
    pub fn folder_of(&self, name: &str) -> Option<&PathBuf> {
        self.searched_for(name).find(|folder| folder.join(name).is_file())
    }

    /// The file on disk that a name stands for.
    pub fn path_of(&self, name: &str) -> Option<PathBuf> {
        self.folder_of(name).map(|folder| folder.join(name))
    }

    /// A warning for each file that was read in place of a different one beside the scenario.
    pub fn hidden(&self, read: &Files) -> Vec<Problem> {
        let warning = |(name, _): (&str, &[u8])| {
            let (used, own) = (self.path_of(name)?, self.beside.as_ref()?.join(name));
            (used != own && !self.is_scenario(name) && holds_other(&own, &read_file(&used).ok()?))
                .then(|| {
                    Problem::warning("hidden", format!("{} is used in its place", used.display()))
                        .in_file(own.display().to_string())
                        .remedy("rename one of the two, unless that is what you want")
                })
        };
        read.iter().filter_map(warning).collect()
    }

    /// Those of the files that were read from disk and now hold something else.
    pub fn changed_since(&self, read: &Files) -> Vec<PathBuf> {
        let scenario = self.scenario.clone().map(|path| (path, read.scenario.bytes()));
        let unrecorded = read.iter().filter(|(name, _)| !self.held.files.contains_key(*name));
        let files = unrecorded.filter_map(|(name, bytes)| Some((self.path_of(name)?, bytes)));
        let changed = files.chain(scenario).filter(|(path, bytes)| holds_other(path, bytes));
        changed.map(|(path, _)| path).collect()
    }
}

impl Source for Folders {
    fn scenario(&self) -> (String, io::Result<Vec<u8>>) {
        match &self.scenario {
            Some(path) => (path.display().to_string(), read_file(path)),
            None => self.held.scenario(),
        }
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        if let Some(path) = self.path_of(name) {
            return read_file(&path);
        }
        self.held.read(name).map_err(|error| {
            if self.is_scenario(name) {
                return io::Error::other("this is a scenario, not a machine");
            }
            let places: String =
                self.searched.iter().map(|folder| format!("in {} or ", folder.display())).collect();
            io::Error::new(error.kind(), format!("{error} {places}among the shipped machines"))
        })
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        match self.folder_of(from) {
            Some(folder) => paths::resolve(from, path, &|inner| files::is_link(folder.join(inner))),
            None => self.held.resolve(from, path),
        }
    }
}

/// A whole file, unless it is too large.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    if fs::metadata(path)?.len() > LARGEST_FILE {
        let most = LARGEST_FILE >> 20;
        return Err(io::Error::other(format!("the file is larger than the limit of {most} MiB")));
    }
    fs::read(path)
}

fn check_folder(machines: Option<&Path>) -> Result<(), Problems> {
    let missing = machines.filter(|folder| !folder.is_dir());
    missing.map_or(Ok(()), |folder| Err(refusal(format!("{} is not a folder", folder.display()))))
}

fn holds_other(path: &Path, bytes: &[u8]) -> bool {
    path.is_file() && read_file(path).is_ok_and(|now| now != bytes)
}

fn refusal(cause: String) -> Problems {
    Problem::error("unreadable", cause).into()
}

/// Files held in memory: all that a scenario read, ready to be stored in a recording.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Files {
    name: String,
    scenario: Content,
    files: BTreeMap<String, Content>,
}

impl Files {
    /// A set that holds only a scenario file.
    pub fn new(name: &str, scenario: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.to_owned(),
            scenario: Content(Arc::new(scenario.into())),
            files: BTreeMap::new(),
        }
    }

    /// Adds or replaces a machine or a mesh.
    pub fn insert(&mut self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.files.insert(name.to_owned(), Content(Arc::new(bytes.into())));
    }

    /// Adds a file and returns it. If `earlier` has the same they share it, since a match keeps each of its reloads.
    pub(crate) fn keep(
        &mut self,
        name: &str,
        bytes: Vec<u8>,
        earlier: Option<&Self>,
    ) -> Arc<Vec<u8>> {
        let same =
            earlier.and_then(|earlier| earlier.files.get(name)).filter(|old| *old.0 == bytes);
        let content = same.cloned().unwrap_or_else(|| Content(Arc::new(bytes)));
        self.files.insert(name.to_owned(), content.clone());
        content.0
    }

    /// The scenario file, and those others that `old` lacks or has in another version.
    pub fn without(&self, old: &Self) -> Self {
        let mut changed = self.clone();
        changed.files.retain(|name, content| old.files.get(name) != Some(content));
        changed
    }

    /// These, and those of `old` that are not among them.
    pub fn over(mut self, old: &Self) -> Self {
        self.files = old.files.clone().into_iter().chain(self.files).collect();
        self
    }

    /// The machines and meshes, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(name, content)| (name.as_str(), content.bytes()))
    }
}

impl Source for Files {
    fn scenario(&self) -> (String, io::Result<Vec<u8>>) {
        (self.name.clone(), Ok(self.scenario.bytes().to_vec()))
    }

    /// A machine that the set lacks is taken from the shipped ones.
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let bytes = self.files.get(name).map(Content::bytes).or_else(|| {
            shipped(MACHINES, name).or_else(|| shipped(BASES, name)).map(str::as_bytes)
        });
        bytes
            .map(<[u8]>::to_vec)
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "no such file"))
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        paths::resolve_among(self.files.keys().map(String::as_str), from, path)
    }
}
