//! All that can be seen of bots from outside, tick by tick.

use std::collections::BTreeMap;

use botchart::Value;
use serde_json::Value as Json;

use super::{Life, Plan};
use crate::game::Call;
use crate::generate::MAIN;
use crate::reference::{Bot, Chart, World};

/// For each entity, a view after its spawn and after each of its ticks.
pub type Transcript = BTreeMap<u64, Vec<View>>;

/// One bot at one moment.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// The paths of its innermost active states.
    pub leaves: Vec<String>,
    /// Its variables, ordered by name.
    pub variables: Vec<(String, Value)>,
    /// Its calls to the game since the last view.
    pub calls: Vec<Call>,
    /// Whether it ran into a limit.
    pub faulted: bool,
    /// The rules that it has just broken.
    pub broken: Vec<String>,
}

/// Plays the followed bots on the reference. The transcript ends where a bot runs into the limit on steps.
pub fn play_reference(files: &Json, plan: &Plan) -> Transcript {
    let (chart, lives) = (Chart::new(files, MAIN), plan.around_followed());
    let (mut world, mut transcript) = (World::new(&chart, plan.seed), Transcript::new());
    let is_declared = |(name, _): &(&str, Value)| chart.declares(name);
    let mut record = |entity: u64, bot: &mut Bot| {
        let view = match bot.overran() {
            // The manual does not say on which step exactly the bot stops.
            true => View { faulted: true, ..View::default() },
            false => View {
                leaves: bot.leaves(),
                variables: bot.variables().clone().into_iter().collect(),
                calls: bot.take_calls(),
                faulted: false,
                broken: std::mem::take(&mut bot.broken),
            },
        };
        if plan.followed.iter().any(|life| life.entity == entity) {
            transcript.entry(entity).or_default().push(view);
        }
    };
    for tick in 0..plan.ticks {
        lives.iter().filter(|life| life.dies == tick).for_each(|life| world.remove(life.entity));
        for &Life { entity, .. } in lives.iter().filter(|life| life.born == tick) {
            let values: Vec<_> =
                plan.spawn_values(entity).into_iter().filter(is_declared).collect();
            record(entity, world.spawn(entity, &values, tick));
        }
        if world.bots.values().any(Bot::overran) {
            break;
        }
        for (&entity, bot) in &mut world.bots {
            let (inputs, events) = plan.orders(entity, tick);
            inputs.into_iter().filter(is_declared).for_each(|(name, value)| bot.set(name, value));
            events.into_iter().for_each(|event| bot.send(event));
            bot.time_scale = plan.time_scale(entity, tick);
        }
        world.tick(plan.dt(tick), tick);
        world.bots.iter_mut().for_each(|(&entity, bot)| record(entity, bot));
        if world.bots.values().any(Bot::overran) {
            break;
        }
    }
    transcript
}

/// Names the first difference between two transcripts, as far as `expected` goes.
pub fn compare(expected: &Transcript, found: &Transcript, what: &str) -> Result<(), String> {
    for (entity, views) in expected {
        for (moment, view) in views.iter().enumerate() {
            let other = found.get(entity).and_then(|views| views.get(moment));
            if let Some(difference) =
                other.map_or(Some("the bot is missing".into()), |other| differ(view, other))
            {
                let before = moment.checked_sub(1).map(|before| &views[before].leaves);
                return Err(format!(
                    "{what}: entity {entity}, {moment} ticks after its spawn, coming from {before:?}: {difference}"
                ));
            }
        }
    }
    Ok(())
}

fn differ(expected: &View, found: &View) -> Option<String> {
    // Text tells apart all floats but the NaNs, whose bits nothing promises.
    let is_same = |a: &Value, b: &Value| a == b || format!("{a:?}") == format!("{b:?}");
    let mut variables = expected.variables.iter().zip(&found.variables);
    if expected.faulted != found.faulted {
        Some(format!("expected a fault: {}, found one: {}", expected.faulted, found.faulted))
    } else if expected.faulted && expected.variables.is_empty() {
        None
    } else if expected.leaves != found.leaves {
        Some(format!("expected {:?}, found {:?}", expected.leaves, found.leaves))
    } else if expected.calls != found.calls {
        Some(format!("expected {:?}, found {:?}", expected.calls, found.calls))
    } else if expected.broken != found.broken {
        Some(format!("expected to break {:?}, found {:?}", expected.broken, found.broken))
    } else if expected.variables.len() != found.variables.len() {
        Some(format!("expected {:?}, found {:?}", expected.variables, found.variables))
    } else {
        let (expected, found) = variables.find(|(a, b)| a.0 != b.0 || !is_same(&a.1, &b.1))?;
        Some(format!("expected {expected:?}, found {found:?}"))
    }
}
