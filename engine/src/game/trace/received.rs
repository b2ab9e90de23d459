//! A trace from another process, which brings its answers in place of the steps that they come from.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Choice, Step, Trace, Verdict};
use crate::run::{Block, Moment, Record};
use crate::{Machine, RunningTask, StateId, TransitionId, Value, Who};

pub(crate) struct Received {
    pub active: Vec<StateId>,
    /// One for each of the machine's variables.
    pub values: Vec<Value>,
    pub tasks: Vec<RunningTask>,
    pub guards: BTreeMap<TransitionId, bool>,
    /// A transition without one had an inactive source.
    pub verdicts: BTreeMap<TransitionId, Verdict>,
    pub choices: Vec<Choice>,
}

impl Received {
    pub(crate) fn into_trace(
        self,
        machine: &Machine,
        tick: u64,
        who: Who,
        steps: Vec<Step>,
    ) -> Trace {
        let (moment, end) = (Moment::new(0), Block::new(machine.program().code.columns, 0, 1));
        let blank = Trace::new(machine, tick, who, moment, Record::default(), end);
        Trace { steps, received: Some(Arc::new(self)), ..blank }
    }
}
