//! Works out bool expressions, from masks to masks.

use super::{Mask, Run, Size, vectorised};
use crate::chart::{ExprId, Op, Raw};
use crate::program::{Form, Guard, Term};
use crate::{Entity, Value, limits};

impl<S: Size> Run<'_, S> {
    /// Forgets the remembered guards. Until the next call, nothing that they read changes and only `scope` asks.
    #[inline(always)]
    pub(crate) fn look_afresh(&mut self, scope: Mask<S>) {
        self.scratch.epoch += 1;
        self.scope = scope;
    }

    /// Those of `lanes` for which the expression is true.
    pub(crate) fn test(&mut self, id: ExprId, mut lanes: Mask<S>) -> Mask<S> {
        vectorised!({
            self.narrow(Term::new(self.chart(), id), &mut lanes);
            lanes
        })
    }

    /// Keeps in `lanes` those for which all `terms` are true, and tells whether any is left.
    #[inline(always)]
    pub(super) fn narrow_all(&mut self, terms: &[Term], lanes: &mut Mask<S>) -> bool {
        for &term in terms {
            if !lanes.any() {
                return false;
            }
            self.narrow(term, lanes);
        }
        lanes.any()
    }

    #[inline(always)]
    fn narrow(&mut self, term: Term, lanes: &mut Mask<S>) {
        self.fetch_ahead();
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
    fn remember(&mut self, id: ExprId, guard: &Guard, memo: usize, lanes: &Mask<S>) {
        vectorised!({
            let epoch = self.scratch.epoch;
            let is_current = std::mem::replace(&mut self.scratch.memos[memo].epoch, epoch) == epoch;
            if guard.is_cheap {
                let scope = self.scope;
                self.scratch.memos[memo].value = self.work_out(id, guard, &scope);
                return;
            }
            let known = if is_current { self.scratch.memos[memo].known } else { Mask::EMPTY };
            let missing = *lanes & !known;
            let truth =
                if missing.any() { self.work_out(id, guard, &missing) } else { Mask::EMPTY };
            let memo = &mut self.scratch.memos[memo];
            (memo.value, memo.known) = (memo.value & known | truth & missing, known | missing);
        })
    }

    /// The guard's value for `lanes`. The other bits mean nothing.
    fn work_out(&mut self, id: ExprId, guard: &Guard, lanes: &Mask<S>) -> Mask<S> {
        vectorised!({
            match guard.form {
                Form::Always(is_true) => Mask::EMPTY.flipped(is_true),
                Form::Plane(plane) => self.plane(plane),
                Form::All(ref terms) | Form::NotAll(ref terms) => {
                    let mut truth = *lanes;
                    self.narrow_all(terms, &mut truth);
                    truth.flipped(matches!(guard.form, Form::NotAll(_)))
                }
                Form::Words { test, left, right, is_negated } => {
                    self.compare(test, [left, right], lanes).flipped(is_negated)
                }
                Form::Wides { test, left, right, is_negated } => {
                    self.compare(test, [left, right], lanes).flipped(is_negated)
                }
                Form::Passed { column, wait } => self.passed(column, wait, lanes),
                Form::Computed => self.compute(id, *lanes),
            }
        })
    }

    #[inline(never)]
    fn compute(&mut self, id: ExprId, lanes: Mask<S>) -> Mask<S> {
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
