//! The debugger: a place in a run, the bots that are looked at, and what has been worked out.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use super::playback::Pace;
use super::{
    Breakpoint, Frame, Mark, Playback, Rewind, Run, Scout, Search, Simulation, Spans, Survey,
    Track, Traps,
};
use crate::{Entity, Machine, Problems, Trace};

/// How far a step by a change of state looks, and how far back the watched bot's past is worked out, in seconds.
const REACH: f64 = 60.0;
/// How many bars, points and notes are kept beside those in view. Beyond that all are worked out afresh.
const MOST_KEPT: usize = 1 << 20;
/// How many traces of the watched bot are kept for their queries.
const MOST_TRACES: usize = 32;

/// Moves through a [`Run`], stops at breakpoints, and works out lanes, totals and searches.
pub struct Debugger<R: ?Sized = dyn Run> {
    /// Whether the run plays.
    pub playback: Playback,
    /// Whether [`Debugger::catch_up`] is to complete the [survey](Debugger::survey).
    pub wants_survey: bool,
    findings: Findings,
    stops: Stops,
    /// The run. Move through it with the debugger's methods.
    pub run: R,
}

/// All that is worked out from the ticks that pass, whoever plays them.
#[derive(Default)]
struct Findings {
    watched: Option<Entity>,
    pinned: Vec<Entity>,
    plotted: Vec<String>,
    tracks: BTreeMap<Entity, Track>,
    survey: Survey,
    search: Option<Search>,
    /// The size of the tracks when the view was first complete.
    needed: Option<usize>,
    /// Ticks on which the watched bot asked a query, the one that was noted last at the back.
    traces: VecDeque<(u64, Trace)>,
    /// The first tick of the run.
    start: u64,
}

type Lookup = dyn Fn(&Machine) -> Vec<Breakpoint> + Send + Sync;

#[derive(Default)]
struct Stops {
    lookup: Option<Box<Lookup>>,
    /// By crowd.
    traps: Vec<Traps>,
    /// The tick that the traps have seen last.
    tick: Option<u64>,
}

struct Stop {
    entity: Entity,
    /// What stands before the bot's name in the message, and what after it.
    words: (&'static str, String),
}

impl<R: Run> Debugger<R> {
    /// Paused, with nobody watched.
    pub fn new(run: R) -> Debugger<R> {
        let (playback, findings, stops) = Default::default();
        Debugger { playback, wants_survey: false, findings, stops, run }
    }
}

impl<R: Run + ?Sized> Debugger<R> {
    /// The tick that is shown.
    pub fn tick(&self) -> u64 {
        self.run.tick()
    }

    /// What to call an entity: the game's name for it, or else its number.
    pub fn name(&self, entity: Entity) -> String {
        self.run.name(entity).unwrap_or_else(|| format!("Bot {entity}"))
    }

    /// The first tick that ends at this time or later, which may lie beyond the run.
    pub fn tick_at(&self, seconds: f64) -> u64 {
        let (mut low, mut high) = (*self.run.ticks().start(), 1 << 40);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if self.run.seconds(middle) < seconds - 1e-6 {
                (middle + 1, high)
            } else {
                (low, middle)
            };
        }
        low
    }

    /// The bot whose decisions are explained.
    pub fn watched(&self) -> Option<Entity> {
        self.findings.watched
    }

    /// Chooses that bot. The tick that is shown is played again, so that it is explained too.
    pub fn watch(&mut self, entity: Option<Entity>) {
        if std::mem::replace(&mut self.findings.watched, entity) != entity {
            self.run.seek(self.tick(), entity);
            self.findings.traces.clear();
            self.findings.drop_unused();
        }
    }

    /// The bots that have lanes beside the watched one.
    pub fn pinned(&self) -> &[Entity] {
        &self.findings.pinned
    }

    /// Gives a bot lanes, or takes them away.
    pub fn pin(&mut self, entity: Entity, is_pinned: bool) {
        self.findings.pinned.retain(|other| *other != entity);
        self.findings.pinned.extend(is_pinned.then_some(entity));
        self.findings.drop_unused();
    }

    /// The variables of the watched bot that are plotted.
    pub fn plotted(&self) -> &[String] {
        &self.findings.plotted
    }

