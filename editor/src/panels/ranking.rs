//! The candidates of the watched bot's queries, as tables that fit the panel's width.

use crate::chart::Palette;
use crate::running::{Live, describe};
use crate::widgets::{dim, heading};
use botchart::{Candidate, Ranking, Standing};
use egui::{Frame, Label, RichText, ScrollArea, Ui};

const MAX_ROWS: usize = 64;
/// The rows of a table that is not opened.
const FEW_ROWS: usize = 3;
/// The share of a row that the item's first field gets.
const ITEM_SHARE: f32 = 0.4;

/// The last ranking of each query in an active state, with its tick.
fn rankings(live: &Live) -> impl Iterator<Item = (u64, Ranking)> {
    let active = live.trace.as_ref().map(|trace| trace.active()).unwrap_or_default();
    let asked = live.asked.iter().filter(move |it| active.contains(&it.0.0));
    asked.filter_map(|((state, name), (tick, trace))| {
        let mut rankings = trace.rankings().into_iter();
        Some((*tick, rankings.rfind(|it| (it.state, &*it.query) == (*state, name))?))
    })
}

/// The best few candidates of each query, with a switch for all.
pub(super) fn summaries(ui: &mut Ui, live: &Live) {
    for (tick, ranking) in rankings(live) {
        let id = ui.scope_id().with((ranking.state, &ranking.query));
        let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false);
        heading(ui, &format!("Query {}", ranking.query), |ui| {
            let all = ui.toggle_value(&mut is_open, format!("All {}", ranking.candidates.len()));
            all.accessible_name(format!("All candidates of {}", ranking.query));
            dim(ui, format!("on tick {tick}"));
        });
        ui.data_mut(|data| data.insert_temp(id, is_open));
        table(ui, live, &ranking, is_open);
    }
}

/// All candidates of one query. The height is steady, so that the form below stands still while the game runs.
pub(super) fn whole(ui: &mut Ui, live: &Live, height: f32, is_wanted: impl Fn(&Ranking) -> bool) {
    let Some((tick, ranking)) = rankings(live).find(|it| is_wanted(&it.1)) else { return };
    heading(ui, &format!("Query {}", ranking.query), |ui| dim(ui, format!("on tick {tick}")));
    let area = ScrollArea::vertical().id_salt("candidates").auto_shrink(false).max_height(height);
    area.show(ui, |ui| table(ui, live, &ranking, true));
    ui.separator();
}

/// The pick comes first, then the others by their scores, and last those that failed a test.
fn table(ui: &mut Ui, live: &Live, ranking: &Ranking, is_whole: bool) {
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
    for (place, &index) in order.iter().take(if is_whole { MAX_ROWS } else { FEW_ROWS }).enumerate()
    {
        let candidate = &ranking.candidates[index];
        let standing = match &candidate.standing {
            Standing::Score(score) if ranking.picked == Some(index) => {
                RichText::new(format!("{score:.2}, picked")).color(palette.active)
            }
            Standing::Score(score) => RichText::new(format!("{score:.2}")),
            Standing::Failed(part) => {
                RichText::new(format!("false: {}", live.with_names(&describe::rounded(part))))
                    .color(palette.dim)
            }
        };
        let stripe = if place % 2 == 0 { palette.card } else { palette.panel };
        let frame = Frame::new().fill(stripe).inner_margin(egui::Margin::symmetric(4, 1));
        frame.show(ui, |ui| row(ui, live, (&ranking.fields, candidate), standing, is_whole));
    }
    if is_whole && order.len() > MAX_ROWS {
        dim(ui, format!("And {} more.", order.len() - MAX_ROWS));
    }
}

/// The item's first field beside its standing. The other fields are below, or in a short table under the mouse.
fn row(
    ui: &mut Ui,
    live: &Live,
    (names, candidate): (&[String], &Candidate),
    standing: RichText,
    is_whole: bool,
) {
    let mut values = candidate.item.iter().map(|it| describe::value(*it, Some(live)));
    let first = values.next().unwrap_or_default();
    let others = names.iter().skip(1).zip(values).map(|(name, it)| format!("{name} {it}"));
    let (others, width) = (others.collect::<Vec<_>>().join(" · "), ui.available_width());
    ui.set_width(width);
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.horizontal_top(|ui| {
        let item = ui.vertical(|ui| {
            ui.set_width(width * ITEM_SHARE);
            ui.add(Label::new(first).wrap())
        });
        if !is_whole && !others.is_empty() {
            item.inner.on_hover_text(&others);
        }
        let standing = Label::new(standing);
        ui.vertical(|ui| ui.add(if is_whole { standing.wrap() } else { standing.truncate() }));
    });
    if is_whole && !others.is_empty() {
        ui.add(Label::new(RichText::new(others).size(11.0).color(Palette::of(ui).dim)).wrap());
    }
}
