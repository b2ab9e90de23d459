//! Plays at random from snapshots of the bots that have done something new. Its numbers come from the edges of the guards.

use std::collections::HashSet;

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde_json::{Map, Value as Json};

use super::super::budget::Budget;
use super::super::numbers::Range;
use super::super::symbolic::{Model, Source};
use super::take::{Director, Sight, Take, as_value, number};
use crate::base::digest::mix;
use crate::compile::chart::{Op, Shape, StateIndex};
use crate::script::{Ending, Line, write_value};
use crate::{Entity, Role, Text, Type, Value};

/// How many snapshots are kept.
const SNAPSHOTS: usize = 2_000;
const LINES_OF_A_WALK: usize = 10;
const WAITS: [u32; 16] = [1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 6, 11, 31, 70, 210];
/// Entities from here up are the others, so that the bot can be any of those below.
const OTHERS: u64 = 100;

/// Something that a line can set.
enum Knob {
    /// With the marks of its family.
    Value {
        name: String,
        ty: Type,
        range: Option<Range>,
        marks: Vec<f64>,
    },
    List(usize),
    Peer,
    Holders(usize),
}

struct Snapshot {
    take: Take,
    /// The last of the lines that led to it.
    line: usize,
    visits: u32,
}

pub(crate) struct Wanderer<'w> {
    director: &'w Director<'w>,
    model: &'w Model,
    dice: SplitMix64,
    knobs: Vec<Knob>,
    params: Vec<Knob>,
    marks: Vec<f64>,
    /// The numbers that it chose last, so that two inputs can meet.
    recent: [f64; 4],
    /// Each with the index of the one before.
    lines: Vec<(Line, Option<usize>)>,
    snapshots: Vec<Snapshot>,
    seen: HashSet<u64>,
    /// It sets out from snapshots in these states more often.
    pub interests: Vec<StateIndex>,
    pub ticks: usize,
}

