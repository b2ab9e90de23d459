//! The bots that share a token, across all crowds.

use std::cmp::Reverse;

use super::{Frame, Stake};
use crate::Entity;

/// Those who hold one token, of one group and with one argument, and those who wait for it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Queue {
    /// The token's name.
    pub token: String,
    /// How many bots can hold it at once.
    pub count: u32,
    /// With those that get it on their next tick.
    pub holders: Vec<Entity>,
    /// In the order in which they are served.
    pub waiting: Vec<Entity>,
}

impl Frame<'_> {
    /// A queue for each token that an entity's bot holds or waits for.
    pub fn queues(&self, entity: Entity) -> Vec<Queue> {
        let mut stakes: Vec<Stake> = self.crowds.iter().flat_map(|it| it.stakes()).collect();
        // A bot counts once, however many of its states claim the token.
        stakes.sort_by_key(|it| (it.ticket, it.entity, it.waited.map(Reverse)));
        stakes.dedup_by_key(|it| (it.ticket, it.entity));
        stakes.sort_by_key(|it| (it.ticket, it.waited.map(Reverse)));
        let queues = stakes.chunk_by(|a, b| a.ticket == b.ticket).filter_map(|rivals| {
            let own = rivals.iter().find(|it| it.entity == entity)?;
            let (holders, waiting) =
                rivals.split_at(rivals.partition_point(|it| it.waited.is_none()));
            let [holders, waiting] =
                [holders, waiting].map(|part| part.iter().map(|it| it.entity).collect());
            Some(Queue { token: own.token.clone(), count: own.count, holders, waiting })
        });
        let mut queues: Vec<Queue> = queues.collect();
        queues.sort_by(|a, b| a.token.cmp(&b.token));
        queues
    }
}
