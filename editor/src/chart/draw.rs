//! Draws a chart. The canvas and the SVG export are two kinds of [`Surface`].

use super::card::{MARGIN, TAG_FONT};
use super::label::{self, LEADING, LEGIBLE, Label};
use super::marks::{Mark, Marks};
use super::rows::Rows;
use super::text::{self, TITLE_FONT, Tone};
use super::{Arrow, COLORS, Chart, GRID, Node, NodeKind, Palette, RowKind, TITLE_HEIGHT};
use egui::{Color32, Pos2, Rect, Stroke, Vec2, pos2, vec2};

const RADIUS: f32 = 6.0;
/// Below this zoom rows are shortened, to stay legible.
pub(crate) const WHOLE_ZOOM: f32 = LEGIBLE / text::ROW_FONT;
/// Below this zoom a row is lower than a legible line, and a box shows only its name.
pub(crate) const ROWS_ZOOM: f32 = 0.45;
/// The size on the screen that a name keeps as the view draws back, as far as its box allows.
const NAME_SIZE: f32 = 13.0;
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
    /// Whether anything on it can be pressed.
    const HAS_BUTTONS: bool = true;

    fn rect(&mut self, rect: Rect, radius: f32, fill: Color32, stroke: Stroke);
    fn line(&mut self, points: &[Pos2], stroke: Stroke);
    fn dashes(&mut self, points: &[Pos2], stroke: Stroke) {
        self.line(points, stroke);
    }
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

pub(super) fn dot(
    surface: &mut impl Surface,
    centre: Pos2,
    radius: f32,
    fill: Color32,
    stroke: Stroke,
) {
    surface.rect(Rect::from_center_size(centre, Vec2::splat(2.0 * radius)), radius, fill, stroke);
}

