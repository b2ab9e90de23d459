//! A session with its ties to the outside: saved files, the recording, the other player and the report.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use botchart::files::{Kind, Output};
use botchart_sandbox::{
    Change, Files, Folders, Input, MEMORY_CAP, Scenario, Session, TICK_RATE, Tape, TapeView, World,
};
use serde_json::json;

use crate::arguments::Play;
use crate::broken_rules::BrokenRules;
use crate::draft::BLANK;
use crate::failure::Failure;
use crate::net::{self, Lockstep};
use crate::output;
use crate::recording::{self, Hashes, Recorder, Recording, hash_text};
use crate::reloader::Reloader;

/// How many different faults of running machines are told.
const MOST_FAULTS: usize = 20;

const PNG: Kind =
    Kind { name: "a PNG picture", matches: |text| text.starts_with("\u{fffd}PNG\r\n") };

pub(crate) struct Game {
    pub(crate) session: Session,
    pub(crate) reloader: Reloader,
    pub(crate) lockstep: Option<Lockstep>,
    /// What machines did wrong while running, such as a cycle.
    pub(crate) faults: BTreeSet<String>,
    pub(crate) broken_rules: BrokenRules,
    /// Where `--screenshot` writes.
    pub(crate) screenshot: Option<Output>,
    recorder: Option<Recorder>,
    /// Of a recording that is played unchanged.
    expected: Option<Hashes>,
    is_what_if: bool,
    /// For each player, the ticks on which they drove a character.
    driven: [u64; net::PLAYERS],
    json: bool,
}

impl Game {
    pub(crate) fn open(options: &Play) -> Result<Self, Failure> {
        let memory = if options.headless || options.sync_test { 0 } else { MEMORY_CAP };
        let (session, folders, expected) = match &options.replay {
            Some(file) => replay(file, options, memory)?,
            None => {
                let folders =
                    options.homes.folders(&options.scenario, options.machines.as_deref())?;
                (
                    Session::new(Tape::new(Scenario::load(&folders)?, options.seed), memory),
                    folders,
                    None,
                )
            }
        };
        Self::new(session, folders, expected, options)
    }

    /// A floor with nobody on it.
    pub(crate) fn empty(options: &Play) -> Result<Self, Failure> {
        let files = Files::new("untitled.json", BLANK);
        let session = Session::new(Tape::new(Scenario::load(&files)?, options.seed), MEMORY_CAP);
        Self::new(session, options.homes.over_recording(&files)?, None, options)
    }

    fn new(
        mut session: Session,
        folders: Folders,
        expected: Option<Hashes>,
        options: &Play,
    ) -> Result<Self, Failure> {
        let [record, screenshot] = claim_outputs(options, &folders, session.tape())?;
        let lockstep = options
            .players
            .zip(options.player)
            .map(|(both, own)| Lockstep::open(both, own.into()))
            .transpose()?;
        if lockstep.is_some() {
            for command in net::seat_players(session.world()) {
                session.change(Change::Command(command))?;
            }
        }
        let scenario = session.world().scenario();
        warn_about(scenario, &folders);
        let watch = lockstep.is_none() && (options.replay.is_none() || options.opens_window());
        Ok(Self {
            reloader: Reloader::new(folders, scenario, watch),
            screenshot,
            recorder: record.map(|output| Recorder::create(output, &session)).transpose()?,
            is_what_if: session.debugger.run.has_ghost(),
            session,
            lockstep,
            faults: BTreeSet::new(),
            broken_rules: BrokenRules::new(options),
            expected,
            driven: [0; net::PLAYERS],
            json: options.json,
        })
    }

    /// Plays a tick with this process's player holding `input`. Returns false while the other's has not come.
    pub(crate) fn step(
        &mut self,
        input: impl FnOnce() -> Input,
        stepped: impl FnOnce(&World),
    ) -> Result<bool, Failure> {
        let inputs = match &mut self.lockstep {
            Some(lockstep) => lockstep.exchange(input, self.session.world())?,
            None => Some(vec![input()]),
        };
        let Some(inputs) = inputs else { return Ok(false) };
        let mut agrees = Ok(());
        self.session.step(&inputs, |world| {
            if let Some(recorder) = &mut self.recorder {
                recorder.stepped(world);
            }
            agrees = self.expected.as_ref().map_or(Ok(()), |hashes| hashes.check_step(world));
            stepped(world);
        });
        self.tally();
        self.broken_rules.note(&mut self.session);
        self.record()?;
        // A replay that was changed on purpose has nothing to agree with, and one that went wrong says so once.
        let changed = self.session.rewrites() > 0;
        self.expected.take_if(|_| changed || agrees.is_err());
        if changed { Ok(true) } else { agrees.map(|()| true) }
    }

