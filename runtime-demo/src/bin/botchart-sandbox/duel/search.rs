//! Finds the least change of some numbers at which a noisy win rate meets a goal.
//!
//! It measures each number's slope, and then bisects along the gradient, which is where the rate changes most for the
//! least change. Lengths are in shares of each number's range.

use std::ops::Range;

/// Matches along the gradient: the first ones halve the bracket, and the others aim at the crossing.
const HALVINGS: usize = 3;
const REFINEMENTS: usize = 3;
/// The weight, beside one with a slope, of a number whose slope is lost in the noise. It moves once the others cannot.
const RESERVE: f64 = 1e-4;

/// A number that may change.
#[derive(Clone)]
pub(super) struct Dial {
    pub(super) start: f64,
    pub(super) min: f64,
    pub(super) max: f64,
    pub(super) is_whole: bool,
}

impl Dial {
    /// After a move by a share of the range, to as many digits as a person would write.
    fn moved(&self, share: f64) -> f64 {
        let span = self.max - self.min;
        let scale = if self.is_whole { 1.0 } else { 10_f64.powf(2.0 - span.log10().floor()) };
        if (share * span * scale).abs() < 0.5 {
            return self.start;
        }
        (((self.start + share * span) * scale).round() / scale).clamp(self.min, self.max)
    }

    /// The shares of the range that lie below the start, as a negative number, and above it.
    fn room(&self) -> [f64; 2] {
        [self.min, self.max].map(|end| (end - self.start) / (self.max - self.min))
    }
}

/// A win rate, and over how many seeds.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    pub(super) rate: f64,
    pub(super) seeds: f64,
}

impl Tally {
    fn join(self, other: Self) -> Self {
        let seeds = self.seeds + other.seeds;
        Self { rate: (self.rate * self.seeds + other.rate * other.seeds) / seeds, seeds }
    }

    /// The log odds, which are nearer to linear in a param than the rate is. Half a win and half a loss keep them finite.
    fn logit(self) -> f64 {
        let matches = 2.0 * self.seeds;
        ((self.rate * matches + 0.5) / ((1.0 - self.rate) * matches + 0.5)).ln()
    }

    /// The standard error of the log odds.
    fn error(self) -> f64 {
        let matches = 2.0 * self.seeds;
        (1.0 / (self.rate * matches + 0.5) + 1.0 / ((1.0 - self.rate) * matches + 0.5)).sqrt()
    }
}

/// How one dial moves along the gradient.
#[derive(Clone, Copy, Default)]
struct Lever {
    weight: f64,
    /// The share of its range, with a sign, at which it stops.
    stop: f64,
}

/// What has been measured so far.
pub(super) struct Search {
    dials: Vec<Dial>,
    goal: f64,
    /// 1 if the rate has to rise, and else -1.
    sign: f64,
    levers: Vec<Lever>,
    /// By their distance along the gradient.
    samples: Vec<(f64, Tally)>,
}

impl Search {
    /// About how many seeds [`Search::run`] plays.
    pub(super) fn cost(dials: usize, seeds: u64) -> u64 {
        let [quarter, half] = [4, 2].map(|parts| share_of(seeds, parts));
        (1 + REFINEMENTS as u64) * seeds + 4 * dials as u64 * quarter + (1 + HALVINGS as u64) * half
    }

