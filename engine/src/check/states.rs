//! Fills in what each drawn state says about itself.

use super::builder::Builder;
use super::expression::Context;
use super::structure::{Draft, Part};
use crate::chart::{Fact, Shape, StateIndex};
use crate::model::{Choose, Object, Position};
use crate::{StateKind, StateRole};

impl<'a> Builder<'a> {
    pub(super) fn fill_state(&mut self, id: StateIndex) {
        let parts = self.parts(id);
        for (index, part) in parts.iter().enumerate() {
            self.check_state_keys(id, part, index == 0);
            self.check_allow(&part.model.allow, &part.origin);
            self.lower_meters(id, part);
            let cx = Context::guard(part.scope, id, &part.origin);
            let enter = self.statements(cx, "enter", &part.model.enter);
            let tick = self.statements(cx, "tick", &part.model.tick);
            let exit = self.statements(cx, "exit", &part.model.exit);
            let initial_do = self.statements(cx, "initial_do", &part.model.initial_do);
            for (transition, at) in part.origin.items("transitions", &part.model.transitions) {
                self.written_transition(id, part.scope, transition, at);
            }
            let state = &mut self.chart.states[id.index()];
            state.enter.extend(enter);
            state.tick.extend(tick);
            state.exit.extend(exit);
            state.initial_do.extend(initial_do);
        }
        let Some(body) = parts.last() else { return };
        self.choose_initial(id, body);
        if self.chart.state(id).is_history() {
            self.remember(id);
        }
        if let Some(call) = &body.model.task {
            self.lower_task(id, body.scope, call, &body.origin.join("task"), None);
        }
    }

    /// `is_written` is false for the root of a sub-machine.
    fn check_state_keys(&mut self, id: StateIndex, part: &Part, is_written: bool) {
        let (state, parts) = (self.chart.state(id), self.parts(id));
        let mut around = self.chart.lineage(id).skip(1).filter(|_| is_written);
        let parent = around.find_map(|above| Some(self.parts(above).last()?.model));
        let mut siblings = state.parent.into_iter().flat_map(|it| self.chart.real_children(it));
        let position = Position {
            parent: parent.map(|parent| parent as &dyn Object),
            kind: parts.last().and_then(|body| body.model.kind).map(|kind| kind.word()),
            is_alone: state.is_history()
                && siblings.all(|it| matches!(self.drafts[it.index()], Draft::Hidden)),
        };
        drop((around, siblings));
        self.check_keys(part.model, position, &part.origin);
    }

    /// The passes that add to a state's children, and so come after all that is written.
    pub(super) fn lower_state(&mut self, id: StateIndex) {
        match self.drafts[id.index()].clone() {
            Draft::Drawn(parts) => {
                if let Some(work) = self.work(id) {
                    self.notes.works.push((id, work));
                }
                self.lower_think(id, &parts);
                self.lower_cooldown(id);
                self.lower_interrupts(id, &parts[parts.len() - 1]);
                self.lower_choice(id, &parts[parts.len() - 1]);
                self.lower_tree(id);
            }
            Draft::Module(switch) => self.lower_module(id, switch),
            Draft::Hidden if self.is_library => self.lower_tree(id),
            Draft::Node(_) | Draft::Hidden => {}
        }
    }

    /// How the parent of `id` chooses, if it does.
    pub(super) fn chooser(&self, id: StateIndex) -> Option<Choose> {
        let Draft::Drawn(parts) = &self.drafts[self.chart.state(id).parent?.index()] else {
            return None;
        };
        parts.last()?.model.choose
    }

    fn choose_initial(&mut self, id: StateIndex, part: &Part) {
        let state = self.chart.state(id);
        let Some(names) = &part.model.initial else { return };
        let (is_history, at) = (state.is_history(), part.origin.join("initial"));
        let Some(within) = (if is_history { state.parent } else { Some(id) }) else { return };
        let Some(targets) = self.targets(part.scope, within, names, &at) else { return };
        let is_sibling_history = |target: StateIndex| {
            let target = self.chart.state(target);
            is_history && target.is_history() && target.parent == Some(within)
        };
        if targets.iter().any(|&target| {
            target == within || !self.chart.holds(within, target) || is_sibling_history(target)
        }) {
            let message = format!(
                "`initial` must name a state inside `{}`",
                self.chart.state(within).label()
            );
            self.error::<()>(
                &at,
                "misuse",
                message,
                "name a descendant; a history cannot name a history beside it",
            );
        } else {
            self.chart.states[id.index()].initial = targets;
        }
    }

    /// Gives a history a flag for each state that it can remember.
    fn remember(&mut self, id: StateIndex) {
        let history = self.chart.state(id);
        let Some(parent) = history.parent else { return };
        let is_deep = history.kind == StateKind::DeepHistory;
        let inside = self.chart.states[self.chart.state(parent).descendants()].iter();
        let is_kept = |state: &&crate::chart::State| {
            let is_drawn = state.role == StateRole::Drawn
                || matches!(self.drafts[state.id.index()], Draft::Module(_));
            is_drawn && !state.is_history() && (is_deep || state.parent == Some(parent))
        };
        let kept: Vec<StateIndex> = inside.filter(is_kept).map(|state| state.id).collect();
        let at = history.origin.clone();
        if self.spend(&at, self.chart.state(parent).descendants().len()).is_some() {
            for state in kept {
                let flag = self.cell(state, Fact::Remembered(id), Shape::Bool);
                self.chart.states[id.index()].memory.push((state, flag));
            }
        }
    }
}
