//! The chart's data as typed variables.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use roxmltree::Node;
use serde_json::{Value as Json, json};

use super::expression::Term;
use super::script::{self, Expr};
use super::{Reader, dedent, inner_text, source};
use crate::Type;
use crate::compile::chart::Pattern;
use crate::tools::import::draft::{Code, Place, ROOT, excerpt};

/// What stands before the name of an event's field.
pub(super) const FIELD: &str = "_event.data.";

/// The most text constants of one variable that are told apart.
const MOST_TEXTS: usize = 32;

/// What the readings so far have learnt, by the names of the original.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Facts {
    /// Those of events' fields too.
    types: HashMap<String, Type>,
    /// The constants that each text variable is given.
    pub texts: HashMap<String, BTreeSet<String>>,
    /// The variables of which the chart asks whether they have a value.
    asked: BTreeSet<String>,
    /// The functions that the game is to provide. ECMAScript may hold one in a variable, which a machine cannot.
    pub functions: BTreeSet<String>,
    /// Whether a variable that is given no value takes its type from its use.
    pub is_guessing: bool,
}

/// What one reading has found.
#[derive(Clone, Default)]
pub(super) struct Data {
    variables: Vec<Variable>,
    by_name: HashMap<String, usize>,
    /// The fields that are read of the events with each prefix.
    pub fields: BTreeMap<String, BTreeSet<String>>,
    /// Whether something had no type.
    pub has_doubts: bool,
}

#[derive(Clone)]
struct Variable {
    original: String,
    name: String,
    place: Place,
    /// The name of the variable that says whether it has a value, if the chart asks that.
    flag: Option<String>,
    default: Json,
    note: Option<String>,
    is_declared: bool,
    is_used: bool,
    is_written: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn declare_data(&mut self, node: Node<'a, 'a>) {
        let Some(id) =
            node.attribute("id").filter(|id| self.tag(node) == "data" && !id.contains('.'))
        else {
            return self.keep_as_note(node);
        };
        self.check_attributes(node, "id expr src");
        let (place, text) = (
            self.place(node),
            node.attribute("expr").map_or_else(|| inner_text(node), str::to_owned),
        );
        let is_late = self.nodes[ROOT].attribute("binding") == Some("late") && self.state != ROOT;
        if is_late {
            self.facts.asked.insert(id.to_owned());
        }
        let index = self.variable(id, &place);
        self.data.variables[index].is_declared = true;
        let value = match script::expression(&text) {
            _ if node.has_attribute("src") || node.first_element_child().is_some() => None,
            Some(Expr::Constant(Json::Null)) => return,
            None if text.trim().is_empty() => return,
            value => value,
        };
        let statements = value.as_ref().and_then(|value| self.assignment(id, value, &place));
        match (value.as_ref().and_then(constant), statements) {
            (Some(default), Some(_)) if !is_late => self.data.variables[index].default = default,
            (_, Some(statements)) if is_late => {
                let is_set = self.is_set(id, &place);
                self.draft.states[self.state]
                    .enter
                    .push(format!("if !{is_set} {{ {} }}", statements.join("; ")));
            }
            (_, Some(statements)) => self.draft.states[ROOT].enter.extend(statements),
            (_, None) => {
                let message =
                    format!("the value in `{}` cannot be carried over", excerpt(source(node)));
                let outcome = match self.facts.functions.contains(id) {
                    true => "it is kept in a note, and the game must provide the function",
                    false => "it is kept in a note, and the variable starts empty",
                };
                self.draft.warn(&place, message, outcome);
                self.data.variables[index].note = Some(dedent(source(node)));
            }
        }
    }

    /// The statements that give a variable a value, if both can be carried over.
    pub(super) fn assignment(
        &mut self,
        name: &str,
        value: &Expr,
        place: &Place,
    ) -> Option<Vec<String>> {
        if name.contains('.') || is_system(name) {
            return None;
        }
        let term = match value {
            Expr::Constant(Json::Null) => {
                let ty = self.type_of(name, None)?;
                Term { code: Code::constant(&ty.default_value().to_json())?.0, ty }
            }
            _ => self.term(value, self.facts.types.get(name).cloned(), place)?,
        };
        self.learn(name, &term.ty)?;
        self.learn_texts(name, value);
        let target = self.read(name, place)?;
        let variable = &mut self.data.variables[self.data.by_name[name]];
        variable.is_written = true;
        let flag = variable
            .flag
            .as_ref()
            .map(|flag| format!("{flag} = {}", *value != Expr::Constant(Json::Null)));
        let statement = match value {
            Expr::Binary(sign @ ("+" | "-"), parts)
                if parts[0] == Expr::Name(name.to_owned()) && term.ty != Type::Text =>
            {
                format!("{target} {sign}= {}", self.term(&parts[1], Some(term.ty), place)?.code)
            }
            _ => format!("{target} = {}", term.code),
        };
        Some([statement].into_iter().chain(flag).collect())
    }

    /// Notes that a variable or a field takes a value of this type. `None` if it cannot.
    pub(super) fn learn(&mut self, name: &str, ty: &Type) -> Option<()> {
        let known = self.facts.types.entry(name.to_owned()).or_insert_with(|| ty.clone());
        *known = super::expression::common(known, ty)?;
        Some(())
    }

    /// The type of a variable or a field. `wanted` is what its use suggests.
    pub(super) fn type_of(&mut self, name: &str, wanted: Option<Type>) -> Option<Type> {
        if !self.facts.types.contains_key(name) {
            self.data.has_doubts = true;
            let guess = wanted.filter(|_| self.facts.is_guessing)?;
            self.learn(name, if guess == Type::Int { &Type::Float } else { &guess });
        }
        self.facts.types.get(name).cloned()
    }

