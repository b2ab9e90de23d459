//! Characters, built from a few solids, and the rings that pick some of them out.

use std::f32::consts::FRAC_PI_2;

use botchart_sandbox::{Body, Character, DT, EffectKind};
use egui::Color32;
use glam::{Affine3A, Quat, Vec3, vec3};

use super::{FOUND, GHOST, View};
use crate::render::{Scene, Shape};

const GEAR: Color32 = Color32::from_rgb(48, 52, 60);
const SKIN: Color32 = Color32::from_rgb(232, 226, 214);
const SECONDS_TO_FALL: f32 = 0.3;
const SECONDS_OF_FLASH: f32 = 0.12;
/// Below this many points to the metre, limbs are too small to see.
const DETAIL_SCALE: f32 = 7.0;
/// The height, in metres, at which the parts of a walker are laid out.
const STANDING: f32 = 1.8;

pub(super) fn add(scene: &mut Scene, view: &View) {
    let fresh = view.world.effects().filter(|effect| view.age(effect.tick) < SECONDS_OF_FLASH);
    let hit = fresh.filter(|effect| effect.kind == EffectKind::Hit).map(|effect| effect.character);
    let hit: Vec<_> = hit.collect();
    for character in view.world.characters() {
        let tint = match character.died {
            Some(_) => Some((Color32::from_gray(60), 0.6)),
            None => hit.contains(&character.id).then_some((Color32::WHITE, 0.7)),
        };
        let paint = |colour: Color32| {
            tint.map_or(colour, |(tint, share)| colour.lerp_to_gamma(tint, share))
        };
        scene.reveals = view.world.level().is_roofed(character.position);
        Figure::new(scene, view, character, &paint).build();
        scene.reveals = false;
        let rings = [
            (view.watched == Some(character.id), 0.95, Color32::WHITE),
            (view.found.contains(&character.id), 1.2, FOUND),
            (view.parted == Some(character.id), 1.45, GHOST),
        ];
        for (_, radius, colour) in rings.into_iter().filter(|(shown, ..)| *shown) {
            scene.marks.ring(view.feet(character), radius, 0.17, colour);
        }
    }
    for old in view.ghost.iter().flat_map(|ghost| ghost.characters()) {
        let new = view.world.character(old.id);
        if new.is_some_and(|new| {
            new.position.distance(old.position) < 0.05 && new.alive() == old.alive()
        }) {
            continue;
        }
        let paint = |colour: Color32| colour.lerp_to_gamma(GHOST, 0.7).gamma_multiply(0.5);
        Figure::new(scene, view, old, &paint).build();
        if let Some(new) = new.filter(|new| [view.watched, view.parted].contains(&Some(new.id))) {
            scene.marks.line(view.feet(old), view.feet(new), 0.1, GHOST);
        }
    }
}

/// One character being put together. In its own space it stands at the origin and faces +X.
struct Figure<'a> {
    scene: &'a mut Scene,
    view: &'a View<'a>,
    character: &'a Character,
    paint: &'a dyn Fn(Color32) -> Color32,
    pose: Affine3A,
    team: Color32,
}

impl<'a> Figure<'a> {
    fn new(
        scene: &'a mut Scene,
        view: &'a View,
        character: &'a Character,
        paint: &'a dyn Fn(Color32) -> Color32,
    ) -> Self {
        let fallen = character.died.map_or(0.0, |tick| (view.age(tick) / SECONDS_TO_FALL).min(1.0));
        let turn = Quat::from_rotation_y(-character.facing.z.atan2(character.facing.x));
        let place = view.feet(character) + Vec3::Y * 0.2 * fallen;
        let pose = Affine3A::from_rotation_translation(
            turn * Quat::from_rotation_z(fallen * FRAC_PI_2),
            place,
        );
        Self { scene, view, character, paint, pose, team: view.team_colour(character.team) }
    }

    fn build(mut self) {
        match self.character.body {
            Body::Walker => self.walker(),
            Body::Flyer => self.flyer(),
            Body::Tower => self.tower(),
            Body::Giant => self.giant(),
            Body::None => self.banner(),
        }
        if let Some(glow) = self.glow() {
            let radius = if self.character.body == Body::Giant { 1.7 } else { 0.7 };
            let pulse = 1.0 + 0.08 * (self.view.seconds() * 6.0).sin();
            self.scene.marks.ring(self.view.feet(self.character), radius * pulse, 0.25, glow);
        }
    }

    fn glow(&self) -> Option<Color32> {
        let [red, green, blue] = self.character.glow.to_array().map(|part| (part * 255.0) as u8);
        Some(Color32::from_rgb(red, green, blue))
            .filter(|&glow| glow != Color32::BLACK && self.character.alive())
    }

    /// A walker drawn large, with armour that takes its glow.
    fn giant(&mut self) {
        let scale = self.character.height() / STANDING;
        self.pose *= Affine3A::from_scale(vec3(1.25, 1.0, 1.25) * scale);
        self.walker();
        let trim = self.glow().unwrap_or(GEAR);
        self.part(Shape::Ball, vec3(0.22, 1.15, 0.0), Vec3::splat(0.34), trim);
        self.part(Shape::Block, vec3(-0.32, 1.15, 0.0), vec3(0.26, 0.6, 0.56), GEAR);
        for side in [-1.0, 1.0] {
            self.part(Shape::Ball, vec3(0.0, 1.42, 0.5 * side), vec3(0.52, 0.4, 0.46), trim);
            let (tilt, root) = (Quat::from_rotation_x(0.5 * side), vec3(0.0, 1.8, 0.17 * side));
            let horn = Affine3A::from_rotation_translation(tilt, root);
            self.limb(horn, Shape::Cube, Vec3::Y * 0.16, vec3(0.09, 0.36, 0.09), trim);
        }
    }

