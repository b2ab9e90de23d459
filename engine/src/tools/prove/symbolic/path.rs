//! One way through a turn: the outcome of each test that could go either way, and what follows from those outcomes.

use super::super::numbers::{Impossible, Kind, NEVER, Range, Relation, Stamp, Store, Term, Zone};
use super::model::{Datum, Model, Source, kind_of, parts};
use crate::base::clock;
use crate::compile::chart::{Raw, Shape};
use crate::{Text, Type};

/// A wait of more ticks than this is taken to be of any length.
const LONGEST: i64 = 1 << 30;

/// Why a path ends early.
#[derive(Debug)]
pub(super) enum Stop {
    Impossible,
    /// It has taken too many steps.
    Spent,
}

pub(super) type Flow<T = ()> = Result<T, Stop>;

/// How far the age of a timer matters, in ticks: up to `most`, and past that only modulo `cycle`, if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Horizon {
    pub most: i64,
    pub cycle: i64,
}

/// What the game does or is taken to do, for a script.
#[derive(Clone, Debug)]
pub(super) enum Deed {
    /// With the arguments of the question.
    Gives(Source, Vec<Datum>, Datum),
    /// Ends the task of that site, with or without success.
    Finishes(usize, bool),
    /// With the fields and the sender.
    Sends(Text, Vec<Datum>, Datum),
    /// Has the bot settle by something that does not matter otherwise.
    Nudges,
    /// An item for that query, and how many there are of it.
    Offers(usize, Vec<Datum>, Term),
    /// A random number, after the two that it lies between.
    Draws([Term; 3], Kind),
    Assumes(Term, Relation, Term, Kind),
    /// The moment is at least so many ticks old, or else younger.
    Waits(Stamp, i64, bool),
    /// The term is the moment's age in seconds.
    Measures(Stamp, Term),
    /// That many seconds have not passed since the moment.
    Awaits(Stamp, Term),
}

#[derive(Default)]
pub(super) struct Path {
    pub store: Store,
    pub zone: Zone,
    /// Each choice so far, with how many there were to choose from.
    pub trail: Vec<(u32, u32)>,
    depth: usize,
    /// The terms that stand for an age.
    ages: Vec<(Stamp, Term)>,
    /// The ages that its timers were found to be under.
    pub deadlines: Vec<(Stamp, i64)>,
    /// By clock of the zone: how far its age has been seen to matter.
    pub horizons: Vec<Horizon>,
    /// While it is followed for a script.
    pub deeds: Option<Vec<Deed>>,
    pub fuel: usize,
    dt: i64,
}

impl From<Impossible> for Stop {
    fn from(_: Impossible) -> Stop {
        Stop::Impossible
    }
}

impl Horizon {
    pub(super) const LEAST: Horizon = Horizon { most: 2, cycle: 0 };
    /// A longer cycle is not followed.
    const LONGEST_CYCLE: i64 = 100_000;

    pub(super) fn or(self, other: Horizon) -> Horizon {
        let cycle = match (self.cycle, other.cycle) {
            (0, only) | (only, 0) => only,
            (a, b) => (a / gcd(a, b)).saturating_mul(b).min(LONGEST),
        };
        Horizon { most: self.most.max(other.most), cycle }
    }

    /// The age at which it is taken back by a cycle.
    pub(super) fn wrap(self) -> Option<i64> {
        (1..=Horizon::LONGEST_CYCLE).contains(&self.cycle).then_some(self.most + self.cycle)
    }
}

impl Path {
    pub(super) fn new(model: &Model, fuel: usize) -> Path {
        Path { fuel, dt: model.dt, ..Path::default() }
    }

    /// Goes back to where all paths of a turn start. It keeps its trail.
    pub(super) fn restart(&mut self, store: &Store, zone: &Zone) {
        self.store.copy(store);
        self.zone.copy(zone);
        self.depth = 0;
        self.ages.clear();
        self.deadlines.clear();
    }

    /// Moves the trail on to the next path, if there is one.
    pub(super) fn advance(&mut self) -> bool {
        while let Some((choice, count)) = self.trail.pop() {
            if choice + 1 < count {
                self.trail.push((choice + 1, count));
                return true;
            }
        }
        false
    }

    pub(super) fn spend(&mut self, steps: usize) -> Flow {
        self.store.steps += steps;
        if self.store.steps > self.fuel { Err(Stop::Spent) } else { Ok(()) }
    }

