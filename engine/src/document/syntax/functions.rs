//! The built-in functions. The checker, the importers and an editor's completion all read them here.
//!
//! A new function of numbers is a row, a value of [`Unary`], [`Binary`] or [`Ternary`], and its arithmetic in `run/maths.rs`.

use std::ops::RangeInclusive;

use Action::{Cancel, Raise, Restart, Send, SwitchOff, SwitchOn};
use Operand::{Bool, Entity, Event, Fields, Float, Int, MessageId, Module, Number, State, Vec3};
use Operand::{FloatOrVec3, Query, Token};

/// A built-in function or statement.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// Its name.
    pub name: &'static str,
    /// Each parameter's name and type.
    pub parameters: &'static [(&'static str, Operand)],
    /// The type of its value; `None` for a statement.
    pub result: Option<Operand>,
    /// What it does, in a line.
    pub summary: &'static str,
    /// Whether no declaration of a machine may take its name.
    pub is_reserved: bool,
    last: Last,
    pub(crate) meaning: Meaning,
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A bool.
    Bool,
    /// An int.
    Int,
    /// A float.
    Float,
    /// A vec3.
    Vec3,
    /// An entity.
    Entity,
    /// An int if all arguments are ints, and else a float.
    Number,
    /// A vec3 if the first argument is one, and else a float.
    FloatOrVec3,
    /// The path of a state, in quotes.
    State,
    /// The name of a module, in quotes.
    Module,
    /// The name of an event, in quotes.
    Event,
    /// The id of delayed messages, in quotes.
    MessageId,
    /// Any of the event's fields, each as `name: value`.
    Fields,
    /// The name of a query.
    Query,
    /// The name of a token, perhaps with an argument.
    Token,
}

/// How often the last parameter is given.
#[derive(Clone, Copy, Debug)]
enum Last {
    Once,
    Optional,
    Repeated,
}

/// What a call is checked and lowered as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    Unary(Unary),
    /// Folded over all arguments.
    Binary(Binary),
    Ternary(Ternary),
    In,
    IsOn,
    Random,
    Full,
    Empty,
    Exists,
    Found,
    Count,
    Free,
    Statement(Action),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Raise,
    Send,
    Cancel,
    SwitchOn,
    SwitchOff,
    Restart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Negate,
    Abs,
    Sign,
    ToFloat,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Exp,
    Ln,
    Sin,
    Cos,
    Tan,
    Length,
    Normalize,
    X,
    Y,
    Z,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    Pow,
    Atan2,
    Distance,
    Dot,
    Cross,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ternary {
    Clamp,
    Lerp,
    Vec3,
}

/// Every built-in function and statement.
#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    function("in", &[("path", State)], Bool, Meaning::In, "Whether that state is active."),
    unary("abs", &[("x", Number)], Number, Unary::Abs, "The number without its sign."),
    unary("sign", &[("x", Number)], Number, Unary::Sign, "-1, 0 or 1."),
    binary("min", NUMBERS, Number, Binary::Min, "The smallest of two or more numbers.").with_last(Last::Repeated),
    binary("max", NUMBERS, Number, Binary::Max, "The largest of two or more numbers.").with_last(Last::Repeated),
    ternary("clamp", &[("x", Number), ("low", Number), ("high", Number)], Number, Ternary::Clamp,
        "The nearest number from low to high."),
    ternary("lerp", &[("a", FloatOrVec3), ("b", FloatOrVec3), ("t", Float)], FloatOrVec3, Ternary::Lerp,
        "The number or vector the share t of the way from a to b."),
    unary("floor", X, Int, Unary::Floor, "The nearest int below or at x."),
    unary("ceil", X, Int, Unary::Ceil, "The nearest int above or at x."),
    unary("round", X, Int, Unary::Round, "The nearest int."),
    unary("sqrt", X, Float, Unary::Sqrt, "The square root."),
    binary("pow", &[("x", Float), ("y", Float)], Float, Binary::Pow, "x to the power of y."),
    unary("exp", X, Float, Unary::Exp, "e to the power of x."),
    unary("ln", X, Float, Unary::Ln, "The natural logarithm."),
    unary("sin", ANGLE, Float, Unary::Sin, "The sine."),
    unary("cos", ANGLE, Float, Unary::Cos, "The cosine."),
    unary("tan", ANGLE, Float, Unary::Tan, "The tangent."),
    binary("atan2", &[("y", Float), ("x", Float)], Float, Binary::Atan2, "The angle of the point, in radians."),
    ternary("vec3", &[("x", Float), ("y", Float), ("z", Float)], Vec3, Ternary::Vec3, "A vector."),
    unary("length", &[("v", Vec3)], Float, Unary::Length, "A vector's length."),
    binary("distance", VECTORS, Float, Binary::Distance, "The distance between two points."),
    binary("dot", VECTORS, Float, Binary::Dot, "The dot product."),
    binary("cross", VECTORS, Vec3, Binary::Cross, "The cross product."),
    unary("normalize", &[("v", Vec3)], Vec3, Unary::Normalize, "The vector at length 1."),
    function("random", &[("low", Number), ("high", Number)], Number, Meaning::Random,
        "A random number; for two ints an int, with both ends included."),
    function("full", &[("meter", Float)], Bool, Meaning::Full, "Whether the meter is at 1."),
    function("empty", &[("meter", Float)], Bool, Meaning::Empty, "Whether the meter is at 0."),
    function("exists", &[("entity", Entity)], Bool, Meaning::Exists, "Whether that entity is a bot that is still there."),
    function("is_on", MODULE, Bool, Meaning::IsOn, "Whether the module is switched on.").with_last(Last::Optional),
    function("found", QUERY, Bool, Meaning::Found, "Whether the query has picked an item.").unreserved(),
    function("count", QUERY, Int, Meaning::Count, "How many items of the query are eligible.").unreserved(),
    function("free", &[("token", Token)], Bool, Meaning::Free, "Whether one of that token is left, or this bot holds it.").unreserved(),
    statement("raise", EVENT, Raise, "Raises an event, which is handled as the bot settles."),
    statement("send", EVENT, Send, "Sends a message."),
    statement("cancel", &[("id", MessageId)], Cancel, "Takes back the delayed messages with that id."),
    statement("switch_on", MODULE, SwitchOn, "Switches a module on.").with_last(Last::Optional),
    statement("switch_off", MODULE, SwitchOff, "Switches a module off; without a name, this one.").with_last(Last::Optional),
    statement("restart", MODULE, Restart, "Starts a module afresh.").with_last(Last::Optional),
];

