//! What the commands that search share: their flags, their progress and their outputs.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;

use botchart::files::{Kind, Output};
use botchart::prove::Options;
use botchart::script::Script;
use botchart::{Machine, Problem};

use crate::console::plain;

const SCRIPT: Kind = Kind { name: "a script", matches: |text| Script::parse("", text).is_ok() };

#[derive(clap::Args)]
pub(crate) struct Search {
    /// The seconds in each tick
    #[arg(long, default_value_t = Options::default().dt, value_parser = |text: &str| number(text, 0.0001, 3600.0))]
    dt: f32,
    /// Multiplies the steps that the search may take
    #[arg(long, default_value_t = Options::default().effort, value_parser = |text: &str| number(text, 0.001, 1000.0))]
    effort: f32,
}

/// Shows on a terminal how many of the allowed steps are spent, until it is dropped.
pub(crate) struct Meter {
    label: String,
    shown: Option<u32>,
}

impl Search {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        (options.dt, options.effort) = (self.dt, self.effort);
        options
    }
}

impl Meter {
    pub(crate) fn new(label: &str) -> Meter {
        Meter { label: plain(label).chars().take(40).collect(), shown: None }
    }

    pub(crate) fn show(&mut self, share: f32) -> ControlFlow<()> {
        let percent = (share * 100.0) as u32;
        if Some(percent) > self.shown && io::stderr().is_terminal() {
            self.shown = Some(percent);
            write!(io::stderr(), "\r{}: {}% of the steps", self.label, percent).ok();
        }
        ControlFlow::Continue(())
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if self.shown.is_some() {
            write!(io::stderr(), "\r{:1$}\r", "", 2 * self.label.chars().count() + 20).ok();
        }
    }
}

/// Makes the folder if it is missing.
pub(crate) fn claim_script(path: &Path, machine: &Machine) -> Result<Output, Problem> {
    // If this fails, the claim says why.
    path.parent().map(std::fs::create_dir_all);
    Output::claim(path, SCRIPT, machine.files().map(|(name, _)| Path::new(name)))
}

/// The first lines of `script`, each indented on a line of its own.
pub(crate) fn excerpt(script: &Script) -> String {
    const LINES: usize = 30;
    let text = script.to_string();
    let shown: String =
        text.lines().take(LINES).map(|line| format!("\n  {}", plain(line))).collect();
    if script.lines().len() > LINES {
        format!("{shown}\n  and {} more lines", script.lines().len() - LINES)
    } else {
        shown
    }
}

fn number(text: &str, least: f32, most: f32) -> Result<f32, String> {
    let number = text.parse().ok().filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| format!("expected a number from {least} to {most}"))
}
