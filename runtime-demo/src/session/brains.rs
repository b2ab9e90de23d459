//! From a character to the bot that thinks for it.

use crate::{Brains, CharacterId, World};
use botchart::{BotId, Trace};

pub fn brain(world: &World, id: CharacterId) -> Option<(&Brains, BotId)> {
    let mind = world.character(id)?.mind?;
    Some((world.crowds().get(mind.crowd)?, mind.bot))
}

/// The full paths of a character's innermost active states.
pub fn leaf_paths(world: &World, id: CharacterId) -> Vec<&str> {
    let Some((brains, bot)) = brain(world, id) else { return Vec::new() };
    brains.crowd.leaves(bot).into_iter().flatten().map(|leaf| leaf.path.as_str()).collect()
}

/// What a character's bot did in the last step, if it was watched then.
pub fn trace(world: &World, id: CharacterId) -> Option<&Trace> {
    let (brains, bot) = brain(world, id)?;
    brains.crowd.trace().filter(|trace| trace.bot == bot)
}

/// The character of a bot in one of the world's crowds.
pub fn character_of(world: &World, crowd: usize, bot: BotId) -> Option<CharacterId> {
    let mut characters = world.characters().iter();
    Some(
        characters
            .find(|character| {
                character.mind.is_some_and(|mind| mind.crowd == crowd && mind.bot == bot)
            })?
            .id,
    )
}
