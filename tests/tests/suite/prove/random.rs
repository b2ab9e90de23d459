//! The verdicts on random machines, held against real play.

use std::collections::{BTreeSet, HashSet};

use botchart::script::{self, Script};
use botchart::{
    Bindings, Crowd, Entity, Machine, Spawn, StateKind, StateRole, Status, Type, Value,
};
use botchart_tests::generate::{Dice, MAIN, Reach, Sketch, load};
use botchart_tests::trial::seeds;
use serde_json::{Map, Value as Json, json};

use super::{breaks, decide};

/// Two layers of three states, whose game has so few moves that all can be tried.
fn small_machine(dice: &mut Dice) -> Json {
    let seconds = |dice: &mut Dice| dice.pick(&[0.1, 0.2, 0.3, 0.5]);
    let mut layer = |name: &str, own: [&str; 3], others: [&str; 3]| {
        let state = |name: &str| {
            let mut state = json!({ "name": name, "transitions": [] });
            let has_task = dice.chance(15);
            for _ in 0..1 + dice.below(2) {
                let other = dice.pick(&others);
                let guards = [
                    "see",
                    "!see",
                    "hurt",
                    "see && !hurt",
                    "n < 2",
                    "n == 2",
                    &format!("in('{other}')"),
                    &format!("!in('{other}') && !see"),
                ];
                let mut transition = json!({ "to": dice.pick(&own), "when": dice.pick(&guards) });
                match dice.below(9) {
                    0 | 1 => transition["after"] = seconds(dice).into(),
                    2 => transition["for"] = seconds(dice).into(),
                    3 => transition["every"] = seconds(dice).into(),
                    4 => transition["cooldown"] = seconds(dice).into(),
                    5 => transition["on"] = "go".into(),
                    6 if has_task => transition["result"] = "success".into(),
                    6 => {
                        transition = json!({ "immediate": true, "when": "n == 3", "do": ["n = 0"], "to": transition["to"] })
                    }
                    7 => transition = json!({ "after": seconds(dice), "to": transition["to"] }),
                    _ => {}
                }
                if dice.chance(25) && transition["do"].is_null() {
                    transition["do"] = json!([dice.pick(&["n = min(n + 1, 3)", "n = 0"])]);
                }
                state["transitions"].as_array_mut().unwrap().push(transition);
            }
            if has_task {
                state["task"] = format!("do_{name}()").into();
            } else if dice.chance(10) {
                state["commit"] = seconds(dice).into();
            }
            state
        };
        json!({ "name": name, "states": own.map(state) })
    };
    let (first, second) = (["a", "b", "c"], ["d", "e", "f"]);
    let layers = [layer("one", first, second), layer("two", second, first)];
    let rule = |index: usize| {
        let (one, two) = (dice.pick(&first), dice.pick(&second));
        let guards = [
            format!("in('{one}') && in('{two}')"),
            format!("in('{one}') && see"),
            format!("in('{two}') && n == 1"),
        ];
        (
            format!("r{index}"),
            json!({ "never": dice.pick(&guards), "for": dice.pick(&[0.0, 0.0, 0.1, 0.3, 0.4]) }),
        )
    };
    let rules: Map<_, _> = (0..4).map(rule).collect();
    let input = json!({ "type": "bool", "role": "input" });
    json!({
        "format": 1, "name": "small", "think": dice.pick(&[0.0, 0.0, 0.2, 0.25]), "events": { "go": {} }, "rules": rules,
        "vars": { "see": input, "hurt": input, "n": { "type": "int" } }, "root": { "kind": "parallel", "states": layers },
    })
}

