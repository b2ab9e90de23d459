//! The raider as a behaviour tree in bonsai-bt. The tree is data, but its guards are compiled Rust, as that crate intends.
//!
//! A guard that fires uses up the frame's time, and one that is left no time waits. So a layer moves once a frame, as the chart's do.

use bonsai_bt::Behavior::{
    Action, AlwaysSucceed, Invert, Race, Select, Sequence, Wait, WaitForever, WhenAll, While,
};
use bonsai_bt::{ActionArgs, BT, Behavior, Event, Failure, RUNNING, Success, UpdateArgs};
use botchart::Status;

use super::by_hand::{Arms, LOST_FRAMES, Legs, REACH};
use super::game::{Body, Senses, World};
use crate::race::Contender;
use crate::tape::{DT, Frame};

#[derive(Clone, Copy)]
enum Leaf {
    /// Keeps the legs at this, and gives its task's result.
    Move(Legs, f32),
    /// Likewise for the arms.
    Handle(Arms),
    Until(Guard),
    /// Waits for a hit of more than this.
    Hit(f32),
    Sighted,
    IsEmpty,
}

#[derive(Clone, Copy)]
enum Guard {
    Notices,
    Weak,
    Lost,
    Near,
    Far,
    CanShoot,
    Hidden,
    Blocked,
}

fn tree() -> Behavior<Leaf> {
    let (moves, handles) =
        (|legs, speed| Action(Leaf::Move(legs, speed)), |arms| Action(Leaf::Handle(arms)));
    let (until, hit) = (|guard| Action(Leaf::Until(guard)), |amount| Action(Leaf::Hit(amount)));
    let not = |node| Invert(Box::new(node));
    let repeat = |nodes| While(Box::new(WaitForever), nodes);
    let until_failure = |nodes| AlwaysSucceed(Box::new(repeat(nodes)));

    // `Wait` counts the frame on which it begins, and the chart's `after` does not.
    let rest = Race(vec![moves(Legs::Rest, 0.0), Wait(1.5 + DT / 2.0)]);
    let calm =
        Race(vec![hit(20.0), until(Guard::Notices), repeat(vec![moves(Legs::Patrol, 1.5), rest])]);
    let chase = Race(vec![moves(Legs::Chase, 5.0), until(Guard::Near)]);
    let circle = Race(vec![moves(Legs::Circle, 3.0), until(Guard::Far)]);
    let engage =
        Race(vec![not(until(Guard::Weak)), until(Guard::Lost), repeat(vec![chase, circle])]);
    let engage_or_flee = Select(vec![engage, moves(Legs::Flee, 6.0)]);
    let search = Race(vec![not(moves(Legs::Search, 2.0)), until(Guard::Notices)]);
    let alert = until_failure(vec![Action(Leaf::Sighted), engage_or_flee, search]);

    let lowered = Race(vec![handles(Arms::Lowered), until(Guard::CanShoot)]);
    let aim = Race(vec![handles(Arms::Aim), not(hit(10.0)), not(until(Guard::Hidden))]);
    let fire = Race(vec![handles(Arms::Fire), not(until(Guard::Blocked))]);
    let reload = Sequence(vec![Action(Leaf::IsEmpty), not(handles(Arms::Reload))]);
    let raised = until_failure(vec![aim, Select(vec![fire, reload])]);

    WhenAll(vec![repeat(vec![calm, alert]), repeat(vec![lowered, raised])])
}

struct Blackboard {
    legs: Legs,
    arms: Arms,
    legs_task: Status,
    arms_task: Status,
    speed: f32,
    sighted: u32,
    /// The amount of this frame's hit, or 0.
    hit: f32,
}

