//! What a replay does to a crowd that no game can.

use super::post::Message;
use super::transfer::Unpacked;
use super::{Bots, Crowd, hash, post, snapshot};
use crate::compile::chart::{CellId, Raw};
use crate::game::record::Inputs;
use crate::program::Letter;
use crate::run::{Address, Answering, BLOCK};
use crate::{BotId, Error, Snapshot};

/// Replaces all bots by those of a keyframe. From then on their questions are [recalled](crate::Bindings::recall).
pub(crate) fn load_keyframe<G>(crowd: &mut Crowd<G>, snapshot: &Snapshot) -> Result<(), Error> {
    let mut bots = snapshot::restored(&crowd.bots, snapshot, true)?;
    if bots.machine != crowd.bots.machine {
        return Err(Error::BadSnapshot("it is of another machine".into()));
    }
    bots.moment.answering = Answering::Recalled;
    snapshot::replace_by(&mut crowd.bots, bots);
    Ok(())
}

/// A recorded bot of this crowd's machine, for [`Crowd::insert_as`].
pub(crate) fn unpack_recorded<G>(crowd: &Crowd<G>, snapshot: &Snapshot) -> Result<Unpacked, Error> {
    Unpacked::new(snapshot::restored(&crowd.bots, snapshot, true)?, true)
}

/// The first bot that is not the same in both, unless all are. They must run the same machine.
pub(crate) fn first_unlike<G>(crowd: &Crowd<G>, other: &Crowd<G>) -> Option<BotId> {
    let digest = |bots: &Bots, bot: BotId| {
        bots.lane(bot)
            .ok()
            .map(|(block, lane)| hash::hash_bot(bots, bots.moment.time.now as u64, block, lane))
    };
    crowd
        .bots()
        .chain(other.bots())
        .find(|&bot| digest(&crowd.bots, bot) != digest(&other.bots, bot))
}

pub(crate) fn bot_in<G>(crowd: &Crowd<G>, slot: usize) -> Option<BotId> {
    Some(crowd.bots.roster.id(slot)).filter(|&bot| bot.index() == slot && crowd.contains(bot))
}

pub(crate) fn read_inputs<G>(
    crowd: &mut Crowd<G>,
    inputs: &mut Inputs,
    bytes: &[u8],
    tell: impl FnMut(CellId, usize),
) -> Option<()> {
    inputs.read(bytes, &mut crowd.bots.blocks, tell)
}

/// The slot must lie in a block.
pub(crate) fn cell<G>(crowd: &Crowd<G>, cell: CellId, slot: usize) -> Raw {
    let program = crowd.machine().program();
    crowd.bots.blocks[slot / BLOCK]
        .get(program.layout[program.chart.cell(cell).place], slot % BLOCK)
}

pub(crate) fn set_cell<G>(crowd: &mut Crowd<G>, cell: CellId, bot: BotId, raw: Raw) {
    let (program, slot) = (crowd.bots.machine.program(), bot.index());
    crowd.bots.blocks[slot / BLOCK].put(
        program.layout[program.chart.cell(cell).place],
        slot % BLOCK,
        raw,
    );
}

pub(crate) fn deliver<G>(crowd: &mut Crowd<G>, bot: BotId, letter: Letter) {
    post::queue(&mut crowd.bots, bot.index(), letter, false);
}

/// Takes the messages that its bots have sent, since the recording has those that arrived.
pub(crate) fn take_sent<G>(crowd: &mut Crowd<G>) -> Vec<(Address, Letter)> {
    if crowd.bots.post.is_empty() {
        return Vec::new();
    }
    std::mem::take(&mut crowd.bots.post)
        .inbox()
        .map(|Message { to, letter }| (to, letter))
        .collect()
}

pub(crate) fn seed<G>(crowd: &Crowd<G>) -> u64 {
    crowd.bots.moment.seed
}
