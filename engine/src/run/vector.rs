//! Runs code for many bots at once. An instruction applies to a mask of lanes, and a jump that only some take splits it.
//!
//! The lanes that are furthest behind always go first, so the others wait until they are caught up with.

use std::cell::Cell;

use fearless_simd::{Level, Simd};

use super::block::LINE;
use super::kernels::{self, Operand, Test};
use super::mask::{count, set_bit};
use super::span::{Lanes, OneWord, Span, WholeBlock, combine};
use super::{Bits, Block, Context, Executor, Mask, Scalar, Time, batch, effects, lanes_of};
use crate::Happening;
use crate::compile::chart::{Shape, TransitionIndex};
use crate::program::{
    Ask, Code, Comparison, Effect, Instruction, Label, Occasion, Operation, Plane, Scaled,
    UNSETTLED, Wide, Word, plane_of,
};

/// Memory that a thread keeps from one run to the next.
struct Memory<W: Span> {
    free: Vec<W::Mask>,
    /// By instruction: the lanes that have jumped ahead to it. No routine calls itself.
    parked: Vec<W::Parked>,
    returns: Vec<Return<W::Mask>>,
    picks: Vec<(TransitionIndex, W::Mask)>,
    /// Of each shared comparison, with a bit for each word that is known in this run; and last, of any other.
    results: Vec<(Mask, u64)>,
}

/// Where to go on after a routine.
struct Return<M> {
    next: usize,
    /// The lanes that go on, unless they are those that have returned.
    lanes: Option<M>,
}

/// Where the bits that decide a jump are.
#[derive(Clone, Copy)]
enum Verdicts {
    Plane(Plane),
    /// By its index among the results.
    Result(usize),
}

struct Vector<'a, S, W: Span> {
    simd: S,
    span: W,
    context: &'a Context<'a>,
    block: &'a mut Block,
    memory: &'a mut Memory<W>,
    /// Taken from the memory.
    parked: &'a mut [W::Parked],
    /// The lanes that the next instruction applies to. There is always one.
    lanes: W::Mask,
    /// The bots' time, the start of this tick, and its seconds.
    now: Operand<i64>,
    start: Operand<i64>,
    dt: Operand<u32>,
    next: usize,
    few: usize,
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

// A run takes its memory out, since a condition of the game may run another crowd.
thread_local! {
    static FOR_WORDS: Cell<Option<Box<Memory<OneWord>>>> = const { Cell::new(None) };
    static FOR_BLOCKS: Cell<Option<Box<Memory<WholeBlock>>>> = const { Cell::new(None) };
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
    if block.width < LINE {
        let mut memory = Memory::prepare(FOR_WORDS.take(), context.code);
        for (index, &word) in lanes.iter().enumerate().filter(|it| *it.1 != 0) {
            Vector::run(
                simd,
                OneWord::new(index, word),
                context,
                block,
                &mut memory,
                routine,
                &[word],
            );
        }
        FOR_WORDS.set(Some(memory));
    } else {
        let mut memory = Memory::prepare(FOR_BLOCKS.take(), context.code);
        let span = WholeBlock { lines: block.width / LINE };
        Vector::run(simd, span, context, block, &mut memory, routine, lanes);
        FOR_BLOCKS.set(Some(memory));
    }
}

/// The operands for the time, the start of this tick, and its seconds. Where bots have their own, those are copied into columns.
#[inline(always)]
fn times(context: &Context, block: &mut Block) -> (Operand<i64>, Operand<i64>, Operand<u32>) {
    if block.clocks.is_shared() {
        let Time { now, dt, dt_seconds } = context.moment.time;
        return (Operand::Same(now), Operand::Same(now - dt), Operand::Same(dt_seconds.to_bits()));
    }
    own_times(context, block)
}

