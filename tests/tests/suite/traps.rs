//! Faults that users of other tools have met at run time.

use botchart::{Crowd, Happening, Spawn, StateKind, Status};
use botchart_tests::game::Game;
use botchart_tests::generate::{Reach, Sketch, load};
use botchart_tests::rig::{Diary, Rig, load_files, machine};
use botchart_tests::trial::{Plan, Setup, Upset, check, compare, play_crowd, seeds};
use serde_json::{Value as Json, json};

use crate::faults::assert_valid;

#[test]
fn an_event_from_an_enter_is_queued() {
    for (priority, statement) in
        [("outer", "raise"), ("outer", "send"), ("inner", "raise"), ("inner", "send")]
    {
        let mut rig = Rig::new(
            json!({ "priority": priority, "events": { "go": {}, "back": {} }, "root": { "states": [
            { "name": "a", "enter": ["enter_a()"], "exit": ["exit_a()"], "transitions": [{ "on": "go", "to": "b" }] },
            { "name": "b", "enter": [format!("{statement}('back')"), "enter_b()"], "exit": ["exit_b()"],
              "transitions": [{ "on": "back", "to": "a" }] }
        ] } }),
        );
        rig.did("enter_a").bot.watch(true);
        let [a, b] = ["a", "b"].map(|name| rig.machine().state(name).unwrap());
        for _ in 0..3 {
            rig.send("go").tick().did("exit_a enter_b exit_b enter_a").is_in("a");
            let happenings =
                rig.bot.trace().unwrap().steps.iter().flat_map(|step| step.happenings.clone());
            let moves: Vec<_> =
                happenings.filter(|what| !matches!(what, Happening::Fired(_))).collect();
            assert_eq!(
                moves,
                [
                    Happening::Exited(a),
                    Happening::Entered(b),
                    Happening::Exited(b),
                    Happening::Entered(a)
                ]
            );
        }
    }
}

#[test]
fn a_late_success_never_ejects_a_later_state() {
    for later in ["first", "second"] {
        let state = |name| {
            json!({ "name": name, "task": "walk()", "transitions": [
            { "on": "switch", "to": later }, { "result": "success", "to": "done" }
        ] })
        };
        let mut rig = Rig::new(
            json!({ "events": { "switch": {} }, "root": { "states": [state("first"), state("second"), { "name": "done" }] } }),
        );
        let old = rig.tick().task("walk");
        rig.send("switch").tick().did("+walk -walk +walk");
        assert!(!rig.bot.finish(&mut rig.diary, old, Status::Success));
        rig.ticks(3).is_in(later).did("").end("walk", Status::Success).is_in("done");
    }
}

#[test]
fn no_tick_statement_runs_after_its_exit() {
    let triggers = [
        json!({ "on": "go" }),
        json!({ "when": "n > 0" }),
        json!({ "after": 0.2 }),
        json!({ "immediate": true, "when": "n > 0" }),
    ];
    for mut transition in triggers {
        transition["to"] = json!("after");
        let mut rig = Rig::new(
            json!({ "vars": { "n": { "type": "int" } }, "events": { "go": {} }, "root": { "states": [
            { "name": "outer", "tick": ["n += 1", "outer()"], "transitions": [transition],
              "states": [{ "name": "inner", "tick": ["inner()"], "exit": ["left()"] }] },
            { "name": "after" }
        ] } }),
        );
        rig.tick().send("go").ticks(4).did("outer inner left");
    }
}

#[test]
fn reentering_restarts_the_timers_of_that_subtree_alone() {
    let timer = |name: &str| json!([{ "after": 1, "do": [format!("{name}()")] }]);
    let mut rig = Rig::new(
        json!({ "events": { "again": {} }, "root": { "kind": "parallel", "transitions": timer("root"), "states": [
        { "name": "left", "transitions": timer("left"), "states": [
            { "name": "restarted", "transitions": [{ "on": "again", "to": "restarted" }, timer("restarted")[0]],
              "states": [{ "name": "child", "transitions": timer("child") }] }
        ] },
        { "name": "right", "transitions": timer("right") }
    ] } }),
    );
    rig.ticks(4)
        .send("again")
        .ticks(5)
        .did("")
        .tick()
        .did("root left right")
        .ticks(4)
        .did("")
        .tick()
        .did("restarted child");
}

