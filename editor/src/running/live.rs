//! What a running game tells the editor.

use crate::workspace::normalize;
use botchart::debug::{Counts, Notes, Queue};
use botchart::{Crowd, Entity, Machine, StateId, Trace, Value};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How many of the watched bot's eventful ticks are remembered.
pub(super) const MAX_NOTES: usize = 1000;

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
    /// For the heat map.
    pub(crate) totals: Counts,
    /// The watched bot's last eventful ticks, up to the one that is shown. They are the game's ticks.
    pub(crate) notes: Vec<(u64, Arc<Notes>)>,
    /// For each of the watched bot's queries, the last tick on which it was asked, with its trace.
    pub(crate) asked: BTreeMap<(StateId, &'static str), (u64, Trace)>,
    /// The tokens that the watched bot holds or waits for.
    pub(crate) queues: Vec<Queue>,
    /// The watched bot, where a debugger tells.
    pub(crate) entity: Option<Entity>,
    /// What the game calls its entities.
    pub(crate) names: Arc<BTreeMap<Entity, String>>,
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
            totals: Counts::new(machine),
            notes: Vec::new(),
            asked: BTreeMap::new(),
            queues: Vec::new(),
            entity: None,
            names: Arc::default(),
        }
    }

    /// Takes in a crowd's last tick, and starts afresh after a reload.
    ///
    /// The crowd must `watch` a bot for its states to light up, and `observe` for transitions to be counted.
    pub fn record<G>(&mut self, crowd: &Crowd<G>) {
        self.follow(crowd.machine());
        self.counts = self.machine.states().iter().map(|state| crowd.count(state.id)).collect();
        self.totals.add_time(|state| self.counts[state.index()]);
        self.totals.add_changes(crowd.changes());
        self.show(crowd.trace());
    }

    /// Shows a tick of the watched bot, such as a recorded one, without counting it.
    pub fn show(&mut self, trace: Option<&Trace>) {
        let is_same_bot = self.trace.as_ref().map(|old| old.bot) == trace.map(|new| new.bot);
        let now = trace.map(|trace| self.tick_of(trace)).filter(|_| is_same_bot);
        self.notes.retain(|(tick, _)| now.is_some_and(|now| *tick < now));
        self.asked.retain(|_, (tick, _)| now.is_some_and(|now| *tick < now));
        trace.inspect(|trace| self.follow(&trace.machine));
        self.trace = trace.cloned();
        let notes = trace.and_then(|it| Some((self.tick_of(it), Arc::new(Notes::of(it)?))));
        self.notes.extend(notes);
        if let Some((tick, trace)) = trace.map(|trace| (self.tick_of(trace), trace)) {
            let queries = trace.queries().into_iter().map(|(state, name)| (state, name.as_str()));
            self.asked.extend(queries.map(|query| (query, (tick, trace.clone()))));
        }
        self.notes.drain(..self.notes.len().saturating_sub(MAX_NOTES));
    }

    /// The game's tick of a trace. A crowd that was restored may have counted more ticks than the run.
    pub(crate) fn tick_of(&self, trace: &Trace) -> u64 {
        self.first_tick.wrapping_add(trace.tick)
    }

    /// The watched bot's value of a param, if that does not come from the files.
    pub(crate) fn own_value(&self, param: &str) -> Option<Value> {
        let mut variables = self.trace.as_ref()?.variables().into_iter();
        let (variable, value) = variables.find(|(variable, _)| variable.name == param)?;
        (value != variable.default).then_some(value)
    }

    /// The path of the machine's main file.
    pub(crate) fn main_file(&self) -> PathBuf {
        normalize(&self.folder.join(main_name(&self.machine)))
    }

    /// A text of the engine's, with the game's names in place of entities such as `#12`.
    pub(crate) fn with_names(&self, text: &str) -> String {
        let mut parts = text.split('#');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| {
            let rest = part.trim_start_matches(|it: char| it.is_ascii_digit());
            let number = part[..part.len() - rest.len()].parse().ok();
            match number.and_then(|number| self.names.get(&Entity::new(number))) {
                Some(name) => text + name + rest,
                None => text + "#" + part,
            }
        })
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

/// The name of a machine's main file.
pub(crate) fn main_name(machine: &Machine) -> &str {
    machine.files().next().map_or("", |(name, _)| name)
}
