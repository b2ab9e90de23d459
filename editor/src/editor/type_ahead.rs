//! Holds keys back while the keyboard is on its way to another widget.
//!
//! A field takes the keyboard a frame or two after the key or the click that asked for it. Beside a slow game a designer
//! types faster than that, and the letters would reach the canvas as commands.

use egui::{Context, Event, Key, Plugin, RawInput, ViewportId};
use std::collections::VecDeque;

/// The frames that a widget needs to take the keyboard, and to claim Tab and Escape.
const SETTLING_FRAMES: u8 = 2;
/// After this many frames in a row the keyboard is taken to be going nowhere, so that input is never locked out.
const MOST_MOVING_FRAMES: u8 = 12;

#[derive(Default)]
pub(super) struct TypeAhead {
    /// The chart's window. The events of others are left alone.
    window: ViewportId,
    waiting: VecDeque<Event>,
    /// Whether letters are commands. None unless the editor had the keyboard in the last frame.
    is_on_canvas: Option<bool>,
    frames_to_wait: u8,
    moving_frames: u8,
    /// Whether the last frame had text, which may have opened a list of completions.
    had_text: bool,
}

impl TypeAhead {
    /// Call at the end of each frame in which the editor has the keyboard.
    pub(super) fn note(ctx: &Context, is_on_canvas: bool, is_focus_moving: bool) {
        let window = ctx.viewport_id();
        let plugin = ctx.plugin_or_default::<Self>();
        let mut this = plugin.lock();
        (this.window, this.is_on_canvas) = (window, Some(is_on_canvas));
        this.moving_frames = if is_focus_moving { this.moving_frames.saturating_add(1) } else { 0 };
        if (1..=MOST_MOVING_FRAMES).contains(&this.moving_frames) {
            this.frames_to_wait = SETTLING_FRAMES;
        }
    }
}

impl Plugin for TypeAhead {
    fn debug_name(&self) -> &'static str {
        "botchart type-ahead"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        if input.viewport_id != self.window {
            return;
        }
        self.waiting.extend(input.events.drain(..));
        let Some(is_on_canvas) = self.is_on_canvas.take() else {
            return input.events.extend(self.waiting.drain(..));
        };
        let mut is_closed = self.frames_to_wait > 0;
        self.frames_to_wait = self.frames_to_wait.saturating_sub(1);
        let mut follows_text = std::mem::take(&mut self.had_text);
        while let Some(event) = self.waiting.front() {
            let (must_wait, closes) = match event {
                Event::Key { key, modifiers, pressed: true, .. } => {
                    let is_arrow = matches!(
                        key,
                        Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight
                    );
                    let leaves_field =
                        matches!(key, Key::Enter | Key::Tab | Key::Escape) || modifiers.command;
                    let may_move_focus = !is_arrow && (is_on_canvas || leaves_field);
                    (is_closed || (leaves_field && follows_text), may_move_focus)
                }
                // A letter goes with its key.
                Event::Text(_)
                    if matches!(input.events.last(), Some(Event::Key { pressed: true, .. })) =>
                {
                    (false, false)
                }
                Event::Text(_) | Event::Paste(_) | Event::Copy | Event::Cut => (is_closed, false),
                Event::PointerButton { pressed: false, .. } => (false, true),
                _ => (false, false),
            };
            if must_wait {
                break;
            }
            is_closed |= closes;
            self.had_text |= matches!(event, Event::Text(_));
            follows_text |= self.had_text;
            input.events.extend(self.waiting.pop_front());
        }
    }

    fn on_end_pass(&mut self, ui: &mut egui::Ui) {
        if !self.waiting.is_empty() || self.frames_to_wait > 0 && self.is_on_canvas.is_some() {
            ui.ctx().request_repaint();
        }
    }
}
