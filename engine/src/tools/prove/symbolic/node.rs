//! A set of bots between two turns, which are in the same states and whose numbers and timers lie within the same bounds.

use super::super::numbers::{Kind, Range, Relation, Stamp, Store, Term, Zone};
use super::bot::Bot;
use super::model::{Held, Model, Slot, state_register};
use crate::compile::chart::StateIndex;
use crate::program::{RUNNING, UNSETTLED};

/// The ints that are never rounded, so that a variable which holds a mode keeps it.
const SMALL: f64 = 8.0;
/// How many of the events that a bot has sent to itself are kept while the game sends more. The game could send the others itself.
const ECHOES: usize = 3;

/// How much a search remembers from one turn to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    /// No times, and of a number only the marks that it lies between.
    Rough,
    /// Times, and numbers up to that many times their furthest mark.
    Exact(u32),
    /// Times and numbers, but only one node for all bots with the same key.
    Merged,
}

/// What comes next for a bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Phase {
    Spawn,
    Tick,
    /// More events of this tick, or the rest of it.
    Events,
}

/// What the bots of a node have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub phase: Phase,
    /// The registers that are known and not blank.
    pub held: Vec<(u32, Held)>,
    /// The slots that are not known, and the timers that run.
    pub unknowns: Vec<u32>,
    pub clocks: Vec<u32>,
    /// Events by their classes: those that the bot has sent to itself, and those that come again.
    pub waiting: Vec<u32>,
    pub deferred: Vec<u32>,
}

/// What is known of a node's unknowns and clocks.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Bounds {
    pub ranges: Vec<Range>,
    /// For each of the key's [pairs](Key::pairs).
    relations: Vec<Relation>,
    pub zone: Zone,
}

impl Key {
    pub(super) fn is_in(&self, state: StateIndex) -> bool {
        self.held.iter().any(|it| it.0 as usize == state_register(state))
    }

    /// The unknowns that may be compared with each other, by their places among its own.
    fn pairs<'k>(&'k self, model: &'k Model) -> impl Iterator<Item = (usize, usize)> + 'k {
        let trait_of = |index: usize| {
            let slot = &model.slots[self.unknowns[index] as usize];
            slot.part.map(|part| (slot.family, slot.kind, part))
        };
        let all = (0..self.unknowns.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        all.filter(move |&(a, b)| trait_of(a).is_some() && trait_of(a) == trait_of(b))
    }
}

impl Bounds {
    pub(super) fn covers(&self, other: &Bounds) -> bool {
        self.covers_values(other) && self.zone.covers(&other.zone)
    }

    pub(super) fn covers_values(&self, other: &Bounds) -> bool {
        let covers = |(a, b): (&Range, &Range)| {
            a.low <= b.low && a.high >= b.high && (a.may_be_nan || !b.may_be_nan)
        };
        self.ranges.iter().zip(&other.ranges).all(covers)
            && self.relations.iter().zip(&other.relations).all(|(a, b)| b.implies(*a))
    }

