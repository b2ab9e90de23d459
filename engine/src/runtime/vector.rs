//! Runs code for many bots at once. An instruction applies to a mask of lanes, and a jump that only some take splits it.
//!
//! The lanes that are furthest behind always go first, so the others wait until they are caught up with.

use std::cell::Cell;

use super::block::LINE;
use super::kernels::{blend, truths, with_best_vectors};
use super::mask::{WORDS, count};
use super::maths::{apply, is_at_most, is_equal, is_int_less, is_less};
use super::{Bits, Block, Callers, Context, Executor, Mask, Scalar, effects, lanes_of};
use crate::chart::TransitionIndex;
use crate::program::{
    Ask, Instruction, Label, Occasion, Operation, Plane, UNSETTLED, Wide, Word, plane_of,
};
use crate::{Happening, clock};

/// Up to so many of 64 lanes are written one by one.
const SPARSE: u32 = 6;

const WHOLE_WORDS: &str = "a block that runs by masks has whole words of lanes";

type Line = [u64; LINE];
/// The index of a mask in the pool.
type MaskId = usize;

/// Memory that a thread keeps from one run to the next.
#[derive(Default)]
struct Memory {
    masks: Vec<Mask>,
    free: Vec<MaskId>,
    /// The lanes that have jumped ahead, each with its instruction. Within a call the nearest is last.
    waiting: Vec<(u32, MaskId)>,
    returns: Vec<Return>,
    picks: Vec<(TransitionIndex, MaskId)>,
}

/// Where to go on after a routine.
#[derive(Clone, Copy)]
struct Return {
    next: u32,
    /// How many of the waiting lanes belong to its callers.
    outer: usize,
    /// The lanes that go on, unless they are those that have returned.
    lanes: Option<MaskId>,
    /// A transition to log for them first.
    fired: Option<TransitionIndex>,
}

struct Vector<'a> {
    context: &'a Context<'a>,
    block: &'a mut Block,
    memory: &'a mut Memory,
    /// The lanes that the next instruction applies to. There is always one.
    lanes: &'a mut Mask,
    /// Of the last comparison. Only the bits of the lanes mean anything.
    results: &'a mut Mask,
    lines: usize,
    next: u32,
    outer: usize,
    few: usize,
}

/// An operand for 64 lanes at a time.
enum Operand<T> {
    Same([T; 64]),
    /// A column, by its start in the block's list.
    Column(usize),
    /// Each bot's own time.
    Clock,
}

thread_local! {
    static MEMORY: Cell<Option<Box<Memory>>> = const { Cell::new(None) };
}

pub(super) fn run(context: &Context, block: &mut Block, routine: Label, lanes: &[u64]) {
    // Taken out, since a condition of the game may run another crowd.
    let mut memory = MEMORY.take().unwrap_or_default();
    let (lines, few) = (block.width / LINE, context.moment.executor.few(block));
    let (lanes, results) = (&mut Mask::from_words(lanes), &mut { Mask::EMPTY });
    let vector = Vector {
        context,
        block,
        memory: &mut memory,
        lanes,
        results,
        lines,
        next: routine.0,
        outer: 0,
        few,
    };
    if context.moment.executor == Executor::PortableMasks {
        vector.run_portably();
    } else {
        with_best_vectors(
            #[inline(always)]
            || vector.run(),
        );
    }
    MEMORY.set(Some(memory));
}

#[inline(always)]
fn lines(mask: &Mask, count: usize) -> &[Line] {
    &mask.0.as_chunks().0[..count]
}

#[inline(always)]
fn lines_mut(mask: &mut Mask, count: usize) -> &mut [Line] {
    &mut mask.0.as_chunks_mut().0[..count]
}

/// Combines each word of `to` with that of `from`, and tells whether any is left.
#[inline(always)]
fn combine(to: &mut [Line], from: &[Line], with: impl Fn(u64, u64) -> u64) -> bool {
    let mut any = [0; LINE];
    for (to, from) in to.iter_mut().zip(from) {
        *to = std::array::from_fn(|index| with(to[index], from[index]));
        any = std::array::from_fn(|index| any[index] | to[index]);
    }
    any != [0; LINE]
}

impl Memory {
    #[inline(always)]
    fn allocate(&mut self) -> MaskId {
        self.free.pop().unwrap_or_else(|| self.add_mask())
    }

    #[cold]
    fn add_mask(&mut self) -> MaskId {
        self.masks.push(Mask::EMPTY);
        self.masks.len() - 1
    }

