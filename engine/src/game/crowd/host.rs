//! Answers what bots ask of the world outside their block.

use super::peers::Peers;
use crate::game::calls::Roster;
use crate::game::calls::Senses;
use crate::run::{Callers, Host, Published, Question, Replies, Supplier};
use crate::{Entity, Who};

pub(super) struct Outside<'a, S: ?Sized> {
    pub senses: &'a S,
    pub roster: &'a Roster,
    pub peers: &'a Peers,
}

/// A host that hides some bots from those that ask.
pub(super) struct Screened<'a, F> {
    pub host: &'a dyn Host,
    /// Whether the bot in a slot sees an entity.
    pub sees: F,
}

impl<S: Senses + ?Sized> Host for Outside<'_, S> {
    fn who(&self, slot: usize) -> Who {
        self.roster.who(slot)
    }

    fn ask(&self, condition: usize, callers: Callers, lanes: &mut [u64]) {
        self.senses.ask(condition, self.roster, callers, lanes);
    }

    fn supply(&self, supplier: Supplier, callers: Callers, lanes: &[u64], replies: &mut Replies) {
        self.senses.supply(supplier, (self.roster, callers, lanes), replies);
    }

    fn holders(&self, ticket: u64) -> &[(u64, Entity)] {
        let rest = &self.peers.holders[self.peers.holders.partition_point(|it| it.0 < ticket)..];
        &rest[..rest.partition_point(|it| it.0 == ticket)]
    }

    fn recall(&self, slot: usize, question: &Question) -> Option<&[u32]> {
        self.senses.recall(slot, question)
    }

    fn peer(&self, _: usize, peer: usize, entity: Entity) -> Option<Published> {
        self.peers.read(self.roster, entity, peer)
    }

    fn exists(&self, _: usize, entity: Entity) -> bool {
        self.peers.exists(self.roster, entity)
    }
}

impl<F: Fn(usize, Entity) -> bool> Host for Screened<'_, F> {
    fn who(&self, slot: usize) -> Who {
        self.host.who(slot)
    }

    fn ask(&self, condition: usize, callers: Callers, lanes: &mut [u64]) {
        self.host.ask(condition, callers, lanes);
    }

    fn supply(&self, supplier: Supplier, callers: Callers, lanes: &[u64], replies: &mut Replies) {
        self.host.supply(supplier, callers, lanes, replies);
    }

    fn holders(&self, ticket: u64) -> &[(u64, Entity)] {
        self.host.holders(ticket)
    }

    fn recall(&self, slot: usize, question: &Question) -> Option<&[u32]> {
        self.host.recall(slot, question)
    }

    fn peer(&self, slot: usize, peer: usize, entity: Entity) -> Option<Published> {
        (self.sees)(slot, entity).then(|| self.host.peer(slot, peer, entity))?
    }

    fn exists(&self, slot: usize, entity: Entity) -> bool {
        (self.sees)(slot, entity) && self.host.exists(slot, entity)
    }
}
