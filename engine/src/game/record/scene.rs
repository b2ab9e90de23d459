//! What a game adds to a recording, so that people can find their way in it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::format::Op;
use crate::Entity;

/// Places are kept in whole parts of this size.
const GRAIN: f32 = 1.0 / 64.0;
/// Of names, of places and of figures.
const MOST: usize = 65_536;
const NAME_BYTES: usize = 100;

/// The names, places and figures at one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    names: BTreeMap<Entity, String>,
    places: BTreeMap<Entity, [i32; 3]>,
    figures: BTreeMap<String, Figure>,
    /// That of the last place, since a game mostly goes through its entities in order.
    last: Entity,
}

/// A simple shape in the game's world, such as a wall or a range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Figure {
    /// A straight line between two points.
    Line([f32; 3], [f32; 3]),
    /// A centre and a radius.
    Circle([f32; 3], f32),
    /// A box along the axes, by two opposite corners.
    Box([f32; 3], [f32; 3]),
}

impl Scene {
    /// What the game calls `entity`.
    pub fn name(&self, entity: Entity) -> Option<&str> {
        self.names.get(&entity).map(String::as_str)
    }

    /// All names.
    pub fn names(&self) -> impl Iterator<Item = (Entity, &str)> {
        self.names.iter().map(|(&entity, name)| (entity, name.as_str()))
    }

    /// Where each entity is, to a 64th of the game's unit.
    pub fn places(&self) -> impl Iterator<Item = (Entity, [f32; 3])> {
        self.places.iter().map(|(&entity, place)| (entity, place.map(|it| it as f32 * GRAIN)))
    }

    /// Each figure with its name.
    pub fn figures(&self) -> impl Iterator<Item = (&str, &Figure)> {
        self.figures.iter().map(|(name, figure)| (name.as_str(), figure))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty() && self.places.is_empty() && self.figures.is_empty()
    }

    /// Each of these gives the op that makes the change, unless there is none to make.
    pub(super) fn naming<'a>(&self, entity: Entity, name: &'a str) -> Option<Op<'a>> {
        let name = shortened(name);
        (self.name(entity) != Some(name)).then_some(Op::Name(entity, name))
    }

    pub(super) fn placing(&self, entity: Entity, place: [f32; 3]) -> Option<Op<'static>> {
        let (new, old) = (place.map(|it| (it / GRAIN).round() as i32), self.places.get(&entity));
        let steps =
            std::array::from_fn(|axis| new[axis].wrapping_sub(old.map_or(0, |old| old[axis])));
        (old != Some(&new)).then(|| Op::Place(entity.0.wrapping_sub(self.last.0) as i64, steps))
    }

    pub(super) fn forgetting(&self, entity: Entity) -> Option<Op<'static>> {
        (self.places.contains_key(&entity) || self.names.contains_key(&entity))
            .then_some(Op::Forget(entity))
    }

    pub(super) fn drawing<'a>(&self, name: &'a str, figure: Option<Figure>) -> Option<Op<'a>> {
        let name = shortened(name);
        (self.figures.get(name) != figure.as_ref()).then_some(Op::Draw(name, figure))
    }

    pub(crate) fn apply(&mut self, op: &Op) {
        match *op {
            Op::Name(entity, name)
                if self.names.len() < MOST || self.names.contains_key(&entity) =>
            {
                self.names.insert(entity, name.to_owned());
            }
            Op::Place(step, steps) => {
                self.last = Entity(self.last.0.wrapping_add(step as u64));
                if self.places.len() < MOST || self.places.contains_key(&self.last) {
                    let place = self.places.entry(self.last).or_default();
                    *place = std::array::from_fn(|axis| place[axis].wrapping_add(steps[axis]));
                }
            }
            Op::Forget(entity) => {
                self.names.remove(&entity);
                self.places.remove(&entity);
            }
            Op::Draw(name, Some(figure)) => {
                if let Some(known) = self.figures.get_mut(name) {
                    *known = figure;
                } else if self.figures.len() < MOST {
                    self.figures.insert(name.to_owned(), figure);
                }
            }
            Op::Draw(name, None) => drop(self.figures.remove(name)),
            _ => {}
        }
    }
}

fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(NAME_BYTES)]
}
