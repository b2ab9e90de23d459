//! Takes the bots of one block through a reload: out of the old states, over to new columns, and into the new states.

use super::{LossKind, Losses, Pairs, trees};
use crate::chart::{CellId, Chart, Fact, Kept, Raw, State, StateIndex, Statement};
use crate::program::{DIRTY, Letter, Program, RUNNING, instruction, plane_of};
use crate::runtime::{Block, Delayed, Large, Mask, Run, Size};
use crate::{Role, StateKind, StateRole, Type, Variable};

type Lanes = Mask<Large>;

pub(super) struct Course {
    /// The new states that some bot of the block will be in on account of its old ones, in document order.
    stays: Vec<Stay>,
    /// By old state: the bots that were in it.
    before: Vec<Lanes>,
    /// The params that have a new value, each with the bots for which they have.
    retuned: Vec<(CellId, Lanes)>,
}

struct Stay {
    state: StateIndex,
    /// The bots that are in it without entering it.
    kept: Lanes,
    /// Those, and the ones that enter it on the way to a state that was moved.
    held: Lanes,
    /// The bots that are held by one of its children too.
    guided: Lanes,
}

impl Course {
    pub(super) fn new(pairs: &Pairs, old: &Chart, new: &Chart, block: &Block) -> Course {
        let had = |state: StateIndex| {
            pairs
                .old_state(state)
                .map_or(Lanes::EMPTY, |old| Lanes::from_words(block.plane(plane_of(old))))
        };
        let is_unmoved = |state: StateIndex| {
            let old_parent = pairs.old_state(state).and_then(|before| old.state(before).parent);
            old_parent.is_some()
                && old_parent == new.state(state).parent.and_then(|parent| pairs.old_state(parent))
        };
        let mut wanted: Vec<Lanes> = new.states.iter().map(|state| had(state.id)).collect();
        for state in new.states.iter().rev() {
            let lanes = wanted[state.id.index()];
            state.parent.into_iter().for_each(|parent| wanted[parent.index()].add(&lanes));
        }
        // In a tree the running steps choose first, and elsewhere the states that were not moved.
        let is_firm = |state: &State| {
            if state.node.is_some() { state.children.is_empty() } else { is_unmoved(state.id) }
        };
        let mut firm: Vec<Lanes> = new
            .states
            .iter()
            .map(|state| if is_firm(state) { had(state.id) } else { Lanes::EMPTY })
            .collect();
        for node in new.states.iter().rev().filter(|state| state.node.is_some()) {
            firm[node.id.index()] =
                node.children.iter().fold(firm[node.id.index()], |all, it| all | firm[it.index()]);
        }
        let (mut held, mut stays) = (vec![Lanes::EMPTY; wanted.len()], Vec::new());
        held[0] = wanted[0];
        for state in &new.states {
            let (here, mut guided) = (held[state.id.index()], Lanes::EMPTY);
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
        let before =
            old.states.iter().map(|it| Lanes::from_words(block.plane(plane_of(it.id)))).collect();
        Course { stays, before, retuned: Vec::new() }
    }

    pub(super) fn count_losses(
        &self,
        pairs: &Pairs,
        old: &Chart,
        block: &Block,
        losses: &mut Losses,
    ) {
        let lost = |plane: usize, kept: Option<usize>| {
            (Lanes::from_words(block.plane(plane)) & !self.kept(kept)).count()
        };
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
                lost(block.flag(site.running), kept),
            );
        }
        for variable in
            old.variables.iter().filter(|it| pairs.cells.new_of[it.place.cell.index()].is_none())
        {
            losses.add(LossKind::Variable, &variable.name, lost(plane_of(StateIndex::ROOT), None));
        }
    }

    /// Under the old machine: exits the states that the bots lose, and stops the tasks that are gone or edited.
    pub(super) fn leave<S: Size>(&self, pairs: &Pairs, run: &mut Run<S>) {
        let chart = run.chart();
        let leaving = |run: &Run<S>, state: StateIndex| {
            *run.active(state) & !self.kept(pairs.states.new_of[state.index()])
        };
        for &(parent, _) in &run.program.histories {
            run.record_histories(parent.index()..parent.index() + 1, &leaving(run, parent));
        }
        for state in chart.states.iter().rev() {
            let lanes = leaving(run, state.id);
            if lanes.any() {
                run.exit(state.id, &lanes);
            }
        }
        for (index, site) in chart.task_sites.iter().enumerate().rev() {
            if pairs.cells.new_of[site.running.cell.index()].is_none() {
                run.stop_task(index, &{ *run.active(site.state) });
            }
        }
        run.postpone_raised();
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
        let mut block = Block::new(&new.layout, before.first_slot, before.lanes);
        let width = block.width;
        block.stamps = before.stamps.alike(new.layout.stamp_columns);
        for (cell, source) in new.chart.cells.iter().zip(&pairs.cells.old_of) {
            match source {
                Some(source) => block.copy(cell.place, before, old.chart.cells[*source].place),
                None => block.fill(cell.place, cell.initial),
            }
            // The node may have a new parent, for which that of an earlier round must not count.
            if let (Fact::Passed, Some(source)) = (&cell.fact, source) {
                let counts = self.before[old.chart.cells[*source].live_in.index()];
                block
                    .plane_mut(block.flag(cell.place))
                    .iter_mut()
                    .zip(counts.words())
                    .for_each(|(word, it)| *word &= it);
            }
        }
        for Stay { state, kept, .. } in &self.stays {
            block.plane_mut(plane_of(*state)).copy_from_slice(&kept.words()[..width]);
            block.occupied.set(*state, kept.any());
            if let Some(source) =
                pairs.old_state(*state).filter(|_| !new.layout.borrows_stamp[state.index()])
            {
                let (from, to) =
                    (old.layout.stamps[source.index()], new.layout.stamps[state.index()]);
                block.stamps.take(to, &before.stamps, from, kept.words());
            }
        }
        for variable in &new.chart.variables {
            let renewed = renew(variable, pairs, &mut block, losses);
            self.retuned.extend(renewed.any().then_some((variable.place.cell, renewed)));
        }
        block.mail = std::mem::take(&mut before.mail);
        block.mail.waiting.filter_map(|letter| translate(&letter, old, new, losses));
        block.mail.delayed.filter_map(|it| {
            Some(Delayed { letter: translate(&it.letter, old, new, losses)?, ..it })
        });
        block
    }

    /// Under the new machine: gives the new cells their values, enters the missing states and starts the edited tasks.
    pub(super) fn arrive<S: Size>(&self, pairs: &Pairs, run: &mut Run<S>) {
        let (chart, layout, alive) =
            (run.chart(), &run.program.layout, *run.active(StateIndex::ROOT));
        if !alive.any() {
            return;
        }
        let ends = chart.states.iter().filter(|state| chart.is_end(state));
        let finished = ends.fold(Mask::EMPTY, |lanes, state| lanes | *run.active(state.id));
        *run.plane_mut(RUNNING) = alive;
        run.finish(&finished);
        let for_new_cells = |list: &[(CellId, Statement)]| {
            let new = list.iter().filter(|(cell, _)| pairs.is_new(chart.cell(*cell).place));
            instruction::compile(chart, layout, new.map(|(_, statement)| statement))
        };
        run.execute(&for_new_cells(&chart.birth), &alive);
        for stay in self.stays.iter().filter(|stay| stay.kept.any()) {
            let State { setup, timers, task, .. } = chart.state(stay.state);
            let mut kept = Mask::from_words(stay.kept.words());
            run.execute(&for_new_cells(setup), &kept);
            run.execute(&for_new_cells(timers), &kept);
            if let Some(site) = task.filter(|&site| pairs.is_new(chart.task_sites[site].running))
                && kept.remove(&finished)
            {
                run.execute(&instruction::start_task(chart, layout, site), &kept);
            }
        }
        self.follow_edits(pairs, run);
        self.complete(StateIndex::ROOT, run);
        run.end_entering();
        pairs.edited_trees.iter().for_each(|&owner| trees::mend(chart, pairs, owner, run.block));
        let moving =
            pairs.edited_trees.iter().fold(Mask::EMPTY, |lanes, &owner| lanes | *run.active(owner));
        let entered = |lanes, state: &State| {
            lanes | *run.active(state.id) & !self.kept(Some(state.id.index()))
        };
        run.settle_between_ticks(&chart.states.iter().fold(moving, entered));
        run.postpone_raised();
        *run.plane_mut(DIRTY) = alive;
    }

    /// Works out again the lengths of the running timers whose params have changed, and of the cooldowns that were edited.
    fn follow_edits<S: Size>(&self, pairs: &Pairs, run: &mut Run<S>) {
        let (chart, layout) = (run.chart(), &run.program.layout);
        for &Kept { place, value, is_needed } in &chart.kept {
            let lanes = match (pairs.is_new(place), chart.cell(place.cell).fact.is_lasting()) {
                (true, true) => *run.active(StateIndex::ROOT),
                (true, false) => continue,
                (false, _) => {
                    let (read, _) = chart.exprs.reads(self.retuned.first().map(|_| value));
                    let retuned = self.retuned.iter().filter(|param| read.contains(&param.0));
                    retuned
                        .fold(Mask::EMPTY, |lanes, param| lanes | Mask::from_words(param.1.words()))
                }
            };
            if lanes.any() {
                let statement =
                    Statement::If(is_needed, vec![Statement::Set(place, value)], Vec::new());
                run.execute(&instruction::compile(chart, layout, [&statement]), &lanes);
            }
        }
    }

    /// Enters `state` for the bots that it holds and that are not in it yet, and all that they lack inside.
    fn complete<S: Size>(&self, state: StateIndex, run: &mut Run<S>) {
        let Some(stay) = self.stay(state.index()) else { return };
        let [held, guided] = [&stay.held, &stay.guided].map(|it| Mask::from_words(it.words()));
        let (chart, entering) = (run.chart(), held & !*run.active(state));
        if entering.any() {
            run.enter(state, &entering);
        }
        for (lanes, is_new) in [(entering & !guided, true), (held & !entering & !guided, false)] {
            if lanes.any() && (is_new || chart.real_children(state).next().is_some()) {
                run.fill(state, &[], &lanes, is_new);
            }
        }
        for child in chart.live_children(state) {
            self.complete(child, run);
            let missing = guided & !*run.active(child);
            if chart.state(state).kind == StateKind::Parallel
                && chart.state(state).node.is_none()
                && missing.any()
            {
                run.enter_towards(child, &[], &missing);
            }
        }
    }

    fn stay(&self, state: usize) -> Option<&Stay> {
        Some(&self.stays[self.stays.binary_search_by_key(&state, |stay| stay.state.index()).ok()?])
    }

    fn kept<S: Size>(&self, state: Option<usize>) -> Mask<S> {
        let stay = state.and_then(|state| self.stay(state));
        stay.map_or(Mask::EMPTY, |stay| Mask::from_words(stay.kept.words()))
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
fn renew(variable: &Variable, pairs: &Pairs, block: &mut Block, losses: &mut Losses) -> Lanes {
    let (place, default) = (variable.place, Raw::from(variable.default));
    let (alive, mut retuned) = (Lanes::from_words(block.alive()), Lanes::EMPTY);
    if let Some(flag) = variable.overridden {
        if pairs.is_new(place) {
            block.fill(flag, Raw::default());
        }
        for lane in (alive & !Lanes::from_words(block.plane(block.flag(flag)))).lanes() {
            retuned.insert_if(lane, pairs.is_new(place) || block.get(place, lane) != default);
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
