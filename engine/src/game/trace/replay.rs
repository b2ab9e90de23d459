//! Works expressions out again on a recorded bot, with the answers that the game gave then.

use std::cell::Cell;

use super::Trace;
use crate::base::clock;
use crate::compile::chart::{Chart, ExprId, Op, Raw, Since, Unary};
use crate::program::{Label, Letter};
use crate::run::{Block, Callers, Context, Frame, Host, Published, Question, Time};
use crate::{Entity, Value, Who};

/// How many parts of a guard an explanation names at most.
const PARTS: usize = 6;

/// The bot at one moment of a trace.
pub(super) struct Replay<'a> {
    trace: &'a Trace,
    bot: &'a Block,
    letter: Letter,
}

struct Answers<'a> {
    trace: &'a Trace,
    is_missing: Cell<bool>,
}

impl Trace {
    /// The bot just before a step.
    pub(super) fn replay<'a>(&'a self, frame: &'a Frame) -> Replay<'a> {
        Replay { trace: self, bot: &frame.bot, letter: frame.letter }
    }

    /// The bot after the tick.
    pub(super) fn replay_end(&self) -> Replay<'_> {
        Replay { trace: self, bot: &self.end, letter: Letter::default() }
    }
}

impl Replay<'_> {
    /// `None` if it depends on something that the game was not asked.
    pub(super) fn truth(&self, id: ExprId) -> Option<bool> {
        self.value(id).map(|value| value == Value::Bool(true))
    }

    /// The seconds until the timers in the expression have all run out.
    pub(super) fn seconds_left(&self, id: ExprId) -> f32 {
        let flicks = |seconds: ExprId| {
            self.value(seconds).map_or(0, |value| clock::span(Raw::from(value).as_float()))
        };
        let left = match self.chart().exprs[id].op {
            Op::Elapsed(since, length) => (flicks(length) - self.age(since)).max(0),
            Op::Every(state, period) => {
                flicks(period) - self.age(Since::Entry(state)) % flicks(period).max(1)
            }
            Op::All(ref parts) | Op::Any(ref parts) => {
                return parts.iter().map(|&part| self.seconds_left(part)).fold(0.0, f32::max);
            }
            _ => 0,
        };
        clock::seconds(left) as f32
    }

    /// The parts of a false guard that make it so, with their values.
    pub(super) fn blame(&self, id: ExprId) -> String {
        let mut parts = Vec::new();
        self.blame_into(id, false, &mut parts);
        parts.dedup();
        parts.join(" || ")
    }

    /// Adds why the expression has the value `truth`.
    fn blame_into(&self, id: ExprId, truth: bool, found: &mut Vec<String>) {
        let chart = self.chart();
        match (&chart.exprs[id].op, truth) {
            _ if found.len() > PARTS => {}
            _ if found.len() == PARTS => found.push("...".into()),
            (&Op::Not(inner), _) => self.blame_into(inner, !truth, found),
            (Op::All(parts), false) | (Op::Any(parts), true) => {
                parts
                    .iter()
                    .find(|&&part| self.truth(part) == Some(truth))
                    .into_iter()
                    .for_each(|&part| self.blame_into(part, truth, found));
            }
            (Op::All(parts) | Op::Any(parts), _) => {
                parts.iter().for_each(|&part| self.blame_into(part, truth, found))
            }
            (&Op::Compare(compare, left, right), _) => {
                let text = format!(
                    "{} {} {}",
                    self.with_value(left),
                    compare.sign(),
                    self.with_value(right)
                );
                found.push(if truth { format!("!({text})") } else { text });
            }
            _ => found.push(format!("{}{}", if truth { "!" } else { "" }, chart.print(id))),
        }
    }

    fn with_value(&self, id: ExprId) -> String {
        let (chart, text) = (self.chart(), self.chart().print(id));
        let plain =
            if let Op::Unary(Unary::ToFloat, inner) = chart.exprs[id].op { inner } else { id };
        match self.value(plain).map(|value| value.to_string()).filter(|value| *value != text) {
            Some(value) if text.contains(' ') && !text.ends_with(')') => {
                format!("({text}) {value}")
            }
            Some(value) => format!("{text} {value}"),
            None => text,
        }
    }

    pub(super) fn value(&self, id: ExprId) -> Option<Value> {
        let (program, answers) = (
            self.trace.machine.program(),
            Answers { trace: self.trace, is_missing: Cell::new(false) },
        );
        let ((code, result), mut bot) = (program.evaluator(id), self.bot.clone());
        bot.reserve(code.columns);
        bot.hold(self.letter);
        let context =
            Context { code: &code, ..Context::new(program, &self.trace.moment, &answers) };
        context.run_one(&mut bot, Label::default(), 0);
        (!answers.is_missing.get()).then(|| bot.get(result, 0).value(result.shape))
    }

    fn age(&self, since: Since) -> i64 {
        let (program, Time { now, dt, .. }) =
            (self.trace.machine.program(), self.trace.moment.time);
        let mark = |place| self.bot.get(program.layout[place], 0).as_wide() as i64;
        let entry = |state| self.bot.entry_time(program, state, 0);
        let start = match since {
            Since::Entry(state) => entry(state),
            Since::Mark(place) => mark(place),
            Since::Sustained(place, state) => clock::sustained(mark(place), entry(state), now - dt),
        };
        now - start.clamp(clock::LONG_AGO, now)
    }

    fn chart(&self) -> &Chart {
        self.trace.machine.chart()
    }
}

impl Answers<'_> {
    fn to(&self, question: Question) -> Option<Published> {
        let found = self.trace.record.answers.iter().find(|answer| answer.0 == question);
        self.is_missing.set(self.is_missing.get() || found.is_none());
        found?.1
    }
}

impl Host for Answers<'_> {
    fn who(&self, _: usize) -> Who {
        self.trace.who
    }

    fn ask(&self, condition: usize, callers: Callers, lanes: &mut [u64]) {
        lanes[0] =
            (self.to(Question::condition(condition, callers)) == Some(Ok(Raw::word(1)))).into();
    }

    fn peer(&self, _: usize, peer: usize, entity: Entity) -> Option<Published> {
        self.to(Question::Peer(peer, entity))
    }

    fn exists(&self, _: usize, entity: Entity) -> bool {
        self.to(Question::Exists(entity)) == Some(Ok(Raw::word(1)))
    }
}
