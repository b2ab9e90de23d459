//! Many bots of one machine.
//!
//! [`Crowd`] only adds the game's type to [`Bots`], which does the work.

mod columns;
mod commons;
mod dispatch;
mod exchange;
mod hash;
mod host;
mod inspect;
mod journal;
mod peers;
#[cfg(feature = "debug")]
mod playback;
mod post;
#[cfg(feature = "debug")]
mod probe;
mod referee;
mod reload;
mod snapshot;
mod spawn;
#[cfg(feature = "debug")]
mod tape;
mod tick;
mod time;
mod transfer;
mod variables;
mod view;
#[cfg(feature = "debug")]
mod watch;

use std::fmt;
use std::sync::Arc;

pub use columns::Intake;
#[cfg(feature = "debug")]
pub use commons::stakes::Stake;
use commons::{Grants, Pool};
pub use dispatch::Fault;
use dispatch::Report;
pub use exchange::exchange;
pub(crate) use exchange::{Exchange, Place};
pub(crate) use journal::Journal;
use peers::Peers;
use post::Post;
use referee::Referee;
pub use reload::{Loss, LossKind};
pub use snapshot::Snapshot;
pub(crate) use snapshot::{Whole, bare_files};
pub use spawn::Spawn;
pub(crate) use spawn::StoredSpawn;
#[cfg(feature = "debug")]
pub(crate) use tape::Frozen;
pub use tick::Job;
pub use transfer::SavedBot;
pub(crate) use variables::Lane;
pub use view::View;

use crate::base::reuse::clone_in_place;
use crate::game::calls::{Bound, Roster, Round};
use crate::run::{BLOCK, Block, Moment, Time};
use crate::{Bindings, BotId, Entity, Error, Executor, Machine, Problems};

/// Any number of bots that run one machine in the game `G`, stored by columns and ticked together.
///
/// For a rollback, keep a clone and bring it up to date or back with [`Clone::clone_from`], which does not allocate.
pub struct Crowd<G = ()> {
    bots: Bots,
    bound: Arc<Bound<G>>,
}

struct Bots {
    machine: Machine,
    /// All but the last have [`BLOCK`] lanes.
    blocks: Vec<Block>,
    roster: Roster,
    post: Post,
    peers: Peers,
    pool: Pool,
    grants: Grants,
    /// While rules are checked.
    referee: Option<Referee>,
    ticks: u64,
    /// That of the last tick.
    moment: Moment,
    watched: Option<BotId>,
    report: Report,
    round: Round,
    deck: Deck,
}

#[cfg(feature = "debug")]
type Deck = tape::Deck;
#[cfg(not(feature = "debug"))]
type Deck = ();

clone_in_place!(Bots {
    machine,
    blocks,
    roster,
    post,
    peers,
    pool,
    grants,
    referee,
    ticks,
    moment,
    watched,
    report,
    round,
    deck
});

impl<G> Crowd<G> {
    /// An empty crowd. It fails if the machine needs a function that `bindings` lacks, or has with other arguments.
    ///
    /// Each bot's random numbers follow from `seed` and its entity.
    pub fn new(machine: &Machine, bindings: &Bindings<G>, seed: u64) -> Result<Crowd<G>, Problems> {
        Ok(Crowd {
            bots: Bots::new(machine, seed),
            bound: Arc::new(Bound::new(machine, bindings)?),
        })
    }

    /// The machine that it runs now.
    pub fn machine(&self) -> &Machine {
        &self.bots.machine
    }

    /// How many bots it has.
    pub fn len(&self) -> usize {
        self.bots.roster.len
    }

    /// How many [slots](BotId::index) it has, the vacant ones included. A list by slot of this length reaches every bot.
    pub fn slots(&self) -> usize {
        self.bots.roster.slots
    }

    /// Whether it has no bots.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its bots, by slot.
    pub fn bots(&self) -> impl Iterator<Item = BotId> + '_ {
        let roster = &self.bots.roster;
        roster.occupied().map(|slot| roster.id(slot))
    }

    /// Whether `bot` is there.
    pub fn contains(&self, bot: BotId) -> bool {
        self.bots.roster.slot(bot).is_ok()
    }

    /// The bot with this [number](BotId::number), by which the link knows it.
    #[cfg(feature = "link")]
    pub(crate) fn numbered(&self, number: u64) -> Option<BotId> {
        self.bots.roster.slot_numbered(number).map(|slot| self.bots.roster.id(slot))
    }

    /// What `bot` is in the game.
    pub fn entity(&self, bot: BotId) -> Result<Entity, Error> {
        self.bots.roster.slot(bot).map(|slot| self.bots.roster.entity(slot))
    }

    /// The bot that is this entity.
    pub fn bot_of(&self, entity: Entity) -> Option<BotId> {
        self.bots.roster.slot_of(entity).map(|slot| self.bots.roster.id(slot))
    }

    /// How often it has ticked.
    pub fn ticks(&self) -> u64 {
        self.bots.ticks
    }

    /// The memory that its bots take, without the machine.
    pub fn bytes(&self) -> usize {
        self.bots.bytes()
    }

    /// Chooses how its bots are run, for tests and measurements.
    pub fn set_executor(&mut self, executor: Executor) {
        self.bots.moment.executor = executor;
        self.bots.make_room(self.bots.roster.slots);
    }

    /// Whether some bots went through the last tick together, by masks. If not, all went one by one.
    pub fn ticked_by_masks(&self) -> bool {
        self.bots.blocks.iter().any(Block::was_masked)
    }
}

impl Bots {
    fn new(machine: &Machine, seed: u64) -> Bots {
        Bots {
            machine: machine.clone(),
            blocks: Vec::new(),
            roster: Roster::new(machine.brand()),
            post: Post::default(),
            peers: Peers::default(),
            pool: Pool::default(),
            grants: Grants::default(),
            referee: None,
            ticks: 0,
            moment: Moment::new(seed),
            watched: None,
            report: Report::default(),
            round: Round::default(),
            deck: Deck::default(),
        }
    }

    fn bytes(&self) -> usize {
        let Bots { blocks, roster, post, peers, .. } = self;
        size_of::<Self>()
            + blocks.iter().map(Block::bytes).sum::<usize>()
            + roster.bytes()
            + post.bytes()
            + peers.bytes()
    }

    /// The block and the lane of `bot`.
    #[inline]
    fn lane(&self, bot: BotId) -> Result<(&Block, usize), Error> {
        self.roster.slot(bot).map(|slot| (&self.blocks[slot / BLOCK], slot % BLOCK))
    }

    /// The moment of what runs between ticks, where no time passes and no steps are recorded.
    fn pause(&self) -> Moment {
        let time = Time { dt: 0, dt_seconds: 0.0, ..self.moment.time };
        Moment { time, watched: None, ..self.moment }
    }
}

impl<G> Clone for Crowd<G> {
    fn clone(&self) -> Self {
        #[cfg_attr(
            not(feature = "debug"),
            expect(unused_mut, reason = "only a recording changes it")
        )]
        let mut bots = self.bots.clone();
        #[cfg(feature = "debug")]
        bots.follow_deck();
        Crowd { bots, bound: self.bound.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.bots.clone_from(&source.bots);
        #[cfg(feature = "debug")]
        self.bots.follow_deck();
        if !Arc::ptr_eq(&self.bound, &source.bound) {
            self.bound = source.bound.clone();
        }
    }
}

impl<G> fmt::Debug for Crowd<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Crowd({:?}, {} bots)", self.machine().name(), self.len())
    }
}
