//! What the bots sense and plan, drawn on the ground.

use botchart_sandbox::Character;
use egui::Color32;
use glam::{Quat, Vec3};

use super::View;
use crate::arguments::Overlay;
use crate::render::{Marks, Scene};

/// With more living characters than this, only those that the user asks about show their senses.
const MOST_SHOWN: usize = 40;
/// With more than this, the others show them in brief, since their cones and rings would cover each other.
const MOST_IN_FULL: usize = 3;
/// How far a brief cone reaches, in metres.
const BRIEF_SIGHT: f32 = 3.5;
const RAYS_OF_SIGHT: usize = 32;
const NOISE: Color32 = Color32::from_rgb(255, 214, 110);

pub(super) fn add(scene: &mut Scene, view: &View) {
    let marks = &mut scene.marks;
    if view.shows(Overlay::Navmesh) {
        navmesh(marks, view);
    }
    if view.shows(Overlay::Cover) {
        cover(marks, view);
    }
    let living = || view.world.characters().iter().filter(|character| character.is_present());
    let count = living().count();
    for character in living().filter(|it| count <= MOST_SHOWN || view.singles_out(it)) {
        let in_full =
            count <= MOST_IN_FULL || [view.watched, view.hovered].contains(&Some(character.id));
        if view.shows(Overlay::Sight) {
            sight(marks, view, character, in_full);
        }
        if view.shows(Overlay::Noise) && character.noise_radius() > 0.1 {
            noise(marks, view.feet(character), character.noise_radius(), in_full);
        }
        if view.shows(Overlay::Paths) {
            path(marks, view, character, in_full);
        }
    }
}

/// In brief it is one ripple for each 10 m that the noise carries, up to three.
fn noise(marks: &mut Marks, feet: Vec3, radius: f32, in_full: bool) {
    if in_full {
        return marks.ring(feet, radius, 0.15, NOISE.gamma_multiply(0.8));
    }
    for ripple in 0..(radius / 10.0).ceil().min(3.0) as u8 {
        marks.ring(feet, 1.0 + 0.3 * f32::from(ripple), 0.08, NOISE.gamma_multiply(0.7));
    }
}

fn path(marks: &mut Marks, view: &View, character: &Character, in_full: bool) {
    let colour = view.team_colour(character.team).lerp_to_gamma(Color32::WHITE, 0.3);
    let end = character.path().iter().fold(view.feet(character), |from, &to| {
        marks.line(from, to, if in_full { 0.22 } else { 0.09 }, colour);
        to
    });
    if !character.path().is_empty() {
        marks.ring(end, 0.3, 0.3, colour);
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

fn sight(marks: &mut Marks, view: &View, character: &Character, in_full: bool) {
    let (feet, colour) = (view.feet(character), view.team_colour(character.team));
    let ahead = character.facing.with_y(0.0).normalize_or(Vec3::X);
    let range =
        if in_full { character.sight_range } else { character.sight_range.min(BRIEF_SIGHT) };
    let reach = |ray: usize| {
        let angle = (ray as f32 / RAYS_OF_SIGHT as f32 - 0.5) * character.sight_angle.to_radians();
        let direction = Quat::from_rotation_y(angle) * ahead;
        let wall = view.world.level().cast(character.eye(), direction, range);
        let (low, high) = view.world.level().bounds();
        let end = feet + direction * wall.map_or(range, |(distance, _)| distance);
        end.clamp(low, high.with_y(f32::MAX))
    };
    let rim: Vec<_> = (0..=RAYS_OF_SIGHT).map(reach).collect();
    let far = colour.gamma_multiply(if in_full { 0.18 } else { 0.05 });
    for edge in rim.windows(2) {
        marks.triangle([(feet, colour.gamma_multiply(0.5)), (edge[0], far), (edge[1], far)]);
    }
    if in_full {
        let outline = [&[feet], &rim[..], &[feet]].concat();
        outline.windows(2).for_each(|edge| marks.line(edge[0], edge[1], 0.1, colour));
    }
    if let Some(target) = character.target.and_then(|id| view.world.character(id)) {
        let (width, strength) = if in_full { (0.14, 1.0) } else { (0.06, 0.6) };
        marks.line(feet, view.feet(target), width, colour.gamma_multiply(strength));
    }
}
