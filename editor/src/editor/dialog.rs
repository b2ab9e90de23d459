//! The system's file dialog.

use crate::action::Action;
use egui::Context;
use rfd::FileHandle;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, Wake, Waker};

/// An open file dialog. The editor and its host go on meanwhile.
pub(super) struct Dialog(Pin<Box<dyn Future<Output = Option<Action>>>>);

struct Repaint(Context);

impl Wake for Repaint {
    fn wake(self: Arc<Self>) {
        self.0.request_repaint();
    }
}

impl Dialog {
    pub(super) fn new(
        choice: impl Future<Output = Option<FileHandle>> + 'static,
        then: impl FnOnce(PathBuf) -> Action + 'static,
    ) -> Self {
        Self(Box::pin(async move { Some(then(choice.await?.path().to_owned())) }))
    }

    pub(super) fn poll(&mut self, ctx: &Context) -> Poll<Option<Action>> {
        self.0
            .as_mut()
            .poll(&mut task::Context::from_waker(&Waker::from(Arc::new(Repaint(ctx.clone())))))
    }
}
