//! Which transitions of a state carry on its old ones, so that their timers and cooldowns stay with them.

use super::pairing::Pairing;
use crate::compile::chart::Transition;

/// Beyond this many possible pairs of edited transitions in one state, the rest count as new.
const MOST_COMPARISONS: usize = 10_000;

pub(super) fn pair(olds: &[&Transition], news: &[&Transition], pairing: &mut Pairing) {
    let [old_keys, new_keys] =
        [olds, news].map(|list| list.iter().map(|it| (it.id.index(), &it.wording)));
    pairing.pair_by(old_keys, new_keys);
    let olds = olds.iter().filter(|old| pairing.new_of[old.id.index()].is_none());
    let news: Vec<_> = news.iter().filter(|new| pairing.old_of[new.id.index()].is_none()).collect();
    let pairs = olds.flat_map(|old| news.iter().map(move |new| (old, new))).take(MOST_COMPARISONS);
    let mut likely: Vec<_> = pairs
        .filter_map(|(old, new)| Some((likeness(old, new)?, old.id.index(), new.id.index())))
        .collect();
    // Of equals the later wins, since transitions are mostly added above.
    likely.sort_by(|a, b| b.0.total_cmp(&a.0).then((b.1, b.2).cmp(&(a.1, a.2))));
    likely.into_iter().for_each(|(_, old, new)| pairing.pair(old, new));
}

/// `None` unless they say at least one thing alike. What a transition waits for and does counts for more than its times and guard.
fn likeness(old: &Transition, new: &Transition) -> Option<f64> {
    let (mut likeness, mut has_the_same) = (0.0, false);
    for (key, text) in &old.wording {
        let Some((_, other)) = new.wording.iter().find(|it| it.0 == *key) else { continue };
        let weight = if matches!(*key, "on" | "to" | "do" | "result") { 8.0 } else { 2.0 };
        likeness += 1.0
            + weight * if text == other { 1.0 } else { strsim::sorensen_dice(text, other) / 2.0 };
        has_the_same |= text == other;
    }
    has_the_same.then_some(likeness)
}
