//! `botchart diff`.

mod logic;
mod states;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use botchart::json::format_line;
use botchart::{Problem, Problems};
use serde_json::Value as Json;

use crate::console::{Status, plain, say};
use crate::read;

/// The keys of a file that hold declarations by name, each with the word for one of them.
const SECTIONS: [(&str, &str); 11] = [
    ("enums", "enum"),
    ("vars", "variable"),
    ("params", "param"),
    ("events", "event"),
    ("conditions", "condition"),
    ("curves", "curve"),
    ("tokens", "token"),
    ("rules", "rule"),
    ("peers", "peer"),
    ("trees", "tree"),
    ("game", "game"),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file as it was
    a: PathBuf,
    /// The file as it is
    b: PathBuf,
    /// Exit with 1 if the logic differs
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(args: &Args) -> Result<Status, Problems> {
    let (old, new) = (logic_of(&args.a)?, logic_of(&args.b)?);
    let mut changes = Vec::new();
    let apart: Vec<&str> =
        SECTIONS.iter().map(|(key, _)| *key).chain(["root", "replace", "add"]).collect();
    compare_members("machine", &old, &new, &apart, &mut changes);
    for (key, noun) in SECTIONS {
        compare_members(noun, &old[key], &new[key], &[], &mut changes);
    }
    states::compare(&old, &new, &mut changes);
    changes.iter().for_each(|change| say(plain(change)));
    Ok(if args.check && !changes.is_empty() { Status::Failed } else { Status::Fine })
}

fn logic_of(path: &Path) -> Result<Json, Problems> {
    let document = read::machine_document(path)?;
    if botchart::format::is_scenario(document.value()) {
        let mut problem = [Problem::error("wrong-type", "this is a scenario, not a machine")
            .remedy("give two machines")];
        document.locate(&mut problem);
        return Err(problem.into_iter().collect());
    }
    Ok(logic::of_file(document.into_value()))
}

/// Compares two objects key by key, but for the keys in `apart`.
fn compare_members(what: &str, old: &Json, new: &Json, apart: &[&str], changes: &mut Vec<String>) {
    let keys: BTreeSet<&String> =
        [old, new].into_iter().filter_map(Json::as_object).flat_map(|o| o.keys()).collect();
    for key in keys.into_iter().filter(|key| !apart.contains(&key.as_str())) {
        let what = format!("{what} {key}");
        match (old.get(key), new.get(key)) {
            (Some(old), Some(new)) if old == new => {}
            (Some(old), Some(new)) if old.is_object() && new.is_object() => {
                compare_members(&what, old, new, &[], changes);
            }
            (Some(old), Some(new)) => {
                changes.push(format!("~ {what}: {} -> {}", format_line(old), format_line(new)))
            }
            (Some(old), None) => changes.push(format!("- {what}: {}", format_line(old))),
            (None, new) => changes.extend(new.map(|new| format!("+ {what}: {}", format_line(new)))),
        }
    }
}
