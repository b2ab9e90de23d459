//! The search that proves rules and breaks them.

mod cases;
mod random;
mod shipped;

use std::ops::ControlFlow;

use botchart::prove::{self, Options, Verdict};
use botchart::script::{self, Script};
use botchart::{Machine, Rule};

/// The verdict. A script that comes with it is played from its text, and has to break that rule.
#[track_caller]
fn decide(machine: &Machine, rule: &Rule, effort: f32) -> Verdict {
    let mut options = Options::default();
    options.effort = effort;
    let verdict = prove::rule(machine, rule, &options, |_| ControlFlow::Continue(()));
    if let Verdict::Broken(script) = &verdict {
        let script = Script::parse("found.jsonl", &script.to_string()).unwrap();
        let problems = script.play(machine, &[], &script::Options::default()).problems;
        assert!(breaks(&problems, rule), "`{}` is kept by\n{script}{problems}", rule.never);
    }
    verdict
}

fn breaks(problems: &botchart::Problems, rule: &Rule) -> bool {
    problems.iter().any(|it| it.code == "rule" && it.message.contains(&format!("`{}`", rule.name)))
}
