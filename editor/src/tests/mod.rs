//! Tests of the whole widget, through its actions and through egui's events.

mod advice;
mod arrows;
mod attached;
mod desk;
mod editing;
mod export;
mod files;
mod forms;
mod gestures;
mod imports;
mod keyboard;
mod layout;
mod panes;
mod pasting;
mod pictures;
mod recordings;
mod renaming;
mod rules;
mod running;
mod squads;
mod undo;
