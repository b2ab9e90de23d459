//! An editor in a test window, on a folder of its own.

use crate::commands::Action;
use crate::{Editor, EditorEvent};
use botchart::outline::get;
use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(super) const IDLE: &str = "/root/states/0";
pub(super) const FIGHT: &str = "/root/states/1";
pub(super) const AIM: &str = "/root/states/1/states/0";
pub(super) const SHOOT: &str = "/root/states/1/states/1";
pub(super) const DEAD: &str = "/root/states/2";

pub(super) fn sentry() -> Value {
    json!({
        "format": 1, "name": "sentry",
        "vars": {
            "sees": { "type": "bool", "role": "input" },
            "range": { "type": "float", "default": 99, "role": "input" },
            "reach": { "type": "float", "default": 20, "role": "param", "min": 5, "max": 50, "unit": "m" },
            "firing": { "type": "bool", "role": "output" },
        },
        "events": { "hit": { "amount": "float" } },
        "conditions": { "near": "sees && range < reach" },
        "root": { "states": [
            { "name": "idle", "transitions": [{ "when": "near", "to": "fight" }, { "on": "hit", "when": "event.amount > 50", "to": "dead" }] },
            { "name": "fight", "transitions": [{ "when": "!sees && !in('shoot')", "to": "idle" }], "states": [
                { "name": "aim", "transitions": [{ "after": 1, "to": "shoot" }] },
                { "name": "shoot", "enter": ["firing = true"], "exit": ["firing = false"], "transitions": [{ "after": 0.5, "to": "aim" }] },
            ] },
            { "name": "dead" },
        ] },
    })
}

