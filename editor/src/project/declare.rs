//! Finds the type for a variable that is used and not yet declared.

use super::Review;
use crate::document::Edit;
use crate::workspace::Snapshot;
use botchart::Problem;
use botchart::format::{Content, key_at};
use botchart::outline::{Section, get, key, parameter, texts};
use botchart::syntax::{Function, Operand, tokens};
use serde_json::{Value, json};

/// The variable `name`, with the type that leaves the fewest errors in all its uses. Of equals, that which its first use suggests.
pub(crate) fn variable(
    files: &Snapshot,
    review: &Review,
    document: &Value,
    (name, role): (&str, Option<&str>),
) -> (String, Edit) {
    let declaration = |ty: &str| {
        let variable =
            role.map_or(json!({ key::TYPE: ty }), |it| json!({ key::TYPE: ty, key::ROLE: it }));
        Edit::Set(Section::Variables.at(name), variable)
    };
    let errors = |ty: &String| {
        let mut tried = document.clone();
        declaration(ty).apply(&mut tried, &files.resolver(&review.path)).ok();
        let checked =
            botchart::resolve(&review.path.to_string_lossy(), &files.with(&review.path, tried));
        // The right type may let the checker go on to the next unknown name.
        checked.problems.iter().filter(|it| it.is_error() && it.code != "unknown-name").count()
    };
    let mut uses = review.own_problems().filter_map(|it| suggested(it, name, review, document));
    let usual = ["float", "bool", "vec3", "entity", "text"].map(str::to_owned);
    let mut types = Vec::from_iter(uses.next().into_iter().chain(usual));
    types.extend(Vec::from_iter(review.scope.types().filter(|ty| !types.contains(ty))));
    let ty = types.into_iter().min_by_key(errors).unwrap_or_default();
    let edit = declaration(&ty);
    (ty, edit)
}

/// The type that the call around a use of `name` asks for, or `bool` where it stands as a test.
fn suggested(problem: &Problem, name: &str, review: &Review, document: &Value) -> Option<String> {
    let (text, span) = (get(document, &problem.pointer).as_str()?, problem.span.clone()?);
    text.get(span.clone()).filter(|word| *word == name)?;
    let (before, after) = (text[..span.start].trim_end(), text[span.end..].trim_start());
    let is_argument = before.ends_with(['(', ',']) && after.starts_with([')', ',']);
    if let Some((call, index)) = call_around(before).filter(|_| is_argument) {
        let mut declared = review.scope.declarations().iter();
        if let Some(declared) = declared.find(|it| it.section.is_of_game() && it.name == call) {
            return Some(parameter(texts(&declared.value[key::ARGS]).nth(index)?).1.to_owned());
        }
        return match Function::named(call)?.parameters.get(index)?.1 {
            Operand::Vec3 => Some("vec3".to_owned()),
            Operand::Entity => Some("entity".to_owned()),
            _ => None,
        };
    }
    let is_guard = key_at(&problem.pointer).is_some_and(|it| it.0.content == Content::Guard);
    (stands_alone(before, after) && (is_guard || !before.is_empty())).then(|| "bool".to_owned())
}

/// Whether the word between these two texts has only brackets and logical operators beside it.
pub(super) fn stands_alone(before: &str, after: &str) -> bool {
    before.trim_end().chars().last().is_none_or(|sign| "!&|(".contains(sign))
        && after.trim_start().chars().next().is_none_or(|sign| "&|)?".contains(sign))
}

/// The name of the innermost call that is open at the end of `text`, and how many of its arguments are complete.
fn call_around(text: &str) -> Option<(&str, usize)> {
    let (mut open, mut last) = (Vec::new(), "");
    for word in tokens(text).into_iter().map(|token| &text[token.span]) {
        match (word, open.last_mut()) {
            ("(", _) => open.push((last, 0)),
            (",", Some((_, index))) => *index += 1,
            (")", _) => _ = open.pop(),
            _ => {}
        }
        last = word;
    }
    open.pop().filter(|it| botchart::syntax::is_name(it.0))
}
