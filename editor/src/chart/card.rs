//! What a box says: its title, and a row for each statement list, meter, query, step, tree node and transition.

use super::text::{self, LINE_HEIGHT, Line, Tone};
use super::{GRID, TITLE_HEIGHT};
use crate::document::plain;
use botchart::format::{Content, Key, Record, Shape};
use botchart::outline::{Pointer, child, entries, item, items, key, texts, word};
use serde_json::Value;

/// How far each level of a tree is set in.
pub(super) const INDENT: f32 = 16.0;
pub(super) const MARGIN: f32 = 10.0;
/// The room for a row's number.
pub(super) const BADGE: f32 = 18.0;
pub(super) const TAG_FONT: f32 = 10.0;

/// The keys of a state that stand beside its title.
pub(super) const TAGS: [&str; 3] = [key::CHOOSE, key::MODULE, key::THINK];
/// The keys whose numbers are shown as seconds.
const TIMES: [&str; 5] = [key::AFTER, key::EVERY, key::FOR, key::COOLDOWN, key::THINK];
/// The keys of a state that the box itself shows, or only the inspector. Every other key gets a row.
const WITHOUT_ROW: [&str; 7] =
    [key::FOLLOW, key::NAME, key::UID, key::KIND, key::MARGIN, key::INITIAL, key::STATES];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowKind {
    Text,
    /// With its index in the list.
    Transition(usize),
    Step(usize),
    /// A node of a tree, with its depth and the row of its parent.
    Branch(usize, Option<usize>),
    Meter,
    Query,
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
            RowKind::Text | RowKind::Meter | RowKind::Query => MARGIN,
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
pub(super) fn clauses<'a>(object: &Value, keys: impl IntoIterator<Item = &'a str>) -> Line {
    let clause = |key: &str, value: &Value| {
        let (word, text, tone) = match (key, value) {
            (_, Value::Bool(is_on)) if key != key::WHEN => {
                return Vec::from_iter(is_on.then(|| span(key, Tone::Keyword)));
            }
            (key::RESULT, _) if value == word::ANY => (key::ON, "any result".into(), Tone::Event),
            (key::ON | key::RESULT, _) => (key::ON, plain(value), Tone::Event),
            _ if TIMES.contains(&key) => (key, seconds(value), Tone::Constant),
            (_, Value::Number(_)) => (key, plain(value), Tone::Constant),
            _ => (key, plain(value), Tone::Plain),
        };
        vec![span(word, Tone::Keyword), span(text, tone)]
    };
    keys.into_iter().filter_map(|key| Some(clause(key, object.get(key)?))).flatten().collect()
}

/// The keys of a record that bots depend on, but for those that are shown in another way.
fn other_keys(record: Record, shown: &[&str]) -> impl Iterator<Item = &'static Key> {
    record.keys().iter().filter(|key| !key.is_inert && !shown.contains(&key.name))
}

