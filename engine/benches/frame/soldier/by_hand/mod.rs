//! The shipped soldier as a programmer would write it: an enum and a `match` for each layer, constants for params, and timers that count frames.
//!
//! It reads the game's structs in place, and takes each bot through its whole frame in one pass.

mod combat;
mod movement;
mod timing;

use botchart::Text;
use combat::Combat;
use movement::Movement;

use super::game::{Body, Senses, World};
use crate::race::Contender;
use crate::tape::Frame;

/// What a layer has at hand in a frame.
struct Moment<'a> {
    now: u32,
    thinks: bool,
    has_weapon: bool,
    senses: &'a Senses,
    body: &'a mut Body,
    /// The name of the pickup that rearms.
    weapon: Text,
}

struct Soldier {
    movement: Movement,
    combat: Combat,
    next_think: u32,
    is_dead: bool,
}

impl Soldier {
    /// Returns whether it sneaks.
    #[inline(always)]
    fn tick(&mut self, senses: &Senses, body: &mut Body, weapon: Text, now: u32) -> bool {
        self.is_dead |= senses.health <= 0.0;
        if self.is_dead {
            return false;
        }
        let (thinks, has_weapon) = (now >= self.next_think, senses.held_weapon != Text::default());
        if thinks {
            self.next_think += timing::THINK_FRAMES;
        }
        let mut moment = Moment { now, thinks, has_weapon, senses, body, weapon };
        self.combat.tick(&mut moment);
        self.movement.tick(&mut moment)
    }
}

pub(super) struct ByHand {
    world: World,
    bots: Vec<Soldier>,
    weapon: Text,
}

impl ByHand {
    pub(super) fn new(bots: usize) -> ByHand {
        let soldier = |entity| Soldier {
            movement: Movement::new(entity),
            combat: Combat::new(),
            next_think: timing::first_think(entity),
            is_dead: false,
        };
        let (world, weapon) = (World::new(bots), Text::new("weapon"));
        ByHand { world, bots: (0..bots as u64).map(soldier).collect(), weapon }
    }

    pub(super) fn states(&self) -> Vec<u8> {
        self.bots
            .iter()
            .flat_map(|bot| [bot.movement.state as u8, bot.combat.state as u8])
            .collect()
    }
}

impl Contender<Senses> for ByHand {
    fn frame(&mut self, frame: &Frame<Senses>) {
        let parts = self.world.bodies.iter_mut().zip(&mut self.world.sneaking);
        for ((bot, senses), (body, sneaks)) in self.bots.iter_mut().zip(&frame.senses).zip(parts) {
            *sneaks = bot.tick(senses, body, self.weapon, frame.now);
        }
    }

    fn checksum(&self) -> u32 {
        self.world.checksum()
    }
}
