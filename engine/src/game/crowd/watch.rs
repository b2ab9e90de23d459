//! Records the ticks of one bot. None of this changes a result.

use std::sync::Arc;

use super::{Bots, Crowd};
use crate::game::calls::Game;
use crate::run::{BLOCK, Moment, Record};
use crate::{BotId, Trace};

impl<G> Crowd<G> {
    /// Chooses the one bot whose decisions are recorded for [`Crowd::trace`].
    pub fn watch(&mut self, bot: Option<BotId>) {
        if bot != self.bots.watched {
            self.bots.watch(bot);
        }
    }

    /// The last tick of the watched bot. It has no steps if the bot was chosen, reloaded or restored since.
    pub fn trace(&self) -> Option<&Trace> {
        self.bots.report.trace.as_deref()
    }
}

impl Bots {
    #[cold]
    pub(super) fn carry_out_watched(&mut self, game: &mut dyn Game, slot: usize) {
        let record = self.blocks[slot / BLOCK].output.take_record(slot % BLOCK);
        self.carry_out(game);
        self.trace_watched(record);
    }

    pub(super) fn watch(&mut self, bot: Option<BotId>) {
        self.moment.watched = bot.and_then(|bot| self.roster.slot(bot).ok());
        self.watched = self.moment.watched.and(bot);
        self.trace_watched(Record::default());
    }

    #[cold]
    fn trace_watched(&mut self, record: Record) {
        self.report.trace = self.moment.watched.map(|slot| {
            let (block, lane) = (&self.blocks[slot / BLOCK], slot % BLOCK);
            let (end, time) = (block.lone(lane), block.clocks.time(lane, &self.moment));
            Arc::new(Trace::new(
                &self.machine,
                self.ticks,
                self.roster.who(slot),
                Moment { time, ..self.moment },
                record,
                end,
            ))
        });
    }
}
