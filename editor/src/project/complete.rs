//! What could be written at the cursor.

use super::Review;
use crate::document::paths::escape;
use crate::document::plain;
use crate::document::pointer::{entries, get, outward};
use crate::document::{Lookup, Outline, texts};
use crate::workspace::relative;
use botchart::Role;
use botchart::syntax::{FUNCTIONS, TokenKind, tokens};
use serde_json::Value;
use std::ops::Range;
use std::path::PathBuf;

const TYPES: [&str; 6] = ["bool", "int", "float", "vec3", "entity", "text"];

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    /// Text that means nothing to the machine.
    Plain,
    Expression,
    Statement,
    /// The call of a task.
    Task,
    Event,
    State,
    Tree,
    Type,
    File,
}

impl Language {
    pub(crate) fn is_code(self) -> bool {
        matches!(self, Self::Expression | Self::Statement | Self::Task)
    }
}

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
pub(crate) struct Scope<'a> {
    pub document: &'a Value,
    pub outline: &'a Outline,
    pub lookup: &'a Lookup,
    pub review: &'a Review,
    pub listing: &'a [PathBuf],
    pub pointer: &'a str,
}

impl Scope<'_> {
    /// Those that start with what is typed come first, then those that hold it.
    pub(crate) fn complete(
        &self,
        language: Language,
        text: &str,
        cursor: usize,
    ) -> Vec<Completion> {
        let (span, quote, offers) = if language.is_code() {
            self.in_code(language, text, cursor)
        } else {
            (0..text.len(), None, self.names(language))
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
            let (ending, back) =
                ending.split_once('|').map_or((ending.to_owned(), 0), |(before, after)| {
                    (format!("{before}{after}"), after.len())
                });
            Completion {
                text: escape(&label, quote) + &ending,
                label,
                detail,
                span: span.clone(),
                back,
            }
        };
        offers.into_iter().map(complete).collect()
    }

    fn in_code(
        &self,
        language: Language,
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
            let offers = match (word(3), word(2)) {
                ("in", "(") => self.names(Language::State),
                ("raise" | "send", "(") => self.declared("/events", ""),
                ("is_on" | "switch_on" | "switch_off" | "restart", "(") => self.modules(),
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
        let offers = match language {
            Language::Task if starts_statement => self.calls("/game/tasks"),
            Language::Statement if starts_statement => {
                [self.variables(true), self.calls("/game/actions"), functions(true)].concat()
            }
            _ => self.values(&text[start..cursor]),
        };
        (start..cursor, None, offers)
    }

    fn values(&self, typed: &str) -> Vec<Offer> {
        let keywords = ["true", "false", "none", "self", "dt", "time_in_state"]
            .map(|word| (word.to_owned(), String::new(), ""));
        let members =
            typed.rsplit_once('.').map(|(owner, _)| self.members(owner)).unwrap_or_default();
        let names = [
            self.declared("/conditions", ""),
            self.variables(false),
            self.members("event"),
            members,
        ];
        [names.concat(), self.calls("/game/conditions"), keywords.to_vec(), functions(false)]
            .concat()
    }

    fn members(&self, owner: &str) -> Vec<Offer> {
        let vocabulary = &self.review.vocabulary;
        let member = |name: &str, ty: String| (format!("{owner}.{name}"), ty, "");
        if owner == "event" {
            let Some(on) = outward(self.pointer).find_map(|at| get(self.document, at).get("on"))
            else {
                return Vec::new();
            };
            let events = vocabulary
                .section("/events")
                .filter(|event| texts(on).any(|name| name == event.name));
            let fields = events
                .flat_map(|event| entries(&event.value))
                .map(|(name, ty)| member(name, plain(ty)));
            return fields.chain([member("sender", "entity".to_owned())]).collect();
        }
        match vocabulary
            .section("/vars")
            .find(|entry| entry.name == owner)
            .and_then(|entry| entry.value["type"].as_str())
        {
            Some("vec3") => ["x", "y", "z"].map(|axis| member(axis, "float".to_owned())).to_vec(),
            Some("entity") => vocabulary
                .section("/peers")
                .map(|peer| member(&peer.name, plain(&peer.value)))
                .collect(),
            _ => Vec::new(),
        }
    }

    fn variables(&self, only_writable: bool) -> Vec<Offer> {
        let is_writable = |role: &Value| role != "input" && role != "param";
        let declared = self
            .review
            .vocabulary
            .section("/vars")
            .filter(|entry| !only_writable || is_writable(&entry.value["role"]));
        let detail = |value: &Value| {
            ["type", "role", "note"]
                .iter()
                .filter_map(|key| value[key].as_str())
                .collect::<Vec<_>>()
                .join(" · ")
        };
        let reachable = |variable: &&botchart::Variable| {
            variable.role == Role::Meter || variable.role == Role::Param || variable.published
        };
        let others = self
            .review
            .checked
            .variables
            .iter()
            .filter(reachable)
            .filter(|variable| variable.role == Role::Meter || variable.name.contains('.'));
        let others = others.map(|variable| (variable.name.clone(), variable.ty.to_string(), ""));
        declared.map(|entry| (entry.name.clone(), detail(&entry.value), "")).chain(others).collect()
    }

    fn declared(&self, section: &str, ending: &'static str) -> Vec<Offer> {
        let detail = |value: &Value| {
            value.as_str().map_or_else(
                || entries(value).map(|(key, _)| key.as_str()).collect::<Vec<_>>().join(", "),
                str::to_owned,
            )
        };
        self.review
            .vocabulary
            .section(section)
            .map(|entry| (entry.name.clone(), detail(&entry.value), ending))
            .collect()
    }

    fn calls(&self, section: &str) -> Vec<Offer> {
        let call = |entry: &super::vocabulary::Entry| {
            let args = texts(&entry.value["args"]).collect::<Vec<_>>().join(", ");
            let ending = if !args.is_empty() {
                "(|)"
            } else if section == "/game/conditions" {
                ""
            } else {
                "()"
            };
            (
                entry.name.clone(),
                format!("({args}) {}", entry.value["note"].as_str().unwrap_or_default()),
                ending,
            )
        };
        self.review.vocabulary.section(section).map(call).collect()
    }

    /// The values of the enum that `variable` has, or else of all.
    fn enum_values(&self, variable: &str) -> Vec<Offer> {
        let vocabulary = &self.review.vocabulary;
        let ty = vocabulary
            .section("/vars")
            .find(|entry| entry.name == variable)
            .map(|entry| &entry.value["type"]);
        let enums =
            vocabulary.section("/enums").filter(|entry| ty.is_none_or(|ty| *ty == entry.name));
        enums
            .flat_map(|entry| {
                texts(&entry.value).map(|value| (value.to_owned(), entry.name.clone(), ""))
            })
            .collect()
    }

    fn modules(&self) -> Vec<Offer> {
        let own = self
            .outline
            .states
            .iter()
            .filter(|state| get(self.document, &state.pointer).get("module").is_some());
        let names = own.map(|state| state.name.as_str()).chain(texts(&self.document["modules"]));
        names.map(|name| (name.to_owned(), "module".to_owned(), "")).collect()
    }

    fn names(&self, language: Language) -> Vec<Offer> {
        let source = self.outline.around(self.pointer).unwrap_or(0);
        let states = 1..self.outline.states.len();
        let path = |state: usize| {
            (self.lookup.shortest_path(source, state), self.outline.states[state].path.clone(), "")
        };
        match language {
            Language::State => {
                let base = self
                    .review
                    .vocabulary
                    .base
                    .as_ref()
                    .map(|base| Outline::new(base).states)
                    .unwrap_or_default();
                states
                    .map(path)
                    .chain(
                        base.into_iter()
                            .skip(1)
                            .map(|state| (state.path, "in the base".to_owned(), "")),
                    )
                    .collect()
            }
            Language::Event => {
                let can_finish = |state: &usize| {
                    self.outline.states[*state].is_sub_machine
                        || !self.outline.states[*state].children.is_empty()
                };
                let done = states
                    .filter(can_finish)
                    .map(path)
                    .map(|(path, ..)| (format!("done.state.{path}"), String::new(), ""));
                self.declared("/events", "").into_iter().chain(done).collect()
            }
            Language::Tree => self.declared("/trees", ""),
            Language::Type => TYPES
                .map(|ty| (ty.to_owned(), String::new(), ""))
                .into_iter()
                .chain(self.declared("/enums", ""))
                .collect(),
            Language::File => {
                let others = self.listing.iter().filter(|path| **path != self.review.path);
                others.map(|path| (relative(&self.review.path, path), String::new(), "")).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn functions(are_statements: bool) -> Vec<Offer> {
    let ending = |signature: &str| if signature.contains("(\"") { "('|')" } else { "(|)" };
    let wanted = FUNCTIONS.iter().filter(|function| function.is_statement() == are_statements);
    wanted
        .map(|function| {
            (
                function.name.to_owned(),
                format!("{} {}", function.signature(), function.summary),
                ending(&function.signature()),
            )
        })
        .collect()
}
