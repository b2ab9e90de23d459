//! The ninth scenario: what its squad, its medic and its boss are seen to do.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use botchart::Value;
use botchart_sandbox::{Character, CharacterId, EffectKind, World};
use glam::Vec3;

use crate::stage::{Play, SEEDS, body, is_in, shipped, shooters, value};

const TROOPERS: std::ops::Range<u32> = 0..5;
const MEDIC: u32 = 5;
const BOSS: u32 = 7;

/// Every step of each seed's first round, played once for all the tests.
static ROUNDS: LazyLock<[Vec<World>; 3]> = LazyLock::new(|| {
    SEEDS.map(|seed| {
        let (mut world, mut steps) = (World::new(&shipped("assault"), seed), Vec::new());
        world.play_until(120, |world| {
            steps.push(world.clone());
            world.outcome().is_some()
        });
        steps
    })
});

/// The living troopers that are in a state.
fn those_in<'a>(world: &'a World, state: &'a str) -> impl Iterator<Item = &'a Character> {
    let living = TROOPERS.map(|id| body(world, id)).filter(|me| me.alive());
    living.filter(move |me| is_in(world, me.id.0, state))
}

fn character(world: &World, value: Value) -> Option<&Character> {
    let Value::Entity(entity) = value else { panic!("{value:?} is no entity") };
    world.character(CharacterId(entity.get()? as u32))
}

fn place(value: Value) -> Vec3 {
    let Value::Vec3(place) = value else { panic!("{value:?} is no place") };
    place.into()
}

fn has_line(world: &World, from: &Character, to: &Character) -> bool {
    !world.level().blocks(from.eye(), to.position + Vec3::Y * to.height() * 0.78)
}

/// How often something was true, of the times that it was looked at.
#[derive(Debug, Default)]
struct Share(u32, u32);

impl Share {
    fn count(&mut self, is_true: bool) {
        *self = Self(self.0 + u32::from(is_true), self.1 + 1);
    }

    #[track_caller]
    fn is_at_least(&self, share: f32, times: u32) {
        println!("{}: {self:?}", std::panic::Location::caller());
        assert!(self.1 >= times && self.0 as f32 >= share * self.1 as f32, "{self:?}");
    }
}

#[test]
fn the_squad_wins_and_breaks_no_rule() {
    for round in &*ROUNDS {
        let last = round.last().unwrap();
        assert_eq!(last.outcome().and_then(|outcome| outcome.winner), Some(0));
        assert_eq!(round.iter().flat_map(World::breaches).map(|it| it.message).next(), None);
    }
}

#[test]
fn at_most_two_attack_at_once_and_all_get_their_turn() {
    for round in &*ROUNDS {
        let most = |state| round.iter().map(|world| those_in(world, state).count()).max();
        assert_eq!(["attack", "suppress", "flank"].map(most), [2, 1, 1].map(Some));
        let mut attackers = BTreeSet::new();
        for world in round {
            for id in shooters(world).filter(|id| TROOPERS.contains(id)) {
                assert!(is_in(world, id, "attack") || is_in(world, id, "suppress"));
                attackers.extend(is_in(world, id, "attack").then_some(id));
            }
        }
        assert_eq!(attackers.len(), TROOPERS.len());
    }
}

#[test]
fn one_suppresses_while_another_flanks_out_of_sight() {
    for round in &*ROUNDS {
        let (mut hidden, mut covered, mut arrivals) = (Share::default(), Share::default(), 0);
        for pair in round.windows(2) {
            let world = &pair[1];
            for me in those_in(world, "circle_round") {
                if let Some(enemy) = character(world, value(world, me.id.0, "focus")) {
                    hidden.count(!has_line(world, enemy, me));
                }
                covered.count(those_in(world, "suppress").any(|other| other.id != me.id));
            }
            for me in those_in(world, "strike").filter(|me| !is_in(&pair[0], me.id.0, "strike")) {
                let [enemy, base] =
                    ["last_known", "fire_base"].map(|it| place(value(world, me.id.0, it)));
                let angle = (me.position - enemy).angle_between(base - enemy).to_degrees();
                arrivals += u32::from(angle > 50.0);
            }
        }
        hidden.is_at_least(0.6, 90);
        // The rest of the time the suppressor reloads, or has lost its line.
        covered.is_at_least(0.4, 90);
        assert!(arrivals > 0);
    }
}

