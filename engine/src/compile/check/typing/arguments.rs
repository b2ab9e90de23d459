//! Binds the arguments of a named tree. Each stands for its expression, which is worked out wherever the tree reads it.

use std::borrow::Cow;

use super::expression::{Context, Typed, Typer};
use crate::base::digest::mix_text;
use crate::compile::check::ReferenceKind;
use crate::compile::check::resolve::Parameter;
use crate::document::model::{self, Formula};
use crate::document::syntax::ast::Word;
use crate::document::syntax::tokens;
use crate::{Origin, Problem};

/// A longer text is kept as its digest, since arguments that are handed on can double it each time.
const LONGEST_TEXT: usize = 200;

pub(super) struct Argument {
    pub name: String,
    origin: Origin,
    /// `None` if it has an error.
    value: Option<Typed>,
    text: String,
}

/// The arguments that the `subtree` node at the context's place gives. A library's tree has no caller, and gets defaults.
pub(super) fn bind(
    typer: &mut Typer,
    cx: Context,
    caller: Option<&model::Node>,
    parameters: &[Parameter],
) -> Vec<Argument> {
    let (tree, with) =
        (caller.and_then(|it| it.tree.as_deref()).unwrap_or_default(), cx.origin.join("with"));
    let names = || parameters.iter().map(|it| it.name);
    for name in caller.iter().flat_map(|it| it.with.keys()) {
        if typer.report.spend(&with, 1 + parameters.len() / 16).is_some()
            && names().all(|known| known != name)
        {
            let problem = Problem::error(
                "unknown-name",
                format!("the tree `{tree}` has no argument `{name}`"),
            )
            .remedy("declare it in the tree's `args`, or remove it");
            typer.report.add(&with.join(name), problem.suggest(name, names()));
        }
    }
    let bound = |Parameter { name, ty, origin }: &Parameter| {
        let (id, text) = match caller.map(|it| it.with.get(*name)) {
            None => {
                (ty.as_ref().map(|ty| typer.code.exprs.constant(ty.default_value())), String::new())
            }
            Some(None) => {
                let message = format!("the tree `{tree}` needs the argument `{name}`");
                let remedy = format!("add `\"with\": {{ \"{name}\": ... }}`");
                (
                    typer.report.fail(&cx.origin.join("tree"), "arguments", message, &remedy),
                    String::new(),
                )
            }
            Some(Some(Formula(text))) => {
                let at = with.join(name);
                typer.report.uses.add(ReferenceKind::Argument, &at, None, origin);
                let id = ty.as_ref().and_then(|ty| typer.formula(cx.at(&at), text, ty));
                (id, expand(text, cx.arguments).into_owned())
            }
        };
        let text = if text.len() > LONGEST_TEXT { mix_text(0, &text).to_string() } else { text };
        let value = id.zip(ty.clone()).map(|(id, ty)| Typed { id, ty });
        Argument { name: name.to_string(), origin: origin.clone(), value, text }
    };
    parameters.iter().map(bound).collect()
}

impl Argument {
    pub(super) fn read(&self, typer: &mut Typer, cx: Context, word: &Word) -> Option<Typed> {
        typer.report.uses.add(
            ReferenceKind::Argument,
            cx.origin,
            Some(word.span.clone()),
            &self.origin,
        );
        self.value.clone()
    }
}

/// `code` with each argument's expression in its place, by which a reload knows whether what a node does was edited.
pub(super) fn expand<'t>(code: &'t str, arguments: &[Argument]) -> Cow<'t, str> {
    if arguments.is_empty() {
        return code.into();
    }
    let words: Vec<_> = tokens(code).into_iter().map(|token| &code[token.span]).collect();
    let expanded = words.iter().enumerate().map(|(index, &word)| {
        let is_value = words[..index].last() != Some(&".") && words.get(index + 1) != Some(&"(");
        arguments.iter().find(|it| is_value && it.name == word).map_or(word, |it| &it.text)
    });
    expanded.collect::<Vec<_>>().join(" ").into()
}
