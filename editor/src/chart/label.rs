//! Fits a name into the room that it has on the screen. No text is ever drawn too small to read: it is shortened, or left out.

use super::text::title_ems;
use egui::Vec2;

/// The least size of a text on the screen, in points. The odd part keeps rounding from taking it lower.
pub(crate) const LEGIBLE: f32 = 9.05;
/// The height of a line, as a multiple of its size.
pub(super) const LEADING: f32 = 1.05;
/// A name that must be shorter than this says nothing.
const FEWEST_LETTERS: usize = 3;

pub(super) struct Label {
    pub size: f32,
    /// One or two.
    pub lines: Vec<String>,
}

/// The largest that a name can be in a room, up to `wanted`: whole, or else broken in two, or else cut short.
pub(super) fn fit(name: &str, ems: f32, room: Vec2, wanted: f32, least: f32) -> Option<Label> {
    let size_of = |ems: f32, lines: f32| wanted.min(room.x / ems).min(room.y / (lines * LEADING));
    if size_of(ems, 1.0) >= least {
        return Some(Label { size: size_of(ems, 1.0), lines: vec![name.to_owned()] });
    }
    if room.y < least * LEADING || room.x < least {
        return None;
    }
    let pairs = name.char_indices().skip(1).zip(name.chars());
    let breaks = pairs.filter(|((_, next), last)| {
        !last.is_alphanumeric() || last.is_lowercase() && next.is_uppercase()
    });
    let halves = breaks.map(|((at, _), _)| name.split_at(at));
    let halves = halves.map(|(a, b)| (size_of(title_ems(a).max(title_ems(b)), 2.0), a, b));
    if let Some((size, a, b)) = halves.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 >= least)
    {
        return Some(Label { size, lines: vec![a.to_owned(), b.to_owned()] });
    }
    let ends = name.char_indices().skip(FEWEST_LETTERS).map(|(at, _)| at);
    let end = ends.take_while(|end| (title_ems(&name[..*end]) + 0.8) * least <= room.x).last()?;
    Some(Label { size: least, lines: vec![format!("{}…", &name[..end])] })
}