    pub(super) fn note(&mut self, deed: impl FnOnce() -> Deed) {
        if let Some(deeds) = &mut self.deeds {
            deeds.push(deed());
        }
    }

    /// One of so many, each of which some path takes.
    pub(super) fn choose(&mut self, count: usize) -> usize {
        if count == 1 {
            return 0;
        }
        if self.depth == self.trail.len() {
            self.trail.push((0, count as u32));
        }
        self.depth += 1;
        self.trail[self.depth - 1].0 as usize
    }

    pub(super) fn either(&mut self) -> bool {
        self.choose(2) == 1
    }

    /// Any value of `ty` within `range`.
    pub(super) fn any(&mut self, model: &Model, ty: &Type, range: Range) -> Flow<Datum> {
        let (shape, mut terms) = (Shape::of(ty), [Term::Known(0); 3]);
        if range.is_empty() {
            return Err(Stop::Impossible);
        }
        terms[..parts(shape)].fill_with(|| self.store.fresh(kind_of(shape), range));
        if let Type::Enum(of) = ty
            && range.high - range.low >= of.values.len() as f64
        {
            let chosen = of.values[self.choose(of.values.len())];
            return Ok(model.constant(shape, Raw::wide(chosen.0)));
        }
        Ok(Datum { shape, parts: terms })
    }

    /// Whether `a` has the `wanted` relation with `b`.
    pub(super) fn test(&mut self, a: Term, wanted: Relation, b: Term, kind: Kind) -> Flow<bool> {
        let possible = self.store.relation(a, b, kind);
        self.store.steps += 2;
        if possible.implies(wanted) || !possible.allows(wanted) {
            return Ok(possible.allows(wanted));
        }
        let (yes, no) = (possible.and(wanted), possible.without(wanted));
        // A range cannot have a hole, so the two sides of a constant go separate ways.
        let is_split = Relation::UNEQUAL.implies(no)
            && [a, b].iter().any(|&it| matches!(self.store.plain(it), Term::Known(_)));
        let outcome = match is_split {
            true => [no.without(Relation::LESS), Relation::LESS, yes][self.choose(3)],
            false => [no, yes][self.choose(2)],
        };
        self.store.assume(a, outcome, b, kind)?;
        self.note(|| Deed::Assumes(a, outcome, b, kind));
        for index in 0..self.ages.len() {
            self.bound_age(self.ages[index])?;
        }
        Ok(outcome == yes)
    }

    #[inline(always)]
    pub(super) fn is_true(&mut self, flag: Term) -> Flow<bool> {
        match flag {
            Term::Known(bits) => Ok(bits != 0),
            _ => self.test(flag, Relation::GREATER, Term::Known(0), Kind::Int),
        }
    }

    /// Whether `stamp` is at least so many ticks old.
    pub(super) fn is_as_old(&mut self, stamp: Stamp, ticks: i64) -> Flow<bool> {
        if ticks > LONGEST {
            return Ok(stamp.clock != 0 && self.either());
        }
        self.learn(stamp, Horizon { most: ticks, cycle: 0 });
        self.split(stamp, ticks)
    }

    /// Whether a wait of that many flicks is over.
    pub(super) fn has_waited(&mut self, stamp: Stamp, wait: i64) -> Flow<bool> {
        self.is_as_old(stamp, self.ticks_for(wait))
    }

    pub(super) fn ticks_for(&self, wait: i64) -> i64 {
        (wait + self.dt - 1).div_euclid(self.dt)
    }

    /// Whether `stamp` is as old as `ticks` makes of `seconds`. That grows with the seconds, and takes NaN as 0.
    pub(super) fn has_lasted(
        &mut self,
        stamp: Stamp,
        seconds: Term,
        ticks: impl Fn(f32) -> i64,
    ) -> Flow<bool> {
        let range = self.store.range(seconds, Kind::Float);
        let range = if range.may_be_nan { range.or(Range::only(0.0)) } else { range };
        let (least, most) = (ticks(range.low as f32), ticks(range.high as f32));
        let has_lasted = self.is_as_old(stamp, least)?
            && (least == most
                || (most <= LONGEST && self.is_as_old(stamp, most)?)
                || self.either());
        if !has_lasted && least != most {
            self.note(|| Deed::Awaits(stamp, seconds));
        }
        Ok(has_lasted)
    }

