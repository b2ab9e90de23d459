//! Reading, writing and watching files, scripts, and the analysis of machines.

mod analysis;
mod errors;
mod files;
mod format;
mod fuzz;
mod json;
mod mutate;
mod random_guards;
mod script;
mod watch;
mod wings;
