//! The edits that mend a problem.

use crate::document::{Edit, Subject};
use botchart::Problem;
use botchart::outline::{Lookup, Outline, Pointer, Section, child, get, key, split, word};
use botchart::syntax::is_name;
use serde_json::{Value, json};

/// Each fix with its label. `document` is the file that has the problem.
pub(crate) fn fixes(
    problem: &Problem,
    document: &Value,
    lookup: &Lookup,
) -> Vec<(String, Vec<Edit>)> {
    let at = Pointer::from(&problem.pointer);
    let text = get(document, &at).as_str().unwrap_or_default();
    let span = problem.span.clone().unwrap_or(0..text.len());
    let mut fixes = Vec::new();
    match (&problem.fix, text.get(span.clone())) {
        (Some(fix), Some(_))
            if problem.code != "unknown-key"
                && (problem.span.is_some() || get(document, &at).is_string()) =>
        {
            let mended = format!("{}{fix}{}", &text[..span.start], &text[span.end..]);
            fixes.push((format!("Change to {fix}"), Edit::Set(at.clone(), mended.into())));
        }
        (Some(fix), _) => fixes.push((
            format!("Change to {fix}"),
            Edit::RenameKey { key: at.clone(), name: fix.clone() },
        )),
        (None, _) if problem.code == "unknown-key" => {
            fixes.push(("Remove it".to_owned(), Edit::Remove(at.clone())))
        }
        _ => {}
    }
    let word = text.get(span.clone()).unwrap_or_default();
    if problem.code == "unknown-event" && !word.is_empty() {
        fixes.push((
            format!("Declare the event {word}"),
            Edit::Set(Section::Events.at(word), json!({})),
        ));
    }
    if problem.code == "unknown-name"
        && is_name(word)
        && !text[..span.start].ends_with(['.', '"', '\''])
        && !text[span.end..].starts_with('(')
    {
        let variable = guess_variable(&text[..span.start], &text[span.end..]);
        let label = format!(
            "Declare {word} as {}",
            [&variable[key::TYPE], &variable[key::ROLE]].map(crate::document::plain).join(" ")
        );
        let could_be_condition =
            variable[key::TYPE] == "bool" && variable[key::ROLE] == word::INPUT;
        fixes.push((label, Edit::Set(Section::Variables.at(word), variable)));
        if could_be_condition {
            fixes.push((
                format!("Make {word} a condition"),
                Edit::Set(Section::Conditions.at(word), "false".into()),
            ));
        }
    }
    if problem.code == "unhandled-failure" {
        fixes.extend(start_over(&at, document, lookup));
    }
    if !problem.is_error() {
        let (owner, code) = allowance(problem, &lookup.outline);
        fixes.push((
            "Silence".to_owned(),
            Edit::Insert(child(owner, key::ALLOW), usize::MAX, code.into()),
        ));
    }
    // A new condition has yet to be given its meaning.
    let follow_up = |edit: &Edit| match edit {
        Edit::Set(new, _) if split(new).0 == Section::Conditions.pointer() && *new != at => {
            Some(Edit::Select(new.clone()))
        }
        _ => None,
    };
    fixes
        .into_iter()
        .map(|(label, edit)| {
            (label, [Some(edit.clone()), follow_up(&edit)].into_iter().flatten().collect())
        })
        .collect()
}

/// A transition from the state around `at` to the one that its parent starts in, for when its work ends.
fn start_over(at: &str, document: &Value, lookup: &Lookup) -> Option<(String, Edit)> {
    let outline = &lookup.outline;
    let state = outline.around(at)?;
    let target =
        lookup.shortest_path(state, lookup.initial_child(document, outline.states[state].parent?)?);
    let list = child(&outline.states[state].pointer, key::TRANSITIONS);
    Some((
        format!("Go to {target} when it ends"),
        Edit::Insert(list, usize::MAX, json!({ "result": "any", "to": target })),
    ))
}

/// A declaration that suits the way in which a name is used.
fn guess_variable(before: &str, after: &str) -> Value {
    let (before, after) = (before.trim_end(), after.trim_start());
    let is_assigned = before.is_empty()
        && ["=", "+=", "-="].iter().any(|sign| after.starts_with(sign))
        && !after.starts_with("==");
    let stands_alone = before.chars().last().is_none_or(|sign| "!&|(".contains(sign))
        && after.chars().next().is_none_or(|sign| "&|)?".contains(sign));
    let is_bool = stands_alone || after.ends_with("true") || after.ends_with("false");
    json!({ "type": if is_bool { "bool" } else { "float" }, "role": if is_assigned { "output" } else { "input" } })
}

/// The innermost thing around a warning that can have an `allow`, and what to put there.
fn allowance<'a>(problem: &'a Problem, outline: &'a Outline) -> (&'a str, String) {
    let code = problem.code.to_owned();
    match Subject::around(outline, &problem.pointer) {
        (Subject::Transition | Subject::Declaration(Section::Variables), at) => (at, code),
        (_, at)
            if code == "unused"
                && outline
                    .around(at)
                    .is_none_or(|state| outline.states[state].pointer.is_empty()) =>
        {
            ("", format!("unused:{}", split(at).1))
        }
        _ => (
            outline.around(&problem.pointer).map_or("", |state| &outline.states[state].pointer),
            code,
        ),
    }
}
