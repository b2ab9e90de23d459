//! Translates ECMAScript's expressions into typed ones. `None` stands for one that has no counterpart.

use roxmltree::Node;
use serde_json::Value as Json;

use super::Reader;
use super::data::is_system;
use super::foreign::{Formula, Shape};
use super::script::{self, Expr};
use crate::Type;
use crate::base::limits;
use crate::document::syntax::Function;
use crate::tools::import::draft::{Code, Place, Provided, excerpt};

pub(super) struct Term {
    pub code: Code,
    pub ty: Type,
}

/// The type that holds values of both.
pub(super) fn common(a: &Type, b: &Type) -> Option<Type> {
    match (a, b) {
        _ if a == b => Some(a.clone()),
        (Type::Int | Type::Float, Type::Int | Type::Float) => Some(Type::Float),
        _ => None,
    }
}

impl Reader<'_> {
    /// An element's `cond`, with inputs for what cannot be translated.
    pub(super) fn guard(&mut self, node: Node) -> Code {
        let cond = Formula::parse(node.attribute("cond").unwrap_or_default());
        self.formula(&cond, &self.place_of(node, "cond"))
    }

    pub(super) fn formula(&mut self, formula: &Formula, place: &Place) -> Code {
        let translated = script::expression(formula.text).and_then(|expr| self.truth(&expr, place));
        if let Some(guard) = translated {
            return guard;
        }
        match (&formula.shape, self.questions.must_split(formula)) {
            (Shape::Not(part), true) => self.formula(part, place).not(),
            (Shape::All(parts), true) => {
                Code::all(parts.iter().map(|part| self.formula(part, place)))
            }
            (Shape::Any(parts), true) => {
                Code::any(parts.iter().map(|part| self.formula(part, place)))
            }
            _ => self.input(formula, place),
        }
    }

    fn input(&mut self, formula: &Formula, place: &Place) -> Code {
        let (text, is_negation) = self.questions.wording(formula);
        let name = self.draft.declarations.guard_input(text, |names| names.invent(text));
        let outcome = match is_negation {
            true => format!("it now holds while the input `{name}` is false"),
            false => format!("it is now the input `{name}`, false until the game sets it"),
        };
        let message = format!("the condition `{}` cannot be carried over", excerpt(formula.text));
        self.draft.warn(place, message, outcome);
        if is_negation { Code::atom(name).not() } else { Code::atom(name) }
    }

    /// `wanted` is the type that its use suggests.
    pub(super) fn term(
        &mut self,
        expr: &Expr,
        wanted: Option<Type>,
        place: &Place,
    ) -> Option<Term> {
        let (code, ty) = match expr {
            Expr::Constant(value) => Code::constant(value)?,
            Expr::Name(name) if name == "Math.PI" => {
                (Code::atom(std::f32::consts::PI), Type::Float)
            }
            Expr::Name(name) if name == "_name" => (Code::quoted(&self.draft.name), Type::Text),
            Expr::Name(name) => {
                let ty = self.type_of(name, wanted)?;
                (self.read(name, place)?, ty)
            }
            Expr::Not(operand) => (self.truth(operand, place)?.not(), Type::Bool),
            Expr::Negative(operand) => {
                self.number(operand, place).map(|term| (Code::prefix('-', term.code), term.ty))?
            }
            Expr::Binary(sign, parts) => return self.binary(sign, parts, place),
            Expr::Select(parts) => {
                let test = self.truth(&parts[0], place)?;
                let [then, otherwise] = self.pair(&parts[1], &parts[2], wanted, place)?;
                (Code::select(test, then.code, otherwise.code), common(&then.ty, &otherwise.ty)?)
            }
            Expr::Call(name, arguments) => return self.function(name, arguments, wanted, place),
            Expr::TypeOf(_) => return None,
        };
        Some(Term { code, ty })
    }

    /// The call of a function that the game is to provide.
    pub(super) fn game_call(
        &mut self,
        provided: Provided,
        name: &str,
        arguments: &[Expr],
        place: &Place,
    ) -> Option<Code> {
        let is_known = Function::reserved(name).is_some() || name == "In";
        if is_known || name.contains('.') || arguments.len() > limits::ARGUMENTS {
            return None;
        }
        let arguments = arguments.iter().zip('a'..).map(|(argument, letter)| {
            self.term(argument, None, place).map(|term| (letter.to_string(), term.code, term.ty))
        });
        let arguments = arguments.collect::<Option<_>>()?;
        self.facts.functions.insert(name.to_owned());
        let kind = if provided == Provided::Action { "an action" } else { "a condition" };
        self.draft.warn(
            place,
            format!("the chart does not say what `{name}` does"),
            format!("the game must provide it as {kind}"),
        );
        Some(self.draft.call(provided, [name, name], arguments, place))
    }

    /// Whether ECMAScript takes the value for true.
    fn truth(&mut self, expr: &Expr, place: &Place) -> Option<Code> {
        if let Expr::Binary(sign @ ("&&" | "||"), parts) = expr {
            return Some(Code::infix(
                self.truth(&parts[0], place)?,
                sign,
                self.truth(&parts[1], place)?,
            ));
        }
        let Term { code, ty } = self.term(expr, Some(Type::Bool), place)?;
        Some(match ty {
            Type::Bool => code,
            Type::Text => Code::infix(code, "!=", Code::quoted("")),
            _ => Code::infix(code, "!=", Code::atom(0)),
        })
    }

    fn number(&mut self, expr: &Expr, place: &Place) -> Option<Term> {
        self.term(expr, Some(Type::Float), place)
            .filter(|term| matches!(term.ty, Type::Int | Type::Float))
    }

    /// Two terms, of which each suggests the other's type.
    fn pair(
        &mut self,
        left: &Expr,
        right: &Expr,
        wanted: Option<Type>,
        place: &Place,
    ) -> Option<[Term; 2]> {
        let is_open = matches!(left, Expr::Name(name) if self.type_of(name, None).is_none());
        let (first, second) = if is_open { (right, left) } else { (left, right) };
        let first = self.term(first, wanted, place)?;
        let second = self.term(second, Some(first.ty.clone()), place)?;
        Some(if is_open { [second, first] } else { [first, second] })
    }

    fn binary(&mut self, sign: &str, parts: &[Expr; 2], place: &Place) -> Option<Term> {
        let [left, right] = parts;
        let (code, ty) = match sign {
            "&&" | "||" => {
                let [left, right] = self.pair(left, right, Some(Type::Bool), place)?;
                (left.ty == Type::Bool && right.ty == Type::Bool)
                    .then(|| (Code::infix(left.code, sign, right.code), Type::Bool))?
            }
            "==" | "!=" | "===" | "!==" => (self.equality(sign, parts, place)?, Type::Bool),
            _ => {
                let (left, right) = (self.number(left, place)?, self.number(right, place)?);
                let ty = match sign {
                    "/" => Type::Float,
                    "+" | "-" | "*" | "%" => common(&left.ty, &right.ty)?,
                    _ => Type::Bool,
                };
                (Code::infix(left.code, sign, right.code), ty)
            }
        };
        Some(Term { code, ty })
    }

    fn equality(&mut self, sign: &str, [left, right]: &[Expr; 2], place: &Place) -> Option<Code> {
        let is_equal = sign.starts_with('=');
        if let Some(name) =
            compared_with_nothing(left, right).or(compared_with_nothing(right, left))
        {
            let is_set =
                (!name.contains('.') && !is_system(name)).then(|| self.is_set(name, place))?;
            return Some(if is_equal { is_set.not() } else { is_set });
        }
        let [left, right] = self.pair(left, right, None, place)?;
        match common(&left.ty, &right.ty) {
            Some(_) => Some(Code::infix(left.code, &sign[..2], right.code)),
            None => (sign.len() == 3).then(|| Code::atom(!is_equal)),
        }
    }

    fn function(
        &mut self,
        name: &str,
        arguments: &[Expr],
        wanted: Option<Type>,
        place: &Place,
    ) -> Option<Term> {
        let code = match (name.strip_prefix("Math."), name, arguments) {
            (Some(name), ..) => return self.maths(name, arguments, place),
            (_, "In", [Expr::Constant(Json::String(id))]) => self.draft.is_in(*self.ids.get(id)?),
            (_, "empty", [Expr::Name(name)]) if !name.contains('.') => {
                self.is_set(name, place).not()
            }
            _ if wanted == Some(Type::Bool) => {
                self.game_call(Provided::Condition, name, arguments, place)?
            }
            _ => return None,
        };
        Some(Term { code, ty: Type::Bool })
    }

    fn maths(&mut self, name: &str, arguments: &[Expr], place: &Place) -> Option<Term> {
        let terms: Vec<Term> =
            arguments.iter().map(|argument| self.number(argument, place)).collect::<Option<_>>()?;
        let widest =
            if terms.iter().all(|term| term.ty == Type::Int) { Type::Int } else { Type::Float };
        let mut codes: Vec<Code> = terms.into_iter().map(|term| term.code).collect();
        let (name, ty) = match (name, codes.len()) {
            ("abs" | "sign", 1) | ("min" | "max", 2..) => (name, widest),
            ("floor" | "ceil", 1) => (name, Type::Int),
            ("sqrt" | "exp" | "sin" | "cos" | "tan", 1) | ("pow" | "atan2", 2) => {
                (name, Type::Float)
            }
            ("log", 1) => ("ln", Type::Float),
            // ECMAScript rounds halves up, not away from zero.
            ("round", 1) => {
                codes = vec![Code::infix(codes.pop()?, "+", Code::atom(0.5))];
                ("floor", Type::Int)
            }
            _ => return None,
        };
        Some(Term { code: Code::call(name, codes), ty })
    }
}

/// The variable in `x == undefined` or `typeof x == 'undefined'`.
fn compared_with_nothing<'e>(left: &'e Expr, right: &Expr) -> Option<&'e str> {
    match (left, right) {
        (Expr::Name(name), Expr::Constant(Json::Null)) => Some(name),
        (Expr::TypeOf(inner), Expr::Constant(text)) if text == "undefined" => {
            compared_with_nothing(inner, &Expr::Constant(Json::Null))
        }
        _ => None,
    }
}