fn own_times(context: &Context, block: &mut Block) -> (Operand<i64>, Operand<i64>, Operand<u32>) {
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
fn plane_words(span: impl Span, block: &Block, plane: Plane) -> &[u64] {
    span.of(&block.planes, plane.0 as usize * block.width)
}

#[inline(always)]
fn plane_words_mut(span: impl Span, block: &mut Block, plane: Plane) -> &mut [u64] {
    &mut block.planes[plane.0 as usize * block.width + span.first()..][..span.len()]
}

impl<W: Span> Memory<W> {
    #[inline(always)]
    fn prepare(kept: Option<Box<Self>>, code: &Code) -> Box<Self> {
        match kept {
            Some(kept)
                if kept.parked.len() >= code.instructions.len()
                    && kept.results.len() > code.shared =>
            {
                kept
            }
            kept => {
                Memory::grown(kept.map_or((0, 0), |it| (it.parked.len(), it.results.len())), code)
            }
        }
    }

    #[cold]
    fn grown((places, results): (usize, usize), code: &Code) -> Box<Self> {
        let places = places.max(code.instructions.len());
        Box::new(Memory {
            free: Vec::new(),
            parked: std::iter::repeat_with(W::Parked::default).take(places).collect(),
            returns: Vec::new(),
            picks: Vec::new(),
            results: vec![(Mask::EMPTY, 0); results.max(code.shared + 1)],
        })
    }

    #[inline(always)]
    fn copy_of<S: Simd>(&mut self, simd: S, span: W, words: &[u64]) -> W::Mask {
        let mut copy = W::allocate(&mut self.free);
        combine!(simd, W, span.words_mut(&mut copy), words, |_, from| from);
        copy
    }

    #[inline(always)]
    fn empty(&mut self, span: W) -> W::Mask {
        let mut empty = W::allocate(&mut self.free);
        span.words_mut(&mut empty).fill(0);
        empty
    }

    #[inline(always)]
    fn release(&mut self, mask: W::Mask) {
        W::release(&mut self.free, mask);
    }

    /// Where the results of a comparison go, and those of `lanes` that have none there yet.
    #[inline(always)]
    fn unknown<L: Lanes>(
        &mut self,
        shared: Option<u8>,
        code: &Code,
        lanes: L,
    ) -> (usize, Option<L>) {
        let Some(index) = shared.map(usize::from) else { return (code.shared, Some(lanes)) };
        let known = &mut self.results[index].1;
        let unknown = lanes.filled() & !*known;
        *known |= unknown;
        (index, (unknown != 0).then(|| lanes.only(unknown)))
    }
}

impl<S: Simd, W: Span> Vector<'_, S, W> {
    #[inline(always)]
    fn run(
        simd: S,
        span: W,
        context: &Context,
        block: &mut Block,
        memory: &mut Memory<W>,
        routine: Label,
        first: &[u64],
    ) {
        simd.vectorize(
            #[inline(always)]
            move || {
                memory.results[..context.code.shared].iter_mut().for_each(|shared| shared.1 = 0);
                let ((now, start, dt), few) =
                    (times(context, block), context.moment.executor.few(block));
                let (lanes, next) = (memory.copy_of(simd, span, first), routine.0 as usize);
                let mut places = std::mem::take(&mut memory.parked);
                let parked = &mut places[..context.code.instructions.len()];
                let mut vector = Vector {
                    simd,
                    span,
                    context,
                    block,
                    memory,
                    parked,
                    lanes,
                    now,
                    start,
                    dt,
                    next,
                    few,
                };
                vector.follow();
                vector.memory.release(vector.lanes);
                memory.parked = places;
            },
        );
    }

    #[inline(always)]
    fn follow(&mut self) {
        use Instruction::*;
        let (simd, span, catalog) = (self.simd, self.span, &self.context.program.catalog);
        let code = &self.context.code.instructions[..self.parked.len()];
        loop {
            span.join(simd, &mut self.lanes, &mut self.parked[self.next], &mut self.memory.free);
            let instruction = &code[self.next];
            self.next += 1;
            let (bits, truth, to) = match *instruction {
                IfFlag(truth, to, plane) if W::IS_WORD => {
                    self.branch(Verdicts::Plane(plane), truth, to);
                    continue;
                }
                IfFlag(truth, to, plane) => (Verdicts::Plane(plane), truth, to),
                IfLess(ref it) => (self.compare(Test::Less, it), it.truth, it.to),
                IfAtMost(ref it) => (self.compare(Test::AtMost, it), it.truth, it.to),
                IfEqual(ref it) => (self.compare(Test::Equal, it), it.truth, it.to),
                IfScaled(ref it) => (self.compare_scaled(it), it.truth, it.to),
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
                        CopyDt(to) => self.compute(
                            None,
                            to,
                            [self.dt.counted_from(self.first_lane()), Operand::Same(0)],
                        ),
                        Compute { operation, to, a, b } => {
                            self.compute(Some(operation), to, [self.word(a), self.word(b)])
                        }
                        CopyWide { to, from } => self.copy_wide(to, from),
                        Sustain { to, mark, entry } => self.sustain(to, mark, entry),
                        Ask(ref ask) => self.ask(ask),
                        Batch(ref it) => {
                            let lanes = span.words(&self.lanes);
                            batch::run(self.context, self.block, it, span.first() * 64, lanes);
                        }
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
                        Log(fired) => self.log(|| Happening::Fired(catalog.transition(fired).id)),
                        Pick(transition, then) => {
                            let lanes = self.memory.copy_of(simd, span, span.words(&self.lanes));
                            self.memory.picks.push((transition, lanes));
                            self.jump(then);
                        }
                        Fire(_) if self.memory.picks.is_empty() => {}
                        Fire(occasion) => self.fire(occasion),
                        TakeRaised if self.block.mail.raised.is_empty() => {}
                        TakeWaiting if self.block.mail.waiting.is_empty() => {}
                        TakeRaised | TakeWaiting => take_events(
                            self.context,
                            self.block,
                            instruction,
                            span.first(),
                            span.words(&self.lanes),
                        ),
                        Perform(ref effect) => {
                            let lanes = span.lanes(simd, &self.lanes);
                            perform(self.context, self.block, effect, span.first(), lanes);
                        }
                        _ => unreachable!("the tests are taken above"),
                    }
                    continue;
                }
            };
            self.branch(bits, truth, to);
        }
    }

    #[inline(always)]
    fn branch(&mut self, verdicts: Verdicts, truth: bool, to: Label) {
        if !self.split(verdicts, truth, to) {
            self.resume();
        }
    }

    /// Goes on with the lanes that are furthest behind. They are in this routine, since all reach its end.
    #[inline(always)]
    fn resume(&mut self) {
        while !W::is_any(&self.parked[self.next]) {
            self.next += 1;
        }
        let spent = std::mem::replace(&mut self.lanes, W::unpark(&mut self.parked[self.next]));
        self.memory.release(spent);
    }

    #[inline(always)]
    fn jump(&mut self, to: Label) {
        let to = to.0 as usize;
        self.next = (self.next..to).find(|&at| W::is_any(&self.parked[at])).unwrap_or(to);
        if self.next != to {
            let ahead = std::mem::replace(&mut self.lanes, W::unpark(&mut self.parked[self.next]));
            if let Some(spent) = self.span.park(self.simd, &mut self.parked[to], ahead) {
                self.memory.release(spent);
            }
        }
    }

    /// Sends ahead to `to` the lanes whose verdict is `truth`. Tells whether any lane is left.
    #[inline(always)]
    fn split(&mut self, verdicts: Verdicts, truth: bool, to: Label) -> bool {
        let (Memory { free, results, .. }, to) = (&mut *self.memory, to.0 as usize);
        debug_assert!(to >= self.next, "only a plain jump goes back");
        let verdicts = match verdicts {
            Verdicts::Plane(plane) => plane_words(self.span, self.block, plane),
            Verdicts::Result(index) => &results[index].0.0[..self.span.len()],
        };
        self.span.split(self.simd, &mut self.lanes, (verdicts, truth), &mut self.parked[to], free)
    }

    #[inline(always)]
    fn switch(&mut self, cases: &[(Plane, Label)], otherwise: Label) {
        for &(plane, to) in cases {
            if !self.split(Verdicts::Plane(plane), true, to) {
                return self.resume();
            }
        }
        self.jump(otherwise);
    }

    #[inline(always)]
    fn call(&mut self, routine: Label) {
        if count(self.span.words(&self.lanes)) <= self.few {
            let (span, lanes) = (self.span, self.span.words(&self.lanes));
            return self.memory.call_one_by_one(span, self.context, self.block, routine, lanes);
        }
        self.memory.returns.push(Return { next: self.next, lanes: None });
        self.next = routine.0 as usize;
    }

    #[inline(always)]
    fn go_back(&mut self) {
        if let Some(Return { next, lanes }) = self.memory.returns.pop() {
            self.next = next;
            if let Some(lanes) = lanes {
                self.memory.release(std::mem::replace(&mut self.lanes, lanes));
            }
        }
    }

    /// Schedules the three parts of all picks as routines to return to, the last first.
    #[inline(always)]
    fn fire(&mut self, occasion: Occasion) {
        let (simd, span, memory) = (self.simd, self.span, &mut *self.memory);
        let routes = &self.context.program.routines.routes;
        let (mut picked, mut contested) = (memory.empty(span), memory.empty(span));
        let may_conflict = memory.picks.iter().any(|pick| routes[pick.0.index()].may_conflict);
        for (_, lanes) in &memory.picks {
            if may_conflict {
                let both = span.words(&picked).iter().zip(span.words(lanes));
                span.words_mut(&mut contested)
                    .iter_mut()
                    .zip(both)
                    .for_each(|(to, (a, b))| *to |= a & b);
            }
            combine!(simd, W, span.words_mut(&mut picked), span.words(lanes), |a, b| a | b);
        }
        combine!(
            simd,
            W,
            plane_words_mut(span, self.block, UNSETTLED),
            span.words(&picked),
            |a, b| a | b
        );
        let are_few =
            count(span.words(&picked)) <= self.few * memory.picks.len().div_ceil(2) * 3 / 8;
        let alone = if are_few || self.block.scratch.is_near_limit {
            Some(&picked)
        } else {
            may_conflict.then_some(&contested)
        };
        if let Some(lanes) = alone {
            memory.fire_one_by_one(span, self.context, self.block, occasion, span.words(lanes));
        }
        memory.release(picked);
        memory.release(contested);
        if memory.picks.is_empty() {
            return;
        }
        let mut picks = std::mem::take(&mut memory.picks);
        let lanes = Some(memory.copy_of(simd, span, span.words(&self.lanes)));
        memory.returns.push(Return { next: self.next, lanes });
        let is_observed = self.context.moment.is_observed;
        for is_entry in [true, false] {
            for (transition, lanes) in picks.iter().rev() {
                let route = &routes[transition.index()];
                if let Some(Label(next)) =
                    if is_entry { route.entry } else { route.middle(is_observed) }
                {
                    let lanes = Some(memory.copy_of(simd, span, span.words(lanes)));
                    memory.returns.push(Return { next: next as usize, lanes });
                }
            }
        }
        for (transition, lanes) in picks.drain(..) {
            match routes[transition.index()].exit {
                Some(Label(next)) => {
                    memory.returns.push(Return { next: next as usize, lanes: Some(lanes) })
                }
                None => memory.release(lanes),
            }
        }
        memory.picks = picks;
        self.go_back();
    }

    #[inline(always)]
    fn ask(&mut self, ask: &Ask) {
        let (simd, span, block) = (self.simd, self.span, &mut *self.block);
        let mut mask = self.memory.copy_of(simd, span, span.words(&self.lanes));
        let (asking, mut is_any) = (span.words_mut(&mut mask), true);
        if let Some(known) = ask.known {
            is_any = combine!(simd, W, asking, plane_words(span, block, known), |a, b| a & !b);
            combine!(simd, W, plane_words_mut(span, block, known), asking, |a, b| a | b);
        }
        if is_any {
            combine!(simd, W, plane_words_mut(span, block, ask.answer), asking, |a, b| a & !b);
            self.context.ask(block, ask, span.first() * 64, asking);
            combine!(simd, W, plane_words_mut(span, block, ask.answer), asking, |a, b| a | b);
        }
        self.memory.release(mask);
    }

    #[inline(always)]
    fn log(&mut self, happening: impl FnOnce() -> Happening) {
        if self.context.moment.is_observed {
            log_all(self.block, happening(), self.span.first(), self.span.words(&self.lanes));
        }
    }

    #[inline(always)]
    fn set(&mut self, plane: Plane, is_set: bool) {
        let (plane, bits) =
            (plane_words_mut(self.span, self.block, plane), if is_set { u64::MAX } else { 0 });
        let lanes = self.span.words(&self.lanes);
        combine!(self.simd, W, plane, lanes, |old, lanes| old & !lanes | lanes & bits);
    }

    #[inline(always)]
    fn copy_flag(&mut self, to: Plane, from: Plane) {
        let (simd, span) = (self.simd, self.span);
        let mut bits = self.memory.copy_of(simd, span, plane_words(span, self.block, from));
        combine!(simd, W, span.words_mut(&mut bits), span.words(&self.lanes), |a, b| a & b);
        self.set(to, false);
        combine!(simd, W, plane_words_mut(span, self.block, to), span.words(&bits), |a, b| a | b);
        self.memory.release(bits);
    }

    #[inline(always)]
    fn compare(&mut self, test: Test, comparison: &Comparison) -> Verdicts {
        let (simd, words, operands) =
            (self.simd, &*self.block.words, [self.word(comparison.a), self.word(comparison.b)]);
        let lanes = self.span.lanes(simd, &self.lanes);
        let (index, unknown) = self.memory.unknown(comparison.shared, self.context.code, lanes);
        if let (Some(lanes), results) = (unknown, &mut self.memory.results[index].0) {
            if W::IS_WORD && !cfg!(debug_assertions) {
                // For one word the call would cost more than the work. Without optimisation the copies would fill the stack.
                kernels::compare(simd, test, lanes, words, operands, &mut results.0);
            } else {
                call!(kernels::compare(simd, test, lanes, words, operands, &mut results.0));
            }
        }
        Verdicts::Result(index)
    }

    #[inline(always)]
    fn compare_scaled(&mut self, test: &Scaled) -> Verdicts {
        let (simd, words, starts) =
            (self.simd, &*self.block.words, [self.at(test.a), self.at(test.b)]);
        let lanes = self.span.lanes(simd, &self.lanes);
        let (index, unknown) = self.memory.unknown(test.shared, self.context.code, lanes);
        if let (Some(lanes), results) = (unknown, &mut self.memory.results[index].0) {
            call!(kernels::compare_scaled(simd, test, lanes, words, starts, &mut results.0));
        }
        Verdicts::Result(index)
    }

    #[inline(always)]
    fn compare_wide(&mut self, a: u32, b: Wide, wait: Option<i64>) -> Verdicts {
        let (simd, wides, index) = (self.simd, &*self.block.wides, self.context.code.shared);
        let (lanes, operands) = (self.span.lanes(simd, &self.lanes), (self.at(a), self.wide(b)));
        let results = &mut self.memory.results[index].0;
        call!(kernels::compare_wide(simd, wait, lanes, wides, operands, &mut results.0));
        Verdicts::Result(index)
    }

    #[inline(always)]
    fn compute(&mut self, operation: Option<Operation>, to: u32, operands: [Operand<u32>; 2]) {
        let (simd, lanes, to) = (self.simd, self.span.lanes(self.simd, &self.lanes), self.at(to));
        let words = &mut *self.block.words;
        call!(kernels::compute(simd, operation, lanes, words, to, operands));
    }

    #[inline(always)]
    fn copy_wide(&mut self, to: u32, from: Wide) {
        let (simd, lanes, to) = (self.simd, self.span.lanes(self.simd, &self.lanes), self.at(to));
        let (from, wides) = (self.wide(from), &mut *self.block.wides);
        call!(kernels::copy_wide(simd, lanes, wides, to, from));
    }

    #[inline(always)]
    fn sustain(&mut self, to: u32, mark: u32, entry: u32) {
        let (simd, lanes) = (self.simd, self.span.lanes(self.simd, &self.lanes));
        let (columns, start) = (
            [self.at(to), self.at(mark), self.at(entry)],
            self.start.counted_from(self.first_lane()),
        );
        let wides = &mut *self.block.wides;
        call!(kernels::sustain(simd, lanes, wides, columns, start));
    }

    #[inline(always)]
    fn first_lane(&self) -> usize {
        self.span.first() * 64
    }

    /// Where the span's values of a column start.
    #[inline(always)]
    fn at(&self, column: u32) -> usize {
        self.block.at(column, self.first_lane())
    }

    #[inline(always)]
    fn word(&self, word: Word) -> Operand<u32> {
        match word.as_constant() {
            Some(bits) => Operand::Same(bits),
            None => Operand::Column(self.at(word.column)),
        }
    }

    #[inline(always)]
    fn wide(&self, wide: Wide) -> Operand<i64> {
        match wide {
            Wide::Column(column) => Operand::Column(self.at(column)),
            Wide::Const(value) => Operand::Same(value),
            Wide::Now => self.now.counted_from(self.first_lane()),
        }
    }
}

