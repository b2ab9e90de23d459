//! The charts from outside in `../shared/cases`, or in the folder that `BOTCHART_CASES` names.

use std::path::{Path, PathBuf};

use crate::{Folder, repository};

fn charts(kind: &str, extension: &str) -> Vec<PathBuf> {
    let cases = std::env::var_os("BOTCHART_CASES")
        .map_or(repository().join("../shared/cases"), PathBuf::from);
    let Ok(entries) = std::fs::read_dir(cases.join(kind)) else {
        assert!(
            std::env::var_os("BOTCHART_NO_SKIP").is_none(),
            "{} has no {kind}",
            cases.display()
        );
        // Past the capture of the test harness, so that a plain run shows it.
        let notice = format!("skipped the {kind} cases: they are not in {}\n", cases.display());
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
        return Vec::new();
    };
    let paths = entries.map(|entry| std::path::absolute(entry.unwrap().path()).unwrap());
    let charts: Vec<PathBuf> =
        paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    assert!(!charts.is_empty(), "there are no {kind} cases");
    charts
}

/// Imports the chart, and plays its script on one bot and on a crowd.
fn play(chart: &Path) -> Result<(), String> {
    let (folder, script) = (Folder::with(&[]), chart.with_extension("jsonl"));
    let run = ["run", "m.json", "--script", script.to_str().unwrap(), "--bots"];
    let mut lines = vec![
        vec!["import", chart.to_str().unwrap(), "-o", "m.json"],
        vec!["check", "m.json"],
        vec!["fmt", "--check", "m.json"],
    ];
    if script.exists() {
        lines.extend(["1", "70"].map(|bots| [&run[..], &[bots]].concat()));
    }
    match lines.iter().map(|args| (args, folder.run_with(args))).find(|(_, ran)| ran.status != 0) {
        Some((args, ran)) => Err(format!(
            "{}: `{}` ended with {}\n{:.600}",
            chart.display(),
            args.join(" "),
            ran.status,
            ran.err
        )),
        None => Ok(()),
    }
}

fn play_all(kind: &str, extension: &str) {
    let charts = charts(kind, extension);
    let failures: Vec<String> = charts.iter().filter_map(|chart| play(chart).err()).collect();
    assert!(
        failures.is_empty(),
        "{}\n{} of {} failed",
        failures.join("\n"),
        failures.len(),
        charts.len()
    );
}

#[test]
fn scxml_charts_meet_their_scripts() {
    play_all("scxml", "scxml");
}

#[test]
fn xstate_charts_meet_their_scripts() {
    play_all("xstate", "json");
}

#[test]
fn charts_from_real_programs_import() {
    play_all("scxml-wild", "scxml");
}
