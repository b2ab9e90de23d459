//! An attached client, as the game's thread sees it.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, TryRecvError};

use super::orders::{Answer, Job, Order, Pace, no_such_crowd};
use super::tap::Tap;
use crate::link::lock;
use crate::link::protocol::{Hit, LISTED_BOTS, Reply, SentBot, TRACES, View, Watched};
use crate::record::Recorder;
use crate::{BotId, Crowd, Error, Machine, Problems, Trace, Who};

/// The link's own ring only has to last until the client's next look.
const RING_BYTES: usize = 16 << 20;

type Vet<'a> = &'a mut dyn FnMut(usize, &Machine) -> Result<(), Problems>;

pub(super) struct Session {
    /// The lock only makes a server `Sync`.
    jobs: Mutex<Receiver<Job>>,
    taps: Vec<Tap>,
    pace: Pace,
    counts_transitions: bool,
    watched: Option<(usize, BotId)>,
    hit: Option<Hit>,
    /// The watched bot's eventful ticks since the last look.
    traces: VecDeque<Trace>,
    /// Whether the client lacks the watched bot's newest trace.
    is_behind: bool,
    /// For a game that has no recorder.
    ring: Option<Recorder>,
}

impl Session {
    pub(super) fn new(jobs: Receiver<Job>) -> Session {
        Session {
            jobs: Mutex::new(jobs),
            taps: Vec::new(),
            pace: Pace::Running,
            counts_transitions: false,
            watched: None,
            hit: None,
            traces: VecDeque::new(),
            is_behind: false,
            ring: None,
        }
    }

    pub(super) fn is_paused(&self) -> bool {
        self.pace == Pace::Paused
    }

