//! Running bots as the editor sees them: a game's, or one on trial. Knows no window.

mod attachment;
pub(crate) mod fill_time;
mod overlay;
mod trial;

pub(crate) use attachment::{Attachment, Report, bot_name};
pub(crate) use overlay::Overlay;
pub(crate) use trial::{DT, Move, Trial};
