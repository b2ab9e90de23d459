//! Expressions and statements after parsing and before typing.

use std::ops::Range;

pub(crate) type Span = Range<usize>;

#[derive(Debug)]
pub(crate) struct Expr<'t> {
    pub kind: Kind<'t>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Kind<'t> {
    Number(&'t str),
    Text(String),
    Word(Word<'t>),
    /// Two or more words joined by dots: a variable, perhaps of a module, and then its members.
    Words(Vec<Word<'t>>),
    Member(Box<Expr<'t>>, Word<'t>),
    Call(Box<Call<'t>>),
    Not(Box<Expr<'t>>),
    Negative(Box<Expr<'t>>),
    All(Vec<Expr<'t>>),
    Any(Vec<Expr<'t>>),
    Binary(&'t str, Box<[Expr<'t>; 2]>),
    Select(Box<[Expr<'t>; 3]>),
}

#[derive(Clone, Debug)]
pub(crate) struct Word<'t> {
    pub text: &'t str,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Call<'t> {
    pub name: Word<'t>,
    pub args: Vec<Expr<'t>>,
    /// The arguments written as `name: value`.
    pub fields: Vec<(Word<'t>, Expr<'t>)>,
}

#[derive(Debug)]
pub(crate) enum Statement<'t> {
    Assign { target: Expr<'t>, operator: &'t str, value: Expr<'t> },
    If { test: Expr<'t>, then: Vec<Statement<'t>>, otherwise: Vec<Statement<'t>> },
    Call(Call<'t>),
    Send(Box<Send<'t>>),
}

#[derive(Debug)]
pub(crate) struct Send<'t> {
    pub call: Call<'t>,
    pub to: Option<Expr<'t>>,
    pub after: Option<Expr<'t>>,
    pub id: Option<Expr<'t>>,
}
