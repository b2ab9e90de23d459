//! Keeps the list of breakpoints, and tells the host when it changes.

use super::actions::Editing;
use super::{Editor, EditorEvent};
use crate::{Breakpoint, Trigger};

impl Editor {
    pub(super) fn change_breakpoints(&mut self, change: impl FnOnce(&mut Vec<Breakpoint>)) {
        change(&mut self.breakpoints);
        self.events.push(EditorEvent::BreakpointsChanged);
    }

    pub(super) fn toggle_breakpoint(&mut self, trigger: Trigger) -> Result<(), String> {
        let running = self.live.as_ref().map(|live| live.machine.clone());
        let Editing { file, document, tab } = self.open_file()?;
        if let Trigger::Expression(text) = &trigger
            && let Some(machine) = running.filter(|_| tab.overlay.is_some()).as_ref().or(tab
                .reviewer
                .review
                .checked
                .machine
                .as_ref())
        {
            machine.query(text).map_err(|problems| {
                problems
                    .first()
                    .map(|problem| format!("{}; {}", problem.message, problem.remedy))
                    .unwrap_or_default()
            })?;
        }
        let mut new = Breakpoint::new(&file.path, trigger);
        new.follow(document, &tab.view.outline);
        let old = self
            .breakpoints
            .iter()
            .position(|old| old.file == new.file && old.trigger == new.trigger);
        self.change_breakpoints(|list| match old {
            Some(index) => drop(list.remove(index)),
            None => list.push(new),
        });
        Ok(())
    }

    /// Has the open file's breakpoints follow what they are set on.
    pub(super) fn follow_breakpoints(&mut self) -> Result<(), String> {
        let mut breakpoints = self.breakpoints.clone();
        let Editing { file, document, tab } = self.open_file()?;
        breakpoints
            .iter_mut()
            .filter(|breakpoint| breakpoint.file == file.path)
            .for_each(|breakpoint| breakpoint.follow(document, &tab.view.outline));
        if breakpoints != self.breakpoints {
            self.change_breakpoints(|list| *list = breakpoints);
        }
        Ok(())
    }
}
