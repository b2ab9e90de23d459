//! Finds bodies by place, so that no character has to look at all the others.

use std::cell::Cell;
use std::sync::Arc;

use glam::Vec3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode};
use parry3d::query::{Ray, RayCast};

use super::{Arena, Character};

/// The most that a body moves in a step, so that the index holds throughout it.
const STRIDE: f32 = 0.45;

/// The living, team by team.
#[derive(Default)]
pub(super) struct Bodies(Vec<Squad>);

struct Squad {
    tree: Bvh,
    /// The index of each leaf's character.
    members: Vec<usize>,
    loudest: f32,
}

impl Bodies {
    pub(super) fn bytes(&self) -> usize {
        self.0
            .iter()
            .map(|squad| squad.tree.total_memory_size() + size_of_val(&squad.members[..]))
            .sum()
    }
}

/// Whose bodies a search is about.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Of(usize),
    Against(usize),
    Any,
}

impl Side {
    fn has(self, team: usize) -> bool {
        match self {
            Self::Of(own) => team == own,
            Self::Against(own) => team != own,
            Self::Any => true,
        }
    }
}

impl Arena {
    pub(crate) fn index_bodies(&mut self) {
        let squad = |team: usize| {
            let is_member = |&index: &usize| {
                self.characters[index].team == team && self.characters[index].is_present()
            };
            let members: Vec<_> = (0..self.characters.len()).filter(is_member).collect();
            let characters = || members.iter().map(|&index| &self.characters[index]);
            let bounds =
                characters().map(|character| character.capsule().local_aabb().loosened(STRIDE));
            Squad {
                tree: Bvh::from_iter(BvhBuildStrategy::Binned, bounds.enumerate()),
                loudest: characters().map(|character| character.noise).fold(0.0, f32::max),
                members,
            }
        };
        self.bodies = Arc::new(Bodies((0..self.teams.len()).map(squad).collect()));
    }

    fn squads(&self, side: Side) -> impl Iterator<Item = &Squad> {
        self.bodies
            .0
            .iter()
            .enumerate()
            .filter(move |(team, _)| side.has(*team))
            .map(|(_, squad)| squad)
    }

    fn member(&self, squad: &Squad, leaf: u32) -> Option<&Character> {
        Some(&self.characters[squad.members[leaf as usize]]).filter(|character| character.alive())
    }

    /// How many were alive when the step began.
    pub(crate) fn headcount(&self, side: Side) -> usize {
        self.squads(side).map(|squad| squad.members.len()).sum()
    }

    pub(super) fn loudest(&self, side: Side) -> f32 {
        self.squads(side).map(|squad| squad.loudest).fold(0.0, f32::max)
    }

    /// Visits the others whose bodies may come within `reach` of this one's feet.
    pub(super) fn around(
        &self,
        me: &Character,
        side: Side,
        reach: f32,
        mut visit: impl FnMut(&Character),
    ) {
        self.at(me.position, side, reach, |other| {
            if other.id != me.id {
                visit(other);
            }
        });
    }

    /// Visits those whose bodies may come within `reach` of a place.
    pub(super) fn at(
        &self,
        place: Vec3,
        side: Side,
        reach: f32,
        mut visit: impl FnMut(&Character),
    ) {
        let area = Aabb::from_half_extents(place, Vec3::splat(reach));
        for squad in self.squads(side) {
            squad
                .tree
                .intersect_aabb(&area)
                .filter_map(|leaf| self.member(squad, leaf))
                .for_each(&mut visit);
        }
    }

    /// The nearest other within `reach` that `suits`. The search gives up when `patience` is down to 0.
    pub(super) fn nearest(
        &self,
        me: &Character,
        side: Side,
        reach: f32,
        patience: &Cell<u32>,
        suits: impl Fn(&Character) -> bool,
    ) -> Option<&Character> {
        let to_box = |node: &BvhNode, _| match patience.get() {
            0 => f32::MAX,
            _ => me.position.distance(me.position.clamp(node.mins(), node.maxs())),
        };
        let mut best = (reach, None);
        for squad in self.squads(side) {
            let to_body = |leaf, nearest_yet: f32| {
                let other = self.member(squad, leaf).filter(|other| other.id != me.id)?;
                Some(other.position.distance(me.position))
                    .filter(|&distance| distance < nearest_yet && suits(other))
            };
            if let Some((leaf, distance)) = squad.tree.find_best(best.0, to_box, to_body) {
                best = (distance, self.member(squad, leaf));
            }
        }
        best.1
    }

    /// The first body but `except` along a direction of length 1, and the distance to it.
    pub(super) fn first_body(
        &self,
        ray: Ray,
        reach: f32,
        side: Side,
        except: super::CharacterId,
    ) -> Option<(f32, &Character)> {
        let hit = |squad: &Squad| {
            let meets = |leaf, reach| {
                let other = self.member(squad, leaf).filter(|other| other.id != except)?;
                other.capsule().cast_local_ray(&ray, reach, true)
            };
            let (leaf, distance) = squad.tree.cast_ray(&ray, reach, meets)?;
            Some((distance, self.member(squad, leaf)?))
        };
        self.squads(side).filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
