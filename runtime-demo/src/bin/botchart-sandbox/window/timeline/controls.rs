//! Pause, step and speed, and a slider over the whole match.

use botchart_sandbox::Session;
use egui::{Button, ComboBox, Key, Modifiers, Rect, Shape, Slider, Stroke, Ui, vec2};

use super::clock;
use crate::window::action::Action;
use crate::window::playback::Playback;

const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 16.0];

/// A part of an icon, at its offset from the middle.
#[derive(Clone, Copy)]
enum Glyph {
    Left(f32),
    Right(f32),
    Bar(f32),
}

pub(in crate::window) fn controls(
    ui: &mut Ui,
    session: &Session,
    playback: &mut Playback,
    keys_are_free: bool,
    actions: &mut Vec<Action>,
) {
    use Glyph::{Bar, Left, Right};
    let (toggle, icon): (_, &[_]) =
        if playback.paused { ("Play", &[Right(0.0)]) } else { ("Pause", &[Bar(-2.5), Bar(2.5)]) };
    let buttons: [(_, &[_], _, _); 5] = [
        (
            "Previous change of state",
            &[Left(-4.0), Left(3.0)],
            (Modifiers::SHIFT, Key::ArrowLeft),
            Action::SeekTransition { forward: false },
        ),
        (
            "Previous tick",
            &[Left(-2.0), Bar(4.5)],
            (Modifiers::NONE, Key::ArrowLeft),
            Action::Step { forward: false },
        ),
        (toggle, icon, (Modifiers::NONE, Key::Space), Action::TogglePause),
        (
            "Next tick",
            &[Bar(-4.5), Right(2.0)],
            (Modifiers::NONE, Key::ArrowRight),
            Action::Step { forward: true },
        ),
        (
            "Next change of state",
            &[Right(-3.0), Right(4.0)],
            (Modifiers::SHIFT, Key::ArrowRight),
            Action::SeekTransition { forward: true },
        ),
    ];
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        for (name, glyphs, (modifiers, key), action) in buttons {
            let shortcut = ui.ctx().format_shortcut(&egui::KeyboardShortcut::new(modifiers, key));
            let button = ui.add(Button::new("").min_size(vec2(28.0, 20.0))).accessible_name(name);
            ui.painter().extend(
                glyphs
                    .iter()
                    .map(|glyph| glyph.shape(button.rect, ui.visuals().strong_text_color())),
            );
            let pressed = ui
                .input(|input| input.modifiers.matches_exact(modifiers) && input.key_pressed(key));
            if button.on_hover_text(format!("{name} ({shortcut})")).clicked()
                || pressed && keys_are_free && ui.is_enabled()
            {
                actions.push(action);
            }
        }
        let speeds = ComboBox::from_id_salt("speed")
            .width(54.0)
            .selected_text(format!("{}×", playback.speed));
        let speeds = speeds.show_ui(ui, |ui| {
            for speed in SPEEDS {
                ui.selectable_value(&mut playback.speed, speed, format!("{speed}×"));
            }
        });
        speeds.response.accessible_name("Speed");
        let mut tick = session.tick();
        let memory = format!("Snapshots take {} MiB", session.snapshot_bytes().div_ceil(1 << 20));
        ui.monospace(format!("{} tick {tick:<5}", clock(tick))).on_hover_text(memory);
        ui.spacing_mut().slider_width = ui.available_width();
        let slider = Slider::new(&mut tick, 0..=session.tape().length.max(1))
            .show_value(false)
            .smart_aim(false);
        if ui.add(slider.trailing_fill(true)).accessible_name("Time").changed() {
            actions.push(Action::Seek(tick));
        }
    });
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