fn trigger(transition: &Value) -> Line {
    let before = [key::IMMEDIATE, key::INTERRUPT];
    let middle = [key::ON, key::RESULT, key::AFTER, key::EVERY, key::WHEN, key::FOR];
    let asked = clauses(transition, middle);
    let asked = if asked.is_empty() { vec![span("always", Tone::Keyword)] } else { asked };
    let shown = [&before[..], &middle, &[key::TO, key::INSIDE, key::DO]].concat();
    let after = other_keys(Record::Transition, &shown).map(|key| key.name);
    [clauses(transition, before), asked, clauses(transition, after)].concat()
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
    let Some(kind) = node[key::KIND].as_str() else { return vec![span(plain(node), Tone::Plain)] };
    let mut line = match kind {
        word::TASK => vec![],
        word::CONDITION => vec![span("if", Tone::Keyword)],
        _ => vec![span(kind, Tone::Keyword)],
    };
    for key in other_keys(Record::Node, &[key::KIND, key::NAME, key::CHILDREN]) {
        let Some(value) = node.get(key.name) else { continue };
        line.extend(match (key.name, key.shape) {
            (key::SECONDS, _) => vec![span(seconds(value), Tone::Constant)],
            (key::TIMES, _) => vec![span(format!("×{}", plain(value)), Tone::Constant)],
            (key::ARGS, _) => vec![span(format!("({})", plain(value)), Tone::Dim)],
            (key::WITH, _) => {
                let given: Vec<_> =
                    entries(value).map(|(name, it)| format!("{name}: {}", plain(it))).collect();
                vec![span(format!("({})", given.join(", ")), Tone::Plain)]
            }
            (_, Shape::Flag | Shape::Number | Shape::Formula | Shape::Quantity(_)) => {
                clauses(node, [key.name])
            }
            _ => vec![span(plain(value), Tone::Plain)],
        });
    }
    line.extend(node.get(key::NAME).map(|name| span(plain(name), Tone::Dim)));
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

    pub(super) fn push_state(
        &mut self,
        pointer: &str,
        state: &Value,
        target: impl Fn(&str) -> String,
    ) {
        let mut keys: Vec<&Key> =
            other_keys(Record::State, &[&TAGS[..], &WITHOUT_ROW].concat()).collect();
        // Statements stand in the order in which they run.
        let place = |name: &str| keys.iter().position(|key| key.name == name);
        if let Some((from, to)) = place(key::INITIAL_DO).zip(place(key::ENTER)) {
            let moved = keys.remove(from);
            keys.insert(to, moved);
        }
        for key in keys {
            let Some(value) = state.get(key.name) else { continue };
            let at = child(pointer, key.name);
            match (key.name, key.shape) {
                (key::METERS, _) => entries(value).for_each(|(name, meter)| {
                    let line =
                        [vec![span(name, Tone::Event)], clauses(meter, [key::WHILE])].concat();
                    self.push(RowKind::Meter, child(&at, name), &[line]);
                }),
                (key::QUERIES, _) => entries(value).for_each(|(name, query)| {
                    let first =
                        [vec![span(name, Tone::Event)], clauses(query, [key::FROM])].concat();
                    let others = other_keys(Record::Query, &[key::FROM])
                        .map(|key| clauses(query, [key.name]));
                    let lines: Vec<Line> =
                        [first].into_iter().chain(others.filter(|it| !it.is_empty())).collect();
                    self.push(RowKind::Query, child(&at, name), &lines);
                }),
                (key::CLAIM, _) => self.push(
                    RowKind::Text,
                    at,
                    &[vec![span(key.name, Tone::Keyword), span(plain(value), Tone::Event)]],
                ),
                (key::TASK, _) => {
                    self.push(RowKind::Text, at, &[clauses(state, [key::TASK, key::FOLLOW])])
                }
                (key::SCHEDULE, _) => self.push_schedule(&at, value),
                (key::TRANSITIONS, _) => self.push_transitions(&at, value, &target),
                (_, Shape::Step) => self.push_tree(at, value, RowKind::Branch(0, None)),
                (_, Shape::Map(_)) => {
                    let sign = if key.content.is_code() { "←" } else { "=" };
                    let line = |(name, value)| {
                        vec![span(format!("{name} {sign} {}", plain(value)), Tone::Dim)]
                    };
                    self.push(RowKind::Text, at, &entries(value).map(line).collect::<Vec<_>>());
                }
                _ if key.content == Content::Statements => {
                    let mut lines: Vec<Line> =
                        texts(value).map(|text| vec![span(text, Tone::Dim)]).collect();
                    if let Some(first) = lines.first_mut() {
                        first.insert(0, span(key.name, Tone::Keyword));
                    }
                    self.push(RowKind::Text, at, &lines);
                }
                _ => self.push(RowKind::Text, at, &[clauses(state, [key.name])]),
            }
        }
    }

    fn push_transitions(&mut self, pointer: &str, list: &Value, target: impl Fn(&str) -> String) {
        for (index, transition) in items(list).iter().enumerate() {
            let mut first = trigger(transition);
            let targets = texts(&transition[key::TO]).map(|path| format!("→ {}", target(path)));
            first.extend(targets.map(|text| span(text, Tone::Target)));
            let statements = texts(&transition[key::DO]).map(|text| vec![span(text, Tone::Dim)]);
            let paragraphs: Vec<Line> = [first].into_iter().chain(statements).collect();
            self.push(RowKind::Transition(index), child(pointer, index), &paragraphs);
        }
    }

    fn push_schedule(&mut self, pointer: &str, schedule: &Value) {
        for (key, heading) in [(key::STEPS, "schedule"), (key::FALLBACK, "if a step fails")] {
            let list = child(pointer, key);
            if schedule.get(key).is_some() {
                self.push(RowKind::Text, list.clone(), &[vec![span(heading, Tone::Keyword)]]);
            }
            for (index, step) in items(&schedule[key]).iter().enumerate() {
                self.push_tree(child(&list, index), step, RowKind::Step(index));
            }
        }
        for (index, interrupt) in items(&schedule[key::INTERRUPTS]).iter().enumerate() {
            let line =
                [vec![span("interrupt", Tone::Keyword)], clauses(interrupt, [key::ON, key::WHEN])]
                    .concat();
            self.push(RowKind::Text, item(pointer, key::INTERRUPTS, index), &[line]);
        }
    }

    pub(super) fn push_tree(&mut self, pointer: Pointer, node: &Value, kind: RowKind) {
        let row = self.rows.len();
        let line = node_line(node);
        let is_blank = line.iter().all(|(text, _)| text.trim().is_empty());
        let line = if is_blank { vec![span("…", Tone::Dim)] } else { line };
        self.push(kind, pointer.clone(), &[line]);
        let depth = if let RowKind::Branch(depth, _) = kind { depth } else { 1 };
        for (index, below) in items(&node[key::CHILDREN]).iter().enumerate() {
            let at = item(&pointer, key::CHILDREN, index);
            self.push_tree(at, below, RowKind::Branch(depth + 1, Some(row)));
        }
    }
}
