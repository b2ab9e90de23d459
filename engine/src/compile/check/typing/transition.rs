//! Types transitions, and the interrupts of schedules.

use super::expression::Context;
use super::lookup::placed;
use super::statement::statements;
use super::{Awaited, Checker, Transition, cooling};
use crate::Origin;
use crate::base::digest::mix_text;
use crate::compile::chart::{self, EventId, Pattern, StateIndex, Trigger};
use crate::compile::check::emit::compact;
use crate::compile::check::resolve::Part;
use crate::document::model::{self, Names, Position};

const DONE: &str = "done.state.";

pub(super) fn transition<'a>(
    checker: &mut Checker<'_, 'a>,
    source: StateIndex,
    scope: usize,
    model: &'a model::Transition,
    at: Origin,
) -> Option<Transition<'a>> {
    use model::Transition as Keys;
    checker.typer.report.spend(&at, 2)?;
    checker.typer.report.check_keys(model, Position::default(), &at);
    checker.check_allow(&model.allow, &at);
    let is_immediate = model.immediate || model.result.is_some();
    let trigger = if is_immediate { Trigger::Immediate } else { Trigger::Polled };
    let mut bare = chart::Transition::new(source, trigger, Origin::default());
    (bare.reenter, bare.is_interrupt) = (model.reenter, model.interrupt);
    bare.wording = wording(model);
    bare.guard_digest = mix_text(0, model.when.as_deref().unwrap_or_default());

    let plain = Context::guard(scope, source, &at);
    let (events, declared) =
        model.on.as_ref().map(|on| events(checker, scope, source, on, &at)).unzip();
    let cx = Context { events: declared.as_deref(), ..plain };
    if let Some(names) = &model.to {
        let targets = checker.typer.lookup().targets(scope, source, names, &at.join("to"));
        bare.targets = targets.unwrap_or_default();
    }
    if let Some(path) = &model.inside {
        bare.inside = domain(checker, scope, &bare, path, &at.join("inside"));
    }
    let guard = model.when.as_ref().and_then(|text| checker.guard(cx, &Keys::when, text));
    let has_work = checker.states[source.index()].work.is_some();
    if model.result.is_some() && !has_work {
        let message = "this state has no work to give a result";
        let remedy = "give it a `task`, `tree` or `schedule`";
        checker.typer.report.error(&at.join("result"), "misuse", message, remedy);
    }
    let after = checker.seconds(plain, &Keys::after, &model.after);
    let every = checker.seconds(plain, &Keys::every, &model.every);
    let sustained = guard.and_then(|_| checker.seconds(plain, &Keys::sustained, &model.sustained));
    let cooldown = checker.seconds(cx, &Keys::cooldown, &model.cooldown);
    cooling(&checker.resolved.chart, &bare).for_each(|(state, _)| checker.cooldown(state));
    let statements = statements(&mut checker.typer, cx, "do", &model.statements);
    let (bare, result) = (chart::Transition { origin: at, ..bare }, model.result);
    Some(Transition { bare, events, guard, result, after, every, sustained, cooldown, statements })
}

/// What the `on` of the object at `at` matches, and the declared events among that.
fn events(
    checker: &mut Checker,
    scope: usize,
    source: StateIndex,
    names: &Names,
    at: &Origin,
) -> (Vec<Awaited>, Vec<EventId>) {
    let (chart, at, mut lookup) = (&checker.resolved.chart, at.join("on"), checker.typer.lookup());
    let (names, mut awaited, mut events) = (placed(names, &at), Vec::new(), Vec::new());
    if names.is_empty() {
        let remedy = "name one, or remove the key";
        lookup.report.error(&at, "misuse", "this list names no event", remedy);
    }
    for (name, at) in names {
        let is_declared = chart.event(name).is_some();
        let prefix = if name == "*" { Some("") } else { name.strip_suffix(".*") };
        if let Some(prefix) = prefix.filter(|_| !is_declared) {
            let is_covered = |&event: &EventId| Pattern::covers(prefix, &chart.events[event].name);
            events.extend((0..chart.events.len()).filter(is_covered));
            awaited.push(Awaited::Pattern(Pattern::Prefix(prefix.to_owned())));
            lookup.report.spend(&at, chart.events.len() / 4);
            continue;
        }
        let is_state = |path: &&str| checker.resolved.find_state(scope, source, path).is_ok();
        let path = name.strip_prefix(DONE).filter(|path| !is_declared || is_state(path));
        if let Some(path) = path
            && let Some(state) = lookup.state(scope, source, path, &at, DONE.len()..name.len())
        {
            awaited.push(Awaited::Done(state, (!is_declared).then(|| at.clone())));
        }
        if (is_declared || path.is_none())
            && let Some(event) = lookup.event(name, &at, 0..name.len())
        {
            awaited.push(Awaited::Pattern(Pattern::Event(event)));
            events.push(event);
        }
    }
    events.sort_unstable();
    events.dedup();
    (awaited, events)
}

