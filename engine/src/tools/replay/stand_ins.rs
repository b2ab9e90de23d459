//! Edited machines, to play in place of the recorded ones.

use super::Recording;
use crate::{Machine, Problem, Problems};

/// For each recorded machine that was edited, the one that stands in for it.
#[derive(Clone, Debug, Default)]
pub struct StandIns(Vec<(Machine, Machine)>);

impl StandIns {
    /// Loads the recording's machines again. `edited` gives the text that replaces the file of that name, if any does.
    pub fn new(
        recording: &Recording,
        edited: impl Fn(&str) -> Option<Result<String, Problem>>,
    ) -> Result<StandIns, Problems> {
        let mut pairs = Vec::new();
        for machine in recording.machines() {
            let Some((main, _)) = machine.files().next() else { continue };
            if machine.files().all(|(name, _)| edited(name).is_none()) {
                continue;
            }
            let read = |name: &str| {
                let recorded = || {
                    machine.files().find(|file| file.0 == name).map(|file| Ok(file.1.to_owned()))
                };
                let missing = || {
                    Err(Problem::error(
                        "missing-file",
                        "it is neither among the edited files nor in the recording",
                    ))
                };
                edited(name).or_else(recorded).unwrap_or_else(missing)
            };
            pairs.push((machine.clone(), Machine::from_sources(main, &read)?));
        }
        Ok(StandIns(pairs))
    }

    /// The files of a folder stand in for those of the same names. Of several, the one that shares most of its path counts.
    #[cfg(feature = "files")]
    pub fn in_folder(
        recording: &Recording,
        folder: impl AsRef<std::path::Path>,
    ) -> Result<StandIns, Problems> {
        let namesake = |name: &str| {
            let parts: Vec<&str> = name.split(['/', '\\']).collect();
            let is_plain = |part: &&str| !matches!(*part, "" | "." | "..") && !part.contains(':');
            let endings =
                (0..parts.len()).map(|start| &parts[start..]).filter(|it| it.iter().all(is_plain));
            endings.map(|ending| folder.as_ref().join(ending.join("/"))).find(|path| path.is_file())
        };
        StandIns::new(recording, |name| namesake(name).map(crate::files::read)).map_err(
            |problems| {
                let relocate = |problem: Problem| match namesake(&problem.file) {
                    Some(path) => Problem { file: path.display().to_string(), ..problem },
                    None => problem,
                };
                problems.into_iter().map(relocate).collect()
            },
        )
    }

    /// Whether no machine has one.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn of(&self, recorded: &Machine) -> Machine {
        self.0.iter().find(|pair| pair.0 == *recorded).map_or(recorded, |pair| &pair.1).clone()
    }

    /// The inputs that an edited machine reads and the recording lacks.
    pub(super) fn new_inputs(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|(old, new)| {
            let inputs = new.variables().iter().filter(|it| it.role == crate::Role::Input);
            let is_new = |it: &&crate::Variable| {
                !old.variables()
                    .iter()
                    .any(|old| old.name == it.name && old.place.shape == it.place.shape)
            };
            inputs.filter(is_new).map(|input| input.name.as_str())
        })
    }
}
