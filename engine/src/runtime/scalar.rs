//! Runs code for one bot.

use super::mask::set_bit;
use super::maths::{apply, is_at_most, is_equal, is_int_less, is_less};
use super::{Block, Callers, Context, Time, effects};
use crate::program::{
    Ask, HALTED, Instruction, Label, Letter, Occasion, Plane, RUNNING, UNSETTLED, Wide, Word,
    plane_of, resolve_conflicts,
};
use crate::{Happening, clock};

pub(super) struct Scalar<'a> {
    pub context: &'a Context<'a>,
    pub block: &'a mut Block,
    pub lane: usize,
    pub time: Time,
}

/// A bot's values, as near at hand as the commonest instructions need them.
struct Registers<'a> {
    planes: &'a mut [u64],
    words: &'a mut [u32],
    wides: &'a mut [i64],
    width: usize,
    stride: usize,
    lane: usize,
    time: &'a Time,
}

impl<'a> Scalar<'a> {
    #[inline(always)]
    pub(super) fn new(context: &'a Context<'a>, block: &'a mut Block, lane: usize) -> Self {
        Scalar { time: block.clocks.time(lane, context.moment), context, block, lane }
    }

    pub(super) fn run(&mut self, routine: Label) {
        let code = &self.context.code.instructions[..];
        let (mut next, callers) = (routine.0 as usize, self.block.scratch.returns.len());
        loop {
            let is_quiet = self.block.mail.waiting.is_empty()
                && self.block.scratch.picks.is_empty()
                && self.context.moment.watched.is_none();
            match *self.registers().run(code, &mut next, is_quiet) {
                Instruction::Call(routine) => {
                    self.block
                        .scratch
                        .returns
                        .push(std::mem::replace(&mut next, routine.0 as usize));
                }
                Instruction::Return if self.block.scratch.returns.len() == callers => return,
                Instruction::Return => next = self.block.scratch.returns.pop().unwrap_or_default(),
                Instruction::Pick(transition, then) => {
                    self.block.scratch.picks.push(transition);
                    next = then.0 as usize;
                }
                ref other => self.step(other),
            }
        }
    }

    /// Runs an instruction that needs more than the bot's values, and does not jump.
    #[inline(never)]
    pub(super) fn step(&mut self, instruction: &Instruction) {
        let catalog = &self.context.program.catalog;
        match *instruction {
            Instruction::Ask(ref ask) => self.ask(ask),
            Instruction::Enter(state, time) => {
                self.set(plane_of(state), true);
                if let Some(index) = time.map(|column| self.block.at(column, self.lane)) {
                    self.block.wides[index] = self.time.now;
                }
                self.log(|| Happening::Entered(catalog.state(state).id));
            }
            Instruction::Exit(state) => {
                self.set(plane_of(state), false);
                self.log(|| Happening::Exited(catalog.state(state).id));
            }
            Instruction::Fire(occasion) => self.fire(occasion),
            Instruction::TakeRaised => {
                if let Some(letter) = self.block.mail.raised.pop(self.lane) {
                    self.handle(letter);
                }
            }
            Instruction::TakeWaiting => self.take_waiting(),
            Instruction::Perform(ref effect) => effects::perform(self, effect),
            ref other => unreachable!("{other:?} needs only the registers"),
        }
    }

    /// Fires the picks in the block's scratch. They are in document order.
    pub(super) fn fire(&mut self, occasion: Occasion) {
        #[cfg(feature = "debug")]
        if self.is_watched() {
            self.block.record_frame(occasion, self.lane);
        }
        let _ = occasion;
        if self.block.scratch.picks.is_empty() {
            return;
        }
        let (program, mut picks) =
            (self.context.program, std::mem::take(&mut self.block.scratch.picks));
        let routes = &program.routines.routes;
        if picks.len() > 1 && picks.iter().any(|pick| routes[pick.index()].may_conflict) {
            resolve_conflicts(&program.chart, &mut picks);
        }
        for exit in picks.iter().rev().filter_map(|pick| routes[pick.index()].exit) {
            self.run(exit);
        }
        for &pick in &picks {
            self.log(|| Happening::Fired(program.catalog.transition(pick).id));
            routes[pick.index()].statements.into_iter().for_each(|statements| self.run(statements));
        }
        for entry in picks.iter().filter_map(|pick| routes[pick.index()].entry) {
            self.run(entry);
        }
        self.set(UNSETTLED, true);
        self.block.scratch.note_fired(self.lane, &picks);
        picks.clear();
        self.block.scratch.picks = picks;
    }

    #[inline(always)]
    pub(super) fn sustain(&mut self, to: u32, mark: u32, entry: u32) {
        self.registers().sustain(to, mark, entry);
    }

    #[inline(always)]
    pub(super) fn word(&mut self, word: Word) -> u32 {
        self.registers().word(word)
    }

    #[inline(always)]
    pub(super) fn wide(&mut self, wide: Wide) -> i64 {
        self.registers().wide(wide)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, plane: Plane, is_set: bool) {
        self.block.set_bit(plane, self.lane, is_set);
    }

    #[inline(always)]
    pub(super) fn slot(&self) -> usize {
        self.block.first_slot + self.lane
    }

