//! Coloured lines of text, measured by counting columns so that a chart is the same on every computer.

use unicode_width::UnicodeWidthChar;

pub(crate) const ROW_FONT: f32 = 12.0;
pub(super) const TITLE_FONT: f32 = 15.0;
pub(super) const LINE_HEIGHT: f32 = 14.0;
/// The advance of the monospace font, as a share of its size.
const ADVANCE: f32 = 0.605;
const WRAP_COLUMNS: usize = 30;
const MAX_LINES: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Keyword,
    Event,
    Constant,
    Target,
    Dim,
}

pub(crate) type Line = Vec<(String, Tone)>;

/// Ideographs, Hangul and emoji take two columns. Every character takes at least one, since a font may draw a box for it.
fn width_of(character: char) -> usize {
    character.width().unwrap_or(1).max(1)
}

fn columns(text: &str) -> usize {
    text.chars().map(width_of).sum()
}

pub(super) fn line_width(line: &Line) -> f32 {
    line.iter().map(|(text, _)| columns(text)).sum::<usize>() as f32 * ROW_FONT * ADVANCE
}

/// The width of monospace text, as a multiple of its size.
pub(crate) fn code_ems(text: &str) -> f32 {
    columns(text) as f32 * ADVANCE
}

/// A generous guess at the width of proportional text, as a multiple of its size.
pub(crate) fn title_ems(title: &str) -> f32 {
    let ems = |character: char| match character {
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 0.95,
        'a'..='z' | '0'..='9' | ' '..='/' | '_' => 0.58,
        _ => 0.36 + 0.36 * width_of(character) as f32,
    };
    title.chars().map(ems).sum()
}

/// One line of at most `limit` characters.
pub(super) fn shorten(text: &str, limit: usize) -> String {
    let visible =
        text.chars().map(|character| if character.is_control() { ' ' } else { character });
    if text.chars().count() > limit {
        visible.take(limit - 1).chain(['…']).collect()
    } else {
        visible.collect()
    }
}

/// Breaks each paragraph into lines. A target is kept in one piece with its arrow.
pub(super) fn wrap(paragraphs: &[Line]) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for paragraph in paragraphs.iter().filter(|paragraph| !paragraph.is_empty()) {
        let (mut line, mut used) = (Line::new(), 0);
        for (text, tone) in paragraph {
            let words: Vec<&str> =
                if *tone == Tone::Target { vec![text] } else { text.split_whitespace().collect() };
            for word in words.into_iter().map(|word| shorten(word, WRAP_COLUMNS + 8)) {
                if used > 0 && used + 1 + columns(&word) > WRAP_COLUMNS {
                    lines.push(std::mem::take(&mut line));
                    used = 0;
                }
                let word = if used > 0 { format!(" {word}") } else { word };
                used += columns(&word);
                match line.last_mut() {
                    Some((last, last_tone)) if last_tone == tone => last.push_str(&word),
                    _ => line.push((word, *tone)),
                }
            }
        }
        lines.push(line);
    }
    if lines.len() > MAX_LINES {
        lines.truncate(MAX_LINES - 1);
        lines.push(vec![("…".to_owned(), Tone::Dim)]);
    }
    lines
}
