//! A recording as a run: of a file, or of a game that is still playing.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Frame, Incident, Mark, Run, Scout, Seen};
use crate::record::Figure;
use crate::replay::{Recording, Replay};
use crate::{Entity, Problem};

/// How much of a recording that grows is kept in memory.
const MOST_BYTES: usize = 256 << 20;
/// The length of a tick, where the recording gives no hint.
const USUAL_DT: f64 = 1.0 / 60.0;

/// A [`Recording`] with a place in it. Give it to a [`Debugger`](super::Debugger).
#[derive(Default)]
pub struct Rerun {
    recording: Arc<Recording>,
    head: Replay,
    scouts: [Replay; 2],
    /// Bytes that came while the recording was lent out.
    waiting: Vec<u8>,
    /// The last tick and the size of each batch of bytes that is kept, and the sum of those sizes.
    batches: (VecDeque<(u64, usize)>, usize),
    /// The recording's faults by tick, and how many of them those are.
    incidents: (BTreeMap<u64, Vec<Incident>>, usize),
    marks: Vec<(u64, Mark)>,
    /// Also of the bots that are gone, or not there yet.
    names: BTreeMap<Entity, String>,
}

impl Rerun {
    /// At the recording's first tick.
    pub fn new(recording: Recording) -> Rerun {
        let mut rerun = Rerun { recording: Arc::new(recording), ..Rerun::default() };
        rerun.index();
        rerun
    }

    /// Adds the next bytes of a [`Tail`](crate::record::Tail). The oldest ticks go when there are more than 256 MiB.
    pub fn extend(&mut self, bytes: &[u8]) -> Result<(), Problem> {
        self.waiting.extend_from_slice(bytes);
        let Some(recording) =
            Arc::get_mut(&mut self.recording).filter(|_| !self.waiting.is_empty())
        else {
            return Ok(());
        };
        let (bytes, (batches, total)) = (std::mem::take(&mut self.waiting), &mut self.batches);
        recording.extend(&bytes)?;
        batches.push_back((*recording.ticks().end(), bytes.len()));
        *total += bytes.len();
        while *total > MOST_BYTES
            && let Some((tick, size)) = batches.pop_front()
        {
            *total -= size;
            recording.forget_before(tick);
            self.incidents = Default::default();
        }
        self.index();
        Ok(())
    }

    /// Warnings of damage, as far as it has been come upon.
    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        let replays = self.scouts.iter().chain([&self.head]);
        self.recording.problems().iter().chain(replays.flat_map(Replay::problems))
    }

    fn index(&mut self) {
        let (by_tick, known) = &mut self.incidents;
        for fault in &self.recording.faults()[*known..] {
            let (entity, message) = (fault.entity, fault.message.clone());
            by_tick.entry(fault.tick).or_default().push(Incident {
                entity,
                message,
                is_rule: fault.rule.is_some(),
            });
        }
        *known = self.recording.faults().len();
        let reloads = self.recording.reloads().into_iter().map(|tick| (tick, Mark::Reload));
        self.marks = reloads
            .chain(self.recording.cuts().into_iter().map(|tick| (tick, Mark::Cut)))
            .collect();
        let ticks = self.recording.ticks();
        if !ticks.is_empty() && self.head.tick() < *ticks.start() {
            self.head.seek(&self.recording, *ticks.start());
        }
    }

    fn frame_of<'a>(&self, replay: &'a Replay) -> Frame<'a> {
        Frame {
            tick: replay.tick(),
            seconds: replay.seconds(),
            crowds: replay.games().map(|(_, crowd, past)| Seen::boxed(crowd, past)).collect(),
            incidents: self.incidents.0.get(&replay.tick()).cloned().unwrap_or_default(),
        }
    }
}

fn note_names(names: &mut BTreeMap<Entity, String>, replay: &Replay) {
    // A name lasts for many ticks, so there is no need to look on each.
    for (entity, name) in replay.scene().names().take_while(|_| replay.tick().is_multiple_of(8)) {
        names.entry(entity).or_insert_with(|| name.to_owned());
    }
}

impl Run for Rerun {
    fn ticks(&self) -> RangeInclusive<u64> {
        self.recording.ticks()
    }

    fn tick(&self) -> u64 {
        self.head.tick()
    }

    fn seconds(&self, tick: u64) -> f64 {
        let (first, last) = self.ticks().into_inner();
        let end = self.recording.seconds(last);
        if tick <= last {
            return self.recording.seconds(tick);
        }
        let dt = (end - self.recording.seconds(first)) / last.saturating_sub(first) as f64;
        end + (tick - last) as f64 * if dt.is_normal() && dt > 0.0 { dt } else { USUAL_DT }
    }

    fn frame(&self) -> Frame<'_> {
        self.frame_of(&self.head)
    }

    fn seek(&mut self, tick: u64, watched: Option<Entity>) {
        self.head.watch(watched);
        self.head.seek(&self.recording, tick);
    }

    fn step(&mut self, watched: Option<Entity>, look: &mut dyn FnMut(&Frame)) -> bool {
        self.head.watch(watched);
        let has_stepped = self.head.step(&self.recording);
        if has_stepped {
            note_names(&mut self.names, &self.head);
            look(&self.frame());
        }
        has_stepped
    }

    fn scan(
        &mut self,
        scout: Scout,
        from: u64,
        watched: Option<Entity>,
        look: &mut dyn FnMut(&Frame) -> bool,
    ) {
        let mut replay = std::mem::take(&mut self.scouts[scout as usize]);
        replay.watch(watched);
        replay.seek(&self.recording, from);
        while look(&self.frame_of(&replay)) && replay.step(&self.recording) {
            note_names(&mut self.names, &replay);
        }
        self.scouts[scout as usize] = replay;
    }

    fn marks(&self) -> Vec<(u64, Mark)> {
        self.marks.clone()
    }

    fn name(&self, entity: Entity) -> Option<String> {
        let now = self.head.scene().name(entity);
        now.or_else(|| self.names.get(&entity).map(String::as_str)).map(str::to_owned)
    }

    fn places(&self) -> Vec<(Entity, [f32; 3])> {
        self.head.scene().places().collect()
    }

    fn figures(&self) -> Vec<Figure> {
        self.head.scene().figures().map(|(_, figure)| *figure).collect()
    }

    fn recording(
        &mut self,
        ticks: RangeInclusive<u64>,
    ) -> Option<(Arc<Recording>, RangeInclusive<u64>)> {
        Some((self.recording.clone(), ticks))
    }
}
