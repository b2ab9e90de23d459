//! What belongs to each bot and not to its crowd: its time, its sleeping tasks, and its leaving.

use botchart::{
    Bindings, BotId, Crowd, Entity, Error, Event, Executor, LossKind, Machine, SavedBot, Spawn,
    Status, TaskId,
};
use botchart_tests::rig::{DT, Diary, Rig, machine};
use serde_json::{Value as Json, json};

fn crowd_of(machine: &Machine) -> Crowd<Diary> {
    Crowd::new(machine, &Diary::bindings(&[machine]), 3).unwrap()
}

fn leaves(crowd: &Crowd<Diary>, bot: BotId) -> String {
    crowd.leaves(bot).unwrap().map(|leaf| &*leaf.name).collect::<Vec<_>>().join(" ")
}

fn named(name: &str, mut file: Json) -> Machine {
    (file["format"], file["name"]) = (json!(1), json!(name));
    Machine::from_json(&file.to_string()).unwrap()
}

fn guard() -> Json {
    json!({ "vars": { "hits": { "type": "int" }, "dice": { "type": "float" } }, "events": { "hit": {}, "ring": {} }, "root": {
        "tick": ["dice = random(0.0, 1.0)"],
        "transitions": [{ "on": "hit", "do": ["hits += 1"] }, { "on": "ring", "do": ["ding()"] }],
        "states": [
            { "name": "watch", "task": "look()", "enter": ["send('ring') after 0.7"], "exit": ["salute()"], "transitions": [{ "after": 1, "to": "rest" }] },
            { "name": "rest" }] } })
}

#[test]
fn each_bot_goes_by_its_own_time() {
    let machine = machine(
        json!({ "vars": { "sum": { "type": "float" } }, "root": { "tick": ["sum += dt"], "states": [
        { "name": "a", "transitions": [{ "after": 1, "to": "b" }] }, { "name": "b" }] } }),
    );
    for executor in Executor::ALL {
        let (mut crowd, diary) = (crowd_of(&machine), &mut Diary::default());
        crowd.set_executor(executor);
        let bots: Vec<_> = (0..100).map(|_| crowd.spawn(diary, &Spawn::new()).unwrap()).collect();
        let scales = [1.0, 0.5, 0.0, 2.0];
        bots.iter().zip(scales).for_each(|(&bot, scale)| crowd.set_time_scale(bot, scale).unwrap());
        (0..6).for_each(|_| crowd.tick(diary, 0.125));
        let sums = [0, 1, 2, 3, 99]
            .map(|index| crowd.get::<f32>(bots[index], machine.var("sum").unwrap()).unwrap());
        assert_eq!(sums, [0.75, 0.375, 0.0, 1.5, 0.75]);
        assert_eq!([0, 1, 2, 3].map(|index| leaves(&crowd, bots[index])), ["a", "a", "a", "b"]);
        assert_eq!(crowd.time_in_state(bots[1], machine.state("a").unwrap()), Ok(Some(0.375)));
        // The next bot in the slot of a paused one is not.
        crowd.remove(diary, bots[2]).unwrap();
        let heir = crowd.spawn(diary, &Spawn::new()).unwrap();
        (0..8).for_each(|_| crowd.tick(diary, 0.125));
        assert_eq!((crowd.time_scale(heir), leaves(&crowd, heir).as_str()), (Ok(1.0), "b"));
        assert!(
            [-1.0, f32::NAN, f32::INFINITY]
                .iter()
                .all(|&bad| crowd.set_time_scale(heir, bad).is_err())
        );
    }
}

#[test]
fn a_paused_bot_keeps_its_events_timers_and_tasks_for_later() {
    let mut rig = Rig::new(guard());
    rig.ticks(5).did("+look").bot.set_time_scale(0.0).unwrap();
    rig.send("hit").ticks(50).did("").has("hits", 0).is_in("watch");
    let saved = rig.bot.snapshot();
    rig.bot.restore(&mut rig.diary, &saved).unwrap();
    rig.reload(&machine(guard())).ticks(3).has("hits", 0).bot.set_time_scale(1.0).unwrap();
    rig.tick()
        .has("hits", 1)
        .did("")
        .tick()
        .did("ding")
        .ticks(2)
        .is_in("watch")
        .tick()
        .did("-look salute");
}

