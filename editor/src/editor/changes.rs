//! The one way in which a document changes, forward or back.

use super::actions::Editing;
use super::params::Tuning;
use super::{Editor, Notice};
use crate::document::Edit;
use crate::project::moves;
use crate::project::rename::Rewritten;
use crate::workspace::Change;

impl Editor {
    /// Applies edits as one step of undo, along with what they need of other files.
    pub(super) fn edit(&mut self, edits: &[Edit], merge: Option<u64>) -> Result<(), String> {
        let Editing { file, document, .. } = self.open_file()?;
        let (path, mut document) = (file.path.clone(), document.clone());
        let (mut all, mut selection) = (Rewritten::default(), None);
        for edit in edits {
            let files = || {
                let mut files = self.workspace.snapshot();
                files.0.extend(all.documents.clone());
                files
            };
            let outcome = if edit.may_move_states() {
                let (files, neighbours) =
                    (files().with(&path, document), self.workspace.neighbours(&path));
                let (mut rewritten, outcome) = moves::move_states(files, &neighbours, &path, edit)?;
                document = rewritten.documents.remove(&path).unwrap_or_default();
                all.documents.extend(rewritten.documents);
                all.unsearched.extend(rewritten.unsearched);
                outcome
            } else {
                edit.apply(&mut document, &|it| files().site(&path)(it))?
            };
            selection = outcome.selection.or(selection);
        }
        all.documents.insert(path, document);
        self.commit(all, selection, merge)
    }

    pub(super) fn commit(
        &mut self,
        Rewritten { mut documents, unsearched, mut remarks }: Rewritten,
        selection: Option<Vec<String>>,
        merge: Option<u64>,
    ) -> Result<(), String> {
        let Editing { file, document, tab } = self.open_file()?;
        let (id, path, before, params) =
            (file.id, file.path.clone(), tab.view.selection.clone(), Tuning::of(document));
        let own = documents.remove(&path).unwrap_or_else(|| document.clone());
        let others: Vec<_> =
            documents.into_iter().map(|(path, document)| (self.add_tab(&path), document)).collect();
        let count = others.len();
        self.workspace.commit(Change {
            documents: [(id, own)].into_iter().chain(others).collect(),
            selection: before,
            merge,
        });
        if count > 0 {
            let files = if count == 1 { "file" } else { "files" };
            remarks.insert(
                0,
                format!("This also changed {count} other {files}. They are saved together."),
            );
        }
        if !unsearched.is_empty() {
            let names: Vec<String> =
                unsearched.iter().map(|other| crate::workspace::relative(&path, other)).collect();
            let names = names.iter().map(|name| if name.is_empty() { "." } else { name });
            remarks.push(format!(
                "These could not be searched, and may still have the old name: {}.",
                names.collect::<Vec<_>>().join(", ")
            ));
        }
        let notice = Notice { text: remarks.join(" "), is_error: !unsearched.is_empty() };
        self.notice = (!remarks.is_empty()).then_some(notice);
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
            (Tuning::of(document), std::mem::take(&mut tab.view.selection));
        tab.view.renaming = None;
        self.workspace.step(is_redo, &mut selection);
        self.notice = None;
        self.after_change(&params)?;
        let Editing { document, tab, .. } = self.open_file()?;
        tab.view.selection =
            selection.into_iter().filter(|pointer| document.pointer(pointer).is_some()).collect();
        Ok(())
    }

    fn after_change(&mut self, params_before: &Tuning) -> Result<(), String> {
        self.report_params(params_before)?;
        self.follow_breakpoints()
    }
}
