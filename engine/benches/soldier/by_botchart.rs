//! A machine loaded from JSON, through the public API alone.

use botchart::{Bindings, BotId, Crowd, Machine, Spawn, StateId, Var};

use crate::race::Contender;
use crate::workload::{self, DT, Inputs};

pub(crate) const SOLDIER: &str = include_str!("soldier.json");

pub(crate) struct Charted {
    pub crowd: Crowd,
    pub bots: Vec<BotId>,
    floats: [Var<f32>; 2],
    flags: [Var<bool>; 3],
    /// What each leaf state adds to the checksum.
    codes: Vec<(StateId, u32)>,
}

impl Charted {
    pub(crate) fn soldiers(bots: usize) -> Charted {
        let codes = [
            ("chase", 1),
            ("strafe", 2),
            ("seek_cover", 3),
            ("in_cover", 4),
            ("shoot", 1 << 4),
            ("reload", 2 << 4),
        ];
        Charted::new(SOLDIER, bots, codes.map(|(path, code)| (path.to_owned(), code)))
    }

    pub(crate) fn new(
        json: &str,
        bots: usize,
        codes: impl IntoIterator<Item = (String, u32)>,
    ) -> Charted {
        let machine = Machine::from_json(json).expect("the machine loads");
        let mut crowd = Crowd::new(&machine, &Bindings::new(), 0).expect("it needs no bindings");
        Charted {
            bots: (0..bots)
                .map(|_| crowd.spawn(&mut (), &Spawn::new()).expect("there is room"))
                .collect(),
            floats: ["distance", "health"].map(|name| machine.var(name).expect("an input")),
            flags: ["visible", "has_weapon", "cover_near"]
                .map(|name| machine.var(name).expect("an input")),
            codes: codes
                .into_iter()
                .map(|(path, code)| (machine.state(&path).expect("a state"), code))
                .collect(),
            crowd,
        }
    }
}

impl Contender for Charted {
    fn set(&mut self, bot: usize, inputs: Inputs) {
        let bot = self.bots[bot];
        for (var, value) in self.floats.into_iter().zip([inputs.distance, inputs.health]) {
            self.crowd.set(bot, var, value).expect("it fits");
        }
        for (var, value) in
            self.flags.into_iter().zip([inputs.visible, inputs.has_weapon, inputs.cover_near])
        {
            self.crowd.set(bot, var, value).expect("it fits");
        }
    }

    fn copy_in(&mut self, world: &[Inputs]) {
        let ([distance, health], [visible, has_weapon, cover_near]) = (self.floats, self.flags);
        let copied = self.crowd.copy_in(world, |intake| {
            intake.write(distance, |inputs| inputs.distance);
            intake.write(health, |inputs| inputs.health);
            intake.write(visible, |inputs| inputs.visible);
            intake.write(has_weapon, |inputs| inputs.has_weapon);
            intake.write(cover_near, |inputs| inputs.cover_near);
        });
        copied.expect("it fits");
    }

    fn tick(&mut self) {
        self.crowd.tick(&mut (), DT);
    }

    fn checksum(&self, start: u32) -> u32 {
        let (crowd, machine) = (&self.crowd, self.crowd.machine());
        let (ammo, speed) =
            (machine.var("ammo").expect("a variable"), machine.var("speed").expect("a variable"));
        self.bots.iter().fold(start, |checksum, &bot| {
            let states = self
                .codes
                .iter()
                .filter(|code| crowd.is_active(bot, code.0) == Ok(true))
                .map(|code| code.1)
                .sum();
            workload::fold(
                checksum,
                states,
                crowd.get(bot, ammo).expect("it fits"),
                crowd.get(bot, speed).expect("it fits"),
            )
        })
    }
}
