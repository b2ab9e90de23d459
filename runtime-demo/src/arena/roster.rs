//! Who is in the match: spawns, waves and respawns.

use std::collections::BTreeSet;
use std::sync::Arc;

use botchart::Text;
use glam::Vec3;
use serde::Serialize;

use super::character::Settings;
use super::{Arena, Character, CharacterId, ticks};
use crate::input::Input;
use crate::spec::{Body, MOST_CHARACTERS, Spawn, UNARMED};

/// How long the dead of a wave lie there.
const CORPSE_SECONDS: f32 = 4.0;

/// What stays the same through a character's lives.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Identity {
    pub(crate) spawn: usize,
    /// Its wave and its number in that; `None` for one that was added in play.
    pub(super) seat: Option<(u32, u32)>,
    pub(crate) name: Arc<str>,
    pub(crate) home: Vec3,
    pub(crate) build: Build,
    /// A room's character, by its index there.
    pub(super) hero: Option<usize>,
    /// A room's difficulty, whose machine it runs in place of its spawn's.
    pub(super) difficulty: Option<Arc<str>>,
    pub(crate) anchor: Option<CharacterId>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Build {
    pub(crate) weapon: Text,
    pub(super) health: f32,
    pub(super) armour: f32,
    pub(super) speed: f32,
}

impl Build {
    pub(super) fn of(spawn: &Spawn) -> Self {
        let usual = if spawn.body == Body::None { UNARMED } else { "rifle" };
        Self {
            weapon: Text::new(spawn.weapon.as_deref().unwrap_or(usual)),
            health: spawn.health.unwrap_or(100.0),
            armour: spawn.armour,
            speed: spawn.speed.unwrap_or(4.5),
        }
    }
}

impl Arena {
    pub(crate) fn spawn_of(&self, me: &Character) -> &Spawn {
        &self.spec.spawns[me.identity.spawn]
    }

    /// The file of the machine that a character should run.
    pub(crate) fn machine_of(&self, me: &Character) -> &str {
        let chosen =
            || self.spec.room.as_ref()?.difficulties.get(me.identity.difficulty.as_deref()?);
        chosen().unwrap_or(&self.spawn_of(me).machine)
    }

    pub(crate) fn route_of(&self, me: &Character) -> &[Vec3] {
        let route = self.spawn_of(me).route.as_ref().and_then(|route| self.spec.routes.get(route));
        route.map_or(&[], Vec::as_slice)
    }

    /// Brings in the waves that are due, and the dead whose time has come.
    pub(crate) fn muster(&mut self) {
        let spec = self.spec.clone();
        let newest = self.next_id;
        for (index, spawn) in spec.spawns.iter().enumerate() {
            while self.room_wait().is_none()
                && self.waves_sent[index] < spawn.waves
                && self.tick
                    >= self.round_start
                        + ticks(spawn.start + spawn.every * self.waves_sent[index] as f32)
            {
                self.send_wave(index, self.waves_sent[index]);
                self.waves_sent[index] += 1;
            }
        }
        self.fill_seats(CharacterId(newest));
        if self.next_id != newest {
            self.tie_anchors();
        }
        let now = self.tick;
        let dead_for =
            |me: &Character, seconds: f32| me.died.is_some_and(|died| now >= died + ticks(seconds));
        for index in 0..self.characters.len() {
            let me = &self.characters[index];
            if self.spawn_of(me).respawn.is_some_and(|seconds| dead_for(me, seconds)) {
                self.revive(index);
            }
        }
        self.dismiss(|me| {
            let spawn = &spec.spawns[me.identity.spawn];
            spawn.waves > 1 && spawn.respawn.is_none() && dead_for(me, CORPSE_SECONDS)
        });
    }

    /// Those of a wave who are there already stay as they are.
    fn send_wave(&mut self, spawn: usize, wave: u32) {
        let own = self.characters.iter().filter(|me| me.identity.spawn == spawn);
        let present: BTreeSet<_> =
            own.filter_map(|me| me.identity.seat).filter(|seat| seat.0 == wave).collect();
        for member in 0..self.spec.spawns[spawn].count {
            if !present.contains(&(wave, member)) {
                self.enlist(spawn, Some((wave, member)), self.spec.spawns[spawn].place(member));
            }
        }
    }

