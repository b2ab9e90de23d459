//! Plays one crowd's track, and beside it perhaps the same bots with an edited machine.

use super::cursor::{Cursor, Item, unreadable};
use super::past::{Deed, Past};
use super::recording::{Piece, Recording};
use crate::compile::chart::{CellId, Fact};
use crate::game::crowd::{playback, transfer};
use crate::game::record::format::{Keyframe, Op, Start};
use crate::game::record::{Answers, Inputs};
use crate::program::Letter;
use crate::run::{Address, Notes};
use crate::{
    BotId, Crowd, Entity, Machine, Problem, Role, RunningTask, Spawn, Status, Text, Value, Who,
};

/// Gives the machine that stands in for a recorded one.
pub(super) type Edit<'a> = &'a dyn Fn(&Machine) -> Machine;

pub(super) struct Player {
    pub cursor: Cursor,
    /// From its first keyframe on.
    pub cast: Option<Cast>,
    pub is_listening: bool,
    /// The answers for the next run.
    answers: Notes,
}

pub(super) struct Cast {
    pub recorded: Run,
    pub edited: Option<Run>,
    inputs: Inputs,
    earlier: Answers,
    /// By recorded cell: the one in the edited machine that is told the same, and the recorded one that has its value.
    told: Vec<Option<(CellId, CellId)>>,
    pub seconds: f64,
}

pub(super) struct Run {
    pub crowd: Crowd<Past>,
    pub past: Past,
}

/// What a player has just done. The letter and the task are the recorded machine's.
pub(super) enum Played {
    Keyframe(Start),
    /// The replay did not come to the same as the game for that bot, so it has taken the keyframe.
    Strayed(Entity),
    Inputs,
    Event {
        bot: BotId,
        letter: Letter,
        is_message: bool,
    },
    Spawned {
        bot: BotId,
        seed: u64,
        values: Vec<(Text, Value)>,
    },
    Inserted(BotId),
    Left(Entity),
    TimeScale(BotId, f32),
    Tick(f32),
    Ended(RunningTask, Status),
    Nothing,
}

impl Player {
    pub(super) fn new(track: u32, piece: usize) -> Player {
        Player {
            cursor: Cursor::new(track, piece),
            cast: None,
            is_listening: false,
            answers: Notes::default(),
        }
    }

    /// Plays the next op, unless that belongs to a tick after `until`. After an error it goes on from the next keyframe.
    pub(super) fn next(
        &mut self,
        recording: &Recording,
        until: u64,
        edit: Option<Edit>,
    ) -> Result<Option<Played>, Problem> {
        let mut play = || match self.cursor.next(recording, until)? {
            None => Ok(None),
            Some(Item::Keyframe(piece)) => self.keyframe(recording, piece, edit).map(Some),
            Some(Item::Op(run, start)) => {
                let op = self.cursor.op(recording, &run, start)?;
                self.play(op).map(Some).ok_or_else(|| unreadable(recording))
            }
        };
        let played = play();
        self.cursor.is_lost |= played.is_err();
        played
    }

    fn keyframe(
        &mut self,
        recording: &Recording,
        piece: &Piece,
        edit: Option<Edit>,
    ) -> Result<Played, Problem> {
        let (start, digest) = piece.keyframe.ok_or_else(|| unreadable(recording))?;
        let start = if std::mem::take(&mut self.cursor.is_lost) { Start::Cut } else { start };
        let (machine, answers) = (recording.machine(digest)?, std::mem::take(&mut self.answers));
        let Keyframe { inputs, crowd: snapshot } =
            postcard::from_bytes(&recording.read(&piece.body)?)
                .map_err(|_| unreadable(recording))?;
        let inputs =
            Inputs::named(machine.program(), &inputs).ok_or_else(|| unreadable(recording))?;
        let bad = |cause: &dyn std::fmt::Display| {
            recording.damage(&format!("a keyframe cannot be used: {cause}"))
        };
        let mut stored = Run::new(&machine, self.is_listening).map_err(|it| bad(&it))?;
        playback::load_keyframe(&mut stored.crowd, &snapshot).map_err(|it| bad(&it))?;

        let (mut played, mut edited) = (Played::Keyframe(start), None);
        let recorded = match self.cast.take() {
            Some(mut cast) if start != Start::Cut => {
                cast.runs().for_each(|run| run.past.prepare(&answers));
                if start == Start::Reloaded {
                    cast.recorded.reload(&machine);
                    cast.edited
                        .iter_mut()
                        .zip(edit)
                        .for_each(|(run, edit)| run.reload(&edit(&machine)));
                }
                let is_same = *cast.recorded.crowd.machine() == machine;
                let crowds = [&stored.crowd, &cast.recorded.crowd];
                match is_same
                    .then(|| playback::first_unlike(crowds[0], crowds[1]))
                    .ok_or_else(|| unreadable(recording))?
                {
                    None => {
                        edited = cast.edited;
                        cast.recorded
                    }
                    Some(bot) => {
                        played = Played::Strayed(
                            crowds.iter().find_map(|it| it.entity(bot).ok()).unwrap_or_default(),
                        );
                        cast.recorded.load(&snapshot).unwrap_or(stored)
                    }
                }
            }
            // It goes on telling of the changes, so that they add up.
            Some(cast) if *cast.recorded.crowd.machine() == machine => {
                cast.recorded.load(&snapshot).unwrap_or(stored)
            }
            _ => stored,
        };
        let edited = edited.or_else(|| {
            let past = Past::new(self.is_listening);
            let mut run = Run { crowd: recorded.crowd.clone(), past };
            edit.map(|edit| run.reload(&edit(&machine))).map(|()| run)
        });
        let told =
            edited.as_ref().map(|run| told(&machine, run.crowd.machine())).unwrap_or_default();
        let (earlier, seconds) = (Answers::default(), piece.seconds);
        self.cast = Some(Cast { recorded, edited, inputs, earlier, told, seconds });
        Ok(played)
    }

