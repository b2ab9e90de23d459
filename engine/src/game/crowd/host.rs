//! Answers what bots ask of the world outside their block.

use super::{Peers, Roster};
use crate::game::calls::Senses;
use crate::run::{Callers, Host, Published};
use crate::{Entity, Who};

pub(super) struct Outside<'a, S: ?Sized> {
    pub senses: &'a S,
    pub roster: &'a Roster,
    pub peers: &'a Peers,
}

/// For a bot that is being spawned. It hides the others that are new since the last tick, so that their order cannot matter.
pub(super) struct Newcomer<'a, S: ?Sized> {
    pub outside: Outside<'a, S>,
    pub ticks: u64,
}

impl<S: Senses + ?Sized> Host for Outside<'_, S> {
    fn who(&self, slot: usize) -> Who {
        self.roster.who(slot)
    }

    fn ask(&self, condition: usize, callers: Callers, lanes: &mut [u64]) {
        self.senses.ask(condition, self.roster, callers, lanes);
    }

    fn peer(&self, _: usize, peer: usize, entity: Entity) -> Option<Published> {
        self.peers.read(self.roster, entity, peer)
    }

    fn exists(&self, _: usize, entity: Entity) -> bool {
        self.peers.exists(self.roster, entity)
    }
}

impl<S: ?Sized> Newcomer<'_, S> {
    fn sees(&self, slot: usize, entity: Entity) -> bool {
        let Outside { roster, peers, .. } = self.outside;
        roster.slot_of(entity).is_none_or(|other| other == slot || !peers.is_new(other, self.ticks))
    }
}

impl<S: Senses + ?Sized> Host for Newcomer<'_, S> {
    fn who(&self, slot: usize) -> Who {
        self.outside.who(slot)
    }

    fn ask(&self, condition: usize, callers: Callers, lanes: &mut [u64]) {
        self.outside.ask(condition, callers, lanes);
    }

    fn peer(&self, slot: usize, peer: usize, entity: Entity) -> Option<Published> {
        self.outside.peer(slot, peer, entity).filter(|_| self.sees(slot, entity))
    }

    fn exists(&self, slot: usize, entity: Entity) -> bool {
        self.outside.exists(slot, entity) && self.sees(slot, entity)
    }
}

/// For a bot of another machine, on its way in. It can ask the game, but sees no other bot.
pub(super) struct Stranger<'a>(pub &'a dyn Host);

impl Host for Stranger<'_> {
    fn who(&self, slot: usize) -> Who {
        self.0.who(slot)
    }

    fn ask(&self, condition: usize, callers: Callers, lanes: &mut [u64]) {
        self.0.ask(condition, callers, lanes);
    }

    fn peer(&self, _: usize, _: usize, _: Entity) -> Option<Published> {
        None
    }

    fn exists(&self, _: usize, _: Entity) -> bool {
        false
    }
}
