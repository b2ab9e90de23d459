//! A game in another process, seen over the debug link.

use crate::running::{Breakpoint, Live, Session, Trigger, main_name};
use crate::workspace::Snapshot;
use botchart::link::{Client, News};
use botchart::{BotId, Machine, Problem, Problems, Sources, Who};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock};

pub(crate) struct Attachment {
    pub port: u16,
    pub client: Client,
    /// The crowd that the chart shows.
    pub followed: usize,
    /// None until the game has told of that crowd.
    pub live: Option<Live>,
    watched: Option<Who>,
    /// For each list of bots that is on its way, whether the designer picks from it. Otherwise the first is watched.
    lists: VecDeque<bool>,
    /// The breakpoints that the game has. None when it needs them afresh.
    armed: Option<Vec<Breakpoint>>,
    /// For each crowd, what its breakpoints stand for.
    triggers: Vec<Vec<Trigger>>,
    counts_transitions: bool,
    /// Whether the game streams its recording. One that was built with the first release does not.
    pub is_recorded: bool,
    /// Whether the game was last told to run, and whether it was asked for a tick that has not come.
    is_running: bool,
    is_stepping: bool,
    told_to_watch: Option<(usize, BotId)>,
    /// What the link's thread wakes.
    window: Arc<OnceLock<egui::Context>>,
}

/// What the designer should learn of.
pub(crate) enum Report {
    Bots(Vec<Who>),
    Recording {
        starts: bool,
        bytes: Vec<u8>,
    },
    /// The game has paused for this bot, at this breakpoint.
    Hit(Who, Trigger),
    Note(String),
    Refused(String),
    Closed(String),
}

pub(crate) fn bot_name(bot: Who) -> String {
    format!("Bot {}", bot.entity)
}

impl Attachment {
    pub(crate) fn new(port: u16, token: &str) -> Result<Self, Problem> {
        let window = Arc::<OnceLock<egui::Context>>::default();
        let woken = window.clone();
        let client = Client::connect_recording(port, token, move || {
            _ = woken.get().map(egui::Context::request_repaint)
        })?;
        Ok(Self {
            port,
            client,
            followed: 0,
            live: None,
            watched: None,
            lists: VecDeque::new(),
            armed: None,
            triggers: Vec::new(),
            counts_transitions: false,
            is_recorded: false,
            is_running: true,
            is_stepping: false,
            told_to_watch: None,
            window,
        })
    }

    /// Takes in what the game has sent, and tells it what it does not know yet.
    pub(crate) fn update(
        &mut self,
        ctx: &egui::Context,
        breakpoints: &[Breakpoint],
        shows_heat: bool,
    ) -> Vec<Report> {
        self.window.get_or_init(|| ctx.clone());
        let news = self.client.poll();
        // A breakpoint of any crowd may have had another bot watched.
        if let Some((crowd, _)) = self
            .client
            .watched()
            .filter(|_| news.iter().any(|news| matches!(news, News::Hit { .. })))
        {
            self.show_crowd(crowd);
        }
        if let Some(crowd) = self.client.crowds().get(self.followed) {
            let live = self.live.get_or_insert_with(|| Live::new(&crowd.machine));
            live.follow(&crowd.machine);
            live.folder = self.client.folder().to_owned();
            (live.counts, live.totals.time, live.totals.fired) =
                (crowd.counts.clone(), crowd.time.clone(), crowd.fired.clone());
        }
        let reports = news.into_iter().filter_map(|news| self.take_in(news)).collect();
        if !self.is_recorded {
            self.keep_watching();
        }
        if self.armed.as_deref() != Some(breakpoints) {
            self.arm(breakpoints);
        }
        let shows_heat = shows_heat && !self.is_recorded;
        if std::mem::replace(&mut self.counts_transitions, shows_heat) != shows_heat {
            self.client.count_transitions(shows_heat);
        }
        reports
    }

    fn take_in(&mut self, news: News) -> Option<Report> {
        match news {
            News::Machine { .. } => self.armed = None,
            News::Trace { trace, .. } => {
                self.live.as_mut().filter(|live| live.machine == trace.machine)?.show(Some(&trace))
            }
            News::Bots { crowd, bots } => match self.lists.pop_front() {
                _ if crowd != self.followed => {}
                Some(true) => return Some(Report::Bots(bots)),
                _ => self.watch(*bots.first()?),
            },
            News::Hit { crowd, bot, breakpoint } => {
                self.watched = Some(bot);
                self.is_running = false;
                return Some(Report::Hit(bot, self.triggers.get(crowd)?.get(breakpoint)?.clone()));
            }
            News::Recording { starts, bytes } => {
                self.is_recorded = true;
                return Some(Report::Recording { starts, bytes });
            }
            News::Pushed { .. } => {
                return Some(Report::Note("The game runs your version now.".to_owned()));
            }
            News::Refused(cause) => return Some(Report::Refused(cause)),
            News::Closed(cause) => return Some(Report::Closed(cause)),
            _ => {}
        }
        None
    }

