//! The raider as a programmer would write it: an enum and a `match` for each layer, constants for params, and timers that count frames.
//!
//! It reads the game's structs in place, and takes each bot through its whole frame in one pass.

use botchart::Status;

use super::game::{Body, Senses, World};
use crate::race::Contender;
use crate::tape::{DT, Frame, RATE, Roster};

pub(super) const SIGHT: f32 = 24.0;
pub(super) const REACH: f32 = 12.0;
pub(super) const REST_FRAMES: u32 = RATE * 3 / 2;
pub(super) const LOST_FRAMES: u32 = RATE;

impl Senses {
    #[inline]
    pub(super) fn notices(&self) -> bool {
        (self.visible && self.distance < SIGHT) || self.noise > 0.9
    }

    #[inline]
    pub(super) fn has_lost(&self) -> bool {
        !self.visible || self.distance > SIGHT * 1.25
    }

    #[inline]
    pub(super) fn has_target(&self) -> bool {
        self.armed && self.visible && self.distance < SIGHT * 0.75
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Legs {
    Patrol,
    Rest,
    Chase,
    Circle,
    Flee,
    Search,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arms {
    Lowered,
    Aim,
    Fire,
    Reload,
}

struct Raider {
    legs: Legs,
    arms: Arms,
    legs_task: Status,
    arms_task: Status,
    /// When the rest began, or the enemy was last in sight.
    since: u32,
    speed: f32,
}

impl Raider {
    fn new(body: &mut Body) -> Raider {
        body.set_out(0);
        let (legs, arms, task) = (Legs::Patrol, Arms::Lowered, Status::Running);
        Raider { legs, arms, legs_task: task, arms_task: task, since: 0, speed: 1.5 }
    }

    fn go(&mut self, legs: Legs, speed: f32) {
        (self.legs, self.speed, self.legs_task) = (legs, speed, Status::Running);
    }

    fn set_out(&mut self, legs: Legs, speed: f32, body: &mut Body, now: u32) {
        self.go(legs, speed);
        body.set_out(now);
    }

    fn engage(&mut self, now: u32) {
        self.go(Legs::Chase, 5.0);
        self.since = now;
    }

    fn handle(&mut self, arms: Arms, body: &mut Body) {
        (self.arms, self.arms_task) = (arms, Status::Running);
        body.grip();
    }

    fn lower(&mut self) {
        (self.arms, self.arms_task) = (Arms::Lowered, Status::Running);
    }

    /// Goes on from the tasks that ended in the last frame.
    #[inline(always)]
    fn take_results(&mut self, body: &mut Body, now: u32) {
        if self.legs_task != Status::Running {
            match self.legs {
                Legs::Patrol => {
                    self.go(Legs::Rest, 0.0);
                    self.since = now;
                }
                Legs::Flee => self.set_out(Legs::Search, 2.0, body, now),
                _ => self.set_out(Legs::Patrol, 1.5, body, now),
            }
        }
        match (self.arms_task, self.arms) {
            (Status::Running, _) => {}
            (_, Arms::Aim) => self.handle(Arms::Fire, body),
            (Status::Success, Arms::Fire) => self.handle(Arms::Aim, body),
            (Status::Failure, Arms::Fire) => self.handle(Arms::Reload, body),
            _ => self.lower(),
        }
    }

    fn hit(&mut self, amount: f32, body: &mut Body, now: u32) {
        self.take_results(body, now);
        if matches!(self.legs, Legs::Patrol | Legs::Rest) && amount > 20.0 {
            self.engage(now);
        }
        if self.arms == Arms::Aim && amount > 10.0 {
            self.lower();
        }
    }

    /// Returns the outputs.
    #[inline(always)]
    fn tick(&mut self, senses: &Senses, body: &mut Body, now: u32) -> (f32, bool) {
        self.take_results(body, now);
        match self.legs {
            Legs::Patrol | Legs::Rest | Legs::Search if senses.notices() => self.engage(now),
            Legs::Rest if now - self.since >= REST_FRAMES => {
                self.set_out(Legs::Patrol, 1.5, body, now)
            }
            Legs::Chase | Legs::Circle => self.fight(senses, body, now),
            _ => {}
        }
        match self.legs {
            Legs::Patrol => self.legs_task = body.walk(1.5, DT),
            Legs::Rest => {}
            Legs::Chase => self.legs_task = body.approach(DT),
            Legs::Circle => self.legs_task = body.circle(DT),
            Legs::Flee => self.legs_task = body.walk(6.0, DT),
            Legs::Search => self.legs_task = body.search(DT),
        }
        match self.arms {
            Arms::Lowered if senses.has_target() && body.clear_shot(now) => {
                self.handle(Arms::Aim, body)
            }
            Arms::Aim if !senses.visible => self.lower(),
            Arms::Fire if !body.clear_shot(now) => self.lower(),
            _ => {}
        }
        match self.arms {
            Arms::Lowered => {}
            Arms::Aim => self.arms_task = body.aim(0.5, DT),
            Arms::Fire => self.arms_task = body.fire(DT),
            Arms::Reload => self.arms_task = body.reload(DT),
        }
        (self.speed, matches!(self.arms, Arms::Aim | Arms::Fire))
    }

    #[inline(always)]
    fn fight(&mut self, senses: &Senses, body: &mut Body, now: u32) {
        if !senses.has_lost() {
            self.since = now;
        }
        match self.legs {
            _ if senses.health < 20.0 => self.set_out(Legs::Flee, 6.0, body, now),
            _ if now - self.since >= LOST_FRAMES => self.set_out(Legs::Search, 2.0, body, now),
            Legs::Chase if senses.distance < REACH => self.go(Legs::Circle, 3.0),
            Legs::Circle if senses.distance > REACH + 2.0 => self.go(Legs::Chase, 5.0),
            _ => {}
        }
    }
}

pub(super) struct ByHand {
    world: World,
    bots: Vec<Raider>,
    /// The slots in use, if there are gaps. A list spares the loop a branch that it could not predict.
    living: Option<Vec<usize>>,
}

impl ByHand {
    pub(super) fn new(roster: Roster) -> ByHand {
        let mut world = World::new(roster.slots);
        let bots = world.bodies.iter_mut().map(Raider::new).collect();
        ByHand { world, bots, living: roster.has_gaps.then(|| roster.living().collect()) }
    }

    pub(super) fn states(&self) -> Vec<u8> {
        self.bots.iter().flat_map(|bot| [bot.legs as u8, bot.arms as u8]).collect()
    }
}

impl Contender<Senses> for ByHand {
    fn frame(&mut self, &Frame { now, ref senses, ref hits }: &Frame<Senses>) {
        let ByHand { world, bots, living } = self;
        for hit in hits {
            bots[hit.slot].hit(hit.amount, &mut world.bodies[hit.slot], now);
        }
        if let Some(living) = living {
            for &slot in &*living {
                (world.speeds[slot], world.aiming[slot]) =
                    bots[slot].tick(&senses[slot], &mut world.bodies[slot], now);
            }
            return;
        }
        for ((bot, senses), (body, (speed, aiming))) in
            bots.iter_mut().zip(senses).zip(world.parts())
        {
            (*speed, *aiming) = bot.tick(senses, body, now);
        }
    }

    fn checksum(&self) -> u32 {
        self.world.checksum()
    }
}
