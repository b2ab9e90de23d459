//! Finds the boxes and arrows of a bot, before they have places.

use super::card::{Card, RowKind, TAGS, clauses};
use super::text::Tone;
use super::{Arrow, Chart, Icon, Node, NodeKind, borrowed};
use crate::document::{layout, plain};
use botchart::Origin;
use botchart::outline::{
    Change, ComposedState, Composition, Outline, Pointer, Section, Target, child, entries, get,
    item, items, key, split, word,
};
use serde_json::Value;
use std::collections::{HashMap, HashSet};

/// Enough for a param with its new value and its old.
const SUMMARY_COLUMNS: usize = 44;

/// Which part of a bot a chart shows.
#[derive(Default)]
pub(crate) struct Focus {
    /// The state of the composition that fills the chart.
    pub top: usize,
    /// The paths of the boxes whose button has been pressed, mostly to unfold a sub-machine.
    pub toggled: HashSet<String>,
    /// The ratio of width to height of the room that it has, if that is unusual.
    pub aspect: Option<f32>,
}

struct Builder<'a> {
    whole: &'a Composition,
    focus: &'a Focus,
    /// By file and pointer: the entry that each state has in its file's layout.
    styles: HashMap<&'a str, HashMap<Pointer, &'a Value>>,
    /// The box of each state that has one.
    shown: Vec<Option<usize>>,
    /// For each box, its rows that lead to a state, and those states.
    leads: Vec<Vec<(usize, usize)>>,
    chart: Chart,
}

pub(super) fn build(whole: &Composition, focus: &Focus) -> Chart {
    let (shown, chart) = (vec![None; whole.states.len()], Chart::default());
    let mut builder =
        Builder { whole, focus, styles: HashMap::new(), shown, leads: Vec::new(), chart };
    builder.add_state(focus.top, None, None);
    builder.add_arrows();
    if focus.top == 0 {
        builder.add_extras();
    }
    builder.add_subtrees();
    builder.mark_overrides();
    builder.chart
}

fn kind_of(state: &Value) -> NodeKind {
    match state[key::KIND].as_str() {
        Some(word::PARALLEL) => NodeKind::Layers,
        Some(word::FINAL) => NodeKind::Final,
        Some(word::HISTORY | word::DEEP_HISTORY) => NodeKind::History,
        _ => NodeKind::State,
    }
}

fn tags_of(state: &Value) -> Vec<String> {
    let kind = state[key::KIND].as_str().map(|kind| kind.replace('_', " "));
    let keyed = TAGS.into_iter().filter_map(|key| {
        Some(match (key, plain(state.get(key)?)) {
            // A bare `off` would be taken for how the watched bot has it now, so these words stay together.
            (key::MODULE, switch) if switch == "off" => "starts\u{a0}off".to_owned(),
            (key::MODULE, _) => key.to_owned(),
            (_, value) => format!("{key} {value}"),
        })
    });
    kind.into_iter()
        .chain(keyed)
        .chain((state[key::END] == true).then(|| key::END.to_owned()))
        .collect()
}

fn word_for(change: &Change) -> &'static str {
    match change {
        Change::Added => "added",
        Change::Replaced(_) => "replaced",
        _ => "added to",
    }
}

