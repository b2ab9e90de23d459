//! One bot, and the order of its tick.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use botchart::{Entity, Status, Value};
use rand::SeedableRng;
use rand_xoshiro::SplitMix64;

use super::chart::{Chart, Implied, Kind, ROOT, Role, Think};
use super::evaluate::Place;
use super::functions::{float, like};
use super::pick::Cause;
use super::time::{Rest, duration, is_due, passes_multiple};
use super::token::{Holders, Ticket, Wish};
use super::{meter, query, team, tree};
use crate::game::{self, Call, Work};

const MOST_STEPS: u32 = 1000;

/// The variables of bots, by their entities.
pub(super) type Published = BTreeMap<u64, BTreeMap<String, Value>>;

/// An event with the fields that were given.
#[derive(Clone, Debug, Default)]
pub struct Event {
    /// Its name.
    pub name: String,
    /// Its fields.
    pub fields: BTreeMap<String, Value>,
    /// Who sent it.
    pub sender: Entity,
    /// The state whose completion it tells of.
    pub completed: Option<usize>,
    /// The one transition that gets it, after a commitment has held it back.
    pub only_for: Option<usize>,
    /// The first transition of a list that needs a token. It gets the event again, and so do the later ones that it has held back.
    pub again_from: Option<usize>,
}

/// A bot of the reference. Its times count from its spawn.
pub struct Bot<'a> {
    pub(super) chart: &'a Chart,
    pub(super) entity: u64,
    pub(super) game_tick: u32,
    pub(super) peers: Rc<Published>,
    pub(super) random: SplitMix64,
    pub(super) variables: BTreeMap<String, Value>,
    pub(super) now: u64,
    pub(super) dt: u64,
    pub(super) active: BTreeSet<usize>,
    pub(super) states: Vec<Stay>,
    pub(super) timers: Vec<Timer>,
    pub(super) meter_seeds: BTreeMap<String, u64>,
    pub(super) tasks: BTreeMap<usize, Task>,
    pub(super) queries: BTreeMap<String, query::Asked>,
    /// What `it` is.
    pub(super) item: query::Item,
    pub(super) writes: team::Writes,
    /// As of the last tick.
    pub(super) holders: Rc<Holders>,
    /// The events that come again on the next tick, when a token's answer is there.
    pub(super) deferred: Vec<Event>,
    /// By rule: since when it has been true, and whether that has been reported.
    breaches: Vec<Option<(u64, bool)>>,
    /// The rules that it has broken since they were last taken.
    pub broken: Vec<String>,
    pub(super) raised: VecDeque<Event>,
    /// Each with whether the bot sent it itself in this tick.
    pub(super) waiting: VecDeque<(Event, bool)>,
    pub(super) delayed: Vec<Delayed>,
    /// Its messages to others, each with the entity or the group that it goes to.
    pub(super) sent: Vec<(Value, Event)>,
    pub(super) calls: Vec<Call>,
    task_ended: bool,
    steps: u32,
    /// How fast its time passes.
    pub time_scale: f32,
}

/// What a bot remembers of one state or node.
#[derive(Clone, Default)]
pub(super) struct Stay {
    pub(super) entered: u64,
    /// When it last thought before this tick.
    thought: u64,
    /// For a state whose `think` is a formula.
    next_think: u64,
    is_thinking: bool,
    pub(super) rest: Rest,
    /// The seconds of its `commit`, or of a wait or timeout.
    pub(super) length: u64,
    /// How its work has ended.
    pub(super) result: Option<bool>,
    pub(super) history: Option<Vec<usize>>,
    pub(super) picked: Option<usize>,
    /// The arguments that its task was last started with.
    pub(super) work: Option<Work>,
    /// What it holds while it is active.
    pub(super) ticket: Option<Ticket>,
    pub(super) wish: Option<Wish>,
    pub(super) is_on: bool,
    pub(super) is_restarting: bool,
    pub(super) progress: tree::Progress,
}

