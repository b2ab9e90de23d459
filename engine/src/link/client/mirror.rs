//! What the client knows of the game.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::link::protocol::{CrowdView, Hit, Reply, SentBytes, SentMachine, View};
use crate::link::wire::garbled;
use crate::{BotId, Machine, Trace, Who};

/// A crowd of the game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoteCrowd {
    /// The machine that it runs, made here from the game's files.
    pub machine: Machine,
    /// How often it has ticked.
    pub ticks: u64,
    /// How many bots it has.
    pub bots: usize,
    /// How many bots are in each state, by the state's index.
    pub counts: Vec<usize>,
    /// The bot-ticks spent in each state since the attach or the last reload, estimated from `counts`.
    pub time: Vec<u64>,
    /// How often each transition has fired while they were counted, by its index.
    pub fired: Vec<u64>,
}

/// What has come from the game.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "nearly all news is traces")]
pub enum News {
    /// A crowd is new, or was reloaded.
    Machine {
        /// Its index.
        crowd: usize,
    },
    /// A tick of the watched bot: each in which something happened, and the newest.
    Trace {
        /// The index of its crowd.
        crowd: usize,
        /// The tick, which can be asked why.
        trace: Trace,
    },
    /// The next bytes of the game's recording, for [`Recording::extend`](crate::replay::Recording::extend).
    Recording {
        /// Whether they are the first of a new recording.
        starts: bool,
        /// The bytes.
        bytes: Vec<u8>,
    },
    /// The bots that were asked for.
    Bots {
        /// The index of their crowd.
        crowd: usize,
        /// At most 1,000.
        bots: Vec<Who>,
    },
    /// The game has paused at a breakpoint.
    Hit {
        /// The index of the crowd.
        crowd: usize,
        /// The bot that hit it, which is now watched.
        bot: Who,
        /// Its index among those that were set.
        breakpoint: usize,
    },
    /// A push was taken.
    Pushed {
        /// How many crowds were reloaded.
        crowds: usize,
    },
    /// A request could not be carried out, for this reason.
    Refused(String),
    /// The link has ended, for this reason. Nothing follows.
    Closed(String),
}

#[derive(Clone, Default)]
pub(super) struct Mirror {
    pub crowds: Vec<RemoteCrowd>,
    pub folder: PathBuf,
    pub is_paused: bool,
    pub watched: Option<(usize, BotId)>,
}

impl Mirror {
    /// What changes whenever there is more to show, apart from the news.
    pub(super) fn summary(&self) -> impl PartialEq + use<> {
        let crowds: Vec<_> = self.crowds.iter().map(|crowd| (crowd.ticks, crowd.bots)).collect();
        (crowds, self.folder.clone(), self.is_paused, self.watched)
    }

    pub(super) fn take_in(&mut self, reply: Reply) -> io::Result<Vec<News>> {
        Ok(match reply {
            Reply::View(view) => self.update(view)?,
            Reply::Bots { crowd, bots } => {
                vec![News::Bots { crowd, bots: bots.into_iter().map(Who::from).collect() }]
            }
            Reply::Pushed { crowds } => vec![News::Pushed { crowds }],
            Reply::Refused(cause) => vec![News::Refused(cause)],
            Reply::Done | Reply::Welcome { .. } => Vec::new(),
        })
    }

    fn update(&mut self, view: View) -> io::Result<Vec<News>> {
        let (mut news, mut crowds) = (Vec::new(), Vec::new());
        for (index, seen) in view.crowds.into_iter().enumerate() {
            let mut crowd = match (&seen.machine, self.crowds.get(index)) {
                (Some(sent), _) => {
                    news.push(News::Machine { crowd: index });
                    RemoteCrowd::new(sent, seen.ticks)?
                }
                (None, Some(known)) => known.clone(),
                (None, None) => return Err(garbled("a crowd has no machine")),
            };
            crowd.update(seen)?;
            crowds.push(crowd);
        }
        let named = [view.watched.map(|watched| watched.crowd), view.hit.map(|hit| hit.crowd)];
        if named.into_iter().flatten().any(|crowd| crowd >= crowds.len()) {
            return Err(garbled("it names a crowd that is not there"));
        }
        let watched = view
            .watched
            .map(|watched| (watched.crowd, BotId::from_bits(watched.bot | watched.brand)));
        if let Some((crowd, _)) = watched {
            for sent in view.traces {
                let trace = sent.into_trace(&crowds[crowd].machine);
                let trace = trace.ok_or_else(|| garbled("a trace does not fit its machine"))?;
                news.push(News::Trace { crowd, trace });
            }
        }
        if let Some(SentBytes { starts, base64 }) = view.recording {
            news.push(News::Recording {
                starts,
                bytes: BASE64_STANDARD.decode(base64).map_err(garbled)?,
            });
        }
        if let Some(Hit { crowd, bot, breakpoint }) = view.hit {
            news.push(News::Hit { crowd, bot: bot.into(), breakpoint });
        }
        *self = Mirror { crowds, folder: view.folder.into(), is_paused: view.paused, watched };
        Ok(news)
    }
}

impl RemoteCrowd {
    fn new(sent: &SentMachine, ticks: u64) -> io::Result<RemoteCrowd> {
        let (main, _) = sent.files.first().ok_or_else(|| garbled("a machine has no files"))?;
        let files: BTreeMap<String, String> = sent.files.iter().cloned().collect();
        let machine = Machine::from_sources(main, &files).ok();
        let machine = machine.filter(|ours| SentMachine::from(ours) == *sent).ok_or_else(|| {
            io::Error::other(format!(
                "this version of botchart reads {main:.200} differently; use the game's version"
            ))
        })?;
        let (time, fired) = (vec![0; sent.states.len()], vec![0; sent.transitions.len()]);
        Ok(RemoteCrowd { machine, ticks, bots: 0, counts: Vec::new(), time, fired })
    }

    fn update(&mut self, seen: CrowdView) -> io::Result<()> {
        if seen.counts.len() != self.time.len() {
            return Err(garbled("the counts do not fit their machine"));
        }
        let passed = seen.ticks.saturating_sub(self.ticks);
        for (time, &count) in self.time.iter_mut().zip(&seen.counts) {
            *time = time.saturating_add(passed.saturating_mul(count as u64));
        }
        for (total, fired) in self.fired.iter_mut().zip(seen.fired) {
            *total = total.saturating_add(fired);
        }
        (self.ticks, self.bots, self.counts) = (seen.ticks, seen.bots, seen.counts);
        Ok(())
    }
}
