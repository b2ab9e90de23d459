//! The expressions that read the clock, and the think intervals.

use super::batch::Batch;
use super::execute::fill;
use super::maths::{Values, share};
use super::{Mask, Run, Size};
use crate::chart::{Op, Raw, Since, StateIndex};
use crate::program::Form;
use crate::{clock, digest};

/// Periods of a meter that one tick draws a pace for. A longer tick spends the rest at the mean pace.
const PERIODS: i64 = 1024;

impl<S: Size> Run<'_, S> {
    pub(super) fn evaluate_timer<const N: usize>(
        &mut self,
        op: &Op,
        batch: &Batch<N>,
        out: &mut Values<N>,
    ) {
        let now = self.moment.now;
        let seconds = |flicks: i64| Raw::word((clock::seconds(flicks) as f32).to_bits());
        match *op {
            Op::Now => out.fill(batch, |_, _| Raw::wide(now as u64)),
            Op::Start(since) => {
                out.fill(batch, |_, lane| Raw::wide((now - self.age(since, lane)) as u64))
            }
            Op::Dt(None) => out.fill(batch, |_, _| Raw::word(self.moment.dt_seconds.to_bits())),
            Op::Dt(think) => out.fill(batch, |_, lane| seconds(self.dt(think, lane))),
            Op::TimeInState(state) => {
                out.fill(batch, |_, lane| seconds(self.age(Since::Entry(state), lane)))
            }
            Op::Elapsed(since, length) => {
                let lengths = self.part(length, batch);
                out.fill(batch, |index, lane| {
                    Raw::word(
                        (self.age(since, lane) >= clock::wait(lengths.float(0, index))).into(),
                    )
                });
            }
            Op::Every(state, period) => {
                let (periods, mut last) = (self.part(period, batch), (0, 0));
                out.fill(batch, |index, lane| {
                    if last.0 != periods.0[0][index] {
                        last = (periods.0[0][index], clock::span(periods.float(0, index)));
                    }
                    let (from, to) = self.last_stretch(state, lane);
                    Raw::word(clock::passes_multiple(from, to, last.1).into())
                });
            }
            Op::Effort { state, salt, chance, period } => {
                let (salts, chances) = (self.part(salt, batch), self.part(chance, batch));
                out.fill(batch, |index, lane| {
                    let effort = effort(
                        self.last_stretch(state, lane),
                        period,
                        salts.0[0][index],
                        chances.float(0, index),
                    );
                    Raw::word(effort.to_bits())
                });
            }
            Op::FirstThink(interval) => out.fill(batch, |_, lane| {
                // Multiples of the golden ratio spread any run of entities evenly.
                let fraction = self.number(lane).wrapping_mul(0x9E37_79B9_7F4A_7C15);
                let head_start = ((u128::from(fraction) * interval as u128) >> 64) as i64;
                Raw::wide((now + interval - head_start) as u64)
            }),
            _ => unreachable!("a guard works this out"),
        }
    }

    /// How long ago that moment was.
    #[inline]
    pub(crate) fn age(&self, since: Since, lane: usize) -> i64 {
        let then = match since {
            Since::Entry(state) => {
                self.block.stamps.get(self.program.layout.stamps[state.index()], lane)
            }
            Since::Mark(place) => self.block.get(place, lane).as_wide() as i64,
            Since::Sustained(place, state) => match self.block.get(place, lane).as_wide() as i64 {
                clock::LONG_AGO => return self.age(Since::Entry(state), lane).min(self.moment.dt),
                mark => mark,
            },
        };
        self.moment.now - then.clamp(clock::LONG_AGO, self.moment.now)
    }

    /// Those of `lanes` that think now at the interval with this index.
    #[inline(always)]
    pub(crate) fn due_to_think(&mut self, think: usize, mut lanes: Mask<S>) -> Mask<S> {
        let think = self.chart().thinks[think];
        let (column, wait) = (think.next.column as usize, -clock::slack(think.interval));
        _ = lanes.any() && self.compare(&Form::Passed { column, wait }, false, &mut lanes);
        lanes
    }

    #[inline(always)]
    pub(super) fn begin_thinking(&mut self) {
        self.scratch.thinking.clear();
        for think in 0..self.chart().thinks.len() {
            let lanes = self.due_to_think(think, self.running());
            self.scratch.thinking.push(lanes);
        }
    }

    #[inline(always)]
    pub(super) fn end_thinking(&mut self) {
        let now = self.moment.now;
        for (index, think) in self.chart().thinks.iter().enumerate() {
            let (lanes, interval) = (&self.scratch.thinking[index], think.interval);
            if !lanes.any() {
                continue;
            }
            let [next, last] = [think.next, think.last].map(|it| self.column(it.column as usize));
            let (next, soon) = (&mut self.block.wides[next], now + clock::slack(interval));
            lanes.visit(|lane| {
                let due = (next[lane] as i64).max(0);
                let intervals = if soon - due < interval { 1 } else { (soon - due) / interval + 1 };
                next[lane] = due.saturating_add(intervals * interval) as u64;
            });
            fill(self.moment.kernels, &mut self.block.wides[last], lanes, now as u64);
        }
    }

    #[inline]
    fn dt(&self, think: Option<usize>, lane: usize) -> i64 {
        think.map_or(self.moment.dt, |think| {
            self.age(Since::Mark(self.chart().thinks[think].last), lane)
        })
    }

    /// The state's time at its last tick or think, and now.
    #[inline]
    fn last_stretch(&self, state: StateIndex, lane: usize) -> (i64, i64) {
        let age = self.age(Since::Entry(state), lane);
        ((age - self.dt(self.chart().state(state).think, lane)).max(0), age)
    }
}

/// The seconds from `from` to `to`, each period of them weighted by its pace.
fn effort((mut from, to): (i64, i64), period: i64, salt: u32, chance: f32) -> f32 {
    let chance = if chance > 0.0 { chance.min(1.0) } else { 0.0 };
    let (first, mut total) = (from / period, 0.0);
    for index in first..first + PERIODS {
        let end = to.min((index + 1).saturating_mul(period));
        let pace = 1.0
            + chance
                * (2.0 * share((digest::mix(u64::from(salt) << 32, index as u64) >> 32) as u32)
                    - 1.0);
        total += f64::from(pace) * (end - from) as f64;
        from = end;
        // A second period adds nothing if it is not reached, and that is quicker than guessing.
        if index > first && from == to {
            break;
        }
    }
    (clock::seconds(1) * (total + (to - from) as f64)) as f32
}
