//! Parses expressions and statements.

use super::ast::{Call, Expr, Kind, Send, Span, Statement, Word};
use super::{Token, TokenKind, tokens};
use crate::Problem;
use crate::base::limits;

type Parsed<T> = Result<T, Box<Problem>>;

/// How tightly a binary operator binds, from 0.
fn precedence(operator: &str) -> Option<usize> {
    Some(match operator {
        "||" => 0,
        "&&" => 1,
        "==" | "!=" => 2,
        "<" | "<=" | ">" | ">=" => 3,
        "+" | "-" => 4,
        "*" | "/" | "%" => 5,
        _ => return None,
    })
}

/// Parses all of `text` as one expression.
pub(crate) fn expression(text: &str) -> Parsed<Expr<'_>> {
    Parser::whole(text, Parser::expression)
}

/// Parses all of `text` as statements with `;` between them.
pub(crate) fn statements(text: &str) -> Parsed<Vec<Statement<'_>>> {
    Parser::whole(text, Parser::statements)
}

struct Parser<'t> {
    text: &'t str,
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
}

impl<'t> Parser<'t> {
    fn whole<T>(text: &'t str, part: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if text.len() > limits::EXPRESSION_BYTES {
            let message =
                format!("this is longer than the limit of {} bytes", limits::EXPRESSION_BYTES);
            let remedy = "split it into named conditions or statements";
            return Err(Problem::error("limit", message).remedy(remedy).into());
        }
        let mut parser = Parser { text, tokens: tokens(text), next: 0, depth: 0 };
        let parsed = part(&mut parser)?;
        if parser.next < parser.tokens.len() {
            Err(parser.unexpected("an operator or the end"))
        } else {
            Ok(parsed)
        }
    }

    fn statements(&mut self) -> Parsed<Vec<Statement<'t>>> {
        let mut statements = Vec::with_capacity(1);
        while !matches!(self.peek(0), "" | "}") {
            let statement = self.statement()?;
            let is_closed = matches!(statement, Statement::If { .. });
            statements.push(statement);
            if !self.eat(";") && !is_closed {
                break;
            }
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Parsed<Statement<'t>> {
        if self.eat("if") {
            return self.nested(Self::branches);
        }
        let target = self.operand()?;
        let operator = self.peek(0);
        match target.kind {
            _ if matches!(operator, "=" | "+=" | "-=") => {
                self.next += 1;
                Ok(Statement::Assign { target, operator, value: self.expression()? })
            }
            Kind::Call(call) if call.name.text == "send" => {
                let mut part = |word| self.eat(word).then(|| self.expression()).transpose();
                Ok(Statement::Send(Box::new(Send {
                    call: *call,
                    to: part("to")?,
                    after: part("after")?,
                    id: part("as")?,
                })))
            }
            Kind::Call(call) => Ok(Statement::Call(*call)),
            _ => Err(self.unexpected("`=`, `+=`, `-=` or the brackets of a call")),
        }
    }

    fn branches(&mut self) -> Parsed<Statement<'t>> {
        let test = self.expression()?;
        let then = self.block()?;
        let otherwise = match self.eat("else") {
            true if self.peek(0) == "if" => vec![self.statement()?],
            true => self.block()?,
            false => Vec::new(),
        };
        Ok(Statement::If { test, then, otherwise })
    }

    fn block(&mut self) -> Parsed<Vec<Statement<'t>>> {
        self.expect("{")?;
        let statements = self.statements()?;
        self.expect("}")?;
        Ok(statements)
    }

    fn expression(&mut self) -> Parsed<Expr<'t>> {
        let test = self.nested(|parser| parser.binary(0))?;
        if !self.eat("?") {
            return Ok(test);
        }
        let then = self.nested(Self::expression)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::expression)?;
        Ok(self.spanning(test.span.start, Kind::Select(Box::new([test, then, otherwise]))))
    }

    /// An expression whose operators have at least the precedence `least`.
    fn binary(&mut self, least: usize) -> Parsed<Expr<'t>> {
        let depth = self.depth;
        let mut left = self.operand()?;
        while let operator = self.peek(0)
            && let Some(precedence) = precedence(operator).filter(|&precedence| precedence >= least)
        {
            self.next += 1;
            let right = self.binary(precedence + 1)?;
            let start = left.span.start;
            let kind = match (operator, &mut left.kind) {
                ("&&", Kind::All(parts)) | ("||", Kind::Any(parts)) => {
                    left.span.end = right.span.end;
                    parts.push(right);
                    continue;
                }
                ("&&", _) => Kind::All(chain(left, right)),
                ("||", _) => Kind::Any(chain(left, right)),
                _ => Kind::Binary(operator, Box::new([left, right])),
            };
            self.deepen()?;
            left = self.spanning(start, kind);
        }
        self.depth = depth;
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Expr<'t>> {
        let (depth, start) = (self.depth, self.span().start);
        if let sign @ ("!" | "-") = self.peek(0) {
            self.next += 1;
            let inner = Box::new(self.nested(Self::operand)?);
            let kind = if sign == "!" { Kind::Not(inner) } else { Kind::Negative(inner) };
            return Ok(self.spanning(start, kind));
        }
        let mut operand = self.atom()?;
        while self.eat(".") {
            self.deepen()?;
            let member = self.word()?;
            operand = match operand.kind {
                Kind::Word(first) => {
                    self.spanning(operand.span.start, Kind::Words(vec![first, member]))
                }
                Kind::Words(mut words) => {
                    words.push(member);
                    self.spanning(operand.span.start, Kind::Words(words))
                }
                _ => self.spanning(start, Kind::Member(Box::new(operand), member)),
            };
        }
        self.depth = depth;
        Ok(operand)
    }

    fn atom(&mut self) -> Parsed<Expr<'t>> {
        let (text, start) = (self.peek(0), self.span().start);
        let kind = match self.tokens.get(self.next).map(|token| token.kind) {
            Some(TokenKind::Number) => self.advance(Kind::Number(text)),
            Some(TokenKind::Text) => self.advance(Kind::Text(unquote(text))),
            Some(TokenKind::Name) if self.peek(1) == "(" => Kind::Call(self.call()?.into()),
            Some(TokenKind::Name | TokenKind::Keyword) => Kind::Word(self.word()?),
            _ if self.eat("(") => {
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(inner);
            }
            _ => return Err(self.unexpected("a value")),
        };
        Ok(self.spanning(start, kind))
    }

    fn call(&mut self) -> Parsed<Call<'t>> {
        let mut call = Call { name: self.word()?, args: Vec::new(), fields: Vec::new() };
        self.expect("(")?;
        while !self.eat(")") {
            if self.peek(1) == ":" {
                let name = self.word()?;
                self.next += 1;
                call.fields.push((name, self.expression()?));
            } else {
                call.args.push(self.expression()?);
            }
            if self.peek(0) != ")" && !self.eat(",") {
                return Err(self.unexpected("`,` or `)`"));
            }
        }
        Ok(call)
    }

    fn word(&mut self) -> Parsed<Word<'t>> {
        match self.tokens.get(self.next).map(|token| token.kind) {
            Some(TokenKind::Name | TokenKind::Keyword) => {
                Ok(self.advance(Word { text: self.peek(0), span: self.span() }))
            }
            _ => Err(self.unexpected("a name")),
        }
    }

    fn nested<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.deepen()?;
        let parsed = part(self);
        self.depth -= 1;
        parsed
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= limits::EXPRESSION_DEPTH {
            return Ok(());
        }
        let message = format!("this nests deeper than the limit of {}", limits::EXPRESSION_DEPTH);
        let remedy = "work a part out into a variable first";
        Err(Problem::error("limit", message).span(self.span()).remedy(remedy).into())
    }

    #[inline]
    fn peek(&self, ahead: usize) -> &'t str {
        self.tokens.get(self.next + ahead).map_or("", |token| &self.text[token.span.clone()])
    }

    fn span(&self) -> Span {
        self.tokens
            .get(self.next)
            .map_or(self.text.len()..self.text.len(), |token| token.span.clone())
    }

    fn advance<T>(&mut self, result: T) -> T {
        self.next += 1;
        result
    }

    #[inline]
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek(0) == text;
        self.next += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    fn spanning(&self, start: usize, kind: Kind<'t>) -> Expr<'t> {
        Expr { kind, span: start..self.tokens[self.next - 1].span.end }
    }

    fn unexpected(&self, expected: &str) -> Box<Problem> {
        let found = self.peek(0);
        let is_open_text =
            self.tokens.get(self.next).is_some_and(|token| token.kind == TokenKind::Unknown)
                && found.starts_with(['"', '\'']);
        let message = match found {
            "" => format!("expected {expected}, but the text ends"),
            _ if is_open_text => "this text has no closing quote".to_owned(),
            _ => format!("expected {expected}, found `{found:.40}`"),
        };
        let remedy = if is_open_text {
            "close it with the same quote".to_owned()
        } else {
            self.remedy(expected)
        };
        Problem::error("syntax", message).span(self.span()).remedy(remedy).into()
    }

    /// What was probably meant by the next token, which has no place here.
    fn remedy(&self, expected: &str) -> String {
        let last = self.next.checked_sub(1).map(|index| &self.tokens[index]);
        let (before, after_number) = last.map_or(("", false), |token| {
            (&self.text[token.span.clone()], token.kind == TokenKind::Number)
        });
        let is_word = self.tokens.get(self.next).is_some_and(|token| token.kind == TokenKind::Name);
        let remedy = match (before, self.peek(0), self.peek(1)) {
            ("==" | "!=", "=", _) => return format!("write `{before}`"),
            (_, "=", "<" | ">") => return format!("write `{}=`", self.peek(1)),
            ("<", ">", _) => "write `!=`",
            (_, "=", _) => "compare with `==`; `=` assigns, in a statement",
            (_, "==", _) => "assign with `=`; `==` compares, in a guard",
            (_, sign @ ("*" | "/" | "%"), "=") => return format!("write `x = x {sign} y`"),
            (_, sign @ ("+" | "-"), next) if next == sign => return format!("write `x {sign}= 1`"),
            (_, "&" | "and" | "AND", _) => "write `&&`",
            (_, "|" | "or" | "OR", _) => "write `||`",
            ("not" | "NOT", ..) => "write `!` for not",
            (_, "^", _) | ("*", "*", _) => "write `pow(x, y)`",
            (_, "“" | "”" | "‘" | "’", _) => "use straight quotes",
            (_, ",", _) if after_number => "write a fraction with a point, as in `1.5`",
            _ if after_number && is_word => {
                return format!("write `{before}` without a unit; times are in seconds");
            }
            (_, "", _) if self.tokens.is_empty() => "write an expression, or remove the key",
            (_, "", _) => return format!("add {expected}"),
            _ if is_word && last.is_some_and(|token| token.kind == TokenKind::Name) => {
                "put an operator between the two; a name has no spaces"
            }
            _ => {
                return format!(
                    "remove it, or put {} before it",
                    expected.trim_end_matches(" or the end")
                );
            }
        };
        remedy.to_owned()
    }
}

/// With room for the few more that usually follow.
fn chain<'t>(first: Expr<'t>, second: Expr<'t>) -> Vec<Expr<'t>> {
    let mut parts = Vec::with_capacity(4);
    parts.extend([first, second]);
    parts
}

fn unquote(quoted: &str) -> String {
    let mut characters = quoted[1..quoted.len() - 1].chars();
    std::iter::from_fn(|| {
        characters.next().and_then(|next| if next == '\\' { characters.next() } else { Some(next) })
    })
    .collect()
}
