//! What is shown on boxes and rows, beyond what the document says.

use egui::Color32;

/// A box, and perhaps one of its rows.
pub(crate) type Place = (usize, Option<usize>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Mark {
    pub is_selected: bool,
    pub is_hovered: bool,
    pub is_active: bool,
    pub has_breakpoint: bool,
    /// The colour of its worst problem.
    pub problem: Option<Color32>,
    /// From 1 when a transition has just fired down to 0.
    pub fired: f32,
    pub guard: Option<bool>,
    /// How full a meter is.
    pub level: Option<f32>,
    /// From 0 to 1.
    pub heat: f32,
    /// How many bots are in a state.
    pub count: Option<usize>,
    /// Where the watched bot is, inside a state that does not show its inside.
    pub inside: Option<String>,
}

/// For each box its own mark, and then those of its rows. Drawing asks for thousands in a frame, so they are not hashed.
#[derive(Default)]
pub(crate) struct Marks {
    boxes: Vec<Vec<Mark>>,
    blank: Mark,
}

impl Marks {
    pub(crate) fn get(&self, (node, row): Place) -> &Mark {
        self.boxes.get(node).and_then(|marks| marks.get(slot(row))).unwrap_or(&self.blank)
    }

    pub(crate) fn at(&mut self, (node, row): Place) -> &mut Mark {
        grown_to(grown_to(&mut self.boxes, node), slot(row))
    }
}

fn slot(row: Option<usize>) -> usize {
    row.map_or(0, |row| row + 1)
}

fn grown_to<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    list.resize_with(list.len().max(index + 1), T::default);
    &mut list[index]
}
