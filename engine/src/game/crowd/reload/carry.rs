//! Takes the bots of one block through a reload: out of the old states, over to new columns, and into the new states.

use super::{LossKind, Losses, Pairs, trees};
use crate::compile::chart::{CellId, Chart, Fact, Raw, Shape, State, StateIndex};
use crate::program::{
    Column, Label, Layout, Letter, PAUSED, Plane, Program, RUNNING, StateMoves, UNSETTLED, plane_of,
};
use crate::run::{Block, Context, Delayed, Mask};
use crate::{Role, StateKind, StateRole, Type, Variable};

pub(super) struct Course {
    /// The new states that some bot of the block will be in on account of its old ones, in document order.
    stays: Vec<Stay>,
    /// By old state: the bots that were in it.
    before: Vec<Mask>,
    /// The params that have a new value, each with the bots for which they have.
    retuned: Vec<(CellId, Mask)>,
}

struct Stay {
    state: StateIndex,
    /// The bots that are in it without entering it.
    kept: Mask,
    /// Those, and the ones that enter it on the way to a state that was moved.
    held: Mask,
    /// The bots that are held by one of its children too.
    guided: Mask,
}

impl Course {
    pub(super) fn new(pairs: &Pairs, old: &Chart, new: &Chart, block: &Block) -> Course {
        let had = |state: StateIndex| {
            pairs.old_state(state).map_or(Mask::EMPTY, |old| block.mask(plane_of(old)))
        };
        let is_unmoved = |state: StateIndex| {
            let old_parent = pairs.old_state(state).and_then(|before| old.state(before).parent);
            old_parent.is_some()
                && old_parent == new.state(state).parent.and_then(|parent| pairs.old_state(parent))
        };
        let mut wanted: Vec<Mask> = new.states.iter().map(|state| had(state.id)).collect();
        for state in new.states.iter().rev() {
            let lanes = wanted[state.id.index()];
            state.parent.into_iter().for_each(|parent| wanted[parent.index()].add(&lanes));
        }
        // In a tree the running steps choose first, and elsewhere the states that were not moved.
        let is_firm = |state: &State| {
            if state.node.is_some() { state.children.is_empty() } else { is_unmoved(state.id) }
        };
        let mut firm: Vec<Mask> = new
            .states
            .iter()
            .map(|state| if is_firm(state) { had(state.id) } else { Mask::EMPTY })
            .collect();
        for node in new.states.iter().rev().filter(|state| state.node.is_some()) {
            firm[node.id.index()] =
                node.children.iter().fold(firm[node.id.index()], |all, it| all | firm[it.index()]);
        }
        let (mut held, mut stays) = (vec![Mask::EMPTY; wanted.len()], Vec::new());
        held[0] = wanted[0];
        for state in &new.states {
            let (here, mut guided) = (held[state.id.index()], Mask::EMPTY);
            if !here.any() {
                continue;
            }
            for asking in [&firm, &wanted] {
                for child in new.live_children(state.id) {
                    let room =
                        if state.kind == StateKind::Parallel { here } else { here & !guided };
                    let asking = asking[child.index()];
                    held[child.index()].add(&(room & asking));
                    guided.add(&held[child.index()]);
                }
            }
            stays.push(Stay { state: state.id, kept: here & had(state.id), held: here, guided });
        }
        let before = old.states.iter().map(|it| block.mask(plane_of(it.id))).collect();
        Course { stays, before, retuned: Vec::new() }
    }

    pub(super) fn count_losses(
        &self,
        pairs: &Pairs,
        Program { chart: old, layout, .. }: &Program,
        block: &Block,
        losses: &mut Losses,
    ) {
        let lost =
            |plane: Plane, kept: Option<usize>| (block.mask(plane) & !self.kept(kept)).count();
        for state in old.states.iter().filter(|state| state.role == StateRole::Drawn) {
            losses.add(
                LossKind::State,
                state.label(),
                lost(plane_of(state.id), pairs.states.new_of[state.id.index()]),
            );
        }
        for site in &old.task_sites {
            let kept = pairs.cells.new_of[site.running.cell.index()]
                .and(pairs.states.new_of[site.state.index()]);
            losses.add(
                LossKind::Task,
                &old.tasks[site.task].name,
                lost(layout.flag(site.running), kept),
            );
        }
        for variable in
            old.variables.iter().filter(|it| pairs.cells.new_of[it.place.cell.index()].is_none())
        {
            losses.add(LossKind::Variable, &variable.name, lost(plane_of(StateIndex::ROOT), None));
        }
    }

