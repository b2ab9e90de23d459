//! `botchart replay`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use botchart::files::{Kind, Output};
use botchart::replay::{Difference, Recording, Replay, StandIns};
use botchart::script::Script;
use botchart::{Entity, Problem, Problems};
use serde_json::{Value as Json, json};

use crate::console::{self, Status, count, plain, say};
use crate::{explain, walk};

/// The bots that are named for each cause.
const SHOWN: usize = 5;

const SCRIPT: Kind = Kind { name: "a script", matches: |text| Script::parse("", text).is_ok() };

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The recording, or a folder of them that end in .botrec
    file: PathBuf,
    /// A folder whose files stand in for the recorded ones of the same names
    #[arg(long, value_name = "DIR")]
    machines: Option<PathBuf>,
    /// Print JSON, whose last line has the ticks, the bots and the first difference
    #[arg(long)]
    json: bool,
    /// The bot whose steps to list, to show at a tick, or to write a script of
    #[arg(long, value_name = "N")]
    entity: Option<u64>,
    /// Show the bot at the end of this tick
    #[arg(long, value_name = "T", requires = "entity", conflicts_with_all = ["script", "machines"])]
    tick: Option<u64>,
    /// Say why each of its transitions fired on that tick, or why not
    #[arg(long, requires = "tick")]
    explain: bool,
    /// Write the bot's life as a script that expects what it did
    #[arg(long, value_name = "OUT", requires = "entity")]
    script: Option<PathBuf>,
    /// The first tick of that script
    #[arg(long, value_name = "T", requires = "script")]
    from: Option<u64>,
    /// Its last tick
    #[arg(long, value_name = "T", requires = "script")]
    to: Option<u64>,
}

pub(crate) fn run(args: &Args) -> Result<Status, Problems> {
    let entity = args.entity.map(Entity::new);
    match (entity, args.tick, &args.script) {
        (Some(entity), Some(tick), _) => show(args, entity, tick),
        (Some(entity), _, Some(path)) => write_script(args, entity, path),
        _ => compare(args, entity),
    }
    .map(|()| Status::Fine)
}

fn open(path: &Path) -> Result<Recording, Problem> {
    let recording = Recording::open(path)?;
    warn(recording.problems());
    if recording.ticks().is_empty() {
        let problem = Problem::error("empty", "the recording has no whole tick");
        return Err(problem.remedy("record again").in_file(path.display().to_string()));
    }
    Ok(recording)
}

fn warn(problems: &[Problem]) {
    console::report(&problems.iter().cloned().collect());
}

fn stand_ins(args: &Args, recording: &Recording) -> Result<StandIns, Problems> {
    args.machines
        .as_ref()
        .map_or_else(|| Ok(StandIns::default()), |it| StandIns::in_folder(recording, it))
}

fn no_stand_in(args: &Args) -> Option<Problem> {
    let problem = Problem::error("no-files", "no file here has the name of a recorded one");
    let problem = problem.remedy("name the folder of the edited machines");
    args.machines.as_ref().map(|folder| problem.in_file(folder.display().to_string()))
}

/// The error names some of the bots that there are.
fn check_bot(args: &Args, recording: &Recording, entity: Entity) -> Result<(), Problem> {
    let known: BTreeSet<u64> =
        recording.lives().iter().filter_map(|life| life.entity.get()).collect();
    if entity.get().is_some_and(|number| known.contains(&number)) {
        return Ok(());
    }
    let some: Vec<String> = known.iter().take(SHOWN).map(u64::to_string).collect();
    let problem = Problem::error("unknown-bot", format!("the recording has no bot {entity}"));
    let remedy = format!("it has {}, such as {}", count(known.len(), "bot"), some.join(", "));
    Err(problem.remedy(remedy).in_file(args.file.display().to_string()))
}

