//! Plays one plan in several ways, compares the transcripts, and shrinks a machine on which they differ.

mod engine;
mod plan;
mod shrink;
mod transcript;

pub use engine::{Exchange, Setup, Upset, play_alone, play_crowd, play_exchanging};
pub use plan::{Life, Plan};
pub use shrink::{check, shrink};
pub use transcript::{Transcript, View, compare, play_reference};

/// The seeds to try: `usual` many, times `BOTCHART_EFFORT`. They start at `BOTCHART_SEED`, which alone gives just that one.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let number =
        |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a whole number"));
    match (number("BOTCHART_SEED"), number("BOTCHART_EFFORT")) {
        (Some(seed), None) => seed..seed + 1,
        (first, effort) => first.unwrap_or(0)..first.unwrap_or(0) + usual * effort.unwrap_or(1),
    }
}
