//! Decides one goal: by searches of several precisions, and by play, each in turn and cheapest first.

use super::budget::Budget;
use super::concrete::{Director, Sight, Wanderer, follow, shrink, steps_to_play};
use super::goal::{Goal, Rules};
use super::symbolic::{Explorer, Focus, Model, Precision, Progress};
use crate::script::Line;

/// The share of all steps that each search gets in each round, in thousandths.
const ROUNDS: [usize; 4] = [4, 25, 100, 400];
/// After so many ways that could not be played, a search is given up.
const MISSES: usize = 8;
const PRECISIONS: [Precision; 3] = [Precision::Rough, Precision::Exact(2), Precision::Merged];

pub(super) enum Outcome {
    /// The first line only spawns.
    Reached(Vec<Line>),
    Impossible,
    /// With why, and what was covered.
    Unknown(String),
}

struct Pass<'m> {
    explorer: Explorer<'m>,
    precision: Precision,
    misses: usize,
    /// Why it has ended, once it has.
    doubt: Option<&'static str>,
}

/// Whether a real bot can be seen to do `sight`, which `goal` stands for. `model` is that of the goal.
pub(super) fn decide(
    director: &Director,
    model: &Model,
    (goal, rules): (&Goal, Rules),
    sight: Sight,
    budget: &mut Budget,
) -> Outcome {
    let (total, chart) = (budget.left(), director.machine.chart());
    let focused =
        [Focus::Narrow, Focus::Wide].map(|focus| Model::focused(chart, goal, rules, focus));
    let pass = |model, precision, fuel| Pass {
        explorer: Explorer::new(model, precision, fuel),
        precision,
        misses: 0,
        doubt: None,
    };
    let mut passes = Vec::from(PRECISIONS.map(|precision| pass(model, precision, total / 8)));
    passes.splice(
        0..0,
        focused
            .iter()
            .flatten()
            .flat_map(|model| PRECISIONS.map(|precision| pass(model, precision, total / 40))),
    );
    let (exact, mut wanderer, mut outcome) =
        (passes.len() - 2, Wanderer::new(director, model), None);
    for share in ROUNDS.map(|share| total / 1000 * share) {
        // Numbers that were cut off may be why the exact search has gone astray.
        if let Pass { precision: Precision::Exact(times @ ..100), doubt: Some(_), .. } =
            passes[exact]
        {
            passes[exact] = pass(model, Precision::Exact(times * 16), total / 8);
        }
        // While a coarser search is unfinished, a finer one is unlikely to finish, and gets less.
        let mut steps = share;
        for pass in passes.iter_mut().filter(|pass| pass.doubt.is_none()) {
            outcome = outcome.or_else(|| pass.run(director, model, sight, steps, budget));
            if pass.doubt.is_none() {
                steps = (steps / 2).max(share / 4);
            }
        }
        outcome = outcome.or_else(|| {
            budget
                .within(share / 2, |budget| wanderer.run(budget, |seen| *seen == sight))
                .map(Outcome::Reached)
        });
    }
    match outcome {
        Some(Outcome::Reached(lines)) => Outcome::Reached(
            budget.besides(total / 8, |budget| shrink(director, lines, sight, budget)),
        ),
        Some(outcome) => outcome,
        None => {
            let ((done, left), why) = (
                passes[exact].explorer.extent(),
                passes[exact].doubt.unwrap_or("it ran out of steps"),
            );
            let ticks = wanderer.ticks;
            Outcome::Unknown(format!(
                "{why}. Situations searched: {done}; left open: {left}; ticks played at random: {ticks}"
            ))
        }
    }
}

/// Whether the goal of `model` is sure never to be reached.
pub(super) fn is_impossible(model: &Model, budget: &mut Budget) -> bool {
    let steps = budget.left() / PRECISIONS.len();
    PRECISIONS.into_iter().any(|precision| {
        matches!(
            budget.within(steps, |budget| Explorer::new(model, precision, steps).run(budget)),
            Progress::Exhausted
        )
    })
}

impl Pass<'_> {
    fn run(
        &mut self,
        director: &Director,
        model: &Model,
        sight: Sight,
        steps: usize,
        budget: &mut Budget,
    ) -> Option<Outcome> {
        let end = budget.spent + steps;
        while self.doubt.is_none() && budget.spent < end && budget.left() > 0 {
            match budget.within(end - budget.spent, |budget| self.explorer.run(budget)) {
                Progress::Exhausted => return Some(Outcome::Impossible),
                Progress::Paused => break,
                Progress::Doubtful(doubt) => self.doubt = Some(doubt),
                Progress::Found(witness) => {
                    // The first way is the likeliest to be real, and chance may have to be tried many times for it.
                    let share = if self.misses == 0 { budget.left() / 40 } else { steps / 8 };
                    let share = share + 2 * steps_to_play(director, &witness);
                    if let Some(lines) = budget
                        .within(share, |budget| follow(director, model, &witness, sight, budget))
                    {
                        return Some(Outcome::Reached(lines));
                    }
                    self.misses += 1;
                    self.doubt =
                        (self.misses == MISSES).then_some("it found ways that it could not play");
                }
            }
        }
        None
    }
}
