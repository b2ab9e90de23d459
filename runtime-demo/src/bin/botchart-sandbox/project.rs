//! Where the files of a match are: the user's folders, the checkout, a recording, or built in.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use botchart_sandbox::{Files, Folders, Source, shipped_machines, shipped_scenarios};

use crate::failure::Failure;

#[derive(Clone)]
pub(crate) struct Project {
    origin: Origin,
    /// Searched in order; a file that is in none of them comes from the origin.
    folders: Vec<PathBuf>,
    /// The folder that the editor's browser shows.
    pub(crate) machines: Option<PathBuf>,
}

#[derive(Clone)]
enum Origin {
    Scenario(Folders),
    Recording(Files),
}

impl Project {
    /// `scenario` is a shipped name or a file, and `machines` what the user gave as `--machines`.
    pub(crate) fn new(scenario: &Path, machines: Option<&Path>) -> Result<Self, Failure> {
        let home = Home::find();
        let is_shipped = shipped_scenarios().any(|name| Path::new(name) == scenario);
        let editable = home.scenarios.join(scenario).with_extension("json");
        let origin = Folders::new(
            if is_shipped && editable.is_file() { &editable } else { scenario },
            machines,
        )?;
        // Beside a shipped scenario there are only others, which must not be taken for machines of the same name.
        let searched =
            origin.folders().take(if is_shipped { machines.iter().len() } else { usize::MAX });
        let home = Some(home.machines).filter(|folder| folder.is_dir());
        let folders: Vec<_> = searched.map(Path::to_owned).chain(home).collect();
        Ok(Self { machines: folders.first().cloned(), origin: Origin::Scenario(origin), folders })
    }

    /// A recording's files, with those in `machines` in their place.
    pub(crate) fn recorded(files: &Files, machines: Option<&Path>) -> Self {
        let machines = machines.map(Path::to_owned);
        Self {
            origin: Origin::Recording(files.clone()),
            folders: machines.iter().cloned().collect(),
            machines,
        }
    }

    /// The machines that are used when no folder is given, if they are on disk.
    pub(crate) fn usual_machines() -> Option<PathBuf> {
        Some(Home::find().machines).filter(|folder| folder.is_dir())
    }

    pub(crate) fn scenario_path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Scenario(folders) => folders.scenario_path(),
            Origin::Recording(_) => None,
        }
    }

    /// Each place on disk where a file would be found.
    pub(crate) fn places(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().map(move |folder| folder.join(name))
    }

    /// The folder that a file is read from; `None` for one that is built in or recorded.
    pub(crate) fn folder_of(&self, name: &str) -> Option<&PathBuf> {
        self.folders.iter().find(|folder| folder.join(name).is_file())
    }

    pub(crate) fn path_of(&self, name: &str) -> Option<PathBuf> {
        self.folder_of(name).map(|folder| folder.join(name))
    }

    /// Those of the files that were read from here and now hold something else.
    pub(crate) fn changed_since(&self, read: &Files) -> Vec<PathBuf> {
        let Origin::Scenario(_) = self.origin else { return Vec::new() };
        let scenario = read.scenario().1.unwrap_or_default();
        let scenario = self.scenario_path().map(|path| (path.to_owned(), &scenario[..]));
        let files = read
            .iter()
            .filter_map(|(name, bytes)| Some((self.path_of(name)?, bytes)))
            .chain(scenario);
        files
            .filter(|(path, bytes)| fs::read(path).is_ok_and(|now| now != *bytes))
            .map(|(path, _)| path)
            .collect()
    }
}

impl Source for Project {
    fn scenario(&self) -> (String, io::Result<Vec<u8>>) {
        match &self.origin {
            Origin::Scenario(folders) => folders.scenario(),
            Origin::Recording(files) => files.scenario(),
        }
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        match (self.path_of(name), &self.origin) {
            (Some(path), _) => fs::read(path),
            (None, Origin::Recording(files)) => files.read(name),
            (None, Origin::Scenario(folders)) => {
                Files::default().read(name).or_else(|_| folders.read(name))
            }
        }
    }
}

/// The editable copies of what is built in.
struct Home {
    machines: PathBuf,
    scenarios: PathBuf,
}

impl Home {
    /// The checkout, for a program that was built and is run there; for an installed one, the working folder.
    fn find() -> Self {
        let package = Path::new(env!("CARGO_MANIFEST_DIR"));
        let run_by_cargo =
            env::var_os("CARGO_MANIFEST_DIR").is_some_and(|folder| folder == package);
        let run_from = |root: &Path| {
            env::current_exe().is_ok_and(|program| program.starts_with(root.join("target")))
        };
        match package.parent().filter(|root| run_by_cargo || run_from(root)) {
            Some(root) => {
                Self { machines: root.join("machines"), scenarios: package.join("scenarios") }
            }
            None => Self { machines: "machines".into(), scenarios: "scenarios".into() },
        }
    }
}

/// Writes the built-in machines and scenarios into a folder, and says what it did.
pub(crate) fn copy_out(folder: &Path) -> Result<String, Failure> {
    let mut files: Vec<_> = shipped_machines()
        .iter()
        .map(|&(name, text)| (folder.join("machines").join(name), text.to_owned()))
        .collect();
    for name in shipped_scenarios() {
        let (file, bytes) = Folders::new(name, None)?.scenario();
        let bytes = bytes.map_err(Failure::input)?;
        files.push((folder.join("scenarios").join(&file), botchart::json::decode(&file, &bytes)?));
    }
    let (kept, missing): (Vec<_>, Vec<_>) = files.into_iter().partition(|(path, _)| path.exists());
    for (path, text) in &missing {
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).map_err(|error| Failure::file(parent, error))?;
        botchart::files::save(path, text)?;
    }
    Ok(format!(
        "Copied {} files to {}, and kept {} that were there.",
        missing.len(),
        std::path::absolute(folder).as_deref().unwrap_or(folder).display(),
        kept.len()
    ))
}
