//! Where a scenario's files come from: folders on disk, the shipped copies, or a recording.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Error;

include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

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

/// Looks for a file in the machines folder, then beside the scenario file, then among the shipped machines.
#[derive(Debug, Clone)]
pub struct Folders {
    scenario: ScenarioPlace,
    machines: Option<PathBuf>,
}

#[derive(Debug, Clone)]
enum ScenarioPlace {
    Shipped(String, &'static str),
    File(PathBuf),
}

impl Folders {
    /// `scenario` is a shipped name or the path of a file.
    pub fn new(scenario: impl AsRef<Path>, machines: Option<&Path>) -> Result<Self, Error> {
        let path = scenario.as_ref();
        let name = format!("{}.json", path.display());
        let scenario = match shipped(SCENARIOS, &name) {
            Some(text) => ScenarioPlace::Shipped(name, text),
            None if path.is_file() => ScenarioPlace::File(path.to_owned()),
            None => {
                let names = shipped_scenarios().collect::<Vec<_>>().join(", ");
                return Err(Error::new(format!(
                    "`{}` is neither a file nor a shipped scenario ({names})",
                    path.display()
                )));
            }
        };
        match machines {
            Some(folder) if !folder.is_dir() => {
                Err(Error::new(format!("{} is not a folder", folder.display())))
            }
            _ => Ok(Self { scenario, machines: machines.map(Path::to_owned) }),
        }
    }

    /// The scenario's file, unless it is a shipped one.
    pub fn scenario_path(&self) -> Option<&Path> {
        match &self.scenario {
            ScenarioPlace::File(path) => Some(path),
            ScenarioPlace::Shipped(..) => None,
        }
    }

    /// The folders that are searched, in order.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        let beside = self.scenario_path().and_then(Path::parent);
        let beside = beside
            .map(|folder| if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
        self.machines.as_deref().into_iter().chain(beside)
    }

    /// The file on disk that a name stands for; `None` where only the shipped copy exists.
    pub fn path_of(&self, name: &str) -> Option<PathBuf> {
        self.folders().map(|folder| folder.join(name)).find(|path| path.is_file())
    }
}

impl Source for Folders {
    fn scenario(&self) -> (String, io::Result<Vec<u8>>) {
        match &self.scenario {
            ScenarioPlace::Shipped(name, text) => (name.clone(), Ok(text.as_bytes().to_vec())),
            ScenarioPlace::File(path) => (path.display().to_string(), std::fs::read(path)),
        }
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        match self.path_of(name) {
            Some(path) => std::fs::read(path),
            None => shipped(MACHINES, name).map(|text| text.as_bytes().to_vec()).ok_or_else(|| {
                let places: String =
                    self.folders().map(|folder| format!("in {} or ", folder.display())).collect();
                io::Error::new(
                    io::ErrorKind::NotFound,
                    format!("no such file {places}among the shipped machines"),
                )
            }),
        }
    }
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
