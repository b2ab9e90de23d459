//! When each bot entered its states.
//!
//! Bots that enter together share a time, so a stamp is a byte that points into a short list of recent times. That keeps what a
//! tick reads and writes small. When the list is full, its times are folded into wider columns.

use std::hint::select_unpredictable;

use super::kernels::{Aligned, Side, Test};
use super::{Kernels, Mask, Size};
use crate::program::{WideTest, WordTest};
use crate::reuse::{bytes_of, clone_in_place};

#[derive(Debug)]
pub(crate) struct Stamps {
    lanes: usize,
    /// By column and lane: an index of `times`, or 0 for a time in `older`.
    recent: Aligned<u8>,
    /// They rise, as far as `last`. None in `older` lies after the first.
    times: Vec<i64>,
    last: usize,
    older: Older,
}

clone_in_place!(Stamps { lanes, recent, times, last, older });

/// Times by column and lane. With a fixed `dt` they are all multiples of it, and take half the room.
#[derive(Debug)]
struct Older {
    /// What `counts` counts: 0 while all times are, and `None` once they are kept in `flicks` instead.
    unit: Option<i64>,
    counts: Aligned<u32>,
    flicks: Aligned<u64>,
}

clone_in_place!(Older { unit, counts, flicks });

impl Stamps {
    /// For the block with that `index` in its crowd.
    pub(crate) fn new(columns: usize, lanes: usize, index: usize) -> Stamps {
        let (counts, flicks) = (Aligned::zeroed(columns * lanes), Aligned::zeroed(0));
        Stamps {
            lanes,
            recent: Aligned::zeroed(columns * lanes),
            times: vec![0; list_length(lanes, index)],
            last: 0,
            older: Older { unit: Some(0), counts, flicks },
        }
    }

    /// Empty columns that can [take](Stamps::take) these stamps.
    pub(crate) fn alike(&self, columns: usize) -> Stamps {
        let (length, unit) = (columns * self.lanes, self.older.unit);
        let counts = Aligned::zeroed(if unit.is_some() { length } else { 0 });
        let flicks = Aligned::zeroed(length - counts.len());
        let (recent, older) = (Aligned::zeroed(length), Older { unit, counts, flicks });
        Stamps { recent, older, times: self.times.clone(), ..*self }
    }

    /// Copies the stamps of `lanes` from the column `from` of `other`.
    pub(crate) fn take(&mut self, to: usize, other: &Stamps, from: usize, lanes: &[u64]) {
        for lane in super::lanes_of(lanes) {
            let (to, from) = (to * self.lanes + lane, from * self.lanes + lane);
            self.recent[to] = other.recent[from];
            match self.older.unit {
                Some(_) => self.older.counts[to] = other.older.counts[from],
                None => self.older.flicks[to] = other.older.flicks[from],
            }
        }
    }

    pub(super) fn grow(&mut self, lanes: usize, index: usize) {
        self.recent.widen(self.lanes, lanes);
        self.older.counts.widen(self.lanes, lanes);
        self.older.flicks.widen(self.lanes, lanes);
        self.times.resize(list_length(lanes, index), 0);
        self.lanes = lanes;
    }

    /// Those of one bot.
    #[cfg(feature = "debug")]
    pub(super) fn lone(&self, lane: usize) -> Stamps {
        let columns = self.recent.len() / self.lanes;
        let mut lone = Stamps::new(columns, 1, 0);
        (0..columns).for_each(|column| lone.restore(column, 0, self.get(column, lane)));
        lone
    }

    #[inline(always)]
    pub(crate) fn get(&self, column: usize, lane: usize) -> i64 {
        match self.recent[column * self.lanes + lane] {
            0 => self.older.get(column * self.lanes + lane),
            recent => self.times[usize::from(recent)],
        }
    }

    /// Sets one stamp to any time of the past, before the first is [stamped](Stamps::stamp).
    pub(crate) fn restore(&mut self, column: usize, lane: usize, time: i64) {
        debug_assert_eq!(self.last, 0);
        self.times[0] = self.times[0].max(time);
        self.older.admit(&[time], self.times[0]);
        self.older.set(column * self.lanes + lane, time);
    }

    /// Notes that `lanes`, which is not empty, entered `now`.
    #[inline(always)]
    pub(super) fn stamp<S: Size>(
        &mut self,
        column: usize,
        lanes: &Mask<S>,
        now: i64,
        kernels: Kernels,
    ) {
        if self.last == 0 || self.times[self.last] != now {
            self.add_time(now);
        }
        let (recent, index) =
            (&mut self.recent[column * self.lanes..][..self.lanes], self.last as u8);
        if lanes.outnumbers(self.lanes / 64) {
            kernels.fill_bytes(recent, lanes.words(), index);
        } else {
            lanes.scatter(recent, index);
        }
    }

    /// Writes to `truth` which lanes entered at `time` or before.
    #[inline(always)]
    pub(super) fn at_or_before<S: Size>(
        &self,
        column: usize,
        time: i64,
        kernels: Kernels,
        truth: &mut Mask<S>,
    ) {
        let range = column * self.lanes..(column + 1) * self.lanes;
        let early = self.times[..=self.last].partition_point(|&recent| recent <= time);
        let most = early.saturating_sub(1) as u8;
        kernels.bytes_at_most(&self.recent[range.clone()], most, truth.words_mut());
        if early == 0 {
            let mut older = Mask::EMPTY;
            self.older.at_or_before(range, time, kernels, older.words_mut());
            truth.keep(&older, false);
        }
    }

