//! The items that the watched bot's queries weighed, marked where they are.

use std::collections::BTreeMap;

use botchart::{Candidate, Ranking, Standing, Value};
use botchart_sandbox::{CharacterId, Session, TICK_RATE, World};
use egui::{Align2, Color32, FontId, Painter, Rect};
use glam::{Vec3, vec3};

use super::{FOUND, View};
use crate::arguments::Overlay;
use crate::render::Marks;

const FAILED: Color32 = Color32::from_rgb(255, 107, 102);
const WORST: Color32 = Color32::from_rgb(255, 190, 80);
/// How near to a mark the pointer has to be for its full story, in points.
const HOVER_REACH: f32 = 14.0;
/// More scores than this would bury the level. The rings' colours tell the rest.
const MOST_SCORES: usize = 6;
/// How far back the last time that a query was asked is looked for, in ticks.
const MEMORY: u64 = 30 * TICK_RATE as u64;

/// How each query of the watched bot's active states last came out. Most ticks ask none.
pub(in crate::window) fn rankings(session: &mut Session, overlays: &[Overlay]) -> Vec<Ranking> {
    let watched = session.debugger.watched().filter(|_| overlays.contains(&Overlay::Queries));
    let track = watched.and_then(|entity| session.debugger.track(entity));
    let trace = session.watched().and_then(|id| session.world().trace(id));
    let Some((track, trace)) = track.zip(trace) else { return Vec::new() };
    let (active, now, mut latest) = (trace.active(), session.tick(), BTreeMap::new());
    for (&tick, notes) in track.notes.range(now.saturating_sub(MEMORY)..=now).rev() {
        for &(state, name) in notes.queries.iter().filter(|(state, _)| active.contains(state)) {
            latest.entry((state, name.as_str())).or_insert(tick);
        }
    }
    let ranking = |((state, name), tick)| {
        let mut asked = session.debugger.query_trace(tick)?.rankings().into_iter();
        asked.rfind(|ranking| ranking.state == state && ranking.query == name)
    };
    latest.into_iter().filter_map(ranking).collect()
}

struct Mark<'a> {
    ranking: &'a Ranking,
    standing: &'a Standing,
    place: Vec3,
    /// A mark for a character goes round it.
    radius: f32,
    is_pick: bool,
    colour: Color32,
}

impl Mark<'_> {
    fn label(&self, in_full: bool) -> Option<String> {
        let query = &self.ranking.query;
        match self.standing {
            Standing::Score(score) if in_full || self.is_pick => {
                Some(format!("{query} {score:.1}"))
            }
            Standing::Score(score) => Some(format!("{score:.1}")),
            Standing::Failed(test) => in_full.then(|| format!("{query} failed: {test}")),
        }
    }
}

/// Where the item's first character stands now, or else its first place. Also the radius for its mark.
fn locate(world: &World, candidate: &Candidate, blend: f32) -> Option<(Vec3, f32)> {
    candidate.item.iter().find_map(|field| match *field {
        Value::Entity(entity) => {
            let character = world.character(CharacterId(entity.get()?.try_into().ok()?))?;
            Some((super::feet(character, blend), 0.75))
        }
        Value::Vec3(place) => Some((place.into(), 0.3)),
        _ => None,
    })
}

/// The picks come first, and then the others from the best down.
fn marks<'a>(view: &'a View) -> Vec<Mark<'a>> {
    let mut marks = Vec::new();
    for ranking in view.rankings {
        let score = |candidate: &Candidate| match candidate.standing {
            Standing::Score(score) => Some(score),
            Standing::Failed(_) => None,
        };
        let scores = || ranking.candidates.iter().filter_map(score);
        let (low, high) = (scores().fold(f32::MAX, f32::min), scores().fold(f32::MIN, f32::max));
        for (index, candidate) in ranking.candidates.iter().enumerate() {
            let Some((place, radius)) = locate(view.world, candidate, view.blend) else { continue };
            let share = |score: f32| Some((score - low) / (high - low)).filter(|it| it.is_finite());
            let colour = score(candidate)
                .map_or(FAILED, |score| WORST.lerp_to_gamma(FOUND, share(score).unwrap_or(1.0)));
            let (standing, is_pick) = (&candidate.standing, ranking.picked == Some(index));
            marks.push(Mark { ranking, standing, place, radius, is_pick, colour });
        }
    }
    let score = |mark: &Mark| if let Standing::Score(it) = mark.standing { *it } else { f32::MIN };
    marks.sort_by(|a, b| b.is_pick.cmp(&a.is_pick).then(score(b).total_cmp(&score(a))));
    marks
}

