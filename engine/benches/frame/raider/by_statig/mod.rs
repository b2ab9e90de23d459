//! The raider in statig, with a machine for each layer.
//!
//! statig asks a state before its superstate, so the outer transitions stand at the top of each inner state.

mod arms;
mod legs;

use arms::{Arms, Grip};
use botchart::Status;
use legs::{Gait, Legs};
use statig::blocking::{InitializedStateMachine, IntoStateMachineExt};

use super::game::{Body, Senses, World};
use crate::race::Contender;
use crate::tape::{DT, Frame};

struct Signal {
    now: u32,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Ended(Status),
    Hit(f32),
    Tick(Senses),
}

struct Raider {
    legs: InitializedStateMachine<Legs>,
    arms: InitializedStateMachine<Arms>,
    legs_task: Status,
    arms_task: Status,
}

impl Raider {
    fn new(body: &mut Body) -> Raider {
        body.set_out(0);
        Raider {
            legs: Legs { speed: 1.5, since: 0 }
                .uninitialized_state_machine()
                .init_with_context(body),
            arms: Arms.uninitialized_state_machine().init_with_context(body),
            legs_task: Status::Running,
            arms_task: Status::Running,
        }
    }

    /// Tells both layers, after the results of the last frame's tasks.
    #[inline(always)]
    fn signal(&mut self, kind: Kind, body: &mut Body, now: u32) {
        let ended = |task: &mut Status| {
            let status = std::mem::replace(task, Status::Running);
            (status != Status::Running).then_some(Signal { now, kind: Kind::Ended(status) })
        };
        if let Some(signal) = ended(&mut self.legs_task) {
            self.legs.handle_with_context(&signal, body);
        }
        if let Some(signal) = ended(&mut self.arms_task) {
            self.arms.handle_with_context(&signal, body);
        }
        let signal = Signal { now, kind };
        self.legs.handle_with_context(&signal, body);
        self.arms.handle_with_context(&signal, body);
    }

    /// Returns the outputs.
    #[inline(always)]
    fn tick(&mut self, senses: &Senses, body: &mut Body, now: u32) -> (f32, bool) {
        self.signal(Kind::Tick(*senses), body, now);
        self.legs_task = match self.legs.state() {
            Gait::Patrol {} => body.walk(1.5, DT),
            Gait::Rest {} => Status::Running,
            Gait::Chase {} => body.approach(DT),
            Gait::Circle {} => body.circle(DT),
            Gait::Flee {} => body.walk(6.0, DT),
            Gait::Search {} => body.search(DT),
        };
        self.arms_task = match self.arms.state() {
            Grip::Lowered {} => Status::Running,
            Grip::Aim {} => body.aim(0.5, DT),
            Grip::Fire {} => body.fire(DT),
            Grip::Reload {} => body.reload(DT),
        };
        (self.legs.speed, matches!(self.arms.state(), Grip::Aim {} | Grip::Fire {}))
    }
}

pub(super) struct ByStatig {
    world: World,
    bots: Vec<Raider>,
}

impl ByStatig {
    pub(super) fn new(bots: usize) -> ByStatig {
        let mut world = World::new(bots);
        ByStatig { bots: world.bodies.iter_mut().map(Raider::new).collect(), world }
    }
}

impl Contender<Senses> for ByStatig {
    fn frame(&mut self, &Frame { now, ref senses, ref hits }: &Frame<Senses>) {
        let ByStatig { world, bots } = self;
        for hit in hits {
            bots[hit.slot].signal(Kind::Hit(hit.amount), &mut world.bodies[hit.slot], now);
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
