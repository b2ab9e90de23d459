//! Turns a way through the nodes into values and waits that a script can hold.

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde_json::{Map, Value as Json};

use super::super::budget::Budget;
use super::super::numbers::{Definition, Kind, Relation, Stamp, Store, Term};
use super::model::{Datum, Held, Model, SELF, Source, is_name, kind_of, parts, state_register};
use super::node::{Key, Phase};
use super::path::Deed;
use super::turn::{Trail, Turn};
use crate::compile::chart::{Raw, Shape, StateIndex};
use crate::script::{Call, Ending, Line, write_value};
use crate::{Entity, Text, Value};

/// The end of the step with that index, plus so many ticks.
type Moment = (usize, i64);

/// The spawn, or one tick or a run of equal ones.
#[derive(Default)]
pub(crate) struct Step {
    pub line: Line,
    /// The tasks that end, by their states. A script names them by their arguments, which only a real bot has.
    pub endings: Vec<(StateIndex, Ending)>,
    /// Whether something has to make the bot settle first.
    pub nudges: bool,
    /// Those of the states that matter which the bot is in afterwards. The goal may be reached before the last tick is over.
    pub states: Option<Vec<StateIndex>>,
}

#[derive(Default)]
struct Stretch {
    deeds: Vec<Deed>,
    states: Option<Vec<StateIndex>>,
    repeats: bool,
    ticks: i64,
}

/// All turns of a way, joined into one set of constraints. Those that contradict the rest are left out, and playing it will tell.
#[derive(Default)]
pub(crate) struct Witness {
    store: Store,
    stretches: Vec<Stretch>,
    /// Whether nothing was left out.
    pub is_faithful: bool,
}

/// What joining the turns keeps track of.
#[derive(Default)]
struct Seams {
    /// By register.
    values: BTreeMap<usize, Term>,
    times: BTreeMap<usize, Moment>,
    /// The first is at least so many ticks after the second.
    gaps: Vec<(Moment, Moment, i64)>,
    /// The seconds between two moments have that relation with a term.
    spans: Vec<(Moment, Moment, Relation, Term)>,
}

impl Witness {
    pub(super) fn new<'m>(
        model: &Model,
        turns: impl Iterator<Item = (Turn<'m>, &'m Key, &'m Trail, bool)>,
        budget: &mut Budget,
    ) -> Witness {
        let (mut witness, mut seams) =
            (Witness { is_faithful: true, ..Witness::default() }, Seams::default());
        for (mut turn, key, trail, repeats) in turns {
            (turn.bot.path.trail, turn.bot.path.deeds) = (trail.to_vec(), Some(Vec::new()));
            let next = turn.follow().ok().flatten();
            budget.spend(3 * turn.bot.path.store.steps);
            if key.phase != Phase::Events {
                witness.stretches.push(Stretch { repeats, ticks: 1, ..Stretch::default() });
            }
            let is_active = |state: &StateIndex| {
                turn.bot.registers[state_register(*state)] == Held::Value(Term::Known(1))
            };
            let states = model
                .chart()
                .states
                .iter()
                .map(|it| it.id)
                .filter(|it| model.cone.states[it.index()]);
            let states = (next != Some(Phase::Events)).then(|| states.filter(is_active).collect());
            witness.join(model, &mut turn, key, &mut seams, states);
        }
        let ends = witness.schedule(&seams.gaps);
        for (now, since, relation, term) in seams.spans {
            let ticks = ends[now.0] + now.1 - ends[since.0] - since.1;
            let seconds = crate::base::clock::seconds(ticks.saturating_mul(model.dt)) as f32;
            witness.assume(Term::Known(seconds.to_bits()), relation, term, Kind::Float);
        }
        witness.tell_questions_apart();
        budget.spend(std::mem::take(&mut witness.store.steps));
        witness
    }

    pub(crate) fn ticks(&self) -> usize {
        self.stretches.iter().map(|stretch| stretch.ticks as usize).sum()
    }

