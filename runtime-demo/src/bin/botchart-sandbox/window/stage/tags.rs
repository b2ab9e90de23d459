//! Health bars over the heads, and tags that each point at one.

use std::collections::BTreeMap;

use botchart::{Role, Value};
use botchart_sandbox::{Body, Character, CharacterId, EffectKind};
use egui::text::LayoutJob;
use egui::{Color32, FontId, Painter, Rect, StrokeKind, TextFormat, Vec2, vec2};
use glam::Vec3;

use super::room::{Room, Spot};
use super::{FOUND, View};
use crate::arguments::Overlay;

const MOST_TAGS: usize = 24;
const LONGEST_LINE: usize = 40;
const PADDING: Vec2 = vec2(4.0, 1.0);
const BACKING: Color32 = Color32::from_black_alpha(205);
const METER: Color32 = Color32::from_rgb(255, 190, 80);

/// How much a tag says.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    /// The name, and under it two states and the meters.
    Full,
    /// The name and one state, on one line.
    Line,
    Name,
}

/// Where each tag was in the last frame.
#[derive(Default)]
pub(super) struct Tags(BTreeMap<CharacterId, Spot>);

impl Tags {
    /// Returns the parts of the screen that characters and tags take.
    pub(super) fn paint(&mut self, painter: &Painter, view: &View) -> Vec<Rect> {
        let mut living: Vec<_> = view.world.characters().iter().filter(|it| it.alive()).collect();
        let is_battle = living.len() > 2 * MOST_TAGS;
        // A fixed order, so that tags do not swap places. The one under the mouse moves no other.
        living.sort_by_key(|it| (view.watched != Some(it.id), !view.found.contains(&it.id)));
        let body = |character| Some((character, bars(painter, view, character, is_battle)?));
        let (shown, bodies): (Vec<_>, _) = living.into_iter().filter_map(body).unzip();
        let (screen, covered) = (view.lens.rect, view.covered.to_vec());
        let (mut room, mut tags) = (Room { screen, bodies, covered, tags: Vec::new() }, Vec::new());
        let earlier = std::mem::take(&mut self.0);
        for (index, &character) in shown.iter().enumerate() {
            let is_picked = view.singles_out(character);
            let is_needed = [view.watched, view.hovered].contains(&Some(character.id));
            let details: &[_] = match is_needed {
                true if is_battle || view.watched == Some(character.id) => &[Detail::Full],
                false if tags.len() >= MOST_TAGS || is_battle && !is_picked => &[],
                true => &[Detail::Line],
                false => &[Detail::Line, Detail::Name],
            };
            let place = |&detail: &Detail| {
                let galley = painter.layout_job(label(view, character, detail)?);
                let (size, spot) = (galley.size() + 2.0 * PADDING, earlier.get(&character.id));
                Some((room.claim(index, size, spot.copied(), is_needed)?, galley))
            };
            let Some((tag, galley)) = details.iter().find_map(place) else { continue };
            let team = view.team_colour(character.team).lerp_to_gamma(Color32::WHITE, 0.3);
            self.0.insert(character.id, tag.spot);
            tags.push((tag, galley, if is_picked { Color32::WHITE } else { team }));
        }
        for (tag, _, colour) in &tags {
            painter.line_segment(tag.line(), (3.0, Color32::from_black_alpha(130)));
            painter.line_segment(tag.line(), (1.3, *colour));
            painter.circle(tag.head, 2.0, *colour, (0.8, Color32::BLACK));
        }
        for (tag, galley, colour) in tags {
            painter.rect(tag.rect, 3.0, BACKING, (1.0, colour), StrokeKind::Inside);
            painter.galley(tag.rect.min + PADDING, galley, Color32::WHITE);
        }
        room.bodies.into_iter().chain(room.tags.iter().map(|tag| tag.rect)).collect()
    }
}

