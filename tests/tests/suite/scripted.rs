//! The machines in `tests/cases`, each with a script that holds its right result.

use botchart::script::{Options, Outcome, Script};
use botchart::{Disk, Machine, files};

use crate::in_repository;

#[test]
fn every_script_passes_alone_and_in_a_crowd() {
    let entries = std::fs::read_dir(in_repository("tests/cases")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let scripts: Vec<_> = paths.filter(|path| path.extension().unwrap() == "jsonl").collect();
    assert!(scripts.len() >= 17);
    for path in scripts {
        let machine = Machine::load(path.with_extension("json")).unwrap();
        let script = Script::parse(&path.to_string_lossy(), &files::read(&path).unwrap()).unwrap();
        for bots in [1, 200] {
            let mut options = Options::default();
            options.bots = bots;
            let report = script.play(&machine, &Disk, &options);
            assert!(
                report.outcome == Outcome::Passed && report.problems.is_empty(),
                "{}",
                report.problems
            );
        }
    }
}
