//! The commands that work on what is selected. Each comes to a list of actions.

use super::search;
use crate::canvas::View;
use crate::chart::{NodeKind, snap};
use crate::commands::{Action, Command, Link, Picker};
use crate::document::{Edit, Subject, layout, pointer};
use crate::error::{Error, Result};
use crate::running::Trigger;
use botchart::outline::{Pointer, child, get, items, key, split};
use egui::Pos2;
use serde_json::{Value, json};

pub(super) type Actions = Result<Vec<Action>>;

pub(super) struct Selection<'a> {
    document: &'a Value,
    view: &'a mut View,
    /// What was selected first, or else the outermost box.
    first: Pointer,
    /// The box that is or holds that, and its pointer.
    node: usize,
    boxed: Pointer,
}

fn only(action: impl Into<Action>) -> Actions {
    Ok(vec![action.into()])
}

impl<'a> Selection<'a> {
    pub(super) fn new(document: &'a Value, view: &'a mut View) -> Self {
        let (nodes, node) = (&view.chart.nodes, view.current_node());
        let first = view.selection.first().unwrap_or(&nodes[0].pointer).clone();
        Self { document, first, node, boxed: nodes[node].pointer.clone(), view }
    }

    fn state(&self) -> Result<usize> {
        if pointer::is_borrowed(&self.first) {
            return Err(Error::Borrowed);
        }
        let state = self.view.outline.at(&self.boxed).filter(|_| !self.boxed.is_empty());
        state.ok_or(Error::NoStateSelected)
    }

    /// The selected state, unless that is the root.
    fn substate(&self) -> Result<usize> {
        Some(self.state()?).filter(|state| *state > 0).ok_or(Error::NoStateSelected)
    }

    fn pointer(&self, node: usize) -> Pointer {
        self.view.chart.nodes[node].pointer.clone()
    }

    fn boxes(&self) -> Vec<Pointer> {
        self.view.selected_nodes().into_iter().map(|node| self.pointer(node)).collect()
    }

    /// The list that holds the selected transition, step, node or state, and its index there.
    fn item(&self) -> Result<(&str, usize)> {
        let (list, key) = split(&self.first);
        let index = key.parse().ok().filter(|_| get(self.document, list).is_array());
        Ok((list, index.ok_or(Error::NoItemSelected)?))
    }

    pub(super) fn delete(self) -> Actions {
        let View { chart, selection, .. } = &*self.view;
        if selection.iter().any(|it| pointer::is_borrowed(it)) {
            return Err(Error::Borrowed);
        }
        if selection.iter().all(|pointer| *pointer == chart.nodes[0].pointer) {
            return Err(Error::NothingToDelete);
        }
        let holder = match chart.node_at(&self.first) {
            Some(_) => chart.nodes[self.node].parent,
            None => chart.locate(&self.first).map(|_| self.node),
        };
        let holder =
            holder.filter(|_| selection.len() == 1).map(|it| Edit::Select(self.pointer(it)));
        only(Action::Edit([Edit::Delete(selection.clone())].into_iter().chain(holder).collect()))
    }

    pub(super) fn duplicate(self) -> Actions {
        if self.view.outline.at(&self.first).is_some() {
            let state = &self.view.outline.states[self.substate()?];
            let parent = split(split(&state.pointer).0).0.into();
            return only(Action::Duplicate { states: self.boxes(), parent });
        }
        let ((list, index), item) = (self.item()?, get(self.document, &self.first).clone());
        only(Action::Edit(vec![
            Edit::Insert(list.into(), index + 1, item),
            Edit::Select(child(list, index + 1)),
        ]))
    }

    pub(super) fn reorder(self, step: isize) -> Actions {
        only(Edit::Reorder(self.first.clone(), self.item()?.1.saturating_add_signed(step)))
    }

    pub(super) fn select_all(self) -> Actions {
        let frame = &self.view.chart.nodes[self.view.current_frame()];
        let all = frame.children.iter().map(|child| self.pointer(*child)).collect();
        self.view.select(all);
        Ok(Vec::new())
    }

    pub(super) fn add_sibling(self) -> Actions {
        let node = &self.view.chart.nodes[self.node];
        let is_frame = self.view.chart.is_layer(self.node) && node.is_open();
        let parent = self.pointer(node.parent.filter(|_| !is_frame).unwrap_or(self.node));
        only(Action::AddState { parent, at: None, link: None })
    }

    pub(super) fn add_child(self) -> Actions {
        self.state()?;
        let at = self.view.mouse.filter(|at| self.view.chart.frame_at(*at) == Some(self.node));
        only(Action::AddState { parent: self.boxed, at, link: None })
    }

    pub(super) fn add_note(self) -> Actions {
        let View { chart, mouse, .. } = &*self.view;
        let below = egui::pos2(0.0, chart.bounds().height());
        let at = mouse.map_or(below, |mouse| mouse - chart.nodes[0].content_origin().to_vec2());
        let note = child(layout::NOTES, items(get(self.document, layout::NOTES)).len());
        let edits = vec![Edit::Place(chart.places_in(0)), Edit::AddNote(snap(at.max(Pos2::ZERO)))];
        Ok(vec![Action::Edit(edits), Action::Reveal(child(&note, "text"))])
    }

