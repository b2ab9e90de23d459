//! Timers, cooldowns, commitments and think intervals.

use crate::chart::{
    Compare, ExprId, Fact, Kept, Op, Owner, Place, Raw, Shape, Since, StateIndex, Statement, Think,
};
use crate::check::builder::Builder;
use crate::check::expression::Context;
use crate::check::structure::Part;
use crate::syntax::parser;
use crate::{Origin, Problem, Type, Value, clock};

#[derive(Clone)]
pub(super) struct Cooldown {
    pub is_over: ExprId,
    pub start: Vec<Statement>,
}

impl Builder<'_> {
    /// The seconds under `key`, which are worked out when the context's state is entered.
    pub(super) fn timer(
        &mut self,
        cx: Context,
        owner: Owner,
        key: &'static str,
        text: &str,
    ) -> Option<ExprId> {
        let seconds = self.seconds(cx.at(&cx.origin.join(key)), text)?;
        Some(self.kept_from_entry(cx.state?, owner, key, seconds, text))
    }

    /// `value` as it was when `state` was entered.
    pub(super) fn kept_from_entry(
        &mut self,
        state: StateIndex,
        owner: Owner,
        key: &'static str,
        value: ExprId,
        text: &str,
    ) -> ExprId {
        if self.chart.exprs.as_constant(value).is_some() {
            return value;
        }
        let place = self.cell_of(owner, state, Fact::Kept(key), self.chart.exprs[value].shape);
        self.follows_from(place, text);
        self.chart.states[state.index()].timers.push((place.cell, Statement::Set(place, value)));
        let is_needed = self.chart.exprs.test(Op::Active(state));
        self.chart.kept.push(Kept { place, value, is_needed });
        self.chart.exprs.load(place)
    }

    /// The cooldown under `key`. Its length is worked out when it starts.
    pub(super) fn cooldown(
        &mut self,
        cx: Context,
        owner: Owner,
        key: &str,
        text: &str,
    ) -> Option<Cooldown> {
        let mut seconds = self.seconds(cx.at(&cx.origin.join(key)), text)?;
        let is_known = self.chart.fact(owner, Fact::CooldownStart).is_some();
        let mark = self.cell_of(owner, cx.state?, Fact::CooldownStart, Shape::Wide);
        let mut start = vec![Statement::Set(mark, self.chart.exprs.add(Op::Now, Shape::Wide))];
        if self.chart.exprs.as_constant(seconds).is_none() {
            let place = self.cell_of(owner, cx.state?, Fact::Kept("cooldown"), Shape::Float);
            // A reload has no event to work it out from.
            if !is_known && !self.chart.exprs.reads_event(seconds) {
                self.follows_from(place, text);
                let exprs = &mut self.chart.exprs;
                let never = exprs.add(Op::Const(Raw::wide(clock::LONG_AGO as u64)), Shape::Wide);
                let started = exprs.load(mark);
                let is_needed = exprs.compare(Compare::NotEqual, started, never);
                self.chart.kept.push(Kept { place, value: seconds, is_needed });
            }
            start.push(Statement::Set(place, seconds));
            seconds = self.chart.exprs.load(place);
        }
        Some(Cooldown {
            is_over: self.chart.exprs.test(Op::Elapsed(Since::Mark(mark), seconds)),
            start,
        })
    }

    pub(super) fn state_cooldown(&mut self, id: StateIndex) -> Option<Cooldown> {
        let parts = self.parts(id);
        let (part, seconds) =
            parts.iter().find_map(|part| Some((part, part.model.cooldown.as_ref()?)))?;
        self.cooldown(
            Context::guard(part.scope, id, &part.origin),
            id.into(),
            "cooldown",
            &seconds.0,
        )
    }

    pub(in crate::check) fn lower_cooldown(&mut self, id: StateIndex) {
        if let Some(cooldown) = self.state_cooldown(id) {
            self.chart.states[id.index()].exit.extend(cooldown.start);
        }
    }

    pub(in crate::check) fn commit_state(&mut self, id: StateIndex) {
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

    /// Gives the state its clock. A formula is typed later, by `lower_think`, when all names are known.
    pub(in crate::check) fn choose_think(&mut self, id: StateIndex, parts: &[Part]) {
        let Some((text, _, at)) = self.written_think(id, parts) else { return };
        let Some(seconds) =
            text.parse::<f32>().ok().filter(|it| !it.is_nan() && !text.contains(['i', 'I']))
        else {
            self.chart.states[id.index()].think = Some(self.add_think(id, 0));
            return;
        };
        if seconds < 0.0 {
            self.error::<()>(
                &at,
                "range",
                "a think interval cannot be negative",
                "give seconds, or 0 for every tick",
            );
        }
        let interval = clock::span(seconds);
        self.chart.states[id.index()].think = (interval > 0).then(|| {
            let known = self.chart.thinks.iter().position(|think| think.interval == interval);
            known.unwrap_or_else(|| self.add_think(StateIndex::ROOT, interval))
        });
    }

    pub(in crate::check) fn lower_think(&mut self, id: StateIndex, parts: &[Part]) {
        if let Some((text, scope, at)) = self.written_think(id, parts)
            && let Some(think) =
                self.chart.state(id).think.filter(|&it| self.chart.thinks[it].interval == 0)
        {
            // The clock runs while the state is not active, so the formula is read as a named condition is.
            let cx = Context { state: None, ..Context::guard(scope, id, &at) };
            self.chart.thinks[think].formula = self.seconds(cx, &text);
        }
    }

    /// Its text, its scope and its place.
    fn written_think(&self, id: StateIndex, parts: &[Part]) -> Option<(String, usize, Origin)> {
        parts.iter().find_map(|part| {
            let scope = &self.scopes[part.scope];
            let mut files = scope.chain.iter().rev().filter(|_| scope.root == id);
            let of_file = || files.find_map(|unit| Some((unit.file.think.as_ref()?, &unit.origin)));
            let (think, at) =
                part.model.think.as_ref().map(|it| (it, &part.origin)).or_else(of_file)?;
            Some((think.0.clone(), part.scope, at.join("think")))
        })
    }

    /// Has `place` take `value` at spawn, and not again when the root is re-entered.
    pub(in crate::check) fn set_up_once(&mut self, place: Place, value: ExprId) {
        self.chart.birth.push((place.cell, Statement::Set(place, value)));
    }

    fn add_think(&mut self, owner: StateIndex, interval: i64) -> usize {
        let starts = [
            (Fact::LastThink(interval), Op::Now),
            (Fact::NextThink(interval), Op::FirstThink(self.chart.thinks.len())),
        ];
        let [last, next] = starts.map(|(fact, start)| {
            let place = self.cell_of(owner.into(), StateIndex::ROOT, fact, Shape::Wide);
            let start = self.chart.exprs.add(start, Shape::Wide);
            self.set_up_once(place, start);
            place
        });
        self.chart.thinks.push(Think { interval, formula: None, last, next });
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
    fn warn_if_endless(&mut self, cx: Context, id: StateIndex) {
        let chart = &self.chart;
        let is_outside = |state: &StateIndex| !chart.holds(id, *state);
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
    fn commitment(&mut self, cx: Context, id: StateIndex, text: &str) -> Option<ExprId> {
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
            let seconds = self.seconds(cx, text)?;
            let seconds = self.kept_from_entry(id, id.into(), "commit", seconds, text);
            self.chart.exprs.test(Op::Elapsed(Since::Entry(id), seconds))
        };
        Some(self.chart.exprs.not(is_over))
    }
}
