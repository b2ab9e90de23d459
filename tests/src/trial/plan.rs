//! What happens to each bot in a trial. It depends on the bot's entity alone, so any bot can be replayed by itself.

use botchart::{Entity, Value};

use crate::generate::Dice;
use crate::reference::Event;

/// The course of one trial.
pub struct Plan {
    /// The seed of the bots' random streams, and of the plan itself.
    pub seed: u64,
    /// The ticks are numbered from 0 up to this.
    pub ticks: u32,
    /// All bots.
    pub lives: Vec<Life>,
    /// The bots whose every tick is written down.
    pub followed: Vec<Life>,
    /// Into how many squads the bots are dealt. A bot knows only of its own squad, so that a part of a large crowd can be played alone.
    pub squads: u64,
    /// How often in a hundred ticks an input changes.
    pub unrest: usize,
}

/// One bot. It is spawned and removed just before these ticks.
#[derive(Clone, Copy)]
pub struct Life {
    /// Its entity.
    pub entity: u64,
    /// Its first tick.
    pub born: u32,
    /// The first tick that it misses.
    pub dies: u32,
}

impl Life {
    /// Whether it takes part in a tick.
    pub fn spans(&self, tick: u32) -> bool {
        (self.born..self.dies).contains(&tick)
    }
}

impl Plan {
    /// Starts with `size` bots. In half of all plans some die, and others join later.
    pub fn new(seed: u64, size: usize, followed: usize) -> Plan {
        let (mut dice, ticks) = (Dice::new(&[seed, 1]), 32);
        let churn = dice.pick(&[0, 30]);
        let mut lives = Vec::new();
        for index in 0..size + size * churn / 100 {
            let born = if index < size { 0 } else { dice.below(20) as u32 };
            let dies = if dice.chance(churn) { born + 1 + dice.below(20) as u32 } else { ticks };
            lives.push(Life { entity: index as u64 * 3, born, dies });
        }
        // The ends of the crowd and of its first word of masks are the likeliest to go wrong.
        let mut picks = vec![size - 1, lives.len() - 1, 0, 64];
        picks.extend(0..lives.len().min(followed));
        picks.insert(2, dice.below(lives.len()));
        let mut chosen: Vec<Life> = Vec::new();
        for &life in picks.into_iter().filter_map(|index| lives.get(index)) {
            if chosen.len() < followed && chosen.iter().all(|other| other.entity != life.entity) {
                chosen.push(life);
            }
        }
        let squads = size.div_ceil(5) as u64;
        Plan { seed, ticks, lives, followed: chosen, squads, unrest: dice.pick(&[8, 30, 60]) }
    }

    /// The bots that share a squad with a followed one.
    pub fn around_followed(&self) -> Vec<Life> {
        let is_near = |life: &&Life| {
            self.followed
                .iter()
                .any(|followed| self.squad(followed.entity) == self.squad(life.entity))
        };
        self.lives.iter().filter(is_near).copied().collect()
    }

    fn squad(&self, entity: u64) -> u64 {
        entity / 3 % self.squads
    }

    /// Steady in half of all plans. It is always a whole number of the clock's units, so that rounding plays no part.
    pub fn dt(&self, tick: u32) -> f32 {
        let rates: &[f32] = if self.seed.is_multiple_of(2) {
            &[0.125]
        } else {
            &[0.125, 0.125, 0.0625, 0.25, 0.0, 1.5]
        };
        Dice::new(&[self.seed, 2, tick.into()]).pick(rates)
    }

    /// How fast time passes for a bot on a tick. In a third of all plans some bots are slowed, hurried or stopped for a while.
    pub fn time_scale(&self, entity: u64, tick: u32) -> f32 {
        let scales: &[f32] =
            if self.seed % 3 == 1 { &[1.0, 1.0, 1.0, 0.0, 0.5, 2.0] } else { &[1.0] };
        Dice::new(&[self.seed, 6, entity, (tick / 4).into()]).pick(scales)
    }

    /// The inputs and params that a bot is spawned with.
    pub fn spawn_values(&self, entity: u64) -> Vec<(&'static str, Value)> {
        let mut dice = Dice::new(&[self.seed, 3, entity]);
        let mut values = self.roll_inputs(entity, &mut dice, 60);
        values.push(("squad", format!("squad {}", self.squad(entity)).as_str().into()));
        values.extend(dice.chance(30).then_some(("pace", Value::Float(0.375))));
        values
    }

    /// The inputs that change, and the events that are sent, before a tick.
    pub fn orders(&self, entity: u64, tick: u32) -> (Vec<(&'static str, Value)>, Vec<Event>) {
        // Ticks on which the game touches no bot at all let the engine skip work.
        if Dice::new(&[self.seed, 4, (tick / 3).into()]).chance(25) {
            return Default::default();
        }
        let mut dice = Dice::new(&[self.seed, 5, entity, tick.into()]);
        let inputs = self.roll_inputs(entity, &mut dice, self.unrest);
        let count = if dice.chance(self.unrest) { dice.pick(&[1, 1, 2, 3]) } else { 0 };
        (inputs, (0..count).map(|_| self.roll_event(entity, &mut dice)).collect())
    }

    fn roll_inputs(
        &self,
        entity: u64,
        dice: &mut Dice,
        percent: usize,
    ) -> Vec<(&'static str, Value)> {
        let mut inputs = Vec::new();
        for name in ["a", "b", "n", "x", "place", "foe", "mood"] {
            if dice.chance(percent) {
                inputs.push((name, self.roll(entity, name, dice)));
            }
        }
        inputs
    }

    fn roll_event(&self, entity: u64, dice: &mut Dice) -> Event {
        let name =
            dice.pick(&["go", "go", "stop", "hit", "hit", "hit.hard", "spot", "hit.undeclared"]);
        let fields: &[_] = match name {
            "hit" => &[("amount", "x"), ("times", "n")][..dice.below(3)],
            "spot" => &[("at", "place"), ("who", "foe")],
            _ => &[],
        };
        let fields =
            fields.iter().map(|&(field, like)| (field.to_owned(), self.roll(entity, like, dice)));
        Event { name: name.into(), fields: fields.collect(), ..Event::default() }
    }

    fn roll(&self, entity: u64, input: &str, dice: &mut Dice) -> Value {
        let extreme = dice.chance(4);
        match input {
            "n" if extreme => Value::Int(dice.pick(&[i32::MIN, i32::MAX, -1])),
            "n" => Value::Int(dice.below(6) as i32),
            "x" if extreme => {
                Value::Float(dice.pick(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e-40]))
            }
            "x" => Value::Float(dice.below(12) as f32 / 2.0 - 1.0),
            "place" => Value::Vec3([(); 3].map(|()| dice.pick(&[0.0, 0.0, 1.0, -2.5]))),
            "foe" if dice.chance(20) => Value::Entity(Entity::NONE),
            "foe" => Value::Entity(Entity::new(
                3 * (self.squad(entity) + dice.below(7) as u64 * self.squads),
            )),
            "mood" => dice.pick(&["calm", "angry", "afraid"]).into(),
            _ => Value::Bool(dice.chance(50)),
        }
    }
}
