//! Pickups and flags.

use std::sync::Arc;

use botchart::Text;
use glam::Vec3;
use serde::Serialize;

use super::crowding::Side;
use super::{Arena, Character, CharacterId, Notice, ticks};
use crate::input::Input;
use crate::spec::{Body, Points};

/// How near a character must be to take something.
const GRASP: f32 = 1.0;
const HEALTH_PACK: f32 = 50.0;
const ARMOUR_PLATE: f32 = 3.0;
const USUAL_RESPAWN_SECONDS: f32 = 15.0;
/// How long a dropped weapon or flag lies there.
const LITTER_SECONDS: f32 = 15.0;
/// How far a weapon flies that is knocked from a hand.
const TOSS: f32 = 4.0;

/// What a pickup gives.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum Item {
    /// Heals one who is hurt.
    Health,
    /// Adds to the armour that a character was born with.
    Armour,
    /// The weapon of this name.
    Weapon(Arc<str>),
}

/// Something that lies on the ground.
#[derive(Debug, Clone, Serialize)]
pub struct Pickup {
    /// What it gives.
    pub item: Item,
    /// Where it lies.
    pub position: Vec3,
    /// The first step on which it can be taken.
    since: u64,
    /// Steps until it is back once taken; `None` for something dropped.
    respawn: Option<u64>,
}

/// A team's flag.
#[derive(Debug, Clone, Serialize)]
pub struct Flag {
    /// Whose it is.
    pub team: usize,
    /// Where it belongs.
    pub home: Vec3,
    /// Where it is.
    pub position: Vec3,
    /// The enemy who has it.
    pub carrier: Option<CharacterId>,
    /// The step on which it fell.
    dropped: Option<u64>,
}

impl Item {
    fn named(name: &str) -> Self {
        match name {
            "health" => Self::Health,
            "armour" => Self::Armour,
            weapon => Self::Weapon(weapon.into()),
        }
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Health => "health",
            Self::Armour => "armour",
            Self::Weapon(name) => name,
        }
    }
}

impl Flag {
    /// As machines are told it.
    pub(crate) fn state(&self) -> &'static str {
        match (self.carrier, self.dropped) {
            (Some(_), _) => "carried",
            (None, Some(_)) => "dropped",
            (None, None) => "home",
        }
    }

    /// Drops it where it is, if this one carries it.
    pub(super) fn let_go(&mut self, character: CharacterId, now: u64) {
        if self.carrier.take_if(|carrier| *carrier == character).is_some() {
            self.dropped = Some(now);
        }
    }

    fn at_home(team: usize, home: Vec3) -> Self {
        Self { team, home, position: home, carrier: None, dropped: None }
    }
}

impl Arena {
    pub(super) fn lay_out_pickups(&mut self) {
        let pickups = self.spec.pickups.iter().map(|pickup| Pickup {
            item: Item::named(&pickup.item),
            position: self.on_ground(pickup.at),
            since: 0,
            respawn: Some(ticks(pickup.respawn.unwrap_or(USUAL_RESPAWN_SECONDS))),
        });
        self.pickups = pickups.collect();
    }

    pub(super) fn lay_out_flags(&mut self) {
        let teams = self.spec.teams.iter().enumerate();
        self.flags = teams
            .filter_map(|(index, team)| Some(Flag::at_home(index, self.on_ground(team.flag?))))
            .collect();
    }

    /// Moves whatever a changed level has buried to where it can be reached.
    pub(super) fn unbury_items(&mut self) {
        for index in 0..self.pickups.len() {
            self.pickups[index].position = self.on_ground(self.pickups[index].position);
        }
        for index in 0..self.flags.len() {
            let Flag { home, position, .. } = self.flags[index];
            (self.flags[index].home, self.flags[index].position) =
                (self.on_ground(home), self.on_ground(position));
        }
    }

    fn on_ground(&self, near: Vec3) -> Vec3 {
        self.level.ground(self.level.navmesh().nearest(near).point)
    }

    pub(crate) fn pickups(&self) -> impl Iterator<Item = &Pickup> {
        self.pickups.iter().filter(|pickup| pickup.since <= self.tick)
    }

