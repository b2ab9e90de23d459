//! What botchart's tests stand on: a plain interpreter, random machines, and trials that set them against the engine.

pub mod game;
pub mod generate;
pub mod reference;
pub mod rig;
pub mod trial;
