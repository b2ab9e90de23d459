//! Decides when the recovery copies of unsaved edits are written.

use crate::error::{Error, Result};
use crate::workspace::Workspace;

/// Copies are written this many seconds after an edit.
const DELAY: f64 = 1.0;

#[derive(Default)]
pub(super) struct Recovery {
    /// The workspace's revision that the copies have.
    revision: u64,
    due: Option<f64>,
}

impl Recovery {
    pub(super) fn is_behind(&self, workspace: &Workspace) -> bool {
        self.revision != workspace.revision
    }

    /// This also drops the copies of edits that were undone.
    pub(super) fn write(&mut self, workspace: &Workspace) {
        *self = Self { revision: workspace.revision, due: None };
        workspace.write_recovery();
    }

    pub(super) fn update(&mut self, workspace: &Workspace, ctx: &egui::Context) -> Result {
        if let Some(problem) = workspace.storage.failure() {
            return Err(Error::NoRecovery(problem.into()));
        }
        if !self.is_behind(workspace) || !workspace.storage.is_kept() {
            return Ok(());
        }
        let now = ctx.input(|input| input.time);
        let wait = *self.due.get_or_insert(now + DELAY) - now;
        if wait > 0.05 {
            ctx.request_repaint_after_secs(wait as f32);
        } else {
            self.write(workspace);
            // One more frame shows it if the copy cannot be written.
            ctx.request_repaint_after_secs(DELAY as f32);
        }
        Ok(())
    }
}
