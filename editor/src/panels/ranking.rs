//! The candidates of the watched bot's queries, as tables.

use crate::chart::Palette;
use crate::running::{Live, describe};
use crate::widgets::{dim, heading};
use botchart::{Ranking, Standing};
use egui::{Grid, RichText, ScrollArea, Ui};

const MAX_ROWS: usize = 64;

/// The last ranking of each query in an active state, where `is_wanted` says so.
pub(super) fn tables(ui: &mut Ui, live: &Live, is_wanted: impl Fn(&Ranking) -> bool) {
    let active = live.trace.as_ref().map(|trace| trace.active()).unwrap_or_default();
    for ((state, name), (tick, trace)) in live.asked.iter().filter(|it| active.contains(&it.0.0)) {
        let mut rankings = trace.rankings().into_iter();
        if let Some(ranking) =
            rankings.rfind(|it| (it.state, &*it.query) == (*state, name) && is_wanted(it))
        {
            heading(ui, &format!("Query {name}"), |ui| dim(ui, format!("on tick {tick}")));
            ScrollArea::horizontal()
                .id_salt((state, name))
                .show(ui, |ui| table(ui, live, &ranking));
        }
    }
}

/// The pick comes first, then the others by their scores, and last those that failed a test.
fn table(ui: &mut Ui, live: &Live, ranking: &Ranking) {
    if ranking.candidates.is_empty() {
        return drop(dim(ui, "The game's list was empty."));
    }
    let score = |index: &usize| match ranking.candidates[*index].standing {
        _ if ranking.picked == Some(*index) => f32::INFINITY,
        Standing::Score(score) if !score.is_nan() => score,
        _ => f32::NEG_INFINITY,
    };
    let mut order: Vec<usize> = (0..ranking.candidates.len()).collect();
    order.sort_by(|a, b| score(b).total_cmp(&score(a)));
    let palette = Palette::of(ui);
    Grid::new(("candidates", ranking.state, &ranking.query))
        .striped(true)
        .min_col_width(20.0)
        .show(ui, |ui| {
            let mut fields: Vec<&str> = ranking.fields.iter().map(String::as_str).collect();
            fields.insert(fields.len().min(1), "score");
            fields
                .into_iter()
                .for_each(|name| _ = ui.label(RichText::new(name).color(palette.dim)));
            ui.end_row();
            for &index in order.iter().take(MAX_ROWS) {
                let candidate = &ranking.candidates[index];
                let (standing, colour) = match &candidate.standing {
                    Standing::Score(score) if ranking.picked == Some(index) => {
                        (format!("{score:.2}, picked"), palette.active)
                    }
                    Standing::Score(score) => (format!("{score:.2}"), palette.text),
                    Standing::Failed(part) => {
                        (format!("false: {}", live.with_names(part)), palette.dim)
                    }
                };
                let mut cells: Vec<String> =
                    candidate.item.iter().map(|it| describe::value(*it, Some(live))).collect();
                cells.insert(cells.len().min(1), standing);
                cells.into_iter().for_each(|cell| _ = ui.label(RichText::new(cell).color(colour)));
                ui.end_row();
            }
        });
    if order.len() > MAX_ROWS {
        dim(ui, format!("And {} more.", order.len() - MAX_ROWS));
    }
}
