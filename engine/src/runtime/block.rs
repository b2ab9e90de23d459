//! The storage of up to four thousand bots, by columns.

use super::kernels::Aligned;
use super::size::{Large, Medium, Size, Small};
use super::{Mail, Output, Stamps, StateSet};
use crate::chart::{Chart, Place, Raw, Shape, StateIndex, TaskSite};
use crate::game::Serial;
use crate::program::{DIRTY, Layout, Program, plane_of};
use crate::reuse::{bytes_of, clone_in_place};
use crate::{RunningTask, TaskId, Who};

/// Lanes in the largest block.
pub(crate) const BLOCK: usize = Large::LANES;
/// The lanes that a block grows through.
pub(crate) const SIZES: [usize; 8] = [1, 64, 128, 256, 512, 1024, 2048, BLOCK];

/// Each bot has one lane: a bit of every plane, and an element of every column.
#[derive(Debug)]
pub(crate) struct Block {
    pub lanes: usize,
    /// Words in one plane.
    pub width: usize,
    /// The crowd's slot for lane 0.
    pub first_slot: usize,
    first_flag: usize,
    pub planes: Aligned<u64>,
    pub words: Aligned<u32>,
    pub wides: Aligned<u64>,
    pub stamps: Stamps,
    /// At least the states that some bot here is in.
    pub occupied: StateSet,
    /// Before this time a block of few bots has nothing to do, unless one is changed or gets an event.
    pub quiet_until: i64,
    pub mail: Mail,
    pub output: Output,
}

clone_in_place!(Block {
    lanes,
    width,
    first_slot,
    first_flag,
    planes,
    words,
    wides,
    stamps,
    occupied,
    quiet_until,
    mail,
    output
});

impl Block {
    pub(crate) fn new(layout: &Layout, first_slot: usize, lanes: usize) -> Block {
        Block {
            lanes,
            width: width(lanes),
            first_slot,
            first_flag: layout.first_flag,
            planes: Aligned::zeroed(layout.planes * width(lanes)),
            words: Aligned::zeroed(layout.words * lanes),
            wides: Aligned::zeroed(layout.wides * lanes),
            stamps: Stamps::new(layout.stamp_columns, lanes, first_slot / BLOCK),
            occupied: StateSet::new(layout.states),
            quiet_until: 0,
            mail: Mail::default(),
            output: Output::default(),
        }
    }

    /// Makes room for `lanes` bots.
    pub(crate) fn grow(&mut self, lanes: usize) {
        self.planes.widen(self.width, width(lanes));
        self.words.widen(self.lanes, lanes);
        self.wides.widen(self.lanes, lanes);
        self.stamps.grow(lanes, self.first_slot / BLOCK);
        (self.lanes, self.width) = (lanes, width(lanes));
    }

    /// A copy of one bot, without its mail.
    #[cfg(feature = "debug")]
    pub(crate) fn lone(&self, lane: usize) -> Block {
        Block {
            lanes: 1,
            width: 1,
            first_slot: self.first_slot + lane,
            first_flag: self.first_flag,
            planes: Aligned::collect(
                self.planes.chunks(self.width).map(|plane| plane[lane / 64] >> (lane % 64) & 1),
            ),
            words: self.words.lane(self.lanes, lane),
            wides: self.wides.lane(self.lanes, lane),
            stamps: self.stamps.lone(lane),
            occupied: self.occupied.clone(),
            quiet_until: 0,
            mail: Mail::default(),
            output: Output::default(),
        }
    }

    /// Whether that slot of the crowd is among its lanes.
    #[inline]
    pub(crate) fn holds(&self, slot: usize) -> bool {
        slot.wrapping_sub(self.first_slot) < self.lanes
    }

    #[inline]
    pub(crate) fn plane(&self, plane: usize) -> &[u64] {
        &self.planes[plane * self.width..][..self.width]
    }

    #[inline]
    pub(crate) fn plane_mut(&mut self, plane: usize) -> &mut [u64] {
        let width = self.width;
        &mut self.planes[plane * width..][..width]
    }

    /// The plane of a bool cell.
    #[inline]
    pub(crate) fn flag(&self, place: Place) -> usize {
        self.first_flag + place.column as usize
    }

    /// The lanes that hold a bot.
    #[inline]
    pub(crate) fn alive(&self) -> &[u64] {
        self.plane(plane_of(StateIndex::ROOT))
    }

    #[inline]
    pub(crate) fn bit(&self, plane: usize, lane: usize) -> bool {
        self.planes[plane * self.width + lane / 64] >> (lane % 64) & 1 == 1
    }

    #[inline]
    pub(crate) fn set_bit(&mut self, plane: usize, lane: usize, is_set: bool) {
        let index = plane * self.width + lane / 64;
        self.planes[index] =
            self.planes[index] & !(1 << (lane % 64)) | u64::from(is_set) << (lane % 64);
    }

    #[inline]
    pub(crate) fn is_active(&self, state: StateIndex, lane: usize) -> bool {
        self.bit(plane_of(state), lane)
    }

