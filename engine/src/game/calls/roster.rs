//! Which bot is in which slot, and what entity it is.

use crate::base::digest::{NumberMap, mix};
use crate::base::limits;
use crate::base::reuse::{bytes_of, clone_in_place};
use crate::run::Brand;
use crate::{BotId, Entity, Error, Who};

/// Set in the generation of a slot that holds no bot.
const VACANT: u16 = BotId::GENERATIONS as u16;

/// Its lists stay empty until a bot is removed or given an entity, so a plain crowd pays nothing for them.
#[derive(Debug, Default)]
pub(crate) struct Roster {
    pub brand: Brand,
    /// Changes whenever a bot comes or goes.
    pub version: u64,
    pub slots: usize,
    pub len: usize,
    /// By slot, as far as it reaches; the rest are 0.
    pub generations: Vec<u16>,
    /// Vacant slots. The last is taken first.
    pub free: Vec<u32>,
    /// By slot, as far as it reaches; the other bots are the entities that their handles spell.
    entities: Vec<Entity>,
    /// The slots of the bots whose entities their handles do not spell.
    by_entity: NumberMap<Entity, u32>,
}

clone_in_place!(Roster { brand, version, slots, len, generations, free, entities, by_entity });

impl Roster {
    pub(crate) fn new(brand: Brand) -> Roster {
        Roster { brand, ..Roster::default() }
    }

    /// A roster with the vacancies of a stored one. Its bots must then be [named](Roster::name).
    pub(crate) fn stored(
        brand: Brand,
        slots: usize,
        generations: Vec<u16>,
        free: Vec<u32>,
    ) -> Option<Roster> {
        let mut roster = Roster { brand, slots, generations, free, ..Roster::default() };
        let mut free = roster.free.clone();
        free.sort_unstable();
        let is_free = |&slot: &u32| {
            roster.generation(slot as usize) & VACANT != 0
                && roster.generation(slot as usize) != u16::MAX
        };
        let is_sound = slots <= limits::BOTS
            && roster.generations.len() <= slots
            && free.is_sorted_by(|a, b| a < b)
            && free.iter().all(is_free);
        roster.len = is_sound.then(|| roster.occupied().count())?;
        Some(roster)
    }

    /// Takes a slot for a new bot.
    pub(crate) fn add(&mut self, entity: Option<Entity>) -> Result<BotId, Error> {
        let slot = self.free.last().map_or(self.slots, |&slot| slot as usize);
        let id = self.id(slot);
        if slot == limits::BOTS {
            return Err(Error::CrowdFull);
        }
        let entity = entity.unwrap_or(spelt(id));
        if self.slot_of(entity).is_some() {
            return Err(Error::EntityTaken(entity));
        }
        match self.free.pop() {
            Some(_) => self.generations[slot] &= !VACANT,
            None => self.slots += 1,
        }
        self.name(slot, entity);
        self.len += 1;
        Ok(id)
    }

    /// Makes the bot in `slot` this entity.
    pub(crate) fn name(&mut self, slot: usize, entity: Entity) {
        self.version = mix(mix(self.version, self.id(slot).to_bits()), entity.0);
        let is_spelt = entity == spelt(self.id(slot));
        while !is_spelt && self.entities.len() <= slot {
            self.entities.push(spelt(self.id(self.entities.len())));
        }
        if let Some(kept) = self.entities.get_mut(slot) {
            *kept = entity;
        }
        if !is_spelt && entity != Entity::NONE {
            self.by_entity.insert(entity, slot as u32);
        }
    }

    pub(crate) fn remove(&mut self, slot: usize) {
        self.version = mix(self.version, !(slot as u64));
        self.by_entity.remove(&self.entity(slot));
        self.generations.resize(self.generations.len().max(slot + 1), 0);
        self.generations[slot] = (self.generations[slot] + 1) | VACANT;
        // A slot that has used up its generations is retired, so that no handle ever comes back to life.
        if self.generations[slot] != u16::MAX {
            self.free.push(slot as u32);
        }
        self.len -= 1;
    }

    /// The slot of `bot`, if it is there.
    #[inline]
    pub(crate) fn slot(&self, bot: BotId) -> Result<usize, Error> {
        match self.slot_numbered(bot.to_bits() ^ self.brand.0) {
            Some(slot) => Ok(slot),
            None if bot.brand() == self.brand => Err(Error::NoSuchBot),
            None => Err(Error::ForeignHandle),
        }
    }

    /// The slot of the bot with this [number](BotId::number).
    #[inline]
    pub(crate) fn slot_numbered(&self, number: u64) -> Option<usize> {
        let (slot, generation) = (number as u32 as usize, number >> 32);
        (slot < self.slots
            && generation < VACANT.into()
            && u64::from(self.generation(slot)) == generation)
            .then_some(slot)
    }

    #[inline]
    pub(crate) fn slot_of(&self, entity: Entity) -> Option<usize> {
        let spelt = self.slot_numbered(entity.get()?).filter(|&slot| self.entity(slot) == entity);
        spelt.or_else(|| self.by_entity.get(&entity).map(|&slot| slot as usize))
    }

    /// Whether a list by slot of that length reaches every bot.
    pub(crate) fn check_vacant_from(&self, length: usize) -> Result<(), Error> {
        match (length..self.slots).rev().find(|&slot| self.generation(slot) & VACANT == 0) {
            Some(slot) => Err(Error::WrongType(format!(
                "there is a bot in slot {slot}, but the values by slot have the length {length}"
            ))),
            None => Ok(()),
        }
    }

    /// The slots that hold a bot.
    pub(crate) fn occupied(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.slots).filter(|&slot| self.generation(slot) & VACANT == 0)
    }

    #[inline]
    pub(crate) fn id(&self, slot: usize) -> BotId {
        BotId::from_bits(
            self.brand.0 | u64::from(self.generation(slot) & !VACANT) << 32 | slot as u64,
        )
    }

    #[inline]
    pub(crate) fn entity(&self, slot: usize) -> Entity {
        self.entities.get(slot).copied().unwrap_or_else(|| spelt(self.id(slot)))
    }

    #[inline]
    pub(crate) fn who(&self, slot: usize) -> Who {
        Who { id: self.id(slot), entity: self.entity(slot) }
    }

    pub(crate) fn bytes(&self) -> usize {
        let index = self.by_entity.capacity() * size_of::<(Entity, u32)>();
        bytes_of(&self.generations) + bytes_of(&self.free) + bytes_of(&self.entities) + index
    }

    #[inline]
    fn generation(&self, slot: usize) -> u16 {
        self.generations.get(slot).copied().unwrap_or(0)
    }
}

/// The entity of a bot that was given none.
#[inline]
fn spelt(bot: BotId) -> Entity {
    Entity::new(bot.number())
}
