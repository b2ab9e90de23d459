//! A game that does all that a game can to its bots, at random, and keeps an account of how they stood.

use std::collections::BTreeMap;

use botchart::record::Recorder;
use botchart::replay::Replay;
use botchart::{
    Bindings, BotId, Crowd, Entity, Event, Items, Machine, Population, Role, SavedBot, Spawn,
    Status, TaskId, Type, Value, Who,
};
use botchart_tests::generate::{Dice, Reach, Sketch, load};
use botchart_tests::rig::machine;
use serde_json::{Value as Json, json};

const KINDS: [&str; 2] = ["north", "south"];

/// Each bot in words.
pub(crate) type Account = BTreeMap<Entity, String>;

pub(crate) struct Night {
    pub population: Population<u64>,
    /// The game is only the number of its tick.
    game: u64,
    dice: Dice,
    versions: Vec<Machine>,
    asleep: Vec<SavedBot>,
    earlier: Option<Population<u64>>,
    /// Whether it reloads, restores and rolls back.
    pub is_rough: bool,
    pub accounts: Vec<Account>,
}

/// A random machine, and an edit of it.
pub(crate) fn random(seed: u64) -> Option<Vec<Machine>> {
    let mut sketch = Sketch::new(seed, Reach::Social);
    let first = load(&sketch.files()).ok()?;
    sketch.edit(&mut Dice::new(&[seed, 7]));
    Some([first].into_iter().chain(load(&sketch.files()).ok()).collect())
}

/// It has all that passes between a bot, its team and its game.
pub(crate) fn wolf(nerve: f32) -> Json {
    json!({
        "vars": {
            "squad": { "type": "text", "default": "red", "role": "param", "group": true },
            "x": { "type": "float", "role": "input" },
            "mood": { "type": "text", "role": "input" },
            "bites": { "type": "int", "shared": "squad" }
        },
        "events": { "hit": { "amount": "float", "by": "text" }, "howl": {} },
        "tokens": { "attack": { "count": 2, "per": "squad" } },
        "game": {
            "lists": { "foes": { "item": { "who": "entity", "health": "float" } } },
            "functions": { "threat": { "args": ["who: entity"], "returns": "float" } },
            "conditions": { "senses": { "args": ["n: int"] } },
            "tasks": { "work": { "args": ["tag: int", "ticks: int", "succeeds: bool"] } }
        },
        "root": {
            "queries": { "prey": { "from": "foes()", "where": "it.health > 1", "score": "threat(it.who)" } },
            "states": [
                { "name": "circle", "transitions": [
                    { "when": format!("x > {nerve} && found(prey) && senses(1)"), "to": "bite" },
                    { "on": "hit", "when": "event.amount > 1 && event.by != mood", "to": "sulk" }
                ] },
                { "name": "bite", "claim": "attack", "enter": ["bites += 1"], "task": "work(1, 2, true)",
                  "transitions": [{ "result": "success", "to": "circle" }, { "result": "failure", "to": "sulk" }] },
                { "name": "sulk", "enter": ["send('howl') to squad"],
                  "transitions": [{ "after": 0.5, "to": "circle" }, { "on": "howl", "to": "circle" }] }
            ]
        }
    })
}

pub(crate) fn wolves() -> Vec<Machine> {
    vec![machine(wolf(0.0)), machine(wolf(1.0))]
}

fn bindings(machine: &Machine) -> Bindings<u64> {
    let dice =
        |tick: &u64, bot: Who, salt: u64| Dice::new(&[*tick, bot.entity.get().unwrap_or(0), salt]);
    let work = move |tick: &mut u64, task: TaskId, _: (i32, i32, bool), _: f32| {
        let ends = [Status::Running, Status::Running, Status::Success, Status::Failure];
        dice(tick, task.bot, task.serial().into()).pick(&ends)
    };
    let foes = move |tick: &u64, bot: Who, (): (), items: &mut Items<(Entity, f32)>| {
        let mut dice = dice(tick, bot, 0);
        items.extend((0..dice.below(4) as u64).map(|who| (Entity::new(who), dice.below(4) as f32)));
    };
    let mut bindings = Bindings::idle(machine)
        .task("work", work)
        .condition("senses", move |tick: &u64, bot: Who, (n,): (i32,)| {
            dice(tick, bot, n as u64).chance(50)
        });
    if !machine.lists().is_empty() && machine.state("bite").is_ok() {
        bindings = bindings.list("foes", &["who", "health"], foes).function(
            "threat",
            move |tick: &u64, bot: Who, (who,): (Entity,)| {
                dice(tick, bot, who.get().unwrap_or(9)).below(9) as f32
            },
        );
    }
    bindings
}

fn value(ty: &Type, dice: &mut Dice) -> Option<Value> {
    let float = |dice: &mut Dice| dice.pick(&[0.0, -0.0, 0.3, 1.5, 2.25, -7.0, 1e9]);
    Some(match ty {
        Type::Bool => dice.chance(50).into(),
        Type::Int => dice.pick(&[0, 1, 2, -3, i32::MAX]).into(),
        Type::Float => float(dice).into(),
        Type::Vec3 => [(); 3].map(|()| float(dice)).into(),
        Type::Entity => Entity::new(dice.below(8) as u64).into(),
        Type::Text => dice.pick(&["red", "blue", "grün"]).into(),
        _ => return None,
    })
}

