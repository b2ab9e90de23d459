//! Draws a chart. The canvas and the SVG export are two kinds of [`Surface`].

use super::card::{INDENT, MARGIN, TAG_FONT};
use super::marks::{Mark, Marks};
use super::text::{self, LINE_HEIGHT, ROW_FONT, TITLE_FONT};
use super::{Arrow, COLORS, Chart, GRID, Node, NodeKind, Palette, Row, RowKind, TITLE_HEIGHT};
use egui::{Color32, Pos2, Rect, Stroke, Vec2, pos2, vec2};

const RADIUS: f32 = 6.0;
/// Below this zoom a chart is only boxes, names and plain lines.
const FAR_ZOOM: f32 = 0.2;
/// Below this zoom names are too small to read, and the larger frames are named as on a map.
const MAP_ZOOM: f32 = 0.11;
/// The size on the screen above which a frame leaves it to those inside it to be named.
const LARGEST_REGION: f32 = 700.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Type {
    Title(f32),
    Code(f32),
}

/// Something to draw on, in the chart's coordinates.
pub(crate) trait Surface {
    /// Whether it draws nothing but upright lines and square corners.
    const IS_ROUGH: bool = false;

    fn rect(&mut self, rect: Rect, radius: f32, fill: Color32, stroke: Stroke);
    fn line(&mut self, points: &[Pos2], stroke: Stroke);
    fn triangle(&mut self, corners: [Pos2; 3], fill: Color32);
    /// `at` is the middle of the text's left end.
    fn text(&mut self, at: Pos2, font: Type, spans: &[(&str, Color32)]);
}

/// A chart, and how to draw it.
pub(crate) struct Picture<'a> {
    pub chart: &'a Chart,
    pub palette: &'a Palette,
    pub marks: &'a Marks,
    pub zoom: f32,
    pub visible: Rect,
}

/// A line with its corners rounded.
fn rounded(corners: &[Pos2]) -> Vec<Pos2> {
    let mut points: Vec<Pos2> = corners.first().copied().into_iter().collect();
    for window in corners.windows(3) {
        let [before, after] = [window[0], window[2]].map(|end| {
            window[1] + (end - window[1]).normalized() * (end.distance(window[1]) / 2.0).min(RADIUS)
        });
        points.extend(
            [0.0, 0.33, 0.67, 1.0]
                .map(|t| before.lerp(window[1], t).lerp(window[1].lerp(after, t), t)),
        );
    }
    points.extend(corners.last());
    points.dedup();
    points
}

fn dot(surface: &mut impl Surface, centre: Pos2, radius: f32, fill: Color32, stroke: Stroke) {
    surface.rect(Rect::from_center_size(centre, Vec2::splat(2.0 * radius)), radius, fill, stroke);
}

