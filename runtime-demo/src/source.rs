//! Where a scenario's files come from: folders on disk, the shipped copies, or a recording.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use botchart::{Problem, Problems};
use serde::{Deserialize, Serialize};

include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

/// Room for a mesh of a million triangles. The engine takes less for a JSON file.
const LARGEST_FILE: u64 = 128 << 20;

/// The names of the shipped scenarios.
pub fn shipped_scenarios() -> impl Iterator<Item = &'static str> {
    SCENARIOS.iter().filter_map(|(name, _)| name.strip_suffix(".json"))
}

/// Every file under `machines/`, by its path there, with its text.
pub fn shipped_machines() -> &'static [(&'static str, &'static str)] {
    MACHINES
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
        let beside = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let folders = Self::over(Files::default(), machines)?.with_scenario(path).then_in(beside);
        Ok(Self { beside: Some(beside.to_owned()), ..folders })
    }

    /// These files, with those in `machines` in their place.
    pub fn over(held: Files, machines: Option<&Path>) -> Result<Self, Problems> {
        if let Some(folder) = machines.filter(|folder| !folder.is_dir()) {
            return Err(refusal(format!("{} is not a folder", folder.display())));
        }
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

    /// The folder that is searched first; `None` where all is built in or recorded.
    pub fn first(&self) -> Option<&PathBuf> {
        self.searched.first()
    }

    /// Each place on disk where a file would be found.
    pub fn places(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.searched.iter().map(move |folder| folder.join(name))
    }

    /// The folder that a file is read from; `None` for one that is built in or recorded.
    pub fn folder_of(&self, name: &str) -> Option<&PathBuf> {
        self.searched.iter().find(|folder| folder.join(name).is_file())
    }

    /// The file on disk that a name stands for.
    pub fn path_of(&self, name: &str) -> Option<PathBuf> {
        self.folder_of(name).map(|folder| folder.join(name))
    }

    /// A warning for each file that was read in place of a different one beside the scenario.
    pub fn hidden(&self, read: &Files) -> Vec<Problem> {
        let warning = |(name, _): (&str, &[u8])| {
            let (used, own) = (self.path_of(name)?, self.beside.as_ref()?.join(name));
            (used != own && holds_other(&own, &read_file(&used).ok()?)).then(|| {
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
            let places: String =
                self.searched.iter().map(|folder| format!("in {} or ", folder.display())).collect();
            io::Error::new(error.kind(), format!("{error} {places}among the shipped machines"))
        })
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

/// Text stays readable where it is stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Binary(Vec<u8>),
}

impl Default for Content {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

impl Content {
    fn new(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|error| Self::Binary(error.into_bytes()), Self::Text)
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Binary(bytes) => bytes,
        }
    }
}

impl Files {
    /// A set that holds only a scenario file.
    pub fn new(name: &str, scenario: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.to_owned(),
            scenario: Content::new(scenario.into()),
            files: BTreeMap::new(),
        }
    }

    /// Adds or replaces a machine or a mesh.
    pub fn insert(&mut self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.files.insert(name.to_owned(), Content::new(bytes.into()));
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
        let bytes = self
            .files
            .get(name)
            .map(Content::bytes)
            .or_else(|| shipped(MACHINES, name).map(str::as_bytes));
        bytes
            .map(<[u8]>::to_vec)
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "no such file"))
    }
}