/// The rules that some moves break within so many ticks. Of the bots that differ, each tick keeps `most`.
fn brute_force(machine: &Machine, ticks: usize, most: usize) -> BTreeSet<String> {
    let (mut broken, go) = (BTreeSet::new(), machine.event("go").unwrap());
    let inputs = ["see", "hurt"].map(|name| machine.var::<bool>(name).unwrap());
    let bind = |bindings: Bindings<()>, task: &botchart::GameFunction| {
        bindings.task(&task.name, |_: &mut (), _: botchart::TaskId, _: Vec<Value>, _: f32| {
            Status::Running
        })
    };
    let bindings = machine.tasks().iter().fold(Bindings::new(), bind);
    let spawned = (0..3).map(|entity| {
        let mut crowd = Crowd::new(machine, &bindings, 0).unwrap();
        crowd.check_rules(true);
        let bot = crowd.spawn(&mut (), &Spawn::new().entity(Entity::new(entity))).unwrap();
        (crowd, bot, String::new())
    });
    let mut level: Vec<_> = spawned.collect();
    for _ in 0..ticks {
        let (mut next, mut seen) = (Vec::new(), HashSet::new());
        for ((crowd, bot, _), moves) in
            level.iter().flat_map(|it| (0..16).map(move |moves| (it, moves)))
        {
            let tasks = crowd.tasks(*bot).unwrap();
            if moves & 8 != 0 && tasks.is_empty() {
                continue;
            }
            let mut crowd = crowd.clone();
            (0..2)
                .for_each(|input| crowd.set(*bot, inputs[input], moves >> input & 1 != 0).unwrap());
            (moves & 4 != 0).then(|| crowd.send(*bot, &go).unwrap());
            tasks
                .iter()
                .filter(|_| moves & 8 != 0)
                .for_each(|task| _ = crowd.finish(&mut (), task.id, Status::Success));
            crowd.tick(&mut (), 0.1);
            broken.extend(crowd.faults().iter().filter_map(|fault| fault.rule.clone()));
            crowd.set(*bot, inputs[1], false).unwrap();
            if seen.insert(crowd.hash()) {
                let order = format!("{:x}", crowd.hash());
                next.push((crowd, *bot, order));
            }
        }
        next.sort_by(|a, b| a.2.cmp(&b.2));
        next.truncate(most);
        level = next;
    }
    broken
}

#[test]
fn small_machines_are_decided_as_brute_force_decides_them() {
    let mut counts = [0; 3];
    for seed in seeds(12) {
        let file = small_machine(&mut Dice::new(&[seed]));
        let machine = Machine::from_json(&file.to_string()).unwrap();
        let broken = brute_force(&machine, 12, 40);
        for rule in machine.rules() {
            let word = decide(&machine, rule, 0.2).word();
            assert!(
                word == "broken" || !broken.contains(&rule.name),
                "seed {seed}: {} is {word} in {file}",
                rule.name
            );
            counts[["proved", "broken", "unknown"].iter().position(|it| *it == word).unwrap()] += 1;
        }
    }
    let [proved, broken, unknown] = counts;
    println!("{proved} proved, {broken} broken, {unknown} unknown");
    assert!(
        seeds(12).count() < 12
            || (proved > broken / 4 && broken > proved / 4 && unknown < proved / 10),
        "{counts:?}"
    );
}

/// Rules over the states and the numbers of `machine`.
fn random_rules(machine: &Machine, dice: &mut Dice) -> Map<String, Json> {
    let is_plain = |kind| !matches!(kind, StateKind::History | StateKind::DeepHistory);
    let states = machine
        .states()
        .iter()
        .skip(1)
        .filter(|it| it.role == StateRole::Drawn && is_plain(it.kind));
    let mut atoms: Vec<String> = states.map(|state| format!("in('/{}')", state.path)).collect();
    for variable in machine.variables().iter().filter(|variable| !variable.name.contains('.')) {
        match variable.ty {
            Type::Bool => atoms.push(variable.name.clone()),
            Type::Int | Type::Float => {
                atoms.push(format!("{} > {}", variable.name, dice.pick(&[0, 1, 3])))
            }
            _ => {}
        }
    }
    let rule = |index| {
        let (one, other, sign) = (dice.pick(&atoms), dice.pick(&atoms), dice.pick(&["", "!"]));
        (
            format!("r{index}"),
            json!({ "never": format!("{one} && {sign}({other})"), "for": dice.pick(&[0.0, 0.0, 0.2, 0.7]) }),
        )
    };
    (0..40).map(rule).collect()
}

