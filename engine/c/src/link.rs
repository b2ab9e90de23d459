//! The debug link, through which the editor attaches to a running game.

use std::ffi::c_char;
use std::sync::{Arc, Mutex};

use botchart::link::Server;

use crate::boundary::{
    BOTCHART_SYSTEM, BotchartCode, Failure, bad_argument, guarded, items, returning, text,
};
use crate::crowd::{BotchartCrowd, with_all};
use crate::handles::{Handles, lock};

static LINKS: Handles<Arc<Mutex<Server>>> = Handles::new("link");

/// An open debug link.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartLink {
    /// Never 0.
    pub id: u64,
}

/// Listens on `port` of 127.0.0.1, or on a free one if that is 0, for an editor that knows `token`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_listen(
    port: u16,
    token: *const c_char,
    result: *mut BotchartLink,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            let token = text(token, "token")?;
            if token.is_empty() {
                return Err(bad_argument("`token` is empty".into()));
            }
            let server = Server::listen(port, token)
                .map_err(|problem| Failure(BOTCHART_SYSTEM, problem.to_string()))?;
            Ok(BotchartLink { id: LINKS.add(Arc::new(Mutex::new(server))) })
        })
    }
}

/// The port that the link listens on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_link_port(link: BotchartLink, result: *mut u16) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || Ok(lock(&*LINKS.get(link.id)?, "link")?.port())) }
}

/// Shows the crowds to the editor and does what it asks, which may be a reload. It never waits.
///
/// The result is true while the editor wants the game paused. Call it after each tick, and once a frame while paused, with the
/// crowds in the same order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_serve(
    link: BotchartLink,
    crowds: *const BotchartCrowd,
    count: usize,
    result: *mut bool,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            let link = LINKS.get(link.id)?;
            let mut server = lock(&link, "link")?;
            with_all(items(crowds, count, "crowds")?, |crowds, games| {
                server.serve_with(&mut (), crowds, |index, machine| games[index].check(machine));
            })?;
            Ok(server.is_paused())
        })
    }
}

/// Closes a link.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_free_link(link: BotchartLink) -> BotchartCode {
    guarded(|| LINKS.remove(link.id).map(drop))
}
