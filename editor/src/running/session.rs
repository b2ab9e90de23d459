//! A debugger that the editor keeps itself: of a file, a trial, or a game that records.

use super::{Folders, Order, Tool, Viewer};
use crate::workspace::{file_name, normalize};
use botchart::debug::{Debugger, Rerun, Restored, Rewind, Run};
use botchart::record::Tail;
use botchart::replay::Recording;
use botchart::{Machine, Problem};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A frame plays no longer than this, so that a run too heavy for its speed slows down and the window does not.
const TIME_TO_PLAY: Duration = Duration::from_millis(50);
/// A game that is further ahead than this many ticks is caught up with by a jump.
const LONGEST_LAG: u64 = 300;
/// For the clones of a snapshot that is played on.
const SNAPSHOT_BYTES: usize = 128 << 20;

pub(crate) enum Source {
    File(PathBuf),
    /// A game in this process.
    Tail(Tail),
    Link,
    /// A linked game that has gone.
    Ended,
    Trial,
}

enum Held {
    Recording(Box<Debugger<Rerun>>),
    Snapshot(Box<Debugger<Rewind<Restored>>>),
}

pub(crate) struct Session {
    pub source: Source,
    pub viewer: Viewer,
    held: Held,
    /// Whether it shows a game's ticks as they come.
    is_following: bool,
}

impl Session {
    /// Its recording is still to come.
    pub(crate) fn new(source: Source, folders: Folders) -> Self {
        let mut debugger = Debugger::new(Rerun::default());
        let is_following = !matches!(source, Source::Trial);
        if is_following {
            debugger.playback.resume();
        }
        let mut viewer = Viewer::new(folders);
        (viewer.can_compare, viewer.can_save_test) = (is_following, is_following);
        viewer.fits_run = !is_following;
        Self { source, viewer, held: Held::Recording(debugger.into()), is_following }
    }

    /// None if the file is neither a recording nor a snapshot. `project` is a further place to look for its machines.
    pub(crate) fn open(path: &Path, project: Option<&Path>) -> Option<Result<Self, Problem>> {
        if let Some(problem) = match_of_sandbox(path) {
            return Some(Err(problem));
        }
        let folders = folders_around(path, project);
        let is_named_so = path.extension().is_some_and(|ending| ending == "botrec");
        let held = if is_named_so || is_recording(path) {
            open_recording(path)
        } else {
            open_snapshot(path, &folders)?
        };
        Some(held.map(|held| {
            let is_recording = matches!(held, Held::Recording(_));
            let tool = Some(if is_recording { Tool::Find } else { Tool::Bots });
            let mut viewer = Viewer::new(folders);
            (viewer.tool, viewer.can_compare, viewer.file) =
                (tool, is_recording, Some(path.to_owned()));
            viewer.fits_run = is_recording;
            let mut session =
                Self { source: Source::File(path.to_owned()), viewer, held, is_following: false };
            session.viewer.shows_map = !session.debugger().run.places().is_empty();
            session
        }))
    }

    pub(crate) fn debugger(&self) -> &Debugger {
        match &self.held {
            Held::Recording(debugger) => &**debugger,
            Held::Snapshot(debugger) => &**debugger,
        }
    }

    pub(crate) fn parts(&mut self) -> (&mut Debugger, &mut Viewer) {
        let debugger: &mut Debugger = match &mut self.held {
            Held::Recording(debugger) => &mut **debugger,
            Held::Snapshot(debugger) => &mut **debugger,
        };
        (debugger, &mut self.viewer)
    }

    /// Whether there is a tick to show.
    pub(crate) fn has_begun(&self) -> bool {
        !self.debugger().run.ticks().is_empty()
    }

    pub(crate) fn is_at_end(&self) -> bool {
        self.debugger().tick() >= *self.debugger().run.ticks().end()
    }

    /// Whether the game should play on. It waits while the designer looks at its past.
    pub(crate) fn wants_ticks(&self) -> bool {
        self.is_following && !self.debugger().playback.is_paused()
    }

    /// The first damage that was found in the recording.
    pub(crate) fn damage(&self) -> Option<&Problem> {
        let Held::Recording(debugger) = &self.held else { return None };
        debugger.run.problems().next()
    }

    pub(crate) fn extend(&mut self, bytes: &[u8]) -> Result<(), Problem> {
        let Held::Recording(debugger) = &mut self.held else { return Ok(()) };
        debugger.run.extend(bytes)
    }

    /// Puts another recording in the place of this one, and stays on the same tick if it can.
    pub(super) fn replace(&mut self, recording: Recording) {
        let Held::Recording(debugger) = &mut self.held else { return };
        let (tick, watched) = (debugger.tick(), debugger.watched());
        debugger.run = Rerun::new(recording);
        debugger.run.seek(tick, watched);
        debugger.forget_after(0);
        if watched.is_none() {
            self.viewer.obey(&mut **debugger, Order::WatchFirst);
        }
    }

