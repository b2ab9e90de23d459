//! Plays a script from its first line to its last.

use std::collections::BTreeSet;

use super::expect::list;
use super::{Line, Script, Stage, game};
use crate::base::limits;
use crate::document::json::pointer;
use crate::{Happening, Machine, Origin, Problem, Problems, Severity, Sources};

const DEFAULT_DT: f64 = 0.1;

/// How to play a script.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The seed of the bots' random streams.
    pub seed: u64,
    /// How many bots get the script. Each must meet the expectations.
    pub bots: usize,
    /// Whether to keep a [trace](Stage::trace) of the first bot.
    pub trace: bool,
    /// Whether to fill in [`Report::covered`].
    pub coverage: bool,
    /// What records the bots, as in a game.
    pub recorder: Option<crate::record::Recorder>,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, bots: 1, trace: false, coverage: false, recorder: None }
    }
}

/// How a script ended, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// Every expectation was met.
    #[default]
    Passed,
    /// An expectation was not met, or a rule was broken. The script was played to its end.
    Failed,
    /// A line makes no sense for this machine. The script stopped there.
    Unusable,
}

/// What playing a script showed.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// How it ended.
    pub outcome: Outcome,
    /// The failed expectations, errors and warnings, in the order of the lines.
    pub problems: Problems,
    /// Where the states that were entered and the transitions that fired are written.
    pub covered: BTreeSet<Origin>,
}

/// When [`Script::play_with`] calls back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// A tick has run.
    Tick {
        /// Whether it is its line's last.
        is_last: bool,
    },
    /// A line is done.
    Line {
        /// Its number in the file.
        number: u32,
    },
}

impl Script {
    /// Plays the script on fresh bots of `machine`. `sources` has the files that it reloads to.
    pub fn play(&self, machine: &Machine, sources: &dyn Sources, options: &Options) -> Report {
        self.play_with(machine, sources, options, |_, _| {})
    }

    /// Like [`play`](Self::play), and shows `look` the bots after each tick and each line.
    pub fn play_with(
        &self,
        machine: &Machine,
        sources: &dyn Sources,
        options: &Options,
        mut look: impl FnMut(Moment, &Stage),
    ) -> Report {
        let mut player = Player {
            script: self,
            sources,
            index: 0,
            said: BTreeSet::new(),
            broken: BTreeSet::new(),
            report: Report::default(),
        };
        if let Err(problems) = player.play(machine, options, &mut look) {
            player.report.outcome = Outcome::Unusable;
            player
                .report
                .problems
                .extend(problems.into_iter().map(|problem| self.locate(player.index, problem)));
        }
        player.report
    }
}

type Look<'a> = &'a mut dyn FnMut(Moment, &Stage);

struct Player<'a> {
    script: &'a Script,
    sources: &'a dyn Sources,
    /// The line being played.
    index: usize,
    /// The warnings so far, so that none is repeated.
    said: BTreeSet<String>,
    /// The rules that have been reported.
    broken: BTreeSet<String>,
    report: Report,
}

