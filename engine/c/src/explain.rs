//! Asking why a bot did what it did.

use std::ffi::c_char;

use botchart::{
    Cause, Happening, Machine, Standing, StateId, StateRole, Trace, Transition, Verdict,
};
use serde_json::{Value, json};

use crate::bots::BotchartBot;
use crate::boundary::{
    self, BotchartCode, Outcome, answer, bad_argument, fill, guarded, lines, returning, text,
};
use crate::crowd::{BotchartCrowd, Live};

/// Chooses the one bot of the crowd whose decisions can be explained, from its next tick on. Null chooses none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_watch(
    crowd: BotchartCrowd,
    bot: *const BotchartBot,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    let bot = unsafe { bot.as_ref() }.map(|&bot| bot.into());
    guarded(|| {
        crowd.with(|mut live| {
            bot.map(|bot| live.bots.crowd().entity(bot)).transpose()?;
            live.bots.crowd_mut().watch(bot);
            Ok(())
        })
    })
}

/// Why each transition out of the watched bot's states did or did not fire in the last tick, a line for each, such as
/// `idle -> chase: this was false: range 23.4 < 20`. Its choices, its queries and the events that nothing took follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_explain(
    crowd: BotchartCrowd,
    result: *mut *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || with_trace(crowd, |trace| Ok(answer(&in_words(trace))))) }
}

/// The watched bot's last tick as JSON: its `tick`, `steps`, `transitions`, `choices`, `queries` and `unhandled` events, and the `active` states
/// and `variables` after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_trace(
    crowd: BotchartCrowd,
    result: *mut *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || with_trace(crowd, |trace| boundary::json(&as_json(trace)))) }
}

/// Lists the bots for which `guard`, such as "health < 20", is true now. A guard other than the last is compiled first, which is slow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_matching(
    crowd: BotchartCrowd,
    guard: *const c_char,
    items: *mut BotchartBot,
    capacity: usize,
    result: *mut usize,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            let guard = text(guard, "guard")?;
            let bots = crowd.with(|Live { bots, host, notes }| {
                let machine = bots.crowd().machine();
                let query = match notes.query.take() {
                    Some(last) if last.0 == guard && last.1 == *machine => last,
                    _ => (guard.to_owned(), machine.clone(), machine.query(guard)?),
                };
                Ok(bots.crowd().matching(host, &notes.query.insert(query).2)?)
            })?;
            fill(items, capacity, bots.into_iter().map(Into::into))
        })
    }
}

fn with_trace<T>(crowd: BotchartCrowd, body: impl FnOnce(&Trace) -> Outcome<T>) -> Outcome<T> {
    let unwatched = || bad_argument("no bot of the crowd is watched".into());
    crowd.with(|live| body(live.bots.crowd().trace().ok_or_else(unwatched)?))
}

fn path(machine: &Machine, state: StateId) -> &str {
    machine.find(state).map(|it| it.path.as_str()).filter(|path| !path.is_empty()).unwrap_or("/")
}

fn is_shown(machine: &Machine, state: StateId) -> bool {
    machine.find(state).is_some_and(|state| state.role != StateRole::Hidden)
}

fn arrow(machine: &Machine, transition: &Transition) -> String {
    let targets: Vec<_> = transition.targets.iter().map(|&it| path(machine, it)).collect();
    let source = path(machine, transition.source);
    if targets.is_empty() {
        source.to_owned()
    } else {
        format!("{source} -> {}", targets.join(", "))
    }
}

fn verdicts(trace: &Trace) -> impl Iterator<Item = (&Transition, Verdict)> {
    let drawn = trace.machine.transitions().iter().filter(|transition| transition.is_drawn);
    drawn.map(|it| (it, trace.explain(it.id))).filter(|it| it.1 != Verdict::SourceInactive)
}

fn in_words(trace: &Trace) -> String {
    let machine = &trace.machine;
    let mut all: Vec<_> = verdicts(trace)
        .map(|(it, verdict)| format!("{}: {}", arrow(machine, it), verdict.describe(machine)))
        .collect();
    for choice in trace.choices() {
        all.extend(choice.children.iter().map(|(child, standing)| {
            let outcome = if choice.picked == Some(*child) { "chosen" } else { "not chosen" };
            format!("{}: {outcome}: {standing}", path(machine, *child))
        }));
    }
    for ranking in trace.rankings() {
        all.extend(ranking.candidates.iter().enumerate().map(|(index, candidate)| {
            let item: Vec<_> = candidate.item.iter().map(ToString::to_string).collect();
            let outcome = if ranking.picked == Some(index) { "picked" } else { "not picked" };
            format!("{} ({}): {outcome}: {}", ranking.query, item.join(", "), candidate.standing)
        }));
    }
    all.extend(trace.unhandled().iter().map(|event| format!("nothing took the event `{event}`")));
    lines(all)
}

fn as_json(trace: &Trace) -> Value {
    let machine = &trace.machine;
    let happening = |happening: &Happening| match *happening {
        Happening::Entered(it) if is_shown(machine, it) => {
            Some(json!({ "entered": path(machine, it) }))
        }
        Happening::Exited(it) if is_shown(machine, it) => {
            Some(json!({ "exited": path(machine, it) }))
        }
        Happening::Fired(it) => {
            let drawn = machine.find_transition(it).filter(|transition| transition.is_drawn)?;
            Some(json!({ "fired": arrow(machine, drawn) }))
        }
        _ => None,
    };
    let steps = trace.steps.iter().map(|step| {
        let event = if let Cause::Event(name) = &step.cause { Some(name) } else { None };
        let happenings: Value = step.happenings.iter().filter_map(happening).collect();
        json!({ "event": event, "happenings": happenings })
    });
    let transitions = verdicts(trace).map(|(it, verdict)| {
        json!({
            "transition": arrow(machine, it), "file": &*it.origin.file, "pointer": it.origin.pointer,
            "fired": verdict == Verdict::Fired, "guard": trace.guard(it.id), "why": verdict.describe(machine),
        })
    });
    let choices = trace.choices().into_iter().map(|choice| {
        let children = choice.children.into_iter().map(|it| (path(machine, it.0), it.1));
        json!({
            "state": path(machine, choice.state),
            "picked": choice.picked.map(|picked| path(machine, picked)),
            "children": children.collect::<Value>(),
        })
    });
    let queries = trace.rankings().into_iter().map(|ranking| {
        let items = ranking.candidates.iter().map(|candidate| {
            let values = candidate.item.iter().map(|value| value.to_json());
            let item: Value = ranking.fields.iter().cloned().zip(values).collect();
            match &candidate.standing {
                Standing::Score(score) => json!({ "item": item, "score": score }),
                Standing::Failed(test) => json!({ "item": item, "failed": test }),
            }
        });
        json!({ "query": ranking.query, "picked": ranking.picked, "items": items.collect::<Value>() })
    });
    let active = trace.active().into_iter().filter(|&state| is_shown(machine, state));
    let variables = trace.variables().into_iter().map(|it| (it.0.name.as_str(), it.1.to_json()));
    json!({
        "tick": trace.tick,
        "steps": steps.collect::<Value>(),
        "transitions": transitions.collect::<Value>(),
        "choices": choices.collect::<Value>(),
        "queries": queries.collect::<Value>(),
        "unhandled": trace.unhandled(),
        "active": active.map(|state| path(machine, state)).collect::<Value>(),
        "variables": variables.collect::<Value>(),
    })
}
