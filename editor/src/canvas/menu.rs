//! The context menu.

use super::Canvas;
use crate::action::Action;
use crate::chart::{COLORS, NodeKind, Palette};
use crate::command::{self, Command};
use crate::document::{Edit, pointer};
use egui::{Ui, Vec2};

impl Canvas<'_> {
    pub(super) fn context_menu(&mut self, ui: &mut Ui) {
        use Command::*;
        let view = &*self.view;
        let node = view.current_node();
        let groups: &[&[Command]] = match view.selection.first() {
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
        command::menu(ui, groups, self.actions);
        let boxes: Vec<String> = view
            .selected_nodes()
            .into_iter()
            .filter(|node| *node > 0)
            .map(|node| view.chart.nodes[node].pointer.clone())
            .collect();
        if !boxes.is_empty() {
            ui.separator();
            self.actions.extend(color_picker(ui, &boxes));
        }
    }
}

/// A row of colours to give these boxes.
pub(crate) fn color_picker(ui: &mut Ui, boxes: &[String]) -> Option<Action> {
    let choices = COLORS
        .iter()
        .map(|(name, color)| (Some(*name), *color))
        .chain([(None, Palette::of(ui).title)]);
    let mut picked = None;
    ui.horizontal(|ui| {
        ui.spacing_mut().interact_size = Vec2::splat(16.0);
        for (name, color) in choices {
            let label = name.unwrap_or("no colour");
            if ui
                .add(
                    egui::Button::new(())
                        .fill(color)
                        .min_size(Vec2::splat(16.0))
                        .corner_radius(8.0),
                )
                .accessible_name(label)
                .on_hover_text(label)
                .clicked()
            {
                picked = Some(Edit::Style(boxes.to_vec(), "color", name.map(Into::into)).into());
            }
        }
    });
    picked
}
