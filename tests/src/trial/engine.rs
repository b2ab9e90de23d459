//! Plays a plan on the engine: on lone bots, on one crowd, or on many crowds that exchange messages.

use std::collections::BTreeMap;

use botchart::{Bot, BotId, Crowd, Entity, Event, Executor, Machine, Spawn, Value};

use super::{Life, Plan, Transcript, View};
use crate::game::Game;

/// How to run a crowd. Only an upset with an edited machine may change what happens.
#[derive(Clone, Default)]
pub struct Setup {
    /// How it is run, if not as it chooses.
    pub executor: Option<Executor>,
    /// With more than one, ticks in parallel.
    pub threads: usize,
    /// Runs the blocks as jobs, last first.
    pub jobs: bool,
    /// Watches a bot and observes all.
    pub watched: bool,
    /// Writes inputs by whole columns.
    pub columns: bool,
    /// Spawns the bots of each tick last first.
    pub reversed: bool,
    /// What is done to the crowd before which ticks.
    pub upsets: Vec<(u32, Upset)>,
}

impl std::fmt::Display for Setup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let upset = self.upsets.first().map(|(tick, upset)| match upset {
            Upset::Reload(_) => format!("reloaded from tick {tick}"),
            Upset::Restore(_) => format!("restored from tick {tick}"),
            Upset::Transfer => format!("with its bots taken out and put back from tick {tick}"),
            Upset::Rollback => format!("rolled back from tick {tick}"),
        });
        let flags = [
            (self.jobs, "as jobs"),
            (self.watched, "watched"),
            (self.columns, "by columns"),
            (self.reversed, "reversed"),
        ];
        let flags = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned());
        let traits: Vec<String> = self
            .executor
            .map(|executor| format!("{executor:?}"))
            .into_iter()
            .chain(flags)
            .chain(upset)
            .collect();
        write!(f, "a crowd on {} threads, {}", self.threads.max(1), traits.join(", "))
    }
}

/// Something that is done to a crowd between two ticks.
#[derive(Clone)]
pub enum Upset {
    /// Reloads it.
    Reload(Machine),
    /// Saves it as text, and restores that into a new crowd of this machine.
    Restore(Machine),
    /// Ticks on for a while, then goes back to a copy.
    Rollback,
    /// Takes every bot out and puts it back into another slot, by turns as it is, as text and compact.
    Transfer,
}

/// Plays each followed bot as a [`Bot`], reloading `edit` before its tick.
pub fn play_alone(machine: &Machine, plan: &Plan, edit: Option<(u32, &Machine)>) -> Transcript {
    let mut transcript = Transcript::new();
    for life in plan.followed.iter().filter(|life| life.born < plan.ticks) {
        let mut game = Game { tick: life.born, ..Game::default() };
        let machine =
            edit.filter(|&(tick, _)| tick <= life.born).map_or(machine, |(_, edited)| edited);
        let spawn = spawn(machine, plan, life);
        let mut bot =
            Bot::spawn(machine, &Game::bindings(), &mut game, plan.seed, &spawn).expect("a bot");
        let mut views = vec![view(bot.crowd(), bot.id(), &mut game)];
        for tick in life.born..life.dies.min(plan.ticks) {
            game.tick = tick;
            if let Some((_, edited)) = edit.filter(|&(at, _)| at == tick && at > life.born) {
                bot.reload(&mut game, edited).expect("a reload");
            }
            let (inputs, events) = orders(bot.crowd().machine(), plan, life, tick);
            inputs.into_iter().for_each(|(input, value)| bot.set(input, value).expect("an input"));
            events.iter().for_each(|event| bot.send(event).expect("an event"));
            bot.set_time_scale(plan.time_scale(life.entity, tick)).expect("a scale");
            bot.tick(&mut game, plan.dt(tick));
            views.push(view(bot.crowd(), bot.id(), &mut game));
        }
        transcript.insert(life.entity, views);
    }
    transcript
}

/// Plays all bots in one crowd. Also returns the crowd's hash after each tick.
pub fn play_crowd(machine: &Machine, plan: &Plan, setup: &Setup) -> (Transcript, Vec<u64>) {
    let mut stage = Stage::new(machine, plan, setup, plan.lives.clone());
    let pool = (setup.threads > 1).then(|| {
        rayon::ThreadPoolBuilder::new().num_threads(setup.threads).build().expect("threads")
    });
    let mut hashes = Vec::new();
    for tick in 0..plan.ticks {
        stage.prepare(tick);
        let (crowd, game, dt) = (&mut stage.crowd, &mut stage.game, plan.dt(tick));
        match &pool {
            Some(pool) => pool.install(|| crowd.tick_parallel(game, dt)),
            None if setup.jobs => crowd.tick_jobs(game, dt, |jobs| {
                jobs.into_iter().collect::<Vec<_>>().into_iter().rev().for_each(|job| job.run());
            }),
            None => crowd.tick(game, dt),
        }
        stage.record(tick);
        hashes.push(stage.crowd.hash());
    }
    (stage.finish(), hashes)
}

