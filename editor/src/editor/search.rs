//! What the pickers offer: commands, templates, states, search results and uses.

use super::Tabs;
use super::tabs::Editing;
use crate::commands::Command;
use crate::commands::Picker;
use crate::commands::{Action, FileAction};
use crate::document::Pointer;
use crate::document::pointer::{child, entries, get, split};
use crate::document::{DECLARATIONS, Outline, Subject};
use crate::project::{Project, templates};
use serde_json::{Value, json};

/// A picker of these states. `pick` gets a state's pointer.
pub(super) fn states(
    title: &str,
    outline: &Outline,
    states: Vec<usize>,
    pick: impl Fn(&Pointer) -> Action,
) -> Picker {
    let choice = |state: usize| {
        let state = &outline.states[state];
        (
            if state.path.is_empty() { "the root".to_owned() } else { state.name.clone() },
            state.path.clone(),
            pick(&state.pointer),
        )
    };
    Picker::list(title, states.into_iter().map(choice).collect())
}

/// Where a pointer is, in a designer's words.
fn place(outline: &Outline, pointer: &str) -> String {
    match Subject::around(outline, pointer) {
        (Subject::Declaration(section), at) => format!("{} {}", &section[1..], split(at).1),
        _ => outline
            .around(pointer)
            .map(|state| outline.states[state].path.clone())
            .unwrap_or_default(),
    }
}

pub(super) fn palette(ctx: &egui::Context) -> Picker {
    let keys = |command: Command| {
        command.shortcut().map(|shortcut| ctx.format_shortcut(&shortcut)).unwrap_or_default()
    };
    Picker::list(
        "Command",
        Command::ALL
            .iter()
            .map(|command| (command.label().to_owned(), keys(*command), (*command).into()))
            .collect(),
    )
}

/// States, declarations, files, and every text of the present chart.
pub(super) fn search(tabs: &mut Tabs) -> Picker {
    let mut choices = Vec::new();
    let mut texts = Vec::new();
    if let Ok(open) = tabs.editing() {
        let (document, outline) = (open.document, &open.tab.view.outline);
        choices.extend(outline.states.iter().skip(1).map(|state| {
            (state.name.clone(), state.path.clone(), Action::Reveal(state.pointer.clone()))
        }));
        for section in DECLARATIONS {
            choices.extend(entries(get(document, section)).map(|(name, _)| {
                (name.clone(), section[1..].to_owned(), Action::Reveal(child(section, name)))
            }));
        }
        let mut found = Vec::new();
        for part in ["/root", "/replace", "/conditions", "/trees", "/layout/notes"] {
            collect_texts(get(document, part), part.into(), &mut found);
        }
        texts.extend(
            found
                .into_iter()
                .map(|(pointer, text)| (text, place(outline, &pointer), Action::Reveal(pointer))),
        );
    }
    let folder = tabs.workspace.folder.clone().unwrap_or_default();
    let file = |path: &std::path::PathBuf| {
        (
            path.strip_prefix(&folder).unwrap_or(path).display().to_string(),
            "file".to_owned(),
            Action::Open(path.clone()),
        )
    };
    choices.extend(tabs.workspace.listing.files.iter().map(file).chain(texts));
    Picker::list("Search", choices)
}

pub(super) fn uses(open: &Editing, pointer: &str) -> Picker {
    let name = get(open.document, pointer)["name"]
        .as_str()
        .filter(|_| open.tab.view.outline.at(pointer).is_some())
        .map_or_else(|| split(pointer).1, str::to_owned);
    let path = open.file.path.clone();
    let project = Project::new(open.workspace.snapshot(), &open.workspace.neighbours(&path));
    let mut uses = project.uses(&path, pointer);
    uses.retain(|found| found.file != path || found.pointer != pointer);
    uses.dedup_by(|a, b| a.file == b.file && a.pointer == b.pointer);
    let mut choices = Vec::new();
    for group in uses.chunk_by(|a, b| a.file == b.file) {
        let document = project.document(&group[0].file);
        let outline = Outline::new(document);
        choices.extend(group.iter().map(|found| {
            let (text, file, pointer) =
                (found.text(document), found.file.clone(), found.pointer.clone());
            (
                text,
                format!(
                    "{} {}",
                    file.file_name().unwrap_or_default().display(),
                    place(&outline, &pointer)
                ),
                Action::RevealIn(file, pointer),
            )
        }));
    }
    Picker::list(&format!("Uses of {name}: {}", choices.len()), choices)
}

pub(super) fn templates(tabs: &Tabs) -> Picker {
    let base = tabs
        .file()
        .map(|file| crate::workspace::relative(&tabs.home().join("new.json"), &file.path));
    let variant =
        base.map(|base| ("Variant", "changes a part of the open machine", json!({ "base": base })));
    let choice = |(label, detail, template): (&str, &str, Value)| {
        let prompt = Picker::prompt("Name of the new file", "", move |name| {
            FileAction::Create { name, template: template.clone() }.into()
        });
        (label.to_owned(), detail.to_owned(), Action::Pick(prompt))
    };
    Picker::list("New", templates::all().into_iter().chain(variant).map(choice).collect())
}

fn collect_texts(value: &Value, pointer: Pointer, found: &mut Vec<(Pointer, String)>) {
    match value {
        Value::String(text) => found.push((pointer, text.clone())),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, item)| collect_texts(item, child(&pointer, index), found)),
        _ => {
            let members = entries(value)
                .filter(|(key, _)| !["name", "uid", "kind", "to", "color"].contains(&key.as_str()));
            members.for_each(|(key, member)| collect_texts(member, child(&pointer, key), found));
        }
    }
}