impl<'a> Builder<'a> {
    fn style(&mut self, origin: &'a Origin) -> &'a Value {
        let document = self.whole.document(&origin.file);
        let styles = self.styles.entry(&origin.file).or_insert_with(|| {
            let outline = Outline::new(document);
            let styles = layout::of_states(document, &outline);
            outline.states.into_iter().map(|state| state.pointer).zip(styles).collect()
        });
        styles.get(&*origin.pointer).copied().unwrap_or(&Value::Null)
    }

    fn add(
        &mut self,
        pointer: Pointer,
        (kind, icon): (NodeKind, Icon),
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
            icon,
            state: None,
            change: None,
            card,
            parent,
            children: Vec::new(),
            is_initial: false,
            is_collapsed: false,
            can_fold: false,
            is_fixed: false,
            is_sealed: false,
            color: style["color"].as_str().map(str::to_owned),
            wanted: layout::position(style).map(super::snap),
            rect: egui::Rect::ZERO,
        });
        self.leads.push(Vec::new());
        if let Some(parent) = parent {
            self.chart.nodes[parent].children.push(index);
        }
        index
    }

    fn is_host(&self, state: usize) -> bool {
        self.whole.states[state].body().depth > 0
    }

    fn hides_machine(&self, state: usize) -> bool {
        state != self.focus.top
            && self.is_host(state)
            && !self.focus.toggled.contains(&self.whole.states[state].path)
    }

    /// `rank` is its turn in a parent that chooses the first eligible child.
    fn add_state(&mut self, index: usize, parent: Option<usize>, rank: Option<usize>) {
        let (whole, state) = (self.whole, &self.whole.states[index]);
        let (origin, is_folded) = (&state.written().origin, self.hides_machine(index));
        let (written, is_own) = (whole.value(origin), whole.is_own(origin));
        let body = if is_folded { written } else { whole.value(&state.body().origin) };
        let style = self.style(origin);
        let is_stored_collapsed = parent.is_some()
            && !self.is_host(index)
            && !state.children.is_empty()
            && style["collapsed"] == true;
        let is_collapsed =
            is_stored_collapsed && (is_own || !self.focus.toggled.contains(&state.path));
        let can_fold = parent.is_some() && (self.is_host(index) || is_stored_collapsed && !is_own);

        let mut tags = tags_of(written);
        if !std::ptr::eq(body, written) {
            tags.extend(tags_of(body));
        }
        tags.extend(rank.map(|rank| format!("#{}", rank + 1)));
        tags.extend(is_collapsed.then(|| format!("+{}", state.children.len())));
        let document = whole.document(whole.file());
        let title = match index {
            0 => document[key::NAME].as_str().unwrap_or("machine"),
            _ => &state.name,
        };
        let mut card = Card::new(title, tags.join(" · "), can_fold);
        if kind_of(body) == NodeKind::Layers && !is_collapsed && state.children.len() > 1 {
            // Its rows stand above all its layers, so they have width to spare and height is dear.
            card.columns *= state.children.len().min(3);
        }
        if index == 0 && (origin.pointer.is_empty() || document.get(key::BASE).is_some()) {
            card.columns = card.columns.max(SUMMARY_COLUMNS);
            push_summary(&mut card, whole, !origin.pointer.is_empty());
        }
        let parts = (0..state.parts.len()).filter(|it| !is_folded || state.parts[*it].depth == 0);
        let parts: Vec<_> = parts.map(|it| (it, borrowed::of_part(whole, index, it))).collect();
        let own = parts.iter().find(|it| whole.is_own(&state.parts[it.0].origin));
        let named = parts.iter().find(|it| !state.parts[it.0].is_addition);
        let pointer = match own.or(named.filter(|_| index > 0)) {
            Some((_, pointer)) => pointer.clone(),
            None if index > 0 => parts[0].1.clone(),
            None => Pointer::default(),
        };
        let is_layer = parent.is_some_and(|it| self.chart.nodes[it].kind == NodeKind::Layers);
        let leads = self.fill(&mut card, index, &parts, &pointer, is_folded && is_layer);

        let icon = Icon::of_state(written, body, !state.children.is_empty());
        let node = self.add(pointer, (kind_of(body), icon), card, parent, style);
        self.chart.by_pointer.extend(parts.into_iter().map(|(_, pointer)| (pointer, node)));
        if index == 0 && document.get(key::BASE).is_some() {
            self.chart.by_pointer.insert(Pointer::default(), node);
        }
        (self.shown[index], self.leads[node]) = (Some(node), leads);
        if let Some(Change::Replaced(old)) = &state.change {
            let place = old.as_ref().and_then(|old| layout::position(self.style(old)));
            self.chart.nodes[node].wanted = place.map(super::snap);
        }
        let is_host = self.is_host(index);
        let added = &mut self.chart.nodes[node];
        added.identity =
            written[key::UID].as_str().filter(|_| is_own).unwrap_or(&state.path).into();
        (added.state, added.change) = (Some(index), state.change.as_ref().map(word_for));
        added.is_initial =
            parent.and(state.parent).and_then(|it| whole.states[it].initial) == Some(index);
        (added.is_collapsed, added.can_fold) = (is_collapsed, can_fold);
        added.is_fixed = !is_own || matches!(state.change, Some(Change::Replaced(_)));
        added.is_sealed = is_host || state.own.is_none();
        if !is_collapsed && !is_folded {
            for (place, child) in state.children.iter().enumerate() {
                let rank = (body[key::CHOOSE] == word::FIRST).then_some(place);
                self.add_state(*child, Some(node), rank);
            }
        }
    }

    /// Gives a state's card its rows, and returns those that lead to a state. A folded layer has room to say what is inside it.
    fn fill(
        &self,
        card: &mut Card,
        index: usize,
        parts: &[(usize, Pointer)],
        pointer: &Pointer,
        is_summed_up: bool,
    ) -> Vec<(usize, usize)> {
        let (whole, state, mut leads) = (self.whole, &self.whole.states[index], Vec::new());
        let parts = || {
            let parts = parts.iter().map(|(part, at)| (&state.parts[*part], at));
            parts.filter(|it| !it.1.is_empty())
        };
        parts().for_each(|(part, at)| card.push_work(at, whole.value(&part.origin)));
        if is_summed_up {
            self.push_contents(card, pointer, state);
        }
        for tie in whole.ties.iter().filter(|tie| tie.from == index) {
            if tie.to.is_some() || self.hides_machine(index) {
                leads.extend(tie.to.map(|to| (card.rows.len(), to)));
                card.push_tie(pointer, tie, tie.to.map(|to| &*whole.states[to].name));
            }
        }
        let mut priority = 0;
        for (part, at) in parts() {
            let transitions = items(&whole.value(&part.origin)[key::TRANSITIONS]);
            for (place, (transition, targets)) in transitions.iter().zip(&part.targets).enumerate()
            {
                leads.extend(targets.iter().flatten().map(|it| (card.rows.len(), it.state)));
                let label = |target: usize| self.inner_path(targets.get(target)?.as_ref()?);
                card.push_transition(
                    item(at, key::TRANSITIONS, place),
                    priority,
                    transition,
                    label,
                );
                if let Some(row) = card.rows.last_mut() {
                    row.is_changed = part.is_addition && whole.is_own(&part.origin);
                }
                priority += 1;
            }
        }
        leads
    }

    /// The first sentence of a sub-machine's note, and the names of its states.
    fn push_contents(&self, card: &mut Card, pointer: &Pointer, state: &ComposedState) {
        let note =
            state.machine.as_ref().and_then(|it| self.whole.document(it)[key::NOTE].as_str());
        let sentence = note.and_then(|note| note.split_inclusive(". ").next());
        let names: Vec<&str> =
            state.children.iter().map(|it| &*self.whole.states[*it].name).collect();
        for (text, tone) in
            [(sentence.unwrap_or_default(), Tone::Dim), (&names.join(", "), Tone::Target)]
        {
            let words = text.split_whitespace().map(|word| (word.to_owned(), tone));
            card.push(RowKind::Text, pointer.clone(), &[words.collect()]);
        }
    }

    /// A row says so where its arrow ends at a sub-machine and the bot goes on to a state inside.
    fn inner_path(&self, target: &Target) -> Option<String> {
        let states = &self.whole.states;
        let host = self.whole.ancestors(target.state).filter(|it| self.hides_machine(*it)).last();
        let host = &states[host.unwrap_or(target.state)];
        let inside =
            format!("{}/{}", states[target.state].path.strip_prefix(&host.path)?, target.below);
        let inside = inside.trim_matches('/');
        (!inside.is_empty() && host.parent.is_some()).then(|| format!("{}/{inside}", host.name))
    }

    fn add_arrow(&mut self, source: usize, row: usize, target: usize) {
        let (points, bounds) = (Vec::new(), egui::Rect::NOTHING);
        self.chart.arrows.push(Arrow { source, row, target, points, bounds });
    }

    fn add_arrows(&mut self) {
        for (source, leads) in self.leads.clone().into_iter().enumerate() {
            for (row, target) in leads {
                // A target in a collapsed state is stood for by that state.
                let shown = self.whole.ancestors(target).find_map(|it| Some((it, self.shown[it]?)));
                if let Some((state, node)) = shown
                    && (node != source || state == target || self.hides_machine(state))
                {
                    self.add_arrow(source, row, node);
                }
            }
        }
    }

    fn add_tree(&mut self, origin: &Origin, parent: usize) -> usize {
        let (whole, pointer) = (self.whole, borrowed::of_tree(self.whole, origin));
        let tag = if whole.is_own(origin) { "tree".to_owned() } else { split(&origin.file).1 };
        let mut card = Card::new(&split(&origin.pointer).1, tag, false);
        card.push_tree(pointer.clone(), whole.value(origin));
        // A place counts only among the states of the tree's own file.
        let home = self.chart.nodes[parent].state.map(|it| &whole.states[it].body().origin.file);
        let style = get(whole.document(&origin.file), &layout::of_tree(&origin.pointer));
        let is_at_home = whole.is_own(origin) || home == Some(&origin.file);
        let style = if is_at_home { style } else { &Value::Null };
        let node = self.add(pointer, (NodeKind::Extra, Icon::Tree), card, Some(parent), style);
        self.chart.nodes[node].is_fixed = !whole.is_own(origin);
        node
    }

    fn add_extras(&mut self) {
        let (file, document) = (self.whole.file(), self.whole.document(self.whole.file()));
        for (name, _) in entries(&document[key::TREES]) {
            self.add_tree(&Origin::new(file.clone(), &*Section::Trees.at(name)), 0);
        }
        for (index, note) in items(get(document, layout::NOTES)).iter().enumerate() {
            let (pointer, kind) = (child(layout::NOTES, index), (NodeKind::Note, Icon::None));
            self.add(pointer.clone(), kind, Card::note(&pointer, note), Some(0), note);
        }
    }

    /// Ties each `subtree` node to its tree. One from another file gets a box when it is first used.
    fn add_subtrees(&mut self) {
        let mut source = 0;
        while let Some(node) = self.chart.nodes.get(source) {
            let leaves = node.card.rows.iter().enumerate().filter(|(_, row)| row.runs_tree);
            let uses = leaves.filter_map(|(index, row)| {
                Some((index, self.whole.subtree(&borrowed::origin(self.whole, &row.pointer)?)?))
            });
            for (row, tree) in uses.collect::<Vec<_>>() {
                let is_home = |it: &usize| {
                    self.chart.nodes[*it].state.is_some_and(|state| self.is_host(state))
                        && self.chart.nodes[*it].is_open()
                };
                let home = self.chart.ancestors(source).find(is_home).unwrap_or(0);
                match self.chart.node_at(&borrowed::of_tree(self.whole, &tree)) {
                    Some(target) => self.add_arrow(source, row, target),
                    None if self.whole.is_own(&tree) => {}
                    None => {
                        let target = self.add_tree(&tree, home);
                        self.add_arrow(source, row, target)
                    }
                }
            }
            source += 1;
        }
    }

    /// Marks the rows of a base that use what the variant overrides.
    fn mark_overrides(&mut self) {
        let whole = self.whole;
        let rows = self.chart.nodes.iter_mut().flat_map(|node| {
            let own = &node.pointer;
            node.card.rows.iter_mut().filter(move |row| row.pointer != *own && !row.is_parent)
        });
        for row in rows.filter(|row| crate::document::pointer::is_borrowed(&row.pointer)) {
            row.is_changed |=
                borrowed::origin(whole, &row.pointer).is_some_and(|it| whole.is_affected(&it));
        }
    }
}