    #[inline(always)]
    fn copy_of(&mut self, mask: &Mask, count: usize) -> MaskId {
        let copy = self.allocate();
        combine(lines_mut(&mut self.masks[copy], count), lines(mask, count), |_, from| from);
        copy
    }
}

impl<T> Operand<T> {
    #[inline(always)]
    fn chunk<'a>(&'a self, [columns, clock]: [&'a [T]; 2], word: usize) -> &'a [T; 64] {
        let values = match *self {
            Operand::Same(ref values) => return values,
            Operand::Column(start) => &columns[start + word * 64..],
            Operand::Clock => &clock[word * 64..],
        };
        values.first_chunk().expect(WHOLE_WORDS)
    }
}

impl Vector<'_> {
    #[inline(never)]
    fn run_portably(self) {
        self.run();
    }

    #[inline(always)]
    fn run(mut self) {
        use Instruction::*;
        let (code, catalog) = (&self.context.code.instructions, &self.context.program.catalog);
        loop {
            self.catch_up();
            let instruction = &code[self.next as usize];
            self.next += 1;
            match *instruction {
                Jump(to) => self.jump(to),
                Switch(otherwise, ref cases) => self.switch(cases, otherwise),
                Call(routine) => self.call(routine),
                Return if self.memory.returns.is_empty() => return,
                Return => self.go_back(),
                IfFlag(truth, to, plane) => self.branch(Some(plane), truth, to),
                IfLess(truth, to, a, b) => self.compare(a, b, is_less, truth, to),
                IfAtMost(truth, to, a, b) => self.compare(a, b, is_at_most, truth, to),
                IfEqual(truth, to, a, b) => self.compare(a, b, is_equal, truth, to),
                IfIntLess(truth, to, a, b) => self.compare(a, b, is_int_less, truth, to),
                IfIntEqual(truth, to, a, b) => self.compare(a, b, |a, b| a == b, truth, to),
                IfWideEqual(truth, to, a, b) => self.compare_wide(a, b, |a, b| a == b, truth, to),
                IfElapsed(truth, to, since, wait) => {
                    self.compare_wide(since, Wide::Now, |since, now| since <= now - wait, truth, to)
                }
                SetFlag(is_set, plane) => self.set(plane, is_set),
                ClearFlags(first, count) => {
                    (first.0..first.0 + count).for_each(|it| self.set(Plane(it), false))
                }
                CopyFlag { to, from } => self.copy_flag(to, from),
                CopyWord { to, from } => self.compute(to, from, from, |a, _| a),
                CopyWide { to, from } => self.copy_wide(to, from),
                Compute { operation, to, a, b } => self.operate(operation, to, a, b),
                Sustain { to, mark, entry } => self.sustain(to, mark, entry),
                Ask(ref ask) => self.ask(ask),
                Enter(state, time) => {
                    self.set(plane_of(state), true);
                    if let Some(column) = time {
                        self.copy_wide(column, Wide::Now);
                    }
                    self.log(|| Happening::Entered(catalog.state(state).id));
                }
                Exit(state) => {
                    self.set(plane_of(state), false);
                    self.log(|| Happening::Exited(catalog.state(state).id));
                }
                Pick(transition, then) => {
                    let lanes = self.memory.copy_of(self.lanes, self.lines);
                    self.memory.picks.push((transition, lanes));
                    self.jump(then);
                }
                Fire(_) if self.memory.picks.is_empty() => {}
                Fire(occasion) => self.fire(occasion),
                TakeRaised if self.block.mail.raised.is_empty() => {}
                TakeWaiting if self.block.mail.waiting.is_empty() => {}
                TakeRaised | TakeWaiting => self.take_events(instruction),
                Perform(ref effect) => {
                    for word in Bits(self.filled()) {
                        for lane in Bits(self.lanes.0[word]).map(|bit| word * 64 + bit) {
                            effects::perform(
                                &mut Scalar::new(self.context, self.block, lane),
                                effect,
                            );
                        }
                    }
                }
            }
        }
    }

    /// Takes along the lanes that wait at the next instruction.
    #[inline(always)]
    fn catch_up(&mut self) {
        if let [.., (at, waiting)] = self.memory.waiting[self.outer..]
            && at == self.next
        {
            combine(
                lines_mut(self.lanes, self.lines),
                lines(&self.memory.masks[waiting], self.lines),
                |a, b| a | b,
            );
            self.memory.waiting.pop();
            self.memory.free.push(waiting);
        }
    }