#[test]
fn all_focus_the_weakest_and_share_its_last_known_place() {
    for round in &*ROUNDS {
        let [mut weakest, mut aimed, mut told] = [(); 3].map(|()| Share::default());
        for world in round {
            let Some(focus) = those_in(world, "alive").next() else { continue };
            let Some(focus) = character(world, value(world, focus.id.0, "focus")) else { continue };
            let seen = those_in(world, "alive").filter_map(|me| world.character(me.target?));
            if let Some(least) = seen.map(|enemy| enemy.health).reduce(f32::min) {
                weakest.count(focus.health <= least + 10.0);
            }
            for id in shooters(world).filter(|id| TROOPERS.contains(id) && focus.alive()) {
                let me = body(world, id);
                let to_focus = (focus.position - me.position).with_y(0.0);
                aimed.count(me.facing.with_y(0.0).angle_between(to_focus).to_degrees() < 10.0);
            }
            if those_in(world, "alive").any(|me| me.target == Some(focus.id)) {
                for me in those_in(world, "alive").filter(|me| !has_line(world, me, focus)) {
                    let known = place(value(world, me.id.0, "last_known"));
                    told.count(known.distance(focus.position) < 1.5);
                }
            }
        }
        weakest.is_at_least(0.9, 300);
        aimed.is_at_least(0.8, 100);
        told.is_at_least(0.9, 300);
    }
}

#[test]
fn no_two_take_one_cover() {
    for round in &*ROUNDS {
        let mut pairs = 0;
        for world in round {
            let post = |me: &Character| place(value(world, me.id.0, "post"));
            let posts: Vec<_> = those_in(world, "cover").map(post).collect();
            for (index, post) in posts.iter().enumerate() {
                assert!(world.level().hiding_places().contains(post));
                assert!(!posts[..index].contains(post), "tick {}", world.tick());
                pairs += index;
            }
        }
        assert!(pairs > 1000);
    }
}

#[test]
fn the_medic_heals_the_most_hurt() {
    for round in &*ROUNDS {
        let (mut neediest, mut healed) = (Share::default(), 0.0);
        for pair in round.windows(2) {
            let before = |id| body(&pair[0], id).health;
            let least = those_in(&pair[0], "alive").map(|me| me.health).fold(f32::MAX, f32::min);
            for me in those_in(&pair[1], "alive").filter(|me| me.health > before(me.id.0)) {
                assert!(body(&pair[1], MEDIC).position.distance(me.position) < 3.0);
                healed += me.health - before(me.id.0);
                // It finishes with a patient unless another is worse off by its margin.
                neediest.count(before(me.id.0) <= least + 25.0);
            }
        }
        neediest.is_at_least(0.9, 30);
        assert!(healed > 50.0, "{healed}");
    }
}

#[test]
fn the_boss_has_three_phases_that_look_and_fight_differently() {
    for round in &*ROUNDS {
        let mut phases = Vec::new();
        let mut used = BTreeSet::new();
        for world in round.iter().filter(|world| body(world, BOSS).alive()) {
            let boss = body(world, BOSS);
            let look = (boss.name.clone(), boss.weapon(), boss.glow);
            if phases.last().is_none_or(|(last, _)| *last != look) {
                phases.push((look, boss.health / boss.max_health));
            }
            let mut own =
                world.effects().filter(|it| it.character == boss.id && it.tick == world.tick());
            if own.any(|it| matches!(it.kind, EffectKind::Shot { .. } | EffectKind::Stab { .. })) {
                used.insert(boss.weapon().unwrap());
            }
            assert!(boss.height() > 1.5 * 1.8);
        }
        let weapons: Vec<_> = phases.iter().map(|((_, weapon, _), _)| weapon.unwrap()).collect();
        assert_eq!(weapons, ["chaingun", "cannon", "hammer"]);
        assert_eq!(used, weapons.into_iter().collect());
        for (index, ((name, _, glow), health)) in phases.iter().enumerate() {
            assert!((health - (1.0 - index as f32 / 3.0)).abs() < 0.05, "{health}");
            assert!(phases[..index].iter().all(|((it, _, other), _)| it != name && other != glow));
        }
    }
}
