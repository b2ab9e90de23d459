//! The soldier as a programmer would write it: two enums, a `match` for each, and timers that count ticks.

use crate::plain::PlainBot;
use crate::workload::{self, Inputs};

pub(crate) const COVER_TICKS: u8 = 8;
pub(crate) const RELOAD_TICKS: u8 = 12;

#[derive(Clone, Copy)]
enum Movement {
    Idle,
    Chase,
    Strafe,
    SeekCover,
    InCover,
}

#[derive(Clone, Copy, PartialEq)]
enum Combat {
    Idle,
    Shoot,
    Reload,
}

pub(crate) struct Soldier {
    inputs: Inputs,
    ammo: i32,
    speed: f32,
    movement: Movement,
    combat: Combat,
    cover_ticks: u8,
    reload_ticks: u8,
}

impl Default for Soldier {
    fn default() -> Soldier {
        Soldier {
            inputs: Inputs::default(),
            ammo: 30,
            speed: 0.0,
            movement: Movement::Idle,
            combat: Combat::Idle,
            cover_ticks: 0,
            reload_ticks: 0,
        }
    }
}

impl Soldier {
    fn go(&mut self, movement: Movement, speed: f32) {
        (self.movement, self.speed, self.cover_ticks) = (movement, speed, 0);
    }
}

impl PlainBot for Soldier {
    fn inputs(&mut self) -> &mut Inputs {
        &mut self.inputs
    }

    #[inline]
    fn tick(&mut self) {
        let Inputs { distance, health, visible, has_weapon, cover_near } = self.inputs;
        let engaged = visible && distance < 50.0 && health > 0.0;
        let threatened = health < 40.0 && cover_near;
        let empty = self.ammo <= 0;
        match self.movement {
            Movement::Idle if engaged => self.go(Movement::Chase, 5.0),
            Movement::Idle => {}
            _ if !engaged => self.go(Movement::Idle, 0.0),
            Movement::Chase if distance < 20.0 => self.go(Movement::Strafe, 3.0),
            Movement::Chase => {}
            _ if distance > 25.0 && !threatened => self.go(Movement::Chase, 5.0),
            Movement::Strafe if threatened || (empty && cover_near) => {
                self.go(Movement::SeekCover, 6.0)
            }
            Movement::SeekCover if !cover_near => self.go(Movement::Strafe, 3.0),
            Movement::SeekCover if self.cover_ticks + 1 == COVER_TICKS => {
                self.go(Movement::InCover, 0.0)
            }
            Movement::SeekCover => self.cover_ticks += 1,
            Movement::InCover if !threatened && !empty => self.go(Movement::Strafe, 3.0),
            Movement::Strafe | Movement::InCover => {}
        }
        match self.combat {
            _ if !(engaged && has_weapon) => self.combat = Combat::Idle,
            Combat::Idle => self.combat = Combat::Shoot,
            Combat::Shoot if empty => (self.combat, self.reload_ticks) = (Combat::Reload, 0),
            Combat::Shoot => {}
            Combat::Reload if self.reload_ticks + 1 == RELOAD_TICKS => {
                (self.combat, self.ammo) = (Combat::Shoot, 30)
            }
            Combat::Reload => self.reload_ticks += 1,
        }
        self.ammo -= i32::from(self.combat == Combat::Shoot);
    }

    fn fold(&self, checksum: u32) -> u32 {
        workload::fold(
            checksum,
            self.movement as u32 | (self.combat as u32) << 4,
            self.ammo,
            self.speed,
        )
    }
}