    /// Has `lanes` wait at `at`.
    #[inline(always)]
    fn park(&mut self, at: u32, lanes: MaskId) {
        let Memory { masks, free, waiting, .. } = &mut *self.memory;
        let nearer = waiting[self.outer..].iter().rev().take_while(|other| other.0 < at).count();
        let index = waiting.len() - nearer;
        if index > self.outer && waiting[index - 1].0 == at {
            if let Ok([to, from]) = masks.get_disjoint_mut([waiting[index - 1].1, lanes]) {
                combine(lines_mut(to, self.lines), lines(from, self.lines), |a, b| a | b);
            }
            free.push(lanes);
        } else {
            waiting.push((at, lanes));
            (index..waiting.len() - 1).rev().for_each(|index| waiting.swap(index, index + 1));
        }
    }

    /// Goes on with the lanes that are furthest behind.
    #[inline(always)]
    fn resume(&mut self) {
        let (at, lanes) =
            self.memory.waiting.pop().expect("every lane reaches the end of its routine");
        self.next = at;
        self.load(lanes);
    }

    #[inline(always)]
    fn load(&mut self, lanes: MaskId) {
        combine(
            lines_mut(self.lanes, self.lines),
            lines(&self.memory.masks[lanes], self.lines),
            |_, from| from,
        );
        self.memory.free.push(lanes);
    }

    #[inline(always)]
    fn jump(&mut self, to: Label) {
        if self.memory.waiting[self.outer..].last().is_some_and(|nearest| nearest.0 < to.0) {
            let lanes = self.memory.copy_of(self.lanes, self.lines);
            self.park(to.0, lanes);
            self.resume();
        } else {
            self.next = to.0;
        }
    }

    /// Sends to `to` the lanes whose bit in `plane`, or else in the results, is `truth`. Tells whether any lane is left.
    #[inline(always)]
    fn split(&mut self, plane: Option<Plane>, truth: bool, to: Label) -> bool {
        let results = plane
            .map_or(lines(self.results, self.lines), |plane| self.block.plane(plane).as_chunks().0);
        let (taken, flip) = (self.memory.allocate(), if truth { 0 } else { u64::MAX });
        let (mut any_taken, mut any_left) = ([0; LINE], [0; LINE]);
        let masks = lines_mut(self.lanes, self.lines)
            .iter_mut()
            .zip(lines_mut(&mut self.memory.masks[taken], self.lines));
        for ((left, taken), results) in masks.zip(results) {
            *taken = std::array::from_fn(|index| left[index] & (results[index] ^ flip));
            *left = std::array::from_fn(|index| left[index] ^ taken[index]);
            any_taken = std::array::from_fn(|index| any_taken[index] | taken[index]);
            any_left = std::array::from_fn(|index| any_left[index] | left[index]);
        }
        if any_taken == [0; LINE] {
            self.memory.free.push(taken);
        } else {
            self.park(to.0, taken);
        }
        any_left != [0; LINE]
    }

    #[inline(always)]
    fn branch(&mut self, plane: Option<Plane>, truth: bool, to: Label) {
        if !self.split(plane, truth, to) {
            self.resume();
        }
    }

    #[inline(always)]
    fn switch(&mut self, cases: &[(Plane, Label)], otherwise: Label) {
        // The last first, so that each is parked without a search.
        for &(plane, to) in cases.iter().rev() {
            if !self.split(Some(plane), true, to) {
                return self.resume();
            }
        }
        self.jump(otherwise);
    }

    #[inline(always)]
    fn call(&mut self, routine: Label) {
        if count(&self.lanes.0[..self.block.width]) <= self.few {
            return self.call_one_by_one(routine);
        }
        self.memory.returns.push(Return {
            next: self.next,
            outer: self.outer,
            lanes: None,
            fired: None,
        });
        (self.next, self.outer) = (routine.0, self.memory.waiting.len());
    }

    #[inline(never)]
    fn call_one_by_one(&mut self, routine: Label) {
        for lane in lanes_of(&self.lanes.0[..self.block.width]) {
            self.context.run_one(self.block, routine, lane);
            // Under `inner` priority a routine may pick.
            for transition in self.block.scratch.picks.drain(..) {
                let only = self.memory.copy_of(&Mask::EMPTY, self.lines);
                self.memory.masks[only].set(lane, true);
                self.memory.picks.push((transition, only));
            }
        }
    }

