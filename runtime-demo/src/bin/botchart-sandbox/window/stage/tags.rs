//! Health bars over all heads, and labels wherever they cover no other.

use botchart::{Role, Value};
use botchart_sandbox::{Body, Character, EffectKind};
use egui::epaint::RectShape;
use egui::text::LayoutJob;
use egui::{Color32, FontId, Painter, Pos2, Rect, Shape, StrokeKind, TextFormat, Vec2, vec2};
use glam::Vec3;

use super::{FOUND, View};
use crate::arguments::Overlay;

const MOST_LABELS: usize = 24;
const MOST_STATES: usize = 2;
const LONGEST_LINE: usize = 40;
const PADDING: Vec2 = vec2(4.0, 1.0);
const BACKING: Color32 = Color32::from_black_alpha(195);
const METER: Color32 = Color32::from_rgb(255, 190, 80);

/// Returns where the labels went.
pub(super) fn paint(painter: &Painter, view: &View) -> Vec<Rect> {
    let living = view.world.characters().iter().filter(|character| character.alive());
    let mut bars: Vec<_> =
        living.filter_map(|character| Some((character, bars(painter, view, character)?))).collect();
    // A fixed order, so that labels do not swap places from frame to frame.
    bars.sort_by_key(|(character, _)| {
        (view.watched != Some(character.id), !view.found.contains(&character.id))
    });
    let crowded = bars.len() > 2 * MOST_LABELS;
    let is_picked = |character: &Character| {
        view.watched == Some(character.id) || view.found.contains(&character.id)
    };
    let bodies = bars.iter().filter(|_| !crowded).map(|(character, bar)| {
        view.lens.project(view.feet(character)).map_or(*bar, |feet| bar.union(Rect::from_pos(feet)))
    });
    let mut room = Room {
        screen: view.lens.rect,
        taken: bodies.chain(view.covered.iter().copied()).collect(),
    };
    // Painted last, so that no line to another label crosses one.
    let (mut labels, first_label) = (Vec::new(), room.taken.len());
    for (character, bar) in
        bars.iter().filter(|(character, _)| !crowded || is_picked(character)).take(MOST_LABELS)
    {
        let Some(job) = label(view, character) else { continue };
        let galley = painter.layout_job(job);
        let Some(rect) = room.claim(bar.center_top(), galley.size() + 2.0 * PADDING) else {
            continue;
        };
        let colour =
            if is_picked(character) { Color32::WHITE } else { view.team_colour(character.team) };
        painter.line_segment([rect.clamp(bar.center_top()), bar.center_top()], (1.0, colour));
        let outline = if is_picked(character) { colour } else { Color32::TRANSPARENT };
        labels.push(Shape::Rect(RectShape::new(
            rect,
            3.0,
            BACKING,
            (1.0, outline),
            StrokeKind::Inside,
        )));
        labels.push(Shape::galley(rect.min + PADDING, galley, Color32::WHITE));
    }
    painter.extend(labels);
    room.taken.split_off(first_label)
}

/// Paints the health bar with the meters on top of it, and returns the room that they take.
fn bars(painter: &Painter, view: &View, character: &Character) -> Option<Rect> {
    let top = view.feet(character) + Vec3::Y * (character.height() + 0.45);
    let at = view.lens.project(top).filter(|&at| view.lens.rect.contains(at))?;
    let width = (view.lens.points_per_metre(top) * 1.4).clamp(6.0, 44.0);
    let scale = if character.body == Body::Giant { vec2(3.0, 1.6) } else { Vec2::splat(1.0) };
    let mut rect = Rect::from_center_size(at, scale * vec2(width, (width / 6.0).clamp(2.0, 5.0)));
    let whole = rect;
    let bar = |rect: Rect, share: f32, colour| {
        painter.rect_filled(rect.expand(0.75), 1.0, BACKING);
        painter.rect_filled(
            rect.with_max_x(rect.left() + rect.width() * share.clamp(0.0, 1.0)),
            0.0,
            colour,
        );
    };
    let health = character.health / character.max_health;
    if character.body != Body::None {
        let share = (health * 1.6 - 0.3).clamp(0.0, 1.0);
        bar(rect, health, Color32::from_rgb(255, 84, 70).lerp_to_gamma(FOUND, share));
    }
    for (_, level) in meters(view, character) {
        rect = rect.translate(Vec2::UP * (rect.height() + 1.5));
        bar(rect, level, METER);
    }
    Some(whole.union(rect))
}

