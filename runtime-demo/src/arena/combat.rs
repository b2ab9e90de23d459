//! Weapons, projectiles, wounds and deaths.

use std::sync::Arc;

use botchart::Text;
use glam::Vec3;
use parry3d::query::{PointQuery, Ray};
use serde::Serialize;

use super::character::{heading, turned};
use super::crowding::Side;
use super::{Arena, Character, CharacterId, Notice, ticks};
use crate::DT;
use crate::input::Input;
use crate::spec::{Body, Points, Weapon};

const EFFECT_SECONDS: f32 = 2.0;
const NOISE_SECONDS: f32 = 0.5;
const SWAP_SECONDS: f32 = 0.5;
/// The cosine of the angle to either side that a stab reaches.
const STAB_ARC: f32 = 0.5;
/// How near to a player's line of aim an enemy must be for the aim to tilt to it.
const ASSIST_WIDTH: f32 = 1.5;

/// A shot in flight.
#[derive(Debug, Clone, Serialize)]
pub struct Projectile {
    /// Where it is.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// The shooter's team.
    pub team: usize,
    shooter: CharacterId,
    damage: [f32; 2],
    range_left: f32,
}

/// Something to draw.
#[derive(Debug, Clone)]
pub struct Effect {
    /// The step on which it happened.
    pub tick: u64,
    /// Where it happened.
    pub at: Vec3,
    /// Who did it, or for a hit or a death who suffered it.
    pub character: CharacterId,
    /// What happened.
    pub kind: EffectKind,
}

/// What an [`Effect`] shows.
#[derive(Debug, Clone, PartialEq)]
pub enum EffectKind {
    /// A weapon was fired.
    Shot { direction: Vec3 },
    /// A blade was swung.
    Stab { direction: Vec3 },
    /// A projectile met the level.
    Impact,
    /// The character lost health.
    Hit,
    /// The character was tended by one whose hands are at `from`.
    Healed { from: Vec3 },
    /// The character died.
    Death,
    /// A machine asked for an effect by name, such as `explosion`.
    Named(Arc<str>),
    /// A machine had its character say this.
    Speech(Arc<str>),
}

/// What a character holds, and what it has done with it.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Arms {
    pub(crate) weapon: Option<(Text, Weapon)>,
    pub(crate) reloaded_at: Option<u64>,
    /// Shots and stabs in this life.
    pub(crate) attacks: u32,
    ready_at: u64,
    /// The last attack's step and noise.
    bang: (u64, f32),
}

impl Arms {
    pub(super) fn noise(&self, now: u64) -> f32 {
        if now <= self.bang.0 + ticks(NOISE_SECONDS) { self.bang.1 } else { 0.0 }
    }

    pub(super) fn is_ready(&self, now: u64) -> bool {
        now >= self.ready_at
    }

    /// A weapon that was just taken up cannot be used, or swapped back, at once.
    pub(super) fn fumble(&mut self, now: u64) {
        self.ready_at = now + ticks(SWAP_SECONDS);
    }

    /// The weapon, if it fires projectiles.
    pub(crate) fn gun(&self) -> Option<Weapon> {
        self.weapon.map(|(_, weapon)| weapon).filter(|weapon| weapon.speed > 0.0)
    }
}

impl Character {
    /// The distance from this one's middle to the other's body.
    pub(crate) fn gap_to(&self, other: &Self) -> f32 {
        other.capsule().distance_to_local_point(self.position + Vec3::Y * self.height() / 2.0, true)
    }
}

impl Arena {
    pub(crate) fn fight(&mut self) {
        while self
            .effects
            .front()
            .is_some_and(|effect| effect.tick + ticks(EFFECT_SECONDS) < self.tick)
        {
            self.effects.pop_front();
        }
        (0..self.characters.len()).for_each(|index| self.use_weapon(index));
        let mut projectiles = std::mem::take(&mut self.projectiles);
        projectiles.retain_mut(|projectile| self.fly_on(projectile));
        self.projectiles = projectiles;
    }

    pub(crate) fn show(&mut self, character: CharacterId, at: Vec3, kind: EffectKind) {
        self.effects.push_back(Effect { tick: self.tick, at, character, kind });
    }

    /// Hands a character a full weapon; one that the scenario lacks leaves it unarmed.
    pub(crate) fn arm(&mut self, index: usize, name: Text) {
        let weapon = self.spec.weapon(name.as_str());
        let me = &mut self.characters[index];
        me.arms.weapon = weapon.map(|weapon| (name, weapon));
        (me.ammo, me.arms.reloaded_at) = (weapon.map_or(0, |weapon| weapon.ammo), None);
    }

    /// What a character stabs with: its weapon if that is for melee, and else the knife that everybody has.
    pub(crate) fn blade(&self, me: &Character) -> Weapon {
        let held = me.arms.weapon.map(|(_, weapon)| weapon).filter(|weapon| weapon.speed == 0.0);
        held.or_else(|| self.spec.weapon("knife")).unwrap_or_default()
    }

    fn use_weapon(&mut self, index: usize) {
        let (me, now) = (&mut self.characters[index], self.tick);
        let gun = me.arms.gun();
        if let Some(gun) = gun {
            if me.arms.reloaded_at.take_if(|at| *at <= now).is_some() {
                me.ammo = gun.ammo;
            } else if me.input.holds(Input::RELOAD) && me.ammo < gun.ammo && !me.reloading() {
                me.arms.reloaded_at = Some(now + ticks(gun.reload));
            }
        }
        if !me.arms.is_ready(now) {
            return;
        }
        let fires = me.input.holds(Input::FIRE);
        if me.input.holds(Input::MELEE) || (fires && gun.is_none() && me.arms.weapon.is_some()) {
            self.stab(index);
        } else if let Some(gun) = gun.filter(|_| fires && me.ammo > 0 && !me.reloading()) {
            self.shoot(index, gun);
        }
    }

