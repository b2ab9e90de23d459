//! A machine file as it is written. Nothing here is checked beyond its shape.

mod declarations;
#[cfg(feature = "schema")]
mod schema;
mod shorthand;
mod state;
mod tree;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

pub(crate) use declarations::{Game, GameFunction, Role, Variable};
#[cfg(feature = "schema")]
pub use schema::schema;
pub(crate) use shorthand::{Formula, Names, Step};
pub(crate) use state::{Choose, Kind, Meter, Outcome, State, Switch, Transition};
pub(crate) use tree::{Need, Node, NodeKind, Schedule};

/// The version of the format that this build reads and writes.
pub(crate) const FORMAT: u64 = 1;

/// A botchart machine, variant or library.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct File {
    /// A schema for text editors.
    #[serde(rename = "$schema")]
    pub _schema: Option<String>,
    /// The version of the format: 1.
    #[serde(rename = "format")]
    pub _format: u64,
    /// `library` for a file that only shares declarations.
    pub kind: Option<FileKind>,
    /// The machine's name.
    pub name: String,
    /// A comment.
    #[serde(rename = "note")]
    pub _note: Option<String>,
    /// The machine that this one is a variant of.
    pub base: Option<String>,
    /// The libraries whose declarations this file shares.
    #[serde(default, rename = "use")]
    pub libraries: Vec<String>,
    /// Whose transitions are asked first: a parent's or its children's.
    pub priority: Option<Priority>,
    /// Seconds between two thinks.
    pub think: Option<Formula>,
    /// Enums, each with its values.
    #[serde(default)]
    pub enums: BTreeMap<String, Vec<String>>,
    /// Variables.
    #[serde(default)]
    pub vars: BTreeMap<String, Variable>,
    /// Events, each with the types of its fields.
    #[serde(default)]
    pub events: BTreeMap<String, BTreeMap<String, String>>,
    /// Named guards.
    #[serde(default)]
    pub conditions: BTreeMap<String, String>,
    /// What the game provides.
    #[serde(default)]
    pub game: Game,
    /// The published variables of other bots that this one reads, with their types.
    #[serde(default)]
    pub peers: BTreeMap<String, String>,
    /// The modules that this file switches and does not hold itself.
    #[serde(default)]
    pub modules: Vec<String>,
    /// Behaviour trees that `subtree` nodes run.
    #[serde(default)]
    pub trees: BTreeMap<String, Step>,
    /// A variant's values for its base's params.
    #[serde(default)]
    pub params: BTreeMap<String, Json>,
    /// A variant's new states, by the path of the base's state that each replaces.
    #[serde(default)]
    pub replace: BTreeMap<String, State>,
    /// The root state.
    pub root: Option<State>,
    /// Codes of warnings to silence.
    #[serde(default)]
    pub allow: Vec<String>,
    /// The editor's canvas data.
    #[serde(rename = "layout")]
    pub _layout: Option<Json>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum FileKind {
    Machine,
    Library,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Priority {
    /// A parent's transitions come before its children's.
    #[default]
    Outer,
    /// The children's come first, as in SCXML.
    Inner,
}
