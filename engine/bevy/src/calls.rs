//! What bots ask of the game: actions become messages, and tasks become entities.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use botchart::{Status, TaskId};

use crate::brain::entity_of;

/// An action that a bot has asked for. Read it as a message.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Action<C: Send + Sync + 'static> {
    /// The entity with the [`Brain`](crate::Brain).
    pub bot: Entity,
    /// What to do.
    pub call: C,
}

/// A running task, on an entity of its own. Add to it whatever the work needs.
///
/// The entity is despawned when the task stops, for any reason. Despawning it yourself fails the task.
///
/// ```
/// # use {bevy_ecs::prelude::*, botchart::typed::Calls, botchart_bevy::Task};
/// #[derive(Calls)]
/// struct Reload;
///
/// #[derive(Component)]
/// struct Ammo(u32);
///
/// fn reload(tasks: Query<&mut Task<Reload>>, mut bots: Query<&mut Ammo>) {
///     for mut task in tasks {
///         let Ok(mut ammo) = bots.get_mut(task.bot) else { continue };
///         ammo.0 += 1;
///         if ammo.0 >= 12 {
///             task.succeed();
///         }
///     }
/// }
/// ```
#[derive(Component, Debug)]
pub struct Task<C: Send + Sync + 'static> {
    /// The entity with the [`Brain`](crate::Brain).
    pub bot: Entity,
    /// What to do.
    pub call: C,
    status: Status,
}

/// The entities of a bot's running tasks. The bot has it while there are any; list them with [`RelationshipTarget::iter`].
#[derive(Component, Debug)]
#[relationship_target(relationship = TaskOf, linked_spawn)]
pub struct Tasks(Vec<Entity>);

/// It is public only because [`Tasks`] names it.
#[derive(Component)]
#[relationship(relationship_target = Tasks)]
#[allow(unreachable_pub)]
pub struct TaskOf(Entity);

impl<C: Send + Sync> Task<C> {
    /// Tells the bot that the work is done.
    pub fn succeed(&mut self) {
        self.status = Status::Success;
    }

    /// Tells the bot that the work cannot be done.
    pub fn fail(&mut self) {
        self.status = Status::Failure;
    }
}

/// The entity of each running task, and the spawns and despawns that are still to be made.
#[derive(Resource, Default)]
pub(crate) struct Errands {
    entities: HashMap<TaskId, Entity>,
    queue: CommandQueue,
}

impl Errands {
    pub(crate) fn run(world: &mut World) {
        let mut queue = std::mem::take(&mut world.resource_mut::<Errands>().queue);
        queue.apply(world);
    }
}

pub(crate) fn act<C: Send + Sync + 'static>(world: &mut World, bot: botchart::Who, call: C) {
    world.write_message(Action { bot: entity_of(bot), call });
}

pub(crate) struct AsEntity;

impl<C: Send + Sync + 'static> botchart::Task<World, C> for AsEntity {
    fn start(&self, world: &mut World, id: TaskId, call: C) {
        world.resource_mut::<Errands>().queue.push(move |world: &mut World| {
            let bot = entity_of(id.bot);
            if world.get_entity(bot).is_ok() {
                let task = Task { bot, call, status: Status::Running };
                let entity = world.spawn((task, TaskOf(bot))).id();
                world.resource_mut::<Errands>().entities.insert(id, entity);
            }
        });
    }

    fn tick(&self, world: &mut World, id: TaskId, _: C, _: f32) -> Status {
        let Some(&entity) = world.resource::<Errands>().entities.get(&id) else {
            return Status::Running;
        };
        world.get::<Task<C>>(entity).map_or(Status::Failure, |task| task.status)
    }

    fn stop(&self, world: &mut World, id: TaskId, _: Status) {
        let mut errands = world.resource_mut::<Errands>();
        errands.queue.push(move |world: &mut World| {
            if let Some(entity) = world.resource_mut::<Errands>().entities.remove(&id) {
                world.try_despawn(entity).ok();
            }
        });
    }
}
