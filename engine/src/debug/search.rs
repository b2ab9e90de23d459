//! Finds when an expression was true, for any bot.

use std::collections::HashMap;

use super::Frame;
use crate::{Entity, Machine, Problems, Query};

/// A search through a run, as far as it has got.
#[derive(Debug)]
#[non_exhaustive]
pub struct Search {
    /// What is sought: a guard.
    pub expression: String,
    /// In the order in which they begin. The search ends at [`Search::MOST`].
    pub matches: Vec<Match>,
    /// The first tick that has not been searched.
    pub next: u64,
    /// By crowd.
    queries: Vec<(Machine, Result<Query, Problems>)>,
    /// The matches that go on, by their bots.
    open: HashMap<Entity, usize>,
    is_understood: bool,
}

/// Ticks in a row on which the expression was true of one bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Match {
    /// The bot.
    pub entity: Entity,
    /// The first tick.
    pub first: u64,
    /// The last tick.
    pub last: u64,
}

impl Search {
    /// The most matches that are listed.
    pub const MOST: usize = 10_000;

    /// Why the expression means nothing in any machine that was met.
    pub fn problems(&self) -> Option<&Problems> {
        self.queries.first().filter(|_| !self.is_understood)?.1.as_ref().err()
    }

    pub(super) fn new(expression: &str) -> Search {
        Search {
            expression: expression.to_owned(),
            matches: Vec::new(),
            next: 0,
            queries: Vec::new(),
            open: HashMap::new(),
            is_understood: false,
        }
    }

    pub(super) fn note(&mut self, frame: &Frame) {
        self.next = frame.tick + 1;
        for (index, crowd) in frame.crowds.iter().enumerate() {
            let machine = crowd.machine();
            if self.queries.get(index).is_none_or(|known| known.0 != *machine) {
                self.queries.truncate(index);
                self.queries.push((machine.clone(), machine.query(&self.expression)));
            }
            let Ok(query) = &self.queries[index].1 else { continue };
            self.is_understood = true;
            for entity in crowd.matching(query).into_iter().map(|bot| crowd.entity(bot)) {
                match self.open.get(&entity) {
                    Some(&open) => self.matches[open].last = frame.tick,
                    None if self.matches.len() < Search::MOST => {
                        self.open.insert(entity, self.matches.len());
                        self.matches.push(Match { entity, first: frame.tick, last: frame.tick });
                    }
                    None => {}
                }
            }
        }
        self.open.retain(|_, open| self.matches[*open].last == frame.tick);
    }
}