    /// Has some bot watched whenever there is one, so that the chart is never dark.
    fn keep_watching(&mut self) {
        let Some(live) = &mut self.live else { return };
        let is_gone = live.trace.is_some() && self.client.watched().is_none();
        if is_gone {
            self.watched = None;
            live.show(None);
        }
        live.bot = self.watched.map(bot_name);
        let has_bots = self.client.crowds().get(self.followed).is_some_and(|crowd| crowd.bots > 0);
        if has_bots && self.watched.is_none() && self.lists.is_empty() {
            self.lists.push_back(false);
            self.client.list_bots(self.followed, None);
        }
    }

    fn arm(&mut self, breakpoints: &[Breakpoint]) {
        self.triggers.clear();
        for (index, crowd) in self.client.crowds().iter().enumerate() {
            let found = breakpoints.iter().flat_map(|breakpoint| {
                let found = breakpoint.look_up(&crowd.machine, self.client.folder());
                found.into_iter().map(|found| (found, breakpoint.trigger.clone()))
            });
            let (list, triggers): (Vec<_>, Vec<_>) = found.unzip();
            self.client.set_breakpoints(index, &list);
            self.triggers.push(triggers);
        }
        self.armed = Some(breakpoints.to_vec());
    }

    /// Has the game run, step and watch as the debugger of its recording does.
    pub(crate) fn keep_step_with(&mut self, session: &Session) {
        let debugger = session.debugger();
        let is_stepping = session.wants_ticks() && debugger.playback.is_stepping();
        let is_running = session.wants_ticks() && !is_stepping;
        let frame = debugger.run.frame();
        if let Some(entity) = debugger.watched()
            && let Some((crowd, bot)) = frame.bot(entity)
            && let Some(index) = self
                .client
                .crowds()
                .iter()
                .position(|it| main_name(&it.machine) == main_name(crowd.machine()))
            && self.told_to_watch.replace((index, bot)) != Some((index, bot))
        {
            self.client.watch(Some((index, bot)));
        }
        match (std::mem::replace(&mut self.is_running, is_running), is_running) {
            (false, true) => self.client.resume(),
            (true, false) => self.client.pause(),
            _ => {}
        }
        if !std::mem::replace(&mut self.is_stepping, is_stepping) && is_stepping {
            self.client.step();
        }
    }

    pub(crate) fn show_crowd(&mut self, crowd: usize) {
        if crowd != self.followed {
            (self.followed, self.live, self.watched) = (crowd, None, None);
        }
    }

    pub(crate) fn watch(&mut self, bot: Who) {
        self.watched = Some(bot);
        self.client.watch(Some((self.followed, bot.id)));
    }

    /// Asks for the bots to pick from: all, or those in the state with this path.
    pub(crate) fn list_bots(&mut self, state: Option<&str>) {
        self.lists.push_back(true);
        self.client.list_bots(self.followed, state);
    }

    /// Sends the files that differ from the game's, and says whether there were any.
    pub(crate) fn push(&self, files: &Snapshot) -> Result<bool, Problems> {
        let read = |name: &str| files.read(&self.client.folder().join(name).to_string_lossy());
        let mut changed = BTreeMap::new();
        for crowd in self.client.crowds() {
            let running: Vec<(&str, &str)> = crowd.machine.files().collect();
            // A file that the game has built in may not be on this disk.
            let sources = |name: &str| {
                read(name).or_else(|problem| {
                    running
                        .iter()
                        .find(|file| file.0 == name)
                        .map(|file| file.1.to_owned())
                        .ok_or(problem)
                })
            };
            let sources = InFolder { folder: self.client.folder(), read: sources };
            let edited = Machine::from_sources(running[0].0, &sources)?;
            changed.extend(
                edited
                    .files()
                    .filter(|file| !running.contains(file))
                    .map(|(name, text)| (name.to_owned(), text.to_owned())),
            );
        }
        let has_news = !changed.is_empty();
        if has_news {
            self.client.push(changed.into_iter().collect());
        }
        Ok(has_news)
    }
}

/// Files whose names are relative to the game's folder.
struct InFolder<'a, R> {
    folder: &'a std::path::Path,
    read: R,
}

impl<R: Sources> Sources for InFolder<'_, R> {
    fn read(&self, name: &str) -> Result<String, Problem> {
        self.read.read(name)
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        botchart::paths::resolve(from, path, &|inner| {
            botchart::files::is_link(self.folder.join(inner))
        })
    }
}
