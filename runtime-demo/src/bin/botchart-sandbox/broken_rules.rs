//! Saves a recording of the bots when a rule is broken, as a game's recorder does.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use botchart_sandbox::{Session, Stretch, TICK_RATE};

use crate::arguments::Play;
use crate::failure::Failure;
use crate::output;

const USUAL_FOLDER: &str = "broken-rules";
/// How far back a recording goes.
const TICKS: u64 = 30 * TICK_RATE as u64;

pub(crate) struct BrokenRules {
    /// Where the last recording went, or why it was not saved.
    pub(crate) news: Option<String>,
    folder: Option<PathBuf>,
    /// The rules that have their recording, each with its machine's file.
    seen: BTreeSet<(Option<String>, String)>,
    /// A stretch is played again to be recorded, which would hold the window up.
    saving: Vec<JoinHandle<Result<PathBuf, Failure>>>,
}

impl BrokenRules {
    pub(crate) fn new(options: &Play) -> Self {
        let usual = options.opens_window().then(|| USUAL_FOLDER.into());
        let folder = options.broken_rules.clone().or(usual);
        Self { news: None, folder, seen: BTreeSet::new(), saving: Vec::new() }
    }

    /// Call it after each step. Only the first breach of a rule is saved.
    pub(crate) fn note(&mut self, session: &mut Session) {
        let known = self.seen.len();
        let breaches = session.world().breaches();
        self.seen.extend(breaches.map(|it| (it.file.map(str::to_owned), it.rule.to_owned())));
        match &self.folder {
            _ if self.seen.len() == known => {}
            Some(folder) => {
                let (folder, name) = (folder.clone(), file_name(session));
                let stretch = session.last(TICKS);
                self.saving.push(thread::spawn(move || save(stretch, &folder, &name)));
            }
            None if known == 0 => output::complain(
                "note: with `--broken-rules DIR`, a broken rule saves a recording of the bots",
            ),
            None => {}
        }
    }

    /// After a reload a rule may be broken for another reason.
    pub(crate) fn start_over(&mut self) {
        self.seen.clear();
        self.news = None;
    }

    /// Tells of the recordings that are done. Returns whether more are under way.
    pub(crate) fn poll(&mut self) -> bool {
        while self.saving.first().is_some_and(JoinHandle::is_finished) {
            self.wait_for_one();
        }
        !self.saving.is_empty()
    }

    pub(crate) fn finish(&mut self) {
        while !self.saving.is_empty() {
            self.wait_for_one();
        }
    }

    fn wait_for_one(&mut self) {
        let (level, news) = match self.saving.remove(0).join() {
            Ok(Ok(file)) => {
                ("note", format!("the recording of the broken rule is in {}", file.display()))
            }
            Ok(Err(failure)) => {
                let cause = failure.message.trim_start_matches("error: ");
                ("warning", format!("the recording of the broken rule was not saved: {cause}"))
            }
            Err(panic) => std::panic::resume_unwind(panic),
        };
        output::complain(format_args!("{level}: {news}"));
        self.news = Some(news);
    }
}

fn file_name(session: &Session) -> String {
    let scenario = output::file_stem(&session.world().scenario().spec().name);
    format!("{scenario}-seed-{}-tick-{}.botrec", session.tape().seed, session.tick())
}

fn save(stretch: Stretch, folder: &Path, name: &str) -> Result<PathBuf, Failure> {
    fs::create_dir_all(folder).map_err(|error| Failure::file(folder, error))?;
    let file = botchart::files::normalize(&folder.join(name));
    stretch.record().save(&file)?;
    Ok(file)
}
