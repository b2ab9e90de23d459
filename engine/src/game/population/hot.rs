//! Kinds that follow their files.

use std::path::Path;

use super::{Kind, Population};
use crate::Problems;
use crate::game::watch::{Followed, Watcher};

#[derive(Default)]
pub(super) struct Files {
    /// One for all kinds. It starts with the first.
    watcher: Option<Watcher>,
    followed: Vec<(Kind, Followed)>,
    reloaded: Vec<Kind>,
}

impl Files {
    pub(super) fn forget(&mut self, kind: Kind) {
        self.followed.retain(|it| it.0 != kind);
    }
}

impl<G> Population<G> {
    /// Adds a kind from the machine at `path`. From now on, a tick reloads it when that file, or one that it uses, was saved.
    ///
    /// The errors of a bad save are among the [problems](Population::problems), and the last good machine runs on.
    pub fn load(
        &mut self,
        kind: impl Into<Kind>,
        path: impl AsRef<Path>,
    ) -> Result<Kind, Problems> {
        let mut followed = Followed::new(path.as_ref());
        let machine = followed.load(self.hot.watcher.get_or_insert_default())?;
        let kind = self.add(kind, &machine)?;
        self.hot.forget(kind);
        self.hot.followed.push((kind, followed));
        Ok(kind)
    }

    /// The kinds that the last tick reloaded from their files.
    pub fn reloaded(&self) -> &[Kind] {
        &self.hot.reloaded
    }

    pub(super) fn reload_saved(&mut self, game: &mut G) {
        let Files { watcher: Some(watcher), followed, reloaded } = &mut self.hot else { return };
        reloaded.clear();
        let changed = watcher.changed();
        if changed.is_empty() {
            return;
        }
        let saved = followed.iter_mut().filter(|it| it.1.uses_any(&changed));
        let loaded: Vec<_> = saved.map(|(kind, files)| (*kind, files.load(watcher))).collect();
        for (kind, machine) in loaded {
            match machine.and_then(|machine| self.reload(game, kind, &machine)) {
                Ok(()) => self.hot.reloaded.push(kind),
                Err(problems) => self.problems.extend(problems),
            }
        }
    }
}
