//! A recording's index. The bodies of a file's pieces stay on disk until they are played.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::fmt;
use std::io::Cursor;
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, OnceLock};

use super::scan::{self, Found, OPENING_BYTES};
use super::{Comparison, StandIns, compare, script};
use crate::compile::check::Purpose;
use crate::game::record::TICKS_BETWEEN_KEYFRAMES;
use crate::game::record::format::{self, Content, Head, Note, SCENE, Start};
use crate::script::Script;
use crate::{Entity, Machine, Problem};

/// All that a [`Recorder`](crate::record::Recorder) wrote, or has so far. A [`Replay`](super::Replay) plays it.
#[derive(Default)]
pub struct Recording {
    name: String,
    #[cfg(feature = "files")]
    file: Option<std::sync::Mutex<std::io::BufReader<std::fs::File>>>,
    /// The bytes that are no whole piece yet, and whether the opening has come.
    waiting: Vec<u8>,
    is_opened: bool,
    pub(super) tracks: BTreeMap<u32, Track>,
    machines: BTreeMap<u64, (Body, OnceLock<Result<Machine, Problem>>)>,
    /// Ticks with the game's time then, in order.
    times: BTreeMap<u64, f64>,
    lives: Vec<Life>,
    faults: Vec<Fault>,
    problems: Vec<Problem>,
}

#[derive(Default)]
pub(super) struct Track {
    pub kind: String,
    /// The first is a keyframe, and each run follows on from the piece before it.
    pieces: VecDeque<Piece>,
    /// How many were forgotten. They still count in the pieces' numbers.
    forgotten: usize,
    next_index: Option<u64>,
    pub ended: Option<u64>,
    /// The bots that are there at its end, each with its index among the lives.
    living: BTreeMap<Entity, usize>,
}

pub(super) struct Piece {
    pub tick: u64,
    pub seconds: f64,
    /// For a keyframe: how it starts, and its machine.
    pub keyframe: Option<(Start, u64)>,
    /// Whether the piece before it is missing.
    pub is_after_gap: bool,
    pub body: Body,
}

pub(super) struct Body {
    place: Place,
    checksum: u64,
}

enum Place {
    Memory(Arc<[u8]>),
    #[cfg(feature = "files")]
    File(Range<u64>),
}

/// A bot's time in one crowd.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Life {
    /// What the bot is in the game.
    pub entity: Entity,
    /// The name of its kind, or else of its machine.
    pub kind: String,
    /// The first tick that it took part in.
    pub first: u64,
    /// The last, unless it is there at the end.
    pub last: Option<u64>,
    pub(super) track: u32,
}

/// A [`Fault`](crate::Fault) or a broken rule, as it was recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The recording's tick.
    pub tick: u64,
    /// The bot.
    pub entity: Entity,
    /// What happened.
    pub message: String,
    /// The rule that was broken, if that is what happened.
    pub rule: Option<String>,
}