impl Picture<'_> {
    /// The size on the chart of a text that should have `size`, or must be larger to be read.
    pub(super) fn legible(&self, size: f32) -> f32 {
        size.max(LEGIBLE / self.zoom)
    }

    /// A line's width, but never less than that on the screen.
    pub(super) fn stroke(&self, width: f32, color: Color32) -> Stroke {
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
        for (arrow, stroke) in others.into_iter().chain(stressed) {
            let is_dashed = !matches!(self.chart.row_of(arrow).kind, RowKind::Transition(_));
            self.pointed_line(surface, &arrow.points, stroke, is_dashed);
        }
        nodes.iter().for_each(|node| self.badges(surface, *node));
    }

    fn arrow_stroke(&self, arrow: &Arrow) -> Stroke {
        let (palette, mark) = (self.palette, self.marks.get((arrow.source, Some(arrow.row))));
        let (row, ends) = (self.chart.row_of(arrow), [arrow.source, arrow.target]);
        let [source, target] = ends.map(|node| self.marks.get((node, None)));
        if !matches!(row.kind, RowKind::Transition(_)) {
            let tone =
                if let RowKind::Tie(kind) = row.kind { Tone::Tie(kind) } else { Tone::Keyword };
            let is_stressed =
                [mark, source, target].iter().any(|it| it.is_hovered || it.is_selected);
            let (width, strength) = if is_stressed { (2.2, 1.0) } else { (1.3, 0.8) };
            return self.stroke(width, palette.canvas.lerp_to_gamma(palette.tone(tone), strength));
        }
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
            _ if source.is_selected => self.stroke(1.6, palette.target),
            _ if row.is_changed => self.stroke(1.4, palette.changed),
            _ => self.stroke(1.4, palette.arrow),
        }
    }

    pub(crate) fn arrow(&self, surface: &mut impl Surface, corners: &[Pos2], stroke: Stroke) {
        self.pointed_line(surface, corners, stroke, false);
    }

    fn pointed_line<I: Surface>(
        &self,
        surface: &mut I,
        corners: &[Pos2],
        stroke: Stroke,
        is_dashed: bool,
    ) {
        let &[.., before, tip] = corners else { return };
        if self.zoom < FAR_ZOOM {
            return surface.line(corners, stroke);
        }
        let along =
            (tip - before).normalized() * (6.5 + stroke.width).max(4.2 / self.zoom).min(14.0);
        if I::IS_ROUGH {
            surface.line(corners, stroke);
        } else {
            let mut points = rounded(corners);
            points.pop();
            points.push(tip - along * 0.5);
            if is_dashed {
                surface.dashes(&points, stroke)
            } else {
                surface.line(&points, stroke)
            }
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
        let kind = palette.of_kind(node.icon);
        let (glow, strength) = match (tint, kind) {
            _ if mark.is_active => (palette.active, 1.25),
            (Some(tint), _) => (tint, 1.0),
            (None, Some(kind)) => (kind, 0.55),
            (None, None) => (palette.title, 0.0),
        };
        let shade = |base: Color32, share: f32| {
            let base = base.lerp_to_gamma(glow, share * strength);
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
            _ if node.change.is_some() => self.stroke(1.8, palette.changed),
            _ => {
                let of_kind = kind.map(|kind| palette.border.lerp_to_gamma(kind, 0.35));
                self.stroke(1.0, tint.or(of_kind).unwrap_or(palette.border))
            }
        };
        let has_rows = !node.card.rows.is_empty() && self.zoom >= ROWS_ZOOM;
        let is_tree = node.card.rows.iter().any(|row| matches!(row.kind, RowKind::Node(..)));
        if node.is_open() {
            let depth = self.chart.ancestors(index).skip(1).count();
            surface.rect(node.rect, radius, shade(palette.frames[depth % 2], 0.04), border);
            if has_rows {
                surface.rect(node.rows_rect(), 4.0, palette.card, self.stroke(1.0, palette.border));
            } else if !node.card.rows.is_empty() && self.zoom >= FAR_ZOOM {
                // The name has grown into the rows, and shares their plate.
                let plate = node.rows_rect().with_min_y(node.rect.top() + 5.0);
                surface.rect(
                    plate.with_min_x(node.rect.left() + 5.0),
                    4.0,
                    palette.card,
                    Stroke::NONE,
                );
            }
        } else if node.kind == NodeKind::Extra {
            // It is no state, and must not look like one.
            let Rect { min, max } = node.rect;
            surface.rect(node.rect, 0.0, shade(palette.frames[1], 0.1), Stroke::NONE);
            surface.dashes(&[min, pos2(max.x, min.y), max, pos2(min.x, max.y), min], border);
        } else if is_tree && !has_rows {
            surface.rect(node.rect, radius, shade(palette.card, 0.2), border);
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
        let rows = Rows { picture: self, node: index };
        let mut room = self.name_room(node, has_rows || is_tree);
        if has_rows {
            rows.draw(surface);
        } else if self.zoom >= FAR_ZOOM {
            rows.draw_from_afar(surface);
            if !is_tree {
                room = rows.draw_headlines(surface, room, 1.5 * NAME_SIZE / self.zoom);
            }
        }
        let color = if mark.is_active && node.is_open() { palette.active } else { palette.text };
        self.title(surface, node, room, color);
    }

    /// Where a box's name may stand.
    fn name_room(&self, node: &Node, shows_rows: bool) -> Rect {
        let title = node.title_rect();
        if !node.is_open() {
            let height = if self.zoom < ROWS_ZOOM { 1.3 * LEGIBLE / self.zoom } else { 0.0 };
            let title = title.with_max_y(title.bottom().max(title.top() + height));
            return if shows_rows { title.intersect(node.rect) } else { node.rect };
        }
        if self.zoom >= ROWS_ZOOM {
            // It can grow to the right, where only arrows run.
            let grown = node.card.title_width * (self.legible(TAG_FONT) / TAG_FONT);
            let width = if node.can_fold { title.width() } else { grown.min(node.rect.width()) };
            return title.with_max_x(title.left() + width);
        }
        let children = node.children.iter().map(|child| self.chart.nodes[*child].rect);
        let below = (title.top() + 1.5 * NAME_SIZE / self.zoom).min(node.content_origin().y);
        let beside = children.filter(|it| it.top() < below).map(|it| it.left());
        Rect::from_min_max(title.min, pos2(beside.fold(node.rect.right(), f32::min), below))
    }

    fn title<I: Surface>(&self, surface: &mut I, node: &Node, area: Rect, color: Color32) {
        let (card, palette, is_near) = (&node.card, self.palette, self.zoom >= ROWS_ZOOM);
        let button = node.fold_button().filter(|_| is_near && I::HAS_BUTTONS);
        let right =
            button.map_or(area.right() - if is_near { MARGIN } else { 4.0 }, |it| it.left() - 4.0);
        let (wanted, least) = (TITLE_FONT.max(NAME_SIZE / self.zoom), LEGIBLE / self.zoom);
        let fit = |left: f32, ems: f32| {
            label::fit(&card.title, ems, vec2(right - left, area.height()), wanted, least)
        };
        // The icon gives way to a name that needs its room.
        const ICON_EMS: f32 = 1.15;
        let mut left = area.left() + MARGIN + if node.is_initial && !is_near { 5.0 } else { 0.0 };
        let is_whole = |it: &Label| it.lines == [&*card.title];
        let with_icon =
            fit(left, card.title_ems + ICON_EMS).filter(|it| !I::IS_ROUGH && is_whole(it));
        if let Some(Label { size, .. }) = with_icon {
            let centre = pos2(left + 0.45 * size, area.center().y);
            node.icon.draw(
                surface,
                centre,
                0.87 * size,
                palette.of_kind(node.icon).unwrap_or(palette.dim),
            );
            left += ICON_EMS * size;
        } else if !is_near && !node.is_initial {
            left -= 4.0;
        }
        if node.is_initial && self.zoom >= FAR_ZOOM {
            let (edge, reach) = (area.left_center(), (3.5 / self.zoom).clamp(6.0, 9.0));
            let corners = [vec2(0.0, -reach), vec2(reach, 0.0), vec2(0.0, reach)];
            surface.triangle(corners.map(|corner| edge + corner), palette.text);
        }
        let Some(Label { size, lines }) = with_icon.or_else(|| fit(left, card.title_ems)) else {
            return;
        };
        let top = area.center().y - (lines.len() - 1) as f32 * size * LEADING / 2.0;
        for (index, line) in lines.iter().enumerate().filter(|it| !it.1.is_empty()) {
            let at = pos2(left, top + index as f32 * size * LEADING);
            surface.text(at, Type::Title(size), &[(line, color)]);
        }
        let (font, end) = (self.legible(TAG_FONT), left + card.title_ems * size);
        // A tag's last word is the one that tells.
        let start = |tag: &str| right - text::code_ems(tag) * font;
        let tags = [&*card.tag, card.tag.rsplit(' ').next().unwrap_or_default()];
        let tag = tags.into_iter().find(|tag| !tag.is_empty() && start(tag) >= end + 4.0);
        if let Some(tag) = tag.filter(|_| lines.len() == 1) {
            let start = if node.is_open() { start(tag).min(end + 0.6 * size) } else { start(tag) };
            surface.text(pos2(start, top + 1.0), Type::Code(font), &[(tag, palette.dim)]);
        }
        if let Some(button) = button {
            let (pen, centre) = (Stroke::new(1.5, palette.text), button.center());
            surface.rect(button, 3.0, palette.card, self.stroke(1.0, palette.border));
            for arm in [vec2(4.0, 0.0), vec2(0.0, 4.0)].into_iter().take(if node.is_open() {
                1
            } else {
                2
            }) {
                surface.line(&[centre - arm, centre + arm], pen);
            }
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
        let (node, palette, size) = (&self.chart.nodes[index], self.palette, self.legible(11.0));
        let rect = node.rect;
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
        if let Some(change) = node.change {
            let width = (text::code_ems(change) + 1.5) * size;
            // There is no room above the outermost box.
            let at = match node.parent {
                Some(_) => rect.left_top() + vec2(width, -0.5 * size),
                None => rect.right_top() - vec2(size, 0.0),
            };
            pill(change, at.x, at.y, palette.changed);
        }
        if let Some(count) = mark.count.filter(|count| *count > 0) {
            pill(
                &count.to_string(),
                rect.right() + 0.6 * size,
                rect.top() - 0.25 * size,
                palette.event,
            );
        }
        if let Some(inside) = &mark.inside {
            pill(
                &text::shorten(inside, 24),
                rect.right() - 4.0,
                rect.bottom() + 0.6 * size,
                palette.active,
            );
        }
    }
}
