//! Random machines, played in every way that must give the same result.
//!
//! `BOTCHART_EFFORT=20` tries twenty times as many, and `BOTCHART_SEED=7` only that one.

use botchart::{Executor, Machine};
use botchart_tests::generate::{Dice, Feature, MAIN, Reach, Sketch, load, load_from};
use botchart_tests::trial::{
    Plan, Setup, Upset, check, compare, play_alone, play_crowd, play_exchanging, play_reference,
    seeds,
};

/// Around the words of a mask and the width of a vector.
const SIZES: [usize; 11] = [1, 2, 7, 9, 31, 33, 63, 64, 65, 127, 129];
/// Around the blocks that threads share out.
const LARGE_SIZES: [usize; 7] = [4097, 8193, 4200, 4160, 1025, 4095, 4096];

fn plan(seed: u64, sizes: &[usize]) -> Plan {
    Plan::new(seed, sizes[seed as usize % sizes.len()], 6)
}

fn every_executor() -> impl Iterator<Item = Setup> + Clone {
    Executor::ALL.into_iter().map(|executor| Setup { executor: Some(executor), ..Setup::default() })
}

/// Plays a crowd in each of these ways. All must match the plain way, hash for hash.
fn agree(
    machine: &Machine,
    plan: &Plan,
    setups: impl IntoIterator<Item = Setup>,
) -> Result<(), String> {
    let (expected, hashes) = play_crowd(machine, plan, &Setup::default());
    for setup in setups {
        let (found, other_hashes) = play_crowd(machine, plan, &setup);
        let what = format!("{setup}");
        compare(&expected, &found, &what)?;
        if let Some(tick) =
            hashes.iter().zip(&other_hashes).position(|(a, b)| a != b).filter(|_| !setup.reversed)
        {
            return Err(format!("{what}: the hash differs after tick {tick}"));
        }
    }
    Ok(())
}

/// One machine in four is of the core alone, where a fault is not hidden by the features on top.
fn reach(seed: u64) -> Reach {
    [Reach::Social, Reach::Alone, Reach::Social, Reach::Core][seed as usize % 4]
}

#[test]
fn one_bot_follows_the_reference() {
    for seed in seeds(60) {
        let (plan, reach) = (Plan::new(seed, 3, 3), [Reach::Alone, Reach::Core][seed as usize % 2]);
        check(seed, &Sketch::new(seed, reach).files(), |machine, files| {
            compare(&play_reference(files, &plan), &play_alone(machine, &plan, None), "one bot")
        });
    }
}

/// Among many states, most of a tree is never reached.
#[test]
fn trees_follow_the_reference() {
    for seed in seeds(100) {
        let features = vec![Feature::Trees, Feature::Think, Feature::Random, Feature::Timers];
        let plan = Plan::new(seed, 3, 3);
        check(
            seed,
            &Sketch::with(features, 2, &mut Dice::new(&[seed])).files(),
            |machine, files| {
                compare(&play_reference(files, &plan), &play_alone(machine, &plan, None), "one bot")
            },
        );
    }
}

#[test]
fn crowds_follow_the_reference_on_every_executor() {
    for seed in seeds(22) {
        let plan = plan(seed, &SIZES);
        check(seed, &Sketch::new(!seed, reach(seed)).files(), |machine, files| {
            let expected = play_reference(files, &plan);
            every_executor().try_for_each(|setup| {
                compare(&expected, &play_crowd(machine, &plan, &setup).0, &setup.to_string())
            })
        });
    }
}

#[test]
fn crowds_of_several_blocks_follow_the_reference_on_threads_and_as_jobs() {
    for seed in seeds(4) {
        let plan = Plan { ticks: 8, ..plan(seed, &LARGE_SIZES) };
        check(seed, &Sketch::with_everything(seed).files(), |machine, files| {
            let expected = play_reference(files, &plan);
            let mut setups =
                every_executor().cycle().skip(seed as usize).zip([(2, false), (1, true)]);
            setups.try_for_each(|(setup, (threads, jobs))| {
                let setup = Setup { threads, jobs, ..setup };
                compare(&expected, &play_crowd(machine, &plan, &setup).0, &setup.to_string())
            })
        });
    }
}

#[test]
fn bots_that_never_settle_stop_alike_alone_and_in_a_crowd() {
    for seed in seeds(3) {
        let plan = Plan { ticks: 3, ..Plan::new(seed, 2, 2) };
        let sketch = Sketch::new(seed, Reach::Core).and(Feature::Immediate).and(Feature::Runaway);
        check(seed, &sketch.files(), |machine, files| {
            let alone = play_alone(machine, &plan, None);
            compare(&play_reference(files, &plan), &alone, "one bot")?;
            every_executor().try_for_each(|setup| {
                compare(&alone, &play_crowd(machine, &plan, &setup).0, &setup.to_string())
            })
        });
    }
}