    /// Whether a tick would do nothing here.
    #[inline(always)]
    pub(crate) fn is_at_rest(&self, program: &Program) -> bool {
        self.occupied.words.iter().zip(&program.busy).all(|(occupied, busy)| occupied & busy == 0)
            && self.plane(DIRTY).iter().all(|&word| word == 0)
            && self.mail.waiting.is_empty()
            && self.mail.delayed.is_empty()
    }

    /// The states that the bot in `lane` is in, in document order.
    pub(crate) fn active(&self, lane: usize) -> impl Iterator<Item = StateIndex> + '_ {
        super::lanes_of(&self.occupied.words)
            .map(|index| StateIndex(index as u32))
            .filter(move |&state| self.is_active(state, lane))
    }

    /// The sites whose tasks run for the bot in `lane`, in document order.
    pub(crate) fn tasks<'a>(
        &self,
        chart: &'a Chart,
        lane: usize,
    ) -> impl Iterator<Item = &'a TaskSite> {
        let sites =
            self.active(lane).filter_map(|state| Some(&chart.task_sites[chart.state(state).task?]));
        sites.filter(move |site| self.bit(self.flag(site.running), lane))
    }

    #[inline]
    pub(crate) fn serial(&self, site: &TaskSite, lane: usize) -> Serial {
        let [count, stamp] =
            [site.serial, site.stamp].map(|it| self.words[it.column as usize * self.lanes + lane]);
        Serial { count, stamp }
    }

    /// Those tasks as the game sees them.
    pub(crate) fn running_tasks(
        &self,
        program: &Program,
        lane: usize,
        bot: Who,
    ) -> Vec<RunningTask> {
        let Program { chart, catalog, .. } = program;
        let tasks = self.tasks(chart, lane).map(|site| RunningTask {
            id: TaskId { bot, serial: self.serial(site, lane) },
            state: catalog.state(site.state).id,
            name: chart.tasks[site.task].name.clone(),
            args: site.args.iter().map(|&place| self.get(place, lane).value(place.shape)).collect(),
        });
        tasks.collect()
    }

    #[inline(always)]
    pub(crate) fn get(&self, place: Place, lane: usize) -> Raw {
        let index = place.column as usize * self.lanes + lane;
        match place.shape {
            Shape::Bool => Raw::word(self.bit(self.flag(place), lane).into()),
            Shape::Int | Shape::Float => Raw::word(self.words[index]),
            Shape::Vec3 => Raw([0, 1, 2].map(|part| self.words[index + part * self.lanes])),
            Shape::Entity | Shape::Text | Shape::Wide => Raw::wide(self.wides[index]),
        }
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, place: Place, lane: usize, raw: Raw) {
        let index = place.column as usize * self.lanes + lane;
        match place.shape {
            Shape::Bool => self.set_bit(self.flag(place), lane, raw.0[0] != 0),
            Shape::Int | Shape::Float => self.words[index] = raw.0[0],
            Shape::Vec3 => {
                (0..3).for_each(|part| self.words[index + part * self.lanes] = raw.0[part])
            }
            Shape::Entity | Shape::Text | Shape::Wide => self.wides[index] = raw.as_wide(),
        }
    }

    /// Like [`Block::put`], from outside a tick: the bot's guards are asked again if this changes anything.
    #[inline(always)]
    pub(crate) fn change(&mut self, place: Place, lane: usize, raw: Raw) {
        let (differs, index) = (self.get(place, lane) != raw, DIRTY * self.width + lane / 64);
        self.planes[index] |= u64::from(differs) << (lane % 64);
        self.put(place, lane, raw);
    }

    /// Gives every lane the value `raw`.
    pub(crate) fn fill(&mut self, place: Place, raw: Raw) {
        (0..self.lanes).for_each(|lane| self.put(place, lane, raw));
    }

    /// Gives every lane the value that it has at `source` in `other`, a block of the same size.
    pub(crate) fn copy(&mut self, place: Place, other: &Block, source: Place) {
        let (to, from) = (place.column as usize * self.lanes, source.column as usize * self.lanes);
        match place.shape {
            Shape::Bool => {
                self.plane_mut(self.flag(place)).copy_from_slice(other.plane(other.flag(source)))
            }
            Shape::Entity | Shape::Text | Shape::Wide => {
                self.wides[to..][..self.lanes].copy_from_slice(&other.wides[from..][..self.lanes])
            }
            shape => {
                let length = shape.words() * self.lanes;
                self.words[to..][..length].copy_from_slice(&other.words[from..][..length]);
            }
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let columns = self.planes.bytes() + self.words.bytes() + self.wides.bytes();
        size_of::<Block>()
            + columns
            + self.stamps.bytes()
            + bytes_of(&self.occupied.words)
            + self.mail.bytes()
            + self.output.bytes()
    }
}

#[inline]
fn width(lanes: usize) -> usize {
    match lanes {
        ..=1 => 1,
        _ if lanes <= Small::LANES => Small::WORDS,
        _ if lanes <= Medium::LANES => Medium::WORDS,
        _ => Large::WORDS,
    }
}
