//! Lockstep between two processes, and ggrs's test that the world survives rollbacks.

use std::net::{SocketAddr, UdpSocket};
use std::ops::Range;
use std::time::{Duration, Instant};

use botchart_sandbox::{Command, DT, Input, TICK_RATE, World};
use ggrs::{GgrsError, GgrsEvent, GgrsRequest, Message, PlayerType, SessionBuilder, SessionState};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::failure::Failure;

pub(crate) const PLAYERS: usize = 2;
/// Ticks between a key press and its effect: the time that it has to reach the other process.
const INPUT_DELAY: usize = 3;
const SILENCE_BEFORE_TAKEOVER: Duration = Duration::from_secs(2);
const WAIT_FOR_PEER: Duration = Duration::from_secs(60);
/// How many ticks the sync test rolls back after every tick.
const ROLLBACK: usize = 4;

/// What a player sends each tick. Presence travels in the input.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Turn {
    input: Input,
    /// Of the sender's world when it sent this. ggrs compares only saved states, and in lockstep it saves none.
    hash: Option<u64>,
}

struct Config;

impl ggrs::Config for Config {
    type Input = Turn;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = World;
    type Address = SocketAddr;
}

/// This process's side of a match between two.
pub(crate) struct Lockstep {
    session: ggrs::P2PSession<Config>,
    pub(crate) player: usize,
    peer: SocketAddr,
    opened: Instant,
    peer_is_gone: bool,
    is_closing: bool,
    /// This player's turn, from when ggrs has it until its tick is played. ggrs ignores any other until then.
    sent: Option<Turn>,
}

