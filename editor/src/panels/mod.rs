//! The panels beside the canvas. They read the document, and answer with actions.

mod banners;
mod code;
mod curve;
pub(crate) mod data;
pub(crate) mod fields;
mod files;
mod form;
pub(crate) mod inspector;
mod meter;
pub(crate) mod problems;
mod ranking;
pub(crate) mod remarks;
pub(crate) mod rules;
mod run;
mod trees;
mod value;

pub(crate) use banners::{banners, show_fault};
pub(crate) use files::{browser, start_page};
pub(crate) use form::{Draft, Form};
pub(crate) use run::Running;

/// The pages of the side panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Page {
    #[default]
    Inspector,
    Data,
    Run,
    Problems,
    Rules,
}
