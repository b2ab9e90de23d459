//! Editing a scenario in the window: its level on the left, and its lists and forms on the right.

mod controls;
mod form;
mod handles;
mod outline;
mod picture;
mod site;
mod terrain;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use botchart::Problem;
use egui::{Align, Button, CentralPanel, Key, Layout, Modifiers, Panel, ScrollArea, TextEdit, Ui};

use super::action::Action;
use super::stage::Stage;
use crate::draft::{Draft, Refusal, Reviewer};
use crate::home::Homes;
use site::Site;

/// How often the file is looked at for changes by other programs.
const LOOK_EVERY: Duration = Duration::from_secs(1);
const WAIT_FOR_REVIEW: Duration = Duration::from_millis(30);

pub(super) struct Workshop {
    pub(super) draft: Draft,
    pub(super) site: Site,
    pub(super) refusal: Option<Refusal>,
    /// Whether the problems are those of the draft as it is.
    pub(super) is_reviewed: bool,
    /// Whether the field for its name is yet to get the keyboard.
    pub(super) asks_for_name: bool,
    reviewer: Reviewer,
    homes: Homes,
    /// What the user gave as `--machines`.
    machines: Option<PathBuf>,
    looked: Instant,
    focused: Option<egui::Id>,
}

impl Workshop {
    pub(super) fn new(draft: Draft, homes: &Homes, machines: Option<&Path>) -> Self {
        Self {
            draft,
            site: Site::default(),
            refusal: None,
            is_reviewed: false,
            asks_for_name: false,
            reviewer: Reviewer::default(),
            homes: homes.clone(),
            machines: machines.map(Path::to_owned),
            looked: Instant::now(),
            focused: None,
        }
    }

    /// Call it before it is shown again. Machines may have been edited meanwhile.
    pub(super) fn enter(&mut self) {
        self.draft.follow_file();
        self.reviewer.ask_again();
        self.review();
        self.reviewer.wait();
    }

    /// Says whether it worked. If not, the workshop shows why.
    pub(super) fn save(&mut self) -> bool {
        self.refusal = self.draft.save(false).err();
        self.refusal.is_none()
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        stage: Option<&mut Stage>,
        actions: &mut Vec<Action>,
    ) {
        if std::mem::take(&mut self.asks_for_name) {
            controls::give_keys(ui.ctx(), "Name");
        }
        if self.looked.elapsed() > LOOK_EVERY {
            self.looked = Instant::now();
            self.draft.follow_file();
        }
        if ui.memory(|memory| memory.top_modal_layer().is_none()) {
            self.read_keys(ui);
        }
        ui.visuals_mut().widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(200);
        // A bar that is always there shows that a form or a menu goes on.
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        let width = ui.available_width();
        let panel =
            Panel::right("workshop").resizable(true).default_size(600.0_f32.min(width * 0.55));
        panel.size_range(width * 0.25..=width * 0.7).show(ui, |ui| {
            Panel::top("file").show(ui, |ui| self.show_file(ui, actions));
            let problems = Panel::bottom("scenario problems").resizable(true).default_size(100.0);
            problems.show(ui, |ui| self.show_problems(ui));
            let (draft, review, site) = (&mut self.draft, &self.reviewer.review, &mut self.site);
            Panel::left("outline").resizable(true).default_size(190.0).show(ui, |ui| {
                ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| outline::show(ui, draft, review, site))
            });
            CentralPanel::default_margins().show(ui, |ui| {
                let area = ScrollArea::vertical().id_salt(draft.selection()).auto_shrink(false);
                area.show(ui, |ui| form::show(ui, draft, review))
            });
        });
        self.site.show(ui, &mut self.draft, &self.reviewer.review, stage);