    /// Whether it asks anything of chance.
    pub(crate) fn draws(&self) -> bool {
        self.deeds().any(|deed| matches!(deed, Deed::Draws(..)))
    }

    /// Where a random stream starts whose first numbers are those that the way needs, or as many of them as can be found.
    pub(crate) fn stream(&self, budget: &mut Budget) -> u64 {
        let (mut best, wanted) = ((0, 0), self.wanted_draws());
        for start in 0.. {
            let fits = |((bounds, kind, term), drawn): (&([u32; 2], Kind, Term), u32)| {
                self.store
                    .range(*term, *kind)
                    .has(kind.number(drawn_between(*bounds, *kind, drawn)))
            };
            let count = wanted.iter().zip(numbers(start)).take_while(|&it| fits(it)).count();
            best = if count > best.0 { (count, start) } else { best };
            if count == wanted.len() || !budget.spend(3 * (1 + count)) {
                break;
            }
        }
        best.1
    }

    /// Chooses all values, for the bot that is `entity` and whose random stream starts at `stream`.
    pub(crate) fn steps(
        &self,
        model: &Model,
        entity: u64,
        stream: u64,
        budget: &mut Budget,
    ) -> Vec<Step> {
        let mut writer = Writer {
            model,
            entity,
            store: Store::default(),
            numbers: BTreeMap::new(),
            said: BTreeMap::new(),
        };
        writer.store.copy(&self.store);
        for (&(bounds, kind, term), drawn) in self.wanted_draws().iter().zip(numbers(stream)) {
            let drawn = Term::Known(drawn_between(bounds, kind, drawn));
            if writer.store.assume(term, Relation::EQUAL, drawn, kind).is_err() {
                break;
            }
        }
        let steps = self
            .stretches
            .iter()
            .enumerate()
            .map(|(index, stretch)| writer.step(stretch, index == 0))
            .collect();
        budget.spend(writer.store.steps + 40 * self.deeds().count());
        steps
    }

    fn deeds(&self) -> impl Iterator<Item = &Deed> {
        self.stretches.iter().flat_map(|stretch| &stretch.deeds)
    }

    /// The first draws, as far as their bounds are known.
    fn wanted_draws(&self) -> Vec<([u32; 2], Kind, Term)> {
        let draws = self.deeds().filter_map(|deed| {
            if let Deed::Draws(terms, kind) = *deed { Some((terms, kind)) } else { None }
        });
        let known = |([low, high, drawn], kind): ([Term; 3], Kind)| match [low, high]
            .map(|it| self.store.plain(it))
        {
            [Term::Known(low), Term::Known(high)] => Some(([low, high], kind, drawn)),
            _ => None,
        };
        draws.map_while(known).collect()
    }

    fn assume(&mut self, a: Term, relation: Relation, b: Term, kind: Kind) {
        self.is_faithful &= self.store.assume(a, relation, b, kind).is_ok();
    }