fn show(args: &Args, entity: Entity, tick: u64) -> Result<(), Problems> {
    let (recording, mut replay) = (open(&args.file)?, Replay::default());
    check_bot(args, &recording, entity)?;
    replay.watch(Some(entity));
    replay.seek(&recording, tick);
    warn(replay.problems());
    let Some((trace, (crowd, bot))) =
        replay.trace().filter(|it| it.tick == tick).zip(replay.bot(entity))
    else {
        let own = recording.lives().iter().filter(|life| life.entity == entity);
        let spans: Vec<_> = own
            .map(|it| format!("{} to {}", it.first, it.last.unwrap_or(*recording.ticks().end())))
            .collect();
        let problem =
            Problem::error("range", format!("the bot {entity} took no part in tick {tick}"));
        return Err(problem
            .remedy(format!("its ticks are {}", spans.join(", and ")))
            .in_file(args.file.display().to_string())
            .into());
    };
    let active: Vec<&str> = crowd
        .leaves(bot)?
        .map(|leaf| if leaf.path.is_empty() { "/" } else { &leaf.path })
        .collect();
    let (variables, tasks) = (trace.variables(), trace.tasks());
    let call = |task: &botchart::RunningTask| {
        format!(
            "{}({})",
            task.name,
            task.args.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        )
    };
    let tasks: Vec<String> = tasks.iter().map(call).collect();
    if args.json {
        let vars = Json::from_iter(
            variables.iter().map(|(variable, value)| (&variable.name, value.to_json())),
        );
        let mut line = json!({ "tick": tick, "entity": entity, "active": active, "vars": vars, "tasks": tasks });
        if args.explain {
            line["explain"] = json!([explain::as_json(trace)]);
        }
        say(line);
        return Ok(());
    }
    let name = replay.scene().name(entity).map(|name| format!(" ({name})")).unwrap_or_default();
    say(plain(format!("bot {entity}{name} at {:.2} s: {}", replay.seconds(), active.join(", "))));
    tasks.iter().for_each(|task| say(plain(format!("  running {task}"))));
    if args.explain {
        explain::print(trace);
        variables.first().into_iter().for_each(|_| say("values"));
    }
    variables
        .iter()
        .for_each(|(variable, value)| say(plain(format!("  {} = {value}", variable.name))));
    Ok(())
}

fn write_script(args: &Args, entity: Entity, path: &Path) -> Result<(), Problems> {
    let (output, recording) = (Output::claim(path, SCRIPT, [&args.file])?, open(&args.file)?);
    check_bot(args, &recording, entity)?;
    let stand_ins = stand_ins(args, &recording)?;
    no_stand_in(args).filter(|_| stand_ins.is_empty()).map_or(Ok(()), Err)?;
    let script =
        recording.script(entity, args.from.unwrap_or(0)..=args.to.unwrap_or(u64::MAX), &stand_ins);
    let script = script.map_err(|problem| problem.in_file(args.file.display().to_string()))?;
    let text = script.to_string();
    if text.len() > botchart::json::MAX_BYTES || Script::parse("", &text).is_err() {
        let problem = Problem::error("limit", "the script would be past the limits of one");
        return Err(problem
            .remedy("choose a stretch with `--from` and `--to`")
            .in_file(path.display().to_string())
            .into());
    }
    output.write(text)?;
    say(plain(format!("wrote {} to {}", count(script.lines().len(), "line"), path.display())));
    let (from, to) = (args.from.unwrap_or(0), args.to.unwrap_or(u64::MAX));
    let lives = recording.lives().iter().filter(|it| it.entity == entity && it.first <= to);
    let mut starts = Vec::from_iter(
        lives.filter(|it| it.last.is_none_or(|last| last >= from)).map(|it| it.first),
    );
    starts.sort_unstable();
    if let Some(next) = starts.get(1) {
        say(format!(
            "It ends where the bot left its crowd. For its next stay, give --from {next}."
        ));
    }
    Ok(())
}

