//! What each command does.

use super::actions::Editing;
use super::selection::on_selection;
use super::{Editor, EditorEvent};
use crate::action::{Action, FileAction, GameAction};
use crate::command::Command;
use crate::document::Edit;
use crate::document::pointer::{child, get, items};
use crate::panels::Page;
use crate::project::paste;
use crate::running::{Move, Trial};
use egui::{Theme, ViewportCommand};

impl Editor {
    pub(super) fn run(&mut self, command: Command) -> Result<(), String> {
        use Command::*;
        let mut show = |page: Page| {
            (self.page, self.hides_panel, self.input.wants_panel) = (page, false, true)
        };
        match command {
            ShowInspector => show(Page::Inspector),
            ShowData => show(Page::Data),
            ShowRun => show(Page::Run),
            ShowProblems => show(Page::Problems),
            New | Open | OpenFolder | Save | SaveAs | SaveAll | Export | Close => {
                self.file_command(command)?
            }
            NextTab | PreviousTab => {
                let (index, count) = (
                    self.tabs.iter().position(|tab| Some(tab.file) == self.current).unwrap_or(0),
                    self.tabs.len().max(1),
                );
                self.current = self
                    .tabs
                    .get((index + if command == NextTab { 1 } else { count - 1 }) % count)
                    .map(|tab| tab.file);
            }
            Palette => self.picker = Some(self.palette()),
            Search => self.picker = Some(self.search()),
            ToggleFiles => self.shows_files = Some(!self.input.has_files),
            TogglePanel => self.hides_panel = !self.hides_panel,
            ToggleTheme => self.ctx.set_theme(if self.ctx.theme() == Theme::Dark {
                Theme::Light
            } else {
                Theme::Dark
            }),
            ToggleHeat => self.shows_heat = !self.shows_heat,
            Undo | Redo => self.undo(command == Redo)?,
            Paste => self.ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            Try => self.toggle_trial()?,
            Step if self.attachment.is_some()
                && self.tab().is_none_or(|tab| tab.trial.is_none()) =>
            {
                self.game_action(GameAction::Step)?
            }
            Step => self.try_action(Action::Trial(Move::Tick(1)))?,
            Attach => self.picker = Some(super::game::attach_prompt()),
            Detach => self.game_action(GameAction::Detach)?,
            Pause => self.game_action(GameAction::Pause)?,
            Push => self.game_action(GameAction::Push)?,
            Cut | Copy => {
                let Editing { file, tab, .. } = self.open_file()?;
                let (path, selection) = (file.path.clone(), tab.view.selection.clone());
                let copy = paste::copy(&self.workspace.snapshot(), &path, &selection)?;
                self.ctx.copy_text(botchart::format::to_text(&copy));
                if command == Cut {
                    self.run(Delete)?;
                }
            }
            FindBots => {
                let Editing { file, tab, .. } = self.open_file()?;
                let pointer = &tab.view.chart.nodes[tab.view.current_node()].pointer;
                let state = tab
                    .overlay
                    .as_ref()
                    .and_then(|overlay| overlay.state_at(pointer))
                    .ok_or("No running bot has this state.")?;
                let (file, state) = (file.path.clone(), state.path.clone());
                match &mut self.attachment {
                    Some(game) => game.list_bots(Some(&state)),
                    None => self.events.push(EditorEvent::FindBots { file, state }),
                }
            }
            AddLayer => self.add_layer()?,
            Leave => self.leave()?,
            _ => {
                let spot = self.spot;
                let Editing { document, tab, .. } = self.open_file()?;
                for action in on_selection(command, document, &mut tab.view, spot)? {
                    self.try_action(action)?;
                }
            }
        }
        Ok(())
    }

    fn toggle_trial(&mut self) -> Result<(), String> {
        let tab = self.open_file()?.tab;
        if tab.trial.take().is_none() {
            tab.trial = Some(Trial::new(
                tab.reviewer
                    .review
                    .checked
                    .machine
                    .as_ref()
                    .ok_or("Only a machine without errors can be tried.")?,
            ));
            (self.page, self.hides_panel) = (Page::Run, false);
        }
        Ok(())
    }

    /// A state that has no layers yet gets them, and what it held becomes the first.
    fn add_layer(&mut self) -> Result<(), String> {
        let Editing { document, tab, .. } = self.open_file()?;
        let (chart, node) = (&tab.view.chart, tab.view.current_node());
        let owner = if chart.is_layer(node) { chart.nodes[node].parent.unwrap_or(0) } else { node };
        let parent = chart.nodes[owner].pointer.clone();
        let (state, first) = (get(document, &parent), format!("{parent}/states/0"));
        let mut edits = vec![Edit::Place(chart.places_in(owner))];
        let mut count = items(&state["states"]).len();
        if state["kind"] != "parallel" && count > 0 {
            let held = ["initial", "initial_do", "choose", "margin"]
                .into_iter()
                .filter(|key| state.get(key).is_some());
            edits.extend(held.clone().map(|key| Edit::Remove(child(&parent, key))));
            edits.push(Edit::Wrap(
                (0..count).map(|index| format!("{parent}/states/{index}")).collect(),
            ));
            edits.extend(held.map(|key| Edit::Set(child(&first, key), state[key].clone())));
            count = 1;
        }
        edits.extend([
            Edit::Set(child(&parent, "kind"), "parallel".into()),
            Edit::AddState { parent: parent.clone(), at: None },
        ]);
        self.edit(&edits, None)?;
        self.start_renaming(&format!("{parent}/states/{count}"))
    }

    fn leave(&mut self) -> Result<(), String> {
        let tab = self.open_file()?.tab;
        let action = match (tab.view.outline.states[tab.view.top_state()].parent, tab.opened_from) {
            (Some(parent), _) => Action::OpenState(parent),
            (None, Some(file)) => FileAction::Show(file).into(),
            (None, None) => return Ok(()),
        };
        self.try_action(action)
    }
}
