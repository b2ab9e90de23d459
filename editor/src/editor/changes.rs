//! The one way in which a document changes, forward or back.

use super::Editor;
use super::actions::Editing;
use super::params::{Param, params_of};
use crate::document::Edit;
use crate::project::Project;
use crate::project::rename::{self, Documents};
use crate::workspace::Change;

impl Editor {
    /// Applies edits as one step of undo, along with what they need of other files.
    pub(super) fn edit(&mut self, edits: &[Edit], merge: Option<u64>) -> Result<(), String> {
        let Editing { file, document, .. } = self.open_file()?;
        let (path, mut document) = (file.path.clone(), document.clone());
        let (mut documents, mut selection) = (Documents::new(), None);
        for edit in edits {
            let before = edit.may_move_states().then(|| document.clone());
            let outcome = edit.apply(&mut document)?;
            if let Some(before) = before.filter(|_| !outcome.moved.is_empty()) {
                let mut files = self.workspace.snapshot();
                files.0.extend(documents.clone().into_iter().chain([(path.clone(), before)]));
                let project = Project::around(files, &self.workspace.neighbours(&path), &path);
                documents.extend(rename::follow_states(&project, &path, &outcome.moved)?);
                if let Some(mut followed) = documents.remove(&path) {
                    edit.apply(&mut followed)?;
                    document = followed;
                }
            }
            selection = outcome.selection.or(selection);
        }
        documents.insert(path, document);
        self.commit(documents, selection, merge)
    }

    pub(super) fn commit(
        &mut self,
        mut documents: Documents,
        selection: Option<Vec<String>>,
        merge: Option<u64>,
    ) -> Result<(), String> {
        let Editing { file, document, tab } = self.open_file()?;
        let (id, path, before, params) =
            (file.id, file.path.clone(), tab.view.selection.clone(), params_of(document));
        let own = documents.remove(&path).unwrap_or_else(|| document.clone());
        let others: Vec<_> =
            documents.into_iter().map(|(path, document)| (self.add_tab(&path), document)).collect();
        let count = others.len();
        self.workspace.commit(Change {
            documents: [(id, own)].into_iter().chain(others).collect(),
            selection: before,
            merge,
        });
        self.notice = None;
        if count > 0 {
            self.notify(format!(
                "This also changed {count} other {}. They are saved together.",
                if count == 1 { "file" } else { "files" }
            ));
        }
        self.after_change(&params)?;
        if let Some(selection) = selection {
            self.open_file()?
                .tab
                .view
                .select(selection.into_iter().filter(|pointer| !pointer.is_empty()).collect());
        }
        Ok(())
    }

    pub(super) fn undo(&mut self, is_redo: bool) -> Result<(), String> {
        let file = self.workspace.next_step(is_redo).ok_or(if is_redo {
            "There is nothing to redo."
        } else {
            "There is nothing to undo."
        })?;
        self.current = Some(file);
        let Editing { document, tab, .. } = self.open_file()?;
        let (params, mut selection) =
            (params_of(document), std::mem::take(&mut tab.view.selection));
        tab.view.renaming = None;
        self.workspace.step(is_redo, &mut selection);
        self.notice = None;
        self.after_change(&params)?;
        let Editing { document, tab, .. } = self.open_file()?;
        tab.view.selection =
            selection.into_iter().filter(|pointer| document.pointer(pointer).is_some()).collect();
        Ok(())
    }

    fn after_change(&mut self, params_before: &[Param]) -> Result<(), String> {
        self.report_params(params_before)?;
        self.follow_breakpoints()
    }
}