    /// Under the old machine: exits the states that the bots lose, and stops the tasks that are gone or edited.
    pub(super) fn leave(&self, pairs: &Pairs, context: &Context, block: &mut Block) {
        let (chart, moves) = (&context.program.chart, context.program.moves());
        let leaving = |state: &State| {
            self.before[state.id.index()] & !self.kept(pairs.states.new_of[state.id.index()])
        };
        for state in &chart.states {
            make_move(context, block, moves.states[state.id.index()].remember, &leaving(state));
        }
        for state in chart.states.iter().rev() {
            make_move(context, block, moves.states[state.id.index()].exit, &leaving(state));
        }
        for (site, [_, stop]) in chart.task_sites.iter().zip(&moves.tasks).rev() {
            if pairs.cells.new_of[site.running.cell.index()].is_none() {
                make_move(context, block, *stop, &block.mask(plane_of(site.state)));
            }
        }
        block.postpone_raised();
    }

    /// The block in the new machine's layout, with the bots in the states that they keep.
    pub(super) fn carry(
        &mut self,
        pairs: &Pairs,
        old: &Program,
        new: &Program,
        before: &mut Block,
        losses: &mut Losses,
    ) -> Block {
        let (mut block, alive) =
            (Block::new(new.code.columns, before.first_slot, before.lanes), self.before[0]);
        for (cell, source) in new.chart.cells.iter().zip(&pairs.cells.old_of) {
            let column = new.layout[cell.place];
            let Some(source) = source.map(|source| &old.chart.cells[source]) else {
                if cell.initial != Raw::default() {
                    alive.lanes().for_each(|lane| block.put(column, lane, cell.initial));
                }
                continue;
            };
            let lanes = match cell.fact {
                // The node may have a new parent, for which that of an earlier round must not count.
                Fact::Passed | Fact::Lost => self.before[source.live_in.index()],
                _ if Layout::is_overlaid(cell) => self.kept(Some(cell.live_in.index())),
                _ => alive,
            };
            block.copy_column(column, (before, old.layout[source.place]), &lanes);
        }
        for Stay { state, kept, .. } in &self.stays {
            block.set_mask(plane_of(*state), kept);
            if let Some(source) =
                pairs.old_state(*state).filter(|_| !new.layout.borrows_time[state.index()])
            {
                let time = |program: &Program, state: StateIndex| Column {
                    shape: Shape::Wide,
                    index: program.layout.entry_times[state.index()],
                };
                block.copy_column(time(new, *state), (before, time(old, source)), kept);
            }
        }
        for variable in &new.chart.variables {
            let renewed = renew(variable, pairs, &new.layout, &mut block, losses);
            self.retuned.extend(renewed.any().then_some((variable.place.cell, renewed)));
        }
        block.take_queues_and_clocks(before);
        block.mail.waiting.filter_map(|letter| translate(&letter, old, new, losses));
        block.mail.delayed.filter_map(|it| {
            Some(Delayed { letter: translate(&it.letter, old, new, losses)?, ..it })
        });
        block
    }

    /// Under the new machine: gives the new cells their values, enters the missing states and starts the edited tasks.
    pub(super) fn arrive(&self, pairs: &Pairs, context: &Context, block: &mut Block) {
        let (program, alive) = (context.program, Mask::from_words(block.alive()));
        let (chart, moves) = (&program.chart, program.moves());
        block.set_mask(RUNNING, &alive);
        context.run(block, program.routines.finish_if_ended, &alive);
        let mut setups =
            moves.setups.iter().filter(|it| pairs.is_new(chart.cell(it.1).place)).peekable();
        for state in [None].into_iter().chain(chart.states.iter().map(Some)) {
            let kept = state.map_or(alive, |state| self.kept(Some(state.id.index())));
            while let Some(setup) = setups.next_if(|setup| setup.0 == state.map(|state| state.id)) {
                make_move(context, block, setup.2, &kept);
            }
            if let Some(site) = state
                .and_then(|it| it.task)
                .filter(|&site| pairs.is_new(chart.task_sites[site].running))
            {
                make_move(context, block, moves.tasks[site][0], &(kept & block.mask(RUNNING)));
            }
        }
        self.follow_edits(pairs, context, block);
        self.complete(StateIndex::ROOT, context, block);
        context.run(block, program.routines.finish_if_ended, &block.mask(RUNNING));
        pairs.edited_trees.iter().for_each(|&owner| trees::mend(program, pairs, owner, block));
        let active = |state: StateIndex| block.mask(plane_of(state));
        let moving =
            pairs.edited_trees.iter().fold(Mask::EMPTY, |lanes, &owner| lanes | active(owner));
        let entered =
            |lanes, state: &State| lanes | active(state.id) & !self.kept(Some(state.id.index()));
        let (nodes, states) = (|it: &&State| it.node.is_some(), || chart.states.iter());
        // A tree whose task has just ended moves on the next tick anyway, and that of a bot that stands still when it goes on.
        let ended = block.mask(program.task_ended);
        let moving = states().filter(nodes).fold(moving, entered) & !ended & !block.mask(PAUSED);
        let unsettled = states().filter(|it| !nodes(it)).fold(moving, entered);
        context.run(block, program.routines.settle, &unsettled);
        block.postpone_raised();
        block.set_mask(UNSETTLED, &alive);
    }

