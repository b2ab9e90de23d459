//! Moves one bot out of a crowd, and into any.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::post::Message;
use super::{Bots, Crowd, Snapshot};
use crate::game::calls::Bound;
use crate::run::{Address, BLOCK, Block};
use crate::{BotId, Entity, Error, Happening};

/// One bot outside any crowd, with its states, variables, timers, tasks, waiting events and random stream.
///
/// It is for streaming, for a player who joins late, and for giving a bot another brain. It goes into any serde format as a
/// [`Snapshot`] of that one bot does, with its machine's logic, so that it opens after a patch. A clone shares it.
#[derive(Clone)]
pub struct SavedBot(Form);

#[derive(Clone)]
enum Form {
    /// A crowd of one.
    Live(Arc<Bots>),
    Stored(Arc<Snapshot>),
}

impl<G> Crowd<G> {
    /// A copy of `bot`, which stays where it is.
    pub fn save(&self, bot: BotId) -> Result<SavedBot, Error> {
        Ok(SavedBot(Form::Live(Arc::new(self.bots.alone(self.bots.roster.slot(bot)?)?))))
    }

    /// Takes `bot` out. No statement runs and no task is stopped: the game keeps its side of them for when the bot is back.
    ///
    /// Messages that are sent to it while it is away are dropped.
    pub fn take(&mut self, bot: BotId) -> Result<SavedBot, Error> {
        let saved = self.save(bot)?;
        self.bots.vacate(bot.index(), false);
        Ok(saved)
    }

    /// Puts a bot in, which goes on as if no time had passed. It keeps its entity and its tasks' ids, and gets a new handle.
    ///
    /// If it ran another machine, or this one before an edit, it goes through a [reload](Crowd::reload), and
    /// [`Crowd::losses`] tells what it could not keep. As in a restore, one that was deserialised performs no action of its old machine.
    pub fn insert(&mut self, game: &mut G, saved: &SavedBot) -> Result<BotId, Error> {
        let unpacked = self.unpack(saved)?;
        let entity = unpacked.entity();
        self.insert_as(game, unpacked, entity)
    }

    pub(crate) fn unpack(&self, saved: &SavedBot) -> Result<Unpacked, Error> {
        let alone = match &saved.0 {
            Form::Live(bots) => Bots::clone(bots),
            Form::Stored(snapshot) => self.bots.restored(snapshot, true)?,
        };
        Unpacked::new(alone, matches!(saved.0, Form::Stored(_)))
    }

    pub(crate) fn insert_as(
        &mut self,
        game: &mut G,
        Unpacked { alone, was_stored }: Unpacked,
        entity: Entity,
    ) -> Result<BotId, Error> {
        let bind = if was_stored { Bound::of_snapshot } else { Bound::as_far_as_it_fits };
        let old = (!alone.machine.runs_like(self.machine())).then(|| alone.machine.clone());
        let old = old.as_ref().map(|machine| bind(machine, &self.bound.bindings));
        self.bots.insert(game, alone, entity, old.as_ref(), &self.bound)
    }

    /// Moves `bot` to another crowd. Until the next exchange, those who stay read it as they last did.
    pub(crate) fn hand_over(
        &mut self,
        game: &mut G,
        bot: BotId,
        to: &mut Crowd<G>,
    ) -> Result<BotId, Error> {
        let (slot, entity) = (bot.index(), self.entity(bot)?);
        let mut alone = self.bots.alone(slot)?;
        // What still waits for an exchange reaches it that way.
        alone.post.discard(|message| self.bots.post.outbox.iter().any(|it| it.1 == *message));
        let old = (!self.machine().runs_like(to.machine())).then_some(&*self.bound);
        let moved = to.bots.insert(game, alone, entity, old, &to.bound)?;
        if self.machine().program().reads_peers {
            self.bots.peers.keep_as_foreign(slot, entity);
        }
        self.bots.vacate(slot, false);
        Ok(moved)
    }
}

/// A saved bot that was found sound, as a crowd of one.
pub(crate) struct Unpacked {
    alone: Bots,
    was_stored: bool,
}

impl Unpacked {
    pub(super) fn new(alone: Bots, was_stored: bool) -> Result<Unpacked, Error> {
        if alone.roster.slots != 1 || alone.roster.len != 1 {
            return Err(Error::BadSnapshot(format!("it holds {} bots, not one", alone.roster.len)));
        }
        Ok(Unpacked { alone, was_stored })
    }

