//! The open file: its side panel and its canvas.

use super::breadcrumb::breadcrumb;
use super::{Editor, Tab};
use crate::action::Action;
use crate::canvas::Canvas;
use crate::chart::Palette;
use crate::document::pointer::{as_transition, get};
use crate::panels::{self, Form, Page, Running};
use crate::workspace::File;
use egui::{CentralPanel, Id, Panel, RichText, Sense, Ui};

impl Editor {
    pub(super) fn page(&mut self, ui: &mut Ui, canvas: Id, actions: &mut Vec<Action>) {
        let file = self.current.and_then(|id| self.workspace.file(id));
        if let Some(file) = file {
            panels::banners(ui, file, actions);
        }
        let is_machine = file.and_then(File::document).is_some_and(is_machine);
        self.input.has_chart = is_machine;
        let typed = self.input.draft.take();
        if is_machine {
            if !self.hides_panel {
                let is_tall = ui.available_height() > 0.9 * ui.available_width();
                let panel = if is_tall {
                    Panel::bottom("panel below").default_size(270.0)
                } else {
                    Panel::right("panel").default_size(310.0)
                };
                panel
                    .resizable(true)
                    .size_range(220.0..=700.0)
                    .show(ui, |ui| self.side_panel(ui, typed, actions));
            }
            return self.canvas(ui, canvas, actions);
        }
        CentralPanel::default_margins().show(ui, |ui| {
            // Shortcuts need somewhere to go.
            ui.interact(ui.max_rect(), canvas, Sense::focusable_noninteractive())
                .accessible_name("Editor");
            match file {
                None => panels::start_page(ui, &self.workspace, actions),
                Some(File { fault: Some(fault), disk_text, .. }) => {
                    panels::show_fault(ui, fault, disk_text.as_deref().unwrap_or_default())
                }
                Some(file) => {
                    _ = ui.label(format!(
                        "{} is not a machine, a variant or a library. Open it in a text editor.",
                        file.name()
                    ))
                }
            }
        });
    }

    fn side_panel(&mut self, ui: &mut Ui, typed: Option<(Id, String)>, actions: &mut Vec<Action>) {
        let Some(tab) = self.tabs.iter_mut().find(|tab| Some(tab.file) == self.current) else {
            return;
        };
        let Some((file, document)) =
            self.workspace.file(tab.file).and_then(|file| Some((file, file.document()?)))
        else {
            return;
        };
        let Tab { view, reviewer, trial, overlay, imported, .. } = tab;
        let (review, wants_keyboard) =
            (&reviewer.review, std::mem::take(&mut self.input.wants_panel));
        // The page that is left is shown once more, so that its field can hand in what was typed.
        let page = self.page;
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            let count = review.checked.problems.len() + imported.len();
            let worst = review
                .checked
                .problems
                .iter()
                .chain(imported.iter())
                .min_by_key(|problem| problem.severity);
            let problems = worst.map_or_else(
                || RichText::new("Problems"),
                |worst| {
                    RichText::new(format!("Problems {count}"))
                        .color(Palette::of(ui).severity(worst))
                },
            );
            for (page, title) in [
                (Page::Inspector, "Inspector".into()),
                (Page::Data, "Data".into()),
                (Page::Run, "Run".into()),
                (Page::Problems, problems),
            ] {
                let response = ui.selectable_value(&mut self.page, page, title);
                if wants_keyboard && page == Page::Problems {
                    // Tab leads from here to the page's first widget.
                    response.request_focus();
                }
            }
        });
        ui.separator();

        let mut asked = Vec::new();
        let shown =
            trial.as_ref().map(|trial| &trial.live).or(self.live.as_ref()).zip(overlay.as_ref());
        let mut running = Running {
            shown,
            trial: trial.as_ref(),
            game: self.attachment.as_ref(),
            review,
            breakpoints: &self.breakpoints,
            shows_heat: self.shows_heat,
            actions: &mut asked,
        };
        let (outline, selection, focus) = (&view.outline, &view.selection[..], view.focus.take());
        let id = ui.scope_id().with(file.id);
        let mut form = Form {
            id,
            document,
            outline,
            lookup: &view.lookup,
            typed,
            draft: &mut self.input.draft,
            review,
            listing: &self.workspace.listing.files,
            selection,
            revealed: &mut view.revealed,
            focus,
            actions,
        };
        let selected = selection.first().map_or("", String::as_str);
        if matches!(page, Page::Inspector | Page::Run) {
            running.why(ui, selected);
            running.occupants(ui, selected);
        }
        egui::ScrollArea::vertical().id_salt(page as u8).auto_shrink(false).show(ui, |ui| {
            ui.set_max_width((ui.available_width() - 6.0).min(560.0));
            match page {
                Page::Inspector => form.inspector(ui),
                Page::Data => form.data(ui),
                Page::Run => running.page(ui),
                Page::Problems => form.problem_list(ui, imported),
            }
            if let Some(state) = outline
                .at(selected)
                .filter(|state| *state > 0 && page == Page::Inspector && self.live.is_some())
            {
                running.state_breakpoints(ui, &file.path, &outline.states[state].path);
            }
        });
        actions.append(&mut asked);
    }

    fn canvas(&mut self, ui: &mut Ui, id: Id, actions: &mut Vec<Action>) {
        let Some(index) = self.tabs.iter().position(|tab| Some(tab.file) == self.current) else {
            return;
        };
        Panel::top("breadcrumb")
            .show(ui, |ui| breadcrumb(ui, &self.tabs, index, &self.workspace, actions));
        let tab = &mut self.tabs[index];
        let Some((file, document)) =
            self.workspace.file(tab.file).and_then(|file| Some((file, file.document()?)))
        else {
            return;
        };
        let mut marks = tab.marks(file, &self.breakpoints, Palette::of(ui));
        let shown = tab
            .trial
            .as_ref()
            .map(|trial| &trial.live)
            .or(self.live.as_ref())
            .zip(tab.overlay.as_ref());
        if let Some((live, overlay)) = shown {
            overlay.mark(live, &tab.view.chart, self.shows_heat && tab.trial.is_none(), &mut marks);
        }
        let describe = |pointer: &str| {
            let is_own = |at: &str| {
                at == pointer
                    || (crate::document::pointer::within(at, pointer)
                        && !at[pointer.len()..].starts_with("/states/"))
            };
            let problems = tab
                .reviewer
                .review
                .own_problems()
                .filter(|problem| is_own(&problem.pointer))
                .take(3)
                .map(|problem| problem.message.clone());
            let verdict = shown
                .filter(|_| as_transition(pointer).is_some())
                .and_then(|(live, overlay)| overlay.explain(live, pointer));
            get(document, pointer)["note"]
                .as_str()
                .map(str::to_owned)
                .into_iter()
                .chain(problems)
                .chain(verdict)
                .collect()
        };
        let canvas = Canvas {
            id,
            view: &mut tab.view,
            marks,
            actions,
            spot: &mut self.spot,
            describe: &describe,
        };
        CentralPanel::no_frame().show(ui, |ui| canvas.show(ui));
    }
}

/// A machine that lacks its root is still one, but a scenario or a package's manifest is not.
fn is_machine(document: &serde_json::Value) -> bool {
    let is_unfinished = crate::document::pointer::entries(document).all(|(key, _)| {
        ["$schema", "format", "name", "note", "use", "vars", "events", "conditions", "layout"]
            .contains(&key.as_str())
    });
    let has_states =
        crate::document::pointer::entries(document).any(|(_, value)| value.get("states").is_some());
    botchart::format::is_machine_file(document) || is_unfinished || has_states
}
