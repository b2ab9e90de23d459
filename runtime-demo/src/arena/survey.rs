//! What there is to choose from: characters, places and ways. The choice itself is a machine's.

use glam::Vec3;

use super::character::turned;
use super::crowding::Side;
use super::{Arena, Character, Course, FAR, Pickup};
use crate::level::place;

/// A list holds only the nearest, which keeps a large battle's cost linear.
const MOST_CHARACTERS: usize = 16;
const MOST_PLACES: usize = 32;
const MOST_IN_A_RING: i32 = 64;
/// Where the search for the nearest characters starts. It doubles until it has enough.
const FIRST_REACH: f32 = 8.0;
/// Metres between the points of a way at which its exposure is looked at.
const EXPOSURE_STEP: f32 = 1.0;

/// The nearest of some things, nearest first, each with its distance. Equals keep their order.
fn nearest<T>(things: impl Iterator<Item = (T, f32)>, within: f32, most: usize) -> Vec<(T, f32)> {
    let mut near: Vec<_> = things.filter(|&(_, distance)| distance <= within).collect();
    near.sort_by(|a, b| a.1.total_cmp(&b.1));
    near.truncate(most);
    near
}

impl Arena {
    pub(crate) fn characters_near(
        &self,
        me: &Character,
        side: Side,
        within: f32,
    ) -> Vec<(&Character, f32)> {
        if within.is_nan() || within < 0.0 {
            return Vec::new();
        }
        let within = within.min(FAR);
        let mut reach = if self.headcount(side) <= MOST_CHARACTERS { within } else { FIRST_REACH };
        loop {
            reach = reach.min(within);
            let mut ids = Vec::new();
            self.around(me, side, reach, |other| ids.push(other.id));
            ids.sort_unstable();
            let others = ids.into_iter().filter_map(|id| self.character(id));
            let others = others.map(|other| (other, other.position.distance(me.position)));
            let near = nearest(others, reach, MOST_CHARACTERS);
            if near.len() == MOST_CHARACTERS || reach >= within {
                return near;
            }
            reach *= 2.0;
        }
    }

    /// The places beside walls and cover that this one can walk to.
    pub(crate) fn hiding_places_near(
        &self,
        me: &Character,
        within: f32,
    ) -> impl Iterator<Item = (Vec3, f32)> {
        let places = self.level.hiding_places().iter().map(|&it| (it, it.distance(me.position)));
        let (navmesh, footing) = (self.level.navmesh(), me.footing);
        let places = nearest(places, within, usize::MAX).into_iter();
        places.filter(move |&(it, _)| navmesh.connects(footing, navmesh.nearest(it)))
    }

    /// The nearest of them, each with whether a teammate stands there or is on the way.
    pub(crate) fn cover_places(
        &self,
        me: &Character,
        within: f32,
    ) -> impl Iterator<Item = (Vec3, f32, bool)> {
        let is_taken = self.teammates_places(me, within);
        let places = self.hiding_places_near(me, within).take(MOST_PLACES);
        places.map(move |(place, distance)| (place, distance, is_taken(place)))
    }

    /// Tells whether a teammate has a place within reach, or is on the way to it.
    pub(super) fn teammates_places(
        &self,
        me: &Character,
        within: f32,
    ) -> impl Fn(Vec3) -> bool + use<> {
        let mut taken = Vec::new();
        self.around(me, Side::Of(me.team), 2.0 * within, |other| {
            taken.push(other.pilot.destination().unwrap_or(other.position));
        });
        move |place| taken.iter().any(|other| other.distance(place) <= 3.0 * Character::RADIUS)
    }

    pub(crate) fn pickups_near(&self, me: &Character, within: f32) -> Vec<(&Pickup, f32)> {
        let pickups = self.pickups().map(|it| (it, it.position.distance(me.position)));
        nearest(pickups, within, MOST_PLACES)
    }

    /// Evenly round a circle from +x, each moved to the nearest place that this one can walk to.
    pub(crate) fn ring(
        &self,
        me: &Character,
        centre: Vec3,
        radius: f32,
        count: i32,
    ) -> impl Iterator<Item = (i32, Vec3)> {
        let (count, footing) = (count.min(MOST_IN_A_RING), me.footing);
        (0..count).filter_map(move |index| {
            let offset = turned(Vec3::X, 360.0 * index as f32 / count as f32) * radius;
            Some((index, self.level.navmesh().nearest_from(footing, place(centre + offset)?).point))
        })
    }

    /// The stretches of the way that this one would go to a place.
    fn way(&self, me: &Character, goal: Vec3) -> Option<impl Iterator<Item = (Vec3, Vec3)>> {
        let corners = Course::corners(&self.level, me, goal)?.into_iter();
        Some(corners.scan(me.position, |from, to| Some((std::mem::replace(from, to), to))))
    }

    pub(crate) fn path_length(&self, me: &Character, goal: Vec3) -> Option<f32> {
        Some(self.way(me, goal)?.map(|(from, to)| from.distance(to)).sum())
    }

    /// The metres of the way to a place on which no wall hides this one from `threat`.
    pub(crate) fn exposure(&self, me: &Character, goal: Vec3, threat: Vec3) -> Option<f32> {
        let exposed = |(from, to): (Vec3, Vec3)| {
            let pieces = (from.distance(to) / EXPOSURE_STEP).ceil().max(1.0);
            let middles = (0..pieces as u32).map(|it| from.lerp(to, (it as f32 + 0.5) / pieces));
            let seen = middles.filter(|&middle| self.in_sight(threat, middle)).count();
            from.distance(to) * seen as f32 / pieces
        };
        Some(self.way(me, goal)?.map(exposed).sum())
    }
}
