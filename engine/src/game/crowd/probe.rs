//! Looks inside one bot, for the searches that play it.

use super::Crowd;
use super::host::Outside;
use crate::compile::chart::{Place, StateIndex};
use crate::program::{Code, Column, Label};
use crate::run::{BLOCK, Context, Moment};
use crate::{BotId, Value};

/// Whether the guard that this is the evaluator of is true for `bot`.
pub(crate) fn holds<G>(
    crowd: &mut Crowd<G>,
    game: &G,
    bot: BotId,
    (code, result): &(Code, Column),
) -> bool {
    let (senses, bots) = (&(&*crowd.bound, game), &mut crowd.bots);
    let moment = Moment { watched: None, ..bots.moment };
    let host = Outside { senses, roster: &bots.roster, peers: &bots.peers };
    let (block, lane) = (&mut bots.blocks[bot.index() / BLOCK], bot.index() % BLOCK);
    block.reserve(code.columns);
    let context = Context { code, ..Context::new(bots.machine.program(), &moment, &host) };
    context.run_one(block, Label::default(), lane);
    block.bit(result.plane(), lane)
}

/// Hidden ones included, in document order.
pub(crate) fn states_of<G>(crowd: &Crowd<G>, bot: BotId) -> impl Iterator<Item = StateIndex> {
    crowd.bots.blocks[bot.index() / BLOCK].active(crowd.machine().chart(), bot.index() % BLOCK)
}

pub(crate) fn cell_of<G>(crowd: &Crowd<G>, bot: BotId, place: Place) -> Value {
    let column = crowd.machine().program().layout[place];
    crowd.bots.blocks[bot.index() / BLOCK].value(column, bot.index() % BLOCK)
}
