//! A choosing state starts in a hidden child, whose entry picks a number and whose transitions follow it.

use std::collections::HashSet;

use super::{Lowering, claim, completion, task, timing, tree};
use crate::StateKind;
use crate::compile::chart::{
    Binary, Candidate, Chart, Chooser, Compare, ExprId, Exprs, Fact, Gate, Op, Pattern, Place,
    Shape, StateIndex, Statement, Transition, Trigger,
};
use crate::compile::check::typing::{self, Choice};
use crate::document::model::Choose;

pub(super) fn lower(l: &mut Lowering, id: StateIndex, choice: Choice) {
    let Choice { rule, origin, candidates, margin } = choice;
    let candidates: Vec<_> = candidates.iter().map(|it| candidate(l, it, rule)).collect();
    let margin = margin.map(|margin| l.expr(margin));
    if candidates.is_empty() {
        return;
    }
    let choosing = l.chart.state(id).children[0];
    let picked = l.chart.state_cell(choosing, Fact::Scratch("pick".into()), Shape::Int);
    let mut statements = picking(l, choosing, rule, picked, &candidates);
    statements.extend(bidding(&mut l.chart, choosing, rule, picked, &candidates));
    l.chart.states[choosing.index()].enter = statements;
    // A reload may change what the numbers mean, but no bot rests here with one.
    let pick = l.chart.exprs.load(picked);
    for (number, &Candidate { state, is_eligible, .. }) in (1..).zip(&candidates) {
        let number = l.chart.exprs.constant(number);
        let is_picked = l.chart.exprs.compare(Compare::Equal, pick, number);
        let enter =
            Transition::new(choosing, Trigger::Immediate, l.chart.state(state).origin.clone());
        l.chart.add_transition(enter.when(is_picked).to(state));
        choose_again_when_done(l, state, choosing);
        l.chart.states[state.index()].is_eligible = Some(is_eligible);
    }
    let eligible: Vec<_> = candidates.iter().map(|candidate| candidate.may_be_picked).collect();
    let any = l.chart.exprs.any(&eligible);
    l.chart
        .add_transition(Transition::new(choosing, Trigger::Polled, origin).when(any).to(choosing));
    for candidate in &candidates {
        queue(&mut l.chart, choosing, candidate, candidate.is_ready, choosing);
    }
    if let (Choose::Best, Some(margin)) = (rule, margin) {
        choose_again_when_beaten(l, &candidates, choosing, margin);
    }
    l.chart.choosers.push(Chooser { state: id, choosing, rule, candidates });
}

fn candidate(l: &mut Lowering, written: &typing::Candidate, rule: Choose) -> Candidate {
    let (state, is_wanted, merit) =
        (written.state, l.expr(written.is_wanted), l.expr(written.merit));
    let has_cooled = timing::state_cooldown(l, state).map(|cooldown| cooldown.is_over);
    let (exprs, mut needs) = (&mut l.chart.exprs, Vec::from_iter(has_cooled));
    needs.push(is_wanted);
    if rule == Choose::Random {
        let zero = exprs.constant(0.0);
        needs.push(exprs.compare(Compare::Greater, merit, zero));
    } else {
        needs.extend(is_not_nan(exprs, merit));
    }
    let is_ready = exprs.all(&needs);
    let [is_eligible, may_be_picked] = match l.chart.claim_of(state).cloned() {
        None => [is_ready; 2],
        Some(claim) => {
            let (has_token, exprs) = (claim::has_token(&mut l.chart, &claim), &mut l.chart.exprs);
            let may_get_token = exprs.any(&[has_token, claim.is_free]);
            [has_token, may_get_token].map(|test| exprs.all(&[is_ready, test]))
        }
    };
    Candidate { state, has_cooled, is_wanted, is_ready, is_eligible, may_be_picked, merit }
}

