//! Work is counted in steps and not in seconds, so a machine gets the same verdicts on every computer.

use std::ops::ControlFlow;

/// Is told what share of the allowed work is done, and can end the search.
pub(crate) type Listener<'l> = &'l mut dyn FnMut(f32) -> ControlFlow<()>;

pub(crate) struct Budget<'l> {
    pub total: usize,
    pub spent: usize,
    /// Where the part of the search that is running has to stop.
    limit: usize,
    told: usize,
    is_cancelled: bool,
    listener: Option<Listener<'l>>,
}

impl<'l> Budget<'l> {
    pub(crate) fn new(total: usize, listener: Option<Listener<'l>>) -> Budget<'l> {
        Budget { total, spent: 0, limit: total, told: 0, is_cancelled: false, listener }
    }

    /// Runs `work` with at most so many of the steps that are left.
    pub(crate) fn within<T>(&mut self, steps: usize, work: impl FnOnce(&mut Budget<'l>) -> T) -> T {
        let outer = self.limit;
        self.limit = outer.min(self.spent.saturating_add(steps));
        let result = work(self);
        self.limit = outer;
        result
    }

    /// Runs `work` with so many steps, which do not count against the rest.
    pub(crate) fn besides<T>(
        &mut self,
        steps: usize,
        work: impl FnOnce(&mut Budget<'l>) -> T,
    ) -> T {
        let (limit, spent) = (self.limit, self.spent);
        self.limit = spent.saturating_add(steps);
        let result = work(self);
        (self.limit, self.spent) = (limit, spent);
        result
    }

    pub(crate) fn left(&self) -> usize {
        if self.is_cancelled { 0 } else { self.limit.saturating_sub(self.spent) }
    }

    /// Tells whether any steps are left.
    pub(crate) fn spend(&mut self, steps: usize) -> bool {
        self.spent = self.spent.saturating_add(steps);
        if let Some(listener) = &mut self.listener
            && self.spent.abs_diff(self.told) >= (self.total / 256).min(200_000)
        {
            self.told = self.spent;
            self.is_cancelled |=
                listener((self.spent as f32 / self.total as f32).min(1.0)).is_break();
        }
        self.left() > 0
    }
}
