//! A scenario, loaded: its file, its baked level and its compiled machines.
#![allow(unused)]

pub(crate) mod source;
pub mod spec;

use std::sync::Arc;

use crate::{Error, Files, Level, Source};
use spec::ScenarioFile;

/// All that a match is played from. It never changes, and is cheap to clone.
#[derive(Clone)]
pub struct Scenario {
    spec: Arc<ScenarioFile>,
    files: Arc<Files>,
    level: Arc<Level>,
}

impl Scenario {
    /// Reads and checks a scenario, bakes its level and compiles its machines.
    pub fn load(source: &dyn Source) -> Result<Self, Error> {
        Err(Error::in_file("scenario", "not built yet"))
    }

    /// Loads the files again, and bakes only if the level has changed. Give the result to `World::reload`.
    pub fn load_again(&self, source: &dyn Source) -> Result<Self, Error> {
        Self::load(source)
    }

    /// The same scenario with its file changed in memory, as a duel swaps a team's machine or sets a param.
    pub fn edited(
        &self,
        source: &dyn Source,
        edit: impl FnOnce(&mut ScenarioFile),
    ) -> Result<Self, Error> {
        Self::load(source)
    }

    /// The scenario's file.
    pub fn spec(&self) -> &ScenarioFile {
        &self.spec
    }

    /// Every file that was read. Loading from these gives the same scenario.
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// Warnings about the machines, ready to print.
    pub fn warnings(&self) -> &[String] {
        &[]
    }
}
