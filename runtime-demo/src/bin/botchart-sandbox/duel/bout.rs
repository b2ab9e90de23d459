//! The two matches of one seed.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use botchart::{Disk, Sources};
use botchart_sandbox::{EDITION, Files, Folders, Scenario, ScenarioFile, Source, World, read_file};
use serde_json::Value;

use super::results::{Ending, Point, Time};
use crate::failure::Failure;

pub(super) struct Contender {
    /// As the user wrote it.
    pub(super) label: String,
    /// What the scenario calls it. A file goes by its whole path, since both may have the same name.
    name: String,
    folder: Option<PathBuf>,
}

impl Contender {
    pub(super) fn new(machine: &Path) -> Result<Self, Failure> {
        let label = machine.display().to_string();
        if !machine.is_file() {
            return Ok(Self { name: label.clone(), label, folder: None });
        }
        let path = std::path::absolute(machine).map_err(|error| Failure::file(machine, error))?;
        let name = path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/");
        Ok(Self { label, name, folder: path.parent().map(Path::to_owned) })
    }
}

/// Finds what a contender's file names beside it, or else among the other machines.
struct Corners<'a>(&'a Folders, &'a [Contender; 2]);

impl Source for Corners<'_> {
    fn scenario(&self) -> (String, io::Result<Vec<u8>>) {
        self.0.scenario()
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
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

pub(super) struct Bout {
    /// With the first machine as team 0, and as team 1.
    sides: [Scenario; 2],
    ticks: u64,
}

impl Bout {
    /// `setting` is a param of the first machine, and its value.
    pub(super) fn new(
        folders: &Folders,
        contenders: &[Contender; 2],
        setting: Option<(&str, &Value)>,
        ticks: u64,
    ) -> Result<Self, Failure> {
        let scenario = Scenario::load(folders)?;
        let spec = scenario.spec();
        let manned = spec
            .teams
            .iter()
            .take(2)
            .filter(|team| spec.spawns.iter().any(|spawn| spawn.team == team.name));
        if manned.count() < 2 {
            return Err(Failure::input(format_args!(
                "a duel needs two teams with spawns, which `{}` lacks",
                spec.name
            )));
        }
        let side = |first| {
            scenario.edited(&Corners(folders, contenders), |spec| {
                enlist(spec, contenders, first, setting)
            })
        };
        Ok(Self { sides: [side(0)?, side(1)?], ticks })
    }

    /// The files on disk that it is played from.
    pub(super) fn inputs(&self, folders: &Folders) -> Vec<PathBuf> {
        let by_path = self.files().iter().map(|(name, _)| PathBuf::from(name));
        by_path.filter(|path| path.is_absolute()).chain(folders.inputs(self.files())).collect()
    }

    pub(super) fn scenario_name(&self) -> &str {
        &self.sides[0].spec().name
    }

    /// All that was read.
    pub(super) fn files(&self) -> &Files {
        self.sides[0].files()
    }

    /// Of the content of all files, wherever they lie, and of the sandbox's edition.
    pub(super) fn checksum(&self) -> u32 {
        let files = self.files();
        let scenario = files.scenario().1.unwrap_or_default();
        let edition = EDITION.to_le_bytes();
        let contents = files.iter().map(|(_, bytes)| bytes).chain([&scenario[..], &edition]);
        contents.map(crc32fast::hash).fold(0, u32::wrapping_add)
    }

    pub(super) fn play(&self, seed: u64) -> Point {
        let mut time = [Time::default(), Time::default()];
        let endings = [0, 1].map(|first| {
            let mut world = World::new(&self.sides[first], seed);
            let mut counts = BTreeMap::new();
            while world.outcome().is_none() && world.tick() < self.ticks {
                world.step(&[]);
                count(&world, &mut counts);
            }
            for ((team, crowd), counts) in counts {
                counts.add_to(
                    &mut time[usize::from(team != first)],
                    world.crowds()[crowd].crowd.machine(),
                );
            }
            ending(&world, first)
        });
        Point { seeds: [(seed, endings)].into(), time, ..Point::default() }
    }
}

/// Gives team `first` to the first contender, and the other to the second.
fn enlist(
    spec: &mut ScenarioFile,
    contenders: &[Contender; 2],
    first: usize,
    setting: Option<(&str, &Value)>,
) {
    // A room would choose the machines itself.
    spec.room = None;
    for spawn in &mut spec.spawns {
        let Some(team) = spec.teams.iter().take(2).position(|team| team.name == spawn.team) else {
            continue;
        };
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
    fn add_to(&self, time: &mut Time, machine: &botchart::Machine) {
        time.bot_ticks += self.all;
        for (state, ticks) in
            machine.states().iter().zip(&self.by_state).filter(|(state, _)| state.is_leaf)
        {
            *time.states.entry(state.path.clone()).or_default() += ticks;
        }
    }
}

fn count(world: &World, counts: &mut BTreeMap<(usize, usize), Counts>) {
    for character in world.characters().iter().filter(|character| character.team < 2) {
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
