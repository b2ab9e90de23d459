//! The constants at which a value may start to act differently.

use petgraph::unionfind::UnionFind;

use super::super::numbers::{Kind, Range};
use super::slice::Cone;
use crate::compile::chart::{Chart, ExprId, Op, Place, Raw, Shape};

/// Cells that are compared with each other, or computed from each other, are one *family* and have the same marks.
pub(crate) struct Marks {
    /// By cell.
    families: Vec<usize>,
    /// By family, sorted.
    marks: Vec<Vec<f64>>,
}

impl Marks {
    /// `varies` says by cell whether its value can change.
    pub(super) fn new(chart: &Chart, cone: &Cone, varies: &[bool]) -> Marks {
        let cells = chart.cells.len();
        let mut sets = UnionFind::<usize>::new(cells + cone.exprs.len());
        let mut found: Vec<(usize, Shape, Raw)> = Vec::new();
        let mut link = |member: usize, part: ExprId| {
            let node = &chart.exprs[part];
            match node.op {
                _ if node.shape == Shape::Bool => {}
                Op::Const(raw) => found.push((member, node.shape, raw)),
                Op::Load(place) if varies[place.cell.index()] => {
                    _ = sets.union(member, place.cell.index())
                }
                Op::Load(place) => found.push((member, node.shape, chart.cell(place.cell).initial)),
                _ => _ = sets.union(member, cells + part.0 as usize),
            }
        };
        for (index, node) in chart.exprs.nodes.iter().enumerate().filter(|it| cone.exprs[it.0]) {
            if !matches!(node.op, Op::Ask(..) | Op::Call(..) | Op::Peer(..) | Op::Effort { .. }) {
                node.op.parts().for_each(|part| link(cells + index, part));
            }
        }
        cone.writes.iter().for_each(|&(place, value)| link(place.cell.index(), value));
        let mut marks = vec![Vec::new(); sets.len()];
        let initial =
            chart.cells.iter().map(|it| (it.place.cell.index(), it.place.shape, it.initial));
        for (member, shape, raw) in found.into_iter().chain(initial) {
            let kind = if shape == Shape::Int { Kind::Int } else { Kind::Float };
            let parts = raw.0.into_iter().take(shape.words()).map(|bits| kind.number(bits));
            if matches!(shape, Shape::Int | Shape::Float | Shape::Vec3) {
                marks[sets.find_mut(member)].extend(
                    parts.filter(|it| it.is_finite()).flat_map(|it| [it + 0.0, 0.0 - it, 0.0]),
                );
            }
        }
        for list in &mut marks {
            list.sort_by(f64::total_cmp);
            list.dedup();
        }
        Marks { families: (0..cells).map(|cell| sets.find_mut(cell)).collect(), marks }
    }

    pub(crate) fn family(&self, place: Place) -> usize {
        self.families[place.cell.index()]
    }

    pub(crate) fn of(&self, family: usize) -> &[f64] {
        &self.marks[family]
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = f64> {
        self.marks.iter().flatten().copied()
    }

    /// `range`, grown to the marks around it. A mark is a stretch of its own.
    pub(crate) fn rounded(&self, family: usize, kind: Kind, range: Range) -> Range {
        let marks = self.of(family);
        // The marks are the same on both sides of 0, so one search does for both ends.
        let below = |number: f64, least: f64| match marks
            [..marks.partition_point(|&mark| mark <= number)]
            .last()
        {
            Some(&mark) if mark == number => number,
            Some(&mark) if kind == Kind::Int => mark.floor() + 1.0,
            Some(&mark) => kind.after(mark).min(number),
            None => least.min(number),
        };
        let all = kind.finite();
        match range.has_numbers() {
            true => Range {
                low: below(range.low, all.low).max(kind.all().low),
                high: (-below(-range.high, -all.high)).min(kind.all().high),
                ..range
            },
            false => range,
        }
    }
}
