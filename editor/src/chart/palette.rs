//! The colours of a chart, in a dark and a light theme.

use super::tree::Role;
use super::{Icon, Tone};
use botchart::outline::TieKind;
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
    /// What a variant changes.
    pub changed: Color32,
    pub schedule: Color32,
    /// Modules and sub-machines.
    pub module: Color32,
    pub end: Color32,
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
        changed: hex(0xff9d4d),
        schedule: hex(0x5cc8e8),
        module: hex(0xf08fc0),
        end: hex(0xd98c84),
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
        changed: hex(0xd95f00),
        schedule: hex(0x0a83a8),
        module: hex(0xbf3583),
        end: hex(0xa8483e),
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
            Tone::Tie(TieKind::Reads) => self.constant,
            Tone::Tie(TieKind::Tunes) => self.keyword,
            Tone::Tie(TieKind::Sends | TieKind::Hears) => self.event,
            Tone::Tie(_) => self.module,
        }
    }

    /// The colour of a kind of state, if it has one. Green is kept for the states that a bot is in.
    pub(super) fn of_kind(&self, icon: Icon) -> Option<Color32> {
        match icon {
            Icon::None | Icon::Plain | Icon::Parent | Icon::Layers => None,
            Icon::Task => Some(self.target),
            Icon::Choice | Icon::History => Some(self.event),
            Icon::Schedule => Some(self.schedule),
            Icon::Tree => Some(self.keyword),
            Icon::SubMachine | Icon::Module => Some(self.module),
            Icon::End => Some(self.end),
        }
    }

    pub(super) fn of_role(&self, role: Role) -> Color32 {
        match role {
            Role::Composite | Role::Subtree => self.keyword,
            Role::Condition => self.event,
            Role::Task => self.target,
            Role::Other => self.arrow,
        }
    }
}
