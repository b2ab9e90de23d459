//! The run that a change replaced, and the search for where the two part ways.

use std::time::Instant;

use serde::Serialize;

use super::history::History;
use super::tape::Playhead;
use crate::arena::CharacterId;
use crate::world::World;

/// The first tick on which a bot is in other states than it was in the old run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    pub tick: u64,
    pub bot: CharacterId,
    pub name: String,
    /// Its leaf states in the old run; none if it was not in the match.
    pub old: Vec<String>,
    pub new: Vec<String>,
}

impl Difference {
    fn between(old: &World, new: &World) -> Option<Self> {
        new.characters().iter().chain(old.characters()).find_map(|character| {
            let [was, is] = [old, new].map(|world| world.leaf_paths(character.id));
            let owned = |paths: Vec<&str>| paths.into_iter().map(str::to_owned).collect();
            // Reordering the layers is no decision.
            let same = was.len() == is.len() && was.iter().all(|path| is.contains(path));
            (!same).then(|| Self {
                tick: new.tick(),
                bot: character.id,
                name: character.name.to_string(),
                old: owned(was),
                new: owned(is),
            })
        })
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let only = |these: &[String], others: &[String]| {
            let paths: Vec<_> =
                these.iter().filter(|path| !others.contains(path)).map(String::as_str).collect();
            if paths.is_empty() { "nothing".to_owned() } else { paths.join(", ") }
        };
        let (new, old) = (only(&self.new, &self.old), only(&self.old, &self.new));
        write!(f, "tick {}: {} is in {new} instead of {old}", self.tick, self.name)
    }
}

pub struct Ghost {
    history: History,
    shown: Playhead,
    /// The tick of the earliest change.
    from: u64,
    /// The runs are known to agree before this tick.
    agreed: u64,
    /// The old and the new run, ahead of what is shown.
    scouts: Option<(Playhead, Playhead)>,
    pub difference: Option<Difference>,
}

impl Ghost {
    pub(super) fn new(history: History, shown: Playhead) -> Self {
        let from = shown.tick();
        Self { history, shown, from, agreed: from, scouts: None, difference: None }
    }

    /// The tick on which the old run ended.
    pub(super) fn end(&self) -> u64 {
        self.history.tape.length
    }

    /// The old run at a tick, if it has that tick to itself.
    pub(super) fn world_at(&mut self, tick: u64) -> Option<&World> {
        (self.from..=self.end()).contains(&tick).then(|| {
            self.history.seek(&mut self.shown, tick);
            &self.shown.world
        })
    }

    /// The new run has changed again at `tick`.
    pub(super) fn forget_from(&mut self, tick: u64) {
        self.from = self.from.min(tick);
        self.agreed = self.agreed.min(tick);
        self.scouts = None;
        self.difference.take_if(|difference| difference.tick >= tick);
    }

    pub(super) fn is_searching(&self, new: &History) -> bool {
        self.difference.is_none() && self.agreed <= self.end().min(new.tape.length)
    }

    /// Plays both runs on until they differ, one ends, or the time is up.
    pub(super) fn search(&mut self, new: &mut History, deadline: Option<Instant>) {
        while self.is_searching(new) && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            let tick = self.agreed;
            let (old_head, new_head) = self.scouts.get_or_insert_with(|| {
                (self.history.before(tick).clone(), new.before(tick).clone())
            });
            self.history.seek(old_head, tick);
            new.seek(new_head, tick);
            self.difference = Difference::between(&old_head.world, &new_head.world);
            self.agreed += u64::from(self.difference.is_none());
        }
    }
}
