//! One bot, played line by line within the assumptions.

use super::super::budget::Budget;
use super::super::symbolic::{Evaluator, Model, Reads, slider};
use crate::compile::chart::{StateIndex, TransitionIndex};
use crate::script::{Line, Rehearsal, write_value};
use crate::{Happening, Machine, Role, Type, Value};

/// What the real runtime costs, in steps.
const SPAWN: usize = 1_500;
const CHANGE: usize = 60;
const TICK: usize = 40;

/// Something that a real bot is seen to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sight {
    /// It breaks the rule with this index.
    Breach(usize),
    Entered(StateIndex),
    Fired(TransitionIndex),
}

/// What all takes of a machine share.
pub(crate) struct Director<'d> {
    pub machine: &'d Machine,
    pub dt: f32,
    assumptions: Vec<(Evaluator, Reads)>,
    /// Whether entries and transitions are seen, and not only rules.
    observes: bool,
    pub steps_of_tick: usize,
}

#[derive(Clone)]
pub(super) struct Take {
    pub bot: Rehearsal,
    /// Of the spawn or the last tick.
    pub sights: Vec<Sight>,
}

impl<'d> Director<'d> {
    /// `model` is any of the machine's.
    pub(crate) fn new(machine: &'d Machine, model: &Model, observes: bool) -> Director<'d> {
        let (program, chart) = (machine.program(), machine.chart());
        let assumptions = chart
            .assumptions
            .iter()
            .zip(&model.assumptions)
            .map(|(&id, it)| (program.evaluator(id), it.1));
        let steps_of_tick = TICK
            + 15 * (chart.rules.len() + chart.assumptions.len())
            + program.code.instructions.len().min(4_000) / 16;
        Director {
            machine,
            dt: model.dt_seconds,
            assumptions: assumptions.collect(),
            observes,
            steps_of_tick,
        }
    }

    /// Spawns a bot as the first line says, after adding what keeps its inputs within their `min` and `max`.
    pub(super) fn start(&self, first: &mut Line, budget: &mut Budget) -> Option<Take> {
        for input in self.machine.variables().iter().filter(|variable| variable.role == Role::Input)
        {
            let (Some(range), default) = (slider(input), number(input.default)) else { continue };
            if !range.has(default) && range.has_numbers() {
                let nearest = default.clamp(range.low, range.high);
                first.spawn.entry(&input.name).or_insert(write_value(as_value(&input.ty, nearest)));
            }
        }
        budget.spend(SPAWN + 4 * self.steps_of_tick + CHANGE * first.spawn.len());
        let mut take =
            Take { bot: Rehearsal::new(self.machine, first, self.observes)?, sights: Vec::new() };
        self.look(&mut take);
        self.is_fair(&mut take, |reads| !reads.bot).then_some(take)
    }

    /// Does all that `line` says but its ticks. `None` if it cannot be done.
    pub(super) fn prepare(&self, take: &mut Take, line: &Line, budget: &mut Budget) -> Option<()> {
        budget.spend(
            CHANGE
                * (1 + line.set.len()
                    + line.send.len()
                    + 3 * (line.finish.len() + line.peers.len() + line.holders.len())),
        );
        take.bot.prepare(line)
    }

    /// `None` if the assumptions rule this tick out, or no steps are left.
    pub(super) fn tick(&self, take: &mut Take, budget: &mut Budget) -> Option<()> {
        (budget.spend(self.steps_of_tick) && self.is_fair(take, |_| true)).then_some(())?;
        take.bot.tick(self.dt);
        self.look(take);
        self.is_fair(take, |reads| !reads.game).then_some(())
    }

    /// Plays `lines`, of which the first only spawns, until `stops` says so. Returns them up to there.
    pub(crate) fn play(
        &self,
        mut lines: Vec<Line>,
        budget: &mut Budget,
        mut stops: impl FnMut(&[Sight]) -> bool,
    ) -> Option<Vec<Line>> {
        let mut take = self.start(lines.first_mut()?, budget)?;
        if stops(&take.sights) {
            lines.truncate(1);
            return Some(lines);
        }
        for index in 1..lines.len() {
            self.prepare(&mut take, &lines[index], budget)?;
            for tick in 1..=lines[index].ticks {
                self.tick(&mut take, budget)?;
                if stops(&take.sights) {
                    lines[index].ticks = tick;
                    lines.truncate(index + 1);
                    return Some(lines);
                }
            }
        }
        None
    }

    fn is_fair(&self, take: &mut Take, applies: impl Fn(Reads) -> bool) -> bool {
        self.assumptions.iter().filter(|it| applies(it.1)).all(|it| take.bot.holds(&it.0))
    }

    fn look(&self, Take { bot, sights }: &mut Take) {
        let (rules, catalog) = (&self.machine.chart().rules, self.machine.catalog());
        sights.clear();
        for name in bot.faults().iter().filter_map(|fault| fault.rule.as_ref()) {
            sights.extend(rules.iter().position(|rule| rule.name == *name).map(Sight::Breach));
        }
        sights.extend(bot.changes().iter().filter_map(|change| match change.what {
            Happening::Entered(state) => catalog.find(state).map(Sight::Entered),
            Happening::Fired(transition) => catalog.find_transition(transition).map(Sight::Fired),
            _ => None,
        }));
    }
}

/// An int or a float as a number, and anything else as 0.
pub(super) fn number(value: Value) -> f64 {
    match value {
        Value::Int(number) => number.into(),
        Value::Float(number) => number.into(),
        _ => 0.0,
    }
}

pub(super) fn as_value(ty: &Type, number: f64) -> Value {
    if *ty == Type::Int { Value::Int(number as i32) } else { Value::Float(number as f32) }
}