    /// Grows to cover `other`. If it `widens`, a number that grows goes on to the next mark, so that the growing ends.
    pub(super) fn join(&mut self, other: &Bounds, key: &Key, model: &Model, widens: bool) {
        for ((own, other), &slot) in self.ranges.iter_mut().zip(&other.ranges).zip(&key.unknowns) {
            let (both, slot) = (own.or(*other), &model.slots[slot as usize]);
            let wide = if widens && !slot.is_exact {
                model.marks.rounded(slot.family, slot.kind, both)
            } else {
                both
            };
            let (low, high) = (
                if both.low < own.low { wide.low } else { own.low },
                if both.high > own.high { wide.high } else { own.high },
            );
            *own = Range { low, high, ..both };
        }
        self.relations
            .iter_mut()
            .zip(&other.relations)
            .for_each(|(own, other)| *own = own.or(*other));
        self.zone.join(&other.zone);
    }
}

pub(super) fn unborn() -> (Key, Bounds) {
    let (held, unknowns, clocks, waiting, deferred, ranges, relations) = Default::default();
    (
        Key { phase: Phase::Spawn, held, unknowns, clocks, waiting, deferred },
        Bounds { ranges, relations, zone: Zone::unbounded(0) },
    )
}

/// The registers of a node's bots, and what is known of them.
pub(super) fn thaw(model: &Model, key: &Key, bounds: &Bounds) -> (Vec<Held>, Store) {
    let (mut registers, mut store) = (model.blank.clone(), Store::default());
    key.held.iter().for_each(|&(register, held)| registers[register as usize] = held);
    for (clock, &timer) in (1..).zip(&key.clocks) {
        registers[model.timers[timer as usize].register] = Held::Time(Stamp { clock, more: 0 });
    }
    let slot = |index: usize| &model.slots[key.unknowns[index] as usize];
    let mut terms: Vec<Term> = bounds
        .ranges
        .iter()
        .enumerate()
        .map(|(index, &range)| store.fresh(slot(index).kind, range))
        .collect();
    for ((a, b), &relation) in key.pairs(model).zip(&bounds.relations) {
        let (kind, ranges) = (slot(a).kind, &bounds.ranges);
        if relation == Relation::EQUAL && (kind == Kind::Int || !ranges[a].has(0.0)) {
            terms[b] = terms[a];
        } else if !ranges[a].compared_with(ranges[b]).implies(relation) {
            // If this cannot be, the node only has more bots than it need have.
            store.assume(terms[a], relation, terms[b], kind).ok();
        }
    }
    terms
        .into_iter()
        .enumerate()
        .for_each(|(index, term)| registers[slot(index).register] = Held::Value(term));
    (registers, store)
}

/// The key and the bounds of the bots that `bot` stands for, but for the zone: the stamps of its clocks come beside them.
pub(super) fn freeze(
    bot: &mut Bot,
    phase: Phase,
    precision: Precision,
) -> (Key, Bounds, Vec<Stamp>) {
    let (model, registers, store) = (bot.model, &bot.registers, &mut bot.path.store);
    let (mut key, mut bounds) = unborn();
    let (mut stamps, mut terms) = (Vec::new(), Vec::new());
    let keep = |key: &mut Key, register: usize, held: Held| {
        if held != model.blank[register] {
            key.held.push((register as u32, held));
        }
    };
    let is_set = |register: usize| matches!(registers[register], Held::Value(Term::Known(1)));
    let is_running = is_set(RUNNING.0 as usize);
    [RUNNING, UNSETTLED]
        .into_iter()
        .for_each(|it| keep(&mut key, it.0 as usize, registers[it.0 as usize]));
    let (states, mut next) = (&model.chart().states, 0);
    while let Some(state) = states.get(next) {
        let register = state_register(state.id);
        let is_active = model.cone.states[next] && is_set(register);
        key.held.extend(is_active.then_some((register as u32, registers[register])));
        next = if is_active { next + 1 } else { state.end as usize };
    }
    for (index, slot) in model.slots.iter().enumerate() {
        if !is_set(state_register(slot.live_in)) || (slot.is_input && phase == Phase::Tick) {
            continue;
        }
        let term = match registers[slot.register] {
            Held::Value(term) => store.plain(term),
            _ => store.fresh(
                slot.kind,
                if slot.part.is_some() || slot.is_input { slot.kind.all() } else { Range::BOOL },
            ),
        };
        match term {
            Term::Known(bits)
                if !slot.is_input && is_kept(model, slot, slot.kind.number(bits), precision) =>
            {
                keep(&mut key, slot.register, Held::Value(term))
            }
            _ => {
                key.unknowns.push(index as u32);
                bounds.ranges.push(remembered(
                    model,
                    slot,
                    store.range(term, slot.kind),
                    precision,
                ));
                terms.push(term);
            }
        }
    }
    for (a, b) in key.pairs(model) {
        bounds.relations.push(store.relation(
            terms[a],
            terms[b],
            model.slots[key.unknowns[a] as usize].kind,
        ));
    }
    for (index, timer) in
        model.timers.iter().enumerate().filter(|it| is_set(state_register(it.1.live_in)))
    {
        match registers[timer.register] {
            Held::Time(stamp) => {
                key.clocks.push(index as u32);
                stamps.push(stamp);
            }
            other => keep(&mut key, timer.register, other),
        }
    }
    for think in model.thinks.iter().filter(|_| is_running) {
        let is_remembered = match registers[think.next] {
            Held::Due(_, most) => precision != Precision::Rough || most <= think.grains,
            _ => false,
        };
        for register in [think.next].into_iter().chain(think.last) {
            keep(
                &mut key,
                register,
                if is_remembered { registers[register] } else { Held::Forgotten },
            );
        }
    }
    key.waiting.extend(bot.waiting.iter().map(|letter| letter.class));
    let can_be_sent = |class: u32| (class as usize) < model.chart().declared_events;
    while phase == Phase::Events && key.waiting.len() > ECHOES && can_be_sent(key.waiting[0]) {
        key.waiting.remove(0);
    }
    (key.phase, key.deferred) = (phase, bot.deferred.clone());
    store.steps += 30
        + 2 * (model.slots.len() + key.held.len())
        + model.timers.len()
        + terms.len() * terms.len();
    (key, bounds, stamps)
}

/// How far from 0 the numbers of `slot` are followed one by one.
fn reach(model: &Model, slot: &Slot, times: u32) -> f64 {
    let furthest = model.marks.of(slot.family).last().copied().unwrap_or_default();
    f64::from(((furthest + SMALL / 2.0) * f64::from(times)).ceil() as f32)
}

fn is_kept(model: &Model, slot: &Slot, number: f64, precision: Precision) -> bool {
    let is_small = slot.kind == Kind::Int && number.abs() <= SMALL;
    match precision {
        _ if slot.is_exact || !number.is_finite() => true,
        Precision::Exact(times) => number.abs() <= reach(model, slot, times),
        Precision::Rough | Precision::Merged => {
            is_small || model.marks.of(slot.family).contains(&number)
        }
    }
}

fn remembered(model: &Model, slot: &Slot, range: Range, precision: Precision) -> Range {
    match precision {
        _ if slot.is_exact || !range.has_numbers() => range,
        Precision::Rough => model.marks.rounded(slot.family, slot.kind, range),
        Precision::Merged => range,
        Precision::Exact(times) => {
            let (reach, all) = (reach(model, slot, times), slot.kind.finite());
            let low =
                if range.low < -reach { range.low.min(all.low) } else { range.low.min(reach) };
            let high =
                if range.high > reach { range.high.max(all.high) } else { range.high.max(-reach) };
            Range { low, high, ..range }
        }
    }
}