/// The state that `inside` names.
fn domain(
    checker: &mut Checker,
    scope: usize,
    transition: &chart::Transition,
    path: &str,
    at: &Origin,
) -> Option<StateIndex> {
    let domain = checker.typer.lookup().state(scope, transition.source, path, at, 0..path.len())?;
    let mut ends = transition.targets.iter().chain([&transition.source]);
    if ends.all(|&state| checker.resolved.chart.holds(domain, state)) {
        return Some(domain);
    }
    let message = format!("`{path}` does not hold the source and the targets");
    checker.typer.report.fail(at, "misuse", message, "name a state around them")
}

/// An interrupt has the state's parent choose afresh, or else restarts the state.
pub(super) fn interrupts<'a>(checker: &mut Checker<'_, 'a>, id: StateIndex, part: &Part<'a>) {
    let (Some(schedule), chart) = (&part.model.schedule, &checker.resolved.chart) else { return };
    let chooses = |&it: &StateIndex| {
        checker.resolved.parts(it).last().is_some_and(|it| it.model.choose.is_some())
    };
    let target =
        chart.state(id).parent.filter(chooses).map_or(id, |it| chart.state(it).children[0]);
    for (model, at) in part.origin.join("schedule").items("interrupts", &schedule.interrupts) {
        checker.typer.report.check_keys(model, Position::default(), &at);
        checker.check_allow(&model.allow, &at);
        let (events, declared) =
            model.on.as_ref().map(|on| events(checker, part.scope, id, on, &at)).unzip();
        let cx = Context { events: declared.as_deref(), ..Context::guard(part.scope, id, &at) };
        let guard =
            model.when.as_ref().and_then(|text| checker.guard(cx, &model::Interrupt::when, text));
        let mut bare = chart::Transition::new(id, Trigger::Polled, at).to(target);
        bare.wording.extend(model.on.as_ref().map(|on| ("on", on.joined())));
        bare.wording.extend(model.when.as_ref().map(|when| ("until", compact(when))));
        if events.is_some() || guard.is_some() {
            let interrupt = Transition { events, guard, ..Transition::new(bare) };
            checker.states[id.index()].interrupts.push(interrupt);
        }
    }
}

/// What a transition says, by which a reload knows it. Empty if it can have nothing to remember.
fn wording(model: &model::Transition) -> Vec<(&'static str, String)> {
    let timers = [
        ("after", &model.after),
        ("every", &model.every),
        ("for", &model.sustained),
        ("cooldown", &model.cooldown),
    ];
    let mut words = Vec::new();
    if model.on.is_none() && model.result.is_none() && timers.iter().all(|it| it.1.is_none()) {
        return words;
    }
    words.extend(model.on.as_ref().map(|on| ("on", on.joined())));
    words.extend(model.to.as_ref().map(|to| ("to", to.joined())));
    words.extend(model.result.map(|result| ("result", format!("{result:?}"))));
    if !model.statements.is_empty() {
        words.extend(
            Some(("do", compact(&model.statements.join(";")))).filter(|it| !it.1.is_empty()),
        );
    }
    words.extend(model.when.as_ref().map(|when| ("when", compact(when))));
    for (key, seconds) in timers {
        words.extend(seconds.as_ref().map(|seconds| (key, compact(&seconds.0))));
    }
    words
}
