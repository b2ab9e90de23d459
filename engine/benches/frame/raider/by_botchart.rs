//! The raider loaded from JSON, and driven as `docs/rust.md` shows.

use botchart::{Bindings, BotId, Crowd, Event, Machine, Spawn, Status, Task, TaskId, Var, Who};

use super::game::{Body, Senses, World};
use crate::race::Contender;
use crate::tape::{DT, Frame, Roster};

pub(super) struct ByColumns {
    world: World,
    crowd: Crowd<World>,
    bots: Vec<BotId>,
    floats: [Var<f32>; 4],
    flags: [Var<bool>; 3],
}

impl ByColumns {
    pub(super) fn new(roster: Roster) -> ByColumns {
        let (world, crowd, bots) = spawn(roster);
        let machine = crowd.machine();
        let floats = ["distance", "health", "noise", "speed"]
            .map(|name| machine.var(name).expect("a variable"));
        let flags =
            ["visible", "armed", "aiming"].map(|name| machine.var(name).expect("a variable"));
        ByColumns { world, crowd, bots, floats, flags }
    }
}

impl Contender<Senses> for ByColumns {
    fn frame(&mut self, frame: &Frame<Senses>) {
        let ByColumns { world, crowd, bots, .. } = self;
        let ([distance, health, noise, speed], [visible, armed, aiming]) =
            (self.floats, self.flags);
        world.now = frame.now;
        let copied = crowd.copy_in(&frame.senses, |intake| {
            intake.write(distance, |senses| senses.distance);
            intake.write(health, |senses| senses.health);
            intake.write(noise, |senses| senses.noise);
            intake.write(visible, |senses| senses.visible);
            intake.write(armed, |senses| senses.armed);
        });
        copied.expect("they fit");
        for hit in &frame.hits {
            let event = Event::new("hit").with("amount", hit.amount);
            crowd.send(bots[hit.slot], &event).expect("it fits");
        }
        crowd.tick(world, DT);
        crowd.read_slice(speed, &mut world.speeds).expect("it fits");
        crowd.read_slice(aiming, &mut world.aiming).expect("it fits");
    }

    fn checksum(&self) -> u32 {
        self.world.checksum()
    }
}

/// The world, its crowd, and the handles by slot.
pub(super) fn spawn(roster: Roster) -> (World, Crowd<World>, Vec<BotId>) {
    let machine = Machine::from_json(include_str!("raider.json")).expect("the machine loads");
    let mut crowd = Crowd::new(&machine, &bindings(), 0).expect("all is bound");
    let mut world = World::new(roster.slots);
    let bots: Vec<_> = (0..roster.slots)
        .map(|_| crowd.spawn(&mut world, &Spawn::new()).expect("there is room"))
        .collect();
    for &bot in bots.iter().filter(|bot| !roster.has(bot.index())) {
        crowd.remove(&mut world, bot).expect("it is there");
    }
    (world, crowd, bots)
}

fn bindings() -> Bindings<World> {
    Bindings::new()
        .condition("clear_shot", |world: &World, bot: Who, (): ()| {
            world.bodies[bot.id.index()].clear_shot(world.now)
        })
        .task("walk", Errand(|body: &mut Body, (speed,): (f32,), dt| body.walk(speed, dt)))
        .task("search", Errand(|body: &mut Body, (): (), dt| body.search(dt)))
        .task("approach", |world: &mut World, task: TaskId, (): (), dt| {
            body(world, task).approach(dt)
        })
        .task("circle", |world: &mut World, task: TaskId, (): (), dt| body(world, task).circle(dt))
        .task("aim", Handling(|body: &mut Body, (seconds,): (f32,), dt| body.aim(seconds, dt)))
        .task("fire", Handling(|body: &mut Body, (): (), dt| body.fire(dt)))
        .task("reload", Handling(|body: &mut Body, (): (), dt| body.reload(dt)))
}

#[inline]
fn body(world: &mut World, task: TaskId) -> &mut Body {
    &mut world.bodies[task.bot.id.index()]
}

/// A task that starts with [`Body::set_out`].
struct Errand<F>(F);

impl<A, F: Fn(&mut Body, A, f32) -> Status + Send + Sync + 'static> Task<World, A> for Errand<F> {
    fn start(&self, world: &mut World, task: TaskId, _: A) {
        let now = world.now;
        body(world, task).set_out(now);
    }

    fn tick(&self, world: &mut World, task: TaskId, args: A, dt: f32) -> Status {
        self.0(body(world, task), args, dt)
    }
}

/// A task that starts with [`Body::grip`].
struct Handling<F>(F);

impl<A, F: Fn(&mut Body, A, f32) -> Status + Send + Sync + 'static> Task<World, A> for Handling<F> {
    fn start(&self, world: &mut World, task: TaskId, _: A) {
        body(world, task).grip();
    }

    fn tick(&self, world: &mut World, task: TaskId, args: A, dt: f32) -> Status {
        self.0(body(world, task), args, dt)
    }
}
