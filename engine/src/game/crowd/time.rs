//! Each bot's own time.

use super::Crowd;
use crate::base::clock;
use crate::run::BLOCK;
use crate::{BotId, Error};

impl<G> Crowd<G> {
    /// Sets how fast time passes for one bot: 1 is the crowd's pace, and 0.5 half of it.
    ///
    /// At 0 the bot stands still. Its timers, meters, thinks, tasks and events wait, and it later goes on where it was.
    pub fn set_time_scale(&mut self, bot: BotId, scale: f32) -> Result<(), Error> {
        let slot = self.bots.roster.slot(bot)?;
        if !(0.0..f32::INFINITY).contains(&scale) {
            return Err(Error::OutOfRange(format!(
                "a time scale is a number from 0 up, not {scale}"
            )));
        }
        let (block, lane, moment) =
            (&mut self.bots.blocks[slot / BLOCK], slot % BLOCK, &self.bots.moment);
        block.set_clock(lane, block.clocks.time(lane, moment).now, scale.abs(), moment);
        #[cfg(feature = "debug")]
        self.bots.with_tape(|tape, _| {
            tape.write(&crate::game::record::format::Op::TimeScale(slot as u32, scale))
        });
        Ok(())
    }

    /// How fast time passes for `bot`.
    pub fn time_scale(&self, bot: BotId) -> Result<f32, Error> {
        self.bots.lane(bot).map(|(block, lane)| block.clocks.scale(lane))
    }

    /// The seconds that its ticks add up to.
    pub fn time(&self) -> f64 {
        clock::seconds(self.bots.moment.time.now)
    }
}
