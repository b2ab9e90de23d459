//! How much a machine or a crowd may hold. `docs/checks.md` lists these for users.

/// Files that one machine uses, itself included.
pub(crate) const FILES: usize = 1_000;
/// Files that include each other in one chain.
pub(crate) const FILE_DEPTH: usize = 64;
/// States, counting each use of a sub-machine and the nodes of trees.
pub(crate) const STATES: usize = 50_000;
/// States inside each other.
pub(crate) const STATE_DEPTH: usize = 128;
/// Declarations, transitions and terms of expressions, counting each use of a sub-machine.
pub(crate) const PARTS: usize = 1_000_000;
/// Bytes in one expression or statement.
pub(crate) const EXPRESSION_BYTES: usize = 16_384;
/// Operators inside each other, through named conditions too.
pub(crate) const EXPRESSION_DEPTH: usize = 128;
/// Operations that working out one expression may take.
pub(crate) const EXPRESSION_COST: usize = 20_000;
/// Problems after which checking stops.
pub(crate) const PROBLEMS: usize = 1_000;
/// Arguments of one of the game's functions.
pub(crate) const ARGUMENTS: usize = 6;
/// 32-bit words in the fields of one event.
pub(crate) const EVENT_WORDS: usize = 16;
/// Fields of the items of one of the game's lists.
pub(crate) const ITEM_FIELDS: usize = 8;
/// Items that a query gets for one bot. Further ones are dropped, with a fault.
pub(crate) const ITEMS: usize = 1_024;
/// Points of one curve.
pub(crate) const CURVE_POINTS: usize = 64;
/// Settling steps of one bot in one tick.
pub(crate) const SETTLE_STEPS: u16 = 1_000;
/// Waiting events, and apart from those delayed ones, of one bot.
pub(crate) const QUEUED_EVENTS: usize = 10_000;
/// Events that a whole crowd may hold of one kind, besides a few for each bot.
const CROWD_EVENTS: usize = 1_000_000;
/// Ticks for which a crowd that has been in no exchange keeps its messages for one.
pub(crate) const UNEXCHANGED_TICKS: u64 = 64;
/// Requests that wait for the tick of a population.
pub(crate) const REQUESTS: usize = 1_000_000;
/// Bytes of the text that games and snapshots pass in.
pub(crate) const TEXT_BYTES: usize = 8 << 20;
/// Bots in one crowd.
pub(crate) const BOTS: usize = 1 << 24;
/// The memory of the bots that a script is played on.
pub(crate) const SCRIPT_CROWD_BYTES: usize = 512 << 20;

/// How many events one of so many bots may delay, may raise at once, and may send in a tick.
pub(crate) fn share_of_events(bots: usize) -> usize {
    (32 + CROWD_EVENTS / bots.max(1)).min(QUEUED_EVENTS)
}

/// How many messages may arrive in a crowd of so many bots on one tick, and may wait there for an exchange.
pub(crate) fn messages(bots: usize) -> usize {
    CROWD_EVENTS + 4 * bots
}
