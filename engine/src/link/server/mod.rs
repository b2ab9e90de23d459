//! The game's side of the link.
//!
//! Threads of its own do all that can wait or take long: sockets, parsing, compiling and explaining.
//! The game's thread takes one ready-made [`Order`](orders::Order) from them in each call.

mod conversation;
mod door;
mod orders;
mod session;
mod tap;

use std::path::PathBuf;
use std::sync::Arc;

use super::protocol::TOKEN_BYTES;
use crate::{Crowd, Machine, Problem, Problems};
use door::Door;
use session::Session;

/// Lets one client at a time debug the game's crowds. Dropping it closes the port.
pub struct Server {
    door: Arc<Door>,
    folder: PathBuf,
    session: Option<Session>,
}

impl Server {
    /// Listens on `port` of 127.0.0.1, or on a free one if that is 0, for a client that knows `token`.
    pub fn listen(port: u16, token: &str) -> Result<Server, Problem> {
        if token.is_empty() || token.len() > TOKEN_BYTES {
            let message = format!("the debug link needs a token of 1 to {TOKEN_BYTES} bytes");
            return Err(Problem::error("link", message).remedy("choose one that is hard to guess"));
        }
        let door = Door::open(port, token).map_err(|error| {
            Problem::error("link", format!("the debug link cannot listen on port {port}: {error}"))
                .remedy("choose another port")
        })?;
        Ok(Server { door, folder: std::env::current_dir().unwrap_or_default(), session: None })
    }

    /// The port that it listens on.
    pub fn port(&self) -> u16 {
        self.door.port
    }

    /// Tells the editor what the names of the machines' files are relative to, if not to the working folder.
    pub fn set_folder(&mut self, folder: impl Into<PathBuf>) {
        self.folder = folder.into();
    }

    /// Whether a client was attached at the last [`serve`](Self::serve).
    pub fn is_attached(&self) -> bool {
        self.session.is_some()
    }

    /// Whether the client wants the game to skip its ticks. Never true without a live client.
    pub fn is_paused(&self) -> bool {
        self.session.as_ref().is_some_and(Session::is_paused)
    }

    /// Looks at the last tick and answers the client. It never waits.
    ///
    /// Call it after each tick, and once a frame while paused, with the crowds in the same order.
    pub fn serve<G>(&mut self, game: &mut G, crowds: &mut [&mut Crowd<G>]) {
        self.serve_with(game, crowds, |_, _| Ok(()));
    }

    /// Like [`serve`](Self::serve), and lets `vet` refuse a machine that is pushed to the crowd at an index.
    pub fn serve_with<G>(
        &mut self,
        game: &mut G,
        crowds: &mut [&mut Crowd<G>],
        mut vet: impl FnMut(usize, &Machine) -> Result<(), Problems>,
    ) {
        let arrival = self.door.arrival();
        let has_left = self
            .session
            .as_mut()
            .is_some_and(|session| !session.serve(game, crowds, &self.folder, &mut vet));
        if (has_left || arrival.is_some())
            && let Some(ended) = std::mem::replace(&mut self.session, arrival.map(Session::new))
        {
            ended.end(crowds);
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // First, since a conversation may be waiting for its answer.
        self.session = None;
        self.door.close();
    }
}