/// Paints the health bar with the meters on top of it, and returns the room that they and the character take.
fn bars(painter: &Painter, view: &View, character: &Character, is_battle: bool) -> Option<Rect> {
    let top = view.feet(character) + Vec3::Y * (character.height() + 0.45);
    let at = view.lens.project(top).filter(|&at| view.lens.rect.contains(at))?;
    let width = (view.lens.points_per_metre(top) * 1.2).clamp(6.0, 44.0);
    let scale = if character.body == Body::Giant { vec2(3.0, 1.6) } else { Vec2::splat(1.0) };
    let mut rect = Rect::from_center_size(at, scale * vec2(width, (width / 6.0).clamp(2.0, 5.0)));
    let feet = view.lens.project(view.feet(character)).map_or(at.y, |feet| feet.y);
    let body = rect.with_max_y(rect.bottom().max(feet + width / 4.0));
    let bar = |rect: Rect, share: f32, colour| {
        painter.rect_filled(rect.expand(0.75), 1.0, BACKING);
        painter.rect_filled(
            rect.with_max_x(rect.left() + rect.width() * share.clamp(0.0, 1.0)),
            0.0,
            colour,
        );
    };
    let health = character.health / character.max_health;
    // In a battle the full bars would hide the ranks behind them.
    if character.body != Body::None && (health < 1.0 || !is_battle) {
        let share = (health * 1.6 - 0.3).clamp(0.0, 1.0);
        bar(rect, health, Color32::from_rgb(255, 84, 70).lerp_to_gamma(FOUND, share));
    }
    for (_, level) in meters(view, character) {
        rect = rect.translate(Vec2::UP * (rect.height() + 1.5));
        bar(rect, level, METER);
    }
    // With room for the dot at the end of its tag's line.
    Some(body.with_min_y(rect.top() - 3.0))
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

fn label(view: &View, character: &Character, detail: Detail) -> Option<LayoutJob> {
    let mut lines: Vec<(String, Color32)> = Vec::new();
    let said = view.world.effects().filter(|effect| effect.character == character.id);
    let speech = said.filter_map(|effect| {
        if let EffectKind::Speech(text) = &effect.kind { Some(text) } else { None }
    });
    let speech = speech.last().filter(|_| detail != Detail::Name);
    lines.extend(speech.map(|text| (format!("“{text}”"), Color32::from_rgb(255, 232, 160))));
    if view.shows(Overlay::Names) {
        lines.push((
            character.name.to_string(),
            view.team_colour(character.team).lerp_to_gamma(Color32::WHITE, 0.45),
        ));
    }
    if view.shows(Overlay::States) && detail != Detail::Name {
        let most = if detail == Detail::Full { 2 } else { 1 };
        let player = character.player.map(|player| format!("player {player}"));
        lines
            .push((player.unwrap_or_else(|| newest_states(view, character, most)), Color32::WHITE));
    }
    if detail == Detail::Full {
        lines.extend(
            meters(view, character)
                .map(|(name, level)| (format!("{name} {:.0}%", level * 100.0), METER)),
        );
    }
    let mut job = LayoutJob::default();
    for (line, colour) in lines.into_iter().filter(|(line, _)| !line.is_empty()) {
        let line: String =
            line.chars().filter(|letter| !letter.is_control()).take(LONGEST_LINE).collect();
        let gap = if detail == Detail::Full || job.text.ends_with('”') { '\n' } else { ' ' };
        let line = if job.is_empty() { line } else { format!("{gap}{line}") };
        job.append(&line, 0.0, TextFormat::simple(FontId::proportional(11.0), colour));
    }
    (!job.is_empty()).then_some(job)
}

/// A modular bot is in too many states for a label, and the ones that it entered last say the most.
fn newest_states(view: &View, character: &Character, most: usize) -> String {
    let Some((brains, bot)) = view.world.bot_of(character.id) else { return String::new() };
    let mut leaves: Vec<_> = brains.crowd.leaves(bot).into_iter().flatten().collect();
    let age = |state: &botchart::State| {
        brains.crowd.time_in_state(bot, state.id).ok().flatten().unwrap_or(f32::MAX)
    };
    let depth = |state: &botchart::State| state.path.matches('/').count();
    leaves.sort_by(|a, b| age(a).total_cmp(&age(b)).then(depth(b).cmp(&depth(a))));
    leaves.truncate(most);
    leaves.sort_by_key(|state| state.id);
    leaves.iter().map(|state| state.name.as_str()).collect::<Vec<_>>().join(" · ")
}
