//! Takes a changed scenario into a running match.

use std::sync::Arc;

use super::{Arena, Team};
use crate::level::Level;
use crate::spec::{ScenarioFile, Spawn};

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
    /// `level` is the new one, if that has changed. Returns what has become of each old spawn.
    pub(crate) fn reload(
        &mut self,
        is: &Arc<ScenarioFile>,
        level: Option<&Arc<Level>>,
    ) -> Vec<Option<usize>> {
        let was = std::mem::replace(&mut self.spec, is.clone());
        let successors = successors(&was.spawns, &is.spawns);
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
        if let Some(level) = level {
            self.change_level(level.clone());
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
        self.index_bodies();
        successors
    }

    pub(super) fn change_level(&mut self, level: Arc<Level>) {
        self.level = level;
        for index in 0..self.characters.len() {
            let (position, airborne) =
                (self.characters[index].position, self.characters[index].airborne);
            self.put(index, position);
            if airborne && !self.level.encloses(position) {
                let me = &mut self.characters[index];
                (me.position, me.previous, me.airborne) = (position, position, true);
            }
        }
        self.unbury_items();
    }
}
