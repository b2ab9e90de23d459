//! The solid things of a draft, for rays to hit. It needs no navmesh, so it keeps up with a drag.

use botchart_sandbox::{Block, Level, ScenarioFile};
use glam::Vec3;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{Cuboid, Triangle};

use crate::draft::{Item, Part};
use crate::window::stage::block_transform;

/// What is dragged gets onto a ramp or a step this much higher, and not onto cover.
const STEP: f32 = 1.0;

#[derive(Clone, Copy)]
pub(super) struct Terrain<'a> {
    pub(super) spec: &'a ScenarioFile,
    /// The floor and the mesh.
    pub(super) ground: Option<&'a Level>,
}

impl<'a> Terrain<'a> {
    pub(super) fn blocks(self) -> impl Iterator<Item = (Item, &'a Block)> {
        let lists = [(Part::Block, &self.spec.level.blocks), (Part::Cover, &self.spec.cover)];
        lists.into_iter().flat_map(|(part, blocks)| {
            blocks.iter().enumerate().map(move |(index, block)| (Item { part, index }, block))
        })
    }

    /// The first place that a ray hits, and the block or ramp that it is on. Where there is nothing, the ground is at height 0.
    pub(super) fn cast(self, from: Vec3, direction: Vec3) -> Option<(Vec3, Option<Item>)> {
        let cube = Cuboid::new(Vec3::splat(0.5));
        let blocks = self.blocks().filter_map(|(item, block)| {
            let to_cube = block_transform(block).inverse();
            let ray =
                Ray::new(to_cube.transform_point3(from), to_cube.transform_vector3(direction));
            Some((cube.cast_local_ray(&ray, f32::MAX, true)?, Some(item)))
        });
        let ramps = self.spec.level.ramps.iter().enumerate().flat_map(|(index, ramp)| {
            ramp.triangles().into_iter().filter_map(move |face| {
                let ([a, b, c], ray) = (face.corners, Ray::new(from, direction));
                let distance = Triangle::new(a, b, c).cast_local_ray(&ray, f32::MAX, true)?;
                Some((distance, Some(Item { part: Part::Ramp, index })))
            })
        });
        let ground = self.ground.and_then(|level| level.cast_past_ceilings(from, direction));
        let ground = ground.map_or(-from.y / direction.y, |(distance, _)| distance);
        // At 0 the ray starts inside.
        let hits =
            blocks.chain(ramps).chain([(ground, None)]).filter(|hit| (1e-4..1e4).contains(&hit.0));
        let (distance, item) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((from + direction * distance, item))
    }

    /// The ground below a place, or a step above it.
    pub(super) fn settle(self, place: Vec3) -> Vec3 {
        self.cast(place + Vec3::Y * STEP, Vec3::NEG_Y).map_or(place, |(ground, _)| ground)
    }

    /// The least and the greatest corner.
    pub(super) fn bounds(self) -> (Vec3, Vec3) {
        let ground = self.ground.map(|level| <[Vec3; 2]>::from(level.bounds()));
        let blocks =
            self.blocks().flat_map(|(_, it)| [it.at - it.size / 2.0, it.at + it.size / 2.0]);
        let corners = ground.into_iter().flatten().chain(blocks);
        let least = Vec3::new(5.0, 0.0, 5.0);
        corners.fold((-least, least), |(low, high), corner| (low.min(corner), high.max(corner)))
    }
}
