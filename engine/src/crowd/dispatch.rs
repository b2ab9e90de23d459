//! Carries out what bots have asked of the game, and runs their tasks.

use std::fmt;
use std::sync::Arc;

use super::journal::Journal;
use super::post::Message;
use super::{Bots, Crowd, Loss};
use crate::chart::{Chart, Raw, TaskSite};
use crate::game::{Activations, Game};
use crate::program::DIRTY;
use crate::runtime::{BLOCK, Block, Command};
use crate::{BotId, Change, Status, TaskId};

/// Something that went wrong in a bot as it ran, such as a cycle. The bot is still valid.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The bot.
    pub bot: BotId,
    /// What happened.
    pub message: String,
}

/// What the game can read about the last tick, and what has happened between ticks.
#[derive(Default)]
pub(super) struct Report {
    pub faults: Journal<Fault>,
    pub changes: Journal<Change>,
    pub losses: Arc<[Loss]>,
    #[cfg(feature = "debug")]
    pub trace: Option<Arc<crate::Trace>>,
}

impl Clone for Report {
    fn clone(&self) -> Report {
        let mut copy = Report::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Report) {
        self.faults.clone_from(&source.faults);
        self.changes.clone_from(&source.changes);
        self.losses.clone_from(&source.losses);
        #[cfg(feature = "debug")]
        self.trace.clone_from(&source.trace);
    }
}

impl<G> Crowd<G> {
    /// Ends a task from outside its own `tick`. The bot reacts on its next tick.
    ///
    /// It returns false, and does nothing, if that activation has already been stopped or `status` is not an end.
    pub fn finish(&mut self, game: &mut G, task: TaskId, status: Status) -> bool {
        status != Status::Running
            && self.bots.finish(&mut (&*self.bound, game), task, status).is_some()
    }

    /// What has gone wrong. Like [`Crowd::changes`], it tells of each thing once if it is read after every tick.
    pub fn faults(&self) -> &[Fault] {
        self.bots.report.faults.read()
    }
}

impl Report {
    pub(super) fn fault(&mut self, fault: Fault) {
        self.faults.extend([fault]);
    }

    /// Call it before the crowd changes between ticks.
    #[inline]
    pub(super) fn begin(&mut self) {
        self.faults.begin();
        self.changes.begin();
    }
}

impl Bots {
    /// Empties the output of one block, bot by bot.
    #[inline]
    pub(super) fn dispatch(&mut self, game: &mut dyn Game, block: usize) {
        if self.blocks[block].output.is_used {
            self.dispatch_used(game, block);
        }
    }

    /// Ticks the tasks that the blocks have listed.
    pub(super) fn tick_tasks(&mut self, game: &mut dyn Game) {
        let (chart, dt) = (self.machine.chart(), self.moment.dt_seconds);
        for block in &mut self.blocks {
            let running = std::mem::take(&mut block.output.running);
            let (mut tasks, mut args) = (&running.tasks[..], &running.arguments[..]);
            for &(site, count) in &running.sites {
                let site = &chart.task_sites[site];
                let tasks = tasks.split_off(..count).unwrap_or_default();
                let args = args.split_off(..count * site.args.len()).unwrap_or_default();
                game.tick(site.task, Activations { tasks, args, dt }, &mut |task, status| {
                    end_task(chart, site, block, task.bot.id.index() % BLOCK, status)
                });
            }
            block.output.running = running;
        }
    }

    #[inline(never)]
    fn dispatch_used(&mut self, game: &mut dyn Game, block: usize) {
        let (chart, Block { output, first_slot, .. }) =
            (self.machine.chart(), &mut self.blocks[block]);
        output.commands.drain(..).for_each(|(lane, command)| {
            let bot = self.roster.who(*first_slot + lane as usize);
            let values = |first: u32, function: &crate::GameFunction| {
                &output.arguments[first as usize..][..function.args.len()]
            };
            match command {
                Command::Act { action, arguments } => game.act(
                    action as usize,
                    bot,
                    values(arguments, &chart.actions[action as usize]),
                ),
                Command::Start { task, serial, arguments } => {
                    game.start(
                        task as usize,
                        TaskId { bot, serial },
                        values(arguments, &chart.tasks[task as usize]),
                    );
                }
                Command::Stop { task, serial } => {
                    game.stop(task as usize, TaskId { bot, serial }, Status::Running)
                }
            }
        });
        output.arguments.clear();
        for (_, to, letter) in output.messages.drain(..) {
            self.post.send(Message { to, letter }, &self.roster, self.ticks);
        }
        output.noted.clear();
        let id = |lane: usize| self.roster.id(*first_slot + lane);
        output.faults.sort_by_key(|fault| fault.0);
        output
            .faults
            .drain(..)
            .for_each(|(lane, message)| self.report.fault(Fault { bot: id(lane), message }));
        if self.moment.is_observed {
            self.report.changes.extend(
                output.happenings.iter().map(|&(lane, what)| Change { bot: id(lane), what }),
            );
        }
        output.happenings.clear();
        output.is_used = false;
    }

    fn finish(&mut self, game: &mut dyn Game, task: TaskId, status: Status) -> Option<()> {
        let slot =
            self.roster.slot(task.bot.id).ok().filter(|&slot| self.roster.who(slot) == task.bot)?;
        let (chart, block, lane) =
            (self.machine.chart(), &mut self.blocks[slot / BLOCK], slot % BLOCK);
        let site = block.tasks(chart, lane).find(|site| block.serial(site, lane) == task.serial)?;
        end_task(chart, site, block, lane, status);
        game.stop(site.task, task, status);
        Some(())
    }
}

fn end_task(chart: &Chart, site: &TaskSite, block: &mut Block, lane: usize, status: Status) {
    let result = if status == Status::Success { site.work.succeeded } else { site.work.failed };
    block.put(site.running, lane, Raw::word(0));
    [result]
        .into_iter()
        .chain(chart.task_ended)
        .chain(site.moving)
        .for_each(|flag| block.set_bit(block.flag(flag), lane, true));
    block.set_bit(DIRTY, lane, true);
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bot {}: {}", self.bot.index(), self.message)
    }
}
