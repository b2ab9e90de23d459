//! Turns a crowd into a snapshot.

use std::collections::BTreeSet;

use super::{
    Snapshot, StoredAddress, StoredBot, StoredCommons, StoredCrowd, StoredEvent, StoredShared,
    Whole, stored_cells, stored_states,
};
use crate::Text;
use crate::compile::chart::{Raw, Shape};
use crate::game::crowd::Bots;
use crate::game::crowd::commons::{Entry, Round};
use crate::game::crowd::post::Message;
use crate::program::Letter;
use crate::run::{Address, BLOCK, Published};

pub(in crate::game::crowd) fn snapshot(bots: &Bots) -> Snapshot {
    Snapshot::of(Saver { bots, texts: BTreeSet::new() }.save())
}

/// For a recording, which has the machine elsewhere.
#[cfg(feature = "debug")]
pub(in crate::game::crowd) fn snapshot_without_files(bots: &Bots) -> Snapshot {
    let crowd = Saver { bots, texts: BTreeSet::new() }.save();
    Snapshot::of(StoredCrowd { files: Vec::new(), ..crowd })
}

/// For the crowd of one in a [`SavedBot`](crate::SavedBot).
pub(in crate::game::crowd) fn snapshot_taken_out(bots: &Bots) -> Snapshot {
    let crowd = Saver { bots, texts: BTreeSet::new() }.save();
    Snapshot::of(StoredCrowd { is_taken_out: true, ..crowd })
}

struct Saver<'a> {
    bots: &'a Bots,
    texts: BTreeSet<u64>,
}

impl Saver<'_> {
    fn save(mut self) -> StoredCrowd {
        let Bots { machine, roster, post, peers, ticks, moment, .. } = self.bots;
        let strangers = peers.foreign_rows().into_iter();
        StoredCrowd {
            files: machine.bare_files().to_vec(),
            brand: Whole(roster.brand.0),
            seed: Whole(moment.seed),
            ticks: Whole(*ticks),
            now: Whole(moment.time.now as u64),
            slots: Whole(roster.slots as u64),
            generations: roster.generations.iter().copied().map(Whole::of).collect(),
            free: roster.free.iter().copied().map(Whole::of).collect(),
            bots: roster.occupied().map(|slot| self.bot(slot)).collect(),
            inbox: post.inbox().map(|message| self.message(&message)).collect(),
            outbox: post
                .outbox
                .iter()
                .map(|(tick, message)| (Whole(*tick), self.message(message)))
                .collect(),
            is_exchanging: post.is_exchanging,
            strangers: strangers.map(|(entity, row)| (Whole(entity.0), self.row(&row))).collect(),
            commons: self.commons(),
            texts: self.texts.into_iter().map(|hash| Text(hash).to_string()).collect(),
            ..StoredCrowd::describing(machine.chart())
        }
    }

    fn commons(&mut self) -> StoredCommons {
        let Bots { pool, peers, .. } = self.bots;
        let writes = pool.writes.iter().map(|it| {
            let start = it.start.map(|raw| raw.0.map(Whole::of));
            (Whole(it.round as u64), Whole(it.entity.0), self.shared(&it.value), start)
        });
        StoredCommons {
            writes: writes.collect(),
            is_open: pool.round == Round::AfterTick,
            values: pool.values.iter().map(|entry| self.shared(entry)).collect(),
            holders: peers.holders.iter().map(|it| (Whole(it.0), Whole(it.1.0))).collect(),
        }
    }

    fn shared(&mut self, &Entry { key, version, shape, raw }: &Entry) -> StoredShared {
        (Whole(key), Whole(version), Whole(shape as u64), self.noted(shape, raw).0.map(Whole::of))
    }

    fn bot(&mut self, slot: usize) -> StoredBot {
        let Bots { machine, blocks, roster, peers, ticks, moment, .. } = self.bots;
        let (program, block, lane) = (machine.program(), &blocks[slot / BLOCK], slot % BLOCK);
        let mut words = Vec::new();
        for cell in stored_cells(&program.chart) {
            let raw = if block.is_active(cell.live_in, lane) {
                block.get(program.layout[cell.place], lane)
            } else {
                cell.initial
            };
            self.push(&mut words, cell.place.shape, raw);
        }
        let active =
            (0..).zip(stored_states(&program.chart)).filter(|it| block.is_active(it.1.id, lane));
        let entered =
            |state: &crate::compile::chart::State| block.entry_time(program, state.id, lane);
        let clock = (block.clocks.time(lane, moment).now, block.clocks.scale(lane));
        let delayed = block.mail.delayed.iter(lane);
        StoredBot {
            entity: Whole(roster.entity(slot).0),
            active: active
                .map(|(index, state)| (Whole(index), Whole(entered(state) as u64)))
                .collect(),
            clock: (clock != (moment.time.now, 1.0))
                .then(|| (Whole(clock.0 as u64), Whole::of(clock.1.to_bits()))),
            words,
            published: self.row(peers.own_row(slot)),
            is_new: peers.is_new(slot, *ticks),
            waiting: block.mail.waiting.iter(lane).map(|letter| self.event(letter, None)).collect(),
            delayed: delayed
                .map(|it| (Whole(it.due as u64), it.id.to_string(), self.event(&it.letter, it.to)))
                .collect(),
        }
    }

    fn message(&mut self, message: &Message) -> StoredEvent {
        self.event(&message.letter, Some(message.to))
    }

    fn event(&mut self, letter: &Letter, to: Option<Address>) -> StoredEvent {
        let mut words = Vec::new();
        for field in self.bots.machine.program().events.fields_of(letter) {
            self.push(&mut words, Shape::of(&field.ty), field.read(letter).into());
        }
        let to = match to {
            None => StoredAddress::Itself,
            Some(Address::Bot(entity)) => StoredAddress::Bot(Whole(entity.0)),
            Some(Address::Group(group)) => StoredAddress::Group(group.to_string()),
        };
        StoredEvent { name: letter.name.to_string(), sender: Whole(letter.sender.0), to, words }
    }

    fn row(&mut self, row: &[Published]) -> Vec<[Whole; 3]> {
        let values = self.bots.machine.chart().peers.iter().zip(row);
        values
            .map(|(peer, raw)| self.noted(peer.shape, raw.unwrap_or(peer.default)).0.map(Whole::of))
            .collect()
    }

    fn push(&mut self, words: &mut Vec<Whole>, shape: Shape, raw: Raw) {
        words.extend(self.noted(shape, raw).0.into_iter().take(shape.words()).map(Whole::of));
    }

    fn noted(&mut self, shape: Shape, raw: Raw) -> Raw {
        if shape == Shape::Text {
            self.texts.insert(raw.as_wide());
        }
        raw
    }
}
