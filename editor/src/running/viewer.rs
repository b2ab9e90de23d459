//! What the editor keeps beside a debugger: the ticks in view, the open tools, and what the chart shows.

use super::live::MAX_NOTES;
use super::{Breakpoint, Comparison, Live, Nest, main_name, stays};
use botchart::debug::{Counts, Debugger};
use botchart::{Entity, Value};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The seconds that are in view at first.
const USUAL_SPAN: f64 = 20.0;
/// A frame spends a third of the last one's time on catching up, within these bounds, in seconds.
/// A fixed time would leave a slow window behind for minutes.
const TIME_TO_CATCH_UP: (f32, f32) = (0.015, 0.25);
/// How many bots' names are looked up for the texts of one tick.
const MAX_NAMES: usize = 2000;

/// Gives the folder that the names in a machine are relative to, by the name of its main file.
pub(crate) type Folders = Arc<dyn Fn(&str) -> PathBuf + Send + Sync>;

/// What is shown beside the lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tool {
    Bots,
    Find,
    Compare,
}

/// What a command asks of the debugger. It waits for the next frame, since a game lends its debugger only then.
#[derive(Clone, Debug)]
pub(crate) enum Order {
    TogglePause,
    Step {
        is_forward: bool,
    },
    SeekChange {
        is_forward: bool,
    },
    Open(Tool),
    ToggleMap,
    WatchFirst,
    /// Lists the bots in the state with this path.
    FindBots(String),
}

pub(crate) struct Viewer {
    /// None until there is a crowd.
    pub live: Option<Live>,
    /// The first tick in view, and how many there are.
    pub start: f64,
    pub span: f64,
    /// Whether a short run fills the lanes. That is so for one that no game adds to, until the designer zooms.
    pub fits_run: bool,
    /// The ticks that the designer has marked.
    pub stretch: Option<RangeInclusive<u64>>,
    pub tool: Option<Tool>,
    pub shows_map: bool,
    /// What is typed in the fields of the tools.
    pub bot_filter: String,
    pub expression: String,
    pub stay_filter: String,
    /// Where the map's bots have been, and what of that is in view.
    pub ground: egui::Rect,
    pub map_view: Option<egui::Rect>,
    /// Whether the run is a recording, and the file that holds it.
    pub can_compare: bool,
    pub file: Option<PathBuf>,
    pub compares_folder: bool,
    pub comparison: Option<Comparison>,
    /// False for a trial, which has a button of its own.
    pub can_save_test: bool,
    pub folders: Folders,
    /// The breakpoints that the debugger has.
    armed: Option<Vec<Breakpoint>>,
    /// The crowd that the chart shows.
    crowd: usize,
    /// The tick that was shown in the last frame.
    tick: Option<u64>,
    /// The longest stays, and the tick that the survey had reached then.
    stays: (Vec<Nest>, u64),
}

impl Default for Viewer {
    fn default() -> Self {
        Self::new(Arc::new(|_| PathBuf::new()))
    }
}

impl Viewer {
    pub(crate) fn new(folders: Folders) -> Self {
        Self {
            live: None,
            start: 0.0,
            span: 0.0,
            fits_run: false,
            stretch: None,
            tool: None,
            shows_map: false,
            bot_filter: String::new(),
            expression: String::new(),
            stay_filter: String::new(),
            ground: egui::Rect::NOTHING,
            map_view: None,
            can_compare: false,
            file: None,
            compares_folder: false,
            comparison: None,
            can_save_test: true,
            folders,
            armed: None,
            crowd: 0,
            tick: None,
            stays: (Vec::new(), 0),
        }
    }

    pub(crate) fn in_view(&self) -> RangeInclusive<u64> {
        self.start as u64..=(self.start + self.span) as u64
    }

    pub(crate) fn stays(&self) -> &[Nest] {
        &self.stays.0
    }

    /// Gives the debugger the breakpoints, if it lacks them.
    pub(crate) fn arm(&mut self, debugger: &mut Debugger, breakpoints: &[Breakpoint]) {
        if self.armed.as_deref() != Some(breakpoints) {
            let (list, folders) = (breakpoints.to_vec(), self.folders.clone());
            self.armed = Some(list.clone());
            debugger.set_breakpoints(move |machine| {
                let folder = folders(main_name(machine));
                list.iter().flat_map(|breakpoint| breakpoint.look_up(machine, &folder)).collect()
            });
        }
    }

    pub(crate) fn obey(&mut self, debugger: &mut Debugger, order: Order) {
        match order {
            Order::TogglePause => debugger.playback.toggle(),
            Order::Step { is_forward: true } => debugger.playback.step(),
            Order::Step { .. } => debugger.seek(debugger.tick().saturating_sub(1)),
            Order::SeekChange { is_forward } => debugger.seek_change(is_forward),
            Order::Open(tool) => self.tool = Some(tool),
            Order::ToggleMap => self.shows_map ^= true,
            Order::WatchFirst => {
                let first = debugger.run.frame().entities().first().copied();
                debugger.watch(first)
            }
            Order::FindBots(state) => (self.tool, self.bot_filter) = (Some(Tool::Bots), state),
        }
    }