/// Statements that follow the picking. They ask for the token of the pick, and take the pick back until the answer has come.
fn bidding(
    chart: &mut Chart,
    choosing: StateIndex,
    rule: Choose,
    picked: Place,
    candidates: &[Candidate],
) -> Vec<Statement> {
    let (mut first, mut last, think) = (Vec::new(), Vec::new(), chart.state(choosing).think);
    for (number, candidate) in (1..).zip(candidates) {
        let Some(claim) = chart.claim_of(candidate.state).cloned() else { continue };
        let (want, exprs) = (claim::want(chart, &claim, think), &mut chart.exprs);
        let (pick, own, lacks) =
            (exprs.load(picked), exprs.constant(number), exprs.not(candidate.is_eligible));
        let [is_picked, is_passed] =
            [Compare::Equal, Compare::Greater].map(|it| exprs.compare(it, pick, own));
        match rule {
            // It keeps its place in the queue while a later child runs.
            Choose::First => {
                let test = exprs.all(&[is_passed, candidate.is_ready]);
                first.push(Statement::If(test, want.clone(), Vec::new()));
            }
            // The draw that asked for the token stands.
            Choose::Random => {
                let needs = [exprs.load(claim.is_granted), candidate.is_eligible];
                first.push(Statement::If(
                    exprs.all(&needs),
                    vec![Statement::Set(picked, own)],
                    Vec::new(),
                ));
            }
            Choose::Best => {}
        }
        let test = exprs.all(&[is_picked, lacks]);
        last.push(Statement::If(test, [want, vec![chart.set(picked, 0)]].concat(), Vec::new()));
    }
    [first, last].concat()
}

/// If `wanted` claims a token: has a bot in `source` ask for it while `guard` is true, and choose afresh once it has it.
fn queue(
    chart: &mut Chart,
    source: StateIndex,
    wanted: &Candidate,
    guard: ExprId,
    choosing: StateIndex,
) {
    if chart.claim_of(wanted.state).is_some() {
        preempt(chart, source, guard, choosing);
        let gate = (Gate::Claim(wanted.state), wanted.is_eligible);
        chart.transitions.last_mut().into_iter().for_each(|added| added.gates.push(gate));
    }
}

/// `None` for a constant, which never is NaN.
fn is_not_nan(exprs: &mut Exprs, score: ExprId) -> Option<ExprId> {
    exprs.as_constant(score).is_none().then(|| exprs.compare(Compare::Equal, score, score))
}

/// Statements that leave in `picked` the number of the chosen candidate, from 1.
fn picking(
    l: &mut Lowering,
    choosing: StateIndex,
    rule: Choose,
    picked: Place,
    candidates: &[Candidate],
) -> Vec<Statement> {
    let tally = l.chart.state_cell(choosing, Fact::Scratch("tally".into()), Shape::Float);
    let exprs = &mut l.chart.exprs;
    let (none, pick) = (exprs.constant(0), exprs.load(picked));
    let is_open = exprs.compare(Compare::Equal, pick, none);
    let (tallied, zero) = (exprs.load(tally), exprs.constant(0.0));
    let mut statements = vec![Statement::Set(picked, none)];
    if rule == Choose::Random {
        let weights = candidates.iter().map(|it| exprs.select(it.may_be_picked, it.merit, zero));
        let weights: Vec<_> = weights.collect();
        let total = exprs.fold(Binary::Add, &weights);
        statements.push(Statement::Set(tally, l.random(zero, total)));
    }
    for (number, &Candidate { may_be_picked: is_eligible, merit, .. }) in (1..).zip(candidates) {
        let (mut then, exprs) = (vec![l.chart.set(picked, number)], &mut l.chart.exprs);
        // The first eligible one is taken for now, so rounding cannot leave the state without a child.
        let takes_over = match rule {
            Choose::First => None,
            Choose::Random => {
                then.push(Statement::Set(tally, exprs.binary(Binary::Subtract, tallied, merit)));
                Some(exprs.compare(Compare::AtLeast, tallied, zero))
            }
            Choose::Best => {
                then.push(Statement::Set(tally, merit));
                Some(exprs.compare(Compare::Greater, merit, tallied))
            }
        };
        let test = match takes_over {
            None => [is_open, is_eligible],
            Some(takes_over) => [is_eligible, exprs.any(&[is_open, takes_over])],
        };
        statements.push(Statement::If(exprs.all(&test), then, Vec::new()));
    }
    statements
}

fn choose_again_when_done(l: &mut Lowering, child: StateIndex, choosing: StateIndex) {
    let origin = l.chart.state(child).origin.clone();
    let leave =
        |trigger, guard| Transition::new(child, trigger, origin.clone()).when(guard).to(choosing);
    if let Some(work) = task::work(l, child) {
        let needs = [task::has_ended(&mut l.chart, work), l.chart.exprs.test(Op::Aged(child))];
        let guard = l.chart.exprs.all(&needs);
        l.chart.add_transition(leave(Trigger::Immediate, guard));
    }
    if let Some(is_complete) = completion::is_complete(l, child) {
        let is_aged = l.chart.exprs.test(Op::Aged(child));
        let done = Pattern::Event(completion::done_event(l, child));
        l.chart.add_transition(leave(Trigger::Events(vec![done]), is_aged));
        let guard = l.chart.exprs.all(&[is_complete, is_aged]);
        l.chart.add_transition(leave(Trigger::Polled, guard));
    }
}

