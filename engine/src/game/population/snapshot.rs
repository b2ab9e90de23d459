//! A population as it is stored. The types here are part of a released format: change none without a migration.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Kind, Population};
use crate::game::crowd::{Whole, snapshot};
use crate::{Entity, Error, Snapshot};

const FORMAT: u32 = 1;

/// A [`Population`] at one moment, for any serde format: a [`Snapshot`] of each kind, under its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PopulationSnapshot {
    format: u32,
    seed: Whole,
    next_entity: Whole,
    kinds: Vec<(String, Snapshot)>,
}

impl PopulationSnapshot {
    /// The name and the snapshot of each kind.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &Snapshot)> {
        self.kinds.iter().map(|(name, snapshot)| (name.as_str(), snapshot))
    }
}

pub(super) fn snapshot<G>(population: &Population<G>) -> PopulationSnapshot {
    let kinds = population.kinds.iter().zip(&population.crowds);
    PopulationSnapshot {
        format: FORMAT,
        seed: Whole(population.seed),
        next_entity: Whole(population.next_entity),
        kinds: kinds.map(|(kind, crowd)| (kind.name().to_owned(), crowd.snapshot())).collect(),
    }
}

pub(super) fn restore<G>(
    population: &mut Population<G>,
    game: &mut G,
    snapshot: &PopulationSnapshot,
) -> Result<(), Error> {
    let bad = Error::BadSnapshot;
    if snapshot.format != FORMAT {
        return Err(bad(format!(
            "it has format {}, and this version of botchart reads {FORMAT}",
            snapshot.format
        )));
    }
    let mut opened: Vec<_> = population.crowds.iter().map(|_| None).collect();
    let mut entities = HashSet::new();
    for (name, stored) in snapshot.kinds() {
        let index = match population.index(Kind::new(name)) {
            Ok(index) => index,
            Err(_) if stored.bots() == 0 => continue,
            Err(error) => return Err(bad(error.to_string())),
        };
        let bots =
            snapshot::open(&population.crowds[index], stored).map_err(|error| match error {
                Error::BadSnapshot(cause) => bad(format!("of the kind `{name}`, {cause}")),
                other => other,
            })?;
        if let Some(twin) = bots.entities().find(|&it| it != Entity::NONE && !entities.insert(it)) {
            return Err(bad(format!("two of its bots are the entity {twin}")));
        }
        if opened[index].replace(bots).is_some() {
            return Err(bad(format!("it has the kind `{name}` twice")));
        }
    }
    (population.seed, population.next_entity) = (snapshot.seed.0, snapshot.next_entity.0);
    for (index, bots) in opened.into_iter().enumerate() {
        let bots =
            bots.unwrap_or_else(|| snapshot::emptied(&population.crowds[index], population.seed));
        snapshot::take_over(&mut population.crowds[index], game, bots);
        population.note_losses(index);
    }
    population.exchange.directory.rebuild::<G>(&population.crowds);
    Ok(())
}
