//! What no game ships: design warnings, scripts, import and export, and the outline that editors use.

mod analysis;
#[cfg(feature = "import")]
pub mod import;
pub mod outline;
#[cfg(feature = "debug")]
pub mod prove;
#[cfg(feature = "debug")]
pub mod replay;
pub(crate) mod review;
#[cfg(feature = "debug")]
pub mod script;
