//! Asks for a path: with the system's file dialog, or where there is none with a prompt.

use crate::commands::{Action, FileAction, Picker};
use crate::workspace::FileId;
use egui::Context;
use egui::mutex::Mutex;
use rfd::{AsyncFileDialog, FileHandle};
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, Wake, Waker};
use std::time::{Duration, Instant};

/// A dialog that cannot be shown counts as cancelled, but sooner than anybody could have done that.
const TIME_TO_CANCEL: Duration = Duration::from_millis(400);

/// What a path is wanted for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Open,
    OpenFolder,
    SaveAs(FileId),
    Export(FileId),
}

/// An open file dialog. The editor and its host go on meanwhile.
pub(super) struct Dialog {
    purpose: Purpose,
    folder: PathBuf,
    /// The file's name to start from.
    name: String,
    choice: Pin<Box<dyn Future<Output = Option<FileHandle>>>>,
    shown: Option<Instant>,
    waker: Arc<DialogWaker>,
}

/// Notes when the dialog ends, since the next frame may come much later.
struct DialogWaker {
    ctx: Context,
    time: Mutex<Option<Instant>>,
}

impl Wake for DialogWaker {
    fn wake(self: Arc<Self>) {
        *self.time.lock() = Some(Instant::now());
        self.ctx.request_repaint();
    }
}

impl Purpose {
    fn title(self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::OpenFolder => "Open folder",
            Self::SaveAs(_) => "Save as",
            Self::Export(_) => "Export as .svg, .mmd, .dot or .scxml",
        }
    }

    fn ending(self) -> Option<&'static str> {
        match self {
            Self::Open | Self::OpenFolder => None,
            Self::SaveAs(_) => Some("json"),
            Self::Export(_) => Some("svg"),
        }
    }

    /// The system's dialog has asked before replacing a file, but only of the name that it gave.
    fn action(self, mut path: PathBuf, mut may_replace: bool) -> Action {
        if let Some(ending) = self.ending().filter(|_| path.extension().is_none()) {
            path.set_extension(ending);
            may_replace = false;
        }
        let (question, exists) = (format!("Replace {}?", path.display()), path.exists());
        let write: Action = match self {
            Self::Open => return Action::Open(path),
            Self::OpenFolder => return FileAction::OpenFolder(path).into(),
            Self::SaveAs(id) => FileAction::SaveAs(id, path).into(),
            Self::Export(id) => FileAction::Export(id, path).into(),
        };
        if may_replace || !exists {
            return write;
        }
        let replace = ("Replace it".to_owned(), "Esc keeps it".to_owned(), write);
        Action::Pick(Picker::list(&question, vec![replace]))
    }
}

impl Dialog {
    /// A file to be written is offered the name `stem`.
    pub(super) fn new(purpose: Purpose, folder: PathBuf, stem: &str, ctx: &Context) -> Self {
        let name = purpose.ending().map(|ending| format!("{stem}.{ending}")).unwrap_or_default();
        let dialog = AsyncFileDialog::new().set_title(purpose.title()).set_directory(&folder);
        let choice: Pin<Box<dyn Future<Output = _>>> = match purpose {
            Purpose::Open => Box::pin(
                dialog
                    .add_filter("Machines, SCXML and XState", &["json", "scxml", "xml"])
                    .add_filter("Recordings and snapshots", &["botrec", "snapshot", "json"])
                    .pick_file(),
            ),
            Purpose::OpenFolder => Box::pin(dialog.pick_folder()),
            Purpose::SaveAs(_) => {
                Box::pin(dialog.add_filter("Machine", &["json"]).set_file_name(&name).save_file())
            }
            Purpose::Export(_) => Box::pin(
                dialog
                    .add_filter("SVG", &["svg"])
                    .add_filter("Mermaid", &["mmd"])
                    .add_filter("Graphviz", &["dot"])
                    .add_filter("SCXML", &["scxml"])
                    .set_file_name(&name)
                    .save_file(),
            ),
        };
        let waker = Arc::new(DialogWaker { ctx: ctx.clone(), time: Mutex::new(None) });
        Self { purpose, folder, name, choice, shown: None, waker }
    }

    pub(super) fn poll(&mut self) -> Poll<Option<Action>> {
        let (shown, purpose) = (*self.shown.get_or_insert_with(Instant::now), self.purpose);
        let waker = Waker::from(self.waker.clone());
        let choice =
            task::ready!(self.choice.as_mut().poll(&mut task::Context::from_waker(&waker)));
        let ended = self.waker.time.lock().unwrap_or_else(Instant::now);
        Poll::Ready(match choice {
            Some(file) => Some(purpose.action(file.path().to_owned(), true)),
            None if ended - shown < TIME_TO_CANCEL => {
                let folder = self.folder.clone();
                let title = format!("{}: type a path, from {}", purpose.title(), folder.display());
                let answer = move |typed: String| purpose.action(folder.join(typed), false);
                Some(Action::Pick(Picker::prompt(&title, &self.name, answer)))
            }
            None => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_only_after_a_question_about_its_own_name() {
        let folder = tempfile::tempdir().unwrap();
        let taken = folder.path().join("taken.json");
        std::fs::write(&taken, "{}").unwrap();
        let save_as = Purpose::SaveAs(crate::workspace::Workspace::default().open(&taken));
        let written =
            |name: &str, was_asked| match save_as.action(folder.path().join(name), was_asked) {
                Action::File(FileAction::SaveAs(_, path)) => Some(path),
                _ => None,
            };
        assert_eq!(written("taken.json", true), Some(taken));
        assert_eq!(written("taken.json", false), None);
        assert_eq!(written("taken", true), None);
        assert_eq!(written("free", true), Some(folder.path().join("free.json")));
    }
}
