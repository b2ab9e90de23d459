//! Which of two machines is better: many seeds, each played from both sides.

mod bout;
mod plot;
mod results;
mod search;
mod tune;

use std::ops::Range;
use std::path::PathBuf;

use botchart::files::{Kind, Output};
use indicatif::ProgressBar;
use serde_json::json;

use crate::arguments::{Duel, Merge, Outputs, Sweep};
use crate::failure::Failure;
use crate::output;
use bout::{Bout, Contender, Venue};
use results::{Point, Results};
pub(crate) use tune::tune;

const MOST_SEEDS: u64 = 1_000_000;

pub(crate) fn run(duel: &Duel) -> Result<(), Failure> {
    let seeds = count(&duel.seeds)?;
    let venue = Venue::open(duel)?;
    let contenders = [Contender::new(&duel.first)?, Contender::new(&duel.second)?];
    let card = Card::new(&venue, &contenders, duel.sweep.as_ref())?;
    let sinks = Sinks::claim(&duel.outputs, &card.bouts[0].inputs(&venue.folders))?;
    venue.folders.hidden(card.bouts[0].files()).iter().for_each(output::complain);

    let progress = output::progress(seeds * card.bouts.len() as u64, "seeds");
    let results = card.play(&duel.seeds, &progress);
    progress.finish_and_clear();
    sinks.write(&results)
}

fn count(seeds: &Range<u64>) -> Result<u64, Failure> {
    Some(seeds.end - seeds.start).filter(|&count| count <= MOST_SEEDS).ok_or_else(|| {
        Failure::input(format_args!(
            "one run takes at most {MOST_SEEDS} seeds; `merge` adds runs up"
        ))
    })
}

/// A bout for each value of a sweep, or just one.
struct Card<'a> {
    bouts: Vec<Bout>,
    sweep: Option<&'a Sweep>,
}

impl<'a> Card<'a> {
    fn new(
        venue: &Venue,
        contenders: &[Contender],
        sweep: Option<&'a Sweep>,
    ) -> Result<Self, Failure> {
        let bouts = match sweep {
            Some(Sweep { param, values }) => values
                .iter()
                .map(|value| venue.bout(contenders, Some((param, value))))
                .collect::<Result<_, _>>()?,
            None => vec![venue.bout(contenders, None)?],
        };
        Ok(Self { bouts, sweep })
    }

    fn play(&self, seeds: &Range<u64>, progress: &ProgressBar) -> Results {
        let points = self.bouts.iter().enumerate().map(|(index, bout)| Point {
            value: self.sweep.map(|sweep| sweep.values[index].clone()),
            ..bout.play(seeds.clone(), progress)
        });
        let terms = self.bouts[0].terms(self.sweep.map(|sweep| sweep.param.clone()));
        Results::new(terms, points.collect())
    }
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
        // Printed first, so that a disk that has filled up meanwhile loses no hour of play.
        output::say(if self.prints_json {
            json!(results).to_string()
        } else {
            results.to_string()
        });
        self.save(results)
    }

    fn save(&self, results: &Results) -> Result<(), Failure> {
        if let Some(out) = &self.out {
            out.write(json!(results).to_string() + "\n")?;
        }
        if let Some(plot) = &self.plot {
            plot.write(plot::svg(results))?;
        }
        Ok(())
    }
}
