//! Turns a document into boxes, rows and arrows, and draws them. Knows no window.
//!
//! A transition's label is a row of its source's box, and its arrow starts there. So labels cannot
//! overlap, and their order from top to bottom is their priority.

mod arrange;
mod build;
mod card;
mod draw;
mod grid;
mod marks;
mod palette;
mod place;
mod route;
mod text;

pub(crate) use card::{Card, Row, RowKind, node_label, transition_label};
pub(crate) use draw::{Picture, Surface, Type};
#[cfg(test)]
pub(crate) use marks::Mark;
pub(crate) use marks::{Marks, Place};
pub(crate) use palette::{COLORS, Palette};
pub(crate) use place::Memory;
pub(crate) use text::{ROW_FONT, Tone, code_ems, title_ems};

use botchart::outline::{Pointer, ResolvedOutline, outward};
use egui::{Pos2, Rect, Vec2, pos2, vec2};
use serde_json::Value;
use std::collections::HashMap;

/// Boxes and arrows keep to multiples of this.
pub(crate) const GRID: f32 = 10.0;
pub(crate) const TITLE_HEIGHT: f32 = 30.0;
/// The room between a parent's border and its children.
const PADDING: f32 = 30.0;
/// How far a parent's own rows are set in from its border.
const ROW_INSET: f32 = 20.0;

pub(crate) fn snap(position: Pos2) -> Pos2 {
    (position / GRID).round() * GRID
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeKind {
    State,
    Final,
    History,
    /// A parallel state.
    Layers,
    /// A named tree, or the summary of a file without a root.
    Extra,
    Note,
}

/// A box.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub pointer: Pointer,
    /// Names the box across edits.
    pub identity: String,
    pub kind: NodeKind,
    pub card: Card,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub is_initial: bool,
    pub is_collapsed: bool,
    /// The outermost box and a bare layer leave room for states, also while they have none.
    pub is_empty_frame: bool,
    pub color: Option<String>,
    /// The place in its parent that the layout asks for.
    pub wanted: Option<Pos2>,
    pub rect: Rect,
}

impl Node {
    pub(crate) fn is_state(&self) -> bool {
        !matches!(self.kind, NodeKind::Extra | NodeKind::Note)
    }

    /// Whether it is drawn as a frame around others.
    pub(crate) fn is_open(&self) -> bool {
        !self.children.is_empty() || self.is_empty_frame
    }

    pub(crate) fn title_rect(&self) -> Rect {
        let width = if self.is_open() { self.card.title_width } else { self.rect.width() };
        Rect::from_min_size(self.rect.min, vec2(width, TITLE_HEIGHT))
    }

    pub(crate) fn rows_rect(&self) -> Rect {
        let (inset, width) = if self.is_open() {
            (ROW_INSET, self.card.rows_width)
        } else {
            (0.0, self.rect.width())
        };
        Rect::from_min_size(
            self.rect.min + vec2(inset, self.card.rows_top),
            vec2(width, self.card.rows_height),
        )
    }

    pub(crate) fn row_rect(&self, row: &Row) -> Rect {
        let rows = self.rows_rect();
        Rect::from_min_size(rows.min + vec2(0.0, row.top), vec2(rows.width(), row.height))
    }

    /// Where the arrow of a row may start: on its left and on its right.
    pub(crate) fn ports(&self, row: &Row) -> [Pos2; 2] {
        let rect = self.row_rect(row);
        [rect.left(), rect.right()].map(|x| pos2(x, rect.top() + GRID))
    }

    /// The offset from which its children's places count.
    fn content_offset(&self) -> Vec2 {
        let below_rows =
            if self.card.rows.is_empty() { 2.0 * GRID } else { self.card.rows_height + PADDING };
        if self.kind == NodeKind::Layers {
            vec2(ROW_INSET, TITLE_HEIGHT + below_rows - GRID)
        } else {
            vec2(PADDING, TITLE_HEIGHT + below_rows)
        }
    }

    pub(crate) fn content_origin(&self) -> Pos2 {
        self.rect.min + self.content_offset()
    }
}

