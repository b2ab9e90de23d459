//! `botchart fmt`.

use std::path::{Path, PathBuf};

use botchart::{Problem, Problems, files};

use crate::console::{self, Status, plain, say};
use crate::{read, walk};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files, or folders to search
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing, and exit with 1 if a file would change
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(args: &Args) -> Status {
    let (mut problems, mut untidy) = (Problems::default(), Problems::default());
    for path in walk::expand(&args.files, &mut problems) {
        match tidied(&path) {
            Err(found) => problems.extend(found),
            Ok(None) => {}
            Ok(Some(_)) if args.check => untidy.push(
                Problem::error("unformatted", "the file is not formatted")
                    .remedy("run `botchart fmt` on it")
                    .in_file(path.display().to_string()),
            ),
            Ok(Some(text)) => match files::save(&path, &text) {
                Ok(()) => say(format!("formatted {}", plain(path.display()))),
                Err(problem) => problems.push(problem),
            },
        }
    }
    console::report(&untidy).min(Status::Failed).max(console::report(&problems))
}

/// The file's canonical text, unless it has that already. A script has none, and is only read.
fn tidied(path: &Path) -> Result<Option<String>, Problems> {
    if walk::is_script(path) {
        return read::script(path).map(|_| None);
    }
    let text = botchart::format::to_text(read::machine_document(path)?.value());
    Ok((!files::holds(path, &text)).then_some(text))
}
