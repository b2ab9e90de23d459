//! Works out expressions and runs statements.

use std::collections::BTreeSet;

use botchart::{Entity, Value};
use rand::Rng;

use super::bot::{Bot, Delayed, Event};
use super::chart::Chart;
use super::functions::{self, float, like};
use super::syntax::{Expr, Message, Statement};
use super::time::{duration, seconds};
use crate::game::{self, Call};

/// Where an expression stands: in which state and file, and under which event.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) state: usize,
    pub(super) scope: usize,
    pub(super) event: Option<&'a Event>,
}

impl Place<'_> {
    pub(super) fn of(state: usize, scope: usize) -> Self {
        Place { state, scope, event: None }
    }
}

/// What a named condition or a tied input stands for, and where that is worked out.
fn formula<'c>(chart: &'c Chart, name: &str, scope: usize) -> Option<(&'c Expr, Place<'static>)> {
    let (own, at_root) =
        (&chart.scopes[scope], |scope: usize| Place::of(chart.scopes[scope].root, scope));
    let tied = own.inputs.get(name).map(|tied| (&tied.0, at_root(own.host)));
    tied.or(own.conditions.get(name).map(|condition| (condition, at_root(scope))))
}

/// The variable of a sub-machine that `owner.field` names.
fn dotted(chart: &Chart, owner: &Expr, field: &str, scope: usize) -> Option<String> {
    let Expr::Name(owner) = owner else { return None };
    chart.variable(scope, &format!("{owner}.{field}"))
}

/// Adds the variables and the modules' switches that `expression` reads.
pub(super) fn reads(chart: &Chart, expression: &Expr, place: Place, found: &mut BTreeSet<String>) {
    let parts: Vec<&Expr> = match expression {
        Expr::Constant(_) => Vec::new(),
        Expr::Name(name) => {
            return match formula(chart, name, place.scope) {
                Some((formula, place)) => reads(chart, formula, place, found),
                None => found.extend(chart.variable(place.scope, name)),
            };
        }
        Expr::Field(owner, field) => {
            found.extend(dotted(chart, owner, field, place.scope));
            vec![owner]
        }
        Expr::Call(name, arguments) if name == "is_on" => {
            let module = chart.module(place.scope, place.state, arguments.first().map(Expr::text));
            return found.extend(module.map(|layer| layer.to_string()));
        }
        Expr::Call(_, arguments) => arguments.iter().collect(),
        Expr::Not(inner) | Expr::Negate(inner) => vec![inner],
        Expr::Binary(_, left, right) => vec![left, right],
        Expr::Choose(parts) => parts.iter().collect(),
    };
    parts.into_iter().for_each(|part| reads(chart, part, place, found));
}

/// Adds the variables and the modules' switches that `statements` may write.
pub(super) fn writes(
    chart: &Chart,
    statements: &[Statement],
    place: Place,
    found: &mut BTreeSet<String>,
) {
    for statement in statements {
        match statement {
            Statement::Assign(name, _) | Statement::Add(name, ..) => {
                found.extend(chart.variable(place.scope, name))
            }
            Statement::Switch(_, module) => {
                let module = chart.module(place.scope, place.state, module.as_deref());
                found.extend(module.map(|layer| layer.to_string()));
            }
            Statement::If(_, then, otherwise) => {
                [then, otherwise]
                    .into_iter()
                    .for_each(|branch| writes(chart, branch, place, found));
            }
            _ => {}
        }
    }
}

