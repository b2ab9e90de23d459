//! The nine scenarios, as they ship.

use std::collections::BTreeMap;

use botchart_sandbox::{Body, Character, StateCounts, TICK_RATE, World, shipped_scenarios};
use glam::Vec3;

use crate::stage::{Play, SEEDS, shipped};

fn unused(counts: &StateCounts) -> Vec<String> {
    let states = counts
        .iter()
        .flat_map(|(machine, paths)| paths.iter().map(move |(path, ticks)| (machine, path, ticks)));
    states
        .filter(|(_, _, ticks)| **ticks == 0)
        .map(|(machine, path, _)| format!("{machine}: {path}"))
        .collect()
}

#[test]
fn there_are_nine_and_none_has_a_warning() {
    assert_eq!(shipped_scenarios().count(), 9);
    for name in shipped_scenarios() {
        assert_eq!(shipped(name).warnings(), [], "{name}");
    }
}

#[test]
fn the_soldier_uses_every_state_in_two_minutes() {
    let scenario = shipped("skirmish");
    for seed in [0].into_iter().chain(SEEDS) {
        let mut world = World::new(&scenario, seed);
        world.play_until(120, |world| {
            world.tick().is_multiple_of(30) && unused(&world.state_counts()).is_empty()
        });
        assert_eq!(unused(&world.state_counts()), [""; 0], "seed {seed}");
    }
}

/// Fails for a body inside a wall, and for one that pushes on for long without getting anywhere.
#[derive(Default)]
struct Referee {
    /// For each character, where it last made headway, and for how many steps it has tried to walk since.
    marks: BTreeMap<u32, (Vec3, u32)>,
}

impl Referee {
    fn check(&mut self, world: &World, what: &str) {
        let now = world.tick();
        for me in world.characters().iter().filter(|me| me.is_present()) {
            let place = || format!("{what}, tick {now}: {} at {}", me.name, me.position);
            let middle = me.position + Vec3::Y * me.height().min(1.8) / 2.0;
            let depth = world.level().push_out(middle, Character::RADIUS).length();
            assert!(
                !world.level().encloses(middle) && depth < Character::RADIUS * 0.6,
                "{} is in a wall",
                place()
            );
            let (mark, tries) = self.marks.entry(me.id.0).or_insert((me.position, 0));
            if mark.distance(me.position) > 0.5 {
                (*mark, *tries) = (me.position, 0);
            }
            *tries += u32::from(!me.path().is_empty() && me.input.travel().length() > 0.2);
            assert!(*tries < 6 * TICK_RATE, "{} is stuck", place());
        }
        let crowds = world.crowds();
        let faults = crowds.iter().flat_map(|brains| brains.crowd.faults()).map(|it| &*it.message);
        let mut faults = faults.chain(world.breaches().map(|it| it.message));
        assert_eq!(faults.next(), None, "{what}, tick {now}");
    }
}

/// Plays all the scenarios side by side under referees, and returns whether they came to use 95% of their states.
///
/// They play for at least `least` seconds, and at most 90.
fn use_nearly_all_states(seed: u64, least: u32) -> bool {
    let start = |name| {
        (World::new(&shipped(name), seed), Referee::default(), format!("{name}, seed {seed}"))
    };
    let mut matches: Vec<_> = shipped_scenarios().map(start).collect();
    (1..=90).any(|second| {
        let mut together = StateCounts::new();
        for (world, referee, what) in &mut matches {
            world.play(1, |world| referee.check(world, what));
            for (machine, paths) in world.state_counts() {
                let sums = together.entry(machine).or_default();
                paths.into_iter().for_each(|(path, ticks)| *sums.entry(path).or_default() += ticks);
            }
        }
        let (all, unused) =
            (together.values().map(BTreeMap::len).sum::<usize>(), unused(&together));
        if second == 90 {
            println!(
                "seed {seed}: {} of {all} states were used; not {unused:?}",
                all - unused.len()
            );
        }
        second >= least && unused.len() * 20 <= all
    })
}

#[test]
fn together_they_use_nearly_all_states_and_no_bot_is_stuck_or_in_a_wall() {
    // With `BOTCHART_EFFORT=N`, N seeds play all of their 90 seconds.
    let effort = std::env::var("BOTCHART_EFFORT").ok().and_then(|seeds| seeds.parse().ok());
    let (seeds, least) = effort.map_or((2, 10), |seeds| (seeds, 90));
    assert!((0..seeds).all(|seed| use_nearly_all_states(seed, least)));
}

