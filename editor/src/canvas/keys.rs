//! Moving about the chart with the keyboard.

use super::gesture::move_edits;
use crate::canvas::View;
use crate::chart::GRID;
use crate::commands::{Action, Command};
use botchart::outline::Pointer;
use egui::{Key, Modifiers, Vec2};

pub(crate) fn press(view: &mut View, key: Key, modifiers: Modifiers) -> Option<Action> {
    let (node, row) =
        view.selection.first().and_then(|pointer| view.chart.locate(pointer)).unwrap_or((0, None));
    let direction = [
        (Key::ArrowLeft, Vec2::LEFT),
        (Key::ArrowRight, Vec2::RIGHT),
        (Key::ArrowUp, Vec2::UP),
        (Key::ArrowDown, Vec2::DOWN),
    ];
    let direction =
        direction.into_iter().find(|(arrow, _)| *arrow == key).map(|(_, direction)| direction);
    let current = &view.chart.nodes[node];
    let pointer_of = |node: &usize| view.chart.nodes[*node].pointer.clone();
    let next = match (key, direction) {
        (Key::Escape, _) if view.gesture.take().is_some() => None,
        (Key::Escape, _) => row.map(|_| node).or(current.parent).as_ref().map(pointer_of),
        (Key::Enter, _) if row.is_none() && !current.children.is_empty() => {
            current.children.first().map(pointer_of)
        }
        (Key::Enter, _) => return Some(Action::Run(Command::Inspect)),
        (Key::CloseBracket, _) => next_row(view, node, row, true),
        (Key::OpenBracket, _) => next_row(view, node, row, false),
        (_, Some(direction)) if modifiers.shift => {
            let (nodes, parent) = (view.selected_nodes(), current.parent?);
            let can_move = nodes.iter().all(|it| !view.chart.nodes[*it].is_fixed);
            return (nodes.contains(&node) && can_move)
                .then(|| Action::Edit(move_edits(view, &nodes, direction * GRID, parent)));
        }
        (_, Some(direction)) if row.is_some() && direction.x == 0.0 => {
            next_row(view, node, row, direction.y > 0.0)
        }
        (Key::ArrowRight, _) if row.is_some() => view
            .chart
            .arrows
            .iter()
            .find(|arrow| (arrow.source, Some(arrow.row)) == (node, row))
            .map(|arrow| pointer_of(&arrow.target)),
        (_, Some(_)) if row.is_some() => Some(pointer_of(&node)),
        (_, Some(direction)) => neighbour(view, node, direction).as_ref().map(pointer_of),
        _ => None,
    }?;
    let kept = view.selection.iter().filter(|other| modifiers.command && **other != next).cloned();
    view.select([next.clone()].into_iter().chain(kept).collect());
    view.should_reveal = true;
    None
}

fn next_row(view: &View, node: usize, row: Option<usize>, is_forward: bool) -> Option<Pointer> {
    let rows = &view.chart.nodes[node].card.rows;
    let start = row.unwrap_or(if is_forward { rows.len().checked_sub(1)? } else { 0 });
    let mut round = (1..=rows.len()).map(|step| {
        &rows[(start + if is_forward { step } else { rows.len() - step }) % rows.len()]
    });
    round.find(|row| row.is_selectable()).map(|row| row.pointer.clone())
}

/// The nearest sibling in a direction. From the outermost box, its first child.
fn neighbour(view: &View, node: usize, direction: Vec2) -> Option<usize> {
    let nodes = &view.chart.nodes;
    let Some(parent) = nodes[node].parent else { return nodes[node].children.first().copied() };
    let cost = |other: usize| {
        let offset = nodes[other].rect.center() - nodes[node].rect.center();
        (offset.dot(direction) > 0.0)
            .then(|| (offset.dot(direction) + 2.5 * offset.dot(direction.rot90()).abs()) as u32)
    };
    nodes[parent]
        .children
        .iter()
        .filter_map(|other| Some((cost(*other)?, *other)))
        .min()
        .map(|(_, other)| other)
}
