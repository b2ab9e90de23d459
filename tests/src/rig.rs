//! One bot in a game that only writes down what it is asked to do, for tests that read as a story.

use std::collections::BTreeMap;

use botchart::{Bindings, Bot, Event, Machine, Problems, Status, Task, TaskId, Value, Who};
use serde_json::{Value as Json, json};

/// The seconds in a tick of a [`Rig`].
pub const DT: f32 = 0.1;

/// Loads `main.json` from files that need no `format` or `name`.
pub fn load_files(files: &[(&str, Json)]) -> Result<Machine, Problems> {
    let complete = |(name, file): &(&str, Json)| {
        let mut file = file.clone();
        (file["format"], file["name"]) = (json!(1), json!(name.trim_end_matches(".json")));
        (name.to_string(), botchart::format::to_text(&file))
    };
    Machine::from_sources(
        crate::generate::MAIN,
        &files.iter().map(complete).collect::<BTreeMap<_, _>>(),
    )
}

/// Loads a sound machine that needs no `format` or `name`.
pub fn machine(file: Json) -> Machine {
    load_files(&[(crate::generate::MAIN, file)]).expect("a sound machine")
}

/// A game that provides whatever a machine calls. Its conditions are true, and its tasks run until they are ended.
#[derive(Clone, Default)]
pub struct Diary {
    /// `name` for an action, `+name` for a task's start, and `-name` for its stop, with `:success` or `:failure` if it ended.
    pub lines: Vec<String>,
    /// The running tasks.
    pub running: BTreeMap<TaskId, String>,
}

impl Diary {
    /// The functions that these machines need.
    pub fn bindings(machines: &[&Machine]) -> Bindings<Diary> {
        let mut bindings = Bindings::new();
        for machine in machines {
            for condition in machine.conditions() {
                bindings =
                    bindings.condition(&condition.name, |_: &Diary, _: Who, _: Vec<Value>| true);
            }
            for action in machine.actions() {
                let name = action.name.clone();
                let write = move |diary: &mut Diary, _: Who, arguments: Vec<Value>| {
                    diary.lines.push(call(&name, &arguments))
                };
                bindings = bindings.action(&action.name, write);
            }
            for task in machine.tasks() {
                bindings = bindings.task(&task.name, Chore(task.name.clone()));
            }
        }
        bindings
    }

    /// The lines since they were last taken, joined by spaces.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.lines).join(" ")
    }
}

fn call(name: &str, arguments: &[Value]) -> String {
    let arguments: Vec<String> = arguments.iter().map(Value::to_string).collect();
    if arguments.is_empty() { name.to_owned() } else { format!("{name}({})", arguments.join(", ")) }
}

struct Chore(String);

impl Task<Diary, Vec<Value>> for Chore {
    fn start(&self, diary: &mut Diary, id: TaskId, arguments: Vec<Value>) {
        assert!(
            diary.running.insert(id, self.0.clone()).is_none(),
            "`{}` was started twice",
            self.0
        );
        diary.lines.push(format!("+{}", call(&self.0, &arguments)));
    }

    fn tick(&self, diary: &mut Diary, id: TaskId, _: Vec<Value>, _: f32) -> Status {
        assert!(
            diary.running.contains_key(&id),
            "`{}` was ticked while it was not running",
            self.0
        );
        Status::Running
    }

    fn stop(&self, diary: &mut Diary, id: TaskId, status: Status) {
        assert!(
            diary.running.remove(&id).is_some(),
            "`{}` was stopped while it was not running",
            self.0
        );
        let end = match status {
            Status::Running => "",
            Status::Success => ":success",
            Status::Failure => ":failure",
        };
        diary.lines.push(format!("-{}{end}", self.0));
    }
}

/// A bot and its game.
#[derive(Clone)]
pub struct Rig {
    /// The bot.
    pub bot: Bot<Diary>,
    /// Its game.
    pub diary: Diary,
}

impl Rig {
    /// Spawns a bot of a machine that needs no `format` or `name`.
    pub fn new(file: Json) -> Rig {
        Rig::of(&machine(file), 0)
    }

    /// Spawns a bot.
    pub fn of(machine: &Machine, seed: u64) -> Rig {
        let mut diary = Diary::default();
        let bot = Bot::new(machine, &Diary::bindings(&[machine]), &mut diary, seed).expect("a bot");
        Rig { bot, diary }
    }

    /// The machine that it runs.
    pub fn machine(&self) -> &Machine {
        self.bot.machine()
    }

    /// Writes a variable.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> &mut Rig {
        self.bot
            .set(self.machine().var::<Value>(name).expect("a variable"), value.into())
            .expect("a value that fits");
        self
    }

    /// Reads a variable.
    pub fn get<T: botchart::Data>(&self, name: &str) -> T {
        self.bot.get(self.machine().var::<T>(name).expect("a variable")).expect("a value")
    }

    /// Queues an event.
    pub fn send(&mut self, event: &str) -> &mut Rig {
        self.bot.send(&Event::new(event)).expect("room for an event");
        self
    }

    /// Runs one tick.
    pub fn tick(&mut self) -> &mut Rig {
        self.ticks(1)
    }

    /// Runs ticks of [`DT`].
    pub fn ticks(&mut self, count: u32) -> &mut Rig {
        (0..count).for_each(|_| self.bot.tick(&mut self.diary, DT));
        self
    }

    /// Ends the running task of this name, and runs one tick.
    pub fn end(&mut self, task: &str, status: Status) -> &mut Rig {
        let task = self.task(task);
        assert!(self.bot.finish(&mut self.diary, task, status));
        self.tick()
    }

    /// The running task of this name.
    pub fn task(&self, name: &str) -> TaskId {
        let found = self.diary.running.iter().find(|task| task.1 == name);
        *found
            .unwrap_or_else(|| panic!("`{name}` is not among {:?}", self.diary.running.values()))
            .0
    }

    /// Reloads to another machine.
    pub fn reload(&mut self, machine: &Machine) -> &mut Rig {
        let bindings = Diary::bindings(&[self.machine(), machine]);
        self.bot.reload_with(&mut self.diary, machine, &bindings).expect("a reload");
        self
    }

    /// The names of the active leaves, joined by spaces.
    pub fn leaves(&self) -> String {
        self.bot.leaves().map(|leaf| leaf.name.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Asserts the names of the active leaves.
    #[track_caller]
    pub fn is_in(&mut self, leaves: &str) -> &mut Rig {
        assert_eq!(self.leaves(), leaves);
        self
    }

    /// Asserts what the game was asked to do since this was last called.
    #[track_caller]
    pub fn did(&mut self, lines: &str) -> &mut Rig {
        assert_eq!(self.diary.take(), lines);
        self
    }

    /// Asserts the value of a variable.
    #[track_caller]
    pub fn has(&mut self, name: &str, value: impl Into<Value>) -> &mut Rig {
        assert_eq!(self.get::<Value>(name), value.into(), "`{name}`");
        self
    }
}
