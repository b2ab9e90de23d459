//! What makes an entity a bot, and entities as a machine's values.

use bevy_asset::Handle;
use bevy_ecs::prelude::*;
use botchart::typed::Typed;
use botchart::{Data, Type, Value, Who};

use crate::MachineAsset;

/// Makes its entity a bot, from the first fixed tick on which the machine is loaded.
///
/// Inserting another starts the bot afresh. Removing it, or despawning, stops the bot's tasks.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
pub struct Brain(pub Handle<MachineAsset>);

/// A machine's `entity`: one of Bevy's, or nobody.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target(pub Option<Entity>);

impl Target {
    pub(crate) fn in_machine(self) -> botchart::Entity {
        self.0.map(Entity::to_bits).into()
    }
}

impl From<Entity> for Target {
    fn from(entity: Entity) -> Target {
        Target(Some(entity))
    }
}

impl From<Target> for Value {
    fn from(target: Target) -> Value {
        Value::Entity(target.in_machine())
    }
}

impl Data for Target {
    fn fits(ty: &Type) -> bool {
        *ty == Type::Entity
    }

    fn from_value(value: Value) -> Option<Target> {
        let bits = botchart::Entity::from_value(value)?.get();
        Some(Target(bits.and_then(Entity::try_from_bits)))
    }
}

impl Typed for Target {
    fn ty() -> Type {
        Type::Entity
    }
}

pub(crate) fn entity_of(bot: Who) -> Entity {
    bot.entity.get().and_then(Entity::try_from_bits).unwrap_or(Entity::PLACEHOLDER)
}
