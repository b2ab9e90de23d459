//! The game's functions by name.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{Action, Args, Condition, Status, Task, TaskId, Who};
use crate::{Type, Value};

/// The conditions, actions and tasks that the game `G` offers. A machine may use any part of them.
///
/// ```
/// use botchart::{Bindings, Entity, Status, TaskId, Who};
///
/// struct World { shots: u32 }
///
/// let bindings = Bindings::new()
///     .condition("quiet", |world: &World, _: Who, (): ()| world.shots == 0)
///     .action("shoot_at", |world: &mut World, _: Who, (_target,): (Entity,)| world.shots += 1)
///     .task("move_to", |_: &mut World, _: TaskId, (_place,): ([f32; 3],), _dt: f32| Status::Success);
/// ```
pub struct Bindings<G = ()> {
    pub(crate) conditions: Table<dyn AnyCondition<G>>,
    pub(crate) actions: Table<dyn AnyAction<G>>,
    pub(crate) tasks: Table<dyn AnyTask<G>>,
}

pub(crate) type Table<F> = BTreeMap<String, Arc<F>>;

impl<G> Bindings<G> {
    /// None at all.
    pub fn new() -> Self {
        Bindings { conditions: Table::new(), actions: Table::new(), tasks: Table::new() }
    }

    /// Adds or replaces a condition.
    #[must_use]
    pub fn condition<A: Args>(mut self, name: &str, condition: impl Condition<G, A>) -> Self {
        self.conditions.insert(name.into(), Arc::new(Typed(condition, PhantomData::<fn(A)>)));
        self
    }

    /// Adds or replaces an action.
    #[must_use]
    pub fn action<A: Args>(mut self, name: &str, action: impl Action<G, A>) -> Self {
        self.actions.insert(name.into(), Arc::new(Typed(action, PhantomData::<fn(A)>)));
        self
    }

    /// Adds or replaces a task.
    #[must_use]
    pub fn task<A: Args>(mut self, name: &str, task: impl Task<G, A>) -> Self {
        self.tasks.insert(name.into(), Arc::new(Typed(task, PhantomData::<fn(A)>)));
        self
    }
}

/// A function whose arguments are `A`, which takes them as values.
struct Typed<F, A>(F, PhantomData<fn(A)>);

pub(crate) trait Signature: Send + Sync {
    fn fits(&self, types: &[Type]) -> bool;
    fn rust_types(&self) -> &'static str;
}

pub(crate) trait AnyCondition<G>: Signature {
    fn check(&self, game: &G, bot: Who, args: &[Value]) -> bool;
}

pub(crate) trait AnyAction<G>: Signature {
    fn perform(&self, game: &mut G, bot: Who, args: &[Value]);
}

pub(crate) trait AnyTask<G>: Signature {
    fn start(&self, game: &mut G, task: TaskId, args: &[Value]);
    fn tick(&self, game: &mut G, task: TaskId, args: &[Value], dt: f32) -> Status;
    fn stop(&self, game: &mut G, task: TaskId, status: Status);

    /// Ticks them in one loop, in which the game's code is inlined. Those that end are handed to `end`, and stopped.
    fn tick_all(&self, game: &mut G, all: Activations, end: &mut dyn FnMut(TaskId, Status)) {
        let count = all.args.len().checked_div(all.tasks.len()).unwrap_or(0);
        for (index, &task) in all.tasks.iter().enumerate() {
            let status = self.tick(game, task, &all.args[index * count..][..count], all.dt);
            if status != Status::Running {
                end(task, status);
                self.stop(game, task, status);
            }
        }
    }
}

/// Running tasks of one name, with the arguments of one after the other.
#[derive(Clone, Copy)]
pub(crate) struct Activations<'a> {
    pub tasks: &'a [TaskId],
    pub args: &'a [Value],
    pub dt: f32,
}

impl<F: Send + Sync, A: Args> Signature for Typed<F, A> {
    fn fits(&self, types: &[Type]) -> bool {
        A::fits(types)
    }

    fn rust_types(&self) -> &'static str {
        std::any::type_name::<A>()
    }
}

impl<G, A: Args, F: Condition<G, A>> AnyCondition<G> for Typed<F, A> {
    fn check(&self, game: &G, bot: Who, args: &[Value]) -> bool {
        A::from_values(args).is_some_and(|args| self.0.check(game, bot, args))
    }
}

impl<G, A: Args, F: Action<G, A>> AnyAction<G> for Typed<F, A> {
    fn perform(&self, game: &mut G, bot: Who, args: &[Value]) {
        if let Some(args) = A::from_values(args) {
            self.0.perform(game, bot, args);
        }
    }
}

impl<G, A: Args, F: Task<G, A>> AnyTask<G> for Typed<F, A> {
    fn start(&self, game: &mut G, task: TaskId, args: &[Value]) {
        if let Some(args) = A::from_values(args) {
            self.0.start(game, task, args);
        }
    }

    #[inline]
    fn tick(&self, game: &mut G, task: TaskId, args: &[Value], dt: f32) -> Status {
        A::from_values(args).map_or(Status::Failure, |args| self.0.tick(game, task, args, dt))
    }

    fn stop(&self, game: &mut G, task: TaskId, status: Status) {
        self.0.stop(game, task, status);
    }
}

impl<G> Default for Bindings<G> {
    fn default() -> Self {
        Bindings::new()
    }
}

impl<G> Clone for Bindings<G> {
    fn clone(&self) -> Self {
        Bindings {
            conditions: self.conditions.clone(),
            actions: self.actions.clone(),
            tasks: self.tasks.clone(),
        }
    }
}

impl<G> fmt::Debug for Bindings<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set()
            .entries(self.conditions.keys())
            .entries(self.actions.keys())
            .entries(self.tasks.keys())
            .finish()
    }
}
