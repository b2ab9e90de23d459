//! The list of the tasks that run in a block.

use std::mem::take;

use super::{Bits, Block, Output};
use crate::Value;
use crate::program::Program;

/// One activation of the task of a site.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Running {
    pub site: u32,
    pub lane: u32,
    pub serial: u32,
}

impl Block {
    /// Lists the running tasks. A job does it, so that the game's thread need not gather them from all over the columns.
    pub(crate) fn list_tasks(&mut self, program: &Program) {
        let Output { running, running_arguments, .. } = &mut self.output;
        let (mut running, mut arguments) = (take(running), take(running_arguments));
        running.clear();
        arguments.clear();
        for group in &program.working.groups {
            for bit in Bits(self.occupied.words[group.word] & group.states) {
                let index = *program.working.entry(group, bit);
                let (site, first) = (&program.chart.task_sites[index], running.len());
                for (word, &lanes) in self.plane(self.flag(site.running)).iter().enumerate() {
                    let lanes = Bits(lanes).map(|bit| (word * 64 + bit) as u32);
                    lanes.for_each(|lane| {
                        running.push(Running { site: index as u32, lane, serial: 0 })
                    });
                }
                // Column by column, so that the reads do not wait for each other.
                let (tasks, start, count) =
                    (&mut running[first..], arguments.len(), site.args.len());
                let serials = &self.words[site.serial.column as usize * self.lanes..];
                tasks.iter_mut().for_each(|task| task.serial = serials[task.lane as usize]);
                arguments.resize(start + tasks.len() * count, Value::Bool(false));
                for (at, &place) in site.args.iter().enumerate() {
                    for (task, values) in tasks.iter().zip(arguments[start..].chunks_mut(count)) {
                        values[at] = self.get(place, task.lane as usize).value(place.shape);
                    }
                }
            }
        }
        (self.output.running, self.output.running_arguments) = (running, arguments);
    }
}
