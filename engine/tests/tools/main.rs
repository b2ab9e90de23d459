//! Reading, writing and watching files, scripts, and the analysis of machines.

mod files;
mod json;
mod watch;
