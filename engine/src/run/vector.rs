//! Runs code for many bots at once. An instruction applies to a mask of lanes, and a jump that only some take splits it.
//!
//! The lanes that are furthest behind always go first, so the others wait until they are caught up with.

use std::cell::Cell;

use fearless_simd::{Level, Simd};

use super::block::LINE;
use super::kernels::{self, Lanes, Line, Operand, Test, combine};
use super::mask::count;
use super::{
    BLOCK, Bits, Block, Callers, Context, Executor, Mask, Scalar, Time, effects, lanes_of,
};
use crate::Happening;
use crate::compile::chart::{Shape, TransitionIndex};
use crate::program::{
    Ask, Comparison, Effect, Instruction, Label, Occasion, Operation, Plane, UNSETTLED, Wide, Word,
    plane_of,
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

/// A narrow block has one line of lanes. Knowing that when compiling takes the loops out of its instructions.
struct Vector<'a, S, const IS_NARROW: bool> {
    simd: S,
    context: &'a Context<'a>,
    block: &'a mut Block,
    memory: &'a mut Memory,
    /// The lanes that the next instruction applies to. There is always one.
    lanes: Owned,
    /// Where a split puts the lanes that jump.
    spare: Owned,
    /// The bots' time, the start of this tick, and its seconds.
    now: Operand<i64>,
    start: Operand<i64>,
    dt: Operand<u32>,
    next: u32,
    outer: usize,
    /// The instruction at which the nearest lanes wait.
    meeting: u32,
    few: usize,
}

/// The lanes of an executor, for a kernel. It borrows nothing else.
macro_rules! lanes {
    ($vector:ident) => {
        Lanes::new($vector.simd, &$vector.lanes.0, $vector.size(), $vector.block.lanes / 64)
    };
}

/// Calls a kernel as a function of its own, which is compiled for the same vectors.
macro_rules! call {
    ($module:ident::$kernel:ident($simd:ident $(, $argument:expr)*)) => {
        $simd.vectorize(
            #[inline(always)]
            move || $module::$kernel($simd $(, $argument)*),
        )
    };
}

