//! Coloured lines of text, measured by counting columns so that a chart is the same on every computer.

use botchart::outline::TieKind;
use unicode_width::UnicodeWidthChar;

pub(super) const ROW_FONT: f32 = 12.0;
pub(super) const TITLE_FONT: f32 = 15.0;
pub(super) const LINE_HEIGHT: f32 = 14.0;
/// The advance of the monospace font, as a share of its size.
const ADVANCE: f32 = 0.605;
pub(super) const WRAP_COLUMNS: usize = 30;
const MAX_LINES: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Keyword,
    Event,
    Constant,
    Target,
    Dim,
    Tie(TieKind),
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
pub(super) fn wrap(paragraphs: &[Line], width: usize) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for paragraph in paragraphs.iter().filter(|paragraph| !paragraph.is_empty()) {
        let (mut line, mut used) = (Line::new(), 0);
        for (text, tone) in paragraph {
            let words: Vec<&str> =
                if *tone == Tone::Target { vec![text] } else { text.split_whitespace().collect() };
            for word in words.into_iter().map(|word| shorten(word, WRAP_COLUMNS + 8)) {
                if used > 0 && used + 1 + columns(&word) > width {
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

/// As much of a line as fits in `count` lines of `width` columns. An ellipsis says that there is more.
pub(super) fn squeeze(line: &Line, width: usize, count: usize) -> Vec<Line> {
    let mut lines = wrap(std::slice::from_ref(line), width);
    if lines.len() > count {
        // The last line is filled to its end, also in the middle of a word, but has no half of a target.
        let rest = lines.split_off(count.max(1) - 1).into_iter().enumerate().flat_map(
            |(index, mut line)| {
                line.first_mut()
                    .filter(|_| index > 0)
                    .into_iter()
                    .for_each(|it| it.0.insert(0, ' '));
                line
            },
        );
        let rest: Line = rest.collect();
        let is_told =
            |it: &(String, Tone)| it.1 == Tone::Target && it.0.trim_start().starts_with('→');
        let end = rest.iter().position(is_told).filter(|end| *end > 0 || !lines.is_empty());
        lines.push(rest[..end.unwrap_or(rest.len())].to_vec());
    }
    lines.into_iter().map(|line| cut(line, width)).collect()
}

fn cut(line: Line, width: usize) -> Line {
    if line.iter().map(|(text, _)| columns(text)).sum::<usize>() <= width {
        return line;
    }
    let mut used = 1;
    let mut fits = |character: &char| {
        used += width_of(*character);
        used <= width
    };
    let spans =
        line.into_iter().map(|(text, tone)| (text.chars().take_while(&mut fits).collect(), tone));
    let mut line: Line = spans.filter(|it: &(String, Tone)| !it.0.is_empty()).collect();
    line.push(("…".to_owned(), Tone::Dim));
    line
}