/// What a bot remembers of one transition.
#[derive(Clone, Default)]
pub(super) struct Timer {
    /// The value of `after` or `every`.
    pub(super) length: u64,
    pub(super) true_for: u64,
    pub(super) fired: bool,
    pub(super) true_since: Option<u64>,
    /// Whether an interrupt's guard has been true on every think since the entry.
    pub(super) still_true: bool,
    /// The states whose completion a commitment holds back.
    pub(super) held_back: BTreeSet<usize>,
    pub(super) rest: Rest,
}

pub(super) struct Task {
    pub(super) work: Work,
    pub(super) ticks: i32,
}

pub(super) struct Delayed {
    pub(super) sent: u64,
    pub(super) delay: u64,
    pub(super) id: Option<String>,
    pub(super) to: Option<Value>,
    pub(super) event: Event,
}

impl<'a> Bot<'a> {
    pub(super) fn new(chart: &'a Chart, seed: u64, entity: u64) -> Self {
        let start = seed ^ entity.wrapping_mul(0xD134_2543_DE82_EF95);
        Bot {
            chart,
            entity,
            game_tick: 0,
            peers: Rc::default(),
            random: SplitMix64::from_seed(start.to_le_bytes()),
            variables: chart.defaults.clone(),
            now: 0,
            dt: 0,
            active: BTreeSet::new(),
            states: vec![Stay::default(); chart.states.len()],
            timers: vec![Timer::default(); chart.transitions.len()],
            meter_seeds: BTreeMap::new(),
            tasks: BTreeMap::new(),
            queries: BTreeMap::new(),
            item: BTreeMap::new(),
            writes: BTreeMap::new(),
            holders: Rc::default(),
            deferred: Vec::new(),
            breaches: vec![None; chart.rules.len()],
            broken: Vec::new(),
            raised: VecDeque::new(),
            waiting: VecDeque::new(),
            delayed: Vec::new(),
            sent: Vec::new(),
            calls: Vec::new(),
            task_ended: false,
            steps: 0,
            time_scale: 1.0,
        }
    }

    pub(super) fn spawn(&mut self, peers: Rc<Published>, game_tick: u32) {
        (self.peers, self.game_tick) = (peers, game_tick);
        for owner in 0..self.states.len() {
            if let Some(interval) = self.think_interval(owner) {
                self.states[owner].next_think = interval - self.head_start(interval);
            }
        }
        self.enter_root();
        self.settle();
    }

    /// Writes a variable.
    pub fn set(&mut self, name: &str, value: Value) {
        self.store(name, value);
        if self.chart.shared.contains_key(name) {
            *self.write_of(name) =
                team::Write { assigned: Some(self.variables[name]), additions: Vec::new() };
        }
    }

    /// Changes only this bot's copy.
    pub(super) fn store(&mut self, name: &str, value: Value) {
        let value = match self.chart.meters.contains(name) {
            true => Value::Float(meter::clamp(float(value))),
            false => value,
        };
        let variable = self.variables.get_mut(name).expect("a declared variable");
        *variable = like(*variable, value);
    }

    /// Queues an event from the game or from another bot.
    pub fn send(&mut self, event: Event) {
        self.waiting.push_back((event, false));
    }

    /// One tick, in the five parts of the manual.
    pub(super) fn tick(&mut self, peers: Rc<Published>, dt: f32, game_tick: u32) {
        (self.peers, self.game_tick, self.steps) = (peers, game_tick, 0);
        if self.is_finished() || self.time_scale == 0.0 {
            return;
        }
        self.advance_clock(duration((dt * self.time_scale).into()));
        if std::mem::take(&mut self.task_ended) {
            self.settle();
        }
        self.handle_waiting();
        for state in self.active.clone() {
            if self.thinks(state) && !self.is_finished() {
                query::think(self, state);
            }
        }
        self.step(Cause::Polled);
        for state in self.with_trees() {
            if self.thinks(state) {
                tree::think(self, state);
            }
        }
        self.settle();
        self.handle_waiting();
        self.run_tick_statements();
        self.settle();
        self.handle_waiting();
        self.plan_next_thinks();
        self.waiting.extend(self.deferred.drain(..).map(|event| (event, false)));
        self.tick_tasks();
    }

