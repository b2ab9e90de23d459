//! Takes the polled step by its circuit, where that is quicker than walking the chart.

use super::compare::{DENSE, measure};
use super::{Mask, Run, Size, vectorised};
use crate::chart::StateIndex;
use crate::program::circuit::{Action, CHANGED, Circuit, Gate, Operation, REGISTERS, Register};
use crate::program::{RUNNING, Term, plane_of};

/// A circuit pays from one bot for so many of its operations.
const OPERATIONS_A_BOT: usize = 5;
/// And only if one in so many of its lists has bots, since it skips none.
const LISTS_FOR_ONE_ASKED: usize = 4;

type Registers<S> = [Mask<S>; REGISTERS];

impl<'a, S: Size> Run<'a, S> {
    /// The program's circuit, if this block is busy enough for it. It cannot log.
    #[inline(always)]
    pub(super) fn worthwhile_circuit(&self) -> Option<&'a Circuit> {
        let circuit = self.program.circuit.as_ref().filter(|_| S::LANES > 1 && !self.is_logging)?;
        let is_busy = |lanes: &Mask<S>| lanes.outnumbers(self.block.lanes / DENSE);
        let (lists, occupied) = (&self.program.polled.lists, &self.block.occupied.words);
        let asked = lists.groups.iter().map(|it| (occupied[it.word] & it.states).count_ones());
        let is_worthwhile = (is_busy(&self.touched_earlier)
            || self.scratch.thinking.iter().any(is_busy))
            && self.plane(RUNNING).sample() * OPERATIONS_A_BOT >= circuit.size
            && asked.sum::<u32>() as usize * LISTS_FOR_ONE_ASKED >= lists.entries.len();
        is_worthwhile.then_some(circuit)
    }

    #[inline(never)]
    pub(super) fn run_circuit(&mut self, circuit: &Circuit) {
        vectorised!({
            self.look_afresh();
            let mut kept = std::mem::take(&mut self.scratch.registers);
            let Some(registers) = kept.first_chunk_mut() else { unreachable!("the scratch fits") };
            registers[CHANGED] = self.touched_earlier;
            for (think, lanes) in self.scratch.thinking.iter().enumerate() {
                registers[CHANGED + 1 + think] = *lanes;
            }
            for operation in &circuit.operations {
                self.fetch_ahead();
                self.operate(operation, registers);
            }
            self.scratch.registers = kept;
            self.note_occupied();
            self.end_entering();
        })
    }

    #[inline(always)]
    fn operate(&mut self, operation: &Operation<Register>, registers: &mut Registers<S>) {
        let is_dense =
            |lanes: Register| registers[usize::from(lanes)].outnumbers(self.block.lanes / DENSE);
        match *operation {
            Operation::Gates(ref gates) => switch(gates, registers, self.block.planes.view_mut()),
            Operation::Measure { term, lanes, output } => match lanes.filter(|&it| !is_dense(it)) {
                Some(lanes) => self.ask(term, lanes, output, registers),
                None => {
                    let form = &self.program.guards[term.id.0 as usize].form;
                    measure(form, self.block, self.moment, &mut registers[usize::from(output)]);
                }
            },
            Operation::Ask { term, lanes, output } => self.ask(term, lanes, output, registers),
            Operation::Act(action, lanes) if registers[usize::from(lanes)].any() => {
                self.perform(action, &registers[usize::from(lanes)])
            }
            Operation::Act(..) => {}
        }
    }

    #[inline(never)]
    fn ask(&mut self, term: Term, lanes: Register, output: Register, registers: &mut Registers<S>) {
        vectorised!({
            registers[usize::from(output)] = registers[usize::from(lanes)];
            let lanes = &mut registers[usize::from(output)];
            _ = lanes.any() && self.narrow(term, lanes);
        })
    }

    #[inline(always)]
    fn note_occupied(&mut self) {
        let planes: &[Mask<S>] = self.block.planes.view();
        let states = planes[plane_of(StateIndex::ROOT)..][..self.program.layout.states].chunks(64);
        for (word, states) in self.block.occupied.words.iter_mut().zip(states) {
            *word = 0;
            for state in states.iter().rev() {
                *word = *word << 1 | u64::from(state.any());
            }
        }
    }

    #[inline(always)]
    fn perform(&mut self, action: Action, lanes: &Mask<S>) {
        let (nodes, routes) = (&self.program.nodes, &self.program.routes);
        match action {
            Action::Touch => self.touched.add(lanes),
            Action::RecordHistories(it) => {
                self.record_histories(routes[it.index()].exits.clone(), lanes)
            }
            Action::Exit(state) => self.execute(&nodes[state.index()].exit, lanes),
            Action::Do(it) => self.execute(&routes[it.index()].instructions, lanes),
            Action::Enter(state) => self.execute(&nodes[state.index()].entry, lanes),
            Action::Stamp(column) => {
                self.block.stamps.stamp(column, lanes, self.moment.now, self.moment.kernels)
            }
            Action::Arrive(it) => self.arrive(it, routes[it.index()].arrival, lanes),
        }
    }
}

#[inline(always)]
fn switch<S: Size>(gates: &[Gate<Register>], registers: &mut Registers<S>, planes: &mut [Mask<S>]) {
    vectorised!({
        let at = usize::from;
        for &gate in gates {
            match gate {
                Gate::Both(a, b, to) => registers[at(to)] = registers[at(a)] & registers[at(b)],
                Gate::FirstOnly(a, b, to) => {
                    registers[at(to)] = registers[at(a)] & !registers[at(b)]
                }
                Gate::Either(a, b, to) => registers[at(to)] = registers[at(a)] | registers[at(b)],
                Gate::Load(plane, to) => registers[at(to)] = planes[plane as usize],
                Gate::Inside(a, plane, to) => {
                    registers[at(to)] = registers[at(a)] & planes[plane as usize]
                }
                Gate::Outside(a, plane, to) => {
                    registers[at(to)] = registers[at(a)] & !planes[plane as usize]
                }
                Gate::Leave(a, plane) => _ = planes[plane as usize].remove(&registers[at(a)]),
                Gate::Join(a, plane) => planes[plane as usize].add(&registers[at(a)]),
            }
        }
    })
}
