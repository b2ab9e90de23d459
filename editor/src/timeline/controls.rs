//! Pause, step and speed, a slider over the whole run, and the switches of the tools.

use super::Timeline;
use crate::chart::Palette;
use crate::commands::Command;
use crate::running::{Order, Tool};
use egui::{
    Align, Button, ComboBox, Key, Layout, Modifiers, Rect, Shape, Slider, Stroke, Ui, vec2,
};

const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 16.0];

/// In less width than this the clock and the slider get a row of their own.
const ROOM_FOR_ONE_ROW: f32 = 720.0;

/// A part of an icon, at its offset from the middle.
#[derive(Clone, Copy)]
enum Glyph {
    Left(f32),
    Right(f32),
    Bar(f32),
}

pub(super) fn show(timeline: &mut Timeline, ui: &mut Ui) {
    ui.add_space(4.0);
    let has_room = ui.available_width() >= ROOM_FOR_ONE_ROW;
    ui.horizontal(|ui| {
        transport(timeline, ui);
        let speed = &mut timeline.debugger.playback.speed;
        let speeds = ComboBox::from_id_salt("speed").width(54.0).selected_text(format!("{speed}×"));
        let speeds = speeds.show_ui(ui, |ui| {
            SPEEDS.into_iter().for_each(|it| _ = ui.selectable_value(speed, it, format!("{it}×")))
        });
        speeds.response.accessible_name("Speed");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            switches(timeline, ui);
            if has_room {
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| time(timeline, ui));
            }
        });
    });
    if !has_room {
        ui.horizontal(|ui| time(timeline, ui));
    }
    if let Some(reason) = timeline.debugger.playback.reason() {
        let text = egui::RichText::new(reason).color(Palette::of(ui).warning);
        ui.add(egui::Label::new(text).truncate());
    }
}

/// The clock, and a slider in the room that is left.
fn time(timeline: &mut Timeline, ui: &mut Ui) {
    let (mut tick, ticks) = (timeline.debugger.tick(), timeline.debugger.run.ticks());
    ui.monospace(format!("{} tick {tick:<5}", timeline.clock(tick)));
    ui.spacing_mut().slider_width = (ui.available_width() - 8.0).max(20.0);
    let range = *ticks.start()..=*ticks.end().max(&(ticks.start() + 1));
    let slider = Slider::new(&mut tick, range).show_value(false).smart_aim(false);
    if ui.add(slider.trailing_fill(true)).accessible_name("Time").changed() {
        timeline.debugger.seek(tick);
    }
}

fn transport(timeline: &mut Timeline, ui: &mut Ui) {
    use Glyph::{Bar, Left, Right};
    let (toggle, icon): (_, &[_]) = match timeline.debugger.playback.is_playing() {
        true => ("Pause", &[Bar(-2.5), Bar(2.5)]),
        false => ("Play", &[Right(0.0)]),
    };
    let (plain, shift) = (Modifiers::NONE, Modifiers::SHIFT);
    #[rustfmt::skip]
    let buttons: [(_, &[_], _, _, _); 5] = [
        ("Previous change of state", &[Left(-4.0), Left(3.0)], (shift, Key::ArrowLeft), Command::PreviousChange, Order::SeekChange { is_forward: false }),
        ("Previous tick", &[Left(-2.0), Bar(4.5)], (plain, Key::ArrowLeft), Command::StepBack, Order::Step { is_forward: false }),
        (toggle, icon, (plain, Key::Space), Command::Pause, Order::TogglePause),
        ("Next tick", &[Bar(-4.5), Right(2.0)], (plain, Key::ArrowRight), Command::Step, Order::Step { is_forward: true }),
        ("Next change of state", &[Right(-3.0), Right(4.0)], (shift, Key::ArrowRight), Command::NextChange, Order::SeekChange { is_forward: true }),
    ];
    for (name, glyphs, (modifiers, key), command, order) in buttons {
        let shortcut = match timeline.has_keys {
            true => ui.ctx().format_shortcut(&egui::KeyboardShortcut::new(modifiers, key)),
            false => command.shortcut_text(ui.ctx()),
        };
        let button = ui.add(Button::new("").min_size(vec2(28.0, 20.0))).accessible_name(name);
        let colour = ui.visuals().strong_text_color();
        ui.painter().extend(glyphs.iter().map(|glyph| glyph.shape(button.rect, colour)));
        let is_pressed =
            ui.input(|input| input.modifiers.matches_exact(modifiers) && input.key_pressed(key));
        if button.on_hover_text(format!("{name} ({shortcut})")).clicked()
            || is_pressed && timeline.has_keys && ui.is_enabled()
        {
            timeline.viewer.obey(timeline.debugger, order);
            ui.ctx().request_repaint();
        }
    }
}

/// From the right.
fn switches(timeline: &mut Timeline, ui: &mut Ui) {
    let viewer = &mut *timeline.viewer;
    ui.toggle_value(&mut viewer.shows_map, "Map");
    let tools = [(Tool::Compare, "Compare"), (Tool::Find, "Find"), (Tool::Bots, "Bots")];
    for (tool, name) in tools.into_iter().skip(usize::from(!viewer.can_compare)) {
        if ui.selectable_label(viewer.tool == Some(tool), name).clicked() {
            viewer.tool = Some(tool).filter(|_| viewer.tool != Some(tool));
        }
    }
}

impl Glyph {
    fn shape(self, button: Rect, colour: egui::Color32) -> Shape {
        let at = |x, y| button.center() + vec2(x, y);
        let points = match self {
            Self::Left(x) => vec![at(x + 4.0, -5.0), at(x + 4.0, 5.0), at(x - 4.0, 0.0)],
            Self::Right(x) => vec![at(x - 4.0, 5.0), at(x - 4.0, -5.0), at(x + 4.0, 0.0)],
            Self::Bar(x) => {
                vec![at(x - 1.2, -5.0), at(x + 1.2, -5.0), at(x + 1.2, 5.0), at(x - 1.2, 5.0)]
            }
        };
        Shape::convex_polygon(points, colour, Stroke::NONE)
    }
}