    /// `play` gives the win rate at some values, over some of the `seeds`.
    pub(super) fn run<E>(
        dials: &[Dial],
        goal: f64,
        seeds: &Range<u64>,
        mut play: impl FnMut(&[f64], Range<u64>) -> Result<f64, E>,
    ) -> Result<Self, E> {
        let (all, mut turn) = (seeds.end - seeds.start, 0);
        // Takes the parts of the range in turn, so that no lucky seeds steer the whole search.
        let mut measure = |values: &[f64], parts: u64| {
            let count = share_of(all, parts);
            let first = seeds.start + turn % (all / count) * count;
            turn += 1;
            Ok(Tally { rate: play(values, first..first + count)?, seeds: count as f64 })
        };
        let starts: Vec<_> = dials.iter().map(|dial| dial.start).collect();
        let start = measure(&starts, 1)?;
        let mut search = Self {
            dials: dials.to_vec(),
            goal,
            sign: if goal > start.rate { 1.0 } else { -1.0 },
            levers: vec![Lever::default(); dials.len()],
            samples: vec![(0.0, start)],
        };
        if (start.rate - goal).abs() <= 0.25 / (all as f64).sqrt() {
            search.goal = start.rate;
            return Ok(search);
        }
        for (index, dial) in dials.iter().enumerate() {
            search.levers[index] = search.lever(dial, |value| {
                let mut values = starts.clone();
                values[index] = value;
                measure(&values, 4)
            })?;
        }
        let end = search.length();
        if end == 0.0 {
            return Ok(search);
        }
        search.note(end, measure(&search.values(end), 2)?);
        for round in 0..HALVINGS + REFINEMENTS {
            let (next, parts) = match search.bracket() {
                Some([near, far]) if round < HALVINGS => ((near.0 + far.0) / 2.0, 2),
                Some(_) => (search.crossing(), 1),
                // A second look, before the goal is called out of reach.
                None if round == 0 => (end, 1),
                None => break,
            };
            search.note(next, measure(&search.values(next), parts)?);
        }
        Ok(search)
    }

    /// Tries half and all of the way to each end of the range.
    fn lever<E>(
        &self,
        dial: &Dial,
        mut measure: impl FnMut(f64) -> Result<Tally, E>,
    ) -> Result<Lever, E> {
        let (start, mut best) = (self.samples[0].1, Lever::default());
        for room in dial.room().into_iter().filter(|&room| dial.moved(room) != dial.start) {
            let (half, whole) = (measure(dial.moved(room / 2.0))?, measure(dial.moved(room))?);
            let gain = |tally: Tally| self.sign * (tally.logit() - start.logit());
            let slope = |tally: Tally, moved: f64| {
                let is_gain = self.sign * (tally.rate - start.rate) > 0.0;
                let gain = if is_gain { gain(tally).max(RESERVE) } else { 0.0 };
                (gain - 1.5 * tally.error()).max(RESERVE * gain) / moved.abs()
            };
            let weight = slope(half, room / 2.0).max(slope(whole, room));
            let turns_back = gain(half) - gain(whole) > half.error().hypot(whole.error());
            if weight > best.weight {
                best = Lever { weight, stop: if turns_back { room / 2.0 } else { room } };
            }
        }
        Ok(best)
    }

    /// The distance at which every dial has stopped.
    fn length(&self) -> f64 {
        self.levers.iter().map(|lever| lever.stop.powi(2)).sum::<f64>().sqrt()
    }

    /// The values at a distance from the start.
    pub(super) fn values(&self, distance: f64) -> Vec<f64> {
        let shares = |scale: f64| {
            let share = move |lever: &Lever| (lever.weight * scale).min(lever.stop.abs());
            self.levers.iter().map(move |lever| share(lever).copysign(lever.stop))
        };
        let mut powers = -40.0..60.0;
        for _ in 0..60 {
            let middle: f64 = (powers.start + powers.end) / 2.0;
            let is_short = shares(middle.exp()).map(|it| it * it).sum::<f64>().sqrt() < distance;
            *(if is_short { &mut powers.start } else { &mut powers.end }) = middle;
        }
        self.dials.iter().zip(shares(powers.end.exp())).map(|(dial, it)| dial.moved(it)).collect()
    }

    pub(super) fn note(&mut self, distance: f64, tally: Tally) {
        match self.samples.binary_search_by(|(known, _)| known.total_cmp(&distance)) {
            Ok(index) => self.samples[index].1 = self.samples[index].1.join(tally),
            Err(index) => self.samples.insert(index, (distance, tally)),
        }
    }

