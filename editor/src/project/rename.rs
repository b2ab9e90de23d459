//! Renames a declaration in every file.

use super::aliases;
use super::index::{Documents, Project};
use super::link::{Place, Use, is_argument, parts};
use crate::document::pointer;
use crate::error::{Error, Result};
use crate::workspace::{Neighbours, Snapshot, file_name};
use botchart::ReferenceKind;
use botchart::format::{Content, Shape, is_machine_file, key_at};
use botchart::outline::{
    NameKind, Pointer, Section, TextAt, all_texts, child, get, items, matches_event, names,
    parameter, split, texts,
};
use botchart::syntax::is_name;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// What a change to several files comes to.
#[derive(Default)]
pub(crate) struct Rewritten {
    pub documents: Documents,
    /// The files and folders that may still have an old name.
    pub unsearched: BTreeSet<PathBuf>,
    /// What else the designer must know.
    pub remarks: Vec<String>,
}

impl From<Documents> for Rewritten {
    fn from(documents: Documents) -> Self {
        Self { documents, ..Self::default() }
    }
}

/// Renames anything that a file declares, and a field, an enum's value or a tree's argument.
pub(crate) fn declaration(
    files: Snapshot,
    neighbours: &Neighbours,
    file: &Path,
    at: &str,
    name: &str,
) -> Result<Rewritten> {
    let project = Project::new(files, neighbours);
    let place = (file.to_owned(), at.into());
    let (container, declaring) = (split(at).0, Use::declaring(&place));
    let written = project.text(&declaring);
    let old = if is_argument(at) { parameter(&written).0.to_owned() } else { written };
    if project.document(file).pointer(at).is_none() || old == name {
        return Ok(Rewritten::default());
    }
    if name.is_empty() || !(is_free_text(at) || name.split('.').all(is_name)) {
        return Err(Error::BadName(name.to_owned()));
    }
    let taken = Error::NameTaken(name.to_owned());
    if is_taken(&project, &place, name) {
        return Err(taken);
    }
    let mut changes = changes(&project, &place, name);
    let files: BTreeSet<PathBuf> = changes.iter().map(|(at, _)| at.file.clone()).collect();
    let files: Vec<&PathBuf> = files.iter().collect();
    changes.extend(allowances(&project, &files, &old).map(|at| (at, name.to_owned())));
    let mut rewritten = Rewritten::from(project.rewrite(changes)?);
    let mut changed = project.files.clone();
    changed.0.extend(rewritten.documents.clone());
    let after = Project::new(changed, neighbours);
    let renamed =
        (file.to_owned(), if declaring.is_key { child(container, name) } else { at.into() });
    // In a file with errors, a name may be given so that it takes over the uses of one that is unknown.
    let is_sound = project.using(file).all(|bot| !bot.checked.problems.has_errors());
    // An argument hides whatever else has its name.
    let argument_uses =
        |project: &Project| project.links().filter(|it| it.kind == ReferenceKind::Argument).count();
    if count_uses(&after, &renamed, is_sound) > count_uses(&project, &place, is_sound)
        || is_sound && argument_uses(&after) > argument_uses(&project)
    {
        return Err(taken);
    }
    if container == Section::Events.pointer() {
        follow_wildcards(&project, &place, name, &mut rewritten);
    }
    if let Some(error) = project.new_error(&rewritten.documents) {
        return Err(error);
    }
    rewritten.unsearched = after.unsearched(&old, &files);
    Ok(rewritten)
}

fn is_free_text(pointer: &str) -> bool {
    matches!(Section::of(pointer), Some(Section::Events | Section::Trees | Section::Rules))
        || Section::of(split(pointer).0) == Some(Section::Enums)
}

fn is_taken(project: &Project, (file, at): &Place, name: &str) -> bool {
    let (document, container) = (project.document(file), split(at).0);
    let is_variable = project.using(file).any(|bot| {
        bot.checked.variables.iter().any(|it| it.name == name && bot.place(&it.origin).0 == *file)
    });
    let mut values = Section::OF_FILE.into_iter().filter(|it| it.is_value());
    let is_declared = values.any(|section| document.pointer(&section.at(name)).is_some());
    Section::of(at).is_some_and(Section::is_value) && (is_variable || is_declared)
        || items(get(document, container)).iter().any(|value| value == name)
        || is_argument(at) && texts(get(document, container)).any(|it| parameter(it).0 == name)
}

