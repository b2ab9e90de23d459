//! Turns a snapshot back into a crowd.

use std::collections::BTreeMap;

use super::{Snapshot, StoredAddress, StoredBot, StoredCrowd, StoredLetter};
use crate::chart::{Chart, Raw};
use crate::crowd::{Bots, Crowd, Roster};
use crate::game::Bound;
use crate::program::{DIRTY, Letter, Program, RUNNING, plane_of};
use crate::runtime::{Address, BLOCK, Block, Delayed};
use crate::{Error, Machine, StateId, StateKind, clock};

impl<G> Crowd<G> {
    /// Replaces all bots by those of `snapshot`, with their old handles. If it is damaged, nothing changes.
    ///
    /// The game restores its own side of running tasks, so none is started or stopped. If the machine was edited since,
    /// the bots then go through a [reload](Crowd::reload), which may do both.
    pub fn restore(&mut self, game: &mut G, snapshot: &Snapshot) -> Result<(), Error> {
        let mut bots = self.bots.restored(snapshot)?;
        if bots.machine != self.bots.machine {
            let old = Bound::partly(&bots.machine, &self.bound.bindings).0;
            bots.reload(game, &self.bots.machine, &old, &self.bound);
        }
        self.bots = bots;
        Ok(())
    }
}

impl Bots {
    /// The bots of `snapshot` under the machine that it was made with, and debugged like these.
    fn restored(&self, Snapshot { checksum, crowd, .. }: &Snapshot) -> Result<Bots, Error> {
        let bad = |cause: &str| Error::BadSnapshot(cause.into());
        if *checksum != crowd.checksum() {
            return Err(bad("it is damaged, for its checksum does not match"));
        }
        let machine = match crowd.files.first() {
            _ if self
                .machine
                .files()
                .map(|file| file.1)
                .eq(crowd.files.iter().map(|file| &file.1)) =>
            {
                self.machine.clone()
            }
            Some((main, _)) => Machine::from_sources(
                main,
                &crowd.files.iter().cloned().collect::<BTreeMap<_, _>>(),
            )
            .map_err(|problems| bad(&format!("its machine does not load:\n{problems}")))?,
            None => return Err(bad("it has no machine")),
        };
        let mut bots = Bots::new(&machine, crowd.seed);
        bots.fill(crowd).ok_or_else(|| bad("its bots do not fit its machine"))?;
        (bots.moment.kernels, bots.moment.is_observed) =
            (self.moment.kernels, self.moment.is_observed);
        #[cfg(feature = "debug")]
        bots.watch(self.watched);
        Ok(bots)
    }

    fn fill(&mut self, crowd: &StoredCrowd) -> Option<()> {
        let machine = self.machine.clone();
        let program = machine.program();
        let states = program
            .chart
            .states
            .iter()
            .map(|state| (state.parent.map(|parent| parent.0), &state.name));
        let cells = program
            .chart
            .cells
            .iter()
            .map(|cell| (cell.owner.0, &cell.name, cell.place.shape.words() as u8));
        require(states.eq(crowd.states.iter().map(|state| (state.0, &state.1))))?;
        require(cells.eq(crowd.cells.iter().map(|cell| (cell.0, &cell.1, cell.2))))?;
        require(
            (0..=clock::END).contains(&crowd.now)
                && crowd.slots as usize <= crowd.generations.len() + crowd.bots.len(),
        )?;
        require(i64::try_from(crowd.ticks).is_ok())?;
        (self.ticks, self.moment.now) = (crowd.ticks, crowd.now);
        self.roster =
            Roster::stored(crowd.slots as usize, crowd.generations.clone(), crowd.free.clone())?;
        require(self.roster.len == crowd.bots.len())?;
        self.make_room(self.roster.slots);
        self.peers.forget_foreign(program);
        for (slot, bot) in self.roster.occupied().collect::<Vec<_>>().into_iter().zip(&crowd.bots) {
            let (block, lane) = (&mut self.blocks[slot / BLOCK], slot % BLOCK);
            self.roster.name(slot, bot.entity);
            fill_lane(program, bot, block, lane, crowd.now)?;
            if bot.is_new {
                self.peers.note_spawn(slot, crowd.ticks);
            }
            self.peers.publish_one(program, block, lane);
            self.peers
                .own_row_mut(slot)
                .iter_mut()
                .zip(row(program, &bot.published)?)
                .for_each(|(value, stored)| *value = stored);
        }
        for (to, stored, is_outgoing) in &crowd.messages {
            self.post.push(address(*to), letter(program, stored)?, *is_outgoing);
        }
        crowd.strangers.iter().try_for_each(|(entity, stored)| {
            row(program, stored).map(|row| self.peers.add_foreign(*entity, row))
        })
    }
}

fn fill_lane(
    program: &Program,
    bot: &StoredBot,
    block: &mut Block,
    lane: usize,
    now: i64,
) -> Option<()> {
    let (chart, mut words) = (&program.chart, &bot.words[..]);
    for cell in &chart.cells {
        block.put(
            cell.place,
            lane,
            Raw::from_words(cell.place.shape, words.split_off(..cell.place.shape.words())?),
        );
    }
    for &(state, entered) in &bot.active {
        let state = chart.states.get(state as usize).filter(|_| (0..=now).contains(&entered))?.id;
        block.set_bit(plane_of(state), lane, true);
        block.occupied.set(state, true);
        block.stamps.restore(program.layout.stamps[state.index()], lane, entered);
    }
    require(words.is_empty() && is_configuration(chart, block, lane))?;
    let is_running = !block.active(lane).any(|state| chart.is_end(chart.state(state)));
    block.set_bit(RUNNING, lane, is_running);
    block.set_bit(DIRTY, lane, true);
    for stored in &bot.waiting {
        require(block.mail.deliver(lane, letter(program, stored)?))?;
    }
    bot.delayed.iter().try_for_each(|stored| {
        let delayed = Delayed {
            due: stored.due,
            id: stored.id,
            to: stored.to.map(address),
            letter: letter(program, &stored.letter)?,
        };
        require(block.mail.delay(lane, delayed))
    })
}

/// Whether the active states of the bot are ones that it can be in together.
fn is_configuration(chart: &Chart, block: &Block, lane: usize) -> bool {
    let is_active = |state: StateId| block.is_active(state, lane);
    let is_sound = |state: &crate::State| {
        let (all, active) = (
            chart.real_children(state.id).count(),
            chart.real_children(state.id).filter(|&child| is_active(child)).count(),
        );
        let wanted = if state.kind == StateKind::Parallel { all } else { all.min(1) };
        !state.is_history() && state.parent.is_none_or(is_active) && active == wanted
    };
    is_active(StateId::ROOT) && block.active(lane).all(|state| is_sound(chart.state(state)))
}

fn letter(program: &Program, stored: &StoredLetter) -> Option<Letter> {
    let mut letter = Letter { sender: stored.sender, ..program.events.blank(stored.event) };
    letter.words.get_mut(..stored.words.len())?.copy_from_slice(&stored.words);
    Some(letter)
}

fn row(program: &Program, stored: &[[u32; 3]]) -> Option<impl Iterator<Item = Raw>> {
    (stored.len() == program.chart.peers.len()).then(|| stored.iter().copied().map(Raw))
}

fn address(address: StoredAddress) -> Address {
    match address {
        StoredAddress::Bot(entity) => Address::Bot(entity),
        StoredAddress::Group(group) => Address::Group(group),
    }
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}
