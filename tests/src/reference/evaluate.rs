//! Works out expressions and runs statements.

use botchart::{Entity, Value};
use rand::Rng;

use super::bot::{Bot, Delayed, Event, duration, seconds};
use super::chart::ROOT;
use super::functions::{self, float, like};
use super::syntax::{Expr, Message, Statement};
use crate::game::{self, Call};

/// Where an expression stands: in which state, and under which event.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) state: usize,
    pub(super) event: Option<&'a Event>,
}

impl Place<'_> {
    pub(super) fn of(state: usize) -> Self {
        Place { state, event: None }
    }
}

impl Bot<'_> {
    pub(super) fn run(&mut self, statements: &[Statement], place: Place) {
        for statement in statements {
            match statement {
                Statement::Assign(name, value) => {
                    let value = self.value(value, place);
                    self.set(name, value);
                }
                Statement::If(guard, then, otherwise) => {
                    let branch = if self.is_true(guard, place) { then } else { otherwise };
                    self.run(branch, place);
                }
                Statement::Raise(message) => {
                    let event = self.event(message, place);
                    self.raised.push_back(event);
                }
                Statement::Send { message, delay, id } => {
                    let event = self.event(message, place);
                    match delay.as_ref().map_or(0, |delay| self.duration(delay, place)) {
                        0 => self.waiting.push_back((event, true)),
                        delay => self.delayed.push(Delayed {
                            sent: self.now,
                            delay,
                            id: id.clone(),
                            event,
                        }),
                    }
                }
                Statement::Cancel(id) => {
                    self.delayed.retain(|delayed| delayed.id.as_ref() != Some(id))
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
        Event { name: message.name.clone(), fields: fields.collect() }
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
            Expr::Call(name, arguments) => {
                match (name.as_str(), &self.values(arguments, place)[..]) {
                    ("in", [Value::Text(path)]) => {
                        Value::Bool(self.is_active(self.chart.find(place.state, path.as_str())))
                    }
                    ("senses", &[Value::Int(n)]) => {
                        Value::Bool(game::senses(self.entity, self.game_tick, n))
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
            "time_in_state" => Value::Float(seconds(self.now - self.entered[place.state])),
            "self" => Value::Entity(Entity::new(self.entity)),
            _ => match self.chart.conditions.get(name) {
                Some(condition) => self.value(condition, Place::of(ROOT)),
                None => self.variables[name],
            },
        }
    }

    fn field(&mut self, owner: &Expr, field: &str, place: Place) -> Value {
        if matches!(owner, Expr::Name(name) if name == "event") {
            let event = place.event.expect("an event");
            let default = self.chart.events[&event.name][field];
            return event.fields.get(field).map_or(default, |&given| like(default, given));
        }
        let Value::Vec3(vector) = self.value(owner, place) else {
            panic!("only a vector has `{field}`")
        };
        Value::Float(vector["xyz".find(field).expect("an axis")])
    }

    fn draw(&mut self, low: Value, high: Value) -> Value {
        let bits = self.random.next_u64() >> 32;
        if let (Value::Int(low), Value::Int(high)) = (low, high) {
            let count = (i128::from(high) - i128::from(low) + 1).max(0);
            return Value::Int((i128::from(low) + ((i128::from(bits) * count) >> 32)) as i32);
        }
        let (low, high) = (float(low), float(high));
        Value::Float(low + (high - low) * ((bits >> 8) as f32 / 16_777_216.0))
    }
}
