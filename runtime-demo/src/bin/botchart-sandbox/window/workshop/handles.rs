//! The places in a draft's level that the mouse can take hold of, and what dragging each does.

use botchart_sandbox::{Block, Body};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use serde_json::{Value, json};

use super::terrain::Terrain;
use crate::draft::{Draft, Item, Part, number, place};

/// Places snap to this many metres, and angles to this many degrees.
const GRID: f32 = 0.5;
const NOTCH: f32 = 15.0;
const THINNEST: f32 = 0.25;
/// A larger group shows only so many of its members.
const MOST_MEMBERS: u32 = 400;
const CORNERS: [Vec3; 4] =
    [vec3(1.0, 0.0, 1.0), vec3(1.0, 0.0, -1.0), vec3(-1.0, 0.0, -1.0), vec3(-1.0, 0.0, 1.0)];

#[derive(Clone, Copy, Debug)]
pub(super) struct Handle {
    pub(super) item: Item,
    pub(super) kind: Kind,
    pub(super) at: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// Moves the place under this key, along the ground if it stood there.
    Stand(&'static str),
    Waypoint(usize),
    /// Makes a waypoint before this one.
    Between(usize),
    /// Moves a block or a ramp, level.
    Slide,
    /// Moves this end of a ramp, level.
    End(&'static str),
    /// Sizes a block or the floor. It has the signs of its x and z.
    Corner(Vec3),
    /// Sets the angle under this key.
    Turn(&'static str),
}

/// Of the things that are small, and are picked by being near the mouse.
pub(super) fn markers(draft: &Draft) -> Vec<Handle> {
    let (spec, mut handles) = (draft.spec(), Vec::new());
    let mut add =
        |part, index, kind, at| handles.push(Handle { item: Item { part, index }, kind, at });
    for (index, spawn) in spec.spawns.iter().enumerate() {
        let count = if spawn.body == Body::None { 1 } else { spawn.count.clamp(1, MOST_MEMBERS) };
        (0..count)
            .for_each(|member| add(Part::Spawn, index, Kind::Stand("at"), spawn.place(member)));
    }
    for (index, pickup) in spec.pickups.iter().enumerate() {
        add(Part::Pickup, index, Kind::Stand("at"), pickup.at);
    }
    for (index, team) in spec.teams.iter().enumerate() {
        for (key, at) in [("flag", team.flag), ("goal", team.goal)] {
            at.inspect(|&at| add(Part::Team, index, Kind::Stand(key), at));
        }
    }
    for route in Part::Route.items(draft.value()) {
        for (number, &at) in waypoints(draft, route).iter().enumerate() {
            add(Part::Route, route.index, Kind::Waypoint(number), at);
        }
    }
    handles
}

pub(super) fn waypoints(draft: &Draft, route: Item) -> &[Vec3] {
    route
        .name(draft.value())
        .and_then(|name| draft.spec().routes.get(name))
        .map_or(&[], Vec::as_slice)
}

/// The dots that only the selected thing has.
pub(super) fn of_selection(draft: &Draft) -> Vec<Handle> {
    let (spec, item) = (draft.spec(), draft.selection());
    let of_block = |block: &Block| {
        let top = |offset: Vec3| block.at + turn(block.turn) * offset + Vec3::Y * block.size.y;
        let corners = CORNERS.map(|signs| (Kind::Corner(signs), top(signs * block.size / 2.0)));
        [&corners[..], &[(Kind::Turn("turn"), top(Vec3::X * (block.size.x / 2.0 + 1.5)))]].concat()
    };
    let dots = match item.part {
        Part::Block => of_block(&spec.level.blocks[item.index]),
        Part::Cover => of_block(&spec.cover[item.index]),
        Part::Ramp => {
            let ramp = spec.level.ramps[item.index];
            vec![(Kind::End("from"), ramp.from), (Kind::End("to"), ramp.to)]
        }
        Part::Spawn => {
            let spawn = &spec.spawns[item.index];
            vec![(Kind::Turn("facing"), spawn.at + spawn.heading() * 3.0)]
        }
        Part::Route => {
            let legs = waypoints(draft, item).windows(2).zip(1..);
            legs.map(|(leg, next)| (Kind::Between(next), leg[0].midpoint(leg[1]))).collect()
        }
        Part::Level => {
            let corners =
                |[x, z]: [f32; 2]| CORNERS.map(|it| (Kind::Corner(it), it * vec3(x, 0.0, z) / 2.0));
            spec.level.floor.into_iter().flat_map(corners).collect()
        }
        _ => Vec::new(),
    };
    dots.into_iter().map(|(kind, at)| Handle { item, kind, at }).collect()
}

fn turn(degrees: f32) -> Quat {
    Quat::from_rotation_y(-degrees.to_radians())
}

/// On the grid in x and z, unless it `is_free`.
pub(super) fn snap(place: Vec3, is_free: bool) -> Vec3 {
    if is_free { place } else { ((place / GRID).round() * GRID).with_y(place.y) }
}

pub(super) fn read(place: &Value) -> Vec3 {
    serde_json::from_value(place.clone()).unwrap_or_default()
}

/// A handle that the mouse has moved.
pub(super) struct Pull<'a> {
    pub(super) handle: Handle,
    /// The thing as it was taken, and as it is now.
    pub(super) before: &'a Value,
    pub(super) now: &'a Value,
    /// How far, in x and z.
    pub(super) by: Vec3,
    pub(super) is_free: bool,
    pub(super) terrain: Terrain<'a>,
}

impl Pull<'_> {
    /// What the thing is to be.
    pub(super) fn result(&self) -> Value {
        let (mut thing, by) = (self.before.clone(), snap(self.by, self.is_free));
        match self.handle.kind {
            Kind::Stand(key) => thing[key] = self.walk(read(&thing[key]), self.now.get(key)),
            Kind::Waypoint(index) => {
                thing[index] = self.walk(read(&thing[index]), self.now.get(index))
            }
            Kind::Between(index) => {
                let at = self.terrain.settle(snap(self.handle.at + self.by, self.is_free));
                thing.as_array_mut().into_iter().for_each(|route| route.insert(index, place(at)));
            }
            Kind::End(key) => thing[key] = place(read(&thing[key]) + by),
            Kind::Slide => {
                for key in ["at", "from", "to"] {
                    thing.get_mut(key).into_iter().for_each(|at| *at = place(read(at) + by));
                }
            }
            Kind::Corner(_) if self.handle.item.part == Part::Level => {
                let size = ((self.handle.at + by).xz().abs() * 2.0).max(Vec2::splat(3.0));
                let size = place(size.extend(0.0));
                thing["floor"] = json!([size[0], size[1]]);
            }
            Kind::Corner(signs) => {
                // The opposite corner stays where it is.
                let Ok(block) = serde_json::from_value::<Block>(thing.clone()) else {
                    return thing;
                };
                let growth = snap(turn(block.turn).inverse() * self.by, self.is_free) * signs;
                let size = (block.size + growth).max(block.size.min(Vec3::splat(THINNEST)));
                thing["at"] =
                    place(block.at + turn(block.turn) * ((size - block.size) * signs / 2.0));
                thing["size"] = place(size);
            }
            Kind::Turn(key) => {
                let toward = self.handle.at + self.by - read(&thing["at"]);
                let notch = if self.is_free { 1.0 } else { NOTCH };
                let degrees = (toward.z.atan2(toward.x).to_degrees() / notch).round() * notch;
                thing[key] = number(degrees.into());
            }
        }
        thing
    }

    /// A place that was on the ground follows it from where it has got to. One in the air keeps its height.
    fn walk(&self, start: Vec3, now: Option<&Value>) -> Value {
        let (end, height) = (start + snap(self.by, self.is_free), now.map_or(start, read).y);
        let stands = self.terrain.settle(start).distance(start) < 0.2;
        place(if stands && end != start { self.terrain.settle(end.with_y(height)) } else { end })
    }
}

/// A block over the rectangle between two places, or a ramp from one to the other.
pub(super) fn stretched(part: Part, mut thing: Value, from: Vec3, to: Vec3) -> Value {
    if part == Part::Ramp {
        // Dragged over level ground it still rises.
        let is_level = (to.y - from.y).abs() < 0.1;
        let rise = if is_level { (from.distance(to) / 3.0).min(3.0) } else { 0.0 };
        (thing["from"], thing["to"]) = (place(from), place(to + Vec3::Y * rise));
    } else {
        let size = (to - from).abs().max(Vec3::splat(GRID)).with_y(read(&thing["size"]).y);
        (thing["at"], thing["size"]) = (place(from.midpoint(to).with_y(from.y)), place(size));
    }
    thing
}