impl Blackboard {
    #[inline]
    fn act(
        &mut self,
        leaf: Leaf,
        dt: f32,
        senses: &Senses,
        body: &mut Body,
        now: u32,
    ) -> (bonsai_bt::Status, f32) {
        let result = |status| match status {
            Status::Running => RUNNING,
            Status::Success => (Success, dt),
            Status::Failure => (Failure, dt),
        };
        match leaf {
            Leaf::Move(legs, _) if legs == self.legs => result(self.legs_task),
            Leaf::Move(legs, speed) => {
                (self.legs, self.speed, self.legs_task) = (legs, speed, Status::Running);
                if matches!(legs, Legs::Patrol | Legs::Flee | Legs::Search) {
                    body.set_out(now);
                }
                RUNNING
            }
            Leaf::Handle(arms) if arms == self.arms => result(self.arms_task),
            Leaf::Handle(arms) => {
                (self.arms, self.arms_task) = (arms, Status::Running);
                body.grip();
                RUNNING
            }
            Leaf::Until(guard) if dt > 0.0 && self.holds(guard, senses, body, now) => {
                (Success, 0.0)
            }
            Leaf::Hit(least) if dt > 0.0 && self.hit > least => (Success, dt),
            Leaf::Until(_) | Leaf::Hit(_) => RUNNING,
            Leaf::Sighted => {
                self.sighted = now;
                (Success, dt)
            }
            Leaf::IsEmpty => (if body.rounds == 0 { Success } else { Failure }, dt),
        }
    }

    #[inline]
    fn holds(&mut self, guard: Guard, senses: &Senses, body: &Body, now: u32) -> bool {
        match guard {
            Guard::Notices => senses.notices(),
            Guard::Weak => senses.health < 20.0,
            Guard::Lost => {
                if !senses.has_lost() {
                    self.sighted = now;
                }
                now - self.sighted >= LOST_FRAMES
            }
            Guard::Near => senses.distance < REACH,
            Guard::Far => senses.distance > REACH + 2.0,
            Guard::CanShoot => senses.has_target() && body.clear_shot(now),
            Guard::Hidden => !senses.visible,
            Guard::Blocked => !body.clear_shot(now),
        }
    }

    /// Runs the tasks that the tree has settled on, and returns the outputs.
    #[inline]
    fn work(&mut self, body: &mut Body) -> (f32, bool) {
        self.hit = 0.0;
        self.legs_task = match self.legs {
            Legs::Patrol | Legs::Flee => body.walk(self.speed, DT),
            Legs::Rest => Status::Running,
            Legs::Chase => body.approach(DT),
            Legs::Circle => body.circle(DT),
            Legs::Search => body.search(DT),
        };
        self.arms_task = match self.arms {
            Arms::Lowered => Status::Running,
            Arms::Aim => body.aim(0.5, DT),
            Arms::Fire => body.fire(DT),
            Arms::Reload => body.reload(DT),
        };
        (self.speed, matches!(self.arms, Arms::Aim | Arms::Fire))
    }
}

pub(super) struct ByBonsai {
    world: World,
    bots: Vec<BT<Leaf, Blackboard>>,
}

impl ByBonsai {
    pub(super) fn new(bots: usize) -> ByBonsai {
        let mut world = World::new(bots);
        let bot = |body: &mut Body| {
            body.set_out(0);
            let blackboard = Blackboard {
                legs: Legs::Patrol,
                arms: Arms::Lowered,
                legs_task: Status::Running,
                arms_task: Status::Running,
                speed: 1.5,
                sighted: 0,
                hit: 0.0,
            };
            BT::new(tree(), blackboard)
        };
        ByBonsai { bots: world.bodies.iter_mut().map(bot).collect(), world }
    }
}

impl Contender<Senses> for ByBonsai {
    fn frame(&mut self, &Frame { now, ref senses, ref hits }: &Frame<Senses>) {
        let (ByBonsai { world, bots }, update) = (self, Event::from(UpdateArgs { dt: DT }));
        for hit in hits {
            bots[hit.slot].blackboard_mut().hit = hit.amount;
        }
        for ((bot, senses), (body, (speed, aiming))) in
            bots.iter_mut().zip(senses).zip(world.parts())
        {
            bot.tick(&update, &mut |args: ActionArgs<Event, Leaf>, board: &mut Blackboard| {
                board.act(*args.action, args.dt, senses, body, now)
            });
            (*speed, *aiming) = bot.blackboard_mut().work(body);
        }
    }

    fn checksum(&self) -> u32 {
        self.world.checksum()
    }
}
