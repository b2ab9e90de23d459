//! The level: solid geometry and the navmesh baked from it.
#![allow(unused)]

use glam::Vec3;

/// What a triangle is part of, so that it can be coloured.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Surface {
    /// The scenario's floor.
    Floor,
    /// A block, or the floor's rim.
    Wall,
    /// A ramp.
    Ramp,
    /// The user's mesh.
    Mesh,
    /// The cover with this index.
    Cover(usize),
}

/// A solid triangle, counter-clockwise as seen from outside.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Triangle {
    /// Its corners.
    pub corners: [Vec3; 3],
    /// What it is part of.
    pub surface: Surface,
}

/// The solid geometry and its navmesh. Moving cover makes a new one, so `Arc::ptr_eq` tells when to draw it anew.
pub struct Level {
    triangles: Vec<Triangle>,
    cover: Vec<crate::spec::Block>,
    navmesh: Navmesh,
}

/// Where a walker can stand.
pub struct Navmesh;

impl Navmesh {
    /// Its triangles.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        std::iter::empty()
    }
}

impl Level {
    /// All solid triangles, those of the cover included.
    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    /// The boxes that can be moved.
    pub fn cover(&self) -> &[crate::spec::Block] {
        &self.cover
    }

    /// The places beside cover where a bot may hide.
    pub fn hiding_places(&self) -> &[Vec3] {
        &[]
    }

    /// The navmesh.
    pub fn navmesh(&self) -> &Navmesh {
        &self.navmesh
    }

    /// The least and the greatest corner.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        (Vec3::ZERO, Vec3::ZERO)
    }

    /// The distance to the first solid thing along a direction of length 1, and what that is.
    pub fn cast(&self, from: Vec3, direction: Vec3, reach: f32) -> Option<(f32, Surface)> {
        None
    }
}
