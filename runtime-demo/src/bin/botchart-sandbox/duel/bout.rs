//! The two matches of one seed.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use botchart::{Disk, Machine, Sources};
use botchart_sandbox::{
    Body, Character, EDITION, Files, Folders, Scenario, ScenarioFile, Source, Spawn, World,
    read_file,
};
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde_json::Value;

use super::results::{Broken, Ending, Point, Terms, Time};
use crate::arguments::Duel;
use crate::failure::Failure;
use crate::home::Homes;

#[derive(Clone)]
pub(super) struct Contender {
    /// As the user wrote it.
    pub(super) label: String,
    /// What the scenario calls it. A file goes by its whole path, since both may have the same name.
    pub(super) name: String,
    folder: Option<PathBuf>,
    /// The text of a file that is not written yet.
    draft: Option<String>,
}

impl Contender {
    pub(super) fn new(machine: &Path) -> Result<Self, Failure> {
        if machine.is_file() {
            return Self::file(machine, None);
        }
        let label = machine.display().to_string();
        Ok(Self { name: label.clone(), label, folder: None, draft: None })
    }

    pub(super) fn file(machine: &Path, draft: Option<String>) -> Result<Self, Failure> {
        let path = std::path::absolute(machine).map_err(|error| Failure::file(machine, error))?;
        Ok(Self {
            label: machine.display().to_string(),
            name: path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/"),
            folder: path.parent().map(Path::to_owned),
            draft,
        })
    }
}

/// Finds what a contender's file names beside it, or else among the other machines.
struct Corners<'a>(&'a Folders, &'a [Contender]);

impl Source for Corners<'_> {
    fn scenario(&self) -> (String, io::Result<Vec<u8>>) {
        self.0.scenario()
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let named = self.1.iter().find(|contender| contender.name == name);
        if let Some(draft) = named.and_then(|contender| contender.draft.clone()) {
            return Ok(draft.into());
        }
        let path = Path::new(name);
        if path.is_absolute() && path.is_file() {
            return read_file(path);
        }
        let inside = self
            .1
            .iter()
            .filter_map(|contender| path.strip_prefix(contender.folder.as_ref()?).ok()?.to_str());
        self.0.read(inside.min_by_key(|name| name.len()).unwrap_or(name))
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        if Path::new(from).is_absolute() {
            Disk.resolve(from, path)
        } else {
            self.0.resolve(from, path)
        }
    }
}

/// Where duels are fought, and for how long.
pub(super) struct Venue {
    pub(super) folders: Folders,
    scenario: Scenario,
    ticks: u64,
}

impl Venue {
    pub(super) fn open(duel: &Duel) -> Result<Self, Failure> {
        let folders = Homes::default().folders(&duel.scenario, duel.machines.as_deref())?;
        let scenario = Scenario::load(&folders)?;
        let spec = scenario.spec();
        if !(0..2).all(|team| fighters(spec).any(|(own, _)| own == team)) {
            return Err(Failure::input(format_args!(
                "a duel needs two teams with spawns, which `{}` lacks",
                spec.name
            )));
        }
        Ok(Self { folders, scenario, ticks: duel.ticks })
    }

    /// Whether a spawn that a contender takes over gives this param a value of its own.
    pub(super) fn sets(&self, param: &str) -> bool {
        fighters(self.scenario.spec()).any(|(_, spawn)| spawn.params.contains_key(param))
    }

    /// `contenders` starts with the two that fight; what the others name is found too.
    /// `setting` is a param of the first machine, and its value.
    pub(super) fn bout(
        &self,
        contenders: &[Contender],
        setting: Option<(&str, &Value)>,
    ) -> Result<Bout, Failure> {
        let side = |first| {
            self.scenario.edited(&Corners(&self.folders, contenders), |spec| {
                enlist(spec, contenders, first, setting)
            })
        };
        Ok(Bout {
            sides: [side(0)?, side(1)?],
            names: [0, 1].map(|index| contenders[index].name.clone()),
            labels: [0, 1].map(|index| contenders[index].label.clone()),
            ticks: self.ticks,
        })
    }
}

/// The spawns that the contenders take over, each with its team.
fn fighters(spec: &ScenarioFile) -> impl Iterator<Item = (usize, &Spawn)> {
    spec.spawns.iter().filter_map(|spawn| Some((side_of(spec, spawn)?, spawn)))
}

/// A director keeps its own machine.
fn side_of(spec: &ScenarioFile, spawn: &Spawn) -> Option<usize> {
    spec.team(&spawn.team).filter(|&team| team < 2 && spawn.body != Body::None)
}

pub(super) struct Bout {
    /// With the first machine as team 0, and as team 1.
    sides: [Scenario; 2],
    names: [String; 2],
    labels: [String; 2],
    ticks: u64,
}

impl Bout {
    pub(super) fn terms(&self, sweep: Option<String>) -> Terms {
        Terms {
            scenario: self.sides[0].spec().name.clone(),
            machines: self.labels.clone(),
            ticks: self.ticks,
            sweep,
            checksum: self.checksum(),
        }
    }

