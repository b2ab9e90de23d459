//! Searches all that a game could do to a bot: to prove a rule or break it, and to write scripts that reach every state.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use botchart::prove::{self, Options, Verdict};
//!
//! let machine = botchart::Machine::from_json(
//!     r#"{ "format": 1, "name": "sniper",
//!     "vars": { "range": { "type": "float", "role": "input" } },
//!     "rules": { "keeps_off": { "never": "in('fire') && range < 500" } },
//!     "root": { "states": [
//!         { "name": "wait", "transitions": [{ "when": "range > 600", "to": "fire" }] },
//!         { "name": "fire", "transitions": [{ "when": "range < 499.5", "to": "wait" }] }
//!     ] } }"#,
//! )?;
//! let rule = &machine.rules()[0];
//! let verdict = prove::rule(&machine, rule, &Options::default(), |_| ControlFlow::Continue(()));
//! let Verdict::Broken(script) = verdict else { panic!() };
//! assert!(script.to_string().contains(r#""range": 499"#));
//! # Ok::<(), botchart::Problems>(())
//! ```

mod budget;
mod concrete;
mod cover;
mod goal;
mod inquiry;
mod numbers;
mod search;
mod symbolic;

use std::ops::ControlFlow;

use crate::base::clock;
use crate::script::{self, Line, Script};
use crate::{Machine, Role, Rule, Type};
use budget::Budget;
use concrete::{Director, Sight};
pub use cover::{Coverage, Missed, cover};
pub(crate) use goal::Goal;
use goal::Rules;
pub(crate) use inquiry::Inquiry;
use search::Outcome;
use symbolic::Model;

/// The steps that one unit of effort allows.
const STEPS: usize = 60_000_000;

/// How to search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The seconds in each tick.
    pub dt: f32,
    /// Multiplies the steps that the search may take.
    pub effort: f32,
}

/// What the search found out about a rule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// This script breaks it. It has been played.
    Broken(Script),
    /// No game that keeps to the [`assumptions`] can break it.
    Proved,
    /// The search could not tell. The text says why, and what it covered.
    Unknown(String),
}

impl Default for Options {
    fn default() -> Options {
        Options { dt: 0.1, effort: 1.0 }
    }
}

impl Options {
    fn steps(&self) -> usize {
        ((STEPS as f64 * f64::from(self.effort)) as usize).clamp(1_000, usize::MAX / 8)
    }

    fn rules(&self) -> Rules {
        Rules {
            dt: clock::admit(self.dt),
            tunes_params: false,
            sets_unwritten: false,
            is_alone: false,
            trusts_bot: false,
        }
    }
}

impl Verdict {
    /// `broken`, `proved` or `unknown`.
    pub fn word(&self) -> &'static str {
        match self {
            Verdict::Broken(_) => "broken",
            Verdict::Proved => "proved",
            Verdict::Unknown(_) => "unknown",
        }
    }
}

/// Decides one of the machine's rules, on all cores. `progress` is told what share of the allowed steps is spent, and can end the search.
pub fn rule(
    machine: &Machine,
    rule: &Rule,
    options: &Options,
    mut progress: impl FnMut(f32) -> ControlFlow<()>,
) -> Verdict {
    let Some(index) = machine.rules().iter().position(|own| own.name == rule.name) else {
        return Verdict::Unknown(format!("the machine has no rule `{}`", rule.name));
    };
    if clock::span(options.rules().dt) == 0 {
        return Verdict::Unknown("no time passes in a tick".into());
    }
    let (goal, rules) = (Goal::Breach(index), options.rules());
    let mut decide = |rules: Rules| {
        let model = Model::new(machine.chart(), &goal, rules);
        let (director, mut budget) = (
            Director::new(machine, &model, false),
            Budget::new(options.steps(), Some(&mut progress)),
        );
        search::decide(&director, &model, (&goal, rules), Sight::Breach(index), &mut budget)
    };
    // A proof allows for any write of the others. But they may never write what a script would, so that breaks nothing.
    let outcome = match decide(rules) {
        Outcome::Reached(lines) => match overruled(machine, &lines) {
            None => Outcome::Reached(lines),
            Some(name) => match decide(Rules { is_alone: true, ..rules }) {
                reached @ Outcome::Reached(_) => reached,
                _ => Outcome::Unknown(format!(
                    "it depends on what other bots write to the shared `{name}`"
                )),
            },
        },
        // A script keeps to all the assumptions, so the ways that it could not play may be those that break one.
        Outcome::Unknown(why) => match symbolic::about_the_bot(machine.chart())[..] {
            [first, ..]
                if matches!(decide(Rules { trusts_bot: true, ..rules }), Outcome::Impossible) =>
            {
                Outcome::Unknown(format!(
                    "it follows from the assumption `{}`, but that is up to the machine and not to the game. Make it a rule",
                    machine.chart().print(first)
                ))
            }
            _ => Outcome::Unknown(why),
        },
        Outcome::Impossible => Outcome::Impossible,
    };
    match outcome {
        Outcome::Impossible => Verdict::Proved,
        Outcome::Unknown(why) => Verdict::Unknown(why),
        Outcome::Reached(lines) => {
            let script = write(
                &rule.name,
                finish(lines, rules.dt, format!("Breaks the rule {} on its last tick.", rule.name)),
            );
            // From its text, as `botchart run` will.
            let report = Script::parse("", &script.to_string())
                .map(|it| it.play(machine, &[], &script::Options::default()));
            match report.is_ok_and(|it| {
                it.outcome == script::Outcome::Failed
                    && it.problems.iter().all(|it| !it.is_error() || it.code == "rule")
            }) {
                true => Verdict::Broken(script),
                false => Verdict::Unknown("it found a way that a script cannot play".into()),
            }
        }
    }
}

