//! Reads `<raise>`, `<send>` and `<cancel>`.

use roxmltree::Node;

use super::content::Refusal::{Faulty, Foreign};
use super::content::Statements;
use super::data::FIELD;
use super::script::{self, Expr};
use super::{Reader, elements};
use crate::tools::import::draft::Code;

const PROCESSORS: [&str; 3] = ["", "scxml", "http://www.w3.org/TR/scxml/#SCXMLEventProcessor"];

/// The text that an attribute can come to, each with the guard under which it does.
type Cases = Vec<(Code, String)>;

impl<'a> Reader<'a> {
    pub(super) fn message(&mut self, node: Node<'a, 'a>) -> Statements {
        self.check_attributes(node, "event eventexpr target targetexpr type typeexpr id idlocation delay delayexpr namelist");
        let (Some([(_, target)]), Some([(_, processor)])) =
            (self.only(node, "target"), self.only(node, "type"))
        else {
            return Err(Foreign);
        };
        let is_raised = match target.as_str() {
            _ if !PROCESSORS.contains(&processor.as_str()) => return Err(Foreign),
            "" => self.tag(node) == "raise",
            "#_internal" => true,
            _ if target.starts_with('#') || target.contains(':') => return Err(Foreign),
            _ => return Err(Faulty("has a target that is no address")),
        };
        let (events, fields) =
            (self.cases(node, "event").ok_or(Foreign)?, self.fields(node).ok_or(Foreign)?);
        let delay =
            self.delay(node).filter(|delay| delay.is_empty() || !is_raised).ok_or(Foreign)?;
        if events.iter().any(|(_, event)| event.is_empty() || event.ends_with('*')) {
            return Err(Foreign);
        }
        let (mut statements, mut id) = (Vec::new(), node.attribute("id").map(str::to_owned));
        if let Some(location) = node.attribute("idlocation") {
            let invented = id.insert(format!("send {}", node.id().get()));
            statements = self
                .assignment(location, &Expr::Constant(invented.as_str().into()), &self.place(node))
                .ok_or(Foreign)?;
        }
        let id = id
            .filter(|_| !delay.is_empty())
            .map(|id| format!(" as {}", Code::quoted(&id)))
            .unwrap_or_default();
        statements.push(choose(events, |event| {
            let declared = self.draft.declarations.event(event);
            declared.extend(fields.iter().map(|(name, _, ty)| (name.clone(), ty.clone())));
            let fields =
                fields.iter().map(|(name, value, _)| Code::atom(format_args!("{name}: {value}")));
            let call = Code::call(
                if is_raised { "raise" } else { "send" },
                [Code::quoted(event)].into_iter().chain(fields),
            );
            format!("{call}{delay}{id}")
        }));
        Ok(statements)
    }

    pub(super) fn cancel(&mut self, node: Node<'a, 'a>) -> Statements {
        self.check_attributes(node, "sendid sendidexpr");
        let ids = self.cases(node, "sendid").ok_or(Foreign)?;
        Ok(vec![choose(ids, |id| Code::call("cancel", [Code::quoted(id)]).to_string())])
    }

    /// The `after` part of a `send`, which is empty without a delay.
    fn delay(&mut self, node: Node) -> Option<String> {
        let delays = self
            .cases(node, "delay")?
            .into_iter()
            .rev()
            .map(|(test, text)| Some((test, Code::atom(seconds(&text)?))));
        let delays = delays.collect::<Option<Vec<_>>>()?.into_iter();
        let (_, delay) = delays.reduce(|(_, otherwise), (test, then)| {
            (Code::default(), Code::select(test, then, otherwise))
        })?;
        Some(if delay == Code::atom(0) { String::new() } else { format!(" after {delay}") })
    }

    fn fields(&mut self, node: Node<'a, 'a>) -> Option<Vec<(String, Code, crate::Type)>> {
        let mut written: Vec<_> = node
            .attribute("namelist")
            .unwrap_or_default()
            .split_whitespace()
            .map(|name| (name, name))
            .collect();
        for child in elements(node) {
            let value = child
                .attribute("expr")
                .or(child.attribute("location"))
                .filter(|_| self.tag(child) == "param")?;
            written.push((child.attribute("name")?, value));
        }
        let mut fields: Vec<(String, _, _)> = Vec::new();
        for (name, value) in written {
            let is_sound = crate::document::syntax::is_name(name)
                && fields.len() < crate::base::limits::EVENT_WORDS / 2;
            let key = (is_sound && fields.iter().all(|field| field.0 != name))
                .then(|| format!("{FIELD}{name}"))?;
            let term = self.term(&script::expression(value)?, None, &self.place(node))?;
            self.learn(&key, &term.ty)?;
            fields.push((name.to_owned(), term.code, self.type_of(&key, None)?));
        }
        Some(fields)
    }

    /// What an attribute, or its twin that ends in `expr`, can come to. A missing one comes to empty text.
    fn cases(&mut self, node: Node, attribute: &str) -> Option<Cases> {
        let Some(text) = node.attribute(format!("{attribute}expr").as_str()) else {
            return Some(vec![(
                Code::default(),
                node.attribute(attribute).unwrap_or_default().trim().to_owned(),
            )]);
        };
        let expr = script::expression(text)?;
        let (texts, value) = (self.texts(&expr)?, self.term(&expr, None, &self.place(node))?.code);
        let test = |text: &str| match expr {
            Expr::Constant(_) => Code::default(),
            _ => Code::infix(value.clone(), "==", Code::quoted(text)),
        };
        Some(texts.into_iter().map(|text| (test(&text), text)).collect())
    }

    fn only(&mut self, node: Node, attribute: &str) -> Option<[(Code, String); 1]> {
        self.cases(node, attribute)?.try_into().ok()
    }
}

/// The statement that does the right one of several.
fn choose(cases: Cases, mut statement: impl FnMut(&str) -> String) -> String {
    let branch = |(test, text): (Code, String)| match statement(&text) {
        statement if test.is(true) => statement,
        statement => format!("if {test} {{ {statement} }}"),
    };
    cases.into_iter().map(branch).collect::<Vec<_>>().join(" else ")
}

/// A time such as `1.5s` or `20ms`. A bare number counts milliseconds, as most processors have it.
fn seconds(text: &str) -> Option<f32> {
    let text = text.trim().to_lowercase();
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let units = [
        ("", 0.001),
        ("ms", 0.001),
        ("s", 1.0),
        ("m", 60.0),
        ("min", 60.0),
        ("h", 3600.0),
        ("d", 86400.0),
    ];
    let number = if text.is_empty() { 0.0 } else { digits.trim().parse::<f64>().ok()? };
    let seconds = (number * units.into_iter().find(|known| known.0 == unit)?.1) as f32;
    (seconds.is_finite() && seconds.is_sign_positive()).then_some(seconds)
}
