//! Edits that take several steps, or that need the chart's places.

use super::tabs::Editing;
use super::{Outbox, Tabs};
use crate::chart::{Node, NodeKind, snap};
use crate::commands::Link;
use crate::document::Edit;
use crate::error::{Error, Result};
use crate::project::{declare, extract, moves, paste, rename};
use crate::workspace::normalize;
use botchart::format::{Content, key_at};
use botchart::outline::{Pointer, child, get, item, items, key, split, word};
use egui::{Pos2, Vec2};
use serde_json::Value;

/// A variant's outermost box has a refusal of its own.
fn refuse_sealed(frame: &Node) -> Result {
    if frame.is_sealed && !frame.pointer.is_empty() { Err(Error::Borrowed) } else { Ok(()) }
}

/// `at` is a place on the chart.
pub(super) fn add_state(
    tabs: &mut Tabs,
    parent: Pointer,
    at: Option<Pos2>,
    link: Option<Link>,
    outbox: &mut Outbox,
) -> Result {
    let Editing { document, tab, .. } = tabs.editing()?;
    let view = &mut tab.view;
    let node = view.chart.node_at(&parent).ok_or(Error::Gone)?;
    refuse_sealed(&view.chart.nodes[node])?;
    let (mut places, frame) = (view.chart.places_in(node), &view.chart.nodes[node]);
    let mut at = at
        .filter(|_| frame.is_open() && frame.kind != NodeKind::Layers)
        .map(|at| snap(at - frame.content_origin().to_vec2()));
    if let Some(at) = &mut at {
        // A state beyond the outermost frame's left or top makes it grow that way.
        let overflow = if node == 0 { at.to_vec2().min(Vec2::ZERO) } else { Vec2::ZERO };
        places.iter_mut().for_each(|(_, place)| *place -= overflow);
        *at = at.max(Pos2::ZERO);
        view.camera.pan(overflow * view.camera.zoom());
    }
    let new = item(&parent, key::STATES, items(&get(document, &parent)[key::STATES]).len());
    let mut edits = vec![
        Edit::Place(places),
        Edit::Style(vec![parent.clone()], "collapsed", None),
        Edit::AddState { parent, at },
    ];
    edits.extend(link.iter().flat_map(|link| [link.edit(new.clone()), Edit::Select(new.clone())]));
    tabs.edit(&edits, None, outbox)?;
    let Editing { document, tab, .. } = tabs.editing()?;
    tab.view.start_renaming(new);
    if let Some(Link::From(source)) = link {
        let last = items(&get(document, &source)[key::TRANSITIONS]).len() - 1;
        let arrow = tab.new_arrow.insert(item(&source, key::TRANSITIONS, last));
        tab.view.after_renaming = Some(child(arrow, key::WHEN));
    }
    Ok(())
}

/// A state that has no layers yet gets them, and what it held becomes the first.
pub(super) fn add_layer(tabs: &mut Tabs, outbox: &mut Outbox) -> Result {
    let Editing { document, tab, .. } = tabs.editing()?;
    let (chart, node) = (&tab.view.chart, tab.view.current_node());
    let owner = if chart.is_layer(node) { chart.nodes[node].parent.unwrap_or(0) } else { node };
    refuse_sealed(&chart.nodes[owner])?;
    let parent = chart.nodes[owner].pointer.clone();
    let (state, list) = (get(document, &parent), child(&parent, key::STATES));
    let first = child(&list, 0);
    let mut edits = vec![Edit::Place(chart.places_in(owner))];
    let mut count = items(&state[key::STATES]).len();
    if state[key::KIND] != word::PARALLEL && count > 0 {
        let held = [key::INITIAL, key::INITIAL_DO, key::CHOOSE, key::MARGIN]
            .into_iter()
            .filter(|key| state.get(key).is_some());
        edits.extend(held.clone().map(|key| Edit::Remove(child(&parent, key))));
        edits.push(Edit::Wrap((0..count).map(|index| child(&list, index)).collect()));
        edits.extend(held.map(|key| Edit::Set(child(&first, key), state[key].clone())));
        count = 1;
    }
    edits.extend([
        Edit::Set(child(&parent, key::KIND), word::PARALLEL.into()),
        Edit::AddState { parent: parent.clone(), at: None },
    ]);
    tabs.edit(&edits, None, outbox)?;
    tabs.editing()?.tab.view.start_renaming(child(&list, count));
    Ok(())
}

