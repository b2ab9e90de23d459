//! The debugger, the debug link, and typed Rust.

mod debugger;
mod link;
mod link_faults;
mod linked_game;
mod typed;
