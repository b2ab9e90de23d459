//! Takes the bots of one block through a reload: out of the old states, over to new columns, and into the new states.

use super::Pairs;
use crate::chart::{CellId, Chart, Raw, Statement};
use crate::program::{DIRTY, Program, RUNNING, instruction, plane_of};
use crate::runtime::{Block, Large, Mask, Run, Size, lanes_of};
use crate::{State, StateId, StateKind, Type, Variable};

type Lanes = Mask<Large>;

/// The new states that some bot of the block will be in on account of its old ones, in document order.
pub(super) struct Course(Vec<Stay>);

struct Stay {
    state: StateId,
    /// The bots that are in it without entering it.
    kept: Lanes,
    /// Those, and the ones that enter it on the way to a state that was moved.
    held: Lanes,
    /// The bots that are held by one of its children too.
    guided: Lanes,
}

impl Course {
    pub(super) fn new(pairs: &Pairs, old: &Chart, new: &Chart, block: &Block) -> Course {
        let had = |state: StateId| {
            pairs
                .old_state(state)
                .map_or(Lanes::EMPTY, |old| Lanes::from_words(block.plane(plane_of(old))))
        };
        let is_unmoved = |state: StateId| {
            let old_parent = pairs.old_state(state).and_then(|before| old.state(before).parent);
            old_parent.is_some()
                && old_parent == new.state(state).parent.and_then(|parent| pairs.old_state(parent))
        };
        let mut wanted: Vec<Lanes> = new.states.iter().map(|state| had(state.id)).collect();
        for state in new.states.iter().rev() {
            let lanes = wanted[state.id.index()];
            state.parent.into_iter().for_each(|parent| wanted[parent.index()].add(&lanes));
        }
        let (mut held, mut stays) = (vec![Lanes::EMPTY; wanted.len()], Vec::new());
        held[0] = wanted[0];
        for state in &new.states {
            let (here, mut guided) = (held[state.id.index()], Lanes::EMPTY);
            if !here.any() {
                continue;
            }
            // The states that were not moved choose first.
            for is_first_choice in [true, false] {
                for child in new
                    .real_children(state.id)
                    .filter(|&child| !is_first_choice || is_unmoved(child))
                {
                    let room =
                        if state.kind == StateKind::Parallel { here } else { here & !guided };
                    let asking = if is_first_choice { had(child) } else { wanted[child.index()] };
                    held[child.index()].add(&(room & asking));
                    guided.add(&held[child.index()]);
                }
            }
            stays.push(Stay { state: state.id, kept: here & had(state.id), held: here, guided });
        }
        Course(stays)
    }

    /// Under the old machine: exits the states that the bots lose, and stops the tasks that are gone or edited.
    pub(super) fn leave<S: Size>(&self, pairs: &Pairs, run: &mut Run<S>) {
        let chart = run.chart();
        let leaving = |run: &Run<S>, state: StateId| {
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
        &self,
        pairs: &Pairs,
        old: &Program,
        new: &Program,
        before: &mut Block,
    ) -> Block {
        let mut block = Block::new(&new.layout, before.first_slot, before.lanes);
        let width = block.width;
        block.stamps = before.stamps.alike(new.layout.stamp_columns);
        for (cell, source) in new.chart.cells.iter().zip(&pairs.cells.old_of) {
            match source {
                Some(source) => block.copy(cell.place, before, old.chart.cells[*source].place),
                None => block.fill(cell.place, cell.initial),
            }
        }
        for Stay { state, kept, .. } in &self.0 {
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
        new.chart.variables.iter().for_each(|variable| renew(variable, pairs, &mut block));
        block.mail = std::mem::take(&mut before.mail);
        let letters = block
            .mail
            .waiting
            .items_mut()
            .chain(block.mail.delayed.items_mut().map(|delayed| &mut delayed.letter));
        letters.for_each(|letter| *letter = new.events.translate(letter, &old.events));
        block
    }

    /// Under the new machine: gives the new cells their values, enters the missing states and starts the edited tasks.
    pub(super) fn arrive<S: Size>(&self, pairs: &Pairs, run: &mut Run<S>) {
        let (chart, layout, alive) = (run.chart(), &run.program.layout, *run.active(StateId::ROOT));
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
        for stay in self.0.iter().filter(|stay| stay.kept.any()) {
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
        self.complete(StateId::ROOT, run);
        run.end_entering();
        let entered = |lanes, state: &State| {
            lanes | *run.active(state.id) & !self.kept(Some(state.id.index()))
        };
        run.settle_between_ticks(&chart.states.iter().fold(Mask::EMPTY, entered));
        run.postpone_raised();
        *run.plane_mut(DIRTY) = alive;
    }

    /// Enters `state` for the bots that it holds and that are not in it yet, and all that they lack inside.
    fn complete<S: Size>(&self, state: StateId, run: &mut Run<S>) {
        let Some(stay) = self.stay(state.index()) else { return };
        let [held, guided] = [&stay.held, &stay.guided].map(|it| Mask::from_words(it.words()));
        let (chart, entering) = (run.chart(), held & !*run.active(state));
        if entering.any() {
            run.enter(state, &entering);
        }
        for (lanes, is_new) in [(entering & !guided, true), (held & !entering & !guided, false)] {
            if lanes.any() && (is_new || !chart.state(state).children.is_empty()) {
                run.fill(state, &[], &lanes, is_new);
            }
        }
        for child in chart.real_children(state) {
            self.complete(child, run);
            let missing = guided & !*run.active(child);
            if chart.state(state).kind == StateKind::Parallel && missing.any() {
                run.enter_towards(child, &[], &missing);
            }
        }
    }

    fn stay(&self, state: usize) -> Option<&Stay> {
        Some(&self.0[self.0.binary_search_by_key(&state, |stay| stay.state.index()).ok()?])
    }

    fn kept<S: Size>(&self, state: Option<usize>) -> Mask<S> {
        let stay = state.and_then(|state| self.stay(state));
        stay.map_or(Mask::EMPTY, |stay| Mask::from_words(stay.kept.words()))
    }
}

/// Gives the variable its default where it is a param that nothing overrode, or holds an enum's value that is gone.
fn renew(variable: &Variable, pairs: &Pairs, block: &mut Block) {
    let (place, default, alive) =
        (variable.place, Raw::from(variable.default), Lanes::from_words(block.alive()));
    if let Some(flag) = variable.overridden {
        if pairs.is_new(place) {
            block.fill(flag, Raw::default());
        }
        let plain = alive & !Lanes::from_words(block.plane(block.flag(flag)));
        plain.lanes().for_each(|lane| block.put(place, lane, default));
    }
    if matches!(variable.ty, Type::Enum(_)) {
        for lane in lanes_of(alive.words()) {
            if variable.ty.admit(block.get(place, lane).value(place.shape)).is_none() {
                block.put(place, lane, default);
            }
        }
    }
}
