//! The manual's machines load, and its links lead somewhere.

mod keys;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use botchart::json::Document;

use crate::in_repository;

fn pages() -> Vec<PathBuf> {
    let files =
        std::fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = files.filter(|file| file.extension().is_some_and(|extension| extension == "md"));
    pages.chain([in_repository("README.md")]).collect()
}

/// A page without its blocks of code.
fn prose(page: &Path) -> String {
    std::fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// What follows the `#` in a link to a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

/// Each block of JSON on a page, under the file name after its fence or else under its line.
fn examples(page: &str) -> BTreeMap<String, String> {
    let (mut examples, mut lines) = (BTreeMap::new(), page.lines().zip(1..));
    while let Some((fence, number)) =
        lines.find(|(line, _)| *line == "```json" || line.starts_with("```json "))
    {
        let name =
            fence.split_once(' ').map_or(format!("line {number}"), |(_, name)| name.to_owned());
        let text: Vec<&str> =
            lines.by_ref().map(|(line, _)| line).take_while(|line| *line != "```").collect();
        examples.insert(name, text.join("\n"));
    }
    examples
}

#[test]
fn the_machines_in_the_manual_load_without_a_warning() {
    let mut loaded = 0;
    for page in pages() {
        let examples = examples(&std::fs::read_to_string(&page).unwrap_or_default());
        // Other blocks show a part of a machine, or another kind of file.
        for (name, text) in
            examples.iter().filter(|(_, text)| text.contains("\"format\"") && text.starts_with('{'))
        {
            let document = Document::parse(name, text)
                .unwrap_or_else(|problems| panic!("{}: {problems}", page.display()));
            if botchart::format::is_machine_file(document.value()) {
                let shipped =
                    |file: &str| botchart::files::read(in_repository("machines").join(file));
                let read =
                    |file: &str| examples.get(file).cloned().map_or_else(|| shipped(file), Ok);
                let problems = botchart::check(name, &read).problems;
                let may_warn = page.ends_with("checks.md");
                assert!(
                    problems.is_empty() || may_warn && !problems.has_errors(),
                    "{}: {problems}",
                    page.display()
                );
                loaded += 1;
            }
        }
    }
    assert!(loaded >= 15, "only {loaded} examples were found");
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = prose(&page);
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_wanted = |line: &str| {
                line.starts_with('#') && anchor(line.trim_start_matches('#').trim()) == wanted
            };
            if !(target.exists() && (wanted.is_empty() || prose(&target).lines().any(is_wanted))) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_index_lists_every_page() {
    let index = prose(&in_repository("docs/README.md"));
    for page in pages() {
        let name = page.file_name().unwrap().to_string_lossy();
        assert!(name == "README.md" || index.contains(&format!("({name})")), "it lacks {name}");
    }
}
