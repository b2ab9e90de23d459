//! Which of two machines is better: many seeds, each played from both sides.

mod bout;
mod plot;
mod results;

use std::ops::Range;
use std::path::PathBuf;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::Value;

use crate::arguments::{range, ticks};
use crate::failure::Failure;
use crate::output;
use crate::project::Project;
use bout::{Bout, Contender};
use results::{Point, Results, Terms};

const MOST_SEEDS: u64 = 1_000_000;

#[derive(Args)]
pub(crate) struct Duel {
    /// A machine or a variant: a file, or a name among the machines such as soldier.json
    first: PathBuf,
    /// Its opponent
    second: PathBuf,
    /// Where they fight; they take over its first two teams
    #[arg(long, default_value = "skirmish")]
    scenario: PathBuf,
    /// Look for machines here first
    #[arg(long, value_name = "DIR")]
    machines: Option<PathBuf>,
    /// Each seed is played twice, with the sides swapped; the last number is left out
    #[arg(long, value_name = "FROM..TO", default_value = "0..100", value_parser = range::<u64>)]
    seeds: Range<u64>,
    /// A match that has no winner by then goes to the higher score
    #[arg(long = "seconds", value_name = "S", default_value = "120", value_parser = ticks)]
    ticks: u64,
    /// Play all seeds for each of these values of a param of the first machine
    #[arg(long, value_name = "PARAM=A,B,...", value_parser = sweep)]
    sweep: Option<Sweep>,
    #[command(flatten)]
    outputs: Outputs,
}

#[derive(Args)]
pub(crate) struct Merge {
    /// Written by `duel --out`, for the same duel over different seeds
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

#[derive(Args)]
struct Outputs {
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Write the results as JSON, which `merge` reads
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Draw the results as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

#[derive(Clone)]
struct Sweep {
    param: String,
    values: Vec<Value>,
}

fn sweep(text: &str) -> Result<Sweep, String> {
    let (param, values) =
        text.split_once('=').ok_or("expected a param and its values, such as range=10,15,20")?;
    let value = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| text.trim().into());
    Ok(Sweep { param: param.trim().to_owned(), values: values.split(',').map(value).collect() })
}

pub(crate) fn run(duel: &Duel) -> Result<(), Failure> {
    let seeds = duel.seeds.end - duel.seeds.start;
    if seeds > MOST_SEEDS {
        return Err(Failure::input(format_args!(
            "one run takes at most {MOST_SEEDS} seeds; `merge` adds runs up"
        )));
    }
    let project = Project::new(&duel.scenario, duel.machines.as_deref())?;
    let contenders = [Contender::new(&duel.first)?, Contender::new(&duel.second)?];
    let settings: Vec<Option<(&str, &Value)>> = match &duel.sweep {
        Some(sweep) => {
            sweep.values.iter().map(|value| Some((sweep.param.as_str(), value))).collect()
        }
        None => vec![None],
    };
    let bouts =
        settings.iter().map(|&setting| Bout::new(&project, &contenders, setting, duel.ticks));
    let bouts = bouts.collect::<Result<Vec<_>, _>>()?;

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} seeds, {eta} left")
        .map_err(Failure::input)?;
    let progress = ProgressBar::new(seeds * bouts.len() as u64).with_style(style);
    let play = |(bout, setting): (&Bout, &Option<(&str, &Value)>)| {
        let seeds = duel
            .seeds
            .clone()
            .into_par_iter()
            .map(|seed| bout.play(seed))
            .inspect(|_| progress.inc(1));
        Point {
            value: setting.map(|(_, value)| value.clone()),
            ..seeds.reduce(Point::default, Point::join)
        }
    };
    let points = bouts.iter().zip(&settings).map(play).collect();
    progress.finish_and_clear();

    let terms = Terms {
        scenario: bouts[0].scenario_name().to_owned(),
        machines: contenders.map(|contender| contender.label),
        ticks: duel.ticks,
        sweep: duel.sweep.as_ref().map(|sweep| sweep.param.clone()),
        checksum: bouts[0].checksum(),
    };
    duel.outputs.write(&Results::new(terms, points))
}

pub(crate) fn merge(merge: &Merge) -> Result<(), Failure> {
    let mut total = Results::read(&merge.files[0])?;
    for file in &merge.files[1..] {
        total = total.merge(Results::read(file)?).map_err(|cause| Failure::file(file, cause))?;
    }
    merge.outputs.write(&total)
}

impl Outputs {
    fn write(&self, results: &Results) -> Result<(), Failure> {
        let json = serde_json::to_string(results).map_err(Failure::input)?;
        // Printed first, so that a file that cannot be written loses no hour of play.
        output::say(if self.json { json.clone() } else { results.to_string() });
        if let Some(file) = &self.out {
            botchart::files::save(file, &(json + "\n"))?;
        }
        if let Some(file) = &self.plot {
            botchart::files::save(file, &plot::svg(results))?;
        }
        Ok(())
    }
}
