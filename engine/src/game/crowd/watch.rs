//! Records the ticks of one bot. None of this changes a result.

use std::cell::RefCell;
use std::sync::Arc;

use super::{Bots, Crowd};
use crate::compile::chart::Raw;
use crate::game::calls::Game;
use crate::run::{
    Answer, BLOCK, Block, Callers, Context, Host, Moment, Published, Question, Record,
};
use crate::{BotId, Entity, Trace, Who};

/// Keeps the answers that the watched bot got, for explaining its decisions later.
struct Recorder<'a> {
    host: &'a dyn Host,
    watched: usize,
    answers: RefCell<Vec<Answer>>,
}

impl<G> Crowd<G> {
    /// Chooses the one bot whose decisions are recorded for [`Crowd::trace`].
    pub fn watch(&mut self, bot: Option<BotId>) {
        if bot != self.bots.watched {
            self.bots.watch(bot);
        }
    }

    /// The last tick of the watched bot. It has no steps if the bot was chosen, reloaded or restored since.
    pub fn trace(&self) -> Option<&Trace> {
        self.bots.report.trace.as_deref()
    }
}

impl Bots {
    #[cold]
    pub(super) fn carry_out_watched(&mut self, game: &mut dyn Game, slot: usize) {
        let record = self.blocks[slot / BLOCK].output.take_record(slot % BLOCK);
        self.carry_out(game);
        self.trace_watched(record);
    }

    pub(super) fn watch(&mut self, bot: Option<BotId>) {
        self.moment.watched = bot.and_then(|bot| self.roster.slot(bot).ok());
        self.watched = self.moment.watched.and(bot);
        self.trace_watched(Record::default());
    }

    #[cold]
    fn trace_watched(&mut self, record: Record) {
        self.report.trace = self.moment.watched.map(|slot| {
            let (block, lane) = (&self.blocks[slot / BLOCK], slot % BLOCK);
            let (end, time) = (block.lone(lane), block.clocks.time(lane, &self.moment));
            Arc::new(Trace::new(
                &self.machine,
                self.ticks,
                self.roster.who(slot),
                Moment { time, ..self.moment },
                record,
                end,
            ))
        });
    }
}

#[cold]
pub(super) fn tick_watched(context: Context, block: &mut Block, lane: usize) {
    let watched = block.first_slot + lane;
    let recorder = Recorder { host: context.host, watched, answers: RefCell::default() };
    Context { host: &recorder, ..context }.tick(block);
    block.output.record.answers = recorder.answers.into_inner();
}

impl Recorder<'_> {
    fn note(&self, slot: usize, answer: impl FnOnce() -> Answer) {
        if slot == self.watched {
            self.answers.borrow_mut().push(answer());
        }
    }
}

impl Host for Recorder<'_> {
    fn who(&self, slot: usize) -> Who {
        self.host.who(slot)
    }

    fn ask(&self, condition: usize, callers: Callers, lanes: &mut [u64]) {
        let is_alone = lanes == [1];
        self.host.ask(condition, callers, lanes);
        if is_alone {
            let answer = Some(Ok(Raw::word((lanes == [1]).into())));
            self.note(callers.block.first_slot + callers.first_lane, || {
                (Question::condition(condition, callers), answer)
            });
        }
    }

    fn peer(&self, slot: usize, peer: usize, entity: Entity) -> Option<Published> {
        let value = self.host.peer(slot, peer, entity);
        self.note(slot, || (Question::Peer(peer, entity), value));
        value
    }

    fn exists(&self, slot: usize, entity: Entity) -> bool {
        let truth = self.host.exists(slot, entity);
        self.note(slot, || (Question::Exists(entity), Some(Ok(Raw::word(truth.into())))));
        truth
    }
}
