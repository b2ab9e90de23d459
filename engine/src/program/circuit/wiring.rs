//! Puts a circuit together: equal gates are made once, and they come in runs as long as can be.

use super::{Action, Circuit, Gate, Operation, Plane, registers};
use crate::digest::NumberMap;

/// The result of one operation.
pub(super) type Wire = usize;

/// What a guard gives.
#[derive(Clone, Copy)]
pub(super) struct Signal {
    source: Source,
    is_negated: bool,
}

#[derive(Clone, Copy)]
enum Source {
    Wire(Wire),
    Plane(Plane),
}

pub(super) struct Wiring {
    operations: Vec<Operation<Wire>>,
    /// Actions that read no plane, and so can wait for the gates that follow.
    waiting: Vec<Operation<Wire>>,
    /// The output of each gate, by the gate with an output of 0.
    known: NumberMap<Gate<Wire>, Wire>,
    given: usize,
    wires: usize,
}

impl Wiring {
    /// The first wires are `given` by the runtime.
    pub(super) fn new(given: usize) -> Wiring {
        let (operations, waiting) = Default::default();
        Wiring { operations, waiting, known: NumberMap::default(), given, wires: given }
    }

    /// Adds the operation that is made for a new wire.
    pub(super) fn add(&mut self, operation: impl FnOnce(Wire) -> Operation<Wire>) -> Wire {
        self.operations.push(operation(self.wires));
        self.wires += 1;
        self.wires - 1
    }

    /// It `is_blind` if it does the same whichever states are active.
    pub(super) fn act(&mut self, action: Action, lanes: Wire, is_blind: bool) {
        self.waiting.push(Operation::Act(action, lanes));
        if !is_blind {
            self.operations.append(&mut self.waiting);
        }
    }

    /// Adds a gate that changes a plane. No gate that read it before may be asked for again.
    pub(super) fn update(&mut self, gate: Gate<Wire>) {
        self.operations.push(Operation::Gates(vec![gate]));
    }

    /// Those of `lanes` that `signal` has.
    pub(super) fn keep(&mut self, lanes: Wire, signal: impl Into<Signal>) -> Wire {
        let Signal { source, is_negated } = signal.into();
        self.gate(|output| match (source, is_negated) {
            (Source::Wire(wire), false) => Gate::Both(lanes, wire, output),
            (Source::Wire(wire), true) => Gate::FirstOnly(lanes, wire, output),
            (Source::Plane(plane), false) => Gate::Inside(lanes, plane, output),
            (Source::Plane(plane), true) => Gate::Outside(lanes, plane, output),
        })
    }

    pub(super) fn remove(&mut self, lanes: Wire, others: Wire) -> Wire {
        self.keep(lanes, Signal::from(others).negated(true))
    }

    pub(super) fn load(&mut self, plane: usize) -> Wire {
        self.wire(Source::Plane(plane as Plane))
    }

    pub(super) fn both(&mut self, a: Signal, b: Signal) -> Signal {
        // The first must be a wire, and not negated.
        let misfit = |it: Signal| (it.is_negated, matches!(it.source, Source::Plane(_)));
        let (a, b) = if misfit(a) <= misfit(b) { (a, b) } else { (b, a) };
        let first = self.wire(a.source);
        if !a.is_negated {
            return self.keep(first, b).into();
        }
        let second = self.wire(b.source);
        Signal::from(self.either(first, second)).negated(true)
    }

    pub(super) fn union(&mut self, parts: impl IntoIterator<Item = Wire>) -> Option<Wire> {
        parts.into_iter().reduce(|a, b| self.either(a, b))
    }

    /// It fails if there are not registers enough.
    pub(super) fn finish(mut self) -> Option<Circuit> {
        self.operations.append(&mut self.waiting);
        let apart = registers::assign(self.operations, self.given, self.wires)?;
        let (size, mut operations) = (apart.len(), Vec::new());
        for operation in apart {
            match (operations.last_mut(), operation) {
                (Some(Operation::Gates(run)), Operation::Gates(next)) => run.extend(next),
                (_, operation) => operations.push(operation),
            }
        }
        Some(Circuit { operations: operations.into(), size })
    }

    fn either(&mut self, a: Wire, b: Wire) -> Wire {
        self.gate(|output| Gate::Either(a, b, output))
    }

    fn wire(&mut self, source: Source) -> Wire {
        match source {
            Source::Wire(wire) => wire,
            Source::Plane(plane) => self.gate(|output| Gate::Load(plane, output)),
        }
    }

    fn gate(&mut self, gate: impl Fn(Wire) -> Gate<Wire>) -> Wire {
        if let Some(&known) = self.known.get(&gate(0)) {
            return known;
        }
        let output = self.add(|output| Operation::Gates(vec![gate(output)]));
        self.known.insert(gate(0), output);
        output
    }
}

impl Signal {
    pub(super) fn plane(plane: usize) -> Signal {
        Signal { source: Source::Plane(plane as Plane), is_negated: false }
    }

    pub(super) fn negated(self, is_negated: bool) -> Signal {
        Signal { is_negated: self.is_negated != is_negated, ..self }
    }
}

impl From<Wire> for Signal {
    fn from(wire: Wire) -> Signal {
        Signal { source: Source::Wire(wire), is_negated: false }
    }
}
