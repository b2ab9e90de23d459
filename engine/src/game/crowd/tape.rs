//! Notes all that reaches a crowd's bots, for a recorder. It takes the recorder's lock once a tick.

use std::borrow::Cow;

use super::{Bots, Crowd, Fault, snapshot, transfer};
use crate::base::digest::NumberMap;
use crate::compile::chart::Shape;
use crate::game::record::format::{self, Note, Op, Start};
use crate::game::record::{Answers, Batch, Inputs, Recorder};
use crate::program::{Letter, Program};
use crate::run::{Answering, BLOCK, Block, Notes};
use crate::{Entity, Machine, Snapshot, Text, Value};

/// A clone of a crowd has none. A crowd that is made a copy of another keeps its own, which then has a cut.
#[derive(Default)]
pub(super) struct Deck(pub Option<Box<Tape>>);

pub(super) struct Tape {
    pub recorder: Recorder,
    track: u32,
    kind: String,
    batch: Batch,
    inputs: Inputs,
    earlier: Answers,
    /// The machine that the inputs are for.
    machine: Machine,
    /// The texts that have been spelt since the last keyframe.
    spelt: NumberMap<Text, ()>,
    /// These two are of the run under way.
    answers: Notes,
    ends: Vec<Op<'static>>,
    /// The bots that were removed since the last tick.
    removed: Vec<Entity>,
    has_fault: bool,
    /// The keyframe that the next tick starts with. Before a cut nothing need be noted.
    due: Option<Start>,
    scratch: Vec<u8>,
}

/// A copy of some bots, which another thread can encode.
pub(crate) struct Frozen(Box<Bots>);

pub(crate) fn record_as<G>(crowd: &mut Crowd<G>, recorder: &Recorder, kind: String) {
    crowd.stop_recording();
    let (track, machine) =
        (recorder.reel().add_track(crowd.ticks(), crowd.time()), crowd.machine().clone());
    let (batch, earlier, spelt, answers, ends, removed, scratch) = Default::default();
    let (recorder, inputs) = (recorder.clone(), Inputs::new(machine.program()));
    let tape = Tape {
        recorder,
        track,
        kind,
        batch,
        inputs,
        earlier,
        machine,
        spelt,
        answers,
        ends,
        removed,
        has_fault: false,
        due: None,
        scratch,
    };
    crowd.bots.deck.0 = Some(Box::new(tape));
    follow_deck(&mut crowd.bots);
    with(&mut crowd.bots, |tape, bots| tape.keyframe(bots, Start::Cut));
}

/// Has the bots note their answers and faults just if there is a tape.
pub(super) fn follow_deck(bots: &mut Bots) {
    let is_on = bots.deck.0.is_some();
    if bots.moment.answering != Answering::Recalled {
        bots.moment.answering = if is_on { Answering::Noted } else { Answering::Live };
    }
    bots.report.unrecorded = is_on.then(Vec::new);
}

#[inline]
pub(super) fn with(bots: &mut Bots, note: impl FnOnce(&mut Tape, &mut Bots)) {
    if bots.deck.0.is_some()
        && let Some(mut tape) = bots.deck.0.take()
    {
        note(&mut tape, bots);
        bots.deck.0 = Some(tape);
    }
}

impl Tape {
    pub(super) fn cut(&mut self) {
        self.due = Some(Start::Cut);
    }

    /// Before the messages are delivered.
    #[inline(never)]
    pub(super) fn begin_tick(&mut self, bots: &Bots) {
        self.write_inputs(bots);
        if let Some(start) = self.due {
            self.keyframe(bots, start);
        }
    }

    /// When the bots have run, and before their teams' values and tokens reach them.
    #[inline(never)]
    pub(super) fn remember(&mut self, bots: &Bots) {
        for block in &bots.blocks {
            self.inputs.remember(block, 0..block.lanes.min(bots.roster.slots - block.first_slot));
        }
    }

