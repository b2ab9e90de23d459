//! A module sits in a hidden state beside an `off` state, and two flags say where the bot should be.

use crate::Problem;
use crate::chart::{ExprId, Fact, Place, Shape, StateIndex, Statement, Transition, Trigger};
use crate::check::ReferenceKind;
use crate::check::builder::Builder;
use crate::check::expression::Context;
use crate::check::structure::Draft;
use crate::model::Switch;
use crate::syntax::ast::Call;

impl Builder<'_> {
    pub(in crate::check) fn lower_module(&mut self, wrapper: StateIndex, switch: Switch) {
        let state = self.chart.state(wrapper);
        let (&[module, off], Some(parent)) = (&state.children[..], state.parent) else { return };
        let (at, [wanted, restarting]) = (state.origin.join("module"), self.flags(wrapper));
        // The parent sets them, so that a layer that is entered earlier can switch this one.
        let starts_on = self.chart.exprs.constant(switch == Switch::On);
        self.set_up(parent, wanted, starts_on);
        self.clear_on_entry(parent, restarting);
        let (is_wanted, is_restarting) =
            (self.chart.exprs.load(wanted), self.chart.exprs.load(restarting));
        let is_unwanted = self.chart.exprs.not(is_wanted);
        for (source, guard, target) in
            [(module, is_unwanted, off), (module, is_restarting, module), (off, is_wanted, module)]
        {
            // Asked at the wrapper, to come before the module's own transitions and wait for its commitments.
            let is_there = self.chart.exprs.test(crate::chart::Op::Active(source));
            let guard = self.chart.exprs.all(&[guard, is_there]);
            let done = self.set(restarting, false);
            self.add_transition(
                Transition::new(wrapper, Trigger::Immediate, at.clone())
                    .when(guard)
                    .to(target)
                    .doing(done),
            );
        }
    }

    /// Lowers `switch_on`, `switch_off` and `restart`.
    pub(in crate::check) fn switch(&mut self, cx: Context, call: &Call) -> Option<Vec<Statement>> {
        let Some(wrapper) = self.module(cx, call)? else { return Some(Vec::new()) };
        let [wanted, restarting] = self.flags(wrapper);
        Some(match call.name.text {
            "switch_on" => vec![self.set(wanted, true)],
            "restart" => vec![self.set(wanted, true), self.set(restarting, true)],
            _ => vec![self.set(wanted, false)],
        })
    }

    pub(in crate::check) fn is_on(&mut self, cx: Context, call: &Call) -> Option<ExprId> {
        let flag = match (self.module(cx, call)?, call.args.first()) {
            (Some(wrapper), _) => self.flags(wrapper)[0],
            (None, Some(name)) => {
                let (name, _) = self.quoted(cx, name)?;
                self.stand_in(name)
            }
            (None, None) => return Some(self.chart.exprs.constant(true)),
        };
        Some(self.chart.exprs.load(flag))
    }

    /// Made beforehand, since a query must not add to what a bot stores.
    pub(in crate::check) fn stand_in_for_modules(&mut self) {
        for scope in 0..self.scopes.len() {
            for (name, at) in self.scopes[scope].expected_modules.clone() {
                let Some(wrapper) = self.find_module(scope, name) else {
                    self.stand_in(name);
                    continue;
                };
                let definition = self.chart.state(wrapper).origin.clone();
                self.refer(ReferenceKind::Module, &at, Some(0..name.len()), &definition);
            }
        }
    }

    /// The switch of a module that this bot lacks. It stays off, but is no constant, since the analysis must allow for other bots.
    fn stand_in(&mut self, name: &str) -> Place {
        self.cell(StateIndex::ROOT, Fact::Scratch(format!("absent {name}")), Shape::Bool)
    }

    fn find_module(&self, scope: usize, name: &str) -> Option<StateIndex> {
        self.enclosing(scope).find_map(|scope| self.scopes[scope].modules.get(name).copied())
    }

    fn flags(&mut self, wrapper: StateIndex) -> [Place; 2] {
        [Fact::SwitchedOn, Fact::Restarting].map(|fact| self.cell(wrapper, fact, Shape::Bool))
    }

    /// The wrapper of the module that `call` means, or `Some(None)` if the bot lacks it and may.
    fn module(&mut self, cx: Context, call: &Call) -> Option<Option<StateIndex>> {
        let Some(name) = call.args.first() else {
            let mut around = self.chart.lineage(cx.state.unwrap_or(self.scopes[cx.scope].root));
            return Some(
                around.find(|state| matches!(self.drafts[state.index()], Draft::Module(_))),
            );
        };
        let (name, span) = self.quoted(cx, name)?;
        let found = self.find_module(cx.scope, name);
        let scope = &self.scopes[cx.scope];
        let listed = scope
            .expected_modules
            .iter()
            .find(|module| module.0 == name)
            .map(|module| module.1.clone());
        if listed.is_none() && !scope.modules.contains_key(name) {
            let problem =
                Problem::error("unknown-name", format!("this file knows no module `{name}`"))
                    .remedy("list it under `modules`, or give that layer a `module` key")
                    .suggest(
                        name,
                        scope
                            .modules
                            .keys()
                            .chain(scope.expected_modules.iter().map(|module| &module.0)),
                    );
            self.report(cx.origin, problem.span(span));
            return None;
        }
        let origin = found.map(|wrapper| self.chart.state(wrapper).origin.clone());
        if let Some(definition) = origin.or(listed) {
            self.refer(ReferenceKind::Module, cx.origin, Some(span), &definition);
        }
        Some(found)
    }
}
