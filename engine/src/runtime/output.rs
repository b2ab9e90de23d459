//! What the bots of a block ask of the world in one tick. The crowd empties it before the game sees the block again.

use super::{Address, Queues};
use crate::program::Letter;
use crate::reuse::bytes_of;
use crate::{Entity, Happening, Value, limits};

#[derive(Debug, Default)]
pub(crate) struct Output {
    /// False only if all the rest is empty.
    pub is_used: bool,
    pub commands: Queues<Command>,
    pub arguments: Vec<Value>,
    pub messages: Vec<(Address, Letter)>,
    pub faults: Vec<(usize, String)>,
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
    Start { task: u32, serial: u32, arguments: u32 },
    Stop { task: u32, serial: u32 },
}

impl Output {
    #[inline]
    pub(crate) fn command(&mut self, lane: usize, command: Command) {
        self.is_used = true;
        self.commands.push(lane, command);
    }

    pub(crate) fn message(&mut self, to: Address, letter: Letter) {
        self.is_used = true;
        self.messages.push((to, letter));
    }

    pub(crate) fn fault(&mut self, lane: usize, message: String) {
        self.is_used = true;
        if self.faults.last().is_none_or(|last| last.0 != lane || last.1 != message) {
            self.faults.push((lane, message));
        }
    }

    pub(crate) fn overflow(&mut self, lane: usize, letter: &Letter) {
        self.fault(
            lane,
            format!(
                "`{}` was dropped, since {} events were waiting",
                letter.name,
                limits::QUEUED_EVENTS
            ),
        );
    }

    pub(crate) fn bytes(&self) -> usize {
        self.commands.bytes()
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
