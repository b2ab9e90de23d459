//! Changes that a user makes to a running match.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Arena, CharacterId, MOST_CHARACTERS, MOST_PLAYERS, World};
use crate::{Error, Level};

/// A change from outside, between two steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs)]
pub enum Command {
    /// One more character like those of the scenario's spawn with this index.
    Spawn { spawn: usize, at: Vec3 },
    /// Puts a character on the navmesh near `to`.
    Drag { character: CharacterId, to: Vec3 },
    /// Takes a character out of the match.
    Remove { character: CharacterId },
    /// Bakes the navmesh again: send it when the mouse lets go.
    MoveCover { cover: usize, to: Vec3 },
    /// The player drives this character whenever its input is present.
    TakeOver { player: usize, character: CharacterId },
    /// The player has no character any more.
    HandBack { player: usize },
}

impl World {
    /// Carries out a command. After an error nothing has changed.
    pub fn apply(&mut self, command: &Command) -> Result<(), Error> {
        let arena = &mut self.arena;
        match *command {
            Command::Spawn { spawn, at } => arena.add(spawn, usable(at)?)?,
            Command::Drag { character, to } => arena.put(arena.find(character)?, usable(to)?),
            Command::Remove { character } => {
                arena.find(character)?;
                arena.dismiss(|me| me.id == character);
            }
            Command::MoveCover { cover, to } => arena.move_cover(cover, usable(to)?)?,
            Command::TakeOver { player, character } => {
                let index = arena.find(character)?;
                if player >= MOST_PLAYERS {
                    return Err(Error::new(format!(
                        "there is no player {player}: the limit is {MOST_PLAYERS} players"
                    )));
                }
                arena.unseat(player);
                arena.characters[index].owner = Some(player);
            }
            Command::HandBack { player } => arena.unseat(player),
        }
        self.settle();
        Ok(())
    }
}

fn usable(place: Vec3) -> Result<Vec3, Error> {
    let is_usable = place.is_finite() && place.abs().max_element() < 1e6;
    is_usable
        .then_some(place)
        .ok_or_else(|| Error::new(format!("{place} is not a place in the level")))
}

impl Arena {
    fn find(&self, id: CharacterId) -> Result<usize, Error> {
        self.index_of(id)
            .ok_or_else(|| Error::new(format!("there is no character {} in the match", id.0)))
    }

    fn add(&mut self, spawn: usize, at: Vec3) -> Result<(), Error> {
        if spawn >= self.scenario.spec().spawns.len() {
            return Err(Error::new(format!("the scenario has no spawn {spawn}")));
        }
        let full = || {
            Error::new(format!("the match has {MOST_CHARACTERS} characters, which is the limit"))
        };
        self.enlist(spawn, None, self.level.navmesh().nearest(at).point).ok_or_else(full)?;
        self.tie_anchors();
        Ok(())
    }

    fn unseat(&mut self, player: usize) {
        for me in self.characters.iter_mut().filter(|me| me.owner == Some(player)) {
            (me.owner, me.player, me.pilot.course) = (None, None, None);
        }
    }

    fn move_cover(&mut self, index: usize, to: Vec3) -> Result<(), Error> {
        let mut cover = self.level.cover().to_vec();
        cover
            .get_mut(index)
            .ok_or_else(|| Error::new(format!("the level has no cover {index}")))?
            .at = to;
        self.change_level(Arc::new(self.level.with_cover(cover).map_err(Error::new)?));
        Ok(())
    }

    pub(super) fn change_level(&mut self, level: Arc<Level>) {
        self.level = level;
        for index in 0..self.characters.len() {
            let (position, airborne) =
                (self.characters[index].position, self.characters[index].airborne);
            self.put(index, position);
            if airborne && !self.level.encloses(position) {
                let me = &mut self.characters[index];
                (me.position, me.previous, me.airborne) = (position, position, true);
            }
        }
        self.unbury_items();
    }
}
