//! One tick in words, for `botchart run --explain`.

use botchart::{
    Candidate, Cause, Choice, Happening, Machine, Ranking, Standing, StateId, StateRole, Step,
    Trace, Transition, Verdict,
};
use serde_json::{Value as Json, json};

use crate::console::{plain, say};

/// Whether anything happened to the bot.
pub(crate) fn is_eventful(trace: &Trace) -> bool {
    !steps(trace).is_empty() || !trace.unhandled().is_empty()
}

pub(crate) fn print(trace: &Trace) {
    say(format!("tick {}", trace.tick));
    let unhandled =
        trace.unhandled().into_iter().map(|event| format!("nothing took the event `{event}`"));
    let verdicts = verdicts(trace).map(|(transition, verdict)| {
        format!("{}: {}", label(&trace.machine, transition), why(trace, transition, &verdict))
    });
    let choices = trace.choices().into_iter().flat_map(|choice| weighing(&trace.machine, &choice));
    let rankings = trace.rankings().into_iter().flat_map(|ranking| table(&ranking));
    let answers = trace.answers().into_iter().map(|(call, answer)| match answer {
        Some(answer) => format!("the game answered {call} with {answer}"),
        None => format!("`{call}` was not asked"),
    });
    let findings = rankings.chain(steps(trace)).chain(choices).chain(unhandled);
    for line in findings.chain(verdicts).chain(answers) {
        say(format!("  {}", plain(line)));
    }
}

pub(crate) fn as_json(trace: &Trace) -> Json {
    let describe = |(transition, verdict): (&Transition, Verdict)| {
        json!({
            "transition": label(&trace.machine, transition),
            "file": *transition.origin.file,
            "pointer": transition.origin.pointer,
            "fired": matches!(verdict, Verdict::Fired),
            "why": verdict.describe(&trace.machine),
            "because": trace.reason(transition.id),
        })
    };
    let transitions: Vec<Json> = verdicts(trace).map(describe).collect();
    let choice = |choice: Choice| {
        let path = |state| path(&trace.machine, state);
        let children = choice.children.into_iter().map(|(child, why)| (path(child), why));
        json!({ "state": path(choice.state), "picked": choice.picked.map(path), "children": Json::from_iter(children) })
    };
    let choices: Vec<Json> = trace.choices().into_iter().map(choice).collect();
    let ranking = |ranking: Ranking| {
        let candidates = ranking.candidates.iter().map(|candidate| {
            let item =
                ranking.fields.iter().zip(candidate.item.iter().map(|value| value.to_json()));
            json!({ "item": Json::from_iter(item), "why": candidate.standing.to_string() })
        });
        json!({ "query": ranking.query, "picked": ranking.picked, "candidates": Json::from_iter(candidates) })
    };
    let answers =
        trace.answers().into_iter().map(|(call, answer)| (call, answer.map(|it| it.to_json())));
    json!({
        "tick": trace.tick,
        "steps": steps(trace),
        "choices": choices,
        "unhandled": trace.unhandled(),
        "transitions": transitions,
        "queries": Json::from_iter(trace.rankings().into_iter().map(ranking)),
        "answers": Json::from_iter(answers),
    })
}

fn why(trace: &Trace, transition: &Transition, verdict: &Verdict) -> String {
    let reason = trace.reason(transition.id).map(|parts| format!(", since this was true: {parts}"));
    verdict.describe(&trace.machine) + &reason.unwrap_or_default()
}