        let focused = ui.memory(|memory| memory.focused());
        if std::mem::replace(&mut self.focused, focused) != focused
            || ui.input(|input| input.pointer.any_released())
        {
            self.draft.end_gesture();
        }
        self.review();
        if !self.is_reviewed {
            ui.ctx().request_repaint_after(WAIT_FOR_REVIEW);
        }
    }

    fn review(&mut self) {
        let folders = || self.homes.beside(self.draft.file(), self.machines.as_deref());
        self.is_reviewed = self.reviewer.update(&self.draft, folders);
    }

    fn read_keys(&mut self, ui: &Ui) {
        let is_pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        let command = Modifiers::COMMAND;
        let is_redo = is_pressed(command | Modifiers::SHIFT, Key::Z) || is_pressed(command, Key::Y);
        if is_redo || is_pressed(command, Key::Z) {
            // A field that kept the keyboard would keep its text too.
            ui.memory_mut(|memory| memory.stop_text_input());
            self.site.let_go();
            self.draft.step(is_redo);
        }
        if is_pressed(command, Key::S) {
            self.save();
        }
        if !ui.ctx().text_edit_focused() {
            if is_pressed(Modifiers::NONE, Key::Delete)
                || is_pressed(Modifiers::NONE, Key::Backspace)
            {
                self.site.remove(&mut self.draft);
            } else if is_pressed(command, Key::D) {
                self.draft.duplicate();
            }
        }
    }

    fn show_file(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        ui.horizontal(|ui| {
            let errors = self.reviewer.review.problems.iter().any(|(_, it)| it.is_error());
            let play = ui.add_enabled(!(errors && self.is_reviewed), Button::new("Save and play"));
            if play.on_disabled_hover_text("Mend the errors below first").clicked() && self.save() {
                actions.push(Action::Open(self.draft.file().to_owned(), None));
            }
            if ui.button("Save").on_hover_text("Ctrl+S").clicked() {
                self.save();
            }
            for (label, keys, is_redo) in [("Undo", "Ctrl+Z", false), ("Redo", "Ctrl+Y", true)] {
                let button = ui.add_enabled(self.draft.can_step(is_redo), Button::new(label));
                if button.on_hover_text(keys).clicked() {
                    self.draft.step(is_redo);
                }
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let is_saved = !self.draft.has_edits() && self.draft.is_from(self.draft.file());
                ui.weak(if is_saved { "Saved" } else { "Not saved yet" });
            });
        });
        ui.horizontal(|ui| {
            ui.label("File");
            let mut file = self.draft.file().display().to_string();
            let field = ui.add(TextEdit::singleline(&mut file).desired_width(f32::INFINITY));
            let help = "Where Save writes. Type another name to save a copy.";
            if field.accessible_name("Scenario file").on_hover_text(help).changed() {
                self.draft.set_file(file.into());
                self.refusal = None;
            }
        });
        ui.add_space(2.0);
    }

    fn show_refusal(&mut self, ui: &mut Ui) {
        let error = ui.visuals().error_fg_color;
        match &self.refusal {
            None => {}
            Some(Refusal::Failed(cause)) => drop(ui.colored_label(error, cause)),
            Some(Refusal::Conflict) => {
                ui.colored_label(
                    error,
                    "Not saved: the file holds another version, or another scenario.",
                );
                ui.horizontal(|ui| {
                    if ui.button("Replace it with mine").clicked() {
                        self.refusal = self.draft.save(true).err();
                    }
                    if ui.button("Load it").on_hover_text("Undo brings yours back").clicked() {
                        self.refusal =
                            self.draft.load().err().map(|it| Refusal::Failed(it.to_string()));
                    }
                });
            }
        }
    }

    fn show_problems(&mut self, ui: &mut Ui) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.add_space(4.0);
            self.show_refusal(ui);
            let problems = &self.reviewer.review.problems;
            if problems.is_empty() {
                ui.weak(match self.draft.spec().spawns.is_empty() {
                    true => {
                        "Nobody is here yet. Choose Spawn above the level, and click the floor."
                    }
                    false => "No problems.",
                });
            }
            for (item, problem) in problems {
                let place = item.map_or_else(
                    || format!("{}, line {}", problem.file, problem.line),
                    |item| item.title(self.draft.value()),
                );
                let text = egui::RichText::new(format!("{place}: {}", describe(problem)));
                let row = Button::new(text.color(colour(ui, problem))).frame_when_inactive(false);
                if let (true, Some(item)) = (ui.add(row.wrap()).clicked(), item) {
                    self.draft.select(*item);
                }
            }
        });
    }
}

fn describe(problem: &Problem) -> String {
    match problem.remedy.as_str() {
        "" => problem.message.clone(),
        remedy => format!("{} ({remedy})", problem.message),
    }
}

fn colour(ui: &Ui, problem: &Problem) -> egui::Color32 {
    if problem.is_error() { picture::FAULTY } else { ui.visuals().warn_fg_color }
}
