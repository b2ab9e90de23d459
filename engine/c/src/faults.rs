//! What went wrong in bots as they ran, and the rules that they broke.

use std::ffi::c_char;
use std::ptr::null;

use crate::bots::BotchartBot;
use crate::boundary::{BotchartCode, answer, bad_argument, guarded, lines, returning};
use crate::crowd::{BotchartCrowd, Live};
use crate::interned::lasting;
use crate::value::{BOTCHART_NOBODY, number_of};

/// Something that went wrong in a bot, such as a cycle or a broken rule. The bot is still valid.
#[repr(C)]
pub struct BotchartFault {
    /// The bot.
    pub bot: BotchartBot,
    /// Its entity, or `BOTCHART_NOBODY` if it is gone.
    pub entity: u64,
    /// The crowd's tick in which it happened, or after which.
    pub tick: u64,
    /// What happened. It lasts as any text `result` does.
    pub message: *const c_char,
    /// The name of the rule that the bot has broken, or null. It lasts until `botchart_shutdown`.
    pub rule: *const c_char,
}

/// Switches the asking of the machine's `rules` on or off. They are off at first. One that a bot breaks is a fault.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_check_rules(crowd: BotchartCrowd, is_on: bool) -> BotchartCode {
    guarded(|| {
        crowd.with(|mut live| {
            live.bots.crowd_mut().check_rules(is_on);
            Ok(())
        })
    })
}

/// What went wrong in the last tick or exchange, a line for each, or empty text. Call it after every tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_faults(
    crowd: BotchartCrowd,
    result: *mut *const c_char,
) -> BotchartCode {
    let list = |live: Live| {
        let faults = live.bots.crowd().faults().iter();
        Ok(answer(&lines(faults.map(|it| format!("slot {}: {}", it.bot.index(), it.message)))))
    };
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(list)) }
}

/// How many faults `botchart_faults` would tell of.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_fault_count(
    crowd: BotchartCrowd,
    result: *mut usize,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(|live| Ok(live.bots.crowd().faults().len()))) }
}

/// One of those faults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_fault(
    crowd: BotchartCrowd,
    index: usize,
    result: *mut BotchartFault,
) -> BotchartCode {
    let find = |live: Live| {
        let crowd = live.bots.crowd();
        let missing = || bad_argument(format!("there is no fault {index}"));
        let fault = crowd.faults().get(index).ok_or_else(missing)?;
        Ok(BotchartFault {
            bot: fault.bot.into(),
            entity: crowd.entity(fault.bot).map_or(BOTCHART_NOBODY, number_of),
            tick: fault.tick,
            message: answer(&fault.message),
            rule: fault.rule.as_deref().map_or(null(), |rule| lasting(rule).as_ptr()),
        })
    };
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(find)) }
}
