//! The raider loaded from JSON, and driven as `docs/typed.md` shows.

use botchart::typed::{Events, Fields, Vars};
use botchart::{BotId, Crowd};

use super::by_botchart::spawn;
use super::game::{Senses, World};
use crate::race::Contender;
use crate::tape::{DT, Frame, Roster};

#[derive(Default, Vars)]
struct Orders {
    speed: f32,
    aiming: bool,
}

#[derive(Events)]
enum Happened {
    Hit { amount: f32 },
}

pub(super) struct ByStructs {
    world: World,
    crowd: Crowd<World>,
    bots: Vec<BotId>,
    senses: Fields<Senses>,
    orders: Fields<Orders>,
    ordered: Vec<Orders>,
}

impl ByStructs {
    pub(super) fn new(bots: usize) -> ByStructs {
        let (world, crowd, bots) = spawn(Roster::full(bots));
        let senses = Fields::new(crowd.machine()).expect("the inputs fit");
        let orders = Fields::new(crowd.machine()).expect("the outputs fit");
        let ordered = bots.iter().map(|_| Orders::default()).collect();
        ByStructs { world, crowd, bots, senses, orders, ordered }
    }
}

impl Contender<Senses> for ByStructs {
    fn frame(&mut self, frame: &Frame<Senses>) {
        let ByStructs { world, crowd, bots, senses, orders, ordered } = self;
        world.now = frame.now;
        senses.write_all(crowd, &frame.senses).expect("they fit");
        for hit in &frame.hits {
            let event = Happened::Hit { amount: hit.amount }.to_event();
            crowd.send(bots[hit.slot], &event).expect("it fits");
        }
        crowd.tick(world, DT);
        orders.read_all(crowd, ordered).expect("they fit");
        for (ordered, (_, (speed, aiming))) in ordered.iter().zip(world.parts()) {
            (*speed, *aiming) = (ordered.speed, ordered.aiming);
        }
    }

    fn checksum(&self) -> u32 {
        self.world.checksum()
    }
}
