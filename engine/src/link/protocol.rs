//! The messages of the link. The client asks, and the game answers each request with one reply.

use serde::{Deserialize, Serialize};

use super::Breakpoint;
use super::traces::SentTrace;
use crate::{BotId, Entity, Who};

pub(super) const VERSION: u32 = 1;
pub(super) const HELLO_BYTES: usize = 1 << 10;
pub(super) const REQUEST_BYTES: usize = 8 << 20;
pub(super) const REPLY_BYTES: usize = 64 << 20;
pub(super) const TOKEN_BYTES: usize = 128;
pub(super) const LISTED_BOTS: usize = 1_000;
/// For one crowd.
pub(super) const BREAKPOINTS: usize = 256;
/// Traces that wait to be fetched. Older ones are dropped.
pub(super) const TRACES: usize = 32;
/// Of the recording, in one view.
pub(super) const RECORDING_BYTES: usize = 4 << 20;

/// The client's first line. Every version of the protocol keeps these two keys.
#[derive(Serialize, Deserialize)]
pub(super) struct Hello {
    pub protocol: u32,
    pub token: String,
    /// Asks for the recording. An earlier game passes over this key, where it would refuse a new request.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub record: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Request {
    Look,
    Bots { crowd: usize, state: Option<String> },
    Watch(Option<Watched>),
    Breakpoints { crowd: usize, list: Vec<Breakpoint> },
    CountTransitions(bool),
    Pause,
    Resume,
    Step,
    Push(Vec<(String, String)>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reply {
    Welcome { protocol: u32, engine: String },
    Done,
    Refused(String),
    View(View),
    Bots { crowd: usize, bots: Vec<SentBot> },
    Pushed { crowds: usize },
}

#[derive(Serialize, Deserialize)]
pub(super) struct View {
    pub folder: String,
    pub paused: bool,
    pub watched: Option<Watched>,
    pub hit: Option<Hit>,
    pub crowds: Vec<CrowdView>,
    /// Of the watched bot, oldest first.
    pub traces: Vec<SentTrace>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recording: Option<SentBytes>,
}

/// The next bytes of the recording.
#[derive(Serialize, Deserialize)]
pub(super) struct SentBytes {
    /// Whether they are the first of a new one.
    pub starts: bool,
    pub base64: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct CrowdView {
    /// Only the first time, and after a reload.
    pub machine: Option<SentMachine>,
    pub ticks: u64,
    pub bots: usize,
    pub counts: Vec<usize>,
    /// How often each transition has fired since the last look. Empty unless they are counted.
    pub fired: Vec<u64>,
}

/// A machine's files, and what the indices of its states and transitions stand for.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct SentMachine {
    pub files: Vec<(String, String)>,
    /// Each one's path.
    pub states: Vec<String>,
    /// Each one's source.
    pub transitions: Vec<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Watched {
    pub crowd: usize,
    pub bot: u64,
    /// With it, `Client` gives the same `BotId` as the game has.
    #[serde(default)]
    pub brand: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Hit {
    pub crowd: usize,
    pub bot: SentBot,
    pub breakpoint: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct SentBot {
    pub id: u64,
    #[serde(default)]
    pub brand: u64,
    pub entity: Entity,
}

impl From<&crate::Machine> for SentMachine {
    fn from(machine: &crate::Machine) -> SentMachine {
        SentMachine {
            files: machine.files().map(|(name, text)| (name.into(), text.into())).collect(),
            states: machine.states().iter().map(|state| state.path.clone()).collect(),
            transitions: machine.transitions().iter().map(|each| each.source.index()).collect(),
        }
    }
}

impl From<Who> for SentBot {
    fn from(who: Who) -> SentBot {
        SentBot { id: who.id.number(), brand: who.id.brand().0, entity: who.entity }
    }
}

impl From<SentBot> for Who {
    fn from(sent: SentBot) -> Who {
        Who { id: BotId::from_bits(sent.id | sent.brand), entity: sent.entity }
    }
}

impl From<(usize, BotId)> for Watched {
    fn from((crowd, bot): (usize, BotId)) -> Watched {
        Watched { crowd, bot: bot.number(), brand: bot.brand().0 }
    }
}