    #[inline(never)]
    pub(super) fn end_tick(&mut self, bots: &mut Bots) {
        let dt = bots.moment.time.dt_seconds;
        self.write_answers();
        self.write(&Op::Tick(dt));
        self.ends.drain(..).for_each(|end| format::write(&mut self.batch.ops, &end));
        self.note_faults(bots, 0);
        let mut reel = self.recorder.reel();
        reel.add_tick(self.track, &mut self.batch, dt);
        // A respawn may have had its name since.
        self.removed
            .drain(..)
            .filter(|&it| bots.roster.slot_of(it).is_none())
            .for_each(|it| reel.forget(it));
        self.due = reel.wants_keyframe(self.track).then_some(Start::Continued);
        if reel.has_fault_to_save(std::mem::take(&mut self.has_fault)) {
            drop(reel);
            self.recorder.note_fault();
        }
    }

    /// Takes the answers of the block that starts at that slot.
    pub(super) fn answers(&mut self, notes: &Notes, first_slot: usize) {
        let Notes { answers, words, .. } = &mut self.answers;
        answers
            .extend(notes.answers.iter().map(|it| (first_slot + it.0, it.1, words.len() + it.2)));
        words.extend_from_slice(&notes.words);
        notes.texts.iter().for_each(|&text| self.spell(text));
    }

    #[inline(never)]
    pub(super) fn event(
        &mut self,
        program: &Program,
        slot: usize,
        letter: &Letter,
        is_message: bool,
    ) {
        let mut count = 0;
        for field in program.events.fields_of(letter) {
            count = field.offset + Shape::of(&field.ty).words();
            if let Value::Text(text) = field.read(letter) {
                self.spell(text);
            }
        }
        let (name, sender, words) =
            (letter.name.as_str(), letter.sender, Cow::Borrowed(&letter.words[..count]));
        self.write(&Op::Event { slot: slot as u32, name, sender, is_message, words });
    }

    /// For a task that ends in its own tick, which a replay can only do after that.
    pub(super) fn task_ended(&mut self, slot: usize, serial: u32, has_succeeded: bool) {
        self.ends.push(Op::End { slot: slot as u32, serial, has_succeeded });
    }

    /// After its run. `values` are all that it was given.
    pub(super) fn spawned(
        &mut self,
        bots: &Bots,
        slot: usize,
        seed: u64,
        values: Vec<(Text, Value)>,
    ) {
        self.write_answers();
        self.write(&Op::Spawn { entity: bots.roster.entity(slot), seed, values });
        self.arrived(bots, slot);
    }

    pub(super) fn inserted(&mut self, bots: &Bots, slot: usize) {
        self.answers.clear();
        if let Some(alone) =
            transfer::alone(bots, slot).ok().filter(|_| self.due != Some(Start::Cut))
        {
            self.batch.inserted.push(Frozen::new(alone));
            self.write(&Op::Insert);
        }
        self.arrived(bots, slot);
    }

    /// Before its slot is vacated.
    pub(super) fn left(&mut self, bots: &mut Bots, slot: usize, is_removed: bool) {
        let (entity, slot) = (bots.roster.entity(slot), slot as u32);
        self.note_faults(bots, 1);
        self.write(&if is_removed { Op::Remove(slot) } else { Op::Take(slot) });
        self.batch.notes.push(Note::Left(1, entity));
        self.removed.extend(is_removed.then_some(entity));
    }

    /// The inputs were written before the reload.
    pub(super) fn reloaded(&mut self, bots: &Bots) {
        self.write_answers();
        self.keyframe(
            bots,
            if self.due == Some(Start::Cut) { Start::Cut } else { Start::Reloaded },
        );
    }

    pub(super) fn write(&mut self, op: &Op) {
        if self.due != Some(Start::Cut) {
            format::write(&mut self.batch.ops, op);
        }
    }