    /// `None` if the op does not fit the bots.
    fn play(&mut self, op: Op) -> Option<Played> {
        let cast = self.cast.as_mut()?;
        let bot = |cast: &Cast, slot: u32| playback::bot_in(&cast.recorded.crowd, slot as usize);
        if let Op::Spawn { .. } | Op::Tick(_) | Op::Insert | Op::Remove(_) = op {
            cast.runs().for_each(|run| run.past.prepare(&self.answers));
            self.answers.clear();
        }
        Some(match op {
            Op::Text(text) => Text::new(text).kept().map(|_| Played::Nothing).ok()?,
            Op::Answers(bytes) => {
                cast.earlier.read(bytes, &mut self.answers).map(|()| Played::Nothing)?
            }
            Op::Inputs(bytes) => cast.read_inputs(bytes).map(|()| Played::Inputs)?,
            Op::Event { slot, name, sender, is_message, words } => {
                let (bot, machine) = (bot(cast, slot)?, cast.recorded.crowd.machine().clone());
                let events = &machine.program().events;
                let mut letter = Letter { sender, ..events.blank(Text::new(name)) };
                letter.words.get_mut(..words.len())?.copy_from_slice(&words);
                playback::deliver(&mut cast.recorded.crowd, bot, letter);
                if let Some(Run { crowd, .. }) = &mut cast.edited
                    && let Ok(letter) = crowd.machine().program().events.translate(&letter, events)
                {
                    playback::deliver(crowd, bot, letter);
                }
                Played::Event { bot, letter, is_message }
            }
            Op::Spawn { entity, seed, values } => {
                let bot = cast.spawn(Spawn::new().entity(entity).seed(seed), &values)?;
                Played::Spawned { bot, seed, values }
            }
            Op::Remove(slot) | Op::Take(slot) => {
                let (bot, is_removed) = (bot(cast, slot)?, matches!(op, Op::Remove(_)));
                let entity = cast.recorded.crowd.entity(bot).ok()?;
                let leave = |Run { crowd, past }: &mut Run| match is_removed {
                    true => crowd.remove(past, bot).ok(),
                    false => crowd.take(bot).ok().map(drop),
                };
                cast.runs().try_for_each(leave).map(|()| Played::Left(entity))?
            }
            Op::Insert => {
                let (snapshot, mut bot) = (self.cursor.next_inserted()?, None);
                let copies: Vec<_> = (0..cast.runs().count())
                    .map(|_| playback::unpack_recorded(&cast.recorded.crowd, &snapshot))
                    .collect();
                for (run, copy) in cast.runs().zip(copies) {
                    let (entity, copy) = (copy.as_ref().ok()?.entity(), copy.ok()?);
                    bot = Some(
                        transfer::insert_as(&mut run.crowd, &mut run.past, copy, entity).ok()?,
                    );
                    run.take_sent();
                }
                Played::Inserted(bot?)
            }
            Op::TimeScale(slot, scale) => {
                let bot = bot(cast, slot)?;
                cast.runs().try_for_each(|run| run.crowd.set_time_scale(bot, scale).ok())?;
                Played::TimeScale(bot, scale)
            }
            Op::Tick(dt) => {
                for run in cast.runs() {
                    run.crowd.tick(&mut run.past, dt);
                    run.take_sent();
                }
                cast.seconds += f64::from(dt);
                Played::Tick(dt)
            }
            Op::End { slot, serial, has_succeeded } => {
                let (bot, status) = (
                    bot(cast, slot)?,
                    if has_succeeded { Status::Success } else { Status::Failure },
                );
                let task = cast
                    .recorded
                    .crowd
                    .tasks(bot)
                    .ok()?
                    .into_iter()
                    .find(|it| it.id.serial() == serial);
                let Some(task) = task else { return Some(Played::Nothing) };
                for Run { crowd, past } in cast.runs() {
                    let running = crowd
                        .tasks(bot)
                        .unwrap_or_default()
                        .into_iter()
                        .filter(|it| it.name == task.name);
                    let own =
                        running.min_by_key(|it| (it.id.serial() != serial, it.state != task.state));
                    own.into_iter().for_each(|own| _ = crowd.finish(past, own.id, status));
                }
                Played::Ended(task, status)
            }
            Op::Frame(_) | Op::Name(..) | Op::Place(..) | Op::Forget(_) | Op::Draw(..) => {
                return None;
            }
        })
    }
}

