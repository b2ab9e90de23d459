//! States and transitions, as they are written.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

use super::{Formula, Names, Schedule, Step};

/// A state.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct State {
    /// Any text without `/`, unique among its siblings. The root has none.
    pub name: Option<String>,
    /// Identifies the state across renames and moves.
    pub uid: Option<String>,
    /// What sort of state it is, if not a plain one.
    pub kind: Option<Kind>,
    /// A comment.
    #[serde(rename = "note")]
    pub _note: Option<String>,
    /// Makes this layer a module, and says how it starts.
    pub module: Option<Switch>,
    /// The machine file whose root this state is.
    pub machine: Option<String>,
    /// Values for that machine's params.
    pub params: BTreeMap<String, Json>,
    /// Expressions for that machine's inputs.
    pub inputs: BTreeMap<String, Formula>,
    /// Seconds between two thinks, here and inside.
    pub think: Option<Formula>,
    /// While this guard is true, a choosing parent may pick this state.
    pub when: Option<String>,
    /// Its share under a parent that chooses at random.
    pub weight: Option<Formula>,
    /// Its score under a parent that chooses the best.
    pub score: Option<Formula>,
    /// Seconds after its exit in which it is not entered.
    pub cooldown: Option<Formula>,
    /// Makes transitions from outside wait: `true`, seconds or a guard.
    pub commit: Option<Formula>,
    /// How it picks a child.
    pub choose: Option<Choose>,
    /// The lead that a better child needs to take over.
    pub margin: Option<Formula>,
    /// Where it starts.
    pub initial: Option<Names>,
    /// Statements that run when `initial` is used.
    pub initial_do: Vec<String>,
    /// Meters, by name.
    pub meters: BTreeMap<String, Meter>,
    /// Statements that run on entry.
    pub enter: Vec<String>,
    /// Statements that run on each tick.
    pub tick: Vec<String>,
    /// Statements that run on exit.
    pub exit: Vec<String>,
    /// The call of a task of the game.
    pub task: Option<String>,
    /// Tasks in order.
    pub schedule: Option<Schedule>,
    /// A behaviour tree.
    pub tree: Option<Step>,
    /// Transitions, in priority order.
    pub transitions: Vec<Transition>,
    /// Its children.
    pub states: Vec<State>,
    /// Codes of warnings to silence.
    pub allow: Vec<String>,
}

/// A transition, or without `to` a reaction.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Transition {
    /// The event or events that it waits for.
    pub on: Option<Names>,
    /// How the source's task, tree or schedule must have ended.
    pub result: Option<Outcome>,
    /// A guard.
    pub when: Option<String>,
    /// Seconds for which the guard must have been true.
    #[serde(rename = "for")]
    pub sustained: Option<Formula>,
    /// Seconds since the source was entered.
    pub after: Option<Formula>,
    /// Seconds between the ticks on which it is enabled.
    pub every: Option<Formula>,
    /// Seconds after it fired in which it is not enabled.
    pub cooldown: Option<Formula>,
    /// Whether it is asked whenever the bot settles.
    pub immediate: bool,
    /// Whether it ignores commitments.
    pub interrupt: bool,
    /// Whether the source is exited although the target is inside it.
    pub reenter: bool,
    /// The state that stays active while all within it is exited.
    pub inside: Option<String>,
    /// The target or targets.
    pub to: Option<Names>,
    /// Statements.
    #[serde(rename = "do")]
    pub statements: Vec<String>,
    /// A comment.
    #[serde(rename = "note")]
    pub _note: Option<String>,
    /// Codes of warnings to silence.
    pub allow: Vec<String>,
}

/// A value from 0 to 1 that fills and drains at a wavering pace.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Meter {
    /// It fills while this guard is true, and otherwise drains.
    #[serde(rename = "while")]
    pub filling: String,
    /// The mean share that it fills in a second.
    pub fill: Option<Formula>,
    /// The mean share that it drains in a second.
    pub drain: Option<Formula>,
    /// How far the pace wavers, from 0 to 1.
    pub chance: Option<Formula>,
    /// Seconds for which one pace lasts.
    pub period: Option<f32>,
    /// Codes of warnings to silence.
    #[serde(default)]
    pub allow: Vec<String>,
    /// Its value on entry.
    pub start: Option<Formula>,
    /// A comment.
    #[serde(rename = "note")]
    pub _note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Parallel,
    Final,
    History,
    DeepHistory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Choose {
    First,
    Random,
    Best,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Success,
    Failure,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Switch {
    On,
    Off,
}
