//! Checks a file beside the window's thread, so that typing never waits for the analysis.

use super::shelf::{Shelf, Shelved};
use crate::workspace::{Snapshot, Workspace, normalize};
use botchart::outline::{Scope, within};
use botchart::{Checked, Problem, Role, Type, Variable};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// A check that is done in this time is shown in the frame that asked for it.
const WAIT: Duration = Duration::from_millis(4);
const STACK_BYTES: usize = 8 << 20;

/// What the checker has found out about a file.
#[derive(Default)]
pub(crate) struct Review {
    pub path: PathBuf,
    pub checked: Checked,
    pub scope: Scope,
    /// The project's other machines and libraries.
    pub(super) others: Vec<Arc<Shelved>>,
    /// The name under which the checker knows the file.
    name: String,
    /// The problems in the file itself.
    own: Vec<Problem>,
    /// The pointers of the declarations that are used.
    used: HashSet<String>,
}

impl Review {
    fn new(path: PathBuf, files: &Snapshot, mut others: Vec<Arc<Shelved>>) -> Self {
        others.retain(|other| other.path != path);
        let checked = files.check(&path);
        let name = checked
            .files
            .iter()
            .find(|name| normalize(Path::new(name)) == path)
            .cloned()
            .unwrap_or_default();
        let own = checked.problems.iter().filter(|problem| problem.file == name).cloned().collect();
        let uses = checked.references.iter().filter(|reference| reference.span.is_some());
        let used = uses.map(|reference| reference.definition.pointer.clone()).collect();
        Self { scope: Scope::new(&checked, files), path, checked, others, name, own, used }
    }

    /// Whether a variable is worth showing. A game's vocabulary has many inputs that one machine never reads.
    pub(crate) fn is_relevant(&self, variable: &Variable) -> bool {
        variable.role != Role::Input || self.used.contains(&variable.origin.pointer)
    }

    pub(crate) fn own_problems(&self) -> impl Iterator<Item = &Problem> {
        self.own.iter()
    }

    pub(crate) fn problems_in<'a>(&'a self, pointer: &'a str) -> impl Iterator<Item = &'a Problem> {
        self.own_problems().filter(move |problem| within(&problem.pointer, pointer))
    }

    pub(crate) fn type_at(&self, pointer: &str) -> Option<&Type> {
        let found = self
            .checked
            .types
            .iter()
            .find(|(origin, _)| origin.pointer == pointer && *origin.file == *self.name);
        found.map(|(_, ty)| ty)
    }
}

/// Keeps a [`Review`] up to date.
#[derive(Default)]
pub(crate) struct Reviewer {
    pub review: Review,
    /// The workspace's revision that was last sent off.
    asked: Option<u64>,
    pending: Option<Receiver<Review>>,
    shelf: Arc<Mutex<Shelf>>,
}

impl Reviewer {
    /// Says whether there is a new review. If one comes later, `wake` is called.
    pub(crate) fn update(
        &mut self,
        workspace: &Workspace,
        path: &Path,
        wake: impl FnOnce() + Send + 'static,
    ) -> bool {
        let mut is_new = self.receive(Duration::ZERO);
        if self.pending.is_none()
            && self.asked.replace(workspace.revision) != Some(workspace.revision)
        {
            let (sender, receiver) = mpsc::channel();
            let (path, files) = (path.to_owned(), workspace.snapshot());
            let (shelf, listed) = (self.shelf.clone(), workspace.listing.files.clone());
            let work = move || {
                let others =
                    shelf.lock().map(|mut it| it.look(&listed, &files)).unwrap_or_default();
                sender.send(Review::new(path, &files, others)).map(|()| wake()).ok()
            };
            self.pending = std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn(work)
                .ok()
                .map(|_| receiver);
            is_new |= self.receive(WAIT);
        }
        is_new
    }

    fn receive(&mut self, wait: Duration) -> bool {
        let Some(result) = self.pending.as_ref().map(|pending| pending.recv_timeout(wait)) else {
            return false;
        };
        if !matches!(result, Err(RecvTimeoutError::Timeout)) {
            self.pending = None;
        }
        result.map(|review| self.review = review).is_ok()
    }

    #[cfg(test)]
    pub(crate) fn is_behind(&self, workspace: &Workspace) -> bool {
        self.pending.is_some() || self.asked != Some(workspace.revision)
    }
}
