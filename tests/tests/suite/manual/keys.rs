//! The tables of `docs/keys.md` are the engine's own.

use botchart::format::{Content, Key, Record, Shape};
use botchart::syntax::{FUNCTIONS, Function, Operand};

use crate::in_repository;

const MARK: &str = "<!-- table ";

/// The page, with a fresh table under each mark.
fn refreshed(page: &str) -> String {
    let mut parts = page.split(MARK);
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let (name, rest) = part.split_once(" -->\n").unwrap();
        let rest = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|'));
        text += &format!("{MARK}{name} -->\n{}{}", table(name), rest.collect::<String>());
    }
    text
}

fn table(name: &str) -> String {
    let functions = |statements: bool| {
        FUNCTIONS.iter().filter(move |it| it.is_statement() == statements).map(function_row)
    };
    let (head, rows): (_, String) = match name {
        "functions" => ("| Function | Gives | Means |\n|---|---|---|", functions(false).collect()),
        "statements" => ("| Statement | Does |\n|---|---|", functions(true).collect()),
        _ => {
            let record = Record::ALL.iter().find(|record| format!("{record:?}") == name);
            let keys = record.expect(name).keys();
            ("| Key | Takes | Means |\n|---|---|---|", keys.iter().map(key_row).collect())
        }
    };
    format!("{head}\n{rows}")
}

fn key_row(key: &Key) -> String {
    let word = key.default_word.map(|word| format!("`{word}`"));
    let remark = match word.or(key.default_number.map(|number| number.to_string())) {
        Some(default) => format!("; default {default}"),
        None if key.is_required => "; required".to_owned(),
        None => String::new(),
    };
    format!("| `{}` | {}{remark} | {} |\n", key.name, takes(key.shape, key.content), key.help)
}

fn takes(shape: Shape, content: Content) -> String {
    let words = |words: &[&str]| format!("`{}`", words.join("`, `"));
    match shape {
        Shape::Flag => "bool".to_owned(),
        Shape::Number => "number".to_owned(),
        Shape::Formula => "formula".to_owned(),
        Shape::Any => "JSON".to_owned(),
        Shape::Text => text(content).to_owned(),
        Shape::OneOrMore => format!("{0}, or \\[{0}\\]", text(content)),
        Shape::Choice(choices) => words(choices),
        Shape::Quantity(choices) => format!("{}, number", words(choices)),
        Shape::List(item) => format!("\\[{}\\]", takes(*item, content)),
        Shape::Map(item) => format!("{{{}}}", takes(*item, content)),
        Shape::Record(record) => link(record),
        Shape::Step => link(Record::Node),
    }
}

fn text(content: Content) -> &'static str {
    match content {
        Content::Guard => "guard",
        Content::Statements => "statement",
        Content::Task | Content::List => "call",
        Content::State => "path",
        Content::Event => "event",
        Content::Type => "type",
        Content::File => "file",
        _ => "text",
    }
}

/// A link to the heading above a record's table.
fn link(record: Record) -> String {
    let page = page();
    let (above, _) = page
        .split_once(&format!("{MARK}{record:?} "))
        .unwrap_or_else(|| panic!("docs/keys.md needs a heading and `{MARK}{record:?} -->`"));
    let heading = above.lines().rev().find_map(|line| line.strip_prefix("## ")).unwrap();
    let (_article, noun) = heading.trim_end_matches(" of the game").split_once(' ').unwrap();
    format!("[{noun}](#{})", super::anchor(heading))
}

fn function_row(function: &Function) -> String {
    let gives = match function.result {
        None => String::new(),
        Some(Operand::FloatOrVec3) => " float or vec3 |".to_owned(),
        Some(operand) => format!(" {operand:?} |").to_lowercase(),
    };
    format!("| `{}` |{gives} {} |\n", function.signature(), function.summary)
}

fn page() -> String {
    std::fs::read_to_string(in_repository("docs/keys.md")).unwrap()
}

#[test]
fn the_tables_of_keys_and_functions_are_the_engines() {
    let page = page();
    let fresh = refreshed(&page);
    let records = Record::ALL.iter().map(|record| format!("{record:?}"));
    for name in records.chain(["functions", "statements"].map(String::from)) {
        assert!(page.contains(&format!("{MARK}{name} ")), "docs/keys.md has no table of {name}");
    }
    if std::env::var_os("BOTCHART_BLESS").is_some() {
        std::fs::write(in_repository("docs/keys.md"), fresh).unwrap();
    } else {
        assert!(page == fresh, "docs/keys.md is stale: run this test with BOTCHART_BLESS=1");
    }
}
