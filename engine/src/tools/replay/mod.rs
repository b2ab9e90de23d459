//! Plays a [recording](crate::record) with no game: any bot at any tick, with the reasons for what it did.
//!
//! ```
//! use botchart::replay::{Recording, Replay};
//! # use botchart::{Bindings, Crowd, Entity, Machine, Spawn, record::Recorder};
//! # let machine = Machine::from_json(r#"{ "format": 1, "name": "guard", "root": { "states": [
//! #     { "name": "doze", "transitions": [{ "after": 2, "to": "patrol" }] }, { "name": "patrol" }
//! # ] } }"#)?;
//! # let (mut crowd, recorder) = (Crowd::new(&machine, &Bindings::new(), 0)?, Recorder::ring(1 << 20));
//! # crowd.record(&recorder);
//! # crowd.spawn(&mut (), &Spawn::new())?;
//! # (0..30).for_each(|_| crowd.tick(&mut (), 0.1));
//! # let bytes = recorder.to_bytes();
//!
//! let recording = Recording::from_bytes(&bytes)?; // or `Recording::open("night.botrec")?`
//! let mut replay = Replay::default();
//! replay.watch(Some(Entity::new(0)));
//! replay.seek(&recording, 15);
//! let trace = replay.trace().expect("the bot is there");
//! assert_eq!(trace.explain(trace.machine.transitions()[0].id).to_string(), "its timer had 0.5 s to go");
//! # Ok::<(), botchart::Problems>(())
//! ```

mod compare;
mod cursor;
mod past;
mod player;
mod recording;
mod scan;
mod script;
mod stand_ins;

use std::collections::BTreeMap;
use std::fmt;

pub use compare::{Comparison, Difference};
use cursor::{Cursor, Item};
pub use past::Past;
use player::{Played, Player};
pub use recording::{Fault, Life, Recording};
pub use stand_ins::StandIns;

use crate::game::record::format::SCENE;
use crate::record::Scene;
use crate::{BotId, Crowd, Entity, Problem, Trace};

/// The bots of a recording at one of its ticks. Use it with one recording, which may grow.
#[derive(Default)]
pub struct Replay {
    players: BTreeMap<u32, Player>,
    /// Each with whether the recording has it at this tick.
    kinds: BTreeMap<u32, (String, bool)>,
    scene: (Scene, Option<Cursor>),
    tick: u64,
    watched: Option<Entity>,
    trace: Option<Trace>,
    problems: Vec<Problem>,
}

impl Replay {
    /// Goes to the end of a tick, from the nearest keyframe or from where it is. The tick itself is always played, for its trace.
    pub fn seek(&mut self, recording: &Recording, tick: u64) {
        let tick = tick.min(*recording.ticks().end()).max(*recording.ticks().start());
        let is_back = tick <= self.tick;
        // A cursor that is at or past the keyframe has less to play.
        let is_near = |cursor: &Cursor| {
            let keyframe =
                recording.tracks.get(&cursor.track).and_then(|it| it.keyframe_before(tick));
            !is_back && keyframe.is_none_or(|keyframe| cursor.next >= keyframe)
        };
        self.players.retain(|_, player| is_near(&player.cursor));
        if !self.scene.1.as_ref().is_some_and(is_near) {
            self.scene = Default::default();
        }
        self.play(recording, tick, tick - 1, None);
        self.crowds().for_each(|(_, crowd)| _ = crowd.changes());
        self.play(recording, tick, tick, self.watched);
    }

    /// Plays the next tick, or the first. It returns false at the end.
    pub fn step(&mut self, recording: &Recording) -> bool {
        let tick = self.tick.saturating_add(1).max(*recording.ticks().start());
        let has_tick = tick > self.tick && recording.ticks().contains(&tick);
        if has_tick {
            self.play(recording, tick, tick, self.watched);
        }
        has_tick
    }

    /// The tick that it has played last.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The game's time at the end of that tick, in seconds.
    pub fn seconds(&self) -> f64 {
        self.players
            .values()
            .filter_map(|player| Some(player.cast.as_ref()?.seconds))
            .fold(0.0, f64::max)
    }

    /// Chooses the bot that [`Replay::trace`] is of, from the next seek or step on.
    pub fn watch(&mut self, entity: Option<Entity>) {
        self.watched = entity;
    }

