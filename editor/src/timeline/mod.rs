//! The debugger's pane: the controls, the lanes, and the tools beside them. It is the same for every kind of run.

mod bots;
mod compare;
mod controls;
mod find;
mod lanes;
mod map;
mod ruler;

use crate::commands::Action;
use crate::running::{Tool, Viewer};
use botchart::debug::Debugger;
use botchart::{Entity, StateId};
use egui::ecolor::Hsva;
use egui::{CentralPanel, Color32, Frame, Margin, Panel, Ui};

pub(crate) struct Timeline<'a> {
    pub debugger: &'a mut Debugger,
    pub viewer: &'a mut Viewer,
    /// Whether Space and the arrows are its own. Otherwise it has the editor's commands.
    pub has_keys: bool,
    pub actions: &'a mut Vec<Action>,
}

impl Timeline<'_> {
    /// Fills the room that `ui` has left.
    pub(crate) fn show(&mut self, ui: &mut Ui) {
        controls::show(self, ui);
        let beside = Frame::NONE.inner_margin(Margin { left: 8, ..Margin::ZERO });
        let width = ui.available_width();
        let panel = |name: &'static str, size: f32| {
            let panel = Panel::right(name).frame(beside).resizable(true);
            panel.default_size(size.min(width * 0.4)).size_range(120.0..=(width * 0.45).max(120.0))
        };
        if self.viewer.shows_map {
            panel("map", 240.0).show(ui, |ui| map::show(self, ui));
        }
        if let Some(tool) = self.viewer.tool {
            panel("tool", 400.0).show(ui, |ui| match tool {
                Tool::Bots => bots::show(self, ui),
                Tool::Find => find::show(self, ui),
                Tool::Compare => compare::show(self, ui),
            });
        }
        let frame = Frame::NONE.inner_margin(Margin { right: 6, ..Margin::ZERO });
        CentralPanel::default().frame(frame).show(ui, |ui| lanes::show(self, ui));
    }

    /// Shows a bot at a tick.
    fn go_to(&mut self, entity: Entity, tick: u64) {
        self.debugger.seek(tick);
        self.debugger.watch(Some(entity));
    }

    /// The time of a tick, in minutes and seconds.
    fn clock(&self, tick: u64) -> String {
        clock(self.debugger.run.seconds(tick))
    }
}

fn clock(seconds: f64) -> String {
    let whole = (seconds + 1e-6) as u64;
    format!("{}:{:02}", whole / 60, whole % 60)
}

/// A length of time.
fn duration(seconds: f64) -> String {
    if seconds < 60.0 { format!("{seconds:.1} s") } else { format!("{} min", clock(seconds)) }
}

/// Neighbouring states get colours that are far apart. White text can be read on them.
fn colour_of(state: StateId) -> Color32 {
    const GOLDEN_RATIO: f32 = 0.618_034;
    Hsva::new((state.index() as f32 * GOLDEN_RATIO).fract(), 0.78, 0.25, 1.0).into()
}
