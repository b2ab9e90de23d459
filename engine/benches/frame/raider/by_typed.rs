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
}

impl ByStructs {
    pub(super) fn new(bots: usize) -> ByStructs {
        let (world, crowd, bots) = spawn(Roster::full(bots));
        let senses = Fields::new(crowd.machine()).expect("the inputs fit");
        let orders = Fields::new(crowd.machine()).expect("the outputs fit");
        ByStructs { world, crowd, bots, senses, orders }
    }
}

impl Contender<Senses> for ByStructs {
    fn frame(&mut self, frame: &Frame<Senses>) {
        let ByStructs { world, crowd, bots, senses, orders } = self;
        world.now = frame.now;
        for (&bot, sensed) in bots.iter().zip(&frame.senses) {
            senses.write(crowd, bot, sensed).expect("they fit");
        }
        for hit in &frame.hits {
            let event = Happened::Hit { amount: hit.amount }.to_event();
            crowd.send(bots[hit.slot], &event).expect("it fits");
        }
        crowd.tick(world, DT);
        for (&bot, (_, (speed, aiming))) in bots.iter().zip(world.parts()) {
            let mut ordered = Orders { speed: *speed, aiming: *aiming };
            orders.read(crowd, bot, &mut ordered).expect("they fit");
            (*speed, *aiming) = (ordered.speed, ordered.aiming);
        }
    }

    fn checksum(&self) -> u32 {
        self.world.checksum()
    }
}