    pub(super) fn write_inputs(&mut self, bots: &Bots) {
        if self.due == Some(Start::Cut) {
            return;
        }
        let Tape { inputs, scratch, spelt, batch, .. } = self;
        inputs.write(&bots.blocks, scratch, |text| spell(spelt, batch, text));
        if !scratch.is_empty() {
            format::write(&mut batch.ops, &Op::Inputs(scratch));
            scratch.clear();
        }
    }

    fn arrived(&mut self, bots: &Bots, slot: usize) {
        self.batch.notes.push(Note::Arrived(1, bots.roster.entity(slot)));
        if self.due != Some(Start::Cut) {
            self.inputs.remember(&bots.blocks[slot / BLOCK], slot % BLOCK..slot % BLOCK + 1);
        }
    }

    fn keyframe(&mut self, bots: &Bots, start: Start) {
        let crowd = Frozen::new(bots.clone());
        self.recorder.reel().add_keyframe(self.track, &mut self.batch, &self.kind, start, crowd);
        if self.machine == bots.machine {
            self.inputs.restart();
        } else {
            (self.machine, self.inputs) =
                (bots.machine.clone(), Inputs::new(bots.machine.program()));
        }
        self.remember(bots);
        self.earlier.restart();
        self.spelt.clear();
        self.answers.clear();
        self.due = None;
    }

    fn write_answers(&mut self) {
        if !self.answers.answers.is_empty() && self.due != Some(Start::Cut) {
            self.earlier.write(&self.answers, &mut self.scratch);
            format::write(&mut self.batch.ops, &Op::Answers(&self.scratch));
            self.scratch.clear();
        }
        self.answers.clear();
    }

    /// The batch is for the tick that is so many after the crowd's last.
    fn note_faults(&mut self, bots: &mut Bots, ahead: u64) {
        for Fault { entity, message, tick, rule, .. } in
            bots.report.unrecorded.iter_mut().flat_map(|it| it.drain(..))
        {
            let tick = (bots.ticks + ahead).saturating_sub(tick);
            self.batch.notes.push(Note::Fault { tick, entity, message, rule });
            self.has_fault = true;
        }
    }

    fn spell(&mut self, text: Text) {
        spell(&mut self.spelt, &mut self.batch, text);
    }
}

fn spell(spelt: &mut NumberMap<Text, ()>, batch: &mut Batch, text: Text) {
    if spelt.insert(text, ()).is_none() {
        format::write(&mut batch.ops, &Op::Text(text.as_str()));
    }
}

/// What a new bot was given: by the game, and by its team.
pub(super) fn given(
    program: &Program,
    values: &[(Text, Value)],
    block: &Block,
    lane: usize,
) -> Vec<(Text, Value)> {
    let shared =
        program.chart.shared.iter().map(|it| (it.name, block.value(program.layout[it.copy], lane)));
    values.iter().copied().chain(shared).collect()
}

impl Drop for Tape {
    fn drop(&mut self) {
        self.recorder.reel().end_track(self.track, &mut self.batch);
    }
}

impl Clone for Deck {
    fn clone(&self) -> Deck {
        Deck(None)
    }

    fn clone_from(&mut self, _: &Deck) {
        self.0.iter_mut().for_each(|tape| tape.cut());
    }
}

impl Frozen {
    /// A replay is told of each message and each read of another bot as it comes, so neither need be kept.
    fn new(mut bots: Bots) -> Frozen {
        bots.peers.forget_foreign(bots.machine.program());
        (bots.post, bots.report) = Default::default();
        Frozen(Box::new(bots))
    }

    pub(crate) fn machine(&self) -> &Machine {
        &self.0.machine
    }

    pub(crate) fn entities(&self) -> Vec<Entity> {
        self.0.roster.occupied().map(|slot| self.0.roster.entity(slot)).collect()
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        snapshot::snapshot_without_files(&self.0)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.bytes()
    }
}
