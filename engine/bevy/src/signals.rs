//! Carries components and events to the bots, and their outputs back.

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use botchart::Machine;
use botchart::typed::{Events, Fields, Vars};

use crate::bots::{Bots, Starter};
use crate::brain::{Brain, Target};

/// How many events are kept for an entity whose machine is still loading.
const HELD_EVENTS: usize = 64;

/// An event for a bot. Write it as a message; the bot takes it on its next tick.
///
/// ```
/// # use {bevy_ecs::prelude::*, botchart::typed::Events, botchart_bevy::ToBot};
/// #[derive(Events)]
/// struct Hurt {
///     amount: f32,
/// }
///
/// fn hit(victim: Entity, attacker: Entity, events: &mut MessageWriter<ToBot<Hurt>>) {
///     events.write(ToBot::new(victim, Hurt { amount: 5.0 }).sent_by(attacker));
/// }
/// ```
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ToBot<E: Send + Sync + 'static> {
    /// The entity with the [`Brain`].
    pub bot: Entity,
    /// What has happened.
    pub event: E,
    /// What the bot reads as `event.sender`.
    pub sender: Target,
}

impl<E: Send + Sync> ToBot<E> {
    /// An event that nobody has sent.
    pub fn new(bot: Entity, event: E) -> ToBot<E> {
        ToBot { bot, event, sender: Target(None) }
    }

    /// Sets the sender.
    #[must_use]
    pub fn sent_by(self, sender: Entity) -> ToBot<E> {
        ToBot { sender: sender.into(), ..self }
    }
}

/// A component's fields in the machine of each group.
pub(crate) struct Ties<T>(Vec<(Machine, Option<Fields<T>>)>);

impl<T> Default for Ties<T> {
    fn default() -> Self {
        Ties(Vec::new())
    }
}

impl<T: Vars> Ties<T> {
    /// Tells whether any machine is new.
    fn refresh(&mut self, bots: &Bots) -> bool {
        let machines = bots.groups.iter().map(|group| group.crowd.machine());
        let is_stale = !machines.clone().eq(self.0.iter().map(|tie| &tie.0));
        if is_stale {
            let tie = |machine: &Machine| (machine.clone(), Fields::shared_with(machine).ok());
            self.0 = machines.map(tie).collect();
        }
        is_stale
    }
}

pub(crate) fn starter<T: Component + Vars>(machine: &Machine) -> Starter {
    let fields = Fields::<T>::shared_with(machine).ok();
    Box::new(move |entity, spawn| match fields.as_ref().zip(entity.get::<T>()) {
        Some((fields, component)) => fields.spawn(spawn, component),
        None => spawn,
    })
}

pub(crate) fn write<T: Component + Vars>(
    mut bots: ResMut<Bots>,
    mut ties: Local<Ties<T>>,
    components: Query<(Entity, Ref<T>), With<Brain>>,
) {
    let writes_all = ties.refresh(&bots);
    for (entity, component) in &components {
        if (writes_all || component.is_changed())
            && let Some(&(group, bot)) = bots.places.get(&entity)
            && let Some(fields) = &ties.0[group].1
            && let Err(error) = fields.write(&mut bots.groups[group].crowd, bot, &component)
        {
            log::error!("{entity}: {error}");
        }
    }
}

pub(crate) fn read<T: Component<Mutability = Mutable> + Vars>(
    bots: Res<Bots>,
    mut ties: Local<Ties<T>>,
    mut components: Query<(Entity, &mut T), With<Brain>>,
) {
    ties.refresh(&bots);
    for (entity, mut component) in &mut components {
        if let Some(&(group, bot)) = bots.places.get(&entity)
            && let Some(fields) = &ties.0[group].1
        {
            match fields.read(&bots.groups[group].crowd, bot, component.bypass_change_detection()) {
                Ok(true) => component.set_changed(),
                Ok(false) => {}
                Err(error) => log::error!("{entity}: {error}"),
            }
        }
    }
}

pub(crate) fn send<E: Events + Send + Sync>(
    mut bots: ResMut<Bots>,
    mut messages: MessageReader<ToBot<E>>,
) {
    for ToBot { bot, event, sender } in messages.read() {
        let event = event.to_event().sent_by(sender.in_machine());
        if bots.places.contains_key(bot) {
            bots.send(*bot, &event);
        } else if let held = bots.held.entry(*bot).or_default()
            && held.len() < HELD_EVENTS
        {
            held.push(event);
        }
    }
}
