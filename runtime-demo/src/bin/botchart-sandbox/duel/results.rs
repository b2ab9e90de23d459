//! What came of a duel: the stored form, its statistics and its table.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use botchart::json::Document;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::failure::Failure;

const FORMAT: u32 = 1;
const KIND: &str = "duel";

#[derive(Serialize, Deserialize)]
pub(super) struct Results {
    format: u32,
    kind: String,
    pub(super) terms: Terms,
    /// One for each value of the swept param, or just one.
    pub(super) points: Vec<Point>,
}

/// What two runs have to share to be added up.
#[derive(Serialize, Deserialize)]
pub(super) struct Terms {
    pub(super) scenario: String,
    pub(super) machines: [String; 2],
    pub(super) ticks: u64,
    pub(super) sweep: Option<String>,
    pub(super) checksum: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Point {
    pub(super) value: Option<Value>,
    /// Of the first machine, with a draw as half a win.
    pub(super) win_rate: f64,
    /// At 95% confidence.
    pub(super) interval: [f64; 2],
    pub(super) time: [Time; 2],
    /// How the first machine did as the first team, and as the second.
    pub(super) seeds: BTreeMap<u64, [Ending; 2]>,
    /// By the rule's name and whose it is.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) broken: BTreeMap<String, Broken>,
}

/// With how many seeds a rule was broken, and where it first was with the lowest of them.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Broken {
    pub(super) seeds: u64,
    pub(super) seed: u64,
    /// Whether the first machine had the second team.
    pub(super) swapped: bool,
    pub(super) tick: u64,
    pub(super) character: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ending {
    Won,
    Drawn,
    Lost,
}

/// Where one machine's bots spent their ticks.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Time {
    pub(super) bot_ticks: u64,
    pub(super) states: BTreeMap<String, u64>,
}

impl Point {
    pub(super) fn join(mut self, mut other: Self) -> Self {
        self.seeds.append(&mut other.seeds);
        for (rule, more) in other.broken {
            let known = self.broken.entry(rule).or_insert(Broken { seeds: 0, ..more });
            let first = if more.seed < known.seed { more } else { *known };
            *known = Broken { seeds: known.seeds.saturating_add(more.seeds), ..first };
        }
        for (time, more) in self.time.iter_mut().zip(other.time) {
            time.bot_ticks = time.bot_ticks.saturating_add(more.bot_ticks);
            for (path, ticks) in more.states {
                let total = time.states.entry(path).or_default();
                *total = total.saturating_add(ticks);
            }
        }
        self
    }

    /// Each state of either machine, with the share of each one's time; `None` where a machine lacks it.
    pub(super) fn shares(&self) -> Vec<(&str, [Option<f64>; 2])> {
        let paths: BTreeSet<_> = self.time.iter().flat_map(|time| time.states.keys()).collect();
        let share =
            |time: &Time, path| Some(*time.states.get(path)? as f64 / time.bot_ticks.max(1) as f64);
        paths
            .into_iter()
            .map(|path| (path.as_str(), self.time.each_ref().map(|time| share(time, path))))
            .collect()
    }

    fn count(&self, ending: Ending) -> usize {
        self.seeds.values().flatten().filter(|&&other| other == ending).count()
    }

    pub(super) fn rated(mut self) -> Self {
        let seeds = self.seeds.len().max(1) as f64;
        self.win_rate = (self.count(Ending::Won) as f64 + self.count(Ending::Drawn) as f64 / 2.0)
            / (2.0 * seeds);
        // A seed's two matches are not independent, so it counts as one trial.
        self.interval = wilson(self.win_rate, seeds);
        self
    }
}

/// Wilson's score interval, at 95%.
pub(super) fn wilson(rate: f64, trials: f64) -> [f64; 2] {
    let spread = 1.96 * 1.96 / trials;
    let margin = (spread * rate * (1.0 - rate) + spread * spread / 4.0).sqrt();
    [-margin, margin]
        .map(|margin| ((rate + spread / 2.0 + margin) / (1.0 + spread)).clamp(0.0, 1.0))
}

/// What `--out` may replace.
pub(super) const FILE_KIND: botchart::files::Kind = botchart::files::Kind {
    name: "the results of a duel",
    matches: |text| serde_json::from_str::<Results>(text).is_ok_and(|results| results.kind == KIND),
};

impl Results {
    pub(super) fn new(terms: Terms, points: Vec<Point>) -> Self {
        let points = points.into_iter().map(Point::rated).collect();
        Self { format: FORMAT, kind: KIND.to_owned(), terms, points }
    }

