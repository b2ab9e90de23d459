//! The open file: its banners, its side panel, its breadcrumb and its canvas.

use super::{Editor, Tab};
use crate::action::{Action, FileAction};
use crate::canvas::Canvas;
use crate::chart::Palette;
use crate::command::{self, Command};
use crate::document::pointer::{as_transition, get};
use crate::panels::{self, Form, Page, Running};
use crate::workspace::{File, Workspace};
use botchart::Problems;
use egui::{Align, CentralPanel, Id, Layout, Panel, RichText, Sense, Ui};

/// How many lines of a text that is not JSON are shown on each side of the fault.
const CONTEXT_LINES: usize = 4;

impl Editor {
    pub(super) fn page(&mut self, ui: &mut Ui, canvas: Id, actions: &mut Vec<Action>) {
        let file = self.current.and_then(|id| self.workspace.file(id));
        if let Some(file) = file {
            banners(ui, file, actions);
        }
        let is_machine = file.and_then(File::document).is_some_and(is_machine);
        self.input.has_chart = is_machine;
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
                    .show(ui, |ui| self.side_panel(ui, actions));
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
                    show_fault(ui, fault, disk_text.as_deref().unwrap_or_default())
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

    fn side_panel(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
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
            review,
            listing: &self.workspace.listing,
            selection,
            revealed: &mut view.revealed,
            focus,
            actions,
        };
        let selected = selection.first().map_or("", String::as_str);
        if matches!(self.page, Page::Inspector | Page::Run) {
            running.why(ui, selected);
            running.occupants(ui, selected);
        }
        egui::ScrollArea::vertical().id_salt(self.page as u8).auto_shrink(false).show(ui, |ui| {
            ui.set_max_width((ui.available_width() - 6.0).min(560.0));
            match self.page {
                Page::Inspector => form.inspector(ui),
                Page::Data => form.data(ui),
                Page::Run => running.page(ui),
                Page::Problems => form.problem_list(ui, imported),
            }
            if let Some(state) = outline
                .at(selected)
                .filter(|state| *state > 0 && self.page == Page::Inspector && self.live.is_some())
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
    botchart::json::is_machine_file(document) || is_unfinished || has_states
}

fn banners(ui: &mut Ui, file: &File, actions: &mut Vec<Action>) {
    let mut banner = |text: String, choices: [(&str, FileAction); 2]| {
        let fill = Palette::of(ui).panel.lerp_to_gamma(Palette::of(ui).warning, 0.25);
        Panel::top(choices[0].0).frame(egui::Frame::new().fill(fill).inner_margin(6)).show(
            ui,
            |ui| {
                ui.horizontal_wrapped(|ui| {
                    ui.label(text);
                    actions.extend(
                        choices
                            .into_iter()
                            .filter(|(label, _)| ui.button(*label).clicked())
                            .map(|(_, action)| action.into()),
                    );
                });
            },
        );
    };
    if file.has_conflict {
        let choices = [
            ("Keep my edits", FileAction::Settle(file.id, true)),
            ("Take the other version", FileAction::Settle(file.id, false)),
        ];
        banner(format!("Another program has changed {}.", file.name()), choices);
    }
    if file.recovered.is_some() && file.fault.is_none() {
        let choices = [
            ("Restore them", FileAction::Recover(file.id, true)),
            ("Discard them", FileAction::Recover(file.id, false)),
        ];
        banner(format!("The editor ended with unsaved edits to {}.", file.name()), choices);
    }
}

fn breadcrumb(
    ui: &mut Ui,
    tabs: &[Tab],
    index: usize,
    workspace: &Workspace,
    actions: &mut Vec<Action>,
) {
    let (tab, view) = (&tabs[index], &tabs[index].view);
    let hosts = std::iter::successors(tab.opened_from, |id| {
        tabs.iter().find(|tab| tab.file == *id)?.opened_from
    })
    .take(tabs.len() - 1);
    let stem = |id| {
        workspace
            .file(id)
            .and_then(|file| file.path.file_stem())
            .unwrap_or_default()
            .display()
            .to_string()
    };
    let states = view.outline.lineage(view.top_state()).map(|state| {
        (
            if state == 0 { stem(tab.file) } else { view.outline.states[state].name.clone() },
            Action::OpenState(state),
        )
    });
    let crumbs: Vec<(String, Action)> =
        states.chain(hosts.map(|id| (stem(id), FileAction::Show(id).into()))).collect();
    ui.allocate_ui_with_layout(
        egui::vec2(ui.available_width(), 22.0),
        Layout::right_to_left(Align::Center),
        |ui| {
            let trial = if tab.trial.is_some() { "Stop trying" } else { "Try" };
            let tools = [
                (trial, Command::Try),
                ("Fit", Command::Fit),
                ("Tidy", Command::Tidy),
                ("+ Layer", Command::AddLayer),
                ("+ State", Command::AddState),
            ];
            tools
                .into_iter()
                .for_each(|(text, command)| command::button(ui, text, command, actions));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                for (place, (name, action)) in crumbs.into_iter().rev().enumerate() {
                    if place > 0 {
                        ui.label("›");
                    }
                    if ui
                        .add(egui::Button::new(&name).frame_when_inactive(false).truncate())
                        .accessible_name(format!("Back to {name}"))
                        .clicked()
                    {
                        actions.push(action);
                    }
                }
            });
        },
    );
}

/// Text that is not JSON: the cause, and the lines around it.
fn show_fault(ui: &mut Ui, fault: &Problems, text: &str) {
    let palette = Palette::of(ui);
    for problem in fault.iter().take(3) {
        ui.add(egui::Label::new(RichText::new(problem.to_string()).color(palette.error)).wrap());
        let lines = text.lines().zip(1_usize..).filter(|(_, number)| {
            problem.line > 0 && number.abs_diff(problem.line as usize) <= CONTEXT_LINES
        });
        for (line, number) in lines {
            let (is_at_fault, skipped) =
                (number == problem.line as usize, (problem.column as usize).saturating_sub(60));
            let line: String = line.chars().skip(skipped).take(120).collect();
            ui.add(
                egui::Label::new(
                    RichText::new(format!("{number:>5}  {line}"))
                        .monospace()
                        .color(if is_at_fault { palette.text } else { palette.dim }),
                )
                .truncate(),
            );
            if is_at_fault {
                ui.label(
                    RichText::new(format!(
                        "{:>width$}",
                        "^",
                        width = 7 + problem.column as usize - skipped
                    ))
                    .monospace()
                    .color(palette.error),
                );
            }
        }
    }
    ui.add_space(8.0);
    ui.label(
        "Mend it in a text editor, and it opens here. Until then this editor does not write to it.",
    );
}
