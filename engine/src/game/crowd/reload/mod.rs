//! Moves living bots from one machine to another.

mod carry;
mod loss;
mod nodes;
mod pairing;
mod pairs;
mod transitions;
mod trees;

use super::host::{Outside, Screened};
use super::{Bots, dispatch};
#[cfg(feature = "debug")]
use super::{tape, watch};
use crate::game::calls::{Bound, Game};
use crate::run::{BLOCK, Block, Context, Moment, Time};
use crate::{Change, Happening, Machine, StateId};
use carry::Course;
use loss::Losses;
pub use loss::{Loss, LossKind};
use pairs::Pairs;

/// A reload of which the old machine's part is done.
struct Halfway {
    pairs: Pairs,
    /// By block.
    courses: Vec<Course>,
    losses: Losses,
}

pub(super) fn reload<G>(
    bots: &mut Bots,
    game: &mut G,
    machine: &Machine,
    old: &Bound<G>,
    new: &Bound<G>,
) {
    bots.report.begin();
    #[cfg(feature = "debug")]
    tape::with(bots, |tape, bots| tape.write_inputs(bots));
    let halfway = leave_old(bots, &mut (old, &mut *game), machine);
    enter_new(bots, &mut (new, game), machine, halfway);
    #[cfg(feature = "debug")]
    tape::with(bots, |tape, bots| tape.reloaded(bots));
}

/// Brings the bot of the crowd `alone`, in a block that already has its slot here, over to this crowd's machine.
pub(super) fn reload_alone<G>(
    bots: &mut Bots,
    game: &mut G,
    [old_bound, new_bound]: [&Bound<G>; 2],
    alone: &mut Bots,
    mut block: Block,
) -> Block {
    let (before, machine) = (alone.machine.clone(), bots.machine.clone());
    let (old, new, mut losses) = (before.program(), machine.program(), Losses::default());
    let time = Time { now: alone.moment.time.now, ..bots.pause().time };
    let moment = Moment { time, is_observed: false, ..bots.pause() };
    let pairs = Pairs::new(&old.chart, &new.chart);
    let mut course = Course::new(&pairs, &old.chart, &new.chart, &block);
    course.count_losses(&pairs, old, &block, &mut losses);
    let host = Outside { senses: &(old_bound, &*game), roster: &bots.roster, peers: &bots.peers };
    // This crowd's table of peers is not in the terms of that machine.
    let blind = Screened { host: &host, sees: |_, _| false };
    course.leave(&pairs, &Context::new(old, &moment, &blind), &mut block);
    bots.pool.gather(old, &mut block, &bots.roster);
    let mut translate = |letter: &_| carry::translate(letter, old, new, &mut losses);
    block
        .output
        .messages
        .retain_mut(|message| translate(&message.2).map(|it| message.2 = it).is_some());
    alone.post.filter_map(translate);
    block.end_run();
    dispatch::dispatch_stranger(bots, &mut (old_bound, &mut *game), &mut block);

    let mut block = course.carry(&pairs, old, new, &mut block, &mut losses);
    bots.report.losses = losses.list();
    bots.peers.publish_one(new, &block, 0);
    let host = Outside { senses: &(new_bound, &*game), roster: &bots.roster, peers: &bots.peers };
    course.arrive(&pairs, &Context::new(new, &moment, &host), &mut block);
    block.end_run();
    dispatch::dispatch_stranger(bots, &mut (new_bound, game), &mut block);
    block
}

fn leave_old(bots: &mut Bots, game: &mut dyn Game, machine: &Machine) -> Halfway {
    let (pairs, moment) = (Pairs::new(bots.machine.chart(), machine.chart()), bots.pause());
    let (mut courses, mut losses) = (Vec::new(), Losses::default());
    for index in 0..bots.blocks.len() {
        let course =
            Course::new(&pairs, bots.machine.chart(), machine.chart(), &bots.blocks[index]);
        course.count_losses(&pairs, bots.machine.program(), &bots.blocks[index], &mut losses);
        let host = Outside { senses: game, roster: &bots.roster, peers: &bots.peers };
        course.leave(
            &pairs,
            &Context::new(bots.machine.program(), &moment, &host),
            &mut bots.blocks[index],
        );
        courses.push(course);
    }
    (0..bots.blocks.len()).for_each(|block| dispatch::end_run(bots, game, block));
    Halfway { pairs, courses, losses }
}

fn enter_new(
    bots: &mut Bots,
    game: &mut dyn Game,
    machine: &Machine,
    Halfway { pairs, mut courses, mut losses }: Halfway,
) {
    let observed = bots.roster.occupied().take_while(|_| bots.moment.is_observed);
    let kept: Vec<_> = observed.map(|slot| (slot, kept_states(bots, slot))).collect();
    let before = std::mem::replace(&mut bots.machine, machine.clone());
    let (old, new, moment) = (before.program(), machine.program(), bots.pause());
    for (block, course) in bots.blocks.iter_mut().zip(&mut courses) {
        *block = course.carry(&pairs, old, new, block, &mut losses);
    }
    kept.into_iter().for_each(|(slot, states)| report_new_handles(bots, slot, states));
    bots.post.filter_map(|letter| carry::translate(letter, old, new, &mut losses));
    bots.report.losses = losses.list();
    bots.peers = bots.peers.reloaded(old, new, &bots.blocks);
    bots.referee.iter_mut().for_each(|referee| referee.reload(&old.chart, &new.chart));
    for (block, course) in bots.blocks.iter_mut().zip(&courses) {
        let host = Outside { senses: game, roster: &bots.roster, peers: &bots.peers };
        course.arrive(&pairs, &Context::new(new, &moment, &host), block);
    }
    (0..bots.blocks.len()).for_each(|block| dispatch::end_run(bots, game, block));
    #[cfg(feature = "debug")]
    watch::watch(bots, bots.watched);
}

/// Halfway through a reload, a bot can be in a state without being in its parent.
fn kept_states(bots: &Bots, slot: usize) -> Vec<StateId> {
    let (block, program) = (&bots.blocks[slot / BLOCK], bots.machine.program());
    let kept = program.chart.states.iter().filter(|it| block.is_active(it.id, slot % BLOCK));
    kept.map(|state| program.catalog.state(state.id).id).collect()
}

/// A state that a bot keeps under another handle is exited as the one and entered as the other, so that the changes add up.
fn report_new_handles(bots: &mut Bots, slot: usize, before: Vec<StateId>) {
    let (bot, after) = (bots.roster.who(slot), kept_states(bots, slot));
    let exits =
        before.iter().rev().filter(|it| !after.contains(it)).map(|&it| Happening::Exited(it));
    let entries = after.iter().filter(|it| !before.contains(it)).map(|&it| Happening::Entered(it));
    bots.report.changes.extend(exits.chain(entries).map(|what| Change::new(bot, what)));
}
