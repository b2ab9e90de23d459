//! What is kept of the watched bot's tick, to explain it later.

use super::{Answer, Block, Output};
use crate::Happening;
use crate::program::{Letter, Occasion};

/// One tick of the watched bot.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub frames: Vec<Frame>,
    /// By frame.
    pub happenings: Vec<Vec<Happening>>,
    pub answers: Vec<Answer>,
    pub queries: Vec<QueryFrame>,
    /// The bot at each exit of a tree's node, in order.
    pub exits: Vec<Block>,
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

/// The watched bot just before it weighs the items of a query.
#[derive(Clone, Debug)]
pub(crate) struct QueryFrame {
    pub query: usize,
    pub bot: Block,
    pub items: Vec<u32>,
    /// The first word of the item that it then picked.
    pub pick: Option<usize>,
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
    pub(super) fn record_query(&mut self, query: usize, lane: usize, items: &[u32]) {
        let frame = QueryFrame { query, bot: self.lone(lane), items: items.to_vec(), pick: None };
        self.output.record.queries.push(frame);
    }

    #[cold]
    pub(super) fn record_pick(&mut self, place: usize) {
        self.output.record.queries.last_mut().into_iter().for_each(|it| it.pick = Some(place));
    }

    #[cold]
    pub(super) fn record_exit(&mut self, lane: usize) {
        let bot = self.lone(lane);
        self.output.record.exits.push(bot);
    }

    #[cold]
    pub(super) fn record_frame(&mut self, occasion: Occasion, lane: usize) {
        let (letter, bot, first_happening) =
            (self.scratch.event, self.lone(lane), self.output.happenings.len());
        self.output.record.frames.push(Frame { occasion, letter, bot, first_happening });
    }
}
