//! Adds and removes bots.

use super::host::{Outside, Screened};
use super::{Bots, Crowd, Whole, variables};
use crate::base::limits;
use crate::compile::chart::StateIndex;
use crate::game::calls::Game;
use crate::program::{RUNNING, plane_of};
use crate::run::{BLOCK, Block, Context, Moment, SIZES};
use crate::{BotId, Change, Data, Entity, Error, Happening, StateId, StateKind, Text, Value, Var};

/// What a new bot starts with. One can serve for many bots.
#[derive(Clone, Debug, Default)]
pub struct Spawn {
    entity: Option<Entity>,
    seed: Whole,
    values: Vec<(Text, Value)>,
    start: Vec<StateIndex>,
}

/// A spawn in a request that is saved. Only scripts choose the states to start in.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(remote = "Spawn")]
pub(crate) struct StoredSpawn {
    entity: Option<Entity>,
    seed: Whole,
    values: Vec<(Text, Value)>,
    #[serde(skip)]
    start: Vec<StateIndex>,
}

impl Spawn {
    /// Every variable at its default.
    pub fn new() -> Spawn {
        Spawn::default()
    }

    /// What the bot is in the game: its `self`, its address, and the key to its random numbers.
    ///
    /// By default that is its slot, plus 2^32 for each bot that had the slot before. A [`Population`](crate::Population) counts its own.
    #[must_use]
    pub fn entity(self, entity: Entity) -> Spawn {
        Spawn { entity: Some(entity), ..self }
    }

    /// Is mixed into the crowd's seed, so that an entity that respawns need not draw the same numbers again.
    #[must_use]
    pub fn seed(self, seed: u64) -> Spawn {
        Spawn { seed: Whole(seed), ..self }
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

    pub(crate) fn named_entity(&self) -> Option<Entity> {
        self.entity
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
        self.bots.spawn(&mut (&*self.bound, game), spawn, spawn.entity)
    }

    pub(crate) fn spawn_as(
        &mut self,
        game: &mut G,
        spawn: &Spawn,
        entity: Entity,
    ) -> Result<BotId, Error> {
        self.bots.spawn(&mut (&*self.bound, game), spawn, Some(entity))
    }

    /// Removes a bot. Its tasks are stopped; no `exit` statements run.
    pub fn remove(&mut self, game: &mut G, bot: BotId) -> Result<(), Error> {
        self.bots.remove(&mut (&*self.bound, game), bot)
    }
}

impl Bots {
    /// Grows the blocks until they hold `slots`.
    pub(super) fn make_room(&mut self, slots: usize) {
        let slots = if slots == 0 { 0 } else { slots.max(self.moment.executor.least_lanes()) };
        while let room = self.blocks.last().map_or(0, |last| last.first_slot + last.lanes)
            && room < slots
        {
            let size =
                |needed: usize| SIZES.into_iter().find(|&size| size >= needed).unwrap_or(BLOCK);
            let least = self.moment.executor.least_lanes();
            match self.blocks.last_mut().filter(|last| last.lanes < BLOCK) {
                Some(last) => last.grow(size(slots - last.first_slot)),
                None => {
                    let columns = self.machine.program().code.columns;
                    self.blocks.push(Block::new(columns, room, size((slots - room).max(least))));
                }
            }
        }
    }

    /// Gives a new bot a slot, in which it is still in no state.
    pub(super) fn admit(&mut self, entity: Option<Entity>) -> Result<BotId, Error> {
        let bot = self.roster.add(entity)?;
        self.make_room(self.roster.slots);
        self.report.begin();
        self.referee.iter_mut().for_each(|referee| referee.forget(bot.index()));
        self.moment.share = limits::share_of_events(self.roster.len);
        Ok(bot)
    }

    /// Takes a bot out of its slot, without running any of its code.
    pub(super) fn vacate(&mut self, slot: usize, _is_removed: bool) {
        #[cfg(feature = "debug")]
        self.with_tape(|tape, bots| tape.left(bots, slot, _is_removed));
        self.report.begin();
        self.report_all([slot], Happening::Exited);
        let (program, block, lane) =
            (self.machine.program(), &mut self.blocks[slot / BLOCK], slot % BLOCK);
        self.pool.gather(program, block, &self.roster);
        let mut next = 0;
        while let Some(state) = program.chart.states.get(next) {
            next = if block.is_active(state.id, lane) { next + 1 } else { state.subtree().end };
            block.set_bit(plane_of(state.id), lane, false);
        }
        for plane in program.sites.iter().map(|site| site.running).chain([RUNNING]) {
            block.set_bit(plane, lane, false);
        }
        block.mail.forget(lane);
        #[cfg(feature = "debug")]
        if self.moment.watched == Some(slot) {
            self.watch(None);
        }
        self.roster.remove(slot);
        self.moment.share = limits::share_of_events(self.roster.len);
    }

