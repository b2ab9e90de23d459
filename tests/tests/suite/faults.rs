//! Edits without end, and values that make no sense.

use std::collections::BTreeSet;

use botchart::{BotId, Crowd, Machine, Spawn, State, StateKind, StateRole, Value};
use botchart_tests::game::{Game, careless_game};
use botchart_tests::generate::{Dice, Reach, Sketch, damage, load};
use botchart_tests::rig::Rig;
use botchart_tests::trial::{Plan, seeds};
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde_json::{Value as Json, json};

/// Asserts that each bot's active states form a tree as they should.
fn assert_states_valid<G>(crowd: &Crowd<G>, context: &str) {
    let states = crowd.machine().states();
    for bot in crowd.bots() {
        let is_active = |state: &State| crowd.is_active(bot, state.id).unwrap();
        assert!(is_active(&states[0]), "{context}: the root is not active");
        for state in states {
            let children = state.children.iter().map(|child| &states[child.index()]);
            let layers = children
                .clone()
                .filter(|child| !matches!(child.kind, StateKind::History | StateKind::DeepHistory));
            let has_nodes = children.clone().any(|child| child.role == StateRole::Node);
            let expected = match state.kind {
                _ if !is_active(state) => 0..=0,
                StateKind::Parallel if has_nodes => 0..=state.children.len(),
                _ if has_nodes => 0..=1,
                StateKind::Compound => 1..=1,
                StateKind::Parallel => layers.clone().count()..=layers.count(),
                _ => 0..=0,
            };
            let active = children.filter(|child| is_active(child)).count();
            assert!(
                expected.contains(&active),
                "{context}: `{}` has {active} active children",
                state.path
            );
        }
    }
}

/// Asserts that the bots' states are valid, and that the game runs just their tasks.
pub(crate) fn assert_valid(crowd: &Crowd<Game>, game: &Game, context: &str) {
    assert_states_valid(crowd, context);
    let tasks: BTreeSet<_> =
        crowd.bots().flat_map(|bot| crowd.tasks(bot).unwrap()).map(|task| task.id).collect();
    assert!(
        tasks.iter().eq(game.running.keys()),
        "{context}: the bots run {tasks:?}, the game {:?}",
        game.running
    );
}

/// A crowd under a designer who never stops editing. Returns how many edits did not load.
fn edit_under_a_crowd(seed: u64, edits: u32) -> u32 {
    let (mut dice, plan, mut game) = (Dice::new(&[seed]), Plan::new(seed, 5, 5), Game::default());
    let mut sketch = Sketch::new(seed, Reach::Social);
    let mut crowd = Crowd::new(&load(&sketch.files()).unwrap(), &Game::bindings(), seed).unwrap();
    let mut bots: Vec<BotId> = (0..dice.pick(&[3, 3, 9, 40]))
        .map(|_| crowd.spawn(&mut game, &Spawn::new()).unwrap())
        .collect();
    let mut broken = 0;
    for tick in 0..edits {
        sketch.edit(&mut dice);
        let mut files = sketch.files();
        let is_damaged = dice.chance(20);
        if is_damaged {
            damage(&mut files, &mut dice);
        }
        let context = format!("BOTCHART_SEED={seed}, edit {tick}");
        match load(&files).and_then(|machine| crowd.reload(&mut game, &machine)) {
            Ok(()) => assert_valid(&crowd, &game, &context),
            Err(problems) => {
                assert!(is_damaged && problems.has_errors(), "{context}: {problems}\n{files}");
                broken += 1;
            }
        }
        if dice.chance(20) {
            crowd.remove(&mut game, bots.swap_remove(dice.below(bots.len()))).unwrap();
            bots.push(crowd.spawn(&mut game, &Spawn::new()).unwrap());
        }
        bots.iter()
            .zip(0..)
            .for_each(|(&bot, entity)| plan.give_orders(&mut crowd, bot, entity, tick));
        game.tick = tick;
        crowd.tick(&mut game, plan.dt(tick));
        assert_valid(&crowd, &game, &context);
        game.calls.clear();
    }
    bots.into_iter().for_each(|bot| crowd.remove(&mut game, bot).unwrap());
    assert!(game.running.is_empty(), "BOTCHART_SEED={seed}: tasks outlived their bots");
    broken
}

/// `BOTCHART_EFFORT=100` makes 10,000 edits.
#[test]
fn edits_leave_every_bot_valid_and_stop_every_task() {
    let broken: u32 = seeds(1).map(|seed| edit_under_a_crowd(seed, 100)).sum();
    assert!(broken > 0, "no edit was broken");
}

