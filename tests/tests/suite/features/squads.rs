//! Queries, shared variables, tokens and rules.

use botchart::script::{Options, Outcome, Script};
use botchart::{
    Bindings, Crowd, Entity, Items, Machine, Population, Snapshot, Spawn, Standing, Verdict, Who,
    exchange,
};
use serde_json::{Value as Json, json};

fn file(root: Json, more: Json) -> Json {
    let mut file = json!({
        "format": 1, "name": "m", "root": root,
        "vars": {
            "team": { "type": "text", "default": "red", "role": "param", "group": true },
            "go": { "type": "bool", "default": true, "role": "input" },
            "x": { "type": "float", "role": "input" },
            "sum": { "type": "int", "shared": "team" }
        },
        "events": { "order": { "n": "int" } },
        "tokens": { "attack": { "count": 2, "per": "team" } },
        "game": {
            "lists": { "foes": { "item": { "who": "entity", "health": "float", "armed": "bool" } } },
            "functions": { "threat": { "args": ["who: entity"], "returns": "float" } },
            "conditions": { "sees": { "args": ["who: entity"] } }
        }
    });
    file.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    file
}

fn machine(root: Json, more: Json) -> Machine {
    Machine::from_json(&file(root, more).to_string())
        .unwrap_or_else(|problems| panic!("{problems}"))
}

fn outcome(machine: &Machine, bots: usize, lines: &Json) -> (Outcome, String) {
    let text: Vec<String> = lines.as_array().unwrap().iter().map(Json::to_string).collect();
    let mut options = Options::default();
    options.bots = bots;
    let report = Script::parse("t.jsonl", &text.join("\n")).unwrap().play(machine, &[], &options);
    (report.outcome, report.problems.to_string())
}

#[track_caller]
fn play(machine: &Machine, crowds: &[usize], lines: Json) {
    for &bots in crowds {
        assert_eq!(outcome(machine, bots, &lines), (Outcome::Passed, String::new()), "{bots} bots");
    }
}

const ANY: &[usize] = &[1, 70, 300];
const PACKS: &[usize] = &[5, 300];

fn biter() -> Json {
    json!({ "name": "bite", "claim": "attack", "transitions": [{ "after": 1, "to": "circle" }] })
}

fn pack(transitions: Json) -> Machine {
    let states =
        json!([{ "name": "circle", "transitions": transitions }, biter(), { "name": "sulk" }]);
    machine(json!({ "states": states }), json!({}))
}

#[test]
fn a_query_keeps_its_pick_wherever_that_moves_in_the_list() {
    let query =
        json!({ "from": "foes", "where": "it.armed", "score": "sqrt(it.health)", "margin": 1 });
    let foe = |who: u32, health: f32| json!({ "who": who, "health": health, "armed": true });
    let picks = |foes: Json, who: Json, count: u32| {
        let expect = json!({ "vars": { "t.who": who }, "when": format!("count(t) == {count} && found(t) == {}", count > 0) });
        json!({ "set": { "foes": foes }, "ticks": 1, "expect": expect })
    };
    play(
        &machine(json!({ "queries": { "t": query } }), json!({})),
        ANY,
        json!([
            picks(
                json!([{ "who": 9, "health": 99 }, foe(1, 4.0), foe(2, 4.0), foe(3, -1.0)]),
                json!(1),
                2
            ),
            picks(json!([foe(2, 9.0), foe(1, 4.0)]), json!(1), 2),
            picks(json!([foe(2, 9.1), foe(1, 4.0)]), json!(2), 2),
            picks(json!([foe(2, -1.0), foe(1, 0.0)]), json!(1), 1),
            picks(json!([]), json!(null), 0),
        ]),
    );
}

#[test]
fn a_query_is_asked_after_those_that_it_reads_and_at_its_own_pace() {
    let queries = json!({
        "a": { "from": "foes()", "where": "it.who != b.who" },
        "b": { "from": "foes()" },
        "slow": { "from": "foes()", "every": "x + 0.5" }
    });
    play(
        &machine(json!({ "queries": queries }), json!({})),
        ANY,
        json!([
            { "set": { "foes": [{ "who": 1 }, { "who": 2 }] }, "ticks": 1, "expect": { "vars": { "a.who": 2, "b.who": 1 } } },
            { "ticks": 3, "expect": { "when": "!found(slow)" } },
            { "ticks": 1, "expect": { "when": "found(slow)" } },
        ]),
    );
}

