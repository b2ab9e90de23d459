//! What a game provides to its machines: conditions, functions, lists, actions and tasks.

mod args;
mod bindings;
mod bound;
mod roster;
mod supplies;

pub use args::Args;
pub(crate) use args::with_values;
pub use bindings::Bindings;
pub(crate) use bindings::{AnyAction, AnyCondition, AnyTask, Ended, Round, Signature, check_each};
pub(crate) use bound::{Bound, Game, Lent, Senses};
pub(crate) use roster::Roster;
pub(crate) use supplies::{AnySupplier, Row, supply_each};
pub use supplies::{Item, Items};

use crate::{TaskId, Who};

/// A question that guards can ask of the game `G`, with the arguments `A`. A closure of the same form is one.
pub trait Condition<G, A>: Send + Sync + 'static {
    /// The answer for `bot`. It must not depend on how often, or in which order, bots ask.
    fn check(&self, game: &G, bot: Who, args: A) -> bool;
}

/// Something that statements can make the game `G` do at once. A closure of the same form is one.
pub trait Action<G, A>: Send + Sync + 'static {
    /// Does it for `bot`.
    fn perform(&self, game: &mut G, bot: Who, args: A);
}

/// Work that the game `G` does over several ticks. A closure of the form of [`Task::tick`] is one.
///
/// Keep what an activation must remember in the game, under its [`TaskId`], so that it is saved with the game.
///
/// ```
/// use std::collections::BTreeMap;
///
/// use botchart::{Bindings, Status, Task, TaskId};
///
/// type SecondsLeft = BTreeMap<TaskId, f32>;
/// struct Reload;
///
/// impl Task<SecondsLeft, (f32,)> for Reload {
///     fn tick(&self, left: &mut SecondsLeft, task: TaskId, (seconds,): (f32,), dt: f32) -> Status {
///         let left = left.entry(task).or_insert(seconds);
///         *left -= dt;
///         if *left > 0.0 { Status::Running } else { Status::Success }
///     }
///
///     fn stop(&self, left: &mut SecondsLeft, task: TaskId, _: Status) {
///         left.remove(&task);
///     }
/// }
///
/// let bindings = Bindings::new().task("reload", Reload);
/// ```
pub trait Task<G, A>: Send + Sync + 'static {
    /// Begins an activation.
    fn start(&self, _game: &mut G, _task: TaskId, _args: A) {}

    /// Does the work of one tick.
    fn tick(&self, game: &mut G, task: TaskId, args: A, dt: f32) -> Status;

    /// Ends an activation, exactly once for each start. The status is [`Status::Running`] if it was interrupted.
    fn stop(&self, _game: &mut G, _task: TaskId, _status: Status) {}

    /// Whether it is never ticked, and so costs nothing until the game [finishes](crate::Crowd::finish) it. This is asked once.
    fn sleeps(&self) -> bool {
        false
    }
}

/// How a task stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It has not ended.
    Running,
    /// It has done its work.
    Success,
    /// It cannot do its work.
    Failure,
}

impl<G, A, F: Fn(&G, Who, A) -> bool + Send + Sync + 'static> Condition<G, A> for F {
    fn check(&self, game: &G, bot: Who, args: A) -> bool {
        self(game, bot, args)
    }
}

impl<G, A, F: Fn(&mut G, Who, A) + Send + Sync + 'static> Action<G, A> for F {
    fn perform(&self, game: &mut G, bot: Who, args: A) {
        self(game, bot, args);
    }
}

impl<G, A, F: Fn(&mut G, TaskId, A, f32) -> Status + Send + Sync + 'static> Task<G, A> for F {
    fn tick(&self, game: &mut G, task: TaskId, args: A, dt: f32) -> Status {
        self(game, task, args, dt)
    }
}
