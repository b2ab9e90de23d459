//! The short searches that `check` makes. What they cannot decide stays as it was.

use super::budget::Budget;
use super::concrete::{Director, follow_exactly};
use super::goal::{Goal, Rules};
use super::symbolic::{Explorer, Model, Precision, Progress};
use super::{Options, finish, search, write};
use crate::Machine;
use crate::base::clock;
use crate::compile::chart::StateIndex;
use crate::script::Script;

/// The steps of all searches of one check, and of one of them.
const STEPS: usize = 3_000_000;
const STEPS_OF_ONE: usize = 600_000;
/// A machine with more states and transitions is not searched.
const MOST_PARTS: usize = 1_000;

pub(crate) struct Inquiry<'m> {
    machine: &'m Machine,
    budget: Budget<'static>,
}

/// A state that a bot can come into and then never leave.
pub(crate) struct Trap {
    pub state: StateIndex,
    /// Whether that is so however it comes there.
    pub is_always: bool,
    pub script: Script,
}

impl<'m> Inquiry<'m> {
    pub(crate) fn new(machine: &'m Machine) -> Inquiry<'m> {
        let is_small =
            machine.chart().states.len() + machine.chart().transitions.len() <= MOST_PARTS;
        Inquiry { machine, budget: Budget::new(if is_small { STEPS } else { 0 }, None) }
    }

    /// Whether play is sure never to reach `goal`: with any params if it `tunes_params`, and else with their defaults.
    pub(crate) fn rules_out(&mut self, goal: &Goal, tunes_params: bool) -> bool {
        let model = self.model(goal, tunes_params);
        model.is_some_and(|model| {
            self.budget.within(STEPS_OF_ONE, |budget| search::is_impossible(&model, budget))
        })
    }

    /// Those of `states` in which a real bot has been trapped.
    pub(crate) fn traps(&mut self, states: &[StateIndex]) -> Vec<Trap> {
        let Some(model) = self.model(&Goal::Survey(states.to_vec(), false), false) else {
            return Vec::new();
        };
        let director = Director::new(self.machine, &model, false);
        // Chance and think phases could put a real bot on another way that goes through the same states.
        let has_phases = model
            .chart()
            .thinks
            .iter()
            .any(|it| it.formula.is_some() || it.interval > clock::span(director.dt));
        let explore = |precision| {
            let mut explorer = Explorer::new(&model, precision, STEPS_OF_ONE).with_edges();
            matches!(
                self.budget.within(STEPS_OF_ONE / 2, |budget| explorer.run(budget)),
                Progress::Exhausted
            )
            .then_some(explorer)
        };
        let Some(explorer) = [Precision::Exact(2), Precision::Rough].into_iter().find_map(explore)
        else {
            return Vec::new();
        };
        let trap = |&state: &StateIndex| {
            let (witness, is_always) = explorer.trap(state, &mut self.budget)?;
            (is_always || !(has_phases || witness.draws())).then_some(())?;
            let lines = self.budget.within(STEPS_OF_ONE, |budget| {
                follow_exactly(&director, &model, &witness, budget)
            })?;
            let note =
                format!("Leaves the bot in {} for good.", model.chart().state(state).label());
            Some(Trap { state, is_always, script: write("trap", finish(lines, director.dt, note)) })
        };
        states.iter().filter_map(trap).collect()
    }

    /// A game may write any variable, so one that the machine never writes is taken for an input.
    fn model(&mut self, goal: &Goal, tunes_params: bool) -> Option<Model> {
        let rules = Rules { tunes_params, sets_unwritten: true, ..Options::default().rules() };
        let model =
            (self.budget.left() > 0).then(|| Model::new(self.machine.chart(), goal, rules))?;
        self.budget.spend(model.steps).then_some(model)
    }
}
