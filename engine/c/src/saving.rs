//! Saved games and rollback.

use std::ffi::c_char;

use botchart::Error;

use crate::bots::BotchartBot;
use crate::boundary::{BotchartCode, Outcome, answer, guarded, returning, text};
use crate::crowd::{BotchartCrowd, check_distinct};

/// All bots of the crowd as versioned JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_snapshot(
    crowd: BotchartCrowd,
    result: *mut *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(|live| json(&live.crowd.snapshot()))) }
}

/// Replaces all bots with a snapshot's. If the machine was edited since, the rules of a reload apply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_restore(
    crowd: BotchartCrowd,
    snapshot: *const c_char,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointer is null or valid.
        let snapshot =
            serde_json::from_str(unsafe { text(snapshot, "snapshot") }?).map_err(damaged)?;
        crowd.with(|live| Ok(live.crowd.restore(&mut (), &snapshot)?))
    })
}

/// One bot as versioned JSON, with its timers, tasks, waiting events and random stream. It stays in its crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_save_bot(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    result: *mut *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(|live| json(&live.crowd.save(bot.into())?))) }
}

/// The same, and the bot leaves its crowd. No task is stopped: keep your side of them for when the bot is back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_take_bot(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    result: *mut *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(|live| json(&live.crowd.take(bot.into())?))) }
}

/// Puts a saved bot into any crowd, with a new handle. If that runs another machine, the rules of a reload apply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_insert_bot(
    crowd: BotchartCrowd,
    saved: *const c_char,
    result: *mut BotchartBot,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            let saved = serde_json::from_str(text(saved, "saved")?).map_err(damaged)?;
            crowd.with(|live| Ok(live.crowd.insert(&mut (), &saved)?.into()))
        })
    }
}

/// Makes `to` a copy of `from`, in the memory that it has, for rollback. It gets the machine and the bindings too, and nothing is called back.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_copy_crowd(from: BotchartCrowd, to: BotchartCrowd) -> BotchartCode {
    guarded(|| {
        check_distinct(&[from, to])?;
        from.with(|from| {
            to.with(|to| {
                to.crowd.clone_from(&from.crowd);
                to.game.clone_from(&from.game);
                Ok(())
            })
        })
    })
}

/// A hash of all that the bots store, which is the same on every computer that has played the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_hash(crowd: BotchartCrowd, result: *mut u64) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(|live| Ok(live.crowd.hash()))) }
}

pub(crate) fn json(saved: &impl serde::Serialize) -> Outcome<*const c_char> {
    Ok(answer(&serde_json::to_string(saved).map_err(damaged)?))
}

pub(crate) fn damaged(error: serde_json::Error) -> Error {
    Error::BadSnapshot(error.to_string())
}
