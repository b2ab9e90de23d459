//! The watched paths, and what their files held at the last look.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use notify::event::{EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::document::json::MAX_BYTES;

#[derive(Clone)]
struct Seen {
    /// With links resolved, as events name it.
    real: PathBuf,
    stamp: (u64, Option<SystemTime>),
    content: u64,
}

pub(super) struct Roots {
    /// `None` if the system has no watcher to spare.
    system: Option<RecommendedWatcher>,
    roots: BTreeSet<PathBuf>,
    files: BTreeMap<PathBuf, Seen>,
    /// Folders, never files: a watch on a file is lost when a save renames another over it.
    armed: BTreeMap<PathBuf, RecursiveMode>,
    /// The roots and linked files, as events name them.
    targets: BTreeSet<PathBuf>,
    touched: BTreeSet<PathBuf>,
    awaits_folder: bool,
}

impl Roots {
    pub(super) fn new(system: Option<RecommendedWatcher>) -> Self {
        let (roots, files, armed, targets, touched) = Default::default();
        Self { system, roots, files, armed, targets, touched, awaits_folder: false }
    }

    /// Whether a folder is missing, whose return no event would tell of.
    pub(super) fn awaits_folder(&self) -> bool {
        self.awaits_folder
    }

    pub(super) fn add(&mut self, root: &Path) {
        if !self.roots.insert(root.to_owned()) {
            return;
        }
        let mut found = BTreeMap::new();
        self.scan(root, &mut found);
        for (path, seen) in found {
            self.files.entry(path).or_insert(seen);
        }
        self.arm();
    }

    /// Has the system end its thread.
    pub(super) fn disarm(&mut self) {
        self.system = None;
    }

    /// Notes an event, and says whether it concerns a watched file. `None` is for lost events.
    pub(super) fn note(&mut self, event: Option<notify::Event>) -> bool {
        let Some(event) = event.filter(|event| !event.need_rescan()) else { return true };
        if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            self.armed.retain(|folder, _| !event.paths.iter().any(|gone| folder.starts_with(gone)));
        }
        let concerns = |path: &PathBuf| {
            self.targets.iter().any(|target| path.starts_with(target) || target.starts_with(path))
        };
        let concerned = event.paths.iter().any(concerns);
        if concerned {
            self.touched.extend(event.paths);
        }
        concerned
    }

    pub(super) fn rescan(&mut self) -> Vec<PathBuf> {
        // First, so that no save falls between the look and the watch.
        self.arm();
        let mut now = BTreeMap::new();
        for root in &self.roots {
            self.scan(root, &mut now);
        }
        let before = std::mem::replace(&mut self.files, now);
        let paths: BTreeSet<&PathBuf> = before.keys().chain(self.files.keys()).collect();
        let content = |seen: &Seen| seen.content;
        let differs =
            |path: &&PathBuf| before.get(*path).map(content) != self.files.get(*path).map(content);
        let changed: Vec<PathBuf> = paths.into_iter().filter(differs).cloned().collect();
        // A change without an event means that the watches are on folders that have moved away.
        if std::mem::take(&mut self.touched).is_empty() && !changed.is_empty() {
            self.armed.clear();
        }
        self.arm();
        changed
    }

    fn arm(&mut self) {
        self.awaits_folder = false;
        self.targets.clear();
        let mut wanted = BTreeMap::new();
        for root in &self.roots {
            let named = std::path::absolute(root).ok().and_then(|root| {
                Some(fs::canonicalize(root.parent()?).ok()?.join(root.file_name()?))
            });
            let real = fs::canonicalize(root).ok();
            self.awaits_folder |= named.is_none() && real.is_none();
            if let Some(folder) = real.clone().filter(|real| real.is_dir()) {
                wanted.insert(folder, RecursiveMode::Recursive);
            }
            self.targets.extend(named.into_iter().chain(real));
        }
        for seen in self.files.values() {
            if !seen.real.ancestors().any(|above| self.targets.contains(above)) {
                self.targets.insert(seen.real.clone());
            }
        }
        for target in self.targets.iter().filter(|target| !target.is_dir()) {
            let folder = target.parent().unwrap_or(target).to_owned();
            wanted.entry(folder).or_insert(RecursiveMode::NonRecursive);
        }
        for (folder, mode) in wanted {
            let is_covered = |above| self.armed.get(above) == Some(&RecursiveMode::Recursive);
            if self.armed.get(&folder) != Some(&mode) && !folder.ancestors().any(is_covered) {
                match self.system.as_mut().map(|system| system.watch(&folder, mode)) {
                    Some(Ok(())) => _ = self.armed.insert(folder, mode),
                    // A folder that cannot be watched is left to the look once a second.
                    _ => self.awaits_folder |= !folder.exists(),
                }
            }
        }
    }

    fn scan(&self, path: &Path, found: &mut BTreeMap<PathBuf, Seen>) {
        let Ok(entries) = fs::read_dir(path) else {
            found.extend(self.look(path).map(|seen| (path.to_owned(), seen)));
            return;
        };
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_scratch = name.starts_with(['.', '#']) || name.ends_with('~');
            let path = entry.path();
            // Links to folders can form a loop.
            if !(is_scratch || path.is_symlink() && path.is_dir()) {
                self.scan(&path, found);
            }
        }
    }

    fn look(&self, path: &Path) -> Option<Seen> {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let stamp = (metadata.len(), metadata.modified().ok());
        let real = fs::canonicalize(path).ok()?;
        let is_current =
            |old: &&Seen| old.stamp == stamp && old.real == real && !self.touched.contains(&real);
        if let Some(old) = self.files.get(path).filter(is_current) {
            return Some(old.clone());
        }
        let mut hasher = DefaultHasher::new();
        if metadata.len() > MAX_BYTES as u64 {
            stamp.hash(&mut hasher);
        } else {
            fs::read(path).ok().hash(&mut hasher);
        }
        Some(Seen { real, stamp, content: hasher.finish() })
    }
}
