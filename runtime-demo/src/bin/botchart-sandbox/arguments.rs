//! The command line.

use std::net::SocketAddr;
use std::ops::Range;
use std::path::PathBuf;

use botchart_sandbox::TICK_RATE;
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use serde_json::Value;

use crate::home::Homes;
use crate::recording::LONGEST_MATCH;

/// A small 3D game in which botchart machines play, with the editor beside it.
#[derive(Parser)]
#[command(name = "botchart-sandbox", version, args_conflicts_with_subcommands = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) mode: Option<Mode>,
    #[command(flatten)]
    pub(crate) play: Play,
}

#[derive(Subcommand)]
pub(crate) enum Mode {
    /// Play two machines against each other over many seeds, and say which is better
    Duel(Duel),
    /// Add up duels that were run apart
    Merge(Merge),
    /// Find params at which a machine wins a wanted share of a duel, and write them as a variant
    Tune(Tune),
    /// Search a player's inputs for a way to reach a goal, and write it as a recording
    Exploit(Exploit),
    /// Copy the built-in machines and scenarios out for editing; files that exist are kept
    CopyOut {
        /// Gets a `machines` and a `scenarios` folder, which a sandbox started there uses
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
}

#[derive(Args, Clone)]
#[command(group = ArgGroup::new("stand_in").args(["players", "sync_test"]))]
pub(crate) struct Play {
    /// A shipped scenario's name, or a scenario file
    #[arg(default_value = "skirmish")]
    pub(crate) scenario: PathBuf,
    /// Look for machines here first, and reload them when they are saved
    #[arg(long, value_name = "DIR")]
    pub(crate) machines: Option<PathBuf>,
    /// Open the scenario for editing; a `.json` file that does not exist starts blank
    #[arg(long, conflicts_with_all = ["headless", "record", "replay", "players", "sync_test"])]
    pub(crate) edit: bool,
    /// Decides the match
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
    /// Stop after this much play [default: 60 without a window, or all of a replay]
    #[arg(long = "seconds", value_name = "S", value_parser = ticks)]
    pub(crate) ticks: Option<u64>,
    /// Open no window, and run flat out
    #[arg(long)]
    pub(crate) headless: bool,
    /// Without a window, run at the speed of play
    #[arg(long)]
    pub(crate) realtime: bool,
    /// Print a line of JSON for each saved file, and last a report
    #[arg(long)]
    pub(crate) json: bool,

    /// Play, then save the window's picture as PNG; with --headless, the 3D view alone. Needs no display
    #[arg(long, value_name = "FILE", help_heading = "Picture")]
    pub(crate) screenshot: Option<PathBuf>,
    /// Of the window or the screenshot
    #[arg(long, value_name = "WxH", default_value = "1600x900", value_parser = size, help_heading = "Picture")]
    pub(crate) size: [u32; 2],
    /// The overlays to start with
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "names,states,queries",
        help_heading = "Picture"
    )]
    pub(crate) overlays: Vec<Overlay>,

    /// Write all that the match needs to this file, as it is played
    #[arg(long, value_name = "FILE", help_heading = "Recording")]
    pub(crate) record: Option<PathBuf>,
    /// Play a recording; with --machines, play it with those and find the first different decision
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scenario", "seed", "players"], help_heading = "Recording")]
    pub(crate) replay: Option<PathBuf>,
    /// When a rule is broken, save a recording of the bots there [default: broken-rules with a window, nowhere without]
    #[arg(long, value_name = "DIR", help_heading = "Recording")]
    pub(crate) broken_rules: Option<PathBuf>,

    /// Play in lockstep between two processes, at these two UDP addresses
    #[arg(long, value_name = "A,B", value_parser = addresses, requires = "player", help_heading = "Network")]
    pub(crate) players: Option<[SocketAddr; 2]>,
    /// Which of the two this process is
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u8).range(..2), requires = "players", help_heading = "Network")]
    pub(crate) player: Option<u8>,
    /// Without a window a stand-in plays: have it leave its character to a bot for these seconds
    #[arg(long, value_name = "FROM..TO", value_parser = range::<f64>, requires = "stand_in", help_heading = "Network")]
    pub(crate) away: Option<Range<f64>>,
    /// Run ggrs's sync test: roll back after every tick, and compare the hashes
    #[arg(long, conflicts_with_all = ["record", "replay", "screenshot"], help_heading = "Network")]
    pub(crate) sync_test: bool,

    #[arg(skip)]
    pub(crate) homes: Homes,
}

