//! The chart as a grid of points, with what lies on each, for arrows to find their way on.

use super::{Chart, GRID};
use egui::{Pos2, Rect, pos2};

/// A box, a title or a row.
pub(super) const SOLID: u8 = 1;
/// Right beside something solid.
pub(super) const BESIDE: u8 = 2;
/// On a frame's border that runs along x, or along y.
pub(super) const BORDER: [u8; 2] = [4, 8];
/// Right in front of the start of an arrow.
pub(super) const PORT: u8 = 16;

/// A chart with more points than this gets plain elbows.
const MAX_POINTS: usize = 12_000_000;

pub(super) struct Grid {
    pub width: usize,
    pub flags: Vec<u8>,
    /// The innermost frame around each point.
    pub frame: Vec<u16>,
    /// For each axis, how many arrows run along it here.
    pub used: Vec<[u8; 2]>,
}

impl Grid {
    pub(super) fn new(chart: &Chart) -> Option<Self> {
        let [width, height] = [chart.bounds().width(), chart.bounds().height()]
            .map(|length| (length / GRID) as usize + 1);
        let points = width
            .checked_mul(height)
            .filter(|points| *points <= MAX_POINTS && chart.nodes.len() < usize::from(u16::MAX))?;
        let mut grid = Self {
            width,
            flags: vec![0; points],
            frame: vec![0; points],
            used: vec![[0; 2]; points],
        };
        for (index, node) in chart.nodes.iter().enumerate() {
            if !node.is_open() {
                grid.block(node.rect);
                continue;
            }
            if index > 0 {
                grid.lines(node.rect).for_each(|line| grid.frame[line].fill(index as u16));
            }
            let Rect { min, max } = node.rect;
            for (axis, from, to) in [
                (0, min, pos2(max.x, min.y)),
                (0, pos2(min.x, max.y), max),
                (1, min, pos2(min.x, max.y)),
                (1, pos2(max.x, min.y), max),
            ] {
                // The outermost border is a wall, so that a search never steps off the grid.
                grid.flag(
                    Rect::from_min_max(from, to),
                    if index == 0 { SOLID } else { BORDER[axis] },
                );
            }
            grid.block(node.title_rect());
            if !node.card.rows.is_empty() {
                grid.block(node.rows_rect());
            }
        }
        for arrow in &chart.arrows {
            let [left, right] =
                chart.nodes[arrow.source].ports(chart.row_of(arrow)).map(|port| grid.point(port));
            grid.flags[left - 1] |= PORT;
            grid.flags[right + 1] |= PORT;
        }
        Some(grid)
    }

    /// The points of a rectangle, a line at a time.
    fn lines(&self, rect: Rect) -> impl Iterator<Item = std::ops::RangeInclusive<usize>> + use<> {
        let (width, height) = (self.width, self.flags.len() / self.width);
        let cell = |length: f32, count: usize| ((length / GRID).round() as usize).min(count - 1);
        let (left, right) = (cell(rect.left(), width), cell(rect.right(), width));
        (cell(rect.top(), height)..=cell(rect.bottom(), height))
            .map(move |y| y * width + left..=y * width + right)
    }

    fn flag(&mut self, rect: Rect, flag: u8) {
        self.lines(rect)
            .for_each(|line| self.flags[line].iter_mut().for_each(|flags| *flags |= flag));
    }

    fn block(&mut self, rect: Rect) {
        self.flag(rect.expand(GRID), BESIDE);
        self.flag(rect, SOLID);
    }

    pub(super) fn point(&self, position: Pos2) -> usize {
        (position.y / GRID).round() as usize * self.width + (position.x / GRID).round() as usize
    }

    pub(super) fn position(&self, point: usize) -> Pos2 {
        pos2((point % self.width) as f32, (point / self.width) as f32) * GRID
    }

    /// Each point of a line between its two ends, with the axis along which the line reaches it.
    pub(super) fn trace(&self, corners: &[Pos2]) -> Vec<(usize, usize)> {
        let mut points = Vec::new();
        for pair in corners.windows(2) {
            let (step, count) = (
                (pair[1] - pair[0]).normalized() * GRID,
                (pair[0].distance(pair[1]) / GRID).round() as usize,
            );
            points.extend((1..=count).map(|taken| {
                (self.point(pair[0] + step * taken as f32), usize::from(step.x == 0.0))
            }));
        }
        points.pop();
        points
    }
}
