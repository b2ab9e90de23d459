//! Finds the boxes and arrows of a document, before they have places.

use super::card::{Card, RowKind, TAGS, clauses};
use super::text::Tone;
use super::{Arrow, Chart, Node, NodeKind};
use crate::document::{layout, plain};
use botchart::outline::{
    OutlineState, Pointer, ResolvedOutline, Section, Target, child, entries, get, items, key,
    texts, word,
};
use serde_json::Value;

struct Builder<'a> {
    document: &'a Value,
    outline: &'a ResolvedOutline,
    /// The layout's entry for each state.
    styles: Vec<&'a Value>,
    /// The box of each state of the outline that has one.
    shown: Vec<Option<usize>>,
    chart: Chart,
}

pub(super) fn build(document: &Value, outline: &ResolvedOutline, top: usize) -> Chart {
    let (styles, shown) = (layout::of_states(document, outline), vec![None; outline.states.len()]);
    let mut builder = Builder { document, outline, styles, shown, chart: Chart::default() };
    builder.add_state(top, None, false, None);
    if top == 0 {
        builder.add_extras();
    }
    builder.add_arrows();
    builder.chart
}

fn kind_of(state: &OutlineState) -> NodeKind {
    match state {
        OutlineState { is_parallel: true, .. } => NodeKind::Layers,
        OutlineState { is_final: true, .. } => NodeKind::Final,
        OutlineState { is_history: true, .. } => NodeKind::History,
        _ => NodeKind::State,
    }
}

fn tags_of(state: &Value) -> Vec<String> {
    let kind = state[key::KIND].as_str().map(|kind| kind.replace('_', " "));
    let keyed =
        TAGS.into_iter().filter_map(|key| Some(format!("{key} {}", plain(state.get(key)?))));
    kind.into_iter()
        .chain(keyed)
        .chain((state[key::END] == true).then(|| key::END.to_owned()))
        .collect()
}

impl Builder<'_> {
    fn add(
        &mut self,
        pointer: Pointer,
        kind: NodeKind,
        card: Card,
        parent: Option<usize>,
        style: &Value,
    ) -> usize {
        let index = self.chart.nodes.len();
        self.chart.by_pointer.insert(pointer.clone(), index);
        let is_bare_layer = |parent: usize| {
            self.chart.nodes[parent].kind == NodeKind::Layers
                && kind == NodeKind::State
                && card.rows.is_empty()
                && card.tag.is_empty()
        };
        let is_empty_frame = parent.is_none_or(is_bare_layer);
        self.chart.nodes.push(Node {
            is_empty_frame,
            identity: pointer.to_string(),
            pointer,
            kind,
            card,
            parent,
            children: Vec::new(),
            is_initial: false,
            is_collapsed: false,
            color: style["color"].as_str().map(str::to_owned),
            wanted: layout::position(style).map(super::snap),
            rect: egui::Rect::ZERO,
        });
        if let Some(parent) = parent {
            self.chart.nodes[parent].children.push(index);
        }
        index
    }

    /// `rank` is its turn in a parent that chooses the first eligible child.
    fn add_state(
        &mut self,
        index: usize,
        parent: Option<usize>,
        is_initial: bool,
        rank: Option<usize>,
    ) {
        let (document, state) = (self.document, &self.outline.states[index]);
        let value = get(document, &state.pointer);
        let style = self.styles[index];
        let is_collapsed =
            parent.is_some() && !state.children.is_empty() && style["collapsed"] == true;
        let mut tags = tags_of(value);
        tags.extend(state.is_addition.then(|| "added to".to_owned()));
        tags.extend(rank.map(|rank| format!("#{}", rank + 1)));
        tags.extend(is_collapsed.then(|| format!("+{}", state.children.len())));
        let title = if index == 0 {
            document[key::NAME].as_str().unwrap_or("machine")
        } else {
            &state.name
        };
        let mut card = Card::new(title, tags.join(" · "));
        if state.pointer.is_empty() {
            push_summary(&mut card, document);
        } else {
            // A row says so where its arrow ends at a sub-machine and the bot goes on to a state inside.
            card.push_state(&state.pointer, value, |path| match self.outline.target(index, path) {
                Some(Target { state, below }) if state > 0 && !below.is_empty() => {
                    format!("{}/{below}", self.outline.states[state].name)
                }
                _ => path.to_owned(),
            });
        }

        let node = self.add(state.pointer.clone(), kind_of(state), card, parent, style);
        self.shown[index] = Some(node);
        let added = &mut self.chart.nodes[node];
        (added.identity, added.is_initial, added.is_collapsed) =
            (state.identity().to_owned(), is_initial, is_collapsed);
        if !is_collapsed {
            let initial = self.outline.initial_child(document, index);
            for (place, child) in state.children.iter().enumerate() {
                let rank = (value[key::CHOOSE] == word::FIRST).then_some(place);
                self.add_state(*child, Some(node), initial == Some(*child), rank);
            }
        }
    }

    fn add_extras(&mut self) {
        let document = self.document;
        for (name, tree) in entries(&document[key::TREES]) {
            let pointer = Section::Trees.at(name);
            let mut card = Card::new(name, "tree".to_owned());
            card.push_tree(pointer.clone(), tree, RowKind::Branch(0, None));
            let style = get(document, &layout::of_tree(&pointer));
            self.add(pointer, NodeKind::Extra, card, Some(0), style);
        }
        for (index, note) in items(get(document, layout::NOTES)).iter().enumerate() {
            let pointer = child(layout::NOTES, index);
            self.add(pointer.clone(), NodeKind::Note, Card::note(&pointer, note), Some(0), note);
        }
    }

    fn add_arrows(&mut self) {
        for (state, source) in self.shown.iter().enumerate() {
            let Some(source) = *source else { continue };
            let transitions =
                &get(self.document, &self.outline.states[state].pointer)[key::TRANSITIONS];
            for (row, content) in self.chart.nodes[source].card.rows.iter().enumerate() {
                let RowKind::Transition(index) = content.kind else { continue };
                for Target { state: target, .. } in texts(&transitions[index][key::TO])
                    .filter_map(|path| self.outline.target(state, path))
                    // A variant does not show its base.
                    .filter(|target| !self.outline.states[target.state].pointer.is_empty())
                {
                    // A target in a collapsed state is stood for by that state.
                    let shown = self.outline.ancestors(target).find_map(|state| self.shown[state]);
                    if let Some(node) = shown.filter(|node| *node != source || target == state) {
                        let (points, bounds) = (Vec::new(), egui::Rect::NOTHING);
                        self.chart.arrows.push(Arrow { source, row, target: node, points, bounds });
                    }
                }
            }
        }
    }
}

/// A variant or a library has no root, so its box says what it holds.
fn push_summary(card: &mut Card, document: &Value) {
    for key in [key::BASE, key::USE] {
        card.push(RowKind::Text, child("", key), &[clauses(document, [key])]);
    }
    for (section, word) in [
        (key::PARAMS, "param"),
        (key::VARS, "var"),
        (key::CONDITIONS, "condition"),
        (key::EVENTS, "event"),
    ] {
        for (name, value) in entries(&document[section]) {
            let detail = if value.is_object() {
                value[key::TYPE].as_str().map(|ty| format!(": {ty}"))
            } else {
                Some(format!("= {}", plain(value)))
            };
            let line = vec![
                (word.to_owned(), Tone::Keyword),
                (name.clone(), Tone::Plain),
                (detail.unwrap_or_default(), Tone::Dim),
            ];
            card.push(RowKind::Text, child(&child("", section), name), &[line]);
        }
    }
}
