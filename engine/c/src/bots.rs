//! Single bots.

use std::ffi::c_char;

use botchart::{BotId, Entity, Event, Spawn};

use crate::boundary::{
    BOTCHART_STALE_HANDLE, BotchartCode, Failure, answer, bad_argument, guarded, lines, returning,
    text,
};
use crate::crowd::BotchartCrowd;
use crate::game::{BOTCHART_TASK_FAILURE, BOTCHART_TASK_SUCCESS, BotchartTaskStatus};
use crate::value::{BOTCHART_NOBODY, BotchartNamed, fold_named};

/// A bot of a crowd.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartBot {
    /// It stays the same through reloads and snapshots. A double cannot hold it.
    pub id: u64,
}

/// Adds a bot, with some of its inputs and params set. With `BOTCHART_NOBODY` it gets an entity that no other bot of this crowd has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_spawn(
    crowd: BotchartCrowd,
    entity: u64,
    values: *const BotchartNamed,
    count: usize,
    result: *mut BotchartBot,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            let spawn = if entity == BOTCHART_NOBODY {
                Spawn::new()
            } else {
                Spawn::new().entity(Entity::new(entity))
            };
            let spawn = fold_named(values, count, spawn, |spawn, name, value| {
                spawn.set_named(name, value)
            })?;
            crowd.with(|live| Ok(live.crowd.spawn(&mut (), &spawn)?.into()))
        })
    }
}

/// Removes a bot, and stops its tasks.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_remove(crowd: BotchartCrowd, bot: BotchartBot) -> BotchartCode {
    guarded(|| crowd.with(|live| Ok(live.crowd.remove(&mut (), bot.into())?)))
}

/// The bot's index in columns. It keeps that for life, and a later bot may get it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_slot(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    result: *mut usize,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe {
        returning(result, || {
            crowd
                .with(|live| Ok(live.crowd.entity(bot.into()).map(|_| BotId::from(bot).index())?))
        })
    }
}

/// How many items a column needs: one more than the highest slot that has a bot. It looks at every bot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_slot_count(
    crowd: BotchartCrowd,
    result: *mut usize,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe {
        returning(result, || {
            crowd.with(|live| Ok(live.crowd.bots().map(|bot| bot.index() + 1).max().unwrap_or(0)))
        })
    }
}

/// The bot with this entity, as after `botchart_restore`. With none it is a stale handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_find_bot(
    crowd: BotchartCrowd,
    entity: u64,
    result: *mut BotchartBot,
) -> BotchartCode {
    let missing = || Failure(BOTCHART_STALE_HANDLE, format!("no bot has the entity {entity}"));
    // SAFETY: the caller's pointer is null or valid.
    unsafe {
        returning(result, || {
            crowd
                .with(|live| Ok(live.crowd.bot_of(Entity::new(entity)).ok_or_else(missing)?.into()))
        })
    }
}

/// Queues an event for the bot's next tick. A field that is left out has its type's default.
/// An event that the machine does not declare is no error: only wildcards take it.
///
/// `sender` is the entity that the bot reads as `event.sender`, or `BOTCHART_NOBODY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_send(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    event: *const c_char,
    sender: u64,
    values: *const BotchartNamed,
    count: usize,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointers are null or valid.
        let event = unsafe {
            fold_named(values, count, Event::new(text(event, "event")?), |event, name, value| {
                event.with(name, value)
            })
        }?;
        crowd.with(|live| Ok(live.crowd.send(bot.into(), &event.sent_by(Entity::new(sender)))?))
    })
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
        crowd.with(|live| {
            let running = live
                .crowd
                .tasks(bot.into())?
                .into_iter()
                .find(|running| running.id.number() == task);
            let is_ended = running.is_some_and(|running| {
                live.crowd.finish(&mut (), running.id, crate::game::status(status))
            });
            is_ended.then_some(()).ok_or_else(|| {
                Failure(BOTCHART_STALE_HANDLE, "the task is not running any more".into())
            })
        })
    })
}

/// Sets how fast time passes for one bot: 1 is the crowd's pace. At 0 it stands still, and later goes on where it was.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_set_time_scale(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    scale: f32,
) -> BotchartCode {
    guarded(|| crowd.with(|live| Ok(live.crowd.set_time_scale(bot.into(), scale)?)))
}

/// How fast time passes for the bot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_time_scale(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    result: *mut f32,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(|live| Ok(live.crowd.time_scale(bot.into())?))) }
}

/// Whether the bot is in the state with this path, or this unique ending of one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_is_active(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    path: *const c_char,
    result: *mut bool,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            crowd.with(|live| {
                Ok(live
                    .crowd
                    .is_active(bot.into(), live.crowd.machine().state(text(path, "path")?)?)?)
            })
        })
    }
}

/// The paths of the bot's innermost active states, a line for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_leaves(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    result: *mut *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe {
        returning(result, || {
            crowd.with(|live| {
                Ok(answer(&lines(live.crowd.leaves(bot.into())?.map(|state| &state.path))))
            })
        })
    }
}

impl From<BotId> for BotchartBot {
    fn from(bot: BotId) -> Self {
        BotchartBot { id: bot.to_bits() }
    }
}

impl From<BotchartBot> for BotId {
    fn from(bot: BotchartBot) -> Self {
        BotId::from_bits(bot.id)
    }
}
