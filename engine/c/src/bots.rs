//! Single bots.

use std::ffi::c_char;

use botchart::{BotId, Entity, Event, Spawn};

use crate::boundary::{BotchartCode, Outcome, fill, guarded, returning, text};
use crate::crowd::{BotchartCrowd, Bots, Live};
use crate::population::nobody;
use crate::value::{BOTCHART_NOBODY, BotchartNamed, fold_named, number_of};

/// A bot of a crowd.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartBot {
    /// It stays the same through reloads and snapshots. A double cannot hold it.
    pub id: u64,
}

/// The bits of a bot's `id` that are its slot, for a callback that cannot spare a call of `botchart_slot`.
pub const BOTCHART_SLOT_BITS: u64 = 0xffffff;

/// Adds a bot, with some of its inputs and params set. With `BOTCHART_NOBODY` its entity is its slot, plus 2^32 for each bot
/// that had the slot before; a population counts its own from 2^48. An entity that another bot has is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_spawn(
    crowd: BotchartCrowd,
    entity: u64,
    values: *const BotchartNamed,
    count: usize,
    result: *mut BotchartBot,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe { botchart_spawn_seeded(crowd, entity, 0, values, count, result) }
}

/// The same, and `seed` is mixed into the crowd's, so that an entity that respawns need not draw the same numbers again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_spawn_seeded(
    crowd: BotchartCrowd,
    entity: u64,
    seed: u64,
    values: *const BotchartNamed,
    count: usize,
    result: *mut BotchartBot,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            let spawn = spawn_from(entity, values, count)?.seed(seed);
            crowd.with(|Live { bots, host, .. }| match bots {
                Bots::Alone(crowd) => Ok(crowd.spawn(host, &spawn)?.into()),
                Bots::Member(population, kind) => {
                    let entity = population.spawn(host, kind, &spawn)?;
                    Ok(population.bot(entity)?.1.into())
                }
            })
        })
    }
}

/// Removes a bot, and stops its tasks.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_remove(crowd: BotchartCrowd, bot: BotchartBot) -> BotchartCode {
    guarded(|| {
        crowd.with(|Live { bots, host, .. }| {
            let entity = bots.crowd().entity(bot.into())?;
            Ok(match bots {
                Bots::Alone(crowd) => crowd.remove(host, bot.into()),
                Bots::Member(population, _) => population.remove(host, entity),
            }?)
        })
    })
}

/// Lists the crowd's bots, by slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_bots(
    crowd: BotchartCrowd,
    items: *mut BotchartBot,
    capacity: usize,
    result: *mut usize,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            crowd.with(|live| fill(items, capacity, live.bots.crowd().bots().map(Into::into)))
        })
    }
}

/// What the bot is in the game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_entity(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    result: *mut u64,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe {
        returning(result, || {
            crowd.read(Some(bot), |crowd| Ok(number_of(crowd.entity(bot.into())?)))
        })
    }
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
            crowd.read(Some(bot), |crowd| {
                Ok(crowd.entity(bot.into()).map(|_| BotId::from(bot).index())?)
            })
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
            crowd.with(|live| {
                Ok(live.bots.crowd().bots().map(|bot| bot.index() + 1).max().unwrap_or(0))
            })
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
    // SAFETY: the caller's pointer is null or valid.
    unsafe {
        returning(result, || {
            crowd.read(None, |crowd| {
                Ok(crowd.bot_of(Entity::new(entity)).ok_or_else(|| nobody(entity))?.into())
            })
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
        let event = unsafe { event_from(event, sender, values, count) }?;
        crowd.with(|mut live| Ok(live.bots.crowd_mut().send(bot.into(), &event)?))
    })
}

/// Sets how fast time passes for one bot: 1 is the crowd's pace. At 0 it stands still, and later goes on where it was.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_set_time_scale(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    scale: f32,
) -> BotchartCode {
    guarded(|| {
        crowd.with(|mut live| Ok(live.bots.crowd_mut().set_time_scale(bot.into(), scale)?))
    })
}

/// How fast time passes for the bot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_time_scale(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    result: *mut f32,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe {
        returning(result, || crowd.with(|live| Ok(live.bots.crowd().time_scale(bot.into())?)))
    }
}

pub(crate) unsafe fn spawn_from(
    entity: u64,
    values: *const BotchartNamed,
    count: usize,
) -> Outcome<Spawn> {
    let spawn = match entity {
        BOTCHART_NOBODY => Spawn::new(),
        _ => Spawn::new().entity(Entity::new(entity)),
    };
    // SAFETY: the caller's pointer is null or valid.
    unsafe { fold_named(values, count, spawn, Spawn::set_named) }
}

pub(crate) unsafe fn event_from(
    event: *const c_char,
    sender: u64,
    values: *const BotchartNamed,
    count: usize,
) -> Outcome<Event> {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        let event = Event::new(text(event, "event")?).sent_by(Entity::new(sender));
        fold_named(values, count, event, |event, name, value| event.with(name, value))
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
