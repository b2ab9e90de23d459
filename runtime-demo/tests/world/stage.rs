//! Small scenarios, and ways to ask about a match.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use botchart::{BotId, Problems, Value};
use botchart_sandbox::{
    Brains, Character, CharacterId, EffectKind, Files, Folders, Input, Scenario, Source, TICK_RATE,
    World, shipped_scenarios,
};
use serde_json::{Value as Json, json};

pub(crate) const SEEDS: [u64; 3] = [1, 2, 3];
/// A machine that does nothing, for a body that a test drives or leaves standing.
pub(crate) const DUMMY: &str = "dummy.json";

/// Each is loaded once for all the tests.
pub(crate) fn shipped(name: &str) -> Scenario {
    static LOADED: LazyLock<BTreeMap<&str, OnceLock<Scenario>>> =
        LazyLock::new(|| shipped_scenarios().map(|name| (name, OnceLock::new())).collect());
    LOADED[name].get_or_init(|| load(&Folders::new(name, None).unwrap())).clone()
}

/// A scenario with these keys, and else an empty floor and the teams `a` and `b`.
pub(crate) fn files(keys: Json) -> Files {
    let mut scenario = json!({ "format": 1, "name": "test", "level": { "floor": [60, 60] }, "teams": [{ "name": "a" }, { "name": "b" }] });
    scenario.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    let mut files = Files::new("test.json", format!("{scenario:#}"));
    files.insert(DUMMY, machine(json!({})));
    files
}

/// A machine that may use all that the sandbox offers.
pub(crate) fn machine(root: Json) -> String {
    format!("{:#}", json!({ "format": 1, "name": "own", "use": ["sandbox.json"], "root": root }))
}

/// One that runs a task, and ends in `succeeded` or `failed`.
pub(crate) fn errand(task: &str) -> String {
    let ends = json!([{ "result": "success", "to": "succeeded" }, { "result": "failure", "to": "failed" }]);
    machine(
        json!({ "states": [{ "name": "busy", "task": task, "transitions": ends }, { "name": "succeeded" }, { "name": "failed" }] }),
    )
}

pub(crate) fn load(files: &dyn Source) -> Scenario {
    Scenario::load(files).unwrap_or_else(|error| panic!("{error}"))
}

pub(crate) fn scenario(keys: Json) -> Scenario {
    load(&files(keys))
}

pub(crate) fn refusal(files: &Files) -> String {
    Scenario::load(files).err().as_ref().map(Problems::to_string).expect("it should not load")
}

pub(crate) trait Play {
    fn world(&mut self) -> &mut World;

    /// Plays with nobody at the controls, and calls `look` after each step.
    fn play(&mut self, seconds: u32, mut look: impl FnMut(&World)) {
        self.play_until(seconds, |world| {
            look(world);
            false
        });
    }

    /// Returns whether it came to that in time.
    fn play_until(&mut self, seconds: u32, mut is_done: impl FnMut(&World) -> bool) -> bool {
        (0..seconds * TICK_RATE).any(|_| {
            self.world().step(&[]);
            is_done(self.world())
        })
    }

    /// Plays with the first player holding one input.
    fn hold(&mut self, seconds: u32, input: Input) {
        (0..seconds * TICK_RATE).for_each(|_| self.world().step(&[input]));
    }
}

impl Play for World {
    fn world(&mut self) -> &mut World {
        self
    }
}

pub(crate) fn body(world: &World, id: u32) -> &Character {
    world.character(CharacterId(id)).unwrap()
}

pub(crate) fn bot(world: &World, id: u32) -> (Brains<'_>, BotId) {
    world.bot_of(CharacterId(id)).unwrap()
}

pub(crate) fn is_in(world: &World, id: u32, path: &str) -> bool {
    let (Brains { crowd, .. }, bot) = bot(world, id);
    crowd.is_active(bot, crowd.machine().state(path).unwrap()).unwrap()
}

pub(crate) fn value(world: &World, id: u32, name: &str) -> Value {
    let (Brains { crowd, .. }, bot) = bot(world, id);
    crowd.get(bot, crowd.machine().var(name).unwrap()).unwrap()
}

/// Those who fired in the last step.
pub(crate) fn shooters(world: &World) -> impl Iterator<Item = u32> {
    let shots = world.effects().filter(|effect| {
        effect.tick == world.tick() && matches!(effect.kind, EffectKind::Shot { .. })
    });
    shots.map(|effect| effect.character.0)
}