#[test]
fn memory_stays_flat_over_reloads() {
    let (mut sketch, mut dice, mut game) =
        (Sketch::new(3, Reach::Social), Dice::new(&[3]), Game::default());
    let versions: Vec<_> = (0..20).map(|_| (sketch.edit(&mut dice), sketch.files()).1).collect();
    let mut crowd = Crowd::new(&load(&versions[0]).unwrap(), &Game::bindings(), 0).unwrap();
    (0..5).for_each(|_| _ = crowd.spawn(&mut game, &Spawn::new()).unwrap());
    let mut round = || {
        for files in &versions {
            crowd.reload(&mut game, &load(files).unwrap()).unwrap();
            crowd.tick(&mut game, 0.5);
            game.calls.clear();
        }
    };
    (0..3).for_each(|_| round());
    let growth = allocation_counter::measure(|| (0..5).for_each(|_| round())).bytes_current;
    assert!(growth < 16 * 100, "{growth} more bytes are in use after 100 reloads");
}

fn stopwatch() -> Rig {
    Rig::new(
        json!({ "vars": { "seen": { "type": "float" } }, "root": { "tick": ["seen = dt"], "states": [
        { "name": "waiting", "transitions": [{ "after": 1, "to": "rung" }, { "every": 0.25, "do": ["beat()"] }] }, { "name": "rung" }
    ] } }),
    )
}

#[test]
fn a_negative_or_nan_dt_counts_as_zero() {
    for dt in [-1.0, f32::NAN, f32::NEG_INFINITY, f32::MIN] {
        let mut rig = stopwatch();
        rig.ticks(9).did("beat beat beat");
        rig.bot.tick(&mut rig.diary, dt);
        rig.has("seen", 0.0).is_in("waiting").did("").tick().is_in("rung");
    }
}

#[test]
fn a_huge_dt_counts_as_a_year_however_often_it_comes() {
    for dt in [f32::INFINITY, f32::MAX, 1e12] {
        let mut rig = stopwatch();
        rig.bot.tick(&mut rig.diary, dt);
        assert!((365.0..=366.0).contains(&(rig.is_in("rung").get::<f32>("seen") / 86_400.0)));
        (0..2000).for_each(|_| rig.bot.tick(&mut rig.diary, dt));
        assert!(rig.is_in("rung").bot.crowd().time() > 0.0);
    }
}

#[test]
fn wild_inputs_and_dts_leave_every_bot_valid() {
    let floats =
        [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, -0.0, 1e-45, -1.0, 0.125];
    for seed in seeds(8) {
        let (machine, mut game, mut dice) = (
            load(&Sketch::new(seed + 8000, Reach::Social).files()).unwrap(),
            Game::default(),
            Dice::new(&[seed]),
        );
        let mut crowd = Crowd::new(&machine, &Game::bindings(), seed).unwrap();
        let bots: Vec<_> = (0..dice.pick(&[1, 40]))
            .map(|_| crowd.spawn(&mut game, &Spawn::new()).unwrap())
            .collect();
        for _ in 0..12 {
            for &bot in &bots {
                let variable = dice.pick(machine.variables());
                let value = match variable.default {
                    Value::Float(_) => Value::Float(dice.pick(&floats)),
                    Value::Vec3(_) => Value::Vec3([(); 3].map(|()| dice.pick(&floats))),
                    Value::Int(_) if variable.name != "fuel" => {
                        Value::Int(dice.pick(&[i32::MIN, i32::MAX]))
                    }
                    other => other,
                };
                crowd.set(bot, machine.var::<Value>(&variable.name).unwrap(), value).unwrap();
            }
            crowd.tick(&mut game, dice.pick(&floats));
            assert_valid(&crowd, &game, &format!("BOTCHART_SEED={seed}"));
        }
        let (hash, text) = (crowd.hash(), serde_json::to_string(&crowd.snapshot()).unwrap());
        crowd.restore(&mut game, &serde_json::from_str(&text).unwrap()).unwrap();
        assert_eq!(crowd.hash(), hash, "BOTCHART_SEED={seed}");
    }
}

#[test]
fn a_comparison_with_nan_is_false_and_a_meter_recovers_from_it() {
    let mut rig = Rig::new(
        json!({ "vars": { "x": { "type": "float", "role": "input" }, "n": { "type": "int", "default": 5 } }, "root": {
        "meters": { "alarm": { "while": "true", "fill": "x", "chance": 0 } },
        "tick": ["n = round(x)"],
        "transitions": [{ "when": "x < 1 || x >= 1 || x == x", "do": ["compared()"] }]
    } }),
    );
    rig.set("x", f32::NAN)
        .tick()
        .did("")
        .has("n", 0)
        .set("x", f32::MAX)
        .tick()
        .did("compared")
        .has("n", i32::MAX)
        .has("alarm", 1.0);
}

#[test]
fn damaged_machines_load_or_say_where_they_are_wrong() {
    let mut refused = 0;
    for seed in seeds(20) {
        let (mut files, mut dice) = (Sketch::new(seed, Reach::Social).files(), Dice::new(&[seed]));
        (0..=dice.below(3)).for_each(|_| damage(&mut files, &mut dice));
        let run = |machine: Machine| {
            (0..4).fold(Rig::of(&machine, seed), |mut rig, _| rig.send("go").tick().clone())
        };
        if let Err(problems) = load(&files).map(run) {
            assert!(
                problems.iter().any(|problem| problem.is_error() && !problem.file.is_empty()),
                "BOTCHART_SEED={seed}: {problems}"
            );
            refused += 1;
        }
    }
    // The damage of a single seed may be harmless.
    assert!(refused > 0 || std::env::var_os("BOTCHART_SEED").is_some());
}

