//! Reading bots while their crowd is calling the game.

use std::fmt;

use super::variables::load;
use crate::game::calls::Lent;
use crate::run::{BLOCK, Block};
use crate::{BotId, Data, Entity, Error, Machine, State, StateId, Var};

/// Some bots of a crowd, for reading. [`Bindings::lend_view`](crate::Bindings::lend_view) gives one while the crowd is borrowed.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) machine: &'a Machine,
    pub(crate) bots: Lent<'a>,
}

impl<'a> View<'a> {
    /// The machine that the bots run. In the first half of a reload that is the old one.
    pub fn machine(self) -> &'a Machine {
        self.machine
    }

    /// Like [`crate::Crowd::entity`].
    pub fn entity(self, bot: BotId) -> Result<Entity, Error> {
        self.bots.roster.slot(bot).map(|slot| self.bots.roster.entity(slot))
    }

    /// Like [`crate::Crowd::bot_of`].
    pub fn bot_of(self, entity: Entity) -> Option<BotId> {
        self.bots.roster.slot_of(entity).map(|slot| self.bots.roster.id(slot))
    }

    /// Like [`crate::Crowd::get`].
    #[inline]
    pub fn get<T: Data>(self, bot: BotId, var: Var<T>) -> Result<T, Error> {
        self.lane(bot).and_then(|(block, lane)| load(self.machine, var, block, lane))
    }

    /// Like [`crate::Crowd::is_active`].
    pub fn is_active(self, bot: BotId, state: StateId) -> Result<bool, Error> {
        let (block, lane) = self.lane(bot)?;
        Ok(block.is_active(self.machine.catalog().find(state).ok_or(Error::ForeignHandle)?, lane))
    }

    /// Like [`crate::Crowd::leaves`].
    pub fn leaves(self, bot: BotId) -> Result<impl Iterator<Item = &'a State>, Error> {
        let ((block, lane), chart) = (self.lane(bot)?, self.machine.chart());
        let leaves = block.active(chart, lane).filter_map(|id| match chart.state(id) {
            state if state.is_leaf => Some(id),
            state => chart.waiting_in(state),
        });
        Ok(leaves.map(move |leaf| self.machine.catalog().state(leaf)))
    }

    #[inline]
    fn lane(self, bot: BotId) -> Result<(&'a Block, usize), Error> {
        let (slot, blocks) = (self.bots.roster.slot(bot)?, self.bots.blocks);
        let offset = blocks.first().and_then(|first| slot.checked_sub(first.first_slot));
        let found = offset.and_then(|it| Some((blocks.get(it / BLOCK)?, it % BLOCK)));
        found.filter(|(block, lane)| *lane < block.lanes).ok_or(Error::NoSuchBot)
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "View({:?})", self.machine.name())
    }
}
