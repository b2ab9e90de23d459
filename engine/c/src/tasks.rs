//! The tasks that run for a bot.

use std::ffi::c_char;

use botchart::RunningTask;

use crate::bots::BotchartBot;
use crate::boundary::{
    BOTCHART_STALE_HANDLE, BotchartCode, Failure, bad_argument, fill, guarded, returning,
};
use crate::callback::status_from;
use crate::crowd::{BotchartCrowd, Live};
use crate::game::{BOTCHART_TASK_FAILURE, BOTCHART_TASK_SUCCESS, BotchartTaskStatus};
use crate::interned::lasting;
use crate::value::{Arguments, BotchartValue};

/// A task that has started and not yet stopped.
#[repr(C)]
pub struct BotchartRunningTask {
    /// What `botchart_finish_task` takes.
    pub task: u64,
    /// The name that it is bound by. It lasts until `botchart_shutdown`.
    pub name: *const c_char,
    /// How many of `args` count.
    pub arg_count: usize,
    /// Its arguments, as they were when it started.
    pub args: [BotchartValue; 6],
}

/// Lists the tasks that run for a bot, as a game needs to after a restore.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_tasks(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    items: *mut BotchartRunningTask,
    capacity: usize,
    result: *mut usize,
) -> BotchartCode {
    let for_c = |running: RunningTask| {
        let (name, args) = (lasting(&running.name).as_ptr(), Arguments::of(&running.args));
        BotchartRunningTask {
            task: running.id.number(),
            name,
            arg_count: args.count,
            args: args.values,
        }
    };
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            let tasks = crowd.with(|live| Ok(live.bots.crowd().tasks(bot.into())?))?;
            fill(items, capacity, tasks.into_iter().map(for_c))
        })
    }
}

/// Ends a running task with `BOTCHART_TASK_SUCCESS` or `BOTCHART_TASK_FAILURE`. One that was stopped already is a stale handle.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_finish_task(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    task: u64,
    status: BotchartTaskStatus,
) -> BotchartCode {
    guarded(|| {
        if ![BOTCHART_TASK_SUCCESS, BOTCHART_TASK_FAILURE].contains(&status) {
            return Err(bad_argument("a task ends with success or failure".into()));
        }
        crowd.with(|Live { mut bots, host, .. }| {
            let crowd = bots.crowd_mut();
            let running = crowd.tasks(bot.into())?.into_iter().find(|it| it.id.number() == task);
            let is_ended = running.is_some_and(|it| crowd.finish(host, it.id, status_from(status)));
            is_ended.then_some(()).ok_or_else(|| {
                Failure(BOTCHART_STALE_HANDLE, "the task is not running any more".into())
            })
        })
    })
}