pub(super) fn rename(tabs: &mut Tabs, at: &Pointer, name: &str, outbox: &mut Outbox) -> Result {
    let Editing { file, document, tab, .. } = tabs.editing()?;
    let (path, container) = (file.path.clone(), split(at).0);
    let (is_state, is_key) =
        (tab.view.outline.at(at).is_some(), get(document, container).is_object());
    if is_state && get(document, at)[key::NAME] == name {
        return Ok(());
    }
    if key_at(at).is_some_and(|(key, _)| key.names == Some(Content::Variable)) {
        let edit = Edit::RenameKey { key: at.clone(), name: name.to_owned() };
        return tabs.edit(&[edit], None, outbox);
    }
    let old = get(document, at).get(key::NAME).filter(|_| is_state).cloned();
    let old =
        old.unwrap_or_else(|| if is_key { split(at).1.into() } else { get(document, at).clone() });
    let was_saved = file.disk_text.as_ref().is_some_and(|text| text.contains(&old.to_string()));
    let (selection, files) = (tab.view.selection.clone(), tabs.workspace.snapshot());
    let neighbours = tabs.workspace.neighbours(&path);
    let mut rewritten = match is_state {
        true => moves::rename_state(files, &neighbours, (&path, at), name)?,
        false => rename::declaration(files, &neighbours, &path, at, name)?,
    };
    // No closed file has the first name of something that was just made.
    rewritten.unsearched.retain(|_| was_saved);
    tabs.commit(rewritten, None, None, outbox)?;
    if is_key && !is_state {
        let view = &mut tabs.editing()?.tab.view;
        view.selection = selection;
        view.follow_rename(at, &child(container, name));
    }
    Ok(())
}

pub(super) fn declare_variable(
    tabs: &mut Tabs,
    name: &str,
    role: Option<&str>,
    outbox: &mut Outbox,
) -> Result {
    let Editing { workspace, document, tab, .. } = tabs.editing()?;
    let (ty, edit) =
        declare::variable(&workspace.snapshot(), &tab.reviewer.review, document, (name, role));
    tabs.edit(&[edit], None, outbox)?;
    let role = role.unwrap_or("variable");
    outbox.notify(format!(
        "Declared the {ty} {role} `{name}`. Its type and default are on the Data page."
    ));
    Ok(())
}

pub(super) fn extract_state(
    tabs: &mut Tabs,
    state: &Pointer,
    name: &str,
    outbox: &mut Outbox,
) -> Result {
    let host = tabs.editing()?.file.path.clone();
    let path = normalize(&host.with_file_name(format!("{}.json", name.trim_end_matches(".json"))));
    let documents = extract::state(tabs.workspace.snapshot(), &host, state, &path)?;
    tabs.workspace.create(&path, documents[&path].clone())?;
    // The new file takes part in the step, so that it is saved with its host.
    tabs.commit(documents.into(), Some(vec![state.to_owned()]), None, outbox)
}

pub(super) fn paste(tabs: &mut Tabs, text: &str, outbox: &mut Outbox) -> Result {
    let copy =
        botchart::json::Document::parse("clipboard", text).map_err(|_| Error::NothingToPaste)?;
    let view = &tabs.editing()?.tab.view;
    let mouse = view.mouse;
    let pointed = mouse
        .and_then(|mouse| view.chart.frame_at(mouse))
        .filter(|_| view.selection.len() != 1 || view.chart.nodes[view.current_node()].is_open());
    let parent = pointed.unwrap_or(view.current_frame());
    let frame = &view.chart.nodes[parent];
    let at = mouse
        .filter(|mouse| view.chart.frame_at(*mouse) == Some(parent))
        .map(|mouse| snap(mouse - frame.content_origin().to_vec2()).max(Pos2::ZERO));
    let parent = frame.pointer.clone();
    paste_into(tabs, parent, copy.into_value(), at, outbox)
}

pub(super) fn paste_into(
    tabs: &mut Tabs,
    parent: Pointer,
    copy: Value,
    at: Option<Pos2>,
    outbox: &mut Outbox,
) -> Result {
    let Editing { file, tab, .. } = tabs.editing()?;
    let (path, chart) = (file.path.clone(), &tab.view.chart);
    chart.node_at(&parent).into_iter().try_for_each(|node| refuse_sealed(&chart.nodes[node]))?;
    let places = chart.node_at(&parent).map(|node| chart.places_in(node)).unwrap_or_default();
    let paste::Fitted { copy, mut edits, remarks } =
        paste::fit(&tabs.workspace.snapshot(), &path, &parent, copy)?;
    edits.extend([Edit::Place(places), Edit::Paste { copy, parent, at }]);
    tabs.edit(&edits, None, outbox)?;
    if !remarks.is_empty() {
        outbox.notify(remarks.join(" "));
    }
    Ok(())
}
