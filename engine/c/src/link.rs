//! The debug link, through which the editor attaches to a running game.

use std::ffi::c_char;

use botchart::link::Server;

use crate::boundary::{
    BOTCHART_SYSTEM, BotchartCode, Failure, bad_argument, guarded, items, returning, text,
};
use crate::callback::Host;
use crate::crowd::{Alone, BotchartCrowd, lock_all};
use crate::global::Global;
use crate::handles::Handles;
use crate::population::{BotchartPopulation, Kinds};

pub(crate) static LINKS: Global<Handles<Server>> = Global::new(|| Handles::new("link"));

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
            Ok(BotchartLink { id: LINKS.add(|_| server)? })
        })
    }
}

/// The port that the link listens on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_link_port(link: BotchartLink, result: *mut u16) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || Ok(LINKS.lock(link.id)?.port())) }
}

/// Shows the crowds to the editor and does what it asks, which may be a reload. It never waits.
///
/// The result is true while the editor wants the game paused. Call it after each tick, and once a frame while paused, with the
/// crowds in the same order. A crowd with queued actions or tasks is served alone, or in a population.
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
            let mut server = LINKS.lock(link.id)?;
            let mut all = lock_all(items(crowds, count, "crowds")?, "botchart_serve_population")?;
            let (mut crowds, mut hosts, mut games) = (Vec::new(), Vec::new(), Vec::new());
            for Alone { crowd, host, notes } in all.iter_mut().map(|alone| &mut **alone) {
                notes.learn(crowd.machine());
                crowds.push(crowd);
                hosts.push(host);
                games.push(&notes.game);
            }
            // The link lends one host to all crowds, so with several a pushed machine's commands would have no queue.
            let mut nobody = Host::new(0);
            let host = match &mut hosts[..] {
                [only] => &mut **only,
                _ if games.iter().any(|game| game.has_queue()) => {
                    let message =
                        "several crowds with queued functions must be served as a population";
                    return Err(bad_argument(message.into()));
                }
                _ => &mut nobody,
            };
            server.serve_with(host, &mut crowds, |index, machine| games[index].check(machine));
            Ok(server.is_paused())
        })
    }
}

/// The same for all crowds of a population.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_serve_population(
    link: BotchartLink,
    population: BotchartPopulation,
    result: *mut bool,
) -> BotchartCode {
    let serve = || {
        let mut server = LINKS.lock(link.id)?;
        let Kinds { population, host, parts } = &mut *population.lock()?;
        parts
            .iter_mut()
            .zip(population.crowds())
            .for_each(|(part, it)| part.notes.learn(it.machine()));
        population.with_crowds(|crowds| {
            server
                .serve_with(host, crowds, |index, machine| parts[index].notes.game.check(machine));
        });
        Ok(server.is_paused())
    };
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, serve) }
}

/// Whether an editor was attached when the link was last served.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_is_attached(
    link: BotchartLink,
    result: *mut bool,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || Ok(LINKS.lock(link.id)?.is_attached())) }
}

/// Tells the editor what the names of the machines' files are relative to, if not to the working folder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_set_link_folder(
    link: BotchartLink,
    folder: *const c_char,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointer is null or valid.
        LINKS.lock(link.id)?.set_folder(unsafe { text(folder, "folder") }?);
        Ok(())
    })
}

/// Closes a link.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_free_link(link: BotchartLink) -> BotchartCode {
    guarded(|| LINKS.remove(link.id).map(drop))
}
