//! Writes transitions, and finds those that SCXML would pick or take in another way.

use super::Writer;
use super::xml::Element;
use crate::chart::{Gate, Op, Pattern, Since, Statement, Trigger};
use crate::model::Priority;
use crate::{State, StateId, StateKind, Transition, Value};

/// The event that stands for a tick.
const TICK: &str = "tick";

impl Writer<'_> {
    /// The transitions of `state`. Their timers are started in `entry` and cancelled in `exit`.
    pub(super) fn transitions(
        &mut self,
        state: &State,
        entry: &mut Element,
        exit: &mut Element,
    ) -> Vec<Element> {
        let chart = self.chart;
        let listed =
            self.by_source[state.id.index()].clone().into_iter().map(|id| chart.transition(id));
        listed.filter_map(|transition| self.transition(transition, entry, exit)).collect()
    }

    fn transition(
        &mut self,
        transition: &Transition,
        entry: &mut Element,
        exit: &mut Element,
    ) -> Option<Element> {
        let (chart, origin) = (self.chart, &transition.origin);
        if chart.state(transition.source).kind == StateKind::Final {
            return self.refuse(origin, "a transition from a final state", "move it to the parent");
        } else if !transition.holds_in.is_empty() {
            return self.refuse(
                origin,
                "a transition that holds while its target is active",
                "have it wait for an event",
            );
        }
        let (mut events, mut guard, mut statements) =
            (self.descriptors(transition)?, None, &transition.statements[..]);
        for &(gate, expr) in &transition.gates {
            match (gate, &chart.exprs[expr].op) {
                (Gate::Guard, _) => guard = self.expression(expr, origin),
                // A delayed event comes only once anyway.
                (Gate::Once, _) if matches!(statements, [Statement::Set(..), ..]) => {
                    statements = &statements[1..]
                }
                (Gate::Timer, &Op::Elapsed(Since::Entry(_), seconds))
                    if transition.trigger == Trigger::Polled && transition.guard().is_none() =>
                {
                    let Some(Value::Float(seconds)) = chart.exprs.as_constant(seconds) else {
                        return self.refuse(
                            origin,
                            "an `after` that is worked out",
                            "give it a number",
                        );
                    };
                    events = format!("after.{}.end", transition.id.index());
                    entry.children.push(
                        Element::new("send")
                            .with("event", &events)
                            .with("id", &events)
                            .with("delay", format_args!("{seconds}s")),
                    );
                    exit.children.push(Element::new("cancel").with("sendid", &events));
                }
                (Gate::Commitment(_) | Gate::Result, _) => {}
                _ => {
                    return self.refuse(
                        origin,
                        "`every`, `for`, a cooldown, or an `after` with a guard or an event",
                        "use a plain `after`",
                    );
                }
            }
        }
        let element = Element::new("transition")
            .with("event", events)
            .with("cond", guard.map(|guard| guard.to_string()).unwrap_or_default());
        let element = element
            .with("target", self.id_list(&transition.targets))
            .with("type", self.kind(transition)?);
        Some(element.holding(self.statements(statements, origin)))
    }

    fn descriptors(&mut self, transition: &Transition) -> Option<String> {
        let (chart, origin) = (self.chart, &transition.origin);
        let patterns = match &transition.trigger {
            Trigger::Immediate => return Some(String::new()),
            Trigger::Polled if chart.event(TICK).is_none() => return Some(TICK.into()),
            Trigger::Polled => {
                return self.refuse(
                    origin,
                    "a polled transition beside an event called `tick`",
                    "rename the event",
                );
            }
            Trigger::Events(patterns) => patterns,
        };
        let descriptors = patterns.iter().map(|pattern| match *pattern {
            Pattern::Prefix(ref prefix) if prefix.is_empty() && self.polls => self.refuse(
                origin,
                "`*` beside timers or polled transitions, whose events it would take",
                "list the events",
            ),
            Pattern::Prefix(ref prefix) if prefix.is_empty() => Some("*".to_owned()),
            Pattern::Prefix(ref prefix) => self.event_name(prefix, origin),
            Pattern::Event(event) if event >= chart.declared_events => {
                let state =
                    chart.states.iter().find(|state| state.origin == chart.events[event].origin)?;
                Some(format!("done.state.{}", self.id(state.id)))
            }
            Pattern::Event(event) => {
                let (name, later) = (
                    &chart.events[event].name,
                    chart.events[event + 1..chart.declared_events].iter(),
                );
                match later
                    .take_while(|other| other.name.starts_with(name))
                    .find(|other| Pattern::covers(name, &other.name))
                {
                    Some(other) => self.refuse(
                        origin,
                        &format!("`{name}` without `{}`", other.name),
                        "rename one of the events",
                    ),
                    None => self.event_name(name, origin),
                }
            }
        });
        Some(descriptors.collect::<Option<Vec<_>>>()?.join(" "))
    }

    /// The `type` under which SCXML exits the same states.
    fn kind(&mut self, transition: &Transition) -> Option<&'static str> {
        let (chart, source) = (self.chart, self.chart.state(transition.source));
        let is_around = |state: &&State| {
            transition.targets.iter().all(|target| state.descendants().contains(&target.index()))
        };
        let mut above = chart.lineage(source.id).skip(1).map(|state| chart.state(state));
        let domain = above.find(|state| state.kind == StateKind::Compound && is_around(state));
        let exits = domain.map_or(chart.state(StateId::ROOT).subtree(), State::descendants);
        if transition.targets.is_empty() || transition.exits == exits {
            Some("")
        } else if source.kind == StateKind::Compound
            && is_around(&source)
            && transition.exits == source.descendants()
        {
            Some("internal")
        } else {
            self.refuse(
                &transition.origin,
                "a transition that restarts layers and leaves their parallel state active",
                "lead it to a state inside its own layer",
            )
        }
    }

    /// Under `outer`, refuses each transition that SCXML's priority could treat in another way.
    pub(super) fn check_priority(&mut self) {
        let chart = self.chart;
        let drawn: Vec<&Transition> =
            chart.transitions.iter().filter(|transition| transition.is_drawn).collect();
        for (index, later) in drawn.iter().enumerate().filter(|_| chart.priority == Priority::Outer)
        {
            let differs = |earlier: &&&Transition| {
                let (a, b) = (earlier.source, later.source);
                let is_wider = later.exits.len() > earlier.exits.len()
                    && later.exits.contains(&earlier.exits.start);
                let has_reaction = earlier.targets.is_empty() || later.targets.is_empty();
                (if a == b {
                    has_reaction
                } else {
                    chart.holds(a, b) || (is_wider && self.are_in_layers(a, b))
                }) && self.meet(earlier, later)
            };
            if let Some(earlier) = drawn[..index].iter().find(differs) {
                let what = format!(
                    "the `outer` priority between this transition and one of `{}`",
                    chart.state(earlier.source).label()
                );
                self.refuse::<()>(
                    &later.origin,
                    &what,
                    "give them different events, or give the machine `\"priority\": \"inner\"`",
                );
            }
        }
    }

    fn are_in_layers(&self, a: StateId, b: StateId) -> bool {
        let meeting = self.chart.lineage(a).find(|&above| self.chart.holds(above, b));
        meeting.is_some_and(|meeting| self.chart.state(meeting).kind == StateKind::Parallel)
    }

    /// Whether both can be asked in one step of the SCXML.
    fn meet(&self, a: &Transition, b: &Transition) -> bool {
        let name = |pattern: &'_ Pattern| match pattern {
            Pattern::Event(event) => self.chart.events[*event].name.clone(),
            Pattern::Prefix(prefix) => prefix.clone(),
        };
        let overlap = |a: &Pattern, b: &Pattern| {
            Pattern::covers(&name(a), &name(b)) || Pattern::covers(&name(b), &name(a))
        };
        let is_timed =
            |transition: &Transition| transition.gates.iter().any(|gate| gate.0 == Gate::Timer);
        match (&a.trigger, &b.trigger) {
            (Trigger::Events(these), Trigger::Events(those)) => {
                these.iter().any(|a| those.iter().any(|b| overlap(a, b)))
            }
            (this, that) => this == that && !is_timed(a) && !is_timed(b),
        }
    }
}
