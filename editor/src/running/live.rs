//! What a running game tells the editor.

use crate::workspace::normalize;
use botchart::{Crowd, Happening, Machine, Trace, TransitionId};
use std::path::{Path, PathBuf};

/// How many of the watched bot's transitions and lost events are remembered.
const MAX_RECENT: usize = 32;

/// What the chart shows of the bots that run one machine.
///
/// Keep one, call [`Live::record`] after each tick, and give a clone to [`Editor::set_live`](crate::Editor::set_live).
#[derive(Clone)]
#[non_exhaustive]
pub struct Live {
    /// The machine that is running.
    pub machine: Machine,
    /// What the names of the machine's files are relative to. Empty for the working folder.
    pub folder: PathBuf,
    /// What to call the watched bot.
    pub bot: Option<String>,
    /// The watched bot's tick to show and to explain.
    pub trace: Option<Trace>,
    /// The game's tick on which the crowd was made. It is added to the crowd's own count wherever a tick is shown.
    pub first_tick: u64,
    /// How many bots are in each state, by the state's index.
    pub counts: Vec<usize>,
    /// The bot-ticks spent in each state, by its index.
    pub(crate) time: Vec<u64>,
    /// How often each transition has fired, by its index.
    pub(crate) fired: Vec<u64>,
    /// The watched bot's last transitions, each with its tick.
    pub(crate) recent: Vec<(u64, TransitionId)>,
    /// The last events that the watched bot did not take, each with its tick.
    pub(crate) unhandled: Vec<(u64, String)>,
}

impl Live {
    /// Nothing seen yet of this machine.
    pub fn new(machine: &Machine) -> Self {
        Self {
            machine: machine.clone(),
            folder: PathBuf::new(),
            bot: None,
            trace: None,
            first_tick: 0,
            counts: vec![0; machine.states().len()],
            time: vec![0; machine.states().len()],
            fired: vec![0; machine.transitions().len()],
            recent: Vec::new(),
            unhandled: Vec::new(),
        }
    }

    /// Takes in a crowd's last tick, and starts afresh after a reload.
    ///
    /// The crowd must `watch` a bot for its states to light up, and `observe` for transitions to be counted.
    pub fn record<G>(&mut self, crowd: &Crowd<G>) {
        self.follow(crowd.machine());
        self.counts = self.machine.states().iter().map(|state| crowd.count(state.id)).collect();
        self.time.iter_mut().zip(&self.counts).for_each(|(time, count)| *time += *count as u64);
        for change in crowd.changes() {
            if let Happening::Fired(transition) = change.what
                && let Some(fired) = self.machine.find_transition(transition)
            {
                self.fired[fired.id.index()] += 1;
            }
        }
        self.show(crowd.trace());
    }

    /// Shows a tick of the watched bot, such as a recorded one, without counting it.
    pub fn show(&mut self, trace: Option<&Trace>) {
        let is_same_bot = self.trace.as_ref().map(|old| old.bot) == trace.map(|new| new.bot);
        let keeps = |tick: u64| is_same_bot && trace.is_some_and(|trace| tick < trace.tick);
        self.recent.retain(|(tick, _)| keeps(*tick));
        self.unhandled.retain(|(tick, _)| keeps(*tick));
        self.trace = trace.cloned();
        let Some(trace) = trace else { return };
        self.follow(&trace.machine);
        self.trace = Some(trace.clone());
        for happening in trace.steps.iter().flat_map(|step| &step.happenings) {
            if let Happening::Fired(transition) = happening {
                self.recent.push((trace.tick, *transition));
            }
        }
        self.unhandled
            .extend(trace.unhandled().into_iter().map(|event| (trace.tick, event.to_owned())));
        self.recent.drain(..self.recent.len().saturating_sub(MAX_RECENT));
        self.unhandled.drain(..self.unhandled.len().saturating_sub(MAX_RECENT));
    }

    pub(crate) fn follow(&mut self, machine: &Machine) {
        if self.machine != *machine {
            *self = Self {
                folder: std::mem::take(&mut self.folder),
                bot: self.bot.take(),
                first_tick: self.first_tick,
                ..Self::new(machine)
            };
        }
    }
}

/// The name and the text under which a machine has read the file at `path`.
pub(crate) fn file_of<'a>(
    machine: &'a Machine,
    folder: &Path,
    path: &Path,
) -> Option<(&'a str, &'a str)> {
    machine.files().find(|(name, _)| normalize(&folder.join(name)) == path)
}
