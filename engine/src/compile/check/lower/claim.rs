//! A bot asks for a token where a transition or a choice would enter the state that claims it. The crowd answers after the tick.

use std::collections::BTreeMap;

use super::Lowering;
use crate::EventType;
use crate::compile::chart::{
    Bid, Chart, Claim, Compare, EventId, ExprId, Fact, Gate, Op, Pattern, Shape, StateIndex,
    Statement, Transition, Trigger,
};
use crate::compile::check::Wildcards;
use crate::document::model::Priority;

/// Gives the state's claim its cells, and has the bot hold the token from entry to exit.
pub(super) fn lower(l: &mut Lowering, state: StateIndex) {
    let Some((written, text)) = l.states[state.index()].claim else { return };
    let (token, group, argument) = (written.token, l.expr(written.group), l.expr(written.argument));
    // Each claim is compared with all others of its token.
    l.report.spend(&l.chart.state(state).origin, 16 + l.chart.claims.len());
    let chart = &mut l.chart;
    let ticket = chart.exprs.add(Op::Ticket(token, group, argument), Shape::Wide);
    let is_free = chart.exprs.test(Op::Free(token, group, argument));
    let mut cell = |part, shape| {
        let place = chart.state_cell(state, Fact::Claim(part), shape);
        chart.depends_on(place, text)
    };
    let claim = Claim {
        state,
        token,
        ticket,
        is_free,
        is_held: cell("is held", Shape::Bool),
        held_ticket: cell("held", Shape::Wide),
        is_counted: cell("is counted", Shape::Bool),
        is_waiting: cell("is waiting", Shape::Bool),
        is_granted: cell("is granted", Shape::Bool),
        wanted_ticket: cell("wanted", Shape::Wide),
        waited: cell("waited", Shape::Int),
        asked_at: cell("asked at", Shape::Wide),
        asked_by: cell("asked by", Shape::Int),
    };
    // Statements between the pick and the entry may have changed the argument.
    let [is_granted, wanted] =
        [claim.is_granted, claim.wanted_ticket].map(|it| chart.exprs.load(it));
    let (held, yes) = (chart.exprs.select(is_granted, wanted, ticket), chart.exprs.constant(true));
    chart.set_on_entry(state, claim.held_ticket, held);
    chart.set_on_entry(state, claim.is_held, yes);
    for flag in [claim.is_counted, claim.is_waiting, claim.is_granted] {
        chart.clear_on_entry(state, flag);
    }
    let release = chart.set(claim.is_held, false);
    chart.states[state.index()].exit.push(release);
    chart.claims.push(claim);
}

/// Whether the bot may enter: it has been granted the token, or holds the same one for another state.
pub(super) fn has_token(chart: &mut Chart, claim: &Claim) -> ExprId {
    let Chart { claims, tokens, exprs, .. } = chart;
    let same = claims.iter().filter(|it| tokens[it.token].digest == tokens[claim.token].digest);
    let held = same.map(|other| (other.is_held, other.held_ticket));
    let ways =
        [(claim.is_granted, claim.wanted_ticket)].into_iter().chain(held).map(|(flag, ticket)| {
            let (flag, ticket) = (exprs.load(flag), exprs.load(ticket));
            let needs = [flag, exprs.compare(Compare::Equal, ticket, claim.ticket)];
            exprs.all(&needs)
        });
    let ways: Vec<_> = ways.collect();
    exprs.any(&ways)
}

/// Joins the queue, or stays in it until the next of `think`.
pub(super) fn want(chart: &mut Chart, claim: &Claim, think: Option<usize>) -> Vec<Statement> {
    let is_waiting = chart.exprs.load(claim.is_waiting);
    let is_new = chart.exprs.not(is_waiting);
    vec![
        Statement::If(is_new, vec![chart.set(claim.waited, 0)], Vec::new()),
        chart.set(claim.is_waiting, true),
        chart.set(claim.is_granted, false),
        Statement::Set(claim.wanted_ticket, claim.ticket),
        Statement::Set(claim.asked_at, chart.exprs.add(Op::Now, Shape::Wide)),
        chart.set(claim.asked_by, think.map_or(0, |index| index as i32 + 1)),
    ]
}

