//! Where the bots of a machine spend their time.

use crate::{Change, Happening, Machine, StateId};

/// Totals for the bots of one machine, by the indices of its states and transitions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counts {
    /// The machine.
    pub machine: Machine,
    /// The bot-ticks spent in each state.
    pub time: Vec<u64>,
    /// How often each transition has fired.
    pub fired: Vec<u64>,
}

impl Counts {
    /// All zero.
    pub fn new(machine: &Machine) -> Counts {
        let (time, fired) = (vec![0; machine.states().len()], vec![0; machine.transitions().len()]);
        Counts { machine: machine.clone(), time, fired }
    }

    /// Adds a tick, after which `count` gives the bots in a state.
    pub fn add_time(&mut self, count: impl Fn(StateId) -> usize) {
        for (time, state) in self.time.iter_mut().zip(self.machine.states()) {
            *time += count(state.id) as u64;
        }
    }

    /// Adds the transitions among these changes.
    pub fn add_changes(&mut self, changes: &[Change]) {
        for change in changes {
            if let Happening::Fired(transition) = change.what
                && let Some(fired) = self.machine.find_transition(transition)
            {
                self.fired[fired.id.index()] += 1;
            }
        }
    }
}
