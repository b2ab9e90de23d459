//! The rows of the timeline.

use botchart::Text;
use botchart_sandbox::Entry;
use egui::ecolor::Hsva;
use egui::{Align2, Color32, FontId, Painter, Rect, Response, Sense, Ui, pos2, vec2};

use super::Axis;

const LANE: f32 = 18.0;
const PLOT: f32 = 34.0;
const TAKEN: Color32 = Color32::from_rgb(240, 189, 107);
const CURVE: Color32 = Color32::from_rgb(127, 212, 200);

pub(super) struct Lanes<'a> {
    pub(super) axis: Axis,
    /// Those in view, in order.
    pub(super) entries: Vec<(u64, &'a Entry)>,
    pub(super) now: u64,
}

impl Lanes<'_> {
    /// The response is that of all rows together, for scrubbing.
    pub(super) fn show(&self, ui: &mut Ui, plotted: &[String]) -> Response {
        ui.spacing_mut().item_spacing.y = 2.0;
        let mut layers: Vec<Text> = Vec::new();
        for (layer, _) in self.entries.iter().flat_map(|(_, entry)| &entry.layers) {
            if !layers.contains(layer) {
                layers.push(*layer);
            }
        }
        let mut rows: Vec<_> = layers.into_iter().map(|layer| self.layer(ui, layer)).collect();
        let events = self.events(ui);
        rows.extend(plotted.iter().filter_map(|variable| self.plot(ui, variable)));
        rows.into_iter().fold(events, |all, row| all | row)
    }

    /// `tip` says what is at a tick.
    fn row(
        &self,
        ui: &mut Ui,
        name: &str,
        height: f32,
        tip: impl Fn(u64) -> Option<String>,
    ) -> (Painter, Response) {
        let (_, whole) = ui.allocate_space(vec2(ui.available_width(), height));
        let track = whole.with_min_x(self.axis.across.min);
        let names = ui.painter_at(whole.with_max_x(track.left() - 4.0));
        names.text(
            whole.left_center(),
            Align2::LEFT_CENTER,
            name,
            FontId::proportional(12.0),
            ui.visuals().text_color(),
        );
        let painter = ui.painter_at(track);
        painter.rect_filled(track, 2.0, ui.visuals().extreme_bg_color);
        let id = ui.scope_id().with(whole.top().to_bits());
        let response = ui
            .interact(track, id, Sense::CLICK | Sense::DRAG)
            .accessible_name(format!("Lane {name}"));
        match response.hover_pos().and_then(|at| tip(self.axis.tick(at.x))) {
            Some(tip) => (painter, response.on_hover_text_at_pointer(tip)),
            None => (painter, response),
        }
    }

    fn at(&self, tick: u64) -> Option<&Entry> {
        Some(self.entries[self.entries.binary_search_by_key(&tick, |(tick, _)| *tick).ok()?].1)
    }

    fn layer(&self, ui: &mut Ui, layer: Text) -> Response {
        let state = |entry: &Entry| {
            entry.layers.iter().find(|(other, _)| *other == layer).map(|(_, state)| *state)
        };
        let name =
            layer.as_str().rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("state");
        let (painter, response) =
            self.row(ui, name, LANE, |tick| Some(format!("{layer}/{}", state(self.at(tick)?)?)));
        for stay in self.entries.chunk_by(|a, b| a.0 + 1 == b.0 && state(a.1) == state(b.1)) {
            let Some(path) = state(stay[0].1).map(Text::as_str) else { continue };
            let (left, right) = (self.axis.x(stay[0].0), self.axis.x(stay[stay.len() - 1].0 + 1));
            let rect = Rect::from_x_y_ranges(
                left..=(right - 1.0).max(left + 1.0),
                response.rect.y_range(),
            );
            // By the name, so that a state has one colour in every bot and every match.
            let hue = (crc32fast::hash(path.as_bytes()) % 360) as f32 / 360.0;
            painter.rect_filled(rect, 2.0, Hsva::new(hue, 0.78, 0.25, 1.0));
            if rect.width() > 22.0 {
                let (at, name) =
                    (rect.left_center() + vec2(3.0, 0.0), path.rsplit('/').next().unwrap_or(path));
                painter.with_clip_rect(rect).text(
                    at,
                    Align2::LEFT_CENTER,
                    name,
                    FontId::proportional(11.0),
                    Color32::WHITE,
                );
            }
        }
        response
    }

    /// An event that no transition took is drawn hollow.
    fn events(&self, ui: &mut Ui) -> Response {
        let events = || {
            self.entries
                .iter()
                .flat_map(|(tick, entry)| entry.events.iter().map(move |event| (*tick, event)))
        };
        let tip = |hovered: u64| {
            let near = events()
                .filter(|(tick, _)| (self.axis.x(*tick) - self.axis.x(hovered)).abs() < 5.0)
                .take(10);
            let lines = near.map(|(tick, (name, taken))| {
                format!("tick {tick}: {name}{}", if *taken { "" } else { " (nothing took it)" })
            });
            lines.reduce(|text, line| text + "\n" + &line)
        };
        let (painter, response) = self.row(ui, "events", LANE - 4.0, tip);
        for (tick, (_, taken)) in events() {
            let fill = if *taken { TAKEN } else { Color32::TRANSPARENT };
            painter.circle(
                pos2(self.axis.x(tick), response.rect.center().y),
                3.0,
                fill,
                (1.0, TAKEN),
            );
        }
        response
    }

    fn plot(&self, ui: &mut Ui, variable: &str) -> Option<Response> {
        let values: Vec<_> = self
            .entries
            .iter()
            .filter_map(|(tick, entry)| Some((*tick, entry.number(variable)?)))
            .collect();
        let high = values.iter().map(|(_, value)| *value).reduce(f32::max)?;
        let low = values.iter().map(|(_, value)| *value).fold(0.0, f32::min);
        let value_at = |tick| {
            self.at(tick)?
                .number(variable)
                .map(|value| format!("{variable}\n{}", (value * 100.0).round() / 100.0))
        };
        let (painter, response) =
            self.row(ui, &value_at(self.now).unwrap_or(variable.to_owned()), PLOT, value_at);
        let rect = response.rect.shrink(3.0);
        let y = |value: f32| {
            rect.bottom() - (value - low) / (high - low).max(f32::EPSILON) * rect.height()
        };
        for run in values.chunk_by(|a, b| a.0 + 1 == b.0) {
            let levels = run.chunk_by(|a, b| a.1 == b.1);
            let ends = levels.flat_map(|level| {
                [level[0].0, level[level.len() - 1].0 + 1]
                    .map(|tick| pos2(self.axis.x(tick), y(level[0].1)))
            });
            painter.line(ends.collect(), (1.2, CURVE));
        }
        Some(response)
    }
}

#[cfg(test)]
mod tests {
    use botchart_sandbox::{Folders, Scenario, Session, Tape};

    #[test]
    fn each_module_has_a_lane_of_its_own() {
        let scenario = Scenario::load(&Folders::new("tower-defense", None).unwrap()).unwrap();
        let mut session = Session::new(Tape::new(scenario, 0), 0);
        session.step(&[], |_| ());
        session.watch(Some(session.world().characters()[0].id));
        let layers = &session.journal().unwrap().entries[&1].layers;
        for module in ["awareness", "health", "movement", "noise"] {
            let lanes = layers.iter().filter(|(layer, _)| layer.as_str() == module);
            assert_eq!(lanes.count(), 1, "{module}: {layers:?}");
        }
    }
}