/// What a query picked, and under it a line for each item.
fn table(ranking: &Ranking) -> Vec<String> {
    let (query, count) = (&ranking.query, ranking.candidates.len());
    let outcome =
        ranking.picked.map_or("none".into(), |index| ranking.candidates[index].item[0].to_string());
    let rows = ranking.candidates.iter().map(|candidate| {
        let fields = ranking
            .fields
            .iter()
            .zip(&candidate.item)
            .map(|(name, value)| format!("{name} {value}"));
        format!("  {}: {}", fields.collect::<Vec<_>>().join(", "), candidate.standing)
    });
    let score = |candidate: &Candidate| {
        if let Standing::Score(score) = candidate.standing { score } else { f32::NAN }
    };
    let is_beaten = |pick: usize| {
        ranking.candidates.iter().any(|it| score(it) > score(&ranking.candidates[pick]))
    };
    let kept = if ranking.picked.is_some_and(is_beaten) {
        ", which it keeps within its margin"
    } else {
        ""
    };
    [format!("the query `{query}` picked {outcome} of {count}{kept}")]
        .into_iter()
        .chain(rows)
        .collect()
}

fn path(machine: &Machine, state: StateId) -> &str {
    Some(machine.states()[state.index()].path.as_str())
        .filter(|path| !path.is_empty())
        .unwrap_or("/")
}

/// `combat/idle #1 -> shoot`: the source, the place in its list, and the targets.
pub(crate) fn label(machine: &Machine, transition: &Transition) -> String {
    let place =
        transition.origin.pointer.rsplit('/').next().and_then(|index| index.parse::<usize>().ok());
    let source = format!("{} #{}", path(machine, transition.source), place.unwrap_or(0) + 1);
    let name = |target: &StateId| match machine.states()[target.index()].name.as_str() {
        "" => "/",
        name => name,
    };
    match transition.targets.iter().map(name).collect::<Vec<_>>().join(", ") {
        targets if targets.is_empty() => format!("{source} (reaction)"),
        targets => format!("{source} -> {targets}"),
    }
}

/// The drawn transitions of the states that were active.
fn verdicts(trace: &Trace) -> impl Iterator<Item = (&Transition, Verdict)> {
    let drawn = trace.machine.transitions().iter().filter(|transition| transition.is_drawn);
    let judged = drawn.map(|transition| (transition, trace.explain(transition.id)));
    judged.filter(|(_, verdict)| !matches!(verdict, Verdict::SourceInactive))
}

/// What was picked, and under it a line for each child.
fn weighing(machine: &Machine, choice: &Choice) -> Vec<String> {
    let name = |child: StateId| &machine.states()[child.index()].name;
    let outcome = choice.picked.map_or("waits".into(), |child| format!("chose {}", name(child)));
    let children = choice.children.iter().map(|(child, why)| format!("  {}: {why}", name(*child)));
    [format!("{} {outcome}", path(machine, choice.state))].into_iter().chain(children).collect()
}

pub(crate) fn steps(trace: &Trace) -> Vec<String> {
    trace.steps.iter().filter_map(|step| describe(&trace.machine, step)).collect()
}

fn describe(machine: &Machine, step: &Step) -> Option<String> {
    let shown = |verb: &str, state: StateId| {
        (machine.states()[state.index()].role != StateRole::Hidden)
            .then(|| format!("{verb} {}", path(machine, state)))
    };
    let word = |happening: &Happening| match *happening {
        Happening::Exited(state) => shown("exit", state),
        Happening::Entered(state) => shown("enter", state),
        Happening::Fired(transition) => {
            let Transition { is_drawn, targets, source, origin, .. } =
                &machine.transitions()[transition.index()];
            let source = path(machine, *source);
            match is_drawn {
                true => targets.is_empty().then(|| format!("react in {source}")),
                false => origin
                    .pointer
                    .ends_with("/claim")
                    .then(|| format!("since {source} had no token")),
            }
        }
        _ => None,
    };
    let words: Vec<String> = step.happenings.iter().filter_map(word).collect();
    let cause = match &step.cause {
        Cause::Event(name) => format!("on `{name}`"),
        Cause::Polled => "polling".to_owned(),
        _ => "settling".to_owned(),
    };
    (!words.is_empty()).then(|| format!("{cause}: {}", words.join(", ")))
}
