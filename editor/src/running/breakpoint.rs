//! Where the designer wants the game to pause.

use crate::document::pointer;
use crate::running::file_of;
use botchart::json::Document;
use botchart::outline::{Outline, Pointer, entries, get, item, items, key};
use botchart::{Happening, Machine, Origin, debug};
use serde_json::Value;
use std::fmt;
use std::path::{Path, PathBuf};

/// A place where the designer wants the game to pause. It survives edits and reloads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Breakpoint {
    /// The file in which it was set: a machine, or a part of one.
    pub file: PathBuf,
    /// What to pause at.
    pub trigger: Trigger,
    /// Whether any bot counts, or only the watched one.
    pub any_bot: bool,
    /// The state's uid, or else its path.
    identity: String,
    /// The transition as it was written, by which it is found in a list that has changed.
    written: Value,
}

/// What a [`Breakpoint`] pauses at. A state is named by its path in the breakpoint's file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Trigger {
    /// The state is entered.
    Enter(String),
    /// The state is exited.
    Exit(String),
    /// The transition at this index of the state's list fires.
    Transition(String, usize),
    /// The expression becomes true. Ask it with `Machine::query` and `Crowd::matching`.
    Expression(String),
}

impl Breakpoint {
    /// A breakpoint for the watched bot.
    pub fn new(file: impl AsRef<Path>, trigger: Trigger) -> Self {
        let identity = trigger.state().unwrap_or_default().to_owned();
        Self {
            file: crate::workspace::normalize(file.as_ref()),
            trigger,
            any_bot: false,
            identity,
            written: Value::Null,
        }
    }

    /// Whether `machine`, whose files are named relative to `folder`, uses this breakpoint's file.
    pub fn applies_to(&self, machine: &Machine, folder: &Path) -> bool {
        file_of(machine, folder, &self.file).is_some()
    }

    /// What to look for in `Crowd::changes`. Ask again after a reload. An expression has none.
    pub fn happenings(&self, machine: &Machine, folder: &Path) -> Vec<Happening> {
        let place = file_of(machine, folder, &self.file).and_then(|(name, text)| {
            let document = Document::parse(name, text).ok()?.into_value();
            Some(Origin::new(name, &*self.pointer(&document, &Outline::new(&document))?))
        });
        let states = machine.states().iter().filter(|state| {
            place.is_some() && (place.as_ref() == Some(&state.origin) || place == state.root_of)
        });
        let states = states.filter(|state| state.role == botchart::StateRole::Drawn);
        let transitions = machine
            .transitions()
            .iter()
            .filter(|transition| place.as_ref() == Some(&transition.origin));
        match self.trigger {
            Trigger::Enter(_) => states.map(|state| Happening::Entered(state.id)).collect(),
            Trigger::Exit(_) => states.map(|state| Happening::Exited(state.id)).collect(),
            _ => transitions
                .filter(|transition| transition.is_drawn)
                .map(|transition| Happening::Fired(transition.id))
                .collect(),
        }
    }

    /// What it stands for in a running machine.
    pub(crate) fn look_up(&self, machine: &Machine, folder: &Path) -> Vec<debug::Breakpoint> {
        let found = match &self.trigger {
            Trigger::Expression(text) if self.applies_to(machine, folder) => {
                Vec::from_iter(machine.query(text).is_ok().then(|| debug::Breakpoint::when(text)))
            }
            _ => {
                let happenings = self.happenings(machine, folder).into_iter();
                happenings.map(|happening| debug::Breakpoint::at(machine, happening)).collect()
            }
        };
        found.into_iter().map(|found| found.any_bot(self.any_bot)).collect()
    }

    /// Where its state or transition is in a document.
    pub(crate) fn pointer(&self, document: &Value, outline: &Outline) -> Option<Pointer> {
        let by_path = outline.with_path(self.trigger.state()?);
        let state = &outline.states[outline.with_identity(&self.identity).or(by_path)?].pointer;
        let Trigger::Transition(_, index) = self.trigger else { return Some(state.clone()) };
        let list = items(&get(document, state)[key::TRANSITIONS]);
        let similarity = |place: &usize| {
            let shared =
                entries(&self.written).filter(|(key, value)| list[*place].get(key) == Some(value));
            (list[*place] == self.written, shared.count(), *place == index)
        };
        let best = (0..list.len())
            .max_by_key(similarity)
            .filter(|best| similarity(best) > (false, 0, false))?;
        Some(item(state, key::TRANSITIONS, best))
    }

    /// Notes what its state or transition is called in a document now.
    pub(crate) fn follow(&mut self, document: &Value, outline: &Outline) {
        let Some(at) = self.pointer(document, outline) else { return };
        let Some(state) = outline.state_around(&at) else { return };
        self.identity = state.identity().to_owned();
        match &mut self.trigger {
            Trigger::Enter(path) | Trigger::Exit(path) => path.clone_from(&state.path),
            Trigger::Transition(path, index) => {
                (*path, *index) = (
                    state.path.clone(),
                    pointer::as_transition(&at).map_or(*index, |(_, index)| index),
                );
                self.written = get(document, &at).clone();
            }
            Trigger::Expression(_) => {}
        }
    }
}

impl Trigger {
    fn state(&self) -> Option<&str> {
        match self {
            Self::Enter(path) | Self::Exit(path) | Self::Transition(path, _) => Some(path),
            Self::Expression(_) => None,
        }
    }
}

impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Enter(path) => write!(f, "enter /{path}"),
            Self::Exit(path) => write!(f, "exit /{path}"),
            Self::Transition(path, index) => write!(f, "transition {} of /{path}", index + 1),
            Self::Expression(text) => write!(f, "when {text}"),
        }
    }
}
