//! What a running bot did, in words. Entities go by the game's names where `live` has them.

use super::Live;
use botchart::{Choice, Delivery, Ending, Entity, StateId, Value};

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

fn state(id: StateId, live: &Live) -> String {
    let name = live.machine.find(id).map_or("?", |state| &state.name);
    if name.is_empty() { "the root".to_owned() } else { format!("`{name}`") }
}
