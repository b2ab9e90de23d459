//! One line of a script, as it is written.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

/// One line of a script. Its parts apply in the order in which they stand here.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Line {
    /// A comment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// On the first line: the seed of the bots' random streams, in place of the one in the options.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// On the first line: the first bot's entity. The line's peers and holders are then there before the spawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<u64>,
    /// On the first line: how many bots it needs at least.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bots: Option<u32>,
    /// On the first line: the values that the bot is spawned with.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub spawn: Map<String, Json>,
    /// A [`SavedBot`](crate::SavedBot), which takes the place of all bots.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restore: Option<Json>,
    /// The texts of files by their names. With these, `reload` reads no others.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// The index of the one bot that this line is about. Without it, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bot: Option<u32>,
    /// A machine to reload to, relative to the script.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reload: Option<String>,
    /// Values for variables, and answers for the game's conditions, functions and lists.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub set: Map<String, Json>,
    /// How fast time passes for the bots from now on. At 0 they stand still.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_scale: Option<f64>,
    /// Other bots by their entities' numbers: values that they publish, or `None` for one that is gone.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub peers: BTreeMap<String, Option<Map<String, Json>>>,
    /// For tokens, each by its name and any argument: the entities of the other bots that hold it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub holders: BTreeMap<String, Vec<u64>>,
    /// Running tasks to end, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub finish: BTreeMap<String, Ending>,
    /// Events: each a name, or an object with `event`, the fields and perhaps a `sender`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub send: Vec<Json>,
    /// How many ticks to run.
    #[serde(skip_serializing_if = "is_zero")]
    pub ticks: u32,
    /// The seconds in each tick; 0.1 unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dt: Option<f64>,
    /// What must be true afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<Expect>,
}

/// What must be true of every bot after a line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Expect {
    /// The exact set of active leaf states.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub active: Option<Vec<String>>,
    /// How many of all bots are in each of these states.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub count: BTreeMap<String, u32>,
    /// The values of some variables.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub vars: Map<String, Json>,
    /// A guard that must be true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    /// All actions of this line in order, each a name or a whole call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actions: Option<Vec<String>>,
    /// The exact set of running tasks, each a name or a whole call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<Vec<String>>,
}

/// How a script ends a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// It succeeded.
    Success,
    /// It failed.
    Failure,
}

impl Line {
    /// A key that it has and only the first line may.
    pub(super) fn opening_key(&self) -> Option<&'static str> {
        let keys = [
            ("spawn", !self.spawn.is_empty()),
            ("seed", self.seed.is_some()),
            ("entity", self.entity.is_some()),
            ("bots", self.bots.is_some()),
        ];
        keys.into_iter().find(|key| key.1).map(|key| key.0)
    }
}

fn is_zero(ticks: &u32) -> bool {
    *ticks == 0
}
