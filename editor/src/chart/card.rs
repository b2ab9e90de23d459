//! What a box says: its title, and a row for each statement list, meter, step, tree node and transition.

use super::text::{self, LINE_HEIGHT, Line, Tone};
use super::{GRID, TITLE_HEIGHT};
use crate::document::Pointer;
use crate::document::plain;
use crate::document::pointer::{child, entries, items};
use crate::document::texts;
use serde_json::Value;

/// How far each level of a tree is set in.
pub(super) const INDENT: f32 = 16.0;
pub(super) const MARGIN: f32 = 10.0;
/// The room for a row's number.
pub(super) const BADGE: f32 = 18.0;
pub(super) const TAG_FONT: f32 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowKind {
    Text,
    /// With its index in the list.
    Transition(usize),
    Step(usize),
    /// A node of a tree, with its depth and the row of its parent.
    Branch(usize, Option<usize>),
    Meter,
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub kind: RowKind,
    pub pointer: Pointer,
    pub lines: Vec<Line>,
    pub top: f32,
    pub height: f32,
}

impl Row {
    /// How far in its text starts.
    pub(super) fn indent(&self) -> f32 {
        match self.kind {
            RowKind::Text | RowKind::Meter => MARGIN,
            RowKind::Transition(_) | RowKind::Step(_) => MARGIN + BADGE,
            RowKind::Branch(depth, _) => MARGIN + 4.0 + depth as f32 * INDENT,
        }
    }

    /// Whether it stands for something that has an inspector of its own. Other rows count as their box.
    pub(crate) fn is_selectable(&self) -> bool {
        self.kind != RowKind::Text
    }

    /// Whether it can be dragged to another place in its list.
    pub(crate) fn is_list_item(&self) -> bool {
        matches!(self.kind, RowKind::Transition(_) | RowKind::Step(_) | RowKind::Branch(_, Some(_)))
    }