#[test]
fn watching_and_writing_by_columns_change_nothing() {
    for seed in seeds(2) {
        let setups = [
            Setup { watched: true, ..Setup::default() },
            Setup { columns: true, ..Setup::default() },
        ];
        check(seed, &Sketch::new(seed + 2000, Reach::Social).files(), |machine, _| {
            agree(machine, &plan(seed, &SIZES), setups.clone())
        });
    }
}

/// With so many bots, the engine's own choice hands bots back and forth between its executors within a tick.
#[test]
fn a_busy_block_has_the_same_hash_on_every_executor() {
    for seed in seeds(8) {
        let plan = Plan { ticks: 16, unrest: 60, ..plan(seed, &[120, 200]) };
        let reach = if seed % 3 == 0 { Reach::Core } else { Reach::Social };
        check(seed, &Sketch::new(seed + 4000, reach).files(), |machine, _| {
            agree(machine, &plan, every_executor().skip(1))
        });
    }
}

#[test]
fn threads_and_jobs_change_nothing_between_bots() {
    for seed in seeds(1) {
        let plan = Plan { ticks: 6, ..plan(seed + 2, &LARGE_SIZES[..3]) };
        let setups =
            [Setup { threads: 2, ..Setup::default() }, Setup { jobs: true, ..Setup::default() }];
        check(seed, &Sketch::new(seed + 3000, Reach::Social).files(), |machine, _| {
            agree(machine, &plan, setups.clone())
        });
    }
}

#[test]
fn neither_the_order_of_bots_nor_their_crowds_matter() {
    for seed in seeds(3) {
        let plan = plan(seed, &[2, 7, 33]);
        check(seed, &Sketch::new(seed, Reach::Social).files(), |machine, _| {
            agree(machine, &plan, [Setup { reversed: true, ..Setup::default() }])?;
            compare(
                &play_crowd(machine, &plan, &Setup::default()).0,
                &play_exchanging(machine, &plan, 3),
                "several crowds",
            )
        });
    }
}

#[test]
fn a_bot_that_is_taken_out_and_put_back_goes_on_as_if_it_had_stayed() {
    for seed in seeds(8) {
        let plan = plan(seed, &[3, 9, 14]);
        let setup = Setup {
            upsets: [5, 6, 17, 26].map(|tick| (tick, Upset::Transfer)).into(),
            ..Setup::default()
        };
        check(seed, &Sketch::with_everything(seed + 5000).files(), |machine, _| {
            let stayed = play_crowd(machine, &plan, &Setup::default()).0;
            compare(&stayed, &play_crowd(machine, &plan, &setup).0, &setup.to_string())
        });
    }
}

#[test]
fn every_feature_survives_a_reload_a_snapshot_and_a_rollback() {
    for seed in seeds(4) {
        let plan = plan(seed, &[1, 5, 33]);
        check(
            seed,
            &Sketch::new(seed + 4000, [Reach::Alone, Reach::Social][seed as usize % 2]).files(),
            |machine, files| {
                let again = load(files).map_err(|problems| problems.to_string())?;
                let upsets = [Upset::Reload(again.clone()), Upset::Restore(again), Upset::Rollback];
                let ticks = (seed as u32 % 5..plan.ticks).step_by(5);
                let setup = |upset: Upset| Setup {
                    upsets: ticks.clone().map(|tick| (tick, upset.clone())).collect(),
                    ..Setup::default()
                };
                agree(machine, &plan, upsets.map(setup))
            },
        );
    }
}

#[test]
fn an_edit_does_the_same_to_one_bot_a_crowd_and_a_snapshot() {
    for seed in seeds(6) {
        let (mut sketch, mut dice) = (Sketch::new(seed + 5000, Reach::Alone), Dice::new(&[seed]));
        let (before, plan, tick) =
            (sketch.files(), plan(seed, &[2, 5, 33, 65]), 3 + dice.below(15) as u32);
        (0..=dice.below(3)).for_each(|_| sketch.edit(&mut dice));
        load(&sketch.files())
            .unwrap_or_else(|problems| panic!("BOTCHART_SEED={seed} does not load: {problems}"));
        let mut files = before;
        for (name, file) in sketch.files().as_object().into_iter().flatten() {
            files[format!("edited/{name}")] = file.clone();
        }
        check(seed, &files, |machine, files| {
            let Ok(edited) = load_from(&format!("edited/{MAIN}"), files) else { return Ok(()) };
            let expected = play_alone(machine, &plan, Some((tick, &edited)));
            [Upset::Reload(edited.clone()), Upset::Restore(edited)].into_iter().try_for_each(
                |upset| {
                    let setup = Setup { upsets: vec![(tick, upset)], ..Setup::default() };
                    compare(&expected, &play_crowd(machine, &plan, &setup).0, &setup.to_string())
                },
            )
        });
    }
}
