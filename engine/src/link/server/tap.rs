//! What the link keeps for one crowd: its breakpoints, its counts, and the settings to give back.

use crate::debug::{Counts, Seen, Traps};
use crate::game::crowd::inspect;
use crate::link::protocol::CrowdView;
use crate::{BotId, Crowd, Machine};

pub(super) struct Tap {
    traps: Traps,
    ticks: u64,
    /// Since the last look, while transitions are counted.
    counts: Option<Counts>,
    /// Whom the game itself was watching before the link took over.
    watched_before: Option<Option<BotId>>,
    /// Whether it was the link that made the crowd log its changes.
    observes: bool,
}

impl Tap {
    pub(super) fn new<G>(crowd: &Crowd<G>) -> Tap {
        Tap {
            traps: Traps::new(crowd.machine(), Vec::new()).0,
            ticks: crowd.ticks(),
            counts: None,
            watched_before: None,
            observes: false,
        }
    }

    /// Whether `crowd` still runs the same file, and so is taken for the same crowd.
    pub(super) fn suits<G>(&self, crowd: &Crowd<G>) -> bool {
        let main = |machine| Machine::files(machine).next().map(|(name, _)| name);
        main(&self.traps.machine) == main(crowd.machine())
    }

    /// Follows a reload, and tells whether the crowd has ticked since the last call.
    pub(super) fn catch_up<G>(&mut self, game: &G, crowd: &Crowd<G>) -> bool {
        if self.traps.machine != *crowd.machine() {
            self.traps.replace(&peek(game, crowd), self.traps.list.clone());
            self.counts = None;
        }
        std::mem::replace(&mut self.ticks, crowd.ticks()) != crowd.ticks()
    }

    pub(super) fn arm<G>(&mut self, game: &G, crowd: &Crowd<G>, traps: Traps) {
        self.traps = traps;
        self.traps.prime(&peek(game, crowd));
    }

    /// A bot that hit a breakpoint in the last tick, the watched one if it can be, with that one's index.
    pub(super) fn spring<G>(
        &mut self,
        game: &G,
        crowd: &Crowd<G>,
        watched: Option<BotId>,
    ) -> Option<(BotId, usize)> {
        self.traps.spring(&peek(game, crowd), watched)
    }

    pub(super) fn count_transitions<G>(&mut self, crowd: &Crowd<G>) {
        let counts = self.counts.get_or_insert_with(|| Counts::new(crowd.machine()));
        counts.add_changes(inspect::peek_changes(crowd));
    }

    pub(super) fn view<G>(&mut self, crowd: &Crowd<G>) -> CrowdView {
        CrowdView {
            machine: None,
            ticks: crowd.ticks(),
            bots: crowd.len(),
            counts: crowd.machine().states().iter().map(|state| crowd.count(state.id)).collect(),
            fired: self.counts.take().map(|counts| counts.fired).unwrap_or_default(),
        }
    }

    /// Makes the crowd record what is needed, and no more.
    pub(super) fn adjust<G>(&mut self, crowd: &mut Crowd<G>, watched: Option<BotId>, counts: bool) {
        let watched_now = crowd.trace().map(|trace| trace.bot);
        if watched.is_some() && watched != watched_now {
            self.watched_before.get_or_insert(watched_now);
            crowd.watch(watched);
        } else if let Some(before) = self.watched_before.take_if(|_| watched.is_none()) {
            crowd.watch(before);
        }
        let observes = counts || self.traps.needs_changes();
        if observes != inspect::is_observed(crowd) && (observes || self.observes) {
            self.observes = observes;
            crowd.observe(observes);
        }
    }

    pub(super) fn remove<G>(mut self, crowd: &mut Crowd<G>) {
        self.traps = Traps::new(crowd.machine(), Vec::new()).0;
        self.adjust(crowd, None, false);
    }
}

/// Looks at a crowd without taking its news from the game.
fn peek<'a, G>(game: &'a G, crowd: &'a Crowd<G>) -> Seen<'a, G> {
    Seen { crowd, game, changes: inspect::peek_changes(crowd) }
}
