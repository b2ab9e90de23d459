//! A bot that does nothing but pick one of 16 enemies, on every frame.

use botchart::{Bindings, Crowd, Entity, Items, Machine, Spawn, Var, Who};

use crate::race::{self, Contender, Entry, Outcome, Peers};
use crate::tape::{self, DT, Frame, Roster, Sensed, drift};

const ENEMIES: usize = 16;

#[derive(Clone, Copy)]
struct Senses {
    position: [f32; 3],
}

/// What both contenders share.
struct World {
    enemies: [(Senses, f32); ENEMIES],
    targets: Vec<Entity>,
}

struct ByHand(World);

struct ByQuery {
    world: World,
    crowd: Crowd<World>,
    position: Var<[f32; 3]>,
    target: Var<Entity>,
}

pub(crate) fn by_query(bots: usize, _: Peers) -> Vec<Outcome> {
    race::race(Roster::full(bots), pair(bots))
}

pub(crate) fn check() {
    race::check(Roster::full(70), pair(70));
}

/// Of its changes of target.
pub(crate) fn transition_rate(roster: Roster) -> f64 {
    let targets = |it: &ByHand| it.0.targets.iter().map(|&target| number(target) as u8).collect();
    race::transition_rate(roster, |roster| ByHand(World::new(roster.slots)), targets)
}

fn pair(bots: usize) -> Vec<Entry<Senses>> {
    vec![("match", Box::new(ByHand(World::new(bots)))), ("botchart", Box::new(ByQuery::new(bots)))]
}

fn number(entity: Entity) -> u32 {
    entity.get().map_or(u32::MAX, |it| it as u32)
}

impl Sensed for Senses {
    const HIT_ODDS: Option<u32> = None;

    #[inline]
    fn at(slot: u32, now: u32) -> Senses {
        Senses { position: [80.0 * drift(slot, 2, now, 512), 0.0, 80.0 * drift(slot, 3, now, 512)] }
    }
}

impl World {
    fn new(bots: usize) -> World {
        World { enemies: World::enemies_at(0), targets: vec![Entity::NONE; bots] }
    }

    fn enemies_at(now: u32) -> [(Senses, f32); ENEMIES] {
        let slots = std::array::from_fn(|index| (1 << 20) + index as u32);
        slots.map(|slot: u32| (Senses::at(slot, now), 100.0 * drift(slot, 4, now, 256)))
    }

    /// Each enemy, with its distance and its health.
    #[inline(always)]
    fn around(&self, [x, _, z]: [f32; 3]) -> impl Iterator<Item = (Entity, f32, f32)> {
        self.enemies.iter().enumerate().map(move |(index, (Senses { position }, health))| {
            let (dx, dz) = (position[0] - x, position[2] - z);
            (Entity::new(index as u64), (dx * dx + dz * dz).sqrt(), *health)
        })
    }

    fn checksum(&self) -> u32 {
        tape::fold(self.targets.iter().map(|&target| number(target)))
    }
}

impl Contender<Senses> for ByHand {
    fn frame(&mut self, frame: &Frame<Senses>) {
        let ByHand(world) = self;
        world.enemies = World::enemies_at(frame.now);
        for (slot, senses) in frame.senses.iter().enumerate() {
            let (current, mut kept) = (world.targets[slot], f32::NEG_INFINITY);
            let mut best = (Entity::NONE, f32::NEG_INFINITY);
            for (who, distance, health) in world.around(senses.position) {
                if health > 10.0 && distance < 40.0 {
                    let score = -health - 2.0 * distance;
                    kept = if who == current { score } else { kept };
                    best = if score > best.1 { (who, score) } else { best };
                }
            }
            let stays = kept > f32::NEG_INFINITY && best.1 <= kept + 5.0;
            world.targets[slot] = if stays { current } else { best.0 };
        }
    }

    fn checksum(&self) -> u32 {
        self.0.checksum()
    }
}

impl ByQuery {
    fn new(bots: usize) -> ByQuery {
        let machine = Machine::from_json(include_str!("marksman.json")).expect("the machine loads");
        let enemies = |world: &World, _: Who, (around,), items: &mut Items<(Entity, f32, f32)>| {
            items.extend(world.around(around));
        };
        let bindings = Bindings::new().list("enemies", &["who", "distance", "health"], enemies);
        let mut crowd = Crowd::new(&machine, &bindings, 0).expect("all is bound");
        let (position, mut world) = (machine.var("position").expect("an input"), World::new(bots));
        // Out of everybody's range, so that it starts with no target, as the other does.
        let spawn = Spawn::new().set(position, [1000.0; 3]);
        (0..bots).for_each(|_| _ = crowd.spawn(&mut world, &spawn).expect("there is room"));
        ByQuery { world, crowd, position, target: machine.var("target.who").expect("a pick") }
    }
}

impl Contender<Senses> for ByQuery {
    fn frame(&mut self, frame: &Frame<Senses>) {
        self.world.enemies = World::enemies_at(frame.now);
        let copied =
            self.crowd.copy_in(&frame.senses, |it| it.write(self.position, |it| it.position));
        copied.expect("they fit");
        self.crowd.tick(&mut self.world, DT);
        self.crowd.read_slice(self.target, &mut self.world.targets).expect("it fits");
    }

    fn checksum(&self) -> u32 {
        self.world.checksum()
    }
}