/// How often machines declare something, and perhaps use it. It grows when a new name meets another file's.
fn count_uses(project: &Project, place: &Place, with_uses: bool) -> usize {
    let uses = project.uses_of(&aliases::in_bots(project, place)).into_iter();
    let is_declaration = |at: &Use| {
        at.span.is_none()
            && key_at(&at.pointer).is_none_or(|(key, _)| key.names != Some(Content::Variable))
    };
    uses.filter(|at| {
        is_machine_file(project.document(&at.file)) && (with_uses || is_declaration(at))
    })
    .count()
}

/// Each place that must say something else once the declaration at `place` is called `name`.
pub(super) fn changes(project: &Project, place: &Place, name: &str) -> Vec<(Use, String)> {
    let uses = project.uses(&place.0, &place.1).into_iter();
    if is_argument(&place.1) {
        // Its declaration is among them twice: whole, and as the name before the type.
        return uses
            .filter(|at| at.is_key || at.span.is_some())
            .map(|at| (at, name.to_owned()))
            .collect();
    } else if is_free_text(&place.1) {
        return uses.map(|at| (at, name.to_owned())).collect();
    }
    let old = split(&place.1).1;
    let [(old_module, _), (module, last)] =
        [&old, name].map(|name| name.rsplit_once('.').unwrap_or(("", name)));
    if old_module == module {
        let last_part = |at: Use| match at.span {
            Some(_) => at,
            None => Use { span: parts(&project.text(&at)).last().map(|(_, span)| span), ..at },
        };
        return uses.map(|at| (last_part(at), last.to_owned())).collect();
    }
    // It now means another module's variable, so the one that it meant keeps its name.
    let whole = |at: Use| {
        let Some(end) = at.span.as_ref().map(|span| span.end) else { return Some(at) };
        let start = project.text(&at).get(..end)?.strip_suffix(&old)?.len();
        Some(Use { span: Some(start..end), ..at })
    };
    let own = uses.filter(|at| at.file == place.0 && (at.span.is_some() || at.pointer == place.1));
    own.filter_map(whole).map(|at| (at, name.to_owned())).collect()
}

/// Where `unused:NAME` silences the warning about a declaration of these files.
fn allowances(project: &Project, files: &[&PathBuf], name: &str) -> impl Iterator<Item = Use> {
    let mut found = Vec::new();
    for file in files {
        for TextAt { pointer, key, text, .. } in all_texts(project.document(file)) {
            let own = names(key.content, text)
                .into_iter()
                .filter(|it| it.kind == NameKind::Unused && it.read(text) == name);
            found.extend(own.map(|it| Use::in_text(file, &pointer, it.span)));
        }
    }
    found.into_iter()
}

/// A transition that took an event by a wildcard, such as `hit.*`, goes on taking it.
fn follow_wildcards(project: &Project, event: &Place, new: &str, rewritten: &mut Rewritten) {
    let old = split(&event.1).1;
    let declared = aliases::in_project(project, event);
    let bots = project.bots.iter().filter(|bot| declared.iter().any(|it| bot.uses(&it.0)));
    for file in bots.flat_map(|bot| bot.files()).collect::<BTreeSet<_>>() {
        let document = project.document(file);
        let events = all_texts(document).into_iter().filter(|it| it.key.content == Content::Event);
        let whole = |at: Pointer| match key_at(&at) {
            Some((_, Shape::OneOrMore)) => at,
            _ => split(&at).0.into(),
        };
        let lists: BTreeSet<Pointer> = events.map(|it| whole(it.pointer)).collect();
        for at in lists {
            let patterns = || texts(get(document, &at));
            let wildcard = |name: &str| patterns().find(|pattern| matches_event(pattern, name));
            match (wildcard(&old), wildcard(new)) {
                _ if patterns().any(|pattern| pattern == old) => {}
                (Some(_), None) => {
                    let changed =
                        rewritten.documents.entry(file.clone()).or_insert_with(|| document.clone());
                    pointer::set(changed, &at, patterns().chain([new]).collect()).ok();
                }
                (None, Some(pattern)) => rewritten
                    .remarks
                    .push(format!("`{pattern}` in {} now takes it.", file_name(file))),
                _ => {}
            }
        }
    }
    rewritten.remarks.dedup();
}
