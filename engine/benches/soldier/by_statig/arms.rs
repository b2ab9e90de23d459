//! The combat layer.

use statig::blocking::Outcome;
use statig::state_machine;

use super::Sight;
use crate::by_hand::RELOAD_TICKS;

pub(super) struct Arms {
    pub ammo: i32,
}

#[state_machine(
    initial = "Combat::idle()",
    state(name = "Combat"),
    superstate(name = "CombatGroup")
)]
impl Arms {
    #[state]
    fn idle(&mut self, event: &Sight) -> Outcome<Combat> {
        self.ammo -= i32::from(event.can_fight);
        if event.can_fight { Outcome::Transition(Combat::shoot()) } else { Outcome::Handled }
    }

    #[state]
    fn shoot(&mut self, event: &Sight) -> Outcome<Combat> {
        match event {
            Sight { can_fight: false, .. } => Outcome::Transition(Combat::idle()),
            Sight { empty: true, .. } => Outcome::Transition(Combat::reload(0)),
            _ => {
                self.ammo -= 1;
                Outcome::Handled
            }
        }
    }

    #[state]
    fn reload(&mut self, ticks: &mut u8, event: &Sight) -> Outcome<Combat> {
        *ticks += 1;
        match event.can_fight {
            false => Outcome::Transition(Combat::idle()),
            true if *ticks == RELOAD_TICKS => {
                self.ammo = 30 - 1;
                Outcome::Transition(Combat::shoot())
            }
            true => Outcome::Handled,
        }
    }
}