    fn join(
        &mut self,
        model: &Model,
        turn: &mut Turn,
        key: &Key,
        seams: &mut Seams,
        states: Option<Vec<StateIndex>>,
    ) {
        let mut carried = BTreeMap::new();
        for register in key.unknowns.iter().map(|&slot| model.slots[slot as usize].register) {
            if let (Held::Value(Term::Unknown(id)), Some(&term)) =
                (turn.registers[register], seams.values.get(&register))
            {
                carried.insert(id as usize, term);
            }
        }
        let mut terms: Vec<Term> = Vec::new();
        let translate = |terms: &[Term], term: Term| {
            if let Term::Unknown(id) = term { terms[id as usize] } else { term }
        };
        for (id, definition) in turn.bot.path.store.definitions().enumerate() {
            terms.push(match definition {
                _ if let Some(&term) = carried.get(&id) => term,
                Definition::Free(kind, range) => self.store.fresh(kind, range),
                Definition::Computed(operation, a, b) => {
                    self.store.compute(operation, translate(&terms, a), translate(&terms, b))
                }
            });
        }
        let term = |it: Term| translate(&terms, it);
        let datum = |it: Datum| Datum { parts: it.parts.map(term), ..it };
        let data = |all: Vec<Datum>| all.into_iter().map(datum).collect();
        let (step, passed) = (self.stretches.len() - 1, i64::from(key.phase == Phase::Tick));
        let starts: Vec<_> = key
            .clocks
            .iter()
            .map(|&timer| seams.times.get(&model.timers[timer as usize].register).copied())
            .collect();
        let moment = |Stamp { clock, more }: Stamp| match (clock as usize)
            .checked_sub(1)
            .and_then(|index| starts[index])
        {
            Some((step, ticks)) => (step, ticks + passed - i64::from(more)),
            None => (step, -i64::from(more)),
        };
        // A turn that repeats has to be open on its first tick and on its last.
        let nows = [Some((step, 0)), self.stretches[step].repeats.then(|| (step - 1, 1))];
        for deed in turn.bot.path.deeds.take().unwrap_or_default() {
            let deed = match deed {
                Deed::Gives(source, args, value) => Deed::Gives(source, data(args), datum(value)),
                Deed::Sends(name, fields, sender) => Deed::Sends(name, data(fields), datum(sender)),
                Deed::Offers(query, fields, count) => {
                    Deed::Offers(query, data(fields), term(count))
                }
                Deed::Draws(terms, kind) => Deed::Draws(terms.map(term), kind),
                Deed::Finishes(..) | Deed::Nudges => deed,
                Deed::Assumes(a, relation, b, kind) => {
                    self.assume(term(a), relation, term(b), kind);
                    continue;
                }
                Deed::Waits(stamp, ticks, is_as_old) => {
                    let gap = |now| {
                        if is_as_old {
                            (now, moment(stamp), ticks)
                        } else {
                            (moment(stamp), now, 1 - ticks)
                        }
                    };
                    seams.gaps.extend(nows.into_iter().flatten().map(gap));
                    continue;
                }
                Deed::Measures(stamp, seconds) | Deed::Awaits(stamp, seconds) => {
                    let relation = if matches!(deed, Deed::Awaits(..)) {
                        Relation::LESS
                    } else {
                        Relation::EQUAL
                    };
                    seams.spans.push(((step, 0), moment(stamp), relation, term(seconds)));
                    continue;
                }
            };
            self.stretches[step].deeds.push(deed);
        }
        self.stretches[step].states = states;
        for register in model
            .slots
            .iter()
            .map(|it| it.register)
            .chain(model.timers.iter().map(|it| it.register))
        {
            match turn.bot.registers[register] {
                Held::Value(value) => _ = seams.values.insert(register, term(value)),
                Held::Time(stamp) => _ = seams.times.insert(register, moment(stamp)),
                _ => {}
            }
        }
    }

    /// Gives each stretch the fewest ticks that keep the gaps, or else one. Returns when each ends.
    fn schedule(&mut self, gaps: &[(Moment, Moment, i64)]) -> Vec<i64> {
        let mut gaps = gaps.to_vec();
        for (step, stretch) in self.stretches.iter().enumerate().skip(1) {
            gaps.push(((step, 0), (step - 1, 0), 1));
            gaps.extend((!stretch.repeats).then_some(((step - 1, 0), (step, 0), -1)));
        }
        gaps.sort_by_key(|gap| gap.0.0.max(gap.1.0));
        let plain: Vec<i64> = (0..self.stretches.len() as i64).collect();
        let mut ends = plain.clone();
        for _ in 0..4 + 2 * self.stretches.iter().filter(|it| it.repeats).count().min(100) {
            let mut has_moved = false;
            for &((late, more), (early, less), ticks) in gaps.iter().chain(gaps.iter().rev()) {
                let earliest = ends[early] + less + ticks - more;
                has_moved |= earliest > ends[late];
                ends[late] = ends[late].max(earliest);
            }
            self.store.steps += gaps.len();
            if !has_moved {
                self.stretches
                    .iter_mut()
                    .skip(1)
                    .zip(ends.windows(2))
                    .for_each(|(it, pair)| it.ticks = pair[1] - pair[0]);
                return ends;
            }
        }
        self.is_faithful = false;
        plain
    }