    /// Takes in saved files, and returns them if they loaded.
    pub(crate) fn reload(&mut self) -> Result<Vec<PathBuf>, Failure> {
        let Some(saved) = self.reloader.poll(self.session.world().scenario()) else {
            return Ok(Vec::new());
        };
        let ok = saved.loaded.is_ok();
        match saved.loaded {
            Ok(scenario) => {
                // A slider's move would only repeat them.
                if !saved.files.is_empty() {
                    warn_about(&scenario, &self.reloader.folders);
                }
                self.faults.clear();
                self.broken_rules.start_over();
                self.session.change(Change::Reload(scenario))?;
            }
            Err(error) => output::complain(error),
        }
        for file in saved.files.iter().filter(|_| self.json) {
            output::say(json!({ "reload": file.to_string_lossy(), "ok": ok }));
        }
        self.record()?;
        Ok(if ok { saved.files } else { Vec::new() })
    }

    /// Closes the recording and the link, and prints the report.
    pub(crate) fn finish(mut self) -> Result<(), Failure> {
        if let Some(lockstep) = &mut self.lockstep {
            lockstep.linger();
        }
        self.broken_rules.finish();
        if let Some(recorder) = self.recorder.take() {
            self.session.seek(self.session.tape().length);
            recorder.close(&self.session)?;
        }
        if self.is_what_if {
            self.session.compare();
        }
        output::say(if self.json { self.report().to_string() } else { self.summary() });
        let untouched = self.session.rewrites() == 0;
        self.expected
            .filter(|_| untouched)
            .map_or(Ok(()), |hashes| hashes.check_end(self.session.world()))
    }

    /// Looks for the match's files on disk again, after they were copied out.
    pub(crate) fn find_files(&mut self, options: &Play) -> Result<(), Failure> {
        let folders = match options.replay {
            Some(_) => options.homes.over_recording(self.session.tape().scenario.files())?,
            None => options.homes.folders(&options.scenario, options.machines.as_deref())?,
        };
        self.reloader =
            Reloader::new(folders, self.session.world().scenario(), self.lockstep.is_none());
        Ok(())
    }

