//! Asks the machine's rules at the end of each tick. None of this changes a result.

use super::host::Outside;
use super::{Bots, Fault, dispatch};
use crate::base::clock;
use crate::base::reuse::clone_in_place;
use crate::compile::chart::Chart;
use crate::game::calls::Game;
use crate::program::{Code, Column, Label};
use crate::run::{Block, Context, Mask, Moment};

pub(super) struct Referee {
    pub rules: usize,
    /// For each slot, as far as it reaches, and each rule.
    pub standings: Vec<Standing>,
}

clone_in_place!(Referee { rules, standings });

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Standing {
    #[default]
    Kept,
    /// The guard has been true since the end of the tick at that time.
    TrueSince(i64),
    /// It is reported again only after the guard has been false.
    Broken,
}

impl Referee {
    pub(super) fn new(chart: &Chart) -> Referee {
        Referee { rules: chart.rules.len(), standings: Vec::new() }
    }

    pub(super) fn forget(&mut self, slot: usize) {
        let own = self.standings.iter_mut().skip(slot * self.rules).take(self.rules);
        own.for_each(|standing| *standing = Standing::Kept);
    }

    /// A rule goes on counting if it has the same name and guard.
    pub(super) fn reload(&mut self, old: &Chart, new: &Chart) {
        let same = |rule: &crate::Rule| {
            old.rules.iter().position(|it| (&it.name, &it.never) == (&rule.name, &rule.never))
        };
        let sources: Vec<_> = new.rules.iter().map(same).collect();
        let rows = self.standings.chunks(self.rules.max(1));
        let standings =
            rows.flat_map(|row| sources.iter().map(|it| it.map_or(Standing::Kept, |it| row[it])));
        *self = Referee { rules: sources.len(), standings: standings.collect() };
    }
}

#[inline(never)]
pub(super) fn ask_rules(bots: &mut Bots, game: &mut dyn Game) {
    let (program, moment) = (bots.machine.program(), Moment { watched: None, ..bots.moment });
    let Some(Referee { rules, standings }) = &mut bots.referee else { return };
    standings.resize(standings.len().max(bots.roster.slots * *rules), Standing::Kept);
    let host = Outside { senses: game, roster: &bots.roster, peers: &bots.peers };
    let evaluate = |(code, result): &(Code, Column), block: &mut Block, lanes: &Mask| {
        block.reserve(code.columns);
        Context { code, ..Context::new(program, &moment, &host) }.run(
            block,
            Label::default(),
            lanes,
        );
        *result
    };
    for (index, (rule, code)) in program.chart.rules.iter().zip(program.rules()).enumerate() {
        for block in &mut bots.blocks {
            let alive = Mask::from_words(block.alive());
            let truths = evaluate(&code.guard, block, &alive);
            let truths = block.mask(truths.plane()) & alive;
            let allowed = code.allowed.as_ref().map(|code| evaluate(code, block, &truths));
            for lane in alive.lanes() {
                let (slot, now) = (block.first_slot + lane, block.clocks.time(lane, &moment).now);
                let standing = &mut standings[slot * *rules + index];
                let since = match *standing {
                    _ if !truths.contains(lane) => {
                        *standing = Standing::Kept;
                        continue;
                    }
                    Standing::Broken => continue,
                    Standing::Kept => now,
                    Standing::TrueSince(since) => since,
                };
                let seconds = allowed.map_or(0.0, |column| block.get(column, lane).as_float());
                let length = clock::span(seconds);
                if length > 0 && now - since <= length + clock::slack(length) {
                    *standing = Standing::TrueSince(since);
                    continue;
                }
                *standing = Standing::Broken;
                let lasting =
                    if length > 0 { format!(" for more than {seconds} s") } else { String::new() };
                let message = format!(
                    "the rule `{}` is broken: `{}` is true{lasting}",
                    rule.name, rule.never
                );
                let rule = Some(rule.name.clone());
                bots.report.fault(Fault { rule, ..Fault::new(bots.roster.who(slot), message) });
            }
        }
    }
    (0..bots.blocks.len()).for_each(|block| dispatch::dispatch(bots, game, block));
}