    /// Two questions of one tick need different arguments, or else the same answer.
    fn tell_questions_apart(&mut self) {
        let mut pairs = Vec::new();
        for stretch in &self.stretches {
            for (index, first) in stretch.deeds.iter().enumerate() {
                for second in &stretch.deeds[..index] {
                    if let (Deed::Gives(source, a, x), Deed::Gives(other, b, y)) = (first, second)
                        && source == other
                    {
                        let differ = a.iter().zip(b).find(|(a, b)| a != b).map(|(a, b)| (*a, *b));
                        pairs.push((differ, *x, *y));
                    }
                }
            }
        }
        for (differ, x, y) in pairs {
            let is_apart = differ.is_some_and(|(a, b)| {
                self.store
                    .assume(a.parts[0], Relation::UNEQUAL, b.parts[0], kind_of(a.shape))
                    .is_ok()
            });
            for part in (0..parts(x.shape)).filter(|_| !is_apart) {
                self.store
                    .assume(x.parts[part], Relation::EQUAL, y.parts[part], kind_of(x.shape))
                    .ok();
            }
        }
    }
}

/// The top 32 bits of each number of a bot's stream.
fn numbers(start: u64) -> impl Iterator<Item = u32> {
    let mut stream = SplitMix64::seed_from_u64(start);
    std::iter::repeat_with(move || (stream.next_u64() >> 32) as u32)
}

fn drawn_between([low, high]: [u32; 2], kind: Kind, drawn: u32) -> u32 {
    crate::run::between(if kind == Kind::Int { Shape::Int } else { Shape::Float }, low, high, drawn)
        .0[0]
}

/// Chooses values, and writes those that change.
struct Writer<'w> {
    model: &'w Model,
    entity: u64,
    store: Store,
    /// The last value of each source.
    numbers: BTreeMap<Source, [f64; 3]>,
    /// What the script last said of each name.
    said: BTreeMap<String, Map<String, Json>>,
}

