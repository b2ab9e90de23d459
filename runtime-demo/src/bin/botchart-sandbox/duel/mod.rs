//! Which of two machines is better: many seeds, each played from both sides.

mod bout;
mod plot;
mod results;

use std::path::PathBuf;

use botchart::files::{Kind, Output};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::Value;

use crate::arguments::{Duel, Merge, Outputs};
use crate::failure::Failure;
use crate::{home, output};
use bout::{Bout, Contender};
use results::{Point, Results, Terms};

const MOST_SEEDS: u64 = 1_000_000;

pub(crate) fn run(duel: &Duel) -> Result<(), Failure> {
    let seeds = duel.seeds.end - duel.seeds.start;
    if seeds > MOST_SEEDS {
        return Err(Failure::input(format_args!(
            "one run takes at most {MOST_SEEDS} seeds; `merge` adds runs up"
        )));
    }
    let folders = home::folders(&duel.scenario, duel.machines.as_deref())?;
    let contenders = [Contender::new(&duel.first)?, Contender::new(&duel.second)?];
    let settings: Vec<Option<(&str, &Value)>> = match &duel.sweep {
        Some(sweep) => {
            sweep.values.iter().map(|value| Some((sweep.param.as_str(), value))).collect()
        }
        None => vec![None],
    };
    let bouts =
        settings.iter().map(|&setting| Bout::new(&folders, &contenders, setting, duel.ticks));
    let bouts = bouts.collect::<Result<Vec<_>, _>>()?;
    let sinks = Sinks::claim(&duel.outputs, &bouts[0].inputs(&folders))?;
    folders.hidden(bouts[0].files()).iter().for_each(output::complain);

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
    sinks.write(&Results::new(terms, points))
}

pub(crate) fn merge(merge: &Merge) -> Result<(), Failure> {
    let sinks = Sinks::claim(&merge.outputs, &merge.files)?;
    let mut total = Results::read(&merge.files[0])?;
    for file in &merge.files[1..] {
        total = total.merge(Results::read(file)?).map_err(|cause| Failure::file(file, cause))?;
    }
    sinks.write(&total)
}

/// Where the results go.
struct Sinks {
    prints_json: bool,
    out: Option<Output>,
    plot: Option<Output>,
}

impl Sinks {
    fn claim(Outputs { json, out, plot }: &Outputs, inputs: &[PathBuf]) -> Result<Self, Failure> {
        let claim = |path: &Option<PathBuf>, kind, other: &Option<PathBuf>| {
            path.as_ref()
                .map(|path| Output::claim(path, kind, inputs.iter().chain(other)))
                .transpose()
        };
        let (out, plot) = (claim(out, results::FILE_KIND, plot)?, claim(plot, Kind::SVG, out)?);
        Ok(Self { prints_json: *json, out, plot })
    }

    fn write(&self, results: &Results) -> Result<(), Failure> {
        let json = serde_json::to_string(results).map_err(Failure::input)?;
        // Printed first, so that a disk that has filled up meanwhile loses no hour of play.
        output::say(if self.prints_json { json.clone() } else { results.to_string() });
        if let Some(out) = &self.out {
            out.write(json + "\n")?;
        }
        if let Some(plot) = &self.plot {
            plot.write(plot::svg(results))?;
        }
        Ok(())
    }
}
