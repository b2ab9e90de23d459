//! Behaviour trees and schedules, as they are written.

use serde::Deserialize;

use super::{Formula, Names, Step};

/// A node of a behaviour tree.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Node {
    /// What it does.
    pub kind: NodeKind,
    /// A label.
    pub name: Option<String>,
    /// A comment.
    #[serde(rename = "note")]
    pub _note: Option<String>,
    /// Codes of warnings to silence.
    #[serde(default)]
    pub allow: Vec<String>,
    /// Whether a sequence or selector keeps asking its conditions.
    pub recheck: Option<bool>,
    /// How many of a parallel node's children must succeed.
    pub need: Option<Need>,
    /// The rounds of a repeat or retry.
    pub times: Option<Formula>,
    /// The time of a wait, timeout or cooldown.
    pub seconds: Option<Formula>,
    /// A condition's guard.
    pub when: Option<String>,
    /// A task's call.
    pub task: Option<String>,
    /// The statements of a `do`.
    #[serde(rename = "do")]
    pub statements: Option<Vec<String>>,
    /// The name of the tree that a subtree runs.
    pub tree: Option<String>,
    /// The nodes below it.
    pub children: Option<Vec<Step>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum NodeKind {
    Sequence,
    Selector,
    Parallel,
    Invert,
    Repeat,
    Retry,
    Timeout,
    Cooldown,
    Condition,
    Task,
    Do,
    Wait,
    Subtree,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Need {
    All,
    Any,
}

/// Steps that are done in order.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Schedule {
    /// Calls of tasks, or tree nodes.
    pub steps: Vec<Step>,
    /// The steps to do when one fails.
    #[serde(default)]
    pub fallback: Vec<Step>,
    /// What makes the bot choose afresh.
    #[serde(default)]
    pub interrupts: Vec<Interrupt>,
}

/// A reason to drop a schedule.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Interrupt {
    /// An event, or several.
    pub on: Option<Names>,
    /// Codes of warnings to silence.
    #[serde(default)]
    pub allow: Vec<String>,
    /// A guard. Alone, it interrupts as it turns true.
    pub when: Option<String>,
    /// A comment.
    #[serde(rename = "note")]
    pub _note: Option<String>,
}
