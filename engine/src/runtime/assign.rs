//! Writes cells, by whole columns where the value allows it.

use super::{Mask, Run, Size, kernels, vectorised};
use crate::chart::{Binary, ExprId, Op, Place, Raw, Shape};

impl<S: Size> Run<'_, S> {
    /// Runs `place = value` for `lanes`, which is not empty.
    #[inline(always)]
    pub(super) fn assign(&mut self, place: Place, value: ExprId, lanes: &Mask<S>) {
        let exprs = &self.chart().exprs;
        let column = place.column as usize;
        match exprs[value].op {
            Op::Const(raw) => return self.fill(place, raw, lanes),
            Op::Now => return self.fill_wides(column, self.moment.now as u64, lanes),
            Op::Binary(operation @ (Binary::Add | Binary::Subtract), old, change)
                if matches!(exprs[old].op, Op::Load(old) if old == place)
                    && self.add(place, operation, change, lanes) =>
            {
                return;
            }
            _ => {}
        }
        self.assign_computed(place, value, lanes);
    }

    pub(super) fn fill_words(&mut self, column: usize, word: u32, lanes: &Mask<S>) {
        self.update_words(column, lanes, |_| word);
    }

    pub(super) fn fill_wides(&mut self, column: usize, wide: u64, lanes: &Mask<S>) {
        self.fetch_ahead();
        let range = self.column(column);
        if kernels::update(&mut self.block.wides[range], lanes, |_| wide) {
            self.ahead.note::<u64>(column);
        }
    }

    #[inline(always)]
    fn fill(&mut self, place: Place, raw: Raw, lanes: &Mask<S>) {
        let column = place.column as usize;
        match place.shape {
            Shape::Bool => {
                self.blend_plane(self.block.flag(place), *lanes, Mask::EMPTY.flipped(raw.0[0] != 0))
            }
            Shape::Entity | Shape::Text | Shape::Wide => {
                self.fill_wides(column, raw.as_wide(), lanes)
            }
            shape => (0..shape.words())
                .for_each(|part| self.fill_words(column + part, raw.0[part], lanes)),
        }
    }

    /// Runs `place += change` or `-=` if the change is the same for all lanes, and tells whether it was.
    #[inline(always)]
    fn add(&mut self, place: Place, operation: Binary, change: ExprId, lanes: &Mask<S>) -> bool {
        let change = match self.chart().exprs[change].op {
            Op::Const(raw) => raw.0[0],
            Op::Dt(None) => self.moment.dt_seconds.to_bits(),
            _ => return false,
        };
        let (column, is_minus) = (place.column as usize, operation == Binary::Subtract);
        match (place.shape, (change as i32).checked_mul(if is_minus { -1 } else { 1 })) {
            (Shape::Int, Some(change)) => {
                self.update_words(column, lanes, |old| (old as i32).saturating_add(change) as u32)
            }
            (Shape::Float, _) => {
                let change =
                    if is_minus { -f32::from_bits(change) } else { f32::from_bits(change) };
                self.update_words(column, lanes, |old| (f32::from_bits(old) + change).to_bits());
            }
            _ => return false,
        }
        true
    }

    #[inline(never)]
    fn assign_computed(&mut self, place: Place, value: ExprId, lanes: &Mask<S>) {
        vectorised!({
            self.look_afresh(*lanes);
            if place.shape == Shape::Bool {
                let truth = self.test(value, *lanes);
                self.blend_plane(self.block.flag(place), *lanes, truth);
            } else {
                self.for_values(value, *lanes, |run, lane, raw| run.block.put(place, lane, raw));
            }
        })
    }

    #[inline(always)]
    fn update_words(&mut self, column: usize, lanes: &Mask<S>, change: impl Fn(u32) -> u32) {
        self.fetch_ahead();
        let range = self.column(column);
        if kernels::update(&mut self.block.words[range], lanes, change) {
            self.ahead.note::<u32>(column);
        }
    }
}