#[test]
fn a_curve_is_exact_at_its_points_and_level_beyond_them() {
    let curved = machine(json!({}), json!({ "curves": { "c": [[0, 0.1], [3, 0.7], [4, -1]] } }));
    let at = |x: Json, guard: &str| json!({ "set": { "x": x }, "expect": { "when": guard } });
    play(
        &curved,
        ANY,
        json!([
            at(json!("-inf"), "c(x) == 0.1"),
            at(json!(3), "c(x) == 0.7"),
            at(json!(9), "c(x) == -1"),
            at(json!(1.5), "abs(c(x) - 0.4) < 0.0001"),
            at(json!("NaN"), "c(x) != c(x)"),
        ]),
    );
}

#[test]
fn the_game_is_asked_only_of_items_that_pass_the_cheap_tests_and_a_trace_tells_how_each_stood() {
    let query =
        json!({ "from": "foes()", "where": "sees(it.who) && it.armed", "score": "threat(it.who)" });
    let bindings = Bindings::new()
        .list(
            "foes",
            &["armed", "extra", "who", "health"],
            |_: &(), _: Who, (): (), items: &mut Items<(bool, [f32; 3], Entity, i32)>| {
                items.extend((0..4).map(|who| (who != 0, [9.0; 3], Entity::new(who), 7)));
            },
        )
        .condition("sees", |_: &(), _: Who, (who,): (Entity,)| {
            who.get().filter(|&it| it != 0).unwrap() != 1
        })
        .function("threat", |_: &(), _: Who, (who,): (Entity,)| who.get().unwrap() as f32);
    let machine = machine(json!({ "queries": { "t": query } }), json!({}));
    let mut bot = botchart::Bot::new(&machine, &bindings, &mut (), 0).unwrap();
    bot.watch(true);
    bot.tick(&mut (), 0.1);
    let [ranking] = &bot.trace().unwrap().rankings()[..] else { panic!() };
    let failed = |part: &str| Standing::Failed(part.into());
    let standings: Vec<_> = ranking.candidates.iter().map(|it| it.standing.clone()).collect();
    assert_eq!(
        standings,
        [failed("it.armed"), failed("sees(it.who)"), Standing::Score(2.0), Standing::Score(3.0)]
    );
    assert_eq!(ranking.picked, Some(3));
    assert_eq!(bot.get(machine.var::<f32>("t.health").unwrap()), Ok(7.0));
}

#[test]
fn a_list_that_lacks_a_field_or_is_too_long_is_reported() {
    let machine = machine(json!({ "queries": { "t": { "from": "foes()" } } }), json!({}));
    let short = Bindings::new().list(
        "foes",
        &["who"],
        |_: &(), _: Who, (): (), _: &mut Items<(Entity,)>| {},
    );
    assert!(
        Crowd::new(&machine, &short, 0).unwrap_err().to_string().contains("has no field `health`")
    );
    let lines = json!([{ "set": { "foes": vec![json!({}); 1025] }, "ticks": 1, "expect": { "when": "count(t) == 1024" } }]);
    let (outcome, said) = outcome(&machine, 1, &lines);
    assert!(outcome == Outcome::Passed && said.contains("more than 1024 items"), "{said}");
}

#[test]
fn a_task_that_follows_starts_again_after_it_has_ended() {
    let root = json!({ "task": "walk(x)", "follow": true, "transitions": [{ "result": "success", "do": ["cheer()"] }] });
    let arrive = json!({ "finish": { "walk": "success" }, "ticks": 2, "expect": { "tasks": [], "actions": ["cheer"] } });
    play(
        &machine(root, json!({})),
        ANY,
        json!([
            arrive, { "set": { "x": "NaN" }, "ticks": 1, "expect": { "tasks": ["walk(NaN)"] } }, arrive,
        ]),
    );
}

