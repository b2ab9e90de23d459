//! `botchart import` and `botchart export`.

use std::fs;
use std::path::{Path, PathBuf};

use botchart::{Machine, Problem, Problems, files, import, json};

use crate::console::{self, Status, plain, say};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file to convert
    file: PathBuf,
    /// Where to write the result, in place of standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub(crate) fn import(args: &Args) -> Result<Status, Problems> {
    let imported = import::import(&args.file.display().to_string(), &files::read(&args.file)?)?;
    console::report(&imported.warnings);
    write(args, &json::format(&imported.machine))
}

pub(crate) fn export(args: &Args) -> Result<Status, Problems> {
    write(args, &import::to_scxml(&Machine::load(&args.file)?)?)
}

fn write(args: &Args, text: &str) -> Result<Status, Problems> {
    let Some(output) = &args.output else { return Ok(console::print(text)) };
    if is_same_file(output, &args.file) {
        let problem =
            Problem::error("overwrite", "the result would replace the file that it is made from");
        return Err(problem
            .remedy("give `-o` another name")
            .in_file(output.display().to_string())
            .into());
    }
    files::save(output, text)?;
    say(format!("wrote {}", plain(output.display())));
    Ok(Status::Fine)
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b)
}
