//! `botchart cover`.

use std::path::{Path, PathBuf};

use botchart::prove::{self, Missed};
use botchart::{Happening, Machine, Problem, Problems, script};

use crate::console::{Status, count, plain, say};
use crate::explain;
use crate::search::{Meter, Search, claim_script};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The machine's file
    machine: PathBuf,
    /// The folder for the scripts, NAME.cover-1.jsonl and so on [default: the machine's, where `test` finds them]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
    /// Exit with 1 if a state or a transition is not reached
    #[arg(long)]
    strict: bool,
}

pub(crate) fn run(args: &Args) -> Result<Status, Problems> {
    let machine = Machine::load(&args.machine)?;
    let stem = args.machine.file_stem().unwrap_or_default().to_string_lossy();
    let folder = args.out.as_deref().or(args.machine.parent()).unwrap_or(Path::new(""));
    let path = |number: usize| folder.join(format!("{stem}.cover-{number}.jsonl"));
    claim_script(&path(1), &machine)?;
    let mut meter = Meter::new(&stem);
    let coverage = prove::cover(&machine, &args.search.options(), |share| meter.show(share));
    drop(meter);
    // Those of an earlier run that had more would test the machine as it was then.
    let stale: Vec<PathBuf> =
        (coverage.scripts.len() + 1..).map(path).take_while(|it| it.exists()).collect();
    let paths = (1..=coverage.scripts.len()).map(path).chain(stale.iter().cloned());
    let outputs = paths.map(|path| claim_script(&path, &machine)).collect::<Result<Vec<_>, _>>()?;
    for (output, script) in outputs.iter().zip(&coverage.scripts) {
        output.write(script.to_string())?;
        say(format!("wrote {}", plain(output.path().display())));
        let problems = script.play(&machine, &[], &script::Options::default()).problems;
        for broken in problems.iter().filter(|it| it.code == "rule") {
            say(plain(format!("  it fails {}", broken.message)));
        }
    }
    for path in stale {
        let refusal = |cause| {
            Problem::error("io", format!("cannot remove this earlier script: {cause}"))
                .remedy("remove it by hand")
        };
        std::fs::remove_file(&path)
            .map_err(|cause| refusal(cause).in_file(path.display().to_string()))?;
        say(format!("removed {}", plain(path.display())));
    }
    let mut all = coverage.reached;
    for Missed { what, is_impossible, .. } in &coverage.missed {
        let (kind, label) = match *what {
            Happening::Fired(id) => (
                1,
                machine
                    .find_transition(id)
                    .map(|it| format!("transition {}", explain::label(&machine, it))),
            ),
            Happening::Entered(id) => {
                (0, machine.find(id).map(|state| format!("state {}", state.path)))
            }
            _ => continue,
        };
        all[kind] += 1;
        say(plain(format!(
            "{}: {}",
            if *is_impossible { "unreachable" } else { "not reached" },
            label.unwrap_or_default()
        )));
    }
    let ([states, transitions], scripts) =
        (coverage.reached, count(coverage.scripts.len(), "script"));
    say(format!(
        "covered {states} of {} and {transitions} of {} with {scripts}",
        count(all[0], "state"),
        count(all[1], "transition")
    ));
    Ok(if args.strict && !coverage.missed.is_empty() { Status::Failed } else { Status::Fine })
}
