//! The layer that shoots.

use botchart::Status;
use statig::blocking::Outcome;
use statig::state_machine;

use super::{Kind, Signal};
use crate::raider::game::Body;

pub(super) struct Arms;

#[state_machine(initial = "Grip::lowered()", state(name = "Grip"), superstate(name = "GripGroup"))]
impl Arms {
    #[state]
    fn lowered(context: &mut Body, event: &Signal) -> Outcome<Grip> {
        match event.kind {
            Kind::Tick(senses) if senses.has_target() && context.clear_shot(event.now) => {
                take(Grip::aim(), context)
            }
            _ => Outcome::Handled,
        }
    }

    #[state]
    fn aim(context: &mut Body, event: &Signal) -> Outcome<Grip> {
        match event.kind {
            Kind::Ended(_) => take(Grip::fire(), context),
            Kind::Hit(amount) if amount > 10.0 => Outcome::Transition(Grip::lowered()),
            Kind::Tick(senses) if !senses.visible => Outcome::Transition(Grip::lowered()),
            _ => Outcome::Handled,
        }
    }

    #[state]
    fn fire(context: &mut Body, event: &Signal) -> Outcome<Grip> {
        match event.kind {
            Kind::Ended(Status::Success) => take(Grip::aim(), context),
            Kind::Ended(_) => take(Grip::reload(), context),
            Kind::Tick(_) if !context.clear_shot(event.now) => Outcome::Transition(Grip::lowered()),
            _ => Outcome::Handled,
        }
    }

    #[state]
    fn reload(event: &Signal) -> Outcome<Grip> {
        match event.kind {
            Kind::Ended(_) => Outcome::Transition(Grip::lowered()),
            _ => Outcome::Handled,
        }
    }
}

fn take(grip: Grip, body: &mut Body) -> Outcome<Grip> {
    body.grip();
    Outcome::Transition(grip)
}