pub(super) fn shipped() -> PathBuf {
    crate::workspace::normalize(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../machines"))
}

pub(super) struct Desk {
    pub folder: tempfile::TempDir,
    pub window: Harness<'static, (Editor, Vec<EditorEvent>)>,
}

impl Desk {
    pub(super) fn sentry() -> Self {
        Self::new(&[("sentry.json", sentry())])
    }

    /// Writes the files, and opens the first.
    pub(super) fn new(files: &[(&str, Value)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, document) in files {
            std::fs::write(folder.path().join(name), botchart::format::to_text(document)).unwrap();
        }
        let mut editor = Editor::new();
        editor.open(folder.path());
        files.first().inspect(|(name, _)| editor.open(folder.path().join(name)));
        Self::with(folder, editor)
    }

    pub(super) fn with(folder: tempfile::TempDir, mut editor: Editor) -> Self {
        editor.take_keyboard();
        let show = |ui: &mut egui::Ui, (editor, events): &mut (Editor, Vec<EditorEvent>)| {
            events.extend(editor.show(ui));
            editor.guard_close(ui.ctx());
        };
        let window = Harness::builder()
            .with_size([1500.0, 1000.0])
            .with_step_dt(0.02)
            .with_max_steps(100)
            .build_ui_state(show, (editor, Vec::new()));
        let mut desk = Self { folder, window };
        desk.settle();
        desk
    }

    pub(super) fn editor(&mut self) -> &mut Editor {
        &mut self.window.state_mut().0
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(super) fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub(super) fn view(&self) -> &crate::canvas::View {
        &self.window.state().0.tabs.tab().unwrap().view
    }

    pub(super) fn document(&self) -> &Value {
        let editor = &self.window.state().0;
        editor.tabs.workspace.file(editor.tabs.tab().unwrap().file).unwrap().document().unwrap()
    }

    pub(super) fn at(&self, pointer: &str) -> &Value {
        get(self.document(), pointer)
    }

    pub(super) fn errors(&self) -> Vec<String> {
        let problems = &self.window.state().0.tabs.tab().unwrap().reviewer.review.checked.problems;
        problems.iter().filter(|problem| problem.is_error()).map(ToString::to_string).collect()
    }

    /// Runs frames until something is true.
    pub(super) fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
            std::thread::sleep(Duration::from_millis(2));
            self.window.step();
        }
    }

    /// Runs frames until the checker has caught up.
    pub(super) fn settle(&mut self) {
        self.window.run_steps(4);
        self.wait_until(|desk| {
            let editor = &desk.window.state().0;
            editor.tabs.tab().is_none_or(|tab| {
                editor.tabs.workspace.file(tab.file).unwrap().fault.is_some()
                    || !tab.reviewer.is_behind(&editor.tabs.workspace)
            })
        });
        self.window.run_steps(2);
    }

    pub(super) fn act(&mut self, action: impl Into<Action>) {
        self.editor().perform(action.into());
        self.settle();
    }

    pub(super) fn select(&mut self, pointer: &str) {
        self.act(crate::document::Edit::Select(pointer.into()));
    }

    pub(super) fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.window.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub(super) fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    pub(super) fn write(&mut self, text: &str) {
        self.window.event(Event::Text(text.to_owned()));
        self.settle();
    }

    pub(super) fn enter(&mut self, text: &str) {
        self.write(text);
        self.key(Key::Enter);
    }

    /// Has all these keys come in one frame, each with its text.
    pub(super) fn type_fast(&mut self, keys: &str) {
        for typed in keys.chars() {
            let key = match typed {
                '\n' => Some(Key::Enter),
                '\t' => Some(Key::Tab),
                letter => Key::from_name(&letter.to_string()),
            };
            let event = |pressed| {
                let modifiers = Modifiers::NONE;
                Some(Event::Key {
                    key: key?,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers,
                })
            };
            let text = (!typed.is_control()).then(|| Event::Text(typed.to_string()));
            let events = [event(true), text, event(false)];
            self.window.input_mut().events.extend(events.into_iter().flatten());
        }
        self.window.run_steps(8 * keys.len().min(8));
        self.settle();
    }

    /// What Ctrl+C puts on the clipboard.
    pub(super) fn copy(&mut self) -> String {
        self.window.event(Event::Copy);
        self.window.step();
        let copied =
            self.window.output().platform_output.commands.iter().find_map(
                |command| match command {
                    egui::OutputCommand::CopyText(text) => Some(text.clone()),
                    _ => None,
                },
            );
        copied.unwrap()
    }

    pub(super) fn shows(&self, text: &str) -> bool {
        self.window.query_all_by_label_contains(text).next().is_some()
    }

    /// For text that is no widget's name.
    pub(super) fn paints(&self, text: &str) -> bool {
        let mut shapes = self.window.output().shapes.iter();
        shapes
            .any(|it| matches!(&it.shape, egui::Shape::Text(it) if it.galley.text().contains(text)))
    }

    pub(super) fn click(&mut self, label: &str) {
        let widget = self
            .window
            .get_all_by_label(label)
            .find(|node| egui_kittest::kittest::NodeT::accesskit_node(node).role() != Role::Label);
        widget.unwrap_or_else(|| panic!("no widget is called {label}")).click();
        self.settle();
    }

    /// Where a state's title or a row is on the screen, by its accessible name.
    pub(super) fn rect(&self, label: &str) -> Rect {
        self.window.get_by_role_and_label(Role::TreeItem, label).rect()
    }

    pub(super) fn on_screen(&self, pointer: &str) -> Rect {
        self.view().camera.transform * self.view().chart.rect_of(pointer).unwrap()
    }

    fn button(&mut self, pos: Pos2, pressed: bool) {
        self.window.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
    }

    pub(super) fn click_at(&mut self, position: Pos2, times: usize) {
        self.window.hover_at(position);
        self.window.run_steps(2);
        (0..2 * times).for_each(|step| self.button(position, step % 2 == 0));
        self.settle();
    }

    pub(super) fn drag(&mut self, from: Pos2, to: Pos2) {
        self.window.hover_at(from);
        self.button(from, true);
        (1..=4).for_each(|step| self.window.hover_at(from.lerp(to, step as f32 / 4.0)));
        self.button(to, false);
        self.settle();
    }
}