impl Player<'_> {
    fn play(
        &mut self,
        machine: &Machine,
        options: &Options,
        look: Look<'_>,
    ) -> Result<(), Problems> {
        let mut stage = Stage::new(machine, &self.script.lines, options)?;
        self.take_stock(&stage);
        if self.script.lines.is_empty() {
            let warning =
                Problem::warning("empty-script", "the script is empty, so it tests nothing");
            let warning = Problem { line: 1, column: 1, ..warning };
            self.note(
                warning
                    .remedy(r#"add a line such as {"ticks": 1, "expect": {"active": []}}"#)
                    .in_file(&self.script.file),
            );
        }
        for (index, line) in self.script.lines.iter().enumerate() {
            self.index = index;
            stage.keep_actions(line);
            if let Some(saved) = &line.restore {
                stage.restore(saved, options.trace)?;
            }
            stage.choose(line.bot)?;
            self.play_line(&mut stage, line, look)?;
            look(Moment::Line { number: self.script.written[index].0 }, &stage);
            stage.game.actions.clear();
        }
        Ok(())
    }

    fn play_line(
        &mut self,
        stage: &mut Stage,
        line: &Line,
        look: Look<'_>,
    ) -> Result<(), Problems> {
        if let Some(path) = &line.reload {
            match line.files.is_empty() {
                true => self.reload(
                    stage,
                    &self.sources.resolve(&self.script.file, path),
                    self.sources,
                )?,
                false => self.reload(stage, path, &line.files)?,
            }
        }
        stage.set(&line.set)?;
        if let Some(scale) = line.time_scale {
            let scaled = stage
                .cast()
                .into_iter()
                .try_for_each(|bot| stage.crowd.set_time_scale(bot, scale as f32));
            scaled.map_err(|error| {
                Problem::error("range", error.to_string())
                    .remedy("give 0 to stop the bots, or 1 for the usual pace")
                    .at("/time_scale")
            })?;
        }
        stage.set_peers(&line.peers)?;
        stage.set_holders(&line.holders)?;
        for (task, ending) in &line.finish {
            if let Some(bot) = stage.finish(task, *ending) {
                let what = format!(
                    "cannot finish `{task}`: the running tasks are {}",
                    list(&stage.tasks_of(bot))
                );
                self.note(stage.failure(bot, &what).at(pointer("/finish", task)));
            }
        }
        for (index, event) in line.send.iter().enumerate() {
            stage
                .send(event, &pointer("/send", index))?
                .into_iter()
                .for_each(|warning| self.note(warning));
        }
        for tick in 1..=line.ticks {
            stage.crowd.tick(&mut stage.game, line.dt.unwrap_or(DEFAULT_DT) as f32);
            self.take_stock(stage);
            look(Moment::Tick { is_last: tick == line.ticks }, stage);
        }
        if let Some(expect) = &line.expect {
            stage.failures(expect)?.into_iter().for_each(|failure| self.note(failure));
        }
        Ok(())
    }

    /// A broken machine is survived, as in a game. A missing one is a mistake in the script.
    fn reload(
        &mut self,
        stage: &mut Stage,
        name: &str,
        sources: &dyn Sources,
    ) -> Result<(), Problems> {
        if let Err(cause) = sources.read(name) {
            let problem =
                Problem::error(cause.code, format!("cannot reload `{name}`: {}", cause.message));
            return Err(problem.remedy(cause.remedy).at("/reload").into());
        }
        let reloaded = Machine::from_sources(name, sources).and_then(|machine| {
            stage.crowd.reload_with(&mut stage.game, &machine, &game::bindings(&machine))
        });
        if let Err(problems) = reloaded {
            let message = format!("`{name}` does not load, so the last good machine goes on");
            self.note(Problem::warning("reload", message).at("/reload"));
            for cause in problems.into_iter().filter(Problem::is_error) {
                self.note(Problem { severity: Severity::Warning, ..cause });
            }
        }
        self.take_stock(stage);
        Ok(())
    }

    fn take_stock(&mut self, stage: &Stage) {
        for fault in stage.crowd.faults() {
            let problem = match &fault.rule {
                None => Problem::warning("fault", fault.message.clone()),
                Some(rule) if self.broken.insert(rule.clone()) => {
                    Problem { code: "rule", ..stage.failure(fault.bot, &fault.message) }
                }
                Some(_) => continue,
            };
            self.note(problem.at("/ticks"));
        }
        for change in stage.crowd.changes() {
            let origin = match change.what {
                Happening::Entered(state) => stage.machine().find(state).map(|it| &it.origin),
                Happening::Fired(fired) => {
                    stage.machine().find_transition(fired).map(|it| &it.origin)
                }
                Happening::Exited(_) => None,
            };
            let Some(origin) = origin else { continue };
            if !self.report.covered.contains(origin) {
                self.report.covered.insert(origin.clone());
            }
        }
    }

    fn note(&mut self, problem: Problem) {
        if problem.is_error() {
            self.report.outcome = Outcome::Failed;
        }
        let has_room = self.report.problems.len() < limits::PROBLEMS;
        if has_room && (problem.is_error() || self.said.insert(problem.message.clone())) {
            self.report.problems.push(self.script.locate(self.index, problem));
        }
    }
}
