//! Runs code for many bots at once. An instruction applies to a mask of lanes, and a jump that only some take splits it.
//!
//! The lanes that are furthest behind always go first, so the others wait until they are caught up with.

use std::cell::Cell;

use fearless_simd::{Level, Simd};

use super::block::LINE;
use super::kernels::{self, Lanes, Line, Operand, Test, combine};
use super::mask::count;
use super::{
    Bits, Block, Callers, Clocks, Context, Executor, Mask, Scalar, Time, effects, lanes_of,
};
use crate::Happening;
use crate::chart::TransitionIndex;
use crate::program::{
    Ask, Comparison, Instruction, Label, Occasion, Operation, Plane, UNSETTLED, Wide, Word, plane_of,
};

/// Masks are boxed so that they can change hands without being copied.
type Owned = Box<Mask>;

/// Memory that a thread keeps from one run to the next.
#[derive(Default)]
struct Memory {
    free: Vec<Owned>,
    /// The lanes that have jumped ahead, each with its instruction. Within a call the nearest is last.
    waiting: Vec<(u32, Owned)>,
    returns: Vec<Return>,
    picks: Vec<(TransitionIndex, Owned)>,
    /// Of each shared comparison, with a bit for each word that is known in this run; and last, of any other.
    results: Vec<(Mask, u64)>,
}

/// Where to go on after a routine.
struct Return {
    next: u32,
    /// How many of the waiting lanes belong to its callers.
    outer: usize,
    /// The lanes that go on, unless they are those that have returned.
    lanes: Option<Owned>,
    /// If there is one, this only logs that those lanes fire it.
    fired: Option<TransitionIndex>,
}

/// Where the bits that decide a jump are.
#[derive(Clone, Copy)]
enum Verdicts {
    Plane(Plane),
    /// By its index among the results.
    Result(usize),
}

struct Vector<'a, S> {
    simd: S,
    context: &'a Context<'a>,
    block: &'a mut Block,
    memory: Memory,
    /// The lanes that the next instruction applies to. There is always one.
    lanes: Owned,
    /// Where a split puts the lanes that jump.
    spare: Owned,
    lines: usize,
    next: u32,
    outer: usize,
    /// The instruction at which the nearest lanes wait.
    meeting: u32,
    few: usize,
}

thread_local! {
    static MEMORY: Cell<Memory> = Cell::default();
}

pub(super) fn run(context: &Context, block: &mut Block, routine: Label, lanes: &[u64]) {
    let level = if context.moment.executor == Executor::PortableMasks {
        Level::baseline()
    } else {
        Level::new()
    };
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = level.as_avx2() {
        run_with(avx2, context, block, routine, lanes);
    } else if let Some(sse2) = level.as_sse2() {
        run_with(sse2, context, block, routine, lanes);
    }
    #[cfg(not(target_arch = "x86_64"))]
    fearless_simd::dispatch!(level, simd => run_with(simd, context, block, routine, lanes));
}

fn run_with<S: Simd>(simd: S, context: &Context, block: &mut Block, routine: Label, start: &[u64]) {
    // Taken out, since a condition of the game may run another crowd.
    let mut memory = MEMORY.take();
    let (mut lanes, spare) = (memory.allocate(), memory.allocate());
    memory.results.resize(memory.results.len().max(context.code.shared + 1), (Mask::EMPTY, 0));
    memory.results[..context.code.shared].iter_mut().for_each(|shared| shared.1 = 0);
    lanes.0[..start.len()].copy_from_slice(start);
    let (lines, few, next) = (block.width / LINE, context.moment.executor.few(block), routine.0);
    let mut vector = Vector {
        simd,
        context,
        block,
        memory,
        lanes, spare,
        lines,
        next,
        outer: 0,
        meeting: u32::MAX,
        few,
    };
    simd.vectorize(
        #[inline(always)]
        || vector.run(),
    );
    let Vector { mut memory, lanes, spare, .. } = vector;
    memory.free.extend([lanes, spare]);
    MEMORY.set(memory);
}

