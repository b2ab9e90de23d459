//! The bots of a snapshot, with no game around them.

use std::convert::Infallible;

use serde::Deserialize;
use serde_json::Value as Json;

use super::{Frame, Simulation};
use crate::record::Recorder;
use crate::{
    Bindings, Crowd, Entity, Error, Machine, PopulationSnapshot, Problems, SavedBot, Snapshot,
};

/// A snapshot to [rewind](super::Rewind). When it is played on, inputs stay as they are, conditions are false and tasks never end.
#[derive(Clone)]
pub struct Restored(Vec<Crowd>);

impl Restored {
    /// Whether this looks like a [`Snapshot`], a [`PopulationSnapshot`] or a [`SavedBot`].
    pub fn is_snapshot(json: &Json) -> bool {
        json.get("root").is_none()
            && ["checksum", "next_entity"].iter().any(|key| json.get(key).is_some())
    }

    /// Opens one of those. `on_disk` may give a machine for the name of a main file, in place of the bare one in the snapshot.
    pub fn new(json: &Json, on_disk: impl Fn(&str) -> Option<Machine>) -> Result<Restored, Error> {
        let bad = |error: serde_json::Error| Error::BadSnapshot(error.to_string());
        let snapshots: Vec<Snapshot> = match json.get("next_entity") {
            Some(_) => PopulationSnapshot::deserialize(json)
                .map_err(bad)?
                .kinds()
                .map(|it| it.1.clone())
                .collect(),
            None => vec![Snapshot::deserialize(json).map_err(bad)?],
        };
        let restore = |snapshot: &Snapshot| {
            let own = snapshot.machine()?;
            let found = own.files().next().and_then(|(name, _)| on_disk(name));
            // An edited one would move the bots on, as a reload does.
            let machine = found.filter(|found| found.runs_like(&own)).unwrap_or(own);
            let crowd = Crowd::new(&machine, &Bindings::idle(&machine), 0);
            let mut crowd = crowd.map_err(|problems| Error::BadSnapshot(problems.to_string()))?;
            crowd.check_rules(true);
            crowd.restore(&mut (), snapshot).or_else(|error| {
                match SavedBot::deserialize(json) {
                    Ok(saved) => crowd.insert(&mut (), &saved).map(drop),
                    Err(_) => Err(error),
                }
            })?;
            Ok(crowd)
        };
        snapshots.iter().map(restore).collect::<Result<_, _>>().map(Restored)
    }
}

impl Simulation for Restored {
    type Change = Infallible;
    const DT: f64 = 1.0 / 60.0;

    fn step(&mut self) {
        self.0.iter_mut().for_each(|crowd| crowd.tick(&mut (), Self::DT as f32));
    }

    fn apply(&mut self, change: &Infallible) -> Result<(), Problems> {
        match *change {}
    }

    fn frame(&self) -> Frame<'_> {
        Frame::new(&(), &self.0)
    }

    fn watch(&mut self, entity: Option<Entity>) {
        for crowd in &mut self.0 {
            crowd.observe(true);
            crowd.watch(entity.and_then(|entity| crowd.bot_of(entity)));
        }
    }

    fn bytes(&self) -> usize {
        self.0.iter().map(Crowd::bytes).sum()
    }

    fn record(&mut self, recorder: &Recorder) {
        self.0.iter_mut().for_each(|crowd| crowd.record(recorder));
    }
}