    /// Stands for a director, so that it can be picked and watched.
    fn banner(&mut self) {
        self.part(Shape::Cylinder, Vec3::Y * STANDING / 2.0, vec3(0.08, STANDING, 0.08), SKIN);
        self.part(Shape::Ball, Vec3::Y * STANDING, Vec3::splat(0.5), self.team.gamma_multiply(0.6));
    }

    fn walker(&mut self) {
        let character = self.character;
        let crouches = character.alive() && character.sneaking;
        let height = if crouches { character.height() } else { STANDING };
        let sunk = Vec3::Y * (height - STANDING);
        self.part(Shape::Ball, vec3(0.02, 1.6, 0.0) + sunk, Vec3::splat(0.46), SKIN);
        self.weapon(vec3(0.25, 1.2, 0.22) + sunk);
        if self.view.lens.points_per_metre(character.position) < DETAIL_SCALE {
            return self.part(
                Shape::Cube,
                vec3(0.0, 0.7, 0.0) + sunk / 2.0,
                vec3(0.55, 1.4, 0.8) + sunk,
                self.team,
            );
        }
        self.part(Shape::Block, vec3(0.0, 1.05, 0.0) + sunk, vec3(0.5, 0.76, 0.8), self.team);
        self.part(Shape::Cube, vec3(0.0, 1.77, 0.0) + sunk, vec3(0.42, 0.14, 0.4), self.team);
        self.part(Shape::Cube, vec3(0.2, 1.62, 0.0) + sunk, vec3(0.14, 0.12, 0.32), GEAR);
        let speed = character.previous.distance(character.position) / DT;
        let swing =
            (self.view.seconds() * 11.0 + character.id.0 as f32).sin() * (speed * 0.2).min(0.7);
        let length = (0.74 + sunk.y).max(0.2);
        for side in [-1.0, 1.0] {
            let hip = Affine3A::from_rotation_translation(
                Quat::from_rotation_z(swing * side),
                vec3(0.0, length, 0.18 * side),
            );
            let colour = self.team.lerp_to_gamma(GEAR, 0.55);
            self.limb(
                hip,
                Shape::Cube,
                Vec3::NEG_Y * length / 2.0,
                vec3(0.26, length, 0.26),
                colour,
            );
        }
    }

    fn flyer(&mut self) {
        let middle = Vec3::Y * self.character.height() / 2.0;
        self.part(Shape::Ball, middle, vec3(1.0, 0.7, 0.7), self.team);
        self.part(Shape::Ball, middle + vec3(0.45, 0.08, 0.0), Vec3::splat(0.34), SKIN);
        let beat = (self.view.seconds() * 18.0 + self.character.id.0 as f32).sin() * 0.5;
        let (lift, span) = if self.character.airborne { (beat, 1.0) } else { (1.0, 0.55) };
        for side in [-1.0, 1.0] {
            let shoulder =
                Affine3A::from_rotation_translation(Quat::from_rotation_x(-lift * side), middle);
            let colour = self.team.lerp_to_gamma(Color32::WHITE, 0.35);
            self.limb(
                shoulder,
                Shape::Cube,
                Vec3::Z * (0.2 + span / 2.0) * side,
                vec3(0.55, 0.06, span),
                colour,
            );
        }
    }

    fn tower(&mut self) {
        let height = self.character.height();
        self.part(Shape::Cylinder, Vec3::Y * 0.2, vec3(1.5, 0.4, 1.5), GEAR);
        self.part(
            Shape::Cylinder,
            Vec3::Y * (height - 0.6) / 2.0,
            vec3(0.9, height - 0.6, 0.9),
            SKIN,
        );
        self.part(Shape::Block, Vec3::Y * (height - 0.35), vec3(1.3, 0.7, 1.3), self.team);
        self.weapon(vec3(0.6, height - 0.3, 0.0));
    }

    fn weapon(&mut self, grip: Vec3) {
        let spec = self.view.world.scenario().spec();
        let Some(weapon) = self.character.weapon().and_then(|name| spec.weapon(name)) else {
            return;
        };
        let pitch = if self.character.reloading() {
            1.1
        } else {
            self.character.facing.y.clamp(-1.0, 1.0).asin()
        };
        let (size, colour) = match weapon.speed > 0.0 {
            true => (vec3((weapon.range / 26.0).clamp(0.5, 1.2), 0.17, 0.13), GEAR),
            false => (vec3(0.45, 0.1, 0.04), Color32::WHITE),
        };
        let hand = Affine3A::from_rotation_translation(Quat::from_rotation_z(pitch), grip);
        self.limb(hand, Shape::Cube, Vec3::X * size.x * 0.4, size, colour);
    }

    fn part(&mut self, shape: Shape, centre: Vec3, size: Vec3, colour: Color32) {
        self.limb(Affine3A::IDENTITY, shape, centre, size, colour);
    }

    fn limb(&mut self, joint: Affine3A, shape: Shape, centre: Vec3, size: Vec3, colour: Color32) {
        let local = Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, centre);
        self.scene.add(shape, self.pose * joint * local, (self.paint)(colour), 0.15);
    }
}