    pub(super) fn first_machine(&self) -> &Machine {
        self.sides[0].machine(&self.names[0]).expect("its team has a spawn")
    }

    /// The files on disk that it is played from.
    pub(super) fn inputs(&self, folders: &Folders) -> Vec<PathBuf> {
        let by_path = self.files().iter().map(|(name, _)| PathBuf::from(name));
        by_path.filter(|path| path.is_absolute()).chain(folders.inputs(self.files())).collect()
    }

    /// All that was read.
    pub(super) fn files(&self) -> &Files {
        self.sides[0].files()
    }

    /// Of the content of all files, wherever they lie, and of the sandbox's edition.
    fn checksum(&self) -> u32 {
        let files = self.files();
        let scenario = files.scenario().1.unwrap_or_default();
        let edition = EDITION.to_le_bytes();
        let contents = files.iter().map(|(_, bytes)| bytes).chain([&scenario[..], &edition]);
        contents.map(crc32fast::hash).fold(0, u32::wrapping_add)
    }

    /// Plays on all cores.
    pub(super) fn play(&self, seeds: Range<u64>, progress: &ProgressBar) -> Point {
        let points = seeds.into_par_iter().map(|seed| self.play_seed(seed));
        points.inspect(|_| progress.inc(1)).reduce(Point::default, Point::join).rated()
    }

    fn play_seed(&self, seed: u64) -> Point {
        let mut time = [Time::default(), Time::default()];
        let mut broken = BTreeMap::new();
        let endings = [0, 1].map(|first| {
            let mut world = World::new(&self.sides[first], seed);
            let mut counts = BTreeMap::new();
            while world.outcome().is_none() && world.tick() < self.ticks {
                world.step(&[]);
                count(&world, &mut counts);
                for breach in world.breaches() {
                    let owner = breach.file.map_or("the scenario", |file| self.label_of(file));
                    broken.entry(format!("`{}` of {owner}", breach.rule)).or_insert_with(|| {
                        Broken {
                            seeds: 1,
                            seed,
                            swapped: first == 1,
                            tick: world.tick(),
                            character: breach.character.0,
                        }
                    });
                }
            }
            for ((team, crowd), counts) in counts {
                counts.add_to(
                    &mut time[usize::from(team != first)],
                    world.crowds()[crowd].crowd.machine(),
                );
            }
            ending(&world, first)
        });
        Point { seeds: [(seed, endings)].into(), time, broken, ..Point::default() }
    }

    fn label_of<'a>(&'a self, file: &'a str) -> &'a str {
        self.names.iter().position(|name| name == file).map_or(file, |index| &self.labels[index])
    }
}

/// Gives team `first` to the first contender, and the other to the second.
fn enlist(
    spec: &mut ScenarioFile,
    contenders: &[Contender],
    first: usize,
    setting: Option<(&str, &Value)>,
) {
    // A room would choose the machines itself.
    spec.room = None;
    spec.bot_rules.values_mut().for_each(|rule| rule.may_fit_nobody = true);
    for index in 0..spec.spawns.len() {
        let Some(team) = side_of(spec, &spec.spawns[index]) else { continue };
        let spawn = &mut spec.spawns[index];
        spawn.machine.clone_from(&contenders[usize::from(team != first)].name);
        if let Some((param, value)) = setting.filter(|_| team == first) {
            spawn.params.insert(param.to_owned(), value.clone());
        }
    }
}

fn ending(world: &World, first: usize) -> Ending {
    let order = match world.outcome() {
        Some(outcome) => (outcome.winner == Some(first)).cmp(&(outcome.winner == Some(1 - first))),
        None => world.teams()[first].score.cmp(&world.teams()[1 - first].score),
    };
    match order {
        Ordering::Greater => Ending::Won,
        Ordering::Equal => Ending::Drawn,
        Ordering::Less => Ending::Lost,
    }
}

/// Bot-ticks of one team in one crowd. The world's own table goes by a machine's name, which two versions share.
struct Counts {
    all: u64,
    by_state: Vec<u64>,
}

impl Counts {
    fn add_to(&self, time: &mut Time, machine: &Machine) {
        time.bot_ticks += self.all;
        for (state, ticks) in
            machine.states().iter().zip(&self.by_state).filter(|(state, _)| state.is_leaf)
        {
            *time.states.entry(state.path.clone()).or_default() += ticks;
        }
    }
}

fn count(world: &World, counts: &mut BTreeMap<(usize, usize), Counts>) {
    let fights = |character: &&Character| character.team < 2 && character.body != Body::None;
    for character in world.characters().iter().filter(fights) {
        let Some(mind) = character.mind else { continue };
        let crowd = world.crowds()[mind.crowd].crowd;
        let empty = || Counts { all: 0, by_state: vec![0; crowd.machine().states().len()] };
        let counts = counts.entry((character.team, mind.crowd)).or_insert_with(empty);
        counts.all += 1;
        crowd
            .leaves(mind.bot)
            .into_iter()
            .flatten()
            .for_each(|leaf| counts.by_state[leaf.id.index()] += 1);
    }
}