impl Cast {
    fn runs(&mut self) -> impl Iterator<Item = &mut Run> {
        [&mut self.recorded].into_iter().chain(&mut self.edited)
    }

    /// The edited one, if there is one.
    pub(super) fn shown(&self) -> &Run {
        self.edited.as_ref().unwrap_or(&self.recorded)
    }

    fn read_inputs(&mut self, bytes: &[u8]) -> Option<()> {
        let (Cast { recorded, edited, inputs, told, .. }, mut changed) = (self, Vec::new());
        playback::read_inputs(&mut recorded.crowd, inputs, bytes, |cell, slot| {
            changed.extend(told.get(cell.index()).copied().flatten().map(|cells| (cells, slot)));
        })?;
        let Some(Run { crowd, .. }) = edited else { return Some(()) };
        for ((to, from), slot) in changed {
            playback::set_cell(
                crowd,
                to,
                playback::bot_in(crowd, slot)?,
                playback::cell(&recorded.crowd, from, slot),
            );
        }
        Some(())
    }

    fn spawn(&mut self, plain: Spawn, values: &[(Text, Value)]) -> Option<BotId> {
        let with =
            |spawn: Spawn, &(name, value): &(Text, Value)| spawn.set_named(name.as_str(), value);
        let Run { crowd, past } = &mut self.recorded;
        let bot = crowd.spawn(past, &values.iter().fold(plain.clone(), with)).ok()?;
        if let Some(edited) = &mut self.edited {
            let values = given(crowd.machine(), edited.crowd.machine(), values);
            edited.crowd.spawn(&mut edited.past, &values.iter().fold(plain, with)).ok()?;
        }
        self.runs().for_each(Run::take_sent);
        Some(bot)
    }
}

impl Run {
    fn new(machine: &Machine, is_listening: bool) -> Result<Run, crate::Problems> {
        let mut crowd = Crowd::new(machine, &Past::bindings(machine), 0)?;
        crowd.observe(true);
        Ok(Run { crowd, past: Past::new(is_listening) })
    }

    fn load(mut self, snapshot: &crate::Snapshot) -> Option<Run> {
        self.past.prepare(&Notes::default());
        playback::load_keyframe(&mut self.crowd, snapshot).ok().map(|()| self)
    }

    /// It cannot fail, since the bindings are made for the machine.
    fn reload(&mut self, machine: &Machine) {
        if self.crowd.machine() != machine {
            self.crowd.reload_with(&mut self.past, machine, &Past::bindings(machine)).ok();
            self.take_sent();
        }
    }

    fn take_sent(&mut self) {
        for (to, letter) in playback::take_sent(&mut self.crowd) {
            let Some(id) = self.crowd.bot_of(letter.sender).filter(|_| self.past.is_listening)
            else {
                continue;
            };
            let to = match to {
                Address::Bot(entity) => Value::Entity(entity),
                Address::Group(group) => Value::Text(group),
            };
            let fields = self.crowd.machine().program().events.fields_of(&letter).iter();
            let args = [to].into_iter().chain(fields.map(|field| field.read(&letter))).collect();
            self.past.note(
                Who { id, entity: letter.sender },
                Deed::Sent,
                letter.name.as_str(),
                args,
            );
        }
    }
}

/// What a bot of `edited` is spawned with. An input that the game did not give had the recorded machine's default.
pub(super) fn given(
    recorded: &Machine,
    edited: &Machine,
    values: &[(Text, Value)],
) -> Vec<(Text, Value)> {
    let inputs = recorded
        .variables()
        .iter()
        .filter(|it| it.role == Role::Input)
        .map(|it| (it.key, it.default));
    let inputs = inputs.filter(|&(name, default)| {
        edited.named_variable(name).is_ok_and(|it| it.default != default)
    });
    let fits = |&(name, value): &(Text, Value)| {
        edited.named_variable(name).is_ok_and(|it| it.admit(value).is_some())
    };
    inputs.chain(values.iter().copied()).filter(fits).collect()
}

fn told(recorded: &Machine, edited: &Machine) -> Vec<Option<(CellId, CellId)>> {
    let (old, new) = (recorded.chart(), edited.chart());
    let mut told = vec![None; old.cells.len()];
    for variable in &old.variables {
        let Some(own) = edited
            .named_variable(variable.key)
            .ok()
            .filter(|it| it.place.shape == variable.place.shape)
        else {
            continue;
        };
        // A param that the game has set to its old default keeps that under a new one.
        for cell in [variable.place].into_iter().chain(variable.overridden) {
            told[cell.cell.index()] = Some((own.place.cell, variable.place.cell));
        }
    }
    for cell in old.cells.iter().filter(|cell| matches!(cell.fact, Fact::Claim(_))) {
        let state = edited.find(recorded.catalog().state(cell.owner.state(old)).id);
        let own = state.and_then(|it| new.fact(new.states[it.id.index()].id, cell.fact.clone()));
        told[cell.place.cell.index()] = own.map(|own| (own.cell, cell.place.cell));
    }
    told
}
