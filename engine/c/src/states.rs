//! Which states bots are in.

use std::ffi::c_char;

use botchart::StateId;

use crate::bots::BotchartBot;
use crate::boundary::{BotchartCode, Outcome, answer, lines, returning, text};
use crate::crowd::{BotchartCrowd, Live};
use crate::global::Global;
use crate::interned::Interned;

pub(crate) static STATES: Global<Interned<StateId>> = Global::new(|| Interned::new("state"));

/// A state. It follows its `uid`, or else its path, through reloads, until `botchart_shutdown`. One state always has the same handle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartState {
    /// Never 0.
    pub id: u64,
}

/// Looks up the state with this path, or this unique ending of one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_state(
    crowd: BotchartCrowd,
    path: *const c_char,
    result: *mut BotchartState,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            crowd.read(None, |crowd| {
                Ok(BotchartState::new(crowd.machine().state(text(path, "path")?)?))
            })
        })
    }
}

/// Whether the bot is in a state. One that a reload has taken away is a stale handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_is_in(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    state: BotchartState,
    result: *mut bool,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe {
        returning(result, || {
            crowd.read(Some(bot), |it| Ok(it.is_active(bot.into(), state.get()?)?))
        })
    }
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
            let path = text(path, "path")?;
            crowd.read(Some(bot), |crowd| {
                Ok(crowd.is_active(bot.into(), crowd.machine().state(path)?)?)
            })
        })
    }
}

/// The seconds since the bot entered a state, or -1 if it is not in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_time_in_state(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    state: BotchartState,
    result: *mut f32,
) -> BotchartCode {
    let time =
        |live: Live| Ok(live.bots.crowd().time_in_state(bot.into(), state.get()?)?.unwrap_or(-1.0));
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(time)) }
}

/// How many bots are in a state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_count(
    crowd: BotchartCrowd,
    state: BotchartState,
    result: *mut usize,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(|live| Ok(live.bots.crowd().count(state.get()?)))) }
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
            crowd.read(Some(bot), |crowd| {
                Ok(answer(&lines(crowd.leaves(bot.into())?.map(|it| &it.path))))
            })
        })
    }
}

/// Whether the bot has reached a final child of the root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_is_finished(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    result: *mut bool,
) -> BotchartCode {
    let is_finished = |live: Live| Ok(live.bots.crowd().is_finished(bot.into())?);
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(is_finished)) }
}

/// The longest interval between two thinks of the bot in the states that it is in, in seconds; 0 if it thinks on every tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_think_interval(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    result: *mut f64,
) -> BotchartCode {
    let interval = |live: Live| Ok(live.bots.crowd().think_interval(bot.into())?);
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(interval)) }
}

impl BotchartState {
    pub(crate) fn new(state: StateId) -> BotchartState {
        BotchartState { id: STATES.intern(state, || state) }
    }

    #[inline]
    fn get(self) -> Outcome<StateId> {
        STATES.get(self.id).copied()
    }
}
