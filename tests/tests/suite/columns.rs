//! What only shows in long plays and whole columns.

use std::fmt::Debug;

use botchart::{BotId, Crowd, Data, Entity, Error, Executor, Machine, Spawn, Text, Var};
use botchart_tests::generate::Dice;
use botchart_tests::rig::machine;
use serde_json::json;

fn crowd_of(machine: &Machine, size: usize) -> (Crowd, Vec<BotId>) {
    let mut crowd = Crowd::new(machine, &Default::default(), 0).unwrap();
    let bots = (0..size).map(|_| crowd.spawn(&mut (), &Spawn::new()).unwrap()).collect();
    (crowd, bots)
}

#[test]
fn timers_stay_exact_over_many_ticks_of_any_length() {
    let machine = machine(json!({
        "vars": { "go": { "type": "bool", "role": "input" } },
        "root": { "states": [
            { "name": "ready", "transitions": [{ "when": "go", "to": "waiting" }] },
            { "name": "waiting", "transitions": [{ "after": 40, "to": "ready" }] }
        ] }
    }));
    let (go, waiting) = (machine.var("go").unwrap(), machine.state("waiting").unwrap());
    for (size, executor) in [1, 70, 300].into_iter().zip(Executor::ALL.into_iter().cycle()) {
        let (mut crowd, bots) = crowd_of(&machine, size);
        crowd.set_executor(executor);
        let (mut since, mut now, mut dice) = (vec![None; size], 0.0, Dice::new(&[1]));
        for tick in 0..1100 {
            // Steady, then finer, and then with nothing in common.
            let dt = match tick {
                ..400 => 0.125,
                400..700 => 0.0625,
                _ => 0.1 + dice.below(1000) as f32 / 7919.0,
            };
            match tick {
                550 | 1000 => crowd.reload(&mut (), &machine).unwrap(),
                350 | 1050 => crowd.restore(&mut (), &crowd.snapshot()).unwrap(),
                _ => {}
            }
            let goes: Vec<bool> = (0..size).map(|_| dice.chance(2)).collect();
            crowd.write_slice(go, &goes).unwrap();
            crowd.tick(&mut (), dt);
            now += f64::from(dt);
            for ((&bot, since), goes) in bots.iter().zip(&mut since).zip(goes) {
                *since = match *since {
                    None => goes.then_some(now),
                    Some(then) => (now - then < 40.0 - 40e-6).then_some(then),
                };
                let found = crowd.time_in_state(bot, waiting).unwrap();
                let error = found.zip(*since).map(|(found, then)| f64::from(found) - (now - then));
                assert_eq!(found.is_some(), since.is_some(), "tick {tick} of {size} bots");
                assert!(error.is_none_or(|error| error.abs() < 1e-4), "tick {tick}: {error:?}");
            }
        }
    }
}

#[test]
fn copying_in_reaches_every_bot_and_leaves_out_what_does_not_fit() {
    let machine = machine(json!({
        "enums": { "Stance": ["low", "high"] },
        "vars": {
            "range": { "type": "float", "role": "input" },
            "rounds": { "type": "int", "role": "input" },
            "seen": { "type": "bool", "role": "input" },
            "stance": { "type": "Stance", "role": "input" }
        },
        "root": { "states": [
            { "name": "calm", "transitions": [{ "when": "seen && range > rounds && stance == 'high'", "to": "alert" }] },
            { "name": "alert" }
        ] }
    }));
    let (range, rounds) = (machine.var("range").unwrap(), machine.var("rounds").unwrap());
    let (seen, stance) = (machine.var("seen").unwrap(), machine.var("stance").unwrap());
    let (mut start, mut bots) = crowd_of(&machine, 4096 + 130);
    start.remove(&mut (), bots.remove(70)).unwrap();
    start.tick(&mut (), 0.1);
    let slots: Vec<i32> = (0..4096 + 130).collect();
    for executor in Executor::ALL {
        let mut crowd = start.clone();
        crowd.set_executor(executor);
        assert!(crowd.copy_in(&slots[1..], |_| panic!("the list is too short")).is_err());
        let [high, odd] = ["high", "flat"].map(Text::new);
        let copied = crowd.copy_in(&slots, |intake| {
            intake.write(stance, |&slot| if slot == 9 { odd } else { high });
            intake.write(range, |&slot| slot as f32 + 0.5);
            intake.write(rounds, |&slot| slot);
            intake.write(seen, |slot| slot % 3 == 0);
        });
        assert!(matches!(copied, Err(Error::WrongType(why)) if why.contains("flat")));
        crowd.tick(&mut (), 0.1);
        for &bot in &bots {
            let slot = slots[bot.index()];
            assert_eq!(
                (crowd.get(bot, range), crowd.get(bot, rounds)),
                (Ok(slot as f32 + 0.5), Ok(slot))
            );
            let is_alert = crowd.is_active(bot, machine.state("alert").unwrap());
            assert_eq!(is_alert, Ok(slot % 3 == 0 && slot != 9), "slot {slot}");
        }
    }
}

