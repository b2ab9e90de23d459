//! Moves each body by its input, which is all that this code knows of who drives it.

use glam::{Vec3, Vec3Swizzles};

use super::character::{heading, turned};
use super::crowding::Side;
use super::{Arena, Character};
use crate::DT;
use crate::input::Input;
use crate::spec::Body;

const SNEAKING_PACE: f32 = 0.45;
const WADDLING_PACE: f32 = 0.5;
const TURN_DEGREES_A_SECOND: f32 = 600.0;
const SINKING_SPEED: f32 = 4.0;
/// The most that other bodies push one in a step.
const SHOVE: f32 = 0.1;
/// How far one body may press into another, which is what lets it push that one aside.
const SQUEEZE: f32 = 0.12;
/// How far above the level a flyer can rise.
const CEILING: f32 = 8.0;
const SNEAKING_NOISE: f32 = 10.0;
const RUNNING_NOISE: f32 = 150.0;

impl Character {
    pub(super) fn top_speed(&self) -> f32 {
        let pace = match self.body {
            Body::Walker if self.sneaking => SNEAKING_PACE,
            Body::Flyer if !self.airborne => WADDLING_PACE,
            Body::Tower => 0.0,
            _ => 1.0,
        };
        self.identity.build.speed * pace
    }

    fn turn(&mut self) {
        let (aim, ahead) = (self.input.aim(), heading(Vec3::ZERO, self.facing));
        let off =
            libm::atan2f(ahead.xz().perp_dot(aim.xz()), ahead.xz().dot(aim.xz())).to_degrees();
        let most = TURN_DEGREES_A_SECOND * DT;
        self.facing = turned(aim, off.clamp(-most, most) - off);
    }

    fn usual_noise(&self, now: u64) -> f32 {
        let steps = match (self.is_moving(), self.sneaking) {
            (false, _) => 0.0,
            (true, true) => SNEAKING_NOISE,
            (true, false) => RUNNING_NOISE,
        };
        steps + self.arms.noise(now)
    }
}

impl Arena {
    pub(crate) fn move_bodies(&mut self) {
        for index in 0..self.characters.len() {
            let me = &mut self.characters[index];
            me.previous = me.position;
            me.noise = 0.0;
            if me.body == Body::None {
                continue;
            }
            if me.alive() {
                me.sneaking = me.body == Body::Walker && me.input.holds(Input::SNEAK);
                me.noise = me.settings.loudness.unwrap_or_else(|| me.usual_noise(self.tick));
                me.turn();
            }
            me.airborne |= me.body == Body::Flyer && me.input.holds(Input::FLY);
            let me = &self.characters[index];
            let step = self.jostle(me, me.input.travel() * me.top_speed() * DT);
            if me.airborne {
                self.fly(index, step);
            } else if me.body != Body::Tower && step.xz() != glam::Vec2::ZERO {
                self.walk(index, step);
            }
        }
    }

    /// Cuts a step short where it would go into another body, and adds a push out of those that it overlaps.
    fn jostle(&self, me: &Character, mut step: Vec3) -> Vec3 {
        let mut shove = Vec3::ZERO;
        if me.alive() {
            self.around(me, Side::Any, Character::RADIUS + step.length(), |other| {
                let rise = other.position.y - me.position.y;
                if rise >= me.height() || -rise >= other.height() {
                    return;
                }
                let offset = (me.position - other.position).with_y(0.0);
                // Bodies on the very same spot must not all go one way.
                let away = offset
                    .try_normalize()
                    .unwrap_or_else(|| turned(Vec3::X, me.id.0 as f32 * 137.5));
                let overlap = 2.0 * Character::RADIUS - offset.length();
                if overlap > 0.01 {
                    shove += away * overlap / 2.0;
                }
                let room = (SQUEEZE - overlap).max(0.0);
                step += away * (-step.dot(away) - room).max(0.0);
            });
        }
        step + shove.clamp_length_max(SHOVE)
    }

    fn walk(&mut self, index: usize, step: Vec3) {
        let me = &mut self.characters[index];
        // The navmesh's outline is only within a cell of the truth, so the walls themselves have a say too.
        let waist = me.position + step.with_y(self.level.climb() + Character::RADIUS + 0.05);
        let step = step + self.level.push_out(waist, Character::RADIUS);
        me.footing = self.level.navmesh().slide(me.footing, step.xz());
        me.position = self.level.ground(me.footing.point);
    }

    fn fly(&mut self, index: usize, step: Vec3) {
        let me = &mut self.characters[index];
        let landing = self.level.ground(me.footing.point);
        let is_sinking = !me.input.holds(Input::FLY);
        let wanted = if is_sinking {
            me.position.move_towards(landing, SINKING_SPEED * DT)
        } else {
            me.position + step
        };
        if is_sinking && wanted.distance(landing) < Character::RADIUS {
            (me.position, me.airborne) = (landing, false);
            return;
        }
        let (least, greatest) = self.level.bounds();
        let mut centre =
            wanted.clamp(least, greatest + Vec3::Y * CEILING) + Vec3::Y * me.height() / 2.0;
        // One for each face of a corner.
        for _ in 0..3 {
            centre += self.level.push_out(centre, Character::RADIUS);
        }
        if !self.level.blocks(me.position + Vec3::Y * me.height() / 2.0, centre) {
            me.position = centre - Vec3::Y * me.height() / 2.0;
        }
        me.footing = self.level.navmesh().nearest(me.position);
    }

    /// Stands a character on the navmesh near a point.
    pub(super) fn put(&mut self, index: usize, near: Vec3) {
        let me = &mut self.characters[index];
        me.footing = self.level.navmesh().nearest(near);
        me.position = self.level.ground(me.footing.point);
        (me.previous, me.airborne, me.pilot.course) = (me.position, false, None);
    }
}
