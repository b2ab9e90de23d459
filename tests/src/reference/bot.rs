//! One bot, and the order of its tick.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use botchart::{Status, Value};
use rand::SeedableRng;
use rand_xoshiro::SplitMix64;

use super::chart::{Chart, Kind, ROOT};
use super::evaluate::Place;
use super::functions::like;
use super::pick::Cause;
use crate::game::{self, Call, Work};

const SECOND: f64 = 705_600_000.0;
const MOST_STEPS: u32 = 1000;

/// An event with the fields that were given.
#[derive(Clone, Debug)]
pub struct Event {
    /// Its name.
    pub name: String,
    /// Its fields.
    pub fields: BTreeMap<String, Value>,
}

/// A bot of the reference. Times are in 705,600,000ths of a second since its spawn.
pub struct Bot<'a> {
    pub(super) chart: &'a Chart,
    pub(super) entity: u64,
    pub(super) game_tick: u32,
    pub(super) random: SplitMix64,
    pub(super) variables: BTreeMap<String, Value>,
    pub(super) now: u64,
    dt: u64,
    /// For each state, when it last thought before this tick.
    thought: Vec<u64>,
    pub(super) active: BTreeSet<usize>,
    pub(super) entered: Vec<u64>,
    pub(super) state_rests: Vec<Rest>,
    pub(super) history: BTreeMap<usize, Vec<usize>>,
    pub(super) timers: Vec<Timer>,
    pub(super) tasks: BTreeMap<usize, Task>,
    pub(super) raised: VecDeque<Event>,
    /// Each with whether the bot sent it itself in this tick.
    pub(super) waiting: VecDeque<(Event, bool)>,
    pub(super) delayed: Vec<Delayed>,
    pub(super) calls: Vec<Call>,
    task_ended: bool,
    steps: u32,
}

/// What a bot remembers of one transition.
#[derive(Clone, Default)]
pub(super) struct Timer {
    /// The value of `after` or `every`.
    pub(super) length: u64,
    pub(super) fired: bool,
    pub(super) last_false: u64,
    pub(super) rest: Rest,
}

/// A cooldown.
#[derive(Clone, Copy, Default)]
pub(super) struct Rest {
    pub(super) since: u64,
    pub(super) length: u64,
}

pub(super) struct Task {
    pub(super) work: Work,
    pub(super) ticks: i32,
    pub(super) status: Status,
}

pub(super) struct Delayed {
    pub(super) sent: u64,
    pub(super) delay: u64,
    pub(super) id: Option<String>,
    pub(super) event: Event,
}

impl<'a> Bot<'a> {
    /// Spawns a bot with some variables set, on a tick of the game.
    pub fn spawn(
        chart: &'a Chart,
        seed: u64,
        entity: u64,
        values: &[(&str, Value)],
        game_tick: u32,
    ) -> Self {
        let states = chart.states.len();
        let mut bot = Bot {
            chart,
            entity,
            game_tick,
            random: SplitMix64::from_seed(
                (seed ^ entity.wrapping_mul(0xD134_2543_DE82_EF95)).to_le_bytes(),
            ),
            variables: chart.defaults.clone(),
            now: 0,
            dt: 0,
            thought: vec![0; states],
            active: BTreeSet::new(),
            entered: vec![0; states],
            state_rests: vec![Rest::default(); states],
            history: BTreeMap::new(),
            timers: vec![Timer::default(); chart.transitions.len()],
            tasks: BTreeMap::new(),
            raised: VecDeque::new(),
            waiting: VecDeque::new(),
            delayed: Vec::new(),
            calls: Vec::new(),
            task_ended: false,
            steps: 0,
        };
        values.iter().for_each(|&(name, value)| bot.set(name, value));
        bot.enter_root();
        bot.settle();
        bot
    }

    /// Writes a variable.
    pub fn set(&mut self, name: &str, value: Value) {
        let variable = self.variables.get_mut(name).expect("a declared variable");
        *variable = like(*variable, value);
    }

    /// Queues an event from the game.
    pub fn send(&mut self, event: Event) {
        self.waiting.push_back((event, false));
    }

