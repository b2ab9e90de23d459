//! All that the bots of one machine were told in a minute of a shipped scenario.

use std::collections::BTreeMap;
use std::sync::Arc;

use botchart::{BotId, Event, Machine, Role, Status, Value, Var};
use botchart_sandbox::{Character, DT, Folders, Scenario, Signal, TICK_RATE, World};

pub(crate) const TICKS: usize = 60 * TICK_RATE as usize;

pub(crate) struct Recording {
    pub(crate) machine: Machine,
    pub(crate) inputs: Vec<Var<Value>>,
    pub(crate) tracks: Vec<Track>,
    pub(crate) tasks: BTreeMap<String, Tally>,
    /// The fields of each list that was asked, by its name.
    pub(crate) lists: BTreeMap<&'static str, &'static [&'static str]>,
    /// One more than the highest entity in the match.
    pub(crate) entities: u64,
    pub(crate) transition_rate: f32,
}

/// One character, through all its lives.
pub(crate) struct Track {
    pub(crate) entity: u64,
    pub(crate) params: Vec<(Var<Value>, Value)>,
    pub(crate) frames: Vec<Frame>,
    bot: Option<BotId>,
}

#[derive(Default)]
pub(crate) struct Frame {
    pub(crate) is_birth: bool,
    pub(crate) inputs: Vec<Value>,
    /// The indices of the inputs that differ from the frame before.
    pub(crate) changed: Vec<usize>,
    pub(crate) events: Vec<Event>,
    /// A bit for each of the machine's conditions: its latest answer.
    pub(crate) answers: u32,
    pub(crate) lists: Arc<Lists>,
}

/// The latest items of each list, by its name.
pub(crate) type Lists = BTreeMap<&'static str, Arc<Vec<Vec<Value>>>>;

/// How the ticks of the tasks of one name came out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) running: u64,
    pub(crate) succeeded: u64,
    pub(crate) failed: u64,
}

impl Recording {
    pub(crate) fn of(scenario: &str, file: &str) -> Self {
        let scenario = Folders::new(scenario, None)
            .and_then(|source| Scenario::load(&source))
            .expect("it is shipped");
        let mut world = World::new(&scenario, 1);
        world.observe(true);
        let index = world
            .crowds()
            .iter()
            .position(|brains| brains.file == file)
            .expect("the scenario runs it");
        let machine = world.crowds()[index].crowd.machine().clone();
        let inputs = machine.variables().iter().filter(|variable| variable.role == Role::Input);
        let members =
            world.characters().iter().filter(|me| me.mind.is_some_and(|mind| mind.crowd == index));
        let mut recording = Self {
            inputs: inputs
                .map(|variable| machine.var(&variable.name).expect("it is the machine's"))
                .collect(),
            tracks: members.map(|me| Track::of(me, &scenario, &machine)).collect(),
            tasks: BTreeMap::new(),
            lists: BTreeMap::new(),
            entities: world.characters().len() as u64,
            transition_rate: 0.0,
            machine,
        };
        for _ in 0..TICKS {
            recording.step(&mut world, index);
        }
        recording
    }

    fn step(&mut self, world: &mut World, index: usize) {
        let signals = world.step_tapped(&[]);
        let crowd = world.crowds()[index].crowd;
        self.transition_rate +=
            crate::fired(crowd) as f32 / ((self.tracks.len() * TICKS) as f32 * DT);
        for track in &mut self.tracks {
            let me = &world.characters()[track.entity as usize];
            let Some(bot) = me.mind.map(|mind| mind.bot) else {
                // The dead have no bot, so their inputs stay as they were.
                let inputs = track.frames.last().expect("it has lived").inputs.clone();
                track.frames.push(Frame { inputs, ..Frame::default() });
                continue;
            };
            let inputs: Vec<_> = self
                .inputs
                .iter()
                .map(|&var| crowd.get(bot, var).expect("the bot is there"))
                .collect();
            let last = track.frames.last();
            let mut frame = Frame {
                is_birth: track.bot.replace(bot) != Some(bot),
                changed: (0..inputs.len())
                    .filter(|&input| last.is_none_or(|last| last.inputs[input] != inputs[input]))
                    .collect(),
                answers: last.map_or(0, |last| last.answers),
                lists: last.map(|last| last.lists.clone()).unwrap_or_default(),
                events: Vec::new(),
                inputs,
            };
            for (_, signal) in signals.iter().filter(|(id, _)| *id == me.id) {
                match *signal {
                    Signal::Event(ref event) => frame.events.push(**event),
                    Signal::Answer(name, answer) => {
                        let bit = self
                            .machine
                            .conditions()
                            .iter()
                            .position(|known| known.name == name)
                            .expect("it was asked");
                        frame.answers = frame.answers & !(1 << bit) | u32::from(answer) << bit;
                    }
                    Signal::Items(name, fields, ref items) => {
                        self.lists.insert(name, fields);
                        Arc::make_mut(&mut frame.lists).insert(name, Arc::new(items.clone()));
                    }
                    Signal::Ended(name, Status::Success) => {
                        self.tasks.entry(name.to_owned()).or_default().succeeded += 1
                    }
                    Signal::Ended(name, _) => {
                        self.tasks.entry(name.to_owned()).or_default().failed += 1
                    }
                }
            }
            for task in crowd.tasks(bot).expect("the bot is there") {
                self.tasks.entry(task.name).or_default().running += 1;
            }
            track.frames.push(frame);
        }
    }
}

impl Track {
    fn of(me: &Character, scenario: &Scenario, machine: &Machine) -> Self {
        let given = &scenario.spec().spawns[me.spawn()].params;
        let params = machine.variables().iter().filter_map(|variable| {
            Some((
                machine.var(&variable.name).ok()?,
                Value::from_json(&variable.ty, given.get(&variable.name)?).ok()?,
            ))
        });
        Self { entity: me.id.0.into(), params: params.collect(), frames: Vec::new(), bot: None }
    }
}