impl Bot<'_> {
    pub(super) fn run(&mut self, statements: &[Statement], place: Place) {
        for statement in statements {
            match statement {
                Statement::Assign(name, value) => {
                    let value = self.value(value, place);
                    self.set(&self.chart.variable(place.scope, name).expect("a variable"), value);
                }
                Statement::Add(name, operator, term) => {
                    let (name, term) = (
                        self.chart.variable(place.scope, name).expect("a variable"),
                        self.value(term, place),
                    );
                    self.store(&name, functions::binary(operator, self.variables[&name], term));
                    if self.chart.shared.contains_key(&name) {
                        self.write_of(&name).additions.push((operator, term));
                    }
                }
                Statement::If(guard, then, otherwise) => {
                    let branch = if self.is_true(guard, place) { then } else { otherwise };
                    self.run(branch, place);
                }
                Statement::Raise(message) => {
                    let event = self.event(message, place);
                    self.raised.push_back(event);
                }
                Statement::Send { message, to, delay, id } => {
                    let event = self.event(message, place);
                    let to = to.as_ref().map(|to| self.value(to, place));
                    let id = id.as_ref().map(|id| self.message_id(id, place));
                    match (delay.as_ref().map(|delay| self.duration(delay, place)), to) {
                        (None, None) => self.waiting.push_back((event, true)),
                        (None, Some(to)) => self.sent.push((to, event)),
                        (Some(delay), to) => {
                            self.delayed.push(Delayed { sent: self.now, delay, id, to, event })
                        }
                    }
                }
                Statement::Cancel(id) => {
                    let id = Some(self.message_id(id, place));
                    self.delayed.retain(|delayed| delayed.id != id)
                }
                Statement::Switch(how, module) => {
                    if let Some(layer) =
                        self.chart.module(place.scope, place.state, module.as_deref())
                    {
                        self.states[layer].is_on = how != "switch_off";
                        self.states[layer].is_restarting |= how == "restart";
                    }
                }
                Statement::Action(arguments) => {
                    let [Value::Int(tag), value] = self.values(arguments, place)[..] else {
                        panic!("not `note`")
                    };
                    self.calls.push(Call::Note(tag, format!("{:?}", float(value))));
                }
            }
        }
    }

    fn event(&mut self, message: &Message, place: Place) -> Event {
        let fields =
            message.fields.iter().map(|(name, value)| (name.clone(), self.value(value, place)));
        let (name, fields) = (message.name.clone(), fields.collect());
        Event { name, fields, sender: Entity::new(self.entity), ..Event::default() }
    }

    fn message_id(&self, id: &str, place: Place) -> String {
        format!("{}{id}", self.chart.scopes[place.scope].prefix)
    }

    /// Whether a guard is true or absent.
    pub(super) fn is_met(&mut self, guard: &Option<Expr>, place: Place) -> bool {
        guard.as_ref().is_none_or(|guard| self.is_true(guard, place))
    }

    pub(super) fn is_true(&mut self, guard: &Expr, place: Place) -> bool {
        self.value(guard, place) == Value::Bool(true)
    }

    pub(super) fn duration(&mut self, seconds: &Expr, place: Place) -> u64 {
        duration(float(self.value(seconds, place)).into())
    }

    pub(super) fn values(&mut self, expressions: &[Expr], place: Place) -> Vec<Value> {
        expressions.iter().map(|expression| self.value(expression, place)).collect()
    }

    pub(super) fn value(&mut self, expression: &Expr, place: Place) -> Value {
        match expression {
            Expr::Constant(value) => *value,
            Expr::Name(name) => self.named(name, place),
            Expr::Field(owner, field) => self.field(owner, field, place),
            Expr::Not(inner) => Value::Bool(!self.is_true(inner, place)),
            Expr::Negate(inner) => functions::negate(self.value(inner, place)),
            Expr::Binary("&&", left, right) => {
                Value::Bool(self.is_true(left, place) && self.is_true(right, place))
            }
            Expr::Binary("||", left, right) => {
                Value::Bool(self.is_true(left, place) || self.is_true(right, place))
            }
            Expr::Binary(operator, left, right) => {
                functions::binary(operator, self.value(left, place), self.value(right, place))
            }
            Expr::Choose(parts) => {
                let [guard, then, otherwise] = &**parts;
                let (taken, skipped) =
                    if self.is_true(guard, place) { (then, otherwise) } else { (otherwise, then) };
                // The skipped side still decides the type, but must draw no random numbers.
                let random = self.random.clone();
                let model = self.value(skipped, place);
                self.random = random;
                like(model, self.value(taken, place))
            }
            Expr::Call(name, arguments) if name == "found" || name == "count" => {
                let query =
                    format!("{}{}", self.chart.scopes[place.scope].prefix, arguments[0].call().0);
                let count = self.queries.get(&query).map_or(0, |asked| asked.count);
                if name == "found" { Value::Bool(count > 0) } else { Value::Int(count) }
            }
            Expr::Call(name, arguments) if name == "free" => {
                let ticket = self.ticket(&arguments[0], place);
                Value::Bool(self.is_free(&ticket))
            }
            Expr::Call(name, arguments) => {
                let curve = self.chart.scopes[place.scope].curves.get(name);
                match (name.as_str(), &self.values(arguments, place)[..]) {
                    ("in", [Value::Text(path)]) => Value::Bool(self.is_active(self.chart.find(
                        place.scope,
                        place.state,
                        path.as_str(),
                    ))),
                    ("is_on", _) => {
                        let name = arguments.first().map(Expr::text);
                        let module = self.chart.module(place.scope, place.state, name);
                        Value::Bool(module.is_none_or(|layer| self.states[layer].is_on))
                    }
                    ("full", &[level]) => Value::Bool(float(level) >= 1.0),
                    ("empty", &[level]) => Value::Bool(float(level) <= 0.0),
                    ("exists", [Value::Entity(entity)]) => {
                        Value::Bool(entity.get().is_some_and(|it| self.peers.contains_key(&it)))
                    }
                    ("senses", &[Value::Int(n)]) => {
                        Value::Bool(game::senses(self.entity, self.game_tick, n))
                    }
                    ("worth", &[Value::Int(n)]) => {
                        game::worth(self.entity, self.game_tick, n).into()
                    }
                    ("spot", &[Value::Int(n)]) => game::spot(self.entity, self.game_tick, n).into(),
                    (_, &[x]) if let Some(points) = curve => {
                        super::query::curve(points, float(x)).into()
                    }
                    ("random", &[low, high]) => self.draw(low, high),
                    (_, arguments) => functions::call(name, arguments),
                }
            }
        }
    }

    fn named(&mut self, name: &str, place: Place) -> Value {
        match name {
            "dt" => Value::Float(seconds(self.look_back(place.state))),
            "time_in_state" => Value::Float(seconds(self.time_in(place.state))),
            "self" => Value::Entity(Entity::new(self.entity)),
            _ => match formula(self.chart, name, place.scope) {
                Some((formula, at)) => {
                    let (value, tied) =
                        (self.value(formula, at), &self.chart.scopes[place.scope].inputs);
                    tied.get(name).map_or(value, |tied| like(tied.1, value))
                }
                None => {
                    self.variables[&self.chart.variable(place.scope, name).expect("a variable")]
                }
            },
        }
    }

    fn field(&mut self, owner: &Expr, field: &str, place: Place) -> Value {
        if matches!(owner, Expr::Name(name) if name == "event") {
            let event = place.event.expect("an event");
            if field == "sender" {
                return Value::Entity(event.sender);
            }
            let default = self.chart.events[&event.name][field];
            return event.fields.get(field).map_or(default, |&given| like(default, given));
        } else if matches!(owner, Expr::Name(name) if name == "it") {
            return self.item[field];
        } else if let Some(name) = dotted(self.chart, owner, field, place.scope) {
            return self.variables[&name];
        }
        match self.value(owner, place) {
            Value::Vec3(vector) => Value::Float(vector["xyz".find(field).expect("an axis")]),
            Value::Entity(entity) => {
                let peer = entity.get().and_then(|entity| self.peers.get(&entity));
                peer.map_or(self.chart.peers[field], |published| published[field])
            }
            other => panic!("{other} has no `{field}`"),
        }
    }

    pub(super) fn draw(&mut self, low: Value, high: Value) -> Value {
        let bits = self.random.next_u64() >> 32;
        if let (Value::Int(low), Value::Int(high)) = (low, high) {
            let count = (i128::from(high) - i128::from(low) + 1).max(0);
            return Value::Int((i128::from(low) + ((i128::from(bits) * count) >> 32)) as i32);
        }
        let (low, high) = (float(low), float(high));
        Value::Float(low + (high - low) * ((bits >> 8) as f32 / 16_777_216.0))
    }
}
