//! The `botchart-sandbox` program, run as its users run it, and the rewinding behind its timeline.

mod duel;
mod exploit;
mod flags;
mod installed;
mod levels;
mod lockstep;
mod outputs;
mod recording;
mod reload;
mod rewind;
mod support;
mod tune;