#[test]
fn the_lowest_entity_wins_an_assignment_and_all_additions_count() {
    let tick = ["if x > 0 { sum += 100; sum = round(x) }", "if go { sum += 3; sum -= 1 }"];
    play(
        &machine(json!({ "tick": tick }), json!({})),
        &[4],
        json!([
            { "ticks": 1, "expect": { "vars": { "sum": 8 } } },
            { "bot": 3, "set": { "team": "blue" } },
            { "bot": 2, "set": { "x": 50 } },
            { "bot": 1, "set": { "x": 20 }, "ticks": 1, "expect": { "vars": { "sum": 26 } } },
            { "bot": 3, "expect": { "vars": { "sum": 2 } } },
            { "set": { "x": 0, "go": false } },
            { "bot": 2, "set": { "sum": -5 } },
            { "bot": 0, "ticks": 1, "expect": { "vars": { "sum": -5 } } },
        ]),
    );
}

#[test]
fn tokens_go_round_in_the_order_of_waiting() {
    let is_in = |bot: u32, state: &str| json!({ "bot": bot, "expect": { "active": [state], "count": { "bite": 2 } } });
    play(
        &pack(json!([{ "when": "go", "to": "bite" }])),
        &[5],
        json!([
            { "bot": 2, "set": { "go": false }, "ticks": 2 }, is_in(0, "bite"), is_in(1, "bite"),
            { "set": { "go": true }, "ticks": 11 }, is_in(3, "bite"), is_in(4, "bite"),
            { "ticks": 11 }, is_in(2, "bite"), is_in(0, "bite"),
        ]),
    );
}

#[test]
fn each_kind_of_transition_gets_a_free_token_and_falls_through_a_taken_one() {
    let kinds = [
        json!({ "when": "x > 0" }),
        json!({ "when": "x > 0", "immediate": true }),
        json!({ "every": 0.3 }),
        json!({ "on": "order", "when": "event.n == 4" }),
    ];
    for kind in kinds {
        let to = |target: &str| {
            Json::from_iter(
                kind.as_object().unwrap().clone().into_iter().chain([("to".into(), json!(target))]),
            )
        };
        for &bots in PACKS {
            let sulking = if kind["every"].is_null() { bots - 2 } else { 0 };
            play(
                &pack(json!([to("bite"), to("sulk")])),
                &[bots],
                json!([
                    { "ticks": 2 },
                    { "set": { "x": 1 }, "send": [{ "event": "order", "n": 4 }], "ticks": 2, "expect": { "count": { "bite": 2, "sulk": sulking } } },
                ]),
            );
        }
    }
}

#[test]
fn every_choice_serves_all_bots_and_never_too_many() {
    for (rule, key) in [("first", "note"), ("best", "score"), ("random", "weight")] {
        let child = |name: &str, merit: &str| json!({ "name": name, key: merit, "tree": { "kind": "wait", "seconds": 0.7 } });
        let mut bite = child("bite", "2");
        (bite["claim"], bite["enter"]) = (json!("attack"), json!(["x2 = 1"]));
        let mut file = file(
            json!({ "think": 0.2, "choose": rule, "states": [bite, child("circle", "1")] }),
            json!({}),
        );
        file["vars"]["x2"] = json!({ "type": "int" });
        let machine = Machine::from_json(&file.to_string()).unwrap();
        let mut crowd = Crowd::new(&machine, &Bindings::new(), 1).unwrap();
        let bots: Vec<_> = (0..6).map(|_| crowd.spawn(&mut (), &Spawn::new()).unwrap()).collect();
        for _ in 0..300 {
            crowd.tick(&mut (), 0.1);
            assert!(crowd.count(machine.state("bite").unwrap()) <= 2, "{rule}");
        }
        assert!(
            bots.iter().all(|&bot| crowd.get(bot, machine.var("x2").unwrap()) == Ok(1)),
            "{rule}"
        );
    }
}

#[test]
fn a_bot_waits_in_the_parent_of_a_default_that_claims_and_keeps_the_token_for_the_next_state() {
    let states = json!([
        { "name": "wind_up", "claim": "attack", "transitions": [{ "after": 0.2, "to": "strike" }] },
        { "name": "strike", "claim": "attack" }
    ]);
    play(
        &machine(json!({ "states": [{ "name": "fight", "states": states }] }), json!({})),
        PACKS,
        json!([
            { "expect": { "active": ["fight"] } },
            { "ticks": 2, "expect": { "count": { "wind_up": 2 } } },
            { "bot": 4, "ticks": 2, "expect": { "active": ["fight"], "count": { "strike": 2, "wind_up": 0 } } },
        ]),
    );
}

