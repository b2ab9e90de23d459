//! A visual editor for botchart machines, as a widget that any egui app can embed.
//!
//! ```no_run
//! # fn frame(ui: &mut egui::Ui) {
//! let mut editor = botchart_editor::Editor::new();
//! editor.open("machines/soldier.json");
//! // In each frame:
//! for event in editor.show(ui) {
//!     println!("{event:?}");
//! }
//! # }
//! ```

mod action;
mod breakpoint;
mod canvas;
mod chart;
mod command;
mod document;
mod editor;
mod export;
mod live;
mod panels;
mod project;
mod running;
#[cfg(test)]
mod tests;
mod view;
mod workspace;

pub use breakpoint::{Breakpoint, Trigger};
pub use editor::{Editor, EditorEvent};
pub use export::ExportFormat;
pub use live::Live;

/// The Rust in the manual is built as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/editor.md")]
struct Manual;