    /// Whether a spawn's machine has no file on disk, since it is shipped or recorded.
    pub(crate) fn has_built_in_machines(&self) -> bool {
        let mut spawns = self.session.world().scenario().spec().spawns.iter();
        spawns.any(|spawn| self.reloader.folders.path_of(&spawn.machine).is_none())
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    /// A disk that fails ends the recording, which then reads as cut short.
    pub(crate) fn record(&mut self) -> Result<(), Failure> {
        let written =
            self.recorder.as_mut().map_or(Ok(()), |recorder| recorder.flush(&self.session));
        written.inspect_err(|_| self.recorder = None)
    }

    fn tally(&mut self) {
        let world = self.session.world();
        for (player, ticks) in self.driven.iter_mut().enumerate() {
            *ticks += u64::from(
                world.character_of(player).is_some_and(|character| character.player.is_some()),
            );
        }
        let faults = world.crowds().into_iter().flat_map(|brains| {
            brains.crowd.faults().iter().map(move |it| format!("{}: {}", brains.file, it.message))
        });
        let breaches = world.breaches().filter(|breach| breach.file.is_none());
        for message in faults.chain(breaches.map(|breach| breach.message.to_owned())) {
            if self.faults.len() < MOST_FAULTS && self.faults.insert(message.clone()) {
                output::warn(message);
            }
        }
    }

    fn report(&self) -> serde_json::Value {
        let mut report = report(self.session.world(), self.session.tape().seed);
        report["player_ticks"] = json!(self.driven);
        if self.is_what_if {
            let found = self.session.debugger.run.difference().zip(self.session.parting());
            report["first_difference"] = json!(found.map(|(it, (bot, tick))| {
                json!({ "tick": tick, "bot": bot, "name": it.name, "old": it.old, "new": it.new })
            }));
        }
        report
    }

    fn summary(&self) -> String {
        let difference = self.is_what_if.then(|| match self.session.debugger.run.difference() {
            Some(difference) => format!("\nfirst difference, {difference}"),
            None => "\nno decision differs from the recording".to_owned(),
        });
        let is_built_in = self.reloader.folders.searched().is_empty() && self.expected.is_none();
        let offer = if is_built_in {
            "\nThe machines are built in: `botchart-sandbox copy-out` copies them here for editing."
        } else {
            ""
        };
        summary(self.session.world()) + &difference.unwrap_or_default() + offer
    }
}

/// Those of `--record` and `--screenshot`.
fn claim_outputs(
    options: &Play,
    folders: &Folders,
    tape: TapeView,
) -> Result<[Option<Output>; 2], Failure> {
    let Play { record, screenshot, replay, .. } = options;
    let inputs = folders.inputs(tape.scenario.files());
    let claim = |path: &Option<PathBuf>, kind, other: &Option<PathBuf>| {
        let in_use = inputs.iter().chain(replay).chain(other);
        path.as_ref().map(|path| Output::claim(path, kind, in_use)).transpose()
    };
    Ok([claim(record, recording::FILE_KIND, screenshot)?, claim(screenshot, PNG, record)?])
}

fn warn_about(scenario: &Scenario, folders: &Folders) {
    scenario.warnings().iter().chain(&folders.hidden(scenario.files())).for_each(output::complain);
}

fn replay(
    file: &Path,
    options: &Play,
    memory: usize,
) -> Result<(Session, Folders, Option<Hashes>), Failure> {
    let Recording { tape, hashes } = Recording::read(file)?;
    if hashes.end.is_none() {
        output::warn(format_args!(
            "{} was cut short; it plays up to tick {}",
            file.display(),
            tape.length
        ));
    }
    if !hashes.are_comparable {
        output::complain(format_args!(
            "note: {} is from another version of the sandbox, so the match may go differently, and its hashes are not compared",
            file.display()
        ));
    }
    let Some(machines) = options.machines.as_deref() else {
        let folders = options.homes.over_recording(tape.scenario.files())?;
        return Ok((Session::new(tape, memory), folders, Some(hashes)));
    };
    let over = |scenario: &Scenario| Folders::over(scenario.files().clone(), Some(machines));
    let folders = over(&tape.scenario)?;
    if !tape.scenario.files().iter().any(|(name, _)| folders.path_of(name).is_some()) {
        output::warn(format_args!(
            "{} has none of the recording's files, so nothing is changed",
            machines.display()
        ));
    }
    let changed = tape.with_scenarios(|scenario| scenario.load_again(&over(scenario)?))?;
    Ok((Session::what_if(changed, tape, memory), folders, None))
}

pub(crate) fn report(world: &World, seed: u64) -> serde_json::Value {
    let teams = world
        .teams()
        .iter()
        .map(|team| json!({ "name": team.name, "score": team.score, "wins": team.wins }));
    json!({
        "scenario": world.scenario().spec().name,
        "seed": seed,
        "ticks": world.tick(),
        "hash": hash_text(world.hash()),
        "teams": teams.collect::<Vec<_>>(),
        "states": world.state_counts(),
    })
}

pub(crate) fn summary(world: &World) -> String {
    let (name, ticks, hash) =
        (&world.scenario().spec().name, world.tick(), hash_text(world.hash()));
    let mut lines = vec![format!(
        "{name}: {ticks} ticks ({:.1} s), hash {hash}",
        ticks as f64 / f64::from(TICK_RATE)
    )];
    let teams = world.teams().iter();
    lines
        .extend(teams.map(|team| {
            format!("  {}: score {}, rounds won {}", team.name, team.score, team.wins)
        }));
    for (machine, counts) in world.state_counts() {
        let used = counts.values().filter(|&&ticks| ticks > 0).count();
        lines.push(format!("  machine {machine}: {used} of {} leaf states used", counts.len()));
    }
    lines.join("\n")
}