    /// Works out again the lengths of the running timers whose params have changed, and of the cooldowns that were edited.
    fn follow_edits(&self, pairs: &Pairs, context: &Context, block: &mut Block) {
        let chart = &context.program.chart;
        for (kept, &refresh) in chart.kept.iter().zip(&context.program.moves().refreshes) {
            let lanes =
                match (pairs.is_new(kept.place), chart.cell(kept.place.cell).fact.is_lasting()) {
                    (true, true) => Mask::from_words(block.alive()),
                    (true, false) => continue,
                    (false, _) => {
                        let (read, _) = chart.exprs.reads(self.retuned.first().map(|_| kept.value));
                        let retuned = self.retuned.iter().filter(|param| read.contains(&param.0));
                        retuned.fold(Mask::EMPTY, |lanes, param| lanes | param.1)
                    }
                };
            make_move(context, block, refresh, &lanes);
        }
    }

    /// Enters `state` for the bots that it holds and that are not in it yet, and all that they lack inside.
    fn complete(&self, state: StateIndex, context: &Context, block: &mut Block) {
        let Some(Stay { held, guided, .. }) = self.stay(state.index()) else { return };
        let (chart, moves) = (&context.program.chart, &context.program.moves().states);
        let own = &moves[state.index()];
        enter_and_fill(own, [held, guided], state, context, block);
        for child in chart.live_children(state) {
            self.complete(child, context, block);
            if chart.is_layer(chart.state(child)) {
                enter_missing_layer(child, guided, context, block);
            }
        }
    }

    fn stay(&self, state: usize) -> Option<&Stay> {
        Some(&self.stays[self.stays.binary_search_by_key(&state, |stay| stay.state.index()).ok()?])
    }

    fn kept(&self, state: Option<usize>) -> Mask {
        state.and_then(|state| self.stay(state)).map_or(Mask::EMPTY, |stay| stay.kept)
    }
}

/// Apart from `complete`, so that its masks do not add up on the stack.
#[inline(never)]
fn enter_and_fill(
    moves: &StateMoves,
    [held, guided]: [&Mask; 2],
    state: StateIndex,
    context: &Context,
    block: &mut Block,
) {
    let entering = *held & !block.mask(plane_of(state));
    make_move(context, block, moves.enter, &entering);
    make_move(context, block, moves.fill, &(entering & !*guided));
    make_move(context, block, moves.refill, &(*held & !entering & !*guided));
}

#[inline(never)]
fn enter_missing_layer(layer: StateIndex, guided: &Mask, context: &Context, block: &mut Block) {
    let (moves, missing) =
        (&context.program.moves().states[layer.index()], *guided & !block.mask(plane_of(layer)));
    make_move(context, block, moves.enter, &missing);
    make_move(context, block, moves.fill, &missing);
}

fn make_move(context: &Context, block: &mut Block, routine: Label, lanes: &Mask) {
    if lanes.any() {
        let code = &context.program.moves().code;
        block.reserve(code.columns);
        Context { code, ..*context }.run(block, routine, lanes);
    }
}

/// An event that waits, for the new machine. One that is no longer declared is kept for the wildcards.
pub(super) fn translate(
    letter: &Letter,
    old: &Program,
    new: &Program,
    losses: &mut Losses,
) -> Option<Letter> {
    let translated = new.events.translate(letter, &old.events).ok();
    let is_declared = |program: &Program, letter: &Letter| {
        (letter.class as usize) < program.chart.declared_events
    };
    if translated.is_none_or(|it| is_declared(old, letter) && !is_declared(new, &it)) {
        losses.add(LossKind::Event, letter.name.as_str(), 1);
    }
    translated
}

/// Gives the variable its default where it is a param that nothing overrode, or holds an enum's value that is gone, and clamps a meter.
///
/// Returns the bots for which a param has changed.
fn renew(
    variable: &Variable,
    pairs: &Pairs,
    layout: &Layout,
    block: &mut Block,
    losses: &mut Losses,
) -> Mask {
    let (place, default, is_new) =
        (layout[variable.place], Raw::from(variable.default), pairs.is_new(variable.place));
    let (alive, mut retuned) = (Mask::from_words(block.alive()), Mask::EMPTY);
    if let Some(flag) = variable.overridden.map(|flag| layout.flag(flag)) {
        if is_new {
            block.set_mask(flag, &Mask::EMPTY);
        }
        for lane in (alive & !block.mask(flag)).lanes() {
            retuned.set(lane, is_new || block.get(place, lane) != default);
            block.put(place, lane, default);
        }
    }
    if matches!(variable.ty, Type::Enum(_)) || variable.role == Role::Meter {
        for lane in alive.lanes() {
            let value = variable.admit(block.get(place, lane).value(place.shape));
            losses.add(LossKind::Value, &variable.name, value.is_none().into());
            block.put(place, lane, value.map_or(default, Raw::from));
        }
    }
    retuned
}
