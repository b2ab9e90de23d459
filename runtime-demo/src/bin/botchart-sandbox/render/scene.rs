//! What one frame shows: fixed scenery, moving solids, and see-through marks.

use std::f32::consts::TAU;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use egui::Color32;
use glam::{Affine3A, Quat, Vec3, vec3};

use super::shapes::{Shape, Vertex, normal};

/// The triangles of a level. They are uploaded once, and again only when the `Arc` holding them changes.
pub(crate) struct Scenery {
    pub(super) vertices: Vec<Vertex>,
    /// How many of the first vertices cast shadows. The ground casts none, and would be most of the work.
    pub(super) casters: u32,
    /// Where the ceilings begin, which are drawn only from the front.
    pub(super) ceilings: u32,
    pub(crate) low: Vec3,
    pub(crate) high: Vec3,
}

impl Scenery {
    pub(crate) fn new(
        triangles: Vec<([Vec3; 3], Color32)>,
        ceilings: Vec<([Vec3; 3], Color32)>,
    ) -> Self {
        let corners = || triangles.iter().chain(&ceilings).flat_map(|(corners, _)| *corners);
        let low = corners().reduce(Vec3::min).unwrap_or(Vec3::NEG_ONE);
        let high = corners().reduce(Vec3::max).unwrap_or(Vec3::ONE);
        let floors = triangles
            .iter()
            .filter(|(corners, _)| normal(*corners).is_some_and(|normal| normal.y > 0.7));
        let ground =
            floors.flat_map(|(corners, _)| corners).map(|corner| corner.y).fold(high.y, f32::min);
        let (above, below): (Vec<_>, Vec<_>) = triangles
            .into_iter()
            .partition(|(corners, _)| corners.iter().any(|corner| corner.y > ground + 0.01));
        let [casters, before_ceilings] =
            [above.len(), above.len() + below.len()].map(|faces| 3 * faces as u32);
        let faces = [above, below, ceilings].into_iter().flatten();
        let vertices = faces.flat_map(|(corners, colour)| Vertex::face(corners, colour)).collect();
        Self { vertices, casters, ceilings: before_ceilings, low, high }
    }
}

pub(crate) struct Scene {
    pub(super) scenery: Arc<Scenery>,
    pub(super) solids: [Vec<Instance>; Shape::ALL.len()],
    pub(super) translucent: [Vec<Instance>; Shape::ALL.len()],
    /// Copies of the solids that show through the scenery.
    pub(super) revealed: [Vec<Instance>; Shape::ALL.len()],
    /// Whether the solids that are added now do so.
    pub(crate) reveals: bool,
    pub(crate) marks: Marks,
}

impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scenery, &other.scenery)
            && self.solids == other.solids
            && self.translucent == other.translucent
            && self.revealed == other.revealed
            && self.marks.vertices == other.marks.vertices
    }
}

impl Scene {
    pub(crate) fn new(scenery: Arc<Scenery>) -> Self {
        Self {
            scenery,
            solids: Default::default(),
            translucent: Default::default(),
            revealed: Default::default(),
            reveals: false,
            marks: Marks::default(),
        }
    }

    /// Adds a shape. `glow` runs from 0, lit by the sun, to 1, its own colour. Only opaque ones cast shadows.
    pub(crate) fn add(&mut self, shape: Shape, transform: Affine3A, colour: Color32, glow: f32) {
        let list = if colour.is_opaque() { &mut self.solids } else { &mut self.translucent };
        list[shape as usize].push(Instance::new(transform, colour, glow));
        if self.reveals && colour.is_opaque() {
            self.revealed[shape as usize].push(Instance::new(
                transform,
                colour.gamma_multiply(0.8),
                0.7,
            ));
        }
    }

    /// Adds a shape that is not turned.
    pub(crate) fn place(
        &mut self,
        shape: Shape,
        centre: Vec3,
        size: Vec3,
        colour: Color32,
        glow: f32,
    ) {
        self.add(
            shape,
            Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, centre),
            colour,
            glow,
        );
    }

    /// Adds a glowing rod between two points.
    pub(crate) fn beam(&mut self, from: Vec3, to: Vec3, width: f32, colour: Color32) {
        let Some(direction) = (to - from).try_normalize() else { return };
        let size = vec3(width, from.distance(to), width);
        let turn = Quat::from_rotation_arc(Vec3::Y, direction);
        self.add(
            Shape::Cube,
            Affine3A::from_scale_rotation_translation(size, turn, from.midpoint(to)),
            colour,
            1.0,
        );
    }
}

/// Flat, unlit, see-through triangles, drawn just over whatever they lie on.
#[derive(Default)]
pub(crate) struct Marks {
    pub(super) vertices: Vec<Vertex>,
}

impl Marks {
    pub(crate) fn triangle(&mut self, corners: [(Vec3, Color32); 3]) {
        self.vertices
            .extend(corners.map(|(at, colour)| Vertex::new(at + Vec3::Y * 0.04, Vec3::Y, colour)));
    }

    /// Fills a convex outline.
    pub(crate) fn polygon(&mut self, outline: &[Vec3], colour: Color32) {
        for edge in outline.windows(2).skip(1) {
            self.triangle([outline[0], edge[0], edge[1]].map(|corner| (corner, colour)));
        }
    }

    pub(crate) fn line(&mut self, from: Vec3, to: Vec3, width: f32, colour: Color32) {
        let side = (to - from).cross(Vec3::Y).normalize_or(Vec3::X) * width / 2.0;
        self.polygon(&[from - side, from + side, to + side, to - side], colour);
    }

    /// A band `width` wide inside a circle; a disc if that is the whole radius.
    pub(crate) fn ring(&mut self, centre: Vec3, radius: f32, width: f32, colour: Color32) {
        let sides = (radius * 24.0).clamp(12.0, 64.0) as usize;
        let inner = (radius - width).max(0.0);
        for side in 0..sides {
            let [a, b] = [side, side + 1]
                .map(|side| Quat::from_rotation_y(side as f32 * TAU / sides as f32) * Vec3::X);
            self.polygon(
                &[a * inner, a * radius, b * radius, b * inner].map(|offset| centre + offset),
                colour,
            );
        }
    }
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    columns: [f32; 12],
    colour: [u8; 4],
    glow: f32,
}

impl Instance {
    pub(super) fn new(transform: Affine3A, colour: Color32, glow: f32) -> Self {
        Self { columns: transform.to_cols_array(), colour: colour.to_srgba_unmultiplied(), glow }
    }
}
