//! The triangles of the shapes that a scenario can place.

use glam::{Quat, Vec3};

use super::{Surface, Triangle};
use crate::spec::{Block, Ramp};

const RIM_HEIGHT: f32 = 1.0;
const THICKNESS: f32 = 0.5;

pub(super) fn floor([width, depth]: [f32; 2]) -> Vec<Triangle> {
    let slab =
        |x, y, z, size, surface| block(&Block { at: Vec3::new(x, y, z), size, turn: 0.0 }, surface);
    let mut triangles =
        slab(0.0, -THICKNESS, 0.0, Vec3::new(width, THICKNESS, depth), Surface::Floor);
    let height = RIM_HEIGHT + THICKNESS;
    for side in [-0.5, 0.5] {
        let along_z = Vec3::new(THICKNESS, height, depth);
        let along_x = Vec3::new(width + 2.0 * THICKNESS, height, THICKNESS);
        triangles.extend(slab(side * (width + THICKNESS), -THICKNESS, 0.0, along_z, Surface::Wall));
        triangles.extend(slab(0.0, -THICKNESS, side * (depth + THICKNESS), along_x, Surface::Wall));
    }
    triangles
}

pub(super) fn block(block: &Block, surface: Surface) -> Vec<Triangle> {
    let turn = Quat::from_rotation_y(-block.turn.to_radians());
    let corners = |y| {
        [(-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5)]
            .map(|(x, z)| block.at + turn * (Vec3::new(x, y, z) * block.size))
    };
    prism(corners(0.0), corners(1.0), surface)
}

impl Ramp {
    /// Its faces, as a level has them.
    pub fn triangles(&self) -> Vec<Triangle> {
        let side = (self.to - self.from).cross(Vec3::Y).normalize_or_zero() * self.width / 2.0;
        let top = [self.from - side, self.from + side, self.to + side, self.to - side];
        let base = self.from.y.min(self.to.y) - 0.05;
        prism(top.map(|corner| corner.with_y(base)), top, Surface::Ramp)
    }
}

/// Both rings run counter-clockwise as seen from above.
fn prism(bottom: [Vec3; 4], top: [Vec3; 4], surface: Surface) -> Vec<Triangle> {
    let sides =
        (0..4).map(|this| [bottom[this], bottom[(this + 1) % 4], top[(this + 1) % 4], top[this]]);
    [top, [bottom[3], bottom[2], bottom[1], bottom[0]]]
        .into_iter()
        .chain(sides)
        .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
        .map(|corners| Triangle { corners, surface })
        .collect()
}