    /// Its age in ticks, or `most` if that is less.
    pub(super) fn age_up_to(&mut self, stamp: Stamp, most: i64) -> Flow<i64> {
        if self.is_as_old(stamp, most)? {
            return Ok(most);
        }
        let mut age = self.zone.age(stamp).0;
        while self.is_as_old(stamp, age + 1)? {
            age += 1;
        }
        self.assume_age(stamp, age, true)?;
        Ok(age)
    }

    pub(super) fn seconds_since(&mut self, stamp: Stamp) -> Term {
        if stamp.clock == 0 {
            return Term::Known(self.seconds(stamp.more.into()).to_bits());
        } else if let Some(known) = self.ages.iter().find(|it| it.0 == stamp) {
            return known.1;
        }
        // It does not start from the zone's bounds, so that each test of it shows how far the age matters.
        let term = self.store.fresh(Kind::Float, Range::new(0.0, f32::MAX.into()));
        self.ages.push((stamp, term));
        self.note(|| Deed::Measures(stamp, term));
        term
    }

    pub(super) fn seconds(&self, ticks: i64) -> f32 {
        clock::seconds(ticks.saturating_mul(self.dt)) as f32
    }

    /// Whether the age of `stamp` has passed a multiple of `period` in the last so many ticks.
    pub(super) fn passes_multiple(&mut self, stamp: Stamp, window: i64, period: i64) -> Flow<bool> {
        let (period, dt) = (period.max(1), self.dt);
        if !self.is_as_old(stamp, window)? {
            let age = self.age_up_to(stamp, window)?;
            return Ok(clock::passes_multiple(0, age * dt, period));
        } else if window == 0 || period <= window * dt {
            return Ok(window > 0);
        }
        let cycle = period / gcd(period, dt);
        self.learn(stamp, Horizon { most: window, cycle });
        // The first age from which on that multiple is due.
        let due = |multiple: i64| {
            (multiple.saturating_mul(period).min(NEVER) - clock::slack(period) + dt - 1) / dt
        };
        let (least, most) = self.zone.age(stamp);
        if most > LONGEST || cycle > Horizon::LONGEST_CYCLE {
            return Ok(self.either());
        }
        let mut multiple = ((least - window + 1).max(0).saturating_mul(dt) / period).max(1);
        loop {
            if !self.split(stamp, due(multiple))? {
                return Ok(false);
            } else if !self.split(stamp, due(multiple) + window)? {
                return Ok(true);
            }
            multiple += 1;
        }
    }

    /// Like [`Path::is_as_old`], for an age that need not be remembered.
    pub(super) fn split(&mut self, stamp: Stamp, ticks: i64) -> Flow<bool> {
        let (least, most) = self.zone.age(stamp);
        let is_as_old = least >= ticks || (most >= ticks && self.either());
        self.bound(stamp, ticks, is_as_old)?;
        Ok(is_as_old)
    }

    fn assume_age(&mut self, stamp: Stamp, ticks: i64, is_as_old: bool) -> Flow {
        self.learn(stamp, Horizon { most: ticks, cycle: 0 });
        self.bound(stamp, ticks, is_as_old)
    }

    fn learn(&mut self, stamp: Stamp, horizon: Horizon) {
        if let Some(known) = self.horizons.get_mut(stamp.clock as usize) {
            *known = known.or(horizon);
        }
    }

    fn bound(&mut self, stamp: Stamp, ticks: i64, is_as_old: bool) -> Flow {
        self.zone.assume(stamp, ticks, is_as_old)?;
        if stamp.clock != 0 {
            self.deadlines.extend((!is_as_old).then_some((stamp, ticks)));
            self.note(|| Deed::Waits(stamp, ticks, is_as_old));
        }
        self.spend(2 + self.zone.cost() / 2)
    }

    /// Has the zone agree with what is known of an age in seconds.
    fn bound_age(&mut self, (stamp, term): (Stamp, Term)) -> Flow {
        let range = self.store.range(term, Kind::Float);
        for (limit, is_as_old) in [(range.low, true), (Kind::Float.after(range.high), false)] {
            let guess = limit / clock::seconds(self.dt);
            if guess > 0.0 && guess < LONGEST as f64 {
                let mut ticks = (guess * (1.0 - 1e-6)) as i64;
                while f64::from(self.seconds(ticks)) < limit {
                    ticks += 1;
                }
                self.assume_age(stamp, ticks, is_as_old)?;
            }
        }
        Ok(())
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
