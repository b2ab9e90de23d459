//! Breakpoints by name, so that they outlive a reload.

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Inspect;
use crate::{BotId, Happening, Machine, Query, StateRole, TransitionId};

/// Where a [`Debugger`](super::Debugger) or a linked game is to pause. It is a part of the link's protocol.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breakpoint {
    at: Trigger,
    #[serde(default)]
    any_bot: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Trigger {
    Enter(String),
    Exit(String),
    /// The source's path, and the place among its drawn transitions.
    Transition(String, usize),
    When(String),
}

impl Breakpoint {
    /// Pauses when this happens to the watched bot.
    ///
    /// # Panics
    ///
    /// If `happening` names a state or a transition that `machine` does not have.
    pub fn at(machine: &Machine, happening: Happening) -> Breakpoint {
        let path = |state| machine.find(state).expect("a state of this machine").path.clone();
        let at = match happening {
            Happening::Entered(state) => Trigger::Enter(path(state)),
            Happening::Exited(state) => Trigger::Exit(path(state)),
            Happening::Fired(fired) => {
                let source = path(
                    machine.find_transition(fired).expect("a transition of this machine").source,
                );
                let place = drawn_from(machine, &source).take_while(|&id| id != fired).count();
                Trigger::Transition(source, place)
            }
        };
        Breakpoint { at, any_bot: false }
    }

    /// Pauses when this guard turns true for the watched bot.
    pub fn when(guard: impl Into<String>) -> Breakpoint {
        Breakpoint { at: Trigger::When(guard.into()), any_bot: false }
    }

    /// Lets every bot of the crowd count, and not only the watched one.
    #[must_use]
    pub fn any_bot(self, any_bot: bool) -> Breakpoint {
        Breakpoint { any_bot, ..self }
    }

    /// What it stands for in `machine`.
    fn resolve(&self, machine: &Machine) -> Result<Target, String> {
        let state = |path: &str| {
            let mut shown = machine.states().iter().filter(|state| state.role != StateRole::Hidden);
            let found = shown.find(|state| state.path == path).map(|state| state.id);
            found.ok_or_else(|| format!("`{}` has no state `{path:.200}`", machine.name()))
        };
        Ok(match &self.at {
            Trigger::Enter(path) => Target::Happening(Happening::Entered(state(path)?)),
            Trigger::Exit(path) => Target::Happening(Happening::Exited(state(path)?)),
            Trigger::Transition(path, place) => {
                let found = drawn_from(machine, path).nth(*place);
                let missing = || format!("`{path:.200}` has no transition at index {place}");
                Target::Happening(Happening::Fired(found.ok_or_else(missing)?))
            }
            Trigger::When(guard) => {
                Target::Query(machine.query(guard).map_err(|problems| problems.to_string())?)
            }
        })
    }
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.at {
            Trigger::Enter(path) => write!(f, "enter /{path}"),
            Trigger::Exit(path) => write!(f, "exit /{path}"),
            Trigger::Transition(path, index) => write!(f, "transition {} of /{path}", index + 1),
            Trigger::When(guard) => write!(f, "when {guard}"),
        }
    }
}

/// Breakpoints, with what they stand for in one machine.
pub(crate) struct Traps {
    pub machine: Machine,
    pub list: Vec<Breakpoint>,
    armed: Vec<Trap>,
}

struct Trap {
    index: usize,
    target: Target,
    /// The bots of which a guard is true already. It stops a bot only by turning true.
    holding: HashSet<BotId>,
}

enum Target {
    Happening(Happening),
    Query(Query),
}

impl Traps {
    /// Also says why some mean nothing in `machine`. Those are kept, since a reload may mend them.
    pub(crate) fn new(machine: &Machine, list: Vec<Breakpoint>) -> (Traps, Vec<String>) {
        let (mut armed, mut faults) = (Vec::new(), Vec::new());
        for (index, breakpoint) in list.iter().enumerate() {
            match breakpoint.resolve(machine) {
                Ok(target) => armed.push(Trap { index, target, holding: HashSet::new() }),
                Err(fault) => faults.push(fault),
            }
        }
        (Traps { machine: machine.clone(), list, armed }, faults)
    }

    /// Follows a reload. A guard that was in the old list too remembers of whom it was true.
    pub(crate) fn replace(&mut self, crowd: &dyn Inspect, list: Vec<Breakpoint>) {
        let old = std::mem::replace(self, Traps::new(crowd.machine(), list).0);
        self.prime(crowd);
        for trap in old.armed {
            let is_same = |new: &&mut Trap| self.list[new.index] == old.list[trap.index];
            if let Some(new) = self.armed.iter_mut().find(is_same) {
                new.holding = trap.holding;
            }
        }
    }

    /// Notes of whom the guards are true now.
    pub(crate) fn prime(&mut self, crowd: &dyn Inspect) {
        self.armed.iter_mut().for_each(|trap| drop(trap.caught(crowd)));
    }

    /// A bot that hit a breakpoint in the last tick, the watched one if it can be, with that one's index.
    pub(crate) fn spring(
        &mut self,
        crowd: &dyn Inspect,
        watched: Option<BotId>,
    ) -> Option<(BotId, usize)> {
        let mut hits = Vec::new();
        for trap in &mut self.armed {
            let any_bot = self.list[trap.index].any_bot;
            let bots = trap.caught(crowd).into_iter();
            let counted = bots.filter(|&bot| any_bot || Some(bot) == watched);
            hits.extend(counted.map(|bot| (bot, trap.index)));
        }
        hits.into_iter().min_by_key(|(bot, _)| Some(*bot) != watched)
    }

    /// Whether the crowd has to list the changes of all its bots.
    #[cfg(feature = "link")]
    pub(crate) fn needs_changes(&self) -> bool {
        let needs =
            |it: &Trap| matches!(it.target, Target::Happening(_)) && self.list[it.index].any_bot;
        self.armed.iter().any(needs)
    }
}

impl Trap {
    fn caught(&mut self, crowd: &dyn Inspect) -> Vec<BotId> {
        match &self.target {
            Target::Happening(sought) => {
                let changes = crowd.changes().iter().filter(|change| change.what == *sought);
                let traced = crowd.trace().filter(|trace| {
                    trace.steps.iter().any(|step| step.happenings.contains(sought))
                });
                changes.map(|change| change.bot).chain(traced.map(|trace| trace.bot)).collect()
            }
            Target::Query(query) => {
                let mut bots = crowd.matching(query);
                let before = std::mem::replace(&mut self.holding, bots.iter().copied().collect());
                bots.retain(|bot| !before.contains(bot));
                bots
            }
        }
    }
}

fn drawn_from<'a>(machine: &'a Machine, path: &'a str) -> impl Iterator<Item = TransitionId> + 'a {
    let drawn = machine.transitions().iter().filter(|transition| transition.is_drawn);
    drawn
        .filter(move |transition| machine.states()[transition.source.index()].path == path)
        .map(|transition| transition.id)
}
