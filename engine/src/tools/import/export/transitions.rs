//! Writes transitions, and finds those that SCXML would pick or take in another way.

use super::Writer;
use super::content::{duration, string};
use super::xml::Element;
use crate::compile::chart::{
    Gate, Op, Pattern, Since, State, StateIndex, Statement, Transition, Trigger,
};
use crate::document::model::Priority;
use crate::tools::import::draft::Code;
use crate::{StateKind, Value};

/// The event that stands for a tick.
const TICK: &str = "tick";

/// What a `<transition>` waits for.
enum Descriptor {
    /// The event of this name, and all that continue it after a dot.
    Prefix(String),
    /// Only the event of this name.
    Exact(String),
}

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
        listed.filter_map(|transition| self.transition(transition, entry, exit)).flatten().collect()
    }

    fn transition(
        &mut self,
        transition: &Transition,
        entry: &mut Element,
        exit: &mut Element,
    ) -> Option<Vec<Element>> {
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
            (self.descriptors(transition)?, Code::default(), &transition.statements[..]);
        for &(gate, expr) in &transition.gates {
            match (gate, &chart.exprs[expr].op) {
                (Gate::Guard, _) => guard = self.expression(expr, origin).unwrap_or_default(),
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
                    let event = format!("{}.{}.end", self.names.timers, transition.id.index());
                    let id = self.names.new_id(&event);
                    entry.children.push(
                        Element::new("send")
                            .with("event", &event)
                            .with("id", &id)
                            .with("delay", duration(seconds)),
                    );
                    exit.children.push(Element::new("cancel").with("sendid", id));
                    events = vec![Descriptor::Prefix(event)];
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
        let kind = self.kind(transition)?;
        let element = |(events, is_meant): (String, Code)| {
            let cond = Code::all([is_meant, guard.clone()]);
            Element::new("transition")
                .with("event", events)
                .with("cond", if cond.is(true) { String::new() } else { cond.to_string() })
                .with("target", self.id_list(&transition.targets))
                .with("type", kind)
        };
        let elements: Vec<_> = self.triggers(events).into_iter().map(element).collect();
        let with_statements =
            |element: Element| element.holding(self.statements(statements, origin));
        Some(elements.into_iter().map(with_statements).collect())
    }

    /// The `event` of each element that a transition needs, with the `cond` that keeps other events out.
    ///
    /// SCXML's `done` also matches `done.state.work`, so such an event gets an element of its own that asks for its name.
    fn triggers(&self, descriptors: Vec<Descriptor>) -> Vec<(String, Code)> {
        let (mut plain, mut triggers) = (Vec::new(), Vec::new());
        for descriptor in descriptors {
            match descriptor {
                Descriptor::Exact(name) if self.is_continued(&name) => {
                    let is_meant = Code::infix(Code::atom("_event.name"), "===", string(&name));
                    triggers.push((name, is_meant));
                }
                Descriptor::Exact(name) | Descriptor::Prefix(name) => plain.push(name),
            }
        }
        if triggers.is_empty() || !plain.is_empty() {
            triggers.push((plain.join(" "), Code::default()));
        }
        triggers
    }

    /// Whether another event starts with this name and a dot.
    fn is_continued(&self, name: &str) -> bool {
        let start = format!("{name}.");
        self.events.range(start.clone()..).next().is_some_and(|other| other.starts_with(&start))
    }

    fn descriptors(&mut self, transition: &Transition) -> Option<Vec<Descriptor>> {
        let (chart, origin) = (self.chart, &transition.origin);
        let patterns = match &transition.trigger {
            Trigger::Immediate => return Some(Vec::new()),
            Trigger::Polled if chart.event(TICK).is_none() => {
                return Some(vec![Descriptor::Exact(TICK.into())]);
            }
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
            Pattern::Prefix(ref prefix) if self.polls && Pattern::covers(prefix, TICK) => self.refuse(
                origin,
                "`*` or `tick.*` beside timers or polled transitions, whose events it would take",
                "list the events",
            ),
            Pattern::Prefix(ref prefix) if prefix.is_empty() => Some(Descriptor::Prefix("*".into())),
            Pattern::Prefix(ref prefix) if self.misses_a_completion(prefix) => self.refuse(
                origin,
                &format!("`{prefix}.*`, since the ids of its states are not their names"),
                "list the events",
            ),
            Pattern::Prefix(ref prefix) => self.event_name(prefix, origin).map(Descriptor::Prefix),
            Pattern::Event(event) if event >= chart.declared_events => {
                let state =
                    chart.states.iter().find(|state| state.origin == chart.events[event].origin)?;
                Some(Descriptor::Exact(format!("done.state.{}", self.id(state.id))))
            }
            Pattern::Event(event) => {
                self.event_name(&chart.events[event].name, origin).map(Descriptor::Exact)
            }
        });
        descriptors.collect()
    }

    /// Whether a wildcard would match the completion of other states by their ids than by their names.
    fn misses_a_completion(&self, prefix: &str) -> bool {
        let Some(start) = prefix.strip_prefix("done.state.") else { return false };
        let mut parents = self.chart.states.iter().filter(|state| !state.children.is_empty());
        parents.any(|state| {
            Pattern::covers(start, &state.name) != Pattern::covers(start, self.id(state.id))
        })
    }

    /// The `type` under which SCXML exits the same states.
    fn kind(&mut self, transition: &Transition) -> Option<&'static str> {
        let (chart, source) = (self.chart, self.chart.state(transition.source));
        let is_around = |state: &&State| {
            transition.targets.iter().all(|target| state.descendants().contains(&target.index()))
        };
        let mut above = chart.lineage(source.id).skip(1).map(|state| chart.state(state));
        let domain = above.find(|state| state.kind == StateKind::Compound && is_around(state));
        let exits = domain.map_or(chart.state(StateIndex::ROOT).subtree(), State::descendants);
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

    fn are_in_layers(&self, a: StateIndex, b: StateIndex) -> bool {
        let meeting = self.chart.lineage(a).find(|&above| self.chart.holds(above, b));
        meeting.is_some_and(|meeting| self.chart.state(meeting).kind == StateKind::Parallel)
    }

    /// Whether both can be asked in one step of the SCXML.
    fn meet(&self, a: &Transition, b: &Transition) -> bool {
        let overlap = |a: &Pattern, b: &Pattern| match (a, b) {
            (Pattern::Event(a), Pattern::Event(b)) => a == b,
            (Pattern::Prefix(a), Pattern::Prefix(b)) => {
                Pattern::covers(a, b) || Pattern::covers(b, a)
            }
            (Pattern::Prefix(prefix), Pattern::Event(event))
            | (Pattern::Event(event), Pattern::Prefix(prefix)) => {
                Pattern::covers(prefix, &self.chart.events[*event].name)
            }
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
