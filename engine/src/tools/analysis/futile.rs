//! Transitions that wait for what never comes, cancels of what is never sent, choices that pick nothing, and `full` of what is no meter.

use std::collections::HashMap;

use super::{Analysis, describe};
use crate::compile::chart::{Candidate, Op, Unary};
use crate::document::model::Choose;
use crate::{Problem, Value};

/// How many unmatched cancels are compared with all ids.
const MOST_CANCELS: usize = 200;

pub(super) fn futile_parts(cx: &mut Analysis) {
    let (chart, notes) = (cx.chart, cx.notes);
    for (origin, state) in notes.vain_waits.iter().filter(|wait| notes.is_own(&wait.0)) {
        let state = chart.state(*state).label();
        let message = format!("this event never comes: `{state}` cannot complete");
        let remedy = "give it, or each of its layers, a final state; to wait for a task, tree or schedule, use `result`";
        cx.warn(origin, "no-effect", message, remedy);
    }
    for transition in cx.own_transitions().filter(|it| chart.is_end(chart.state(it.source))) {
        let what = describe(chart, transition);
        let message = format!("{what} never fires: a final child of the root finishes the bot");
        let remedy = "remove `\"kind\": \"final\"` from its state, or remove it";
        cx.warn(&transition.origin, "no-effect", message, remedy);
    }
    // Only a near miss is named, since another module of the bot may send the message.
    let own = notes.cancels.iter().filter(|cancel| notes.is_own(&cancel.0));
    for (origin, id) in own.filter(|it| !notes.message_ids.contains(&it.1)).take(MOST_CANCELS) {
        let problem = Problem::warning("no-effect", format!("no message is sent as `{id}`"))
            .remedy("name the id that follows `as` in a `send`")
            .suggest(id, &notes.message_ids);
        if problem.fix.is_some() {
            cx.report(origin, Problem { fix: None, ..problem });
        }
    }
}

pub(super) fn weightless_choices(cx: &mut Analysis) {
    let (chart, notes) = (cx.chart, cx.notes);
    let is_weightless = |child: &Candidate| {
        matches!(chart.exprs.as_constant(child.merit), Some(Value::Float(..=0.0)))
    };
    for choice in chart.choosers.iter().filter(|choice| choice.rule == Choose::Random) {
        let state = chart.state(choice.state);
        let origin = &chart.state(choice.choosing).origin;
        if notes.is_own(origin) && choice.candidates.iter().all(is_weightless) {
            let message = format!("`{}` never picks a child: no weight is above 0", state.label());
            let remedy = "raise a `weight`, or leave it out for 1";
            cx.warn(origin, "no-effect", message, remedy);
        }
    }
}

pub(super) fn full_without_meter(cx: &mut Analysis) {
    let (chart, notes) = (cx.chart, cx.notes);
    // A meter's `max` is 1 too.
    let plain = chart.variables.iter().filter(|variable| variable.max != Some(1.0));
    let plain: HashMap<_, _> = plain.map(|variable| (variable.place, variable)).collect();
    for (origin, span, number) in notes.fulls.iter().filter(|full| notes.is_own(&full.0)) {
        let read = match chart.exprs[*number].op {
            Op::Unary(Unary::ToFloat, whole) => whole,
            _ => *number,
        };
        let Op::Load(place) = chart.exprs[read].op else { continue };
        let Some(name) = plain.get(&place).map(|variable| &variable.name) else { continue };
        let message = format!("`{name}` is no meter, so it counts as full from 1 up");
        let remedy = "compare it with its limit; if it does run from 0 to 1, give it `\"max\": 1`";
        let problem = Problem::warning("not-a-meter", message).remedy(remedy);
        cx.report(origin, problem.span(span.clone()));
    }
}
