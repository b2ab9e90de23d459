//! What every wing speaks of: values, time, errors and limits.

pub(crate) mod clock;
pub(crate) mod data;
pub(crate) mod digest;
pub(crate) mod error;
pub(crate) mod event;
pub(crate) mod limits;
pub(crate) mod once_map;
pub(crate) mod problem;
pub(crate) mod reuse;
pub(crate) mod text;
pub(crate) mod value;
