//! The layer that moves.

use botchart::{Entity, Status};

use super::Moment;
use super::timing::{Dice, Streak};
use crate::tape::RATE;

const CLOSE_RANGE: f32 = 13.0;
const FAR_RANGE: f32 = 19.0;
const COVER_RANGE: f32 = 5.0;

/// From `SeekCover` on they are inside `maneuver`, and from `StrafeLeft` on inside `pattern`.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum State {
    Idle,
    Chase,
    Rearm,
    SeekCover,
    InCover,
    Peek,
    StrafeLeft,
    StrafeRight,
    Zig,
    Zag,
    BackOff,
}

pub(super) struct Movement {
    pub state: State,
    task: Status,
    has_lost_quarry: bool,
    entered: u32,
    maneuvering_since: u32,
    /// When the `after` of the state, or of `pattern`, is due.
    due: u32,
    /// For the state's `for`, and for that of `maneuver`.
    streak: Streak,
    blind: Streak,
    quarry: Entity,
    /// Where the enemy was when the task began.
    threat: [f32; 3],
    dice: Dice,
}

impl Movement {
    pub(super) fn new(entity: u64) -> Movement {
        Movement {
            state: State::Idle,
            task: Status::Running,
            has_lost_quarry: false,
            entered: 0,
            maneuvering_since: 0,
            due: RATE / 2,
            streak: Streak::default(),
            blind: Streak::default(),
            quarry: Entity::NONE,
            threat: [0.0; 3],
            dice: Dice::new(entity),
        }
    }

    /// Returns whether it sneaks.
    #[inline(always)]
    pub(super) fn tick(&mut self, at: &mut Moment) -> bool {
        if self.has_lost_quarry {
            self.go(State::Idle, at);
        } else if self.task != Status::Running {
            self.take_result(at);
        }
        if at.thinks {
            self.think(at);
        }
        let (body, now) = (&mut *at.body, at.now);
        self.task = match self.state {
            State::Idle | State::InCover | State::Peek => Status::Running,
            State::Chase => body.chase(self.quarry, 2.0, now),
            State::Rearm => body.fetch(at.weapon, 60.0, now),
            State::SeekCover => body.take_cover(self.threat, COVER_RANGE, now),
            State::StrafeLeft => body.strafe(self.threat, -90.0, 1.2, now),
            State::StrafeRight => body.strafe(self.threat, 90.0, 1.2, now),
            State::Zig => body.strafe(self.threat, 50.0, 0.5, now),
            State::Zag => body.strafe(self.threat, -50.0, 0.5, now),
            State::BackOff => body.strafe(self.threat, 160.0, 0.8, now),
        };
        self.has_lost_quarry =
            self.state >= State::SeekCover && body.watch(self.quarry, now) == Status::Failure;
        self.state == State::InCover
    }

    #[inline(always)]
    fn take_result(&mut self, at: &mut Moment) {
        match (self.state, self.task) {
            (State::Chase, Status::Success) => self.maneuver(at),
            (State::Chase | State::Rearm, _) => self.go(State::Idle, at),
            (State::SeekCover, Status::Success) => self.go(State::InCover, at),
            (State::SeekCover, _) => {
                self.due = at.now + RATE * 5 / 2;
                self.choose(at);
            }
            (State::Zig, Status::Success) => self.go(State::Zag, at),
            _ => self.choose(at),
        }
    }

    #[inline(always)]
    fn think(&mut self, at: &mut Moment) {
        let (senses, now) = (at.senses, at.now);
        let (is_due, is_far) = (now >= self.due, senses.nearest_enemy_distance > FAR_RANGE);
        let is_blind = |state| senses.seen == Entity::NONE && state >= State::Peek;
        let is_exposed = |at: &Moment| !at.body.covered_from(senses.nearest_enemy_position, now);
        match self.state {
            State::Idle if !at.has_weapon && at.body.item_near(at.weapon, 60.0, now) => {
                self.go(State::Rearm, at)
            }
            State::Idle if at.has_weapon && senses.nearest_enemy != Entity::NONE && is_due => {
                self.go(State::Chase, at)
            }
            State::Rearm if at.has_weapon => self.go(State::Idle, at),
            State::Idle | State::Rearm => {}
            _ if !at.has_weapon => self.go(State::Idle, at),
            State::Chase if senses.seen_distance < CLOSE_RANGE && !is_far => self.maneuver(at),
            State::Chase if self.quarry != senses.nearest_enemy => self.go(State::Chase, at),
            State::Chase => {}
            state if is_far || (is_blind(state) && self.blind.has_lasted(RATE, now)) => {
                self.go(State::Chase, at)
            }
            State::SeekCover => {}
            State::InCover if self.streak.has_lasted(RATE / 2, now) && is_exposed(at) => {
                self.go(State::SeekCover, at)
            }
            State::InCover if !senses.reloading && is_due => self.go(State::Peek, at),
            State::InCover => {}
            State::Peek if senses.reloading && self.streak.has_lasted(RATE / 5, now) => {
                self.go(State::SeekCover, at)
            }
            _ if is_due => self.go(State::SeekCover, at),
            _ => {}
        }
        self.blind.note(is_blind(self.state), self.maneuvering_since, now);
        match self.state {
            State::InCover => self.streak.note(is_exposed(at), self.entered, now),
            State::Peek => self.streak.note(senses.reloading, self.entered, now),
            _ => {}
        }
    }

    #[inline(always)]
    fn maneuver(&mut self, at: &mut Moment) {
        let senses = at.senses;
        self.quarry = if senses.seen != Entity::NONE { senses.seen } else { senses.nearest_enemy };
        (self.maneuvering_since, self.blind) = (at.now, Streak::default());
        self.go(State::SeekCover, at);
    }

    #[inline(always)]
    fn choose(&mut self, at: &mut Moment) {
        let patterns = [State::StrafeLeft, State::StrafeRight, State::Zig, State::BackOff];
        let pattern = patterns[self.dice.between(0.0, 4.0) as usize];
        self.go(pattern, at);
    }

    #[inline(always)]
    fn go(&mut self, state: State, at: &mut Moment) {
        (self.state, self.entered, self.streak) = (state, at.now, Streak::default());
        self.threat = at.senses.nearest_enemy_position;
        at.body.set_out(at.now);
        match state {
            State::Idle => self.due = at.now + RATE / 2,
            State::Chase => self.quarry = at.senses.nearest_enemy,
            State::InCover => self.due = at.now + self.dice.frames(0.5, 1.5),
            State::Peek => self.due = at.now + self.dice.frames(2.0, 3.0),
            _ => {}
        }
    }
}
