//! Changes that a user makes to a running match.

use std::sync::Arc;

use botchart::{Problem, Problems};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Arena, CharacterId};
use crate::level::place;
use crate::spec::{Body, MOST_CHARACTERS, MOST_PLAYERS};

/// A change from outside, between two steps. Recordings store it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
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
}

impl Arena {
    pub(crate) fn apply(&mut self, command: &Command) -> Result<(), Problems> {
        match *command {
            Command::Spawn { spawn, at } => self.add(spawn, usable(at)?)?,
            Command::Drag { character, to } => self.put(self.find(character)?, usable(to)?),
            Command::Remove { character } => {
                self.find(character)?;
                self.dismiss(|me| me.id == character);
            }
            Command::MoveCover { cover, to } => self.move_cover(cover, usable(to)?)?,
            Command::TakeOver { player, character } => {
                let index = self.find(character)?;
                if self.characters[index].body == Body::None {
                    return Err(refusal("a director has no body to take over".to_owned()));
                }
                if player >= MOST_PLAYERS {
                    return Err(refusal(format!(
                        "there is no player {player}: the limit is {MOST_PLAYERS} players"
                    )));
                }
                self.unseat(player);
                self.characters[index].owner = Some(player);
            }
        }
        Ok(())
    }

    fn find(&self, id: CharacterId) -> Result<usize, Problems> {
        self.index_of(id)
            .ok_or_else(|| refusal(format!("there is no character {} in the match", id.0)))
    }

    fn add(&mut self, spawn: usize, at: Vec3) -> Result<(), Problems> {
        if spawn >= self.spec.spawns.len() {
            return Err(refusal(format!("the scenario has no spawn {spawn}")));
        }
        let full =
            || refusal(format!("the match has {MOST_CHARACTERS} characters, which is the limit"));
        self.enlist(spawn, None, self.level.navmesh().nearest(at).point).ok_or_else(full)?;
        self.tie_anchors();
        Ok(())
    }

    fn unseat(&mut self, player: usize) {
        for me in self.characters.iter_mut().filter(|me| me.owner == Some(player)) {
            (me.owner, me.player, me.pilot.course) = (None, None, None);
        }
    }

    fn move_cover(&mut self, index: usize, to: Vec3) -> Result<(), Problems> {
        let mut cover = self.level.cover().to_vec();
        cover
            .get_mut(index)
            .ok_or_else(|| refusal(format!("the level has no cover {index}")))?
            .at = to;
        self.change_level(Arc::new(self.level.with_cover(cover).map_err(refusal)?));
        Ok(())
    }
}

fn usable(point: Vec3) -> Result<Vec3, Problems> {
    place(point).ok_or_else(|| refusal(format!("{point} is not a place in the level")))
}

fn refusal(cause: String) -> Problems {
    Problem::error("command", cause).into()
}
