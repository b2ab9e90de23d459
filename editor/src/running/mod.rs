//! Running bots as the editor sees them: a game's, or one on trial. Knows no window.

mod attachment;
mod breakpoint;
mod comparison;
pub(crate) mod describe;
pub(crate) mod fill_time;
mod live;
mod overlay;
mod session;
mod stays;
mod trial;
mod viewer;

pub(crate) use attachment::{Attachment, Report, bot_name};
pub use breakpoint::{Breakpoint, Trigger};
pub(crate) use comparison::{Comparison, Finding, stand_ins};
pub use live::Live;
pub(crate) use live::{file_of, main_name};
pub(crate) use overlay::Overlay;
pub(crate) use session::{Session, Source};
pub(crate) use stays::Nest;
pub(crate) use trial::{DT, Move, Trial};
pub(crate) use viewer::{Folders, Order, Tool, Viewer};
