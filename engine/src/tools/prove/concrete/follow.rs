//! Plays a way that the symbolic search has found. Where the real bot is late, the game holds still and waits for it.

use super::super::budget::Budget;
use super::super::symbolic::{Model, Step, Witness};
use super::take::{Director, Sight, Take};
use crate::compile::chart::{Op, StateIndex};
use crate::script::{Ending, Line};

/// How many entities are tried for their think phases. Any run of them is spread evenly.
const PHASES: u64 = 24;
/// The ticks for which most attempts wait at a step.
const SHORT_WAIT: u32 = 12;

/// A way of more ticks than this is not played to its end.
const LONGEST: usize = 500_000;

/// How one attempt is played.
#[derive(Clone, Copy)]
struct Manner {
    /// The ticks for which it waits at a step, at most.
    patience: u32,
    /// Whether the step's events and endings come again meanwhile, as a counter may need.
    insists: bool,
}

/// Lines on which a real bot is seen to do `sight`.
pub(crate) fn follow(
    director: &Director,
    model: &Model,
    witness: &Witness,
    sight: Sight,
    budget: &mut Budget,
) -> Option<Vec<Line>> {
    let has_phases =
        model.chart().thinks.iter().any(|think| think.formula.is_some() || think.interval > 0);
    let (phases, draws) = (
        if has_phases { PHASES } else { 1 },
        witness.draws() || model.ops().any(|op| matches!(op, Op::Effort { .. })),
    );
    let stream = budget.within(budget.left() / 2, |budget| witness.stream(budget));
    let patient = |insists| Manner { patience: u32::MAX, insists };
    let hasty = Manner { patience: SHORT_WAIT, insists: false };
    let mut plans: Vec<Vec<Step>> = Vec::new();
    // Each attempt is an entity, where its stream starts, a manner, and which share of the steps that are left it may take.
    let first =
        [(0, stream, hasty, 4), (0, stream, patient(true), 3), (0, stream, patient(false), 3)];
    let other_phases = (1..phases).map(|entity| (entity, stream, hasty, 4));
    let other_streams = (0..)
        .take_while(|_| draws)
        .map(|it| (it % phases, it, if it % 16 == 5 { patient(it % 32 == 5) } else { hasty }, 16));
    for (entity, start, manner, share) in first.into_iter().chain(other_phases).chain(other_streams)
    {
        if budget.left() == 0 {
            break;
        } else if plans.len() as u64 == entity {
            plans.push(witness.steps(model, entity, stream, budget));
        }
        let (steps, mut actor) = (
            &plans[entity as usize],
            Actor { director, model, sight: Some(sight), lines: Vec::new() },
        );
        if budget
            .within(budget.left() / share + steps_to_play(director, witness), |budget| {
                actor.act(steps, (entity, start), manner, budget)
            })
            .is_some()
        {
            return Some(actor.lines);
        }
    }
    None
}

/// What playing it once costs, if the bot is never late.
pub(crate) fn steps_to_play(director: &Director, witness: &Witness) -> usize {
    2 * witness.ticks().min(LONGEST) * director.steps_of_tick
}

/// Lines on which a real bot goes the very way of the witness, tick for tick.
pub(crate) fn follow_exactly(
    director: &Director,
    model: &Model,
    witness: &Witness,
    budget: &mut Budget,
) -> Option<Vec<Line>> {
    let stream = budget.within(budget.left() / 2, |budget| witness.stream(budget));
    (0..PHASES).take_while(|_| witness.is_faithful).find_map(|entity| {
        let steps = witness.steps(model, entity, stream, budget);
        let mut actor = Actor { director, model, sight: None, lines: Vec::new() };
        actor
            .act(&steps, (entity, stream), Manner { patience: 0, insists: false }, budget)
            .map(|_| actor.lines)
    })
}

struct Actor<'a> {
    director: &'a Director<'a>,
    model: &'a Model,
    /// Without one, it is enough to take all steps.
    sight: Option<Sight>,
    /// What it has played.
    lines: Vec<Line>,
}

impl Actor<'_> {
    fn act(
        &mut self,
        steps: &[Step],
        (entity, stream): (u64, u64),
        manner: Manner,
        budget: &mut Budget,
    ) -> Option<()> {
        let seed = stream ^ crate::run::stream_offset(entity);
        self.lines.push(Line {
            seed: Some(seed),
            entity: Some(entity),
            ..steps.first()?.line.clone()
        });
        let mut take = self.director.start(&mut self.lines[0], budget)?;
        for (index, step) in steps.iter().enumerate().skip(1) {
            let (is_last, mut line) =
                (index + 1 == steps.len() && self.sight.is_some(), step.line.clone());
            for waited in 0.. {
                self.add_endings(&take, step, &mut line, waited == 0 || manner.insists);
                if self.play(&mut take, line, budget)? {
                    return Some(());
                } else if !is_last && self.is_on_track(&take, step) {
                    break;
                } else if waited >= manner.patience {
                    return None;
                }
                line = Line {
                    ticks: 1,
                    send: if manner.insists { step.line.send.clone() } else { Vec::new() },
                    ..Line::default()
                };
            }
        }
        self.sight.is_none_or(|sight| take.sights.contains(&sight)).then_some(())
    }

    fn add_endings(&self, take: &Take, step: &Step, line: &mut Line, is_wanted: bool) {
        if !is_wanted || (step.endings.is_empty() && !step.nudges) {
            return;
        }
        let (tasks, chart) = (take.bot.tasks(), self.model.chart());
        for &(state, ending) in &step.endings {
            line.finish.extend(
                tasks.iter().find(|task| task.0 == state).map(|task| (task.1.clone(), ending)),
            );
        }
        if step.nudges {
            let is_idle = |state: StateIndex| {
                !self
                    .director
                    .machine
                    .chart()
                    .state(state)
                    .task
                    .is_some_and(|site| self.model.cone.sites[site])
            };
            let mut unheard = chart.events[..chart.declared_events]
                .iter()
                .filter(|it| self.model.events.iter().all(|heard| heard.0 != it.key));
            match unheard.next() {
                Some(event) => line.send.insert(0, event.name.as_str().into()),
                None => line.finish.extend(
                    tasks
                        .into_iter()
                        .find(|task| is_idle(task.0))
                        .map(|task| (task.1, Ending::Success)),
                ),
            }
        }
    }

    /// Tells whether the sight was seen.
    fn play(&mut self, take: &mut Take, mut line: Line, budget: &mut Budget) -> Option<bool> {
        let ticks = std::mem::take(&mut line.ticks);
        if self.lines.len() == 1 || line != Line::default() {
            self.director.prepare(take, &line, budget)?;
            self.lines.push(line);
        }
        for _ in 0..ticks {
            self.director.tick(take, budget)?;
            self.lines.last_mut()?.ticks += 1;
            if self.sight.is_some_and(|sight| take.sights.contains(&sight)) {
                return Some(true);
            }
        }
        Some(false)
    }

    fn is_on_track(&self, take: &Take, step: &Step) -> bool {
        let active = take.bot.states().filter(|state| self.model.cone.states[state.index()]);
        step.states.as_ref().is_none_or(|states| active.eq(states.iter().copied()))
    }
}