pub(super) fn add(ground: &mut Marks, view: &View) {
    let asker = view.watched.and_then(|id| view.world.character(id));
    for Mark { standing, place, radius, is_pick, colour, .. } in marks(view) {
        if matches!(standing, Standing::Failed(_)) {
            for arm in [vec3(radius, 0.0, radius), vec3(radius, 0.0, -radius)] {
                ground.line(place - arm * 0.8, place + arm * 0.8, 0.1, colour.gamma_multiply(0.8));
            }
            continue;
        }
        ground.ring(place, radius, 0.3, colour);
        if let Some(asker) = asker.filter(|_| is_pick) {
            ground.ring(place, radius + 0.3, 0.12, Color32::WHITE);
            ground.line(view.feet(asker), place, 0.06, Color32::from_white_alpha(140));
        }
    }
}

/// Writes the best scores wherever they cover nothing, and all about the mark under the pointer.
pub(super) fn paint(painter: &Painter, view: &View, mut taken: Vec<Rect>) {
    let marks = marks(view);
    let mut marks: Vec<_> =
        marks.iter().filter_map(|mark| Some((mark, view.lens.project(mark.place)?))).collect();
    let pointer = painter.ctx().pointer_hover_pos().filter(|&at| view.lens.rect.contains(at));
    let is_hovered = |at: egui::Pos2| pointer.is_some_and(|it| it.distance(at) < HOVER_REACH);
    marks.sort_by_key(|&(_, at)| !is_hovered(at));
    taken.extend(view.covered);
    let most = taken.len() + MOST_SCORES;
    for (mark, at) in marks {
        if taken.len() >= most && !mark.is_pick {
            break;
        }
        let Some(text) = mark.label(is_hovered(at)) else { continue };
        let galley = painter.layout(text, FontId::proportional(11.0), mark.colour, 320.0);
        let mut rect = Align2::CENTER_TOP.anchor_size(at + egui::Vec2::DOWN * 6.0, galley.size());
        let is_free = |rect: Rect| !taken.iter().any(|other| other.intersects(rect));
        // Several queries may have picked the same character.
        for _ in 0..if mark.is_pick || is_hovered(at) { 3 } else { 0 } {
            if !is_free(rect) {
                rect = rect.translate(egui::Vec2::DOWN * (rect.height() + 3.0));
            }
        }
        if is_free(rect) || is_hovered(at) {
            taken.push(rect.expand(1.0));
            // The others' scores are pale, so that they do not pass for tags.
            let backing = if mark.is_pick || is_hovered(at) { 195 } else { 90 };
            painter.rect_filled(rect.expand(1.0), 2.0, Color32::from_black_alpha(backing));
            painter.galley(rect.min, galley, mark.colour);
        }
    }
}

#[cfg(test)]
mod tests {
    use botchart_sandbox::{Folders, MEMORY_CAP, Scenario, Tape};

    use super::*;

    #[test]
    fn a_query_stays_marked_between_thinks_and_after_a_seek() {
        let scenario = Scenario::load(&Folders::new("skirmish", None).unwrap()).unwrap();
        let mut session = Session::new(Tape::new(scenario, 1), MEMORY_CAP);
        session.watch(Some(CharacterId(0)));
        let shown: Vec<_> = (0..12)
            .map(|_| {
                session.step(&[], |_| ());
                rankings(&mut session, &[Overlay::Queries])
            })
            .collect();
        for tick in 4..=12 {
            session.seek(tick);
            let again = rankings(&mut session, &[Overlay::Queries]);
            assert_eq!(again, shown[tick as usize - 1]);
            let quarry = again.iter().find(|ranking| ranking.query == "quarry").unwrap();
            let enemy = |it| locate(session.world(), it, 1.0).is_some_and(|(at, _)| at.x > 20.0);
            assert!(quarry.candidates.len() == 5 && quarry.candidates.iter().all(enemy));
        }
        assert_eq!(rankings(&mut session, &[]), []);
    }
}