    #[inline(always)]
    fn registers(&mut self) -> Registers<'_> {
        let Block { planes, words, wides, width, stride, .. } = self.block;
        Registers {
            planes,
            words,
            wides,
            width: *width,
            stride: *stride,
            lane: self.lane,
            time: &self.time,
        }
    }

    #[inline(always)]
    fn ask(&mut self, ask: &Ask) {
        if !self.block.bit(ask.known, self.lane) {
            let (callers, mut answer) =
                (Callers { block: self.block, args: &ask.args, first_lane: self.lane }, [1]);
            self.context.host.ask(ask.condition, callers, &mut answer);
            self.set(ask.answer, answer != [0]);
            self.set(ask.known, true);
        }
    }

    fn take_waiting(&mut self) {
        while let Some(letter) = self.block.mail.waiting.pop(self.lane) {
            if letter.is_echo {
                if self.block.bit(HALTED, self.lane) {
                    continue;
                }
                effects::count_step(self);
            }
            if self.block.bit(RUNNING, self.lane) {
                self.handle(letter);
                self.run(self.context.program.routines.settle);
            }
        }
    }

    fn handle(&mut self, letter: Letter) {
        self.block.hold(letter);
        self.set(UNSETTLED, true);
        self.run(self.context.program.routines.events[letter.class as usize]);
    }

    #[inline(always)]
    fn is_watched(&self) -> bool {
        self.context.moment.watched == Some(self.slot())
    }

    #[inline(always)]
    fn log(&mut self, happening: impl FnOnce() -> Happening) {
        if self.context.moment.is_observed || self.is_watched() {
            self.block.output.log(self.lane, happening());
        }
    }
}

impl Registers<'_> {
    /// Goes on from `next` up to an instruction that it cannot run, and returns that. A quiet bot has no pick, event or trace.
    #[inline(always)]
    fn run<'c>(
        mut self,
        code: &'c [Instruction],
        next: &mut usize,
        is_quiet: bool,
    ) -> &'c Instruction {
        use Instruction::*;
        loop {
            let instruction = &code[*next];
            *next += 1;
            let mut jump_if = |is_so: bool, to: Label| {
                if is_so {
                    // A jump is quicker than a choice of address, since the processor runs ahead of it.
                    std::hint::black_box(());
                    *next = to.0 as usize;
                }
            };
            match *instruction {
                Jump(to) => *next = to.0 as usize,
                Switch(otherwise, ref cases) => {
                    let case = cases.iter().find(|case| self.flag(case.0));
                    *next = case.map_or(otherwise, |case| case.1).0 as usize;
                }
                IfFlag(truth, to, plane) => jump_if(self.flag(plane) == truth, to),
                IfLess(truth, to, a, b) => {
                    jump_if(is_less(self.word(a), self.word(b)) == truth, to)
                }
                IfAtMost(truth, to, a, b) => {
                    jump_if(is_at_most(self.word(a), self.word(b)) == truth, to)
                }
                IfEqual(truth, to, a, b) => {
                    jump_if(is_equal(self.word(a), self.word(b)) == truth, to)
                }
                IfIntLess(truth, to, a, b) => {
                    jump_if(is_int_less(self.word(a), self.word(b)) == truth, to)
                }
                IfIntEqual(truth, to, a, b) => jump_if((self.word(a) == self.word(b)) == truth, to),
                IfWideEqual(truth, to, a, b) => {
                    jump_if((self.wides[self.at(a)] == self.wide(b)) == truth, to)
                }
                IfElapsed(truth, to, since, wait) => {
                    jump_if((self.wides[self.at(since)] <= self.time.now - wait) == truth, to)
                }
                SetFlag(is_set, plane) => self.set(plane, is_set),
                ClearFlags(first, count) => {
                    (first.0..first.0 + count).for_each(|it| self.set(Plane(it), false))
                }
                CopyFlag { to, from } => self.set(to, self.flag(from)),
                CopyWord { to, from } => self.words[self.at(to)] = self.word(from),
                CopyWide { to, from } => self.wides[self.at(to)] = self.wide(from),
                Compute { operation, to, a, b } => {
                    self.words[self.at(to)] = apply(operation, self.word(a), self.word(b))
                }
                Sustain { to, mark, entry } => self.sustain(to, mark, entry),
                Fire(_) | TakeWaiting if is_quiet => {}
                _ => return instruction,
            }
        }
    }

    #[inline(always)]
    fn sustain(&mut self, to: u32, mark: u32, entry: u32) {
        let (mark, entry) = (self.wides[self.at(mark)], self.wides[self.at(entry)]);
        self.wides[self.at(to)] = clock::sustained(mark, entry, self.time.now - self.time.dt);
    }

    #[inline(always)]
    fn at(&self, column: u32) -> usize {
        column as usize * self.stride + self.lane
    }

    #[inline(always)]
    fn flag(&self, plane: Plane) -> bool {
        self.planes[plane.0 as usize * self.width + self.lane / 64] >> (self.lane % 64) & 1 == 1
    }

    #[inline(always)]
    fn set(&mut self, plane: Plane, is_set: bool) {
        set_bit(
            &mut self.planes[plane.0 as usize * self.width + self.lane / 64],
            self.lane % 64,
            is_set,
        );
    }

    #[inline(always)]
    fn word(&self, word: Word) -> u32 {
        match word {
            Word::Column(column) => self.words[self.at(column)],
            Word::Const(bits) => bits,
            Word::Dt => self.time.dt_seconds.to_bits(),
        }
    }

    #[inline(always)]
    fn wide(&self, wide: Wide) -> i64 {
        match wide {
            Wide::Column(column) => self.wides[self.at(column)],
            Wide::Const(value) => value,
            Wide::Now => self.time.now,
        }
    }
}
