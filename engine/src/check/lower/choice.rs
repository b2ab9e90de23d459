//! A choosing state starts in a hidden child, whose entry picks a number and whose transitions follow it.

use std::collections::HashSet;

use super::tree;
use crate::chart::{
    Binary, Candidate, Chooser, Compare, ExprId, Fact, Op, Pattern, Place, Shape, StateIndex,
    Statement, Transition, Trigger,
};
use crate::check::builder::Builder;
use crate::check::expression::Context;
use crate::check::structure::Part;
use crate::model::Choose;
use crate::{StateKind, Type};

const DEFAULT_MARGIN: f32 = 0.1;

impl Builder<'_> {
    pub(in crate::check) fn lower_choice(&mut self, id: StateIndex, part: &Part) {
        let (Some(choose), Some(&choosing)) =
            (part.model.choose, self.chart.state(id).children.first())
        else {
            return;
        };
        let children: Vec<_> = self.chart.real_children(id).skip(1).collect();
        let candidates: Vec<_> =
            children.into_iter().filter_map(|child| self.candidate(child, choose)).collect();
        let margin = self.number_or(
            Context::guard(part.scope, id, &part.origin),
            "margin",
            part.model.margin.as_ref(),
            DEFAULT_MARGIN,
        );
        if candidates.is_empty() {
            return;
        }
        let picked = self.cell(choosing, Fact::Scratch("pick".into()), Shape::Int);
        let mut picking = vec![self.set(picked, 0)];
        picking.extend(self.picking(choosing, choose, picked, &candidates));
        self.chart.states[choosing.index()].enter = picking;
        // A reload may change what the numbers mean, but no bot rests here with one.
        let pick = self.chart.exprs.load(picked);
        for (number, candidate) in (1..).zip(&candidates) {
            let number = self.chart.exprs.constant(number);
            let is_picked = self.chart.exprs.compare(Compare::Equal, pick, number);
            let origin = self.chart.state(candidate.state).origin.clone();
            self.add_transition(
                Transition::new(choosing, Trigger::Immediate, origin)
                    .when(is_picked)
                    .to(candidate.state),
            );
            self.choose_afresh_when_done(candidate, choosing);
            self.chart.states[candidate.state.index()].is_eligible = Some(candidate.is_eligible);
        }
        let eligible: Vec<_> = candidates.iter().map(|candidate| candidate.is_eligible).collect();
        let any = self.chart.exprs.any(&eligible);
        self.add_transition(
            Transition::new(choosing, Trigger::Polled, part.origin.join("choose"))
                .when(any)
                .to(choosing),
        );
        if let (Choose::Best, Some(margin)) = (choose, margin) {
            self.choose_afresh_when_beaten(&candidates, choosing, margin);
        }
        self.chart.choosers.push(Chooser { state: id, choosing, rule: choose, candidates });
    }

    fn candidate(&mut self, state: StateIndex, choose: Choose) -> Option<Candidate> {
        let parts = self.parts(state);
        let part = parts.first()?;
        // It is asked while the child is not active, so the time is the parent's.
        let cx = Context::guard(part.scope, self.chart.state(state).parent?, &part.origin);
        let when = part
            .model
            .when
            .as_ref()
            .map(|text| self.formula(cx.at(&part.origin.join("when")), text, &Type::Bool));
        let merit = match choose {
            Choose::Random => self.number_or(cx, "weight", part.model.weight.as_ref(), 1.0),
            _ => self.number_or(cx, "score", part.model.score.as_ref(), 0.0),
        }?;
        let is_wanted = when.unwrap_or_else(|| Some(self.chart.exprs.constant(true)))?;
        let has_cooled = self.state_cooldown(state).map(|cooldown| cooldown.is_over);
        let mut needs: Vec<_> = has_cooled.into_iter().chain([is_wanted]).collect();
        if choose == Choose::Random {
            let zero = self.chart.exprs.constant(0.0);
            needs.push(self.chart.exprs.compare(Compare::Greater, merit, zero));
        } else {
            needs.extend(self.is_a_number(merit));
        }
        Some(Candidate {
            state,
            has_cooled,
            is_wanted,
            is_eligible: self.chart.exprs.all(&needs),
            merit,
        })
    }

    /// `None` for a constant, which always is one.
    fn is_a_number(&mut self, score: ExprId) -> Option<ExprId> {
        let exprs = &mut self.chart.exprs;
        exprs.as_constant(score).is_none().then(|| exprs.compare(Compare::Equal, score, score))
    }

    /// Statements that leave in `picked` the number of the chosen candidate, from 1.
    fn picking(
        &mut self,
        choosing: StateIndex,
        choose: Choose,
        picked: Place,
        candidates: &[Candidate],
    ) -> Vec<Statement> {
        let (pick, none) = (self.chart.exprs.load(picked), self.chart.exprs.constant(0));
        let is_open = self.chart.exprs.compare(Compare::Equal, pick, none);
        let tally = self.cell(choosing, Fact::Scratch("tally".into()), Shape::Float);
        let (tallied, zero) = (self.chart.exprs.load(tally), self.chart.exprs.constant(0.0));
        let mut statements = Vec::new();
        if choose == Choose::Random {
            let weights: Vec<_> = candidates
                .iter()
                .map(|c| self.chart.exprs.select(c.is_eligible, c.merit, zero))
                .collect();
            let total = self.chart.exprs.fold(Binary::Add, &weights);
            statements.push(Statement::Set(tally, self.random(zero, total)));
        }
        for (number, candidate) in (1..).zip(candidates) {
            let mut then = vec![self.set(picked, number)];
            let exprs = &mut self.chart.exprs;
            // The first eligible one is taken for now, so rounding cannot leave the state without a child.
            let takes_over = match choose {
                Choose::First => None,
                Choose::Random => {
                    then.push(Statement::Set(
                        tally,
                        exprs.binary(Binary::Subtract, tallied, candidate.merit),
                    ));
                    Some(exprs.compare(Compare::AtLeast, tallied, zero))
                }
                Choose::Best => {
                    then.push(Statement::Set(tally, candidate.merit));
                    Some(exprs.compare(Compare::Greater, candidate.merit, tallied))
                }
            };
            let test = match takes_over {
                None => [is_open, candidate.is_eligible],
                Some(takes_over) => [candidate.is_eligible, exprs.any(&[is_open, takes_over])],
            };
            statements.push(Statement::If(exprs.all(&test), then, Vec::new()));
        }
        statements
    }

    fn choose_afresh_when_done(&mut self, candidate: &Candidate, choosing: StateIndex) {
        let child = candidate.state;
        let origin = self.chart.state(child).origin.clone();
        let leave = |trigger, guard| {
            Transition::new(child, trigger, origin.clone()).when(guard).to(choosing)
        };
        let aged = |builder: &mut Self| builder.chart.exprs.test(Op::Aged(child));
        if let Some(work) = self.work(child) {
            let needs = [self.has_ended(work), aged(self)];
            let guard = self.chart.exprs.all(&needs);
            self.add_transition(leave(Trigger::Immediate, guard));
        }
        if let Some(is_complete) = self.completion(child) {
            let (is_aged, done) = (aged(self), Pattern::Event(self.done_event(child)));
            self.add_transition(leave(Trigger::Events(vec![done]), is_aged));
            let guard = self.chart.exprs.all(&[is_complete, is_aged]);
            self.add_transition(leave(Trigger::Polled, guard));
        }
    }

    fn choose_afresh_when_beaten(
        &mut self,
        candidates: &[Candidate],
        choosing: StateIndex,
        margin: ExprId,
    ) {
        let exprs = &mut self.chart.exprs;
        let (worst, zero) = (exprs.constant(f32::NEG_INFINITY), exprs.constant(0.0));
        let scores: Vec<_> = candidates
            .iter()
            .map(|candidate| exprs.select(candidate.is_eligible, candidate.merit, worst))
            .collect();
        let (best, margin) =
            (exprs.fold(Binary::Max, &scores), exprs.binary(Binary::Max, margin, zero));
        for candidate in candidates {
            let is_a_number = self.is_a_number(candidate.merit);
            let exprs = &mut self.chart.exprs;
            let bar = exprs.binary(Binary::Add, candidate.merit, margin);
            let mut reasons = vec![exprs.not(candidate.is_wanted)];
            reasons.extend(is_a_number.map(|test| exprs.not(test)));
            reasons.push(exprs.compare(Compare::Greater, best, bar));
            let guard = exprs.any(&reasons);
            self.yield_when(candidate.state, guard, choosing);
        }
    }

    /// Under `first`, has each child that nothing can end give way to an earlier one. All drawn transitions are known by now.
    pub(in crate::check) fn give_way(&mut self) {
        let chart = &self.chart;
        let mut can_be_left = HashSet::new();
        for transition in
            chart.transitions.iter().filter(|it| it.is_drawn && !chart.choosers.is_empty())
        {
            let is_left =
                |&state: &StateIndex| transition.targets.iter().any(|&to| !chart.holds(state, to));
            can_be_left.extend(chart.lineage(transition.source).take_while(is_left));
        }
        let choosers = std::mem::take(&mut self.chart.choosers);
        for Chooser { candidates, choosing, .. } in
            choosers.iter().filter(|it| it.rule == Choose::First)
        {
            for (index, &Candidate { state, .. }) in candidates.iter().enumerate().skip(1) {
                let origin = self.chart.state(state).origin.clone();
                if can_be_left.contains(&state)
                    || self.can_end(state)
                    || self.spend(&origin, index / 4).is_none()
                {
                    continue;
                }
                let earlier: Vec<_> = candidates[..index].iter().map(|it| it.is_eligible).collect();
                let guard = self.chart.exprs.any(&earlier);
                self.yield_when(state, guard, *choosing);
            }
        }
        self.chart.choosers = choosers;
    }

    fn can_end(&mut self, id: StateIndex) -> bool {
        let state = self.chart.state(id);
        state.task.is_some()
            || state.kind == StateKind::Final
            || tree::can_end(&self.chart, id)
            || self.completion(id).is_some()
    }

    fn yield_when(&mut self, child: StateIndex, guard: ExprId, choosing: StateIndex) {
        let origin = self.chart.state(child).origin.clone();
        let transition = Transition::new(child, Trigger::Polled, origin).when(guard);
        self.add_transition(Transition { is_patient: true, ..transition.to(choosing) });
    }
}
