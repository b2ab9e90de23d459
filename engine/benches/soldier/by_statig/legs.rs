//! The movement layer.

use statig::blocking::Outcome;
use statig::state_machine;

use super::Sight;
use crate::by_hand::COVER_TICKS;

pub(super) struct Legs {
    pub speed: f32,
}

#[state_machine(
    initial = "Movement::idle()",
    state(name = "Movement"),
    superstate(name = "MovementGroup")
)]
impl Legs {
    #[state]
    fn idle(&mut self, event: &Sight) -> Outcome<Movement> {
        if event.engaged { self.go(Movement::chase(), 5.0) } else { Outcome::Handled }
    }

    #[state]
    fn chase(&mut self, event: &Sight) -> Outcome<Movement> {
        match event {
            Sight { engaged: false, .. } => self.go(Movement::idle(), 0.0),
            _ if event.distance < 20.0 => self.go(Movement::strafe(), 3.0),
            _ => Outcome::Handled,
        }
    }

    #[state]
    fn strafe(&mut self, event: &Sight) -> Outcome<Movement> {
        self.leave_maneuver(event).unwrap_or_else(|| {
            match event.threatened || (event.empty && event.cover_near) {
                true => self.go(Movement::seek_cover(0), 6.0),
                false => Outcome::Handled,
            }
        })
    }

    #[state]
    fn seek_cover(&mut self, ticks: &mut u8, event: &Sight) -> Outcome<Movement> {
        *ticks += 1;
        self.leave_maneuver(event).unwrap_or_else(|| match event.cover_near {
            false => self.go(Movement::strafe(), 3.0),
            true if *ticks == COVER_TICKS => self.go(Movement::in_cover(), 0.0),
            true => Outcome::Handled,
        })
    }

    #[state]
    fn in_cover(&mut self, event: &Sight) -> Outcome<Movement> {
        self.leave_maneuver(event).unwrap_or_else(|| match event.threatened || event.empty {
            true => Outcome::Handled,
            false => self.go(Movement::strafe(), 3.0),
        })
    }
}

impl Legs {
    fn go(&mut self, state: Movement, speed: f32) -> Outcome<Movement> {
        self.speed = speed;
        Outcome::Transition(state)
    }

    fn leave_maneuver(&mut self, sight: &Sight) -> Option<Outcome<Movement>> {
        match sight.engaged {
            false => Some(self.go(Movement::idle(), 0.0)),
            true => (sight.distance > 25.0 && !sight.threatened)
                .then(|| self.go(Movement::chase(), 5.0)),
        }
    }
}
