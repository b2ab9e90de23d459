//! Lets contenders take turns on the same ticks, and times them by the thread's CPU time.

use std::hint::black_box;

use crate::timing::{median, timed};
use crate::workload::{self, Changes, Inputs};

pub(crate) const ROUNDS: usize = 21;
const WARM_UP_TICKS: u32 = 100;
/// Below this many bots, reading the clock would cost as much as a tick.
const TIMED_BY_TICK: usize = 10_000;
/// Larger than the last cache of common processors.
const FLUSH_BYTES: usize = 128 << 20;

/// One way to run a crowd.
pub(crate) trait Contender {
    fn set(&mut self, bot: usize, inputs: Inputs);
    /// Takes every input of every bot from the game's structs.
    fn copy_in(&mut self, world: &[Inputs]);
    fn tick(&mut self);
    fn checksum(&self, start: u32) -> u32;

    fn feed(&mut self, changes: &Changes) {
        changes.iter().for_each(|&(bot, inputs)| self.set(bot, inputs));
    }

    fn play(&mut self, ticks: &[Changes], is_ticking: bool) {
        for changes in ticks {
            self.feed(changes);
            if is_ticking {
                black_box(&mut *self).tick();
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Case {
    pub bots: usize,
    /// The share of bots that are idle, in percent.
    pub idle: u32,
    pub is_cold: bool,
    pub is_copied: bool,
}

/// Medians over the rounds.
#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    /// Nanoseconds for a bot and a tick.
    pub tick: f64,
    /// Likewise, for writing the inputs that changed.
    pub writing: f64,
    /// The first contender's time in the same round, over this one's.
    pub speed_up: f64,
}

impl Case {
    pub(crate) fn of(bots: usize) -> Case {
        Case { bots, ..Case::default() }
    }

    /// Panics if the contenders ever disagree.
    pub(crate) fn race(self, contenders: &mut [&mut dyn Contender]) -> Vec<Outcome> {
        let ticks = if self.is_cold { 2 } else { (1_000_000 / self.bots).clamp(4, 100_000) as u32 };
        let mut world = vec![Inputs::default(); self.bots];
        let mut ballast = vec![0u8; if self.is_cold { FLUSH_BYTES } else { 0 }];
        let (mut times, mut played) = (vec![Vec::new(); contenders.len()], 0);
        for length in [WARM_UP_TICKS].into_iter().chain([ticks; ROUNDS]) {
            let changes: Vec<Changes> = (1..=length)
                .map(|tick| workload::changes(played + tick, self.bots, self.idle))
                .collect();
            let before = world.clone();
            for (contender, times) in contenders.iter_mut().zip(&mut times) {
                world.clone_from(&before);
                let ballast = if played == 0 { &mut [][..] } else { &mut ballast };
                let time = self.time(*contender, &changes, &mut world, ballast);
                times.extend(
                    (played > 0)
                        .then_some(time.map(|time| time / (self.bots as f64 * f64::from(length)))),
                );
            }
            played += length;
            let checksums: Vec<u32> =
                contenders.iter().map(|contender| contender.checksum(0)).collect();
            assert!(
                checksums.iter().all(|&sum| sum == checksums[0]),
                "the checksums differ after tick {played}: {checksums:08x?}"
            );
        }
        let outcome = |own: &Vec<[f64; 2]>| Outcome {
            tick: median(own.iter().map(|time| time[0])),
            writing: median(own.iter().map(|time| time[1])),
            speed_up: median(own.iter().zip(&times[0]).map(|(own, first)| first[0] / own[0])),
        };
        times.iter().map(outcome).collect()
    }

    /// The nanoseconds of ticking, and of writing inputs.
    fn time(
        self,
        contender: &mut dyn Contender,
        ticks: &[Changes],
        world: &mut [Inputs],
        ballast: &mut [u8],
    ) -> [f64; 2] {
        if self.bots < TIMED_BY_TICK {
            let both = timed(|| contender.play(ticks, true));
            // Writing the same inputs again ends on the same values.
            let writing = timed(|| contender.play(ticks, false));
            return [both - writing, writing];
        }
        let [mut ticking, mut writing] = [0.0; 2];
        for changes in ticks {
            if self.is_copied {
                changes.iter().for_each(|&(bot, inputs)| world[bot] = inputs);
            } else {
                writing += timed(|| contender.feed(changes));
            }
            black_box(&mut *ballast)
                .iter_mut()
                .step_by(64)
                .for_each(|byte| *byte = byte.wrapping_add(1));
            ticking += timed(|| {
                if self.is_copied {
                    contender.copy_in(world);
                }
                contender.tick();
            });
        }
        [ticking, writing]
    }
}