impl Lockstep {
    /// Listens at the `player`th address, and sends to the other.
    pub(crate) fn open(addresses: [SocketAddr; PLAYERS], player: usize) -> Result<Self, Failure> {
        let (own, peer) = (addresses[player], addresses[1 - player]);
        let socket =
            UdpSocket::bind(own).and_then(|socket| socket.set_nonblocking(true).map(|()| socket));
        let socket = socket
            .map_err(|error| Failure::input(format_args!("cannot listen at {own}: {error}")))?;
        let session = SessionBuilder::new()
            .with_fps(TICK_RATE as usize)?
            .with_max_prediction_window(0)
            .with_input_delay(INPUT_DELAY)
            .with_disconnect_timeout(SILENCE_BEFORE_TAKEOVER)
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(peer), 1 - player)?
            .start_p2p_session(Socket(socket))?;
        Ok(Self {
            session,
            player,
            peer,
            opened: Instant::now(),
            peer_is_gone: false,
            is_closing: false,
            sent: None,
        })
    }

    /// Sends this player's input, and gives both players' for the next tick once they are there.
    ///
    /// `input` is asked once for each tick, however often this has to wait.
    pub(crate) fn exchange(
        &mut self,
        input: impl FnOnce() -> Input,
        world: &World,
    ) -> Result<Option<Vec<Input>>, Failure> {
        self.trade(|| Turn { input: input(), hash: Some(world.hash()) }, world)
    }

    /// Waits for the turn that the other process sends from this last tick. It shows that the other lacks no input, and has the same world.
    pub(crate) fn close(&mut self, world: &World) -> Result<(), Failure> {
        self.is_closing = true;
        for extra in 0..=INPUT_DELAY {
            let turn = Turn { input: Input::default(), hash: (extra == 0).then(|| world.hash()) };
            while self.trade(|| turn, world)?.is_none() {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        Ok(())
    }

    fn trade(
        &mut self,
        turn: impl FnOnce() -> Turn,
        world: &World,
    ) -> Result<Option<Vec<Input>>, Failure> {
        self.poll();
        if self.session.current_state() != SessionState::Running {
            if self.opened.elapsed() > WAIT_FOR_PEER {
                return Err(Failure::input(format_args!(
                    "nobody answered at {} within a minute",
                    self.peer
                )));
            }
            return Ok(None);
        }
        self.session.add_local_input(self.player, *self.sent.get_or_insert_with(turn))?;
        let Some(GgrsRequest::AdvanceFrame { inputs }) = self.session.advance_frame()?.pop() else {
            return Ok(None);
        };
        self.sent = None;
        if inputs[0].0.hash.zip(inputs[1].0.hash).is_some_and(|(first, second)| first != second) {
            self.linger();
            return Err(Failure::expectation(format_args!(
                "the two worlds differ on tick {}: both players need the same scenario, machines, seed and version",
                world.tick().saturating_sub(INPUT_DELAY as u64)
            )));
        }
        // ggrs gives a player who is gone the default input, which is how a character goes to its bot.
        Ok(Some(inputs.iter().map(|(turn, _)| turn.input).collect()))
    }

    pub(crate) fn status(&self) -> String {
        match self.session.current_state() {
            SessionState::Synchronizing => format!("Waiting for {}", self.peer),
            SessionState::Running if self.peer_is_gone => {
                format!("{} is gone; a bot plays for them", self.peer)
            }
            SessionState::Running => format!("In lockstep with {}", self.peer),
        }
    }

    /// Stays a moment, in case the last inputs have to be sent again.
    pub(crate) fn linger(&mut self) {
        for _ in 0..30 {
            self.session.poll_remote_clients();
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn poll(&mut self) {
        self.session.poll_remote_clients();
        if self.session.events().any(|event| matches!(event, GgrsEvent::Disconnected { .. })) {
            self.peer_is_gone = true;
            if !self.is_closing {
                crate::output::warn(format_args!(
                    "{} is gone; a bot plays their character",
                    self.peer
                ));
            }
        }
    }
}

/// Gives each player the first character of a team, where the scenario has no seats of its own.
pub(crate) fn seat_players(world: &World) -> Vec<Command> {
    let seatless = |player: &usize| {
        world.scenario().spec().room.is_none() && world.character_of(*player).is_none()
    };
    let seat = |player| {
        let character = world.characters().iter().find(|character| character.team == player)?.id;
        Some(Command::TakeOver { player, character })
    };
    (0..PLAYERS).filter(seatless).filter_map(seat).collect()
}

/// A player for when there is no keyboard: runs in curves, fires in bursts, and is away for some seconds.
pub(crate) fn stand_in(player: usize, tick: u64, away: Option<&Range<f64>>) -> Input {
    if away.is_some_and(|away| away.contains(&(tick as f64 / f64::from(TICK_RATE)))) {
        return Input::default();
    }
    let (z, x) = libm::sincosf(tick as f32 * DT * 0.6 + player as f32 * 3.0);
    let heading = Vec3::new(x, 0.0, z);
    Input::new(heading, heading, if tick % 45 < 15 { Input::FIRE } else { 0 })
}

/// Plays under ggrs's sync test, which rolls back after every tick and compares hashes. Returns the rollbacks' number.
pub(crate) fn sync_test(
    world: &mut World,
    ticks: u64,
    away: Option<&Range<f64>>,
) -> Result<u64, Failure> {
    for command in seat_players(world) {
        world.apply(&command)?;
    }
    let mut session =
        SessionBuilder::<Config>::new().with_check_distance(ROLLBACK).start_synctest_session()?;
    let mut rollbacks = 0;
    for tick in 0..ticks {
        for player in 0..PLAYERS {
            session.add_local_input(
                player,
                Turn { input: stand_in(player, tick, away), hash: None },
            )?;
        }
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(world.clone()), Some(world.hash().into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    *world = cell.load().expect("ggrs loads only what it has saved");
                    rollbacks += 1;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    world.step(&inputs.iter().map(|(turn, _)| turn.input).collect::<Vec<_>>());
                }
            }
        }
    }
    Ok(rollbacks)
}

impl From<GgrsError> for Failure {
    fn from(error: GgrsError) -> Self {
        Self::expectation(format_args!("ggrs: {error}"))
    }
}

/// ggrs's own socket listens on every interface; this one only where it is told to.
struct Socket(UdpSocket);

impl ggrs::NonBlockingSocket<SocketAddr> for Socket {
    fn send_to(&mut self, message: &Message, address: &SocketAddr) {
        // A packet that cannot be sent is a lost packet, and ggrs sends those again.
        if let Ok(bytes) = bincode::serialize(message) {
            self.0.send_to(&bytes, address).ok();
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut buffer = [0; 8192];
        let receive = || {
            let (length, sender) = self.0.recv_from(&mut buffer).ok()?;
            Some(bincode::deserialize(&buffer[..length]).ok().map(|message| (sender, message)))
        };
        std::iter::from_fn(receive).take(1024).flatten().collect()
    }
}