    /// Adds a character, unless the match is full, and returns its index.
    pub(super) fn enlist(
        &mut self,
        spawn: usize,
        seat: Option<(u32, u32)>,
        at: Vec3,
    ) -> Option<usize> {
        if self.characters.len() >= MOST_CHARACTERS {
            return None;
        }
        let (id, group) = (CharacterId(self.next_id), &self.spec.spawns[spawn]);
        self.next_id += 1;
        let given =
            seat.and_then(|(wave, member)| group.names.get((wave * group.count + member) as usize));
        let identity = Identity {
            spawn,
            seat,
            name: given.cloned().unwrap_or_else(|| format!("{} {}", group.team, id.0)).into(),
            home: at,
            build: Build::of(group),
            hero: None,
            difficulty: None,
            anchor: None,
        };
        let is_free = |&player: &usize| {
            seat == Some((0, 0)) && self.characters.iter().all(|me| me.owner != Some(player))
        };
        let weapon = identity.build.weapon;
        self.characters
            .push(Character { owner: group.player.filter(is_free), ..self.newborn(id, identity) });
        self.arm(self.characters.len() - 1, weapon);
        Some(self.characters.len() - 1)
    }

    /// Starts a character's next life, at home and with a fresh bot.
    pub(super) fn revive(&mut self, index: usize) {
        let old = self.characters[index].clone();
        self.retired.extend(old.mind);
        self.notices.retain(|(id, _)| *id != old.id);
        self.flags.iter_mut().for_each(|flag| flag.let_go(old.id, self.tick));
        let Character { owner, player, .. } = old;
        self.characters[index] = Character { owner, player, ..self.newborn(old.id, old.identity) };
        self.arm(index, self.characters[index].identity.build.weapon);
    }

    fn newborn(&self, id: CharacterId, identity: Identity) -> Character {
        let spawn = &self.spec.spawns[identity.spawn];
        let footing = self.level.navmesh().nearest(identity.home);
        let position = self.level.ground(footing.point);
        Character {
            id,
            name: identity.name.clone(),
            team: self.spec.team(&spawn.team).unwrap_or_default(),
            body: spawn.body,
            position,
            previous: position,
            facing: spawn.heading(),
            health: identity.build.health,
            max_health: identity.build.health,
            armour: identity.build.armour,
            died: None,
            sneaking: false,
            airborne: false,
            ammo: 0,
            noise: 0.0,
            sight_range: Character::SIGHT_RANGE,
            sight_angle: Character::SIGHT_ANGLE,
            target: None,
            player: None,
            input: Input::default(),
            mind: None,
            glow: Vec3::ZERO,
            owner: None,
            identity,
            footing,
            arms: Default::default(),
            perception: Default::default(),
            pilot: Default::default(),
            settings: Settings::default(),
            last_attacker: None,
        }
    }

    pub(super) fn tie_anchors(&mut self) {
        let named = |name: &String| {
            self.characters.iter().find(|me| *me.identity.name == **name).map(|me| me.id)
        };
        let anchors: Vec<_> =
            self.spec.spawns.iter().map(|spawn| spawn.anchor.as_ref().and_then(named)).collect();
        self.characters.iter_mut().for_each(|me| me.identity.anchor = anchors[me.identity.spawn]);
    }

    /// Takes characters out of the match. The index of bodies is stale afterwards.
    pub(super) fn dismiss(&mut self, mut goes: impl FnMut(&Character) -> bool) {
        self.retired.extend(self.characters.extract_if(.., |me| goes(me)).filter_map(|me| me.mind));
    }

    /// One that respawns starts over at home, and any other is gone.
    pub(super) fn leave_field(&mut self, id: CharacterId) {
        match self
            .index_of(id)
            .filter(|&index| self.spawn_of(&self.characters[index]).respawn.is_some())
        {
            Some(index) => self.revive(index),
            None => self.dismiss(|me| me.id == id),
        }
    }

    /// For a new round: those who are there from its start keep their ids, and later waves come anew.
    pub(super) fn recall_everybody(&mut self) {
        let spec = self.spec.clone();
        let starts_late = |me: &Character| spec.spawns[me.identity.spawn].start > 0.0;
        self.dismiss(|me| me.identity.seat.is_some_and(|(wave, _)| wave > 0 || starts_late(me)));
        self.notices.clear();
        (0..self.characters.len()).for_each(|index| self.revive(index));
        self.waves_sent.fill(0);
    }

    /// Whether the team has anybody alive, or still to come.
    pub(super) fn is_standing(&self, team: usize) -> bool {
        let mut spawns = self.spec.spawns.iter().zip(&self.waves_sent);
        self.characters
            .iter()
            .filter(|me| me.body != Body::None)
            .any(|me| me.team == team && (me.alive() || self.spawn_of(me).respawn.is_some()))
            || spawns.any(|(spawn, &sent)| {
                sent < spawn.waves
                    && spawn.count > 0
                    && spawn.body != Body::None
                    && *spawn.team == *self.teams[team].name
            })
    }
}
