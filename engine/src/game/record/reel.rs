//! The recent pieces of a recording, in memory. Keyframes stay as clones, so that the game's thread never encodes one.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Scene;
use super::format::{self, Content, Head, Keyframe, Note, Op, Run, SCENE, Start};
use super::inputs::Inputs;
use crate::base::digest::mix_text;
use crate::game::crowd::Frozen;
use crate::{Machine, Problem};

/// A seek plays at most this many.
pub(crate) const TICKS_BETWEEN_KEYFRAMES: u64 = 300;
const RUN_BYTES: usize = 64 << 10;

pub(crate) struct Reel {
    pieces: VecDeque<Arc<Piece>>,
    /// How many have been dropped.
    dropped: u64,
    bytes: usize,
    most_bytes: usize,
    /// Of all runs that were ever added.
    total_bytes: u64,
    tracks: BTreeMap<u32, Track>,
    last_track: u32,
    tick: u64,
    seconds: f64,
    pub(super) scene: Scene,
    /// The tick that the scene's last ops belong to.
    scene_tick: Option<u64>,
    pub(super) error: Option<Problem>,
    /// The tick of a fault that is yet to be saved.
    pub(super) fault: Option<u64>,
}

#[derive(Default)]
struct Track {
    open: Batch,
    next_index: u64,
    /// The recorder's tick and its total bytes at the last keyframe.
    keyframe: Option<(u64, u64)>,
    last_tick: u64,
    /// The tick of its last piece.
    sealed_tick: u64,
}

/// Ops that belong together.
#[derive(Default)]
pub(crate) struct Batch {
    pub ops: Vec<u8>,
    /// Until the reel has them, their ticks count back from the batch's.
    pub notes: Vec<Note>,
    pub inserted: Vec<Frozen>,
}

struct Piece {
    track: u32,
    index: u64,
    tick: u64,
    seconds: f64,
    body: Body,
    bytes: usize,
}

enum Body {
    Crowd(String, Start, Frozen),
    /// It is encoded at once, being small.
    Scene(Vec<u8>),
    Run(Batch),
}

/// Reads a recording as it grows, from the oldest that its [`Recorder`](super::Recorder) still has.
pub struct Tail {
    reel: Arc<Mutex<Reel>>,
    /// The number of the next piece, once the opening has been read.
    next: Option<u64>,
    machines: HashSet<u64>,
}

/// What a tail has taken, and not encoded yet.
pub(super) struct Taken(Vec<Arc<Piece>>);

