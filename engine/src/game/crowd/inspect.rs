//! Tells what bots are doing. None of this changes a result.

use super::host::Outside;
use super::{Bots, Crowd};
use crate::base::clock;
use crate::compile::chart::StateIndex;
use crate::game::calls::Senses;
use crate::program::{Label, Program};
use crate::run::{Context, Mask};
use crate::{BotId, Error, Query, StateId};

pub(super) fn time_in_state<G>(
    crowd: &Crowd<G>,
    bot: BotId,
    state: StateId,
) -> Result<Option<f32>, Error> {
    let ((block, lane), state) = (crowd.bots.lane(bot)?, state_index(&crowd.bots, state)?);
    let now = block.clocks.time(lane, &crowd.bots.moment).now;
    let entered = || block.entry_time(crowd.machine().program(), state, lane);
    Ok(block.is_active(state, lane).then(|| clock::seconds(now - entered()) as f32))
}

pub(super) fn think_interval<G>(crowd: &Crowd<G>, bot: BotId) -> Result<f64, Error> {
    let ((block, lane), Program { chart, layout, .. }) =
        (crowd.bots.lane(bot)?, crowd.machine().program());
    let time = |place| block.get(layout[place], lane).as_wide() as i64;
    let thinks = block
        .active(chart, lane)
        .filter_map(|state| Some(&chart.thinks[chart.state(state).think?]));
    let intervals = thinks
        .map(|it| it.formula.map_or(it.interval, |_| time(it.next).saturating_sub(time(it.last))));
    Ok(clock::seconds(intervals.fold(0, i64::max)))
}

#[cfg(feature = "link")]
pub(crate) fn is_observed<G>(crowd: &Crowd<G>) -> bool {
    crowd.bots.moment.is_observed
}

/// Like [`Crowd::changes`], without taking them from the game.
#[cfg(feature = "link")]
pub(crate) fn peek_changes<G>(crowd: &Crowd<G>) -> &[crate::Change] {
    crowd.bots.report.changes.peek()
}

#[inline]
pub(super) fn state_index(bots: &Bots, id: StateId) -> Result<StateIndex, Error> {
    bots.machine.catalog().find(id).ok_or(Error::ForeignHandle)
}

pub(super) fn matching(
    bots: &Bots,
    senses: &dyn Senses,
    query: &Query,
) -> Result<Vec<BotId>, Error> {
    if query.of != bots.machine {
        return Err(Error::ForeignHandle);
    }
    let (host, moment) =
        (Outside { senses, roster: &bots.roster, peers: &bots.peers }, bots.pause());
    let mut found = Vec::new();
    let (code, result) = &*query.evaluator;
    let context = Context { code, ..Context::new(query.extended.program(), &moment, &host) };
    for mut block in bots.blocks.iter().cloned() {
        let alive = Mask::from_words(block.alive());
        block.reserve(code.columns);
        context.run(&mut block, Label::default(), &alive);
        let lanes = block.mask(result.plane()) & alive;
        found.extend(lanes.lanes().map(|lane| bots.roster.id(block.first_slot + lane)));
    }
    Ok(found)
}
