//! The `tune` command: from a wanted win rate to a variant, confirmed on seeds that the search did not see.

use std::ops::Range;
use std::path::{Path, PathBuf};

use botchart::files::{Kind, Output, normalize};
use botchart::{Machine, Problem, Role, Value};
use indicatif::ProgressBar;
use serde_json::{Map, Value as Json, json};

use super::bout::{Contender, Venue};
use super::results::{Results, percent};
use super::search::{Dial, Search, Tally};
use super::{Card, Sinks};
use crate::arguments::Tune;
use crate::failure::Failure;
use crate::output;

const MOST_PARAMS: usize = 16;
/// How often values may be put to fresh seeds. Each miss corrects the next try.
const TRIES: u64 = 3;
/// How far a param without `min` or `max` may go, in multiples of its default.
const UNBOUNDED: f64 = 4.0;

const VARIANT: Kind = Kind {
    name: "a variant that only sets params",
    matches: |text| {
        let keys = ["format", "name", "note", "base", "params"];
        serde_json::from_str::<Map<String, Json>>(text).is_ok_and(|file| {
            file.contains_key("base") && file.keys().all(|key| keys.contains(&key.as_str()))
        })
    },
};

pub(crate) fn tune(options: &Tune) -> Result<(), Failure> {
    let Tune { duel, win_rate: goal, .. } = options;
    let seeds = super::count(&duel.seeds)?;
    if duel.seeds.end.checked_add(TRIES * seeds).is_none() {
        return Err(Failure::input("no fresh seeds are left above --seeds to confirm a result on"));
    }
    let venue = Venue::open(duel)?;
    let originals = [Contender::new(&duel.first)?, Contender::new(&duel.second)?];
    let plain = Card::new(&venue, &originals, duel.sweep.as_ref())?.bouts.swap_remove(0);
    let dials = dials(&options.params, plain.first_machine(), &venue)?;
    let mut in_use = plain.inputs(&venue.folders);
    let others = in_use.iter().chain(&duel.outputs.out).chain(&duel.outputs.plot);
    let file = Output::claim(&options.output, VARIANT, others)?;
    in_use.push(options.output.clone());
    let sinks = Sinks::claim(&duel.outputs, &in_use)?;
    venue.folders.hidden(plain.files()).iter().for_each(output::complain);

    let progress = output::progress(Search::cost(dials.len(), seeds) + seeds, "seeds");
    let tuner = Tuner { options, venue, originals, dials, progress };
    let mut search = Search::run(&tuner.dials, *goal, &duel.seeds, |values, seeds| {
        Ok::<_, Failure>(tuner.play(values, &seeds)?.points[0].win_rate)
    })?;
    let finding = tuner.confirm(&mut search)?;
    let sweep = duel.sweep.as_ref().map(|sweep| {
        let card = Card::new(&tuner.venue, &tuner.contenders(&finding.values)?, Some(sweep))?;
        Ok::<_, Failure>(card.play(&finding.seeds, &tuner.progress))
    });
    let sweep = sweep.transpose()?;
    tuner.progress.finish_and_clear();

    let results = sweep.as_ref().unwrap_or(&finding.results);
    if sinks.prints_json {
        output::say(tuner.report(&finding, results));
    } else {
        output::say(format_args!("{results}\n\n{}", tuner.summary(&finding)));
    }
    sinks.save(results)?;
    let wanted = percent(*goal);
    match finding.verdict {
        Verdict::Reached => Ok(file.write(tuner.variant(&finding.values))?),
        Verdict::OutOfReach => Err(Failure::expectation(format_args!(
            "a win rate of {wanted} is out of reach of these params, so no variant was written; \
             widen their `min` and `max`, or name others"
        ))),
        Verdict::Unconfirmed => Err(Failure::expectation(format_args!(
            "a win rate of {wanted} was not confirmed in {TRIES} tries, so no variant was written; \
             it may be out of reach between two values that play very differently"
        ))),
    }
}

fn dials(names: &[String], machine: &Machine, venue: &Venue) -> Result<Vec<Dial>, Failure> {
    if names.len() > MOST_PARAMS {
        return Err(Failure::input(format_args!("--params takes at most {MOST_PARAMS} names")));
    }
    let params = || machine.variables().iter().filter(|variable| variable.role == Role::Param);
    let dial = |(index, name): (usize, &String)| {
        let refusal = |cause: &str| Failure::input(format_args!("cannot tune `{name}`: {cause}"));
        let param = params().find(|param| param.name == *name).ok_or_else(|| {
            let message = format!("the machine `{}` has no param `{name}`", machine.name());
            Problem::error("unknown-name", message).suggest(name, params().map(|it| &it.name))
        })?;
        if names[..index].contains(name) {
            return Err(refusal("it is named twice"));
        }
        if venue.sets(name) {
            return Err(refusal(
                "a spawn of the scenario sets it, which would hide the variant's value",
            ));
        }
        let (start, is_whole) = match param.default {
            Value::Float(number) => (decimal(number), false),
            Value::Int(number) => (number.into(), true),
            _ => return Err(refusal("only an int or a float can be tuned")),
        };
        let min = param.min.map_or((UNBOUNDED * start).min(0.0), decimal).min(start);
        let max = param.max.map_or((UNBOUNDED * start).max(0.0), decimal).max(start);
        let (min, max) = if is_whole { (min.ceil(), max.floor()) } else { (min, max) };
        if min < max && (max - min).is_finite() {
            Ok(Dial { start, min, max, is_whole })
        } else {
            Err(refusal("give it a `min` and a greater `max`"))
        }
    };
    names.iter().enumerate().map(dial).collect()
}

