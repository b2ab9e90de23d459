//! `botchart run`.

use std::path::PathBuf;

use botchart::record::Recorder;
use botchart::script::{Call, Moment, Stage};
use botchart::{Disk, Machine, Problems};
use serde_json::{Map, Value as Json, json};

use crate::cast::Cast;
use crate::console::{self, Status, plain, say};
use crate::{explain, read};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The machine's file
    machine: PathBuf,
    /// The script, in JSON Lines
    #[arg(long, value_name = "FILE")]
    script: PathBuf,
    #[command(flatten)]
    cast: Cast,
    /// Print the first bot's tick, states and variables as JSON after each line
    #[arg(long)]
    json: bool,
    /// Say which transitions fired, why the others did not, and how each choice went
    #[arg(long)]
    explain: bool,
    /// Record the bots as a game would, for `botchart replay`
    #[arg(long, value_name = "OUT")]
    record: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<Status, Problems> {
    let (machine, script) = match (Machine::load(&args.machine), read::script(&args.script)) {
        (Ok(machine), Ok(script)) => (machine, script),
        (machine, script) => {
            return Err(machine.err().into_iter().chain(script.err()).flatten().collect());
        }
    };
    let mut options = args.cast.options();
    options.trace = args.explain;
    options.recorder = args.record.as_ref().map(Recorder::to_file).transpose()?;
    let mut explained = Vec::new();
    let report = script.play_with(&machine, &Disk, &options, |moment, stage| {
        match (moment, stage.trace()) {
            (Moment::Tick { is_last }, Some(trace)) if is_last || explain::is_eventful(trace) => {
                if args.json {
                    explained.push(explain::as_json(trace))
                } else {
                    explain::print(trace)
                }
            }
            (Moment::Line { .. }, _) if args.json => {
                say(as_json(stage, args.explain.then(|| std::mem::take(&mut explained))));
            }
            (Moment::Line { number }, _) => say(plain(summary(number, stage))),
            _ => {}
        }
    });
    console::report(&report.problems);
    options.recorder.as_ref().map(Recorder::flush).transpose()?;
    Ok(report.outcome.into())
}

fn texts(calls: &[Call]) -> Vec<String> {
    calls.iter().map(Call::to_string).collect()
}

fn summary(number: u32, stage: &Stage) -> String {
    const SHOWN: usize = 8;
    let mut text = format!("line {number}, tick {}: {}", stage.ticks(), stage.active().join(", "));
    for (verb, calls) in [("did", stage.actions()), ("running", &stage.tasks())] {
        if !calls.is_empty() {
            text += &format!("; {verb} {}", texts(&calls[..calls.len().min(SHOWN)]).join(", "));
        }
        if calls.len() > SHOWN {
            text += ", ...";
        }
    }
    text
}

fn as_json(stage: &Stage, explained: Option<Vec<Json>>) -> Json {
    let vars: Map<_, _> =
        stage.variables().into_iter().map(|(name, value)| (name.into(), value.to_json())).collect();
    let mut line = json!({ "tick": stage.ticks(), "active": stage.active(), "vars": vars });
    if !stage.machine().actions().is_empty() {
        line["actions"] = texts(stage.actions()).into();
    }
    if !stage.machine().tasks().is_empty() {
        line["tasks"] = texts(&stage.tasks()).into();
    }
    if let Some(explained) = explained {
        line["explain"] = explained.into();
    }
    line
}
