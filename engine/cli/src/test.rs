//! `botchart test`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use botchart::script::Options;
use botchart::{Disk, Machine, Problem, Problems};

use crate::cast::Cast;
use crate::console::{self, Status, count, plain, say};
use crate::coverage::Coverage;
use crate::{read, walk};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to search for NAME.jsonl and NAME.ANY.jsonl beside NAME.json; or one machine or script
    dir: PathBuf,
    #[command(flatten)]
    cast: Cast,
    /// Exit with 1 if a state or a transition is not covered
    #[arg(long)]
    strict: bool,
}

pub(crate) fn run(args: &Args) -> Result<Status, Problems> {
    let scripts = scripts_of(&args.dir)?;
    if scripts.is_empty() {
        let problem = Problem::error("no-files", "there is no script here")
            .remedy("name a folder that has NAME.jsonl beside NAME.json");
        return Err(problem.in_file(args.dir.display().to_string()).into());
    }
    let mut options = args.cast.options();
    options.coverage = true;
    let mut suite = Suite { options, machines: BTreeMap::new(), coverage: Coverage::default() };
    let statuses: Vec<Status> = scripts.iter().map(|script| suite.play(script)).collect();
    suite.add_untested(&args.dir)?;
    let is_covered = suite.coverage.print();
    let passed = statuses.iter().filter(|status| **status == Status::Fine).count();
    say(format!("{passed} of {} passed", count(scripts.len(), "script")));
    let least = if args.strict && !is_covered { Status::Failed } else { Status::Fine };
    Ok(statuses.into_iter().fold(least, Status::max))
}

struct Suite {
    options: Options,
    /// `None` for one that does not load.
    machines: BTreeMap<PathBuf, Option<Machine>>,
    coverage: Coverage,
}

impl Suite {
    fn play(&mut self, script: &Path) -> Status {
        let (status, problems) =
            self.try_play(script).unwrap_or_else(|problems| (Status::Unusable, problems));
        say(format!(
            "{} {}",
            if status == Status::Fine { "ok    " } else { "FAILED" },
            plain(script.display())
        ));
        console::report(&problems);
        status
    }

    fn try_play(&mut self, script: &Path) -> Result<(Status, Problems), Problems> {
        let machine = self.machine(machine_of(script)?)?;
        let report = read::script(script)?.play(&machine, &Disk, &self.options);
        self.coverage.cover(report.covered);
        // Once a bot has gone astray, the later lines fail for the same reason.
        let line = report
            .problems
            .iter()
            .find(|problem| problem.code == "expectation")
            .map(|problem| problem.line);
        let is_shown =
            |problem: &Problem| problem.code != "expectation" || Some(problem.line) == line;
        Ok((report.outcome.into(), report.problems.into_iter().filter(is_shown).collect()))
    }

    /// The errors of a machine come back only the first time.
    fn machine(&mut self, path: PathBuf) -> Result<Machine, Problems> {
        if let Some(known) = self.machines.get(&path) {
            return known.clone().ok_or_else(Problems::default);
        }
        let loaded = Machine::load(&path).inspect(|machine| self.coverage.want(machine));
        self.machines.insert(path, loaded.as_ref().ok().cloned());
        loaded
    }

    /// The parts of machines without a script count too.
    fn add_untested(&mut self, folder: &Path) -> Result<(), Problem> {
        let known: BTreeSet<_> = self.machines.keys().collect();
        for path in walk::machines_in(folder)?.iter().filter(|path| !known.contains(path)) {
            let name = path.display().to_string();
            let checked = botchart::check(&name, &Disk);
            if checked.problems.has_errors() {
                let warning =
                    Problem::warning("untested", "this file has no script, and does not load");
                console::report(&warning.remedy("run `botchart check` on it").in_file(name).into());
            } else if let Some(machine) = checked.machine {
                self.coverage.want(&machine);
            }
        }
        Ok(())
    }
}

fn scripts_of(path: &Path) -> Result<Vec<PathBuf>, Problem> {
    if !path.is_file() || walk::is_script(path) {
        return walk::files_in(path, "jsonl");
    }
    let beside = std::fs::read_dir(path.with_file_name(".")).into_iter().flatten().flatten();
    let scripts = beside
        .map(|entry| path.with_file_name(entry.file_name()))
        .filter(|script| walk::is_script(script));
    let own: BTreeSet<PathBuf> =
        scripts.filter(|script| machine_of(script).is_ok_and(|machine| machine == path)).collect();
    Ok(own.into_iter().collect())
}

/// `a.b.jsonl` is a script of `a.b.json` if there is one, and else of `a.json`.
fn machine_of(script: &Path) -> Result<PathBuf, Problem> {
    let shorten = |stem: &PathBuf| stem.extension().map(|_| stem.with_extension(""));
    let stems = std::iter::successors(Some(script.to_owned()), shorten);
    let names: Vec<PathBuf> = stems.map(|stem| stem.with_extension("json")).collect();
    names.into_iter().find(|path| path.is_file()).ok_or_else(|| {
        Problem::error("no-machine", "there is no machine for this script")
            .remedy("name it NAME.jsonl or NAME.ANY.jsonl, beside NAME.json")
            .in_file(script.display().to_string())
    })
}
