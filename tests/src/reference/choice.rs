//! States that choose their child.

use botchart::Value;

use super::bot::Bot;
use super::chart::{Chart, Implied, Kind};
use super::evaluate::Place;
use super::functions::float;
use super::tree;

fn rule(chart: &Chart, chooser: usize) -> &str {
    chart.states[chooser].choose.as_deref().expect("a choice")
}

/// A child's keys are asked while it is not active, so their time is the parent's.
fn place(chart: &Chart, chooser: usize) -> Place<'static> {
    Place::of(chooser, chart.states[chooser].inner_scope())
}

fn merit(bot: &mut Bot, chooser: usize, child: usize) -> f32 {
    let chart = bot.chart;
    match &chart.states[child].merit {
        Some(merit) => float(bot.value(merit, place(chart, chooser))),
        None => f32::from(rule(chart, chooser) == "random"),
    }
}

pub(super) fn is_eligible(bot: &mut Bot, chooser: usize, child: usize) -> bool {
    let (chart, merit) = (bot.chart, merit(bot, chooser, child));
    !bot.states[child].rest.lasts(bot.now)
        && bot.is_met(&chart.states[child].when, place(chart, chooser))
        && if rule(chart, chooser) == "random" { merit > 0.0 } else { !merit.is_nan() }
}

/// Each with its weight or score.
pub(super) fn eligible(bot: &mut Bot, chooser: usize) -> Vec<(usize, f32)> {
    let mut children = bot.chart.states[chooser].children[1..].to_vec();
    children.retain(|&child| is_eligible(bot, chooser, child));
    children.into_iter().map(|child| (child, merit(bot, chooser, child))).collect()
}

pub(super) fn pick(bot: &mut Bot, chooser: usize) -> Option<usize> {
    let eligible = eligible(bot, chooser);
    let picked = match rule(bot.chart, chooser) {
        "first" => eligible.first(),
        "best" => eligible.iter().reduce(|best, next| if next.1 > best.1 { next } else { best }),
        _ => {
            let total = eligible.iter().map(|child| child.1).sum();
            let mut left = float(bot.draw(Value::Float(0.0), Value::Float(total)));
            let mut runs_out = |child: &&(usize, f32)| {
                left -= child.1;
                left < 0.0 || left.is_nan()
            };
            eligible.iter().find(&mut runs_out).or(eligible.last())
        }
    };
    picked.map(|child| child.0)
}

pub(super) fn is_beaten(bot: &mut Bot, chooser: usize, child: usize) -> bool {
    let (chart, rivals) = (bot.chart, eligible(bot, chooser));
    match rule(chart, chooser) {
        "first" => !can_end(chart, child) && rivals.iter().any(|rival| rival.0 < child),
        "best" => {
            let margin = chart.states[chooser].margin.as_ref();
            let margin = margin.map_or(0.1, |it| float(bot.value(it, place(chart, chooser))));
            let score = merit(bot, chooser, child);
            !bot.is_met(&chart.states[child].when, place(chart, chooser))
                || score.is_nan()
                || rivals.iter().any(|rival| rival.1 > score + margin.max(0.0))
        }
        _ => false,
    }
}

fn can_end(chart: &Chart, id: usize) -> bool {
    let state = &chart.states[id];
    let mut written = chart
        .transitions
        .iter()
        .filter(|it| matches!(it.implied, None | Some(Implied::TurnedTrue)));
    state.task.is_some()
        || state.kind == Kind::Final
        || state
            .tree
            .is_some_and(|root| [true, false].iter().any(|&it| tree::can_end(chart, root, it)))
        || chart.can_complete(id)
        || written.any(|it| {
            chart.within(it.source, id) && it.targets.iter().any(|&to| !chart.within(to, id))
        })
}
