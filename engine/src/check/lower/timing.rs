//! Timers, cooldowns, commitments and think intervals.

use crate::chart::{ExprId, Op, Place, Shape, Since, Statement, Think};
use crate::check::builder::Builder;
use crate::check::expression::Context;
use crate::check::structure::Part;
use crate::syntax::parser;
use crate::{Problem, StateId, Type, Value, clock};

pub(super) struct Cooldown {
    pub is_over: ExprId,
    pub start: Vec<Statement>,
}

impl Builder<'_> {
    /// A number of seconds that is worked out when the context's state is entered.
    pub(super) fn timer(&mut self, cx: Context, text: &str) -> Option<ExprId> {
        let seconds = self.seconds(cx, text)?;
        Some(self.kept_from_entry(cx.state?, seconds, text))
    }

    /// `value` as it was when `state` was entered.
    pub(super) fn kept_from_entry(&mut self, state: StateId, value: ExprId, text: &str) -> ExprId {
        if self.chart.exprs.as_constant(value).is_some() {
            return value;
        }
        let kept = self.fresh(state, &format!("kept {text}"), self.chart.exprs[value].shape);
        self.chart.states[state.index()].timers.push((kept.cell, Statement::Set(kept, value)));
        self.chart.exprs.load(kept)
    }

    /// A cooldown that counts from `mark`. Its length is worked out when it starts.
    pub(super) fn cooldown(&mut self, cx: Context, text: &str, mark: Place) -> Option<Cooldown> {
        let mut seconds = self.seconds(cx, text)?;
        let mut start = vec![Statement::Set(mark, self.chart.exprs.add(Op::Now, Shape::Wide))];
        if self.chart.exprs.as_constant(seconds).is_none() {
            let cell = self.chart.cell(mark.cell);
            let kept = self.hidden(cell.owner, &format!("length of {}", cell.name), Shape::Float);
            start.push(Statement::Set(kept, seconds));
            seconds = self.chart.exprs.load(kept);
        }
        Some(Cooldown {
            is_over: self.chart.exprs.test(Op::Elapsed(Since::Mark(mark), seconds)),
            start,
        })
    }

    pub(super) fn state_cooldown(&mut self, id: StateId) -> Option<Cooldown> {
        let parts = self.parts(id);
        let (part, seconds) =
            parts.iter().find_map(|part| Some((part, part.model.cooldown.as_ref()?)))?;
        let mark = self.hidden(id, "last exit", Shape::Wide);
        self.cooldown(
            Context::guard(part.scope, id, &part.origin.join("cooldown")),
            &seconds.0,
            mark,
        )
    }

    pub(in crate::check) fn lower_cooldown(&mut self, id: StateId) {
        if let Some(cooldown) = self.state_cooldown(id) {
            self.chart.states[id.index()].exit.extend(cooldown.start);
        }
    }

    pub(in crate::check) fn commit_state(&mut self, id: StateId) {
        let parts = self.parts(id);
        let Some((part, commit)) =
            parts.iter().find_map(|part| Some((part, part.model.commit.as_ref()?)))
        else {
            return;
        };
        if let Some(lasts) = self.commitment(
            Context::guard(part.scope, id, &part.origin.join("commit")),
            id,
            &commit.0,
        ) {
            let is_active = self.chart.exprs.test(Op::Active(id));
            self.chart.states[id.index()].commit = Some(self.chart.exprs.all(&[is_active, lasts]));
        }
    }

    pub(in crate::check) fn choose_think(&mut self, id: StateId, parts: &[Part]) {
        let written = parts.iter().find_map(|part| {
            let scope = &self.scopes[part.scope];
            let of_file = || {
                scope
                    .chain
                    .iter()
                    .rev()
                    .find_map(|unit| Some((unit.file.think?, unit.origin.join("think"))))
            };
            part.model
                .think
                .map(|think| (think, part.origin.join("think")))
                .or_else(|| of_file().filter(|_| scope.root == id))
        });
        let Some((seconds, at)) = written else { return };
        if seconds < 0.0 {
            self.error::<()>(
                &at,
                "range",
                "a think interval cannot be negative",
                "give seconds, or 0 for every tick",
            );
        }
        let interval = clock::span(seconds);
        self.chart.states[id.index()].think = (interval > 0).then(|| self.think(interval));
    }

    /// Has `place` take `value` at spawn, and not again when the root is re-entered.
    pub(in crate::check) fn set_up_once(&mut self, place: Place, value: ExprId) {
        self.chart.birth.push((place.cell, Statement::Set(place, value)));
    }

    fn think(&mut self, interval: i64) -> usize {
        if let Some(known) = self.chart.thinks.iter().position(|think| think.interval == interval) {
            return known;
        }
        let [last, next] =
            [("last", Op::Now), ("next", Op::FirstThink(interval))].map(|(which, start)| {
                let place = self.hidden(
                    StateId::ROOT,
                    &format!("{which} think of {interval}"),
                    Shape::Wide,
                );
                let start = self.chart.exprs.add(start, Shape::Wide);
                self.set_up_once(place, start);
                place
            });
        self.chart.thinks.push(Think { interval, last, next });
        self.chart.thinks.len() - 1
    }

    fn seconds(&mut self, cx: Context, text: &str) -> Option<ExprId> {
        let seconds = self.formula(cx.drawing(), text, &Type::Float)?;
        match self.chart.exprs.as_constant(seconds) {
            Some(Value::Float(seconds)) if seconds < 0.0 => {
                self.error(cx.origin, "range", "a time cannot be negative", "give seconds")
            }
            _ => Some(seconds),
        }
    }

    /// With neither work nor a final child, only the state's own transitions and interrupts can end its commitment.
    fn warn_if_endless(&mut self, cx: Context, id: StateId) {
        let chart = &self.chart;
        let is_outside = |state: &StateId| !chart.holds(id, *state);
        let has_way_out = chart.transitions.iter().any(|transition| {
            (transition.is_interrupt || !is_outside(&transition.source))
                && transition.targets.iter().any(is_outside)
        });
        if !has_way_out {
            let message = format!(
                "`{}` commits for ever: it has no work, final child or transition that leaves it",
                chart.state(id).label()
            );
            let problem = Problem::warning("endless-commit", message)
                .remedy("commit for some seconds, or give it a way out");
            self.report(cx.origin, problem);
        }
    }

    /// True for as long as the commitment lasts.
    fn commitment(&mut self, cx: Context, id: StateId, text: &str) -> Option<ExprId> {
        let expr = self.parsed(cx, parser::expression(text))?;
        let typed = self.typed(cx.drawing(), &expr, None)?;
        let is_over = if self.chart.exprs.as_constant(typed.id) == Some(Value::Bool(true)) {
            let mut ends: Vec<_> =
                self.work(id).map(|work| self.has_ended(work)).into_iter().collect();
            ends.extend(self.completion(id));
            if ends.is_empty() {
                self.warn_if_endless(cx, id);
            }
            self.chart.exprs.any(&ends)
        } else if self.chart.exprs.as_constant(typed.id) == Some(Value::Bool(false)) {
            return None;
        } else if typed.ty == Type::Bool {
            return self.formula(cx, text, &Type::Bool);
        } else {
            let seconds = self.timer(cx, text)?;
            self.chart.exprs.test(Op::Elapsed(Since::Entry(id), seconds))
        };
        Some(self.chart.exprs.not(is_over))
    }
}
