//! A tiny game with the editor beside it: `cargo run -p botchart-editor --example embed`.
//!
//! A dot flees from the mouse. Its states light up on the chart, the timeline has its past, and a save changes it while it runs.

use botchart::record::Recorder;
use botchart::{Bindings, BotId, Crowd, Machine, Spawn};
use botchart_editor::{Editor, EditorEvent};
use egui::{Color32, Pos2, Ui};
use std::error::Error;

const MOUSE: &str = r#"{
  "format": 1,
  "name": "mouse",
  "vars": {
    "range": { "type": "float", "default": 999, "role": "input" },
    "speed": { "type": "float", "role": "output" },
    "fear": { "type": "float", "default": 80, "role": "param", "min": 20, "max": 200, "unit": "px" }
  },
  "root": { "states": [
    { "name": "rest", "enter": ["speed = 0"], "transitions": [{ "when": "range < fear", "to": "flee" }] },
    { "name": "flee", "enter": ["speed = 200"], "transitions": [{ "when": "range > 2 * fear", "to": "rest" }] }
  ] }
}"#;

struct Game {
    editor: Editor,
    crowd: Crowd,
    bot: BotId,
    position: Pos2,
}

impl Game {
    fn play(&mut self, ui: &mut Ui) -> Result<(), Box<dyn Error>> {
        ui.label("Chase the dot with the mouse.");
        ui.painter().circle_filled(self.position, 8.0, Color32::ORANGE);
        if self.editor.is_paused() {
            return Ok(());
        }
        let (cat, dt) = ui.input(|input| (input.pointer.hover_pos(), input.stable_dt.min(0.1)));
        let away = cat.map_or(egui::vec2(999.0, 0.0), |cat| self.position - cat);
        let (range, speed) =
            (self.crowd.machine().var::<f32>("range")?, self.crowd.machine().var::<f32>("speed")?);
        self.crowd.set(self.bot, range, away.length())?;
        self.crowd.tick(&mut (), dt);
        self.position = ui
            .max_rect()
            .shrink(10.0)
            .clamp(self.position + away.normalized() * self.crowd.get(self.bot, speed)? * dt);
        Ok(())
    }

    fn react(&mut self, event: EditorEvent) -> Result<(), Box<dyn Error>> {
        match event {
            EditorEvent::Saved(path) => self.crowd.reload(&mut (), &Machine::load(path)?)?,
            EditorEvent::ParamChanged { name, value, .. } => {
                let param = self.crowd.machine().var::<f32>(&name)?;
                self.crowd.set(self.bot, param, value.as_f64().unwrap_or_default() as f32)?;
            }
            _ => {}
        }
        Ok(())
    }
}

impl eframe::App for Game {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        self.editor.keep_edits_safe(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let played = egui::Panel::left("game").exact_size(400.0).show(ui, |ui| self.play(ui)).inner;
        let events = self.editor.show(ui);
        if let Err(error) = events.into_iter().try_for_each(|event| self.react(event)).and(played) {
            self.editor.notify(error.to_string());
        }
        self.editor.guard_close(ui.ctx());
        ui.ctx().request_repaint();
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("mouse.json");
    std::fs::write(&path, MOUSE)?;
    let machine = Machine::load(&path)?;
    let mut crowd = Crowd::new(&machine, &Bindings::new(), 0)?;
    let bot = crowd.spawn(&mut (), &Spawn::new())?;
    let recorder = Recorder::ring(1 << 20);
    crowd.record(&recorder);

    let mut editor = Editor::new();
    editor.follow(&recorder);
    let game = Game { editor, crowd, bot, position: egui::pos2(200.0, 300.0) };
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default().with_inner_size([1300.0, 700.0]),
        ..Default::default()
    };
    Ok(eframe::run_native("mouse", options, Box::new(|_| Ok(Box::new(game))))?)
}