impl Recording {
    /// Reads the index of a file. One that is cut short or damaged opens with what is whole, and has [problems](Recording::problems).
    #[cfg(feature = "files")]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Recording, Problem> {
        use std::io::Read;
        let mut recording =
            Recording { name: path.as_ref().display().to_string(), ..Recording::default() };
        let unreadable = |error: std::io::Error| {
            let problem = Problem::error("unreadable", format!("cannot read the file: {error}"));
            problem.in_file(path.as_ref().display().to_string())
        };
        let file = std::fs::File::open(&path).map_err(unreadable)?;
        let (length, mut opening) = (file.metadata().map_err(unreadable)?.len(), Vec::new());
        let mut source = std::io::BufReader::with_capacity(1 << 10, file);
        source.by_ref().take(OPENING_BYTES as u64).read_to_end(&mut opening).map_err(unreadable)?;
        scan::check_opening(&opening).map_err(|problem| problem.in_file(&*recording.name))?;
        let end = recording
            .scan(&mut source, OPENING_BYTES as u64..length, &Place::File)
            .map_err(unreadable)?;
        recording.note_cut(length - end);
        recording.file = Some(source.into());
        Ok(recording)
    }

    /// The same for the content of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Recording, Problem> {
        scan::check_opening(bytes)?;
        let mut recording = Recording::default();
        recording.extend(bytes)?;
        recording.note_cut(recording.waiting.len() as u64);
        Ok(recording)
    }

    /// Adds the next bytes of a [`Tail`](crate::record::Tail). Start with the default recording, which is empty.
    pub fn extend(&mut self, bytes: &[u8]) -> Result<(), Problem> {
        self.waiting.extend_from_slice(bytes);
        if !self.is_opened && self.waiting.len() < OPENING_BYTES {
            return Ok(());
        }
        let start = if self.is_opened {
            0
        } else {
            scan::check_opening(&self.waiting).map(|()| OPENING_BYTES)?
        };
        let (waiting, is_opened) = (std::mem::take(&mut self.waiting), &mut self.is_opened);
        *is_opened = true;
        let place = |body: Range<u64>| {
            Place::Memory(waiting[body.start as usize..body.end as usize].into())
        };
        let end = self.scan(&mut Cursor::new(&waiting), start as u64..waiting.len() as u64, &place);
        self.waiting = waiting[end.map_or(waiting.len(), |end| end as usize)..].to_vec();
        Ok(())
    }

    /// Drops what is only needed for the ticks before `tick`, to bound the memory of a live recording.
    pub fn forget_before(&mut self, tick: u64) {
        for track in self.tracks.values_mut() {
            let count = track.keyframe_before(tick).map_or(0, |number| number - track.forgotten);
            track.pieces.drain(..count);
            track.forgotten += count;
        }
        let first = *self.ticks().start();
        self.times = self.times.split_off(&first.saturating_sub(1));
        self.faults.retain(|fault| fault.tick >= first);
    }

    /// The ticks that it has. They go on from the count of the first crowd that was recorded.
    pub fn ticks(&self) -> RangeInclusive<u64> {
        let crowds = || self.tracks.iter().filter(|it| *it.0 != SCENE).map(|it| it.1);
        let spans = || crowds().filter_map(|it| Some((it, it.pieces.front()?, it.pieces.back()?)));
        let earliest = spans().map(|it| it.1.tick).min().unwrap_or(0);
        let latest = spans().map(|it| it.2.tick).max().unwrap_or(0);
        // Crowds lose their oldest pieces at different ticks, and a cut takes more of some. Those ragged ends are left out.
        let (mut first, mut last) = (earliest, latest);
        for (track, front, back) in spans() {
            let is_clipped = front.is_after_gap || track.forgotten > 0;
            if is_clipped && front.tick - earliest <= TICKS_BETWEEN_KEYFRAMES {
                first = first.max(front.tick);
            }
            if track.ended.is_none() && latest - back.tick <= TICKS_BETWEEN_KEYFRAMES {
                last = last.min(back.tick);
            }
        }
        first.saturating_add(1)..=last
    }

    /// The game's time at the end of a tick, in seconds. Under a varying `dt` it is near, and [`Replay::seconds`](super::Replay::seconds) exact.
    pub fn seconds(&self, tick: u64) -> f64 {
        match (self.times.range(..=tick).next_back(), self.times.range(tick..).next()) {
            (Some((&a, &from)), Some((&b, &to))) if a < b => {
                from + (to - from) * (tick - a) as f64 / (b - a) as f64
            }
            (before, after) => before.or(after).map_or(0.0, |it| *it.1),
        }
    }

    /// Each stay of a bot in a crowd, in the order in which they began in that crowd.
    pub fn lives(&self) -> &[Life] {
        &self.lives
    }

    /// What went wrong in the bots.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// The ticks before which a crowd was reloaded.
    pub fn reloads(&self) -> Vec<u64> {
        self.starts(Start::Reloaded)
    }

    /// The ticks that do not follow from the one before: the game restored a save or rolled back, or a part is missing.
    pub fn cuts(&self) -> Vec<u64> {
        self.starts(Start::Cut)
    }

    /// Each version of each machine that loads.
    pub fn machines(&self) -> Vec<Machine> {
        self.machines.keys().filter_map(|&digest| self.machine(digest).ok()).collect()
    }

    /// Warnings about the file itself.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub(super) fn machine(&self, digest: u64) -> Result<Machine, Problem> {
        let (body, loaded) =
            self.machines.get(&digest).ok_or_else(|| self.damage("a machine is missing"))?;
        let load = || {
            let files: Vec<(String, String)> = postcard::from_bytes(&self.read(body)?)
                .map_err(|_| self.damage("a machine cannot be read"))?;
            let main = files.first().map(|file| file.0.clone()).unwrap_or_default();
            let built = Machine::build(&main, &BTreeMap::from_iter(files), Purpose::Restore);
            built
                .map(|it| it.0)
                .map_err(|problems| self.damage(&format!("a machine does not load:\n{problems}")))
        };
        loaded.get_or_init(load).clone()
    }

    pub(super) fn read(&self, body: &Body) -> Result<Arc<[u8]>, Problem> {
        let bytes = match &body.place {
            Place::Memory(bytes) => Some(bytes.clone()),
            #[cfg(feature = "files")]
            Place::File(place) => self.file.as_ref().and_then(|file| {
                use std::io::{Read, Seek};
                let (mut file, mut bytes) =
                    (file.lock().ok()?, vec![0; (place.end - place.start) as usize]);
                file.seek(std::io::SeekFrom::Start(place.start))
                    .and_then(|_| file.read_exact(&mut bytes))
                    .ok()?;
                Some(bytes.into())
            }),
        };
        bytes
            .filter(|it| format::checksum(0, it) == body.checksum)
            .ok_or_else(|| self.damage("a part is damaged"))
    }

    pub(super) fn damage(&self, what: &str) -> Problem {
        let problem = Problem::warning("damaged", format!("in the recording, {what}"));
        problem.remedy("the replay goes on from the next keyframe").in_file(&*self.name)
    }

    fn starts(&self, wanted: Start) -> Vec<u64> {
        let later = self
            .tracks
            .iter()
            .filter(|it| *it.0 != SCENE)
            .flat_map(|it| it.1.pieces.iter().skip(1));
        let mut ticks: Vec<u64> = later
            .filter(|it| it.keyframe.is_some_and(|it| it.0 == wanted))
            .map(|it| it.tick.saturating_add(1))
            .collect();
        ticks.sort_unstable();
        ticks.dedup();
        ticks
    }

    /// Returns where the whole pieces end.
    fn scan(
        &mut self,
        source: &mut (impl std::io::BufRead + std::io::Seek),
        Range { mut start, end }: Range<u64>,
        place: &dyn Fn(Range<u64>) -> Place,
    ) -> std::io::Result<u64> {
        loop {
            start = match scan::next(source, start, end)? {
                Found::End => return Ok(start),
                Found::Piece(head, body) => {
                    let next = body.end;
                    self.add(Body { place: place(body), checksum: head.checksum }, head);
                    next
                }
                Found::Damage(next) => {
                    if self.problems.is_empty() {
                        self.problems
                            .push(self.damage(&format!("the part at byte {start} is damaged")));
                    }
                    next
                }
            };
        }
    }

    fn note_cut(&mut self, bytes: u64) {
        if bytes > 0 {
            let message =
                format!("the recording is cut short, so its last {bytes} bytes are left out");
            self.problems.push(Problem::warning("damaged", message).in_file(&*self.name));
        }
    }

    fn add(&mut self, body: Body, Head { track: number, index, tick, seconds, content, .. }: Head) {
        if let Content::Machine { digest } = content {
            self.machines.insert(digest, (body, OnceLock::new()));
            return;
        }
        let track = self.tracks.entry(number).or_default();
        let follows = track.next_index.take() == Some(index);
        if track.pieces.back().is_some_and(|last| last.tick > tick.saturating_add(1)) {
            return;
        }
        let (keyframe, notes) = match content {
            Content::Crowd { kind, machine, start, entities } if number != SCENE => {
                let there: HashSet<&Entity> = entities.iter().collect();
                let gone = track
                    .living
                    .keys()
                    .filter(|it| !there.contains(it))
                    .map(|&it| Note::Left(tick, it));
                let new = entities
                    .iter()
                    .filter(|it| !track.living.contains_key(it))
                    .map(|&it| Note::Arrived(tick, it));
                let notes = gone.chain(new).collect();
                track.kind = kind;
                (Some((if follows { start } else { Start::Cut }, machine)), notes)
            }
            Content::Scene if number == SCENE => (Some((Start::Cut, 0)), Vec::new()),
            Content::Run(notes) if follows => (None, notes),
            _ => return,
        };
        track.next_index = index.checked_add(1);
        track.pieces.push_back(Piece {
            tick,
            seconds,
            keyframe,
            is_after_gap: !follows && index > 0,
            body,
        });
        self.times.entry(tick).or_insert(seconds);
        for note in notes {
            match note {
                Note::Arrived(tick, entity) if !track.living.contains_key(&entity) => {
                    track.living.insert(entity, self.lives.len());
                    let (kind, first) = (track.kind.clone(), tick.saturating_add(1));
                    self.lives.push(Life { entity, kind, first, last: None, track: number });
                }
                Note::Arrived(..) => {}
                Note::Left(tick, entity) => track
                    .living
                    .remove(&entity)
                    .into_iter()
                    .for_each(|life| self.lives[life].last = Some(tick)),
                Note::Fault { tick, entity, message, rule } => {
                    self.faults.push(Fault { tick, entity, message, rule })
                }
                Note::Ended(tick) => track.ended = Some(tick),
            }
        }
    }

    /// Plays all of it, and with any stand-ins also those. Without them, a difference means that the bots no longer run as they did.
    pub fn compare(&self, stand_ins: &StandIns) -> Comparison {
        compare::compare(self, stand_ins)
    }

    /// A script of the first life of `entity` that has some of `ticks`. It plays with no flags, on the machine that the bot ran at its start.
    ///
    /// With a stand-in it expects what that one does. After their first difference, the rest is what the game told the recorded bot.
    pub fn script(
        &self,
        entity: Entity,
        ticks: RangeInclusive<u64>,
        stand_ins: &StandIns,
    ) -> Result<Script, Problem> {
        script::script(self, entity, ticks, stand_ins)
    }
}

impl Track {
    pub(super) fn piece(&self, number: usize) -> Option<&Piece> {
        self.pieces.get(number.checked_sub(self.forgotten)?)
    }

    /// Whether what led up to `tick` is missing, for one who has played the pieces before number `next`.
    pub(super) fn has_gap(&self, next: usize, tick: u64) -> bool {
        self.piece(next.wrapping_sub(1)).is_none_or(|last| last.tick < tick)
            && self.piece(next).is_none_or(|next| next.is_after_gap)
    }

    pub(super) fn first(&self) -> usize {
        self.forgotten
    }

    /// The number of the last keyframe that `tick` can be played from.
    pub(super) fn keyframe_before(&self, tick: u64) -> Option<usize> {
        let mut early =
            self.pieces.range(..self.pieces.partition_point(|piece| piece.tick <= tick));
        Some(
            self.forgotten
                + early.rposition(|piece| piece.keyframe.is_some() && piece.tick < tick)?,
        )
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Recording({:?}, ticks {:?})", self.name, self.ticks())
    }
}
