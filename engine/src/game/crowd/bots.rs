//! All that a crowd stores. It does not know the game's type, so the work on it is compiled once.

use super::commons::{Grants, Pool};
use super::dispatch::Report;
use super::peers::Peers;
use super::post::Post;
use super::referee::Referee;
use crate::base::reuse::clone_in_place;
use crate::game::calls::{Ended, Roster};
use crate::run::{BLOCK, Block, Moment, Time};
use crate::{BotId, Error, Machine};

pub(super) struct Bots {
    pub machine: Machine,
    /// All but the last have [`BLOCK`] lanes.
    pub blocks: Vec<Block>,
    pub roster: Roster,
    pub post: Post,
    pub peers: Peers,
    pub pool: Pool,
    pub grants: Grants,
    /// While rules are checked.
    pub referee: Option<Referee>,
    pub ticks: u64,
    /// That of the last tick.
    pub moment: Moment,
    pub watched: Option<BotId>,
    pub report: Report,
    /// Empty between ticks.
    pub ended: Vec<Ended>,
    pub deck: Deck,
}

#[cfg(feature = "debug")]
type Deck = super::tape::Deck;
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
    ended,
    deck
});

impl Bots {
    pub(super) fn new(machine: &Machine, seed: u64) -> Bots {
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
            ended: Vec::new(),
            deck: Deck::default(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let Bots { blocks, roster, post, peers, .. } = self;
        size_of::<Self>()
            + blocks.iter().map(Block::bytes).sum::<usize>()
            + roster.bytes()
            + post.bytes()
            + peers.bytes()
    }

    /// The block and the lane of `bot`.
    #[inline]
    pub(super) fn lane(&self, bot: BotId) -> Result<(&Block, usize), Error> {
        self.roster.slot(bot).map(|slot| (&self.blocks[slot / BLOCK], slot % BLOCK))
    }

    /// The moment of what runs between ticks, where no time passes and no steps are recorded.
    pub(super) fn pause(&self) -> Moment {
        let time = Time { dt: 0, dt_seconds: 0.0, ..self.moment.time };
        Moment { time, watched: None, ..self.moment }
    }
}