    #[inline(always)]
    fn go_back(&mut self) {
        while let Some(Return { next, outer, lanes, fired }) = self.memory.returns.pop() {
            (self.next, self.outer) = (next, outer);
            if let Some(lanes) = lanes {
                self.load(lanes);
            }
            let (Some(fired), program) = (fired, self.context.program) else { return };
            self.log(|| Happening::Fired(program.catalog.transition(fired).id));
        }
    }

    /// Schedules the three parts of all picks as routines to return to, the last first.
    #[inline(always)]
    fn fire(&mut self, occasion: Occasion) {
        let (routes, size) = (&self.context.program.routines.routes, self.lines);
        let (mut picked, mut contested) = (Mask::EMPTY, Mask::EMPTY);
        let may_conflict = self.memory.picks.iter().any(|pick| routes[pick.0.index()].may_conflict);
        for &(_, lanes) in &self.memory.picks {
            let lanes = &self.memory.masks[lanes];
            if may_conflict {
                contested.add(&(picked & *lanes));
            }
            combine(lines_mut(&mut picked, size), lines(lanes, size), |a, b| a | b);
        }
        combine(self.block.plane_mut(UNSETTLED).as_chunks_mut().0, lines(&picked, size), |a, b| {
            a | b
        });
        if count(&picked.0[..self.block.width]) <= self.few * self.memory.picks.len().div_ceil(2)
            || self.block.scratch.is_near_limit
        {
            self.fire_one_by_one(occasion, &picked);
        } else if may_conflict {
            self.fire_one_by_one(occasion, &contested);
        }
        if self.memory.picks.is_empty() {
            return;
        }
        let (outer, memory) = (self.memory.waiting.len(), &mut *self.memory);
        let lanes = Some(memory.copy_of(self.lanes, size));
        memory.returns.push(Return { next: self.next, outer: self.outer, lanes, fired: None });
        let picks = std::mem::take(&mut memory.picks);
        let mut schedule =
            |routine: Option<Label>, fired: Option<TransitionIndex>, lanes: MaskId| {
                if routine.is_some() || fired.is_some() {
                    let copy = memory.allocate();
                    if let Ok([to, from]) = memory.masks.get_disjoint_mut([copy, lanes]) {
                        combine(lines_mut(to, size), lines(from, size), |_, from| from);
                    }
                    memory.returns.push(Return {
                        next: routine.unwrap_or_default().0,
                        outer,
                        lanes: Some(copy),
                        fired,
                    });
                }
            };
        for &(transition, lanes) in picks.iter().rev() {
            schedule(routes[transition.index()].entry, None, lanes);
        }
        for &(transition, lanes) in picks.iter().rev() {
            schedule(routes[transition.index()].statements, None, lanes);
            schedule(None, self.context.moment.is_observed.then_some(transition), lanes);
        }
        for &(transition, lanes) in &picks {
            schedule(routes[transition.index()].exit, None, lanes);
        }
        memory.picks = picks;
        memory.free.extend(memory.picks.drain(..).map(|pick| pick.1));
        self.go_back();
    }

    /// Fires the picks of `lanes`, and takes them out.
    #[inline(never)]
    fn fire_one_by_one(&mut self, occasion: Occasion, lanes: &Mask) {
        let Memory { masks, free, picks, .. } = &mut *self.memory;
        for lane in lanes_of(&lanes.0[..self.block.width]) {
            let own = picks.iter().filter(|pick| masks[pick.1].contains(lane));
            self.block.scratch.picks.extend(own.map(|pick| pick.0));
            Scalar::new(self.context, self.block, lane).fire(occasion);
        }
        let remove = |mask: &mut Mask| {
            combine(lines_mut(mask, self.lines), lines(lanes, self.lines), |a, b| a & !b)
        };
        free.extend(picks.extract_if(.., |pick| !remove(&mut masks[pick.1])).map(|pick| pick.1));
    }

    #[inline(never)]
    fn take_events(&mut self, instruction: &Instruction) {
        for word in 0..self.block.width {
            let mail = &self.block.mail;
            let queues = if matches!(instruction, Instruction::TakeRaised) {
                &mail.raised
            } else {
                &mail.waiting
            };
            for bit in Bits(self.lanes.0[word] & queues.filled().get(word).unwrap_or(&0)) {
                Scalar::new(self.context, self.block, word * 64 + bit).step(instruction);
            }
        }
    }

