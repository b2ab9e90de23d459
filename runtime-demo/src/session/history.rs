//! A tape with snapshots along it, so that any tick is a few steps away.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::tape::{Change, Cue, Playhead, Tape};
use crate::arena::Command;
use crate::world::World;

/// Ticks between snapshots, while memory lasts.
const SPACING: u64 = 15;

#[derive(Clone)]
pub(super) struct History {
    pub(super) tape: Tape,
    /// By tick, each with its size. The first is never dropped.
    snapshots: BTreeMap<u64, (Arc<Playhead>, usize)>,
    bytes: usize,
    cap: usize,
}

impl History {
    /// Keeps at most `cap` bytes of snapshots, or just the first if that is larger.
    pub(super) fn new(tape: Tape, cap: usize) -> (Self, Playhead) {
        let head = Playhead::start(&tape);
        let mut history = Self { tape, snapshots: BTreeMap::new(), bytes: 0, cap };
        history.keep(&head);
        (history, head)
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Moves a playhead on by one tick, and makes the tape longer if need be.
    pub(super) fn step(&mut self, head: &mut Playhead, stepped: impl FnOnce(&World)) {
        head.step(&self.tape, stepped);
        self.tape.length = self.tape.length.max(head.tick());
        if self.cap > 0 && head.tick() - self.before(head.tick()).tick() >= SPACING {
            self.keep(head);
        }
    }

    /// Puts a playhead at `tick` or before it, as near as can be without stepping.
    pub(super) fn approach(&self, head: &mut Playhead, tick: u64) {
        let snapshot = self.before(tick);
        if !(snapshot.tick()..=tick).contains(&head.tick()) {
            head.clone_from(snapshot);
        }
        head.catch_up(&self.tape);
    }

    pub(super) fn seek(&mut self, head: &mut Playhead, tick: u64) {
        self.approach(head, tick);
        while head.tick() < tick {
            self.step(head, |_| ());
        }
    }

    /// Notes a change that has just been applied to `head`. What was played after it no longer holds.
    pub(super) fn insert(&mut self, head: &mut Playhead, change: Change) {
        let tick = head.tick();
        let mut future = self.tape.cues.split_off(head.next_cue);
        let is_reload = |cue: &Cue| matches!(cue.change, Change::Reload(_));
        match change {
            // The players' moves stay, to try the change against. A later reload would only undo it.
            Change::Reload(_) => future.retain(|cue| !is_reload(cue)),
            // A player makes a new future, in which the files are still to be as they were last saved.
            Change::Inputs(_) | Change::Command(Command::TakeOver { .. }) => {
                future = future
                    .into_iter()
                    .rfind(is_reload)
                    .map(|cue| Cue { tick, ..cue })
                    .into_iter()
                    .collect();
                self.tape.length = tick;
            }
            Change::Command(_) => {}
        }
        let slow_to_repeat =
            matches!(change, Change::Reload(_) | Change::Command(Command::MoveCover { .. }));
        self.tape.cues.push(Cue { tick, change });
        self.tape.cues.append(&mut future);
        head.next_cue += 1;
        self.bytes -=
            self.snapshots.split_off(&(tick + 1)).values().map(|(_, bytes)| bytes).sum::<usize>();
        if slow_to_repeat {
            self.keep(head);
        }
    }

    /// The last snapshot at or before a tick.
    pub(super) fn before(&self, tick: u64) -> &Playhead {
        &self
            .snapshots
            .range(..=tick)
            .next_back()
            .expect("the snapshot of tick 0 is never dropped")
            .1
            .0
    }

    fn keep(&mut self, head: &Playhead) {
        let bytes = head.world.bytes();
        let replaced = self.snapshots.insert(head.tick(), (Arc::new(head.clone()), bytes));
        self.bytes = self.bytes + bytes - replaced.map_or(0, |(_, bytes)| bytes);
        while self.bytes > self.cap
            && let Some((_, bytes)) =
                self.least_missed(head.tick()).and_then(|tick| self.snapshots.remove(&tick))
        {
            self.bytes -= bytes;
        }
    }

    /// The snapshot that leaves the smallest gap for its distance from `now`: the far past thins out first.
    fn least_missed(&self, now: u64) -> Option<u64> {
        let ticks: Vec<u64> = self.snapshots.keys().copied().chain([self.tape.length]).collect();
        let loss = |around: &[u64]| {
            (around[2] - around[0]) as f64 / (around[1].abs_diff(now) as f64 + 1.0).sqrt()
        };
        ticks.windows(3).min_by(|a, b| loss(a).total_cmp(&loss(b))).map(|around| around[1])
    }
}
