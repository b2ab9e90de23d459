//! Works out bool expressions, by narrowing masks in place.

use super::compare::DENSE;
use super::{Mask, Run, Size, vectorised};
use crate::chart::{ExprId, Op, StateIndex};
use crate::program::{Form, Guard, RUNNING, Term};
use crate::{Entity, Value, limits};

impl<S: Size> Run<'_, S> {
    /// Forgets the remembered guards. Until the next call, nothing that they read changes.
    #[inline(always)]
    pub(crate) fn look_afresh(&mut self) {
        self.scratch.epoch += 1;
        self.write_stamps();
    }

    /// Those of `lanes` for which the expression is true.
    pub(crate) fn test(&mut self, id: ExprId, mut lanes: Mask<S>) -> Mask<S> {
        vectorised!({
            _ = lanes.any() && self.narrow(Term::new(self.chart(), id), &mut lanes);
            lanes
        })
    }

    /// Like [`Run::narrow`], for all of `terms`. It is told whether there `is_any` lane.
    #[inline(always)]
    pub(super) fn narrow_all(
        &mut self,
        terms: &[Term],
        lanes: &mut Mask<S>,
        mut is_any: bool,
    ) -> bool {
        for &term in terms {
            let is_free = S::IS_BRANCHLESS && self.program.guards[term.id.0 as usize].is_cheap;
            if !is_free && !is_any {
                return false;
            }
            is_any = self.narrow(term, lanes);
        }
        is_any
    }

    /// Keeps in `lanes` those for which `term` is true, and tells whether any is left. Only a branchless size may ask for no lane.
    #[inline(always)]
    pub(super) fn narrow(&mut self, term: Term, lanes: &mut Mask<S>) -> bool {
        self.fetch_ahead();
        let guard = &self.program.guards[term.id.0 as usize];
        let truth = match (&guard.form, guard.memo) {
            (&Form::Plane(plane), _) => self.plane(plane),
            // For one bot, a comparison is less work than a call or a memo.
            (form @ (Form::Words(_) | Form::Aged { .. }), _) if S::LANES == 1 => {
                return self.compare(form, term.is_negated, lanes);
            }
            (_, None) => return self.work_out(term, guard, lanes),
            (_, Some(memo)) => {
                if self.scratch.memos[memo].whole != self.scratch.epoch {
                    self.remember(term.id, guard, memo, lanes);
                }
                &self.scratch.memos[memo].value
            }
        };
        lanes.keep(truth, term.is_negated)
    }

    /// Fills in the memo for `lanes`, or for all bots if that costs no more.
    #[inline(never)]
    fn remember(&mut self, id: ExprId, guard: &Guard, memo: usize, lanes: &Mask<S>) {
        vectorised!({
            let (epoch, term) = (self.scratch.epoch, Term { id, is_negated: false });
            if S::LANES == 1 || guard.is_cheap && lanes.outnumbers(self.block.lanes / DENSE) {
                // A bot that is entering the root is in only one of the two, and so is one that has finished.
                let mut truth = *self.active(StateIndex::ROOT) | *self.plane(RUNNING);
                self.work_out(term, guard, &mut truth);
                let memo = &mut self.scratch.memos[memo];
                (memo.value, memo.whole) = (truth, epoch);
                return;
            }
            let (kept, mut truth) = (&mut self.scratch.memos[memo], *lanes);
            if std::mem::replace(&mut kept.partly, epoch) != epoch {
                (kept.value, kept.known) = (Mask::EMPTY, Mask::EMPTY);
            }
            if truth.remove(&kept.known) {
                kept.known.add(&truth);
                self.work_out(term, guard, &mut truth);
                self.scratch.memos[memo].value.add(&truth);
            }
        })
    }

    /// Like [`Run::narrow`], without the memo.
    fn work_out(&mut self, term: Term, guard: &Guard, lanes: &mut Mask<S>) -> bool {
        vectorised!({
            let is_negated = term.is_negated;
            match guard.form {
                Form::Always(is_true) => lanes.keep(&Mask::EMPTY, is_true != is_negated),
                Form::Plane(plane) => lanes.keep(self.plane(plane), is_negated),
                Form::All(ref terms) | Form::NotAll(ref terms) => {
                    if matches!(guard.form, Form::NotAll(_)) == is_negated {
                        return self.narrow_all(terms, lanes, true);
                    }
                    let mut all = *lanes;
                    self.narrow_all(terms, &mut all, true);
                    lanes.remove(&all)
                }
                Form::Words(_) | Form::Wides(_) | Form::Aged { .. } | Form::Passed { .. } => {
                    self.compare(&guard.form, is_negated, lanes)
                }
                Form::Computed => {
                    let truth = self.compute(term.id, lanes);
                    lanes.keep(&truth, is_negated)
                }
            }
        })
    }

    #[inline(never)]
    fn compute(&mut self, id: ExprId, lanes: &Mask<S>) -> Mask<S> {
        let first_slot = self.block.first_slot;
        vectorised!({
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
                _ => self.evaluate_truth(id, lanes),
            }
        })
    }
}
