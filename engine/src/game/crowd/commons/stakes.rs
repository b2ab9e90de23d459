//! Who holds a token or waits for one, for a debugger to show.

use crate::Entity;
use crate::game::crowd::Crowd;
use crate::program::{Program, RUNNING};
use crate::run::Bits;

/// One bot's claim of a token.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stake {
    /// The bot.
    pub entity: Entity,
    /// The token's name.
    pub token: String,
    /// How many bots can hold it at once.
    pub count: u32,
    /// The ticks for which the bot has waited. `None` if it has the token, or gets it on its next tick.
    pub waited: Option<u32>,
    /// Rivals have the same: it stands for the token, the group and the argument.
    pub(crate) ticket: u64,
}

pub(crate) fn stakes<G>(crowd: &Crowd<G>) -> Vec<Stake> {
    let (Program { chart, layout, .. }, mut stakes) = (crowd.machine().program(), Vec::new());
    for claim in &chart.claims {
        let token = &chart.tokens[claim.token];
        for block in &crowd.bots.blocks {
            let lanes = (0..block.width).flat_map(|word| {
                let bits = |flag| block.plane(layout.flag(flag))[word];
                let any = bits(claim.is_held) | bits(claim.is_waiting);
                Bits(any & block.plane(RUNNING)[word]).map(move |bit| word * 64 + bit)
            });
            stakes.extend(lanes.map(|lane| {
                let raw = |place| block.get(layout[place], lane);
                let [is_held, is_granted] =
                    [claim.is_held, claim.is_granted].map(|it| block.bit(layout.flag(it), lane));
                let ticket = if is_held { claim.held_ticket } else { claim.wanted_ticket };
                Stake {
                    entity: crowd.bots.roster.entity(block.first_slot + lane),
                    token: token.name.clone(),
                    count: token.count,
                    waited: (!is_held && !is_granted).then(|| raw(claim.waited).0[0]),
                    ticket: raw(ticket).as_wide(),
                }
            }));
        }
    }
    stakes
}
