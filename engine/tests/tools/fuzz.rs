//! No machine, expression, script, snapshot or run of reloads makes the engine panic or leaves a bot invalid.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use botchart::script::{Options, Script};
use botchart::{
    Bindings, Crowd, Entity, Event, Machine, Problems, Role, Snapshot, Spawn, StateKind, StateRole,
    Status, Task, TaskId, Type, Value, Who,
};
use rand::RngExt;
use serde_json::Value as Json;

use crate::mutate::{Mutator, rounds};

/// The tasks that have been started and not stopped.
#[derive(Default)]
struct Game(BTreeSet<TaskId>);

struct Chore;

impl Task<Game, Vec<Value>> for Chore {
    fn start(&self, game: &mut Game, id: TaskId, _: Vec<Value>) {
        assert!(game.0.insert(id), "a task was started twice");
    }

    fn tick(&self, game: &mut Game, id: TaskId, _: Vec<Value>, dt: f32) -> Status {
        assert!(game.0.contains(&id), "a task was ticked that is not running");
        [Status::Success, Status::Failure]
            .get((dt.to_bits() as usize + id.bot.id.index()) % 7)
            .copied()
            .unwrap_or(Status::Running)
    }

    fn stop(&self, game: &mut Game, id: TaskId, _: Status) {
        assert!(game.0.remove(&id), "a task was stopped that is not running");
    }
}

fn bindings(machine: &Machine) -> Bindings<Game> {
    let mut bindings = Bindings::new();
    for condition in machine.conditions() {
        bindings = bindings.condition(&condition.name, |game: &Game, _: Who, _: Vec<Value>| {
            game.0.len().is_multiple_of(2)
        });
    }
    for action in machine.actions() {
        bindings = bindings.action(&action.name, |_: &mut Game, _: Who, _: Vec<Value>| {});
    }
    machine.tasks().iter().fold(bindings, |bindings, task| bindings.task(&task.name, Chore))
}

fn crowd(machine: &Machine, size: usize) -> (Crowd<Game>, Game) {
    let (mut crowd, mut game) =
        (Crowd::new(machine, &bindings(machine), 1).unwrap(), Game::default());
    (0..size).for_each(|_| _ = crowd.spawn(&mut game, &Spawn::new()).unwrap());
    (crowd, game)
}

/// One tick on inputs and a `dt` that include the hostile ones.
fn stir(crowd: &mut Crowd<Game>, game: &mut Game, fuzz: &mut Mutator) {
    let machine = crowd.machine().clone();
    for bot in crowd.bots().collect::<Vec<_>>() {
        for variable in machine.variables().iter().filter(|variable| variable.role == Role::Input) {
            let float =
                fuzz.pick(&[0.0, 1.0, 2.5, 14.0, 100.0, -3.0, f32::NAN, f32::INFINITY, f32::MIN]);
            let value = match variable.ty {
                Type::Bool => Value::Bool(fuzz.rng.random()),
                Type::Int => Value::Int(float as i32),
                Type::Float => Value::Float(float),
                Type::Vec3 => Value::Vec3([float, 1.0, 0.0]),
                Type::Entity => {
                    Value::Entity(fuzz.pick(&[Entity::NONE, Entity::new(0), Entity::new(99)]))
                }
                _ => variable.default,
            };
            crowd.set(bot, machine.var::<Value>(&variable.name).unwrap(), value).unwrap();
        }
        if !machine.events().is_empty() && fuzz.rng.random_ratio(1, 4) {
            crowd.send(bot, &Event::new(&fuzz.pick(machine.events()).name)).ok();
        }
    }
    crowd.tick(
        game,
        fuzz.pick(&[0.1, 0.1, 0.3, 0.017, 1.1, 6.0, 0.0, -1.0, f32::NAN, f32::INFINITY, 1e30]),
    );
    assert_valid(crowd, game);
}