fn meters<'a>(
    view: &'a View,
    character: &Character,
) -> impl Iterator<Item = (&'a str, f32)> + use<'a> {
    let brain = view.world.bot_of(character.id).filter(|_| view.shows(Overlay::Meters));
    brain.into_iter().flat_map(|(brains, bot)| {
        let machine = brains.crowd.machine();
        machine.variables().iter().filter(|variable| variable.role == Role::Meter).filter_map(
            move |variable| match brains.crowd.get(bot, machine.var::<Value>(&variable.name).ok()?)
            {
                Ok(Value::Float(level)) if level > 0.0 => Some((variable.name.as_str(), level)),
                _ => None,
            },
        )
    })
}

fn label(view: &View, character: &Character) -> Option<LayoutJob> {
    let mut lines: Vec<(String, Color32)> = Vec::new();
    let said = view.world.effects().filter(|effect| effect.character == character.id);
    let speech = said.filter_map(|effect| {
        if let EffectKind::Speech(text) = &effect.kind { Some(text) } else { None }
    });
    lines.extend(speech.last().map(|text| (format!("“{text}”"), Color32::from_rgb(255, 232, 160))));
    if view.shows(Overlay::Names) {
        lines.push((
            character.name.to_string(),
            view.team_colour(character.team).lerp_to_gamma(Color32::WHITE, 0.45),
        ));
    }
    if view.shows(Overlay::States) {
        let player = character.player.map(|player| format!("player {player}"));
        lines.push((player.unwrap_or_else(|| newest_states(view, character)), Color32::WHITE));
    }
    if view.watched == Some(character.id) {
        lines.extend(
            meters(view, character)
                .map(|(name, level)| (format!("{name} {:.0}%", level * 100.0), METER)),
        );
    }
    let mut job = LayoutJob::default();
    for (line, colour) in lines.into_iter().filter(|(line, _)| !line.is_empty()) {
        let line: String =
            line.chars().filter(|letter| !letter.is_control()).take(LONGEST_LINE).collect();
        let line = if job.is_empty() { line } else { format!("\n{line}") };
        job.append(&line, 0.0, TextFormat::simple(FontId::proportional(11.5), colour));
    }
    (!job.is_empty()).then_some(job)
}

/// A modular bot is in too many states for a label, and the ones that it entered last say the most.
fn newest_states(view: &View, character: &Character) -> String {
    let Some((brains, bot)) = view.world.bot_of(character.id) else { return String::new() };
    let mut leaves: Vec<_> = brains.crowd.leaves(bot).into_iter().flatten().collect();
    let age = |state: &botchart::State| {
        brains.crowd.time_in_state(bot, state.id).ok().flatten().unwrap_or(f32::MAX)
    };
    let depth = |state: &botchart::State| state.path.matches('/').count();
    leaves.sort_by(|a, b| age(a).total_cmp(&age(b)).then(depth(b).cmp(&depth(a))));
    leaves.truncate(MOST_STATES);
    leaves.sort_by_key(|state| state.id);
    leaves.iter().map(|state| state.name.as_str()).collect::<Vec<_>>().join(" · ")
}

/// The parts of the screen that are still free.
struct Room {
    screen: Rect,
    taken: Vec<Rect>,
}

impl Room {
    /// The free place nearest above a point, if there is one close by.
    fn claim(&mut self, point: Pos2, size: Vec2) -> Option<Rect> {
        let home = Rect::from_center_size(point + Vec2::UP * (size.y / 2.0 + 3.0), size);
        let shifts = (0..6)
            .flat_map(|row| [0.0, 0.7, -0.7].map(|side| vec2(side * size.x, row as f32 * -14.0)));
        let inside = |rect: Rect| {
            rect.translate(
                (self.screen.min - rect.min).max(Vec2::ZERO)
                    + (self.screen.max - rect.max).min(Vec2::ZERO),
            )
        };
        let mut places = shifts.map(|shift| inside(home.translate(shift)));
        let place = places
            .find(|place| !self.taken.iter().any(|taken| taken.intersects(place.expand(1.0))))?;
        self.taken.push(place);
        Some(place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_of_a_huddle_cover_no_other_and_stay_on_screen() {
        let screen = Rect::from_min_size(Pos2::ZERO, vec2(400.0, 300.0));
        let mut room = Room { screen, taken: Vec::new() };
        let heads =
            (0..30).map(|index| Pos2::new(20.0 + 4.0 * index as f32, 90.0 + (index % 3) as f32));
        let labels: Vec<_> = heads.filter_map(|head| room.claim(head, vec2(70.0, 26.0))).collect();
        assert!(labels.len() >= 6, "{labels:?}");
        for (index, label) in labels.iter().enumerate() {
            assert!(
                screen.contains_rect(*label)
                    && labels[..index].iter().all(|other| !other.intersects(*label))
            );
        }
    }
}
