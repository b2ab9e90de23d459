//! The game's side of the raider, which all contenders share: its structs, its condition and its tasks.

use botchart::Status;
use botchart::typed::Vars;

use crate::tape::{self, RATE, Sensed, drift, held};

const MAGAZINE: u32 = 60;

#[derive(Clone, Copy, Default, Vars)]
pub(super) struct Senses {
    pub distance: f32,
    pub health: f32,
    pub noise: f32,
    pub visible: bool,
    pub armed: bool,
}

impl Sensed for Senses {
    const HIT_ODDS: Option<u32> = Some(200);

    #[inline]
    fn at(slot: u32, now: u32) -> Senses {
        Senses {
            distance: 50.0 * drift(slot, 2, now, 256),
            health: 100.0 * drift(slot, 3, now, 512),
            noise: drift(slot, 4, now, 128),
            visible: held(slot, 5, now, 128) & 7 < 5,
            armed: held(slot, 6, now, 512) & 7 != 0,
        }
    }
}

/// Its lists go by slot.
pub(super) struct World {
    pub now: u32,
    pub bodies: Vec<Body>,
    pub speeds: Vec<f32>,
    pub aiming: Vec<bool>,
}

impl World {
    pub(super) fn new(slots: usize) -> World {
        let body =
            |slot| Body { seed: tape::hash(slot, 7, 0), rounds: MAGAZINE, ..Body::default() };
        World {
            now: 0,
            bodies: (0..slots as u32).map(body).collect(),
            speeds: vec![0.0; slots],
            aiming: vec![false; slots],
        }
    }

    /// For the contenders that go bot by bot: each one's body and outputs.
    #[inline]
    pub(super) fn parts(&mut self) -> impl Iterator<Item = (&mut Body, (&mut f32, &mut bool))> {
        self.bodies.iter_mut().zip(self.speeds.iter_mut().zip(&mut self.aiming))
    }

    pub(super) fn checksum(&self) -> u32 {
        tape::fold(self.bodies.iter().enumerate().flat_map(|(slot, body)| {
            let floats = [body.travelled, body.turned, self.speeds[slot]].map(f32::to_bits);
            floats.into_iter().chain([body.effort, body.rounds, self.aiming[slot].into()])
        }))
    }
}

/// What tasks work on. Every tick of one leaves a mark, so the checksum shows a single frame in a wrong state.
#[derive(Default)]
pub(super) struct Body {
    seed: u32,
    /// Frames until the legs' task ends.
    errand: u32,
    /// Seconds that the arms' task has taken.
    handled: f32,
    travelled: f32,
    turned: f32,
    effort: u32,
    pub rounds: u32,
}

impl Body {
    #[inline]
    pub(super) fn clear_shot(&self, now: u32) -> bool {
        self.seed.wrapping_add(now) & 0xc0 != 0
    }

    /// Starts `walk` or `search`, which take one to three seconds.
    #[inline]
    pub(super) fn set_out(&mut self, now: u32) {
        self.errand = RATE + ((self.seed ^ now).wrapping_mul(0x9e37_79b9) >> 25);
    }

    /// Starts `aim`, `fire` or `reload`.
    #[inline]
    pub(super) fn grip(&mut self) {
        self.handled = 0.0;
    }

    #[inline]
    pub(super) fn walk(&mut self, speed: f32, dt: f32) -> Status {
        self.travelled += speed * dt;
        self.errand -= 1;
        succeeds_if(self.errand == 0)
    }

    #[inline]
    pub(super) fn approach(&mut self, dt: f32) -> Status {
        self.travelled -= 5.0 * dt;
        Status::Running
    }

    #[inline]
    pub(super) fn circle(&mut self, dt: f32) -> Status {
        self.turned += dt;
        Status::Running
    }

    #[inline]
    pub(super) fn search(&mut self, dt: f32) -> Status {
        self.turned -= dt;
        self.errand -= 1;
        succeeds_if(self.errand == 0)
    }

    #[inline]
    pub(super) fn aim(&mut self, seconds: f32, dt: f32) -> Status {
        self.effort += 1;
        self.handled += dt;
        succeeds_if(self.handled >= seconds)
    }

    /// One burst. It fails when that empties the magazine.
    #[inline]
    pub(super) fn fire(&mut self, dt: f32) -> Status {
        self.rounds -= 1;
        self.handled += dt;
        if self.rounds == 0 { Status::Failure } else { succeeds_if(self.handled >= 0.4) }
    }

    #[inline]
    pub(super) fn reload(&mut self, dt: f32) -> Status {
        self.effort += 3;
        self.rounds = MAGAZINE;
        self.handled += dt;
        succeeds_if(self.handled >= 1.5)
    }
}

#[inline]
fn succeeds_if(is_done: bool) -> Status {
    if is_done { Status::Success } else { Status::Running }
}
