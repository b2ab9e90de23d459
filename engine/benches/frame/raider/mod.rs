//! The headline's bot, an ordinary one: it patrols, chases, circles, flees and searches, and meanwhile aims, fires and reloads.

mod by_bonsai;
mod by_botchart;
mod by_hand;
mod by_statig;
mod by_typed;
mod game;

use by_bonsai::ByBonsai;
use by_botchart::ByColumns;
use by_hand::ByHand;
use by_statig::ByStatig;
use by_typed::ByStructs;
use game::Senses;

use crate::race::{self, Entry, Outcome, Peers};
use crate::tape::Roster;

pub(crate) fn by_columns(bots: usize, peers: Peers) -> Vec<Outcome> {
    race::race(Roster::full(bots), field(bots, peers))
}

pub(crate) fn by_structs(bots: usize, _: Peers) -> Vec<Outcome> {
    let roster = Roster::full(bots);
    race::race(roster, vec![by_hand(roster), ("botchart", Box::new(ByStructs::new(bots)))])
}

pub(crate) fn with_gaps(slots: usize, _: Peers) -> Vec<Outcome> {
    let roster = Roster { slots, has_gaps: true };
    race::race(roster, pair(roster))
}

pub(crate) fn check() {
    let roster = Roster::full(70);
    let mut entries = field(roster.slots, Peers::All);
    entries.push(("typed", Box::new(ByStructs::new(roster.slots))));
    race::check(roster, entries);
}

pub(crate) fn transition_rate(roster: Roster) -> f64 {
    race::transition_rate(roster, ByHand::new, ByHand::states)
}

fn by_hand(roster: Roster) -> Entry<Senses> {
    ("match", Box::new(ByHand::new(roster)))
}

fn pair(roster: Roster) -> Vec<Entry<Senses>> {
    vec![by_hand(roster), ("botchart", Box::new(ByColumns::new(roster)))]
}

fn field(bots: usize, peers: Peers) -> Vec<Entry<Senses>> {
    let mut entries = pair(Roster::full(bots));
    if peers != Peers::None {
        entries.push(("statig", Box::new(ByStatig::new(bots))));
    }
    if peers == Peers::All || (peers == Peers::Quick && bots <= 10_000) {
        entries.push(("bonsai-bt", Box::new(ByBonsai::new(bots))));
    }
    entries
}
