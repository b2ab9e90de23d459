//! The game's functions by name.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{Action, AnySupplier, Args, Condition, Items, Roster, Status, Task, TaskId, Who};
use crate::program::{PAUSED, Site};
use crate::run::{Bits, Block, Callers, Question};
use crate::{Machine, Type, Value, View};

/// The conditions, functions, lists, actions and tasks that the game `G` offers. A machine may use any part of them.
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
    pub(crate) functions: Table<dyn AnySupplier<G>>,
    pub(crate) lists: Table<dyn AnySupplier<G>>,
    /// For a replay: the recorded answer for the bot in a slot.
    pub(crate) recall: Recall<G>,
    pub(super) lend: Option<Lend>,
}

type Lend = fn(&View, &mut dyn FnMut());

pub(crate) type Recall<G> = for<'a> fn(&'a G, usize, &Question) -> Option<&'a [u32]>;

pub(crate) type Table<F> = BTreeMap<String, Arc<F>>;

impl<G> Bindings<G> {
    /// None at all.
    pub fn new() -> Self {
        let (conditions, actions, tasks, functions, lists) = Default::default();
        Bindings {
            conditions,
            actions,
            tasks,
            functions,
            lists,
            recall: |_, _, _| None,
            lend: None,
        }
    }

    /// All that `machine` needs, for tools to build on. Answers are false, zero or empty, actions do nothing, and tasks never end.
    pub fn idle(machine: &Machine) -> Self {
        type Any = Vec<Value>;
        let mut idle = Bindings::new();
        for it in machine.conditions() {
            idle = idle.condition(&it.name, |_: &G, _: Who, _: Any| false);
        }
        for it in machine.functions() {
            let default = it.fields[0].1.default_value();
            idle = idle.function(&it.name, move |_: &G, _: Who, _: Any| default);
        }
        for it in machine.lists() {
            let fields = machine.list_fields(&it.name).into_iter().map(|field| &*field.0);
            let fields = Vec::from_iter(fields);
            idle = idle.list(&it.name, &fields, |_: &G, _: Who, _: Any, _: &mut Items<Any>| {});
        }
        for it in machine.actions() {
            idle = idle.action(&it.name, |_: &mut G, _: Who, _: Any| {});
        }
        for it in machine.tasks() {
            idle = idle.sleeping_task(&it.name, |_, _, _: Any| {}, |_, _, _| {});
        }
        idle
    }

    /// For a binding to another language, whose callbacks expect to read their bots while the crowd is borrowed.
    ///
    /// Each batch of calls of the game is handed to `lend`, which must run it once. Around actions and tasks the view has the whole
    /// crowd. Around conditions, functions and lists it has the bots that ask, and others that are in the middle of deciding.
    #[must_use]
    pub fn lend_view(self, lend: fn(&View, &mut dyn FnMut())) -> Self {
        Bindings { lend: Some(lend), ..self }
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

    /// Adds or replaces a task that is never ticked. It sleeps from `start` until the game [finishes](crate::Crowd::finish) it
    /// or the bot leaves it, and costs nothing meanwhile. `stop` is called as [`Task::stop`] is.
    #[must_use]
    pub fn sleeping_task<A: Args>(
        self,
        name: &str,
        start: impl Fn(&mut G, TaskId, A) + Send + Sync + 'static,
        stop: impl Fn(&mut G, TaskId, Status) + Send + Sync + 'static,
    ) -> Self {
        self.task(name, Sleeping(start, stop))
    }
}

struct Sleeping<Start, Stop>(Start, Stop);

impl<G, A, Start, Stop> Task<G, A> for Sleeping<Start, Stop>
where
    Start: Fn(&mut G, TaskId, A) + Send + Sync + 'static,
    Stop: Fn(&mut G, TaskId, Status) + Send + Sync + 'static,
{
    fn start(&self, game: &mut G, task: TaskId, args: A) {
        self.0(game, task, args);
    }

    fn tick(&self, _: &mut G, _: TaskId, _: A, _: f32) -> Status {
        Status::Running
    }

    fn stop(&self, game: &mut G, task: TaskId, status: Status) {
        self.1(game, task, status);
    }

    fn sleeps(&self) -> bool {
        true
    }
}

/// A function whose arguments are `A`, which takes them as values.
struct Typed<F, A>(F, PhantomData<fn(A)>);

pub(crate) trait Signature: Send + Sync {
    fn fits(&self, types: &[Type]) -> bool;
    fn rust_types(&self) -> &'static str;
}

pub(crate) trait AnyCondition<G>: Signature {
    /// Leaves in the lanes those for which it is true.
    fn check_all(&self, game: &G, roster: &Roster, callers: Callers, lanes: &mut [u64]);
}

pub(crate) trait AnyAction<G>: Signature {
    fn perform(&self, game: &mut G, bot: Who, args: &[Value]);
}

pub(crate) trait AnyTask<G>: Signature {
    fn start(&self, game: &mut G, task: TaskId, args: &[Value]);
    /// For a bot that runs it, and has no clock of its own.
    fn tick_one(&self, game: &mut G, site: &Site, lane: usize, round: &mut Round);
    fn tick_all(&self, game: &mut G, site: &Site, round: &mut Round);
    fn stop(&self, game: &mut G, task: TaskId, status: Status);
    fn sleeps(&self) -> bool;
}

/// What the tasks of a block are ticked with.
pub(crate) struct Round<'a> {
    pub block: &'a Block,
    pub roster: &'a Roster,
    /// For the bots that have no clock of their own.
    pub dt: f32,
    /// For the caller to note in the block.
    pub ended: &'a mut Vec<Ended>,
}

