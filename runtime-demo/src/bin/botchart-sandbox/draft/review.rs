//! Loads a draft in the background, to learn what is wrong with it and what its machines offer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::{fs, io};

use botchart::json::{self, Document};
use botchart::{Machine, Problem, Sources};
use botchart_sandbox::{Folders, Level, Scenario, Source, shipped_machines};
use serde_json::{Value, json};

use super::{Draft, Item};

#[derive(Clone, Default)]
pub(crate) struct Review {
    /// Errors first. One in a machine's file belongs to no item.
    pub(crate) problems: Vec<(Option<Item>, Problem)>,
    /// Those of the spawns' machines that load, by file.
    pub(crate) machines: BTreeMap<String, Machine>,
    /// The files that a spawn could run.
    pub(crate) choices: BTreeSet<String>,
    /// The floor and the mesh alone, which can be shown whatever else is wrong.
    pub(crate) ground: Option<Arc<Level>>,
    /// The scenario that has only that ground.
    ground_text: String,
    /// The last one that loaded, whose navmesh may do again.
    scenario: Option<Scenario>,
}

#[derive(Default)]
pub(crate) struct Reviewer {
    pub(crate) review: Review,
    /// The text and the file that were last given to a thread.
    asked: Option<(String, PathBuf)>,
    thread: Option<JoinHandle<Review>>,
}

impl Reviewer {
    /// Takes in a finished review, and starts the next if the draft has changed. Returns whether the review is of the draft as it is.
    pub(crate) fn update(&mut self, draft: &Draft, folders: impl FnOnce() -> Folders) -> bool {
        if self.thread.as_ref().is_some_and(JoinHandle::is_finished) {
            self.wait();
        }
        let is_asked =
            |(text, file): &(String, PathBuf)| text == draft.text() && file == draft.file();
        if self.thread.is_none() && !self.asked.as_ref().is_some_and(is_asked) {
            let (text, value) = (draft.text().to_owned(), draft.value().clone());
            self.asked = Some((text.clone(), draft.file().to_owned()));
            let (folders, earlier) = (folders(), self.review.clone());
            self.thread = Some(thread::spawn(move || review(&folders, &text, &value, earlier)));
        }
        self.thread.is_none()
    }

    pub(crate) fn wait(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.review = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    }

    /// For when other files may have changed.
    pub(crate) fn ask_again(&mut self) {
        self.wait();
        self.asked = None;
        self.review.ground_text.clear();
        self.review.choices.clear();
    }
}

fn review(folders: &Folders, text: &str, file: &Value, earlier: Review) -> Review {
    let source = Unsaved { folders, text };
    let (scenario, mut problems) = match earlier
        .scenario
        .as_ref()
        .map_or_else(|| Scenario::load(&source), |it| it.load_again(&source))
    {
        Ok(scenario) => (Some(scenario.clone()), scenario.warnings().to_vec()),
        Err(problems) => (None, problems.into_iter().collect()),
    };
    let name = source.scenario().0;
    // The editor lists the machines' warnings.
    problems.retain(|problem| problem.is_error() || problem.file == name);
    problems.sort_by_key(|problem| problem.severity);
    let locate = |it: Problem| ((it.file == name).then(|| Item::at(file, &it.pointer)), it);

    let spawns = file["spawns"].as_array().into_iter().flatten();
    let names: BTreeSet<_> = spawns.filter_map(|spawn| spawn["machine"].as_str()).collect();
    let machine = |name: &str| {
        let loaded = scenario.as_ref().and_then(|scenario| scenario.machine(name).cloned());
        Some((name.to_owned(), loaded.or_else(|| Machine::from_sources(name, &source).ok())?))
    };

    let mut level = file["level"].as_object().cloned().unwrap_or_default();
    level.retain(|key, _| ["floor", "mesh", "scale"].contains(&key.as_str()));
    let ground_text =
        json!({ "format": 1, "name": "", "level": level, "teams": [{ "name": "" }] }).to_string();
    let ground = match ground_text == earlier.ground_text {
        true => earlier.ground,
        false => Scenario::load(&Unsaved { folders, text: &ground_text })
            .ok()
            .map(|scenario| scenario.level().clone()),
    };
    Review {
        problems: problems.into_iter().map(locate).collect(),
        machines: names.into_iter().filter_map(machine).collect(),
        choices: if earlier.choices.is_empty() { choices(folders) } else { earlier.choices },
        ground,
        ground_text,
        scenario: scenario.or(earlier.scenario),
    }
}

/// The machines and variants at the top of each folder that is searched, and the shipped ones.
fn choices(folders: &Folders) -> BTreeSet<String> {
    let listed = folders.searched().iter().flat_map(fs::read_dir).flatten().flatten();
    let listed = listed.filter_map(|entry| entry.file_name().into_string().ok());
    let shipped = shipped_machines().iter().map(|(name, _)| (*name).to_owned());
    let is_machine = |name: &String| {
        let text = Sources::read(&Unsaved { folders, text: "" }, name).unwrap_or_default();
        Document::parse("", &text).is_ok_and(|it| {
            botchart::format::is_machine_file(it.value()) && it.value()["kind"] != "library"
        })
    };
    let is_json = |name: &String| Path::new(name).extension().is_some_and(|it| it == "json");
    let names: BTreeSet<_> = listed.chain(shipped).filter(|name| !name.contains('/')).collect();
    names.into_iter().filter(is_json).filter(is_machine).collect()
}

/// The folders' files, with another text for the scenario.
struct Unsaved<'a> {
    folders: &'a Folders,
    text: &'a str,
}

impl Source for Unsaved<'_> {
    fn scenario(&self) -> (String, io::Result<Vec<u8>>) {
        // No machine's name ends with a slash, so a problem's file tells whose it is.
        ("the scenario/".to_owned(), Ok(self.text.into()))
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.folders.read(name)
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        self.folders.resolve(from, path)
    }
}

impl Sources for Unsaved<'_> {
    fn read(&self, name: &str) -> Result<String, Problem> {
        let bytes = self.folders.read(name);
        json::decode(name, &bytes.map_err(|it| Problem::error("unreadable", it.to_string()))?)
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        self.folders.resolve(from, path)
    }
}