/// Sends a bot that lacks a state's token to the hidden child of the parent, and from there on to the parent's default.
pub(super) fn add_waits(chart: &mut Chart) {
    for claim in chart.claims.clone() {
        let state = chart.state(claim.state);
        let Some(parent) = state.parent else { continue };
        let (waiting, origin) = (chart.state(parent).children[0], state.origin.join("claim"));
        let is_held = chart.exprs.load(claim.is_held);
        let evict = Transition::new(claim.state, Trigger::Immediate, origin).to(waiting);
        let is_evicted = chart.exprs.not(is_held);
        chart.add_transition(Transition { is_interrupt: true, ..evict.when(is_evicted) });
        if chart.choice_in(waiting).is_none() {
            chart.states[claim.state.index()].is_eligible = Some(has_token(chart, &claim));
        }
    }
    for index in 0..chart.states.len() {
        let waiting = &chart.states[index];
        let Some(parent) =
            chart.waiting_in(waiting).filter(|_| chart.choice_in(waiting.id).is_none())
        else {
            continue;
        };
        let mut targets = chart.state(parent).initial.clone();
        if targets.iter().any(|&target| chart.state(target).is_history()) {
            targets = Vec::from_iter(chart.real_children(parent).nth(1));
        }
        let onwards = Transition::new(waiting.id, Trigger::Immediate, waiting.origin.clone());
        chart.add_transition(Transition { targets, ..onwards });
    }
}

/// Gives each transition a gate and a bid for each claim on its way. The exit sets are known by now.
pub(super) fn add_bids(l: &mut Lowering) {
    if l.chart.claims.is_empty() {
        return;
    }
    let (mut deferrals, wildcards) = (Deferrals::new(), Wildcards::of(&l.chart));
    for index in 0..l.chart.transitions.len() {
        let (chart, transition) = (&l.chart, &l.chart.transitions[index]);
        let entered = transition.targets.iter().flat_map(|&target| chart.lineage(target));
        let entered = entered.filter(|state| transition.exits.contains(&state.index()));
        let named = transition.gates.iter().filter_map(|gate| match gate.0 {
            Gate::Claim(state) => Some(state),
            _ => None,
        });
        let mut claims: Vec<Claim> =
            entered.chain(named).filter_map(|it| chart.claim_of(it)).cloned().collect();
        // All machines ask for several tokens in the same order, so that no two bots wait for each other.
        claims.sort_by_key(|claim| (chart.tokens[claim.token].digest, claim.state));
        claims.dedup_by_key(|claim| claim.state);
        if claims.is_empty()
            || l.report
                .spend(&transition.origin, claims.len() * (8 + chart.claims.len() / 4))
                .is_none()
        {
            continue;
        }
        let defer = deferral(l, index, &wildcards, &mut deferrals);
        l.chart.transitions[index].gates.retain(|gate| !gate.0.is_claim());
        claims.iter().for_each(|claim| add_bid(&mut l.chart, index, claim, defer.clone()));
    }
}

fn add_bid(chart: &mut Chart, index: usize, claim: &Claim, defer: Option<Statement>) {
    let Transition { source, trigger, .. } = &chart.transitions[index];
    let think = chart.state(*source).think.filter(|_| *trigger == Trigger::Polled);
    let is_pending =
        chart.state_cell(StateIndex::ROOT, Fact::Scratch("bid is pending".into()), Shape::Bool);
    let (want, pending) = (want(chart, claim, think), chart.exprs.load(is_pending));
    let pass = [want.clone(), vec![chart.set(claim.is_granted, true)]].concat();
    let mut ask = vec![Statement::Set(is_pending, claim.is_free)];
    // An event does not wait for a token that is taken.
    match defer {
        Some(defer) => ask.push(Statement::If(pending, [want, vec![defer]].concat(), Vec::new())),
        None => ask.extend(want),
    }
    let (gate, is_granted) = (has_token(chart, claim), chart.exprs.load(claim.is_granted));
    let Chart { transitions, exprs, .. } = chart;
    let transition = &mut transitions[index];
    // The grant comes a tick after the one on which `every` is due.
    for (_, timer) in transition.gates.iter_mut().filter(|gate| gate.0 == Gate::Timer) {
        if exprs.terms([*timer]).any(|op| matches!(op, Op::Every(..))) {
            *timer = exprs.any(&[*timer, is_granted]);
        }
    }
    transition.gates.push((Gate::Claim(claim.state), gate));
    transition.bids.push(Bid { pass, ask, is_pending });
}