    /// The nearest pickup of a kind: `health`, `armour`, a weapon's name, or `weapon` for any.
    pub(crate) fn nearest_pickup(
        &self,
        me: &Character,
        kind: &str,
        within: f32,
    ) -> Option<&Pickup> {
        let distance = |pickup: &Pickup| pickup.position.distance(me.position);
        let is_kind = |item: &Item| {
            item.name() == kind || (kind == "weapon" && matches!(item, Item::Weapon(_)))
        };
        let suitable =
            self.pickups().filter(|pickup| is_kind(&pickup.item) && distance(pickup) <= within);
        suitable.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Tells each character which weapon it could swap for.
    pub(super) fn feel_for_weapons(&mut self) {
        let mut touches = Vec::new();
        for pickup in self.pickups().filter(|pickup| matches!(pickup.item, Item::Weapon(_))) {
            self.at(pickup.position, Side::Any, GRASP, |me| {
                if me.position.distance(pickup.position) < GRASP {
                    touches.extend(
                        self.index_of(me.id).map(|index| (index, Text::new(pickup.item.name()))),
                    );
                }
            });
        }
        self.characters.iter_mut().for_each(|me| me.perception.weapon_underfoot = Text::default());
        for (index, weapon) in touches {
            self.characters[index].perception.weapon_underfoot = weapon;
        }
    }

    pub(super) fn disarm(&mut self, index: usize) {
        let me = &self.characters[index];
        let Some(name) = me.weapon().filter(|_| me.body == Body::Walker) else { return };
        let landing =
            self.level.navmesh().nearest_from(me.footing, me.position + self.dice.heading() * TOSS);
        let (item, position) = (Item::named(name), self.level.ground(landing.point));
        self.pickups.push(Pickup { item, position, since: self.tick, respawn: None });
        self.notices.push((me.id, Notice::Disarmed));
        self.arm(index, Text::default());
    }

    pub(crate) fn handle_items(&mut self) {
        let mut pickups = std::mem::take(&mut self.pickups);
        pickups.retain_mut(|pickup| {
            let is_taken = pickup.since <= self.tick && self.offer(pickup);
            if let Some(respawn) = pickup.respawn.filter(|_| is_taken) {
                pickup.since = self.tick + respawn;
            }
            pickup.respawn.is_some()
                || (!is_taken && self.tick < pickup.since + ticks(LITTER_SECONDS))
        });
        self.pickups.splice(0..0, pickups);
        (0..self.flags.len()).for_each(|flag| self.handle_flag(flag));
    }

    /// The index of the nearest character that touches a place and `wants` what is there.
    fn toucher(
        &self,
        place: Vec3,
        side: Side,
        wants: impl Fn(&Character) -> bool,
    ) -> Option<usize> {
        let mut nearest = (GRASP, None);
        self.at(place, side, GRASP, |character| {
            if character.position.distance(place) < nearest.0 && wants(character) {
                nearest = (character.position.distance(place), Some(character.id));
            }
        });
        self.index_of(nearest.1?)
    }

    /// Returns whether somebody took it.
    fn offer(&mut self, pickup: &Pickup) -> bool {
        let wants = |me: &Character| match &pickup.item {
            Item::Health => me.health < me.max_health,
            Item::Armour => me.armour <= me.identity.build.armour,
            Item::Weapon(name) => me.weapon().is_none_or(|held| {
                held != &**name && me.input.holds(Input::SWAP) && me.arms.is_ready(self.tick)
            }),
        };
        let Some(index) = self.toucher(pickup.position, Side::Any, wants) else { return false };
        let me = &mut self.characters[index];
        let item = Text::new(pickup.item.name());
        self.notices.push((me.id, Notice::PickedUp { item }));
        match pickup.item {
            Item::Health => me.health = me.max_health.min(me.health + HEALTH_PACK),
            Item::Armour => me.armour += ARMOUR_PLATE,
            Item::Weapon(_) => {
                let (position, since) = (me.position, self.tick);
                self.pickups.extend(me.weapon().map(|old| Pickup {
                    item: Item::named(old),
                    position,
                    since,
                    respawn: None,
                }));
                me.arms.fumble(self.tick);
                self.arm(index, item);
            }
        }
        true
    }

    fn handle_flag(&mut self, index: usize) {
        let Flag { team, home, position, carrier, dropped } = self.flags[index];
        let holder = carrier.and_then(|id| self.living(id.entity()));
        self.flags[index] = match (holder, dropped) {
            (Some(holder), _) if self.is_home_with_own_flag(holder) => {
                self.score(holder.team, Points::Captures);
                Flag::at_home(team, home)
            }
            (Some(holder), _) => Flag { position: holder.position, ..self.flags[index] },
            (None, _) if carrier.is_some() => Flag {
                position: self.on_ground(position),
                carrier: None,
                dropped: Some(self.tick),
                team,
                home,
            },
            (None, Some(since))
                if self.tick > since + ticks(LITTER_SECONDS)
                    || self.toucher(position, Side::Of(team), |_| true).is_some() =>
            {
                Flag::at_home(team, home)
            }
            (None, _) => match self.toucher(position, Side::Against(team), |_| true) {
                Some(thief) => Flag {
                    carrier: Some(self.characters[thief].id),
                    dropped: None,
                    ..self.flags[index]
                },
                None => return,
            },
        };
    }

    /// A team without a flag of its own brings the enemy's to where the carrier was born.
    fn is_home_with_own_flag(&self, me: &Character) -> bool {
        let own = self.own_flag(me);
        own.is_none_or(|flag| flag.state() == "home")
            && self.base(me).distance(me.position) < 2.0 * GRASP
    }

    pub(crate) fn base(&self, me: &Character) -> Vec3 {
        self.own_flag(me).map_or(me.identity.home, |flag| flag.home)
    }

    pub(crate) fn own_flag(&self, me: &Character) -> Option<&Flag> {
        self.flags.iter().find(|flag| flag.team == me.team)
    }

    pub(crate) fn enemy_flag(&self, me: &Character) -> Option<&Flag> {
        self.flags.iter().find(|flag| flag.team != me.team)
    }
}
