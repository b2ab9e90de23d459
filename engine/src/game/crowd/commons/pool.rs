//! The values of shared variables.

use std::cmp::Reverse;

use crate::Entity;
use crate::base::digest::mix;
use crate::base::reuse::clone_in_place;
use crate::compile::chart::{Raw, Shape, Shared};
use crate::game::calls::Roster;
use crate::program::Program;
use crate::run::{Bits, Block, lanes_of};

#[derive(Default)]
pub(in crate::game::crowd) struct Pool {
    /// Sorted by key. A variable that nobody has written has none.
    pub values: Vec<Entry>,
    /// Those that are not in the values yet.
    pub writes: Vec<Write>,
    pub round: Round,
    /// What bots see: the values with the writes of the rounds that have ended.
    view: Vec<Entry>,
}

clone_in_place!(Pool { values, writes, round, view });

/// Writes are rivals only within one of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::game::crowd) enum Round {
    #[default]
    BeforeTick,
    Tick,
    AfterTick,
}

#[derive(Clone, Copy)]
pub(in crate::game::crowd) struct Entry {
    /// A digest of the variable's name and type, and of the group.
    pub key: u64,
    /// How many writes it has had. Of crowds that meet, the one with more is believed.
    pub version: u64,
    pub shape: Shape,
    pub raw: Raw,
}

#[derive(Clone, Copy)]
pub(in crate::game::crowd) struct Write {
    pub round: Round,
    pub entity: Entity,
    /// Its version is the write's place among those of its crowd.
    pub value: Entry,
    /// For an addition: what it starts from if the variable has no value yet.
    pub start: Option<Raw>,
}

impl Pool {
    /// Takes what the bots of `block` have noted.
    #[inline]
    pub(in crate::game::crowd) fn gather(
        &mut self,
        program: &Program,
        block: &mut Block,
        roster: &Roster,
    ) {
        for shared in &program.chart.shared {
            self.gather_one(program, shared, block, roster);
        }
    }

    fn gather_one(
        &mut self,
        program: &Program,
        shared: &Shared,
        block: &mut Block,
        roster: &Roster,
    ) {
        let (layout, shape) = (&program.layout, shared.copy.shape);
        for index in 0..block.width {
            let mut take = |flag| std::mem::take(&mut block.plane_mut(layout.flag(flag))[index]);
            let (assigned, added) =
                (take(shared.is_assigned), shared.sum.map_or(0, |it| take(it.has_added)));
            for (bit, lane) in Bits(assigned | added).map(|bit| (bit, index * 64 + bit)) {
                let (key, entity) =
                    (key(program, shared, block, lane), roster.entity(block.first_slot + lane));
                let mut write = |place, start| {
                    let (version, raw) = (self.writes.len() as u64, block.get(layout[place], lane));
                    let value = Entry { key, version, shape, raw };
                    self.writes.push(Write { round: self.round, entity, value, start });
                };
                let sum = shared.sum.filter(|_| added >> bit & 1 == 1);
                if assigned >> bit & 1 == 1 {
                    write(sum.map_or(shared.copy, |sum| sum.start), None);
                }
                if let Some(sum) = sum {
                    write(sum.total, Some(program.chart.cell(shared.copy.cell).initial));
                }
            }
        }
    }

    /// Gives a new bot its team's values, but for those that it was spawned with.
    pub(in crate::game::crowd) fn welcome(
        &self,
        program: &Program,
        block: &mut Block,
        lane: usize,
    ) {
        for shared in &program.chart.shared {
            if !block.bit(program.layout.flag(shared.is_assigned), lane) {
                let raw = self.value(program, shared, key(program, shared, block, lane));
                block.put(program.layout[shared.copy], lane, raw);
            }
        }
    }

    /// Gives all bots their teams' values.
    pub(super) fn spread(&self, program: &Program, blocks: &mut [Block]) {
        for shared in &program.chart.shared {
            let (group, copy, mut last) =
                (program.layout[shared.group], program.layout[shared.copy], None);
            for block in &mut *blocks {
                for index in 0..block.width {
                    for lane in lanes_of(&[block.alive()[index]]).map(|bit| index * 64 + bit) {
                        let own = block.get(group, lane);
                        let known = last.filter(|&(group, _)| group == own).map(|(_, raw)| raw);
                        let raw = known.unwrap_or_else(|| {
                            self.value(program, shared, key(program, shared, block, lane))
                        });
                        last = Some((own, raw));
                        block.put(copy, lane, raw);
                    }
                }
            }
        }
    }

    fn value(&self, program: &Program, shared: &Shared, key: u64) -> Raw {
        let found = self.view.binary_search_by_key(&key, |entry| entry.key);
        found.map_or(program.chart.cell(shared.copy.cell).initial, |index| self.view[index].raw)
    }

    /// Works the view out, and leaves the writes open.
    pub(in crate::game::crowd) fn preview(&mut self) {
        // Of rival assignments the last to be applied wins. Then come the additions.
        self.writes.sort_unstable_by_key(|Write { round, entity, value, start }| {
            (
                *round,
                start.is_some(),
                if start.is_some() { entity.0 } else { !entity.0 },
                value.version,
            )
        });
        self.view.clone_from(&self.values);
        let round = self.round;
        self.writes
            .iter()
            .take_while(|it| it.round < round)
            .for_each(|it| it.apply(&mut self.view));
    }

    /// Applies all writes for good.
    pub(super) fn commit(&mut self) {
        self.values.sort_unstable_by_key(|entry| (entry.key, Reverse(entry.version), entry.raw.0));
        self.values.dedup_by_key(|entry| entry.key);
        self.round = Round::BeforeTick;
        self.preview();
        self.writes.drain(..).for_each(|write| write.apply(&mut self.values));
        self.view.clone_from(&self.values);
    }

    /// Takes the writes of a crowd, and a copy of its values.
    pub(super) fn absorb(&mut self, other: &mut Pool) {
        self.values.extend_from_slice(&other.values);
        self.writes.append(&mut other.writes);
    }

    pub(super) fn adopt(&mut self, other: &Pool) {
        self.values.clone_from(&other.values);
        self.view.clone_from(&other.values);
        self.round = Round::BeforeTick;
    }
}

impl Write {
    fn apply(&self, values: &mut Vec<Entry>) {
        let Entry { key, shape, raw, .. } = self.value;
        let index = values.binary_search_by_key(&key, |entry| entry.key).unwrap_or_else(|index| {
            values.insert(index, Entry { key, version: 0, shape, raw: self.start.unwrap_or(raw) });
            index
        });
        let entry = &mut values[index];
        entry.version = entry.version.saturating_add(1);
        let add = |part: usize| match (entry.raw.0[part], raw.0[part]) {
            (a, b) if shape == Shape::Int => (a as i32).saturating_add(b as i32) as u32,
            (a, b) => (f32::from_bits(a) + f32::from_bits(b)).to_bits(),
        };
        entry.raw = if self.start.is_some() { Raw([0, 1, 2].map(add)) } else { raw };
    }
}

/// Snapshots store it.
fn key(program: &Program, shared: &Shared, block: &Block, lane: usize) -> u64 {
    let group = block.get(program.layout[shared.group], lane).as_wide();
    mix(mix(mix(0, shared.name.0), shared.copy.shape as u64), group)
}
