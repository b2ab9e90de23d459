//! Works out bool expressions, from masks to masks.

use super::{Mask, Run};
use crate::chart::{ExprId, Op, Raw};
use crate::program::{Form, Guard, Operand, Term, WideTest};
use crate::{Entity, Value, limits};

impl<const W: usize, const L: usize> Run<'_, W, L> {
    /// Forgets the remembered guards. Until the next call, nothing that they read changes and only `scope` asks.
    #[inline(always)]
    pub(crate) fn look_afresh(&mut self, scope: Mask<W>) {
        self.scratch.epoch += 1;
        self.scope = scope;
    }

    /// Those of `lanes` for which the expression is true.
    #[inline]
    pub(crate) fn test(&mut self, id: ExprId, mut lanes: Mask<W>) -> Mask<W> {
        self.narrow(Term::new(self.chart(), id), &mut lanes);
        lanes
    }

    /// Keeps in `lanes` those for which all `terms` are true, and tells whether any is left.
    #[inline(always)]
    pub(super) fn narrow_all(&mut self, terms: &[Term], lanes: &mut Mask<W>) -> bool {
        for &term in terms {
            if !lanes.any() {
                return false;
            }
            self.narrow(term, lanes);
        }
        lanes.any()
    }

    #[inline(always)]
    fn narrow(&mut self, term: Term, lanes: &mut Mask<W>) {
        let guard = &self.program.guards[term.id.0 as usize];
        let truth = match (&guard.form, guard.memo) {
            (&Form::Plane(plane), _) => self.plane(plane),
            (_, None) => self.work_out(term.id, guard, lanes),
            (_, Some(memo)) => {
                if !guard.is_cheap || self.scratch.memos[memo].epoch != self.scratch.epoch {
                    self.remember(term.id, guard, memo, lanes);
                }
                self.scratch.memos[memo].value
            }
        };
        *lanes &= truth.flipped(term.is_negated);
    }

    /// Fills in the memo: a cheap guard's for the whole scope at once, another's only for the lanes that need it.
    fn remember(&mut self, id: ExprId, guard: &Guard, memo: usize, lanes: &Mask<W>) {
        let epoch = self.scratch.epoch;
        let is_current = std::mem::replace(&mut self.scratch.memos[memo].epoch, epoch) == epoch;
        if guard.is_cheap {
            let scope = self.scope;
            self.scratch.memos[memo].value = self.work_out(id, guard, &scope);
            return;
        }
        let known = if is_current { self.scratch.memos[memo].known } else { Mask::EMPTY };
        let missing = *lanes & !known;
        let truth = if missing.any() { self.work_out(id, guard, &missing) } else { Mask::EMPTY };
        let memo = &mut self.scratch.memos[memo];
        (memo.value, memo.known) = (memo.value & known | truth & missing, known | missing);
    }

    /// The guard's value for `lanes`. The other bits mean nothing.
    fn work_out(&mut self, id: ExprId, guard: &Guard, lanes: &Mask<W>) -> Mask<W> {
        let mut truth = *lanes;
        let kernels = self.moment.kernels;
        match guard.form {
            Form::Always(is_true) => truth.flipped(!is_true),
            Form::Plane(plane) => self.plane(plane),
            Form::All(ref terms) | Form::NotAll(ref terms) => {
                self.narrow_all(terms, &mut truth);
                truth.flipped(matches!(guard.form, Form::NotAll(_)))
            }
            Form::Words { test, left, right, is_negated } => {
                let kernel = |a: &_, b: &_, lanes: &mut _| kernels.compare_words(test, a, b, lanes);
                compare::<_, W, L>(
                    &self.block.words,
                    [left, right],
                    &mut truth,
                    |a, b| test.holds(a, b),
                    kernel,
                );
                truth.flipped(is_negated)
            }
            Form::Wides { test, left, right, is_negated } => {
                self.compare_wides(test, [left, right], truth).flipped(is_negated)
            }
            Form::Passed { column, wait } => self.passed(column, wait, truth),
            Form::Computed => self.compute(id, truth),
        }
    }

    /// Whether the time in the wide column lies at least `wait` ago. Bits outside `lanes` mean nothing.
    #[inline]
    pub(super) fn passed(&self, column: usize, wait: i64, lanes: Mask<W>) -> Mask<W> {
        let bound = Operand::Constant((self.moment.now - wait + 1) as u64);
        self.compare_wides(WideTest::Less, [Operand::Column(column), bound], lanes)
    }

    #[inline]
    fn compare_wides(
        &self,
        test: WideTest,
        sides: [Operand<u64>; 2],
        mut lanes: Mask<W>,
    ) -> Mask<W> {
        let kernel =
            |a: &_, b: &_, lanes: &mut _| self.moment.kernels.compare_wides(test, a, b, lanes);
        compare::<_, W, L>(&self.block.wides, sides, &mut lanes, |a, b| test.holds(a, b), kernel);
        lanes
    }

    #[inline(never)]
    fn compute(&mut self, id: ExprId, lanes: Mask<W>) -> Mask<W> {
        let first_slot = self.block.first_slot;
        match self.chart().exprs[id].op {
            Op::Ask(condition, ref arguments) => lanes.filter(|lane| {
                let mut values = [Value::Bool(false); limits::ARGUMENTS];
                values
                    .iter_mut()
                    .zip(arguments)
                    .for_each(|(value, &argument)| *value = self.value(argument, lane));
                self.host.ask(first_slot + lane, condition, &values[..arguments.len()])
            }),
            Op::Exists(entity) => lanes.filter(|lane| {
                let entity = Entity(self.raw(entity, lane).as_wide());
                self.host.exists(first_slot + lane, entity)
            }),
            _ => {
                let mut truth = Mask::EMPTY;
                self.for_values(id, lanes, |_, lane, raw: Raw| {
                    truth.insert_if(lane, raw.0[0] != 0)
                });
                truth
            }
        }
    }
}

/// Replaces the bits of `lanes` by the results of a comparison: by `holds` for a lone bot, and else by `kernel`.
#[inline(always)]
fn compare<T: Copy, const W: usize, const L: usize>(
    columns: &[T],
    sides: [Operand<T>; 2],
    lanes: &mut Mask<W>,
    holds: impl Fn(T, T) -> bool,
    kernel: impl Fn(&[[T; 64]], &[[T; 64]], &mut [u64]),
) {
    if L == 1 {
        let [left, right] = sides.map(|side| match side {
            Operand::Column(column) => columns[column],
            Operand::Constant(constant) => constant,
        });
        lanes.0[0] = holds(left, right).into();
        return;
    }
    let column = |column: usize| columns[column * L..][..L].as_chunks().0;
    match sides {
        [Operand::Column(a), Operand::Column(b)] => kernel(column(a), column(b), &mut lanes.0),
        [Operand::Column(a), Operand::Constant(b)] => kernel(column(a), &[[b; 64]], &mut lanes.0),
        [Operand::Constant(a), Operand::Column(b)] => kernel(&[[a; 64]], column(b), &mut lanes.0),
        [Operand::Constant(a), Operand::Constant(b)] => *lanes = Mask::EMPTY.flipped(holds(a, b)),
    }
}
