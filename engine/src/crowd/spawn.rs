//! Adds and removes bots.

use super::host::{Newcomer, Outside};
use super::{Bots, Crowd, columns};
use crate::chart::StateIndex;
use crate::game::Game;
use crate::program::{RUNNING, plane_of};
use crate::runtime::{BLOCK, Block, Mask, Moment, SIZES, with_run};
use crate::{BotId, Change, Data, Entity, Error, Happening, StateId, Text, Value, Var, limits};

/// What a new bot starts with. One can serve for many bots.
#[derive(Clone, Debug, Default)]
pub struct Spawn {
    entity: Option<Entity>,
    seed: u64,
    values: Vec<(Text, Value)>,
    start: Vec<StateIndex>,
}

impl Spawn {
    /// Every variable at its default.
    pub fn new() -> Spawn {
        Spawn::default()
    }

    /// What the bot is in the game: its `self`, its address, and the key to its random numbers.
    ///
    /// By default that is its slot, plus 2^32 for each bot that had the slot before.
    #[must_use]
    pub fn entity(self, entity: Entity) -> Spawn {
        Spawn { entity: Some(entity), ..self }
    }

    /// Is mixed into the crowd's seed, so that an entity that respawns need not draw the same numbers again.
    #[must_use]
    pub fn seed(self, seed: u64) -> Spawn {
        Spawn { seed, ..self }
    }

    /// Gives a variable its value before the first states are entered.
    #[must_use]
    pub fn set<T: Data>(mut self, var: Var<T>, value: T) -> Spawn {
        self.values.push((var.name, value.into()));
        self
    }

    /// Like [`Spawn::set`], by name.
    #[must_use]
    pub fn set_named(mut self, name: &str, value: Value) -> Spawn {
        self.values.push((Text::new(name), value));
        self
    }

    /// Has the bot start in these states, which must be able to be active together.
    pub(crate) fn starting_in(self, start: Vec<StateIndex>) -> Spawn {
        Spawn { start, ..self }
    }
}

impl<G> Crowd<G> {
    /// Adds a bot, which enters its initial states and settles.
    ///
    /// While it does, it sees no other bot that was spawned since the last tick, so the order of spawns changes nothing.
    pub fn spawn(&mut self, game: &mut G, spawn: &Spawn) -> Result<BotId, Error> {
        self.bots.spawn(&mut (&*self.bound, game), spawn)
    }

    /// Removes a bot. Its tasks are stopped; no `exit` statements run.
    pub fn remove(&mut self, game: &mut G, bot: BotId) -> Result<(), Error> {
        self.bots.remove(&mut (&*self.bound, game), bot)
    }
}

impl Bots {
    /// Grows the blocks until they hold `slots`.
    pub(super) fn make_room(&mut self, slots: usize) {
        while let room = self.blocks.last().map_or(0, |last| last.first_slot + last.lanes)
            && room < slots
        {
            let size =
                |needed: usize| SIZES.into_iter().find(|&size| size >= needed).unwrap_or(BLOCK);
            match self.blocks.last_mut().filter(|last| last.lanes < BLOCK) {
                Some(last) => last.grow(size(slots - last.first_slot)),
                None => self.blocks.push(Block::new(
                    &self.machine.program().layout,
                    room,
                    size(slots - room),
                )),
            }
        }
    }

    /// Hidden ones included, in document order.
    pub(super) fn active_states(&self, slot: usize) -> impl Iterator<Item = StateId> {
        let active = self.blocks[slot / BLOCK].active(slot % BLOCK);
        active.map(|state| self.machine.catalog().state(state).id)
    }

    /// Tells an observer that these bots have entered, or have exited, all of their states.
    pub(super) fn report_all(
        &mut self,
        slots: impl IntoIterator<Item = usize>,
        what: fn(StateId) -> Happening,
    ) {
        for slot in slots.into_iter().take_while(|_| self.moment.is_observed) {
            let mut states: Vec<_> = self.active_states(slot).map(what).collect();
            if let [Happening::Exited(_), ..] = states[..] {
                states.reverse();
            }
            let bot = self.roster.id(slot);
            self.report.changes.extend(states.into_iter().map(|what| Change { bot, what }));
        }
    }

    fn spawn(&mut self, game: &mut dyn Game, spawn: &Spawn) -> Result<BotId, Error> {
        for &(name, value) in &spawn.values {
            columns::admit(self.machine.named_variable(name)?, value)?;
        }
        let bot = self.roster.add(spawn.entity)?;
        self.make_room(self.roster.slots);
        self.report.begin();
        self.moment.share = limits::share_of_events(self.roster.len);
        let (slot, lane, program) = (bot.index(), bot.index() % BLOCK, self.machine.program());
        let moment = Moment { seed: self.moment.seed ^ spawn.seed, ..self.pause() };
        let block = &mut self.blocks[slot / BLOCK];
        program.chart.cells.iter().for_each(|cell| block.put(cell.place, lane, cell.initial));
        for &(name, value) in &spawn.values {
            columns::store(self.machine.named_variable(name)?, value, block, lane)?;
        }
        self.peers.publish_one(program, block, lane);
        if program.reads_peers {
            self.peers.note_spawn(slot, self.ticks);
        }
        let outside = Outside { senses: game, roster: &self.roster, peers: &self.peers };
        let host = Newcomer { outside, ticks: self.ticks };
        with_run!(program, &moment, &host, block, |run| run.spawn(lane, &spawn.start));
        self.peers.publish_one(program, block, lane);
        self.dispatch(game, slot / BLOCK);
        Ok(bot)
    }

    fn remove(&mut self, game: &mut dyn Game, bot: BotId) -> Result<(), Error> {
        let slot = self.roster.slot(bot)?;
        let (lane, moment) = (slot % BLOCK, self.pause());
        self.report.begin();
        self.report_all([slot], Happening::Exited);
        let host = Outside { senses: game, roster: &self.roster, peers: &self.peers };
        with_run!(self.machine.program(), &moment, &host, &mut self.blocks[slot / BLOCK], |run| {
            run.finish(&Mask::only(lane))
        });
        self.dispatch(game, slot / BLOCK);

        let block = &mut self.blocks[slot / BLOCK];
        let mut rest = 0..self.machine.states().len();
        while let Some(state) = block.occupied.first_in(rest.clone()) {
            let was_active = block.is_active(state, lane);
            block.set_bit(plane_of(state), lane, false);
            block.occupied.set(state, block.plane(plane_of(state)).iter().any(|&word| word != 0));
            rest.start = if was_active {
                state.index() + 1
            } else {
                self.machine.chart().state(state).subtree().end
            };
        }
        debug_assert!(!block.bit(RUNNING, lane) && !block.is_active(StateIndex::ROOT, lane));
        self.roster.remove(slot);
        self.moment.share = limits::share_of_events(self.roster.len);
        #[cfg(feature = "debug")]
        if self.watched == Some(bot) {
            self.watch(None);
        }
        Ok(())
    }
}
