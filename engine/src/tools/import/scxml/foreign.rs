//! Finds the logic in conditions that cannot be translated, so that one and its negation become one input.
//!
//! It knows only brackets, quotes and the operators that most languages share.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// Brackets and negations inside each other. What lies deeper is not looked into.
const DEEPEST: usize = 40;

/// Longer ones come first.
const SIGNS: [&str; 14] =
    ["===", "!==", "==", "!=", "~=", "<=", ">=", "&&", "||", "<<", ">>", "->", "=>", "??"];

/// A condition, or a part of one.
pub(super) struct Formula<'t> {
    pub text: &'t str,
    /// Where `text` stands in the whole condition.
    pub range: Range<usize>,
    pub shape: Shape<'t>,
    /// The same for all that ask one question, in whatever words.
    question: String,
    /// Whether it is true when the answer is no.
    is_negated: bool,
}

pub(super) enum Shape<'t> {
    Atom,
    Not(Box<Formula<'t>>),
    All(Vec<Formula<'t>>),
    Any(Vec<Formula<'t>>),
}

/// What the conditions of one chart have in common.
#[derive(Default)]
pub(super) struct Questions {
    /// The atoms that are part of more than one question.
    shared: HashSet<String>,
    /// How the chart words each question, and whether those words negate it.
    wordings: HashMap<String, (String, bool)>,
}

impl Questions {
    pub(super) fn of<'t>(conditions: impl Iterator<Item = &'t str>) -> Questions {
        let formulas: Vec<Formula> = conditions.map(Formula::parse).collect();
        let (mut questions, mut first_users) = (Questions::default(), HashMap::new());
        for formula in &formulas {
            for atom in formula.atoms() {
                if *first_users.entry(&atom.question).or_insert(&formula.question)
                    != &formula.question
                {
                    questions.shared.insert(atom.question.clone());
                }
            }
        }
        formulas.iter().for_each(|formula| questions.note_wording(formula));
        questions
    }

    /// Whether the chart asks about a part of it elsewhere, so that one input for all of it could contradict that.
    pub(super) fn must_split(&self, formula: &Formula) -> bool {
        !matches!(formula.shape, Shape::Atom)
            && formula.atoms().iter().any(|atom| self.shared.contains(&atom.question))
    }

    /// The words that its input stands for, and whether it is their negation.
    pub(super) fn wording<'a>(&'a self, formula: &'a Formula) -> (&'a str, bool) {
        let known = self.wordings.get(&formula.question);
        known.map_or((formula.text, false), |(text, is_negated)| {
            (text, *is_negated != formula.is_negated)
        })
    }

    /// The first wording counts, but a plain one before one with `!` or `!=`.
    fn note_wording(&mut self, formula: &Formula) {
        if self.must_split(formula) {
            return formula.parts().iter().for_each(|part| self.note_wording(part));
        }
        let is_plain = |text: &str| !text.contains('!') && !text.starts_with("not");
        let known = self.wordings.get(&formula.question);
        if known.is_none_or(|(text, _)| !is_plain(text) && is_plain(formula.text)) {
            self.wordings
                .insert(formula.question.clone(), (formula.text.to_owned(), formula.is_negated));
        }
    }
}

