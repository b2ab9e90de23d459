//! What actions and tasks ask of the population, which they cannot reach while it ticks.

use serde::{Deserialize, Serialize};

use super::{Kind, Population};
use crate::base::limits;
use crate::{Entity, Error, Event, Problem, Spawn, Text, Value};

/// Spawns, removals and events that a [`Population`] carries out at the end of its tick, in the order in which they were asked for.
///
/// Keep it in the game, where actions and tasks can reach it, and name it in [`Population::with_requests`]. What is asked for
/// while requests are carried out waits for the next tick, so save and roll it back with the game. A request about a bot that is
/// gone does nothing. Any other that fails is among the [problems](Population::problems).
///
/// ```
/// use botchart::{Bindings, Machine, Population, Requests, Spawn, Who};
///
/// #[derive(Default)]
/// struct World { requests: Requests }
///
/// let bindings = Bindings::new().action("split", |world: &mut World, bot: Who, (): ()| {
///     world.requests.remove(bot.entity);
///     (0..2).for_each(|_| world.requests.spawn("slime", Spawn::new()));
/// });
/// let slime = Machine::from_json(r#"{ "format": 1, "name": "slime", "root": { "states": [
///     { "name": "grow", "transitions": [{ "after": 1, "do": ["split()"], "to": "grow" }] }
/// ] } }"#)?;
/// let mut world = World::default();
/// let mut population = Population::new(&bindings, 0).with_requests(|world| &mut world.requests);
/// population.add("slime", &slime)?;
/// population.spawn(&mut world, "slime", &Spawn::new())?;
/// (0..3).for_each(|_| population.tick(&mut world, 1.0));
/// assert_eq!(population.len(), 8);
/// # Ok::<(), botchart::Problems>(())
/// ```
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Requests {
    list: Vec<Request>,
    /// Those of all the events, one after the other.
    fields: Vec<(Text, Value)>,
    /// How many found the list full.
    dropped: usize,
}

crate::base::reuse::clone_in_place!(Requests { list, fields, dropped });

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Spawn(Kind, #[serde(with = "crate::game::crowd::StoredSpawn")] Spawn),
    Remove(Entity),
    ChangeKind(Entity, Kind),
    Send { to: Entity, name: Text, sender: Entity, fields: usize },
}

impl Requests {
    /// Asks for a new bot. [`Population::spawned`] then tells its entity.
    pub fn spawn(&mut self, kind: impl Into<Kind>, spawn: Spawn) {
        self.push(Request::Spawn(kind.into(), spawn));
    }

    /// Asks for a bot to be removed.
    pub fn remove(&mut self, entity: Entity) {
        self.push(Request::Remove(entity));
    }

    /// Asks for [`Population::change_kind`].
    pub fn change_kind(&mut self, entity: Entity, kind: impl Into<Kind>) {
        self.push(Request::ChangeKind(entity, kind.into()));
    }

    /// Asks for an event to be sent, which the bot handles on the next tick.
    pub fn send(&mut self, to: Entity, event: &Event) {
        let (name, sender, fields) = (event.name, event.sender, event.fields());
        if self.push(Request::Send { to, name, sender, fields: fields.len() }) {
            self.fields.extend_from_slice(fields);
        }
    }

    /// Whether none is waiting.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Tells whether there was room.
    fn push(&mut self, request: Request) -> bool {
        let has_room = self.list.len() < limits::REQUESTS;
        if has_room {
            self.list.push(request);
        } else {
            self.dropped = self.dropped.saturating_add(1);
        }
        has_room
    }
}

pub(super) fn carry_out_requests<G>(population: &mut Population<G>, game: &mut G) {
    let Some(requests) = population.requests.map(|find| find(game)).filter(|it| !it.is_empty())
    else {
        return;
    };
    let mut batch = std::mem::replace(requests, std::mem::take(&mut population.batch));
    let (mut all_fields, mut failed) = (batch.fields.drain(..), None);
    for request in batch.list.drain(..) {
        let outcome = match request {
            Request::Spawn(kind, spawn) => population
                .spawn(game, kind, &spawn)
                .map(|entity| population.spawned.push((kind, entity))),
            Request::Remove(entity) => population.remove(game, entity),
            Request::ChangeKind(entity, kind) => population.change_kind(game, entity, kind),
            Request::Send { to, name, sender, fields } => {
                let event = Event::named(name).sent_by(sender);
                let fields = all_fields.by_ref().take(fields);
                population.send(to, &fields.fold(event, |event, it| event.with_field(it.0, it.1)))
            }
        };
        if let Some(error) = outcome.err().filter(|error| *error != Error::NoSuchBot) {
            failed.get_or_insert((error, 0)).1 += 1;
        }
    }
    drop(all_fields);
    let mut report = |message| population.problems.push(Problem::error("request", message));
    match failed {
        Some((error, 1)) => report(format!("a request failed: {error}")),
        Some((error, count)) => report(format!("{count} requests failed; the first: {error}")),
        None => {}
    }
    if let count @ 1.. = std::mem::take(&mut batch.dropped) {
        report(format!("{count} requests were dropped: {} may wait for a tick", limits::REQUESTS));
    }
    population.batch = batch;
}
