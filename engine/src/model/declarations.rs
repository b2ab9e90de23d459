//! Variables and the game's functions, as they are written.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

/// A variable.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Variable {
    /// `bool`, `int`, `float`, `vec3`, `entity`, `text` or the name of an enum.
    #[serde(rename = "type")]
    pub ty: String,
    /// Its value at spawn.
    pub default: Option<Json>,
    /// Who writes it. Without a role it is the machine's own.
    pub role: Option<Role>,
    /// Whether other modules and bots may read it.
    #[serde(default)]
    pub published: bool,
    /// Whether messages sent to its value reach this bot.
    #[serde(default)]
    pub group: bool,
    /// The low end of its slider.
    pub min: Option<f32>,
    /// The high end of its slider.
    pub max: Option<f32>,
    /// The unit beside its slider.
    pub unit: Option<String>,
    /// A comment.
    #[serde(rename = "note")]
    pub _note: Option<String>,
    /// Codes of warnings to silence.
    #[serde(default)]
    pub allow: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    /// The machine writes it for the game.
    Output,
    /// The game writes it, and the machine cannot.
    Input,
    /// Tuning, for a bot or a variant.
    Param,
}

/// What the game provides.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Game {
    /// Questions that guards can ask.
    #[serde(default)]
    pub conditions: BTreeMap<String, GameFunction>,
    /// Things that statements can have done.
    #[serde(default)]
    pub actions: BTreeMap<String, GameFunction>,
    /// Work that takes several ticks.
    #[serde(default)]
    pub tasks: BTreeMap<String, GameFunction>,
}

/// A condition, action or task of the game.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct GameFunction {
    /// Its arguments, each as `name: type`.
    #[serde(default)]
    pub args: Vec<String>,
    /// A comment.
    #[serde(rename = "note")]
    pub _note: Option<String>,
}
