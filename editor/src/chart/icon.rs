//! The kinds of state, each with its icon. They are drawn in lines, so that they need no font and are the same in an export.

use super::Surface;
use botchart::outline::{key, word};
use egui::{Color32, Pos2, Rect, Stroke, vec2};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Icon {
    /// For a note.
    None,
    Plain,
    Task,
    Parent,
    Layers,
    Choice,
    Schedule,
    Tree,
    SubMachine,
    Module,
    End,
    History,
}

impl Icon {
    /// `body` gives the state's inside. It is another than `written` for an unfolded sub-machine.
    pub(super) fn of_state(written: &Value, body: &Value, has_children: bool) -> Self {
        let has = |key: &str| body.get(key).is_some();
        match body[key::KIND].as_str() {
            _ if written.get(key::MODULE).is_some() => Self::Module,
            _ if written.get(key::MACHINE).is_some() => Self::SubMachine,
            Some(word::PARALLEL) => Self::Layers,
            Some(word::HISTORY | word::DEEP_HISTORY) => Self::History,
            kind if kind == Some(word::FINAL) || body[key::END] == true => Self::End,
            _ if has(key::CHOOSE) => Self::Choice,
            _ if has(key::TREE) => Self::Tree,
            _ if has(key::SCHEDULE) => Self::Schedule,
            _ if has_children => Self::Parent,
            _ if has(key::TASK) => Self::Task,
            _ => Self::Plain,
        }
    }

    /// Draws it in a square. The coordinates below run from -6 to 6.
    pub(super) fn draw(self, surface: &mut impl Surface, centre: Pos2, size: f32, color: Color32) {
        let unit = size / 13.0;
        let at = |(x, y): (f32, f32)| centre + vec2(x, y) * unit;
        let pen = Stroke::new(1.45 * unit, color);
        type Points = &'static [(f32, f32)];
        // A shape is its centre, its size, the radius of its corners, and whether it is filled.
        type Shape = ((f32, f32), (f32, f32), f32, bool);
        const RING: Shape = ((0.0, 0.0), (11.5, 11.5), 5.75, false);
        const FRAME: Shape = ((0.0, 0.0), (12.0, 11.0), 2.0, false);
        const fn dot(x: f32, y: f32, radius: f32) -> Shape {
            ((x, y), (2.0 * radius, 2.0 * radius), radius, true)
        }
        let (shapes, lines): (&[Shape], &[Points]) = match self {
            Self::None => (&[], &[]),
            Self::Plain => (&[((0.0, 0.0), (8.0, 8.0), 4.0, false)], &[]),
            Self::Task => (
                &[],
                &[
                    &[(-5.0, -4.5), (-0.5, 0.0), (-5.0, 4.5)],
                    &[(0.5, -4.5), (5.0, 0.0), (0.5, 4.5)],
                ],
            ),
            Self::Parent => (&[FRAME, ((1.0, 1.0), (5.0, 4.0), 1.0, true)], &[]),
            Self::Layers => (
                &[((-3.4, 0.0), (4.0, 11.0), 1.0, false), ((3.4, 0.0), (4.0, 11.0), 1.0, false)],
                &[],
            ),
            Self::Choice => (
                &[],
                &[&[(3.0, -3.0), (6.0, 0.0), (0.0, 6.0), (-6.0, 0.0), (0.0, -6.0), (3.0, -3.0)]],
            ),
            Self::Schedule => (
                const { &[dot(-4.6, -4.2, 1.3), dot(-4.6, 0.0, 1.3), dot(-4.6, 4.2, 1.3)] },
                &[
                    &[(-1.5, -4.2), (6.0, -4.2)],
                    &[(-1.5, 0.0), (6.0, 0.0)],
                    &[(-1.5, 4.2), (6.0, 4.2)],
                ],
            ),
            Self::Tree => (
                const { &[dot(-4.5, 0.0, 2.1), dot(4.5, -4.2, 2.1), dot(4.5, 4.2, 2.1)] },
                &[&[(4.0, -4.2), (0.0, -4.2), (0.0, 4.2), (4.0, 4.2)], &[(-4.0, 0.0), (0.0, 0.0)]],
            ),
            Self::SubMachine => (
                &[],
                &[
                    &[(1.0, -6.0), (-4.5, -6.0), (-4.5, 6.0), (4.5, 6.0), (4.5, -2.5), (1.0, -6.0)],
                    &[(0.5, -6.0), (0.5, -2.0), (4.5, -2.0)],
                ],
            ),
            Self::Module => (
                &[],
                &[
                    &[
                        (-3.0, -3.8),
                        (-5.0, -1.2),
                        (-5.0, 2.2),
                        (-2.9, 4.9),
                        (0.0, 5.8),
                        (2.9, 4.9),
                        (5.0, 2.2),
                        (5.0, -1.2),
                        (3.0, -3.8),
                    ],
                    &[(0.0, -6.3), (0.0, 0.5)],
                ],
            ),
            Self::End => (const { &[RING, dot(0.0, 0.0, 3.2)] }, &[]),
            Self::History => (&[RING], &[&[(0.0, -3.5), (0.0, 0.3), (2.8, 1.8)]]),
        };
        for &(middle, (width, height), radius, is_filled) in shapes {
            let rect = Rect::from_center_size(at(middle), vec2(width, height) * unit);
            let (fill, stroke) =
                if is_filled { (color, Stroke::NONE) } else { (Color32::TRANSPARENT, pen) };
            surface.rect(rect, radius * unit, fill, stroke);
        }
        for line in lines {
            surface.line(&line.iter().copied().map(at).collect::<Vec<_>>(), pen);
        }
    }
}
