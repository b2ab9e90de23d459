//! The crowds behind the entities, and their tick.

use bevy_asset::AssetId;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_time::Time;
use botchart::typed::Vocabulary;
use botchart::{Bindings, BotId, Crowd, Event, Machine, Spawn};

use crate::MachineAsset;
use crate::calls::Errands;

/// Adds an entity's component, if it has that, to what its bot starts with.
pub(crate) type Starter = Box<dyn Fn(EntityRef, Spawn) -> Spawn>;

/// All bots. There is one crowd for each machine.
#[derive(Resource, Default)]
pub struct Bots {
    pub(crate) seed: u64,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) bindings: Bindings<World>,
    pub(crate) starters: Vec<fn(&Machine) -> Starter>,
    pub(crate) groups: Vec<Group>,
    /// Each bot's group, by its index.
    pub(crate) places: EntityHashMap<(usize, BotId)>,
    /// The events for entities that are not bots yet.
    pub(crate) held: EntityHashMap<Vec<Event>>,
}

pub(crate) struct Group {
    pub asset: AssetId<MachineAsset>,
    pub crowd: Crowd<World>,
}

impl Bots {
    /// All that was added through [`BotApp`](crate::BotApp). Save it among the assets, for machines to `use`.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The crowd that runs an entity, and its bot there. None until its machine has loaded.
    pub fn get(&self, entity: Entity) -> Option<(&Crowd<World>, BotId)> {
        self.places.get(&entity).map(|&(group, bot)| (&self.groups[group].crowd, bot))
    }

    /// Whether an entity is a bot in the state with this path, or this unique ending of one. It is false for any other name.
    pub fn is_active(&self, entity: Entity, path: &str) -> bool {
        self.get(entity).is_some_and(|(crowd, bot)| {
            crowd.machine().state(path).and_then(|state| crowd.is_active(bot, state)) == Ok(true)
        })
    }

    pub(crate) fn send(&mut self, entity: Entity, event: &Event) {
        let Some(&(group, bot)) = self.places.get(&entity) else { return };
        if let Err(error) = self.groups[group].crowd.send(bot, event) {
            log::warn!("{entity} did not get `{}`: {error}", event.name());
        }
    }

    /// Lends the bots and the world. What may trigger observers is done afterwards, so that they find the bots.
    pub(crate) fn scope(world: &mut World, work: impl FnOnce(&mut World, &mut Bots)) {
        world.resource_scope(|world, mut bots: Mut<Bots>| work(world, &mut bots));
        Errands::run(world);
    }
}

pub(crate) fn crowds(groups: &mut [Group]) -> Vec<&mut Crowd<World>> {
    groups.iter_mut().map(|group| &mut group.crowd).collect()
}

pub(crate) fn tick(world: &mut World) {
    let dt = world.resource::<Time>().delta_secs();
    Bots::scope(world, |world, bots| {
        for Group { crowd, .. } in &mut bots.groups {
            crowd.tick(world, dt);
            if let Some(fault) = crowd.faults().first() {
                log::warn!("a bot of `{}`: {}", crowd.machine().name(), fault.message);
            }
        }
        botchart::exchange(&mut crowds(&mut bots.groups));
    });
}