fn describe<G>(crowd: &Crowd<G>, bot: BotId) -> String {
    let mut text = format!("{:?}", crowd.time_scale(bot).unwrap());
    for leaf in crowd.leaves(bot).unwrap() {
        text += &format!(" {} {:?},", leaf.path, crowd.time_in_state(bot, leaf.id).unwrap());
    }
    for task in crowd.tasks(bot).unwrap() {
        text += &format!(" {}{:?} no. {},", task.name, task.args, task.id.serial());
    }
    // What a team wrote reaches its bots between two ticks, so a replay has it one tick later.
    for variable in crowd.machine().variables().iter().filter(|it| it.shared.is_none()) {
        let var = crowd.machine().var::<Value>(&variable.name).unwrap();
        text += &format!(" {}={:?}", variable.name, crowd.get(bot, var).unwrap());
    }
    text
}

fn account<'a, G: 'a>(crowds: impl IntoIterator<Item = &'a Crowd<G>>) -> Account {
    let bots = crowds.into_iter().flat_map(|crowd| crowd.bots().map(move |bot| (crowd, bot)));
    bots.map(|(crowd, bot)| (crowd.entity(bot).unwrap(), describe(crowd, bot))).collect()
}

pub(crate) fn replayed(replay: &Replay) -> Account {
    account(replay.crowds().map(|(_, crowd)| crowd))
}

impl Night {
    pub(crate) fn new(
        versions: &[Machine],
        seed: u64,
        bots: usize,
        recorder: Option<&Recorder>,
    ) -> Night {
        let mut population = Population::new(&bindings(&versions[0]), seed);
        recorder.into_iter().for_each(|recorder| population.record(recorder));
        KINDS.into_iter().for_each(|kind| _ = population.add(kind, &versions[0]).unwrap());
        let (dice, versions) = (Dice::new(&[seed, 8]), versions.to_vec());
        let (asleep, accounts) = Default::default();
        let mut night = Night {
            population,
            game: 0,
            dice,
            versions,
            asleep,
            earlier: None,
            is_rough: false,
            accounts,
        };
        (0..bots).for_each(|_| night.spawn());
        night
    }

    pub(crate) fn play(&mut self, ticks: usize) -> &mut Night {
        for _ in 0..ticks {
            self.game += 1;
            for entity in account(self.population.crowds()).into_keys() {
                self.meddle(entity);
            }
            self.upset();
            let dt = self.dice.pick(&[0.1, 0.1, 0.016, 0.0, 0.7]);
            match self.dice.chance(50) {
                true => self.population.tick(&mut self.game, dt),
                false => self.population.tick_parallel(&mut self.game, dt),
            }
            self.accounts.push(account(self.population.crowds()));
        }
        self
    }

    fn spawn(&mut self) {
        let (kind, mut spawn) = (self.dice.pick(&KINDS), Spawn::new());
        for variable in self.population.crowd(kind).unwrap().machine().variables() {
            if matches!(variable.role, Role::Input | Role::Param)
                && let Some(value) = value(&variable.ty, &mut self.dice)
                && self.dice.chance(40)
            {
                spawn = spawn.set_named(&variable.name, value);
            }
        }
        self.population.spawn(&mut self.game, kind, &spawn).ok();
    }

    /// Some of it is refused, as in any game.
    fn meddle(&mut self, entity: Entity) {
        let Night { population, game, dice, .. } = self;
        let (crowd, bot) = population.bot_mut(entity).unwrap();
        let machine = crowd.machine().clone();
        for variable in machine.variables() {
            if dice.chance(if variable.role == Role::Input { 30 } else { 1 })
                && let Some(value) = value(&variable.ty, dice)
            {
                crowd.set(bot, machine.var::<Value>(&variable.name).unwrap(), value).ok();
            }
        }
        for declared in machine.events() {
            let mut event = Event::new(&declared.name);
            for (name, ty) in &declared.fields {
                event = value(ty, dice).into_iter().fold(event, |it, value| it.with(name, value));
            }
            if dice.chance(8) {
                crowd.send(bot, &event).ok();
            }
        }
        match (dice.below(150), dice.any(crowd.tasks(bot).unwrap())) {
            (0, _) => population.remove(game, entity).unwrap(),
            (1, _) => self.asleep.push(population.take(entity).unwrap()),
            (2, _) => _ = population.change_kind(game, entity, dice.pick(&KINDS)),
            (3..8, _) => crowd.set_time_scale(bot, dice.pick(&[0.0, 0.5, 1.0, 1.0, 2.0])).unwrap(),
            (8..30, Some(task)) => _ = crowd.finish(game, task.id, Status::Success),
            _ => {}
        }
    }

    fn upset(&mut self) {
        let Night { population, game, dice, is_rough, .. } = self;
        match dice.below(40) {
            0..6 => self.spawn(),
            6..10 => {
                _ = self.asleep.pop().map(|it| population.insert(game, dice.pick(&KINDS), &it))
            }
            10 | 11 if *is_rough => {
                _ = population.reload(game, dice.pick(&KINDS), &dice.pick(&self.versions))
            }
            12 | 13 if *is_rough => self.earlier = Some(population.clone()),
            14 => self.earlier.iter().for_each(|earlier| population.clone_from(earlier)),
            15 => _ = self.earlier.as_ref().map(|it| population.restore(game, &it.snapshot())),
            _ => {}
        }
    }
}