/// The number as its file has it: 0.3, and not 0.30000001.
fn decimal(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Reached,
    OutOfReach,
    Unconfirmed,
}

/// The best values, and how they did on fresh seeds.
struct Finding {
    verdict: Verdict,
    values: Vec<f64>,
    tries: u64,
    seeds: Range<u64>,
    results: Results,
}

struct Tuner<'a> {
    options: &'a Tune,
    venue: Venue,
    originals: [Contender; 2],
    dials: Vec<Dial>,
    progress: ProgressBar,
}

impl Tuner<'_> {
    fn confirm(&self, search: &mut Search) -> Result<Finding, Failure> {
        let mut seeds = self.options.duel.seeds.clone();
        let (count, mut tries) = (seeds.end - seeds.start, 0);
        loop {
            (seeds, tries) = (seeds.end..seeds.end + count, tries + 1);
            let distance = search.crossing();
            let values = search.values(distance);
            let results = self.play(&values, &seeds)?;
            let (rate, [low, high]) = (results.points[0].win_rate, results.points[0].interval);
            search.note(distance, Tally { rate, seeds: count as f64 });
            // A wide interval alone must not pass for a goal that the rate never came near.
            let miss = (rate - self.options.win_rate).abs();
            let is_near =
                miss <= 0.5 / (count as f64).sqrt() && (search.has_headway() || miss < 0.05);
            let is_inside = (low - 1e-9..=high + 1e-9).contains(&self.options.win_rate);
            let verdict = match (is_inside, search.reaches_goal()) {
                (true, reaches) if reaches || is_near => Verdict::Reached,
                (_, false) => Verdict::OutOfReach,
                (_, true) => Verdict::Unconfirmed,
            };
            if verdict != Verdict::Unconfirmed || tries == TRIES {
                return Ok(Finding { verdict, values, tries, seeds, results });
            }
            self.progress.inc_length(count);
        }
    }

    /// Plays the very text that would be written, so that a later `duel` of the file merges with the result.
    fn play(&self, values: &[f64], seeds: &Range<u64>) -> Result<Results, Failure> {
        Ok(Card::new(&self.venue, &self.contenders(values)?, None)?.play(seeds, &self.progress))
    }

    fn contenders(&self, values: &[f64]) -> Result<[Contender; 3], Failure> {
        let [first, second] = self.originals.clone();
        Ok([Contender::file(&self.options.output, Some(self.variant(values)))?, second, first])
    }

    fn params(&self, values: &[f64]) -> Map<String, Json> {
        let number = |value: f64| match value.fract() == 0.0 && value.abs() < 1e15 {
            true => json!(value as i64),
            false => json!(value),
        };
        self.options.params.iter().cloned().zip(values.iter().copied().map(number)).collect()
    }

    fn variant(&self, values: &[f64]) -> String {
        let Tune { duel, win_rate, output, .. } = self.options;
        let name =
            |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (share, rival, scenario) =
            (percent(*win_rate), name(&duel.second), name(&duel.scenario));
        botchart::format::to_text(&json!({
            "format": 1,
            "name": name(output),
            "note": format!("Tuned to win {share} against {rival} in {scenario}."),
            "base": self.base(),
            "params": self.params(values),
        }))
    }

    /// How the variant names the first machine. One that is only built in goes by its name.
    fn base(&self) -> String {
        let first = &self.originals[0].name;
        let on_disk = Some(PathBuf::from(first)).filter(|path| path.is_absolute());
        let Some(file) = on_disk.or_else(|| self.venue.folders.path_of(first)) else {
            return first.clone();
        };
        let (file, variant) = (normalize(&file), normalize(&self.options.output));
        let folder = variant.parent().unwrap_or(&variant);
        // From a linked folder, `..` leads to the parent of the link's target.
        let real = |folder: &Path| folder.canonicalize().ok();
        let real_file = file.parent().and_then(real).zip(file.file_name());
        let real_path = || {
            let (parent, name) = real_file?;
            pathdiff::diff_paths(parent.join(name), real(folder)?)
        };
        let path = file.strip_prefix(folder).ok().map(Path::to_owned).or_else(real_path);
        path.as_ref().unwrap_or(&file).display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
    }

    fn report(&self, finding: &Finding, results: &Results) -> Json {
        let point = &finding.results.points[0];
        json!({
            "verdict": finding.verdict,
            "goal": self.options.win_rate,
            "params": self.params(&finding.values),
            "win_rate": point.win_rate,
            "interval": point.interval,
            "fresh_seeds": [finding.seeds.start, finding.seeds.end],
            "tries": finding.tries,
            "duel": results,
        })
    }

    fn summary(&self, finding: &Finding) -> String {
        let Finding { verdict, values, tries, seeds, results } = finding;
        let changes = self.options.params.iter().zip(&self.dials).zip(values);
        let changes = changes.map(|((name, dial), value)| match *value == dial.start {
            true => format!("  {name} stays at {value}\n"),
            false => format!("  {name}: {} -> {value}\n", dial.start),
        });
        let point = &results.points[0];
        let [rate, low, high] = [point.win_rate, point.interval[0], point.interval[1]].map(percent);
        format!(
            "{} {}:\n{}On the fresh seeds {seeds:?}{} it wins {rate} (95%: {low} to {high}).",
            if *verdict == Verdict::Reached { "Tuned for" } else { "The nearest to" },
            percent(self.options.win_rate),
            changes.collect::<String>(),
            if *tries > 1 { format!(", at try {tries},") } else { String::new() },
        )
    }
}
