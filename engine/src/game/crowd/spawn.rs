//! Adds and removes bots.

use super::host::{Outside, Screened};
use super::{Bots, Crowd, Whole, dispatch, variables};
#[cfg(feature = "debug")]
use super::{tape, watch};
use crate::base::limits;
use crate::compile::chart::StateIndex;
use crate::game::calls::Game;
use crate::program::{RUNNING, plane_of};
use crate::run::{BLOCK, Block, Context, Moment, SIZES};
use crate::{BotId, Change, Data, Entity, Error, Happening, StateId, StateKind, Text, Value, Var};

/// What a new bot starts with. One can serve for many bots.
#[derive(Clone, Debug, Default)]
pub struct Spawn {
    pub(super) entity: Option<Entity>,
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

pub(crate) fn spawn_as<G>(
    crowd: &mut Crowd<G>,
    game: &mut G,
    spawn: &Spawn,
    entity: Entity,
) -> Result<BotId, Error> {
    self::spawn(&mut crowd.bots, &mut (&*crowd.bound, game), spawn, Some(entity))
}

/// Grows the blocks until they hold `slots`.
pub(super) fn make_room(bots: &mut Bots, slots: usize) {
    let slots = if slots == 0 { 0 } else { slots.max(bots.moment.executor.least_lanes()) };
    while let room = bots.blocks.last().map_or(0, |last| last.first_slot + last.lanes)
        && room < slots
    {
        let size = |needed: usize| SIZES.into_iter().find(|&size| size >= needed).unwrap_or(BLOCK);
        let least = bots.moment.executor.least_lanes();
        match bots.blocks.last_mut().filter(|last| last.lanes < BLOCK) {
            Some(last) => last.grow(size(slots - last.first_slot)),
            None => {
                let columns = bots.machine.program().code.columns;
                bots.blocks.push(Block::new(columns, room, size((slots - room).max(least))));
            }
        }
    }
}

/// Gives a new bot a slot, in which it is still in no state.
pub(super) fn admit(bots: &mut Bots, entity: Option<Entity>) -> Result<BotId, Error> {
    let bot = bots.roster.add(entity)?;
    make_room(bots, bots.roster.slots);
    bots.report.begin();
    bots.referee.iter_mut().for_each(|referee| referee.forget(bot.index()));
    bots.moment.share = limits::share_of_events(bots.roster.len);
    Ok(bot)
}

/// Takes a bot out of its slot, without running any of its code.
pub(super) fn vacate(bots: &mut Bots, slot: usize, _is_removed: bool) {
    #[cfg(feature = "debug")]
    tape::with(bots, |tape, bots| tape.left(bots, slot, _is_removed));
    bots.report.begin();
    report_all(bots, [slot], Happening::Exited);
    let (program, block, lane) =
        (bots.machine.program(), &mut bots.blocks[slot / BLOCK], slot % BLOCK);
    bots.pool.gather(program, block, &bots.roster);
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
    if bots.moment.watched == Some(slot) {
        watch::watch(bots, None);
    }
    bots.roster.remove(slot);
    bots.moment.share = limits::share_of_events(bots.roster.len);
}

/// Hidden ones included, in document order.
pub(super) fn active_states(bots: &Bots, slot: usize) -> impl Iterator<Item = StateId> {
    let active = bots.blocks[slot / BLOCK].active(bots.machine.chart(), slot % BLOCK);
    active.map(|state| bots.machine.catalog().state(state).id)
}

/// Tells an observer that these bots have entered, or have exited, all of their states.
pub(super) fn report_all(
    bots: &mut Bots,
    slots: impl IntoIterator<Item = usize>,
    what: fn(StateId) -> Happening,
) {
    for slot in slots.into_iter().take_while(|_| bots.moment.is_observed) {
        let mut states: Vec<_> = active_states(bots, slot).map(what).collect();
        if let [Happening::Exited(_), ..] = states[..] {
            states.reverse();
        }
        let bot = bots.roster.who(slot);
        bots.report.changes.extend(states.into_iter().map(|what| Change::new(bot, what)));
    }
}

pub(super) fn spawn(
    bots: &mut Bots,
    game: &mut dyn Game,
    spawn: &Spawn,
    entity: Option<Entity>,
) -> Result<BotId, Error> {
    for &(name, value) in &spawn.values {
        variables::admit(bots.machine.named_variable(name)?, value)?;
    }
    let bot = admit(bots, entity)?;
    let (slot, lane, program) = (bot.index(), bot.index() % BLOCK, bots.machine.program());
    let moment = Moment { seed: bots.moment.seed ^ spawn.seed.0, ..bots.pause() };
    let block = &mut bots.blocks[slot / BLOCK];
    program
        .chart
        .cells
        .iter()
        .for_each(|cell| block.put(program.layout[cell.place], lane, cell.initial));
    block.set_clock(lane, moment.time.now, 1.0, &moment);
    block.set_bit(RUNNING, lane, true);
    for &(name, value) in &spawn.values {
        variables::store(program, bots.machine.named_variable(name)?, value, block, lane)?;
    }
    bots.pool.welcome(program, block, lane);
    #[cfg(feature = "debug")]
    let given =
        bots.deck.0.as_ref().map(|_| super::tape::given(program, &spawn.values, block, lane));
    bots.peers.publish_one(program, block, lane);
    if program.reads_peers {
        bots.peers.note_spawn(slot, bots.ticks);
    }
    let outside = Outside { senses: game, roster: &bots.roster, peers: &bots.peers };
    // The others that are new since the last tick are hidden, so that the order of spawns cannot matter.
    let sees = |own: usize, entity| {
        let other = bots.roster.slot_of(entity);
        other.is_none_or(|other| other == own || !bots.peers.is_new(other, bots.ticks))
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
    bots.peers.publish_one(program, block, lane);
    dispatch::end_run(bots, game, slot / BLOCK);
    #[cfg(feature = "debug")]
    tape::with(bots, |tape, bots| {
        tape.spawned(bots, slot, spawn.seed.0, given.unwrap_or_default())
    });
    Ok(bot)
}

pub(super) fn remove(bots: &mut Bots, game: &mut dyn Game, bot: BotId) -> Result<(), Error> {
    let (slot, program, moment) = (bots.roster.slot(bot)?, bots.machine.program(), bots.pause());
    let host = Outside { senses: game, roster: &bots.roster, peers: &bots.peers };
    let block = &mut bots.blocks[slot / BLOCK];
    Context::new(program, &moment, &host).run_one(block, program.routines.finish, slot % BLOCK);
    dispatch::end_run(bots, game, slot / BLOCK);
    vacate(bots, slot, true);
    Ok(())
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
