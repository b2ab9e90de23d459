//! Writes statements as executable content, and expressions as ECMAScript.

use super::Writer;
use super::xml::{Element, is_writable};
use crate::base::limits;
use crate::compile::chart::{
    Binary, Compare, EventId, ExprId, Op, StateIndex, Statement, Ternary, Unary,
};
use crate::tools::import::draft::Code;
use crate::{Origin, Text, Value};

pub(super) fn literal(value: Value) -> Option<Code> {
    match value {
        Value::Bool(_) | Value::Int(_) => Some(Code::atom(value)),
        Value::Float(number) if number.is_finite() => Some(Code::atom(format_args!("{number:?}"))),
        Value::Float(number) => {
            Some(Code::infix(Code::atom(number.clamp(-1.0, 1.0) as i32), "/", Code::atom(0)))
        }
        Value::Text(text) => Some(string(text.as_str())),
        _ => None,
    }
}

pub(super) fn string(text: &str) -> Code {
    let quoted = Code::quoted(text).to_string();
    let escaped = quoted.chars().map(|character| match character {
        '\n' => "\\n".to_owned(),
        // ECMAScript takes the last two for the ends of lines.
        _ if !is_writable(character) || matches!(character, '\r' | '\u{2028}' | '\u{2029}') => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    });
    Code::atom(escaped.collect::<String>())
}

/// A delay, which has neither a sign nor a word for infinity.
pub(super) fn duration(seconds: f32) -> String {
    format!("{}s", if seconds > 0.0 { seconds.min(f32::MAX) } else { 0.0 })
}

