//! The debug link, and typed Rust.

mod link;
mod link_faults;
mod linked_game;
mod typed;
