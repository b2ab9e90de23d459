//! The layer that moves.

use statig::blocking::Outcome;
use statig::state_machine;

use super::{Kind, Signal};
use crate::raider::by_hand::{LOST_FRAMES, REACH, REST_FRAMES};
use crate::raider::game::{Body, Senses};

pub(super) struct Legs {
    pub speed: f32,
    /// When the rest began, or the enemy was last in sight.
    pub since: u32,
}

#[state_machine(initial = "Gait::patrol()", state(name = "Gait"), superstate(name = "GaitGroup"))]
impl Legs {
    #[state]
    fn patrol(&mut self, event: &Signal) -> Outcome<Gait> {
        match event.kind {
            Kind::Ended(_) => {
                self.since = event.now;
                self.go(Gait::rest(), 0.0)
            }
            _ if alarms(event) => self.engage(event.now),
            _ => Outcome::Handled,
        }
    }

    #[state]
    fn rest(&mut self, context: &mut Body, event: &Signal) -> Outcome<Gait> {
        match event.kind {
            _ if alarms(event) => self.engage(event.now),
            Kind::Tick(_) if event.now - self.since >= REST_FRAMES => {
                self.set_out(Gait::patrol(), 1.5, context, event.now)
            }
            _ => Outcome::Handled,
        }
    }

    #[state]
    fn chase(&mut self, context: &mut Body, event: &Signal) -> Outcome<Gait> {
        let Kind::Tick(senses) = &event.kind else { return Outcome::Handled };
        self.disengage(senses, context, event.now).unwrap_or_else(|| {
            match senses.distance < REACH {
                true => self.go(Gait::circle(), 3.0),
                false => Outcome::Handled,
            }
        })
    }

    #[state]
    fn circle(&mut self, context: &mut Body, event: &Signal) -> Outcome<Gait> {
        let Kind::Tick(senses) = &event.kind else { return Outcome::Handled };
        let is_far = senses.distance > REACH + 2.0;
        self.disengage(senses, context, event.now).unwrap_or_else(|| match is_far {
            true => self.go(Gait::chase(), 5.0),
            false => Outcome::Handled,
        })
    }

    #[state]
    fn flee(&mut self, context: &mut Body, event: &Signal) -> Outcome<Gait> {
        match event.kind {
            Kind::Ended(_) => self.set_out(Gait::search(), 2.0, context, event.now),
            _ => Outcome::Handled,
        }
    }

    #[state]
    fn search(&mut self, context: &mut Body, event: &Signal) -> Outcome<Gait> {
        match event.kind {
            Kind::Ended(_) => self.set_out(Gait::patrol(), 1.5, context, event.now),
            Kind::Tick(senses) if senses.notices() => self.engage(event.now),
            _ => Outcome::Handled,
        }
    }
}

impl Legs {
    fn go(&mut self, gait: Gait, speed: f32) -> Outcome<Gait> {
        self.speed = speed;
        Outcome::Transition(gait)
    }

    fn set_out(&mut self, gait: Gait, speed: f32, body: &mut Body, now: u32) -> Outcome<Gait> {
        body.set_out(now);
        self.go(gait, speed)
    }

    fn engage(&mut self, now: u32) -> Outcome<Gait> {
        self.since = now;
        self.go(Gait::chase(), 5.0)
    }

    #[inline]
    fn disengage(&mut self, senses: &Senses, body: &mut Body, now: u32) -> Option<Outcome<Gait>> {
        if !senses.has_lost() {
            self.since = now;
        }
        if senses.health < 20.0 {
            return Some(self.set_out(Gait::flee(), 6.0, body, now));
        }
        (now - self.since >= LOST_FRAMES).then(|| self.set_out(Gait::search(), 2.0, body, now))
    }
}

#[inline]
fn alarms(event: &Signal) -> bool {
    match event.kind {
        Kind::Ended(_) => false,
        Kind::Hit(amount) => amount > 20.0,
        Kind::Tick(senses) => senses.notices(),
    }
}
