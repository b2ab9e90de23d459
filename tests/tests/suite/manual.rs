//! The manual's machines load.

use std::collections::BTreeMap;

use botchart::json::Document;

use crate::in_repository;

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
    let pages =
        std::fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut loaded = 0;
    for page in pages
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
        .chain([in_repository("README.md")])
    {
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