#[test]
fn a_soldier_between_cover_and_a_teammate_gets_out() {
    let (mut world, mut referee) = (World::new(&shipped("drop-in"), 1), Referee::default());
    world.play(70, |world| referee.check(world, "drop-in"));
}

#[test]
fn the_seed_alone_decides_a_match_and_a_clone_goes_on_alike() {
    for name in shipped_scenarios() {
        let [mut first, mut twin] = [7, 7].map(|seed| World::new(&shipped(name), seed));
        twin.observe(true);
        // The room of `drop-in` fills after three seconds.
        for second in 0..if name == "drop-in" { 6 } else { 2 } {
            twin = twin.clone();
            twin.watch(twin.characters().last().map(|character| character.id));
            [&mut first, &mut twin].into_iter().for_each(|world| world.play(1, |_| ()));
            assert_eq!(first.hash(), twin.hash(), "{name}, second {second}");
        }
    }
}

#[test]
fn another_seed_gives_another_match() {
    let [first, other] = [7, 8].map(|seed| {
        let mut world = World::new(&shipped("skirmish"), seed);
        world.play(8, |_| ());
        world.characters().iter().map(|me| me.position).collect::<Vec<_>>()
    });
    assert_ne!(first, other);
}

#[test]
fn soldiers_die_and_respawn_and_lose_and_regain_their_weapons() {
    let scenario = shipped("skirmish");
    for seed in SEEDS {
        let mut world = World::new(&scenario, seed);
        let (mut before, mut respawns, mut regained) = (world.characters().to_vec(), 0, 0);
        world.play_until(120, |world| {
            for (was, is) in before.iter().zip(world.characters()) {
                respawns += u32::from(!was.alive() && is.alive());
                regained +=
                    u32::from(was.alive() && was.weapon().is_none() && is.weapon().is_some());
                assert!(is.weapon().is_some() || (is.ammo == 0 && !is.reloading()));
            }
            before = world.characters().to_vec();
            respawns > 5 && regained > 0
        });
        assert!(
            respawns > 5 && regained > 0,
            "seed {seed}: {respawns} respawns, {regained} weapons regained"
        );
    }
}

#[test]
fn a_flag_is_captured() {
    let scenario = shipped("capture-the-flag");
    let has_capture = |seed: &u64| {
        let (mut world, mut was_carried) = (World::new(&scenario, *seed), false);
        let scored = world.play_until(240, |world| {
            was_carried |= world.flags().iter().any(|flag| flag.carrier.is_some());
            world.teams().iter().any(|team| team.score > 0)
        });
        let are_home = world.flags().iter().all(|flag| flag.position == flag.home);
        assert!(!scored || was_carried && are_home, "seed {seed}");
        scored
    };
    // About one round in four is a stand-off, in which each team holds the other's flag.
    assert_eq!((1..=8).filter(has_capture).take(3).count(), 3);
}

#[test]
fn towers_hold_while_waves_follow_the_road_and_a_new_round_starts() {
    let scenario = shipped("tower-defense");
    let short = scenario.edited(scenario.files(), |spec| spec.rules.seconds = Some(25.0));
    let mut world = World::new(&short.unwrap(), 1);
    let towers = |world: &World| {
        world
            .characters()
            .iter()
            .filter(|me| me.body == Body::Tower)
            .map(|me| (me.id, me.position))
            .collect::<Vec<_>>()
    };
    let (posts, mut farthest) = (towers(&world), f32::MIN);
    let ended = world.play_until(26, |world| {
        farthest = world
            .characters()
            .iter()
            .filter(|me| me.team == 1)
            .map(|me| me.position.x)
            .fold(farthest, f32::max);
        assert_eq!(towers(world), posts);
        world.outcome().is_some()
    });
    assert!(ended && farthest > -8.0, "the creeps got to x = {farthest}");
    assert!(world.play_until(4, |world| world.outcome().is_none()));
    assert!(world.teams().iter().all(|team| team.score == 0));
    assert!(world.characters().iter().all(|me| me.health == me.max_health));
    assert_eq!(towers(&world), posts);
}
