//! The `botchart` command.

mod cast;
mod check;
mod console;
mod convert;
mod cover;
mod coverage;
mod diff;
mod explain;
mod fmt;
mod new;
mod prove;
mod read;
mod replay;
mod run;
mod search;
mod test;
mod walk;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use console::print;

/// Statecharts for game bots: check, format, run, test and convert machines.
#[derive(Parser)]
#[command(name = "botchart", version, arg_required_else_help = false)]
#[command(after_help = "Exit status: 0 fine, 1 a failed expectation, 2 input that cannot be used.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make a starter bot, with a script and a scenario
    New(new::Args),
    /// Report every error and likely mistake in machines, variants and libraries
    Check(check::Args),
    /// Rewrite files in the form that the editor saves
    Fmt(fmt::Args),
    /// Play a script on a machine
    Run(run::Args),
    /// Play every script in a folder, and report what none of them covered
    Test(test::Args),
    /// Play a recording with no game: explain a bot, try edited machines, or write a script
    Replay(replay::Args),
    /// Prove each rule of a machine, or find a script that breaks it
    Prove(prove::Args),
    /// Write scripts that reach every state and transition, and name those that none can
    Cover(cover::Args),
    /// List what changed in the logic between two machine files
    Diff(diff::Args),
    /// Turn SCXML or XState JSON into a machine
    Import(convert::Args),
    /// Turn a machine into SCXML
    Export(convert::Args),
    /// Print the JSON Schema of machine files, for text editors
    Schema,
    /// Print a script that completes this command in a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let done = match Cli::parse().command {
        Command::New(args) => new::run(&args),
        Command::Check(args) => Ok(check::run(&args)),
        Command::Fmt(args) => Ok(fmt::run(&args)),
        Command::Run(args) => run::run(&args),
        Command::Test(args) => test::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Prove(args) => prove::run(&args),
        Command::Cover(args) => cover::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Import(args) => convert::import(&args),
        Command::Export(args) => convert::export(&args),
        Command::Schema => Ok(print(&botchart::format::to_text(&botchart::schema()))),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "botchart", &mut script);
            Ok(print(&String::from_utf8_lossy(&script)))
        }
    };
    ExitCode::from(done.unwrap_or_else(|problems| console::report(&problems)) as u8)
}