#[test]
fn a_damaged_snapshot_gets_an_error_and_changes_nothing() {
    let mut refused = 0;
    for seed in seeds(1) {
        let (machine, mut game, mut dice) = (
            load(&Sketch::new(seed, Reach::Social).files()).unwrap(),
            Game::default(),
            Dice::new(&[seed]),
        );
        let mut crowd = Crowd::new(&machine, &Game::bindings(), seed).unwrap();
        (0..5).for_each(|_| _ = crowd.spawn(&mut game, &Spawn::new()).unwrap());
        (0..5).for_each(|_| crowd.tick(&mut game, 0.25));
        let sound = serde_json::to_value(crowd.snapshot()).unwrap();
        let (sound_hash, sound_game) = (crowd.hash(), game.clone());
        for _ in 0..30 {
            let (mut json, hash) = (sound.clone(), crowd.hash());
            damage(&mut json, &mut dice);
            if !serde_json::from_value(json)
                .is_ok_and(|snapshot| crowd.restore(&mut game, &snapshot).is_ok())
            {
                assert_eq!(crowd.hash(), hash, "BOTCHART_SEED={seed}");
                refused += 1;
            } else {
                // The damage changed nothing, so the game's tasks go back too.
                assert_eq!(crowd.hash(), sound_hash, "BOTCHART_SEED={seed}");
                game = sound_game.clone();
            }
            crowd.tick(&mut game, 0.25);
            assert_valid(&crowd, &game, &format!("BOTCHART_SEED={seed}"));
        }
    }
    assert!(refused > 0);
}

/// Gives a snapshot the checksum of what it now holds.
fn seal(snapshot: &mut Json) {
    let bytes = snapshot["save"].to_string().into_bytes();
    let (words, rest) = bytes.as_chunks();
    let words = words
        .iter()
        .map(|&word| u64::from_le_bytes(word))
        .chain(rest.iter().map(|&byte| byte.into()));
    snapshot["checksum"] =
        words.fold(0, |hash, word| SplitMix64::seed_from_u64(hash ^ word).next_u64()).into();
}

#[test]
fn damage_that_the_checksum_misses_is_refused_or_harmless() {
    let (mut refused, mut taken) = (0, 0);
    for seed in seeds(2) {
        let (machine, mut dice) =
            (load(&Sketch::new(seed, Reach::Social).files()).unwrap(), Dice::new(&[seed]));
        let (plan, mut crowd) =
            (Plan::new(seed, 3, 3), Crowd::new(&machine, &careless_game(), seed).unwrap());
        let bots = [(); 4].map(|()| crowd.spawn(&mut (), &Spawn::new()).unwrap());
        crowd.remove(&mut (), bots[1]).unwrap();
        for tick in 0..6 {
            crowd.tick(&mut (), 0.25);
            bots.iter()
                .zip(0..)
                .for_each(|(&bot, entity)| plan.give_orders(&mut crowd, bot, entity, tick));
        }
        let sound = serde_json::to_value(crowd.snapshot()).unwrap();
        for _ in 0..40 {
            let mut json = sound.clone();
            // The tables of names are long, and would take most of the damage.
            let part =
                dice.pick(&["/save", "/save/bots", "/save/bots", "/save/bots/0", "/save/inbox"]);
            damage(json.pointer_mut(part).unwrap(), &mut dice);
            if dice.chance(25) {
                let key = dice.pick(&["ticks", "now", "slots", "generations", "free"]);
                json["save"][key] = dice.pick(&[
                    json!(0),
                    json!(3),
                    json!(u32::MAX),
                    json!(u64::MAX.to_string()),
                    json!([0, 0]),
                    json!([65535, 9, 0, 0, 0]),
                ]);
            }
            seal(&mut json);
            if !serde_json::from_value(json)
                .is_ok_and(|snapshot| crowd.restore(&mut (), &snapshot).is_ok())
            {
                refused += 1;
                continue;
            }
            taken += 1;
            (0..2).for_each(|_| crowd.tick(&mut (), 0.5));
            _ = crowd.spawn(&mut (), &Spawn::new());
            assert_states_valid(&crowd, &format!("BOTCHART_SEED={seed}"));
            crowd
                .restore(&mut (), &crowd.snapshot())
                .unwrap_or_else(|error| panic!("BOTCHART_SEED={seed}: {error}"));
            crowd
                .bots()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|bot| crowd.remove(&mut (), bot).unwrap());
        }
    }
    assert!(refused > 0 && taken > 0, "{refused} were refused, and {taken} taken");
}