fn choose_again_when_beaten(
    l: &mut Lowering,
    candidates: &[Candidate],
    choosing: StateIndex,
    margin: ExprId,
) {
    let chart = &mut l.chart;
    let claiming: Vec<_> =
        candidates.iter().filter(|it| chart.claim_of(it.state).is_some()).collect();
    if l.report
        .spend(&chart.state(choosing).origin, 4 * claiming.len() * candidates.len())
        .is_none()
    {
        return;
    }
    let exprs = &mut chart.exprs;
    let (worst, zero) = (exprs.constant(f32::NEG_INFINITY), exprs.constant(0.0));
    let scores: Vec<_> =
        candidates.iter().map(|it| exprs.select(it.is_eligible, it.merit, worst)).collect();
    let (best, margin) =
        (exprs.fold(Binary::Max, &scores), exprs.binary(Binary::Max, margin, zero));
    for candidate in candidates {
        let exprs = &mut chart.exprs;
        let bar = exprs.binary(Binary::Add, candidate.merit, margin);
        let mut reasons = vec![exprs.not(candidate.is_wanted)];
        reasons.extend(is_not_nan(exprs, candidate.merit).map(|test| exprs.not(test)));
        reasons.push(exprs.compare(Compare::Greater, best, bar));
        let guard = exprs.any(&reasons);
        preempt(chart, candidate.state, guard, choosing);
        for rival in claiming.iter().filter(|rival| rival.state != candidate.state) {
            let needs = [rival.is_ready, chart.exprs.compare(Compare::Greater, rival.merit, bar)];
            let guard = chart.exprs.all(&needs);
            queue(chart, candidate.state, rival, guard, choosing);
        }
    }
}

/// Under `first`, has an earlier child pre-empt each child that nothing can end, and any child once a token has come.
///
/// All drawn transitions are known by now.
pub(super) fn preempt_later_children(l: &mut Lowering) {
    let (chart, mut can_be_left) = (&l.chart, HashSet::new());
    for transition in
        chart.transitions.iter().filter(|it| it.is_drawn && !chart.choosers.is_empty())
    {
        let is_left =
            |&state: &StateIndex| transition.targets.iter().any(|&to| !chart.holds(state, to));
        can_be_left.extend(chart.lineage(transition.source).take_while(is_left));
    }
    let (choosers, has_claims) =
        (std::mem::take(&mut l.chart.choosers), !l.chart.claims.is_empty());
    for Chooser { candidates, choosing, .. } in
        choosers.iter().filter(|it| it.rule == Choose::First)
    {
        for (index, &Candidate { state, .. }) in candidates.iter().enumerate().skip(1) {
            let is_endless = !can_be_left.contains(&state) && !can_end(l, state);
            if is_endless && l.report.spend(&l.chart.state(state).origin, index / 4).is_some() {
                let earlier: Vec<_> = candidates[..index].iter().map(|it| it.is_eligible).collect();
                let guard = l.chart.exprs.any(&earlier);
                preempt(&mut l.chart, state, guard, *choosing);
            }
            for earlier in candidates[..index].iter().take_while(|_| has_claims) {
                let Some(claim) = l.chart.claim_of(earlier.state).map(|it| it.is_waiting) else {
                    continue;
                };
                if l.report.spend(&l.chart.state(state).origin, 4).is_some() {
                    let was_passed_over = (!is_endless).then(|| l.chart.exprs.load(claim));
                    let needs =
                        Vec::from_iter(was_passed_over.into_iter().chain([earlier.is_ready]));
                    let guard = l.chart.exprs.all(&needs);
                    queue(&mut l.chart, state, earlier, guard, *choosing);
                }
            }
        }
    }
    l.chart.choosers = choosers;
}

fn can_end(l: &mut Lowering, id: StateIndex) -> bool {
    let state = l.chart.state(id);
    state.task.is_some()
        || state.kind == StateKind::Final
        || tree::can_end(&l.chart, id)
        || completion::is_complete(l, id).is_some()
}

fn preempt(chart: &mut Chart, child: StateIndex, guard: ExprId, choosing: StateIndex) {
    let transition = Transition::new(child, Trigger::Polled, chart.state(child).origin.clone());
    chart.add_transition(Transition { is_patient: true, ..transition.when(guard).to(choosing) });
}
