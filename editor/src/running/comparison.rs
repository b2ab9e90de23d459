//! Plays the edited machines over recordings, on a thread of its own.

use super::session::is_recording;
use super::{Folders, main_name};
use crate::workspace::{Snapshot, file_name, normalize};
use botchart::replay::{Difference, Recording, StandIns};
use botchart::{Problems, Sources};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};

/// The first decision of one bot that differs.
#[derive(Clone)]
pub(crate) struct Finding {
    /// None for the recording that was open when the comparison began, if that is no file.
    pub file: Option<PathBuf>,
    pub difference: Difference,
}

#[derive(Default)]
pub(crate) struct Comparison {
    /// By cause, in the order in which they first happen.
    pub groups: Vec<(String, Vec<Finding>)>,
    /// Why a recording could not be compared, or only in part.
    pub remarks: Vec<String>,
    /// How many recordings were played, and how many bots they had.
    pub recordings: usize,
    pub bots: usize,
    outcomes: Option<Receiver<Outcome>>,
}

#[derive(Default)]
struct Outcome {
    findings: Vec<Finding>,
    remarks: Vec<String>,
    /// None if it was not played.
    bots: Option<usize>,
}

/// The machines of a recording as the designer has them now. Those whose files are unchanged need no stand-in.
pub(crate) fn stand_ins(
    recording: &Recording,
    files: &Snapshot,
    folders: &Folders,
) -> Result<StandIns, Problems> {
    let machines = recording.machines();
    StandIns::new(recording, |name| {
        let recorded =
            |machine| botchart::Machine::files(machine).find(|it| it.0 == name).map(|it| it.1);
        let user = machines.iter().find(|machine| recorded(machine).is_some());
        let homes = user.into_iter().chain(&machines).map(|machine| folders(main_name(machine)));
        let text = homes
            .map(|home| normalize(&home.join(name)))
            .find_map(|it| files.read(&it.to_string_lossy()).ok())?;
        let is_same = user.is_some() && machines.iter().filter_map(recorded).all(|old| old == text);
        (!is_same).then_some(Ok(text))
    })
}

impl Comparison {
    /// `file` is where the recording is. With `whole_folder` the other recordings there are played too.
    pub(crate) fn start(
        (recording, file): (Arc<Recording>, Option<PathBuf>),
        whole_folder: bool,
        (files, folders): (Snapshot, Folders),
        ctx: egui::Context,
    ) -> Self {
        let (sender, outcomes) = mpsc::channel();
        let work = move || {
            let send = |outcome| sender.send(outcome).inspect(|()| ctx.request_repaint());
            send(compare(&recording, file.as_deref(), &files, &folders))?;
            drop(recording);
            for other in file.iter().filter(|_| whole_folder).flat_map(|file| neighbours(file)) {
                send(match Recording::open(&other) {
                    Ok(recording) => compare(&recording, Some(&other), &files, &folders),
                    Err(problem) => {
                        Outcome { remarks: vec![problem.to_string()], ..Outcome::default() }
                    }
                })?;
            }
            Ok::<(), mpsc::SendError<Outcome>>(())
        };
        // As much stack as a main thread has, since machines are compiled here.
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(move || drop(work()));
        let remarks = Vec::from_iter(thread.err().map(|error| error.to_string()));
        Self { outcomes: Some(outcomes), remarks, ..Self::default() }
    }

    /// Takes in what has been found, and says whether more is to come.
    pub(crate) fn poll(&mut self) -> bool {
        while let Some(outcomes) = &self.outcomes {
            match outcomes.try_recv() {
                Ok(outcome) => self.add(outcome),
                Err(TryRecvError::Empty) => return true,
                Err(TryRecvError::Disconnected) => self.outcomes = None,
            }
        }
        false
    }

    fn add(&mut self, Outcome { findings, remarks, bots }: Outcome) {
        self.remarks.extend(remarks);
        self.recordings += usize::from(bots.is_some());
        self.bots += bots.unwrap_or(0);
        for finding in findings {
            match self.groups.iter_mut().find(|group| group.0 == finding.difference.cause) {
                Some(group) => group.1.push(finding),
                None => self.groups.push((finding.difference.cause.clone(), vec![finding])),
            }
        }
    }
}

fn compare(
    recording: &Recording,
    file: Option<&Path>,
    files: &Snapshot,
    folders: &Folders,
) -> Outcome {
    let name = file.map_or("the recording".to_owned(), file_name);
    let refuse = |remark: String| Outcome { remarks: vec![remark], ..Outcome::default() };
    let comparison = match stand_ins(recording, files, folders) {
        Ok(stand_ins) if stand_ins.is_empty() => {
            return refuse(format!("The machines are as in {name}. Edit one, and compare again."));
        }
        Ok(stand_ins) => recording.compare(&stand_ins),
        Err(problems) => {
            let first = problems.iter().find(|it| it.is_error()).map(ToString::to_string);
            return refuse(format!("An edited machine has errors: {}", first.unwrap_or_default()));
        }
    };
    let finding = |difference| Finding { file: file.map(Path::to_owned), difference };
    let bots: BTreeSet<_> = recording.lives().iter().map(|life| life.entity).collect();
    Outcome {
        findings: comparison.differences.into_iter().map(finding).collect(),
        remarks: comparison
            .problems
            .iter()
            .map(|it| format!("In {name}: {}.", it.message))
            .collect(),
        bots: Some(bots.len()),
    }
}

/// The other recordings in a file's folder.
fn neighbours(file: &Path) -> Vec<PathBuf> {
    let entries =
        file.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let mut others: Vec<PathBuf> =
        entries.map(|it| it.path()).filter(|it| it != file && is_recording(it)).collect();
    others.sort();
    others
}
