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
    pub reloaded: Vec<Kind>,
}

impl Files {
    pub(super) fn forget(&mut self, kind: Kind) {
        self.followed.retain(|it| it.0 != kind);
    }
}

pub(super) fn load<G>(
    population: &mut Population<G>,
    kind: impl Into<Kind>,
    path: impl AsRef<Path>,
) -> Result<Kind, Problems> {
    let mut followed = Followed::new(path.as_ref());
    let machine = followed.load(population.hot.watcher.get_or_insert_default())?;
    let kind = population.add(kind, &machine)?;
    population.hot.forget(kind);
    population.hot.followed.push((kind, followed));
    Ok(kind)
}

pub(super) fn reload_saved<G>(population: &mut Population<G>, game: &mut G) {
    let Files { watcher: Some(watcher), followed, reloaded } = &mut population.hot else { return };
    reloaded.clear();
    let changed = watcher.changed();
    if changed.is_empty() {
        return;
    }
    let saved = followed.iter_mut().filter(|it| it.1.uses_any(&changed));
    let loaded: Vec<_> = saved.map(|(kind, files)| (*kind, files.load(watcher))).collect();
    for (kind, machine) in loaded {
        match machine.and_then(|machine| population.reload(game, kind, &machine)) {
            Ok(()) => population.hot.reloaded.push(kind),
            Err(problems) => population.problems.extend(problems),
        }
    }
}