impl Writer<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement], origin: &Origin) -> Vec<Element> {
        let mut elements = Vec::new();
        for statement in statements {
            match statement {
                Statement::Cancel(id) => elements.extend(self.cancels(*id, origin)),
                _ => elements.extend(self.statement(statement, origin)),
            }
        }
        elements
    }

    fn cancels(&mut self, id: Text, origin: &Origin) -> Vec<Element> {
        let sends = self.all_sends.get(&id).map_or(&[][..], Vec::as_slice);
        self.terms += sends.len();
        if self.terms > limits::PARTS {
            self.refuse::<()>(origin, "so many sends of one name", "give them different names");
            return Vec::new();
        }
        sends.iter().map(|send| Element::new("cancel").with("sendid", send)).collect()
    }

    /// `None` also for what SCXML does by itself.
    fn statement(&mut self, statement: &Statement, origin: &Origin) -> Option<Element> {
        let chart = self.chart;
        Some(match statement {
            Statement::Set(place, _)
                if chart.variables.iter().any(|variable| variable.overridden == Some(*place)) =>
            {
                return None;
            }
            Statement::Set(place, value) => {
                let name = self.names.variables.get(place).cloned().or_else(|| {
                    self.refuse(origin, "a cooldown or a module's switch", "remove it")
                })?;
                Element::new("assign")
                    .with("location", name)
                    .with("expr", self.expression(*value, origin)?)
            }
            Statement::If(test, then, otherwise) => {
                let (then, otherwise) =
                    (self.statements(then, origin), self.statements(otherwise, origin));
                let element = Element::new("if")
                    .holding(then)
                    .holding((!otherwise.is_empty()).then(|| Element::new("else")));
                element
                    .holding(otherwise)
                    .unless_empty()?
                    .with("cond", self.expression(*test, origin)?)
            }
            Statement::Raise(call) if call.index >= chart.declared_events => return None,
            Statement::Raise(call) if call.args.is_empty() => {
                self.message("raise", call.index, &[], origin)?
            }
            Statement::Raise(call) => {
                self.message("send", call.index, &call.args, origin)?.with("target", "#_internal")
            }
            Statement::Send(message) => {
                let delay = match message.delay.map(|delay| chart.exprs.as_constant(delay)) {
                    _ if message.to.is_some() => {
                        return self.refuse(
                            origin,
                            "a message to other bots",
                            "call an action of the game",
                        );
                    }
                    None => String::new(),
                    Some(Some(Value::Float(seconds))) => duration(seconds),
                    Some(_) => {
                        return self.refuse(
                            origin,
                            "a delay that is worked out",
                            "give it a number",
                        );
                    }
                };
                let mut id = String::new();
                if !message.id.as_str().is_empty() {
                    id = self.names.new_id(message.id.as_str());
                    self.sends.entry(message.id).or_default().push(id.clone());
                }
                self.message("send", message.event, &message.fields, origin)?
                    .with("delay", delay)
                    .with("id", id)
            }
            Statement::Cancel(_) | Statement::Run(_) | Statement::Enter(_) | Statement::Exit(_) => {
                return None;
            }
            Statement::Query(_) | Statement::Restart(_) | Statement::Defer(_) => return None,
            Statement::Act(call) => {
                let (name, mut arguments) = (
                    &chart.actions[call.index].name,
                    self.expressions(call.args.iter().copied(), origin)?,
                );
                match (
                    name.as_str(),
                    call.args.first().and_then(|&first| chart.exprs.as_constant(first)),
                    arguments.len(),
                ) {
                    ("log", Some(Value::Text(_)), 1) => {
                        Element::new("log").with("expr", arguments.pop()?)
                    }
                    ("log_number" | "log_bool" | "log_text", Some(Value::Text(label)), 2)
                        if label.as_str().chars().all(is_writable) =>
                    {
                        Element::new("log").with("label", label).with("expr", arguments.pop()?)
                    }
                    _ => Element::new("script")
                        .saying(Code::call(&self.names.actions[name], arguments)),
                }
            }
        })
    }

    fn message(
        &mut self,
        tag: &'static str,
        event: EventId,
        fields: &[ExprId],
        origin: &Origin,
    ) -> Option<Element> {
        let event = &self.chart.events[event];
        let fields = event.fields.iter().zip(self.expressions(fields.iter().copied(), origin)?);
        let params = fields.map(|((name, _), value)| {
            Element::new("param").with("name", &self.names.fields[name]).with("expr", value)
        });
        let params: Vec<_> = params.collect();
        Some(Element::new(tag).with("event", self.event_name(&event.name, origin)?).holding(params))
    }

    pub(super) fn event_name(&mut self, name: &str, origin: &Origin) -> Option<String> {
        if name.is_empty()
            || name.ends_with('.')
            || name.contains(|c: char| {
                c.is_whitespace() || c.is_control() || !is_writable(c) || c == '*'
            })
        {
            return self.refuse(
                origin,
                &format!("the event name `{name}`"),
                "name it without spaces or `*`",
            );
        }
        Some(name.to_owned())
    }

    fn expressions(
        &mut self,
        parts: impl Iterator<Item = ExprId>,
        origin: &Origin,
    ) -> Option<Vec<Code>> {
        parts.map(|part| self.expression(part, origin)).collect()
    }

    pub(super) fn expression(&mut self, id: ExprId, origin: &Origin) -> Option<Code> {
        self.terms += 1;
        if self.terms > limits::PARTS {
            return self.refuse(
                origin,
                "these named conditions: spelt out, they are too long",
                "have them use each other less",
            );
        }
        let parts = self.expressions(self.chart.exprs[id].op.parts(), origin)?;
        let remedy = "it has no vectors, entities, chance or clock: use an input";
        self.combine(id, parts)
            .or_else(|| self.refuse(origin, &format!("`{}`", self.chart.print(id)), remedy))
    }

    fn combine(&self, id: ExprId, parts: Vec<Code>) -> Option<Code> {
        let (chart, part) = (self.chart, |index: usize| parts[index].clone());
        let maths = |name: &str, arguments: Vec<Code>| {
            Code::call(&format!("Math.{}", name.to_lowercase()), arguments)
        };
        Some(match chart.exprs[id].op {
            Op::Const(_) => literal(chart.exprs.as_constant(id)?)?,
            Op::Load(place) => Code::atom(self.names.variables.get(&place)?),
            Op::Active(StateIndex::ROOT) => Code::atom(true),
            Op::Active(state) => Code::call("In", [Code::quoted(self.id(state))]),
            Op::Field(field) => Code::atom(format_args!(
                "_event.data.{}",
                self.names.fields[chart.fields[field].name.as_str()]
            )),
            Op::Ask(condition, _) => {
                Code::call(&self.names.conditions[&chart.conditions[condition].name], parts)
            }
            Op::Not(_) => part(0).not(),
            Op::All(_) => Code::all(parts),
            Op::Any(_) => Code::any(parts),
            Op::Compare(Compare::Equal, ..) => Code::infix(part(0), "===", part(1)),
            Op::Compare(Compare::NotEqual, ..) => Code::infix(part(0), "!==", part(1)),
            Op::Compare(compare, ..) => Code::infix(part(0), compare.sign(), part(1)),
            Op::Select(..) => Code::select(part(0), part(1), part(2)),
            Op::Unary(Unary::ToFloat, _) => part(0),
            Op::Unary(Unary::Negate, _) => Code::prefix('-', part(0)),
            Op::Unary(Unary::Ln, _) => maths("log", parts),
            // ECMAScript rounds halves up, not away from zero.
            Op::Unary(Unary::Round, _) => {
                let size = maths("round", vec![maths("abs", parts.clone())]);
                maths("floor", vec![Code::infix(maths("sign", parts), "*", size)])
            }
            Op::Unary(Unary::Length | Unary::Normalize | Unary::X | Unary::Y | Unary::Z, _) => {
                return None;
            }
            Op::Unary(operation, _) => maths(&format!("{operation:?}"), parts),
            Op::Binary(
                operation @ (Binary::Min | Binary::Max | Binary::Pow | Binary::Atan2),
                ..,
            ) => maths(&format!("{operation:?}"), parts),
            Op::Binary(operation, ..) => Code::infix(part(0), operation.sign()?, part(1)),
            Op::Ternary(Ternary::Clamp, ..) => {
                maths("min", vec![maths("max", vec![part(0), part(1)]), part(2)])
            }
            Op::Ternary(Ternary::Lerp, ..) => Code::infix(
                part(0),
                "+",
                Code::infix(Code::infix(part(1), "-", part(0)), "*", part(2)),
            ),
            _ => return None,
        })
    }
}