    #[inline(always)]
    fn ask(&mut self, ask: &Ask) {
        let (size, asking) = (self.lines, self.memory.copy_of(self.lanes, self.lines));
        let lanes = &mut self.memory.masks[asking];
        if combine(lines_mut(lanes, size), self.block.plane(ask.known).as_chunks().0, |a, b| a & !b)
        {
            combine(
                self.block.plane_mut(ask.known).as_chunks_mut().0,
                lines(lanes, size),
                |a, b| a | b,
            );
            combine(
                self.block.plane_mut(ask.answer).as_chunks_mut().0,
                lines(lanes, size),
                |a, b| a & !b,
            );
            let callers = Callers { block: self.block, args: &ask.args, first_lane: 0 };
            self.context.host.ask(ask.condition, callers, &mut lanes.0[..self.block.width]);
            combine(
                self.block.plane_mut(ask.answer).as_chunks_mut().0,
                lines(lanes, size),
                |a, b| a | b,
            );
        }
        self.memory.free.push(asking);
    }

    #[inline(always)]
    fn log(&mut self, happening: impl FnOnce() -> Happening) {
        if self.context.moment.is_observed {
            let happening = happening();
            lanes_of(&self.lanes.0[..self.block.width])
                .for_each(|lane| self.block.output.log(lane, happening));
        }
    }

    /// A bit for each word of the lanes that is not empty.
    #[inline(always)]
    fn filled(&self) -> u64 {
        if self.lines * LINE == WORDS {
            return truths(|word| self.lanes.0[word] != 0);
        }
        let of_line =
            |line: &Line| (0..LINE).fold(0, |bits, word| bits | u64::from(line[word] != 0) << word);
        lines(self.lanes, self.lines)
            .iter()
            .rev()
            .fold(0, |bits, line| bits << LINE | of_line(line))
    }

    #[inline(always)]
    fn set(&mut self, plane: Plane, is_set: bool) {
        let (plane, bits) =
            (self.block.plane_mut(plane).as_chunks_mut().0, if is_set { u64::MAX } else { 0 });
        combine(plane, lines(self.lanes, self.lines), |old, lanes| old & !lanes | bits & lanes);
    }

    #[inline(always)]
    fn copy_flag(&mut self, to: Plane, from: Plane) {
        let (size, set) = (self.lines, self.memory.copy_of(self.lanes, self.lines));
        combine(
            lines_mut(&mut self.memory.masks[set], size),
            self.block.plane(from).as_chunks().0,
            |a, b| a & b,
        );
        self.set(to, false);
        combine(
            self.block.plane_mut(to).as_chunks_mut().0,
            lines(&self.memory.masks[set], size),
            |a, b| a | b,
        );
        self.memory.free.push(set);
    }

    #[inline(always)]
    fn compare(
        &mut self,
        a: Word,
        b: Word,
        test: impl Fn(u32, u32) -> bool,
        truth: bool,
        to: Label,
    ) {
        let (a, b) = (self.word(a), self.word(b));
        for word in Bits(self.filled()) {
            let (a, b) =
                (a.chunk(self.block.word_lists(), word), b.chunk(self.block.word_lists(), word));
            self.results.0[word] = truths(|bit| test(a[bit], b[bit]));
        }
        self.branch(None, truth, to);
    }

    #[inline(always)]
    fn compare_wide(
        &mut self,
        a: u32,
        b: Wide,
        test: impl Fn(i64, i64) -> bool,
        truth: bool,
        to: Label,
    ) {
        let (a, b) = (self.wide(Wide::Column(a)), self.wide(b));
        for word in Bits(self.filled()) {
            let (a, b) =
                (a.chunk(self.block.wide_lists(), word), b.chunk(self.block.wide_lists(), word));
            let lanes = self.lanes.0[word];
            self.results.0[word] = match lanes.count_ones() {
                ..=SPARSE => {
                    Bits(lanes).fold(0, |bits, bit| bits | u64::from(test(a[bit], b[bit])) << bit)
                }
                _ => truths(|bit| test(a[bit], b[bit])),
            };
        }
        self.branch(None, truth, to);
    }

    #[inline(always)]
    fn operate(&mut self, operation: Operation, to: u32, a: Word, b: Word) {
        macro_rules! with_kernels {
            ($($name:ident)*) => {
                match operation {
                    $(Operation::$name => self.compute(to, a, b, |a, b| apply(Operation::$name, a, b)),)*
                    _ => self.compute_one_by_one(operation, to, a, b),
                }
            };
        }
        with_kernels!(Add Subtract Multiply Divide Min Max Abs Sqrt ToFloat IntAdd IntSubtract);
    }

