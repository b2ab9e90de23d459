//! A game for any machine, in which every float drifts on every tick, and all else changes every few seconds.

use botchart::record::Recorder;
use botchart::{
    Bindings, BotId, Crowd, Entity, Items, Machine, Problems, Role, Spawn, Status, TaskId, Type,
    Value, Var, Who,
};

use crate::noise::{drift, held};

pub(crate) const BOTS: u32 = 200;
pub(crate) const RATE: u32 = 60;
/// In each list.
const ITEMS: u32 = 4;

pub(crate) struct Game {
    /// The game's state is only the number of its frame.
    crowd: Crowd<u32>,
    now: u32,
    /// Each with what it is to be, by slot.
    inputs: Vec<(Var<Value>, Type, Vec<Value>)>,
    places: Vec<[f32; 3]>,
    mapped_by: Option<Recorder>,
}

fn value(ty: &Type, slot: u32, channel: u32, now: u32) -> Value {
    let (channel, slot) = (channel % 29, slot + (channel / 29) * BOTS);
    let dice = held(slot, channel, now, 256);
    match ty {
        // Never 0, since a soldier without health is dead, and idle.
        Type::Float => (1.0 + 59.0 * drift(slot, channel, now, 256)).into(),
        Type::Vec3 => place(slot, channel, now).into(),
        Type::Bool => (dice & 3 == 0).into(),
        Type::Int => ((dice & 31) as i32).into(),
        Type::Entity => Entity::from((dice & 3 != 0).then_some(u64::from(dice >> 2 & 63))).into(),
        Type::Text => if dice & 15 == 0 { "" } else { "rifle" }.into(),
        other => other.default_value(),
    }
}

/// On level ground.
fn place(slot: u32, channel: u32, now: u32) -> [f32; 3] {
    [60.0 * drift(slot, channel, now, 512), 0.0, 60.0 * drift(slot + (1 << 20), channel, now, 512)]
}

fn bindings(machine: &Machine) -> Bindings<u32> {
    let (mut bindings, slot) = (Bindings::idle(machine), |id: BotId| id.index() as u32);
    for (channel, it) in (0..).zip(machine.conditions()) {
        let ask = move |now: &u32, bot: Who, _: Vec<Value>| {
            held(slot(bot.id), channel, *now, 128) & 3 != 0
        };
        bindings = bindings.condition(&it.name, ask);
    }
    for (channel, it) in (0..).zip(machine.functions()) {
        let ty = it.fields[0].1.clone();
        let ask = move |now: &u32, bot: Who, _: Vec<Value>| value(&ty, slot(bot.id), channel, *now);
        bindings = bindings.function(&it.name, ask);
    }
    for it in machine.lists() {
        let (names, types): (Vec<_>, Vec<_>) =
            it.fields.iter().map(|it| (&*it.0, it.1.clone())).unzip();
        let fill = move |now: &u32, bot: Who, _: Vec<Value>, items: &mut Items<Vec<Value>>| {
            for item in 0..ITEMS {
                let fields = (8 * item..).zip(&types);
                items.push(
                    fields.map(|(channel, ty)| value(ty, slot(bot.id), channel, *now)).collect(),
                );
            }
        };
        bindings = bindings.list(&it.name, &names, fill);
    }
    for it in machine.tasks() {
        let tick = move |now: &mut u32, task: TaskId, _: Vec<Value>, _: f32| match held(
            slot(task.bot.id),
            task.serial() % 32,
            *now,
            1,
        ) % 256
        {
            0 => Status::Failure,
            1 | 2 => Status::Success,
            _ => Status::Running,
        };
        bindings = bindings.task(&it.name, tick);
    }
    bindings
}

impl Game {
    pub(crate) fn new(machine: &Machine) -> Result<Game, Problems> {
        let (mut crowd, mut inputs) = (Crowd::new(machine, &bindings(machine), 0)?, Vec::new());
        (0..BOTS).try_for_each(|_| crowd.spawn(&mut 0, &Spawn::new()).map(drop))?;
        for input in machine.variables().iter().filter(|it| it.role == Role::Input) {
            inputs.push((machine.var(&input.name)?, input.ty.clone(), Vec::new()));
        }
        Ok(Game { crowd, now: 0, inputs, places: Vec::new(), mapped_by: None })
    }

    pub(crate) fn record(&mut self, recorder: &Recorder, has_places: bool) {
        self.crowd.record(recorder);
        self.mapped_by = has_places.then(|| recorder.clone());
    }

    /// The game's own work, which is not timed.
    pub(crate) fn sense(&mut self, now: u32) {
        self.now = now;
        for (channel, (_, ty, values)) in (0..).zip(&mut self.inputs) {
            *values = (0..BOTS).map(|slot| value(ty, slot, channel, now)).collect();
        }
        self.places = (0..BOTS).map(|slot| place(slot, 31, now)).collect();
    }

    pub(crate) fn frame(&mut self) {
        for (var, _, values) in &self.inputs {
            self.crowd.write(*var, |slot| values[slot]).expect("they fit");
        }
        self.crowd.tick(&mut self.now, 1.0 / RATE as f32);
        if let Some(recorder) = &self.mapped_by {
            (0..).zip(&self.places).for_each(|(it, &place)| recorder.place(Entity::new(it), place));
        }
    }

    pub(crate) fn hash(&self) -> u64 {
        self.crowd.hash()
    }
}