#[test]
fn each_active_compound_state_has_one_active_child() {
    for seed in seeds(8) {
        let (machine, mut game) =
            (load(&Sketch::new(seed + 6000, Reach::Social).files()).unwrap(), Game::default());
        let (plan, mut crowd) =
            (Plan::new(seed, 3, 3), Crowd::new(&machine, &Game::bindings(), seed).unwrap());
        let bots: Vec<_> = (0..3).map(|_| crowd.spawn(&mut game, &Spawn::new()).unwrap()).collect();
        assert!(machine.states()[0].kind != StateKind::Atomic);
        for tick in 0..plan.ticks {
            bots.iter()
                .zip(0..)
                .for_each(|(&bot, entity)| plan.give_orders(&mut crowd, bot, entity, tick));
            crowd.tick(&mut game, plan.dt(tick));
            assert_valid(&crowd, &game, &format!("BOTCHART_SEED={seed}"));
        }
    }
}

#[test]
fn a_cycle_without_guards_is_reported() {
    let cycles = [
        json!([{ "name": "a", "transitions": [{ "immediate": true, "to": "b" }] }, { "name": "b", "transitions": [{ "immediate": true, "to": "a" }] }]),
        json!([{ "name": "a", "transitions": [{ "to": "b" }] }, { "name": "b", "transitions": [{ "to": "a" }] }]),
        json!([{ "name": "a", "enter": ["raise('again')"], "transitions": [{ "on": "again", "to": "a" }] }]),
    ];
    for states in cycles {
        let machine = machine(json!({ "events": { "again": {} }, "root": { "states": states } }));
        assert!(
            machine
                .warnings()
                .iter()
                .any(|warning| warning.code == "cycle" && warning.message.contains("`a`")),
            "{states}"
        );
    }
}

#[test]
fn a_cycle_at_run_time_is_named_and_the_bot_works_on() {
    let mut rig = Rig::new(
        json!({ "vars": { "stuck": { "type": "bool", "role": "input" } }, "events": { "leave": {} }, "root": {
        "transitions": [{ "on": "leave", "to": "away" }],
        "states": [
            { "name": "ping", "transitions": [{ "immediate": true, "when": "stuck", "to": "pong" }] },
            { "name": "pong", "transitions": [{ "immediate": true, "when": "stuck", "to": "ping" }] },
            { "name": "away" }
        ]
    } }),
    );
    rig.set("stuck", true).tick();
    let [fault] = rig.bot.faults() else { panic!("expected one fault") };
    assert!(fault.message.contains("ping") && fault.message.contains("pong"), "{}", fault.message);
    assert!(rig.set("stuck", false).send("leave").tick().is_in("away").bot.faults().is_empty());
}

/// A layer that moves on `trigger`, and notes that in `moved`.
fn mover(mut trigger: Json) -> Json {
    (trigger["to"], trigger["do"]) = (json!("there"), json!(["moved = true"]));
    json!({ "name": "mover", "states": [{ "name": "here", "transitions": [trigger] }, { "name": "there" }] })
}

fn follower(guard: &str) -> Json {
    json!({ "name": "follower", "states": [{ "name": "waits", "transitions": [{ "when": guard, "to": "follows" }] }, { "name": "follows" }] })
}

fn layered(layers: [Json; 2]) -> Rig {
    let vars = json!({ "moved": { "type": "bool" }, "cue": { "type": "bool", "role": "input" } });
    Rig::new(
        json!({ "vars": vars, "events": { "go": {} }, "root": { "kind": "parallel", "states": layers } }),
    )
}

#[test]
fn the_order_of_layers_changes_no_guard() {
    for guard in ["moved", "in('there')", "!in('here')"] {
        let [mover, follower] = [mover(json!({ "when": "cue" })), follower(guard)];
        layered([mover.clone(), follower.clone()])
            .set("cue", true)
            .tick()
            .is_in("there waits")
            .tick()
            .is_in("there follows");
        layered([follower, mover])
            .set("cue", true)
            .tick()
            .is_in("waits there")
            .tick()
            .is_in("follows there");
    }
}

#[test]
fn in_sees_a_change_whatever_caused_it() {
    for trigger in [json!({ "on": "go" }), json!({ "when": "cue" }), json!({ "after": 0.2 })] {
        let mut follower = follower("in('there')");
        follower["states"][0]["transitions"][0]["immediate"] = json!(true);
        layered([follower, mover(trigger)])
            .tick()
            .is_in("waits here")
            .set("cue", true)
            .send("go")
            .tick()
            .is_in("follows there");
    }
}