/// A task that has ended in its tick.
#[derive(Clone, Copy)]
pub(crate) struct Ended {
    pub site: usize,
    pub lane: usize,
    pub has_succeeded: bool,
}

/// Asks for all lanes in one loop, into which the game's code is inlined.
#[inline(always)]
pub(crate) fn check_each(
    roster: &Roster,
    callers: Callers,
    lanes: &mut [u64],
    check: impl Fn(Who, usize) -> bool,
) {
    for (index, word) in lanes.iter_mut().enumerate() {
        for bit in Bits(*word) {
            let lane = callers.first_lane + index * 64 + bit;
            *word ^= u64::from(!check(roster.who(callers.block.first_slot + lane), lane)) << bit;
        }
    }
}

impl Round<'_> {
    /// Ticks the tasks of one site in one loop, into which the game's code is inlined.
    #[inline(always)]
    pub(crate) fn tick_each<G, A>(
        &mut self,
        game: &mut G,
        site: &Site,
        task: &impl Task<G, A>,
        args: impl Fn(&Callers, usize) -> Option<A>,
    ) {
        // As parameters these are known not to change, so the loop keeps what it reads of them in registers.
        #[inline(never)]
        fn each<G, A>(
            game: &mut G,
            site: &Site,
            block: &Block,
            roster: &Roster,
            (shared_dt, ended): (f32, &mut Vec<Ended>),
            task: &impl Task<G, A>,
            args: impl Fn(&Callers, usize) -> Option<A>,
        ) {
            let mut round = Round { block, roster, dt: shared_dt, ended };
            for (index, &running) in block.plane(site.running).iter().enumerate() {
                let paused = if block.clocks.is_shared() { 0 } else { block.plane(PAUSED)[index] };
                for lane in Bits(running & !paused).map(|bit| index * 64 + bit) {
                    round.dt =
                        block.clocks.seconds.get(lane).map_or(shared_dt, |&it| f32::from_bits(it));
                    round.tick(game, site, lane, task, &args);
                }
            }
        }
        each(game, site, self.block, self.roster, (self.dt, self.ended), task, args);
    }

    /// Ticks the task of one bot, and stops it if it ends.
    #[inline(always)]
    pub(crate) fn tick<G, A>(
        &mut self,
        game: &mut G,
        site: &Site,
        lane: usize,
        task: &impl Task<G, A>,
        args: impl Fn(&Callers, usize) -> Option<A>,
    ) {
        let (block, dt) = (self.block, self.dt);
        let bot = self.roster.who(block.first_slot + lane);
        let id = TaskId { bot, serial: block.serial(site, lane) };
        let args = args(&Callers { block, args: &site.args, first_lane: 0 }, lane);
        let status = args.map_or(Status::Failure, |args| task.tick(game, id, args, dt));
        if status != Status::Running {
            task.stop(game, id, status);
            note_end(self.ended, site, lane, status);
        }
    }
}

#[cold]
fn note_end(ended: &mut Vec<Ended>, site: &Site, lane: usize, status: Status) {
    ended.push(Ended { site: site.index, lane, has_succeeded: status == Status::Success });
}

#[inline(always)]
fn arguments<A: Args>(callers: &Callers, lane: usize) -> Option<A> {
    A::gather(callers.args.len(), |index, like| callers.argument(index, lane, like))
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
    fn check_all(&self, game: &G, roster: &Roster, callers: Callers, lanes: &mut [u64]) {
        check_each(roster, callers, lanes, |bot, lane| {
            arguments(&callers, lane).is_some_and(|args| self.0.check(game, bot, args))
        });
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

    fn tick_one(&self, game: &mut G, site: &Site, lane: usize, round: &mut Round) {
        round.tick(game, site, lane, &self.0, arguments);
    }

    fn tick_all(&self, game: &mut G, site: &Site, round: &mut Round) {
        round.tick_each(game, site, &self.0, arguments);
    }

    fn sleeps(&self) -> bool {
        self.0.sleeps()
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
            functions: self.functions.clone(),
            lists: self.lists.clone(),
            recall: self.recall,
            lend: self.lend,
        }
    }
}

impl<G> fmt::Debug for Bindings<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set()
            .entries(self.conditions.keys())
            .entries(self.functions.keys())
            .entries(self.lists.keys())
            .entries(self.actions.keys())
            .entries(self.tasks.keys())
            .finish()
    }
}
