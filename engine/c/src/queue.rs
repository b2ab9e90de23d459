//! Actions, and starts and stops of tasks, that wait in a queue for a game that wants no callbacks.

use std::ffi::{c_char, c_void};
use std::ptr::null;

use botchart::{Action, Status, Task, TaskId, Who};

use crate::bots::BotchartBot;
use crate::boundary::{
    BOTCHART_FULL, BotchartCode, Failure, Outcome, bad_argument, check_span, fill, returning,
};
use crate::callback::{Callee, Host, status_for_c};
use crate::crowd::BotchartCrowd;
use crate::game::{BOTCHART_TASK_RUNNING, BotchartTaskStatus};
use crate::population::BotchartPopulation;
use crate::value::{Arguments, BotchartValue, number_of, spelling};

/// With more waiting, a tick is refused.
const MOST_COMMANDS: usize = 1_000_000;

/// What a `BotchartCommand` asks for.
pub type BotchartVerb = u32;
/// Perform an action.
pub const BOTCHART_ACT: BotchartVerb = 1;
/// Start a task.
pub const BOTCHART_START: BotchartVerb = 2;
/// Stop a task. There is exactly one for each start, also after `botchart_finish_task`.
pub const BOTCHART_STOP: BotchartVerb = 3;

/// What a bot has asked of a queued action or task. Its texts last until `botchart_shutdown`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartCommand {
    /// What to do.
    pub verb: BotchartVerb,
    /// For a stop: how the task has ended, or `BOTCHART_TASK_RUNNING` if it was interrupted.
    pub status: BotchartTaskStatus,
    /// The name of the action or task.
    pub name: *const c_char,
    /// The `user` that it was bound with.
    pub user: *mut c_void,
    /// In a population: the bot's kind. Otherwise null.
    pub kind: *const c_char,
    /// The bot, which may be gone by now.
    pub bot: BotchartBot,
    /// Its entity.
    pub entity: u64,
    /// For a task: what `botchart_finish_task` takes.
    pub task: u64,
    /// How many of `args` count. A stop has none.
    pub arg_count: usize,
    /// The arguments.
    pub args: [BotchartValue; 6],
}

// SAFETY: its pointers lead to texts that never change, or are never followed here.
unsafe impl Send for BotchartCommand {}
// SAFETY: as for `Send`.
unsafe impl Sync for BotchartCommand {}

/// Moves the oldest commands, up to `capacity`, out of the crowd's queue. The result is how many it moved.
///
/// Ticks, spawns, removals, reloads and finished tasks all add to the queue. Call this after each tick until it gives 0: with more
/// than 1,000,000 waiting, a tick is `BOTCHART_FULL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_take_commands(
    crowd: BotchartCrowd,
    items: *mut BotchartCommand,
    capacity: usize,
    result: *mut usize,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            crowd.alone("botchart_take_population_commands")?.host.take(items, capacity)
        })
    }
}

/// The same for a population, which has one queue for all its kinds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_take_population_commands(
    population: BotchartPopulation,
    items: *mut BotchartCommand,
    capacity: usize,
    result: *mut usize,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe { returning(result, || population.lock()?.host.take(items, capacity)) }
}

impl Host {
    unsafe fn take(&mut self, items: *mut BotchartCommand, capacity: usize) -> Outcome<usize> {
        // Before the drain, which would lose what it covers.
        check_span(items.is_null(), capacity, size_of::<BotchartCommand>(), "items")?;
        if capacity == 0 {
            return Err(bad_argument("`capacity` is 0".into()));
        }
        let count = capacity.min(self.commands.len());
        // SAFETY: the caller's pointer is valid.
        unsafe { fill(items, capacity, self.commands.drain(..count)) }
    }

    #[inline]
    pub(crate) fn check_room(&self) -> Outcome {
        match self.commands.len() {
            ..=MOST_COMMANDS => Ok(()),
            count => Err(Failure(
                BOTCHART_FULL,
                format!("{count} commands are waiting; take them before the next tick"),
            )),
        }
    }
}

/// An action or a task without callbacks.
pub(crate) struct Queued(pub Callee);

impl Queued {
    fn command(&self, verb: BotchartVerb, bot: Who, mut args: Arguments) -> BotchartCommand {
        args.widen(self.0.floats);
        BotchartCommand {
            verb,
            status: BOTCHART_TASK_RUNNING,
            name: self.0.name.as_ptr(),
            user: self.0.user.0,
            kind: self.0.kind.map_or(null(), spelling),
            bot: bot.id.into(),
            entity: number_of(bot.entity),
            task: 0,
            arg_count: args.count,
            args: args.values,
        }
    }
}

impl Action<Host, Arguments> for Queued {
    fn perform(&self, host: &mut Host, bot: Who, args: Arguments) {
        host.commands.push_back(self.command(BOTCHART_ACT, bot, args));
    }
}

impl Task<Host, Arguments> for Queued {
    fn start(&self, host: &mut Host, id: TaskId, args: Arguments) {
        let command = self.command(BOTCHART_START, id.bot, args);
        host.commands.push_back(BotchartCommand { task: id.number(), ..command });
    }

    fn tick(&self, _: &mut Host, _: TaskId, _: Arguments, _: f32) -> Status {
        Status::Running
    }

    fn stop(&self, host: &mut Host, id: TaskId, status: Status) {
        let (task, status) = (id.number(), status_for_c(status));
        let command = self.command(BOTCHART_STOP, id.bot, Arguments::default());
        host.commands.push_back(BotchartCommand { task, status, ..command });
    }

    fn sleeps(&self) -> bool {
        true
    }
}
