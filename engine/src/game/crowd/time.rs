//! Each bot's own time.

use super::Crowd;
#[cfg(feature = "debug")]
use super::tape;
use crate::run::BLOCK;
use crate::{BotId, Error};

pub(super) fn set_time_scale<G>(crowd: &mut Crowd<G>, bot: BotId, scale: f32) -> Result<(), Error> {
    let slot = crowd.bots.roster.slot(bot)?;
    if !(0.0..f32::INFINITY).contains(&scale) {
        return Err(Error::OutOfRange(format!("a time scale is a number from 0 up, not {scale}")));
    }
    let (block, lane, moment) =
        (&mut crowd.bots.blocks[slot / BLOCK], slot % BLOCK, &crowd.bots.moment);
    block.set_clock(lane, block.clocks.time(lane, moment).now, scale.abs(), moment);
    #[cfg(feature = "debug")]
    tape::with(&mut crowd.bots, |tape, _| {
        tape.write(&crate::game::record::format::Op::TimeScale(slot as u32, scale))
    });
    Ok(())
}
