//! A playtest without pictures, in which one of sixty ghouls freezes. `docs/debugging.md` finds out why.
//!
//! It writes `night.botrec` into the working folder: `cargo run -p botchart --example playtest`.

use std::collections::BTreeMap;

use botchart::record::Recorder;
use botchart::{Bindings, Crowd, Entity, Event, Machine, Spawn, Status, Task, TaskId};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

const GHOULS: u64 = 60;
const SECONDS: f64 = 600.0;
const KNIGHT: Entity = Entity::new(100);
/// Half the width of the crypt.
const WALL: f32 = 40.0;

struct Crypt {
    dice: SplitMix64,
    time: f64,
    knight: [f32; 2],
    ghouls: Vec<[f32; 2]>,
    /// The seconds left of each meal.
    meals: BTreeMap<TaskId, f32>,
}

impl Crypt {
    /// How far a ghoul is from the knight, and the angle of the way there.
    fn to_knight(&self, slot: usize) -> (f32, f32) {
        let [x, z] = [0, 1].map(|axis| self.knight[axis] - self.ghouls[slot][axis]);
        (x.hypot(z), z.atan2(x))
    }

    fn walk(&mut self, slot: usize, angle: f32, metres: f32) {
        for (place, share) in self.ghouls[slot].iter_mut().zip([angle.cos(), angle.sin()]) {
            *place = (*place + share * metres).clamp(-WALL, WALL);
        }
    }
}

fn wander(crypt: &mut Crypt, task: TaskId, (): (), dt: f32) -> Status {
    let slot = task.bot.id.index();
    crypt.walk(slot, slot as f32 + crypt.time as f32 / 15.0, 2.0 * dt);
    Status::Running
}

fn close_in(crypt: &mut Crypt, task: TaskId, (): (), dt: f32) -> Status {
    let (distance, angle) = crypt.to_knight(task.bot.id.index());
    crypt.walk(task.bot.id.index(), angle, 6.0 * dt);
    if distance < 1.5 { Status::Success } else { Status::Running }
}

fn run_away(crypt: &mut Crypt, task: TaskId, (): (), dt: f32) -> Status {
    let (_, angle) = crypt.to_knight(task.bot.id.index());
    crypt.walk(task.bot.id.index(), angle, -6.0 * dt);
    Status::Running
}

struct Eat;

impl Task<Crypt, ()> for Eat {
    fn tick(&self, crypt: &mut Crypt, task: TaskId, (): (), dt: f32) -> Status {
        let left = crypt.meals.entry(task).or_insert(4.0);
        *left -= dt;
        let is_stolen = task.bot.entity == Entity::new(7) && crypt.time > 220.0 && *left < 1.5;
        match *left {
            _ if is_stolen => Status::Failure,
            ..=0.0 => Status::Success,
            _ => Status::Running,
        }
    }

    fn stop(&self, crypt: &mut Crypt, task: TaskId, _: Status) {
        crypt.meals.remove(&task);
    }
}

fn main() -> Result<(), botchart::Problems> {
    let files = [("ghoul.json", include_str!("ghoul.json"))];
    let machine = Machine::from_sources("ghoul.json", &files)?;
    let distance = machine.var::<f32>("distance")?;
    let bindings = Bindings::new()
        .task("wander", wander)
        .task("close_in", close_in)
        .task("run_away", run_away)
        .task("eat", Eat);
    let mut dice = SplitMix64::seed_from_u64(0);
    let ghouls = (0..GHOULS).map(|_| [(); 2].map(|()| dice.random_range(-WALL..WALL))).collect();
    let mut crypt = Crypt { dice, time: 0.0, knight: [0.0; 2], ghouls, meals: BTreeMap::new() };

    let mut crowd = Crowd::new(&machine, &bindings, 0)?;
    let recorder = Recorder::to_file("night.botrec")?;
    crowd.record(&recorder);
    recorder.name(KNIGHT, "Knight");
    let mut bots = Vec::new();
    for number in 0..GHOULS {
        bots.push(crowd.spawn(&mut crypt, &Spawn::new().entity(Entity::new(number)))?);
        recorder.name(Entity::new(number), &format!("Ghoul {number}"));
    }

    while crypt.time < SECONDS {
        let dt = crypt.dice.random_range(0.03..0.04);
        crypt.time = crowd.time();
        let time = crypt.time as f32;
        crypt.knight = [30.0 * (time / 11.0).sin(), 30.0 * (time / 13.0).cos()];
        recorder.place(KNIGHT, [crypt.knight[0], 0.0, crypt.knight[1]]);
        for (slot, &bot) in bots.iter().enumerate() {
            if crypt.to_knight(slot).0 < 2.0 && crypt.dice.random_bool(0.05) {
                let amount: f32 = crypt.dice.random_range(10.0..35.0);
                crowd
                    .send(bot, &Event::new("hit").with("amount", amount.round()).sent_by(KNIGHT))?;
            }
            let [x, z] = crypt.ghouls[slot];
            recorder.place(crowd.entity(bot)?, [x, 0.0, z]);
        }
        crowd.write(distance, |slot| crypt.to_knight(slot).0)?;
        crowd.tick(&mut crypt, dt);
    }
    recorder.flush()?;
    println!("Wrote night.botrec.");
    Ok(())
}
