//! The files that may mention what one file declares.

use super::Workspace;
use super::listing::{Listing, files_above, outermost};
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub(crate) struct Neighbours {
    /// Machines, scenarios, scripts, and JSON of other kinds.
    pub files: Vec<PathBuf>,
    /// Where a scenario's machines are looked for last.
    pub folder: PathBuf,
    /// The folders that were not searched to their end.
    pub passed_over: Vec<PathBuf>,
}

impl Workspace {
    /// The open and the included files, those of the project and of the file's own folder, and the scenarios beside the project.
    pub(crate) fn neighbours(&self, path: &Path) -> Neighbours {
        let project = self.folder.as_deref().filter(|folder| path.starts_with(folder));
        let own = path.parent().unwrap_or(path);
        let folder = outermost(project.unwrap_or(own));
        let mut found = Neighbours { folder: folder.to_owned(), ..Neighbours::default() };
        if found.search(folder) {
            found.search(own);
        }
        scenario_folders(folder).iter().for_each(|folder| _ = found.search(folder));
        found.files.extend(
            files_above(folder).filter(|(_, text)| text.contains("\"spawns\"")).map(|it| it.0),
        );
        found.files.extend(self.files.iter().map(|file| &file.path).chain(&self.included).cloned());
        found.files.sort();
        found.files.dedup();
        found
    }
}

impl Neighbours {
    /// Says whether the search ended early.
    fn search(&mut self, folder: &Path) -> bool {
        let Listing { files, scripts, passed_over, is_cut } = Listing::of(folder);
        self.files.extend(files.into_iter().chain(scripts));
        self.passed_over.extend(passed_over.into_iter().chain(is_cut.then(|| folder.to_owned())));
        is_cut
    }
}

/// Scenarios lie in `scenarios` beside the machines' folder. Beside one called `machines` they may lie a folder deeper.
fn scenario_folders(project: &Path) -> Vec<PathBuf> {
    let Some(above) = project.parent() else { return Vec::new() };
    let others = above.read_dir().into_iter().filter(|_| project.ends_with("machines"));
    let homes = others.flatten().flatten().map(|entry| entry.path()).chain([above.to_owned()]);
    homes.map(|home| home.join("scenarios")).filter(|folder| folder.is_dir()).collect()
}