#[track_caller]
fn assert_valid(crowd: &Crowd<Game>, game: &Game) {
    let states = crowd.machine().states();
    for bot in crowd.bots() {
        let active: BTreeSet<_> = states
            .iter()
            .map(|state| state.id)
            .filter(|&id| crowd.is_active(bot, id).unwrap())
            .collect();
        assert!(active.contains(&states[0].id));
        for state in active.iter().map(|id| &states[id.index()]) {
            let is_history = |kind| matches!(kind, StateKind::History | StateKind::DeepHistory);
            let children =
                state.children.iter().filter(|child| !is_history(states[child.index()].kind));
            let wanted =
                if state.kind == StateKind::Compound { 1 } else { children.clone().count() };
            // A tree, or a branch of it, may have ended.
            let has_nodes = children.clone().any(|it| states[it.index()].role == StateRole::Node);
            let found = children.filter(|child| active.contains(child)).count();
            assert!(found == wanted || has_nodes && found < wanted, "children of `{}`", state.path);
            assert!(
                !is_history(state.kind)
                    && state.parent.is_none_or(|parent| active.contains(&parent)),
                "`{}`",
                state.path
            );
        }
    }
    let running: BTreeSet<TaskId> =
        crowd.bots().flat_map(|bot| crowd.tasks(bot).unwrap()).map(|task| task.id).collect();
    assert_eq!(running, game.0);
}

#[track_caller]
fn assert_helpful(problems: &Problems) {
    for problem in problems {
        assert!(
            problem.line > 0 && !problem.file.is_empty() && !problem.remedy.is_empty(),
            "{problem}"
        );
    }
}