thread_local! {
    static MEMORY: Cell<Option<Box<Memory>>> = const { Cell::new(None) };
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

fn run_with<S: Simd>(simd: S, context: &Context, block: &mut Block, routine: Label, lanes: &[u64]) {
    if block.width == LINE {
        Vector::<S, true>::run(simd, context, block, routine, lanes);
    } else {
        Vector::<S, false>::run(simd, context, block, routine, lanes);
    }
}

/// The operands for the time, the start of this tick, and its seconds. Where bots have their own, those are copied into columns.
fn times(context: &Context, block: &mut Block) -> (Operand<i64>, Operand<i64>, Operand<u32>) {
    if block.clocks.is_shared() {
        let Time { now, dt, dt_seconds } = context.moment.time;
        return (Operand::Same(now), Operand::Same(now - dt), Operand::Same(dt_seconds.to_bits()));
    }
    let mut columns = context.code.columns;
    let [now, start, dt] =
        [Shape::Wide, Shape::Wide, Shape::Float].map(|it| block.at(columns.add(it).index, 0));
    block.reserve(columns);
    let Block { lanes, words, wides, clocks, .. } = block;
    let is_moving = context.moment.time.dt_seconds != 0.0;
    wides[now..][..*lanes].copy_from_slice(&clocks.now);
    for (start, (now, dt)) in wides[start..].iter_mut().zip(clocks.now.iter().zip(&clocks.dt)) {
        *start = if is_moving { now - dt } else { *now };
    }
    words[dt..][..*lanes].copy_from_slice(&clocks.seconds);
    (
        Operand::Column(now),
        Operand::Column(start),
        if is_moving { Operand::Column(dt) } else { Operand::Same(0) },
    )
}

#[inline(always)]
fn lines(mask: &Mask, count: usize) -> &[Line] {
    &mask.0.as_chunks().0[..count]
}

#[inline(always)]
fn lines_mut(mask: &mut Mask, count: usize) -> &mut [Line] {
    &mut mask.0.as_chunks_mut().0[..count]
}

#[inline(always)]
fn plane_lines(block: &Block, plane: Plane, count: usize) -> &[Line] {
    &block.planes.as_chunks().0[plane.0 as usize * count..][..count]
}

#[inline(always)]
fn plane_lines_mut(block: &mut Block, plane: Plane, count: usize) -> &mut [Line] {
    &mut block.planes.as_chunks_mut().0[plane.0 as usize * count..][..count]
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

impl<S: Simd, const IS_NARROW: bool> Vector<'_, S, IS_NARROW> {
    fn run(simd: S, context: &Context, block: &mut Block, Label(next): Label, first: &[u64]) {
        // Taken out, since a condition of the game may run another crowd.
        let mut memory = MEMORY.take().unwrap_or_default();
        let (mut lanes, spare) = (memory.allocate(), memory.allocate());
        lanes.0[..first.len()].copy_from_slice(first);
        if memory.results.len() <= context.code.shared {
            memory.results.resize(context.code.shared + 1, (Mask::EMPTY, 0));
        }
        memory.results[..context.code.shared].iter_mut().for_each(|shared| shared.1 = 0);
        let ((now, start, dt), few) = (times(context, block), context.moment.executor.few(block));
        let (outer, meeting) = (0, u32::MAX);
        let mut vector = Vector::<S, IS_NARROW> {
            simd,
            context,
            block,
            memory: &mut memory,
            lanes,
            spare,
            now,
            start,
            dt,
            next,
            outer,
            meeting,
            few,
        };
        simd.vectorize(
            #[inline(always)]
            || vector.follow(),
        );
        let Vector { lanes, spare, .. } = vector;
        memory.free.extend([lanes, spare]);
        MEMORY.set(Some(memory));
    }

    /// The lines of a mask.
    #[inline(always)]
    fn size(&self) -> usize {
        if IS_NARROW { 1 } else { (self.block.width / LINE).min(BLOCK / 64 / LINE) }
    }

    #[inline(always)]
    fn follow(&mut self) {
        use Instruction::*;
        let size = self.size();
        let (code, catalog) = (&self.context.code.instructions[..], &self.context.program.catalog);
        loop {
            if self.next == self.meeting {
                let (_, waiting) = self.take_nearest();
                combine!(
                    self.simd,
                    lines_mut(&mut self.lanes, size),
                    lines(&waiting, size),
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
                        CopyWord { to, from } => {
                            self.compute(None, to, [self.word(from), Operand::Same(0)])
                        }
                        CopyDt(to) => self.compute(None, to, [self.dt, Operand::Same(0)]),
                        Compute { operation, to, a, b } => {
                            self.compute(Some(operation), to, [self.word(a), self.word(b)])
                        }
                        CopyWide { to, from } => self.copy_wide(to, from),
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
                            let lanes = self.memory.copy_of(self.simd, lines(&self.lanes, size));
                            self.memory.picks.push((transition, lanes));
                            self.jump(then);
                        }
                        Fire(_) if self.memory.picks.is_empty() => {}
                        Fire(occasion) => self.fire(occasion),
                        TakeRaised if self.block.mail.raised.is_empty() => {}
                        TakeWaiting if self.block.mail.waiting.is_empty() => {}
                        TakeRaised | TakeWaiting => self.take_events(instruction),
                        Perform(ref effect) => {
                            let lanes = lanes!(self);
                            perform(self.context, self.block, effect, lanes);
                        }
                        _ => unreachable!("the tests are taken above"),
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
        let size = self.size();
        if to.0 <= self.meeting {
            self.next = to.0;
            return;
        }
        match self.waiting_at(to.0) {
            Ok(index) => {
                let waiting = lines_mut(&mut self.memory.waiting[index].1, size);
                combine!(self.simd, waiting, lines(&self.lanes, size), |a, b| a | b);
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
        let size = self.size();
        let (place, lanes) = (self.waiting_at(to.0), lines_mut(&mut self.lanes, size));
        let verdicts = match verdicts {
            Verdicts::Plane(plane) => plane_lines(self.block, plane, size),
            Verdicts::Result(index) => lines(&self.memory.results[index].0, size),
        };
        match place {
            Ok(index) => {
                let waiting = lines_mut(&mut self.memory.waiting[index].1, size);
                kernels::split::<S, true>(self.simd, lanes, waiting, verdicts, truth)[0]
            }
            Err(index) => {
                let taken = lines_mut(&mut self.spare, size);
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
        if count(lines(&self.lanes, self.size()).as_flattened()) <= self.few {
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
        let (simd, routes, size) = (self.simd, &self.context.program.routines.routes, self.size());
        let (mut picked, mut contested) = (self.memory.allocate(), self.memory.allocate());
        *picked = Mask::EMPTY;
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
        let are_few = count(lines(&picked, size).as_flattened())
            <= self.few * self.memory.picks.len().div_ceil(2);
        if are_few || self.block.scratch.is_near_limit {
            self.fire_one_by_one(occasion, &picked);
        } else if may_conflict {
            self.fire_one_by_one(occasion, &contested);
        }
        let memory = &mut *self.memory;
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
        let (Memory { free, picks, .. }, width) = (&mut *self.memory, self.block.width);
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
        let (simd, size, block) = (self.simd, self.size(), &mut *self.block);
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
        let size = self.size();
        let (plane, bits) =
            (plane_lines_mut(self.block, plane, size), if is_set { u64::MAX } else { 0 });
        combine!(self.simd, plane, lines(&self.lanes, size), |old, lanes| old & !lanes
            | lanes & bits);
    }

    #[inline(always)]
    fn copy_flag(&mut self, to: Plane, from: Plane) {
        let (simd, size) = (self.simd, self.size());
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
        let (index, mut filled) =
            (comparison.shared.map_or(self.context.code.shared, usize::from), lanes!(self).filled);
        let (simd, words, operands) =
            (self.simd, &*self.block.words, [self.word(comparison.a), self.word(comparison.b)]);
        let (results, known) = &mut self.memory.results[index];
        if comparison.shared.is_some() {
            (filled, *known) = (filled & !*known, filled | *known);
        }
        if filled != 0 {
            call!(kernels::compare(simd, test, filled, words, operands, &mut results.0));
        }
        Verdicts::Result(index)
    }

    #[inline(always)]
    fn compare_wide(&mut self, a: u32, b: Wide, wait: Option<i64>) -> Verdicts {
        let (simd, lanes, wides, index) =
            (self.simd, lanes!(self), &*self.block.wides, self.context.code.shared);
        let (operands, results) =
            ((self.block.at(a, 0), self.wide(b)), &mut self.memory.results[index].0);
        call!(kernels::compare_wide(simd, wait, lanes, wides, operands, &mut results.0));
        Verdicts::Result(index)
    }

    #[inline(always)]
    fn compute(&mut self, operation: Option<Operation>, to: u32, operands: [Operand<u32>; 2]) {
        let (simd, lanes, to, words) =
            (self.simd, lanes!(self), self.block.at(to, 0), &mut *self.block.words);
        call!(kernels::compute(simd, operation, lanes, words, to, operands));
    }

    #[inline(always)]
    fn copy_wide(&mut self, to: u32, from: Wide) {
        let (simd, lanes, to, from, wides) = (
            self.simd,
            lanes!(self),
            self.block.at(to, 0),
            self.wide(from),
            &mut *self.block.wides,
        );
        call!(kernels::copy_wide(simd, lanes, wides, to, from));
    }

    #[inline(always)]
    fn sustain(&mut self, to: u32, mark: u32, entry: u32) {
        let columns = [self.block.at(to, 0), self.block.at(mark, 0), self.block.at(entry, 0)];
        let (simd, lanes, start, wides) =
            (self.simd, lanes!(self), self.start, &mut *self.block.wides);
        call!(kernels::sustain(simd, lanes, wides, columns, start));
    }

    #[inline(always)]
    fn word(&self, word: Word) -> Operand<u32> {
        match word.as_constant() {
            Some(bits) => Operand::Same(bits),
            None => Operand::Column(self.block.at(word.column, 0)),
        }
    }

    #[inline(always)]
    fn wide(&self, wide: Wide) -> Operand<i64> {
        match wide {
            Wide::Column(column) => Operand::Column(self.block.at(column, 0)),
            Wide::Const(value) => Operand::Same(value),
            Wide::Now => self.now,
        }
    }
}

#[inline(never)]
fn perform(context: &Context, block: &mut Block, effect: &Effect, lanes: Lanes) {
    let mut bot = Scalar::new(context, block, 0);
    for (index, word) in lanes.words() {
        for bit in Bits(word) {
            bot.turn_to(index * 64 + bit);
            effects::perform(&mut bot, effect);
        }
    }
}
