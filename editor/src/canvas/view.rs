//! What a tab remembers besides its document: the chart, the camera and the selection.

use super::{Camera, Gesture};
use crate::chart::{Chart, Focus, Memory, Place, borrowed};
use crate::document::pointer::is_borrowed;
use crate::workspace::{File, Workspace};
use botchart::outline::{Composition, Pointer, ResolvedOutline, key, within};
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(Default)]
pub(crate) struct View {
    pub outline: ResolvedOutline,
    pub composition: Composition,
    /// Counts the changes of the document, and of what it takes from other files.
    pub generation: u64,
    pub chart: Chart,
    pub camera: Camera,
    /// Pointers of boxes and rows.
    pub selection: Vec<Pointer>,
    /// Where on the chart the mouse is, or was when it opened the context menu. New things go there.
    pub mouse: Option<egui::Pos2>,
    pub gesture: Option<Gesture>,
    /// The state whose name is being typed on the canvas, and the text so far.
    pub renaming: Option<(Pointer, String)>,
    /// The field that takes the keyboard once that name is typed.
    pub after_renaming: Option<Pointer>,
    /// Fields that the inspector shows although they are empty.
    pub revealed: HashSet<Pointer>,
    /// The field that should take the keyboard.
    pub focus: Option<Pointer>,
    /// Whether to bring the selection into sight.
    pub should_reveal: bool,
    /// Where on the chart the problems are, and whether each is an error. None until it is worked out again.
    pub problems: Option<Vec<(Place, bool)>>,
    /// The identity of the state that is opened to fill the canvas. Empty for the root.
    top: String,
    shown: Focus,
    /// Whether the chart has been on the screen. From then on its boxes stay put.
    is_seen: bool,
    memory: Memory,
    /// The revision of the document that `chart` shows.
    revision: Option<u64>,
    /// The revision of the workspace that `outline` knows.
    files_revision: u64,
}

impl View {
    /// Brings the chart up to date.
    pub(crate) fn update(&mut self, file: &File, workspace: &Workspace) {
        let Some(document) = file.document() else { return };
        let is_edited = self.revision.replace(file.revision) != Some(file.revision);
        let have_files_changed =
            std::mem::replace(&mut self.files_revision, workspace.revision) != workspace.revision;
        let uses_files = || {
            ResolvedOutline::needs_files(document, &self.outline)
                || document.get(key::USE).is_some()
        };
        if !(is_edited || have_files_changed && uses_files()) {
            return;
        }
        let (files, name) = (workspace.snapshot(), file.path.to_string_lossy());
        let outline = ResolvedOutline::new(document, &name, &files);
        let composition = Composition::new(document, &outline, &name, &files);
        if !is_edited && composition == self.composition {
            return;
        }
        (self.outline, self.composition) = (outline, composition);
        self.generation += 1;
        let top = Some(self.top_state()).filter(|top| *top > 0);
        let top =
            self.composition.states.iter().position(|state| top.is_some() && state.own == top);
        self.shown.top = top.unwrap_or(0);
        self.lay_out();
    }

    /// Before the chart is first drawn, arranges the boxes that have no stored place to suit the room.
    pub(super) fn suit(&mut self, room: egui::Vec2) {
        if !std::mem::replace(&mut self.is_seen, true)
            && let Some(aspect) = self.chart.better_aspect(room)
        {
            (self.shown.aspect, self.memory) = (Some(aspect), Memory::default());
            self.lay_out();
        }
    }

    fn lay_out(&mut self) {
        let (whole, chart) = (&self.composition, &self.chart);
        self.chart = Chart::new(whole, &self.shown, &mut self.memory, chart);
        self.selection.retain(|pointer| {
            whole.document(whole.file()).pointer(pointer).is_some()
                || is_borrowed(pointer) && self.chart.place_of(pointer).is_some()
        });
        (self.gesture, self.problems) = (None, None);
    }

    /// Shows or hides what another file has inside these boxes. The file is not changed. Says whether any of them has that.
    pub(crate) fn toggle_folds(&mut self, nodes: &[usize]) -> bool {
        let nodes = nodes.iter().map(|node| &self.chart.nodes[*node]).filter(|node| node.can_fold);
        let states: Vec<usize> = nodes.filter_map(|node| node.state).collect();
        for path in states.iter().map(|state| &self.composition.states[*state].path) {
            if !self.shown.toggled.remove(path) {
                self.shown.toggled.insert(path.clone());
            }
        }
        if !states.is_empty() {
            self.lay_out();
        }
        !states.is_empty()
    }

    /// The other file that has what a pointer of the chart names, and the pointer there. For a sub-machine that is its own file.
    pub(crate) fn elsewhere(&self, pointer: &str) -> Option<(PathBuf, Option<Pointer>)> {
        let whole = &self.composition;
        let origin = borrowed::origin(whole, pointer).filter(|origin| !whole.is_own(origin))?;
        let state = self.chart.node_at(pointer).and_then(|node| self.chart.nodes[node].state);
        Some(match state.and_then(|state| whole.states[state].machine.as_deref()) {
            Some(file) => (file.into(), None),
            None => ((*origin.file).into(), Some(origin.pointer.into())),
        })
    }

    pub(crate) fn top_state(&self) -> usize {
        self.outline.with_identity(&self.top).unwrap_or(0)
    }

    /// Fills the canvas with one state.
    pub(crate) fn open_state(&mut self, state: usize) {
        self.top = self.outline.states[state].identity().to_owned();
        self.revision = None;
        self.camera.follow();
    }

    pub(crate) fn select(&mut self, selection: Vec<Pointer>) {
        if selection != self.selection {
            self.revealed.clear();
            self.selection = selection;
        }
    }

    /// Opens the field on the canvas in which a state's name is typed.
    pub(crate) fn start_renaming(&mut self, state: Pointer) {
        self.renaming = self.outline.state_at(&state).map(|it| (state, it.name.clone()));
        (self.should_reveal, self.after_renaming) = (true, None);
    }

    pub(crate) fn zoom_by(&mut self, factor: f32) {
        self.camera.zoom_by(factor, self.camera.screen.center());
    }

    /// Goes on pointing at what lies in a declaration whose pointer has changed.
    pub(crate) fn follow_rename(&mut self, old: &str, new: &str) {
        let renamed = |at: Pointer| {
            if within(&at, old) { format!("{new}{}", &at[old.len()..]).into() } else { at }
        };
        self.selection = self.selection.drain(..).map(renamed).collect();
        self.revealed = self.revealed.drain().map(renamed).collect();
        self.focus = self.focus.take().map(renamed);
    }

    /// The selected boxes, without those inside another selected one.
    pub(crate) fn selected_nodes(&self) -> Vec<usize> {
        let nodes: Vec<usize> =
            self.selection.iter().filter_map(|pointer| self.chart.node_at(pointer)).collect();
        let is_nested =
            |node: usize| self.chart.ancestors(node).skip(1).any(|it| nodes.contains(&it));
        nodes.iter().copied().filter(|node| !is_nested(*node)).collect()
    }

    /// The box that is selected, or that holds the selected row; else the outermost.
    pub(crate) fn current_node(&self) -> usize {
        self.selection.first().and_then(|it| self.chart.locate(it)).map_or(0, |(node, _)| node)
    }

    /// The innermost frame that is or holds that box.
    pub(crate) fn current_frame(&self) -> usize {
        self.chart
            .ancestors(self.current_node())
            .find(|it| self.chart.nodes[*it].is_open())
            .unwrap_or(0)
    }
}