impl<'t> Formula<'t> {
    pub(super) fn parse(text: &'t str) -> Formula<'t> {
        match tokens(text) {
            Some(tokens) if !tokens.is_empty() => Formula::of(text, &tokens, 0),
            _ => {
                let (range, question) = (0..text.len(), text.trim().to_owned());
                Formula {
                    text: text.trim(),
                    range,
                    shape: Shape::Atom,
                    question,
                    is_negated: false,
                }
            }
        }
    }

    /// `tokens` is not empty.
    fn of(whole: &'t str, tokens: &[Token<'t>], depth: usize) -> Formula<'t> {
        let last = &tokens[tokens.len() - 1];
        let range = tokens[0].start..last.start + last.text.len();
        let (shape, question, is_negated) = Formula::analyse(whole, tokens, depth)
            .unwrap_or_else(|| (Shape::Atom, spelling(tokens), false));
        Formula { text: &whole[range.clone()], range, shape, question, is_negated }
    }

    /// `None` where there is no logic to see.
    fn analyse(
        whole: &'t str,
        tokens: &[Token<'t>],
        depth: usize,
    ) -> Option<(Shape<'t>, String, bool)> {
        let level = tokens[0].level;
        let is_among =
            |token: &Token, signs: &[&str]| token.level == level && signs.contains(&token.text);
        let split = |signs: &[&str]| {
            let parts: Vec<&[Token]> = tokens.split(|token| is_among(token, signs)).collect();
            (parts.len() > 1).then_some(parts)
        };
        let inner =
            |part: &[Token<'t>]| (!part.is_empty()).then(|| Formula::of(whole, part, depth + 1));
        let negation = |part: Formula<'t>| {
            let (question, is_negated) = (part.question.clone(), !part.is_negated);
            (Shape::Not(Box::new(part)), question, is_negated)
        };
        let same = |part: Formula<'t>| (part.shape, part.question, part.is_negated);
        if depth > DEEPEST || split(&["?", "??", ",", ";", "=", "=>", "if"]).is_some() {
            return None;
        }
        for (signs, is_any) in [(["||", "or"], true), (["&&", "and"], false)] {
            let Some(parts) = split(&signs) else { continue };
            let parts: Vec<Formula> = parts.into_iter().map(inner).collect::<Option<_>>()?;
            // By De Morgan's law, `a || b` is the negation of `!a && !b`.
            let mut terms: Vec<_> = parts
                .iter()
                .map(|part| format!("{}({})", part.is_negated != is_any, part.question))
                .collect();
            terms.sort();
            let shape = if is_any { Shape::Any(parts) } else { Shape::All(parts) };
            return Some((shape, terms.join("&&"), is_any));
        }
        if split(&["&", "|", "^"]).is_some() {
            return None;
        }
        for signs in [
            &["==", "===", "eq", "!=", "!==", "~=", "ne"][..],
            &["<", "lt", ">", "gt", "<=", "le", ">=", "ge"],
        ] {
            let Some(parts) = split(signs) else { continue };
            let [left, right] = parts.try_into().ok()?;
            let sign = tokens[left.len()].text;
            let is_unequal = matches!(sign, "!=" | "!==" | "~=" | "ne");
            if let [Token { text: truth @ ("true" | "false"), .. }] = right {
                let keeps = (*truth == "true") != is_unequal;
                return inner(left).map(|part| if keeps { same(part) } else { negation(part) });
            }
            let [left, right] = [left, right].map(spelling);
            let (low, high) = (left.as_str().min(&right), left.as_str().max(&right));
            let (question, is_negated) = match sign {
                "<" | "lt" | ">=" | "ge" => {
                    (format!("{left} < {right}"), !matches!(sign, "<" | "lt"))
                }
                ">" | "gt" | "<=" | "le" => {
                    (format!("{right} < {left}"), !matches!(sign, ">" | "gt"))
                }
                "===" | "!==" => (format!("{low} === {high}"), is_unequal),
                _ => (format!("{low} == {high}"), is_unequal),
            };
            return Some((Shape::Atom, question, is_negated));
        }
        match tokens {
            [Token { text: "!" | "not", .. }, rest @ ..] => {
                // `!` binds more tightly than these.
                let has_more =
                    split(&["+", "-", "*", "/", "%", "<<", ">>", "in", "instanceof"]).is_some();
                inner(rest).filter(|_| !has_more).map(negation)
            }
            [Token { text: "(", .. }, middle @ .., _]
                if middle.iter().all(|token| token.level > level) =>
            {
                inner(middle).map(same)
            }
            _ => None,
        }
    }

    fn parts(&self) -> &[Formula<'t>] {
        match &self.shape {
            Shape::Atom => &[],
            Shape::Not(part) => std::slice::from_ref(part),
            Shape::All(parts) | Shape::Any(parts) => parts,
        }
    }

    fn atoms(&self) -> Vec<&Formula<'t>> {
        match self.parts() {
            [] => vec![self],
            parts => parts.iter().flat_map(Formula::atoms).collect(),
        }
    }
}

struct Token<'t> {
    text: &'t str,
    start: usize,
    /// How many brackets are around it. A bracket is outside itself.
    level: usize,
}

/// Without what makes no difference: spaces, and the kind of quotes.
fn spelling(tokens: &[Token]) -> String {
    let word = |token: &Token| match token.text.strip_prefix('"') {
        Some(rest) => format!("'{}'", &rest[..rest.len() - 1]),
        None => token.text.to_owned(),
    };
    tokens.iter().map(word).collect::<Vec<_>>().join(" ")
}

/// `None` if brackets or quotes do not close, or for what could not be a machine's guard for its length.
fn tokens(text: &str) -> Option<Vec<Token<'_>>> {
    let (mut tokens, mut level) = (Vec::new(), 0_usize);
    let end = text.trim_end().trim_end_matches(';').len();
    let mut rest = text[..end].trim_start();
    if rest.len() > crate::base::limits::EXPRESSION_BYTES {
        return None;
    }
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' | '"' | '`' => {
                let mut is_escaped = false;
                2 + rest[1..].find(|next| {
                    let ends = next == first && !is_escaped;
                    is_escaped = next == '\\' && !is_escaped;
                    ends
                })?
            }
            _ if super::script::is_in_word(first) => rest
                .find(|next| !super::script::is_in_word(next) && next != '.')
                .unwrap_or(rest.len()),
            _ => SIGNS
                .iter()
                .find(|sign| rest.starts_with(*sign))
                .map_or(first.len_utf8(), |sign| sign.len()),
        };
        level = level.checked_sub(usize::from(matches!(first, ')' | ']' | '}')))?;
        tokens.push(Token { text: &rest[..length], start: end - rest.len(), level });
        level += usize::from(matches!(first, '(' | '[' | '{'));
        rest = rest[length..].trim_start();
    }
    (level == 0).then_some(tokens)
}
