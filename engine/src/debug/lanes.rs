//! What one bot did over time: a lane for each layer, for each depth of a tree, and for its tasks.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Frame, Inspect, Spans};
use crate::{
    BotId, Choice, Delivery, Ending, Entity, Happening, Machine, State, StateId, StateKind,
    StateRole, Step, Text, Trace, TransitionId, Value,
};

/// What is known of one bot. The debugger works it out for the ticks that are in view.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Track {
    /// In the order in which they first appeared, with those of one layer together.
    pub lanes: Vec<Lane>,
    /// The ticks on which it entered a state or a node, came or went.
    pub moves: Spans<()>,
    /// The ticks on which it was watched. Only those have `notes` and `plots`.
    pub traced: Spans<()>,
    /// By tick, where there is anything to note.
    pub notes: BTreeMap<u64, Arc<Notes>>,
    /// The plotted variables, by name.
    pub plots: BTreeMap<String, Spans<f32>>,
    /// The ticks that are worked out, each with the entity's bot.
    seen: Spans<Option<BotId>>,
}

/// One row of a timeline.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lane {
    /// The path of its layer, which is empty for the root.
    pub layer: Text,
    /// What it shows.
    pub kind: LaneKind,
    /// Its bars.
    pub bars: Spans<Bar>,
    /// Tells apart the branches of a tree that run at once.
    branch: usize,
}

/// What a [`Lane`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LaneKind {
    /// The layer's innermost state.
    State,
    /// The running node of a tree at this depth, from 0.
    Node(usize),
    /// A running task.
    Task,
}

/// A stay in a state or a node, or the run of a task.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bar {
    /// The state or the node. For a task, the one that runs it.
    pub state: StateId,
    /// The name of the state, the node or the task.
    pub name: Text,
    /// A task's arguments.
    pub args: Vec<Value>,
}

/// What a watched bot did in one tick.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Notes {
    /// The transitions that it took.
    pub fired: Vec<TransitionId>,
    /// The states that it entered, each with the transition that led there.
    pub entries: Vec<(StateId, TransitionId)>,
    /// The events that it got.
    pub events: Vec<Delivery>,
    /// The choices that picked a child.
    pub choices: Vec<Choice>,
    /// The nodes that it left, each with the reason.
    pub endings: Vec<(StateId, Ending)>,
    /// The queries that it asked, each with its state.
    pub queries: Vec<(StateId, Text)>,
}

impl Track {
    /// A value as a number, if it can be plotted.
    pub fn plottable(value: Value) -> Option<f32> {
        match value {
            Value::Bool(value) => Some(value.into()),
            Value::Int(value) => Some(value as f32),
            Value::Float(value) => Some(value),
            _ => None,
        }
    }

    /// The first of these ticks that is not worked out yet.
    pub(super) fn first_gap(&self, ticks: RangeInclusive<u64>, is_watched: bool) -> Option<u64> {
        if is_watched { self.traced.first_gap(ticks) } else { self.seen.first_gap(ticks) }
    }

    /// `plotted` is given if the bot was watched.
    pub(super) fn note(&mut self, frame: &Frame, entity: Entity, plotted: Option<&[String]>) {
        let (tick, bot) = (frame.tick, frame.bot(entity));
        if self.seen.at(tick).is_none() {
            let id = bot.map(|(_, bot)| bot);
            self.seen.note(tick, id, false);
            for neighbour in tick.checked_sub(1).into_iter().chain([tick + 1]) {
                if self.seen.at(neighbour).is_some_and(|span| span.value != id) {
                    self.moves.note(tick.max(neighbour), (), true);
                }
            }
            bot.inspect(|&(crowd, bot)| self.note_bars(tick, crowd, bot));
        }
        let Some(plotted) = plotted.filter(|_| self.traced.at(tick).is_none()) else { return };
        self.traced.note(tick, (), false);
        let notes = frame.trace(entity).and_then(Notes::of);
        self.notes.extend(notes.map(|notes| (tick, Arc::new(notes))));
        for name in plotted {
            let value = bot.and_then(|(crowd, bot)| Track::plottable(crowd.value(bot, name)?));
            if let Some(value) = value.filter(|value| value.is_finite()) {
                self.plots.entry(name.clone()).or_default().note(tick, value, false);
            }
        }
    }

    pub(super) fn forget_after(&mut self, tick: u64) {
        self.lanes.iter_mut().for_each(|lane| lane.bars.forget_after(tick));
        self.plots.values_mut().for_each(|plot| plot.forget_after(tick));
        self.moves.forget_after(tick);
        self.traced.forget_after(tick);
        self.seen.forget_after(tick);
        self.notes.split_off(&(tick + 1));
    }

    /// How many things it stores.
    pub(super) fn size(&self) -> usize {
        let bars = self.lanes.iter().map(|lane| lane.bars.len());
        bars.chain(self.plots.values().map(Spans::len)).sum::<usize>() + self.notes.len()
    }

