//! Grows a state for each node of a tree or a schedule.

use crate::chart::StateIndex;
use crate::check::ReferenceKind;
use crate::check::builder::Builder;
use crate::check::structure::{Draft, Part};
use crate::model::{Node, NodeKind, Schedule, Step};
use crate::{Origin, Problem, StateKind};

#[derive(Clone)]
pub(in crate::check) struct NodeDraft<'a> {
    pub kind: NodeKind,
    /// `None` for the short form of a task, and for the nodes that a schedule is made of.
    pub model: Option<&'a Node>,
    pub call: Option<(&'a str, Origin)>,
    pub scope: usize,
    /// Its name, before it is numbered.
    pub label: String,
}

impl<'a> Builder<'a> {
    pub(in crate::check) fn grow_work(&mut self, id: StateIndex, part: &Part<'a>) {
        if let Some(tree) = &part.model.tree {
            self.grow_node(id, tree, part.origin.join("tree"), part.scope, &mut Vec::new());
        } else if let Some(schedule) = &part.model.schedule {
            self.grow_schedule(id, schedule, &part.origin.join("schedule"), part.scope);
        }
    }

    /// `running` names the trees that this node stands in.
    pub(in crate::check) fn grow_node(
        &mut self,
        parent: StateIndex,
        step: &'a Step,
        at: Origin,
        scope: usize,
        running: &mut Vec<&'a str>,
    ) -> Option<()> {
        let (kind, model, call) = match step {
            Step::Call(call) => (NodeKind::Task, None, Some((call.as_str(), at.clone()))),
            Step::Node(node) => {
                self.check_keys(&**node, Default::default(), &at);
                self.check_allow(&node.allow, &at);
                (node.kind, Some(&**node), node.task.as_deref().map(|call| (call, at.join("task"))))
            }
        };
        let called = call.as_ref().and_then(|call| call.0.split('(').next());
        let label = model.and_then(|node| node.name.as_deref().or(node.tree.as_deref())).or(called);
        let label = label.map_or_else(|| kind.word().to_owned(), str::to_owned);
        let id = self.open_node(parent, NodeDraft { kind, model, call, scope, label }, &at)?;
        if let Some(name) =
            model.and_then(|node| node.tree.as_deref()).filter(|_| kind == NodeKind::Subtree)
        {
            self.grow_subtree(id, name, &at.join("tree"), scope, running);
        } else if let Some(children) = model.and_then(|node| node.children.as_ref()) {
            self.grow_children(id, children, &at.join("children"), scope, running);
        }
        self.close(id);
        Some(())
    }

    fn open_node(
        &mut self,
        parent: StateIndex,
        draft: NodeDraft<'a>,
        at: &Origin,
    ) -> Option<StateIndex> {
        let (name, kind) = (self.numbered(parent, &draft.label), draft.kind);
        let id = self.open(Some(parent), &name, Draft::Node(draft), at)?;
        self.chart.states[id.index()].kind = match kind {
            NodeKind::Parallel => StateKind::Parallel,
            NodeKind::Task | NodeKind::Condition | NodeKind::Do | NodeKind::Wait => {
                StateKind::Atomic
            }
            _ => StateKind::Compound,
        };
        Some(id)
    }

    fn grow_children(
        &mut self,
        id: StateIndex,
        steps: &'a [Step],
        at: &Origin,
        scope: usize,
        running: &mut Vec<&'a str>,
    ) {
        for (index, step) in steps.iter().enumerate() {
            self.grow_node(id, step, at.clone().item(index), scope, running);
        }
    }

    fn grow_subtree(
        &mut self,
        id: StateIndex,
        name: &'a str,
        at: &Origin,
        scope: usize,
        running: &mut Vec<&'a str>,
    ) {
        let trees = &self.scopes[scope].trees;
        match trees.get(name).cloned() {
            None if self.is_incomplete => {}
            None => {
                let problem = Problem::error("unknown-name", format!("there is no tree `{name}`"))
                    .remedy("declare it under `trees`");
                self.report(at, problem.suggest(name, trees.keys()));
            }
            Some(_) if running.contains(&name) => {
                self.error::<()>(
                    at,
                    "tree-cycle",
                    format!("the tree `{name}` runs itself"),
                    "use a `repeat` node",
                );
            }
            Some((tree, origin)) => {
                self.refer(ReferenceKind::Tree, at, Some(0..name.len()), &origin);
                running.push(name);
                self.grow_node(id, tree, origin, scope, running);
                running.pop();
            }
        }
    }

    /// A schedule is a selector of two sequences: the steps, and the fallback.
    fn grow_schedule(
        &mut self,
        parent: StateIndex,
        schedule: &'a Schedule,
        at: &Origin,
        scope: usize,
    ) -> Option<()> {
        self.check_keys(schedule, Default::default(), at);
        let draft = |kind, label: &str| NodeDraft {
            kind,
            model: None,
            call: None,
            scope,
            label: label.into(),
        };
        let id = self.open_node(parent, draft(NodeKind::Selector, "schedule"), at)?;
        for (key, steps) in [("steps", &schedule.steps), ("fallback", &schedule.fallback)] {
            let at = at.join(key);
            if let Some(list) = (!steps.is_empty())
                .then(|| self.open_node(id, draft(NodeKind::Sequence, key), &at))
                .flatten()
            {
                self.grow_children(list, steps, &at, scope, &mut Vec::new());
                self.close(list);
            }
        }
        self.close(id);
        Some(())
    }
}