pub(super) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Reel {
    pub(super) fn new(most_bytes: usize) -> Reel {
        let (pieces, tracks, scene) = Default::default();
        Reel {
            pieces,
            dropped: 0,
            bytes: 0,
            most_bytes,
            total_bytes: 0,
            tracks,
            last_track: SCENE,
            tick: 0,
            seconds: 0.0,
            scene,
            scene_tick: None,
            error: None,
            fault: None,
        }
    }

    pub(super) fn tick(&self) -> u64 {
        self.tick
    }

    /// The first crowd's count of ticks and its time become the recorder's.
    pub(crate) fn add_track(&mut self, ticks: u64, seconds: f64) -> u32 {
        if self.last_track == SCENE {
            (self.tick, self.seconds) = (ticks, seconds);
        }
        self.last_track += 1;
        self.tracks.insert(self.last_track, Track { last_tick: self.tick, ..Track::default() });
        self.last_track
    }

    pub(crate) fn end_track(&mut self, track: u32, batch: &mut Batch) {
        batch.notes.push(Note::Ended(1));
        self.add_batch(track, batch, self.tick + 1);
        self.seal_at(track, self.tick);
        self.tracks.remove(&track);
    }

    /// Takes what led up to a crowd's tick, and that tick. The recorder's own tick goes on when a crowd comes round again.
    pub(crate) fn add_tick(&mut self, track: u32, batch: &mut Batch, dt: f32) {
        let own = self.tracks.entry(track).or_default();
        if own.last_tick == self.tick {
            (self.tick, self.seconds) = (self.tick + 1, self.seconds + f64::from(dt));
        }
        own.last_tick = self.tick;
        self.add_batch(track, batch, self.tick);
        if !self.scene.is_empty() {
            self.renew_scene();
        }
    }

    /// Takes what led up to a keyframe, and that.
    pub(crate) fn add_keyframe(
        &mut self,
        track: u32,
        batch: &mut Batch,
        kind: &str,
        start: Start,
        crowd: Frozen,
    ) {
        // Another crowd may have begun the tick that this one is about to take.
        let is_behind = self.tracks.get(&track).is_some_and(|own| own.last_tick < self.tick);
        let tick = self.tick - u64::from(is_behind);
        self.add_batch(track, batch, tick + 1);
        self.seal_at(track, tick);
        self.add_piece(track, tick, crowd.bytes(), Body::Crowd(kind.to_owned(), start, crowd));
    }

    /// Whether the track's last keyframe is far back, or will soon be dropped.
    pub(crate) fn wants_keyframe(&self, track: u32) -> bool {
        self.tracks.get(&track).and_then(|own| own.keyframe).is_none_or(|(tick, bytes)| {
            self.tick - tick >= TICKS_BETWEEN_KEYFRAMES
                || self.total_bytes - bytes > self.most_bytes as u64 / 5
        })
    }

    pub(super) fn change_scene(&mut self, op: Option<Op>) {
        let Some(op) = op else { return };
        self.renew_scene();
        let ops = &mut self.tracks.entry(SCENE).or_default().open.ops;
        if self.scene_tick.replace(self.tick) != Some(self.tick) || ops.is_empty() {
            format::write(ops, &Op::Frame(self.tick));
        }
        format::write(ops, &op);
        self.scene.apply(&op);
        if ops.len() >= self.run_bytes() {
            self.seal(SCENE);
        }
    }

    pub(crate) fn forget(&mut self, entity: crate::Entity) {
        self.change_scene(self.scene.forgetting(entity));
    }

    fn renew_scene(&mut self) {
        if self.wants_keyframe(SCENE) {
            let mut body = Vec::new();
            format::write(&mut body, &self.scene);
            self.seal(SCENE);
            // What follows it still belongs to this tick.
            self.add_piece(SCENE, self.tick.saturating_sub(1), body.capacity(), Body::Scene(body));
        }
    }

    fn run_bytes(&self) -> usize {
        RUN_BYTES.min(self.most_bytes / 16)
    }

    fn add_batch(&mut self, track: u32, batch: &mut Batch, tick: u64) {
        if batch.ops.is_empty() && batch.notes.is_empty() {
            return;
        }
        let run_bytes = self.run_bytes();
        let open = &mut self.tracks.entry(track).or_default().open;
        format::write(&mut open.ops, &Op::Frame(tick));
        open.ops.append(&mut batch.ops);
        open.inserted.append(&mut batch.inserted);
        for mut note in batch.notes.drain(..) {
            let (Note::Arrived(own, _)
            | Note::Left(own, _)
            | Note::Fault { tick: own, .. }
            | Note::Ended(own)) = &mut note;
            *own = tick.saturating_sub(*own);
            open.notes.push(note);
        }
        if open.bytes() >= run_bytes {
            self.seal(track);
        }
    }

    /// Notes a fault in this tick, and tells whether it is time to save one. That waits until all crowds have taken its tick.
    pub(crate) fn has_fault_to_save(&mut self, is_faulty: bool) -> bool {
        self.fault = self.fault.or(is_faulty.then_some(self.tick));
        let is_whole = || self.tracks.keys().all(|&it| self.whole_until(it) == self.tick);
        let is_due = self.fault.is_some_and(|tick| tick < self.tick || is_whole());
        self.fault.take_if(|_| is_due).is_some()
    }

    /// The last tick that a track will get no more of. A crowd that took the tick before is expected to take this one.
    fn whole_until(&self, track: u32) -> u64 {
        let own = self.tracks.get(&track).filter(|_| track != SCENE);
        self.tick - u64::from(own.is_some_and(|own| own.last_tick + 1 == self.tick))
    }

    fn seal(&mut self, track: u32) {
        self.seal_at(track, self.whole_until(track));
    }

    /// An empty run tells that the crowd took no tick, and so that nothing of it is missing.
    fn seal_at(&mut self, track: u32, tick: u64) {
        let has_news =
            |own: &&mut Track| !own.open.ops.is_empty() || track != SCENE && own.sealed_tick < tick;
        let Some(own) = self.tracks.get_mut(&track).filter(has_news) else { return };
        let mut run = std::mem::take(&mut own.open);
        run.ops.shrink_to_fit();
        self.add_piece(track, tick, run.bytes(), Body::Run(run));
    }

    fn add_piece(&mut self, track: u32, tick: u64, bytes: usize, body: Body) {
        let (own, bytes) = (self.tracks.entry(track).or_default(), bytes + size_of::<Piece>());
        let index = own.next_index;
        (own.next_index, own.sealed_tick) = (index + 1, tick);
        match body {
            Body::Run(_) => self.total_bytes += bytes as u64,
            _ => own.keyframe = Some((self.tick, self.total_bytes)),
        }
        if bytes > self.most_bytes {
            let message = format!(
                "a part of {bytes} bytes was left out, since the recorder may keep only {}",
                self.most_bytes
            );
            self.error.get_or_insert(
                Problem::error("limit", message).remedy("give the recorder more memory"),
            );
            return;
        }
        self.pieces.push_back(Arc::new(Piece {
            track,
            index,
            tick,
            seconds: self.seconds,
            body,
            bytes,
        }));
        self.bytes += bytes;
        while let Some(oldest) = self.pieces.pop_front_if(|_| self.bytes > self.most_bytes) {
            (self.bytes, self.dropped) = (self.bytes - oldest.bytes, self.dropped + 1);
        }
    }
}