    fn note_bars(&mut self, tick: u64, crowd: &dyn Inspect, bot: BotId) {
        let machine = crowd.machine();
        let entered = crowd.changes().iter().filter_map(|change| match change.what {
            Happening::Entered(state) if change.bot == bot => machine.find(state),
            _ => None,
        });
        let entered: Vec<StateId> =
            entered.filter(|it| it.role != StateRole::Hidden).map(|it| it.id).collect();
        if !entered.is_empty() {
            self.moves.note(tick, (), true);
        }
        let bar =
            |state: &State| Bar { state: state.id, name: Text::new(&state.name), args: vec![] };
        let mut bars: Vec<(LaneKind, Bar)> = Vec::new();
        bars.extend(crowd.leaves(bot).into_iter().map(|leaf| (LaneKind::State, bar(leaf))));
        for node in crowd.active(bot).into_iter().filter(|it| it.role == StateRole::Node) {
            let above = lineage(machine, node).skip(1).take_while(|it| it.role == StateRole::Node);
            bars.push((LaneKind::Node(above.count()), bar(node)));
        }
        bars.extend(crowd.tasks(bot).into_iter().map(|task| {
            (
                LaneKind::Task,
                Bar { state: task.state, name: Text::new(&task.name), args: task.args },
            )
        }));
        let mut used = Vec::new();
        for (kind, bar) in bars {
            let layer = layer_of(machine, &machine.states()[bar.state.index()]);
            let branch = used.iter().filter(|it| **it == (layer, kind)).count();
            used.push((layer, kind));
            let is_fresh = entered.contains(&bar.state);
            self.lane(layer, kind, branch).bars.note(tick, bar, is_fresh);
        }
    }

    fn lane(&mut self, layer: Text, kind: LaneKind, branch: usize) -> &mut Lane {
        let start = self.lanes.iter().position(|it| it.layer == layer).unwrap_or(self.lanes.len());
        let is_before = |it: &&Lane| it.layer == layer && (it.kind, it.branch) < (kind, branch);
        let index = start + self.lanes[start..].iter().take_while(is_before).count();
        if self
            .lanes
            .get(index)
            .is_none_or(|it| (it.layer, it.kind, it.branch) != (layer, kind, branch))
        {
            self.lanes.insert(index, Lane { layer, kind, bars: Spans::default(), branch });
        }
        &mut self.lanes[index]
    }
}

impl Notes {
    /// None if the tick was uneventful.
    pub fn of(trace: &Trace) -> Option<Notes> {
        let happenings = trace.steps.iter().flat_map(|step| &step.happenings);
        let fired = happenings.filter_map(|happening| match happening {
            Happening::Fired(transition) => Some(*transition),
            _ => None,
        });
        let fired: Vec<TransitionId> = fired.collect();
        let mut choices = if fired.is_empty() { Vec::new() } else { trace.choices() };
        choices.retain(|choice| choice.picked.is_some());
        let (events, endings, queries) = (trace.events(), trace.endings(), trace.queries());
        let entries = trace.steps.iter().flat_map(|step| entries(&trace.machine, step)).collect();
        Some(Notes { fired, entries, events, choices, endings, queries })
            .filter(|it| *it != Notes::default())
    }
}

/// Of several transitions in one step, each state was entered by the one whose target is nearest to it.
fn entries(machine: &Machine, step: &Step) -> Vec<(StateId, TransitionId)> {
    let fired = step.happenings.iter().filter_map(|happening| match happening {
        Happening::Fired(transition) => machine.find_transition(*transition),
        _ => None,
    });
    let targets = fired.flat_map(|it| it.targets.iter().map(|target| (*target, it.id)));
    let targets: Vec<_> = targets.filter_map(|(to, by)| Some((machine.find(to)?, by))).collect();
    let cause = |happening: &Happening| {
        let Happening::Entered(entered) = *happening else { return None };
        let holds = |outer: &State, inner| lineage(machine, inner).any(|it| it.id == outer.id);
        let mut around = lineage(machine, machine.find(entered)?);
        let found = around.find_map(|outer| targets.iter().find(|it| holds(outer, it.0)))?;
        Some((entered, found.1))
    };
    step.happenings.iter().filter_map(cause).collect()
}

/// A state, and then those around it.
fn lineage<'a>(machine: &'a Machine, state: &'a State) -> impl Iterator<Item = &'a State> {
    std::iter::successors(Some(state), |state| Some(&machine.states()[state.parent?.index()]))
}

/// The path of the innermost layer around a state, or else the root's.
fn layer_of(machine: &Machine, state: &State) -> Text {
    let is_layer = |state: &&State| {
        // A module sits in a hidden state, which switches it on and off.
        let mut above = lineage(machine, state).skip(1);
        let parent = above.next();
        let wrapper = parent.filter(|parent| parent.role == StateRole::Hidden);
        let mut holders = [parent, wrapper.and(above.next())].into_iter().flatten();
        state.role == StateRole::Drawn && holders.any(|holder| holder.kind == StateKind::Parallel)
    };
    Text::new(lineage(machine, state).find(is_layer).map_or("", |layer| &layer.path))
}