#[test]
fn a_script_can_stand_in_for_holders_and_the_trace_names_them() {
    let machine = pack(json!([{ "to": "bite" }]));
    let lines = "{\"holders\": {\"attack\": [0, 8]}, \"ticks\": 5}";
    let (mut options, mut verdict) = (Options::default(), None);
    options.trace = true;
    Script::parse("t", lines).unwrap().play_with(&machine, &[], &options, |_, stage| {
        verdict = stage.trace().map(|trace| trace.explain(machine.transitions()[0].id));
    });
    let holders = vec![Entity::new(0), Entity::new(8)];
    assert_eq!(verdict, Some(Verdict::NoToken { token: "attack".into(), holders }));
}

fn hog() -> Machine {
    let states = json!([
        { "name": "circle", "enter": ["sum += 1"], "transitions": [{ "to": "bite" }] },
        { "name": "bite", "claim": "attack" }
    ]);
    machine(json!({ "states": states }), json!({}))
}

#[test]
fn kinds_share_and_nothing_leaks_when_bots_go_and_come_back() {
    let (machine, mut bots) = (hog(), Population::new(&Bindings::new(), 0));
    let biting = |bots: &mut Population| {
        (0..3).for_each(|_| bots.tick(&mut (), 0.1));
        let is_biting = |it: &u64| {
            bots.bot(Entity::new(*it)).is_ok_and(|(crowd, bot)| {
                crowd.is_active(bot, machine.state("bite").unwrap()).unwrap()
            })
        };
        (0..6).filter(is_biting).collect::<Vec<_>>()
    };
    for kind in ["b", "a"] {
        bots.add(kind, &machine).unwrap();
    }
    for number in 0..6 {
        bots.spawn(
            &mut (),
            ["a", "b"][number % 2],
            &Spawn::new().entity(Entity::new(number as u64)),
        )
        .unwrap();
    }
    assert_eq!(biting(&mut bots), [0, 1]);
    assert_eq!(bots.get(Entity::new(5), machine.var("sum").unwrap()), Ok(6));
    bots.remove(&mut (), Entity::new(1)).unwrap();
    let away = bots.take(Entity::new(0)).unwrap();
    bots.set_time_scale(Entity::new(2), 0.0).unwrap();
    assert_eq!(biting(&mut bots), [3, 4]);
    bots.insert(&mut (), "b", &away).unwrap();
    bots.tick(&mut (), 0.1);
    let holders = bots.crowds().iter().map(|crowd| crowd.count(machine.state("bite").unwrap()));
    assert_eq!(holders.sum::<usize>(), 2);
    assert_eq!(biting(&mut bots), [3, 4]);
    bots.change_kind(&mut (), Entity::new(3), "a").unwrap();
    assert_eq!(biting(&mut bots), [3, 4]);
    bots.reload(&mut (), "a", &self::machine(json!({ "states": [{ "name": "bite" }] }), json!({})))
        .unwrap();
    assert!(biting(&mut bots).ends_with(&[3, 4, 5]));
}

#[test]
fn crowds_that_are_exchanged_by_hand_agree_from_the_first_frame() {
    let machine = hog();
    let mut crowds = [0, 1].map(|_| Crowd::new(&machine, &Bindings::new(), 0).unwrap());
    for number in 0..6 {
        crowds[number % 2]
            .spawn(&mut (), &Spawn::new().entity(Entity::new(number as u64)))
            .unwrap();
    }
    for _ in 0..3 {
        crowds.iter_mut().for_each(|crowd| crowd.tick(&mut (), 0.1));
        exchange(&mut crowds.each_mut());
        assert!(
            crowds
                .iter()
                .all(|it| it.get(it.bots().next().unwrap(), machine.var("sum").unwrap()) == Ok(6))
        );
    }
    assert_eq!(crowds.map(|crowd| crowd.count(machine.state("bite").unwrap())), [1, 1]);
}

