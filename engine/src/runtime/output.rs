//! What the bots of a block ask of the world in one tick. The crowd empties it before the game sees the block again.

use super::{Address, Queues, Running};
use crate::digest::NumberMap;
use crate::game::Serial;
use crate::program::Letter;
use crate::reuse::bytes_of;
use crate::{Happening, Value};

#[derive(Debug, Default)]
pub(crate) struct Output {
    /// False only if all the rest is empty.
    pub is_used: bool,
    /// By lane, and in order for each.
    pub commands: Vec<(u32, Command)>,
    pub arguments: Vec<Value>,
    /// The tasks that run after the tick. They do not count towards `is_used`.
    pub running: Running,
    /// Each with its lane and its index, by which they are sorted without allocating.
    pub messages: Vec<([usize; 2], Address, Letter)>,
    pub faults: Vec<(usize, String)>,
    /// The lanes and the causes of the faults that must not repeat.
    pub noted: NumberMap<(usize, u64), ()>,
    /// Of the lanes that are observed or watched.
    pub happenings: Vec<(usize, Happening)>,
    /// Of the watched lane.
    #[cfg(feature = "debug")]
    pub record: super::Record,
}

/// A call of the game, with the index of its first argument.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Command {
    Act { action: u32, arguments: u32 },
    Start { task: u32, serial: Serial, arguments: u32 },
    Stop { task: u32, serial: Serial },
}

impl Output {
    pub(super) fn take_commands(&mut self, commands: &mut Queues<Command>) {
        self.is_used = true;
        commands.drain(|lane, command| self.commands.push((lane as u32, command)));
    }

    pub(crate) fn message(&mut self, lane: usize, to: Address, letter: Letter) {
        self.is_used = true;
        self.messages.push(([lane, self.messages.len()], to, letter));
    }

    pub(crate) fn fault(&mut self, lane: usize, message: String) {
        self.is_used = true;
        self.faults.push((lane, message));
    }

    pub(crate) fn fault_once(&mut self, lane: usize, cause: u64, message: impl FnOnce() -> String) {
        if self.noted.insert((lane, cause), ()).is_none() {
            self.fault(lane, message());
        }
    }

    pub(crate) fn overflow(&mut self, lane: usize, letter: &Letter) {
        let message =
            || format!("`{}` was dropped, since the bot is at the limit of events", letter.name);
        self.fault_once(lane, letter.name.0, message);
    }

    pub(crate) fn bytes(&self) -> usize {
        bytes_of(&self.commands)
            + self.running.bytes()
            + bytes_of(&self.arguments)
            + bytes_of(&self.messages)
            + bytes_of(&self.happenings)
    }
}

/// It is empty whenever a block is copied.
impl Clone for Output {
    fn clone(&self) -> Output {
        Output::default()
    }

    fn clone_from(&mut self, _: &Output) {}
}
