//! Works expressions out again on a recorded bot, with the answers that the game gave then.

use std::cell::{Cell, RefCell};

use super::{Trace, Verdict};
use crate::base::clock;
use crate::compile::chart::{Chart, ExprId, Op, Raw, Since, StateIndex, Unary};
use crate::program::{Label, Letter};
use crate::run::{
    Answer, Block, Callers, Context, Frame, Host, Published, Question, Replies, Supplier, Time,
    Topic,
};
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
    holders: RefCell<Vec<Entity>>,
}

impl<'a> Replay<'a> {
    /// The bot just before a step.
    pub(super) fn before(trace: &'a Trace, frame: &'a Frame) -> Self {
        Replay { trace, bot: &frame.bot, letter: frame.letter }
    }

    /// The bot after the tick.
    pub(super) fn at_end(trace: &'a Trace) -> Self {
        Replay::of(trace, &trace.end)
    }

    pub(super) fn of(trace: &'a Trace, bot: &'a Block) -> Self {
        Replay { trace, bot, letter: Letter::default() }
    }

    /// `None` if it depends on something that the game was not asked.
    pub(super) fn truth(&self, id: ExprId) -> Option<bool> {
        self.truth_within(id, 2)
    }

    /// One known part can decide an `&&` or an `||`. That is looked for only so many levels down.
    fn truth_within(&self, id: ExprId, levels: usize) -> Option<bool> {
        let (op, known) =
            (&self.chart().exprs[id].op, self.value(id).map(|it| it == Value::Bool(true)));
        known.or_else(|| {
            let (Op::All(parts) | Op::Any(parts)) = op else { return None };
            let (decisive, levels) = (matches!(op, Op::Any(_)), levels.checked_sub(1)?);
            parts
                .iter()
                .any(|&part| self.truth_within(part, levels) == Some(decisive))
                .then_some(decisive)
        })
    }

    /// Who had the token that `state` claims, as far as the bot was told.
    pub(super) fn no_token(&self, state: StateIndex) -> Verdict {
        let Some(claim) = self.chart().claim_of(state) else { return Verdict::NotAsked };
        let mut holders = self.evaluate(claim.is_free).1.holders.take();
        holders.retain(|&holder| holder != self.trace.who.entity);
        Verdict::NoToken { token: self.with_value_inside(claim.ticket), holders }
    }

    /// A token with the value of its argument.
    fn with_value_inside(&self, ticket: ExprId) -> String {
        let chart = self.chart();
        let Op::Ticket(token, _, argument) = chart.exprs[ticket].op else { return String::new() };
        match self.value(argument) {
            Some(Value::Bool(false)) | None => chart.tokens[token].name.clone(),
            Some(value) => format!("{}({value})", chart.tokens[token].name),
        }
    }

    /// The parts of a true guard that make it so, with their values.
    pub(super) fn support(&self, id: ExprId) -> String {
        let mut parts = Vec::new();
        self.blame_into(id, true, true, &mut parts);
        parts.dedup();
        parts.join(" && ")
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
        self.blame_into(id, false, false, &mut parts);
        parts.dedup();
        parts.join(" || ")
    }

    /// Adds why the expression has the value `truth`. Each part is worded so that it has the value `worded`.
    fn blame_into(&self, id: ExprId, truth: bool, worded: bool, found: &mut Vec<String>) {
        let chart = self.chart();
        match (&chart.exprs[id].op, truth) {
            _ if found.len() > PARTS => {}
            _ if found.len() == PARTS => found.push("...".into()),
            (&Op::Not(inner), _) => self.blame_into(inner, !truth, worded, found),
            (Op::All(parts), false) | (Op::Any(parts), true) => {
                parts
                    .iter()
                    .find(|&&part| self.truth(part) == Some(truth))
                    .into_iter()
                    .for_each(|&part| self.blame_into(part, truth, worded, found));
            }
            (Op::All(parts) | Op::Any(parts), _) => {
                parts.iter().for_each(|&part| self.blame_into(part, truth, worded, found))
            }
            (&Op::Compare(compare, left, right), _) => {
                let text = format!(
                    "{} {} {}",
                    self.with_value(left),
                    compare.sign(),
                    self.with_value(right)
                );
                found.push(if truth != worded { format!("!({text})") } else { text });
            }
            _ => {
                found.push(format!("{}{}", if truth != worded { "!" } else { "" }, chart.print(id)))
            }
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
        let (value, answers) = self.evaluate(id);
        (!answers.is_missing.get()).then_some(value)
    }

    fn evaluate(&self, id: ExprId) -> (Value, Answers<'_>) {
        let (program, (is_missing, holders)) = (self.trace.machine.program(), Default::default());
        let answers = Answers { trace: self.trace, is_missing, holders };
        let ((code, result), mut bot) = (program.evaluator(id), self.bot.clone());
        bot.reserve(code.columns);
        bot.hold(self.letter);
        let context =
            Context { code: &code, ..Context::new(program, &self.trace.moment, &answers) };
        context.run_one(&mut bot, Label::default(), 0);
        (bot.value(result, 0), answers)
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

/// A trace's moment recalls all answers, so it asks nothing else.
impl Host for Answers<'_> {
    fn who(&self, _: usize) -> Who {
        self.trace.who
    }

    fn recall(&self, _: usize, question: &Question) -> Option<&[u32]> {
        let is_it = |answer: &&Answer| (answer.key, answer.topic) == (question.key, question.topic);
        let found = self.trace.record.answers.iter().find(is_it);
        self.is_missing.set(self.is_missing.get() || found.is_none());
        if question.topic == Topic::Holders {
            self.holders.replace(found?.entities().collect());
        }
        Some(&found?.words)
    }

    fn ask(&self, _: usize, _: Callers, _: &mut [u64]) {}

    fn supply(&self, _: Supplier, _: Callers, _: &[u64], _: &mut Replies) {}

    fn holders(&self, _: u64) -> &[(u64, Entity)] {
        &[]
    }

    fn peer(&self, _: usize, _: usize, _: Entity) -> Option<Published> {
        None
    }

    fn exists(&self, _: usize, _: Entity) -> bool {
        false
    }
}