    pub(crate) fn entity(&self) -> Entity {
        self.alone.roster.entity(0)
    }
}

impl SavedBot {
    /// Leaves out its machine and all names, which are most of its size. Then it fits only into a crowd of the very same machine,
    /// under the same version of botchart. That suits a message to a peer, and not a saved game.
    #[must_use]
    pub fn compact(&self) -> SavedBot {
        SavedBot(Form::Stored(Arc::new(self.snapshot().compact())))
    }

    fn snapshot(&self) -> Arc<Snapshot> {
        match &self.0 {
            Form::Live(bots) => Arc::new(bots.snapshot_taken_out()),
            Form::Stored(snapshot) => snapshot.clone(),
        }
    }
}

impl Bots {
    /// A crowd with a copy of the bot in `slot`, whose time is the bot's.
    pub(super) fn alone(&self, slot: usize) -> Result<Bots, Error> {
        let (block, lane, entity) =
            (&self.blocks[slot / BLOCK], slot % BLOCK, self.roster.entity(slot));
        let mut alone = Bots::new(&self.machine, self.moment.seed);
        alone.moment.time.now = block.clocks.time(lane, &self.moment).now;
        alone.roster.add(Some(entity))?;
        alone.blocks.push(Block::new(self.machine.program().code.columns, 0, 1));
        alone.blocks[0].adopt(0, (block, lane), [&alone.moment, &self.moment]);
        alone.peers.publish_one(self.machine.program(), &alone.blocks[0], 0);
        let groups =
            || self.machine.program().groups.iter().map(|&it| block.get(it, lane).as_wide());
        let is_for_it = |message: &Message| match message.to {
            Address::Bot(to) => to == entity && to != Entity::NONE,
            Address::Group(group) => {
                message.letter.sender != entity && groups().any(|it| it == group.0)
            }
        };
        self.post.inbox().filter(is_for_it).for_each(|message| alone.post.receive(message));
        Ok(alone)
    }

    /// `old` has the functions of the bot's machine, if that is not this crowd's.
    fn insert<G>(
        &mut self,
        game: &mut G,
        mut alone: Bots,
        entity: Entity,
        old: Option<&Bound<G>>,
        new: &Bound<G>,
    ) -> Result<BotId, Error> {
        let bot = self.admit(Some(entity))?;
        let (slot, lane) = (bot.index(), bot.index() % BLOCK);
        let mut block = alone.blocks.swap_remove(0);
        (block.first_slot, self.report.losses) = (slot, Arc::default());
        if let Some(old) = old {
            self.peers.make_room(self.machine.program(), slot + 1);
            block = self.reload_alone(game, [old, new], &mut alone, block);
        }
        self.blocks[slot / BLOCK].adopt(lane, (&block, 0), [&self.moment, &alone.moment]);
        self.join_commons(slot);
        self.peers.publish_one(self.machine.program(), &self.blocks[slot / BLOCK], lane);
        if self.machine.program().reads_peers {
            self.peers.note_spawn(slot, self.ticks);
        }
        // Its messages may be on their way here too, if it is back before the next tick.
        let is_here = |message: &Message| self.post.inbox().any(|other| other == *message);
        let missed: Vec<Message> = alone.post.inbox().filter(|it| !is_here(it)).collect();
        missed
            .into_iter()
            .for_each(|it| self.post.receive(Message { to: Address::Bot(entity), ..it }));
        self.report_all([slot], Happening::Entered);
        #[cfg(feature = "debug")]
        self.with_tape(|tape, bots| tape.inserted(bots, slot));
        Ok(bot)
    }
}

impl Serialize for SavedBot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.snapshot().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for SavedBot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<SavedBot, D::Error> {
        Snapshot::deserialize(deserializer).map(|it| SavedBot(Form::Stored(Arc::new(it))))
    }
}

impl fmt::Debug for SavedBot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Form::Live(bots) => {
                write!(f, "SavedBot({:?}, {})", bots.machine.name(), bots.roster.entity(0))
            }
            Form::Stored(snapshot) => write!(f, "SavedBot({snapshot:?})"),
        }
    }
}
