//! The colours of a chart, in a dark and a light theme.

use super::Tone;
use egui::Color32;

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

/// The colours that a designer can give a box.
pub(crate) const COLORS: [(&str, Color32); 7] = [
    ("red", hex(0xe5534b)),
    ("orange", hex(0xe8863a)),
    ("yellow", hex(0xd9b430)),
    ("green", hex(0x46a758)),
    ("teal", hex(0x2aa5a0)),
    ("blue", hex(0x4a8fe7)),
    ("purple", hex(0x9b6ee0)),
];

pub(crate) struct Palette {
    pub panel: Color32,
    /// Behind the text of a field.
    pub field: Color32,
    pub canvas: Color32,
    /// Frames alternate between these as they nest.
    pub frames: [Color32; 2],
    pub card: Color32,
    pub title: Color32,
    pub border: Color32,
    pub arrow: Color32,
    pub text: Color32,
    pub dim: Color32,
    pub keyword: Color32,
    pub event: Color32,
    pub constant: Color32,
    pub target: Color32,
    pub selected: Color32,
    pub active: Color32,
    pub heat: Color32,
    pub warning: Color32,
    pub error: Color32,
}

impl Palette {
    pub(crate) const DARK: Self = Self {
        panel: hex(0x1f232b),
        field: hex(0x14161b),
        canvas: hex(0x14161b),
        frames: [hex(0x191c22), hex(0x1f232b)],
        card: hex(0x272c36),
        title: hex(0x363d4b),
        border: hex(0x485062),
        arrow: hex(0x8791a5),
        text: hex(0xeceff4),
        dim: hex(0xa0a9ba),
        keyword: hex(0xc3a6f5),
        event: hex(0xf0bd6b),
        constant: hex(0x7fd4c8),
        target: hex(0x8cbcff),
        selected: hex(0x5aa2ff),
        active: hex(0x43d17c),
        heat: hex(0xff7a33),
        warning: hex(0xf0bd4b),
        error: hex(0xff6b66),
    };

    pub(crate) const LIGHT: Self = Self {
        panel: hex(0xeef0f4),
        field: hex(0xffffff),
        canvas: hex(0xf0f1f4),
        frames: [hex(0xfafbfc), hex(0xf1f3f7)],
        card: hex(0xffffff),
        title: hex(0xe1e6ef),
        border: hex(0xb0b8c6),
        arrow: hex(0x667085),
        text: hex(0x14181f),
        dim: hex(0x596273),
        keyword: hex(0x7440c4),
        event: hex(0x9c5700),
        constant: hex(0x08766a),
        target: hex(0x1b5fc4),
        selected: hex(0x1f6feb),
        active: hex(0x15994a),
        heat: hex(0xf06414),
        warning: hex(0xb07400),
        error: hex(0xd1302b),
    };

    pub(crate) fn of(ui: &egui::Ui) -> &'static Self {
        if ui.visuals().dark_mode { &Self::DARK } else { &Self::LIGHT }
    }

    pub(crate) fn severity(&self, problem: &botchart::Problem) -> Color32 {
        if problem.is_error() { self.error } else { self.warning }
    }

    pub(crate) fn tone(&self, tone: Tone) -> Color32 {
        match tone {
            Tone::Plain => self.text,
            Tone::Keyword => self.keyword,
            Tone::Event => self.event,
            Tone::Constant => self.constant,
            Tone::Target => self.target,
            Tone::Dim => self.dim,
        }
    }
}
