//! Where one machine finds what it reads of the bots of another.

use super::{Column, Layout};
use crate::Text;
use crate::compile::chart::{Chart, Peer};

#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// They publish nothing of that name.
    Absent,
    At(Column),
    /// They publish it with another type, which the text names with their machine.
    Misfit(Text),
}

impl Source {
    pub(crate) fn new(publisher: &Chart, layout: &Layout, peer: &Peer) -> Source {
        match publisher.published(peer) {
            None => Source::Absent,
            Some(variable) if peer.can_read(variable) => Source::At(layout[variable.place]),
            Some(variable) => Source::Misfit(Text::new(&format!(
                "`{}` publishes it as `{}`",
                publisher.name, variable.ty
            ))),
        }
    }
}