impl Play {
    pub(crate) fn opens_window(&self) -> bool {
        !self.headless && !self.sync_test && self.screenshot.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Overlay {
    /// Each character's name
    Names,
    /// The states that each bot entered last
    States,
    /// Each meter that is not empty
    Meters,
    /// What the watched bot's queries weigh: each item's score, or a cross where it failed a test
    Queries,
    /// Cones of sight, and who sees whom
    Sight,
    /// How far each character is heard
    Noise,
    /// Where each character is going
    Paths,
    /// Where characters can walk
    Navmesh,
    /// Places to hide; green where the watched bot's enemy cannot fire
    Cover,
}

#[derive(Args)]
pub(crate) struct Duel {
    /// A machine or a variant: a file, or a name among the machines such as soldier.json
    pub(crate) first: PathBuf,
    /// Its opponent
    pub(crate) second: PathBuf,
    /// Where they fight; they take over its first two teams
    #[arg(long, default_value = "skirmish")]
    pub(crate) scenario: PathBuf,
    /// Look for machines here first
    #[arg(long, value_name = "DIR")]
    pub(crate) machines: Option<PathBuf>,
    /// Each seed is played twice, with the sides swapped; the last number is left out
    #[arg(long, value_name = "FROM..TO", default_value = "0..100", value_parser = range::<u64>)]
    pub(crate) seeds: Range<u64>,
    /// A match that has no winner by then goes to the higher score
    #[arg(long = "seconds", value_name = "S", default_value = "120", value_parser = ticks)]
    pub(crate) ticks: u64,
    /// Play all seeds for each of these values of a param of the first machine
    #[arg(long, value_name = "PARAM=A,B,...", value_parser = sweep)]
    pub(crate) sweep: Option<Sweep>,
    #[command(flatten)]
    pub(crate) outputs: Outputs,
}

#[derive(Args)]
pub(crate) struct Tune {
    #[command(flatten)]
    pub(crate) duel: Duel,
    /// The share of the matches that the first machine should win, from 0 to 1
    #[arg(long, value_name = "R", value_parser = share, help_heading = "Goal")]
    pub(crate) win_rate: f64,
    /// The params of the first machine that may change, each between its `min` and `max`
    #[arg(long, value_name = "A,B", value_delimiter = ',', required = true, help_heading = "Goal")]
    pub(crate) params: Vec<String>,
    /// Where the variant goes
    #[arg(short, long, value_name = "VARIANT", help_heading = "Goal")]
    pub(crate) output: PathBuf,
}

#[derive(Args)]
pub(crate) struct Exploit {
    /// The machine of all the player's enemies: a file, or a name such as fixed-guard.json
    #[arg(required_unless_present = "scenario")]
    pub(crate) machine: Option<PathBuf>,
    /// One with a spawn for player 0 [default: a yard with one guard, and a knife for the player]
    #[arg(long)]
    pub(crate) scenario: Option<PathBuf>,
    /// Look for machines here first
    #[arg(long, value_name = "DIR")]
    pub(crate) machines: Option<PathBuf>,
    /// What to reach: a guard over the inputs of the player's character
    #[arg(long, value_name = "GUARD", default_value = "enemies_left == 0")]
    pub(crate) goal: String,
    /// What has to be true on every step until then
    #[arg(long, value_name = "GUARD", default_value = "health == max_health")]
    pub(crate) keep: String,
    /// Decides the match and the search
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
    /// The longest that a way may take
    #[arg(long = "seconds", value_name = "S", default_value = "60", value_parser = ticks)]
    pub(crate) ticks: u64,
    /// Give up after playing about this many steps
    #[arg(long, value_name = "N", default_value_t = 500_000)]
    pub(crate) steps: u64,
    /// Write the way as a recording, which --replay plays
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Merge {
    /// Written by `duel --out`, for the same duel over different seeds
    #[arg(required = true)]
    pub(crate) files: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) outputs: Outputs,
}

#[derive(Args)]
pub(crate) struct Outputs {
    /// Print the results as JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// Write the results as JSON, which `merge` reads
    #[arg(long, value_name = "FILE")]
    pub(crate) out: Option<PathBuf>,
    /// Draw the results as SVG
    #[arg(long, value_name = "FILE")]
    pub(crate) plot: Option<PathBuf>,
}

#[derive(Clone)]
pub(crate) struct Sweep {
    pub(crate) param: String,
    pub(crate) values: Vec<Value>,
}

fn sweep(text: &str) -> Result<Sweep, String> {
    let (param, values) =
        text.split_once('=').ok_or("expected a param and its values, such as range=10,15,20")?;
    let value = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| text.trim().into());
    Ok(Sweep { param: param.trim().to_owned(), values: values.split(',').map(value).collect() })
}

fn share(text: &str) -> Result<f64, String> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("expected a share from 0 to 1, such as 0.3 for 30%".to_owned())
}

/// Seconds, as a number of ticks.
fn ticks(text: &str) -> Result<u64, String> {
    let most = LONGEST_MATCH / u64::from(TICK_RATE);
    let seconds = text.parse::<f64>().ok().filter(|seconds| (0.0..=most as f64).contains(seconds));
    Ok(
        (seconds.ok_or(format!("expected seconds from 0 to {most}"))? * f64::from(TICK_RATE))
            .round() as u64,
    )
}

fn range<T: std::str::FromStr + PartialOrd>(text: &str) -> Result<Range<T>, String> {
    let range = pair(text, "..").map(|[start, end]| start..end).filter(|range| !range.is_empty());
    range.ok_or(
        "expected a first number and a greater one that is left out, such as 10..20".to_owned(),
    )
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let size = pair(text, "x").filter(|size| size.iter().all(|side| (200..=8192).contains(side)));
    size.ok_or("expected a size such as 1600x900, with sides from 200 to 8192".to_owned())
}

fn addresses(text: &str) -> Result<[SocketAddr; 2], String> {
    let addresses = pair(text, ",").filter(|[first, second]| first != second);
    addresses
        .ok_or("expected two different addresses, such as 127.0.0.1:7001,127.0.0.1:7002".to_owned())
}

fn pair<T: std::str::FromStr>(text: &str, between: &str) -> Option<[T; 2]> {
    let (first, second) = text.split_once(between)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}
