//! Lets wires share registers, so that few are in the cache, and drops the operations whose wires nothing reads.

use super::wiring::Wire;
use super::{Gate, Operation, Register};

struct Registers {
    /// By wire.
    taken: Vec<Option<Register>>,
    /// The last is taken first.
    free: Vec<Register>,
    has_run_out: bool,
}

/// The first `given` of the `wires` keep their numbers. It fails if there are too few registers.
pub(super) fn assign(
    operations: Vec<Operation<Wire>>,
    given: usize,
    wires: usize,
) -> Option<Vec<Operation<Register>>> {
    let free = (0..=Register::MAX).rev().collect();
    let mut registers = Registers { taken: vec![None; wires], free, has_run_out: false };
    (0..given).for_each(|wire| _ = registers.read(wire));
    // Backwards, so that a register is taken where it is last read, and freed where it is written.
    let mut assigned: Vec<_> =
        operations.into_iter().rev().filter_map(|it| registers.operation(it)).collect();
    assigned.reverse();
    (!registers.has_run_out).then_some(assigned)
}

impl Registers {
    fn operation(&mut self, operation: Operation<Wire>) -> Option<Operation<Register>> {
        Some(match operation {
            Operation::Gates(gates) => Operation::Gates(vec![self.gate(gates[0])?]),
            Operation::Measure { term, lanes, output } => Operation::Measure {
                term,
                output: self.write(output)?,
                lanes: lanes.map(|it| self.read(it)),
            },
            Operation::Ask { term, lanes, output } => {
                Operation::Ask { term, output: self.write(output)?, lanes: self.read(lanes) }
            }
            Operation::Act(action, lanes) => Operation::Act(action, self.read(lanes)),
        })
    }

    fn gate(&mut self, gate: Gate<Wire>) -> Option<Gate<Register>> {
        // The output comes first, so that it can take the place of an input.
        let mut of_two = |gate: fn(_, _, _) -> _, a, b, output| {
            let output = self.write(output)?;
            Some(gate(self.read(a), self.read(b), output))
        };
        match gate {
            Gate::Both(a, b, output) => of_two(Gate::Both, a, b, output),
            Gate::FirstOnly(a, b, output) => of_two(Gate::FirstOnly, a, b, output),
            Gate::Either(a, b, output) => of_two(Gate::Either, a, b, output),
            Gate::Load(plane, output) => self.write(output).map(|it| Gate::Load(plane, it)),
            Gate::Inside(a, plane, output) => {
                self.write(output).map(|it| Gate::Inside(self.read(a), plane, it))
            }
            Gate::Outside(a, plane, output) => {
                self.write(output).map(|it| Gate::Outside(self.read(a), plane, it))
            }
            Gate::Leave(lanes, plane) => Some(Gate::Leave(self.read(lanes), plane)),
            Gate::Join(lanes, plane) => Some(Gate::Join(self.read(lanes), plane)),
        }
    }

    fn read(&mut self, wire: Wire) -> Register {
        *self.taken[wire].get_or_insert_with(|| {
            self.has_run_out |= self.free.is_empty();
            self.free.pop().unwrap_or_default()
        })
    }

    /// Its register, unless nothing reads it.
    fn write(&mut self, wire: Wire) -> Option<Register> {
        self.taken[wire].inspect(|&register| self.free.push(register))
    }
}