    /// Asks the rules, at the end of a tick. Those of a sub-machine count while it is active.
    pub(super) fn check_rules(&mut self) {
        let chart = self.chart;
        for (index, rule) in chart.rules.iter().enumerate() {
            let place = Place::of(chart.scopes[rule.scope].root, rule.scope);
            if !self.is_active(place.state) || !self.is_true(&rule.never, place) {
                self.breaches[index] = None;
                continue;
            }
            let allowed = rule.allowed.as_ref().map(|seconds| self.duration(seconds, place));
            let (since, is_reported) = self.breaches[index].get_or_insert((self.now, false));
            if allowed.is_none_or(|allowed| self.now - *since > allowed)
                && !std::mem::replace(is_reported, true)
            {
                self.broken.push(rule.name.clone());
            }
        }
    }

    /// The paths of the innermost active states.
    pub fn leaves(&self) -> Vec<String> {
        let states = self.active.iter().map(|&state| &self.chart.states[state]);
        states
            .filter(|state| state.children.is_empty())
            .filter(|state| matches!(state.role, Role::Drawn | Role::Choosing | Role::Waiting))
            .map(|state| state.path.trim_start_matches('/').into())
            .collect()
    }

    /// All variables.
    pub fn variables(&self) -> &BTreeMap<String, Value> {
        &self.variables
    }

    /// The calls to the game since they were last taken.
    pub fn take_calls(&mut self) -> Vec<Call> {
        std::mem::take(&mut self.calls)
    }

    /// Whether the last tick was cut short by the limit on steps.
    pub fn overran(&self) -> bool {
        self.steps >= MOST_STEPS
    }

    fn advance_clock(&mut self, dt: u64) {
        for state in 0..self.states.len() {
            if self.thinks(state) {
                self.states[state].thought = self.now;
            }
        }
        (self.dt, self.now) = (dt, self.now + dt);
        self.delayed.sort_by_key(|delayed| delayed.sent + delayed.delay);
        let now = self.now;
        self.states.iter_mut().for_each(|stay| stay.is_thinking = stay.next_think <= now);
        for due in self.delayed.extract_if(.., |it| is_due(now - it.sent, it.delay)) {
            match due.to {
                Some(to) => self.sent.push((to, due.event)),
                None => self.waiting.push_back((due.event, false)),
            }
        }
    }

    pub(super) fn thinks(&self, state: usize) -> bool {
        match self.chart.states[state].think {
            Think::Every(seconds) => {
                let interval = duration(seconds);
                let head_start = self.head_start(interval);
                interval == 0
                    || passes_multiple(
                        self.now - self.dt + head_start,
                        self.now + head_start,
                        interval,
                    )
            }
            Think::ByFormulaOf(owner) => self.states[owner].is_thinking,
        }
    }

    /// What the state's own `think` gives now, if that is a formula.
    fn think_interval(&mut self, state: usize) -> Option<u64> {
        let (formula, scope) = self.chart.states[state].think_formula.as_ref()?;
        let length = self.duration(formula, Place::of(state, *scope));
        Some(length - length / 1_000_000)
    }

    fn plan_next_thinks(&mut self) {
        for owner in 0..self.states.len() {
            if self.states[owner].is_thinking
                && let Some(interval) = self.think_interval(owner)
            {
                let next = &mut self.states[owner].next_think;
                while interval > 0 && *next <= self.now {
                    *next += interval;
                }
                *next = self.now.max(*next);
            }
        }
    }

    fn head_start(&self, interval: u64) -> u64 {
        ((self.entity as f64 * 0.618_033_988_749_895).fract() * interval as f64) as u64
    }

    /// The time since the state's last think, or since the last tick.
    pub(super) fn look_back(&self, state: usize) -> u64 {
        self.now - self.states[state].thought
    }

