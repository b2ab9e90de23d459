//! A module sits in a hidden wrapper beside an `off` state, and two flags say in which of the two the bot should be.

use crate::compile::chart::{Chart, Fact, Op, Place, Shape, StateIndex, Transition, Trigger};
use crate::document::model::Switch;

pub(super) struct Flags {
    pub is_on: Place,
    pub is_restarting: Place,
}

pub(super) fn flags(chart: &mut Chart, wrapper: StateIndex) -> Flags {
    let mut flag = |fact| chart.state_cell(wrapper, fact, Shape::Bool);
    Flags { is_on: flag(Fact::SwitchedOn), is_restarting: flag(Fact::Restarting) }
}

pub(super) fn lower(chart: &mut Chart, wrapper: StateIndex, switch: Switch) {
    let state = chart.state(wrapper);
    let (&[module, off], Some(parent)) = (&state.children[..], state.parent) else { return };
    let (at, flags) = (state.origin.join("module"), flags(chart, wrapper));
    // The parent sets them, so that a layer that is entered earlier can switch this one.
    let starts_on = chart.exprs.constant(switch == Switch::On);
    chart.set_on_entry(parent, flags.is_on, starts_on);
    chart.clear_on_entry(parent, flags.is_restarting);
    let [is_on, restarts] = [flags.is_on, flags.is_restarting].map(|flag| chart.exprs.load(flag));
    let is_off = chart.exprs.not(is_on);
    for (source, guard, target) in
        [(module, is_off, off), (module, restarts, module), (off, is_on, module)]
    {
        // Asked at the wrapper, to come before the module's own transitions and wait for its commitments.
        let is_there = chart.exprs.test(Op::Active(source));
        let guard = chart.exprs.all(&[guard, is_there]);
        let done = chart.set(flags.is_restarting, false);
        let transition = Transition::new(wrapper, Trigger::Immediate, at.clone());
        chart.add_transition(transition.when(guard).to(target).doing(done));
    }
}
