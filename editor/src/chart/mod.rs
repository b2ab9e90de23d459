//! Turns a document into boxes, rows and arrows, and draws them. Knows no window.
//!
//! A transition's label is a row of its source's box, and its arrow starts there. So labels cannot
//! overlap, and their order from top to bottom is their priority.

mod arrange;
pub(crate) mod borrowed;
mod build;
mod card;
mod draw;
mod grid;
mod icon;
mod label;
mod marks;
mod palette;
mod place;
mod route;
mod rows;
mod text;
mod tree;

pub(crate) use build::Focus;
pub(crate) use card::{Card, Row, RowKind, node_label, transition_label};
pub(crate) use draw::{Picture, ROWS_ZOOM, Surface, Type, WHOLE_ZOOM};
pub(crate) use icon::Icon;
pub(crate) use label::LEGIBLE;
#[cfg(test)]
pub(crate) use marks::Mark;
pub(crate) use marks::{Marks, Place};
pub(crate) use palette::{COLORS, Palette};
pub(crate) use place::Memory;
pub(crate) use text::{Tone, code_ems, title_ems};

use botchart::outline::{Composition, Pointer, outward};
use egui::{Pos2, Rect, Vec2, pos2, vec2};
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
    pub icon: Icon,
    /// Its index in the composition, if it is a state.
    pub state: Option<usize>,
    /// What the variant does to it, in a word.
    pub change: Option<&'static str>,
    pub card: Card,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub is_initial: bool,
    pub is_collapsed: bool,
    /// Whether it has a button that shows and hides what another file has inside it.
    pub can_fold: bool,
    /// Whether another file gives its place, so that it cannot be moved here.
    pub is_fixed: bool,
    /// Whether another file gives its states, so that none can be put in here.
    pub is_sealed: bool,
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
        let size = vec2(row.width.unwrap_or(rows.width()), row.height);
        Rect::from_min_size(rows.min + vec2(row.left, row.top), size)
    }

    /// Where the arrow of a row may start: on its left and on its right.
    pub(crate) fn ports(&self, row: &Row) -> [Pos2; 2] {
        let rows = self.rows_rect();
        [rows.left(), rows.right()].map(|x| pos2(x, rows.top() + row.top + GRID))
    }

    pub(crate) fn fold_button(&self) -> Option<Rect> {
        let centre = self.title_rect().right_center() - vec2(20.0, 0.0);
        self.can_fold.then(|| Rect::from_center_size(centre, Vec2::splat(16.0)))
    }

    /// The title and the rows of a frame that lets children stand beside them, from the origin of its content.
    fn header(&self) -> Option<Rect> {
        let width = (ROW_INSET + self.card.rows_width).max(self.card.title_width);
        let corner = pos2(0.0, TITLE_HEIGHT + GRID - self.content_offset().y);
        (!self.card.rows.is_empty() && self.kind != NodeKind::Layers)
            .then(|| Rect::from_min_max(corner, pos2(width - PADDING, -PADDING)))
    }

    /// The least place that a child can have.
    pub(crate) fn least_place(&self) -> Pos2 {
        self.header().map_or(Pos2::ZERO, |header| header.min)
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

/// The line from a row to a target of its transition, to the other end of its tie, or to the tree that it runs.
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
    /// The ratio of width to height that boxes without a place are arranged for.
    aspect: f32,
    /// A box that several files have a say in is found by the pointer of each.
    by_pointer: HashMap<Pointer, usize>,
}

impl Chart {
    /// The chart of a whole document.
    pub(crate) fn of(whole: &Composition) -> Self {
        Self::new(whole, &Focus::default(), &mut Memory::default(), &Self::default())
    }

    /// Boxes without a stored place stay where `memory` has them, and a large chart keeps the arrows of `previous` that still fit.
    pub(crate) fn new(
        whole: &Composition,
        focus: &Focus,
        memory: &mut Memory,
        previous: &Self,
    ) -> Self {
        let mut chart = build::build(whole, focus);
        chart.aspect = focus.aspect.unwrap_or(place::ASPECT);
        place::place(&mut chart, memory);
        route::route(&mut chart, previous);
        chart.arrows.iter_mut().for_each(|arrow| arrow.bounds = Rect::from_points(&arrow.points));
        chart
    }

    /// The aspect to arrange it for in a room of this size, if that is worth doing it again.
    pub(crate) fn better_aspect(&self, room: Vec2) -> Option<f32> {
        let aspect = (room.x / room.y).clamp(0.6, 2.4);
        let is_cramped = (room / self.bounds().size()).min_elem() < 1.0;
        let is_off = !(0.85..=1.18).contains(&(aspect / self.aspect)) && aspect.is_finite();
        (is_cramped && is_off && self.nodes.len() <= place::MANY_BOXES).then_some(aspect)
    }

    pub(crate) fn bounds(&self) -> Rect {
        self.nodes.first().map_or(Rect::ZERO, |top| top.rect)
    }

    pub(crate) fn node_at(&self, pointer: &str) -> Option<usize> {
        self.by_pointer.get(pointer).copied()
    }

    /// The innermost box that shows what a pointer names, and the row if it has one.
    pub(crate) fn locate(&self, pointer: &str) -> Option<Place> {
        let (own, node) = outward(pointer).find_map(|at| Some((at, self.node_at(at)?)))?;
        let rows = &self.nodes[node].card.rows;
        let mut inner = outward(pointer).take_while(|prefix| *prefix != own);
        Some((node, inner.find_map(|prefix| rows.iter().position(|row| row.pointer == prefix))))
    }

    /// The box or the row that shows just what a pointer names.
    pub(crate) fn place_of(&self, pointer: &str) -> Option<Place> {
        self.locate(pointer).filter(|&(node, row)| match row {
            Some(row) => self.nodes[node].card.rows[row].pointer == pointer,
            None => self.node_at(pointer).is_some(),
        })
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
        let children = self.nodes[parent].children.iter().filter(|child| self.has_place(**child));
        children.map(|child| (self.nodes[*child].pointer.clone(), self.position(*child))).collect()
    }

    /// Whether this file's layout says where a box is.
    pub(crate) fn has_place(&self, node: usize) -> bool {
        !self.is_layer(node) && !self.nodes[node].is_fixed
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