    /// Plots a variable, or stops doing so.
    pub fn plot(&mut self, variable: &str, is_plotted: bool) {
        self.findings.plotted.retain(|name| name != variable);
        if is_plotted {
            self.findings.plotted.push(variable.to_owned());
            self.findings.tracks.values_mut().for_each(|track| track.traced = Spans::default());
        }
    }

    /// The lanes of the watched bot or of a pinned one.
    pub fn track(&self, entity: Entity) -> Option<&Track> {
        self.findings.tracks.get(&entity)
    }

    /// The totals, as far as they are worked out.
    pub fn survey(&self) -> &Survey {
        &self.findings.survey
    }

    /// The search, as far as it has got.
    pub fn search(&self) -> Option<&Search> {
        self.findings.search.as_ref()
    }

    /// Starts a search of the whole run for the bots of which a guard is true, or ends it.
    pub fn set_search(&mut self, expression: Option<&str>) {
        self.findings.search = expression.map(Search::new);
    }

    /// What to point out on a timeline.
    pub fn marks(&self) -> Vec<(u64, Mark)> {
        let faults = self.survey().incidents.iter().map(|(tick, _)| (*tick, Mark::Fault));
        faults.chain(self.run.marks()).collect()
    }

    /// Replaces the breakpoints. `lookup` gives those of a machine, and is asked again after each reload.
    pub fn set_breakpoints(
        &mut self,
        lookup: impl Fn(&Machine) -> Vec<Breakpoint> + Send + Sync + 'static,
    ) {
        self.stops = Stops { lookup: Some(Box::new(lookup)), ..Stops::default() };
    }

    /// Pauses at a tick of the run.
    pub fn seek(&mut self, tick: u64) {
        self.playback.pause(None);
        let ticks = self.run.ticks();
        self.run.seek(tick.clamp(*ticks.start(), *ticks.end()), self.watched());
    }

    /// Goes back to the watched bot's last change of state, or plays on to its next. Each looks a minute far.
    pub fn seek_change(&mut self, is_forward: bool) {
        let (now, seconds) = (self.tick(), self.run.seconds(self.tick()));
        let Some(watched) = self.watched() else { return };
        if is_forward {
            return self.playback.go(Pace::ToChange(seconds + REACH));
        }
        let (limit, mut end) = (self.tick_at(seconds - REACH), now);
        while end > limit {
            let start = end.saturating_sub(64).max(limit);
            self.fill(start.saturating_sub(1)..=end - 1, &|| true);
            let moves = self.track(watched).and_then(|it| it.moves.within(start..=end - 1).last());
            if let Some(tick) = moves.map(|span| span.first) {
                return self.seek(tick);
            }
            end = start;
        }
        self.playback.pause(Some(self.no_change()));
    }

    /// Whether it is time for the next tick.
    pub fn is_due(&self) -> bool {
        match self.playback.pace {
            Pace::Playing => self.playback.owed >= self.next_length(),
            pace => pace != Pace::Paused,
        }
    }

    /// How far to draw from the tick before (0) to the one that is shown (1).
    pub fn blend(&self) -> f32 {
        let share = (self.playback.owed / self.next_length()).min(1.0) as f32;
        if self.playback.is_playing() { share } else { 1.0 }
    }

    /// Plays the next tick, and pauses if it hits a breakpoint or breaks a rule. Returns false if there is none.
    pub fn step(&mut self) -> bool {
        self.step_by(|run, watched, look| run.step(watched, look))
    }

    /// Works out the lanes for the ticks in `view`, the search and the survey, while `has_time` says so. Returns whether all is done.
    pub fn catch_up(&mut self, view: RangeInclusive<u64>, has_time: &dyn Fn() -> bool) -> bool {
        let size = |findings: &Findings| findings.tracks.values().map(Track::size).sum::<usize>();
        if self.findings.needed.is_some_and(|needed| size(&self.findings) > needed + MOST_KEPT) {
            (self.findings.tracks, self.findings.needed) = Default::default();
        }
        if !self.run.catch_up(has_time) || !self.fill(view, has_time) {
            return false;
        }
        self.findings.needed = self.findings.needed.or_else(|| Some(size(&self.findings)));
        // While it plays, the ticks that pass are noted anyway.
        let reach = if self.playback.is_paused() { REACH } else { 0.0 };
        let past = self.tick_at(self.run.seconds(self.tick()) - reach)..=self.tick();
        self.go_through(has_time) && self.fill(past, has_time)
    }

