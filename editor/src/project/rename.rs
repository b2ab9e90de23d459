//! Renames a declaration, or follows moved states, in every file.

use super::uses::{Project, Use, path_of};
use crate::document::paths::{escape, unescape};
use crate::document::pointer::{self, get, items, split};
use crate::document::{Edit, Outline};
use botchart::syntax::is_name;
use botchart::{Checked, Reference, ReferenceKind, StateRole};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// The new contents of the files that change.
pub(crate) type Documents = BTreeMap<PathBuf, Value>;

/// For each state whose path changed, by its old pointer: the old path and the new.
type Moved = HashMap<String, (String, String)>;

/// Renames a variable, meter, condition, event, field, enum, enum's value, tree or function of the game.
pub(crate) fn declaration(
    project: &Project,
    file: &Path,
    at: &str,
    name: &str,
) -> Result<Documents, String> {
    let (container, _) = split(at);
    let document = project.files.document(file).unwrap_or_default();
    let is_free_text =
        ["/events", "/trees"].contains(&container) || container.starts_with("/enums/");
    if name.is_empty() || !(is_free_text || name.split('.').all(is_name)) {
        return Err(format!(
            "`{name}` cannot be used in expressions. Use letters, digits and `_`, and no keyword."
        ));
    }
    let shares_names = |section: &str| {
        ["/vars", "/conditions", "/game/conditions"].contains(&section)
            || section.ends_with("/meters")
    };
    let is_variable = project
        .using(file)
        .flat_map(|checked| &checked.variables)
        .any(|variable| variable.name == name && path_of(&variable.origin) == file);
    let is_declared = ["/vars", "/conditions", "/game/conditions"]
        .iter()
        .any(|section| get(&document, section).get(name).is_some());
    if (shares_names(container) && (is_variable || is_declared))
        || items(get(&document, container)).iter().any(|value| value == name)
    {
        return Err(format!("There is already something called `{name}`."));
    }
    let last = if is_free_text { name } else { name.rsplit('.').next().unwrap_or(name) };
    let is_list_item = get(&document, container).is_array();
    let uses =
        project.uses(file, at).into_iter().filter(|place| place.span.is_some() || !is_list_item);
    let changes = uses.map(|place| {
        let key = split(&place.pointer).1;
        let text = match key.rsplit_once('.') {
            _ if place.span.is_none() && place.file == file && place.pointer == at => {
                name.to_owned()
            }
            Some((module, _)) if place.span.is_none() && !is_free_text => {
                format!("{module}.{last}")
            }
            _ => last.to_owned(),
        };
        (place, text)
    });
    rewrite(project, changes.collect())
}

/// What other files must say once these states have moved, and what any file must once a sub-machine has a new name.
/// The states themselves are still where they were.
pub(crate) fn follow_states(
    project: &Project,
    file: &Path,
    moved: &Moved,
) -> Result<Documents, String> {
    let outline = Outline::new(&project.files.document(file).unwrap_or_default());
    let name_of = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
    let renamed: HashMap<&String, (String, String)> = moved
        .iter()
        .map(|(at, (old, new))| (at, (name_of(old), name_of(new))))
        .filter(|(_, (old, new))| old != new)
        .collect();
    let modules: Vec<&(String, String)> = renamed
        .iter()
        .filter(|(at, _)| outline.at(at).is_some_and(|state| outline.states[state].is_sub_machine))
        .map(|(_, names)| names)
        .collect();
    let mut documents = Documents::new();
    let mut changes = HashMap::new();
    for checked in project.using(file) {
        for reference in &checked.references {
            let place = Use::new(&reference.place, reference.span.clone());
            let document = documents
                .entry(place.file.clone())
                .or_insert_with(|| project.files.document(&place.file).unwrap_or_default());
            let key = split(&place.pointer).1;
            let text = if place.span.is_some() {
                get(document, &place.pointer).as_str().unwrap_or_default()
            } else {
                &key
            };
            let span = place.span.clone().unwrap_or(0..text.len());
            let Some(written) = text.get(span.clone()) else { continue };
            match reference.kind {
                ReferenceKind::State if place.file != file => {
                    let written = unescape(written, quote_before(text, span.start));
                    changes.extend(
                        new_path(checked, reference, file, moved, &written)
                            .map(|path| (place, path)),
                    );
                }
                ReferenceKind::Module if path_of(&reference.definition) == file => {
                    changes.extend(
                        renamed
                            .get(&reference.definition.pointer)
                            .map(|(_, new)| (place, new.clone())),
                    );
                }
                ReferenceKind::Variable => changes.extend(
                    modules.iter().find_map(|(old, new)| with_module(&place, text, old, new)),
                ),
                _ => {}
            }
        }
    }
    rewrite(project, changes.into_iter().collect())
}