    /// Works out what is in view, for a part of a frame's time.
    pub(crate) fn update(
        &mut self,
        debugger: &mut Debugger,
        shows_heat: bool,
        ctx: &egui::Context,
    ) {
        // Somebody is always watched, so that the chart is alive from the first frame.
        if debugger.watched().is_none() {
            self.obey(debugger, Order::WatchFirst);
        }
        self.keep_in_view(debugger);
        let share = ctx.input(|input| input.unstable_dt) / 3.0;
        let time = Duration::from_secs_f32(share.clamp(TIME_TO_CATCH_UP.0, TIME_TO_CATCH_UP.1));
        let deadline = Instant::now() + time;
        debugger.wants_survey = shows_heat || self.tool == Some(Tool::Find);
        if !debugger.catch_up(self.in_view(), &|| Instant::now() < deadline) {
            ctx.request_repaint();
        }
        let survey = debugger.survey();
        if self.tool == Some(Tool::Find) && self.stays.1 != survey.next {
            self.stays = (stays::nests(&survey.longest_stays()), survey.next);
        }
        self.refresh(debugger);
    }

    /// Makes what the chart shows of the debugger's tick.
    pub(crate) fn refresh(&mut self, debugger: &mut Debugger) {
        self.show_tick(debugger);
        let Some(live) = &mut self.live else { return };
        let active = live.trace.as_ref().map(|trace| trace.active()).unwrap_or_default();
        for (tick, notes) in live.notes.iter().rev() {
            for &(state, name) in notes.queries.iter().filter(|query| active.contains(&query.0)) {
                if let Entry::Vacant(entry) = live.asked.entry((state, name.as_str())) {
                    debugger.query_trace(*tick).map(|trace| entry.insert((*tick, trace.clone())));
                }
            }
        }
    }

    fn show_tick(&mut self, debugger: &Debugger) {
        let (frame, watched) = (debugger.run.frame(), debugger.watched());
        let has_watched =
            frame.crowds.iter().position(|it| watched.and_then(|bot| it.bot_of(bot)).is_some());
        self.crowd = has_watched.unwrap_or(self.crowd);
        let Some(crowd) = frame.crowds.get(self.crowd) else { return self.live = None };
        let (machine, mut live) = (crowd.machine(), Live::new(crowd.machine()));
        live.folder = match self.live.take().filter(|old| old.machine == *machine) {
            Some(old) => old.folder,
            None => (self.folders)(main_name(machine)),
        };
        live.first_tick = frame.tick.wrapping_sub(crowd.ticks());
        live.counts = machine.states().iter().map(|state| crowd.count(state.id)).collect();
        live.totals =
            debugger.survey().counts(machine).cloned().unwrap_or_else(|| Counts::new(machine));
        live.bot = watched.map(|watched| debugger.name(watched));
        live.entity = watched;
        live.queues = watched.map(|watched| frame.queues(watched)).unwrap_or_default();
        live.trace = watched.and_then(|watched| frame.trace(watched)).cloned();
        if let Some(track) = watched.and_then(|watched| debugger.track(watched)) {
            let since = track.traced.at(frame.tick).map_or(frame.tick, |span| span.first);
            let notes = track.notes.range(since..=frame.tick).rev().take(MAX_NOTES);
            live.notes = notes.map(|(tick, notes)| (*tick, notes.clone())).collect();
            live.notes.reverse();
        }
        let values = live.trace.iter().flat_map(|trace| trace.variables());
        let known =
            values.filter_map(|(_, it)| if let Value::Entity(it) = it { Some(it) } else { None });
        let placed = debugger.run.places().into_iter().map(|place| place.0);
        let entities = known.chain(frame.entities()).chain(placed).take(MAX_NAMES);
        let names: BTreeMap<Entity, String> =
            entities.filter_map(|entity| Some((entity, debugger.run.name(entity)?))).collect();
        live.names = Arc::new(names);
        self.live = Some(live);
    }

    /// The view follows the tick that is shown whenever that moves.
    fn keep_in_view(&mut self, debugger: &Debugger) {
        let (first, tick) = (*debugger.run.ticks().start(), debugger.tick());
        if self.span == 0.0 || self.fits_run {
            let usual = debugger.tick_at(debugger.run.seconds(first) + USUAL_SPAN) - first;
            // With room after the last tick, which the view keeps clear of its edge.
            let whole = (debugger.run.ticks().end() - first + 1) * 21 / 20 + 1;
            let span = if self.fits_run { usual.min(whole) } else { usual };
            self.span = span.clamp(20, 20_000) as f64;
        }
        if self.tick.replace(tick) != Some(tick) {
            let (tick, span) = (tick as f64, self.span);
            let is_far = !(self.start - span * 0.1..=self.start + span * 1.1).contains(&tick);
            let is_last = debugger.tick() == *debugger.run.ticks().end();
            self.start = match is_far && !is_last {
                true => tick - span * 0.4,
                false => self.start.clamp(tick - span * 0.97, tick - span * 0.03),
            };
        }
        self.start = self.start.min(*debugger.run.ticks().end() as f64).max(first as f64);
    }
}
