//! Which crowd has each entity.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::collections::hash_map::Entry;

use crate::base::digest::NumberMap;
use crate::base::reuse::{bytes_of, clone_in_place};
use crate::game::crowd::{Crowd, Fault};
use crate::{BotId, Entity};

/// A bot, with the index of its crowd.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub crowd: usize,
    pub bot: BotId,
}

#[derive(Default)]
pub(crate) struct Directory {
    /// Of each crowd's roster, as it is listed here.
    versions: Vec<u64>,
    /// The first bot that is each entity.
    first: NumberMap<Entity, Place>,
    /// The further ones, sorted. They are a mistake of the game's.
    twins: Vec<(Entity, Place)>,
    /// For each two crowds that have twins, a fault of each.
    faults: Vec<(usize, Fault)>,
}

clone_in_place!(Directory { versions, first, twins, faults });

impl Directory {
    /// The bots that are `entity`, by crowd.
    #[inline]
    pub(crate) fn places(&self, entity: Entity) -> impl Iterator<Item = Place> {
        let twins = self.twins[self.twins.partition_point(|it| it.0 < entity)..].iter();
        let twins = twins.take_while(move |it| it.0 == entity).map(|it| it.1);
        self.first.get(&entity).copied().into_iter().chain(twins)
    }

    /// In no order.
    pub(super) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.first.keys().copied()
    }

    pub(super) fn faults(&self) -> &[(usize, Fault)] {
        &self.faults
    }

    /// Whether the bots of the crowd at `index` are the ones listed for it.
    pub(crate) fn lists<G>(&self, index: usize, crowd: &Crowd<G>) -> bool {
        self.versions.get(index) == Some(&crowd.bots.roster.version)
    }

    pub(super) fn lists_the_same(&self, other: &Directory) -> bool {
        self.versions == other.versions
    }

    /// Lists all bots anew, if any has come or gone unnoted.
    pub(crate) fn refresh<G>(&mut self, crowds: &[impl Borrow<Crowd<G>>]) {
        let versions = crowds.iter().map(|crowd| crowd.borrow().bots.roster.version);
        if !versions.eq(self.versions.iter().copied()) {
            self.rebuild(crowds);
        }
    }

    /// Follows the one change since the last refresh: `entity` has left the crowd `from`, has come to `to`, or both.
    pub(crate) fn note<G>(
        &mut self,
        crowds: &[Crowd<G>],
        entity: Entity,
        from: Option<usize>,
        to: Option<Place>,
    ) {
        if !self.twins.is_empty() {
            return self.rebuild::<G>(crowds);
        }
        match to {
            Some(place) => self.first.insert(entity, place),
            None => self.first.remove(&entity),
        };
        for index in from.into_iter().chain(to.map(|place| place.crowd)) {
            self.versions[index] = crowds[index].bots.roster.version;
        }
    }

    pub(crate) fn rebuild<G>(&mut self, crowds: &[impl Borrow<Crowd<G>>]) {
        let Directory { versions, first, twins, faults } = self;
        versions.clear();
        first.clear();
        twins.clear();
        faults.clear();
        let mut pairs = HashSet::with_hasher(foldhash::fast::FixedState::default());
        for (crowd, bots) in crowds.iter().map(|crowd| &crowd.borrow().bots).enumerate() {
            versions.push(bots.roster.version);
            let all = bots.roster.occupied().map(|slot| bots.roster.who(slot));
            for who in all.filter(|who| who.entity != Entity::NONE) {
                let place = Place { crowd, bot: who.id };
                let twin = match first.entry(who.entity) {
                    Entry::Occupied(twin) => *twin.get(),
                    Entry::Vacant(vacant) => {
                        vacant.insert(place);
                        continue;
                    }
                };
                twins.push((who.entity, place));
                if twin.crowd != crowd && pairs.insert((twin.crowd, crowd)) {
                    let message = format!(
                        "bots of `{}` and of `{}` are both the entity {}: give each bot its own with `Spawn::entity`",
                        crowds[twin.crowd].borrow().machine().name(),
                        bots.machine.name(),
                        who.entity
                    );
                    let fault = |it: Place| {
                        (it.crowd, Fault::new(crate::Who { id: it.bot, ..who }, message.clone()))
                    };
                    faults.extend([twin, place].map(fault));
                }
            }
        }
        twins.sort_unstable_by_key(|(entity, place)| (*entity, place.crowd));
    }

    pub(crate) fn bytes(&self) -> usize {
        self.first.capacity() * size_of::<(Entity, Place)>() + bytes_of(&self.twins)
    }
}
