//! Takes a changed scenario into a running match.

use super::{Arena, Team, World};
use crate::Scenario;
use crate::spec::Spawn;

impl World {
    /// Takes in changed machines and a changed scenario. Bots keep their health, ammo and states.
    ///
    /// Only a spawn that has changed in more than its machine and params starts over.
    pub fn reload(&mut self, scenario: &Scenario) {
        let old = std::mem::replace(&mut self.arena.scenario, scenario.clone());
        let successors = successors(&old.spec().spawns, &scenario.spec().spawns);
        self.arena.follow_scenario(&old, &successors);
        self.arena.index_bodies();
        self.minds.reload(&mut self.arena, &old, &successors);
        self.arena.muster();
        self.settle();
    }
}

/// For each old spawn, the index of the new one that has its bodies.
fn successors(old: &[Spawn], new: &[Spawn]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = (0..new.len()).collect();
    let take = |spawn: &Spawn| {
        open.iter()
            .position(|&index| new[index].has_bodies_of(spawn))
            .map(|found| open.remove(found))
    };
    old.iter().map(take).collect()
}

impl Arena {
    fn follow_scenario(&mut self, old: &Scenario, successors: &[Option<usize>]) {
        let new = self.scenario.clone();
        let (was, is) = (old.spec(), new.spec());
        self.dismiss(|me| successors[me.identity.spawn].is_none());
        let sent = std::mem::replace(&mut self.waves_sent, vec![0; is.spawns.len()]);
        for (successor, sent) in successors.iter().zip(sent) {
            successor.inspect(|&spawn| self.waves_sent[spawn] = sent);
        }
        for me in &mut self.characters {
            me.identity.spawn = successors[me.identity.spawn].unwrap_or_default();
            me.team = is.team(&is.spawns[me.identity.spawn].team).unwrap_or_default();
            me.arms.weapon =
                me.arms.weapon.and_then(|(name, _)| Some((name, is.weapon(name.as_str())?)));
            me.ammo = me.ammo.min(me.arms.weapon.map_or(0, |(_, weapon)| weapon.ammo));
            me.arms
                .reloaded_at
                .take_if(|_| me.arms.weapon.is_none_or(|(_, weapon)| weapon.speed == 0.0));
        }
        if was.cover != is.cover
            || was.level != is.level
            || old.level().triangles() != new.level().triangles()
        {
            self.change_level(new.level().clone());
        }
        if was.pickups != is.pickups {
            self.lay_out_pickups();
        }
        if was.teams != is.teams {
            for team in std::mem::replace(&mut self.teams, Team::all_of(is)) {
                if let Some(index) = is.team(&team.name) {
                    (self.teams[index].score, self.teams[index].wins) = (team.score, team.wins);
                }
            }
            self.projectiles.clear();
            self.outcome = None;
            self.lay_out_flags();
        }
    }
}
