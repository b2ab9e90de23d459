//! Records the ticks of one bot. None of this changes a result.

use std::cell::RefCell;
use std::sync::Arc;

use super::tick::run_block;
use super::{Bots, Crowd};
use crate::chart::Raw;
use crate::game::Game;
use crate::program::Program;
use crate::runtime::{Answer, BLOCK, Block, Host, Moment, Published, Question, Record};
use crate::{BotId, Entity, Trace, Value};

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
            let end = self.blocks[slot / BLOCK].lone(slot % BLOCK);
            Arc::new(Trace::new(
                &self.machine,
                self.ticks,
                self.roster.who(slot),
                self.moment,
                record,
                end,
            ))
        });
    }
}

#[cold]
pub(super) fn run_watched(
    program: &Program,
    moment: &Moment,
    host: &dyn Host,
    block: &mut Block,
    watched: usize,
) {
    let recorder = Recorder { host, watched, answers: RefCell::default() };
    run_block(program, moment, &recorder, block, None);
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
    fn entity(&self, slot: usize) -> Entity {
        self.host.entity(slot)
    }

    fn ask(&self, slot: usize, condition: usize, arguments: &[Value]) -> bool {
        let truth = self.host.ask(slot, condition, arguments);
        self.note(slot, || {
            (Question::condition(condition, arguments), Some(Ok(Raw::word(truth.into()))))
        });
        truth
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
