//! A box over the editor that asks for one thing: a command, a state, a file or a name.

use super::{dim, entry, focus_and_select, note_draft};
use egui::{Align2, Id, Key, Modifiers, TextEdit, Ui, vec2};

const SHOWN: usize = 14;

/// A label, a detail, and what picking it does.
pub(crate) type Choice<A> = (String, String, A);

pub(crate) struct Picker<A> {
    title: String,
    text: String,
    choices: Vec<Choice<A>>,
    /// What a typed answer does, where one is wanted in place of a choice.
    answer: Option<Box<dyn Fn(String) -> A>>,
    chosen: usize,
    is_new: bool,
}

pub(crate) enum PickerResponse<A> {
    Waiting,
    Cancelled,
    Picked(A),
}

impl<A> Picker<A> {
    pub(crate) fn list(title: &str, choices: impl IntoIterator<Item = Choice<A>>) -> Self {
        Self {
            title: title.to_owned(),
            text: String::new(),
            choices: choices.into_iter().collect(),
            answer: None,
            chosen: 0,
            is_new: true,
        }
    }

    pub(crate) fn prompt(title: &str, text: &str, answer: impl Fn(String) -> A + 'static) -> Self {
        Self {
            text: text.to_owned(),
            answer: Some(Box::new(answer)),
            ..Self::list(title, Vec::new())
        }
    }

    /// Whether it has not been shown yet.
    pub(crate) fn is_new(&self) -> bool {
        self.is_new
    }

    /// The choices that hold every typed word, the closest first.
    fn matches(&self) -> Vec<usize> {
        let typed = self.text.trim().to_lowercase();
        let rank = |(index, (label, detail, _)): (usize, &Choice<A>)| {
            let (label, detail) = (label.to_lowercase(), detail.to_lowercase());
            let is_match =
                typed.split_whitespace().all(|word| label.contains(word) || detail.contains(word));
            is_match.then(|| {
                (label != typed, !label.starts_with(&typed), !label.contains(&typed), index)
            })
        };
        let mut ranked: Vec<_> = self.choices.iter().enumerate().filter_map(rank).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., index)| index).collect()
    }

    /// Shows it at the top of `ui`.
    pub(crate) fn show(&mut self, ui: &Ui, id: Id) -> PickerResponse<A> {
        let room = ui.max_rect();
        let area = egui::Modal::default_area(id)
            .anchor(Align2::LEFT_TOP, (room.center_top() + vec2(-220.0, 60.0)).to_vec2());
        let modal =
            egui::Modal::new(id).area(area).backdrop_color(egui::Color32::from_black_alpha(50));
        let shown = modal.frame(egui::Frame::popup(ui.style())).show(ui.ctx(), |inner| {
            inner.set_style(ui.style().clone());
            self.contents(inner, id.with("text"))
        });
        match (shown.should_close(), shown.inner) {
            (_, Some(action)) => PickerResponse::Picked(action),
            (true, None) => PickerResponse::Cancelled,
            (false, None) => PickerResponse::Waiting,
        }
    }

    fn contents(&mut self, ui: &mut Ui, id: Id) -> Option<A> {
        ui.set_width(430.0);
        ui.strong(&self.title);
        if std::mem::take(&mut self.is_new) {
            focus_and_select(ui, id, &self.text);
        }
        let [down, up, is_entered] = [Key::ArrowDown, Key::ArrowUp, Key::Enter]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        if !ui.memory(|memory| memory.has_focus(id)) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        note_draft(ui, id);
        let field = TextEdit::singleline(&mut self.text).id(id).desired_width(f32::INFINITY);
        if ui.add(field).accessible_name(format!("{}: text", self.title)).changed() {
            self.chosen = 0;
        }
        if let Some(answer) = &self.answer {
            let is_accepted = ui.button("OK").clicked() || is_entered;
            return (is_accepted && !self.text.trim().is_empty())
                .then(|| answer(self.text.trim().to_owned()));
        }
        let matches = self.matches();
        if matches.is_empty() {
            dim(ui, "Nothing found.");
            return None;
        }
        self.chosen =
            (self.chosen + matches.len() + usize::from(down) - usize::from(up)) % matches.len();
        let mut picked = is_entered.then(|| matches[self.chosen]);
        let height = ui.spacing().interact_size.y + ui.spacing().item_spacing.y;
        let mut list = egui::ScrollArea::vertical()
            .max_height(height * SHOWN as f32)
            .min_scrolled_height(height * SHOWN as f32);
        if down || up || self.chosen == 0 && ui.input(|input| !input.keys_down.is_empty()) {
            list =
                list.vertical_scroll_offset(self.chosen.saturating_sub(SHOWN - 3) as f32 * height);
        }
        list.show_rows(ui, ui.spacing().interact_size.y, matches.len(), |ui, rows| {
            for row in rows {
                let (label, detail, _) = &self.choices[matches[row]];
                if entry(ui, label, detail, row == self.chosen).clicked() {
                    picked = Some(matches[row]);
                }
            }
        });
        picked.map(|index| self.choices.swap_remove(index).2)
    }
}
