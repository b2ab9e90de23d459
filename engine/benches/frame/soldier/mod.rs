//! A soldier with two layers, whose game picks its targets. It thinks ten times a second, and has no events.

mod by_botchart;
mod by_hand;
mod game;

use by_botchart::ByColumns;
use by_hand::ByHand;
use game::Senses;

use crate::race::{self, Entry, Outcome, Peers};
use crate::tape::Roster;

pub(crate) fn by_columns(bots: usize, _: Peers) -> Vec<Outcome> {
    race::race(Roster::full(bots), pair(bots))
}

pub(crate) fn check() {
    race::check(Roster::full(70), pair(70));
}

pub(crate) fn transition_rate(roster: Roster) -> f64 {
    race::transition_rate(roster, |roster| ByHand::new(roster.slots), ByHand::states)
}

fn pair(bots: usize) -> Vec<Entry<Senses>> {
    vec![("match", Box::new(ByHand::new(bots))), ("botchart", Box::new(ByColumns::new(bots)))]
}
