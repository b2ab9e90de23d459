//! Hot reload: from saved files to a scenario that the match can take in.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use botchart::files::normalize;
use botchart::watch::Watcher;
use botchart::{Problem, Problems};
use botchart_sandbox::{Folders, Scenario, Source};
use serde_json::Value;

/// A slider moves on every frame; the moves within this time make one reload.
const PREVIEW_DELAY: Duration = Duration::from_millis(60);

pub(crate) struct Reloader {
    pub(crate) folders: Folders,
    watcher: Option<Watcher>,
    /// What the scenario calls each watched file.
    names: BTreeMap<PathBuf, Name>,
    /// Files whose last save did not load, and why.
    pub(crate) broken: BTreeMap<PathBuf, Problems>,
    /// Files with a param as the editor's slider has it, by name. Each stands in for its file until that is saved.
    previews: BTreeMap<String, Value>,
    /// When the previews are next to be loaded, if they have changed.
    preview_due: Option<Instant>,
    /// Files that were saved while the match was loading, before anything watched them.
    missed: Vec<PathBuf>,
}

/// `None` is the scenario's own file.
type Name = Option<String>;

/// What came of a save.
pub(crate) struct Saved {
    pub(crate) files: Vec<PathBuf>,
    pub(crate) loaded: Result<Scenario, Problems>,
}

impl Reloader {
    pub(crate) fn new(folders: Folders, running: &Scenario, watch: bool) -> Self {
        let watcher = watch.then(Watcher::new);
        let (names, broken, previews) = Default::default();
        let mut reloader = Self {
            folders,
            watcher,
            names,
            broken,
            previews,
            preview_due: None,
            missed: Vec::new(),
        };
        reloader.watch(running.files().iter().map(|(name, _)| name.to_owned()));
        reloader.missed = reloader.folders.changed_since(running.files());
        reloader
    }

    /// Calls `wake` from another thread when [`Reloader::poll`] has news.
    pub(crate) fn on_change(&mut self, wake: impl Fn() + Send + Sync + 'static) {
        if let Some(watcher) = &mut self.watcher {
            watcher.on_change(wake);
        }
    }

    /// Has the match play as if `file` had been saved as `document`, which has other values for its params.
    ///
    /// Setting the params on the bots instead would override them, and they would then ignore every later save.
    /// A built-in file counts as one in `home`.
    pub(crate) fn preview(&mut self, file: &Path, document: Value, home: &Path) {
        let built_in =
            || Some(file.strip_prefix(normalize(home)).ok()?.to_str()?.replace('\\', "/"));
        let Some(name) = self.name_of(file).cloned().unwrap_or_else(built_in) else { return };
        self.previews.insert(name, document);
        self.preview_due.get_or_insert(Instant::now() + PREVIEW_DELAY);
    }

    /// Whether the match would take in a save of this file.
    pub(crate) fn knows(&self, file: &Path) -> bool {
        self.name_of(file).is_some()
    }

    fn name_of(&self, file: &Path) -> Option<&Name> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| normalize(path));
        let file = real(file);
        self.names.iter().find(|(path, _)| real(path) == file).map(|(_, name)| name)
    }

    /// Counts a file as saved that nothing watched then.
    pub(crate) fn note_save(&mut self, file: PathBuf) {
        self.missed = vec![file];
    }

    pub(crate) fn has_preview(&self) -> bool {
        self.preview_due.is_some()
    }

    pub(crate) fn poll(&mut self, running: &Scenario) -> Option<Saved> {
        let mut files = self.watcher.as_mut()?.changed();
        self.missed.retain(|path| !files.contains(path));
        files.append(&mut self.missed);
        if self.preview_due.take_if(|due| *due <= Instant::now()).is_none() && files.is_empty() {
            return None;
        }
        for name in files.iter().filter_map(|path| self.names.get(path)?.as_ref()) {
            self.previews.remove(name);
        }
        self.broken.retain(|path, _| !files.contains(path));
        let loaded = self.refuse_removal(files.iter().chain(self.broken.keys()));
        let mut loaded = loaded.and_then(|()| self.load(running, BTreeSet::new()));
        if loaded.is_ok() {
            self.broken.clear();
        } else if !self.broken.is_empty() && self.refuse_removal(&files).is_ok() {
            // One broken file must not hold up work on the others.
            loaded = self.load(
                running,
                self.broken.keys().filter_map(|path| self.names.get(path)).cloned().collect(),
            );
        }
        if let Err(error) = &loaded {
            self.broken.extend(files.iter().map(|path| (path.clone(), error.clone())));
        }
        Some(Saved { files, loaded })
    }

    /// Falling back on a built-in file of the same name would change the bots behind the user's back.
    fn refuse_removal<'a>(
        &self,
        files: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<(), Problems> {
        let is_removed = |path: &&PathBuf| {
            let name = self.names.get(*path).and_then(Option::as_ref);
            name.is_some_and(|name| {
                self.folders
                    .places(name)
                    .take_while(|place| !place.is_file())
                    .any(|place| place == **path)
            })
        };
        files.into_iter().find(is_removed).map_or(Ok(()), |path| {
            let problem = Problem::error("unreadable", "the file was removed")
                .in_file(path.display().to_string());
            Err(problem.remedy("put it back; until then its last version plays on").into())
        })
    }

    fn load(&mut self, running: &Scenario, held: BTreeSet<Name>) -> Result<Scenario, Problems> {
        let source = Attempt {
            folders: &self.folders,
            previews: &self.previews,
            running,
            held,
            asked: RefCell::default(),
        };
        let loaded = running.load_again(&source);
        // Also the files that were missing: making one is a save too.
        self.watch(source.asked.into_inner());
        loaded
    }

    fn watch(&mut self, files: impl IntoIterator<Item = String>) {
        let Some(watcher) = &mut self.watcher else { return };
        let mut places: Vec<_> =
            self.folders.scenario_path().map(|path| (path.to_owned(), None)).into_iter().collect();
        for name in files {
            places.extend(self.folders.places(&name).map(|path| (path, Some(name.clone()))));
        }
        for (path, name) in places {
            if self.names.insert(path.clone(), name).is_none() {
                watcher.watch(path);
            }
        }
    }
}

/// The folders' files, except that the `held` ones stay as they are running.
struct Attempt<'a> {
    folders: &'a Folders,
    previews: &'a BTreeMap<String, Value>,
    running: &'a Scenario,
    held: BTreeSet<Name>,
    asked: RefCell<Vec<String>>,
}

impl Source for Attempt<'_> {
    fn scenario(&self) -> (String, io::Result<Vec<u8>>) {
        if self.held.contains(&None) {
            self.running.files().scenario()
        } else {
            self.folders.scenario()
        }
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.asked.borrow_mut().push(name.to_owned());
        match self.previews.get(name) {
            _ if self.held.contains(&Some(name.to_owned())) => self.running.files().read(name),
            Some(preview) => Ok(preview.to_string().into_bytes()),
            None => self.folders.read(name),
        }
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        self.folders.resolve(from, path)
    }
}