    pub(super) fn time_in(&self, state: usize) -> u64 {
        self.now - self.states[state].entered
    }

    /// When a `for` of `state` starts, whose guard is first seen to be true now.
    pub(super) fn start_of_tick(&self, state: usize) -> u64 {
        (self.now - self.dt).max(self.states[state].entered)
    }

    fn handle_waiting(&mut self) {
        while let Some((event, own)) = self.waiting.pop_front() {
            if !(own && self.overran()) {
                self.steps += u32::from(own);
                self.step(Cause::Event(&event));
                self.settle();
            }
        }
    }

    fn settle(&mut self) {
        while !self.overran() && !self.is_finished() {
            if !self.step(Cause::Immediate) && !self.step_trees() {
                let Some(event) = self.raised.pop_front() else { return };
                self.step(Cause::Event(&event));
            }
            self.steps += 1;
        }
        self.raised.clear();
    }

    /// Tells whether any had something to do.
    fn step_trees(&mut self) -> bool {
        let mut moving = self.with_trees();
        moving.retain(|&state| tree::wants_step(self, state));
        moving.iter().for_each(|&state| tree::step(self, state));
        !moving.is_empty()
    }

    fn with_trees(&self) -> Vec<usize> {
        let active = self.active.iter().copied().filter(|_| !self.is_finished());
        active.filter(|&state| self.chart.states[state].tree.is_some()).collect()
    }

    fn run_tick_statements(&mut self) {
        let chart = self.chart;
        for state in self.active.clone() {
            if self.is_finished() || !self.thinks(state) {
                continue;
            }
            let transitions =
                || chart.states[state].transitions.iter().map(|&id| (id, &chart.transitions[id]));
            for part in &chart.states[state].parts {
                let place = Place::of(state, part.scope);
                part.meters.iter().for_each(|(name, it)| meter::advance(self, name, it, place));
                for (id, transition) in transitions().filter(|it| it.1.scope == part.scope) {
                    if transition.true_for.is_some() {
                        let since = self.timers[id].true_since.unwrap_or(self.start_of_tick(state));
                        self.timers[id].true_since =
                            self.is_met(&transition.when, place).then_some(since);
                    }
                }
                self.run(&part.tick, place);
            }
            self.follow(state);
            for (id, interrupt) in
                transitions().filter(|it| it.1.implied == Some(Implied::TurnedTrue))
            {
                self.timers[id].still_true &=
                    self.is_met(&interrupt.when, Place::of(state, interrupt.scope));
            }
        }
    }

    fn tick_tasks(&mut self) {
        for state in self.tasks.keys().copied().collect::<Vec<_>>() {
            let task = self.tasks.get_mut(&state).expect("a task");
            task.ticks += 1;
            let (tag, status) = (task.work.0, game::progress(task.work, task.ticks));
            self.calls.push(Call::Tick(tag));
            if status != Status::Running {
                self.calls.push(Call::Stop(tag, status));
                self.tasks.remove(&state);
                self.states[state].result = Some(status == Status::Success);
                tree::note_end(self, state);
                self.task_ended = true;
            }
        }
    }

    pub(super) fn is_active(&self, state: usize) -> bool {
        self.active.contains(&state)
    }

    pub(super) fn is_finished(&self) -> bool {
        self.chart.states[ROOT].kind == Kind::Compound && self.is_complete(ROOT)
    }

    pub(super) fn is_complete(&self, id: usize) -> bool {
        let state = &self.chart.states[id];
        let mut children = state.children.iter();
        let is_final =
            |child: usize| self.is_active(child) && self.chart.states[child].kind == Kind::Final;
        match state.kind {
            _ if matches!(state.role, Role::Switch(_)) => self.is_complete(state.children[0]),
            Kind::Parallel => children.all(|&layer| is_final(layer) || self.is_complete(layer)),
            _ => children.any(|&child| is_final(child)),
        }
    }
}
