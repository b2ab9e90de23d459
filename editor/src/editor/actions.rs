//! Carries out actions.

use super::{Editor, Notice, Tab};
use crate::action::{Action, Link};
use crate::chart::{NodeKind, plain, snap};
use crate::document::pointer::{child, get, items, split};
use crate::document::{Edit, Subject};
use crate::panels::Page;
use crate::project::{extract, moves, paste, rename};
use crate::workspace::{File, normalize};
use egui::{Pos2, Vec2};
use serde_json::Value;
use std::path::PathBuf;

const NOTHING_OPEN: &str = "Open a machine first.";

/// The file that is being edited.
pub(super) struct Editing<'a> {
    pub file: &'a File,
    pub document: &'a Value,
    pub tab: &'a mut Tab,
}

impl Editor {
    /// Carries out an action, and shows why if it cannot be done.
    pub(crate) fn perform(&mut self, action: Action) {
        let opens_field = action.opens_field();
        if let Err(text) = self.try_action(action) {
            if opens_field {
                self.hold_keys();
            }
            self.notice = Some(Notice { text, is_error: true });
        }
    }

    pub(super) fn open_file(&mut self) -> Result<Editing<'_>, String> {
        let tab =
            self.tabs.iter_mut().find(|tab| Some(tab.file) == self.current).ok_or(NOTHING_OPEN)?;
        let file = self.workspace.file(tab.file).ok_or(NOTHING_OPEN)?;
        let document =
            file.document().ok_or("This file cannot be edited until its text is mended.")?;
        tab.view.update(file, &self.workspace);
        Ok(Editing { file, document, tab })
    }

    pub(super) fn try_action(&mut self, action: Action) -> Result<(), String> {
        match action {
            Action::Edit(edits) => self.edit(&edits, None)?,
            Action::Adjust(id, edit) => self.edit(&[edit], Some(id.value()))?,
            Action::Run(command) => self.run(command)?,
            Action::AddState { parent, at, link } => self.add_state(parent, at, link)?,
            Action::Link(link, target) => self.link(&link, target)?,
            Action::Reveal(file, pointer) => self.reveal(file, &pointer)?,
            Action::Selected if matches!(self.page, Page::Data | Page::Problems) => {
                self.page = Page::Inspector
            }
            Action::Selected => {}
            Action::OpenState(state) => self.open_file()?.tab.view.open_state(state),
            Action::Open(path) => self.open_path(&normalize(&path))?,
            Action::Descend(name) => self.descend(&name)?,
            Action::File(action) => self.file_action(action)?,
            Action::Game(action) => self.game_action(action)?,
            Action::Rename(pointer, name) => {
                self.rename(&pointer, &name).inspect_err(|_| self.reopen_name(pointer, name))?
            }
            Action::FindUses(pointer) => self.find_uses(&pointer)?,
            Action::ExtractCondition(pointer, name) => {
                let Editing { document, tab, .. } = self.open_file()?;
                let edits = extract::condition(document, &tab.view.lookup, &pointer, &name)?;
                self.edit(&edits, None)?;
            }
            Action::ExtractState(pointer, name) => self.extract_state(&pointer, &name)?,
            Action::Paste(text) => self.paste(&text)?,
            Action::Duplicate(states, parent) => {
                let path = self.open_file()?.file.path.clone();
                let copy = paste::copy(&self.workspace.snapshot(), &path, &states)?;
                self.paste_into(parent, copy, None)?
            }
            Action::Pick(picker) => self.picker = Some(picker),
            Action::Trial(next) => {
                self.open_file()?.tab.trial.as_mut().ok_or("Start a trial first.")?.make(next)
            }
            Action::ToggleBreakpoint(trigger) => self.toggle_breakpoint(trigger)?,
            Action::RemoveBreakpoint(index) => {
                self.change_breakpoints(|list| drop(list.remove(index)))
            }
            Action::SetAnyBot(index, any_bot) => {
                self.change_breakpoints(|list| list[index].any_bot = any_bot)
            }
        }
        Ok(())
    }

    /// `at` is a place on the chart.
    pub(super) fn add_state(
        &mut self,
        parent: usize,
        at: Option<Pos2>,
        link: Option<Link>,
    ) -> Result<(), String> {
        let Editing { document, tab, .. } = self.open_file()?;
        let (view, frame) = (&mut tab.view, parent);
        let (mut places, frame) = (view.chart.places_in(frame), &view.chart.nodes[frame]);
        let mut at = at
            .filter(|_| frame.is_open() && frame.kind != NodeKind::Layers)
            .map(|at| snap(at - frame.content_origin().to_vec2()));
        if let Some(at) = &mut at {
            // A state beyond the outermost frame's left or top makes it grow that way.
            let overflow = if parent == 0 { at.to_vec2().min(Vec2::ZERO) } else { Vec2::ZERO };
            places.iter_mut().for_each(|(_, place)| *place -= overflow);
            *at = at.max(Pos2::ZERO);
            view.camera.pan(overflow * view.camera.zoom());
        }
        let parent = frame.pointer.clone();
        let new = format!("{parent}/states/{}", items(&get(document, &parent)["states"]).len());
        let mut edits = vec![
            Edit::Place(places),
            Edit::Style(vec![parent.clone()], "collapsed", None),
            Edit::AddState { parent, at },
        ];
        edits.extend(
            link.iter().flat_map(|link| [link.edit(new.clone()), Edit::Select(new.clone())]),
        );
        self.edit(&edits, None)?;
        self.start_renaming(&new)?;
        let Editing { document, tab, .. } = self.open_file()?;
        if let Some(Link::From(source)) = link {
            let last = items(&get(document, &source)["transitions"]).len() - 1;
            tab.view.after_renaming = Some(format!("{source}/transitions/{last}/when"));
        }
        Ok(())
    }

    pub(super) fn start_renaming(&mut self, state: &str) -> Result<(), String> {
        let Editing { document, tab, .. } = self.open_file()?;
        tab.view.renaming = Some((state.to_owned(), plain(&get(document, state)["name"])));
        (tab.view.should_reveal, tab.view.after_renaming) = (true, None);
        Ok(())
    }

    /// A new transition's guard is what the designer wants to type next.
    fn link(&mut self, link: &Link, target: String) -> Result<(), String> {
        self.edit(&[link.edit(target)], None)?;
        match (link, self.open_file()?.tab.view.selection.first().cloned()) {
            (Link::From(_), Some(transition)) => self.reveal(None, &child(&transition, "when")),
            _ => Ok(()),
        }
    }

    /// Selects what holds a pointer, brings it into sight, and puts the keyboard in its field.
    pub(super) fn reveal(&mut self, file: Option<PathBuf>, pointer: &str) -> Result<(), String> {
        if let Some(file) = file {
            self.open_path(&file)?;
        }
        let shown = |view: &crate::view::View, state: usize| {
            view.chart.node_at(&view.outline.states[state].pointer).is_some()
        };
        let view = &mut self.open_file()?.tab.view;
        if let Some(state) = view.outline.around(pointer).filter(|state| !shown(view, *state)) {
            // It is outside the opened state, or inside a collapsed one.
            view.open_state(0);
            let view = &mut self.open_file()?.tab.view;
            if !shown(view, state) {
                view.open_state(view.outline.states[state].parent.unwrap_or(0));
            }
        }
        let view = &mut self.open_file()?.tab.view;
        let (subject, owner) = Subject::around(&view.outline, pointer);
        let owner = owner.to_owned();
        let is_box = subject == Subject::State && owner == pointer;
        view.select(Some(owner).filter(|owner| !owner.is_empty()).into_iter().collect());
        view.focus = (!is_box).then(|| pointer.to_owned());
        view.should_reveal = true;
        (self.page, self.hides_panel) = (
            if matches!(subject, Subject::Declaration(_)) { Page::Data } else { Page::Inspector },
            false,
        );
        self.input.is_active = true;
        Ok(())
    }

    fn rename(&mut self, at: &str, name: &str) -> Result<(), String> {
        let Editing { file, document, tab } = self.open_file()?;
        let (path, container) = (file.path.clone(), split(at).0);
        let (is_state, is_key) =
            (tab.view.outline.at(at).is_some(), get(document, container).is_object());
        if is_state && get(document, at)["name"] == name {
            return Ok(());
        }
        if split(container).1 == "inputs" && !container.starts_with("/events") {
            return self.edit(&[Edit::RenameKey(at.to_owned(), name.to_owned())], None);
        }
        let old = get(document, at).get("name").filter(|_| is_state).cloned();
        let old = old
            .unwrap_or_else(|| if is_key { split(at).1.into() } else { get(document, at).clone() });
        let was_saved = file.disk_text.as_ref().is_some_and(|text| text.contains(&old.to_string()));
        let (selection, files) = (tab.view.selection.clone(), self.workspace.snapshot());
        let neighbours = self.workspace.neighbours(&path);
        let mut rewritten = match is_state {
            true => moves::rename_state(files, &neighbours, (&path, at), name)?,
            false => rename::declaration(files, &neighbours, &path, at, name)?,
        };
        // No closed file has the first name of something that was just made.
        rewritten.unsearched.retain(|_| was_saved);
        self.commit(rewritten, None, None)?;
        if is_key && !is_state {
            let view = &mut self.open_file()?.tab.view;
            view.selection = selection;
            view.follow_rename(at, &child(container, name));
        }
        Ok(())
    }

    fn extract_state(&mut self, state: &str, name: &str) -> Result<(), String> {
        let host = self.open_file()?.file.path.clone();
        let path =
            normalize(&host.with_file_name(format!("{}.json", name.trim_end_matches(".json"))));
        let documents = extract::state(self.workspace.snapshot(), &host, state, &path)?;
        self.workspace.create(&path, documents[&path].clone())?;
        // The new file takes part in the step, so that it is saved with its host.
        self.commit(documents.into(), Some(vec![state.to_owned()]), None)
    }

    fn paste(&mut self, text: &str) -> Result<(), String> {
        let copy = botchart::json::Document::parse("clipboard", text)
            .map_err(|_| "The clipboard holds no states.")?
            .into_value();
        let spot = self.spot;
        let view = &self.open_file()?.tab.view;
        let pointed = spot.and_then(|spot| view.chart.frame_at(spot)).filter(|_| {
            view.selection.len() != 1 || view.chart.nodes[view.current_node()].is_open()
        });
        let selected = view
            .chart
            .lineage(view.current_node())
            .find(|node| view.chart.nodes[*node].is_open())
            .unwrap_or(0);
        let parent = pointed.unwrap_or(selected);
        let frame = &view.chart.nodes[parent];
        let at = spot
            .filter(|spot| view.chart.frame_at(*spot) == Some(parent))
            .map(|spot| snap(spot - frame.content_origin().to_vec2()).max(Pos2::ZERO));
        let parent = frame.pointer.clone();
        self.paste_into(parent, copy, at)
    }

    fn paste_into(&mut self, parent: String, copy: Value, at: Option<Pos2>) -> Result<(), String> {
        let Editing { file, tab, .. } = self.open_file()?;
        let (path, chart) = (file.path.clone(), &tab.view.chart);
        let places = chart.node_at(&parent).map(|node| chart.places_in(node)).unwrap_or_default();
        let paste::Fitted { copy, mut edits, remarks } =
            paste::fit(&self.workspace.snapshot(), &path, &parent, copy)?;
        edits.extend([Edit::Place(places), Edit::Paste { copy, parent, at }]);
        self.edit(&edits, None)?;
        if !remarks.is_empty() {
            self.notify(remarks.join(" "));
        }
        Ok(())
    }
}
