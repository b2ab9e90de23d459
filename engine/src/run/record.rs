//! What is kept of the watched bot's tick, to explain it later.

use super::{Block, Callers, Output};
use crate::compile::chart::Raw;
use crate::program::{Letter, Occasion};
use crate::{Entity, Happening};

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
    /// For the first of `callers`.
    pub(crate) fn condition(condition: usize, callers: Callers) -> Question {
        let Callers { block, args, first_lane } = callers;
        Question::Condition(condition, args.iter().map(|&arg| block.get(arg, first_lane)).collect())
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

impl Block {
    #[cold]
    pub(super) fn record_frame(&mut self, occasion: Occasion, lane: usize) {
        let (letter, bot, first_happening) =
            (self.scratch.event, self.lone(lane), self.output.happenings.len());
        self.output.record.frames.push(Frame { occasion, letter, bot, first_happening });
    }
}
