//! What the bots sense and plan, drawn on the ground.

use botchart_sandbox::Character;
use egui::Color32;
use glam::{Quat, Vec3};

use super::View;
use crate::arguments::Overlay;
use crate::render::{Marks, Scene};

/// With more living characters than this, only the watched one shows its senses.
const MOST_SHOWN: usize = 40;
const RAYS_OF_SIGHT: usize = 32;

pub(super) fn add(scene: &mut Scene, view: &View) {
    let marks = &mut scene.marks;
    if view.shows(Overlay::Navmesh) {
        navmesh(marks, view);
    }
    if view.shows(Overlay::Cover) {
        cover(marks, view);
    }
    let living = || view.world.characters().iter().filter(|character| character.is_present());
    let few = living().count() <= MOST_SHOWN;
    for character in living().filter(|character| few || view.watched == Some(character.id)) {
        let (feet, colour) = (view.feet(character), view.team_colour(character.team));
        if view.shows(Overlay::Sight) {
            sight(marks, view, character);
        }
        if view.shows(Overlay::Noise) && character.noise_radius() > 0.1 {
            marks.ring(
                feet,
                character.noise_radius(),
                0.12,
                Color32::from_rgb(255, 214, 110).gamma_multiply(0.6),
            );
        }
        if view.shows(Overlay::Paths) {
            character.path().iter().fold(feet, |from, &to| {
                marks.line(from, to, 0.14, colour.gamma_multiply(0.85));
                marks.ring(to, 0.2, 0.2, colour);
                to
            });
        }
    }
}

fn navmesh(marks: &mut Marks, view: &View) {
    let colour = Color32::from_rgb(60, 200, 230);
    for [a, b, c] in view.world.level().navmesh().triangles() {
        marks.polygon(&[a, b, c], colour.gamma_multiply(0.2));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            marks.line(from, to, 0.06, colour.gamma_multiply(0.5));
        }
    }
}

fn cover(marks: &mut Marks, view: &View) {
    let world = view.world;
    let enemy = view.watched.and_then(|id| world.character(world.character(id)?.target?));
    for &place in world.level().hiding_places() {
        let colour = match enemy.map(|enemy| world.is_covered(place, enemy.position)) {
            Some(true) => super::FOUND,
            Some(false) => Color32::from_rgb(255, 107, 102).gamma_multiply(0.6),
            None => Color32::from_white_alpha(150),
        };
        marks.ring(place, 0.2, 0.2, colour);
    }
}

fn sight(marks: &mut Marks, view: &View, character: &Character) {
    let (feet, colour) = (view.feet(character), view.team_colour(character.team));
    let ahead = character.facing.with_y(0.0).normalize_or(Vec3::X);
    let strength = if view.watched == Some(character.id) { 0.5 } else { 0.25 };
    let reach = |ray: usize| {
        let angle = (ray as f32 / RAYS_OF_SIGHT as f32 - 0.5) * character.sight_angle.to_radians();
        let direction = Quat::from_rotation_y(angle) * ahead;
        let wall = view.world.level().cast(character.eye(), direction, character.sight_range);
        let (low, high) = view.world.level().bounds();
        let end = feet + direction * wall.map_or(character.sight_range, |(distance, _)| distance);
        (end.clamp(low, high.with_y(f32::MAX)), colour.gamma_multiply(strength * 0.3))
    };
    for edge in (0..=RAYS_OF_SIGHT).map(reach).collect::<Vec<_>>().windows(2) {
        marks.triangle([(feet, colour.gamma_multiply(strength)), edge[0], edge[1]]);
    }
    if let Some(target) = character.target.and_then(|id| view.world.character(id)) {
        marks.line(feet, view.feet(target), 0.06, colour);
    }
}