/// Plays `round` under many seeds. It notes its input in the string, which a failure prints.
fn fuzz(usual: u64, mut round: impl FnMut(&mut Mutator, &mut String) -> bool) {
    let (mut mutator, mut failures, mut usable) = (Mutator::new(), Vec::new(), 0);
    for seed in 0..rounds(usual) {
        let mut input = String::new();
        mutator.seed(seed);
        match catch_unwind(AssertUnwindSafe(|| round(&mut mutator, &mut input))) {
            Ok(was_usable) => usable += u64::from(was_usable),
            Err(_) => failures.push(format!("seed {seed}: {input:.4000}")),
        }
        assert!(failures.len() < 4, "{}", failures.join("\n\n"));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    println!("{usable} of {} inputs were usable", rounds(usual));
    assert!(
        (rounds(usual) / 50..rounds(usual)).contains(&usable),
        "the edits are too wild or too tame"
    );
}

#[test]
fn any_machine_file_loads_and_runs_or_gets_located_problems() {
    fuzz(200, |fuzz, input| {
        let (mut files, name) = (fuzz.files.clone(), fuzz.any_file());
        let used = botchart::check(&name, &files).files;
        let edited = fuzz.pick(&used);
        let mut file: Json = serde_json::from_str(&files[&edited]).unwrap();
        (0..fuzz.rng.random_range(1..5)).for_each(|_| fuzz.edit(&mut file));
        assert_eq!(serde_json::from_str::<Json>(&botchart::format::to_text(&file)).unwrap(), file);
        let text = if fuzz.rng.random_ratio(1, 8) {
            fuzz.garble(&file.to_string())
        } else {
            file.to_string()
        };
        *input = format!("{name}, with {edited} as {text}");
        files.insert(edited, text);
        let checked = botchart::check(&name, &files);
        assert_helpful(&checked.problems);
        let Some(machine) = checked.machine else { return false };
        let (mut crowd, mut game) = crowd(&machine, fuzz.pick(&[1, 3, 20]));
        let first = crowd.bots().next();
        crowd.watch(first);
        (0..8).for_each(|_| stir(&mut crowd, &mut game, fuzz));
        machine.transitions().iter().for_each(|transition| {
            _ = crowd.trace().map(|trace| trace.explain(transition.id).to_string())
        });
        true
    });
}

#[test]
fn any_expression_or_statement_runs_or_gets_a_located_error() {
    let seeds = [
        "n = clamp(n * n - 2147483647, n % 0, floor(x / 0))",
        "x = n > 0 ? pow(x, -x) : min(x, ln(x), random(x, 1e38))",
        "v = normalize(v) * x - cross(v, vec3(1, n, dt))",
        "if !(x <= 1 || in('a')) && who != none { n -= abs(-n); raise('e', n: n) } else { n = random(n, -n) }",
        "send('e', n: round(time_in_state)) to who after x as 'id'; cancel('id')",
    ];
    fuzz(200, |fuzz, input| {
        let seed = fuzz.pick(&seeds).to_owned();
        *input = (0..fuzz.rng.random_range(0..3)).fold(seed, |text, _| fuzz.reword(&text));
        let file = serde_json::json!({
            "format": 1, "name": "m", "events": { "e": { "n": "int" } },
            "vars": { "n": { "type": "int", "default": i32::MIN }, "x": { "type": "float" }, "v": { "type": "vec3" }, "who": { "type": "entity", "role": "input" } },
            "root": { "tick": [input], "states": [{ "name": "a" }] },
        });
        match Machine::from_sources("m.json", &[("m.json", file.to_string().as_str())]) {
            Ok(machine) => {
                let (mut crowd, mut game) = crowd(&machine, fuzz.pick(&[1, 20]));
                (0..4).for_each(|_| stir(&mut crowd, &mut game, fuzz));
                return true;
            }
            Err(problems) => assert_helpful(&problems),
        }
        false
    });
}

#[test]
fn any_script_plays_or_gets_located_errors() {
    let line = serde_json::json!({
        "spawn": { "ammo": 1 }, "reload": "grunt.json", "set": { "hurt": true }, "finish": { "face": "success" }, "send": ["new_enemy", { "event": "new_enemy" }],
        "ticks": 2, "dt": 0.1, "expect": { "active": ["attack"], "vars": { "ammo": 1 }, "when": "in('attack') && ammo > 0", "actions": ["a(1, 'x')"], "tasks": ["face()"] },
    });
    fuzz(200, |fuzz, input| {
        let mut line = line.clone();
        fuzz.edit(&mut line);
        if line["ticks"].as_f64().is_some_and(|ticks| ticks == 1e9) {
            return false;
        }
        *input = if fuzz.rng.random_ratio(1, 5) {
            fuzz.garble(&line.to_string())
        } else {
            line.to_string()
        };
        let machine = Machine::from_sources("grunt.json", &fuzz.files).unwrap();
        let played = Script::parse("s.jsonl", input)
            .map(|script| script.play(&machine, &fuzz.files, &Options::default()));
        let problems = played.as_ref().map_or_else(|problems| problems, |report| &report.problems);
        assert!(problems.iter().all(|problem| problem.line > 0), "{problems}");
        played.is_ok()
    });
}

#[test]
fn a_damaged_snapshot_is_refused_or_gives_valid_bots() {
    fuzz(200, |fuzz, input| {
        let Ok(machine) = Machine::from_sources(&fuzz.any_file(), &fuzz.files) else {
            return false;
        };
        let (mut crowd, mut game) = crowd(&machine, 3);
        (0..3).for_each(|_| stir(&mut crowd, &mut game, fuzz));
        let mut saved = serde_json::to_value(crowd.snapshot()).unwrap();
        (0..fuzz.rng.random_range(0..3)).for_each(|_| fuzz.edit(&mut saved));
        *input = if fuzz.rng.random_ratio(1, 3) {
            fuzz.garble(&saved.to_string())
        } else {
            saved.to_string()
        };
        let before = crowd.hash();
        let is_restored = serde_json::from_str::<Snapshot>(input)
            .is_ok_and(|snapshot| crowd.restore(&mut game, &snapshot).is_ok());
        assert!(is_restored || crowd.hash() == before, "a refused snapshot changed the crowd");
        assert_valid(&crowd, &game);
        (0..3).for_each(|_| stir(&mut crowd, &mut game, fuzz));
        is_restored
    });
}

#[test]
fn random_edits_under_a_live_crowd_keep_bots_valid_and_stop_each_task_once() {
    let first = Machine::from_sources("grunt.json", &Mutator::new().files).unwrap();
    let (mut crowd, mut game) = crowd(&first, 20);
    let (mut name, mut good, mut sizes) = (String::new(), Json::Null, Vec::new());
    let mut round = 0;
    fuzz(400, |fuzz, input| {
        if round % 100 == 0 {
            crowd.reload_with(&mut game, &first, &bindings(&first)).unwrap();
            sizes.push(crowd.bytes());
            name = fuzz.any_file();
            good = serde_json::from_str(&fuzz.files[&name]).unwrap();
        }
        round += 1;
        let (mut file, mut files) = (good.clone(), fuzz.files.clone());
        fuzz.edit(&mut file);
        *input = format!("{good}\nto {file}");
        files.insert(name.clone(), file.to_string());
        let Ok(machine) = Machine::from_sources(&name, &files) else { return false };
        good = file;
        crowd.reload_with(&mut game, &machine, &bindings(&machine)).unwrap();
        assert_valid(&crowd, &game);
        stir(&mut crowd, &mut game, fuzz);
        true
    });
    // Buffers keep the largest size that they have needed, hence the margin.
    assert!(sizes.iter().all(|&size| size < 5000 * crowd.len()), "the crowd grows: {sizes:?}");
    crowd
        .bots()
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|bot| crowd.remove(&mut game, bot).unwrap());
    assert!(game.0.is_empty());
}
