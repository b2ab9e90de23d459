//! Plays an example on a real bot, so that no flicker is reported that the runtime would not show.

use std::collections::BTreeSet;

use super::example::Example;
use crate::base::clock;
use crate::compile::chart::Transition;
use crate::tools::analysis::logic::{GaveUp, INSTANT, Logic};
use crate::{Bindings, BotId, Crowd, Happening, Machine, Role, Spawn, Value, Who};

/// A cycle flickers once it has gone round this often with the same variables,
const SAME_ROUNDS: usize = 3;
/// or this often while they change. A loop that counts to less is taken as meant.
const CHANGING_ROUNDS: usize = 200;

/// The game's conditions that are true.
type Game = BTreeSet<String>;

pub(super) struct Replay<'c> {
    machine: &'c Machine,
    /// Made when it is first needed.
    crowd: Option<Crowd<Game>>,
    game: Game,
}

impl<'c> Replay<'c> {
    pub(super) fn new(machine: &'c Machine) -> Replay<'c> {
        Replay { machine, crowd: None, game: Game::new() }
    }

    /// Whether every transition of `cycle` keeps firing.
    pub(super) fn keeps_cycling(
        &mut self,
        logic: &mut Logic<'_>,
        example: &Example<'_>,
        cycle: &[&Transition],
    ) -> Result<bool, GaveUp> {
        let (mut counts, mut rounds, mut idle, mut same) = (vec![0; cycle.len()], 0, 0, 0);
        let mut before = Vec::new();
        let machine = self.machine;
        self.play(logic, example, cycle, |crowd, bot, fired| {
            counts.iter_mut().zip(fired).for_each(|(count, fired)| *count += fired);
            idle += 1;
            if let Some(&least) = counts.iter().min().filter(|&&least| least > rounds) {
                let value = |variable: &crate::Variable| {
                    match crowd.get(bot, machine.var(&variable.name).ok()?).ok()? {
                        // A meter creeps on even in an instant.
                        Value::Float(level) if variable.role == Role::Meter => {
                            Some(Value::Float((level * 10.0).round()))
                        }
                        value => Some(value),
                    }
                };
                let now: Vec<Option<Value>> = machine.variables().iter().map(value).collect();
                same = if now == before { same + 1 } else { 1 };
                (rounds, idle, before) = (least, 0, now);
            }
            let flickers = same >= SAME_ROUNDS || rounds >= CHANGING_ROUNDS;
            (flickers || idle > cycle.len() + 1).then_some(flickers)
        })
    }

    pub(super) fn fires_at_once(
        &mut self,
        logic: &mut Logic<'_>,
        example: &Example<'_>,
        transition: &Transition,
    ) -> Result<bool, GaveUp> {
        self.play(logic, example, &[transition], |_, _, fired| Some(fired[0] > 0))
    }

    /// Ticks a bot until `judge`, which is told how often each of `watched` fired in the tick, has a verdict.
    fn play(
        &mut self,
        logic: &mut Logic<'_>,
        example: &Example<'_>,
        watched: &[&Transition],
        mut judge: impl FnMut(&Crowd<Game>, BotId, &[usize]) -> Option<bool>,
    ) -> Result<bool, GaveUp> {
        let (machine, chart) = (self.machine, logic.chart);
        let tick_cost = 50 + chart.states.len() / 16 + 2 * chart.variables.len();
        logic.spend(4 * tick_cost + chart.cells.len())?;
        let crowd = match &mut self.crowd {
            Some(crowd) => crowd,
            none => none.insert(Crowd::new(machine, &bindings(machine), 0).map_err(|_| GaveUp)?),
        };
        let true_answers = example.answers.iter().filter(|answer| *answer.1);
        self.game = true_answers.map(|answer| (*answer.0).to_owned()).collect();
        let values = example.values.iter();
        let spawn = values.fold(Spawn::new(), |spawn, (name, value)| spawn.set_named(name, *value));
        crowd.observe(true);
        let Ok(bot) = crowd.spawn(&mut self.game, &spawn.starting_in(example.states.clone()))
        else {
            return Ok(false);
        };
        // Entering a state has reset its meters.
        for meter in machine.variables().iter().filter(|variable| variable.role == Role::Meter) {
            if let (Some(&level), Ok(var)) =
                (example.values.get(meter.name.as_str()), machine.var(&meter.name))
            {
                crowd.set(bot, var, level).ok();
            }
        }
        let thinks = watched.iter().filter_map(|transition| chart.state(transition.source).think);
        let dt = thinks
            .map(|think| &chart.thinks[think])
            .map(|think| think.formula.map_or(clock::seconds(think.interval) as f32, |_| 1.0))
            .fold(INSTANT, f32::max);
        let verdict = loop {
            crowd.tick(&mut self.game, dt);
            let count = |transition: &&Transition| {
                crowd
                    .changes()
                    .iter()
                    .filter(|change| matches!(change.what, Happening::Fired(it) if it.index() == transition.id.index()))
                    .count()
            };
            let fired: Vec<usize> = watched.iter().map(count).collect();
            match (judge(crowd, bot, &fired), logic.spend(tick_cost + 16 * crowd.changes().len())) {
                (Some(verdict), _) => break Ok(verdict),
                (None, Err(gave_up)) => break Err(gave_up),
                (None, Ok(())) => {}
            }
        };
        crowd.remove(&mut self.game, bot).ok();
        verdict
    }
}

fn bindings(machine: &Machine) -> Bindings<Game> {
    let mut bindings = Bindings::idle(machine);
    for condition in machine.conditions() {
        let name = condition.name.clone();
        bindings = bindings
            .condition(&condition.name, move |game: &Game, _: Who, _: Vec<Value>| {
                game.contains(&name)
            });
    }
    bindings
}