    #[inline(always)]
    fn compute(&mut self, to: u32, a: Word, b: Word, operation: impl Fn(u32, u32) -> u32) {
        let (a, b, start) = (self.word(a), self.word(b), self.block.at(to, 0));
        for word in Bits(self.filled()) {
            let lanes = self.lanes.0[word];
            let value = |block: &Block, bit: usize| {
                operation(
                    a.chunk(block.word_lists(), word)[bit],
                    b.chunk(block.word_lists(), word)[bit],
                )
            };
            write(self.block, |block| &mut block.words[start + word * 64..], lanes, value);
        }
    }

    #[inline(never)]
    fn compute_one_by_one(&mut self, operation: Operation, to: u32, a: Word, b: Word) {
        for lane in lanes_of(&self.lanes.0[..self.block.width]) {
            let mut bot = Scalar::new(self.context, self.block, lane);
            let (value, at) = (apply(operation, bot.word(a), bot.word(b)), self.block.at(to, lane));
            self.block.words[at] = value;
        }
    }

    #[inline(always)]
    fn copy_wide(&mut self, to: u32, from: Wide) {
        let (from, start) = (self.wide(from), self.block.at(to, 0));
        for word in Bits(self.filled()) {
            let value = |block: &Block, bit: usize| from.chunk(block.wide_lists(), word)[bit];
            write(
                self.block,
                |block| &mut block.wides[start + word * 64..],
                self.lanes.0[word],
                value,
            );
        }
    }

    #[inline(always)]
    fn sustain(&mut self, to: u32, mark: u32, entry: u32) {
        let ([mark, entry], start) =
            ([mark, entry].map(|it| Operand::Column(self.block.at(it, 0))), self.block.at(to, 0));
        let moment = self.context.moment;
        for word in Bits(self.filled()) {
            let value = |block: &Block, bit: usize| {
                let [mark, entry] =
                    [&mark, &entry].map(|it| it.chunk(block.wide_lists(), word)[bit]);
                let time = block.clocks.time(word * 64 + bit, moment);
                clock::sustained(mark, entry, time.now - time.dt)
            };
            write(
                self.block,
                |block| &mut block.wides[start + word * 64..],
                self.lanes.0[word],
                value,
            );
        }
    }

    #[inline(always)]
    fn word(&self, word: Word) -> Operand<u32> {
        let seconds = self.context.moment.time.dt_seconds;
        match word {
            Word::Column(column) => Operand::Column(self.block.at(column, 0)),
            Word::Const(bits) => Operand::Same([bits; 64]),
            Word::Dt if self.block.clocks.is_shared() || seconds == 0.0 => {
                Operand::Same([seconds.to_bits(); 64])
            }
            Word::Dt => Operand::Clock,
        }
    }

    #[inline(always)]
    fn wide(&self, wide: Wide) -> Operand<i64> {
        match wide {
            Wide::Column(column) => Operand::Column(self.block.at(column, 0)),
            Wide::Const(value) => Operand::Same([value; 64]),
            Wide::Now if self.block.clocks.is_shared() => {
                Operand::Same([self.context.moment.time.now; 64])
            }
            Wide::Now => Operand::Clock,
        }
    }
}

/// Gives `lanes` of the 64 that `to` starts with their values.
#[inline(always)]
fn write<T: Copy + Default>(
    block: &mut Block,
    to: impl Fn(&mut Block) -> &mut [T],
    lanes: u64,
    value: impl Fn(&Block, usize) -> T,
) {
    if lanes.count_ones() <= SPARSE {
        for bit in Bits(lanes) {
            to(block)[bit] = value(block, bit);
        }
    } else {
        let mut values = [T::default(); 64];
        for (bit, slot) in values.iter_mut().enumerate() {
            *slot = value(block, bit);
        }
        blend(to(block).first_chunk_mut().expect(WHOLE_WORDS), &values, lanes);
    }
}

impl Block {
    /// The lists that an operand can lie in.
    #[inline(always)]
    fn word_lists(&self) -> [&[u32]; 2] {
        [&self.words, &self.clocks.seconds]
    }

    #[inline(always)]
    fn wide_lists(&self) -> [&[i64]; 2] {
        [&self.wides, &self.clocks.now]
    }
}