#[test]
fn a_team_goes_on_the_same_from_a_snapshot_of_any_tick() {
    let mut bite = biter();
    bite["enter"] = json!(["sum += 1"]);
    let states = json!([{ "name": "circle", "transitions": [{ "on": "order", "to": "bite" }, { "after": 0.3, "to": "bite" }] }, bite]);
    let machine = machine(json!({ "states": states }), json!({}));
    let mut crowd = Crowd::new(&machine, &Bindings::new(), 0).unwrap();
    let bots: Vec<_> = (0..5).map(|_| crowd.spawn(&mut (), &Spawn::new()).unwrap()).collect();
    for tick in 0..30 {
        crowd.send(bots[tick % 5], &botchart::Event::new("order")).unwrap();
        let stored: Snapshot =
            serde_json::from_str(&serde_json::to_string(&crowd.snapshot()).unwrap()).unwrap();
        let mut copy = Crowd::new(&machine, &Bindings::new(), 0).unwrap();
        copy.restore(&mut (), &stored).unwrap();
        [&mut crowd, &mut copy].into_iter().for_each(|it| it.tick(&mut (), 0.1));
        assert_eq!(copy.hash(), crowd.hash(), "tick {tick}");
    }
}

#[test]
fn a_rule_is_broken_on_the_very_tick_and_may_be_true_for_its_time() {
    let ruled = machine(
        json!({}),
        json!({ "rules": { "low": { "never": "x > 1" }, "brief": { "never": "!go", "for": 0.5 } } }),
    );
    play(
        &ruled,
        ANY,
        json!([{ "set": { "go": false }, "ticks": 6 }, { "set": { "go": true }, "ticks": 1 }, { "set": { "go": false }, "ticks": 6 }]),
    );
    let (outcome, said) = outcome(
        &ruled,
        70,
        &json!([
            { "bot": 66, "set": { "x": 2, "go": false }, "ticks": 1 }, { "set": { "x": 0 }, "ticks": 9 },
        ]),
    );
    assert_eq!(outcome, Outcome::Failed);
    assert!(
        said.contains("at tick 1, bot 66: the rule `low`")
            && said.contains("at tick 7, bot 66: the rule `brief`"),
        "{said}"
    );
}

#[test]
fn mistakes_are_named_at_their_places() {
    let query = |query: Json| json!({ "queries": { "t": query } });
    let claim = |claim: &str| json!({ "states": [{ "name": "a", "claim": claim, "queries": { "t": { "from": "foes" } } }] });
    let cases = [
        (query(json!({ "from": "fose()" })), json!({}), "/root/queries/t/from", "no list `fose`"),
        (
            query(json!({ "from": "foes()", "where": "it.helth > 0" })),
            json!({}),
            "/root/queries/t/where",
            "no field `helth`",
        ),
        (
            query(json!({ "from": "foes()", "score": "t" })),
            json!({}),
            "/root/queries/t/score",
            "needs a field",
        ),
        (
            json!({ "tick": ["t.health = 1"], "queries": { "t": { "from": "foes" } } }),
            json!({}),
            "/root/tick/0",
            "picked by its query",
        ),
        (
            json!({ "tick": ["act(it.who)"] }),
            json!({}),
            "/root/tick/0",
            "no variable or condition `it`",
        ),
        (json!({ "tick": ["act(found(x))"] }), json!({}), "/root/tick/0", "name of a query"),
        (claim("atack"), json!({}), "/root/states/0/claim", "no token `atack`"),
        (claim("attack(t.who)"), json!({}), "/root/states/0/claim", "not asked until"),
        (json!({ "claim": "attack" }), json!({}), "/root/claim", "cannot claim"),
        (
            json!({ "task": "go_to(random(1, 2))", "follow": true }),
            json!({}),
            "/root/task",
            "always changes",
        ),
        (
            json!({}),
            json!({ "tokens": { "t": { "per": "x" } } }),
            "/tokens/t/per",
            "not a group variable",
        ),
        (
            json!({}),
            json!({ "tokens": { "t": { "count": 1.5 } } }),
            "/tokens/t/count",
            "whole number",
        ),
        (json!({}), json!({ "curves": { "c": [[1, 0], [1, 1]] } }), "/curves/c/1", "to the right"),
        (
            json!({}),
            json!({ "rules": { "r": { "never": "x" } } }),
            "/rules/r/never",
            "expected type `bool`",
        ),
    ];
    for (root, more, pointer, cause) in cases {
        let problems = Machine::from_json(&file(root, more).to_string()).unwrap_err();
        assert!(
            problems.iter().any(|it| it.pointer == pointer && it.message.contains(cause)),
            "{cause}: {problems}"
        );
    }
}

