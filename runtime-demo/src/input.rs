//! The controls of a character.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// What drives a character for one step. A player and a bot fill in the same one.
///
/// The default says that nobody is at the controls, so a player who goes away hands the character to its bot.
#[repr(C)]
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize,
)]
pub struct Input {
    travel: [i8; 3],
    buttons: u8,
    yaw: i16,
    pitch: i16,
}

const STEPS_PER_RADIAN: f32 = i16::MAX as f32 / PI;

impl Input {
    /// Somebody is at the controls. [`Input::new`] sets it.
    pub(crate) const PRESENT: u8 = 1;
    /// Fire the weapon, or stab with a melee weapon.
    pub const FIRE: u8 = 1 << 1;
    /// Stab, whatever the weapon.
    pub const MELEE: u8 = 1 << 2;
    /// Start to reload.
    pub const RELOAD: u8 = 1 << 3;
    /// Crouch: slow, quiet and lower than cover.
    pub const SNEAK: u8 = 1 << 4;
    /// Swap the weapon for one that lies underfoot.
    pub const SWAP: u8 = 1 << 5;
    /// Keep a flying body in the air.
    pub const FLY: u8 = 1 << 6;

    /// `travel` is in world axes, and of length 1 for full speed. `aim` is the direction to face and fire in.
    pub fn new(travel: Vec3, aim: Vec3, buttons: u8) -> Self {
        let travel = travel.clamp_length_max(1.0) * f32::from(i8::MAX);
        let level = aim.with_y(0.0).length();
        Self {
            travel: travel.to_array().map(|axis| axis.round() as i8),
            buttons: buttons | Self::PRESENT,
            yaw: (libm::atan2f(aim.z, aim.x) * STEPS_PER_RADIAN).round() as i16,
            pitch: (libm::atan2f(aim.y, level) * STEPS_PER_RADIAN).round() as i16,
        }
    }

    /// Whether the button is down.
    pub fn holds(self, button: u8) -> bool {
        self.buttons & button != 0
    }

    /// The wanted velocity, as a share of full speed.
    pub fn travel(self) -> Vec3 {
        (Vec3::from(self.travel.map(f32::from)) / f32::from(i8::MAX)).clamp_length_max(1.0)
    }

    /// The wanted facing, of length 1.
    pub fn aim(self) -> Vec3 {
        let (z, x) = libm::sincosf(f32::from(self.yaw) / STEPS_PER_RADIAN);
        let (y, level) = libm::sincosf(f32::from(self.pitch) / STEPS_PER_RADIAN);
        Vec3::new(x * level, y, z * level)
    }
}