    /// The two neighbours between which the rate passes the goal. Samples that noise put out of order are pooled first.
    fn bracket(&self) -> Option<[(f64, Tally); 2]> {
        let mut pools: Vec<(f64, Tally)> = Vec::new();
        for &(mut distance, mut tally) in &self.samples {
            while let Some((at, before)) =
                pools.pop_if(|(_, before)| self.sign * (before.rate - tally.rate) > 0.0)
            {
                let seeds = before.seeds + tally.seeds;
                distance = (at * before.seeds + distance * tally.seeds) / seeds;
                tally = before.join(tally);
            }
            pools.push((distance, tally));
        }
        let far = pools.iter().position(|(_, it)| self.sign * (it.rate - self.goal) >= 0.0)?;
        Some([pools[far.saturating_sub(1)], pools[far]])
    }

    /// Whether the rate was seen to get as far as the goal.
    pub(super) fn reaches_goal(&self) -> bool {
        self.bracket().is_some()
    }

    /// Whether the rate was seen to move towards the goal at all.
    pub(super) fn has_headway(&self) -> bool {
        self.length() > 0.0
    }

    /// The best guess at the distance where the rate meets the goal, or else comes nearest.
    pub(super) fn crossing(&self) -> f64 {
        let Some([(near, below), (far, above)]) = self.bracket() else { return self.length() };
        if far == near {
            return near;
        }
        let logit = |rate: f64| Tally { rate, seeds: below.seeds + above.seeds }.logit();
        let share =
            (logit(self.goal) - logit(below.rate)) / (logit(above.rate) - logit(below.rate));
        near + (far - near) * share
    }
}

/// One of this many parts of some seeds, but enough of them to tell something.
fn share_of(seeds: u64, parts: u64) -> u64 {
    (seeds / parts).max(8).min(seeds)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::SplitMix64;

    use super::*;

    /// The first number matters most, the second less and the third not at all.
    fn chance(values: &[f64]) -> f64 {
        1.0 / (1.0 + (0.5 * (values[0] - 4.0) - 0.1 * (values[1] - 5.0)).exp())
    }

    fn tuned(goal: f64, chance: fn(&[f64]) -> f64, seed: u64) -> Search {
        let dial = |start| Dial { start, min: 0.0, max: 20.0, is_whole: false };
        let mut dice = SplitMix64::seed_from_u64(seed);
        let play = |values: &[f64], seeds: Range<u64>| {
            let matches = 2 * seeds.count();
            let wins = (0..matches).filter(|_| dice.random::<f64>() < chance(values)).count();
            Ok::<_, ()>(wins as f64 / matches as f64)
        };
        Search::run(&[dial(4.0), dial(5.0), dial(7.0)], goal, &(0..100), play).unwrap()
    }

    #[test]
    fn it_meets_a_goal_through_noise_with_little_more_than_the_least_change() {
        for goal in [0.1, 0.3, 0.8] {
            let (mut miss, mut change) = (0.0, 0.0);
            for seed in 0..50 {
                let search = tuned(goal, chance, seed);
                let values = search.values(search.crossing());
                miss += (chance(&values) - goal).abs() / 50.0;
                change += (values[0] - 4.0).hypot(values[1] - 5.0).hypot(values[2] - 7.0) / 50.0;
            }
            let least = (goal / (1.0 - goal)).ln().abs() / 0.5_f64.hypot(0.1);
            assert!(miss < 0.025 && change < 1.2 * least, "{goal}: {miss}, {change} for {least}");
        }
    }

    #[test]
    fn it_knows_a_goal_that_is_out_of_reach_and_one_that_is_met() {
        for seed in 0..20 {
            assert!(!tuned(0.95, |values| chance(values).min(0.7), seed).reaches_goal());
        }
        let met = tuned(1.0, |_| 1.0, 0);
        assert!(met.reaches_goal());
        assert_eq!(met.values(met.crossing()), [4.0, 5.0, 7.0]);
    }
}
