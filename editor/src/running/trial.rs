//! A bot without a game. What the designer does is a script, which is played afresh after each move and each edit.

use crate::running::Live;
use crate::workspace::Snapshot;
use botchart::script::{Ending, Expect, Line, Moment, Options, Script, Stage};
use botchart::{Machine, Problems, Role};
use serde_json::{Map, Value};

/// The seconds in a tick, as in a script that gives none.
pub(crate) const DT: f64 = 0.1;
/// Every move plays the whole script again, so there is an end to it: ten minutes.
const MAX_TICKS: u64 = 6000;
/// Only this many ticks before the end are looked at for transitions that have fired.
const SHOWN_TICKS: u64 = 60;

pub(crate) enum Move {
    /// Gives an input a value, or a condition of the game an answer.
    Set(String, Value),
    Send(Value),
    Finish(String, Ending),
    Tick(u32),
    Back,
    Restart,
    Play(bool),
}

/// What the bot is like at the end of the script.
#[derive(Default)]
pub(crate) struct Status {
    pub values: Map<String, Value>,
    pub tasks: Vec<String>,
    pub actions: Vec<String>,
    pub ticks: u64,
    pub problems: Problems,
    /// What was true after each line.
    expectations: Vec<Expect>,
}

pub(crate) struct Trial {
    pub live: Live,
    pub status: Status,
    pub is_playing: bool,
    lines: Vec<Line>,
    /// Whether the last line is a slider's move that is still going on.
    is_adjusting: bool,
}

impl Trial {
    pub(crate) fn new(machine: &Machine) -> Self {
        let mut trial = Self {
            live: Live::new(machine),
            status: Status::default(),
            is_playing: false,
            lines: Vec::new(),
            is_adjusting: false,
        };
        trial.make(Move::Restart);
        trial
    }

    /// Each change takes one tick, so that its effect shows at once.
    pub(crate) fn make(&mut self, next: Move) {
        let mut line = Line::default();
        line.ticks = 1;
        let was_adjusting =
            std::mem::replace(&mut self.is_adjusting, matches!(next, Move::Set(..)));
        match next {
            Move::Tick(_) if self.is_full() => return self.is_playing = false,
            Move::Set(name, value) => {
                self.lines.pop_if(|last| {
                    was_adjusting && last.set.contains_key(&name) && !value.is_boolean()
                });
                line.set.insert(name, value);
            }
            Move::Send(event) => line.send.push(event),
            Move::Finish(task, ending) => drop(line.finish.insert(task, ending)),
            Move::Tick(ticks) => {
                let only_ticks = |last: &mut Line| {
                    last.set.is_empty() && last.send.is_empty() && last.finish.is_empty()
                };
                line.ticks = ticks
                    + self
                        .lines
                        .pop_if(|last| self.is_playing && only_ticks(last))
                        .map_or(0, |last| last.ticks);
            }
            Move::Back => {
                self.is_playing = false;
                self.lines.truncate(self.lines.len().saturating_sub(1).max(1));
                return self.replay(&self.live.machine.clone());
            }
            Move::Restart => self.lines.clear(),
            Move::Play(is_playing) => return self.is_playing = is_playing,
        }
        self.lines.push(line);
        self.replay(&self.live.machine.clone());
    }

    /// Whether time can be stepped no further.
    pub(crate) fn is_full(&self) -> bool {
        self.status.ticks >= MAX_TICKS
    }

    pub(crate) fn end_adjusting(&mut self) {
        self.is_adjusting = false;
    }

    /// The last answer that was given for a condition of the game.
    pub(crate) fn answer(&self, condition: &str) -> bool {
        self.lines
            .iter()
            .rev()
            .find_map(|line| line.set.get(condition))
            .is_some_and(|answer| *answer == true)
    }

    pub(crate) fn replay(&mut self, machine: &Machine) {
        let (mut live, mut status, mut options) =
            (Live::new(machine), Status::default(), Options::default());
        options.trace = true;
        let total: u64 = self.lines.iter().map(|line| u64::from(line.ticks)).sum();
        let look = |moment: Moment, stage: &Stage| match moment {
            Moment::Tick { .. } if stage.ticks() + SHOWN_TICKS > total => live.show(stage.trace()),
            Moment::Line { .. } => status.note(stage),
            _ => {}
        };
        status.problems = Script::new("trial", self.lines.clone())
            .play_with(machine, &Snapshot::default(), &options, look)
            .problems;
        live.bot = Some("The bot on trial".to_owned());
        (self.live, self.status) = (live, status);
    }

    /// What was done, with the states and outputs that it led to as expectations.
    pub(crate) fn script(&self) -> String {
        let lines =
            self.lines.iter().cloned().zip(&self.status.expectations).map(|(mut line, expect)| {
                line.expect = Some(expect.clone());
                line
            });
        Script::new("trial", lines).to_string()
    }
}

impl Status {
    fn note(&mut self, stage: &Stage) {
        self.values = stage
            .variables()
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value.to_json()))
            .collect();
        self.tasks = stage.tasks().iter().map(ToString::to_string).collect();
        self.actions =
            stage.actions().iter().rev().take(8).rev().map(ToString::to_string).collect();
        self.ticks = stage.ticks();
        let outputs =
            stage.machine().variables().iter().filter(|variable| variable.role == Role::Output);
        let outputs = outputs
            .filter_map(|output| self.values.get_key_value(&output.name))
            .filter(|(_, value)| !value.is_null());
        let mut expect = Expect::default();
        expect.active = Some(stage.active().iter().map(|path| format!("/{path}")).collect());
        expect.vars = outputs.map(|(name, value)| (name.clone(), value.clone())).collect();
        self.expectations.push(expect);
    }
}
