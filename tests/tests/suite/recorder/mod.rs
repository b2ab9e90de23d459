//! The flight recorder, and replays with no game.

mod edits;
mod files;
mod night;
mod replays;