#[test]
fn what_is_written_between_ticks_reaches_all_kinds_on_the_next() {
    let counter = machine(
        json!({ "enter": ["sum += 2"], "tick": ["seen = sum"] }),
        json!({
            "vars": {
                "team": { "type": "text", "default": "red", "role": "param", "group": true },
                "sum": { "type": "int", "shared": "team" },
                "seen": { "type": "int" }
            }
        }),
    );
    let mut bots = Population::new(&Bindings::new(), 0);
    let [one, other] = ["a", "b"].map(|kind| {
        bots.add(kind, &counter).unwrap();
        bots.spawn(&mut (), kind, &Spawn::new()).unwrap()
    });
    let [sum, seen] = ["sum", "seen"].map(|name| counter.var::<i32>(name).unwrap());
    for expected in [4, 9] {
        bots.tick(&mut (), 0.1);
        assert_eq!([one, other].map(|it| bots.get(it, seen).unwrap()), [expected; 2]);
        bots.set(other, sum, 9).unwrap();
    }
}

#[test]
fn an_undeclared_event_comes_again_with_the_token() {
    let to = |pattern: &str, target: &str| json!({ "on": pattern, "to": target });
    // The later transition gets the event only if its own wildcard matches.
    for (event, later, sulking) in
        [("cry.help", "cry.*", 3), ("cry.help.now", "cry.help.*", 3), ("cry.pain", "cry.help.*", 0)]
    {
        let expect = json!({ "count": { "bite": 2, "sulk": sulking } });
        let lines = json!([{ "send": [{ "event": event }], "ticks": 2, "expect": expect }]);
        let machine = pack(json!([to("cry.*", "bite"), to(later, "sulk")]));
        assert_eq!(outcome(&machine, 5, &lines).0, Outcome::Passed, "{event}, {later}");
    }
}

#[test]
fn bots_that_need_two_tokens_in_either_order_all_get_their_turn() {
    let nested = |name: &str, outer: &str, inner: &str| {
        let done = json!([{ "after": 0.2, "to": "/done" }]);
        json!({ "name": name, "claim": outer, "transitions": done, "states": [{ "name": format!("{name}_in"), "claim": inner }] })
    };
    let start = json!([{ "when": "x > 0", "to": "one_in" }, { "when": "x <= 0", "to": "two_in" }]);
    let states = json!([
        { "name": "start", "transitions": start }, nested("one", "a", "b"), nested("two", "b", "a"), { "name": "done" }
    ]);
    let machine = machine(json!({ "states": states }), json!({ "tokens": { "a": {}, "b": {} } }));
    let mut crowd = Crowd::new(&machine, &Bindings::idle(&machine), 0).unwrap();
    for index in 0..6 {
        crowd.spawn(&mut (), &Spawn::new().set_named("x", ((index % 2) as f32).into())).unwrap();
    }
    let [one, two, done] = ["one", "two", "done"].map(|name| machine.state(name).unwrap());
    for _ in 0..50 {
        crowd.tick(&mut (), 0.1);
        assert!(crowd.count(one) + crowd.count(two) <= 1);
    }
    assert_eq!(crowd.count(done), 6);
}

#[test]
fn a_holder_that_changes_its_team_gives_the_old_teams_token_back_when_it_leaves() {
    play(
        &pack(json!([{ "to": "bite" }])),
        &[3],
        json!([
            { "ticks": 2, "expect": { "count": { "bite": 2 } } },
            { "bot": 0, "set": { "team": "blue" }, "ticks": 2, "expect": { "count": { "bite": 2 } } },
            { "ticks": 11, "expect": { "count": { "bite": 3 } } },
        ]),
    );
}

#[test]
fn an_order_that_waits_for_a_token_is_not_overtaken_by_the_next() {
    let bite = json!({ "name": "bite", "claim": "attack", "transitions": [{ "on": "cease", "to": "sulk" }] });
    let states = json!([{ "name": "circle", "transitions": [{ "on": "order", "to": "bite" }] }, bite, { "name": "sulk" }]);
    play(
        &machine(json!({ "states": states }), json!({ "events": { "order": {}, "cease": {} } })),
        &[1, 2],
        json!([
            { "send": [{ "event": "order" }], "ticks": 1 },
            { "send": [{ "event": "cease" }], "ticks": 1, "expect": { "active": ["sulk"] } },
        ]),
    );
}