    /// What the watched bot did in the tick, if it took part. Its `tick` is the recording's.
    pub fn trace(&self) -> Option<&Trace> {
        self.trace.as_ref()
    }

    /// Each crowd with the name of its kind. They are observed, so their [changes](Crowd::changes) are those of the tick.
    pub fn crowds(&self) -> impl Iterator<Item = (&str, &Crowd<Past>)> {
        self.games().map(|(kind, crowd, _)| (kind, crowd))
    }

    /// The same, each with the game to give to [`Crowd::matching`]. That answers only what the bot asked in this tick.
    pub fn games(&self) -> impl Iterator<Item = (&str, &Crowd<Past>, &Past)> {
        self.players.iter().filter_map(|(track, player)| {
            let ((kind, is_there), run) = (self.kinds.get(track)?, &player.cast.as_ref()?.recorded);
            is_there.then_some((kind.as_str(), &run.crowd, &run.past))
        })
    }

    /// The crowd that has `entity`, and its bot there.
    pub fn bot(&self, entity: Entity) -> Option<(&Crowd<Past>, BotId)> {
        self.crowds().find_map(|(_, crowd)| Some((crowd, crowd.bot_of(entity)?)))
    }

    /// The names, places and figures that the game had given by then.
    pub fn scene(&self) -> &Scene {
        &self.scene.0
    }

    /// Warnings of the damage that it has come upon, and of keyframes that the replay did not come to by itself.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Plays up to `until`. New cursors start at the keyframes for `goal`.
    fn play(&mut self, recording: &Recording, goal: u64, until: u64, watched: Option<Entity>) {
        (self.tick, self.trace) = (until, None);
        for (&number, track) in recording.tracks.iter().filter(|it| *it.0 != SCENE) {
            let Some(keyframe) = track.keyframe_before(goal) else { continue };
            let player =
                self.players.entry(number).or_insert_with(|| Player::new(number, keyframe));
            loop {
                if let Some(cast) = &mut player.cast {
                    let crowd = &mut cast.recorded.crowd;
                    crowd.watch(watched.and_then(|entity| crowd.bot_of(entity)));
                }
                let problem = match player.next(recording, until, None) {
                    Ok(None) => break,
                    Ok(Some(Played::Strayed(entity))) => {
                        compare::strayed(recording, entity, player.cursor.tick)
                    }
                    Ok(Some(played)) => {
                        if let (Played::Tick(_), Some(cast)) = (played, &player.cast)
                            && let Some(trace) = cast.recorded.crowd.trace()
                        {
                            self.trace.insert(trace.clone()).tick = player.cursor.tick;
                        }
                        continue;
                    }
                    Err(problem) => problem,
                };
                note(&mut self.problems, problem);
            }
            let is_there = track.ended.is_none_or(|last| until <= last)
                && !player.cursor.is_lost
                && !track.has_gap(player.cursor.next, until);
            self.kinds.entry(number).or_insert_with(|| (track.kind.clone(), false)).1 = is_there;
        }
        while let Err(problem) = self.play_scene(recording, goal, until) {
            self.scene.1.iter_mut().for_each(|cursor| cursor.is_lost = true);
            note(&mut self.problems, problem);
        }
    }

    fn play_scene(&mut self, recording: &Recording, goal: u64, until: u64) -> Result<(), Problem> {
        let Some(track) = recording.tracks.get(&SCENE) else { return Ok(()) };
        let (scene, cursor) = &mut self.scene;
        let cursor = cursor.get_or_insert_with(|| {
            Cursor::new(SCENE, track.keyframe_before(goal).unwrap_or(track.first()))
        });
        loop {
            match cursor.next(recording, until)? {
                None => return Ok(()),
                Some(Item::Keyframe(piece)) => {
                    *scene = postcard::from_bytes(&recording.read(&piece.body)?)
                        .map_err(|_| cursor::unreadable(recording))?;
                    cursor.is_lost = false;
                }
                Some(Item::Op(run, start)) => scene.apply(&cursor.op(recording, &run, start)?),
            }
        }
    }
}

/// Each is told once.
fn note(problems: &mut Vec<Problem>, problem: Problem) {
    if problems.len() < crate::base::limits::PROBLEMS
        && problems.iter().all(|it| it.message != problem.message)
    {
        problems.push(problem);
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Replay(at tick {})", self.tick)
    }
}