    /// The trace of the watched bot on a tick on which it asked a query. What is shown stays.
    pub fn query_trace(&mut self, tick: u64) -> Option<&Trace> {
        let findings = &mut self.findings;
        if findings.traces.iter().all(|known| known.0 != tick) && self.run.ticks().contains(&tick) {
            self.run.scan(Scout::Lanes, tick, findings.watched, &mut |frame| {
                findings.keep_trace(frame);
                false
            });
        }
        findings.traces.iter().find(|known| known.0 == tick).map(|known| &known.1)
    }

    /// The run has changed after this tick.
    pub fn forget_after(&mut self, tick: u64) {
        let Findings { tracks, survey, search, traces, .. } = &mut self.findings;
        traces.retain(|known| known.0 <= tick);
        tracks.values_mut().for_each(|track| track.forget_after(tick));
        if survey.next > tick + 1 {
            *survey = Survey::default();
        }
        if let Some(search) = search.as_mut().filter(|search| search.next > tick + 1) {
            *search = Search::new(&search.expression);
        }
    }

    fn next_length(&self) -> f64 {
        self.run.seconds(self.tick() + 1) - self.run.seconds(self.tick())
    }

    fn no_change(&self) -> String {
        let name = self.watched().map(|watched| self.name(watched)).unwrap_or_default();
        format!("{name} changes no state within a minute of here")
    }

    fn step_by(
        &mut self,
        step: impl FnOnce(&mut R, Option<Entity>, &mut dyn FnMut(&Frame)) -> bool,
    ) -> bool {
        let (watched, length, mut stop) = (self.watched(), self.next_length(), None);
        let Self { run, findings, stops, .. } = self;
        findings.start = *run.ticks().start();
        let frame = run.frame();
        stops.prepare(&frame);
        findings.note_totals(&frame);
        drop(frame);
        let has_stepped = step(run, watched, &mut |frame| {
            findings.note(frame, true);
            findings.keep_trace(frame);
            stop = stops.check(frame, watched);
        });
        if !has_stepped {
            return false;
        }
        self.playback.pay(length);
        let has_moved = |it: &Track| it.moves.at(self.tick()).is_some();
        match (stop, self.playback.pace) {
            (Some(Stop { entity, words: (before, after) }), _) => {
                self.watch(Some(entity));
                self.playback.pause(Some(format!("{before}{}{after}", self.name(entity))));
            }
            (_, Pace::OneTick) => self.playback.pause(None),
            (_, Pace::ToChange(_))
                if watched.and_then(|it| self.track(it)).is_some_and(has_moved) =>
            {
                self.playback.pause(None)
            }
            (_, Pace::ToChange(limit)) if self.run.seconds(self.tick()) >= limit => {
                self.playback.pause(Some(self.no_change()))
            }
            _ => {}
        }
        true
    }

    /// Returns whether the lanes are complete over these ticks.
    fn fill(&mut self, ticks: RangeInclusive<u64>, has_time: &dyn Fn() -> bool) -> bool {
        let (all, findings) = (self.run.ticks(), &mut self.findings);
        let (first, last) = (*ticks.start().max(all.start()), *ticks.end().min(all.end()));
        findings.start = *all.start();
        let mut from = first;
        while let Some(gap) = findings.first_gap(from..=last) {
            if !has_time() {
                return false;
            }
            from = gap + 1;
            self.run.scan(Scout::Lanes, gap, findings.watched, &mut |frame| {
                findings.note(frame, true);
                from = from.max(frame.tick + 1);
                from <= last && findings.first_gap(from..=from).is_some() && has_time()
            });
        }
        true
    }

    /// Returns whether the search and the survey have reached the end, as far as they are wanted.
    fn go_through(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        let (all, findings) = (self.run.ticks(), &mut self.findings);
        findings.start = *all.start();
        let survey = self.wants_survey.then_some(findings.survey.next);
        let search = findings.search.as_ref().map(|search| search.next);
        let next = survey.into_iter().chain(search).min().map(|next| next.max(findings.start));
        let Some(next) = next.filter(|next| next <= all.end()) else { return true };
        let mut is_done = true;
        self.run.scan(Scout::Survey, next, None, &mut |frame| {
            findings.note(frame, false);
            is_done = has_time();
            is_done
        });
        is_done
    }
}

