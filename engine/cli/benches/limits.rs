//! What the command takes to refuse input past each limit, under a cap of 1 GiB on its memory. It needs Linux.

#[path = "../tests/cli/extremes.rs"]
mod extremes;

use std::process::Command;

use extremes::{Files, doubling_conditions, doubling_machines, past_limits};

fn main() {
    // `cargo test --all-targets` runs this too, and the tests have the same cases.
    if !cfg!(target_os = "linux") || !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    println!("| Input | Exit status | CPU seconds | Lines printed |\n|---|---|---|---|");
    past_limits().for_each(|case| measure(case.name, &case.files, case.line, &case.words));
    for count in [3, 30] {
        measure(
            &format!("{count} doubling conditions and libraries"),
            &doubling_conditions(count),
            "check m.json",
            &[],
        );
    }
    for count in [10, 13] {
        measure(
            &format!("{count} doubling machines"),
            &doubling_machines(count),
            "check m.json",
            &[],
        );
    }
}

fn measure(name: &str, files: &Files, line: &str, words: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let script = format!("ulimit -v 1048576; \"$0\" {line}; status=$?; times; exit $status");
    let mut shell = Command::new("sh");
    let ran = shell
        .args(["-c", &script, env!("CARGO_BIN_EXE_botchart")])
        .current_dir(&folder)
        .output()
        .unwrap();
    let [out, err] = [&ran.stdout, &ran.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(words.iter().all(|word| err.contains(word)), "{name}: {err:.3000}");
    // The last line of `times` has the command's user and system time, each as `0m1.5s`.
    let times = out.lines().last().unwrap().split(' ').map(|time| {
        let (minutes, seconds) = time.trim_end_matches('s').split_once('m').unwrap();
        60.0 * minutes.parse::<f64>().unwrap() + seconds.parse::<f64>().unwrap()
    });
    let (status, seconds) = (ran.status.code().unwrap_or(-1), times.sum::<f64>());
    println!("| {name} | {status} | {seconds:.2} | {} |", err.lines().count());
}