    /// Plays the ticks that are due. Returns whether one is due that the recording lacks.
    pub(crate) fn play(&mut self, ctx: &egui::Context) -> bool {
        if let Source::Tail(tail) = &mut self.source {
            let bytes = tail.read();
            // They come from this very version of the engine.
            self.extend(&bytes).ok();
        }
        if !self.has_begun() {
            return false;
        }
        let is_live = matches!(self.source, Source::Tail(_) | Source::Link);
        let is_following = is_live && self.wants_ticks();
        let (debugger, viewer) = self.parts();
        let (started, last) = (Instant::now(), *debugger.run.ticks().end());
        debugger.playback.pass_time(ctx.input(|input| input.time));
        if is_following && last > debugger.tick() + LONGEST_LAG {
            debugger.run.seek(last - 1, debugger.watched());
        }
        let mut is_starved = false;
        while !is_starved
            && started.elapsed() < TIME_TO_PLAY
            && (debugger.is_due() || is_following && !debugger.playback.is_paused())
        {
            is_starved = !debugger.step();
        }
        if is_following
            && debugger.watched().is_some_and(|it| debugger.run.frame().bot(it).is_none())
        {
            viewer.obey(debugger, Order::WatchFirst);
        }
        if !(debugger.playback.is_paused() || is_following && is_starved) {
            ctx.request_repaint();
        }
        self.is_following =
            is_live && (is_starved || is_following) && !debugger.playback.is_paused();
        if is_starved && matches!(self.source, Source::File(_) | Source::Ended) {
            self.parts().0.playback.pause(Some("The recording ends here".to_owned()));
        }
        is_starved
    }
}

/// Enough of a file to tell its kind and its version.
fn start_of(path: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    let file = path.is_file().then(|| std::fs::File::open(path).ok())??;
    file.take(128).read_to_end(&mut start).ok().map(|_| start)
}

/// A recording from a later version counts, so that it is refused as such.
pub(super) fn is_recording(path: &Path) -> bool {
    let read = start_of(path).map(|start| Recording::from_bytes(&start));
    read.is_some_and(|read| read.map_or_else(|problem| problem.code == "version", |_| true))
}

/// Why a recording of the sandbox's is not opened: it holds a world and its inputs, which only the sandbox can play.
fn match_of_sandbox(path: &Path) -> Option<Problem> {
    let start = String::from_utf8_lossy(&start_of(path)?).replace(char::is_whitespace, "");
    start.contains(r#""kind":"recording","sandbox":"#).then(|| {
        Problem::error(
            "kind",
            "this is a recording of a match in the sandbox, which alone can play it",
        )
        .remedy(format!("open it with `botchart-sandbox --replay {}`", path.display()))
        .in_file(file_name(path))
    })
}

fn open_recording(path: &Path) -> Result<Held, Problem> {
    let recording = Recording::open(path)?;
    if recording.ticks().is_empty() {
        let problem = Problem::error("empty", "the recording has no tick");
        let remedy = match recording.problems() {
            [] => "let the game play before it saves",
            _ => "it is damaged or cut short before its first whole tick",
        };
        return Err(problem.remedy(remedy).in_file(path.to_string_lossy()));
    }
    Ok(Held::Recording(Debugger::new(Rerun::new(recording)).into()))
}

fn open_snapshot(path: &Path, folders: &Folders) -> Option<Result<Held, Problem>> {
    let file = path.is_file().then(|| std::fs::File::open(path).ok())??;
    let json = serde_json::from_reader(std::io::BufReader::new(file))
        .ok()
        .filter(Restored::is_snapshot)?;
    let restored = Restored::new(&json, |name| Machine::load(folders(name).join(name)).ok());
    Some(match restored {
        Ok(restored) => {
            Ok(Held::Snapshot(Debugger::new(Rewind::new(restored, SNAPSHOT_BYTES)).into()))
        }
        Err(error) => {
            Err(Problem::error("snapshot", error.to_string()).in_file(path.to_string_lossy()))
        }
    })
}

/// A machine is looked for beside the file, then in the folders above, in the project and in the working folder.
fn folders_around(path: &Path, project: Option<&Path>) -> Folders {
    let above = path.ancestors().skip(1).map(Path::to_owned);
    let places: Vec<PathBuf> =
        above.chain(project.map(Path::to_owned)).chain([normalize(".".as_ref())]).collect();
    Arc::new(move |name| {
        places.iter().find(|place| place.join(name).is_file()).unwrap_or(&places[0]).clone()
    })
}