impl<'w> Wanderer<'w> {
    pub(crate) fn new(director: &'w Director<'w>, model: &'w Model) -> Wanderer<'w> {
        let (chart, mut marks) =
            (model.chart(), Vec::from_iter(model.marks.all().chain([0.0, 1.0])));
        marks.sort_by(f64::total_cmp);
        marks.dedup();
        let (mut knobs, mut params, mut asked) = (Vec::new(), Vec::new(), HashSet::new());
        for input in &model.inputs {
            if let Source::Variable(index) = input.source {
                let variable = &chart.variables[index];
                let marks = model.marks.of(model.marks.family(variable.place)).to_vec();
                let knob = Knob::Value {
                    name: variable.name.clone(),
                    ty: input.ty.clone(),
                    range: Some(input.range),
                    marks,
                };
                (if input.is_param { &mut params } else { &mut knobs }).push(knob);
            }
        }
        for op in model.ops() {
            let answer = |name: &String, ty: &Type| Knob::Value {
                name: name.clone(),
                ty: ty.clone(),
                range: None,
                marks: marks.clone(),
            };
            let (key, knob) = match *op {
                Op::Ask(index, _) => {
                    ((0, index), answer(&chart.conditions[index].name, &Type::Bool))
                }
                Op::Call(index, _) => (
                    (1, index),
                    answer(&chart.functions[index].name, &chart.functions[index].fields[0].1),
                ),
                Op::Peer(..) | Op::Exists(_) => ((2, 0), Knob::Peer),
                Op::Free(token, ..) | Op::Ticket(token, ..) => ((3, token), Knob::Holders(token)),
                _ => continue,
            };
            knobs.extend(asked.insert(key).then_some(knob));
        }
        knobs.extend((0..chart.lists.len()).map(Knob::List));
        let (dice, lines, snapshots, seen) =
            (SplitMix64::seed_from_u64(0), Vec::new(), Vec::new(), HashSet::new());
        Wanderer {
            director,
            model,
            dice,
            knobs,
            params,
            marks,
            recent: [0.0; 4],
            lines,
            snapshots,
            seen,
            interests: Vec::new(),
            ticks: 0,
        }
    }

    /// Plays until it sees something that `is_wanted`, and returns the lines that show it.
    pub(crate) fn run(
        &mut self,
        budget: &mut Budget,
        is_wanted: impl Fn(&Sight) -> bool,
    ) -> Option<Vec<Line>> {
        while budget.left() > 0 {
            let kept = self.lines.len();
            let (mut needed, mut found) = (kept, None);
            self.walk(budget, &is_wanted, &mut needed, &mut found);
            if let Some(last) = found {
                let way =
                    std::iter::successors(Some(&self.lines[last]), |it| Some(&self.lines[it.1?]));
                let mut lines: Vec<Line> = way.map(|it| it.0.clone()).collect();
                lines.reverse();
                return Some(lines);
            }
            self.lines.truncate(needed);
        }
        None
    }

    /// `needed` becomes the number of lines that snapshots need, and `found` the last line of a find.
    fn walk(
        &mut self,
        budget: &mut Budget,
        is_wanted: impl Fn(&Sight) -> bool,
        needed: &mut usize,
        found: &mut Option<usize>,
    ) -> Option<()> {
        let (mut take, mut last) = self.set_out(budget)?;
        if self.lines[last].1.is_none() && take.sights.iter().any(&is_wanted) {
            *found = Some(last);
            return None;
        }
        let (mut line, mut repeats) = (Line::default(), 0);
        for _ in 0..LINES_OF_A_WALK {
            line = if self.roll(8) == 0 && line.finish.is_empty() && line.ticks > 0 {
                line
            } else {
                self.line(&take)
            };
            // A counter may need the same event many times.
            repeats = if !line.send.is_empty() && self.roll(12) == 0 && repeats == 0 {
                self.pick(&WAITS) as usize
            } else {
                0
            };
            let send =
                line.send.iter().cycle().take(line.send.len() * (1 + repeats)).cloned().collect();
            self.lines.push((Line { ticks: 0, send, ..line.clone() }, Some(last)));
            last = self.lines.len() - 1;
            budget.spend(150);
            self.director.prepare(&mut take, &self.lines[last].0, budget)?;
            for _ in 0..line.ticks {
                self.director.tick(&mut take, budget)?;
                (self.lines[last].0.ticks, self.ticks) =
                    (self.lines[last].0.ticks + 1, self.ticks + 1);
                if take.sights.iter().any(&is_wanted) {
                    *found = Some(last);
                    self.keep_if_new(&take, last, budget);
                    return None;
                }
            }
            if self.keep_if_new(&take, last, budget) {
                *needed = self.lines.len();
            }
        }
        Some(())
    }

    fn set_out(&mut self, budget: &mut Budget) -> Option<(Take, usize)> {
        if !self.snapshots.is_empty() && self.roll(6) > 0 {
            let rivals = [(); 3].map(|()| self.roll(self.snapshots.len()));
            let chosen = rivals.into_iter().min_by_key(|&it| self.snapshots[it].visits)?;
            let chosen = self.interesting().unwrap_or(chosen);
            self.snapshots[chosen].visits += 1;
            budget.spend(300);
            return Some((self.snapshots[chosen].take.clone(), self.snapshots[chosen].line));
        }
        let mut first = Line {
            seed: Some(self.roll(10_000) as u64),
            entity: Some(self.roll(32) as u64),
            ..Line::default()
        };
        let (knobs, params, odds) = (
            std::mem::take(&mut self.knobs),
            std::mem::take(&mut self.params),
            self.pick(&[1, 2, 4, 16]),
        );
        for knob in knobs.iter().chain(&params) {
            if let Knob::Value { name, ty, range, marks } = knob
                && self.roll(odds) == 0
            {
                first.spawn.insert(name.clone(), self.value(ty, *range, marks));
            }
        }
        (self.knobs, self.params) = (knobs, params);
        let take = self.director.start(&mut first, budget)?;
        self.lines.push((first, None));
        Some((take, self.lines.len() - 1))
    }

    fn interesting(&mut self) -> Option<usize> {
        let interest = *self
            .interests
            .get(self.dice.next_u64() as usize % (1 + 3 * self.interests.len() / 2))?;
        let tries = [(); 24].map(|()| self.roll(self.snapshots.len()));
        tries
            .into_iter()
            .find(|&it| self.snapshots[it].take.bot.states().any(|state| state == interest))
    }

    /// What is new is a set of states, or how far one of the bot's own numbers has come between its marks.
    fn keep_if_new(&mut self, take: &Take, line: usize, budget: &mut Budget) -> bool {
        let model = self.model;
        let states = take.bot.states().filter(|state| model.cone.states[state.index()]);
        let mut digests = vec![states.fold(0, |digest, state| mix(digest, state.0.into()))];
        let own = model
            .chart()
            .variables
            .iter()
            .filter(|it| model.cone.has(it.place) && it.role != Role::Input);
        for (index, variable) in (1..).zip(own) {
            let stage = match take.bot.value(variable.place) {
                value @ (Value::Int(_) | Value::Float(_)) => {
                    let (marks, number) =
                        (model.marks.of(model.marks.family(variable.place)), number(value));
                    let above = marks.partition_point(|&mark| mark <= number);
                    let share = marks
                        .get(above.wrapping_sub(1))
                        .zip(marks.get(above))
                        .map(|(low, high)| (number - low) / (high - low));
                    above as u64 * 16 + share.map_or(0, |share| (share * 12.0).ceil() as u64)
                }
                Value::Bool(truth) => truth.into(),
                Value::Text(text) => text.0,
                Value::Entity(entity) => entity.0.min(1),
                _ => 0,
            };
            digests.push(mix(
                mix(if variable.role == Role::Param { 0 } else { digests[0] }, index),
                stage,
            ));
        }
        budget.spend(20 + 10 * digests.len());
        let is_new = digests.into_iter().filter(|&digest| self.seen.insert(digest)).count() > 0;
        if is_new {
            if self.snapshots.len() == SNAPSHOTS {
                let dropped = self.roll(SNAPSHOTS);
                self.snapshots.swap_remove(dropped);
            }
            budget.spend(300);
            self.snapshots.push(Snapshot { take: take.clone(), line, visits: 0 });
        }
        is_new
    }

    fn line(&mut self, take: &Take) -> Line {
        let (mut line, knobs) =
            (Line { ticks: self.pick(&WAITS), ..Line::default() }, std::mem::take(&mut self.knobs));
        for _ in 0..self.pick(&[0, 1, 1, 1, 2, 2, 3, 6]).min(2 * knobs.len()) {
            let knob = &knobs[self.roll(knobs.len())];
            self.turn(knob, &mut line);
        }
        self.knobs = knobs;
        if self.roll(3) == 0 {
            for (_, task) in take.bot.tasks() {
                let ending = self.pick(&[
                    None,
                    Some(Ending::Success),
                    Some(Ending::Success),
                    Some(Ending::Failure),
                ]);
                line.finish.extend(ending.map(|ending| (task, ending)));
            }
        }
        let (chart, events) = (self.model.chart(), &self.model.events);
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 2]).min(2 * events.len()) {
            let name = self.pick(events).0.as_str();
            let mut event = Map::from_iter([("event".to_owned(), name.into())]);
            event.extend(
                self.members(chart.event(name).map_or(&[], |event| &chart.events[event].fields)),
            );
            if self.roll(2) == 0 {
                event.entry("sender").or_insert(self.value(&Type::Entity, None, &[]));
            }
            line.send.push(if event.len() == 1 { name.into() } else { event.into() });
        }
        line
    }

    fn turn(&mut self, knob: &Knob, line: &mut Line) {
        let chart = self.model.chart();
        match knob {
            Knob::Value { name, ty, range, marks } => {
                _ = line.set.insert(name.clone(), self.value(ty, *range, marks))
            }
            Knob::List(list) => {
                let items = (0..self.pick(&[0, 1, 1, 2, 3, 5]))
                    .map(|_| Json::from(self.members(&chart.lists[*list].fields)));
                line.set.insert(chart.lists[*list].name.clone(), items.collect());
            }
            Knob::Peer => {
                let fields: Vec<_> =
                    chart.peers.iter().map(|peer| (peer.name.clone(), peer.ty.clone())).collect();
                let published = (self.roll(4) > 0).then(|| self.members(&fields));
                line.peers.insert((OTHERS + self.roll(2) as u64).to_string(), published);
            }
            Knob::Holders(token) => {
                let token = &chart.tokens[*token];
                let count = self.pick(&[0, token.count.min(64)]);
                line.holders
                    .insert(token.name.clone(), (2 * OTHERS..).take(count as usize).collect());
            }
        }
    }

    fn members(&mut self, fields: &[(String, Type)]) -> Map<String, Json> {
        fields.iter().map(|(name, ty)| (name.clone(), self.value(ty, None, &[]))).collect()
    }

    fn value(&mut self, ty: &Type, range: Option<Range>, marks: &[f64]) -> Json {
        write_value(match ty {
            Type::Bool => Value::Bool(self.roll(2) == 0),
            Type::Int | Type::Float => as_value(ty, self.number(ty, range, marks)),
            Type::Vec3 => Value::Vec3([0, 1, 2].map(|_| {
                if self.roll(2) == 0 { 0.0 } else { self.number(ty, None, marks) as f32 }
            })),
            Type::Entity => self
                .pick(&[
                    Entity::NONE,
                    Entity::new(OTHERS),
                    Entity::new(OTHERS),
                    Entity::new(OTHERS + 1),
                ])
                .into(),
            Type::Enum(of) => Value::Text(self.pick(&of.values)),
            Type::Text => {
                let plain = [Text::default(), Text::new("other")].map(Value::Text);
                let all: Vec<Value> = self.model.constants(Shape::Text).collect();
                self.pick(&[&plain[..], &all].concat())
            }
        })
    }

    fn number(&mut self, ty: &Type, range: Option<Range>, marks: &[f64]) -> f64 {
        let (place, has_own) =
            (self.dice.next_u64() as usize >> 8, marks.len() > 1 && self.roll(8) > 0);
        let (turn, marks) = (self.roll(12), if has_own { marks } else { &self.marks });
        // Most numbers in a game are not negative, and the marks are the same on both sides of 0.
        let index = if turn > 1 {
            marks.len() / 2 + place % marks.len().div_ceil(2)
        } else {
            place % marks.len()
        };
        let (mark, next) =
            (marks[index], marks.get(index + 1).copied().unwrap_or(marks[index] * 2.0 + 2.0));
        let (step, recent) = (
            if *ty == Type::Int { 1.0 } else { self.pick(&[0.01, 0.5, 1.0]) },
            self.recent[place % 4],
        );
        let number = self.pick(&[
            mark,
            mark,
            mark + step,
            mark - step,
            mark.midpoint(next),
            mark.midpoint(next),
            next,
            recent,
            recent + mark,
            recent - step,
        ]);
        self.recent.rotate_left(1);
        self.recent[0] = number.clamp(-1e9, 1e9);
        let range = range.filter(|range| range.has_numbers()).unwrap_or(Range::new(-1e30, 1e30));
        (if *ty == Type::Int { number.round() } else { number }).clamp(range.low, range.high)
    }

    fn roll(&mut self, sides: usize) -> usize {
        (self.dice.next_u64() % sides as u64) as usize
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.roll(all.len())]
    }
}
