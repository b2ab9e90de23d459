//! The machine, driven as `docs/rust.md` shows.

use botchart::{Bindings, Crowd, Entity, Machine, Spawn, Status, Task, TaskId, Text, Var, Who};

use super::game::{Body, Senses, World};
use crate::race::Contender;
use crate::tape::{DT, Frame};

const SOLDIER: &str = include_str!("soldier.json");

pub(super) struct ByColumns {
    world: World,
    crowd: Crowd<World>,
    floats: [Var<f32>; 3],
    ints: [Var<i32>; 2],
    flags: [Var<bool>; 2],
    entities: [Var<Entity>; 2],
    weapon: Var<Text>,
    position: Var<[f32; 3]>,
}

impl ByColumns {
    pub(super) fn new(bots: usize) -> ByColumns {
        let machine = Machine::from_json(SOLDIER).expect("the machine loads");
        let mut crowd = Crowd::new(&machine, &bindings(), 0).expect("all is bound");
        let mut world = World::new(bots);
        for _ in 0..bots {
            crowd.spawn(&mut world, &Spawn::new()).expect("there is room");
        }
        ByColumns {
            world,
            crowd,
            floats: ["health", "seen_distance", "nearest_enemy_distance"]
                .map(|name| machine.var(name).expect("a variable")),
            ints: ["ammo", "max_ammo"].map(|name| machine.var(name).expect("a variable")),
            flags: ["reloading", "sneak"].map(|name| machine.var(name).expect("a variable")),
            entities: ["seen", "nearest_enemy"].map(|name| machine.var(name).expect("a variable")),
            weapon: machine.var("held_weapon").expect("a variable"),
            position: machine.var("nearest_enemy_position").expect("a variable"),
        }
    }
}

impl Contender<Senses> for ByColumns {
    fn frame(&mut self, frame: &Frame<Senses>) {
        let ([health, seen_distance, enemy_distance], [ammo, max_ammo]) = (self.floats, self.ints);
        let ([reloading, sneak], [seen, enemy]) = (self.flags, self.entities);
        self.world.now = frame.now;
        let copied = self.crowd.copy_in(&frame.senses, |intake| {
            intake.write(health, |senses| senses.health);
            intake.write(self.weapon, |senses| senses.held_weapon);
            intake.write(ammo, |senses| senses.ammo);
            intake.write(max_ammo, |senses| senses.max_ammo);
            intake.write(reloading, |senses| senses.reloading);
            intake.write(seen, |senses| senses.seen);
            intake.write(seen_distance, |senses| senses.seen_distance);
            intake.write(enemy, |senses| senses.nearest_enemy);
            intake.write(enemy_distance, |senses| senses.nearest_enemy_distance);
            intake.write(self.position, |senses| senses.nearest_enemy_position);
        });
        copied.expect("they fit");
        self.crowd.tick(&mut self.world, DT);
        self.crowd.read_slice(sneak, &mut self.world.sneaking).expect("it fits");
    }

    fn checksum(&self) -> u32 {
        self.world.checksum()
    }
}

fn bindings() -> Bindings<World> {
    Bindings::new()
        .condition("clear_shot", |world: &World, bot: Who, (target,): (Entity,)| {
            world.bodies[bot.id.index()].clear_shot(target, world.now)
        })
        .condition("covered_from", |world: &World, bot: Who, (threat,): ([f32; 3],)| {
            world.bodies[bot.id.index()].covered_from(threat, world.now)
        })
        .condition("item_near", |world: &World, bot: Who, (item, within): (Text, f32)| {
            world.bodies[bot.id.index()].item_near(item, within, world.now)
        })
        .task("watch", |world: &mut World, task: TaskId, (target,): (Entity,), _| {
            world.bodies[task.bot.id.index()].watch(target, world.now)
        })
        .task("chase", errand(|body, (target, within), now| body.chase(target, within, now)))
        .task("take_cover", errand(|body, (from, within), now| body.take_cover(from, within, now)))
        .task("strafe", errand(|body, (at, angle, time), now| body.strafe(at, angle, time, now)))
        .task("fetch", errand(|body, (item, within), now| body.fetch(item, within, now)))
        .task("shoot", handling(|body, (target,), now| body.shoot(target, now)))
        .task("reload", handling(|body, (), now| body.reload(now)))
}

fn errand<A>(
    tick: impl Fn(&mut Body, A, u32) -> Status + Send + Sync + 'static,
) -> impl Task<World, A> {
    OnBody { start: Body::set_out, tick }
}

fn handling<A>(
    tick: impl Fn(&mut Body, A, u32) -> Status + Send + Sync + 'static,
) -> impl Task<World, A> {
    OnBody { start: Body::grip, tick }
}

/// A task whose functions get the bot's body and the frame's number.
struct OnBody<S, T> {
    start: S,
    tick: T,
}

impl<A, S, T> Task<World, A> for OnBody<S, T>
where
    S: Fn(&mut Body, u32) + Send + Sync + 'static,
    T: Fn(&mut Body, A, u32) -> Status + Send + Sync + 'static,
{
    fn start(&self, world: &mut World, task: TaskId, _: A) {
        (self.start)(&mut world.bodies[task.bot.id.index()], world.now);
    }

    fn tick(&self, world: &mut World, task: TaskId, args: A, _: f32) -> Status {
        (self.tick)(&mut world.bodies[task.bot.id.index()], args, world.now)
    }
}