/// When crowds exchange. What the game does between two ticks lies before the one exchange, or after the other.
#[derive(Clone, Copy, PartialEq)]
pub enum Exchange {
    /// Messages and shared variables then go as in one crowd.
    BeforeTick,
    /// Tokens then go as in one crowd.
    AfterTick,
}

/// Plays the bots dealt out over several crowds.
pub fn play_exchanging(
    machine: &Machine,
    plan: &Plan,
    crowds: usize,
    when: Exchange,
) -> Transcript {
    let setup = Setup::default();
    let deal = |hand| plan.lives.iter().copied().skip(hand).step_by(crowds).collect();
    let mut stages: Vec<Stage> =
        (0..crowds).map(|hand| Stage::new(machine, plan, &setup, deal(hand))).collect();
    let exchange = |stages: &mut [Stage], now: Exchange| {
        if now == when {
            botchart::exchange(
                &mut stages.iter_mut().map(|stage| &mut stage.crowd).collect::<Vec<_>>(),
            );
        }
    };
    for tick in 0..plan.ticks {
        stages.iter_mut().for_each(|stage| stage.prepare(tick));
        exchange(&mut stages, Exchange::BeforeTick);
        stages.iter_mut().for_each(|stage| stage.crowd.tick(&mut stage.game, plan.dt(tick)));
        exchange(&mut stages, Exchange::AfterTick);
        stages.iter_mut().for_each(|stage| stage.record(tick));
    }
    stages.into_iter().flat_map(Stage::finish).collect()
}

struct Stage<'a> {
    plan: &'a Plan,
    setup: &'a Setup,
    lives: Vec<Life>,
    crowd: Crowd<Game>,
    game: Game,
    ids: BTreeMap<u64, BotId>,
    transcript: Transcript,
}

impl<'a> Stage<'a> {
    fn new(machine: &Machine, plan: &'a Plan, setup: &'a Setup, mut lives: Vec<Life>) -> Self {
        if setup.reversed {
            lives.reverse();
        }
        let crowd = Crowd::new(machine, &Game::bindings(), plan.seed).expect("a crowd");
        Stage {
            plan,
            setup,
            lives,
            crowd,
            game: Game::default(),
            ids: BTreeMap::new(),
            transcript: Transcript::new(),
        }
    }

    fn prepare(&mut self, tick: u32) {
        self.game.tick = tick;
        for (_, upset) in self.setup.upsets.iter().filter(|(at, _)| *at == tick) {
            self.upset(upset);
        }
        if let Some(executor) = self.setup.executor {
            self.crowd.set_executor(executor);
        }
        self.crowd.check_rules(true);
        self.replace_bots(tick);
        if self.setup.watched {
            self.crowd.watch(self.ids.values().next_back().copied());
            self.crowd.observe(true);
        }
        self.give_orders(tick);
    }

    fn upset(&mut self, upset: &Upset) {
        match upset {
            Upset::Reload(machine) => self.crowd.reload(&mut self.game, machine).expect("a reload"),
            Upset::Restore(machine) => {
                let text =
                    serde_json::to_string(&self.crowd.snapshot()).expect("a snapshot as text");
                self.crowd = Crowd::new(machine, &Game::bindings(), 0).expect("a crowd");
                self.crowd
                    .restore(&mut self.game, &serde_json::from_str(&text).expect("a snapshot"))
                    .expect("a restore");
            }
            Upset::Transfer => {
                let taken: Vec<_> =
                    self.ids.values().map(|&bot| self.crowd.take(bot).expect("a bot")).collect();
                for (index, (id, saved)) in self.ids.values_mut().zip(taken).enumerate() {
                    let through_text = |saved| {
                        serde_json::from_str(&serde_json::to_string(&saved).expect("text"))
                            .expect("a bot")
                    };
                    let saved = match index % 3 {
                        0 => saved,
                        1 => through_text(saved),
                        _ => through_text(saved.compact()),
                    };
                    *id = self.crowd.insert(&mut self.game, &saved).expect("room for it");
                }
            }
            Upset::Rollback => {
                let (saved, mut game) = (self.crowd.clone(), self.game.clone());
                (0..3).for_each(|_| self.crowd.tick(&mut game, 0.25));
                self.crowd.clone_from(&saved);
            }
        }
    }

    fn replace_bots(&mut self, tick: u32) {
        for life in self.lives.iter().filter(|life| life.dies == tick) {
            let bot = self.ids.remove(&life.entity).expect("a living bot");
            self.crowd.remove(&mut self.game, bot).expect("a removal");
        }
        for life in self.lives.iter().filter(|life| life.born == tick) {
            let spawn = spawn(self.crowd.machine(), self.plan, life);
            let bot = self.crowd.spawn(&mut self.game, &spawn).expect("a spawn");
            self.ids.insert(life.entity, bot);
            if self.plan.followed.iter().any(|followed| followed.entity == life.entity) {
                self.transcript.insert(life.entity, vec![view(&self.crowd, bot, &mut self.game)]);
            }
        }
    }

