//! Expressions and statements, from text to trees.

use botchart::{Entity, Value};

#[derive(Clone)]
pub(super) enum Expr {
    Constant(Value),
    Name(String),
    Field(Box<Expr>, String),
    Call(String, Vec<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    Choose(Box<[Expr; 3]>),
}

pub(super) enum Statement {
    Assign(String, Expr),
    /// `+=` or `-=`, by its first sign.
    Add(String, &'static str, Expr),
    Raise(Message),
    Send {
        message: Message,
        to: Option<Expr>,
        delay: Option<Expr>,
        id: Option<String>,
    },
    Cancel(String),
    /// `switch_on`, `switch_off` or `restart`, and the module.
    Switch(String, Option<String>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Action(Vec<Expr>),
}

pub(super) struct Message {
    pub(super) name: String,
    pub(super) fields: Vec<(String, Expr)>,
}

impl Expr {
    /// The name that it is or calls, and the arguments.
    pub(super) fn call(&self) -> (&str, &[Expr]) {
        match self {
            Expr::Name(name) => (name, &[]),
            Expr::Call(name, arguments) => (name, arguments),
            _ => panic!("not a name or a call"),
        }
    }

    /// The name in quotes that it is.
    pub(super) fn text(&self) -> &str {
        let Expr::Constant(Value::Text(text)) = self else { panic!("not a name in quotes") };
        text.as_str()
    }
}

pub(super) fn expression(text: &str) -> Expr {
    Parser::whole(text, Parser::expression)
}

pub(super) fn statement(text: &str) -> Statement {
    Parser::whole(text, Parser::statement)
}

const LEVELS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn whole<T>(text: &'a str, read: fn(&mut Self) -> T) -> T {
        let mut parser = Parser { rest: text.trim_start() };
        let result = read(&mut parser);
        assert!(parser.rest.is_empty(), "`{}` is left of `{text}`", parser.rest);
        result
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !fits(c)).unwrap_or(self.rest.len()))
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest.starts_with(symbol) && !self.take(symbol.len()).is_empty()
    }

    fn expect(&mut self, symbol: &str) {
        assert!(self.eat(symbol), "expected `{symbol}` at `{}`", self.rest);
    }

    fn name(&mut self) -> String {
        self.take_while(|c| c.is_alphanumeric() || c == '_').to_owned()
    }

    fn text(&mut self) -> String {
        let end = self.rest[1..].find(&self.rest[..1]).expect("a closing quote");
        self.take(end + 2)[1..=end].to_owned()
    }

    fn statement(&mut self) -> Statement {
        let name = self.name();
        match name.as_str() {
            "if" => {
                let (guard, then) = (self.expression(), self.block());
                let otherwise = if self.eat("else") { self.block() } else { Vec::new() };
                Statement::If(guard, then, otherwise)
            }
            "raise" => Statement::Raise(self.message()),
            "cancel" => Statement::Cancel(self.message().name),
            "send" => Statement::Send {
                message: self.message(),
                to: self.eat("to").then(|| self.expression()),
                delay: self.eat("after").then(|| self.expression()),
                id: self.eat("as").then(|| self.text()),
            },
            "switch_on" | "switch_off" | "restart" => {
                self.expect("(");
                let module = self.arguments().pop().map(|module| module.text().to_owned());
                Statement::Switch(name, module)
            }
            _ if self.eat("(") => Statement::Action(self.arguments()),
            _ => {
                let name = if self.eat(".") { format!("{name}.{}", self.name()) } else { name };
                let operator = ["+", "-"].into_iter().find(|operator| self.eat(operator));
                self.expect("=");
                match operator {
                    Some(operator) => Statement::Add(name, operator, self.expression()),
                    None => Statement::Assign(name, self.expression()),
                }
            }
        }
    }

    /// Statements in braces, or the `if` that follows an `else`.
    fn block(&mut self) -> Vec<Statement> {
        if !self.eat("{") {
            return vec![self.statement()];
        }
        let mut statements = Vec::new();
        while !self.eat("}") {
            statements.push(self.statement());
            self.eat(";");
        }
        statements
    }

    fn message(&mut self) -> Message {
        self.expect("(");
        let mut message = Message { name: self.text(), fields: Vec::new() };
        while self.eat(",") {
            let field = self.name();
            self.expect(":");
            message.fields.push((field, self.expression()));
        }
        self.expect(")");
        message
    }

    fn arguments(&mut self) -> Vec<Expr> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.expression());
            self.eat(",");
        }
        arguments
    }

    fn expression(&mut self) -> Expr {
        let first = self.binary(0);
        if !self.eat("?") {
            return first;
        }
        let then = self.expression();
        self.expect(":");
        Expr::Choose(Box::new([first, then, self.expression()]))
    }

    fn binary(&mut self, level: usize) -> Expr {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1);
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            left = Expr::Binary(operator, left.into(), self.binary(level + 1).into());
        }
        left
    }

    fn unary(&mut self) -> Expr {
        if self.eat("!") {
            return Expr::Not(self.unary().into());
        }
        if self.eat("-") {
            return Expr::Negate(self.unary().into());
        }
        let mut value = self.atom();
        while self.eat(".") {
            value = Expr::Field(value.into(), self.name());
        }
        value
    }

    fn atom(&mut self) -> Expr {
        if self.eat("(") {
            let inner = self.expression();
            self.expect(")");
            return inner;
        }
        if self.rest.starts_with(['"', '\'']) {
            return Expr::Constant(self.text().as_str().into());
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            let digits = self.take_while(|c| c.is_ascii_digit() || c == '.' || c == 'e');
            let float = |_| Value::Float(digits.parse().expect("a number"));
            return Expr::Constant(digits.parse().map_or_else(float, Value::Int));
        }
        let name = self.name();
        match name.as_str() {
            "" => panic!("expected a value at `{}`", self.rest),
            "true" | "false" => Expr::Constant(Value::Bool(name == "true")),
            "none" => Expr::Constant(Value::Entity(Entity::NONE)),
            _ if self.eat("(") => Expr::Call(name, self.arguments()),
            _ => Expr::Name(name),
        }
    }
}