/// The change that gives `old.variable` its module's new name.
fn with_module(place: &Use, text: &str, old: &str, new: &str) -> Option<(Use, String)> {
    let Some(span) = &place.span else {
        return Some((
            place.clone(),
            format!("{new}.{}", text.strip_prefix(old)?.strip_prefix('.')?),
        ));
    };
    let before = text[..span.start].strip_suffix('.')?.strip_suffix(old)?;
    let span = Some(before.len()..before.len() + old.len());
    (!before.ends_with(|last: char| last.is_alphanumeric() || last == '_'))
        .then(|| (Use { span, ..place.clone() }, new.to_owned()))
}

/// A written path that ends in, or goes through, a moved state of `file`, as it must be now.
fn new_path(
    checked: &Checked,
    reference: &Reference,
    file: &Path,
    moved: &Moved,
    written: &str,
) -> Option<String> {
    let states = checked.machine.as_ref().map_or(&[][..], |machine| machine.states());
    let target = states
        .iter()
        .find(|state| state.role == StateRole::Drawn && state.origin == reference.definition);
    let above = std::iter::successors(target, |state| Some(&states[state.parent?.index()]))
        .filter(|state| state.role == StateRole::Drawn)
        .skip(1);
    let mut lineage =
        std::iter::once(&reference.definition).chain(above.map(|state| &state.origin)).enumerate();
    let (below, (old, new)) = lineage.find_map(|(below, origin)| {
        Some((below, moved.get(&origin.pointer).filter(|_| path_of(origin) == file)?))
    })?;

    let parts: Vec<&str> = written.split('/').collect();
    let (covered, rest) =
        parts.split_at(parts.len().checked_sub(below).filter(|covered| *covered > 0)?);
    let new: Vec<&str> = new.split('/').collect();
    let (head, middle) = match covered.len().checked_sub(old.split('/').count()) {
        Some(head) => (&covered[..head], &new[..]),
        None => (&[][..], &new[new.len().saturating_sub(covered.len())..]),
    };
    Some([head, middle, rest].concat().join("/")).filter(|path| path != written)
}

fn quote_before(text: &str, start: usize) -> Option<char> {
    text[..start].chars().last().filter(|last| matches!(last, '"' | '\''))
}

/// Writes new texts in these places.
fn rewrite(project: &Project, mut changes: Vec<(Use, String)>) -> Result<Documents, String> {
    // Texts change from their ends, and keys last and from the inside, so that no place moves before its turn.
    changes.sort_by_key(|(place, _)| {
        std::cmp::Reverse((place.span.as_ref().map(|span| span.start), place.pointer.len()))
    });
    let mut documents = Documents::new();
    for (place, new) in changes {
        let document = documents
            .entry(place.file.clone())
            .or_insert_with(|| project.files.document(&place.file).unwrap_or_default());
        let edit = match (place.span, get(document, &place.pointer).as_str()) {
            (Some(span), Some(text)) if text.get(span.clone()).is_some() => {
                let new = escape(&new, quote_before(text, span.start));
                Edit::Set(
                    place.pointer,
                    format!("{}{new}{}", &text[..span.start], &text[span.end..]).into(),
                )
            }
            (Some(_), _) => continue,
            (None, _) => {
                // A tree's place on the canvas goes by its name.
                pointer::rename_key(document, &format!("/layout{}", place.pointer), &new).ok();
                Edit::RenameKey(place.pointer, new)
            }
        };
        edit.apply(document).map_err(|cause| {
            format!("{}: {cause}", place.file.file_name().unwrap_or_default().display())
        })?;
    }
    Ok(documents)
}
