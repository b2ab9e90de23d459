//! What the bots of a block ask of the world in one tick. The crowd empties it before the game sees the block again.

use super::{Address, Block, Queues};
use crate::chart::Raw;
use crate::program::{Letter, Plan, Program};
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
    pub frames: Vec<Frame>,
    pub answers: Vec<Answer>,
}

/// A call of the game, with the index of its first argument.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Command {
    Act { action: u32, arguments: u32 },
    Start { task: u32, serial: u32, arguments: u32 },
    Stop { task: u32, serial: u32 },
}

/// One tick of the watched bot.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub frames: Vec<Frame>,
    /// By frame.
    pub happenings: Vec<Vec<Happening>>,
    pub answers: Vec<Answer>,
}

/// The watched bot just before a step.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub occasion: Occasion,
    pub letter: Letter,
    pub bot: Block,
    /// Where this step starts in the block's happenings.
    pub first_happening: usize,
}

/// Which transitions a step asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Occasion {
    Polled,
    Immediate,
    /// An event of that class.
    Event(u32),
}

pub(crate) type Answer = (Question, Option<Raw>);

/// What a bot asked of the world outside it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Question {
    Condition(usize, Vec<Raw>),
    Peer(usize, Entity),
    Exists(Entity),
}

impl Occasion {
    #[inline(always)]
    pub(crate) fn plan(self, program: &Program) -> &Plan {
        match self {
            Occasion::Polled => &program.polled,
            Occasion::Immediate => &program.immediate,
            Occasion::Event(class) => &program.events.plans[class as usize],
        }
    }
}

impl Question {
    pub(crate) fn condition(condition: usize, arguments: &[Value]) -> Question {
        Question::Condition(condition, arguments.iter().map(|&argument| argument.into()).collect())
    }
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

    /// What the watched bot in `lane` did. Its happenings stay too, for observers.
    #[cold]
    pub(crate) fn take_record(&mut self, lane: usize) -> Record {
        let mut record = Record {
            frames: std::mem::take(&mut self.frames),
            answers: std::mem::take(&mut self.answers),
            ..Record::default()
        };
        for (index, frame) in record.frames.iter().enumerate() {
            let end = record
                .frames
                .get(index + 1)
                .map_or(self.happenings.len(), |next| next.first_happening);
            let own = self.happenings[frame.first_happening..end]
                .iter()
                .filter(|happening| happening.0 == lane);
            record.happenings.push(own.map(|happening| happening.1).collect());
        }
        record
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