/// A variant or a library has no root of its own, so its box says what it holds.
fn push_summary(card: &mut Card, whole: &Composition, has_base: bool) {
    let document = whole.document(whole.file());
    for key in [key::BASE, key::USE] {
        card.push(RowKind::Text, child("", key), &[clauses(document, [key])]);
    }
    let unchanged = card.rows.len();
    for (section, word) in [
        (key::PARAMS, "param"),
        (key::VARS, "var"),
        (key::CONDITIONS, "condition"),
        (key::EVENTS, "event"),
    ] {
        if has_base && [key::VARS, key::EVENTS].contains(&section) {
            // The base needs the room more.
            let names: Vec<&str> = entries(&document[section]).map(|it| &**it.0).collect();
            let line = vec![(section.to_owned(), Tone::Keyword), (names.join(", "), Tone::Plain)];
            card.push(
                RowKind::Text,
                child("", section),
                &Vec::from_iter((!names.is_empty()).then_some(line)),
            );
            continue;
        }
        for (name, value) in entries(&document[section]) {
            let pointer = child(&child("", section), name);
            let detail = if value.is_object() {
                value[key::TYPE].as_str().map(|ty| (format!(": {ty}"), Tone::Dim))
            } else {
                Some((format!("= {}", plain(value)), Tone::Constant))
            };
            let old =
                whole.overridden(&pointer).map(|it| (format!("(was {})", plain(it)), Tone::Dim));
            let line = [(word.to_owned(), Tone::Keyword), (name.clone(), Tone::Plain)];
            card.push(
                RowKind::Text,
                pointer,
                &[line.into_iter().chain(detail).chain(old).collect()],
            );
        }
    }
    card.rows[unchanged..].iter_mut().for_each(|row| row.is_changed = has_base);
}
