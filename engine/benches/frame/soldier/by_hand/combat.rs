//! The layer that shoots.

use botchart::{Entity, Status};

use super::Moment;
use super::timing::Streak;
use crate::tape::RATE;

const REACTION_FRAMES: u32 = RATE * 3 / 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Idle,
    Shoot,
    Reload,
}

pub(super) struct Combat {
    pub state: State,
    has_ended: bool,
    entered: u32,
    ready: Streak,
    victim: Entity,
}

impl Combat {
    pub(super) fn new() -> Combat {
        let (state, ready, victim) = (State::Idle, Streak::default(), Entity::NONE);
        Combat { state, has_ended: false, entered: 0, ready, victim }
    }

    #[inline(always)]
    pub(super) fn tick(&mut self, at: &mut Moment) {
        if self.has_ended || (!at.has_weapon && self.state != State::Idle) {
            self.go(State::Idle, at);
        }
        if at.thinks {
            self.think(at);
        }
        match self.state {
            State::Idle => {}
            State::Shoot => self.has_ended = at.body.shoot(self.victim, at.now) != Status::Running,
            State::Reload => self.has_ended = at.body.reload(at.now) != Status::Running,
        }
    }

    #[inline(always)]
    fn think(&mut self, at: &mut Moment) {
        if self.state == State::Reload {
            return;
        }
        let (senses, sees) = (at.senses, at.senses.seen != Entity::NONE);
        let can_shoot =
            at.has_weapon && senses.ammo > 0 && sees && at.body.clear_shot(senses.seen, at.now);
        let is_low = senses.ammo <= 0 || (!sees && senses.ammo * 2 < senses.max_ammo);
        match self.state {
            State::Idle if can_shoot && self.ready.has_lasted(REACTION_FRAMES, at.now) => {
                self.go(State::Shoot, at)
            }
            State::Idle if at.has_weapon && is_low => self.go(State::Reload, at),
            State::Idle => self.ready.note(can_shoot, self.entered, at.now),
            _ if !can_shoot => self.go(State::Idle, at),
            _ if self.victim != senses.seen => self.go(State::Shoot, at),
            _ => {}
        }
    }

    #[inline(always)]
    fn go(&mut self, state: State, at: &mut Moment) {
        (self.state, self.has_ended, self.entered) = (state, false, at.now);
        (self.ready, self.victim) = (Streak::default(), at.senses.seen);
        at.body.grip(at.now);
    }
}