#[inline(always)]
fn lines(mask: &Mask, count: usize) -> &[Line] {
    &mask.0.as_chunks().0[..count]
}

#[inline(always)]
fn lines_mut(mask: &mut Mask, count: usize) -> &mut [Line] {
    &mut mask.0.as_chunks_mut().0[..count]
}

impl Memory {
    #[inline(always)]
    fn allocate(&mut self) -> Owned {
        self.free.pop().unwrap_or_else(|| Box::new(Mask::EMPTY))
    }

    #[inline(always)]
    fn copy_of<S: Simd>(&mut self, simd: S, mask: &[Line]) -> Owned {
        let mut copy = self.allocate();
        combine!(simd, lines_mut(&mut copy, mask.len()), mask, |_, from| from);
        copy
    }
}

impl<S: Simd> Vector<'_, S> {
    #[inline(always)]
    fn run(&mut self) {
        use Instruction::*;
        let (code, catalog) = (&self.context.code.instructions[..], &self.context.program.catalog);
        loop {
            if self.next == self.meeting {
                let (_, waiting) = self.take_nearest();
                combine!(
                    self.simd,
                    lines_mut(&mut self.lanes, self.lines),
                    lines(&waiting, self.lines),
                    |a, b| a | b
                );
                self.memory.free.push(waiting);
            }
            let instruction = &code[self.next as usize];
            self.next += 1;
            let (bits, truth, to) = match *instruction {
                IfFlag(truth, to, plane) => (Verdicts::Plane(plane), truth, to),
                IfLess(ref it) => (self.compare(Test::Less, it), it.truth, it.to),
                IfAtMost(ref it) => (self.compare(Test::AtMost, it), it.truth, it.to),
                IfEqual(ref it) => (self.compare(Test::Equal, it), it.truth, it.to),
                IfIntLess(ref it) => (self.compare(Test::IntLess, it), it.truth, it.to),
                IfIntEqual(ref it) => (self.compare(Test::IntEqual, it), it.truth, it.to),
                IfWideEqual(truth, to, a, b) => (self.compare_wide(a, b, None), truth, to),
                IfElapsed(truth, to, since, wait) => {
                    (self.compare_wide(since, Wide::Now, Some(wait)), truth, to)
                }
                Return if self.memory.returns.is_empty() => return,
                _ => {
                    match *instruction {
                        Jump(to) => self.jump(to),
                        Switch(otherwise, ref cases) => self.switch(cases, otherwise),
                        Call(routine) => self.call(routine),
                        Return => self.go_back(),
                        SetFlag(is_set, plane) => self.set(plane, is_set),
                        ClearFlags(first, count) => {
                            for plane in first.0..first.0 + count {
                                self.set(Plane(plane), false);
                            }
                        }
                        CopyFlag { to, from } => self.copy_flag(to, from),
                        CopyWord { to, from } => self.compute(None, to, Some(from), from),
                        CopyDt(to) => self.compute(None, to, None, Word::constant(0)),
                        Compute { operation, to, a, b } => {
                            self.compute(Some(operation), to, Some(a), b)
                        }
                        CopyWide { to, from } => self.copy_wide(to, from, None),
                        Sustain { to, mark, entry } if self.block.clocks.is_shared() => {
                            self.copy_wide(to, Wide::Column(mark), Some(entry))
                        }
                        Ask(ref ask) => self.ask(ask),
                        Enter(state, time) => {
                            self.set(plane_of(state), true);
                            if let Some(column) = time {
                                self.copy_wide(column, Wide::Now, None);
                            }
                            self.log(|| Happening::Entered(catalog.state(state).id));
                        }
                        Exit(state) => {
                            self.set(plane_of(state), false);
                            self.log(|| Happening::Exited(catalog.state(state).id));
                        }
                        Pick(transition, then) => {
                            let lanes =
                                self.memory.copy_of(self.simd, lines(&self.lanes, self.lines));
                            self.memory.picks.push((transition, lanes));
                            self.jump(then);
                        }
                        Fire(_) if self.memory.picks.is_empty() => {}
                        Fire(occasion) => self.fire(occasion),
                        TakeRaised if self.block.mail.raised.is_empty() => {}
                        TakeWaiting if self.block.mail.waiting.is_empty() => {}
                        TakeRaised | TakeWaiting => self.take_events(instruction),
                        _ => {
                            let lanes = Lanes::new(self.simd, &self.lanes.0, self.block.lanes / 64);
                            one_by_one(self.context, self.block, instruction, lanes);
                        }
                    }
                    continue;
                }
            };
            if !self.split(bits, truth, to) {
                self.resume();
            }
        }
    }

    #[inline(always)]
    fn take_nearest(&mut self) -> (u32, Owned) {
        let nearest = self.memory.waiting.pop().expect("every lane reaches the end of its routine");
        self.find_meeting();
        nearest
    }

    #[inline(always)]
    fn find_meeting(&mut self) {
        self.meeting =
            self.memory.waiting[self.outer..].last().map_or(u32::MAX, |nearest| nearest.0);
    }

    /// Where lanes that wait at `at` stand in the list, or else where they would.
    #[inline(always)]
    fn waiting_at(&self, at: u32) -> Result<usize, usize> {
        let mut index = self.memory.waiting.len();
        while index > self.outer && self.memory.waiting[index - 1].0 <= at {
            index -= 1;
            if self.memory.waiting[index].0 == at {
                return Ok(index);
            }
        }
        Err(index)
    }

    /// Has the spare lanes wait at `at`, where none do yet.
    #[inline(always)]
    fn park(&mut self, at: u32, index: usize) {
        let fresh = self.memory.allocate();
        let waiting = &mut self.memory.waiting;
        waiting.push((at, std::mem::replace(&mut self.spare, fresh)));
        for index in (index..waiting.len() - 1).rev() {
            waiting.swap(index, index + 1);
        }
        self.meeting = self.meeting.min(at);
    }

    /// Goes on with the lanes that are furthest behind.
    #[inline(always)]
    fn resume(&mut self) {
        let lanes;
        (self.next, lanes) = self.take_nearest();
        self.memory.free.push(std::mem::replace(&mut self.lanes, lanes));
    }

    #[inline(always)]
    fn jump(&mut self, to: Label) {
        if to.0 <= self.meeting {
            self.next = to.0;
            return;
        }
        match self.waiting_at(to.0) {
            Ok(index) => {
                let waiting = lines_mut(&mut self.memory.waiting[index].1, self.lines);
                combine!(self.simd, waiting, lines(&self.lanes, self.lines), |a, b| a | b);
            }
            Err(index) => {
                std::mem::swap(&mut self.lanes, &mut self.spare);
                self.park(to.0, index);
            }
        }
        self.resume();
    }

    /// Sends to `to` the lanes whose verdict is `truth`. Tells whether any lane is left.
    #[inline(always)]
    fn split(&mut self, verdicts: Verdicts, truth: bool, to: Label) -> bool {
        let (place, lanes) = (self.waiting_at(to.0), lines_mut(&mut self.lanes, self.lines));
        let verdicts = match verdicts {
            Verdicts::Plane(plane) => self.block.plane(plane).as_chunks().0,
            Verdicts::Result(index) => lines(&self.memory.results[index].0, self.lines),
        };
        match place {
            Ok(index) => {
                let waiting = lines_mut(&mut self.memory.waiting[index].1, self.lines);
                kernels::split::<S, true>(self.simd, lanes, waiting, verdicts, truth)[0]
            }
            Err(index) => {
                let taken = lines_mut(&mut self.spare, self.lines);
                let [any_left, any_taken] =
                    kernels::split::<S, false>(self.simd, lanes, taken, verdicts, truth);
                if any_taken {
                    self.park(to.0, index);
                }
                any_left
            }
        }
    }

    #[inline(always)]
    fn switch(&mut self, cases: &[(Plane, Label)], otherwise: Label) {
        // The last first, so that each is parked without a search.
        for &(plane, to) in cases.iter().rev() {
            if !self.split(Verdicts::Plane(plane), true, to) {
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
        (self.next, self.outer, self.meeting) = (routine.0, self.memory.waiting.len(), u32::MAX);
    }

    #[inline(never)]
    fn call_one_by_one(&mut self, routine: Label) {
        for lane in lanes_of(&self.lanes.0[..self.block.width]) {
            self.context.run_one(self.block, routine, lane);
            // Under `inner` priority a routine may pick.
            for transition in self.block.scratch.picks.drain(..) {
                let mut only = self.memory.allocate();
                *only = Mask::EMPTY;
                only.set(lane, true);
                self.memory.picks.push((transition, only));
            }
        }
    }

    #[inline(always)]
    fn go_back(&mut self) {
        while let Some(Return { next, outer, lanes, fired }) = self.memory.returns.pop() {
            (self.next, self.outer) = (next, outer);
            if let Some(lanes) = lanes {
                self.memory.free.push(std::mem::replace(&mut self.lanes, lanes));
            }
            let (Some(fired), program) = (fired, self.context.program) else { break };
            self.log(|| Happening::Fired(program.catalog.transition(fired).id));
        }
        self.find_meeting();
    }

    /// Schedules the three parts of all picks as routines to return to, the last first.
    #[inline(always)]
    fn fire(&mut self, occasion: Occasion) {
        let (simd, routes, size) = (self.simd, &self.context.program.routines.routes, self.lines);
        let (mut picked, mut contested) = (self.memory.allocate(), self.memory.allocate());
        combine!(simd, lines_mut(&mut picked, size), lines(&self.lanes, size), |_, lanes| lanes
            & 0);
        let may_conflict = self.memory.picks.iter().any(|pick| routes[pick.0.index()].may_conflict);
        if may_conflict {
            *contested = Mask::EMPTY;
        }
        for (_, lanes) in &self.memory.picks {
            if may_conflict {
                contested.add(&(*picked & **lanes));
            }
            combine!(simd, lines_mut(&mut picked, size), lines(lanes, size), |a, b| a | b);
        }
        combine!(
            simd,
            self.block.plane_mut(UNSETTLED).as_chunks_mut().0,
            lines(&picked, size),
            |a, b| a | b
        );
        let are_few =
            count(&picked.0[..self.block.width]) <= self.few * self.memory.picks.len().div_ceil(2);
        if are_few || self.block.scratch.is_near_limit {
            self.fire_one_by_one(occasion, &picked);
        } else if may_conflict {
            self.fire_one_by_one(occasion, &contested);
        }
        let memory = &mut self.memory;
        memory.free.extend([picked, contested]);
        if memory.picks.is_empty() {
            return;
        }
        let (outer, mut picks) = (memory.waiting.len(), std::mem::take(&mut memory.picks));
        let lanes = Some(memory.copy_of(simd, lines(&self.lanes, size)));
        memory.returns.push(Return { next: self.next, outer: self.outer, lanes, fired: None });
        for (transition, lanes) in picks.iter().rev() {
            if let Some(Label(next)) = routes[transition.index()].entry {
                let lanes = Some(memory.copy_of(simd, lines(lanes, size)));
                memory.returns.push(Return { next, outer, lanes, fired: None });
            }
        }
        for (transition, lanes) in picks.iter().rev() {
            let statements = routes[transition.index()].statements.map(|it| (it.0, None));
            let log = self.context.moment.is_observed.then_some((0, Some(*transition)));
            for (next, fired) in statements.into_iter().chain(log) {
                let lanes = Some(memory.copy_of(simd, lines(lanes, size)));
                memory.returns.push(Return { next, outer, lanes, fired });
            }
        }
        for (transition, lanes) in picks.drain(..) {
            match routes[transition.index()].exit {
                Some(Label(next)) => {
                    memory.returns.push(Return { next, outer, lanes: Some(lanes), fired: None })
                }
                None => memory.free.push(lanes),
            }
        }
        memory.picks = picks;
        self.go_back();
    }

    /// Fires the picks of `lanes`, and takes them out.
    #[inline(never)]
    fn fire_one_by_one(&mut self, occasion: Occasion, lanes: &Mask) {
        let (Memory { free, picks, .. }, width) = (&mut self.memory, self.block.width);
        for lane in lanes_of(&lanes.0[..width]) {
            for (transition, own) in picks.iter_mut().filter(|pick| pick.1.contains(lane)) {
                self.block.scratch.picks.push(*transition);
                own.set(lane, false);
            }
            Scalar::new(self.context, self.block, lane).fire(occasion);
        }
        let is_empty = |mask: &Mask| mask.0[..width].iter().fold(0, |all, word| all | word) == 0;
        free.extend(picks.extract_if(.., |pick| is_empty(&pick.1)).map(|pick| pick.1));
    }

    #[inline(never)]
    fn take_events(&mut self, instruction: &Instruction) {
        for word in 0..self.block.lanes / 64 {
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
        let (simd, size, block) = (self.simd, self.lines, &mut *self.block);
        let asking = lines_mut(&mut self.spare, size);
        combine!(simd, &mut *asking, lines(&self.lanes, size), |_, lanes| lanes);
        let mut is_any = true;
        if let Some(known) = ask.known {
            is_any = combine!(simd, &mut *asking, block.plane(known).as_chunks().0, |a, b| a & !b);
            combine!(simd, block.plane_mut(known).as_chunks_mut().0, &*asking, |a, b| a | b);
        }
        if is_any {
            combine!(simd, block.plane_mut(ask.answer).as_chunks_mut().0, &*asking, |a, b| a & !b);
            let callers = Callers { block, args: &ask.args, first_lane: 0 };
            self.context.host.ask(
                ask.condition,
                callers,
                &mut asking.as_flattened_mut()[..block.lanes / 64],
            );
            combine!(simd, block.plane_mut(ask.answer).as_chunks_mut().0, &*asking, |a, b| a | b);
        }
    }

    #[inline(always)]
    fn log(&mut self, happening: impl FnOnce() -> Happening) {
        if self.context.moment.is_observed {
            self.log_all(happening());
        }
    }

    #[inline(never)]
    fn log_all(&mut self, happening: Happening) {
        lanes_of(&self.lanes.0[..self.block.width])
            .for_each(|lane| self.block.output.log(lane, happening));
    }

    #[inline(always)]
    fn set(&mut self, plane: Plane, is_set: bool) {
        let (plane, bits) =
            (self.block.plane_mut(plane).as_chunks_mut().0, if is_set { u64::MAX } else { 0 });
        combine!(self.simd, plane, lines(&self.lanes, self.lines), |old, lanes| old & !lanes
            | lanes & bits);
    }

    #[inline(always)]
    fn copy_flag(&mut self, to: Plane, from: Plane) {
        let (simd, size) = (self.simd, self.lines);
        combine!(
            simd,
            lines_mut(&mut self.spare, size),
            self.block.plane(from).as_chunks().0,
            |_, from| from
        );
        combine!(simd, lines_mut(&mut self.spare, size), lines(&self.lanes, size), |a, b| a & b);
        self.set(to, false);
        combine!(
            simd,
            self.block.plane_mut(to).as_chunks_mut().0,
            lines(&self.spare, size),
            |a, b| a | b
        );
    }

    #[inline(always)]
    fn compare(&mut self, test: Test, comparison: &Comparison) -> Verdicts {
        let Block { words, stride, lanes, .. } = &*self.block;
        let index = comparison.shared.map_or(self.context.code.shared, usize::from);
        let (results, known) = &mut self.memory.results[index];
        let mut filled = Lanes::new(self.simd, &self.lanes.0, lanes / 64).filled;
        if comparison.shared.is_some() {
            (filled, *known) = (filled & !*known, filled | *known);
        }
        if filled != 0 {
            let (a, b) = (word(comparison.a, *stride), word(comparison.b, *stride));
            kernels::compare(self.simd, test, filled, words, [a, b], &mut results.0);
        }
        Verdicts::Result(index)
    }

    #[inline(always)]
    fn compare_wide(&mut self, a: u32, b: Wide, wait: Option<i64>) -> Verdicts {
        let Block { wides, clocks, stride, lanes, .. } = &*self.block;
        let operands = (a as usize * stride, wide(b, *stride, clocks, self.context.moment.time));
        let (lanes, index) =
            (Lanes::new(self.simd, &self.lanes.0, lanes / 64), self.context.code.shared);
        kernels::compare_wide(
            self.simd,
            wait,
            lanes,
            wides,
            operands,
            &mut self.memory.results[index].0.0,
        );
        Verdicts::Result(index)
    }

    /// Without `a`, the first operand is the seconds of this tick.
    #[inline(always)]
    fn compute(&mut self, operation: Option<Operation>, to: u32, a: Option<Word>, b: Word) {
        let Block { words, clocks, stride, lanes, .. } = &mut *self.block;
        let (lanes, seconds) = (
            Lanes::new(self.simd, &self.lanes.0, *lanes / 64),
            self.context.moment.time.dt_seconds,
        );
        let a = match a {
            Some(a) => word(a, *stride),
            None if clocks.is_shared() || seconds == 0.0 => Operand::Same(seconds.to_bits()),
            None => Operand::Apart(&clocks.seconds),
        };
        kernels::compute(
            self.simd,
            operation,
            lanes,
            words,
            to as usize * *stride,
            [a, word(b, *stride)],
        );
    }

    #[inline(always)]
    fn copy_wide(&mut self, to: u32, from: Wide, sustained_from: Option<u32>) {
        let Block { wides, clocks, stride, lanes, .. } = &mut *self.block;
        let (lanes, time) =
            (Lanes::new(self.simd, &self.lanes.0, *lanes / 64), self.context.moment.time);
        let sustained = sustained_from.map(|entry| (entry as usize * *stride, time.now - time.dt));
        kernels::copy_wide(
            self.simd,
            lanes,
            wides,
            to as usize * *stride,
            wide(from, *stride, clocks, time),
            sustained,
        );
    }
}

#[inline(never)]
fn one_by_one(context: &Context, block: &mut Block, instruction: &Instruction, lanes: Lanes) {
    for (index, word) in lanes.words() {
        for lane in Bits(word).map(|bit| index * 64 + bit) {
            let mut bot = Scalar::new(context, block, lane);
            match *instruction {
                Instruction::Perform(ref effect) => effects::perform(&mut bot, effect),
                Instruction::Sustain { to, mark, entry } => bot.sustain(to, mark, entry),
                ref other => unreachable!("{other:?} has a kernel"),
            }
        }
    }
}

#[inline(always)]
fn word(word: Word, stride: usize) -> Operand<'static, u32> {
    word.as_constant().map_or_else(|| Operand::Column(word.column as usize * stride), Operand::Same)
}

#[inline(always)]
fn wide(wide: Wide, stride: usize, clocks: &Clocks, time: Time) -> Operand<'_, i64> {
    match wide {
        Wide::Column(column) => Operand::Column(column as usize * stride),
        Wide::Const(value) => Operand::Same(value),
        Wide::Now if clocks.is_shared() => Operand::Same(time.now),
        Wide::Now => Operand::Apart(&clocks.now),
    }
}
