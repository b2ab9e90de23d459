//! What the link keeps for one crowd: its breakpoints, its counts, and the settings to give back.

use std::collections::HashSet;

use crate::link::Breakpoint;
use crate::link::breakpoint::Target;
use crate::link::protocol::CrowdView;
use crate::{BotId, Crowd, Happening, Machine};

/// Breakpoints, with what they stand for in one machine.
pub(super) struct Traps {
    machine: Machine,
    list: Vec<Breakpoint>,
    armed: Vec<Trap>,
}

struct Trap {
    index: usize,
    target: Target,
    /// The bots of which a guard is true already. It stops a bot only by turning true.
    holding: HashSet<BotId>,
}

impl Traps {
    /// Also says why some mean nothing in `machine`. Those are kept, since a reload may mend them.
    pub(super) fn new(machine: &Machine, list: Vec<Breakpoint>) -> (Traps, Vec<String>) {
        let (mut armed, mut faults) = (Vec::new(), Vec::new());
        for (index, breakpoint) in list.iter().enumerate() {
            match breakpoint.resolve(machine) {
                Ok(target) => armed.push(Trap { index, target, holding: HashSet::new() }),
                Err(fault) => faults.push(fault),
            }
        }
        (Traps { machine: machine.clone(), list, armed }, faults)
    }
}

pub(super) struct Tap {
    traps: Traps,
    ticks: u64,
    fired: Vec<u64>,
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
            fired: Vec::new(),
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
            let old = std::mem::take(&mut self.traps.armed);
            self.traps = Traps::new(crowd.machine(), std::mem::take(&mut self.traps.list)).0;
            self.fired.clear();
            self.note_holding(game, crowd);
            for old in old {
                if let Some(new) = self.traps.armed.iter_mut().find(|new| new.index == old.index) {
                    new.holding = old.holding;
                }
            }
        }
        std::mem::replace(&mut self.ticks, crowd.ticks()) != crowd.ticks()
    }

    pub(super) fn arm<G>(&mut self, game: &G, crowd: &Crowd<G>, traps: Traps) {
        self.traps = traps;
        self.note_holding(game, crowd);
    }

    /// A bot that hit a breakpoint in the last tick, the watched one if it can be, with that one's index.
    pub(super) fn spring<G>(
        &mut self,
        game: &G,
        crowd: &Crowd<G>,
        watched: Option<BotId>,
    ) -> Option<(BotId, usize)> {
        let mut hits = Vec::new();
        for trap in &mut self.traps.armed {
            let any_bot = self.traps.list[trap.index].any_bot;
            let bots = trap.caught(game, crowd).into_iter();
            let counted = bots.filter(|&bot| any_bot || Some(bot) == watched);
            hits.extend(counted.map(|bot| (bot, trap.index)));
        }
        hits.into_iter().min_by_key(|(bot, _)| Some(*bot) != watched)
    }

    pub(super) fn count_transitions<G>(&mut self, crowd: &Crowd<G>) {
        self.fired.resize(crowd.machine().transitions().len(), 0);
        for change in crowd.peek_changes() {
            if let Happening::Fired(transition) = change.what
                && let Some(fired) = crowd.machine().find_transition(transition)
            {
                self.fired[fired.id.index()] += 1;
            }
        }
    }

    pub(super) fn view<G>(&mut self, crowd: &Crowd<G>) -> CrowdView {
        CrowdView {
            machine: None,
            ticks: crowd.ticks(),
            bots: crowd.len(),
            counts: crowd.machine().states().iter().map(|state| crowd.count(state.id)).collect(),
            fired: std::mem::take(&mut self.fired),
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
        let needs_changes = |trap: &Trap| {
            matches!(trap.target, Target::Happening(_)) && self.traps.list[trap.index].any_bot
        };
        let observes = counts || self.traps.armed.iter().any(needs_changes);
        if observes != crowd.is_observed() && (observes || self.observes) {
            self.observes = observes;
            crowd.observe(observes);
        }
    }

    pub(super) fn remove<G>(mut self, crowd: &mut Crowd<G>) {
        self.traps.armed.clear();
        self.adjust(crowd, None, false);
    }

    fn note_holding<G>(&mut self, game: &G, crowd: &Crowd<G>) {
        self.traps.armed.iter_mut().for_each(|trap| drop(trap.caught(game, crowd)));
    }
}

impl Trap {
    fn caught<G>(&mut self, game: &G, crowd: &Crowd<G>) -> Vec<BotId> {
        match &self.target {
            Target::Happening(sought) => {
                let changes = crowd.peek_changes().iter().filter(|change| change.what == *sought);
                let traced = crowd.trace().filter(|trace| {
                    trace.steps.iter().any(|step| step.happenings.contains(sought))
                });
                changes.map(|change| change.bot).chain(traced.map(|trace| trace.bot)).collect()
            }
            Target::Query(query) => {
                let mut bots = crowd.matching(game, query).unwrap_or_default();
                let before = std::mem::replace(&mut self.holding, bots.iter().copied().collect());
                bots.retain(|bot| !before.contains(bot));
                bots
            }
        }
    }
}
