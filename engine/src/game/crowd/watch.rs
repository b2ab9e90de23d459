//! Records the ticks of one bot. None of this changes a result.

use std::sync::Arc;

use super::{Bots, tick};
use crate::game::calls::Game;
use crate::run::{BLOCK, Moment, Record};
use crate::{BotId, Trace};

#[cold]
#[inline(never)]
pub(super) fn carry_out_watched(bots: &mut Bots, game: &mut impl Game, slot: usize) {
    let record = bots.blocks[slot / BLOCK].output.take_record(slot % BLOCK);
    tick::carry_out(bots, game);
    trace_watched(bots, record);
}

pub(super) fn watch(bots: &mut Bots, bot: Option<BotId>) {
    bots.moment.watched = bot.and_then(|bot| bots.roster.slot(bot).ok());
    bots.watched = bots.moment.watched.and(bot);
    trace_watched(bots, Record::default());
}

#[cold]
fn trace_watched(bots: &mut Bots, record: Record) {
    bots.report.trace = bots.moment.watched.map(|slot| {
        let (block, lane) = (&bots.blocks[slot / BLOCK], slot % BLOCK);
        let (end, time) = (block.lone(lane), block.clocks.time(lane, &bots.moment));
        Arc::new(Trace::new(
            &bots.machine,
            bots.ticks,
            bots.roster.who(slot),
            Moment { time, ..bots.moment },
            record,
            end,
        ))
    });
}