#[test]
fn every_type_goes_in_and_out_at_every_size_also_after_its_column_has_moved() {
    let version = |first: &str| {
        let types = ["bool", "int", "float", "vec3", "entity", "text"];
        let vars = [first, "the"].into_iter().flat_map(|prefix| {
            types.map(|ty| (format!("{prefix}_{ty}"), json!({ "type": ty, "role": "input" })))
        });
        machine(json!({ "vars": serde_json::Map::from_iter(vars), "root": {} }))
    };
    fn both_ways<T: Data + PartialEq + Debug>(
        crowd: &mut Crowd,
        var: Var<T>,
        of: impl Fn(usize) -> T,
    ) {
        for shift in [0, 1] {
            let values: Vec<T> = (0..crowd.slots()).map(|slot| of(slot + shift)).collect();
            let mut found: Vec<T> = (0..crowd.slots()).map(|slot| of(slot + shift + 1)).collect();
            let mut expected = found.clone();
            crowd.write_slice(var, &values).unwrap();
            crowd.read_slice(var, &mut found).unwrap();
            for bot in crowd.bots() {
                expected[bot.index()] = values[bot.index()];
                assert_eq!(crowd.get(bot, var), Ok(values[bot.index()]));
            }
            assert_eq!(found, expected, "{var:?} of {} slots", crowd.slots());
        }
    }
    let (old, new) = (version("a"), version("z"));
    for (size, gap) in
        [1, 2, 11, 16, 17, 70].into_iter().flat_map(|it| [(it, None), (it, Some(it / 2))])
    {
        let (mut crowd, bots) = crowd_of(&old, size);
        gap.into_iter().for_each(|slot| crowd.remove(&mut (), bots[slot]).unwrap());
        for machine in [&old, &new] {
            crowd.reload(&mut (), machine).unwrap();
            let before = crowd.hash();
            let crowd = &mut crowd;
            both_ways(crowd, old.var("the_bool").unwrap(), |n| n % 2 == 0);
            both_ways(crowd, old.var("the_int").unwrap(), |n| n as i32 - 5);
            both_ways(crowd, old.var("the_float").unwrap(), |n| n as f32 / 4.0);
            both_ways(crowd, old.var("the_vec3").unwrap(), |n| [1.0, n as f32, -2.0 * n as f32]);
            both_ways(crowd, old.var("the_entity").unwrap(), |n| Entity::new(n as u64 + (1 << 40)));
            both_ways(crowd, old.var("the_text").unwrap(), |n| Text::new(&n.to_string()));
            if machine == &new {
                assert_eq!(crowd.hash(), before, "the same values went to the same variables");
                let gone = crowd.write(old.var("a_int").unwrap(), |_| 1);
                assert!(matches!(gone, Err(Error::UnknownName(_))), "{gone:?}");
            }
        }
    }
}
