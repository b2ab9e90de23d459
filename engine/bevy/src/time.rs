//! Each bot's own time.

use bevy_ecs::prelude::*;

use crate::Bots;
use crate::brain::in_machine;

/// How fast time passes for this entity's bot: 1 is the pace of the others, and 0.5 half of it. Removing it sets 1 again.
///
/// At 0 the bot stands still: its timers and events wait. Its tasks are the game's own systems, which have to heed this themselves.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct TimeScale(pub f32);

impl Default for TimeScale {
    fn default() -> TimeScale {
        TimeScale(1.0)
    }
}

pub(crate) fn write(mut bots: ResMut<Bots>, scales: Query<(Entity, Ref<TimeScale>)>) {
    for (entity, scale) in &scales {
        if (scale.is_changed() || bots.fresh.contains(&entity))
            && bots.get(entity).is_some()
            && let Err(error) = bots.population.set_time_scale(in_machine(entity), scale.0)
        {
            log::error!("{entity}: {error}");
        }
    }
}

pub(crate) fn reset(event: On<Remove<TimeScale>>, mut bots: ResMut<Bots>) {
    // It fails only if the entity is no bot.
    bots.population.set_time_scale(in_machine(event.entity), 1.0).ok();
}
