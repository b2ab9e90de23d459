//! Writes scripts that enter every state and fire every transition that can be reached.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use super::budget::Budget;
use super::concrete::{Director, Sight, Wanderer, shrink};
use super::goal::{Goal, Rules};
use super::search::{self, Outcome};
use super::symbolic::Model;
use super::{Options, finish, write};
use crate::compile::chart::{Chart, List, StateIndex};
use crate::script::{self, Expect, Line, Moment, Script};
use crate::{Happening, Machine, StateRole};

/// Scripts that reach all that they can, and the rest.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Coverage {
    /// Each line expects the states that the bot was then in.
    pub scripts: Vec<Script>,
    /// How many drawn states and transitions they reach.
    pub reached: [usize; 2],
    /// In document order, the states first.
    pub missed: Vec<Missed>,
}

/// A state that no script enters, or a transition that none fires.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Missed {
    /// What did not happen.
    pub what: Happening,
    /// Whether no game can make it happen, with any params. If not, the search could not tell.
    pub is_impossible: bool,
}

/// Covers `machine`, also by giving its params other values. `progress` is as for [`rule`](super::rule).
pub fn cover(
    machine: &Machine,
    options: &Options,
    mut progress: impl FnMut(f32) -> ControlFlow<()>,
) -> Coverage {
    let (chart, rules) = (machine.chart(), Rules { tunes_params: true, ..options.rules() });
    let states: Vec<_> = chart.states.iter().map(|state| state.id).collect();
    let whole = Model::new(chart, &Goal::Survey(states, true), rules);
    let (director, mut wanted) = (Director::new(machine, &whole, true), targets(chart));
    let (budget, count) =
        (&mut Budget::new(4 * options.steps(), Some(&mut progress)), count(&wanted));
    let mut writer = Writer { director: &director, scripts: Vec::new(), total: budget.total };
    let (mut wanderer, mut impossible) = (Wanderer::new(&director, &whole), BTreeSet::new());
    // Play finds most, and cheaply. Each of the rest gets a search of its own, and then longer ones.
    for share in [64, 8, 2] {
        while !wanted.is_empty() {
            wanderer.interests =
                wanted.iter().filter_map(|&sight| starting_point(chart, sight)).collect();
            let found = budget.within(writer.total / share / 4, |budget| {
                wanderer.run(budget, |it| wanted.contains(it))
            });
            if !found.is_some_and(|lines| writer.add(lines, &mut wanted, budget)) {
                break;
            }
        }
        let mut open = wanted.clone();
        while let Some(sight) = open.pop_first().filter(|_| budget.left() > 0) {
            let steps = (budget.left() / (open.len() + 2)).min(writer.total / share);
            match budget.within(steps, |budget| search_for(&director, sight, rules, budget)) {
                Outcome::Reached(lines) => _ = writer.add(lines, &mut wanted, budget),
                Outcome::Impossible => _ = impossible.insert(sight) && wanted.remove(&sight),
                Outcome::Unknown(_) => {}
            }
            open.retain(|sight| wanted.contains(sight));
        }
    }
    wanted.extend(&impossible);
    let missed = wanted.iter().filter_map(|&sight| {
        let what = match sight {
            Sight::Entered(state) => Happening::Entered(machine.catalog().state(state).id),
            Sight::Fired(transition) => {
                Happening::Fired(machine.catalog().transition(transition).id)
            }
            Sight::Breach(_) => return None,
        };
        Some(Missed { what, is_impossible: impossible.contains(&sight) })
    });
    let lacking = self::count(&wanted);
    Coverage {
        scripts: writer.finish(),
        reached: [0, 1].map(|kind| count[kind] - lacking[kind]),
        missed: missed.collect(),
    }
}

fn targets(chart: &Chart) -> BTreeSet<Sight> {
    let states = chart
        .states
        .iter()
        .skip(1)
        .filter(|state| state.role == StateRole::Drawn && !state.is_history());
    let transitions = chart.transitions.iter().filter(|transition| transition.is_drawn);
    states
        .map(|it| Sight::Entered(it.id))
        .chain(transitions.map(|it| Sight::Fired(it.id)))
        .collect()
}

fn starting_point(chart: &Chart, sight: Sight) -> Option<StateIndex> {
    match sight {
        Sight::Entered(state) => chart.state(state).parent,
        Sight::Fired(transition) => Some(chart.transition(transition).source),
        Sight::Breach(_) => None,
    }
}

/// Of states, and of transitions.
fn count(sights: &BTreeSet<Sight>) -> [usize; 2] {
    let states = sights.iter().filter(|sight| matches!(sight, Sight::Entered(_))).count();
    [states, sights.len() - states]
}

