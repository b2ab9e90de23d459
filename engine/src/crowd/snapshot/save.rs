//! Turns a crowd into a snapshot.

use std::collections::BTreeSet;

use super::{Format, Snapshot, StoredAddress, StoredBot, StoredCrowd, StoredDelayed, StoredLetter};
use crate::Text;
use crate::chart::{Raw, Shape};
use crate::crowd::{Bots, Crowd};
use crate::program::Letter;
use crate::runtime::{Address, BLOCK};

impl<G> Crowd<G> {
    /// All of the crowd, to store. For a rollback a clone is much faster.
    pub fn snapshot(&self) -> Snapshot {
        Saver { bots: &self.bots, texts: BTreeSet::new() }.save()
    }
}

struct Saver<'a> {
    bots: &'a Bots,
    texts: BTreeSet<u64>,
}

impl Saver<'_> {
    fn save(mut self) -> Snapshot {
        let Bots { machine, roster, post, peers, ticks, moment, .. } = self.bots;
        let chart = machine.chart();
        let crowd = StoredCrowd {
            files: machine.files().map(|(name, text)| (name.into(), text.into())).collect(),
            states: chart
                .states
                .iter()
                .map(|state| (state.parent.map(|parent| parent.0), state.name.clone()))
                .collect(),
            cells: chart
                .cells
                .iter()
                .map(|cell| (cell.owner.0, cell.name.clone(), cell.place.shape.words() as u8))
                .collect(),
            seed: moment.seed,
            ticks: *ticks,
            now: moment.now,
            slots: roster.slots as u32,
            generations: roster.generations.clone(),
            free: roster.free.clone(),
            bots: roster.occupied().map(|slot| self.bot(slot)).collect(),
            messages: post
                .messages
                .iter()
                .map(|message| {
                    (address(message.to), self.letter(&message.letter), message.is_outgoing)
                })
                .collect(),
            strangers: peers
                .foreign_rows()
                .into_iter()
                .map(|(entity, row)| (entity, self.row(row)))
                .collect(),
            texts: self.texts.into_iter().map(Text).collect(),
        };
        Snapshot { format: Format, checksum: crowd.checksum(), crowd }
    }

    fn bot(&mut self, slot: usize) -> StoredBot {
        let Bots { machine, blocks, roster, peers, ticks, .. } = self.bots;
        let (program, block, lane) = (machine.program(), &blocks[slot / BLOCK], slot % BLOCK);
        let mut words = Vec::new();
        program
            .chart
            .cells
            .iter()
            .for_each(|cell| self.push(&mut words, cell.place.shape, block.get(cell.place, lane)));
        StoredBot {
            entity: roster.entity(slot),
            active: block
                .active(lane)
                .map(|state| {
                    (state.0, block.stamps.get(program.layout.stamps[state.index()], lane))
                })
                .collect(),
            words,
            published: self.row(peers.own_row(slot)),
            is_new: peers.is_new(slot, *ticks),
            waiting: block.mail.waiting.iter(lane).map(|letter| self.letter(letter)).collect(),
            delayed: (block.mail.delayed.iter(lane))
                .map(|delayed| StoredDelayed {
                    due: delayed.due,
                    id: delayed.id,
                    to: delayed.to.map(address),
                    letter: self.letter(&delayed.letter),
                })
                .collect(),
        }
    }

    fn letter(&mut self, letter: &Letter) -> StoredLetter {
        let mut words = Vec::new();
        for field in self.bots.machine.program().events.fields_of(letter) {
            self.push(&mut words, Shape::of(&field.ty), field.read(letter).into());
        }
        StoredLetter { event: letter.name, sender: letter.sender, words }
    }

    fn row(&mut self, row: &[Raw]) -> Vec<[u32; 3]> {
        self.bots
            .machine
            .chart()
            .peers
            .iter()
            .zip(row)
            .for_each(|(peer, &raw)| self.note(peer.shape, raw));
        row.iter().map(|raw| raw.0).collect()
    }

    fn push(&mut self, words: &mut Vec<u32>, shape: Shape, raw: Raw) {
        self.note(shape, raw);
        words.extend(&raw.0[..shape.words()]);
    }

    fn note(&mut self, shape: Shape, raw: Raw) {
        if shape == Shape::Text {
            self.texts.insert(raw.as_wide());
        }
    }
}

fn address(address: Address) -> StoredAddress {
    match address {
        Address::Bot(entity) => StoredAddress::Bot(entity),
        Address::Group(group) => StoredAddress::Group(group),
    }
}
