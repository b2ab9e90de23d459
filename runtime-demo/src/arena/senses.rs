//! Sight, hearing, memory, and the search for cover.

use std::cell::Cell;

use botchart::Text;
use glam::Vec3;
use parry3d::query::Ray;
use serde::Serialize;

use super::character::heading;
use super::crowding::Side;
use super::{Arena, Character, CharacterId, Notice};

/// The distance to nobody.
pub(crate) const FAR: f32 = 1000.0;
/// The noise that carries exactly as far as a listener's hearing range.
pub(super) const LOUD: f32 = 500.0;
/// Characters take turns to look and listen, each once in this many steps.
const LOOK_EVERY: u64 = 4;
/// How many hidden enemies one look goes past before it gives up, which keeps a battle's cost linear.
const MOST_GLANCES: u32 = 8;
/// Another enemy takes the place of the one in view only when it is this much nearer.
const LOYALTY: f32 = 0.7;
/// How near to a hiding place its cover must be.
const COVER_REACH: f32 = 2.0;

/// What a character has noticed. Who is in view is its `target`.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Perception {
    /// Where and when an enemy was last in view.
    pub(crate) last_seen: Option<(Vec3, u64)>,
    pub(crate) heard: Option<CharacterId>,
    /// Where the last noise came from.
    pub(crate) last_heard: Option<Vec3>,
    /// Seen or not.
    pub(crate) nearest_enemy: Option<CharacterId>,
    pub(crate) nearest_ally: Option<CharacterId>,
    pub(crate) weapon_underfoot: Text,
}

impl Arena {
    pub(crate) fn sense(&mut self) {
        self.feel_for_weapons();
        for index in 0..self.characters.len() {
            let me = &self.characters[index];
            if me.is_present() && (self.tick + u64::from(me.id.0)).is_multiple_of(LOOK_EVERY) {
                self.look_and_listen(index);
            }
            let me = &self.characters[index];
            let target = me.target.and_then(|id| self.living(id.entity())).filter(|_| me.alive());
            let target = target.map(|target| (target.id, target.position));
            let me = &mut self.characters[index];
            me.target = target.map(|(id, _)| id);
            me.perception.last_seen =
                target.map(|(_, place)| (place, self.tick)).or(me.perception.last_seen);
        }
    }

    fn look_and_listen(&mut self, index: usize) {
        let me = &self.characters[index];
        let id = |character: &Character| character.id;
        let nearest = |side| self.nearest(me, side, f32::MAX, &Cell::new(1), |_| true);
        let (seen, heard) = (self.look(me).map(id), self.listen(me));
        let perception = Perception {
            heard: heard.map(id),
            last_heard: heard.map(|heard| heard.position).or(me.perception.last_heard),
            nearest_enemy: nearest(Side::Against(me.team)).map(id),
            nearest_ally: nearest(Side::Of(me.team)).map(id),
            ..me.perception
        };
        if let Some(enemy) = seen.filter(|_| seen != me.target) {
            self.notices.push((me.id, Notice::NewEnemy { enemy }));
        }
        let me = &mut self.characters[index];
        (me.target, me.perception) = (seen, perception);
    }

    fn look(&self, me: &Character) -> Option<&Character> {
        let is_in_cone = cone(me);
        let glances = Cell::new(MOST_GLANCES);
        let in_view = |other: &Character| {
            if !is_in_cone(other) {
                return false;
            }
            glances.set(glances.get().saturating_sub(1));
            self.has_clear_line(me, other)
        };
        let distance = |other: &Character| other.position.distance(me.position);
        let known = me.target.and_then(|id| self.living(id.entity()));
        let known = known.filter(|known| distance(known) < me.sight_range && in_view(known));
        let reach = known.map_or(me.sight_range, |known| distance(known) * LOYALTY);
        self.nearest(me, Side::Against(me.team), reach, &glances, in_view).or(known)
    }

    /// Whether the other is within this one's range and cone of sight, with nothing in the way.
    pub(crate) fn sees(&self, me: &Character, other: &Character) -> bool {
        other.position.distance(me.position) < me.sight_range
            && cone(me)(other)
            && self.has_clear_line(me, other)
    }

    /// Whether no wall hides one who stands at `to` from one who stands at `from`.
    pub(crate) fn in_sight(&self, from: Vec3, to: Vec3) -> bool {
        let (eye, chest) = (Vec3::Y * Character::STANDING_EYE, Vec3::Y * Character::STANDING_CHEST);
        !self.level.blocks(from + eye, to + chest)
    }

    /// Noise goes through walls.
    fn listen(&self, me: &Character) -> Option<&Character> {
        let (enemies, carry) = (Side::Against(me.team), me.settings.hearing_range / LOUD);
        let is_audible =
            |other: &Character| other.position.distance(me.position) < other.noise * carry;
        self.nearest(me, enemies, self.loudest(enemies) * carry, &Cell::new(1), is_audible)
    }

    /// Whether neither a wall nor a teammate stands between this one's eye and the other's chest.
    pub(crate) fn has_clear_line(&self, me: &Character, other: &Character) -> bool {
        let (direction, distance) = (other.chest() - me.eye()).normalize_and_length();
        let teammate =
            self.first_body(Ray::new(me.eye(), direction), distance, Side::Of(me.team), me.id);
        teammate.is_none_or(|(_, teammate)| teammate.id == other.id)
            && !self.level.blocks(me.eye(), other.chest())
    }

    /// Whether something close by stops every shot from `threat` at a body that crouches at `place`.
    pub(crate) fn is_covered(&self, place: Vec3, threat: Vec3) -> bool {
        let muzzle = threat + Vec3::Y * 1.65;
        let (top, side) =
            (Character::CROUCHED_HEIGHT, heading(place, threat).cross(Vec3::Y) * Character::RADIUS);
        let shoulder = Vec3::Y * (top - Character::RADIUS);
        [Vec3::Y * top, shoulder + side, shoulder - side].into_iter().all(|part| {
            let (direction, distance) = (muzzle - place - part).normalize_and_length();
            self.level.cast(place + part, direction, distance.min(COVER_REACH)).is_some()
        })
    }

    /// The nearest place within reach that is covered, that this one can walk to, and that no teammate is after.
    pub(crate) fn find_cover(&self, me: &Character, threat: Vec3, within: f32) -> Option<Vec3> {
        let is_taken = self.teammates_places(me, within);
        let mut places = self.hiding_places_near(me, within).map(|(place, _)| place);
        places.find(|&place| !is_taken(place) && self.is_covered(self.level.ground(place), threat))
    }
}

/// Tells whether another is within the angle of this one's sight.
fn cone(me: &Character) -> impl Fn(&Character) -> bool {
    let ahead = heading(Vec3::ZERO, me.facing);
    let widest = libm::cosf((me.sight_angle / 2.0).to_radians()) - 1e-4;
    move |other| heading(me.position, other.position).dot(ahead) >= widest
}
