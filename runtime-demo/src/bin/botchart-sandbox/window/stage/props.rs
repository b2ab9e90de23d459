//! Pickups, flags, goals and waypoints.

use botchart_sandbox::{Block, Item};
use egui::Color32;
use glam::{Affine3A, Quat, Vec3, vec3};

use super::View;
use crate::render::{Scene, Shape};

pub(super) fn add(scene: &mut Scene, view: &View) {
    pickups(scene, view);
    for flag in view.world.flags() {
        let colour = view.team_colour(flag.team);
        let carrier = flag.carrier.and_then(|id| view.world.character(id));
        let foot = carrier.map_or(flag.position, |carrier| view.feet(carrier) + Vec3::Y * 0.8);
        scene.marks.ring(flag.home, 1.8, 0.3, colour);
        scene.place(
            Shape::Cylinder,
            foot + Vec3::Y * 1.6,
            vec3(0.12, 3.2, 0.12),
            Color32::WHITE,
            0.2,
        );
        let wind = Quat::from_rotation_y(0.8 + (view.seconds() * 3.0).sin() * 0.25);
        let centre = foot + wind * vec3(0.75, 2.7, 0.0);
        scene.add(
            Shape::Cube,
            Affine3A::from_scale_rotation_translation(vec3(1.5, 1.0, 0.08), wind, centre),
            colour,
            0.6,
        );
    }
    for (index, team) in view.world.teams().iter().enumerate() {
        if let Some(goal) = team.goal {
            scene.marks.ring(goal, 2.0, 0.3, view.team_colour(index));
            scene.marks.ring(goal, 1.5, 1.5, view.team_colour(index).gamma_multiply(0.3));
        }
    }
    for route in view.world.scenario().spec().routes.values() {
        route.iter().for_each(|&waypoint| {
            scene.marks.ring(waypoint, 0.45, 0.12, Color32::from_white_alpha(110))
        });
    }
}

fn pickups(scene: &mut Scene, view: &View) {
    let spin = Quat::from_rotation_y(view.seconds() * 1.5);
    for pickup in view.world.pickups() {
        let (colour, sizes): (_, &[Vec3]) = match pickup.item {
            Item::Health => {
                (Color32::from_rgb(90, 230, 130), &[vec3(0.8, 0.26, 0.25), vec3(0.26, 0.8, 0.26)])
            }
            Item::Armour => (Color32::from_rgb(110, 210, 240), &[vec3(0.6, 0.7, 0.2)]),
            Item::Weapon(_) => {
                (Color32::from_rgb(255, 214, 110), &[vec3(1.0, 0.18, 0.14), vec3(0.18, 0.42, 0.13)])
            }
        };
        scene.marks.ring(pickup.position, 0.65, 0.1, colour.gamma_multiply(0.7));
        for &size in sizes {
            let transform = Affine3A::from_scale_rotation_translation(
                size,
                spin,
                pickup.position + Vec3::Y * 0.6,
            );
            scene.add(Shape::Cube, transform, colour, 0.5);
        }
    }
}

/// What turns the unit cube into a block.
pub(in crate::window) fn block_transform(block: &Block) -> Affine3A {
    let turn = Quat::from_rotation_y(-block.turn.to_radians());
    Affine3A::from_scale_rotation_translation(
        block.size,
        turn,
        block.at + Vec3::Y * block.size.y / 2.0,
    )
}
