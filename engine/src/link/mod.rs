//! The debug link, by which the editor attaches to a running game. `docs/link.md` has the protocol.
//!
//! ```no_run
//! # fn run(mut crowd: botchart::Crowd) -> Result<(), botchart::Problem> {
//! let mut link = botchart::link::Server::listen(7370, "a secret")?;
//! loop {
//!     if !link.is_paused() {
//!         crowd.tick(&mut (), 1.0 / 60.0);
//!     }
//!     link.serve(&mut (), &mut [&mut crowd]);
//! }
//! # }
//! ```

mod client;
mod protocol;
mod server;
mod traces;
mod wire;

pub use crate::debug::Breakpoint;
pub use client::{Client, News, RemoteCrowd};
pub use server::Server;

use std::sync::{Mutex, MutexGuard, PoisonError};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
