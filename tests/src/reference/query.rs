//! Queries and curves.

use std::collections::BTreeMap;

use botchart::Value;

use super::bot::Bot;
use super::chart::Query;
use super::evaluate::Place;
use super::functions::float;
use super::time::passes_multiple;
use crate::game;

pub(super) type Item = BTreeMap<&'static str, Value>;

/// What a bot remembers of a query, beside the fields of its pick, which are variables.
#[derive(Default)]
pub(super) struct Asked {
    pub(super) count: i32,
    every: Option<u64>,
}

/// The queries of a state in their order, each with its place.
fn of_state<'c>(
    bot: &Bot<'c>,
    state: usize,
) -> impl Iterator<Item = (&'c Query, Place<'static>)> + use<'c> {
    let parts = bot.chart.states[state].parts.iter();
    parts.flat_map(move |part| {
        part.queries.iter().map(move |query| (query, Place::of(state, part.scope)))
    })
}

pub(super) fn enter(bot: &mut Bot, state: usize) {
    of_state(bot, state).for_each(|(query, place)| ask(bot, query, place, true));
}

pub(super) fn start_timers(bot: &mut Bot, state: usize) {
    for (query, place) in of_state(bot, state) {
        let every = query.every.as_ref().map(|every| bot.duration(every, place));
        bot.queries.entry(query.name.clone()).or_default().every = every;
    }
}

pub(super) fn think(bot: &mut Bot, state: usize) {
    let time = bot.time_in(state);
    let before = time.saturating_sub(bot.look_back(state));
    for (query, place) in of_state(bot, state) {
        if bot.queries[&query.name].every.is_none_or(|every| passes_multiple(before, time, every)) {
            ask(bot, query, place, false);
        }
    }
}

fn ask(bot: &mut Bot, query: &Query, place: Place, is_afresh: bool) {
    let [Value::Int(n)] = bot.values(query.from.call().1, place)[..] else {
        panic!("not `things`")
    };
    let mut eligible: Vec<(Item, f32)> = Vec::new();
    for (id, worth, at, ok) in game::things(bot.entity, bot.game_tick, n) {
        bot.item =
            game::THING.into_iter().zip([id.into(), worth.into(), at.into(), ok.into()]).collect();
        let score = query.score.as_ref().map_or(0.0, |score| float(bot.value(score, place)));
        if bot.is_met(&query.filter, place) && !score.is_nan() {
            eligible.push((bot.item.clone(), score));
        }
    }
    let margin = query.margin.as_ref().map_or(0.0, |margin| float(bot.value(margin, place)));
    let (variable, id) =
        (|field: &str| format!("{}.{field}", query.name), query.fields[0].as_str());
    let asked = bot.queries.entry(query.name.clone()).or_default();
    let had_pick = std::mem::replace(&mut asked.count, eligible.len() as i32) > 0 && !is_afresh;
    let best = eligible.iter().reduce(|best, next| if next.1 > best.1 { next } else { best });
    let old = eligible.iter().find(|it| had_pick && it.0[id] == bot.variables[&variable(id)]);
    let stays = old.filter(|old| !best.is_some_and(|best| best.1 > old.1 + margin));
    for field in &query.fields {
        let name = variable(field);
        bot.store(
            &name,
            stays.or(best).map_or(bot.chart.defaults[&name], |pick| pick.0[field.as_str()]),
        );
    }
}

pub(super) fn curve(points: &[[f32; 2]], x: f32) -> f32 {
    let left = points.iter().rfind(|point| point[0] <= x);
    match (left, points.iter().find(|point| point[0] > x)) {
        (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * ((x - x0) / (x1 - x0)),
        (Some([_, y]), None) | (None, Some([_, y])) => *y,
        (None, None) => f32::NAN,
    }
}
