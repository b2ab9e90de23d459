//! Breakpoints by name, so that they outlive a reload.

use serde::{Deserialize, Serialize};

use crate::{Happening, Machine, StateRole, TransitionId};

/// Where a linked game is to pause, for [`Client::set_breakpoints`](super::Client::set_breakpoints).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breakpoint {
    at: Trigger,
    #[serde(default)]
    pub(super) any_bot: bool,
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
    pub(super) fn resolve(&self, machine: &Machine) -> Result<Target, String> {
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

pub(super) enum Target {
    Happening(Happening),
    Query(crate::Query),
}

fn drawn_from<'a>(machine: &'a Machine, path: &'a str) -> impl Iterator<Item = TransitionId> + 'a {
    let drawn = machine.transitions().iter().filter(|transition| transition.is_drawn);
    drawn
        .filter(move |transition| machine.states()[transition.source.index()].path == path)
        .map(|transition| transition.id)
}