impl Writer<'_> {
    fn step(&mut self, stretch: &Stretch, is_spawn: bool) -> Step {
        let (chart, mut step) =
            (self.model.chart(), Step { states: stretch.states.clone(), ..Step::default() });
        let mut told: BTreeMap<&str, Map<String, Json>> = BTreeMap::new();
        for deed in &stretch.deeds {
            match *deed {
                Deed::Gives(source, ref args, value) => {
                    let args: Vec<Value> =
                        args.iter().map(|&arg| self.value(arg, &mut [0.0; 3])).collect();
                    let mut numbers =
                        self.numbers.get(&source).copied().unwrap_or_else(|| self.default(source));
                    let value = write_value(self.value(value, &mut numbers));
                    self.numbers.insert(source, numbers);
                    let name = match source {
                        Source::Variable(index) => &chart.variables[index].name,
                        Source::Condition(index) => &chart.conditions[index].name,
                        Source::Function(index) => &chart.functions[index].name,
                        _ => {
                            self.write_peer(&mut step.line, source, &args, value);
                            continue;
                        }
                    };
                    let answers = told.entry(name).or_default();
                    if *answers.entry(name).or_insert(value.clone()) != value {
                        answers.insert(Call { name: name.clone(), args }.to_string(), value);
                    }
                }
                Deed::Offers(query, ref fields, count) => {
                    let list = &chart.lists[chart.queries[query].list];
                    let item = self.members(list.fields.iter().map(|it| &it.0), fields);
                    let copies = if fields.is_empty() {
                        0
                    } else {
                        self.store.choose(count, Kind::Int, 1.0) as usize
                    };
                    let items = told
                        .entry(&list.name)
                        .or_default()
                        .entry(&list.name)
                        .or_insert(Json::Array(Vec::new()));
                    if let Some(items) =
                        items.as_array_mut().filter(|items| !items.contains(&item.clone().into()))
                    {
                        items.extend(std::iter::repeat_n(item.into(), copies));
                    }
                }
                Deed::Sends(name, ref fields, sender) => {
                    let declared = chart
                        .event(name.as_str())
                        .map_or(&[][..], |event| &chart.events[event].fields);
                    let mut event = Map::from_iter([("event".to_owned(), name.as_str().into())]);
                    event.extend(self.members(declared.iter().map(|it| &it.0), fields));
                    if let sender @ Json::Number(_) = write_value(self.value(sender, &mut [0.0; 3]))
                    {
                        event.entry("sender").or_insert(sender);
                    }
                    step.line.send.push(if event.len() == 1 {
                        name.as_str().into()
                    } else {
                        event.into()
                    });
                }
                Deed::Finishes(site, succeeds) => step.endings.push((
                    chart.task_sites[site].state,
                    if succeeds { Ending::Success } else { Ending::Failure },
                )),
                Deed::Nudges => step.nudges = true,
                _ => {}
            }
        }
        for (name, answers) in told {
            if self.said.insert(name.to_owned(), answers.clone()).as_ref() != Some(&answers) {
                (if is_spawn { &mut step.line.spawn } else { &mut step.line.set }).extend(answers);
            }
        }
        step.line.ticks =
            if is_spawn { 0 } else { u32::try_from(stretch.ticks).unwrap_or(u32::MAX) };
        step
    }

    fn write_peer(&self, line: &mut Line, source: Source, args: &[Value], value: Json) {
        let Some(Value::Entity(entity)) = args.first() else { return };
        let Some(number) = entity.get().filter(|&number| number != self.entity) else { return };
        match source {
            Source::Exists => {
                _ = line.peers.insert(number.to_string(), (value == true).then(Map::new))
            }
            Source::Peer(index) => {
                let published =
                    line.peers.entry(number.to_string()).or_default().get_or_insert_default();
                published.insert(self.model.chart().peers[index].name.clone(), value);
            }
            _ => {}
        }
    }

    fn members<'n>(
        &mut self,
        names: impl Iterator<Item = &'n String>,
        data: &[Datum],
    ) -> Map<String, Json> {
        names
            .zip(data)
            .map(|(name, &datum)| (name.clone(), write_value(self.value(datum, &mut [0.0; 3]))))
            .collect()
    }

    fn default(&self, source: Source) -> [f64; 3] {
        let Source::Variable(index) = source else { return [0.0; 3] };
        let variable = &self.model.chart().variables[index];
        let Datum { shape, parts } =
            self.model.constant(variable.place.shape, variable.default.into());
        parts.map(|term| self.store.range(term, kind_of(shape)).low)
    }

    /// Chooses a value as near to `numbers` as it can, and leaves it there.
    fn value(&mut self, Datum { shape, parts: terms }: Datum, numbers: &mut [f64; 3]) -> Value {
        let kind = kind_of(shape);
        (0..parts(shape))
            .for_each(|part| numbers[part] = self.store.choose(terms[part], kind, numbers[part]));
        let number = kind.bits(numbers[0]);
        match self.model.names.get(number as usize) {
            _ if !is_name(shape) => Raw(numbers.map(|it| kind.bits(it))).value(shape),
            Some(&(of, wide)) if of == shape || wide == 0 => Raw::wide(wide).value(shape),
            _ if shape == Shape::Text => Value::Text(Text::new(&format!("other_{number}"))),
            _ if number == SELF => Entity::new(self.entity).into(),
            _ => {
                Entity::new(if u64::from(number) == self.entity { 0 } else { number.into() }).into()
            }
        }
    }
}