#[test]
fn a_task_gets_its_bots_own_dt_and_a_sleeping_one_gets_none() {
    let machine = machine(json!({ "root": { "kind": "parallel", "states": [
        { "name": "legs", "task": "walk()" },
        { "name": "arms", "states": [{ "name": "a", "task": "wave()", "transitions": [{ "result": "success", "to": "b" }] }, { "name": "b" }] }] } }));
    #[derive(Default)]
    struct Game {
        walked: f32,
        waving: Option<TaskId>,
    }
    let bindings = Bindings::new()
        .task("walk", |game: &mut Game, _: TaskId, (): (), dt: f32| {
            game.walked += dt;
            Status::Running
        })
        .sleeping_task(
            "wave",
            |game: &mut Game, task, (): ()| game.waving = Some(task),
            |game, _, _| game.waving = None,
        );
    let (mut crowd, mut game) = (Crowd::new(&machine, &bindings, 0).unwrap(), Game::default());
    let bot = crowd.spawn(&mut game, &Spawn::new()).unwrap();
    for scale in [1.0, 0.25, 0.0] {
        crowd.set_time_scale(bot, scale).unwrap();
        crowd.tick(&mut game, 1.0);
    }
    let waving = game.waving.unwrap();
    assert!(
        game.walked == 1.25
            && crowd.finish(&mut game, waving, Status::Success)
            && game.waving.is_none()
    );
    crowd.set_time_scale(bot, 1.0).unwrap();
    crowd.tick(&mut game, 1.0);
    assert_eq!(crowd.count(machine.state("b").unwrap()), 1);
}

#[test]
fn think_is_worked_out_at_each_think() {
    let vars = json!({ "far": { "type": "bool", "role": "input" }, "thinks": { "type": "int" }, "sum": { "type": "float" } });
    let mut rig = Rig::new(
        json!({ "vars": vars, "think": "far ? 1 : 0", "root": { "tick": ["thinks += 1", "sum += dt"] } }),
    );
    rig.ticks(3).has("thinks", 3).set("far", true).tick().has("thinks", 4);
    rig.set("far", false)
        .ticks(8)
        .has("thinks", 4)
        .tick()
        .has("thinks", 5)
        .ticks(2)
        .has("thinks", 7);
    assert!((rig.get::<f32>("sum") - 1.5).abs() < 1e-5);
}

#[test]
fn a_bot_moves_to_another_crowd_with_all_that_it_has() {
    let machine = machine(guard());
    let (mut home, mut away, mut diary) =
        (crowd_of(&machine), crowd_of(&machine), Diary::default());
    let bot = home.spawn(&mut diary, &Spawn::new().entity(Entity::new(7))).unwrap();
    (0..5).for_each(|_| home.tick(&mut diary, DT));
    (0..99).for_each(|_| away.tick(&mut diary, DT));
    home.send(bot, &Event::new("hit")).unwrap();
    let (mut twin, mut its_diary, task) =
        (home.clone(), diary.clone(), home.tasks(bot).unwrap()[0].id);

    let saved = home.take(bot).unwrap();
    assert!(home.is_empty() && home.take(bot).is_err());
    let sizes = [&saved, &saved.compact()].map(|it| serde_json::to_string(it).unwrap().len());
    assert!(sizes[1] < 700 && sizes[1] * 2 < sizes[0], "{sizes:?}");
    let saved: SavedBot = bincode::deserialize(&bincode::serialize(&saved).unwrap()).unwrap();
    let moved = away.insert(&mut diary, &saved).unwrap();
    assert_eq!(away.insert(&mut diary, &saved), Err(Error::EntityTaken(Entity::new(7))));
    assert!(away.clone().finish(&mut diary.clone(), task, Status::Success));
    for _ in 0..7 {
        away.tick(&mut diary, DT);
        twin.tick(&mut its_diary, DT);
        let dice = machine.var::<f32>("dice").unwrap();
        assert_eq!((away.get(moved, dice), &diary.lines), (twin.get(bot, dice), &its_diary.lines));
    }
    assert_eq!(
        (diary.take().as_str(), away.get(moved, machine.var("hits").unwrap())),
        ("+look ding -look salute", Ok(1))
    );
}