    fn attack(&mut self, index: usize, weapon: Weapon, kind: EffectKind) {
        let me = &mut self.characters[index];
        me.arms.attacks += 1;
        me.arms.ready_at = self.tick + ticks(weapon.interval);
        me.arms.bang = (self.tick, weapon.noise);
        let (id, eye) = (me.id, me.eye());
        self.notices.push((id, Notice::Attacked { loudness: weapon.noise }));
        self.show(id, eye, kind);
    }

    fn shoot(&mut self, index: usize, gun: Weapon) {
        let me = &mut self.characters[index];
        me.ammo -= 1;
        for _ in 0..gun.pellets {
            let [across, up] = [(); 2].map(|()| self.dice.between(-gun.spread, gun.spread) / 2.0);
            self.projectiles.push(Projectile {
                position: me.eye(),
                velocity: (turned(me.facing, across) + Vec3::Y * up.to_radians() / 2.0).normalize()
                    * gun.speed,
                team: me.team,
                shooter: me.id,
                damage: gun.damage,
                range_left: gun.range,
            });
        }
        let direction = me.facing;
        self.attack(index, gun, EffectKind::Shot { direction });
    }

    fn stab(&mut self, index: usize) {
        let me = &self.characters[index];
        let (blade, ahead) = (self.blade(me), heading(Vec3::ZERO, me.facing));
        let mut nearest = (blade.range, None);
        self.around(me, Side::Against(me.team), blade.range + me.height(), |other| {
            let is_ahead = heading(me.position, other.position).dot(ahead) >= STAB_ARC;
            if is_ahead
                && me.gap_to(other) <= nearest.0
                && !self.level.blocks(me.chest(), other.chest())
            {
                nearest = (me.gap_to(other), Some(other.id));
            }
        });
        let (attacker, direction) = (me.id, me.facing);
        self.attack(index, blade, EffectKind::Stab { direction });
        if let Some(victim) = nearest.1 {
            self.hit(victim, attacker, blade.damage);
        }
    }

    /// Returns whether the projectile is still in flight. A teammate stops it, unharmed.
    fn fly_on(&mut self, projectile: &mut Projectile) -> bool {
        let (direction, speed) = projectile.velocity.normalize_and_length();
        let reach = projectile.range_left.min(speed * DT);
        let wall =
            self.level.cast(projectile.position, direction, reach).map(|(distance, _)| distance);
        let ray = Ray::new(projectile.position, direction);
        let body = self.first_body(ray, wall.unwrap_or(reach), Side::Any, projectile.shooter);
        match (body.map(|(_, victim)| (victim.id, victim.team)), wall) {
            (Some((_, team)), _) if team == projectile.team => {}
            (Some((victim, _)), _) => self.hit(victim, projectile.shooter, projectile.damage),
            (None, Some(distance)) => {
                self.show(projectile.shooter, ray.point_at(distance), EffectKind::Impact)
            }
            (None, None) => {
                projectile.position = ray.point_at(reach);
                projectile.range_left -= reach;
                return projectile.range_left > 0.0;
            }
        }
        false
    }

    fn hit(&mut self, victim: CharacterId, attacker: CharacterId, [low, high]: [f32; 2]) {
        let Some(index) = self.index_of(victim) else { return };
        let from = self.character(attacker).unwrap_or(&self.characters[index]).position;
        self.notices.push((victim, Notice::Damaged { low, high, attacker, from }));
        let me = &mut self.characters[index];
        me.last_attacker = Some(attacker);
        if !me.settings.takes_own_damage {
            let damage = self.dice.between(low, high) - me.armour;
            self.wound(index, damage);
        }
        if self.dice.between(0.0, 1.0) < self.spec.rules.disarm && self.characters[index].alive() {
            self.disarm(index);
        }
    }

    pub(crate) fn wound(&mut self, index: usize, damage: f32) {
        let me = &mut self.characters[index];
        let damage = damage.max(0.0).min(me.health);
        if damage == 0.0 || me.body == Body::None {
            return;
        }
        me.health -= damage;
        let (id, chest, killer, is_fatal) = (me.id, me.chest(), me.last_attacker, me.health <= 0.0);
        if is_fatal {
            (me.died, me.input, me.arms.reloaded_at) = (Some(self.tick), Input::default(), None);
        }
        self.show(id, chest, EffectKind::Hit);
        if is_fatal {
            self.show(id, chest, EffectKind::Death);
            if let Some(team) =
                killer.and_then(|killer| self.character(killer)).map(|killer| killer.team)
            {
                self.score(team, Points::Kills);
            }
        }
    }

    pub(crate) fn assisted_aim(&self, me: &Character, heading: Vec3) -> Vec3 {
        let level = heading.with_y(0.0).normalize_or(Vec3::X);
        let enemies =
            self.characters.iter().filter(|other| other.team != me.team && other.is_present());
        let offsets = enemies
            .filter(|other| !self.level.blocks(me.eye(), other.chest()))
            .map(|other| other.chest() - me.eye());
        let in_line = offsets.filter(|offset| {
            offset.dot(level) > 0.0 && offset.dot(turned(level, 90.0)).abs() < ASSIST_WIDTH
        });
        let nearest = in_line.min_by(|a, b| a.dot(level).total_cmp(&b.dot(level)));
        nearest.map_or(level, |offset| (level * offset.dot(level)).with_y(offset.y).normalize())
    }
}
