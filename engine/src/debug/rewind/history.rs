//! All that decides a run, with snapshots along it, so that any tick is a few steps away.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{ChangeKind, Cue, Simulation};
use crate::Entity;
use crate::debug::Frame;

/// Ticks between snapshots, while memory lasts.
const SPACING: u64 = 15;

#[derive(Clone)]
pub(super) struct History<W: Simulation> {
    pub cues: Vec<Cue<W::Change>>,
    /// How many ticks have been played.
    pub length: u64,
    /// By tick, each with its size. The first is never dropped.
    snapshots: BTreeMap<u64, (Arc<Playhead<W>>, usize)>,
    bytes: usize,
    cap: usize,
}

/// A world, and how far along the run it is.
#[derive(Clone)]
pub(super) struct Playhead<W> {
    pub world: W,
    pub tick: u64,
    next_cue: usize,
}

impl<W: Simulation> Playhead<W> {
    pub(super) fn frame(&self) -> Frame<'_> {
        Frame { tick: self.tick, seconds: self.tick as f64 * W::DT, ..self.world.frame() }
    }

    fn catch_up(&mut self, cues: &[Cue<W::Change>]) {
        while let Some(cue) = cues.get(self.next_cue).filter(|cue| cue.tick <= self.tick) {
            // After another change this one may no longer apply, as when its bot is gone. It then does nothing.
            self.world.apply(&cue.change).ok();
            self.next_cue += 1;
        }
    }
}

impl<W: Simulation> History<W> {
    /// Keeps at most `cap` bytes of snapshots, or just the first if that is larger.
    pub(super) fn new(
        world: W,
        cues: Vec<Cue<W::Change>>,
        length: u64,
        cap: usize,
    ) -> (Self, Playhead<W>) {
        let mut head = Playhead { world, tick: 0, next_cue: 0 };
        head.catch_up(&cues);
        let mut history = Self { cues, length, snapshots: BTreeMap::new(), bytes: 0, cap };
        history.keep(&head);
        (history, head)
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Plays one step and then that tick's cues. `stepped` sees the world between the two.
    pub(super) fn step(
        &mut self,
        head: &mut Playhead<W>,
        watched: Option<Entity>,
        stepped: impl FnOnce(&Playhead<W>),
    ) {
        head.catch_up(&self.cues);
        head.world.watch(watched);
        head.world.step();
        head.tick += 1;
        stepped(head);
        head.catch_up(&self.cues);
        self.length = self.length.max(head.tick);
        if self.cap > 0 && head.tick - self.before(head.tick).tick >= SPACING {
            self.keep(head);
        }
    }

    pub(super) fn seek(&mut self, head: &mut Playhead<W>, tick: u64) {
        let snapshot = self.before(tick);
        if !(snapshot.tick..=tick).contains(&head.tick) {
            head.clone_from(snapshot);
        }
        head.catch_up(&self.cues);
        while head.tick < tick {
            // Reading the news keeps it from being told again with the next tick's.
            self.step(head, None, |head| drop(head.frame()));
        }
    }

    /// Notes a change that has just been applied to `head`. What was played after it no longer holds.
    pub(super) fn insert(&mut self, head: &mut Playhead<W>, change: W::Change) {
        let (tick, kind) = (head.tick, W::kind(&change));
        let mut future = self.cues.split_off(head.next_cue);
        let is_reload = |cue: &Cue<W::Change>| W::kind(&cue.change) == ChangeKind::Reload;
        match kind {
            ChangeKind::Reload => future.retain(|cue| !is_reload(cue)),
            ChangeKind::Input => {
                let last = future.into_iter().rfind(is_reload);
                future = Vec::from_iter(last.map(|cue| Cue { tick, ..cue }));
                self.length = tick;
            }
            ChangeKind::Command => {}
        }
        self.cues.push(Cue { tick, change });
        self.cues.append(&mut future);
        head.next_cue += 1;
        self.bytes -=
            self.snapshots.split_off(&(tick + 1)).values().map(|(_, bytes)| bytes).sum::<usize>();
        // The others are rare, and may be slow to repeat.
        if kind != ChangeKind::Input {
            self.keep(head);
        }
    }

    /// The last snapshot at or before a tick.
    pub(super) fn before(&self, tick: u64) -> &Playhead<W> {
        &self
            .snapshots
            .range(..=tick)
            .next_back()
            .expect("the snapshot of tick 0 is never dropped")
            .1
            .0
    }

    fn keep(&mut self, head: &Playhead<W>) {
        let bytes = head.world.bytes();
        let replaced = self.snapshots.insert(head.tick, (Arc::new(head.clone()), bytes));
        self.bytes = self.bytes + bytes - replaced.map_or(0, |(_, bytes)| bytes);
        while self.bytes > self.cap
            && let Some((_, bytes)) =
                self.least_missed(head.tick).and_then(|tick| self.snapshots.remove(&tick))
        {
            self.bytes -= bytes;
        }
    }

    /// The snapshot that leaves the smallest gap for its distance from `now`: the far past thins out first.
    fn least_missed(&self, now: u64) -> Option<u64> {
        let ticks: Vec<u64> = self.snapshots.keys().copied().chain([self.length]).collect();
        let loss = |around: &[u64]| {
            (around[2] - around[0]) as f64 / (around[1].abs_diff(now) as f64 + 1.0).sqrt()
        };
        ticks.windows(3).min_by(|a, b| loss(a).total_cmp(&loss(b))).map(|around| around[1])
    }
}