fn random_script(machine: &Machine, dice: &mut Dice) -> Script {
    let value = |ty: &Type, dice: &mut Dice| match ty {
        Type::Bool => Value::Bool(dice.chance(50)),
        Type::Int => Value::Int(dice.below(7) as i32 - 1),
        Type::Float => Value::Float(dice.below(12) as f32 / 2.0 - 1.0),
        Type::Vec3 => Value::Vec3([(); 3].map(|()| dice.pick(&[0.0, 1.0, -2.5]))),
        Type::Entity => dice.pick(&[Entity::NONE, Entity::new(0), Entity::new(1)]).into(),
        Type::Enum(of) => Value::Text(dice.pick(&of.values)),
        _ => dice.pick(&["", "calm"]).into(),
    };
    let line = |_| {
        let mut line = script::Line::default();
        line.ticks = dice.pick(&[1, 1, 1, 2, 4, 9]);
        let inputs = machine
            .variables()
            .iter()
            .filter(|it| it.role == botchart::Role::Input && it.min.or(it.max).is_none());
        for (name, ty) in inputs
            .map(|it| (&it.name, &it.ty))
            .chain(machine.conditions().iter().map(|it| (&it.name, &Type::Bool)))
        {
            line.set.extend(dice.chance(25).then(|| (name.clone(), value(ty, dice).to_json())));
        }
        for task in machine.tasks() {
            line.finish.extend(dice.chance(25).then(|| {
                (task.name.clone(), dice.pick(&[script::Ending::Success, script::Ending::Failure]))
            }));
        }
        while let Some(event) = dice.any(machine.events()).filter(|_| dice.chance(40)) {
            let fields =
                event.fields.iter().map(|(name, ty)| (name.clone(), value(ty, dice).to_json()));
            line.send.push(Json::Object(
                fields.chain([("event".into(), event.name.as_str().into())]).collect(),
            ));
        }
        line
    };
    Script::new("random.jsonl", (0..80).map(line))
}

/// A search that misses something would prove first the rules that play breaks least often.
fn seldom_broken<'m>(machine: &'m Machine, dice: &mut Dice) -> Vec<&'m botchart::Rule> {
    let mut options = script::Options::default();
    options.bots = 3;
    let plays = (0..6).map(|_| random_script(machine, dice).play(machine, &[], &options).problems);
    let plays: Vec<_> =
        plays.filter(|problems| problems.iter().all(|it| it.code != "fault")).collect();
    let counted = machine
        .rules()
        .iter()
        .map(|rule| (plays.iter().filter(|it| breaks(it, rule)).count(), rule));
    let mut broken: Vec<_> = counted.filter(|it| it.0 > 0).collect();
    broken.sort_by_key(|it| it.0);
    broken.into_iter().take(4).map(|it| it.1).collect()
}

#[test]
fn no_rule_that_play_breaks_is_proved() {
    let (mut tried, mut found) = (0, 0);
    for seed in seeds(9) {
        let (mut files, dice) = (
            Sketch::new(seed, [Reach::Core, Reach::Alone, Reach::Social][seed as usize % 3])
                .files(),
            &mut Dice::new(&[seed]),
        );
        let own = if files["base.json"].is_null() { MAIN } else { "base.json" };
        let rules = random_rules(&load(&files).unwrap(), dice);
        let loads = |rule: &(String, Json)| {
            files[own]["rules"] = json!({ "r": rule.1 });
            load(&files).is_ok()
        };
        files[own]["rules"] = Json::Object(rules.into_iter().filter(loads).collect());
        let machine = load(&files).unwrap();
        for rule in seldom_broken(&machine, dice) {
            let word = decide(&machine, rule, 0.05).word();
            assert_ne!(word, "proved", "seed {seed}: {} of {files}", rule.name);
            (tried, found) = (tried + 1, found + usize::from(word == "broken"));
        }
    }
    println!("{found} of {tried} found");
    assert!(seeds(9).count() < 9 || (tried > 20 && found > tried / 2), "{found} of {tried}");
}

#[test]
fn no_rule_that_rivals_for_tokens_break_is_proved() {
    let mut tried = 0;
    for seed in seeds(10) {
        let dice = &mut Dice::new(&[seed, 2]);
        let mut file = small_machine(dice);
        file["tokens"] = json!({ "one": {}, "two": { "count": 2 } });
        for layer in 0..2 {
            file["root"]["states"][layer]["states"][dice.below(3)]["claim"] =
                dice.pick(&["one", "two"]).into();
        }
        file["rules"] = random_rules(&Machine::from_json(&file.to_string()).unwrap(), dice).into();
        let machine = Machine::from_json(&file.to_string()).unwrap();
        for rule in seldom_broken(&machine, dice) {
            assert_ne!(
                decide(&machine, rule, 0.02).word(),
                "proved",
                "seed {seed}: {} of {file}",
                rule.name
            );
            tried += 1;
        }
    }
    assert!(tried >= seeds(10).count(), "{tried}");
}
