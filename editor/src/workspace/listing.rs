//! The JSON files of a project. Its folder may be a whole game or a home, so the search is bounded.

use super::is_script;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

const MAX_FILES: usize = 2000;
const MAX_DEPTH: usize = 6;
/// The search ends after this many files and folders of any kind.
const MAX_ENTRIES: usize = 20_000;
/// How many files of the folder above a project are read to see whether they use it.
const MAX_FILES_ABOVE: usize = 200;
/// The least time between two searches.
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Listing {
    pub files: Vec<PathBuf>,
    pub scripts: Vec<PathBuf>,
    /// The folders that are too deep, behind a link, or cannot be read.
    pub passed_over: Vec<PathBuf>,
    /// Whether the search ended early.
    pub is_cut: bool,
}

impl Listing {
    /// Leaves out hidden files and build output.
    pub(crate) fn of(folder: &Path) -> Self {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0
                || !(name.starts_with('.') || name == "target" || name == "node_modules")
        };
        let walk = walkdir::WalkDir::new(folder).max_depth(MAX_DEPTH).sort_by(|a, b| {
            (a.file_type().is_dir(), a.file_name()).cmp(&(b.file_type().is_dir(), b.file_name()))
        });
        let mut listing = Self::default();
        for (count, entry) in walk.into_iter().filter_entry(is_wanted).enumerate() {
            if count == MAX_ENTRIES || listing.files.len() == MAX_FILES {
                return Self { is_cut: true, ..listing };
            }
            match entry {
                Ok(entry) if is_json(entry.path()) => listing.files.push(entry.into_path()),
                Ok(entry) if is_script(entry.path()) => listing.scripts.push(entry.into_path()),
                Ok(entry)
                    if entry.depth() == MAX_DEPTH
                        || entry.depth() > 0 && entry.path_is_symlink() =>
                {
                    listing.passed_over.extend(Some(entry.into_path()).filter(|path| path.is_dir()))
                }
                Ok(_) => {}
                Err(error) => listing
                    .passed_over
                    .extend(error.path().filter(|it| it.exists()).map(Path::to_owned)),
            }
        }
        listing
    }
}

pub(super) fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

/// The JSON files that lie beside a folder, with their texts.
pub(super) fn files_above(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> {
    let entries = folder.parent().and_then(|outer| outer.read_dir().ok()).into_iter().flatten();
    let paths = entries.take(MAX_ENTRIES).flatten().map(|entry| entry.path());
    let files = paths.filter(|path| is_json(path) && path.is_file()).take(MAX_FILES_ABOVE);
    files.filter_map(|path| botchart::files::read(&path).ok().map(|text| (path, text)))
}

/// The outermost folder of the project that `folder` is a part of: the one above it counts if a file there names it.
pub(super) fn outermost(folder: &Path) -> &Path {
    let users_folder = std::iter::successors(Some(folder), |inner| {
        let mention = format!("\"{}/", inner.file_name()?.to_str()?);
        inner.parent().filter(|_| files_above(inner).any(|(_, text)| text.contains(&mention)))
    });
    users_folder.last().unwrap_or(folder)
}

/// Searches a folder again and again beside the window's thread, until it is dropped.
///
/// The engine's `Watcher` does not suit: it reads every file below a folder, without these bounds.
pub(super) struct Lister {
    changes: Receiver<Listing>,
    _alive: Sender<()>,
}

impl Lister {
    /// Calls `wake` whenever the listing differs from the one before, which at first is `known`.
    pub(super) fn start(
        folder: PathBuf,
        mut known: Listing,
        wake: impl Fn() + Send + 'static,
    ) -> Self {
        let ((changed, changes), (alive, ended)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            let mut pause = PAUSE;
            while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let start = Instant::now();
                let found = Listing::of(&folder);
                // An idle editor should not keep a core busy with a large folder.
                pause = PAUSE.max(100 * start.elapsed()).min(10 * PAUSE);
                if found != known {
                    known = found.clone();
                    changed.send(found).ok();
                    wake();
                }
            }
        });
        Self { changes, _alive: alive }
    }

    /// The listing, if it has changed since the last call.
    pub(super) fn changed(&self) -> Option<Listing> {
        self.changes.try_iter().last()
    }
}
