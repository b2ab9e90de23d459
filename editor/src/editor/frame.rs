//! One frame: the bars and panels around the open file, and then the actions that they asked for.

use super::dialog::Dialog;
use super::{Editor, Notice};
use crate::action::{Action, FileAction, order_around_rename};
use crate::chart::Palette;
use crate::command::{self, Command};
use crate::panels::{self, PickerResponse};
use crate::running::{DT, Move};
use egui::{Align, Layout, Panel, RichText, Ui};
use std::task::Poll;

/// In less room than this the project browser starts hidden.
const ROOM_FOR_FILES: f32 = 1100.0;

impl Editor {
    pub(super) fn frame(&mut self, ui: &mut Ui) {
        let mut child = ui.new_child(
            egui::UiBuilder::new()
                .id_salt("botchart editor")
                .max_rect(ui.available_rect_before_wrap()),
        );
        ui.advance_cursor_after_rect(child.max_rect());
        let ui = &mut child;
        style(ui);
        let canvas = ui.scope_id().with("canvas");
        if let Err(text) = self.tend_files() {
            self.notice = Some(Notice { text, is_error: true });
        }
        self.tend_game();
        let pressed = self.read_keys(ui, canvas);
        let mut actions = self.waited_for(ui);
        if let Some(tab) = self.tabs.iter_mut().find(|tab| Some(tab.file) == self.current) {
            tab.update(&mut self.workspace, self.live.as_ref(), ui.ctx());
        }

        Panel::top("menus").show(ui, |ui| self.menus(ui, &mut actions));
        if let Some(notice) = &self.notice
            && Panel::bottom("notice").show(ui, |ui| notice.show(ui)).inner
        {
            self.notice = None;
        }
        self.input.has_files = self.shows_files.unwrap_or(
            self.workspace.folder.is_some()
                && (ui.available_width() > ROOM_FOR_FILES || self.current.is_none()),
        );
        if self.input.has_files {
            let current =
                self.current.and_then(|id| self.workspace.file(id)).map(|file| file.path.as_path());
            Panel::left("files")
                .default_size(160.0)
                .size_range(100.0..=400.0)
                .show(ui, |ui| panels::browser(ui, &self.workspace, current, &mut actions));
        }
        self.page(ui, canvas, &mut actions);

        if !self.input.has_chart {
            // No field will take the keyboard, so keys must not wait for one.
            self.tabs.iter_mut().for_each(|tab| (tab.view.focus, tab.view.renaming) = (None, None));
        }
        actions.extend(self.picked.take());
        if let Some(picker) = &mut self.picker {
            match picker.show(ui, canvas.with("picker")) {
                PickerResponse::Waiting => {}
                response => {
                    self.picker = None;
                    if let PickerResponse::Picked(action) = response {
                        self.picked = Some(*action);
                    }
                    ui.ctx().request_repaint();
                }
            }
        }
        if matches!(self.question, Some(super::Question::Close(_))) {
            self.ask(ui.ctx());
        }
        order_around_rename(&mut actions);
        for action in actions.into_iter().chain(pressed) {
            self.perform(action);
            ui.ctx().request_repaint();
        }
        self.keep_keyboard(ui, canvas);
    }

    /// What comes from the file dialog, from files dropped on the window, and from the clock of a playing trial.
    fn waited_for(&mut self, ui: &Ui) -> Vec<Action> {
        let mut actions = Vec::new();
        if let Some(Poll::Ready(action)) = self.dialog.as_mut().map(Dialog::poll) {
            self.dialog = None;
            actions.extend(action);
        }
        ui.input(|input| {
            actions.extend(
                input.raw.dropped_files.iter().map(|file| Action::Open(file.path().to_owned())),
            )
        });
        let now = ui.input(|input| input.time);
        let is_playing = |tab: &&mut super::Tab| {
            Some(tab.file) == self.current
                && tab.trial.as_ref().is_some_and(|trial| trial.is_playing)
        };
        if let Some(tab) = self.tabs.iter_mut().find(is_playing) {
            if now >= tab.next_tick {
                tab.next_tick = (tab.next_tick + DT).max(now);
                actions.push(Action::Trial(Move::Tick(1)));
            }
            ui.ctx().request_repaint_after_secs((tab.next_tick - now) as f32);
        }
        actions
    }