#[test]
fn in_is_false_of_an_inactive_branch() {
    let mut rig = Rig::new(
        json!({ "vars": { "seen": { "type": "bool" } }, "events": { "go": {} }, "root": { "tick": ["seen = in('deep')"], "states": [
        { "name": "branch", "transitions": [{ "on": "go", "to": "other" }], "states": [{ "name": "deep" }, { "name": "last", "kind": "deep_history" }] },
        { "name": "other" }
    ] } }),
    );
    rig.tick().has("seen", true).send("go").tick().has("seen", false);
}

#[test]
fn every_layer_sees_each_event_once() {
    for priority in ["outer", "inner"] {
        let layer = |name: &str| {
            json!({ "name": name, "states": [
            { "name": "one", "transitions": [{ "on": "go", "to": "two", "do": [format!("{name}()")] }] },
            { "name": "two", "transitions": [{ "on": ["go", "*"], "to": "one", "do": [format!("{name}()")] }] }
        ] })
        };
        let nested =
            json!({ "name": "nested", "kind": "parallel", "states": [layer("b"), layer("c")] });
        let mut rig = Rig::new(
            json!({ "priority": priority, "events": { "go": {} }, "root": { "kind": "parallel", "states": [layer("a"), nested] } }),
        );
        rig.send("go")
            .tick()
            .did("a b c")
            .is_in("two two two")
            .send("go")
            .send("go")
            .ticks(2)
            .did("a b c a b c");
    }
}

#[test]
fn giving_up_starts_over_when_the_target_is_seen_again() {
    let mut rig = Rig::new(
        json!({ "vars": { "sees": { "type": "bool", "role": "input" } }, "root": { "states": [
        { "name": "chase", "transitions": [{ "when": "!sees", "for": 5, "to": "idle" }] }, { "name": "idle" }
    ] } }),
    );
    rig.ticks(49)
        .is_in("chase")
        .set("sees", true)
        .tick()
        .set("sees", false)
        .ticks(49)
        .is_in("chase")
        .tick()
        .is_in("idle");
}

#[test]
fn a_commitment_holds_off_all_but_interrupts() {
    let flag = json!({ "type": "bool", "role": "input" });
    for commit in [json!(true), json!(0.5), json!("time_in_state < 0.45")] {
        let dodging = Rig::new(
            json!({ "vars": { "scared": flag, "hit": flag }, "root": { "states": [
            { "name": "fight", "transitions": [{ "when": "hit", "interrupt": true, "to": "dead" }, { "when": "scared", "to": "flee" }], "states": [
                { "name": "dodge", "commit": commit, "states": [
                    { "name": "roll", "transitions": [{ "after": 0.4, "to": "up" }] }, { "name": "up", "kind": "final" }
                ] }
            ] },
            { "name": "flee" }, { "name": "dead" }
        ] } }),
        );
        dodging.clone().set("scared", true).ticks(4).is_in("up").tick().is_in("flee");
        dodging.clone().set("scared", true).ticks(3).set("scared", false).ticks(5).is_in("up");
        dodging.clone().set("scared", true).tick().set("hit", true).tick().is_in("dead");
    }
}

#[test]
fn a_task_is_stopped_once_in_any_phase() {
    let file = |name: &str| {
        json!({ "events": { "go": {}, "stop": {} }, "root": { "states": [
        { "name": "idle", "transitions": [{ "on": "go", "to": name }] },
        { "name": name, "task": "work()", "transitions": [{ "on": "stop", "to": "idle" }] }
    ] } })
    };
    let idle = Rig::new(file("busy"));
    idle.clone().send("go").send("stop").ticks(2).did("+work -work");
    idle.clone().send("go").ticks(3).send("stop").ticks(2).did("+work -work");
    idle.clone()
        .send("go")
        .tick()
        .end("work", Status::Failure)
        .send("stop")
        .ticks(2)
        .did("+work -work:failure");
    idle.clone().send("go").tick().reload(&machine(file("other"))).ticks(2).did("+work -work");

    let (machine, mut diary) = (
        machine(json!({ "root": { "states": [{ "name": "busy", "task": "work()" }] } })),
        Diary::default(),
    );
    let mut crowd = Crowd::new(&machine, &Diary::bindings(&[&machine]), 0).unwrap();
    let bot = crowd.spawn(&mut diary, &Spawn::new()).unwrap();
    crowd.remove(&mut diary, bot).unwrap();
    crowd.tick(&mut diary, 0.1);
    assert_eq!(diary.take(), "+work -work");
}