    pub(super) fn read(path: &Path) -> Result<Self, Failure> {
        let value = Document::parse(&path.display().to_string(), &botchart::files::read(path)?)?
            .into_value();
        if value["kind"] != KIND || value["format"] != FORMAT {
            return Err(Failure::file(
                path,
                format_args!("not what `duel --out` writes, in format {FORMAT}"),
            ));
        }
        let Self { terms, points, .. } =
            serde_json::from_value(value).map_err(|error| Failure::file(path, error))?;
        if points.is_empty() || points.iter().any(|point| point.seeds.is_empty()) {
            return Err(Failure::file(path, "it holds no matches"));
        }
        Ok(Self::new(terms, points))
    }

    pub(super) fn merge(self, other: Self) -> Result<Self, String> {
        let (ours, theirs) = (&self.terms, &other.terms);
        let values = |results: &Self| {
            results.points.iter().map(|point| point.value.clone()).collect::<Vec<_>>()
        };
        let mismatches = [
            (ours.machines != theirs.machines, "other machines, or the same in the other order"),
            (
                ours.checksum != theirs.checksum,
                "other contents in its scenario or machines, or another sandbox",
            ),
            (ours.ticks != theirs.ticks, "another --seconds"),
            (ours.sweep != theirs.sweep || values(&self) != values(&other), "another --sweep"),
        ];
        if let Some((_, what)) = mismatches.iter().find(|(differs, _)| *differs) {
            return Err(format!("this is a different duel: it was run with {what}"));
        }
        let join = |(ours, theirs): (Point, Point)| match theirs
            .seeds
            .keys()
            .find(|seed| ours.seeds.contains_key(seed))
        {
            Some(seed) => {
                Err(format!("seed {seed} is in an earlier file too, and would count twice"))
            }
            None => Ok(ours.join(theirs)),
        };
        Ok(Self::new(
            self.terms,
            self.points.into_iter().zip(other.points).map(join).collect::<Result<_, _>>()?,
        ))
    }

    pub(super) fn title(&self) -> String {
        let Terms { machines: [first, second], scenario, .. } = &self.terms;
        format!(
            "{first} against {second} in {scenario}, {} seeds from both sides",
            self.points[0].seeds.len()
        )
    }

    /// What tells a point from the others.
    pub(super) fn label(&self, point: &Point) -> Option<String> {
        Some(format!("{} = {}", self.terms.sweep.as_ref()?, point.value.as_ref()?))
    }

    /// The point whose states are shown.
    pub(super) fn best(&self) -> &Point {
        self.points.iter().fold(&self.points[0], |best, point| {
            if point.win_rate > best.win_rate { point } else { best }
        })
    }

    pub(super) fn time_heading(&self) -> String {
        "Share of time".to_owned()
            + &self.label(self.best()).map(|label| format!(", at {label}")).unwrap_or_default()
    }
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.title())?;
        for point in &self.points {
            let verdict = match point.interval {
                [low, _] if low > 0.5 => "the first is better",
                [_, high] if high < 0.5 => "the second is better",
                _ => "too close to call",
            };
            let label = self.label(point).map(|label| label + ": ").unwrap_or_default();
            let [rate, low, high] =
                [point.win_rate, point.interval[0], point.interval[1]].map(percent);
            let [won, drawn, lost] =
                [Ending::Won, Ending::Drawn, Ending::Lost].map(|ending| point.count(ending));
            writeln!(
                f,
                "{label}wins {rate} (95%: {low} to {high}); {won} won, {drawn} drawn, {lost} lost: {verdict}"
            )?;
            for (rule, Broken { seeds, seed, swapped, tick, character }) in &point.broken {
                let side = if *swapped { ", sides swapped" } else { "" };
                writeln!(
                    f,
                    "  the rule {rule} was broken with {seeds} of the seeds: first by character {character} on tick {tick} of seed {seed}{side}"
                )?;
            }
        }
        write!(f, "\n  first  second  {}", self.time_heading())?;
        for (path, shares) in self.best().shares() {
            let [first, second] = shares.map(|share| share.map_or("-".to_owned(), percent));
            write!(f, "\n{first:>7} {second:>7}  {path}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_interval_is_wilsons() {
        // Its ends are the rates from which the one seen lies 1.96 standard errors away.
        for (rate, trials) in [(0.5, 100.0), (0.9, 20.0), (0.05, 400.0)] {
            let [low, high] = super::wilson(rate, trials);
            let errors = |end: f64| (rate - end) / (end * (1.0 - end) / trials).sqrt();
            assert!(
                (errors(low) - 1.96).abs() < 1e-9 && (errors(high) + 1.96).abs() < 1e-9,
                "{low} {high}"
            );
        }
    }
}
