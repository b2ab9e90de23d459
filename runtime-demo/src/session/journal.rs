//! What the watched bot did on each tick, for the timeline. Ticks on which it was not watched are played again.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Instant;

use botchart::{Cause, Happening, Machine, State, StateKind, StateRole, Text, Trace, Value};

use super::history::History;
use super::tape::Playhead;
use crate::TICK_RATE;
use crate::arena::{CharacterId, Mind};
use crate::world::World;

/// One tick of one bot. It is empty while the character has no bot.
#[derive(Default)]
pub struct Entry {
    /// Each active layer's path, with the leaf state that it is in.
    pub layers: Vec<(Text, Text)>,
    /// Each event, and whether a transition took it.
    pub events: Vec<(Text, bool)>,
    /// Whether a transition changed its states.
    pub moved: bool,
    machine: Option<Machine>,
    numbers: Box<[f32]>,
}

impl Entry {
    fn new(trace: &Trace) -> Self {
        let machine = &trace.machine;
        let active = trace.active().into_iter().map(|id| &machine.states()[id.index()]);
        let unhandled = trace.unhandled();
        let events = trace.steps.iter().filter_map(|step| match &step.cause {
            Cause::Event(name) if !unhandled.contains(&name.as_str()) => {
                Some((Text::new(name), true))
            }
            _ => None,
        });
        let mut happenings = trace.steps.iter().flat_map(|step| &step.happenings);
        Self {
            layers: active
                .filter(|state| state.is_leaf)
                .map(|leaf| layer_of(machine, leaf))
                .collect(),
            events: events.chain(unhandled.iter().map(|name| (Text::new(name), false))).collect(),
            moved: happenings.any(|happening| match happening {
                Happening::Entered(id) => machine.states()[id.index()].role != StateRole::Hidden,
                _ => false,
            }),
            machine: Some(machine.clone()),
            numbers: trace
                .variables()
                .into_iter()
                .map(|(_, value)| Self::plottable(value).unwrap_or(f32::NAN))
                .collect(),
        }
    }

    /// A value as a number, if it can be plotted.
    pub fn plottable(value: Value) -> Option<f32> {
        match value {
            Value::Bool(value) => Some(value.into()),
            Value::Int(value) => Some(value as f32),
            Value::Float(value) => Some(value),
            _ => None,
        }
    }

    pub fn number(&self, variable: &str) -> Option<f32> {
        let variables = self.machine.as_ref()?.variables();
        let index = variables.iter().position(|candidate| candidate.name == variable)?;
        self.numbers.get(index).copied().filter(|number| number.is_finite())
    }
}

/// The innermost layer around a leaf, or else the root, and the leaf's path from there.
fn layer_of(machine: &Machine, leaf: &State) -> (Text, Text) {
    let parent = |state: &State| state.parent.map(|id| &machine.states()[id.index()]);
    let is_layer = |state: &&State| {
        // A module sits in a hidden state, which switches it on and off.
        let wrapper = parent(state).filter(|parent| parent.role == StateRole::Hidden);
        let mut holders = [parent(state), wrapper.and_then(parent)].into_iter().flatten();
        state.role == StateRole::Drawn && holders.any(|holder| holder.kind == StateKind::Parallel)
    };
    let layer = std::iter::successors(Some(leaf), |state| parent(state))
        .find(is_layer)
        .map_or("", |layer| &layer.path);
    let inside = leaf.path.strip_prefix(layer).unwrap_or(&leaf.path).trim_start_matches('/');
    (Text::new(layer), Text::new(if inside.is_empty() { &leaf.name } else { inside }))
}

pub struct Journal {
    pub(super) character: CharacterId,
    pub entries: BTreeMap<u64, Entry>,
    scout: Option<Playhead>,
}

impl Journal {
    /// The most ticks that are kept, and so the widest that the timeline shows lanes for.
    pub const LONGEST: u64 = 600 * TICK_RATE as u64;

    pub(super) fn new(character: CharacterId) -> Self {
        Self { character, entries: BTreeMap::new(), scout: None }
    }

    /// Steps a playhead with the bot watched, and notes what it did.
    pub(super) fn step(
        &mut self,
        history: &mut History,
        head: &mut Playhead,
        stepped: impl FnOnce(&World),
    ) {
        head.world.watch(Some(self.character));
        let before = self.mind(&head.world);
        history.step(head, |world| {
            self.note(world, self.mind(world) != before);
            stepped(world);
        });
    }

    pub(super) fn forget_after(&mut self, tick: u64) {
        self.entries.split_off(&(tick + 1));
        self.scout.take_if(|scout| scout.tick() >= tick);
    }

    /// Fills the gaps in a range of ticks until the time is up. Returns whether none is left.
    pub(super) fn fill(
        &mut self,
        history: &mut History,
        ticks: RangeInclusive<u64>,
        deadline: Option<Instant>,
    ) -> bool {
        let first = *ticks.start().max(&1);
        for tick in first..=history.tape.length.min(*ticks.end()).min(first + Self::LONGEST - 1) {
            while !self.entries.contains_key(&tick) {
                if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    return false;
                }
                let mut scout =
                    self.scout.take().unwrap_or_else(|| history.before(tick - 1).clone());
                history.approach(&mut scout, tick - 1);
                self.step(history, &mut scout, |_| ());
                self.scout = Some(scout);
            }
        }
        true
    }

    fn mind(&self, world: &World) -> Option<Mind> {
        world.character(self.character)?.mind
    }

    /// A character that is `reborn` has a fresh bot, whose first entry no trace shows.
    fn note(&mut self, world: &World, reborn: bool) {
        let now = world.tick();
        self.entries
            .entry(now)
            .or_insert_with(|| world.trace(self.character).map(Entry::new).unwrap_or_default())
            .moved |= reborn;
        if self.entries.len() as u64 > Self::LONGEST {
            let ends = [self.entries.keys().next(), self.entries.keys().next_back()];
            let farthest =
                ends.into_iter().flatten().copied().max_by_key(|tick| tick.abs_diff(now));
            self.entries.remove(&farthest.unwrap_or(now));
        }
    }
}
