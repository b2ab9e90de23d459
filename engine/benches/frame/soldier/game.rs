//! The game's side of the soldier, which both contenders share: its structs, its conditions and its tasks.

use std::sync::LazyLock;

use botchart::{Entity, Status, Text};

use crate::tape::{self, RATE, Sensed, drift, held};

static RIFLE: LazyLock<Text> = LazyLock::new(|| Text::new("rifle"));

#[derive(Clone, Copy)]
pub(super) struct Senses {
    pub health: f32,
    pub held_weapon: Text,
    pub ammo: i32,
    pub max_ammo: i32,
    pub reloading: bool,
    pub seen: Entity,
    pub seen_distance: f32,
    pub nearest_enemy: Entity,
    pub nearest_enemy_distance: f32,
    pub nearest_enemy_position: [f32; 3],
}

impl Sensed for Senses {
    const HIT_ODDS: Option<u32> = None;

    #[inline]
    fn at(slot: u32, now: u32) -> Senses {
        let (distance, stock) = (30.0 * drift(slot, 2, now, 256), drift(slot, 3, now, 256));
        let enemy = Entity::new((held(slot, 4, now, 512) & 15).into());
        let sees = held(slot, 5, now, 128) & 3 != 0;
        Senses {
            // Nobody dies, since the dead would stay in the crowd and cost nothing.
            health: 1.0 + 99.0 * stock,
            held_weapon: if held(slot, 6, now, 512) & 15 != 0 { *RIFLE } else { Text::default() },
            ammo: ((36.0 * stock) as i32 - 5).max(0),
            max_ammo: 30,
            reloading: stock < 0.2,
            seen: if sees { enemy } else { Entity::NONE },
            seen_distance: if sees { distance } else { 1000.0 },
            nearest_enemy: enemy,
            nearest_enemy_distance: distance,
            nearest_enemy_position: [0.6 * distance, 0.0, 0.8 * distance],
        }
    }
}

/// Its lists go by slot.
pub(super) struct World {
    pub now: u32,
    pub bodies: Vec<Body>,
    pub sneaking: Vec<bool>,
}

impl World {
    pub(super) fn new(slots: usize) -> World {
        let body = |slot| Body { seed: tape::hash(slot, 7, 0), ..Body::default() };
        World {
            now: 0,
            bodies: (0..slots as u32).map(body).collect(),
            sneaking: vec![false; slots],
        }
    }

    pub(super) fn checksum(&self) -> u32 {
        tape::fold(self.bodies.iter().zip(&self.sneaking).flat_map(|(body, &is_sneaking)| {
            [body.travelled.to_bits(), body.watched, body.effort, is_sneaking.into()]
        }))
    }
}

/// What tasks work on. Every tick of one leaves a mark, so the checksum shows a single frame in a wrong state.
#[derive(Default)]
pub(super) struct Body {
    seed: u32,
    /// When the legs' task began, and the arms'.
    set_out: u32,
    gripped: u32,
    travelled: f32,
    watched: u32,
    effort: u32,
}

impl Body {
    #[inline]
    pub(super) fn clear_shot(&self, target: Entity, now: u32) -> bool {
        self.seed.wrapping_add(now + number(target)) & 0x1c0 != 0
    }

    #[inline]
    pub(super) fn covered_from(&self, threat: [f32; 3], now: u32) -> bool {
        threat[0] > 3.0 && self.seed.wrapping_add(now) & 0x180 != 0
    }

    #[inline]
    pub(super) fn item_near(&self, item: Text, within: f32, now: u32) -> bool {
        item != Text::default() && ((self.seed.wrapping_add(now) & 127) as f32) < within
    }

    /// Starts `chase`, `take_cover`, `strafe` or `fetch`.
    #[inline]
    pub(super) fn set_out(&mut self, now: u32) {
        self.set_out = now;
    }

    /// Starts `shoot` or `reload`.
    #[inline]
    pub(super) fn grip(&mut self, now: u32) {
        self.gripped = now;
    }

    #[inline]
    pub(super) fn chase(&mut self, target: Entity, within: f32, now: u32) -> Status {
        self.travelled += within;
        status(self.has_died(target, now), now - self.set_out >= 4 * RATE)
    }

    #[inline]
    pub(super) fn watch(&mut self, target: Entity, now: u32) -> Status {
        self.watched += 1 + number(target);
        status(self.has_died(target, now), false)
    }

    #[inline]
    pub(super) fn take_cover(&mut self, threat: [f32; 3], within: f32, now: u32) -> Status {
        self.travelled += threat[0] - within;
        status((self.seed ^ self.set_out) & 32 == 0, now - self.set_out >= RATE / 2)
    }

    #[inline]
    pub(super) fn strafe(
        &mut self,
        centre: [f32; 3],
        degrees: f32,
        seconds: f32,
        now: u32,
    ) -> Status {
        self.travelled += centre[2] + degrees;
        status(false, (now - self.set_out) as f32 >= seconds * RATE as f32)
    }

    #[inline]
    pub(super) fn fetch(&mut self, item: Text, within: f32, now: u32) -> Status {
        self.travelled -= within;
        status(item == Text::default(), now - self.set_out >= 2 * RATE)
    }

    #[inline]
    pub(super) fn shoot(&mut self, target: Entity, now: u32) -> Status {
        self.effort += 1 + number(target);
        status(false, now - self.gripped >= 2 * RATE)
    }

    #[inline]
    pub(super) fn reload(&mut self, now: u32) -> Status {
        self.effort += 100;
        status(false, now - self.gripped >= RATE * 3 / 2)
    }

    #[inline]
    fn has_died(&self, target: Entity, now: u32) -> bool {
        self.seed.wrapping_add(now + number(target)) & 1023 == 0
    }
}

#[inline]
fn number(entity: Entity) -> u32 {
    entity.get().unwrap_or(0) as u32
}

#[inline]
fn status(has_failed: bool, is_done: bool) -> Status {
    match (has_failed, is_done) {
        (true, _) => Status::Failure,
        (false, true) => Status::Success,
        (false, false) => Status::Running,
    }
}