    fn menus(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        use Command::*;
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| {
                command::menu(ui, &[&[New, Open, OpenFolder]], actions);
                ui.menu_button("Recent", |ui| {
                    let picked = self
                        .workspace
                        .storage
                        .recent
                        .iter()
                        .filter(|path| ui.button(path.to_string_lossy()).clicked());
                    actions.extend(picked.map(|path| Action::Open(path.clone())));
                });
                command::menu(ui, &[&[], &[Save, SaveAs, SaveAll, Export], &[Close]], actions);
            });
            let edit: &[&[Command]] = &[
                &[Undo, Redo],
                &[Cut, Copy, Paste, Duplicate, Delete, SelectAll],
                &[Rename, FindUses, Search, Palette],
            ];
            let chart: &[&[Command]] = &[
                &[AddState, AddChild, AddLayer, Connect, AddReaction, AddNote],
                &[MakeInitial, Wrap, MoveInto, Extract, Raise, Lower],
                &[Tidy],
            ];
            let view: &[&[Command]] = &[
                &[Fit, ZoomIn, ZoomOut],
                &[Collapse, Enter, Leave],
                &[ToggleFiles, TogglePanel, ToggleTheme],
            ];
            let run: &[&[Command]] = &[
                &[Try, Step],
                &[Breakpoint, FindBots, ToggleHeat],
                &[Attach, Pause, Push, Detach],
            ];
            for (title, groups) in
                [("Edit", edit), ("Chart", chart), ("View", view), ("Debug", run)]
            {
                ui.menu_button(title, |ui| command::menu(ui, groups, actions));
            }
            ui.separator();
            egui::ScrollArea::horizontal()
                .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden)
                .show(ui, |ui| self.tab_bar(ui, actions));
        });
    }

    fn tab_bar(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        ui.spacing_mut().item_spacing.x = 0.0;
        for file in self.tabs.iter().filter_map(|tab| self.workspace.file(tab.file)) {
            let is_current = self.current == Some(file.id);
            let label = if file.is_dirty() || file.recovered.is_some() {
                format!("{} •", file.name())
            } else {
                file.name()
            };
            let response =
                ui.selectable_label(is_current, label).on_hover_text(file.path.to_string_lossy());
            let shown = ui.scope_id().with("current tab");
            if is_current
                && ui.data_mut(|data| data.get_temp_mut_or(shown, None).replace(file.id))
                    != Some(file.id)
            {
                response.scroll_to_me(None);
            }
            if ui.button("×").accessible_name(format!("Close {}", file.name())).clicked()
                || response.middle_clicked()
            {
                actions.push(FileAction::Close(file.id).into());
            } else if response.clicked() {
                actions.push(FileAction::Show(file.id).into());
            }
            ui.add_space(8.0);
        }
    }
}

impl Notice {
    /// Says whether it was dismissed.
    fn show(&self, ui: &mut Ui) -> bool {
        let color = if self.is_error { Palette::of(ui).error } else { Palette::of(ui).dim };
        let line = |ui: &mut Ui| {
            let is_dismissed = ui.small_button("×").accessible_name("Dismiss").clicked();
            ui.vertical(|ui| {
                ui.add(egui::Label::new(RichText::new(&self.text).color(color)).wrap())
            });
            is_dismissed
        };
        ui.allocate_ui_with_layout(
            egui::vec2(ui.available_width(), 18.0),
            Layout::right_to_left(Align::Min),
            line,
        )
        .inner
    }
}

/// Gives the panels the chart's colours, without touching the host's style.
fn style(ui: &mut Ui) {
    let palette = Palette::of(ui);
    let visuals = ui.visuals_mut();
    (visuals.panel_fill, visuals.extreme_bg_color) = (palette.panel, palette.field);
    visuals.window_fill = palette.card;
    // A blinking cursor would have an idle editor repaint.
    visuals.text_cursor.blink = false;
    visuals.selection.bg_fill = palette.panel.lerp_to_gamma(palette.selected, 0.35);
    visuals.selection.stroke.color = palette.text;
    let widgets = &mut visuals.widgets;
    (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) =
        (palette.text, palette.text);
    (widgets.inactive.weak_bg_fill, widgets.inactive.bg_fill) = (palette.title, palette.title);
    widgets.noninteractive.bg_stroke.color = palette.panel.lerp_to_gamma(palette.border, 0.6);
    ui.spacing_mut().item_spacing.y = 4.0;
    ui.style_mut().interaction.selectable_labels = false;
}