    pub(super) fn connect(self) -> Actions {
        let (outline, source) = (&self.view.outline, self.state()?);
        let mut targets: Vec<usize> = (1..outline.states.len()).collect();
        targets.sort_by_key(|&it| {
            (outline.states[it].parent != outline.states[source].parent, it == source)
        });
        let link = |target: &Pointer| Action::Link(Link::From(self.boxed.clone()), target.clone());
        only(Action::Pick(search::states("Add a transition to", outline, targets, link)))
    }

    pub(super) fn add_reaction(self) -> Actions {
        self.state()?;
        let list = child(&self.boxed, key::TRANSITIONS);
        let event = child(&child(&list, items(get(self.document, &list)).len()), key::ON);
        Ok(vec![Edit::Insert(list, usize::MAX, json!({})).into(), Action::Reveal(event)])
    }

    pub(super) fn rename(self) -> Actions {
        if self.substate().is_err() || self.first != self.boxed {
            return self.inspect();
        }
        self.view.start_renaming(self.first);
        Ok(Vec::new())
    }

    pub(super) fn inspect(self) -> Actions {
        if pointer::is_borrowed(&self.first) {
            return self.enter();
        }
        let has_states = get(self.document, &self.first).get(key::STATES).is_some();
        only(Action::Reveal(match Subject::around(&self.view.outline, &self.first).0 {
            Subject::File => child("", key::NAME),
            Subject::State => child(&self.first, if has_states { key::KIND } else { key::TASK }),
            Subject::Transition => child(&self.first, key::WHEN),
            Subject::Meter
            | Subject::Query
            | Subject::Node
            | Subject::Note
            | Subject::Declaration(_) => self.first,
        }))
    }

    pub(super) fn make_initial(self) -> Actions {
        if self.view.chart.is_layer(self.node) {
            return Err(Error::InitialLayer);
        }
        self.substate()?;
        only(Edit::MakeInitial(self.boxed))
    }

    pub(super) fn move_into(self) -> Actions {
        self.substate()?;
        let (outline, boxes) = (&self.view.outline, self.boxes());
        let moved: Vec<usize> = boxes.iter().filter_map(|pointer| outline.at(pointer)).collect();
        let parents = (0..outline.states.len())
            .filter(|parent| !outline.ancestors(*parent).any(|above| moved.contains(&above)));
        let nest = |parent: &Pointer| {
            let states = boxes.iter().map(|state| (state.clone(), None)).collect();
            Edit::Nest { states, parent: parent.clone(), index: usize::MAX }.into()
        };
        only(Action::Pick(search::states("Move into", outline, parents.collect(), nest)))
    }

    pub(super) fn wrap(self) -> Actions {
        let chart = &self.view.chart;
        let places =
            chart.nodes[self.node].parent.map(|it| chart.places_in(it)).unwrap_or_default();
        Ok(vec![
            Action::Edit(vec![Edit::Place(places), Edit::Wrap(self.boxes())]),
            Command::Rename.into(),
        ])
    }

    pub(super) fn extract(self) -> Actions {
        let name = &self.view.outline.states[self.substate()?].name;
        let extract = move |name| Action::ExtractState { state: self.boxed.clone(), name };
        only(Action::Pick(Picker::prompt("Name of the new file", name, extract)))
    }

    pub(super) fn find_uses(self) -> Actions {
        only(Action::FindUses(Subject::around(&self.view.outline, &self.first).1.into()))
    }

    pub(super) fn collapse(self) -> Actions {
        if self.view.toggle_folds(&self.view.selected_nodes()) {
            return Ok(Vec::new());
        }
        self.substate()?;
        let collapses = !self.view.chart.nodes[self.node].is_collapsed;
        only(Edit::Style(self.boxes(), "collapsed", collapses.then(|| true.into())))
    }

    pub(super) fn enter(self) -> Actions {
        if let Some((file, place)) = self.view.elsewhere(&self.first) {
            return Ok([Action::Descend(file)]
                .into_iter()
                .chain(place.map(Action::Reveal))
                .collect());
        }
        let key = if self.boxed.is_empty() { key::BASE } else { key::MACHINE };
        match get(self.document, &self.boxed)[key].as_str() {
            Some(file) => only(Action::Descend(file.into())),
            None => self.state().and(only(Action::OpenState(self.boxed))),
        }
    }

    pub(super) fn tidy(self) -> Actions {
        let (chart, nodes) = (&self.view.chart, self.view.selected_nodes());
        let node = &chart.nodes[self.node];
        only(Edit::Place(chart.tidy(&match nodes.len() {
            0 => vec![0],
            1 if node.kind != NodeKind::Layers && node.children.is_empty() => {
                vec![node.parent.unwrap_or(0)]
            }
            _ => nodes,
        })))
    }

    pub(super) fn toggle_breakpoint(self) -> Actions {
        let path = self.view.outline.states[self.state()?].path.clone();
        only(Action::ToggleBreakpoint(match pointer::as_transition(&self.first) {
            Some((_, index)) => Trigger::Transition(path, index),
            None => Trigger::Enter(path),
        }))
    }
}
