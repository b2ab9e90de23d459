//! All that the editor keeps for one open file.

use crate::canvas::View;
use crate::chart::{Marks, Palette};
use crate::project::{Reviewer, Verdicts};
use crate::running::{Breakpoint, Live, Overlay, Trial};
use crate::workspace::{File, FileId, Workspace};
use botchart::Problem;

#[derive(Default)]
pub(crate) struct Tab {
    pub file: FileId,
    pub view: View,
    pub reviewer: Reviewer,
    pub verdicts: Verdicts,
    pub trial: Option<Trial>,
    pub overlay: Option<Overlay>,
    /// The file from which this one was opened, for the breadcrumb.
    pub opened_from: Option<FileId>,
    /// The transition that was just drawn. A result that it has is only presumed.
    pub new_arrow: Option<botchart::outline::Pointer>,
    /// What an import could not carry over.
    pub imported: Vec<Problem>,
}

impl Tab {
    pub(super) fn new(file: FileId) -> Self {
        Self { file, ..Self::default() }
    }

    /// Catches up with the document, the checker and the game.
    pub(super) fn update(
        &mut self,
        workspace: &mut Workspace,
        game: Option<&Live>,
        ctx: &egui::Context,
    ) {
        let Some(file) = workspace.file(self.file) else { return };
        let Some(document) = file.document() else { return };
        self.view.update(file, workspace);
        let ctx = ctx.clone();
        let wake = move || ctx.request_repaint();
        let is_reviewed = self.reviewer.update(workspace, &file.path, wake.clone());
        if is_reviewed {
            self.verdicts.follow(self.reviewer.review.checked.machine.as_ref(), wake);
        }
        self.verdicts.receive();
        if is_reviewed
            && let Some((trial, machine)) =
                self.trial.as_mut().zip(self.reviewer.review.checked.machine.as_ref())
        {
            trial.replay(machine);
        }
        let live = self.trial.as_ref().map(|trial| &trial.live).or(game);
        let shown = live.zip(self.overlay.as_ref());
        if !shown.is_some_and(|(live, overlay)| overlay.is_current(live, self.view.generation)) {
            self.overlay = live.and_then(|live| {
                let View { outline, composition, generation, .. } = &self.view;
                Overlay::new(live, &file.path, document, outline, composition, *generation)
            });
        }
        if is_reviewed {
            self.view.problems = None;
            workspace.watch_used(&self.reviewer.review.checked.files);
        }
    }

    /// What the chart shows besides the document and running bots: problems and breakpoints.
    pub(super) fn marks(
        &mut self,
        file: &File,
        breakpoints: &[Breakpoint],
        palette: &Palette,
    ) -> Marks {
        let (mut marks, chart) = (Marks::default(), &self.view.chart);
        let places = self.view.problems.get_or_insert_with(|| {
            let locate =
                |problem: &Problem| Some((chart.locate(&problem.pointer)?, problem.is_error()));
            self.reviewer.review.own_problems().filter_map(locate).collect()
        });
        for &((node, row), is_error) in &*places {
            if is_error {
                // An error in a row shows on its box too, where it is seen from far out.
                marks.at((node, None)).problem = Some(palette.error);
                marks.at((node, row)).problem = Some(palette.error);
            } else {
                marks.at((node, row)).problem.get_or_insert(palette.warning);
            }
        }
        let set = breakpoints.iter().filter(|breakpoint| breakpoint.file == file.path);
        for place in set.filter_map(|breakpoint| {
            chart.locate(&breakpoint.pointer(file.document()?, &self.view.outline)?)
        }) {
            marks.at(place).has_breakpoint = true;
        }
        marks
    }
}
