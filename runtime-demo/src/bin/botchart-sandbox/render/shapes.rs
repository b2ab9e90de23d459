//! The few meshes that everything that moves is built from. Each fills the cube from -0.5 to 0.5.

use std::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};
use egui::Color32;
use glam::{Vec3, vec3};

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    pub(super) position: Vec3,
    normal: Vec3,
    colour: [u8; 4],
}

impl Vertex {
    pub(super) fn new(position: Vec3, normal: Vec3, colour: Color32) -> Self {
        Self { position, normal, colour: colour.to_srgba_unmultiplied() }
    }

    pub(super) fn face(corners: [Vec3; 3], colour: Color32) -> [Self; 3] {
        let normal = normal(corners).unwrap_or(Vec3::Y);
        corners.map(|corner| Self::new(corner, normal, colour))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Cube,
    /// A cube with bevelled edges, which catch the light.
    Block,
    Ball,
    /// Stands along Y.
    Cylinder,
}

impl Shape {
    pub(super) const ALL: [Self; 4] = [Self::Cube, Self::Block, Self::Ball, Self::Cylinder];

    pub(super) fn vertices(self) -> Vec<Vertex> {
        // A square of circumradius √½, turned by an eighth, has sides of one.
        let corner = std::f32::consts::FRAC_1_SQRT_2;
        match self {
            Self::Cube => {
                flat(&lathe(&[(0.0, -0.5), (corner, -0.5), (corner, 0.5), (0.0, 0.5)], &circle(4)))
            }
            Self::Block => {
                let outline =
                    [(0.0, -0.5), (0.8, -0.5), (1.0, -0.38), (1.0, 0.38), (0.8, 0.5), (0.0, 0.5)];
                let half = [(0.5, 0.36), (0.36, 0.5), (-0.36, 0.5), (-0.5, 0.36)]
                    .map(|(x, z)| vec3(x, 0.0, z));
                flat(&lathe(&outline, &[half, half.map(|point| -point)].concat()))
            }
            Self::Ball => {
                let outline = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|i: f32| (i * PI / 5.0).sin_cos());
                let triangles =
                    lathe(&outline.map(|(sin, cos)| (sin.max(0.0) / 2.0, -cos / 2.0)), &circle(10));
                triangles
                    .into_iter()
                    .flatten()
                    .map(|at| Vertex::new(at, at.normalize(), WHITE))
                    .collect()
            }
            Self::Cylinder => {
                flat(&lathe(&[(0.0, -0.5), (0.5, -0.5), (0.5, 0.5), (0.0, 0.5)], &circle(12)))
            }
        }
    }
}

const WHITE: Color32 = Color32::WHITE;

fn circle(sides: usize) -> Vec<Vec3> {
    let point = |side| ((side as f32 + 0.5) * TAU / sides as f32).sin_cos();
    (0..sides).map(point).map(|(sin, cos)| vec3(cos, 0.0, sin)).collect()
}

/// Sweeps an outline of (scale, height) pairs, from the bottom up, around a ring.
fn lathe(outline: &[(f32, f32)], ring: &[Vec3]) -> Vec<[Vec3; 3]> {
    let mut triangles = Vec::new();
    for band in outline.windows(2) {
        for side in 0..ring.len() {
            let at = |level: usize, step: usize| {
                (ring[(side + step) % ring.len()] * band[level].0).with_y(band[level].1)
            };
            triangles.extend([[at(0, 0), at(1, 0), at(1, 1)], [at(0, 0), at(1, 1), at(0, 1)]]);
        }
    }
    triangles.retain(|&triangle| normal(triangle).is_some());
    triangles
}

fn flat(triangles: &[[Vec3; 3]]) -> Vec<Vertex> {
    triangles.iter().flat_map(|&triangle| Vertex::face(triangle, WHITE)).collect()
}

/// The side from which a triangle winds anticlockwise; none if it has no area.
pub(super) fn normal([a, b, c]: [Vec3; 3]) -> Option<Vec3> {
    let cross = (b - a).cross(c - a);
    (cross.length_squared() > 1e-12).then(|| cross.normalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_face_looks_outward() {
        for shape in Shape::ALL {
            for face in shape.vertices().chunks(3) {
                let corners = [0, 1, 2].map(|corner| face[corner].position);
                assert!(normal(corners).unwrap().dot(corners[0]) > 0.0, "{shape:?} {corners:?}");
            }
        }
    }
}