    fn give_orders(&mut self, tick: u32) {
        let column = self.crowd.machine().var::<f32>("x").ok().filter(|_| self.setup.columns);
        let mut values = vec![0.0; self.ids.values().map(|bot| bot.index() + 1).max().unwrap_or(0)];
        for life in self.lives.iter().filter(|life| life.spans(tick)) {
            let bot = self.ids[&life.entity];
            let (inputs, events) = orders(self.crowd.machine(), self.plan, life, tick);
            self.crowd
                .set_time_scale(bot, self.plan.time_scale(life.entity, tick))
                .expect("a scale");
            let old = column.map(|x| self.crowd.get(bot, x).expect("an input"));
            inputs
                .into_iter()
                .for_each(|(input, value)| self.crowd.set(bot, input, value).expect("an input"));
            events.iter().for_each(|event| self.crowd.send(bot, event).expect("an event"));
            if let (Some(x), Some(old)) = (column, old) {
                values[bot.index()] = self.crowd.get(bot, x).expect("an input");
                self.crowd.set(bot, x, old).expect("an input");
            }
        }
        if let Some(x) = column {
            self.crowd.write(x, |slot| values[slot]).expect("a column");
        }
    }

    fn record(&mut self, tick: u32) {
        for life in self.plan.followed.iter().filter(|life| life.spans(tick)) {
            if let Some(views) = self.transcript.get_mut(&life.entity) {
                views.push(view(&self.crowd, self.ids[&life.entity], &mut self.game));
            }
        }
        self.game.calls.clear();
    }

    fn finish(mut self) -> Transcript {
        self.ids
            .values()
            .for_each(|&bot| self.crowd.remove(&mut self.game, bot).expect("a removal"));
        assert!(self.game.running.is_empty(), "tasks outlived their bots");
        self.transcript
    }
}

impl Plan {
    /// Gives a bot the inputs and events of an entity, as far as its machine takes them.
    pub fn give_orders<G>(&self, crowd: &mut Crowd<G>, bot: BotId, entity: u64, tick: u32) {
        let (inputs, events) =
            orders(crowd.machine(), self, &Life { entity, born: 0, dies: 0 }, tick);
        inputs.into_iter().for_each(|(input, value)| _ = crowd.set(bot, input, value));
        events.iter().for_each(|event| _ = crowd.send(bot, event));
    }
}

/// Quicker than asking for a handle, which looks for a name to suggest.
fn declares(machine: &Machine, name: &str) -> bool {
    machine.variables().binary_search_by(|variable| variable.name.as_str().cmp(name)).is_ok()
}

fn spawn(machine: &Machine, plan: &Plan, life: &Life) -> Spawn {
    let values =
        plan.spawn_values(life.entity).into_iter().filter(|(name, _)| declares(machine, name));
    values.fold(Spawn::new().entity(Entity::new(life.entity)), |spawn, (name, value)| {
        spawn.set_named(name, value)
    })
}

fn orders(
    machine: &Machine,
    plan: &Plan,
    life: &Life,
    tick: u32,
) -> (Vec<(botchart::Var<Value>, Value)>, Vec<Event>) {
    let (inputs, events) = plan.orders(life.entity, tick);
    let inputs = inputs.into_iter().filter(|(name, _)| declares(machine, name));
    let inputs = inputs.map(|(name, value)| (machine.var(name).expect("a variable"), value));
    let events = events.into_iter().map(|event| {
        let declared = machine.events().iter().filter(|declared| declared.name == event.name);
        let fields = declared
            .flat_map(|declared| &declared.fields)
            .filter_map(|(name, _)| event.fields.get_key_value(name));
        fields.fold(Event::new(&event.name), |event, (name, &value)| event.with(name, value))
    });
    (inputs.collect(), events.collect())
}

fn view(crowd: &Crowd<Game>, bot: BotId, game: &mut Game) -> View {
    let machine = crowd.machine();
    let value =
        |name| crowd.get(bot, machine.var::<Value>(name).expect("a variable")).expect("a value");
    let entity = crowd.entity(bot).ok().and_then(|entity| entity.get()).expect("an entity");
    let leaves = crowd.leaves(bot).expect("a living bot");
    let faults = || crowd.faults().iter().filter(|fault| fault.bot == bot);
    View {
        leaves: leaves.map(|leaf| leaf.path.clone()).collect(),
        variables: machine
            .variables()
            .iter()
            .map(|variable| (variable.name.clone(), value(&variable.name)))
            .collect(),
        calls: game.calls.remove(&entity).unwrap_or_default(),
        faulted: faults().any(|fault| fault.rule.is_none()),
        broken: faults().filter_map(|fault| fault.rule.clone()).collect(),
    }
}