/// By source and event: the private event that stands for it on the next tick. A prefix means the undeclared events whose longest wildcard it is.
type Deferrals = BTreeMap<(StateIndex, Pattern), EventId>;

/// For a transition on events: what has the event come again with the answer, for it and those after it in its list.
fn deferral(
    l: &mut Lowering,
    index: usize,
    wildcards: &Wildcards,
    known: &mut Deferrals,
) -> Option<Statement> {
    let Transition { source, trigger: Trigger::Events(_), .. } = l.chart.transitions[index] else {
        return None;
    };
    let undeclared = wildcards.prefixes().cloned().map(Pattern::Prefix);
    let events: Vec<_> = (0..l.chart.events.len()).map(Pattern::Event).chain(undeclared).collect();
    l.report.spend(&l.chart.transitions[index].origin, events.len() / 4)?;
    let mut pairs = Vec::new();
    for event in events {
        if !awaits(&l.chart, &l.chart.transitions[index], &event) {
            continue;
        }
        let again = match event {
            Pattern::Event(own) if known.values().any(|&private| private == own) => own,
            _ => *known
                .entry((source, event.clone()))
                .or_insert_with(|| private_event(l, index, &event)),
        };
        pairs.extend([(event, again), (Pattern::Event(again), again)]);
    }
    Some(Statement::Defer(pairs))
}

fn awaits(chart: &Chart, transition: &Transition, event: &Pattern) -> bool {
    let Trigger::Events(patterns) = &transition.trigger else { return false };
    patterns.iter().any(|pattern| match (pattern, event) {
        (Pattern::Event(_), _) => pattern == event,
        (Pattern::Prefix(prefix), Pattern::Prefix(name)) => Pattern::covers(prefix, name),
        (Pattern::Prefix(prefix), &Pattern::Event(event)) => {
            !chart.events[event].is_private && Pattern::covers(prefix, &chart.events[event].name)
        }
    })
}

fn private_event(l: &mut Lowering, first: usize, event: &Pattern) -> EventId {
    let (private, chart) = (l.chart.events.len(), &mut l.chart);
    let Transition { source, ref origin, .. } = chart.transitions[first];
    let (name, fields, origin) = match event {
        &Pattern::Event(event) => {
            let EventType { name, fields, origin, .. } = chart.events[event].clone();
            (name, fields, origin)
        }
        Pattern::Prefix(prefix) => {
            (format!("{prefix}.*").trim_start_matches('.').into(), Vec::new(), origin.clone())
        }
    };
    let name = format!("{name}, again with the token for {}", chart.state(source).label());
    let key = l.report.intern(&name, &origin);
    chart.events.push(EventType {
        name,
        fields,
        origin,
        key,
        is_private: true,
        prelude: Vec::new(),
    });
    for field in &mut chart.fields {
        let offset = field.offsets.iter().find(|it| Pattern::Event(it.0) == *event).map(|it| it.1);
        field.offsets.extend(offset.map(|offset| (private, offset)));
    }
    // A transition that holds keeps none of the reactions after it from being asked, unless the priority is `inner`.
    let was_held_back =
        |it: &Transition| !it.targets.is_empty() || chart.priority == Priority::Inner;
    let later = chart.transitions[first..].iter().take_while(|it| it.source == source);
    let later: Vec<_> =
        later.filter(|it| was_held_back(it) && awaits(chart, it, event)).map(|it| it.id).collect();
    for id in later {
        if let Trigger::Events(patterns) = &mut chart.transitions[id.index()].trigger {
            patterns.push(Pattern::Event(private));
        }
    }
    private
}
