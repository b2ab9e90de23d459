//! Lays a behaviour tree out from left to right, so that priority runs from top to bottom as it does for transitions.

use super::GRID;
use super::card::{Row, RowKind, round_up, shown_line};
use super::text::{self, Line, Tone};
use botchart::outline::{Pointer, item, items, key, word};
use egui::{Pos2, pos2};
use serde_json::Value;

/// The room on each side of a node's text.
pub(super) const INSET: f32 = 6.0;
/// The room between a node and its children, in which its lines fork.
pub(super) const REACH: f32 = 16.0;
/// The levels of a tree stand side by side, so its nodes are narrower than other rows.
const PARENT_COLUMNS: usize = 10;
const LEAF_COLUMNS: usize = 26;

/// What a node is for, which gives it its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It runs several children.
    Composite,
    Condition,
    Task,
    Subtree,
    /// A decorator, a wait or a statement.
    Other,
}

fn role_of(node: &Value) -> Role {
    match node[key::KIND].as_str() {
        Some(word::SEQUENCE | word::SELECTOR | word::PARALLEL) => Role::Composite,
        Some(word::CONDITION) => Role::Condition,
        Some(word::SUBTREE) => Role::Subtree,
        Some(word::TASK) | None => Role::Task,
        Some(_) => Role::Other,
    }
}

/// A parent cannot grow as the view draws back, so its kind has a short form.
fn abridged((text, tone): (String, Tone)) -> (String, Tone) {
    const SHORT: [(&str, &str); 7] = [
        ("sequence", "seq"),
        ("selector", "sel"),
        ("parallel", "par"),
        ("invert", "not"),
        ("repeat", "loop"),
        ("timeout", "max"),
        ("cooldown", "cool"),
    ];
    let short = SHORT.iter().find(|it| it.0 == text && tone == Tone::Keyword);
    (short.map_or(text, |it| it.1.to_owned()), tone)
}

/// Adds a row for a node and for each below it, from a top left corner. Returns the opposite corner.
pub(super) fn lay_out(
    rows: &mut Vec<Row>,
    pointer: Pointer,
    node: &Value,
    parent: Option<usize>,
    corner: Pos2,
) -> Pos2 {
    let (index, children, role) = (rows.len(), items(&node[key::CHILDREN]), role_of(node));
    let line = shown_line(node);
    let columns = if children.is_empty() { LEAF_COLUMNS } else { PARENT_COLUMNS };
    // A label says more than the kind does.
    let label = node[key::NAME].as_str().map(|name| (name.to_owned(), Tone::Plain));
    let rest = line[..line.len() - usize::from(label.is_some())].iter().cloned();
    let paragraphs: [Line; 2] = [Vec::from_iter(label), rest.collect()];
    let (lines, kind) = (text::wrap(&paragraphs, columns), RowKind::Node(parent, role));
    let mut row = Row::new(
        kind,
        pointer.clone(),
        lines,
        paragraphs.concat().into_iter().map(abridged).collect(),
    );
    let (width, height) = ((row.text_width() + 2.0 * INSET).ceil(), row.height);
    (row.left, row.top, row.width) = (corner.x, corner.y, Some(width));
    (row.runs_tree, row.is_parent) = (role == Role::Subtree, !children.is_empty());
    rows.push(row);

    let (mut end, mut top, mut middles) =
        (corner + egui::vec2(width, height), corner.y, Vec::new());
    for (place, below) in children.iter().enumerate() {
        let (at, row) = (item(&pointer, key::CHILDREN, place), rows.len());
        let reached = lay_out(rows, at, below, Some(index), pos2(corner.x + width + REACH, top));
        middles.push(rows[row].top + rows[row].height / 2.0);
        (end, top) = (end.max(reached), reached.y + GRID);
    }
    if let Some((first, last)) = middles.first().zip(middles.last()) {
        rows[index].top = ((first + last - height) / 2.0).max(corner.y);
        end.y = end.y.max(round_up(rows[index].top + height));
    }
    end
}
