//! What each command does.

use super::actions::Editing;
use super::{Editor, EditorEvent};
use crate::Trigger;
use crate::action::{Action, FileAction, GameAction, Link};
use crate::chart::{NodeKind, snap};
use crate::command::Command;
use crate::document::pointer::{self, child, get, items, split};
use crate::document::{Edit, Subject, copy, mentions};
use crate::panels::{Page, Picker};
use crate::running::{Move, Trial};
use crate::view::View;
use crate::workspace::links;
use egui::{Pos2, Theme, ViewportCommand};
use serde_json::{Value, json};

const SELECT_A_STATE: &str = "Select a state first.";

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
                let text = botchart::json::format(&self.copy_selection()?);
                self.ctx.copy_text(text);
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

    /// The selected states with the libraries that they need, fit to be pasted in a file of any folder.
    fn copy_selection(&mut self) -> Result<Value, String> {
        let Editing { file, document, tab } = self.open_file()?;
        let mut copied = copy(document, &tab.view.selection)?;
        let libraries = tab.reviewer.review.vocabulary.libraries_of(&mentions(&copied));
        if !libraries.is_empty() {
            copied["use"] = libraries.iter().map(|library| library.to_string_lossy()).collect();
        }
        links::make_absolute(&mut copied, &file.path);
        Ok(copied)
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

/// The actions of a command that works on what is selected. `spot` is where the mouse is.
fn on_selection(
    command: Command,
    document: &Value,
    view: &mut View,
    spot: Option<Pos2>,
) -> Result<Vec<Action>, String> {
    use Command::*;
    let (chart, outline, node) = (&view.chart, &view.outline, view.current_node());
    let first = view.selection.first().cloned().unwrap_or_else(|| chart.nodes[0].pointer.clone());
    let boxed = chart.nodes[node].pointer.clone();
    let state = outline.at(&boxed).filter(|_| !boxed.is_empty()).ok_or(SELECT_A_STATE);
    let inner = state.and_then(|state| if state > 0 { Ok(state) } else { Err(SELECT_A_STATE) });
    let nodes = view.selected_nodes();
    let boxes: Vec<String> = nodes.iter().map(|node| chart.nodes[*node].pointer.clone()).collect();
    let keep_places = Edit::Place(
        chart.nodes[node].parent.map(|parent| chart.places_in(parent)).unwrap_or_default(),
    );
    let action = match command {
        Delete if view.selection.iter().all(|pointer| *pointer == chart.nodes[0].pointer) => {
            return Err("Select what to delete first.".to_owned());
        }
        Delete => {
            let holder = if chart.node_at(&first).is_some() {
                chart.nodes[node].parent
            } else {
                chart.locate(&first).map(|_| node)
            };
            let holder = holder
                .filter(|_| view.selection.len() == 1)
                .map(|holder| Edit::Select(chart.nodes[holder].pointer.clone()));
            Action::Edit([Edit::Delete(view.selection.clone())].into_iter().chain(holder).collect())
        }
        Duplicate if outline.at(&first).is_some() => {
            let parent = split(split(&outline.states[inner?].pointer).0).0.to_owned();
            Action::Edit(vec![
                keep_places,
                Edit::Paste { copy: copy(document, &boxes)?, parent, at: None },
            ])
        }
        Duplicate | Raise | Lower => in_list(command, document, &first)?,
        SelectAll => {
            let frame = &chart.nodes
                [chart.lineage(node).find(|node| chart.nodes[*node].is_open()).unwrap_or(0)];
            view.select(
                frame.children.iter().map(|child| chart.nodes[*child].pointer.clone()).collect(),
            );
            return Ok(Vec::new());
        }
        AddState => {
            let is_frame = chart.is_layer(node) && chart.nodes[node].is_open();
            Action::AddState {
                parent: chart.nodes[node].parent.filter(|_| !is_frame).unwrap_or(node),
                at: None,
                link: None,
            }
        }
        AddChild => Action::AddState {
            parent: state.map(|_| node)?,
            at: spot.filter(|spot| chart.frame_at(*spot) == Some(node)),
            link: None,
        },
        AddNote => {
            let below = egui::pos2(0.0, chart.bounds().height());
            let at = snap(
                spot.map_or(below, |spot| spot - chart.nodes[0].content_origin().to_vec2())
                    .max(Pos2::ZERO),
            );
            let text = format!(
                "{}/{}/text",
                crate::document::layout::NOTES,
                items(&document["layout"]["notes"]).len()
            );
            return Ok(vec![
                Action::Edit(vec![Edit::Place(chart.places_in(0)), Edit::AddNote(at)]),
                Action::Reveal(None, text),
            ]);
        }
        Connect => {
            let mut targets: Vec<usize> = (1..outline.states.len()).collect();
            targets.sort_by_key(|target| {
                (
                    outline.states[*target].parent != outline.states[state.unwrap_or(0)].parent,
                    Ok(*target) == state,
                )
            });
            let link = |target: &str| Action::Link(Link::From(boxed.clone()), target.to_owned());
            Action::Pick(
                state.map(|_| {
                    super::search::states("Add a transition to", outline, targets, link)
                })?,
            )
        }
        AddReaction => {
            let list = state.map(|_| child(&boxed, "transitions"))?;
            let event = format!("{list}/{}/on", items(get(document, &list)).len());
            return Ok(vec![
                Edit::Insert(list, usize::MAX, json!({})).into(),
                Action::Reveal(None, event),
            ]);
        }
        Rename
            if outline.at(&first).is_some_and(|state| state > 0)
                && chart.node_at(&first).is_some() =>
        {
            view.renaming = Some((first, outline.states[inner?].name.clone()));
            view.should_reveal = true;
            return Ok(Vec::new());
        }
        Rename | Inspect => Action::Reveal(
            None,
            match Subject::around(outline, &first).0 {
                Subject::File => "/name".to_owned(),
                Subject::State => child(
                    &first,
                    if get(document, &first).get("states").is_some() { "kind" } else { "task" },
                ),
                Subject::Transition => child(&first, "when"),
                _ => first,
            },
        ),
        MakeInitial => inner.map(|_| Edit::MakeInitial(boxed))?.into(),
        MoveInto => {
            let moved: Vec<usize> =
                boxes.iter().filter_map(|pointer| outline.at(pointer)).collect();
            let parents = (0..outline.states.len())
                .filter(|parent| !outline.lineage(*parent).any(|above| moved.contains(&above)));
            let nest = |parent: &str| {
                Edit::Nest {
                    states: boxes.iter().map(|state| (state.clone(), None)).collect(),
                    parent: parent.to_owned(),
                    index: usize::MAX,
                }
                .into()
            };
            Action::Pick(
                inner.map(|_| {
                    super::search::states("Move into", outline, parents.collect(), nest)
                })?,
            )
        }
        Wrap => return Ok(vec![Action::Edit(vec![keep_places, Edit::Wrap(boxes)]), Rename.into()]),
        Extract => Action::Pick(Picker::prompt(
            "Name of the new file",
            &outline.states[inner?].name,
            move |name| Action::ExtractState(boxed.clone(), name),
        )),
        FindUses => Action::FindUses(Subject::around(outline, &first).1.to_owned()),
        Collapse => inner
            .map(|_| {
                Edit::Style(
                    boxes,
                    "collapsed",
                    (!chart.nodes[node].is_collapsed).then(|| true.into()),
                )
            })?
            .into(),
        Enter => match get(document, &boxed)
            .get(if boxed.is_empty() { "base" } else { "machine" })
            .and_then(Value::as_str)
        {
            Some(file) => Action::Descend(file.to_owned()),
            None => Action::OpenState(state?),
        },
        Tidy => {
            let is_one_leaf = nodes.len() == 1
                && chart.nodes[node].kind != NodeKind::Layers
                && chart.nodes[node].children.is_empty();
            let whole = if is_one_leaf { chart.nodes[node].parent.unwrap_or(0) } else { 0 };
            Edit::Place(chart.tidy(&if nodes.is_empty() || is_one_leaf {
                vec![whole]
            } else {
                nodes
            }))
            .into()
        }
        Breakpoint => {
            let path = outline.states[state?].path.clone();
            Action::ToggleBreakpoint(pointer::as_transition(&first).map_or_else(
                || Trigger::Enter(path.clone()),
                |(_, index)| Trigger::Transition(path.clone(), index),
            ))
        }
        _ => {
            match command {
                ZoomIn | ZoomOut => view.camera.zoom_by(
                    if command == ZoomIn { 1.25 } else { 0.8 },
                    view.camera.screen.center(),
                ),
                _ => view.camera.fit(),
            }
            return Ok(Vec::new());
        }
    };
    Ok(vec![action])
}

/// Repeats or moves an item of a list: a transition, a step, a tree's node or a state.
fn in_list(command: Command, document: &Value, item: &str) -> Result<Action, String> {
    let (list, key) = split(item);
    let index: usize = key
        .parse()
        .ok()
        .filter(|_| get(document, list).is_array())
        .ok_or("Select a transition, a step or a state first.")?;
    Ok(match command {
        Command::Raise => Edit::Reorder(item.to_owned(), index.saturating_sub(1)).into(),
        Command::Lower => Edit::Reorder(item.to_owned(), index + 1).into(),
        _ => Action::Edit(vec![
            Edit::Insert(list.to_owned(), index + 1, get(document, item).clone()),
            Edit::Select(child(list, index + 1)),
        ]),
    })
}
