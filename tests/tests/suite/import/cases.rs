//! The charts of others, which lie outside the repository: in `../shared/cases`, or where `BOTCHART_CASES` says.

use std::path::{Path, PathBuf};

use botchart::import::{Imported, import, to_scxml};
use botchart::script::{Options, Outcome, Script};
use botchart::{Disk, Machine, files};

use super::load;

fn charts(folder: &str, extension: &str) -> Vec<PathBuf> {
    let cases = std::env::var_os("BOTCHART_CASES")
        .map_or(crate::in_repository("../shared/cases"), PathBuf::from);
    let Ok(entries) = std::fs::read_dir(cases.join(folder)) else {
        let message = format!("skipped: there is no {}", cases.join(folder).display());
        assert!(std::env::var_os("BOTCHART_NO_SKIP").is_none(), "{message}");
        // Straight to the stream, since the test runner hides what a passing test prints.
        std::io::Write::write_all(&mut std::io::stderr(), format!("{message}\n").as_bytes())
            .unwrap();
        return Vec::new();
    };
    let charts: Vec<_> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect();
    assert!(!charts.is_empty(), "{folder} has no charts");
    charts
}

fn imported(chart: &Path) -> Result<Imported, String> {
    import(&chart.display().to_string(), &files::read(chart).unwrap())
        .map_err(|problems| problems.to_string())
}

/// Plays the script beside a chart on one bot and on a crowd.
fn play(chart: &Path, machine: &Machine) -> Result<(), String> {
    let path = chart.with_extension("jsonl");
    let script = Script::parse(&path.display().to_string(), &files::read(&path).unwrap()).unwrap();
    for bots in [1, 33] {
        let mut options = Options::default();
        options.bots = bots;
        let report = script.play(machine, &Disk, &options);
        if report.outcome != Outcome::Passed {
            return Err(report
                .problems
                .iter()
                .filter(|problem| problem.is_error())
                .take(1)
                .map(ToString::to_string)
                .collect());
        }
    }
    Ok(())
}

fn assert_all(charts: Vec<PathBuf>, passes: impl Fn(&Path) -> Result<(), String>) {
    let failures: Vec<String> = charts.iter().filter_map(|chart| passes(chart).err()).collect();
    assert!(
        failures.is_empty(),
        "{} of {} fail:\n{}",
        failures.len(),
        charts.len(),
        failures.join("\n")
    );
}

#[test]
fn scxml_charts_meet_their_scripts() {
    assert_all(charts("scxml", "scxml"), |chart| play(chart, &load(&imported(chart)?)));
}

#[test]
fn xstate_machines_meet_their_scripts() {
    assert_all(charts("xstate", "json"), |chart| play(chart, &load(&imported(chart)?)));
}

#[test]
fn scxml_charts_meet_their_scripts_after_a_round_trip() {
    assert_all(charts("scxml", "scxml"), |chart| {
        let again =
            to_scxml(&load(&imported(chart)?)).and_then(|text| import("again.scxml", &text));
        play(chart, &load(&again.map_err(|problems| format!("{}: {problems}", chart.display()))?))
    });
}

#[test]
fn charts_of_real_programs_keep_every_state_and_transition() {
    for chart in charts("scxml-wild", "scxml") {
        let (imported, text) = (imported(&chart).unwrap(), files::read(&chart).unwrap());
        let count = |tags: &[&str]| {
            tags.iter().map(|tag| text.matches(&format!("<{tag}")).count()).sum::<usize>()
        };
        let machine = load(&imported);
        assert_eq!(
            machine.states().len(),
            count(&["scxml", "state", "parallel", "final", "history"]),
            "{}",
            chart.display()
        );
        assert_eq!(
            machine.transitions().len(),
            count(&["transition"]) - count(&["initial"]),
            "{}",
            chart.display()
        );
        for (_, number) in text
            .lines()
            .zip(1..)
            .filter(|(line, _)| line.contains("<script") || line.contains("eventexpr"))
        {
            assert!(
                imported.warnings.iter().any(|warning| warning.line == number),
                "{}: line {number}",
                chart.display()
            );
        }
    }
}