    /// False if the client has left.
    pub(super) fn serve<G>(
        &mut self,
        game: &mut G,
        crowds: &mut [&mut Crowd<G>],
        folder: &Path,
        vet: Vet,
    ) -> bool {
        self.match_up(crowds);
        for (index, crowd) in crowds.iter().enumerate() {
            if self.taps[index].catch_up(game, crowd) {
                self.note_tick(game, index, crowd);
            }
        }
        let job = lock(&self.jobs).try_recv();
        match job {
            Ok(Job { order, answer }) => {
                let outcome = self.carry_out(order, game, crowds, folder, vet);
                answer.send(outcome.unwrap_or_else(|why| Answer::Reply(Reply::Refused(why)))).ok();
            }
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::Disconnected) => return false,
        }
        for (index, crowd) in crowds.iter_mut().enumerate() {
            let watched = self.watched_in(index);
            self.taps[index].adjust(crowd, watched, self.counts_transitions);
        }
        true
    }

    pub(super) fn end<G>(self, crowds: &mut [&mut Crowd<G>]) {
        let recorded = crowds
            .iter_mut()
            .filter(|it| self.ring.is_some() && it.recorder() == self.ring.as_ref());
        recorded.for_each(|crowd| crowd.stop_recording());
        self.taps.into_iter().zip(crowds).for_each(|(tap, crowd)| tap.remove(crowd));
    }

    /// Gives each crowd a tap, and forgets what is gone.
    fn match_up<G>(&mut self, crowds: &[&mut Crowd<G>]) {
        let kept = self.taps.iter().zip(crowds).take_while(|(tap, crowd)| tap.suits(crowd)).count();
        self.taps.truncate(kept);
        self.taps.extend(crowds[kept..].iter().map(|crowd| Tap::new(crowd)));
        if self.watched.is_some_and(|(index, bot)| index >= kept || !crowds[index].contains(bot)) {
            self.watch(None);
        }
    }

    fn watched_in(&self, crowd: usize) -> Option<BotId> {
        self.watched.filter(|watched| watched.0 == crowd).map(|watched| watched.1)
    }

    fn watch(&mut self, bot: Option<(usize, BotId)>) {
        if std::mem::replace(&mut self.watched, bot) != bot {
            self.traces.clear();
        }
        self.is_behind = true;
    }

    fn note_tick<G>(&mut self, game: &G, index: usize, crowd: &Crowd<G>) {
        let watched = self.watched_in(index);
        if self.counts_transitions {
            self.taps[index].count_transitions(crowd);
        }
        if let Some(trace) = crowd.trace().filter(|trace| Some(trace.bot) == watched) {
            self.is_behind = true;
            let has_changed = trace.steps.iter().any(|step| !step.happenings.is_empty());
            if has_changed || !trace.unhandled().is_empty() {
                self.traces.drain(..self.traces.len().saturating_sub(TRACES - 1));
                self.traces.push_back(trace.clone());
            }
        }
        if self.pace == Pace::OneTick {
            self.pace = Pace::Paused;
        }
        if let Some((bot, breakpoint)) = self.taps[index].spring(game, crowd, watched)
            && (self.hit.is_none() || Some(bot) == watched)
        {
            self.pace = Pace::Paused;
            self.hit = Some(Hit { crowd: index, bot: describe(crowd, bot), breakpoint });
            self.watch(Some((index, bot)));
        }
    }

    fn carry_out<G>(
        &mut self,
        order: Order,
        game: &mut G,
        crowds: &mut [&mut Crowd<G>],
        folder: &Path,
        vet: Vet,
    ) -> Result<Answer, String> {
        let crowd_at = |index: usize| crowds.get(index).ok_or_else(|| no_such_crowd(index));
        match order {
            Order::Look { wants_recording } => {
                let recorder = wants_recording.then(|| self.recorder(crowds));
                return Ok(self.look(crowds, folder, recorder));
            }
            Order::Machines => return Ok(Answer::Machines(machines(crowds))),
            Order::Bots { crowd, state } => {
                let bots = list(crowd_at(crowd)?, state).map_err(|error| error.to_string())?;
                return Ok(Answer::Reply(Reply::Bots { crowd, bots }));
            }
            Order::Reload(machines) => {
                self.is_behind = true;
                reload(game, crowds, &machines, vet)?;
                return Ok(Answer::Reply(Reply::Pushed { crowds: machines.len() }));
            }
            Order::Watch(None) => self.watch(None),
            Order::Watch(Some(Watched { crowd, bot, .. })) => {
                let bot =
                    crowd_at(crowd)?.numbered(bot).ok_or_else(|| Error::NoSuchBot.to_string())?;
                self.watch(Some((crowd, bot)));
            }
            Order::Arm { crowd: index, traps } => {
                let crowd = crowd_at(index)?;
                self.taps[index].arm(game, crowd, traps);
            }
            Order::CountTransitions(counts) => self.counts_transitions = counts,
            Order::Run(pace) => (self.pace, self.hit) = (pace, None),
        }
        Ok(Answer::Reply(Reply::Done))
    }

    /// The game's own recorder, which also has the past. If it has none, the link records.
    fn recorder<G>(&mut self, crowds: &mut [&mut Crowd<G>]) -> Recorder {
        let mut recorders = crowds.iter().filter_map(|crowd| crowd.recorder());
        if let Some(own) = recorders.find(|it| Some(*it) != self.ring.as_ref()) {
            return own.clone();
        }
        let ring = self.ring.get_or_insert_with(|| Recorder::ring(RING_BYTES));
        crowds.iter_mut().filter(|it| it.recorder().is_none()).for_each(|crowd| crowd.record(ring));
        ring.clone()
    }

    fn look<G>(
        &mut self,
        crowds: &[&mut Crowd<G>],
        folder: &Path,
        recorder: Option<Recorder>,
    ) -> Answer {
        let mut traces = Vec::from(std::mem::take(&mut self.traces));
        if let Some((index, bot)) = self.watched.filter(|_| self.is_behind)
            && let Some(newest) = crowds[index].trace().filter(|trace| trace.bot == bot)
        {
            self.is_behind = false;
            traces.retain(|trace| trace.tick != newest.tick);
            traces.push(newest.clone());
        }
        let view = View {
            folder: folder.to_string_lossy().into_owned(),
            paused: self.is_paused(),
            watched: self.watched.map(Watched::from),
            hit: self.hit.take(),
            crowds: self.taps.iter_mut().zip(crowds).map(|(tap, crowd)| tap.view(crowd)).collect(),
            traces: Vec::new(),
            recording: None,
        };
        Answer::View(view, machines(crowds), traces, recorder)
    }
}

fn machines<G>(crowds: &[&mut Crowd<G>]) -> Vec<Machine> {
    crowds.iter().map(|crowd| crowd.machine().clone()).collect()
}

fn describe<G>(crowd: &Crowd<G>, bot: BotId) -> SentBot {
    Who { id: bot, entity: crowd.entity(bot).unwrap_or_default() }.into()
}

fn list<G>(crowd: &Crowd<G>, path: Option<String>) -> Result<Vec<SentBot>, Error> {
    let state = crowd.machine().state(&format!("/{}", path.unwrap_or_default()))?;
    let inside = crowd.bots().filter(|&bot| crowd.is_active(bot, state) == Ok(true));
    Ok(inside.take(LISTED_BOTS).map(|bot| describe(crowd, bot)).collect())
}

fn reload<G>(
    game: &mut G,
    crowds: &mut [&mut Crowd<G>],
    machines: &[(usize, Machine)],
    vet: Vet,
) -> Result<(), String> {
    let text = |problems: Problems| problems.to_string();
    for (index, machine) in machines {
        crowds.get(*index).ok_or_else(|| no_such_crowd(*index))?;
        vet(*index, machine).map_err(text)?;
    }
    machines.iter().try_for_each(|(index, new)| crowds[*index].reload(game, new)).map_err(text)
}
