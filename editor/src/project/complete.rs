//! What could be written at the cursor.

use super::Review;
use crate::document::plain;
use crate::workspace::relative;
use botchart::Role;
use botchart::format::Content;
use botchart::outline::{
    DONE, Declaration, Outline, ResolvedOutline, Scope, Section, child, entries, escape, get, key,
    texts, within, word,
};
use botchart::syntax::{FUNCTIONS, Function, KEYWORDS, Operand, TokenKind, tokens};
use serde_json::Value;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Completion {
    pub label: String,
    /// Its type, or what it does.
    pub detail: String,
    /// The bytes that it replaces.
    pub span: Range<usize>,
    pub text: String,
    /// How many characters before the end of `text` the cursor goes.
    pub back: usize,
}

/// A label, a detail, and what follows the label when it is written.
type Offer = (String, String, &'static str);

/// A place in a document, with the names that can be used there.
pub(crate) struct Completer<'a> {
    pub document: &'a Value,
    pub outline: &'a ResolvedOutline,
    pub review: &'a Review,
    pub pointer: &'a str,
}

impl Completer<'_> {
    /// Those that start with what is typed come first, then those that hold it.
    pub(crate) fn complete(&self, content: Content, text: &str, cursor: usize) -> Vec<Completion> {
        let (span, quote, offers) = if content.is_code() {
            self.in_code(content, text, cursor)
        } else {
            (0..text.len(), None, self.names(content))
        };
        let typed = text[span.clone()].to_lowercase();
        let mut offers: Vec<Offer> =
            offers.into_iter().filter(|offer| offer.0.to_lowercase().contains(&typed)).collect();
        offers.sort_by_key(|offer| {
            (offer.0 != text[span.clone()], !offer.0.to_lowercase().starts_with(&typed))
        });
        let mut seen = std::collections::HashSet::new();
        offers.retain(|offer| seen.insert(offer.0.clone()));
        let complete = |(label, detail, ending): Offer| {
            let ending = if text[span.end..].starts_with('(') { "" } else { ending };
            let (before, after) = ending.split_once('|').unwrap_or((ending, ""));
            let text = escape(&label, quote) + before + after;
            Completion { text, label, detail, span: span.clone(), back: after.len() }
        };
        offers.into_iter().map(complete).collect()
    }

    fn in_code(
        &self,
        content: Content,
        text: &str,
        cursor: usize,
    ) -> (Range<usize>, Option<char>, Vec<Offer>) {
        let before = tokens(&text[..cursor]);
        let word = |back: usize| {
            before.len().checked_sub(back).map_or("", |index| &text[before[index].span.clone()])
        };
        let last = before.last().filter(|last| last.span.end == cursor);
        if let Some(last) =
            last.filter(|last| last.kind == TokenKind::Unknown && word(1).starts_with(['"', '\'']))
        {
            let function = Function::named(word(3)).filter(|_| word(2) == "(");
            let offers = match function.and_then(|it| it.parameters.first()) {
                Some((_, Operand::State)) => self.names(Content::State),
                Some((_, Operand::Event)) => self.declared(Section::Events),
                Some((_, Operand::Module)) => self.modules(),
                _ => self.enum_values(word(3)),
            };
            return (last.span.start + 1..cursor, word(1).chars().next(), offers);
        }
        let in_word = |character: char| character.is_alphanumeric() || "_.".contains(character);
        let start = text[..cursor].trim_end_matches(in_word).len();
        if text[start..cursor].starts_with(|first: char| first.is_ascii_digit()) {
            return (cursor..cursor, None, Vec::new());
        }
        let starts_statement =
            text[..start].trim_end().chars().last().is_none_or(|last| "{;".contains(last));
        let head = tokens(&text[..start]);
        let asked = match &head[..] {
            [.., name, open] if &text[open.span.clone()] == "(" => {
                Function::named(&text[name.span.clone()])
            }
            _ => None,
        };
        let offers = match content {
            _ if takes(asked, Operand::Query) => self.queries(),
            _ if takes(asked, Operand::Token) => self.tokens(),
            Content::Claim if starts_statement => self.tokens(),
            Content::List if starts_statement => self.calls(Section::GameLists),
            Content::Task if starts_statement => self.calls(Section::GameTasks),
            Content::Statements if starts_statement => {
                [self.variables(true), self.calls(Section::GameActions), functions(true)].concat()
            }
            _ => self.values(&text[start..cursor]),
        };
        (start..cursor, None, offers)
    }

    fn values(&self, typed: &str) -> Vec<Offer> {
        let is_value = |word: &&&str| !["event", "if", "else"].contains(word);
        let keywords =
            KEYWORDS.iter().filter(is_value).map(|word| ((*word).to_owned(), String::new(), ""));
        let members =
            typed.rsplit_once('.').map(|(owner, _)| self.members(owner)).unwrap_or_default();
        let arguments = Scope::arguments(self.document, self.pointer);
        let picks =
            self.review.scope.section(Section::Queries).flat_map(|it| self.members(&it.name));
        let curves = self.review.scope.section(Section::Curves);
        let names = [
            self.members("it"),
            arguments.map(|(name, ty)| (name.to_owned(), format!("{ty} · argument"), "")).collect(),
            self.declared(Section::Conditions),
            self.variables(false),
            self.members("event"),
            picks.collect(),
            members,
            curves.map(|it| (it.name.clone(), "(x) curve".to_owned(), "(|)")).collect(),
            self.calls(Section::GameFunctions),
        ];
        [names.concat(), self.calls(Section::GameConditions), keywords.collect(), functions(false)]
            .concat()
    }

    fn queries(&self) -> Vec<Offer> {
        let queries = self.review.scope.section(Section::Queries);
        queries
            .map(|it| (it.name.clone(), format!("from {}", plain(&it.value[key::FROM])), ""))
            .collect()
    }

    fn tokens(&self) -> Vec<Offer> {
        self.review
            .scope
            .section(Section::Tokens)
            .map(|it| (it.name.clone(), "token".to_owned(), ""))
            .collect()
    }

    fn members(&self, owner: &str) -> Vec<Offer> {
        let members = self.review.scope.members(owner, self.document, self.pointer).into_iter();
        members.map(|(name, ty)| (format!("{owner}.{name}"), ty.to_owned(), "")).collect()
    }

    fn variables(&self, only_writable: bool) -> Vec<Offer> {
        let is_writable = |role: &Value| role != word::INPUT && role != word::PARAM;
        let detail = |value: &Value| {
            let keys = [key::TYPE, key::ROLE, key::NOTE];
            Vec::from_iter(keys.iter().filter_map(|key| value[key].as_str())).join(" · ")
        };
        let declared = self.review.scope.section(Section::Variables);
        let declared = declared.filter(|it| !only_writable || is_writable(&it.value[key::ROLE]));
        let is_reachable = |it: &&botchart::Variable| {
            it.role == Role::Meter
                || it.name.contains('.') && (it.role == Role::Param || it.published)
        };
        let others = self.review.checked.variables.iter().filter(is_reachable);
        let others = others.map(|variable| (variable.name.clone(), variable.ty.to_string(), ""));
        declared.map(|it| (it.name.clone(), detail(&it.value), "")).chain(others).collect()
    }

    fn declared(&self, section: Section) -> Vec<Offer> {
        let detail = |value: &Value| match value.as_str() {
            Some(text) => text.to_owned(),
            None => Vec::from_iter(entries(value).map(|(key, _)| key.as_str())).join(", "),
        };
        let declared = self.review.scope.section(section);
        declared.map(|it| (it.name.clone(), detail(&it.value), "")).collect()
    }

    fn calls(&self, section: Section) -> Vec<Offer> {
        let call = |entry: &Declaration| {
            let args = texts(&entry.value[key::ARGS]).collect::<Vec<_>>().join(", ");
            let ending = match section {
                _ if !args.is_empty() => "(|)",
                Section::GameConditions | Section::GameFunctions => "",
                _ => "()",
            };
            let note = entry.value[key::NOTE].as_str().unwrap_or_default();
            (entry.name.clone(), format!("({args}) {note}"), ending)
        };
        self.review.scope.section(section).map(call).collect()
    }

    /// The values of the enum that `variable` has, or else of all.
    fn enum_values(&self, variable: &str) -> Vec<Offer> {
        let (scope, ty) = (&self.review.scope, self.review.scope.type_of(variable));
        let enums =
            scope.section(Section::Enums).filter(|entry| ty.is_none_or(|ty| ty == entry.name));
        enums
            .flat_map(|entry| {
                texts(&entry.value).map(|value| (value.to_owned(), entry.name.clone(), ""))
            })
            .collect()
    }

    fn modules(&self) -> Vec<Offer> {
        let own = self.outline.states.iter().filter(|state| state.is_module);
        let names = own.map(|state| state.name.as_str()).chain(texts(&self.document[key::MODULES]));
        names.map(|name| (name.to_owned(), "module".to_owned(), "")).collect()
    }

    fn names(&self, content: Content) -> Vec<Offer> {
        let (outline, review) = (self.outline, self.review);
        let (source, states) =
            (outline.around(self.pointer).unwrap_or(0), outline.states.iter().enumerate().skip(1));
        let path = |state: usize| outline.shortest_path(source, state);
        let bare = |label: String| (label, String::new(), "");
        match content {
            Content::State => {
                let base =
                    review.scope.base.iter().flat_map(|base| Outline::new(base).states).skip(1);
                let own = states.map(|(index, state)| (path(index), state.path.clone(), ""));
                own.chain(base.map(|state| (state.path, "in the base".to_owned(), ""))).collect()
            }
            Content::Event => {
                let can_finish =
                    states.filter(|(_, it)| it.is_sub_machine || !it.children.is_empty());
                let done = can_finish.map(|(index, _)| bare(format!("{DONE}{}", path(index))));
                self.declared(Section::Events).into_iter().chain(done).collect()
            }
            Content::Tree => self.declared(Section::Trees),
            Content::Variable => {
                let groups = review
                    .scope
                    .section(Section::Variables)
                    .filter(|it| it.value[key::GROUP] == true);
                groups.map(|it| (it.name.clone(), "group".to_owned(), "")).collect()
            }
            Content::Type => review.scope.types().map(bare).collect(),
            Content::File => {
                let wants_library = within(self.pointer, &child("", key::USE));
                let others = review.others.iter().filter(|it| it.is_library == wants_library);
                let offers =
                    others.map(|it| (relative(&review.path, &it.path), it.note.clone(), ""));
                let listed = Vec::from_iter(texts(&self.document[key::USE]));
                let own = get(self.document, self.pointer);
                offers.filter(|it| *own == it.0 || !listed.contains(&&*it.0)).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn takes(function: Option<&Function>, operand: Operand) -> bool {
    function.and_then(|it| it.parameters.first()).is_some_and(|first| first.1 == operand)
}

fn functions(are_statements: bool) -> Vec<Offer> {
    let offer = |function: &Function| {
        let is_quoted = function.parameters.first().is_some_and(|it| it.1.is_quoted());
        let detail = format!("{} {}", function.signature(), function.summary);
        (function.name.to_owned(), detail, if is_quoted { "('|')" } else { "(|)" })
    };
    FUNCTIONS.iter().filter(|it| it.is_statement() == are_statements).map(offer).collect()
}
