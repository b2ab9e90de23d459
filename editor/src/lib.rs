//! A visual editor for botchart machines, as a widget that any egui app can embed.

mod editor;
mod live;

pub use editor::{Editor, EditorEvent};
pub use live::{Breakpoint, Live, Trigger};
