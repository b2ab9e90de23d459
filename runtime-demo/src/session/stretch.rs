//! A part of a match, cut out to be recorded.

use botchart::debug::Simulation;
use botchart::record::Recorder;

use super::{Cue, MEMORY_CAP, Match};

/// It needs no session, so another thread can play it.
pub struct Stretch {
    pub(super) start: Match,
    pub(super) cues: Vec<Cue>,
    /// The last tick.
    pub(super) end: u64,
}

impl Stretch {
    /// Plays it with a flight recorder, which also gets the characters' names and places.
    pub fn record(self) -> Recorder {
        let (mut game, recorder) = (self.start, Recorder::ring(MEMORY_CAP));
        let mut cues = self.cues.iter().peekable();
        game.record(&recorder);
        while game.world.tick() < self.end {
            while let Some(cue) = cues.next_if(|cue| cue.tick <= game.world.tick()) {
                // One that did not apply in the match does not apply here.
                game.apply(&cue.change).ok();
            }
            for character in game.world.characters() {
                recorder.name(character.id.entity(), &character.name);
                recorder.place(character.id.entity(), character.position.into());
            }
            game.step();
        }
        recorder
    }
}
