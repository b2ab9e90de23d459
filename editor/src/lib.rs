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

// A module uses only those in the groups above its own, which `tests/imports.rs` enforces.
mod error;

mod document;

mod workspace;

mod project;

mod chart;

mod export;
mod running;
mod widgets;

mod commands;

mod canvas;
mod panels;
mod timeline;

mod editor;

#[cfg(test)]
mod tests;

pub use editor::{Editor, EditorEvent};
pub use export::ExportFormat;
pub use running::{Breakpoint, Live, Trigger};

/// The Rust in the manual is built as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/editor.md")]
#[doc = include_str!("../../docs/debugging.md")]
struct Manual;
