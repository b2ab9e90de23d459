//! The list of the tasks that run in a block.

use std::mem::take;

use super::batch::Batch;
use super::{Bits, Block, Kernels, kernels};
use crate::chart::{Place, Shape, TaskSite};
use crate::program::Program;
use crate::reuse::bytes_of;
use crate::{TaskId, Value, Who};

/// All that the game needs to tick them, site by site.
#[derive(Debug, Default)]
pub(crate) struct Running {
    /// Each site with the number of its tasks.
    pub sites: Vec<(usize, usize)>,
    pub tasks: Vec<TaskId>,
    pub arguments: Vec<Value>,
}

impl Running {
    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.sites) + bytes_of(&self.tasks) + bytes_of(&self.arguments)
    }
}

impl Block {
    /// Lists the running tasks. A job does it, so that the game's thread need not gather them from all over the columns.
    #[inline(never)]
    pub(crate) fn list_tasks(
        &mut self,
        program: &Program,
        kernels: Kernels,
        who: impl Fn(usize) -> Who,
    ) {
        let mut running = take(&mut self.output.running);
        running.sites.clear();
        running.tasks.clear();
        running.arguments.clear();
        for group in &program.working.groups {
            for bit in Bits(self.occupied.words[group.word] & group.states) {
                let (index, before) = (*program.working.entry(group, bit), running.tasks.len());
                kernels.run(
                    #[inline(always)]
                    || self.list_site(&program.chart.task_sites[index], &who, &mut running),
                );
                running.sites.push((index, running.tasks.len() - before));
            }
        }
        self.output.running = running;
    }

    #[inline(always)]
    fn list_site(&self, site: &TaskSite, who: impl Fn(usize) -> Who, running: &mut Running) {
        let (lanes, count) = (self.plane(self.flag(site.running)), site.args.len());
        let mut filled = kernels::filled(lanes);
        while let Some(batch) = Batch::take(lanes, &mut filled) {
            let task =
                |lane| TaskId { bot: who(self.first_slot + lane), serial: self.serial(site, lane) };
            running.tasks.extend(batch.lanes().map(task));
            let start = running.arguments.len();
            running.arguments.resize(start + batch.len() * count, Value::Bool(false));
            // Column by column, so that the reads do not wait for each other.
            for (at, &place) in site.args.iter().enumerate() {
                let values =
                    running.arguments[start + at..].iter_mut().step_by(count).zip(batch.lanes());
                match place.shape {
                    Shape::Float => self.read(Place { shape: Shape::Float, ..place }, values),
                    Shape::Vec3 => self.read(Place { shape: Shape::Vec3, ..place }, values),
                    Shape::Entity => self.read(Place { shape: Shape::Entity, ..place }, values),
                    _ => self.read(place, values),
                }
            }
        }
    }

    /// It is much quicker if the shape is known when compiling.
    #[inline(always)]
    fn read<'a>(&self, place: Place, values: impl Iterator<Item = (&'a mut Value, usize)>) {
        for (value, lane) in values {
            *value = self.get(place, lane).value(place.shape);
        }
    }
}