impl<W: Simulation> Debugger<Rewind<W>> {
    /// Like [`Debugger::step`]. `stepped` sees the world after the step, and before the changes that were made on that tick.
    pub fn step_and(&mut self, stepped: impl FnOnce(&W)) {
        self.step_by(|run, watched, look| {
            run.step_and(watched, look, stepped);
            true
        });
    }

    /// Changes the world now. If it had been played further, that run stays as the ghost. After an error nothing has changed.
    pub fn change(&mut self, change: W::Change) -> Result<(), Problems> {
        self.run.change(change)?;
        self.forget_after(self.tick());
        Ok(())
    }
}

impl Findings {
    fn bots(&self) -> impl Iterator<Item = Entity> + '_ {
        self.watched.iter().chain(&self.pinned).copied()
    }

    fn drop_unused(&mut self) {
        let used: Vec<Entity> = self.bots().collect();
        self.tracks.retain(|entity, _| used.contains(entity));
    }

    fn first_gap(&self, ticks: RangeInclusive<u64>) -> Option<u64> {
        let gap = |entity| match self.tracks.get(&entity) {
            Some(track) => track.first_gap(ticks.clone(), self.watched == Some(entity)),
            None => ticks.clone().next(),
        };
        self.bots().filter_map(gap).min()
    }

    fn note(&mut self, frame: &Frame, fills_lanes: bool) {
        for &entity in self.watched.iter().chain(&self.pinned).filter(|_| fills_lanes) {
            let plotted = (self.watched == Some(entity)).then_some(&self.plotted[..]);
            self.tracks.entry(entity).or_default().note(frame, entity, plotted);
        }
        self.note_totals(frame);
    }

    fn keep_trace(&mut self, frame: &Frame) {
        let trace = self.watched.and_then(|watched| frame.trace(watched));
        if let Some(trace) = trace.filter(|trace| !trace.queries().is_empty()) {
            self.traces.drain(..self.traces.len().saturating_sub(MOST_TRACES - 1));
            self.traces.push_back((frame.tick, trace.clone()));
        }
    }

    /// The survey and the search take each tick once, and in order.
    fn note_totals(&mut self, frame: &Frame) {
        if self.survey.next.max(self.start) == frame.tick {
            self.survey.note(frame);
        }
        if let Some(search) =
            self.search.as_mut().filter(|it| it.next.max(self.start) == frame.tick)
        {
            search.note(frame);
        }
    }
}

impl Stops {
    /// Before a step. A guard that is true already stops nobody.
    fn prepare(&mut self, frame: &Frame) {
        self.follow(frame);
        if self.tick != Some(frame.tick) {
            self.traps.iter_mut().zip(&frame.crowds).for_each(|(traps, it)| traps.prime(&**it));
        }
    }

    /// Gives each crowd the traps of its machine.
    fn follow(&mut self, frame: &Frame) {
        let Some(lookup) = &self.lookup else { return };
        self.traps.truncate(frame.crowds.len());
        for (index, crowd) in frame.crowds.iter().enumerate() {
            let machine = crowd.machine();
            match self.traps.get_mut(index) {
                Some(traps) if traps.machine == *machine => {}
                Some(traps) => traps.replace(&**crowd, lookup(machine)),
                None => self.traps.push(Traps::new(machine, lookup(machine)).0),
            }
        }
    }

    /// After a step. Of several bots that hit a breakpoint or broke a rule, the watched one comes first.
    fn check(&mut self, frame: &Frame, watched: Option<Entity>) -> Option<Stop> {
        self.follow(frame);
        self.tick = Some(frame.tick);
        let hits = self.traps.iter_mut().zip(&frame.crowds).filter_map(|(traps, crowd)| {
            let (bot, index) = traps.spring(&**crowd, watched.and_then(|it| crowd.bot_of(it)))?;
            let words = ("Breakpoint for ", format!(": {}", traps.list[index]));
            Some(Stop { entity: crowd.entity(bot), words })
        });
        let hits: Vec<Stop> = hits.collect();
        let broken = frame.incidents.iter().filter(|incident| incident.is_rule);
        let broken =
            broken.map(|it| Stop { entity: it.entity, words: ("", format!(": {}", it.message)) });
        broken.chain(hits).min_by_key(|stop| Some(stop.entity) != watched)
    }
}
