//! Splits an expression into tokens.

use std::ops::Range;

/// The words that cannot name a variable or a condition.
pub const KEYWORDS: &[&str] =
    &["true", "false", "none", "self", "event", "dt", "time_in_state", "if", "else"];

const PAIRS: [&str; 8] = ["&&", "||", "==", "!=", "<=", ">=", "+=", "-="];
const SINGLES: &str = "+-*/%!<>=(){},.;:?";

/// A word, number, text or sign.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Its bytes in the expression.
    pub span: Range<usize>,
}

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TokenKind {
    /// The name of a variable, condition or function.
    Name,
    /// One of [`KEYWORDS`].
    Keyword,
    /// A number.
    Number,
    /// Text, with its quotes.
    Text,
    /// An operator or a bracket.
    Symbol,
    /// A stray character, or text without its closing quote.
    Unknown,
}

/// The tokens of `text`. Any text has them, however broken.
pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let (kind, length) = token(rest, first);
        let start = text.len() - rest.len();
        tokens.push(Token { kind, span: start..start + length });
        rest = rest[length..].trim_start();
    }
    tokens
}

/// Whether expressions can use `text` as the name of a variable or a condition.
pub fn is_name(text: &str) -> bool {
    text.chars().next().is_some_and(|first| token(text, first) == (TokenKind::Name, text.len()))
}

fn token(text: &str, first: char) -> (TokenKind, usize) {
    if first.is_ascii_digit() {
        (TokenKind::Number, number_length(text))
    } else if unicode_ident::is_xid_start(first) || first == '_' {
        let length = run(text, unicode_ident::is_xid_continue);
        (
            if KEYWORDS.contains(&&text[..length]) { TokenKind::Keyword } else { TokenKind::Name },
            length,
        )
    } else if first == '"' || first == '\'' {
        quoted_length(text, first)
            .map_or((TokenKind::Unknown, text.len()), |length| (TokenKind::Text, length))
    } else if PAIRS.iter().any(|pair| text.starts_with(pair)) {
        (TokenKind::Symbol, 2)
    } else if first == '.' && text[1..].starts_with(|next: char| next.is_ascii_digit()) {
        (TokenKind::Number, number_length(text))
    } else {
        (
            if SINGLES.contains(first) { TokenKind::Symbol } else { TokenKind::Unknown },
            first.len_utf8(),
        )
    }
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|next| !belongs(next)).unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| from + run(&text[from..], |next| next.is_ascii_digit());
    let mut end = digits(0);
    if text[end..].starts_with('.') {
        end = digits(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if digits(exponent) > exponent {
            end = digits(exponent);
        }
    }
    end
}

fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    while let Some((index, character)) = characters.next() {
        if character == quote {
            return Some(index + 1);
        } else if character == '\\' {
            characters.next();
        }
    }
    None
}