    /// One tick, in the five parts of the manual.
    pub fn tick(&mut self, dt: f32, game_tick: u32) {
        (self.game_tick, self.steps) = (game_tick, 0);
        self.advance_clock(duration(dt.into()));
        if std::mem::take(&mut self.task_ended) {
            self.settle();
        }
        self.handle_waiting();
        self.step(Cause::Polled);
        self.settle();
        self.handle_waiting();
        self.run_tick_statements();
        self.settle();
        self.handle_waiting();
        self.tick_tasks();
    }

    /// Stops the tasks, as the bot's removal does.
    pub fn remove(&mut self) {
        self.active.clone().into_iter().rev().for_each(|state| self.stop_task(state));
    }

    /// The paths of the innermost active states.
    pub fn leaves(&self) -> Vec<String> {
        let states = self.active.iter().map(|&state| &self.chart.states[state]);
        states
            .filter(|state| state.children.is_empty())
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
        for state in 0..self.thought.len() {
            if self.thinks(state) {
                self.thought[state] = self.now;
            }
        }
        (self.dt, self.now) = (dt, self.now + dt);
        self.delayed.sort_by_key(|delayed| delayed.sent + delayed.delay);
        let now = self.now;
        let due = self.delayed.extract_if(.., |delayed| is_due(now - delayed.sent, delayed.delay));
        self.waiting.extend(due.map(|delayed| (delayed.event, false)));
    }

    pub(super) fn thinks(&self, state: usize) -> bool {
        let interval = duration(self.chart.states[state].think);
        let head_start =
            ((self.entity as f64 * 0.618_033_988_749_895).fract() * interval as f64) as u64;
        interval == 0
            || passes_multiple(self.now - self.dt + head_start, self.now + head_start, interval)
    }

    /// The time since the state's last think, or since the last tick.
    pub(super) fn look_back(&self, state: usize) -> u64 {
        self.now - self.thought[state]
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
        while !self.overran() {
            if !self.step(Cause::Immediate) {
                let Some(event) = self.raised.pop_front() else { return };
                self.step(Cause::Event(&event));
            }
            self.steps += 1;
        }
        self.raised.clear();
    }

    fn run_tick_statements(&mut self) {
        let chart = self.chart;
        for state in self.active.clone() {
            if self.is_finished() || !self.thinks(state) {
                continue;
            }
            for &id in &chart.states[state].transitions {
                let transition = &chart.transitions[id];
                if let (Some(_), Some(guard)) = (&transition.true_for, &transition.when)
                    && !self.is_true(guard, Place::of(state))
                {
                    self.timers[id].last_false = self.now;
                }
            }
            self.run(&chart.states[state].tick, Place::of(state));
        }
    }

    fn tick_tasks(&mut self) {
        for task in self.tasks.values_mut().filter(|task| task.status == Status::Running) {
            task.ticks += 1;
            task.status = game::progress(task.work, task.ticks);
            self.calls.push(Call::Tick(task.work.0));
            if task.status != Status::Running {
                self.calls.push(Call::Stop(task.work.0, task.status));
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

    pub(super) fn is_complete(&self, state: usize) -> bool {
        let mut children = self.chart.states[state].children.iter();
        let is_final =
            |child: usize| self.is_active(child) && self.chart.states[child].kind == Kind::Final;
        match self.chart.states[state].kind {
            Kind::Parallel => children.all(|&layer| is_final(layer) || self.is_complete(layer)),
            _ => children.any(|&child| is_final(child)),
        }
    }
}

pub(super) fn duration(seconds: f64) -> u64 {
    (seconds * SECOND).round() as u64
}

pub(super) fn seconds(duration: u64) -> f32 {
    (duration as f64 / SECOND) as f32
}

pub(super) fn is_due(passed: u64, length: u64) -> bool {
    passed >= length - length / 1_000_000
}

pub(super) fn passes_multiple(from: u64, to: u64, period: u64) -> bool {
    let slack = period / 1_000_000;
    (to + slack) / period > (from + slack) / period
}
