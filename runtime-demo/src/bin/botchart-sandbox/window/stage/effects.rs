//! Shots, hits and deaths.

use botchart_sandbox::{DT, EffectKind};
use egui::Color32;
use glam::Vec3;

use super::View;
use crate::render::{Scene, Shape};

const FIRE: Color32 = Color32::from_rgb(255, 214, 110);
const BLOOD: Color32 = Color32::from_rgb(255, 84, 70);

pub(super) fn add(scene: &mut Scene, view: &View) {
    for projectile in view.world.projectiles() {
        let head = projectile.position + projectile.velocity * DT * (view.blend - 1.0);
        let tail = head - projectile.velocity.clamp_length_max(40.0) * DT;
        scene.beam(tail, head, 0.11, view.team_colour(projectile.team).lerp_to_gamma(FIRE, 0.7));
    }
    for effect in view.world.effects() {
        // From 0 to 1 over the effect's life.
        let progress =
            |seconds: f32| Some(view.age(effect.tick) / seconds).filter(|&progress| progress < 1.0);
        let mut burst = |at: Vec3, size: f32, seconds: f32, colour: Color32| {
            if let Some(progress) = progress(seconds) {
                let size = Vec3::splat(size * (0.5 + progress / 2.0));
                scene.place(
                    Shape::Ball,
                    at,
                    size,
                    colour.gamma_multiply(0.9 - 0.7 * progress),
                    1.0,
                );
            }
        };
        match &effect.kind {
            EffectKind::Shot { direction } => burst(effect.at + *direction * 0.9, 0.7, 0.1, FIRE),
            EffectKind::Impact => burst(effect.at, 0.5, 0.25, Color32::from_gray(230)),
            EffectKind::Hit => burst(effect.at, 0.8, 0.2, BLOOD),
            EffectKind::Named(_) => {
                burst(effect.at + Vec3::Y * 0.6, 3.0, 0.5, FIRE.lerp_to_gamma(BLOOD, 0.4))
            }
            EffectKind::Stab { direction } if progress(0.15).is_some() => {
                scene.beam(effect.at, effect.at + *direction * 1.5, 0.12, Color32::WHITE);
            }
            EffectKind::Healed { from } => {
                burst(effect.at, 1.1, 0.3, super::FOUND);
                if progress(0.3).is_some() {
                    scene.beam(*from, effect.at, 0.1, super::FOUND);
                }
            }
            EffectKind::Death => {
                if let Some((progress, character)) =
                    progress(0.8).zip(view.world.character(effect.character))
                {
                    let colour = BLOOD.gamma_multiply(1.0 - progress);
                    scene.marks.ring(character.position, 0.6 + 1.8 * progress, 0.3, colour);
                }
            }
            EffectKind::Stab { .. } | EffectKind::Speech(_) => {}
        }
    }
}
