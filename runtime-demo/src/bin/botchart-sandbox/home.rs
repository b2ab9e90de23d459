//! The editable copies of the shipped files: where they are, and making them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use botchart_sandbox::{Files, Folders, Source, shipped_machines, shipped_scenarios};

use crate::failure::Failure;

/// `scenario` is a shipped name or a file, and `machines` what the user gave as `--machines`.
pub(crate) fn folders(scenario: &Path, machines: Option<&Path>) -> Result<Folders, Failure> {
    let (homes, mut folders) = (Home::all(), Folders::new(scenario, machines)?);
    let mut copies = homes.iter().map(|home| home.scenarios.join(scenario).with_extension("json"));
    // Beside it there are only other scenarios, which must not be taken for machines of the same name.
    if let (None, Some(copy)) = (folders.scenario_path(), copies.find(|copy| copy.is_file())) {
        folders = folders.with_scenario(&copy);
    }
    let machines = homes.iter().map(|home| &home.machines).filter(|folder| folder.is_dir());
    Ok(machines.fold(folders, |folders, folder| folders.then_in(folder)))
}

/// For a replay: the editor shows the usual machines, and saving one of them starts a what-if.
pub(crate) fn over_recording(files: &Files) -> Result<Folders, Failure> {
    let machines = Home::all().into_iter().map(|home| home.machines).find(|folder| folder.is_dir());
    Ok(Folders::over(files.clone(), machines.as_deref())?)
}

struct Home {
    machines: PathBuf,
    scenarios: PathBuf,
}

impl Home {
    /// In the order in which they are searched. A program that was built and is run in the checkout has only that.
    /// Any other has the working folder, and then its own, where an unpacked archive has the files.
    fn all() -> Vec<Self> {
        let (package, program) = (Path::new(env!("CARGO_MANIFEST_DIR")), env::current_exe().ok());
        let run_by_cargo =
            env::var_os("CARGO_MANIFEST_DIR").is_some_and(|folder| folder == package);
        let run_from =
            |root: &Path| program.as_ref().is_some_and(|it| it.starts_with(root.join("target")));
        if let Some(root) = package.parent().filter(|root| run_by_cargo || run_from(root)) {
            let scenarios = package.join("scenarios");
            return vec![Self { machines: root.join("machines"), scenarios }];
        }
        let is_elsewhere = |folder: &&Path| env::current_dir().is_ok_and(|here| here != *folder);
        let own = program.as_deref().and_then(Path::parent).filter(is_elsewhere);
        let home = |folder: &Path| Self {
            machines: folder.join("machines"),
            scenarios: folder.join("scenarios"),
        };
        [Path::new("")].into_iter().chain(own).map(home).collect()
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
