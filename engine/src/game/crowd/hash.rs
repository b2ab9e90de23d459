//! One number for all that a crowd's future depends on.

use super::Bots;
use crate::StateRole;
use crate::base::digest::mix;
use crate::compile::chart::{Cell, Fact, Raw, Shape};
use crate::program::{Letter, Program};
use crate::run::{Address, Block, lanes_of};

pub(super) fn hash(bots: &Bots) -> u64 {
    let program = bots.machine.program();
    let mut hash = mix(mix(bots.moment.seed, bots.ticks), bots.moment.time.now as u64);
    for block in &bots.blocks {
        for lane in lanes_of(block.alive()) {
            let who = bots.roster.who(block.first_slot + lane);
            hash =
                mix(hash, hash_bot(bots, mix(who.id.number(), mix(0, who.entity.0)), block, lane));
        }
    }
    let writes = bots.pool.writes.iter().map(|write| (write.entity.0, &write.value));
    // A sum, since their order shows in which order the bots were run.
    let shared = bots.pool.values.iter().map(|entry| (entry.version, entry)).chain(writes);
    hash = shared.fold(hash, |hash, (by, it)| {
        hash.wrapping_add(mix_value(mix(it.key, by), it.shape, it.raw))
    });
    hash = bots.peers.holders.iter().fold(hash, |hash, it| mix(mix(hash, it.0), it.1.0));
    bots.post.inbox().chain(bots.post.outbox.iter().map(|it| it.1)).fold(hash, |hash, message| {
        mix_letter(mix_address(hash, Some(message.to)), program, &message.letter)
    })
}

pub(super) fn hash_bot(bots: &Bots, mut hash: u64, block: &Block, lane: usize) -> u64 {
    let program = bots.machine.program();
    let clock = (block.clocks.time(lane, &bots.moment).now, block.clocks.scale(lane));
    if clock != (bots.moment.time.now, 1.0) {
        hash = mix(mix(hash, clock.0 as u64), clock.1.to_bits().into());
    }
    for state in block
        .active(&program.chart, lane)
        .filter(|&it| program.chart.state(it).role != StateRole::Hidden)
    {
        let entered = block.entry_time(program, state, lane);
        hash = mix(mix(hash, state.index() as u64), entered as u64);
    }
    let counts = |cell: &&Cell| {
        !cell.fact.is_scratch() && cell.fact != Fact::Stamp && block.is_active(cell.live_in, lane)
    };
    hash = program.chart.cells.iter().filter(counts).fold(hash, |hash, cell| {
        mix_value(hash, cell.place.shape, block.get(program.layout[cell.place], lane))
    });
    if program.reads_peers {
        let slot = block.first_slot + lane;
        let published = program.chart.peers.iter().zip(bots.peers.own_row(slot));
        hash = mix(hash, bots.peers.is_new(slot, bots.ticks).into());
        hash = published.fold(hash, |hash, (peer, raw)| {
            mix_value(hash, peer.shape, raw.unwrap_or(peer.default))
        });
    }
    hash =
        block.mail.waiting.iter(lane).fold(hash, |hash, letter| mix_letter(hash, program, letter));
    block.mail.delayed.iter(lane).fold(hash, |hash, delayed| {
        mix_letter(
            mix_address(mix(mix(hash, delayed.due as u64), delayed.id.0), delayed.to),
            program,
            &delayed.letter,
        )
    })
}

fn mix_value(hash: u64, shape: Shape, raw: Raw) -> u64 {
    // Processors differ in which NaN they make.
    let plain = |word: u32| if f32::from_bits(word).is_nan() { f32::NAN.to_bits() } else { word };
    match shape {
        Shape::Float | Shape::Vec3 => {
            raw.0[..shape.words()].iter().fold(hash, |hash, &word| mix(hash, plain(word).into()))
        }
        _ => mix(hash, raw.as_wide()),
    }
}

fn mix_letter(hash: u64, program: &Program, letter: &Letter) -> u64 {
    let fields = program.events.fields_of(letter).iter();
    fields.fold(mix(mix(hash, letter.name.0), letter.sender.0), |hash, field| {
        mix_value(hash, Shape::of(&field.ty), field.read(letter).into())
    })
}

fn mix_address(hash: u64, address: Option<Address>) -> u64 {
    match address {
        None => mix(hash, 0),
        Some(Address::Bot(entity)) => mix(mix(hash, 1), entity.0),
        Some(Address::Group(group)) => mix(mix(hash, 2), group.0),
    }
}
