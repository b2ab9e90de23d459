//! A bot without a game. What the designer does is a script, which is played afresh after each move and each edit.

use crate::running::{Breakpoint, Live, Session, Source};
use crate::workspace::Snapshot;
use botchart::record::Recorder;
use botchart::replay::Recording;
use botchart::script::{Ending, Expect, Line, Moment, Options, Script, Stage};
use botchart::{Machine, Problems, Role};
use serde_json::{Map, Value};
use std::path::PathBuf;
use std::sync::Arc;

/// The seconds in a tick, as in a script that gives none.
pub(crate) const DT: f64 = 0.1;
/// Every move plays the whole script again, so there is an end to it: ten minutes.
const MAX_TICKS: u64 = 6000;
const RECORDING_BYTES: usize = 64 << 20;

pub(crate) enum Move {
    /// Gives an input a value, or a condition of the game an answer.
    Set(String, Value),
    Send(Value),
    Finish(String, Ending),
    Tick(u32),
    Back,
    Restart,
    /// Drops all that was done after the tick that is shown.
    Cut,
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
    pub session: Session,
    machine: Machine,
    lines: Vec<Line>,
    /// Whether the last line is a slider's move that is still going on.
    is_adjusting: bool,
}

impl Trial {
    pub(crate) fn new(machine: &Machine) -> Self {
        Self::of_lines(machine, Vec::new())
    }

    /// Plays a script from its start. The designer can go on from its end.
    pub(crate) fn playing(machine: &Machine, script: &Script) -> Self {
        let mut trial = Self::of_lines(machine, script.lines().to_vec());
        if trial.session.has_begun() {
            let (debugger, _) = trial.session.parts();
            debugger.seek(0);
            debugger.playback.resume();
        }
        trial
    }

    fn of_lines(machine: &Machine, mut lines: Vec<Line>) -> Self {
        if lines.iter().all(|line| line.ticks == 0) {
            lines.push(one_tick());
        }
        let mut trial = Self {
            live: Live::new(machine),
            status: Status::default(),
            session: Session::new(Source::Trial, Arc::new(|_| PathBuf::new())),
            machine: machine.clone(),
            lines,
            is_adjusting: false,
        };
        trial.replay(machine);
        trial
    }

    /// Plays what is due, adding ticks at the end, and works out what is in view.
    pub(crate) fn update(&mut self, breakpoints: &[Breakpoint], ctx: &egui::Context) {
        let (debugger, viewer) = self.session.parts();
        viewer.arm(debugger, breakpoints);
        if self.session.play(ctx) {
            self.make(Move::Tick(1));
        }
        if self.session.has_begun() {
            let (debugger, viewer) = self.session.parts();
            viewer.update(debugger, false, ctx);
            self.show();
        }
    }

    /// Each change takes one tick, so that its effect shows at once.
    pub(crate) fn make(&mut self, next: Move) {
        let (mut line, is_playing) = (one_tick(), !self.session.debugger().playback.is_paused());
        let was_adjusting =
            std::mem::replace(&mut self.is_adjusting, matches!(next, Move::Set(..)));
        match next {
            Move::Tick(_) if self.is_full() => return self.session.parts().0.playback.pause(None),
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
                        .pop_if(|last| is_playing && only_ticks(last))
                        .map_or(0, |last| last.ticks);
            }
            Move::Back => {
                self.lines.truncate(self.lines.len().saturating_sub(1).max(1));
                return self.go_back();
            }
            Move::Cut => {
                let mut left = self.session.debugger().tick();
                self.lines.retain_mut(|line| {
                    let (has_room, ticks) = (left > 0, left.min(line.ticks.into()));
                    left -= ticks;
                    if std::mem::replace(&mut line.ticks, ticks as u32) != ticks as u32 {
                        line.expect = None;
                    }
                    has_room
                });
                return self.go_back();
            }
            Move::Restart => {
                self.lines = vec![line];
                return self.go_back();
            }
        }
        self.lines.push(line);
        self.replay(&self.machine.clone());
        // The new ticks are stepped through, so that breakpoints and rules stop it.
        let (debugger, _) = self.session.parts();
        if debugger.playback.is_paused() {
            debugger.playback.pause(None);
        }
        while debugger.playback.reason().is_none() && debugger.step() {}
        self.show();
    }

    fn go_back(&mut self) {
        self.session.parts().0.playback.pause(None);
        self.replay(&self.machine.clone());
    }

    fn show(&mut self) {
        let (debugger, viewer) = self.session.parts();
        viewer.refresh(debugger);
        self.live = viewer.live.clone().unwrap_or_else(|| Live::new(&self.machine));
        self.live.counts.fill(0);
        self.live.bot = Some("The bot on trial".to_owned());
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
        let (mut status, mut options) = (Status::default(), Options::default());
        let recorder = options.recorder.insert(Recorder::ring(RECORDING_BYTES)).clone();
        let look = |moment: Moment, stage: &Stage| {
            if let Moment::Line { .. } = moment {
                status.note(stage)
            }
        };
        let script = Script::new("trial", self.lines.clone());
        status.problems = script.play_with(machine, &Snapshot::default(), &options, look).problems;
        (self.machine, self.status) = (machine.clone(), status);
        self.session.replace(Recording::from_bytes(&recorder.to_bytes()).unwrap_or_default());
        self.show();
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

fn one_tick() -> Line {
    let mut line = Line::default();
    line.ticks = 1;
    line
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