    /// Hidden ones included, in document order.
    pub(super) fn active_states(&self, slot: usize) -> impl Iterator<Item = StateId> {
        let active = self.blocks[slot / BLOCK].active(self.machine.chart(), slot % BLOCK);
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

    fn spawn(
        &mut self,
        game: &mut dyn Game,
        spawn: &Spawn,
        entity: Option<Entity>,
    ) -> Result<BotId, Error> {
        for &(name, value) in &spawn.values {
            variables::admit(self.machine.named_variable(name)?, value)?;
        }
        let bot = self.admit(entity)?;
        let (slot, lane, program) = (bot.index(), bot.index() % BLOCK, self.machine.program());
        let moment = Moment { seed: self.moment.seed ^ spawn.seed.0, ..self.pause() };
        let block = &mut self.blocks[slot / BLOCK];
        program
            .chart
            .cells
            .iter()
            .for_each(|cell| block.put(program.layout[cell.place], lane, cell.initial));
        block.set_clock(lane, moment.time.now, 1.0, &moment);
        block.set_bit(RUNNING, lane, true);
        for &(name, value) in &spawn.values {
            variables::store(program, self.machine.named_variable(name)?, value, block, lane)?;
        }
        self.pool.welcome(program, block, lane);
        #[cfg(feature = "debug")]
        let given =
            self.deck.0.as_ref().map(|_| super::tape::given(program, &spawn.values, block, lane));
        self.peers.publish_one(program, block, lane);
        if program.reads_peers {
            self.peers.note_spawn(slot, self.ticks);
        }
        let outside = Outside { senses: game, roster: &self.roster, peers: &self.peers };
        // The others that are new since the last tick are hidden, so that the order of spawns cannot matter.
        let sees = |own: usize, entity| {
            let other = self.roster.slot_of(entity);
            other.is_none_or(|other| other == own || !self.peers.is_new(other, self.ticks))
        };
        let host = Screened { host: &outside, sees };
        let context = Context::new(program, &moment, &host);
        context.run_one(block, program.routines.birth, lane);
        if spawn.start.is_empty() {
            context.run_one(block, program.start, lane);
        } else {
            block.reserve(program.moves().code.columns);
            start_in(
                &Context { code: &program.moves().code, ..context },
                block,
                lane,
                StateIndex::ROOT,
                &spawn.start,
            );
        }
        context.run_one(block, program.routines.finish_if_ended, lane);
        context.run_one(block, program.routines.settle, lane);
        self.peers.publish_one(program, block, lane);
        self.end_run(game, slot / BLOCK);
        #[cfg(feature = "debug")]
        self.with_tape(|tape, bots| {
            tape.spawned(bots, slot, spawn.seed.0, given.unwrap_or_default())
        });
        Ok(bot)
    }

    fn remove(&mut self, game: &mut dyn Game, bot: BotId) -> Result<(), Error> {
        let (slot, program, moment) =
            (self.roster.slot(bot)?, self.machine.program(), self.pause());
        let host = Outside { senses: game, roster: &self.roster, peers: &self.peers };
        let block = &mut self.blocks[slot / BLOCK];
        Context::new(program, &moment, &host).run_one(block, program.routines.finish, slot % BLOCK);
        self.end_run(game, slot / BLOCK);
        self.vacate(slot, true);
        Ok(())
    }
}

/// Enters `state`, and inside it the way to those of `targets` that lie there.
fn start_in(
    context: &Context,
    block: &mut Block,
    lane: usize,
    state: StateIndex,
    targets: &[StateIndex],
) {
    let (chart, moves) = (&context.program.chart, &context.program.moves().states[state.index()]);
    let leads_on = |child: &StateIndex| targets.iter().any(|&target| chart.holds(*child, target));
    context.run_one(block, moves.enter, lane);
    if !chart.real_children(state).any(|child| leads_on(&child)) {
        return context.run_one(block, moves.fill, lane);
    }
    let is_parallel = chart.state(state).kind == StateKind::Parallel;
    for child in chart.real_children(state).filter(|child| is_parallel || leads_on(child)) {
        start_in(context, block, lane, child, targets);
    }
}