#[test]
fn a_bot_restored_at_every_tick_goes_on_as_the_original() {
    for seed in seeds(2) {
        let plan = Plan::new(seed, 3, 3);
        check(seed, &Sketch::new(seed + 7000, Reach::Social).files(), |machine, _| {
            let upsets =
                (0..plan.ticks).map(|tick| (tick, Upset::Restore(machine.clone()))).collect();
            let [original, restored] = [Setup::default(), Setup { upsets, ..Setup::default() }]
                .map(|setup| play_crowd(machine, &plan, &setup).0);
            compare(&original, &restored, "restored")
        });
    }
}

#[test]
fn a_saved_game_opens_after_the_machine_was_edited() {
    let mut saved = Rig::new(
        json!({ "vars": { "ammo": { "type": "int" }, "aiming": { "type": "bool" } }, "root": { "kind": "parallel", "states": [
        { "name": "legs", "states": [{ "name": "walk", "uid": "w", "enter": ["ammo = 7"], "transitions": [{ "after": 9, "to": "walk" }] }] },
        { "name": "arms", "states": [{ "name": "aim", "enter": ["aiming = true"], "exit": ["aiming = false"] }] }
    ] } }),
    );
    let text = serde_json::to_string(&saved.ticks(6).set("ammo", 3).bot.snapshot()).unwrap();
    let vars = json!({ "ammo": { "type": "int" }, "aiming": { "type": "bool" }, "fuel": { "type": "int", "default": 4 } });
    let mut rig = Rig::new(json!({ "vars": vars, "root": { "kind": "parallel", "states": [
        { "name": "legs", "states": [{ "name": "rest" }, { "name": "march", "uid": "w", "enter": ["ammo = 7"], "transitions": [{ "after": 1, "to": "rest" }] }] },
        { "name": "arms", "states": [{ "name": "holster" }] }
    ] } }));
    rig.bot.restore(&mut rig.diary, &serde_json::from_str(&text).unwrap()).unwrap();
    rig.is_in("march holster")
        .has("ammo", 3)
        .has("fuel", 4)
        .has("aiming", false)
        .ticks(3)
        .is_in("march holster")
        .tick()
        .is_in("rest holster");
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    let slips = [
        (json!({ "on": "damagde" }), "damaged"),
        (json!({ "when": "helth < 1" }), "health"),
        (json!({ "to": "patorl" }), "patrol"),
    ];
    let slips = slips.into_iter().chain([
        (json!({ "do": ["raise('damagd')"] }), "damaged"),
        (json!({ "when": "in('Patrol')" }), "patrol"),
    ]);
    let file = |transitions: Json| {
        json!({
            "vars": { "health": { "type": "float" } }, "events": { "damaged": {} }, "root": { "states": [{ "name": "patrol", "transitions": transitions }] }
        })
    };
    for (transition, meant) in slips {
        let problems = load_files(&[("main.json", file(json!([transition])))]).unwrap_err();
        assert!(
            problems[0].line > 0 && problems[0].remedy.contains(&format!("did you mean `{meant}`")),
            "{problems}"
        );
    }
    let machine = machine(file(json!([])));
    let errors = [
        machine.var::<f32>("helth").err(),
        machine.event("damagde").err(),
        machine.state("patorl").err(),
    ];
    for (error, meant) in errors.into_iter().zip(["health", "damaged", "patrol"]) {
        assert!(error.unwrap().to_string().contains(&format!("did you mean `{meant}`")));
    }
}

#[test]
fn an_event_that_nothing_took_shows_in_the_trace() {
    let mut rig = Rig::new(
        json!({ "events": { "taken": {}, "guarded": {}, "raised": {} }, "root": { "transitions": [
        { "on": "taken", "do": ["raise('raised')"] }, { "on": "guarded", "when": "false" }
    ] } }),
    );
    rig.bot.watch(true);
    rig.send("taken").send("guarded").send("undeclared").tick();
    assert_eq!(rig.bot.trace().unwrap().unhandled(), ["raised", "guarded", "undeclared"]);
}
