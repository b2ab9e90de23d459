//! What a replay does to a crowd that no game can.

use super::post::Message;
use super::transfer::Unpacked;
use super::{Bots, Crowd};
use crate::compile::chart::{CellId, Raw};
use crate::game::record::Inputs;
use crate::program::Letter;
use crate::run::{Address, Answering, BLOCK};
use crate::{BotId, Error, Snapshot};

impl<G> Crowd<G> {
    /// Replaces all bots by those of a keyframe. From then on their questions are [recalled](crate::Bindings::recall).
    pub(crate) fn load_keyframe(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let mut bots = self.bots.restored(snapshot, true)?;
        if bots.machine != self.bots.machine {
            return Err(Error::BadSnapshot("it is of another machine".into()));
        }
        bots.moment.answering = Answering::Recalled;
        self.bots.replace_by(bots);
        Ok(())
    }

    /// A recorded bot of this crowd's machine, for [`Crowd::insert_as`].
    pub(crate) fn unpack_recorded(&self, snapshot: &Snapshot) -> Result<Unpacked, Error> {
        Unpacked::new(self.bots.restored(snapshot, true)?, true)
    }

    /// The first bot that is not the same in both, unless all are. They must run the same machine.
    pub(crate) fn first_unlike(&self, other: &Crowd<G>) -> Option<BotId> {
        let digest = |bots: &Bots, bot: BotId| {
            bots.lane(bot)
                .ok()
                .map(|(block, lane)| bots.hash_bot(bots.moment.time.now as u64, block, lane))
        };
        self.bots()
            .chain(other.bots())
            .find(|&bot| digest(&self.bots, bot) != digest(&other.bots, bot))
    }

    pub(crate) fn bot_in(&self, slot: usize) -> Option<BotId> {
        Some(self.bots.roster.id(slot)).filter(|&bot| bot.index() == slot && self.contains(bot))
    }

    pub(crate) fn read_inputs(
        &mut self,
        inputs: &mut Inputs,
        bytes: &[u8],
        tell: impl FnMut(CellId, usize),
    ) -> Option<()> {
        inputs.read(bytes, &mut self.bots.blocks, tell)
    }

    /// The slot must lie in a block.
    pub(crate) fn cell(&self, cell: CellId, slot: usize) -> Raw {
        let program = self.machine().program();
        self.bots.blocks[slot / BLOCK]
            .get(program.layout[program.chart.cell(cell).place], slot % BLOCK)
    }

    pub(crate) fn set_cell(&mut self, cell: CellId, bot: BotId, raw: Raw) {
        let (program, slot) = (self.bots.machine.program(), bot.index());
        self.bots.blocks[slot / BLOCK].put(
            program.layout[program.chart.cell(cell).place],
            slot % BLOCK,
            raw,
        );
    }

    pub(crate) fn deliver(&mut self, bot: BotId, letter: Letter) {
        self.bots.queue(bot.index(), letter, false);
    }

    /// Takes the messages that its bots have sent, since the recording has those that arrived.
    pub(crate) fn take_sent(&mut self) -> Vec<(Address, Letter)> {
        if self.bots.post.is_empty() {
            return Vec::new();
        }
        std::mem::take(&mut self.bots.post)
            .inbox()
            .map(|Message { to, letter }| (to, letter))
            .collect()
    }

    pub(crate) fn seed(&self) -> u64 {
        self.bots.moment.seed
    }
}
