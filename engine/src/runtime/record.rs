//! What is kept of the watched bot's tick, to explain it later.

use super::{Block, Occasion, Output, Run, Size};
use crate::chart::Raw;
use crate::program::Letter;
use crate::{Entity, Happening, Value};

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

pub(crate) type Answer = (Question, Option<super::Published>);

/// What a bot asked of the world outside it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Question {
    Condition(usize, Vec<Raw>),
    Peer(usize, Entity),
    Exists(Entity),
}

impl Question {
    pub(crate) fn condition(condition: usize, arguments: &[Value]) -> Question {
        Question::Condition(condition, arguments.iter().map(|&argument| argument.into()).collect())
    }
}

impl Output {
    /// What the watched bot in `lane` did. Its happenings stay too, for observers.
    #[cold]
    pub(crate) fn take_record(&mut self, lane: usize) -> Record {
        let mut record = std::mem::take(&mut self.record);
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
}

impl<S: Size> Run<'_, S> {
    #[cold]
    pub(super) fn record_frame(&mut self, occasion: Occasion, lane: usize) {
        let (letter, bot, first_happening) =
            (self.scratch.hand[lane], self.block.lone(lane), self.block.output.happenings.len());
        self.block.output.record.frames.push(Frame { occasion, letter, bot, first_happening });
    }
}