#[test]
fn a_bot_gets_another_brain_by_the_rules_of_a_reload() {
    let mut file = guard();
    file["root"]["states"] =
        json!([{ "name": "rage", "task": "charge()", "enter": ["roar(hits)"] }]);
    let (calm, wild) = (named("guard", guard()), named("berserker", file));
    let (bindings, mut diary) = (Diary::bindings(&[&calm, &wild]), Diary::default());
    let [mut guards, mut berserkers] =
        [&calm, &wild].map(|it| Crowd::new(it, &bindings, 0).unwrap());
    berserkers.spawn(&mut Diary::default(), &Spawn::new()).unwrap();
    let bot = guards
        .spawn(&mut diary, &Spawn::new().entity(Entity::new(7)).set_named("hits", 4.into()))
        .unwrap();
    let saved = guards.take(bot).unwrap();
    assert!(matches!(berserkers.insert(&mut diary, &saved.compact()), Err(Error::BadSnapshot(_))));

    let stored: SavedBot = serde_json::from_str(&serde_json::to_string(&saved).unwrap()).unwrap();
    let (mut copy, mut other) = (berserkers.clone(), diary.clone());
    copy.insert(&mut other, &stored).unwrap();
    assert_eq!(other.take(), "+look -look roar(4) +charge");

    let bot = berserkers.insert(&mut diary, &saved).unwrap();
    assert_eq!(diary.take(), "+look -look salute roar(4) +charge");
    assert_eq!(
        (leaves(&berserkers, bot).as_str(), diary.running.keys().next().unwrap().bot.id),
        ("rage", bot)
    );
    let losses: Vec<_> = berserkers.losses().iter().map(|loss| (loss.kind, &*loss.name)).collect();
    assert_eq!(losses, [(LossKind::State, "watch"), (LossKind::Task, "look")]);
}

#[test]
fn a_bot_that_stands_still_takes_no_step_when_its_tree_is_edited() {
    let version = |patrol: Json| {
        let attack = json!({ "kind": "sequence", "children": [{ "kind": "condition", "when": "sees" }, "aim()"] });
        let children = json!([attack, { "kind": "sequence", "children": patrol }]);
        machine(json!({ "vars": { "sees": { "type": "bool", "role": "input" } },
            "root": { "tree": { "kind": "selector", "recheck": true, "children": children } } }))
    };
    let [before, after] = [version(json!(["walk()"])), version(json!(["walk()", "aim()"]))];
    let (mut crowd, diary) = (crowd_of(&before), &mut Diary::default());
    let bot = crowd.spawn(diary, &Spawn::new()).unwrap();
    let task = |crowd: &Crowd<Diary>| crowd.tasks(bot).unwrap()[0].name.clone();
    crowd.set_time_scale(bot, 0.0).unwrap();
    crowd.set(bot, before.var("sees").unwrap(), true).unwrap();
    crowd.reload(diary, &after).unwrap();
    crowd.restore(diary, &crowd.snapshot()).unwrap();
    crowd.tick(diary, DT);
    assert_eq!(task(&crowd), "walk");
    crowd.set_time_scale(bot, 1.0).unwrap();
    crowd.tick(diary, DT);
    assert_eq!(task(&crowd), "aim");
}

#[test]
fn a_saved_bot_does_not_replace_a_crowd() {
    let (mut crowd, diary) = (crowd_of(&machine(guard())), &mut Diary::default());
    let bots = [0, 1].map(|_| crowd.spawn(diary, &Spawn::new()).unwrap());
    let text = serde_json::to_string(&crowd.save(bots[0]).unwrap()).unwrap();
    let refusal = crowd.restore(diary, &serde_json::from_str(&text).unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("one saved bot"), "{refusal}");
    assert_eq!(crowd.len(), 2);
}

#[test]
fn a_trace_says_that_a_bot_stands_still_and_a_change_names_one_that_is_gone() {
    let states =
        json!([{ "name": "a", "transitions": [{ "after": 9, "to": "b" }] }, { "name": "b" }]);
    let machine = machine(json!({ "root": { "states": states } }));
    let (mut crowd, game, entity) = (crowd_of(&machine), &mut Diary::default(), Entity::new(70));
    let bot = crowd.spawn(game, &Spawn::new().entity(entity)).unwrap();
    crowd.watch(Some(bot));
    crowd.observe(true);
    crowd.set_time_scale(bot, 0.0).unwrap();
    crowd.tick(game, DT);
    let verdict = crowd.trace().unwrap().explain(machine.transitions()[0].id);
    assert_eq!(verdict, botchart::Verdict::Paused);
    crowd.remove(game, bot).unwrap();
    assert_eq!(Vec::from_iter(crowd.changes().iter().map(|it| it.entity)), [entity; 2]);
}
