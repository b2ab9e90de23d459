//! What passes between a connection's thread and the game's.

use std::sync::mpsc::Sender;

use crate::debug::Traps;
use crate::link::protocol::{Reply, View, Watched};
use crate::record::Recorder;
use crate::{Machine, Trace};

pub(super) struct Job {
    pub order: Order,
    pub answer: Sender<Answer>,
}

/// A request, with its slow part done.
pub(super) enum Order {
    Look { wants_recording: bool },
    Machines,
    Bots { crowd: usize, state: Option<String> },
    Watch(Option<Watched>),
    Arm { crowd: usize, traps: Traps },
    CountTransitions(bool),
    Run(Pace),
    Reload(Vec<(usize, Machine)>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pace {
    Running,
    Paused,
    OneTick,
}

pub(super) enum Answer {
    Reply(Reply),
    Machines(Vec<Machine>),
    /// A view whose machines, traces and recording are still to be written out.
    View(View, Vec<Machine>, Vec<Trace>, Option<Recorder>),
}

pub(super) fn no_such_crowd(crowd: usize) -> String {
    format!("the game has no crowd {crowd}")
}
