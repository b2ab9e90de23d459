//! `botchart check`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use botchart::{Disk, Problem, Problems};
use serde_json::json;

use crate::console::{self, Status, count, say};
use crate::{read, walk};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files, or folders to search
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Exit with 1 if there are warnings
    #[arg(long)]
    strict: bool,
    /// Also print each problem as a line of JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Status {
    let mut problems = Problems::default();
    let files = walk::expand(&args.files, &mut problems);
    // A library's fault comes up with each machine that uses it.
    let mut seen = BTreeSet::new();
    for file in &files {
        let found = match walk::is_script(file) {
            true => read::script(file).err().unwrap_or_default(),
            false => botchart::check(&file.display().to_string(), &Disk).problems,
        };
        problems.extend(found.into_iter().filter(|problem| seen.insert(problem.to_string())));
    }
    let status = console::report(&problems);
    if args.json {
        problems.iter().for_each(|problem| say(as_json(problem)));
    } else {
        let errors = problems.iter().filter(|problem| problem.is_error()).count();
        let (errors, warnings) =
            (count(errors, "error"), count(problems.len() - errors, "warning"));
        say(format!("checked {}: {errors}, {warnings}", count(files.len(), "file")));
    }
    if args.strict && !problems.is_empty() { status.max(Status::Failed) } else { status }
}

fn as_json(problem: &Problem) -> serde_json::Value {
    let mut line = json!({
        "severity": if problem.is_error() { "error" } else { "warning" },
        "code": problem.code,
        "file": problem.file,
        "line": problem.line,
        "column": problem.column,
        "pointer": problem.pointer,
        "message": problem.message,
        "remedy": problem.remedy,
    });
    if !problem.script.is_empty() {
        line["script"] = problem.script.as_str().into();
    }
    line
}
