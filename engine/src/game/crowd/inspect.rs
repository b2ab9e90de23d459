//! Tells what bots are doing. None of this changes a result.

use super::host::Outside;
use super::{Bots, Crowd};
use crate::base::clock;
use crate::compile::chart::StateIndex;
use crate::game::calls::Senses;
use crate::program::{Label, Program, RUNNING, plane_of};
use crate::run::{Context, Mask};
use crate::{BotId, Change, Error, Query, RunningTask, State, StateId, StateRole};

impl<G> Crowd<G> {
    /// Whether `bot` is in `state`. It is an error if the machine has no such state.
    #[inline]
    pub fn is_active(&self, bot: BotId, state: StateId) -> Result<bool, Error> {
        let (block, lane) = self.bots.lane(bot)?;
        Ok(block.is_active(self.bots.state(state)?, lane))
    }

    /// The drawn states and tree nodes that `bot` is in, in document order, starting with the root.
    pub fn active(&self, bot: BotId) -> Result<impl Iterator<Item = &State>, Error> {
        let (block, lane) = self.bots.lane(bot)?;
        let states = self.machine().states();
        Ok(block
            .active(self.machine().chart(), lane)
            .map(|state| &states[state.index()])
            .filter(|state| state.role != StateRole::Hidden))
    }

    /// The active states of `bot` that have no drawn states inside: one for each layer that is not switched off.
    ///
    /// A state is among them while it waits for an eligible child to choose, or for the token of its first.
    pub fn leaves(&self, bot: BotId) -> Result<impl Iterator<Item = &State>, Error> {
        self.view().leaves(bot)
    }

    /// How many bots are in `state`: none, if the machine has no such state.
    pub fn count(&self, state: StateId) -> usize {
        let Ok(state) = self.bots.state(state) else { return 0 };
        let words = self.bots.blocks.iter().flat_map(|block| block.plane(plane_of(state)));
        words.map(|word| word.count_ones() as usize).sum()
    }

    /// Whether `bot` has reached a final child of the root.
    pub fn is_finished(&self, bot: BotId) -> Result<bool, Error> {
        self.bots.lane(bot).map(|(block, lane)| !block.bit(RUNNING, lane))
    }

    /// The seconds since `bot` entered `state`, if it is there.
    pub fn time_in_state(&self, bot: BotId, state: StateId) -> Result<Option<f32>, Error> {
        let ((block, lane), state) = (self.bots.lane(bot)?, self.bots.state(state)?);
        let now = block.clocks.time(lane, &self.bots.moment).now;
        let entered = || block.entry_time(self.machine().program(), state, lane);
        Ok(block.is_active(state, lane).then(|| clock::seconds(now - entered()) as f32))
    }

    /// The longest interval between two thinks of `bot` in the states that it is in, in seconds; 0 if it thinks on every tick.
    pub fn think_interval(&self, bot: BotId) -> Result<f64, Error> {
        let ((block, lane), Program { chart, layout, .. }) =
            (self.bots.lane(bot)?, self.machine().program());
        let time = |place| block.get(layout[place], lane).as_wide() as i64;
        let thinks = block
            .active(chart, lane)
            .filter_map(|state| Some(&chart.thinks[chart.state(state).think?]));
        let intervals = thinks.map(|it| {
            it.formula.map_or(it.interval, |_| time(it.next).saturating_sub(time(it.last)))
        });
        Ok(clock::seconds(intervals.fold(0, i64::max)))
    }

    /// The tasks that run for `bot`.
    pub fn tasks(&self, bot: BotId) -> Result<Vec<RunningTask>, Error> {
        let (block, lane) = self.bots.lane(bot)?;
        Ok(block.running_tasks(self.machine().program(), lane, self.bots.roster.who(bot.index())))
    }

    /// Switches the recording of [`Crowd::changes`] on or off.
    pub fn observe(&mut self, is_on: bool) {
        self.bots.moment.is_observed = is_on;
    }

    #[cfg(feature = "link")]
    pub(crate) fn is_observed(&self) -> bool {
        self.bots.moment.is_observed
    }

    /// While it is observed: the entries, exits and transitions, in order for each bot. Read it after every tick, and it tells of each once.
    ///
    /// That includes those of spawns, removals, reloads and restores. They wait here for the next tick, unless they are read before it.
    /// What has been read stays until the next of these calls.
    pub fn changes(&self) -> &[Change] {
        self.bots.report.changes.read()
    }

    /// Like [`Crowd::changes`], without taking them from the game.
    #[cfg(feature = "link")]
    pub(crate) fn peek_changes(&self) -> &[Change] {
        self.bots.report.changes.peek()
    }

    /// The bots for which the guard of `query` is true now.
    pub fn matching(&self, game: &G, query: &Query) -> Result<Vec<BotId>, Error> {
        self.bots.matching(&(&*self.bound, game), query)
    }
}

impl Bots {
    #[inline]
    pub(super) fn state(&self, id: StateId) -> Result<StateIndex, Error> {
        self.machine.catalog().find(id).ok_or(Error::ForeignHandle)
    }

    fn matching(&self, senses: &dyn Senses, query: &Query) -> Result<Vec<BotId>, Error> {
        if query.of != self.machine {
            return Err(Error::ForeignHandle);
        }
        let (host, moment) =
            (Outside { senses, roster: &self.roster, peers: &self.peers }, self.pause());
        let mut found = Vec::new();
        let (code, result) = &*query.evaluator;
        let context = Context { code, ..Context::new(query.extended.program(), &moment, &host) };
        for mut block in self.blocks.iter().cloned() {
            let alive = Mask::from_words(block.alive());
            block.reserve(code.columns);
            context.run(&mut block, Label::default(), &alive);
            let lanes = block.mask(result.plane()) & alive;
            found.extend(lanes.lanes().map(|lane| self.roster.id(block.first_slot + lane)));
        }
        Ok(found)
    }
}
