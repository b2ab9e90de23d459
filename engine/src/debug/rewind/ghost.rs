//! The run that a change replaced, and the search for where the two part ways.

use super::{History, Playhead, Simulation};
use crate::Entity;

/// The first tick on which a bot is in other states than it was in the old run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The tick.
    pub tick: u64,
    /// The bot.
    pub entity: Entity,
    /// What the game calls it.
    pub name: String,
    /// The paths of its leaf states in the old run; none if it was not there.
    pub old: Vec<String>,
    /// Those in the new run.
    pub new: Vec<String>,
}

impl Difference {
    fn between<W: Simulation>(old: &Playhead<W>, new: &Playhead<W>) -> Option<Self> {
        let frames = [old.frame(), new.frame()];
        let mut entities = frames.each_ref().map(|frame| frame.entities()).concat();
        entities.sort_unstable();
        entities.dedup();
        entities.into_iter().find_map(|entity| {
            let paths =
                |leaves: Vec<&crate::State>| leaves.iter().map(|it| it.path.clone()).collect();
            let [was, is] = frames.each_ref().map(|frame| frame.leaves(entity));
            // Reordering the layers is no decision.
            let is_same = was.len() == is.len()
                && was.iter().all(|old| is.iter().any(|new| new.path == old.path));
            (!is_same).then(|| {
                let name = new.world.name(entity).or_else(|| old.world.name(entity));
                let name = name.unwrap_or_else(|| format!("Bot {entity}"));
                Self { tick: new.tick, entity, name, old: paths(was), new: paths(is) }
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

pub(super) struct Ghost<W: Simulation> {
    history: History<W>,
    shown: Playhead<W>,
    /// The tick of the earliest change.
    from: u64,
    /// The runs are known to agree before this tick.
    agreed: u64,
    /// The old and the new run, ahead of what is shown.
    scouts: Option<(Playhead<W>, Playhead<W>)>,
    pub difference: Option<Difference>,
}

impl<W: Simulation> Ghost<W> {
    pub(super) fn new(history: History<W>, shown: Playhead<W>) -> Self {
        let from = shown.tick;
        Self { history, shown, from, agreed: from, scouts: None, difference: None }
    }

    /// The tick on which the old run ended.
    pub(super) fn end(&self) -> u64 {
        self.history.length
    }

    /// The old run at a tick, if it has that tick to itself.
    pub(super) fn world_at(&mut self, tick: u64) -> Option<&W> {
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

    pub(super) fn is_searching(&self, new: &History<W>) -> bool {
        self.difference.is_none() && self.agreed <= self.end().min(new.length)
    }

    /// Plays both runs on until they differ, one ends, or the time is up.
    pub(super) fn search(&mut self, new: &mut History<W>, has_time: &dyn Fn() -> bool) {
        while self.is_searching(new) && has_time() {
            let tick = self.agreed;
            let (old_head, new_head) = self.scouts.get_or_insert_with(|| {
                (self.history.before(tick).clone(), new.before(tick).clone())
            });
            self.history.seek(old_head, tick);
            new.seek(new_head, tick);
            self.difference = Difference::between(old_head, new_head);
            self.agreed += u64::from(self.difference.is_none());
        }
    }
}
