//! Splits an expression into tokens.

use std::ops::Range;

/// The words that cannot name a variable or a condition.
pub const KEYWORDS: &[&str] =
    &["true", "false", "none", "self", "event", "dt", "time_in_state", "if", "else"];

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
    let mut tokens = Vec::with_capacity(16);
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        if first.is_whitespace() {
            start += first.len_utf8();
            continue;
        }
        let (kind, length) = token(&text[start..], first);
        tokens.push(Token { kind, span: start..start + length });
        start += length;
    }
    tokens
}

/// Whether expressions can use `text` as the name of a variable or a condition.
pub fn is_name(text: &str) -> bool {
    text.chars().next().is_some_and(|first| token(text, first) == (TokenKind::Name, text.len()))
}

#[inline]
fn token(text: &str, first: char) -> (TokenKind, usize) {
    match text.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(text)),
        [b'"' | b'\'', ..] => quoted_length(text, first)
            .map_or((TokenKind::Unknown, text.len()), |length| (TokenKind::Text, length)),
        [b'&', b'&', ..]
        | [b'|', b'|', ..]
        | [b'=' | b'!' | b'<' | b'>' | b'+' | b'-', b'=', ..] => (TokenKind::Symbol, 2),
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'!' | b'<' | b'>' | b'=', ..]
        | [b'(' | b')' | b'{' | b'}' | b',' | b'.' | b';' | b':' | b'?', ..] => {
            (TokenKind::Symbol, 1)
        }
        _ if unicode_ident::is_xid_start(first) || first == '_' => {
            let length = name_length(text);
            let is_keyword = KEYWORDS.contains(&&text[..length]);
            (if is_keyword { TokenKind::Keyword } else { TokenKind::Name }, length)
        }
        _ => (TokenKind::Unknown, first.len_utf8()),
    }
}

/// The table of Unicode is slow, so it is asked only from the first letter that needs it.
fn name_length(text: &str) -> usize {
    let plain = text.bytes().take_while(|byte| matches!(byte, b'a'..=b'z' | b'_')).count();
    if text
        .as_bytes()
        .get(plain)
        .is_none_or(|next| matches!(next, b' ' | b'(' | b')' | b'.' | b','))
    {
        return plain;
    }
    let rest = text[plain..].find(|next| !unicode_ident::is_xid_continue(next));
    rest.map_or(text.len(), |rest| plain + rest)
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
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
