//! Saved games and rollback.

use std::ffi::c_char;

use botchart::Error;

use crate::boundary::{BotchartCode, answer, guarded, returning, text};
use crate::crowd::{BotchartCrowd, check_distinct};

/// All bots of the crowd as versioned JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_snapshot(
    crowd: BotchartCrowd,
    result: *mut *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe {
        returning(result, || {
            crowd.with(|live| {
                Ok(answer(&serde_json::to_string(&live.crowd.snapshot()).map_err(damaged)?))
            })
        })
    }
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

fn damaged(error: serde_json::Error) -> Error {
    Error::BadSnapshot(error.to_string())
}