/// What goes bot by bot.
impl<W: Span> Memory<W> {
    #[inline(never)]
    fn call_one_by_one(
        &mut self,
        span: W,
        context: &Context,
        block: &mut Block,
        routine: Label,
        lanes: &[u64],
    ) {
        for lane in lanes_of(lanes) {
            context.run_one(block, routine, span.first() * 64 + lane);
            // Under `inner` priority a routine may pick.
            for transition in block.scratch.picks.drain(..) {
                let mut only = self.empty(span);
                span.words_mut(&mut only)[lane / 64] = 1 << (lane % 64);
                self.picks.push((transition, only));
            }
        }
    }

    /// Fires the picks of `lanes`, and takes them out.
    #[inline(never)]
    fn fire_one_by_one(
        &mut self,
        span: W,
        context: &Context,
        block: &mut Block,
        occasion: Occasion,
        lanes: &[u64],
    ) {
        for lane in lanes_of(lanes) {
            for (transition, own) in &mut self.picks {
                let word = &mut span.words_mut(own)[lane / 64];
                if *word >> (lane % 64) & 1 == 1 {
                    block.scratch.picks.push(*transition);
                    set_bit(word, lane % 64, false);
                }
            }
            Scalar::new(context, block, span.first() * 64 + lane).fire(occasion);
        }
        let is_empty =
            |mask: &W::Mask| span.words(mask).iter().fold(0, |all, word| all | word) == 0;
        for (_, spent) in self.picks.extract_if(.., |pick| is_empty(&pick.1)) {
            W::release(&mut self.free, spent);
        }
    }
}

/// Here and below, `first` is the index of the first word of `lanes`.
#[inline(never)]
fn take_events(
    context: &Context,
    block: &mut Block,
    instruction: &Instruction,
    first: usize,
    lanes: &[u64],
) {
    for (index, word) in (first..).zip(lanes) {
        let is_raised = matches!(instruction, Instruction::TakeRaised);
        let queues = if is_raised { &block.mail.raised } else { &block.mail.waiting };
        for bit in Bits(word & queues.filled().get(index).unwrap_or(&0)) {
            Scalar::new(context, block, index * 64 + bit).step(instruction);
        }
    }
}

#[inline(never)]
fn log_all(block: &mut Block, happening: Happening, first: usize, lanes: &[u64]) {
    lanes_of(lanes).for_each(|lane| block.output.log(first * 64 + lane, happening));
}

#[inline(never)]
fn perform(context: &Context, block: &mut Block, effect: &Effect, first: usize, lanes: impl Lanes) {
    let mut bot = Scalar::new(context, block, 0);
    for (index, word) in lanes.words() {
        for bit in Bits(word) {
            bot.turn_to((first + index) * 64 + bit);
            effects::perform(&mut bot, effect);
        }
    }
}