type Parameters = &'static [(&'static str, Operand)];
type Text = &'static str;

const X: Parameters = &[("x", Float)];
const ANGLE: Parameters = &[("radians", Float)];
const NUMBERS: Parameters = &[("a", Number), ("b", Number)];
const VECTORS: Parameters = &[("a", Vec3), ("b", Vec3)];
const MODULE: Parameters = &[("module", Module)];
const QUERY: Parameters = &[("query", Query)];
const EVENT: Parameters = &[("event", Event), ("field", Fields)];

const fn function(
    name: Text,
    parameters: Parameters,
    result: Operand,
    meaning: Meaning,
    summary: Text,
) -> Function {
    let (result, last) = (Some(result), Last::Once);
    Function { name, parameters, result, summary, is_reserved: true, last, meaning }
}

const fn unary(name: Text, takes: Parameters, gives: Operand, op: Unary, help: Text) -> Function {
    assert!(takes.len() == 1);
    function(name, takes, gives, Meaning::Unary(op), help)
}

const fn binary(name: Text, takes: Parameters, gives: Operand, op: Binary, help: Text) -> Function {
    assert!(takes.len() == 2);
    function(name, takes, gives, Meaning::Binary(op), help)
}

const fn ternary(
    name: Text,
    takes: Parameters,
    gives: Operand,
    op: Ternary,
    help: Text,
) -> Function {
    assert!(takes.len() == 3);
    function(name, takes, gives, Meaning::Ternary(op), help)
}

const fn statement(name: Text, takes: Parameters, action: Action, help: Text) -> Function {
    Function { result: None, ..function(name, takes, Bool, Meaning::Statement(action), help) }
}

impl Operand {
    /// Whether it is a name in quotes, and not an expression.
    pub fn is_quoted(self) -> bool {
        matches!(self, State | Module | Event | MessageId)
    }
}

impl Function {
    /// The one called `name`.
    pub fn named(name: &str) -> Option<&'static Function> {
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    /// The one called `name`, if no declaration may take that name.
    pub fn reserved(name: &str) -> Option<&'static Function> {
        Function::named(name).filter(|function| function.is_reserved)
    }

    /// Whether it has no value.
    pub fn is_statement(&self) -> bool {
        self.result.is_none()
    }

    /// How many arguments it takes, besides an event's fields.
    pub fn arity(&self) -> RangeInclusive<usize> {
        let count = self.parameters.iter().filter(|parameter| parameter.1 != Fields).count();
        match self.last {
            Last::Once => count..=count,
            Last::Optional => count - 1..=count,
            Last::Repeated => count..=usize::MAX,
        }
    }

    /// How it is called, such as `clamp(x, low, high)`.
    pub fn signature(&self) -> String {
        let parameters = self.parameters.iter().map(|&(name, operand)| match operand {
            Fields => format!("{name}: value"),
            _ if operand.is_quoted() => format!("\"{name}\""),
            _ => name.to_owned(),
        });
        let is_send = self.meaning == Meaning::Statement(Send);
        let clauses = if is_send { " to X after 1 as \"id\"" } else { "" };
        format!("{}({}){clauses}", self.name, parameters.collect::<Vec<_>>().join(", "))
    }

    const fn unreserved(self) -> Function {
        Function { is_reserved: false, ..self }
    }

    const fn with_last(self, last: Last) -> Function {
        Function { last, ..self }
    }
}