impl Batch {
    fn bytes(&self) -> usize {
        let message =
            |note: &Note| if let Note::Fault { message, .. } = note { message.len() } else { 0 };
        let notes = self.notes.iter().map(|note| size_of::<Note>() + message(note));
        self.ops.len() + notes.chain(self.inserted.iter().map(Frozen::bytes)).sum::<usize>()
    }
}

impl Tail {
    pub(super) fn new(reel: &Arc<Mutex<Reel>>) -> Tail {
        Tail { reel: reel.clone(), next: None, machines: HashSet::new() }
    }

    /// All that has been recorded since the last call, up to the last tick. One after the other, the results are a recording's file.
    ///
    /// What the recorder has dropped in the meantime is a gap there.
    pub fn read(&mut self) -> Vec<u8> {
        let (mut bytes, taken) = self.take();
        self.encode(taken, &mut bytes);
        bytes
    }

    /// The quick part of a read. The bytes are those to start with.
    pub(super) fn take(&mut self) -> (Vec<u8>, Taken) {
        let mut reel = lock(&self.reel);
        reel.tracks
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|track| reel.seal(track));
        let read = self.next.unwrap_or(0).saturating_sub(reel.dropped) as usize;
        let is_first = self.next.replace(reel.dropped + reel.pieces.len() as u64).is_none();
        (
            if is_first { format::opening() } else { Vec::new() },
            Taken(reel.pieces.range(read..).cloned().collect()),
        )
    }

    pub(super) fn encode(&mut self, Taken(pieces): Taken, out: &mut Vec<u8>) {
        let mut body = Vec::new();
        for piece in pieces {
            let Piece { track, index, tick, seconds, .. } = *piece;
            let head = |content| Head { track, index, tick, seconds, content, checksum: 0 };
            body.clear();
            let content = match &piece.body {
                Body::Crowd(kind, start, crowd) => {
                    let machine = digest(crowd.machine());
                    if self.machines.insert(machine) {
                        format::write(&mut body, &Vec::from_iter(crowd.machine().files()));
                        format::write_piece(out, head(Content::Machine { digest: machine }), &body);
                        body.clear();
                    }
                    let inputs = Inputs::names(crowd.machine().chart());
                    format::write(&mut body, &Keyframe { inputs, crowd: crowd.snapshot() });
                    Content::Crowd {
                        kind: kind.clone(),
                        machine,
                        start: *start,
                        entities: crowd.entities(),
                    }
                }
                Body::Scene(scene) => {
                    body.extend_from_slice(scene);
                    Content::Scene
                }
                Body::Run(Batch { ops, notes, inserted }) => {
                    format::write(
                        &mut body,
                        &Run { inserted: inserted.iter().map(Frozen::snapshot).collect() },
                    );
                    body.extend_from_slice(ops);
                    Content::Run(notes.clone())
                }
            };
            format::write_piece(out, head(content), &body);
        }
    }
}

impl std::fmt::Debug for Tail {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Tail(at piece {})", self.next.unwrap_or(0))
    }
}

fn digest(machine: &Machine) -> u64 {
    machine
        .files()
        .fold(0, |digest, (name, text)| format::checksum(mix_text(digest, name), text.as_bytes()))
}
