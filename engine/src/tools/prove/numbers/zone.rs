//! The ages of a bot's timers in ticks, as bounds on their differences. So one zone stands for a whole stretch of waiting.

use super::Impossible;

/// No bound.
pub(crate) const NEVER: i64 = i64::MAX / 4;

/// A moment whose age is that of a zone's clock, plus `more` ticks. Clock 0 is always 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    pub clock: u32,
    pub more: i32,
}

/// A difference-bound matrix, in which each bound is as tight as the others make it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Zone {
    size: usize,
    /// At `a * size + b`: the most by which clock `a` is ahead of clock `b`.
    bounds: Vec<i64>,
}

impl Stamp {
    pub(crate) const NOW: Stamp = Stamp { clock: 0, more: 0 };
}

impl Zone {
    /// So many clocks besides clock 0, of any age.
    pub(crate) fn unbounded(clocks: usize) -> Zone {
        let size = clocks + 1;
        let bound = |at: usize| if at < size || at / size == at % size { 0 } else { NEVER };
        Zone { size, bounds: (0..size * size).map(bound).collect() }
    }

    pub(crate) fn copy(&mut self, other: &Zone) {
        self.size = other.size;
        self.bounds.clone_from(&other.bounds);
    }

    /// What going through it once costs, in steps.
    pub(crate) fn cost(&self) -> usize {
        self.bounds.len() / 2
    }

    /// The least and the most.
    pub(crate) fn age(&self, stamp: Stamp) -> (i64, i64) {
        let (clock, more) = (stamp.clock as usize, i64::from(stamp.more));
        (more - self.bounds[clock], sum(self.bounds[clock * self.size], more))
    }

    /// Takes it that `stamp` is at least that old, or else younger.
    pub(crate) fn assume(
        &mut self,
        stamp: Stamp,
        ticks: i64,
        is_as_old: bool,
    ) -> Result<(), Impossible> {
        let (clock, ticks) = (stamp.clock as usize, ticks - i64::from(stamp.more));
        let (a, b, bound) = if is_as_old { (0, clock, -ticks) } else { (clock, 0, ticks - 1) };
        let Zone { size, ref mut bounds } = *self;
        if sum(bounds[b * size + a], bound) < 0 {
            return Err(Impossible);
        }
        for from in (0..size).take(if bound < bounds[a * size + b] { size } else { 0 }) {
            let first = sum(bounds[from * size + a], bound);
            for to in 0..size {
                bounds[from * size + to] =
                    bounds[from * size + to].min(sum(first, bounds[b * size + to]));
            }
        }
        Ok(())
    }

    /// Lets any time pass.
    pub(crate) fn wait(&mut self) {
        (1..self.size).for_each(|clock| self.bounds[clock * self.size] = NEVER);
    }

    /// The zone whose clocks are the ages of `stamps`.
    pub(crate) fn of(&self, stamps: &[Stamp]) -> Zone {
        let (size, all) = (stamps.len() + 1, || [Stamp::NOW].iter().chain(stamps));
        let mut bounds = Vec::with_capacity(size * size);
        for a in all() {
            for b in all() {
                let bound = self.bounds[a.clock as usize * self.size + b.clock as usize];
                bounds.push(sum(bound, i64::from(a.more) - i64::from(b.more)));
            }
        }
        Zone { size, bounds }
    }

    /// Forgets by how much each clock from 1 on is past its horizon, and tells `note` of each one that this changes.
    pub(crate) fn blur(&mut self, horizons: &[i64], mut note: impl FnMut(usize)) {
        let Zone { size, ref mut bounds } = *self;
        let mut is_changed = false;
        for (clock, &horizon) in (1..size).zip(horizons) {
            let is_past = -bounds[clock] >= horizon;
            for other in (0..size).filter(|&other| other != clock) {
                let (ahead, behind) = (clock * size + other, other * size + clock);
                let old = (bounds[ahead], bounds[behind]);
                if is_past || old.0 >= horizon {
                    bounds[ahead] = NEVER;
                }
                if is_past {
                    bounds[behind] = sum(bounds[other * size], -horizon);
                }
                if old != (bounds[ahead], bounds[behind]) {
                    is_changed = true;
                    note(clock - 1);
                }
            }
        }
        for via in (0..size).take_while(|_| is_changed) {
            for from in 0..size {
                for to in 0..size {
                    let through = sum(bounds[from * size + via], bounds[via * size + to]);
                    bounds[from * size + to] = bounds[from * size + to].min(through);
                }
            }
        }
    }

    pub(crate) fn covers(&self, other: &Zone) -> bool {
        self.bounds.iter().zip(&other.bounds).all(|(own, other)| own >= other)
    }

    /// Grows to the least zone that also covers `other`.
    pub(crate) fn join(&mut self, other: &Zone) {
        self.bounds
            .iter_mut()
            .zip(&other.bounds)
            .for_each(|(own, other)| *own = (*own).max(*other));
    }
}

fn sum(a: i64, b: i64) -> i64 {
    if a >= NEVER || b >= NEVER { NEVER } else { (a + b).min(NEVER) }
}