    /// The part that ticks read and write.
    pub(super) fn recent(&self) -> &[u8] {
        &self.recent
    }

    pub(super) fn bytes(&self) -> usize {
        let older = self.older.counts.bytes() + self.older.flicks.bytes();
        self.recent.bytes() + bytes_of(&self.times) + older
    }

    #[inline(never)]
    fn add_time(&mut self, now: i64) {
        if self.last + 1 == self.times.len() {
            self.fold();
        }
        self.last += 1;
        self.times[self.last] = now;
    }

    #[cold]
    fn fold(&mut self) {
        let latest = self.times[self.last];
        self.older.admit(&self.times, latest);
        self.times.iter_mut().for_each(|time| *time = self.older.held(*time));
        match self.older.unit {
            Some(_) => {
                fold(&mut self.recent, &self.times, &mut self.older.counts, |held| held as u32)
            }
            None => fold(&mut self.recent, &self.times, &mut self.older.flicks, |held| held as u64),
        }
        (self.times[0], self.last) = (latest, 0);
    }
}

impl Older {
    #[inline(always)]
    fn get(&self, index: usize) -> i64 {
        self.unit
            .map_or_else(|| self.flicks[index] as i64, |unit| i64::from(self.counts[index]) * unit)
    }

    /// A time that was [admitted](Older::admit), as it is held.
    fn held(&self, time: i64) -> i64 {
        self.unit.and_then(|unit| time.checked_div(unit)).unwrap_or(time)
    }

    fn set(&mut self, index: usize, time: i64) {
        let held = self.held(time);
        match self.unit {
            Some(_) => self.counts[index] = held as u32,
            None => self.flicks[index] = held as u64,
        }
    }

    /// Makes the unit fine enough for `times`, or gives it up if `latest` would then count too high.
    fn admit(&mut self, times: &[i64], latest: i64) {
        let Some(unit) = self.unit else { return };
        let (mut finer, mut before) = (unit, 0);
        for &time in times {
            // The usual step saves a division.
            if time - std::mem::replace(&mut before, time) != finer {
                finer = common_divisor(time, finer);
            }
        }
        if latest / finer.max(1) >= i32::MAX.into() {
            let flicks =
                Aligned::collect((0..self.counts.len()).map(|index| self.get(index) as u64));
            *self = Older { unit: None, counts: Aligned::zeroed(0), flicks };
        } else if finer != unit {
            self.counts.iter_mut().for_each(|count| *count *= (unit / finer) as u32);
            self.unit = Some(finer);
        }
    }

    fn at_or_before(
        &self,
        range: std::ops::Range<usize>,
        time: i64,
        kernels: Kernels,
        truth: &mut [u64],
    ) {
        match self.unit {
            Some(unit) => {
                let bound = time.div_euclid(unit.max(1)).clamp(-1, i64::from(i32::MAX) - 1) + 1;
                let sides = [Side::Column(&self.counts[range]), Side::Constant(bound as u32)];
                WordTest::IntLess.compare(kernels, sides, truth);
            }
            None => {
                let sides = [Side::Column(&self.flicks[range]), Side::Constant((time + 1) as u64)];
                WideTest::Less.compare(kernels, sides, truth);
            }
        }
    }
}

/// Moves the `recent` stamps, whose `times` are as `older` holds them, into that.
fn fold<T: Copy>(recent: &mut [u8], times: &[i64], older: &mut [T], narrow: impl Fn(i64) -> T) {
    for (&index, old) in recent.iter().zip(older) {
        *old = select_unpredictable(index != 0, narrow(times[usize::from(index)]), *old);
    }
    recent.fill(0);
}

/// It differs from block to block, so that they do not all fold on one tick.
fn list_length(lanes: usize, index: usize) -> usize {
    (lanes * 2).clamp(8, 256 - index % 32)
}

fn common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::digest::mix;
    use crate::runtime::size::Small;

    #[test]
    fn every_time_stays_exact_through_folds_whatever_the_steps() {
        let steps: [fn(u64) -> u64; 4] = [
            |_| 11_760_000,
            |tick| 1_000 << (8 - tick / 110),
            |tick| mix(1, tick) % 20_000_000,
            |tick| tick % 2,
        ];
        for (step, kernels) in steps.into_iter().zip(Kernels::available().into_iter().cycle()) {
            let (mut stamps, mut plain, mut now) = (Stamps::new(2, 128, 0), [0; 128], 0);
            for tick in 0..900 {
                now += step(tick) as i64;
                let lane = mix(2, tick) as usize % 128;
                stamps.stamp(1, &Mask::<Small>::only(lane), now, kernels);
                plain[lane] = now;
                let time = plain[mix(3, tick) as usize % 128] - (tick % 2) as i64;
                let mut truth = Mask::<Small>::EMPTY;
                stamps.at_or_before(1, time, kernels, &mut truth);
                for (lane, &entered) in plain.iter().enumerate() {
                    assert_eq!(
                        (stamps.get(1, lane), truth.contains(lane)),
                        (entered, entered <= time)
                    );
                }
            }
        }
    }
}