fn compare(args: &Args, only: Option<Entity>) -> Result<(), Problems> {
    let is_folder = args.file.is_dir();
    let paths =
        if is_folder { walk::files_in(&args.file, "botrec")? } else { vec![args.file.clone()] };
    if paths.is_empty() {
        let problem = Problem::error("no-files", "there is no recording here")
            .remedy("their names must end in .botrec");
        return Err(problem.in_file(args.file.display().to_string()).into());
    }
    let (mut ticks, mut bots, mut differences, mut is_edited) = (0, 0, Vec::new(), false);
    for path in &paths {
        let recording = open(path)?;
        only.filter(|_| !is_folder).map_or(Ok(()), |entity| check_bot(args, &recording, entity))?;
        let stand_ins = stand_ins(args, &recording)?;
        let comparison = recording.compare(&stand_ins);
        warn(&comparison.problems);
        is_edited |= !stand_ins.is_empty();
        ticks +=
            recording.ticks().end().saturating_add(1).saturating_sub(*recording.ticks().start());
        let is_wanted = |bot: Entity| only.is_none_or(|entity| bot == entity);
        let lives = || recording.lives().iter().filter(|life| is_wanted(life.entity));
        bots += lives().map(|life| life.entity).collect::<BTreeSet<_>>().len();
        let place = is_folder.then(|| path.display().to_string());
        for life in lives().filter(|_| only.is_some() && !args.json) {
            let (last, file) =
                (life.last.unwrap_or(*recording.ticks().end()), prefix(place.as_deref()));
            say(plain(format!(
                "{file}bot {} is a `{}` from tick {} to {last}",
                life.entity, life.kind, life.first
            )));
        }
        if let (Some(entity), false) = (only, is_folder || args.json || is_edited) {
            list_steps(&recording, entity);
        }
        let faults = recording.faults().iter().filter(|fault| is_wanted(fault.entity));
        for fault in faults.take(SHOWN).filter(|_| !args.json) {
            say(plain(format!(
                "{}tick {}, bot {}: {}",
                prefix(place.as_deref()),
                fault.tick,
                fault.entity,
                fault.message
            )));
        }
        let own = comparison.differences.into_iter().filter(|it| is_wanted(it.entity));
        differences.extend(own.map(|difference| (place.clone(), difference)));
    }
    no_stand_in(args).filter(|_| !is_edited).map_or(Ok(()), Err)?;
    if args.json {
        differences.iter().for_each(|difference| say(as_json(difference)));
        say(
            json!({ "ticks": ticks, "bots": bots, "first_difference": differences.first().map(as_json) }),
        );
        return Ok(());
    }
    say(format!("{}, {}", count(ticks as usize, "tick"), count(bots, "bot")));
    print_differences(&differences, is_edited);
    Ok(())
}

/// A line for each step in which something fired.
fn list_steps(recording: &Recording, entity: Entity) {
    let mut replay = Replay::default();
    replay.watch(Some(entity));
    while replay.step(recording) {
        let trace = replay.trace().filter(|trace| trace.tick == replay.tick());
        for step in trace.into_iter().flat_map(explain::steps) {
            say(plain(format!("  tick {}, {step}", replay.tick())));
        }
    }
}

fn prefix(file: Option<&str>) -> String {
    file.map(|file| format!("{file}, ")).unwrap_or_default()
}

fn as_json((file, difference): &(Option<String>, Difference)) -> Json {
    let Difference { tick, entity, old, new, cause, unanswered, .. } = difference;
    let mut line =
        json!({ "tick": tick, "entity": entity, "old": old, "new": new, "cause": cause });
    for (key, value) in [("unanswered", unanswered), ("recording", file)] {
        value.iter().for_each(|value| line[key] = value.as_str().into());
    }
    line
}

fn print_differences(differences: &[(Option<String>, Difference)], is_edited: bool) {
    if differences.is_empty() {
        return say(if is_edited {
            "the edit changes no decision"
        } else {
            "every bot does as it did"
        });
    }
    let mut causes: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    differences.iter().for_each(|it| causes.entry(&it.1.cause).or_default().push(it));
    let mut causes = Vec::from_iter(causes);
    causes.sort_by_key(|(_, bots)| std::cmp::Reverse(bots.len()));
    for (cause, bots) in causes {
        say(plain(format!("{cause}: {}", count(bots.len(), "bot"))));
        for (file, Difference { tick, entity, old, new, .. }) in bots.iter().take(SHOWN) {
            say(plain(format!("  {}tick {tick}, bot {entity}", prefix(file.as_deref()))));
            say(plain(format!("    was: {old}")));
            say(plain(format!("    now: {new}")));
        }
        if bots.len() > SHOWN {
            say(format!("  and {} more", bots.len() - SHOWN));
        }
    }
    say(
        "A bot's replay is valid only up to its first difference, or to a question that the recording cannot answer.",
    );
    say("From there on the game would have gone otherwise, for the other bots too.");
}
