//! What actions and tasks ask of their population, which they cannot change while it ticks.

use std::ffi::c_char;

use botchart::{Entity, Requests};

use crate::bots::{event_from, spawn_from};
use crate::boundary::{BotchartCode, Outcome, bad_argument, fill, guarded, returning};
use crate::callback::calling;
use crate::population::{BotchartPopulation, kind_named};
use crate::value::{BotchartNamed, number_of};

/// Asks for a new bot, as of `botchart_spawn`.
///
/// An action or a task may make requests of its own population. They are carried out in order at the end of a tick. One about a bot
/// that is gone does nothing, and any other that fails is among `botchart_problems`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_request_spawn(
    population: BotchartPopulation,
    kind: *const c_char,
    entity: u64,
    values: *const BotchartNamed,
    count: usize,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointers are null or valid.
        let (kind, spawn) = unsafe { (kind_named(kind)?, spawn_from(entity, values, count)?) };
        request(population, |requests| requests.spawn(kind, spawn))
    })
}

/// Asks for a bot to be removed.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_request_remove(
    population: BotchartPopulation,
    entity: u64,
) -> BotchartCode {
    guarded(|| request(population, |requests| requests.remove(Entity::new(entity))))
}

/// Asks for `botchart_change_kind`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_request_change_kind(
    population: BotchartPopulation,
    entity: u64,
    kind: *const c_char,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointer is null or valid.
        let kind = unsafe { kind_named(kind) }?;
        request(population, |requests| requests.change_kind(Entity::new(entity), kind))
    })
}

/// Asks for an event, as of `botchart_send`, to be sent to the bot that is the entity `to`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_request_send(
    population: BotchartPopulation,
    to: u64,
    event: *const c_char,
    sender: u64,
    values: *const BotchartNamed,
    count: usize,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointers are null or valid.
        let event = unsafe { event_from(event, sender, values, count) }?;
        request(population, |requests| requests.send(Entity::new(to), &event))
    })
}

/// Lists the entities of the bots that the last tick spawned on request, in the order of the requests.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_spawned(
    population: BotchartPopulation,
    items: *mut u64,
    capacity: usize,
    result: *mut usize,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            let kinds = population.lock()?;
            fill(items, capacity, kinds.population.spawned().iter().map(|it| number_of(it.1)))
        })
    }
}

fn request(population: BotchartPopulation, make: impl FnOnce(&mut Requests)) -> Outcome {
    let is_own = |calling: &crate::callback::Calling| {
        calling.owner == population.id && calling.kind.is_some()
    };
    match calling().filter(is_own).map(|calling| calling.requests) {
        // SAFETY: the engine has lent the requests to the callback that this thread is in, and nothing else uses them meanwhile.
        Some(Some(mut requests)) => make(unsafe { requests.as_mut() }),
        Some(None) => {
            return Err(bad_argument("only an action or a task can make a request".into()));
        }
        None => make(&mut population.lock()?.host.requests),
    }
    Ok(())
}
