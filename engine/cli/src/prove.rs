//! `botchart prove`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use botchart::prove::{self, Verdict};
use botchart::{Machine, Problem, Problems};
use serde_json::{Map, Value as Json, json};

use crate::console::{self, Status, count, plain, say};
use crate::search::{Meter, Search, claim_script};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The machine's file
    machine: PathBuf,
    /// The folder for the script that breaks a rule, as RULE.jsonl. Without it the script is only printed
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Decide only this rule. It can be given several times
    #[arg(long, value_name = "NAME")]
    rule: Vec<String>,
    #[command(flatten)]
    search: Search,
    /// Print each verdict as a line of JSON, and then all of them as one
    #[arg(long)]
    json: bool,
    /// Exit with 1 unless every rule is proved
    #[arg(long)]
    strict: bool,
}

pub(crate) fn run(args: &Args) -> Result<Status, Problems> {
    let (machine, options) = (Machine::load(&args.machine)?, args.search.options());
    let names = || machine.rules().iter().map(|rule| &rule.name);
    if let Some(name) = args.rule.iter().find(|&name| names().all(|known| known != name)) {
        let problem = Problem::error("unknown-name", format!("the machine has no rule `{name}`"));
        let problem = problem.remedy("name one of its `rules`").suggest(name, names());
        return Err(problem.in_file(args.machine.display().to_string()).into());
    }
    let mut stems = BTreeSet::new();
    let claim = |rule: &botchart::Rule| {
        let path = args.out.as_ref().map(|folder| folder.join(file_name(&rule.name, &mut stems)));
        path.map(|path| claim_script(&path, &machine)).transpose()
    };
    let outputs = machine.rules().iter().map(claim).collect::<Result<Vec<_>, Problem>>()?;
    if machine.rules().is_empty() {
        let warning = Problem::warning("no-rules", "this machine has no rules, so there is nothing to prove")
            .remedy(r#"add one, as in "rules": { "hands_full": { "never": "in('shoot') && in('reload')" } }"#);
        console::report(&warning.in_file(args.machine.display().to_string()).into());
    }
    let (mut words, mut is_short_of_steps) = (Map::new(), false);
    for (rule, output) in machine.rules().iter().zip(outputs) {
        if !args.rule.is_empty() && !args.rule.contains(&rule.name) {
            continue;
        }
        let mut meter = Meter::new(&rule.name);
        let verdict = prove::rule(&machine, rule, &options, |share| meter.show(share));
        drop(meter);
        let mut line = json!({ "rule": rule.name, "verdict": verdict.word() });
        let mut text = format!("{:7} {}", verdict.word(), plain(&rule.name));
        match &verdict {
            Verdict::Broken(script) => {
                let ticks: usize = script.lines().iter().map(|line| line.ticks as usize).sum();
                text += &format!(": after {}", count(ticks, "tick"));
                (line["ticks"], line["lines"]) = (ticks.into(), json!(script.lines()));
                if let Some(output) = output {
                    output.write(script.to_string())?;
                    text += &format!(" of {}", plain(output.path().display()));
                    line["script"] = output.path().display().to_string().into();
                }
                text += &crate::search::excerpt(script);
            }
            Verdict::Unknown(why) => {
                text += &format!(": {why}");
                is_short_of_steps |= why.starts_with("it ran out of steps");
                line["reason"] = why.as_str().into();
            }
            _ => {}
        }
        say(if args.json { line.to_string() } else { text });
        words.insert(rule.name.clone(), verdict.word().into());
    }
    let has = |word: &str| words.values().any(|it| it == word);
    let status = if has("broken") || (args.strict && has("unknown")) {
        Status::Failed
    } else {
        Status::Fine
    };
    let assumptions =
        if has("proved") { prove::assumptions(&machine, &options) } else { Vec::new() };
    if args.json {
        assumptions.first().into_iter().for_each(|_| say(json!({ "assumptions": assumptions })));
        say(json!({ "rules": Json::Object(words) }));
    } else {
        assumptions.first().into_iter().for_each(|_| say("The proofs assume:"));
        assumptions.iter().for_each(|sentence| say(format!("  {}", plain(sentence))));
        is_short_of_steps.then(|| say("A larger --effort may decide more."));
    }
    Ok(status)
}

/// A name that stays in its folder on every system, and differs from those in `taken` by more than its case.
fn file_name(rule: &str, taken: &mut BTreeSet<String>) -> String {
    let is_unsafe = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    let stem = rule.replace(is_unsafe, "_");
    let mut names =
        [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default() + ".jsonl"
}
