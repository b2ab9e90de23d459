//! The commands that work on what is selected.

use crate::Trigger;
use crate::action::{Action, Link};
use crate::chart::{NodeKind, snap};
use crate::command::Command;
use crate::document::pointer::{self, child, get, items, split};
use crate::document::{Edit, Subject};
use crate::panels::Picker;
use crate::view::View;
use egui::Pos2;
use serde_json::{Value, json};

const SELECT_A_STATE: &str = "Select a state first.";

/// The actions that a command stands for. `spot` is where the mouse is.
pub(super) fn on_selection(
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
            Action::Duplicate(boxes, parent)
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
        MakeInitial if chart.is_layer(node) => {
            return Err("Layers all start together. Select a state in one.".to_owned());
        }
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