    pub(crate) fn text(&self) -> String {
        let line = |line: &Line| line.iter().map(|(text, _)| text.as_str()).collect::<String>();
        self.lines.iter().map(line).collect::<Vec<_>>().join(" ")
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Card {
    pub title: String,
    /// A few words after the title, such as `final`.
    pub tag: String,
    pub rows: Vec<Row>,
    /// The title's width, as a multiple of its size.
    pub title_ems: f32,
    pub title_width: f32,
    pub rows_width: f32,
    pub rows_top: f32,
    pub rows_height: f32,
}

fn round_up(length: f32) -> f32 {
    (length / GRID).ceil() * GRID
}

fn span(text: impl Into<String>, tone: Tone) -> (String, Tone) {
    (text.into(), tone)
}

fn seconds(value: &Value) -> String {
    if value.is_number() { format!("{value}s") } else { plain(value) }
}

/// `key value` for each of these keys that the object has.
fn clauses(object: &Value, keys: &[&str]) -> Line {
    let clause = |key: &str, value: &Value| match (key, value) {
        (_, Value::Bool(false)) if key != "when" => vec![],
        (_, Value::Bool(true)) if key != "when" => vec![span(key, Tone::Keyword)],
        ("on", _) => vec![span(key, Tone::Keyword), span(plain(value), Tone::Event)],
        ("result", _) => vec![
            span("on", Tone::Keyword),
            span(if value == "any" { "any result".to_owned() } else { plain(value) }, Tone::Event),
        ],
        ("after" | "every" | "for" | "cooldown" | "think", _) => {
            vec![span(key, Tone::Keyword), span(seconds(value), Tone::Constant)]
        }
        _ => vec![
            span(key, Tone::Keyword),
            span(plain(value), if value.is_number() { Tone::Constant } else { Tone::Plain }),
        ],
    };
    keys.iter().filter_map(|key| Some(clause(key, object.get(key)?))).flatten().collect()
}

fn trigger(transition: &Value) -> Line {
    let asked = clauses(transition, &["on", "result", "after", "every", "when", "for"]);
    let asked = if asked.is_empty() { vec![span("always", Tone::Keyword)] } else { asked };
    [
        clauses(transition, &["immediate", "interrupt"]),
        asked,
        clauses(transition, &["cooldown", "reenter"]),
    ]
    .concat()
}

fn joined(line: Line) -> String {
    line.into_iter().map(|(text, _)| text).collect::<Vec<_>>().join(" ")
}

/// What enables a transition, in one line.
pub(crate) fn transition_label(transition: &Value) -> String {
    joined(trigger(transition))
}

/// A node of a tree, in one line.
pub(crate) fn node_label(node: &Value) -> String {
    joined(node_line(node))
}

fn node_line(node: &Value) -> Line {
    let Some(kind) = node["kind"].as_str() else { return vec![span(plain(node), Tone::Plain)] };
    let mut line = match kind {
        "task" => vec![],
        "condition" => vec![span("if", Tone::Keyword)],
        _ => vec![span(kind, Tone::Keyword)],
    };
    line.extend(
        ["task", "when", "do", "tree", "need"]
            .iter()
            .filter_map(|key| Some(span(plain(node.get(key)?), Tone::Plain))),
    );
    line.extend(node.get("seconds").map(|value| span(seconds(value), Tone::Constant)));
    line.extend(node.get("times").map(|value| span(format!("×{}", plain(value)), Tone::Constant)));
    line.extend(clauses(node, &["recheck"]));
    line.extend(node.get("name").map(|name| span(plain(name), Tone::Dim)));
    line
}

impl Card {
    pub(super) fn new(title: &str, tag: String) -> Self {
        let title = text::shorten(title, 40);
        let tag = text::shorten(&tag, 40);
        let tag_width = if tag.is_empty() { 0.0 } else { MARGIN + text::code_ems(&tag) * TAG_FONT };
        let title_ems = text::title_ems(&title);
        let title_width = round_up(title_ems * text::TITLE_FONT + tag_width + 4.0 * MARGIN);
        Self { title, tag, title_ems, title_width, rows_top: TITLE_HEIGHT, ..Self::default() }
    }

    pub(super) fn note(pointer: &str, note: &Value) -> Self {
        let mut card = Self::default();
        for paragraph in note["text"].as_str().unwrap_or_default().lines() {
            card.push(RowKind::Text, pointer.into(), &[vec![span(paragraph, Tone::Plain)]]);
        }
        card
    }

    pub(super) fn push(&mut self, kind: RowKind, pointer: Pointer, paragraphs: &[Line]) {
        let lines = text::wrap(paragraphs);
        if lines.is_empty() {
            return;
        }
        let gauge = if kind == RowKind::Meter { GRID } else { 0.0 };
        let height = round_up(lines.len() as f32 * LINE_HEIGHT + 4.0 + gauge);
        let row = Row { kind, pointer, lines, top: self.rows_height, height };
        // A transition leaves room on its right for the lamp that shows its guard's value.
        let right = if matches!(kind, RowKind::Transition(_)) { MARGIN + 6.0 } else { MARGIN };
        let width =
            row.lines.iter().map(text::line_width).fold(0.0, f32::max) + row.indent() + right;
        self.rows_width = self.rows_width.max(round_up(width));
        self.rows_height += height;
        self.rows.push(row);
    }

    /// A row of `key value` for each of these keys that the object has.
    pub(super) fn push_keys(&mut self, pointer: &str, object: &Value, keys: &[&str]) {
        for key in keys {
            self.push(RowKind::Text, child(pointer, key), &[clauses(object, &[key])]);
        }
    }

    pub(super) fn push_state(
        &mut self,
        pointer: &str,
        state: &Value,
        target: impl Fn(&str) -> String,
    ) {
        self.push_keys(
            pointer,
            state,
            &["machine", "when", "weight", "score", "cooldown", "commit"],
        );
        for (key, sign) in [("params", "="), ("inputs", "←")] {
            let line = |(name, value): (&String, &Value)| {
                vec![span(format!("{name} {sign} {}", plain(value)), Tone::Dim)]
            };
            self.push(
                RowKind::Text,
                child(pointer, key),
                &entries(&state[key]).map(line).collect::<Vec<_>>(),
            );
        }
        for (name, meter) in entries(&state["meters"]) {
            let line = [vec![span(name, Tone::Event)], clauses(meter, &["while"])].concat();
            self.push(RowKind::Meter, child(&child(pointer, "meters"), name), &[line]);
        }
        for key in ["enter", "initial_do", "tick", "exit"] {
            let mut paragraphs: Vec<Line> =
                texts(&state[key]).map(|text| vec![span(text, Tone::Dim)]).collect();
            if let Some(first) = paragraphs.first_mut() {
                first.insert(0, span(key, Tone::Keyword));
            }
            self.push(RowKind::Text, child(pointer, key), &paragraphs);
        }
        self.push_keys(pointer, state, &["task"]);
        self.push_schedule(&child(pointer, "schedule"), &state["schedule"]);
        if let Some(tree) = state.get("tree") {
            self.push_tree(child(pointer, "tree"), tree, RowKind::Branch(0, None));
        }
        for (index, transition) in items(&state["transitions"]).iter().enumerate() {
            let mut first = trigger(transition);
            first.extend(
                texts(&transition["to"])
                    .map(|path| span(format!("→ {}", target(path)), Tone::Target)),
            );
            let statements = texts(&transition["do"]).map(|text| vec![span(text, Tone::Dim)]);
            let paragraphs: Vec<Line> = [first].into_iter().chain(statements).collect();
            self.push(
                RowKind::Transition(index),
                format!("{pointer}/transitions/{index}").into(),
                &paragraphs,
            );
        }
    }

    fn push_schedule(&mut self, pointer: &str, schedule: &Value) {
        for (key, heading) in [("steps", "schedule"), ("fallback", "if a step fails")] {
            let list = child(pointer, key);
            if schedule.get(key).is_some() {
                self.push(RowKind::Text, list.clone(), &[vec![span(heading, Tone::Keyword)]]);
            }
            for (index, step) in items(&schedule[key]).iter().enumerate() {
                self.push_tree(child(&list, index), step, RowKind::Step(index));
            }
        }
        for (index, interrupt) in items(&schedule["interrupts"]).iter().enumerate() {
            let line =
                [vec![span("interrupt", Tone::Keyword)], clauses(interrupt, &["on", "when"])]
                    .concat();
            self.push(RowKind::Text, format!("{pointer}/interrupts/{index}").into(), &[line]);
        }
    }

    pub(super) fn push_tree(&mut self, pointer: Pointer, node: &Value, kind: RowKind) {
        let row = self.rows.len();
        let line = node_line(node);
        let is_blank = line.iter().all(|(text, _)| text.trim().is_empty());
        self.push(
            kind,
            pointer.clone(),
            &[if is_blank { vec![span("…", Tone::Dim)] } else { line }],
        );
        let depth = if let RowKind::Branch(depth, _) = kind { depth } else { 1 };
        for (index, below) in items(&node["children"]).iter().enumerate() {
            self.push_tree(
                format!("{pointer}/children/{index}").into(),
                below,
                RowKind::Branch(depth + 1, Some(row)),
            );
        }
    }
}
