//! Reads executable content as statements.

use roxmltree::Node;
use serde_json::Value as Json;

use super::script::{self, Expr, Statement};
use super::{Reader, dedent, elements, inner_text, source};
use crate::Type;
use crate::tools::import::draft::{Code, Provided, excerpt};

/// `<if>` elements inside each other, counting each `<elseif>` as one more.
const DEEPEST: usize = 60;

/// Why an element did not become statements of its own.
pub(super) enum Refusal {
    /// It has no counterpart.
    Foreign,
    /// SCXML says that it raises an error and ends its block.
    Faulty(&'static str),
}

pub(super) type Statements = Result<Vec<String>, Refusal>;

impl<'a> Reader<'a> {
    pub(super) fn block(
        &mut self,
        nodes: impl IntoIterator<Item = Node<'a, 'a>>,
        depth: usize,
    ) -> Vec<String> {
        let mut statements = Vec::new();
        for node in nodes {
            match self.statements(node, depth) {
                Ok(more) => statements.extend(more),
                Err(Refusal::Foreign) => statements.extend(self.stand_in(node)),
                Err(Refusal::Faulty(cause)) => {
                    let outcome = "as in SCXML, it raises `error.execution`, and what follows it in its block is left out";
                    self.draft.warn(
                        &self.place(node),
                        format!("`{}` {cause}", excerpt(source(node))),
                        outcome,
                    );
                    self.draft.declarations.event("error.execution");
                    statements.push("raise('error.execution')".into());
                    break;
                }
            }
        }
        statements
    }

    fn statements(&mut self, node: Node<'a, 'a>, depth: usize) -> Statements {
        match self.tag(node) {
            "raise" | "send" => self.message(node),
            "cancel" => self.cancel(node),
            "assign" => self.assign(node, "location"),
            "if" => self.branches(node, depth).ok_or(Refusal::Foreign),
            "log" => self.log(node).ok_or(Refusal::Foreign),
            "script" => self.script(node).ok_or(Refusal::Foreign),
            // Apache Commons' way to set a variable.
            "" if node.tag_name().name() == "var" => self.assign(node, "name"),
            _ => Err(Refusal::Foreign),
        }
    }

    /// The call of an action of the game that stands for an element.
    fn stand_in(&mut self, node: Node<'a, 'a>) -> Option<String> {
        let tag = node.tag_name().name();
        if tag == "editorinfo" {
            self.keep_as_note(node);
            return None;
        }
        let wish = format!("{} {tag}", self.draft.states[self.state].name);
        let name = self.draft.declarations.stand_in(Provided::Action, &wish, &dedent(source(node)));
        let outcome = format!("it is now the game's action `{name}`, whose note keeps it");
        self.draft.warn(
            &self.place(node),
            format!("`{}` cannot be carried over", excerpt(source(node))),
            outcome,
        );
        Some(format!("{name}()"))
    }

    fn assign(&mut self, node: Node<'a, 'a>, attribute: &str) -> Statements {
        self.check_attributes(node, &format!("{attribute} expr"));
        let location = node.attribute(attribute).unwrap_or_default().trim();
        let is_ecmascript = self.nodes[0].attribute("datamodel") == Some("ecmascript");
        let is_part_of_nothing = location
            .split_once('.')
            .is_some_and(|(whole, _)| is_ecmascript && !self.is_declared(whole));
        if location.is_empty() || is_part_of_nothing || super::data::is_system(location) {
            return Err(Refusal::Faulty("has no place that it may write"));
        }
        let value = script::expression(
            &node.attribute("expr").map_or_else(|| inner_text(node), str::to_owned),
        );
        let (Some(Expr::Name(name)), Some(value)) = (script::expression(location), value) else {
            return Err(Refusal::Foreign);
        };
        self.assignment(&name, &value, &self.place(node)).ok_or(Refusal::Foreign)
    }

    fn branches(&mut self, node: Node<'a, 'a>, mut depth: usize) -> Option<Vec<String>> {
        let mut branches = vec![(node, Vec::new())];
        for child in elements(node) {
            match self.tag(child) {
                "elseif" | "else" if child.first_element_child().is_none() => {
                    branches.push((child, Vec::new()))
                }
                "elseif" | "else" => branches.push((child, elements(child).collect())),
                _ => branches.last_mut()?.1.push(child),
            }
        }
        depth += branches.len();
        if depth > DEEPEST
            || branches.iter().rev().skip(1).any(|branch| self.tag(branch.0) == "else")
        {
            return None;
        }
        let parts = branches.into_iter().map(|(head, body)| {
            self.check_attributes(head, "cond");
            let test = if self.tag(head) == "else" {
                String::new()
            } else {
                format!("if {} ", self.guard(head))
            };
            format!("{test}{{ {} }}", self.block(body, depth).join("; "))
        });
        Some(vec![parts.collect::<Vec<_>>().join(" else ")])
    }

    fn script(&mut self, node: Node<'a, 'a>) -> Option<Vec<String>> {
        let statements =
            script::statements(&inner_text(node)).filter(|_| !node.has_attribute("src"))?;
        let place = self.place(node);
        let translated = statements.iter().map(|statement| match statement {
            Statement::Assign(name, value) => self.assignment(name, value, &place),
            Statement::Call(name, arguments) => {
                Some(vec![self.game_call(Provided::Action, name, arguments, &place)?.to_string()])
            }
        });
        Some(translated.collect::<Option<Vec<_>>>()?.concat())
    }

    /// A call of `log` with constant text, or of `log_number`, `log_bool` or `log_text` with a value after that.
    fn log(&mut self, node: Node<'a, 'a>) -> Option<Vec<String>> {
        self.check_attributes(node, "label expr");
        let (place, label) = (self.place(node), node.attribute("label"));
        let value =
            node.attribute("expr").map_or(Some(Expr::Constant("".into())), script::expression)?;
        let (text, value) = match value {
            Expr::Constant(Json::String(text)) => (text, None),
            Expr::Binary("+", parts) if matches!(parts[0], Expr::Constant(Json::String(_))) => {
                (self.texts(&parts[0])?.concat(), Some(parts[1].clone()))
            }
            value => (String::new(), Some(value)),
        };
        let message = label
            .into_iter()
            .chain(Some(text.as_str()).filter(|text| !text.is_empty()))
            .collect::<Vec<_>>()
            .join(": ");
        let (mut name, mut arguments) =
            ("log", vec![("message".to_owned(), Code::quoted(&message), Type::Text)]);
        if let Some(value) = value {
            let term = self.term(&value, Some(Type::Float), &place)?;
            let ty;
            (name, ty) = match term.ty {
                Type::Bool => ("log_bool", Type::Bool),
                Type::Text => ("log_text", Type::Text),
                _ => ("log_number", Type::Float),
            };
            arguments.push(("value".to_owned(), term.code, ty));
        }
        Some(vec![self.draft.call(Provided::Action, [name, name], arguments, &place).to_string()])
    }
}