/// The line from a transition's row to one of its targets.
#[derive(Clone, Debug)]
pub(crate) struct Arrow {
    pub source: usize,
    pub row: usize,
    pub target: usize,
    pub points: Vec<Pos2>,
    bounds: Rect,
}

/// A laid-out chart. Parents come before their children, and the first node is the outermost.
#[derive(Clone, Debug, Default)]
pub(crate) struct Chart {
    pub nodes: Vec<Node>,
    pub arrows: Vec<Arrow>,
    by_pointer: HashMap<Pointer, usize>,
}

impl Chart {
    /// The chart of a whole document.
    pub(crate) fn of(document: &Value, outline: &ResolvedOutline) -> Self {
        Self::new(document, outline, 0, &mut Memory::default(), &Self::default())
    }

    /// The chart of the state `top`. Boxes without a stored place stay where `memory` has them, and a
    /// large chart keeps the arrows of `previous` that still fit.
    pub(crate) fn new(
        document: &Value,
        outline: &ResolvedOutline,
        top: usize,
        memory: &mut Memory,
        previous: &Self,
    ) -> Self {
        let mut chart = build::build(document, outline, top);
        place::place(&mut chart, memory);
        route::route(&mut chart, previous);
        chart.arrows.iter_mut().for_each(|arrow| arrow.bounds = Rect::from_points(&arrow.points));
        chart
    }

    pub(crate) fn bounds(&self) -> Rect {
        self.nodes.first().map_or(Rect::ZERO, |top| top.rect)
    }

    pub(crate) fn node_at(&self, pointer: &str) -> Option<usize> {
        self.by_pointer.get(pointer).copied()
    }

    /// The innermost box that shows what a pointer names, and the row if it has one.
    pub(crate) fn locate(&self, pointer: &str) -> Option<Place> {
        let prefixes = || outward(pointer);
        let node = prefixes().find_map(|prefix| self.node_at(prefix))?;
        let rows = &self.nodes[node].card.rows;
        let mut inner = prefixes().take_while(|prefix| *prefix != self.nodes[node].pointer);
        Some((node, inner.find_map(|prefix| rows.iter().position(|row| row.pointer == prefix))))
    }

    pub(crate) fn rect_of(&self, pointer: &str) -> Option<Rect> {
        let (node, row) = self.locate(pointer)?;
        let node = &self.nodes[node];
        Some(row.map_or(node.rect, |row| node.row_rect(&node.card.rows[row])))
    }

    /// The box itself, then those around it.
    pub(crate) fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    pub(crate) fn holds(&self, outer: usize, inner: usize) -> bool {
        self.ancestors(inner).any(|node| node == outer)
    }

    /// The innermost frame around a place.
    pub(crate) fn frame_at(&self, position: Pos2) -> Option<usize> {
        self.nodes.iter().rposition(|node| node.is_open() && node.rect.contains(position))
    }

    pub(crate) fn row_of(&self, arrow: &Arrow) -> &Row {
        &self.nodes[arrow.source].card.rows[arrow.row]
    }

    /// A box's place in its parent.
    pub(crate) fn position(&self, node: usize) -> Pos2 {
        let origin = self.nodes[node]
            .parent
            .map_or(Pos2::ZERO, |parent| self.nodes[parent].content_origin());
        self.nodes[node].rect.min - origin.to_vec2()
    }

    /// The present places of a box's children, to be stored. Layers have none: they line up by themselves.
    pub(crate) fn places_in(&self, parent: usize) -> Vec<(Pointer, Pos2)> {
        let children = self.nodes[parent].children.iter().filter(|child| !self.is_layer(**child));
        children.map(|child| (self.nodes[*child].pointer.clone(), self.position(*child))).collect()
    }

    pub(crate) fn is_layer(&self, node: usize) -> bool {
        self.nodes[node].is_state()
            && self.nodes[node]
                .parent
                .is_some_and(|parent| self.nodes[parent].kind == NodeKind::Layers)
    }

    /// New places for these boxes and all inside them. The others stay.
    pub(crate) fn tidy(&self, selection: &[usize]) -> Vec<(Pointer, Pos2)> {
        place::tidy(self.clone(), selection)
    }
}
