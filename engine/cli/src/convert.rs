//! `botchart import` and `botchart export`.

use std::path::{Path, PathBuf};

use botchart::files::{Kind, Output};
use botchart::{Machine, Problem, Problems, import};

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
    let output = claim(args, Kind::MACHINE, [args.file.as_path()])?;
    let imported = import::import(&args.file.display().to_string(), &import::read(&args.file)?)?;
    console::report(&imported.warnings);
    write(output, &botchart::format::to_text(&imported.machine))
}

pub(crate) fn export(args: &Args) -> Result<Status, Problems> {
    let machine = Machine::load(&args.file)?;
    let output = claim(args, Kind::SCXML, machine.files().map(|(name, _)| Path::new(name)))?;
    write(output, &import::to_scxml(&machine)?)
}

fn claim<'a>(
    args: &Args,
    kind: Kind,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<Option<Output>, Problem> {
    args.output.as_ref().map(|path| Output::claim(path, kind, inputs)).transpose()
}

fn write(output: Option<Output>, text: &str) -> Result<Status, Problems> {
    let Some(output) = output else { return Ok(console::print(text)) };
    output.write(text)?;
    say(format!("wrote {}", plain(output.path().display())));
    Ok(Status::Fine)
}
