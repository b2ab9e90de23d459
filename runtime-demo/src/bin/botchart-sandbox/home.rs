//! The editable copies of the shipped files: where they are, and making them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use botchart_sandbox::{Files, Folders, Source, shipped_machines, shipped_scenarios};

use crate::failure::Failure;

/// `scenario` is a shipped name or a file, and `machines` what the user gave as `--machines`.
pub(crate) fn folders(scenario: &Path, machines: Option<&Path>) -> Result<Folders, Failure> {
    let (home, mut folders) = (Home::find(), Folders::new(scenario, machines)?);
    let copy = home.scenarios.join(scenario).with_extension("json");
    // Beside it there are only other scenarios, which must not be taken for machines of the same name.
    if folders.scenario_path().is_none() && copy.is_file() {
        folders = folders.with_scenario(&copy);
    }
    Ok(if home.machines.is_dir() { folders.then_in(&home.machines) } else { folders })
}

/// For a replay: the editor shows the usual machines, and saving one of them starts a what-if.
pub(crate) fn over_recording(files: &Files) -> Result<Folders, Failure> {
    let machines = Some(Home::find().machines).filter(|folder| folder.is_dir());
    Ok(Folders::over(files.clone(), machines.as_deref())?)
}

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
