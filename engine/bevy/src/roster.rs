//! Keeps the crowds in step with the assets, and their bots with the entities.

use std::collections::HashMap;

use bevy_asset::{AssetId, Assets};
use bevy_ecs::prelude::*;
use botchart::{Crowd, Problems, Spawn};

use crate::bots::{Group, Starter};
use crate::{Bots, Brain, MachineAsset, Target};

/// A machine has errors, or does not fit the game. Its bots keep the last good one, or wait for one.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Refused {
    /// The machine.
    pub asset: AssetId<MachineAsset>,
    /// What is wrong, and where.
    pub problems: Problems,
}

#[derive(Resource, Default)]
pub(crate) struct Roster {
    waiting: Vec<Entity>,
    leaving: Vec<Entity>,
    /// The last version of each asset that was tried, whether or not it was taken.
    tried: HashMap<AssetId<MachineAsset>, MachineAsset>,
}

pub(crate) fn arrive(event: On<Insert<Brain>>, mut roster: ResMut<Roster>) {
    roster.waiting.push(event.entity);
}

pub(crate) fn leave(event: On<Discard<Brain>>, mut roster: ResMut<Roster>) {
    roster.leaving.push(event.entity);
}

pub(crate) fn muster(world: &mut World) {
    Bots::scope(world, |world, bots| {
        world.resource_scope(|world, mut roster: Mut<Roster>| {
            roster.dismiss(world, bots);
            for index in 0..bots.groups.len() {
                roster.offer(world, bots, bots.groups[index].asset);
            }
            roster.enlist(world, bots);
        });
    });
}

impl Roster {
    fn dismiss(&mut self, world: &mut World, bots: &mut Bots) {
        for entity in self.leaving.drain(..) {
            if let Some((group, bot)) = bots.places.remove(&entity) {
                bots.groups[group].crowd.remove(world, bot).ok();
            }
        }
        bots.held.retain(|&entity, _| world.get::<Brain>(entity).is_some());
        let assets = world.resource::<Assets<MachineAsset>>();
        self.tried.retain(|&asset, _| assets.contains(asset));
        let is_spent = |group: &Group| group.crowd.is_empty() && !assets.contains(group.asset);
        while let Some(spent) = bots.groups.iter().position(is_spent) {
            bots.groups.remove(spent);
            bots.places.values_mut().for_each(|(group, _)| *group -= usize::from(*group > spent));
        }
    }

    /// Starts or reloads the crowd of an asset, if there is a version that was not yet tried.
    fn offer(&mut self, world: &mut World, bots: &mut Bots, asset: AssetId<MachineAsset>) {
        let loaded = world.resource::<Assets<MachineAsset>>().get(asset);
        let Some(saved) = loaded.filter(|_| loaded != self.tried.get(&asset)).cloned() else {
            return;
        };
        let outcome = saved.machine().map_err(Problems::clone).and_then(|machine| {
            bots.vocabulary.check(machine)?;
            if let Some(group) = bots.groups.iter_mut().find(|group| group.asset == asset) {
                group.crowd.reload(world, machine)?;
                group
                    .crowd
                    .losses()
                    .iter()
                    .for_each(|loss| log::info!("`{}`: {loss}", machine.name()));
                return Ok(());
            }
            let crowd = Crowd::new(machine, &bots.bindings, bots.seed)?;
            bots.groups.push(Group { asset, crowd });
            Ok(())
        });
        self.tried.insert(asset, saved);
        if let Err(problems) = outcome {
            log::error!("{problems}");
            world.write_message(Refused { asset, problems });
        }
    }

    fn enlist(&mut self, world: &mut World, bots: &mut Bots) {
        let mut starters: HashMap<usize, Vec<Starter>> = HashMap::new();
        for entity in std::mem::take(&mut self.waiting) {
            let brain = world.get::<Brain>(entity).filter(|_| !bots.places.contains_key(&entity));
            let Some(asset) = brain.map(|brain| brain.0.id()) else { continue };
            self.offer(world, bots, asset);
            let Some(group) = bots.groups.iter().position(|group| group.asset == asset) else {
                self.waiting.push(entity);
                continue;
            };
            let crowd = &mut bots.groups[group].crowd;
            let make = || bots.starters.iter().map(|make| make(crowd.machine())).collect();
            let spawn = Spawn::new().entity(Target::from(entity).in_machine());
            let starters = starters.entry(group).or_insert_with(make).iter();
            let spawn = starters.fold(spawn, |spawn, starter| starter(world.entity(entity), spawn));
            match crowd.spawn(world, &spawn) {
                Ok(bot) => drop(bots.places.insert(entity, (group, bot))),
                Err(error) => log::error!("{entity} cannot be a bot: {error}"),
            }
            for event in bots.held.remove(&entity).unwrap_or_default() {
                bots.send(entity, &event);
            }
        }
    }
}
