//! Runs code for one bot.

use std::slice::Iter;

use super::mask::set_bit;
use super::maths::{apply, is_at_most, is_equal, is_int_less, is_less};
use super::{Bits, Block, Context, Time, batch, effects};
use crate::Happening;
use crate::base::clock;
use crate::program::{
    Ask, HALTED, Instruction, Label, Letter, Occasion, Plane, RUNNING, UNSETTLED, Wide, Word,
    plane_of, resolve_conflicts,
};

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

    #[inline(always)]
    pub(super) fn turn_to(&mut self, lane: usize) {
        self.lane = lane;
        if !self.block.clocks.is_shared() {
            self.time = self.block.clocks.time(lane, self.context.moment);
        }
    }

    #[inline(always)]
    pub(super) fn run(&mut self, routine: Label) {
        self.run_with(routine, Bits(0));
    }

    /// Runs a routine for this bot, and then for the `others` of its word of lanes.
    #[inline(never)]
    pub(super) fn run_with(&mut self, routine: Label, mut others: Bits) {
        let code = &self.context.code.instructions[..];
        let go = |to: Label| code[to.0 as usize..].iter();
        let (mut next, mut depth) = (go(routine), 0_usize);
        loop {
            let is_quiet =
                self.block.scratch.picks.is_empty() && self.context.moment.watched.is_none();
            match *self.registers().run(code, &mut next, is_quiet) {
                Instruction::Return if depth == 0 => {
                    let Some(bit) = others.next() else { return };
                    self.turn_to(self.lane / 64 * 64 + bit);
                    next = go(routine);
                }
                Instruction::Return => {
                    (next, depth) =
                        (go(self.block.scratch.returns.pop().unwrap_or_default()), depth - 1)
                }
                Instruction::Call(routine) => {
                    self.block.scratch.returns.push(Label((code.len() - next.len()) as u32));
                    (next, depth) = (go(routine), depth + 1);
                }
                Instruction::Pick(transition, then) => {
                    self.block.scratch.picks.push(transition);
                    next = go(then);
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
            Instruction::Batch(ref it) => batch::run(self.context, self.block, it, self.lane, &[1]),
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
                #[cfg(feature = "debug")]
                if self.is_watched() && catalog.state(state).role == crate::StateRole::Node {
                    self.block.record_exit(self.lane);
                }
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
        if ask.known.is_none_or(|known| !self.block.bit(known, self.lane)) {
            let mut answer = [1];
            self.context.ask(self.block, ask, self.lane, &mut answer);
            self.set(ask.answer, answer != [0]);
            ask.known.into_iter().for_each(|known| self.set(known, true));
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
    /// Goes on from `next` up to an instruction that it cannot run, and returns that. A quiet bot has no pick and no trace.
    #[inline(always)]
    fn run<'c>(
        mut self,
        code: &'c [Instruction],
        next: &mut Iter<'c, Instruction>,
        is_quiet: bool,
    ) -> &'c Instruction {
        use Instruction::*;
        macro_rules! jump_if {
            ($is_so:expr, $to:expr) => {
                if $is_so {
                    *next = code[$to.0 as usize..].iter();
                }
            };
        }
        macro_rules! compare {
            ($it:ident, $test:expr) => {
                jump_if!($test(self.word($it.a), self.word($it.b)) == $it.truth, $it.to)
            };
        }
        loop {
            let instruction = next.next().expect("every routine ends with a return");
            match *instruction {
                Jump(to) => jump_if!(true, to),
                Switch(otherwise, ref cases) => {
                    jump_if!(
                        true,
                        cases
                            .iter()
                            .find(|case| self.flag(case.0))
                            .map_or(otherwise, |case| case.1)
                    )
                }
                IfFlag(truth, to, plane) => jump_if!(self.flag(plane) == truth, to),
                IfLess(ref it) => compare!(it, is_less),
                IfAtMost(ref it) => compare!(it, is_at_most),
                IfEqual(ref it) => compare!(it, is_equal),
                IfIntLess(ref it) => compare!(it, is_int_less),
                IfIntEqual(ref it) => compare!(it, |a, b| a == b),
                IfWideEqual(truth, to, a, b) => {
                    jump_if!((self.wides[self.at(a)] == self.wide(b)) == truth, to)
                }
                IfElapsed(truth, to, since, wait) => {
                    jump_if!((self.wides[self.at(since)] <= self.time.now - wait) == truth, to)
                }
                CopyDt(to) => self.words[self.at(to)] = self.time.dt_seconds.to_bits(),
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
                Fire(_) if is_quiet => {}
                Call(_) | Return | Ask(_) | Enter(..) | Exit(_) | Pick(..) | Fire(_) => {
                    return instruction;
                }
                TakeRaised | TakeWaiting | Batch(_) | Perform(_) => return instruction,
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
        let at = u64::from(word.column) * self.stride as u64 + self.lane as u64;
        usize::try_from(at).ok().and_then(|at| self.words.get(at)).map_or(word.bits, |&bits| bits)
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
