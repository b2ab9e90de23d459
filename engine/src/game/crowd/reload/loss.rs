//! What a reload or a restore could not keep.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// Something that bots had before a reload or in a snapshot, and that the new machine has no place for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// What sort of thing it is.
    pub kind: LossKind,
    /// Its name or path in the old machine.
    pub name: String,
    /// How many bots lost it; for an event, how many were dropped.
    pub count: usize,
}

/// What sort of thing a [`Loss`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LossKind {
    /// An active state is gone, or no longer fits among the others. The bots have left it.
    State,
    /// A running task was stopped, since its state or step is gone or its call was edited.
    Task,
    /// A variable is gone, or has another type.
    Variable,
    /// A variable held a value that its enum no longer has.
    Value,
    /// An event that was waiting is no longer declared, or a field of it no longer fits.
    Event,
}

#[derive(Default)]
pub(super) struct Losses(BTreeMap<(LossKind, String), usize>);

impl Losses {
    pub(super) fn add(&mut self, kind: LossKind, name: &str, count: usize) {
        if count > 0 {
            *self.0.entry((kind, name.to_owned())).or_default() += count;
        }
    }

    pub(super) fn list(self) -> Arc<[Loss]> {
        self.0.into_iter().map(|((kind, name), count)| Loss { kind, name, count }).collect()
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Loss { kind, name, count } = self;
        let bots = format_args!("{count} bot{}", if *count == 1 { "" } else { "s" });
        match kind {
            LossKind::State => write!(f, "{bots} had to leave the state `{name}`"),
            LossKind::Task => write!(f, "{bots} had to stop the task `{name}`"),
            LossKind::Variable => write!(f, "{bots} lost the variable `{name}`"),
            LossKind::Value => {
                write!(f, "{bots} lost the value of `{name}`, which its enum no longer has")
            }
            LossKind::Event => {
                write!(f, "the event `{name}` no longer fits, and {count} that waited were lost")
            }
        }
    }
}
