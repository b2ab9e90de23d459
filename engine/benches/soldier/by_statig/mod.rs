//! The soldier in statig, with a machine for each layer.
//!
//! statig asks a state before its superstate, so the outer transitions stand at the top of each inner state.

mod arms;
mod legs;

use arms::{Arms, Combat};
use legs::{Legs, Movement};
use statig::blocking::{IntoStateMachineExt, StateMachine};

use crate::plain::PlainBot;
use crate::workload::{self, Inputs};

pub(crate) struct Soldier {
    inputs: Inputs,
    movement: StateMachine<Legs>,
    combat: StateMachine<Arms>,
}

/// What the guards see in one tick.
pub(crate) struct Sight {
    distance: f32,
    cover_near: bool,
    engaged: bool,
    can_fight: bool,
    threatened: bool,
    empty: bool,
}

impl Default for Soldier {
    fn default() -> Soldier {
        Soldier {
            inputs: Inputs::default(),
            movement: Legs { speed: 0.0 }.state_machine(),
            combat: Arms { ammo: 30 }.state_machine(),
        }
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
        let (can_fight, threatened, empty) =
            (engaged && has_weapon, health < 40.0 && cover_near, self.combat.ammo <= 0);
        let sight = Sight { distance, cover_near, engaged, can_fight, threatened, empty };
        self.movement.handle(&sight);
        self.combat.handle(&sight);
    }

    fn fold(&self, checksum: u32) -> u32 {
        let movement = match self.movement.state() {
            Movement::Idle {} => 0,
            Movement::Chase {} => 1,
            Movement::Strafe {} => 2,
            Movement::SeekCover { .. } => 3,
            Movement::InCover {} => 4,
        };
        let combat = match self.combat.state() {
            Combat::Idle {} => 0,
            Combat::Shoot {} => 1,
            Combat::Reload { .. } => 2,
        };
        workload::fold(checksum, movement | combat << 4, self.combat.ammo, self.movement.speed)
    }
}
