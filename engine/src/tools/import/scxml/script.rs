//! Parses the plain part of ECMAScript. JEXL's words for operators are taken too.

use serde_json::Value as Json;

use crate::tools::import::draft::Code;

/// Operators inside each other. It leaves the machine's own limit some room for the translation.
const DEEPEST: usize = 60;

/// Each way to write a binary operator, with its usual one. Longer ones come first.
#[rustfmt::skip]
const OPERATORS: [(&str, &str); 23] = [
    ("===", "==="), ("!==", "!=="), ("==", "=="), ("!=", "!="), ("<=", "<="), (">=", ">="), ("&&", "&&"), ("||", "||"),
    ("<", "<"), (">", ">"), ("+", "+"), ("-", "-"), ("*", "*"), ("/", "/"), ("%", "%"),
    ("and", "&&"), ("or", "||"), ("eq", "=="), ("ne", "!="), ("le", "<="), ("ge", ">="), ("lt", "<"), ("gt", ">"),
];

#[derive(Clone, PartialEq)]
pub(super) enum Expr {
    /// `null` also stands for `undefined`.
    Constant(Json),
    /// A name and its members, joined by dots.
    Name(String),
    Call(String, Vec<Expr>),
    Not(Box<Expr>),
    Negative(Box<Expr>),
    TypeOf(Box<Expr>),
    Binary(&'static str, Box<[Expr; 2]>),
    Select(Box<[Expr; 3]>),
}

pub(super) enum Statement {
    Assign(String, Expr),
    Call(String, Vec<Expr>),
}

/// `None` for anything beyond the plain part.
pub(super) fn expression(text: &str) -> Option<Expr> {
    let mut parser = Parser::new(text);
    let expr = parser.expression()?;
    parser.eat(";");
    parser.rest.is_empty().then_some(expr)
}

/// Assignments and calls. `None` if there is anything else.
pub(super) fn statements(text: &str) -> Option<Vec<Statement>> {
    let (mut parser, mut statements) = (Parser::new(text), Vec::new());
    while !parser.rest.is_empty() {
        statements.push(parser.statement()?);
        parser.eat(";");
    }
    Some(statements)
}

struct Parser<'t> {
    rest: &'t str,
    depth: usize,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str) -> Self {
        let mut parser = Parser { rest: text, depth: 0 };
        parser.take(0);
        parser
    }

    fn statement(&mut self) -> Option<Statement> {
        _ = self.eat("var") || self.eat("let") || self.eat("const");
        let name = self.name()?;
        if self.eat("(") {
            return Some(Statement::Call(name, self.arguments()?));
        }
        let signs = ["++", "--", "+=", "-=", "*=", "/=", "="];
        let sign = signs.into_iter().find(|sign| self.eat(sign))?;
        let value = if sign.ends_with('=') { self.expression()? } else { Expr::Constant(1.into()) };
        let value = if sign == "=" {
            value
        } else {
            Expr::Binary(&sign[..1], Box::new([Expr::Name(name.clone()), value]))
        };
        Some(Statement::Assign(name, value))
    }

    fn expression(&mut self) -> Option<Expr> {
        let depth = self.deepen()?;
        let mut expr = self.binary(1)?;
        if self.eat("?") {
            let then = self.expression()?;
            self.eat(":").then_some(())?;
            expr = Expr::Select(Box::new([expr, then, self.expression()?]));
        }
        self.depth = depth;
        Some(expr)
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    fn binary(&mut self, loosest: usize) -> Option<Expr> {
        let (depth, mut left) = (self.depth, self.unary()?);
        while let Some((written, sign)) =
            OPERATORS.into_iter().find(|operator| self.is_next(operator.0))
        {
            let Some(level) = Code::level(sign).filter(|&level| level >= loosest) else { break };
            self.take(written.len());
            self.deepen()?;
            left = Expr::Binary(sign, Box::new([left, self.binary(level + 1)?]));
        }
        self.depth = depth;
        Some(left)
    }

    fn unary(&mut self) -> Option<Expr> {
        let operators = [
            ("!", Expr::Not as fn(_) -> _),
            ("not", Expr::Not),
            ("-", Expr::Negative),
            ("typeof", Expr::TypeOf),
        ];
        let Some((_, operator)) = operators.into_iter().find(|operator| self.eat(operator.0))
        else {
            return self.atom();
        };
        let depth = self.deepen()?;
        let operand = self.unary()?;
        self.depth = depth;
        Some(operator(Box::new(operand)))
    }

    fn atom(&mut self) -> Option<Expr> {
        if self.eat("(") {
            return self.expression().filter(|_| self.eat(")"));
        } else if self.rest.starts_with(['\'', '"']) {
            return self.text().map(|text| Expr::Constant(text.into()));
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return self.number().map(Expr::Constant);
        }
        let name = self.name()?;
        Some(match name.as_str() {
            "true" | "false" => Expr::Constant((name == "true").into()),
            "null" | "undefined" => Expr::Constant(Json::Null),
            _ if self.eat("(") => Expr::Call(name, self.arguments()?),
            _ => Expr::Name(name),
        })
    }

    fn arguments(&mut self) -> Option<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.expression()?);
            (self.is_next(")") || self.eat(",")).then_some(())?;
        }
        Some(arguments)
    }

    fn name(&mut self) -> Option<String> {
        let name =
            self.take(self.rest.find(|c| !is_in_word(c) && c != '.').unwrap_or(self.rest.len()));
        let is_sound = name.split('.').all(|part| part.starts_with(|c: char| !c.is_numeric()));
        let is_reserved =
            ["return", "new", "function", "if", "while", "for", "delete", "void", "throw", "this"]
                .contains(&name);
        (is_sound && !is_reserved).then(|| name.to_owned())
    }

    fn number(&mut self) -> Option<Json> {
        let mut previous = ' ';
        let mut belongs = |c: char| {
            matches!((std::mem::replace(&mut previous, c), c), ('e' | 'E', '+' | '-') | (_, '.'))
                || is_in_word(c)
        };
        let digits = self.take(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        digits
            .parse::<i32>()
            .map(Json::from)
            .ok()
            .or_else(|| serde_json::Number::from_f64(digits.parse().ok()?).map(Json::Number))
    }

    fn text(&mut self) -> Option<String> {
        let (mut characters, mut text) = (self.rest.chars(), String::new());
        let quote = characters.next()?;
        loop {
            match characters.next()? {
                '\\' => text.push(match characters.next()? {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    'u' => {
                        let digits: String = characters.by_ref().take(4).collect();
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                    }
                    other => Some(other).filter(|other| !other.is_ascii_alphanumeric())?,
                }),
                character if character == quote => break,
                character => text.push(character),
            }
        }
        self.take(self.rest.len() - characters.as_str().len());
        Some(text)
    }

    /// Returns the depth to go back to.
    fn deepen(&mut self) -> Option<usize> {
        self.depth += 1;
        (self.depth <= DEEPEST).then_some(self.depth - 1)
    }

    fn is_next(&self, token: &str) -> bool {
        // `a++ + b` is not `a + +b`, nor `--a` the same as `a`.
        let goes_on = |next: char| {
            if matches!(token, "+" | "-") {
                token.starts_with(next)
            } else {
                token.ends_with(is_in_word) && is_in_word(next)
            }
        };
        self.rest.strip_prefix(token).is_some_and(|rest| !rest.starts_with(goes_on))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.is_next(token) && !self.take(token.len()).is_empty()
    }

    /// Takes some bytes, and skips the spaces and comments after them.
    fn take(&mut self, length: usize) -> &'t str {
        let (taken, mut rest) = self.rest.split_at(length);
        loop {
            rest = rest.trim_start();
            let Some((_, end)) = [("//", "\n"), ("/*", "*/")]
                .into_iter()
                .find(|comment| rest.starts_with(comment.0))
            else {
                break;
            };
            rest = rest[2..].split_once(end).map_or("", |parts| parts.1);
        }
        self.rest = rest;
        taken
    }
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}
