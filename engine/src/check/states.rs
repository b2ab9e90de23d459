//! Fills in what each drawn state says about itself.

use super::builder::Builder;
use super::expression::Context;
use super::structure::{Draft, Part};
use crate::chart::Shape;
use crate::model::{self, Choose};
use crate::{StateId, StateKind, StateRole};

impl<'a> Builder<'a> {
    pub(super) fn fill_state(&mut self, id: StateId) {
        let parts = self.parts(id);
        for (index, part) in parts.iter().enumerate() {
            self.check_keys_of(id, part, index == 0);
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
            self.lower_task(id, body.scope, call, &body.origin.join("task"));
        }
    }

    /// The passes that add to a state's children, and so come after all that is written.
    pub(super) fn lower_state(&mut self, id: StateId) {
        match self.drafts[id.index()].clone() {
            Draft::Drawn(parts) => {
                if let Some(work) = self.work(id) {
                    self.notes.works.push((id, work));
                }
                self.lower_cooldown(id);
                self.lower_interrupts(id, &parts[parts.len() - 1]);
                self.lower_choice(id, &parts[parts.len() - 1]);
            }
            Draft::Node(node) => _ = self.lower_node(id, &node),
            Draft::Module(switch) => self.lower_module(id, switch),
            Draft::Hidden => {}
        }
    }

    /// How the parent of `id` chooses, if it does.
    pub(super) fn chooser(&self, id: StateId) -> Option<Choose> {
        let Draft::Drawn(parts) = &self.drafts[self.chart.state(id).parent?.index()] else {
            return None;
        };
        parts.last()?.model.choose
    }

    fn choose_initial(&mut self, id: StateId, part: &Part) {
        let state = self.chart.state(id);
        let Some(names) = &part.model.initial else { return };
        let (is_history, at) = (state.is_history(), part.origin.join("initial"));
        let Some(within) = (if is_history { state.parent } else { Some(id) }) else { return };
        let Some(targets) = self.targets(part.scope, within, names, &at) else { return };
        let is_sibling_history = |target: StateId| {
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
    fn remember(&mut self, id: StateId) {
        let history = self.chart.state(id);
        let Some(parent) = history.parent else { return };
        let is_deep = history.kind == StateKind::DeepHistory;
        let inside = self.chart.states[self.chart.state(parent).descendants()].iter();
        let is_kept = |state: &&crate::State| {
            let is_drawn = state.role == StateRole::Drawn
                || matches!(self.drafts[state.id.index()], Draft::Module(_));
            is_drawn && !state.is_history() && (is_deep || state.parent == Some(parent))
        };
        let kept: Vec<StateId> = inside.filter(is_kept).map(|state| state.id).collect();
        let (name, at) = (history.name.clone(), history.origin.clone());
        if self.spend(&at, self.chart.state(parent).descendants().len()).is_some() {
            let depth = |builder: &Self, state| {
                builder.chart.lineage(state).take_while(|&above| above != parent).count()
            };
            for state in kept {
                let flag = self.fresh(
                    state,
                    &format!("history {} {name}", depth(self, state)),
                    Shape::Bool,
                );
                self.chart.cells[flag.cell.index()].kinship =
                    Some(format!("history {}", depth(self, state)));
                self.chart.states[id.index()].memory.push((state, flag));
            }
        }
    }

    /// Reports each key that makes no sense where it stands. `is_written` is false for a sub-machine's root.
    fn check_keys_of(&mut self, id: StateId, part: &Part, is_written: bool) {
        let (state, model) = (self.chart.state(id), part.model);
        let chooser = self.chooser(id).filter(|_| is_written);
        let keys = keys(model);
        let has = |key: &str| keys.contains(&key);
        let work = ["task", "tree", "schedule"];
        let is_root = state.parent.is_none() || !is_written;
        let has_siblings = || {
            let mut siblings =
                state.parent.into_iter().flat_map(|parent| self.chart.real_children(parent));
            siblings.any(|sibling| !matches!(self.drafts[sibling.index()], Draft::Hidden))
        };
        let misplaced = |key: &str| match key {
            "kind" if is_root && model.kind != Some(model::Kind::Parallel) => {
                Some("a root can only be parallel or plain")
            }
            "kind" if state.is_history() && !has_siblings() => {
                Some("a history needs siblings to remember")
            }
            "module" if is_root => Some("a root cannot be a module"),
            "kind" | "initial" | "initial_do" if state.is_history() => None,
            _ if state.is_history() => {
                Some("a history is never active, so it has only `initial` and `initial_do`")
            }
            "kind" | "states" | "initial" | "choose" | "task" | "tree" | "schedule"
                if has("machine") =>
            {
                Some("a state with a `machine` takes this from that file's root")
            }
            "params" | "inputs" if !has("machine") => Some("this needs a `machine`"),
            "states" | "choose" | "tree" | "schedule" if state.kind == StateKind::Final => {
                Some("a final state has nothing inside")
            }
            "tree" | "schedule" if has("states") || has("kind") => {
                Some("a state with a tree or schedule has no `states` or `kind`")
            }
            "tree" | "schedule"
                if work.iter().take_while(|other| **other != key).any(|other| has(other)) =>
            {
                Some("a state has only one of `task`, `tree` and `schedule`")
            }
            "choose" if !has("states") || has("kind") => {
                Some("`choose` needs `states` that are not layers")
            }
            "initial" if has("choose") => Some("a state that chooses has no `initial`"),
            "initial" | "initial_do" if !has("states") && !has("machine") => {
                Some("this needs `states`")
            }
            "margin" if model.choose != Some(Choose::Best) => {
                Some("`margin` needs `\"choose\": \"best\"`")
            }
            "when" if chooser.is_none() => Some("`when` on a state needs a parent with `choose`"),
            "weight" if chooser != Some(Choose::Random) => {
                Some("`weight` needs a parent with `\"choose\": \"random\"`")
            }
            "score" if chooser != Some(Choose::Best) => {
                Some("`score` needs a parent with `\"choose\": \"best\"`")
            }
            _ => None,
        };
        let found: Vec<_> = keys.iter().filter_map(|key| Some((key, misplaced(key)?))).collect();
        for (key, message) in found {
            self.error::<()>(
                &part.origin.join(key),
                "misuse",
                message,
                &format!("remove `{key}`, or move it to where it applies"),
            );
        }
    }
}

/// The keys that a state has, of those that do not suit every state.
fn keys(state: &model::State) -> Vec<&'static str> {
    let keys = [
        ("kind", state.kind.is_some()),
        ("module", state.module.is_some()),
        ("machine", state.machine.is_some()),
        ("params", !state.params.is_empty()),
        ("inputs", !state.inputs.is_empty()),
        ("think", state.think.is_some()),
        ("when", state.when.is_some()),
        ("weight", state.weight.is_some()),
        ("score", state.score.is_some()),
        ("cooldown", state.cooldown.is_some()),
        ("commit", state.commit.is_some()),
        ("choose", state.choose.is_some()),
        ("margin", state.margin.is_some()),
        ("initial", state.initial.is_some()),
        ("initial_do", !state.initial_do.is_empty()),
        ("meters", !state.meters.is_empty()),
        ("enter", !state.enter.is_empty()),
        ("tick", !state.tick.is_empty()),
        ("exit", !state.exit.is_empty()),
        ("task", state.task.is_some()),
        ("schedule", state.schedule.is_some()),
        ("tree", state.tree.is_some()),
        ("transitions", !state.transitions.is_empty()),
        ("states", !state.states.is_empty()),
    ];
    keys.into_iter().filter(|key| key.1).map(|key| key.0).collect()
}