/// With the params at their defaults first, which is the smaller search.
fn search_for(director: &Director, sight: Sight, rules: Rules, budget: &mut Budget) -> Outcome {
    let goal = match sight {
        Sight::Entered(state) => Goal::reach(List::Enter(state)),
        Sight::Fired(transition) => Goal::reach(List::Do(transition)),
        Sight::Breach(rule) => Goal::Breach(rule),
    };
    let mut search = |tunes_params, share| {
        let rules = Rules { tunes_params, ..rules };
        let model = Model::new(director.machine.chart(), &goal, rules);
        budget.spend(3 * model.steps);
        budget.within(budget.left() / share, |budget| {
            search::decide(director, &model, (&goal, rules), sight, budget)
        })
    };
    match search(false, 2) {
        reached @ Outcome::Reached(_) => reached,
        _ => search(true, 1),
    }
}

struct Writer<'w> {
    director: &'w Director<'w>,
    /// Each with what it was made for, and all that it shows.
    scripts: Vec<(Vec<Line>, Sight, BTreeSet<Sight>)>,
    total: usize,
}

impl Writer<'_> {
    /// Makes a short script for the last of the `wanted` sights on `lines`, and tells whether there was one.
    fn add(&mut self, lines: Vec<Line>, wanted: &mut BTreeSet<Sight>, budget: &mut Budget) -> bool {
        budget.besides(self.total / 100, |budget| {
            let Some(sight) =
                self.sights(&lines, budget).into_iter().rfind(|sight| wanted.contains(sight))
            else {
                return false;
            };
            let lines = budget
                .within(budget.left() / 2, |budget| shrink(self.director, lines, sight, budget));
            let shown = BTreeSet::from_iter(self.sights(&lines, budget));
            wanted.retain(|sight| !shown.contains(sight));
            let has_it = shown.contains(&sight);
            self.scripts.push((lines, sight, shown));
            has_it
        })
    }

    /// Each once, in the order in which they first come.
    fn sights(&self, lines: &[Line], budget: &mut Budget) -> Vec<Sight> {
        let (mut all, mut seen) = (Vec::new(), BTreeSet::new());
        budget.besides(usize::MAX / 2, |budget| {
            self.director.play(lines.to_vec(), budget, |sights| {
                all.extend(sights.iter().filter(|&&sight| seen.insert(sight)));
                false
            })
        });
        all
    }

    /// Leaves out each script that shows nothing but what the others do.
    fn finish(mut self) -> Vec<Script> {
        let (machine, mut counts) = (self.director.machine, BTreeMap::<Sight, usize>::new());
        let targets = targets(machine.chart());
        for (.., shown) in &mut self.scripts {
            shown.retain(|sight| targets.contains(sight));
            shown.iter().for_each(|&sight| *counts.entry(sight).or_default() += 1);
        }
        self.scripts.retain(|(.., shown)| {
            let is_needed = shown.iter().any(|sight| counts[sight] == 1);
            shown
                .iter()
                .filter(|_| !is_needed)
                .for_each(|sight| _ = counts.entry(*sight).and_modify(|count| *count -= 1));
            is_needed
        });
        self.scripts.sort_by_key(|script| script.1);
        let script = |(lines, sight, _)| {
            expecting(machine, finish(lines, self.director.dt, describe(machine.chart(), sight)))
        };
        self.scripts.into_iter().map(script).collect()
    }
}

fn describe(chart: &Chart, sight: Sight) -> String {
    match sight {
        Sight::Entered(state) => format!("Enters {}.", chart.state(state).label()),
        Sight::Fired(id) => {
            let transition = chart.transition(id);
            format!(
                "Fires transition {} of {}.",
                transition.position + 1,
                chart.state(transition.source).label()
            )
        }
        Sight::Breach(rule) => format!("Breaks {}.", chart.rules[rule].name),
    }
}

/// The script of `lines`, cut wherever the bot changes its states. Each line expects those that it is then in.
fn expecting(machine: &Machine, lines: Vec<Line>) -> Script {
    const MOST_CUTS: usize = 40;
    let (bare, mut open) = (write(machine.name(), lines.clone()), lines.into_iter());
    let (mut written, mut current) =
        (Vec::<Line>::new(), open.next().map(|line| Line { ticks: 0, ..line }));
    bare.play_with(machine, &[], &script::Options::default(), |moment, stage| {
        let Some(line) = &mut current else { return };
        let active =
            stage.active().into_iter().map(|path| format!("/{}", path.trim_start_matches('/')));
        let expect = Some(Expect { active: Some(active.collect()), ..Expect::default() });
        if let Moment::Line { .. } = moment {
            written.push(Line { expect, ..std::mem::take(line) });
            current = open.next().map(|line| Line { ticks: 0, ..line });
            return;
        }
        if line.ticks > 0 && line.expect != expect && written.len() < MOST_CUTS {
            let rest = Line { dt: line.dt, ..Line::default() };
            written.push(std::mem::replace(line, rest));
        }
        (line.ticks, line.expect) = (line.ticks + 1, expect);
    });
    write(machine.name(), written)
}