/// One of the machine's rules in words, such as `never in('flee') for more than 20 s`.
pub fn wording(machine: &Machine, rule: &Rule) -> String {
    let own = machine.rules().iter().find(|own| own.name == rule.name);
    let seconds = own.and_then(|own| own.allowed).map(|seconds| machine.chart().print(seconds));
    format!(
        "never {}{}",
        rule.never,
        seconds.map_or(String::new(), |it| format!(" for more than {it} s"))
    )
}

/// What a [proof](Verdict::Proved) takes for granted, as sentences.
pub fn assumptions(machine: &Machine, options: &Options) -> Vec<String> {
    let (chart, variables) = (machine.chart(), machine.variables().iter());
    let mut all = vec![
        format!("Every tick takes {} s, and the machine is not reloaded.", options.dt),
        "The game passes in finite numbers, and changes its inputs and answers only between ticks."
            .to_owned(),
    ];
    if variables.clone().any(|variable| variable.role == Role::Param) {
        all.push("Params keep their defaults.".into());
    }
    let constants: Vec<String> =
        symbolic::unwritten(chart).map(|variable| format!("`{}`", variable.name)).collect();
    if !constants.is_empty() {
        all.push(format!(
            "The game writes no variable but the inputs, so nothing ever writes {}.",
            constants.join(", ")
        ));
    }
    for input in
        variables.filter(|it| it.role == Role::Input && matches!(it.ty, Type::Int | Type::Float))
    {
        let ends = [("at least", input.min), ("at most", input.max)]
            .map(|(word, end)| Some(format!("{word} {}", end?)));
        let ends: Vec<String> = ends.into_iter().flatten().collect();
        let default = input.default.to_json().as_f64().unwrap_or_default();
        let is_outside = symbolic::slider(input).is_some_and(|it| !it.has(default));
        let spawn =
            if is_outside { ", also at the spawn, although its default is not" } else { "" };
        all.extend(
            (!ends.is_empty())
                .then(|| format!("`{}` is {}{spawn}.", input.name, ends.join(" and "))),
        );
    }
    let own = symbolic::about_the_bot(chart);
    all.extend(chart.assumptions.iter().filter(|guard| !own.contains(guard)).map(|&guard| {
        format!("`{}` is true at the spawn, and before and after each tick.", chart.print(guard))
    }));
    all.push(
        "The bot never runs into the limit on settling steps, which is a fault of its own.".into(),
    );
    all
}

/// A shared variable that both the machine and `lines` write.
fn overruled<'m>(machine: &'m Machine, lines: &[Line]) -> Option<&'m str> {
    let is_written = symbolic::written(machine.chart());
    let shared = machine
        .variables()
        .iter()
        .filter(|it| it.shared.is_some() && is_written[it.place.cell.index()]);
    let is_set = |name: &&str| {
        lines.iter().any(|line| line.set.contains_key(*name) || line.spawn.contains_key(*name))
    };
    shared.map(|variable| variable.name.as_str()).find(is_set)
}

/// Makes lines that were played fit to be read. The first of them only spawns.
fn finish(mut lines: Vec<Line>, dt: f32, note: String) -> Vec<Line> {
    // A first line's peers and holders are there before the spawn.
    if lines.get(1).is_some_and(|second| second.peers.is_empty() && second.holders.is_empty()) {
        let Line { seed, entity, spawn, peers, holders, .. } = lines.remove(0);
        lines[0] = Line { seed, entity, spawn, peers, holders, ..std::mem::take(&mut lines[0]) };
    }
    lines[0].note = Some(note);
    for line in lines.iter_mut().filter(|line| line.ticks > 0 && dt != Options::default().dt) {
        line.dt = dt.to_string().parse().ok();
    }
    lines
}

fn write(name: &str, lines: Vec<Line>) -> Script {
    Script::new(&format!("{name}.jsonl"), lines)
}