    /// A variable or a field as the machine spells it.
    pub(super) fn read(&mut self, name: &str, place: &Place) -> Option<Code> {
        if let Some(field) =
            name.strip_prefix(FIELD).filter(|field| crate::document::syntax::is_name(field))
        {
            let are_declared = !self.events.is_empty()
                && self.events.iter().all(|prefix| super::transitions::is_declarable(prefix));
            for &prefix in are_declared.then_some(&self.events)? {
                self.data.fields.entry(prefix.to_owned()).or_default().insert(field.to_owned());
            }
            return Some(Code::atom(format_args!("event.{field}")));
        }
        let index =
            (!name.contains('.') && !is_system(name)).then(|| self.variable(name, place))?;
        self.data.variables[index].is_used = true;
        Some(Code::atom(&self.data.variables[index].name))
    }

    /// Whether a variable has been given a value.
    pub(super) fn is_set(&mut self, name: &str, place: &Place) -> Code {
        self.facts.asked.insert(name.to_owned());
        let index = self.variable(name, place);
        self.data.variables[index].flag.as_ref().map_or(Code::default(), Code::atom)
    }

    pub(super) fn is_declared(&self, name: &str) -> bool {
        self.data.by_name.get(name).is_some_and(|&index| self.data.variables[index].is_declared)
    }

    /// Declares the variables, and the fields that are read of events.
    pub(super) fn declare_variables(&mut self) {
        for variable in std::mem::take(&mut self.data.variables) {
            let declarations = &mut self.draft.declarations;
            if let Some(flag) = variable.flag {
                let note = format!("Whether `{}` has been given a value.", variable.name);
                declarations.variables.insert(
                    flag,
                    json!({ "type": "bool", "default": !variable.default.is_null(), "note": note }),
                );
            }
            let is_function = self.facts.functions.contains(&variable.original);
            if (is_function || !variable.is_declared) && !variable.is_used {
                self.draft.states[ROOT].notes.extend(variable.note);
                continue;
            }
            let ty = self.facts.types.get(&variable.original).unwrap_or(&Type::Float);
            let is_input = !variable.is_declared && !variable.is_written;
            let members = [
                ("type", json!(ty.to_string())),
                ("default", variable.default),
                ("role", json!(is_input.then_some("input"))),
            ];
            let members = members
                .into_iter()
                .chain([("note", json!(variable.note))])
                .filter(|member| !member.1.is_null());
            declarations.variables.insert(variable.name.clone(), members.collect());
            self.draft.warn_if_respelled(&variable.place, &variable.original, &variable.name);
            if !variable.is_declared {
                let outcome = format!(
                    "it is now {} of the type `{ty}`",
                    if is_input { "an input" } else { "a variable" }
                );
                self.draft.warn(
                    &variable.place,
                    format!("no `<data>` declares `{}`", variable.original),
                    outcome,
                );
            }
        }
        for (prefix, read) in &self.data.fields {
            let events = self
                .draft
                .declarations
                .events
                .range_mut(prefix.clone()..)
                .take_while(|event| event.0.starts_with(prefix));
            for (_, fields) in events.filter(|event| Pattern::covers(prefix, event.0)) {
                fields.extend(read.iter().filter_map(|field| {
                    Some((field.clone(), self.facts.types.get(&format!("{FIELD}{field}"))?.clone()))
                }));
            }
        }
    }

    fn learn_texts(&mut self, name: &str, value: &Expr) {
        let texts = match value {
            Expr::Constant(Json::String(text)) => BTreeSet::from([text.clone()]),
            Expr::Name(other) => self.facts.texts.get(other).cloned().unwrap_or_default(),
            Expr::Select(parts) => {
                return parts[1..].iter().for_each(|part| self.learn_texts(name, part));
            }
            _ => return,
        };
        let known = self.facts.texts.entry(name.to_owned()).or_default();
        if known.len() <= MOST_TEXTS {
            known.extend(texts);
        }
    }

    /// The text constants that an expression can come to, if they are few and known.
    pub(super) fn texts(&self, expr: &Expr) -> Option<Vec<String>> {
        match expr {
            Expr::Constant(Json::String(text)) => Some(vec![text.clone()]),
            Expr::Name(name) => self
                .facts
                .texts
                .get(name)
                .filter(|texts| (1..=MOST_TEXTS).contains(&texts.len()))
                .map(|texts| texts.iter().cloned().collect()),
            _ => None,
        }
    }

    fn variable(&mut self, original: &str, place: &Place) -> usize {
        if let Some(&index) = self.data.by_name.get(original) {
            return index;
        }
        let names = &mut self.draft.declarations.names;
        self.data.by_name.insert(original.to_owned(), self.data.variables.len());
        self.data.variables.push(Variable {
            original: original.to_owned(),
            name: match self.facts.functions.contains(original) {
                true => names.invent(&format!("{original} value")),
                false => names.keep(original),
            },
            place: place.clone(),
            flag: self
                .facts
                .asked
                .contains(original)
                .then(|| names.invent(&format!("{original} is set"))),
            default: Json::Null,
            note: None,
            is_declared: false,
            is_used: false,
            is_written: false,
        });
        self.data.variables.len() - 1
    }
}

fn constant(expr: &Expr) -> Option<Json> {
    match expr {
        Expr::Constant(value) => Some(value.clone()),
        Expr::Negative(inner) => format!("-{}", constant(inner)?).parse().ok(),
        _ => None,
    }
}

/// Whether SCXML itself gives this variable its value.
pub(super) fn is_system(name: &str) -> bool {
    matches!(
        name.split('.').next(),
        Some("_event" | "_sessionid" | "_name" | "_ioprocessors" | "_x")
    )
}
