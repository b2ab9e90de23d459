//! Draws the rows of a box. As the view draws back their text stays legible, and says less.

use super::card::{INDENT, MARGIN, TAG_FONT};
use super::draw::{ROWS_ZOOM, dot};
use super::marks::Mark;
use super::text::{self, LINE_HEIGHT, Line, ROW_FONT};
use super::tree::{REACH, Role};
use super::{GRID, Node, Picture, Row, RowKind, Surface, Type};
use egui::{Color32, Pos2, Rect, Stroke, pos2, vec2};

pub(super) struct Rows<'a> {
    pub picture: &'a Picture<'a>,
    pub node: usize,
}

impl Rows<'_> {
    fn node(&self) -> &Node {
        &self.picture.chart.nodes[self.node]
    }

    fn each(&self) -> impl Iterator<Item = (&Row, &Mark)> {
        let rows = self.node().card.rows.iter().enumerate();
        rows.map(|(index, row)| (row, self.picture.marks.get((self.node, Some(index)))))
    }

    /// A tree's leaf has nothing on its right, and grows there with its text.
    fn rect(&self, row: &Row) -> Rect {
        let (node, picture) = (self.node(), self.picture);
        let rect = node.row_rect(row);
        if row.width.is_none() || row.is_parent || picture.zoom < ROWS_ZOOM {
            return rect;
        }
        let grown = rect.left() + rect.width() * picture.legible(ROW_FONT) / ROW_FONT;
        rect.with_max_x(grown.min(node.rows_rect().right() - 4.0).max(rect.right()))
    }

    pub(super) fn draw(&self, surface: &mut impl Surface) {
        self.each().for_each(|(row, mark)| self.row(surface, row, mark));
    }

    /// What still tells without text: the shape of a tree, the level of a meter, and what a variant changes.
    pub(super) fn draw_from_afar(&self, surface: &mut impl Surface) {
        for (row, mark) in self.each() {
            match row.kind {
                RowKind::Node(parent, role) => self.tree_node(surface, row, parent, role, mark),
                RowKind::Meter => self.far_meter(surface, row, mark),
                _ => {}
            }
            if !self.node().is_open() {
                self.change_bar(surface, row);
            }
        }
    }

    /// Says what the state does, in as many short lines as fit below a name of this height. Returns the room that is left for the name.
    pub(super) fn draw_headlines<I: Surface>(
        &self,
        surface: &mut I,
        room: Rect,
        name: f32,
    ) -> Rect {
        let (node, size) = (self.node(), self.picture.legible(ROW_FONT));
        let has_gauge = node.card.rows.iter().any(|row| row.kind == RowKind::Meter);
        let area = if node.is_open() {
            node.rows_rect().with_min_y(room.bottom())
        } else {
            room.with_min_y(room.top() + name)
        };
        let (leading, columns) =
            (1.2 * size, (area.width() - MARGIN) / (size * text::code_ems(" ")));
        let count = if I::IS_ROUGH || has_gauge || columns < 6.0 {
            0
        } else {
            (area.height() / leading) as usize
        };
        let mut lines: Vec<Line> = Vec::new();
        for line in node.card.rows.iter().filter_map(Row::headline) {
            if lines.len() < count && !lines.contains(&line) {
                lines.push(line);
            }
        }
        let left = area.left() + if node.is_open() { 0.0 } else { MARGIN };
        for (index, line) in lines.iter().enumerate() {
            let at = pos2(left, area.top() + (index as f32 + 0.4) * leading);
            text::squeeze(line, columns as usize, 1)
                .iter()
                .for_each(|it| self.line(surface, at, size, it));
        }
        if lines.is_empty() { room } else { room.with_max_y(area.top()) }
    }

    fn line(&self, surface: &mut impl Surface, at: Pos2, size: f32, line: &Line) {
        let colored =
            line.iter().map(|(text, tone)| (text.as_str(), self.picture.palette.tone(*tone)));
        surface.text(at, Type::Code(size), &colored.collect::<Vec<_>>());
    }

    fn row(&self, surface: &mut impl Surface, row: &Row, mark: &Mark) {
        let (picture, rect) = (self.picture, self.rect(row));
        let palette = picture.palette;
        if let RowKind::Node(parent, role) = row.kind {
            // Its line may be in sight while it is not.
            self.tree_node(surface, row, parent, role, mark);
        }
        if !picture.visible.intersects(rect) {
            return;
        }
        let wash = match *mark {
            Mark { is_selected: true, .. } => Some(palette.selected.gamma_multiply(0.28)),
            Mark { problem: Some(color), .. } => Some(color.gamma_multiply(0.25)),
            Mark { is_active: true, .. } => Some(palette.active.gamma_multiply(0.28)),
            Mark { fired, .. } if fired > 0.0 => {
                Some(palette.active.gamma_multiply(0.1 + 0.25 * fired))
            }
            Mark { is_hovered: true, .. } => Some(palette.text.gamma_multiply(0.08)),
            _ => row.is_changed.then(|| palette.changed.gamma_multiply(0.13)),
        };
        if let Some(wash) = wash {
            surface.rect(rect.shrink(1.0), 3.0, wash, Stroke::NONE);
        }
        self.change_bar(surface, row);
        match row.kind {
            RowKind::Transition(index) | RowKind::Step(index) => {
                self.number(surface, row, index, mark)
            }
            RowKind::Branch(_, parent) => self.branch(surface, row, parent),
            RowKind::Meter => self.gauge(surface, rect, mark),
            RowKind::Tie(_) => self.rule(surface, rect),
            RowKind::Text | RowKind::Query | RowKind::Node(..) => {}
        }
        self.text(surface, row, mark.guard.is_some());
        if let Some(is_true) = mark.guard {
            let ring = if is_true { palette.active } else { palette.error };
            let fill = if is_true { ring } else { Color32::TRANSPARENT };
            let radius = (2.4 / picture.zoom).max(3.5);
            dot(
                surface,
                rect.right_top() + vec2(-10.0, GRID),
                radius,
                fill,
                picture.stroke(1.3, ring),
            );
        }
    }

    fn text<I: Surface>(&self, surface: &mut I, row: &Row, has_lamp: bool) {
        let (picture, rect) = (self.picture, self.rect(row));
        // A sketch has bars in place of small text.
        let size = if I::IS_ROUGH { ROW_FONT } else { picture.legible(ROW_FONT) };
        let is_node = matches!(row.kind, RowKind::Node(..));
        let (mut left, mut leading, mut lines) = (row.indent(), LINE_HEIGHT, &row.lines);
        let squeezed: Vec<Line>;
        if size > ROW_FONT {
            (left, leading) = (if is_node { 3.0 } else { left - 3.0 }, size * 1.1);
            let width = rect.width() - left - if has_lamp { 16.0 } else { 2.0 };
            let height = rect.height() - if row.kind == RowKind::Meter { GRID } else { 0.0 };
            let columns = width / (size * text::code_ems(" "));
            squeezed = text::squeeze(&row.brief, columns as usize, (height / leading) as usize);
            lines = &squeezed;
        }
        let centred = rect.center().y - lines.len().saturating_sub(1) as f32 * leading / 2.0;
        let top = if is_node { centred } else { rect.top() + GRID };
        for (index, line) in lines.iter().enumerate().filter(|it| !it.1.is_empty()) {
            self.line(surface, pos2(rect.left() + left, top + index as f32 * leading), size, line);
        }
    }

    fn change_bar(&self, surface: &mut impl Surface, row: &Row) {
        if row.is_changed {
            let rect = self.node().row_rect(row).shrink(1.0);
            let bar = rect.with_max_x(rect.left() + (2.0 / self.picture.zoom).max(3.0));
            surface.rect(bar, 0.0, self.picture.palette.changed, Stroke::NONE);
        }
    }

    fn rule(&self, surface: &mut impl Surface, row: Rect) {
        let color = self.picture.palette.border.gamma_multiply(0.5);
        surface.line(&[row.left_top(), row.right_top()], Stroke::new(1.0, color));
    }

    /// The gauge, with the meter's name above it if that is clear of the box's.
    fn far_meter(&self, surface: &mut impl Surface, row: &Row, mark: &Mark) {
        let (node, size) = (self.node(), self.picture.legible(ROW_FONT));
        let rect = node.row_rect(row);
        self.gauge(surface, rect, mark);
        let at = rect.left_bottom() + vec2(MARGIN, -12.0 - 0.6 * size);
        let clear = rect.top().max(node.rect.top() + 2.2 * size);
        if let Some(name) = row.headline().filter(|_| node.is_open() && at.y - 0.5 * size >= clear)
        {
            let columns = (rect.width() - MARGIN) / (size * text::code_ems(" "));
            text::squeeze(&name, columns as usize, 1)
                .iter()
                .for_each(|it| self.line(surface, at, size, it));
        }
    }

    fn gauge(&self, surface: &mut impl Surface, row: Rect, mark: &Mark) {
        let palette = self.picture.palette;
        let heights = row.bottom() - 11.0..=row.bottom() - 5.0;
        let gauge = Rect::from_x_y_ranges(row.shrink(MARGIN).x_range(), heights);
        surface.rect(gauge, 3.0, palette.canvas, self.picture.stroke(1.0, palette.border));
        if let Some(level) = mark.level.filter(|level| *level > 0.0) {
            let filled = gauge.with_max_x(gauge.left() + gauge.width() * level.min(1.0));
            surface.rect(filled, 3.0, palette.event, Stroke::NONE);
        }
    }

    /// A transition's priority, or a step's turn.
    fn number<I: Surface>(&self, surface: &mut I, row: &Row, index: usize, mark: &Mark) {
        let (palette, rect) = (self.picture.palette, self.node().row_rect(row));
        let size = if I::IS_ROUGH { TAG_FONT } else { self.picture.legible(TAG_FONT) };
        let (is_step, is_near) = (row.kind == RowKind::Step(index), size <= ROW_FONT);
        let centre = rect.min + vec2(if is_near { 15.0 } else { 13.0 }, GRID);
        if !is_step {
            self.rule(surface, rect);
            let fill = if mark.has_breakpoint { palette.error } else { palette.title };
            dot(surface, centre, 0.7 * size.min(13.0), fill, Stroke::NONE);
        }
        let label = format!("{}{}", index + 1, if is_step && is_near { "." } else { "" });
        let start = centre - vec2(text::code_ems(&label) * size / 2.0, 0.0);
        surface.text(
            start,
            Type::Code(size),
            &[(&label, if is_near { palette.text } else { palette.dim })],
        );
    }

    /// The line from its parent to a node below a step.
    fn branch(&self, surface: &mut impl Surface, row: &Row, parent: usize) {
        let (node, stroke) = (self.node(), Stroke::new(1.0, self.picture.palette.arrow));
        let end = node.row_rect(row).min + vec2(row.indent() - 4.0, GRID);
        let (x, top) =
            (end.x - INDENT / 2.0, node.row_rect(&node.card.rows[parent]).bottom() - 2.0);
        surface.line(&[pos2(x, top), pos2(x, end.y), end], stroke);
    }

    /// A tree's node, and the line from its parent. The way to what runs is lit.
    fn tree_node(
        &self,
        surface: &mut impl Surface,
        row: &Row,
        parent: Option<usize>,
        role: Role,
        mark: &Mark,
    ) {
        let (picture, node) = (self.picture, self.node());
        let (palette, rect) = (picture.palette, self.rect(row));
        // The top node of a named tree is known by the pointer of its box, which gets its marks.
        let mark =
            if row.pointer == node.pointer { picture.marks.get((self.node, None)) } else { mark };
        let color = if mark.is_active { palette.active } else { palette.of_role(role) };
        if let Some(parent) = parent {
            let (from, to) =
                (node.row_rect(&node.card.rows[parent]).right_center(), rect.left_center());
            let fork = to.x - REACH / 2.0;
            let mut corners = vec![from, pos2(fork, from.y), pos2(fork, to.y), to];
            corners.dedup();
            let (width, color) = if mark.is_active { (2.2, color) } else { (1.1, palette.arrow) };
            surface.line(&corners, picture.stroke(width, color));
        }
        if row.runs_tree {
            let port = node.ports(row)[1];
            surface
                .dashes(&[pos2(rect.right(), port.y), port], picture.stroke(1.3, palette.keyword));
        }
        let radius = if role == Role::Condition { GRID } else { 4.0 };
        let fill = palette.card.lerp_to_gamma(color, if mark.is_active { 0.3 } else { 0.14 });
        surface.rect(
            rect,
            radius,
            fill,
            picture.stroke(1.0, palette.card.lerp_to_gamma(color, 0.7)),
        );
    }
}
