//! What a running bot did, in words. Entities go by the game's names where `live` has them.

use super::Live;
use botchart::debug::Queue;
use botchart::syntax::{TokenKind, tokens};
use botchart::{Choice, Delivery, Ending, Entity, StateId, Value, Verdict};

/// How many bots a sentence names.
const MAX_NAMED: usize = 8;

pub(crate) fn value(value: Value, live: Option<&Live>) -> String {
    match value {
        Value::Float(number) => format!("{number:.2}"),
        Value::Vec3([x, y, z]) => format!("{x:.2}, {y:.2}, {z:.2}"),
        Value::Text(text) => text.to_string(),
        Value::Entity(entity) if let Some(name) = live.and_then(|it| it.names.get(&entity)) => {
            name.clone()
        }
        other => other.to_string(),
    }
}

pub(crate) fn call(name: &str, args: &[Value], live: Option<&Live>) -> String {
    let args: Vec<String> = args.iter().map(|arg| value(*arg, live)).collect();
    format!("{name}({})", args.join(", "))
}

pub(crate) fn event(event: &Delivery, live: Option<&Live>) -> String {
    let fields = event.fields.iter().map(|(name, field)| format!("{name} {}", value(*field, live)));
    let fields = fields.reduce(|text, field| text + ", " + &field);
    let sender = (event.sender != Entity::NONE).then(|| value(event.sender.into(), live));
    event.name.to_string()
        + &fields.map_or(String::new(), |fields| format!(" ({fields})"))
        + &sender.map_or(String::new(), |sender| format!(" from {sender}"))
}

/// A line for the pick, and one for each child that was weighed.
pub(crate) fn choice(choice: &Choice, live: &Live) -> String {
    let outcome = match choice.picked {
        Some(picked) => format!("picked {}", state(picked, live)),
        None => "waits, since no child is eligible".to_owned(),
    };
    let children = choice.children.iter().map(|(child, standing)| {
        format!("\n  {}: {}", state(*child, live), live.with_names(standing))
    });
    format!("{} {outcome}{}", state(choice.state, live), children.collect::<String>())
}

/// The watched bot's place among those that wait for a token, such as `2nd of 3 in the queue`.
pub(crate) fn place(queue: &Queue, live: &Live) -> Option<String> {
    let place = queue.waiting.iter().position(|it| Some(*it) == live.entity)? + 1;
    let ending = match (place % 100, place % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    Some(format!("{place}{ending} of {} in the queue", queue.waiting.len()))
}

/// A token's count, its holders and those who wait.
pub(crate) fn queue(queue: &Queue, live: &Live) -> String {
    let list = |words: &str, bots: &[Entity]| {
        let names = bots.iter().take(MAX_NAMED).map(|it| value((*it).into(), Some(live)));
        let rest = bots.len().checked_sub(MAX_NAMED).filter(|rest| *rest > 0);
        let rest = rest.map_or(String::new(), |rest| format!(" and {rest} more"));
        let names = names.reduce(|text, name| text + ", " + &name);
        names.map_or(String::new(), |names| format!(" {words} {names}{rest}."))
    };
    let (holders, waiting) = (list("Held by", &queue.holders), list("Waiting:", &queue.waiting));
    format!("{} at once.{holders}{waiting}", queue.count)
}

/// Why a transition fired or did not. One that waits for a token also has the count, and the bot's place.
pub(crate) fn verdict(verdict: &Verdict, live: &Live) -> String {
    let text = rounded(&verdict.describe(&live.machine));
    let Verdict::NoToken { token, .. } = verdict else { return text };
    let mut queues = live.queues.iter().filter(|it| token.split('(').next() == Some(&it.token));
    match queues.find_map(|it| Some((it.count, place(it, live)?))) {
        Some((count, place)) => format!("{text} ({count} at once; {place})"),
        None => text,
    }
}

/// A reason with its numbers cut to two decimals. It stays as it is if that would make two of them look equal, or one look like zero.
pub(crate) fn rounded(text: &str) -> String {
    let numbers = tokens(text).into_iter().filter(|token| token.kind == TokenKind::Number);
    let numbers =
        numbers.filter_map(|it| Some((it.span.clone(), text[it.span].parse::<f64>().ok()?)));
    let numbers: Vec<_> = numbers.collect();
    let short = |number: f64| (number * 100.0).round() / 100.0;
    let mut rounded = text.to_owned();
    for (span, number) in numbers.iter().rev().filter(|it| short(it.1) != it.1) {
        let mut others = numbers.iter().map(|it| it.1).chain([0.0]);
        if others.any(|other| other != *number && short(other) == short(*number)) {
            return text.to_owned();
        }
        rounded.replace_range(span.clone(), &short(*number).to_string());
    }
    rounded
}

/// Why a node was left.
pub(crate) fn ending(ending: Ending, live: &Live) -> String {
    match ending {
        Ending::Succeeded => "it succeeded".to_owned(),
        Ending::Failed => "it failed".to_owned(),
        Ending::Interrupted { by } => format!("it was interrupted by {}", state(by, live)),
        Ending::Abandoned { by: Some(by) } if let Some(by) = live.machine.find_transition(by) => {
            let target = by.targets.first().map(|it| format!(" to {}", state(*it, live)));
            format!(
                "the transition from {}{} left it",
                state(by.source, live),
                target.unwrap_or_default()
            )
        }
        _ => "its tree was left".to_owned(),
    }
}

pub(crate) fn state(id: StateId, live: &Live) -> String {
    let name = live.machine.find(id).map_or("?", |state| &state.name);
    if name.is_empty() { "the root".to_owned() } else { format!("`{name}`") }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_reason_is_rounded_only_where_it_stays_true() {
        assert_eq!(
            super::rounded("this was false: d2 17.726059 < 3"),
            "this was false: d2 17.73 < 3"
        );
        for close in ["range 3.001 < 3", "speed 0.001 == other"] {
            assert_eq!(super::rounded(close), close);
        }
    }
}