impl Picture<'_> {
    /// How much of the rows shows at this zoom, from 0 to 1.
    pub(crate) fn detail(&self) -> f32 {
        egui::remap_clamp(self.zoom, 0.3..=0.42, 0.0..=1.0)
    }

    /// A line's width, but never less than that on the screen.
    fn stroke(&self, width: f32, color: Color32) -> Stroke {
        Stroke::new(width.max(0.7 * width / self.zoom), color)
    }

    pub(crate) fn draw(&self, surface: &mut impl Surface) {
        self.draw_part(surface, |_| true, |_| true);
    }

    /// Draws the boxes and arrows that pass these tests.
    pub(crate) fn draw_part(
        &self,
        surface: &mut impl Surface,
        has_node: impl Fn(usize) -> bool,
        has_arrow: impl Fn(&Arrow) -> bool,
    ) {
        let is_shown = |index: &usize| {
            self.visible.intersects(self.chart.nodes[*index].rect.expand(2.0 * GRID))
                && has_node(*index)
        };
        let nodes: Vec<usize> = (0..self.chart.nodes.len()).filter(is_shown).collect();
        nodes.iter().for_each(|node| self.node(surface, *node));
        let arrows = self
            .chart
            .arrows
            .iter()
            .filter(|arrow| self.visible.intersects(arrow.bounds) && has_arrow(arrow));
        let (stressed, others): (Vec<_>, Vec<_>) = arrows
            .map(|arrow| (arrow, self.arrow_stroke(arrow)))
            .partition(|(_, stroke)| stroke.color != self.palette.arrow);
        others
            .into_iter()
            .chain(stressed)
            .for_each(|(arrow, stroke)| self.arrow(surface, &arrow.points, stroke));
        nodes.iter().for_each(|node| self.badges(surface, *node));
    }

    fn arrow_stroke(&self, arrow: &Arrow) -> Stroke {
        let (palette, mark) = (self.palette, self.marks.get((arrow.source, Some(arrow.row))));
        let leaves_selection = self.marks.get((arrow.source, None)).is_selected;
        match *mark {
            Mark { is_selected: true, .. } => self.stroke(2.6, palette.selected),
            Mark { fired, .. } if fired > 0.0 => self.stroke(
                1.4 + 1.8 * fired,
                palette.arrow.lerp_to_gamma(palette.active, 0.4 + 0.6 * fired),
            ),
            Mark { is_hovered: true, .. } => self.stroke(2.2, palette.text),
            Mark { heat, .. } if heat > 0.0 => self.stroke(
                1.4 + 2.6 * heat,
                palette.arrow.lerp_to_gamma(palette.heat, 0.3 + 0.7 * heat),
            ),
            _ if leaves_selection => self.stroke(1.6, palette.target),
            _ => self.stroke(1.4, palette.arrow),
        }
    }

    pub(crate) fn arrow<I: Surface>(&self, surface: &mut I, corners: &[Pos2], stroke: Stroke) {
        let &[.., before, tip] = corners else { return };
        if self.zoom < FAR_ZOOM {
            return surface.line(corners, stroke);
        }
        let along = (tip - before).normalized() * (6.5 + stroke.width);
        if I::IS_ROUGH {
            surface.line(corners, stroke);
        } else {
            let mut points = rounded(corners);
            points.pop();
            points.push(tip - along * 0.5);
            surface.line(&points, stroke);
            dot(surface, corners[0], 3.0, stroke.color, Stroke::NONE);
        }
        surface.triangle(
            [tip, tip - along + along.rot90() * 0.52, tip - along - along.rot90() * 0.52],
            stroke.color,
        );
    }

    fn node(&self, surface: &mut impl Surface, index: usize) {
        let (node, palette, mark) =
            (&self.chart.nodes[index], self.palette, self.marks.get((index, None)));
        let tint = COLORS
            .iter()
            .find(|(name, _)| node.color.as_deref() == Some(name))
            .map(|(_, color)| *color);
        let tint = tint.or((node.kind == NodeKind::Note).then_some(COLORS[2].1));
        let glow = if mark.is_active { Some(palette.active) } else { tint };
        let shade = |base: Color32, share: f32| {
            let base = glow.map_or(base, |glow| base.lerp_to_gamma(glow, share));
            base.lerp_to_gamma(palette.heat, (mark.heat * share * 1.6).min(1.0))
        };
        let radius = if self.zoom < FAR_ZOOM {
            0.0
        } else if node.kind == NodeKind::History {
            16.0
        } else {
            RADIUS
        };
        let border = match *mark {
            Mark { is_selected: true, .. } => self.stroke(2.2, palette.selected),
            Mark { problem: Some(color), .. } => self.stroke(1.6, color),
            Mark { is_active: true, .. } => {
                self.stroke(if node.is_open() { 1.2 } else { 2.2 }, palette.active)
            }
            Mark { is_hovered: true, .. } => self.stroke(1.2, palette.dim),
            _ => self.stroke(1.0, tint.unwrap_or(palette.border)),
        };
        let has_rows = !node.card.rows.is_empty() && self.detail() > 0.0;
        if node.is_open() {
            surface.rect(
                node.rect,
                radius,
                shade(palette.frames[self.chart.ancestors(index).skip(1).count() % 2], 0.03),
                border,
            );
            if has_rows {
                surface.rect(node.rows_rect(), 4.0, palette.card, self.stroke(1.0, palette.border));
            }
        } else if has_rows && node.kind != NodeKind::Note {
            surface.rect(node.rect, radius, shade(palette.card, 0.08), Stroke::NONE);
            surface.rect(node.title_rect(), radius, shade(palette.title, 0.35), Stroke::NONE);
            surface.rect(
                node.title_rect().with_min_y(node.rect.top() + TITLE_HEIGHT / 2.0),
                0.0,
                shade(palette.title, 0.35),
                Stroke::NONE,
            );
            surface.rect(node.rect, radius, Color32::TRANSPARENT, border);
        } else {
            surface.rect(
                node.rect,
                radius,
                shade(palette.title, if node.kind == NodeKind::Note { 0.18 } else { 0.35 }),
                border,
            );
        }
        if node.kind == NodeKind::Final {
            surface.rect(
                node.rect.shrink(3.0),
                radius / 2.0,
                Color32::TRANSPARENT,
                self.stroke(1.0, palette.dim),
            );
        }
        self.title(surface, node);
        if has_rows {
            node.card.rows.iter().enumerate().for_each(|(place, row)| {
                self.row(surface, node, row, self.marks.get((index, Some(place))))
            });
        }
    }

    fn title(&self, surface: &mut impl Surface, node: &Node) {
        let (card, palette, ems) = (&node.card, self.palette, node.card.title_ems);
        let fills_box = !node.is_open() && (card.rows.is_empty() || self.detail() == 0.0);
        let area = if fills_box { node.rect } else { node.title_rect() };
        let left = area.left() + MARGIN + if node.is_initial { 12.0 } else { 0.0 };
        // Far out a name grows to stay legible, as far as its box allows.
        let room =
            if self.detail() == 0.0 { node.rect.right() - left } else { ems * TITLE_FONT + 12.0 };
        let size =
            (11.5 / self.zoom).min(room / ems.max(1.0)).min(area.height() * 0.9).max(TITLE_FONT);
        if size * self.zoom < 5.0 {
            return;
        }
        let y = area.center().y;
        if node.is_initial {
            surface.triangle(
                [pos2(left - 12.0, y - 4.5), pos2(left - 4.5, y), pos2(left - 12.0, y + 4.5)],
                palette.text,
            );
        }
        surface.text(pos2(left, y), Type::Title(size), &[(&card.title, palette.text)]);
        if !card.tag.is_empty() && self.detail() > 0.0 {
            let width = text::code_ems(&card.tag) * TAG_FONT;
            surface.text(
                pos2(area.right() - MARGIN - width, y + 1.0),
                Type::Code(TAG_FONT),
                &[(&card.tag, palette.dim.gamma_multiply(self.detail()))],
            );
        }
    }

    fn row(&self, surface: &mut impl Surface, node: &Node, row: &Row, mark: &Mark) {
        let (rect, palette) = (node.row_rect(row), self.palette);
        if !self.visible.intersects(rect) {
            return;
        }
        let fade = |color: Color32| color.gamma_multiply(self.detail());
        let wash = match *mark {
            Mark { is_selected: true, .. } => Some(palette.selected.gamma_multiply(0.28)),
            Mark { problem: Some(color), .. } => Some(color.gamma_multiply(0.25)),
            Mark { is_active: true, .. } => Some(palette.active.gamma_multiply(0.28)),
            Mark { fired, .. } if fired > 0.0 => {
                Some(palette.active.gamma_multiply(0.1 + 0.25 * fired))
            }
            Mark { is_hovered: true, .. } => Some(palette.text.gamma_multiply(0.08)),
            _ => None,
        };
        if let Some(wash) = wash {
            surface.rect(rect.shrink(1.0), 3.0, wash, Stroke::NONE);
        }
        let first_line = pos2(rect.left() + row.indent(), rect.top() + GRID);
        match row.kind {
            RowKind::Transition(index) | RowKind::Step(index) => {
                self.number(surface, rect, index, row.kind == RowKind::Step(index), mark)
            }
            RowKind::Branch(_, parent) => self.branch(surface, node, row, parent),
            RowKind::Meter => {
                let gauge = Rect::from_x_y_ranges(
                    rect.shrink(MARGIN).x_range(),
                    rect.bottom() - 11.0..=rect.bottom() - 5.0,
                );
                surface.rect(gauge, 3.0, palette.canvas, self.stroke(1.0, fade(palette.border)));
                if let Some(level) = mark.level.filter(|level| *level > 0.0) {
                    surface.rect(
                        gauge.with_max_x(gauge.left() + gauge.width() * level.min(1.0)),
                        3.0,
                        palette.event,
                        Stroke::NONE,
                    );
                }
            }
            RowKind::Text | RowKind::Query => {}
        }
        for (place, line) in row.lines.iter().enumerate() {
            let spans: Vec<(&str, Color32)> = line
                .iter()
                .map(|(text, tone)| (text.as_str(), fade(palette.tone(*tone))))
                .collect();
            surface.text(
                first_line + vec2(0.0, place as f32 * LINE_HEIGHT),
                Type::Code(ROW_FONT),
                &spans,
            );
        }
        if let Some(is_true) = mark.guard {
            let (fill, ring) = if is_true {
                (palette.active, palette.active)
            } else {
                (Color32::TRANSPARENT, palette.error)
            };
            dot(
                surface,
                pos2(rect.right() - 10.0, first_line.y),
                3.5,
                fill,
                self.stroke(1.3, ring),
            );
        }
    }

    /// A transition's priority, or a step's turn.
    fn number(
        &self,
        surface: &mut impl Surface,
        row: Rect,
        index: usize,
        is_step: bool,
        mark: &Mark,
    ) {
        let palette = self.palette;
        let centre = row.min + vec2(15.0, GRID);
        if !is_step {
            surface.line(
                &[row.left_top(), row.right_top()],
                Stroke::new(1.0, palette.border.gamma_multiply(0.5 * self.detail())),
            );
            dot(
                surface,
                centre,
                7.0,
                if mark.has_breakpoint { palette.error } else { palette.title },
                Stroke::NONE,
            );
        }
        let label = if is_step { format!("{}.", index + 1) } else { (index + 1).to_string() };
        let start = centre - vec2(text::code_ems(&label) * TAG_FONT / 2.0, 0.0);
        surface.text(
            start,
            Type::Code(TAG_FONT),
            &[(&label, palette.text.gamma_multiply(self.detail()))],
        );
    }

    /// A tree's node: its outline, and the line from its parent.
    fn branch(&self, surface: &mut impl Surface, node: &Node, row: &Row, parent: Option<usize>) {
        let (rect, stroke) = (
            node.row_rect(row),
            Stroke::new(1.0, self.palette.arrow.gamma_multiply(self.detail())),
        );
        let left = rect.left() + row.indent() - 4.0;
        let width = row.lines.iter().map(text::line_width).fold(0.0, f32::max) + 8.0;
        surface.rect(
            Rect::from_min_size(pos2(left, rect.top() + 2.0), vec2(width, rect.height() - 4.0)),
            4.0,
            Color32::TRANSPARENT,
            Stroke::new(1.0, self.palette.border),
        );
        if let Some(parent) = parent {
            let (x, y) = (left - INDENT / 2.0, rect.top() + GRID);
            surface.line(
                &[
                    pos2(x, node.row_rect(&node.card.rows[parent]).bottom() - 2.0),
                    pos2(x, y),
                    pos2(left, y),
                ],
                stroke,
            );
        }
    }

    fn region_name(&self, surface: &mut impl Surface, node: &Node) {
        let is_large = |node: &Node| node.rect.size().max_elem() * self.zoom > LARGEST_REGION;
        let is_outermost = |parent: usize| parent == 0 || is_large(&self.chart.nodes[parent]);
        let size = 13.0 / self.zoom;
        let label =
            Rect::from_center_size(node.rect.center(), vec2(node.card.title_ems + 0.8, 1.5) * size);
        let holds_frames = || node.children.iter().any(|child| self.chart.nodes[*child].is_open());
        if node.is_open()
            && node.parent.is_some_and(is_outermost)
            && !(is_large(node) && holds_frames())
            && node.rect.contains_rect(label)
        {
            surface.rect(
                label,
                0.3 * size,
                self.palette.canvas,
                self.stroke(1.0, self.palette.border),
            );
            let start = label.left_center() + vec2(0.4 * size, 0.0);
            surface.text(start, Type::Title(size), &[(&node.card.title, self.palette.text)]);
        }
    }

    /// What sits on a box's top border, above the arrows.
    fn badges(&self, surface: &mut impl Surface, index: usize) {
        if self.zoom < MAP_ZOOM {
            self.region_name(surface, &self.chart.nodes[index]);
        }
        if self.zoom < FAR_ZOOM {
            return;
        }
        let mark = self.marks.get((index, None));
        let (rect, palette, size) =
            (self.chart.nodes[index].rect, self.palette, (10.0 / self.zoom).clamp(11.0, 24.0));
        if mark.has_breakpoint {
            dot(surface, rect.min, size / 2.0, palette.error, Stroke::new(1.5, palette.canvas));
        }
        let mut pill = |label: &str, right: f32, y: f32, fill: Color32| {
            let width = (text::code_ems(label) + 0.9) * size;
            surface.rect(
                Rect::from_min_size(pos2(right - width, y - 0.7 * size), vec2(width, 1.4 * size)),
                0.7 * size,
                fill,
                Stroke::NONE,
            );
            surface.text(
                pos2(right - width + 0.45 * size, y),
                Type::Code(size),
                &[(label, palette.canvas)],
            );
        };
        if let Some(count) = mark.count.filter(|count| *count > 0) {
            pill(&count.to_string(), rect.right() + 4.0, rect.top(), palette.event);
        }
        if let Some(inside) = &mark.inside {
            pill(
                &text::shorten(inside, 24),
                rect.right() - 4.0,
                rect.bottom() + 0.3 * size,
                palette.active,
            );
        }
    }
}
