//! The context menu.

use super::View;
use crate::chart::NodeKind;
use crate::commands::{Action, Command, command};
use crate::document::pointer;
use crate::widgets::color_picker;
use botchart::outline::Pointer;
use egui::Ui;

pub(super) fn context_menu(ui: &mut Ui, view: &View, actions: &mut Vec<Action>) {
    use Command::*;
    let node = view.current_node();
    let groups: &[&[Command]] = match view.selection.first() {
        Some(first) if pointer::is_borrowed(first) => &[&[Enter, Collapse], &[FindBots]],
        Some(first) if pointer::as_transition(first).is_some() => {
            &[&[Inspect, Raise, Lower], &[Duplicate, Delete], &[Breakpoint]]
        }
        Some(first) if view.chart.node_at(first).is_none() => {
            &[&[Inspect, Raise, Lower], &[Duplicate, Delete]]
        }
        _ if node == 0 => {
            &[&[AddChild, AddLayer, AddNote, Paste], &[Connect, AddReaction], &[Tidy, Fit]]
        }
        _ if matches!(view.chart.nodes[node].kind, NodeKind::Note | NodeKind::Extra) => {
            &[&[Inspect, Delete]]
        }
        _ => &[
            &[Rename, Connect, AddReaction, AddChild, AddLayer, MakeInitial],
            &[Cut, Copy, Paste, Duplicate, Delete],
            &[Wrap, MoveInto, Extract, Collapse, Enter, Tidy],
            &[FindUses, FindBots, Breakpoint],
        ],
    };
    command::menu(ui, groups, actions);
    let nodes = view
        .selected_nodes()
        .into_iter()
        .filter(|node| *node > 0 && !pointer::is_borrowed(&view.chart.nodes[*node].pointer));
    let boxes: Vec<Pointer> = nodes.map(|node| view.chart.nodes[node].pointer.clone()).collect();
    if !boxes.is_empty() {
        ui.separator();
        actions.extend(color_picker(ui, &boxes).map(Action::from));
    }
}
