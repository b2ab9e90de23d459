//! One bot alone.

use std::fmt;

use crate::{
    Bindings, BotId, Crowd, Data, Error, Event, Fault, Machine, Problems, RunningTask, Snapshot,
    Spawn, State, StateId, Status, TaskId, Var,
};

/// One bot of the game `G`. It behaves exactly as it would in a [`Crowd`], whose methods these are.
pub struct Bot<G = ()> {
    crowd: Crowd<G>,
    id: BotId,
}

impl<G> Bot<G> {
    /// A bot with every variable at its default, in its initial states.
    pub fn new(
        machine: &Machine,
        bindings: &Bindings<G>,
        game: &mut G,
        seed: u64,
    ) -> Result<Bot<G>, Problems> {
        Bot::spawn(machine, bindings, game, seed, &Spawn::new())
    }

    /// A bot with an entity, inputs or params of its own.
    pub fn spawn(
        machine: &Machine,
        bindings: &Bindings<G>,
        game: &mut G,
        seed: u64,
        spawn: &Spawn,
    ) -> Result<Bot<G>, Problems> {
        let mut crowd = Crowd::new(machine, bindings, seed)?;
        Ok(Bot { id: crowd.spawn(game, spawn)?, crowd })
    }

    /// Its handle in [`Bot::crowd`].
    pub fn id(&self) -> BotId {
        self.id
    }

    /// The machine that it runs now.
    pub fn machine(&self) -> &Machine {
        self.crowd.machine()
    }

    /// The crowd of one that it is.
    pub fn crowd(&self) -> &Crowd<G> {
        &self.crowd
    }

    /// The value of a variable.
    #[inline]
    pub fn get<T: Data>(&self, var: Var<T>) -> Result<T, Error> {
        self.crowd.get(self.id, var)
    }

    /// Sets a variable.
    #[inline]
    pub fn set<T: Data>(&mut self, var: Var<T>, value: T) -> Result<(), Error> {
        self.crowd.set(self.id, var, value)
    }

    /// Queues an event for the next tick.
    pub fn send(&mut self, event: &Event) -> Result<(), Error> {
        self.crowd.send(self.id, event)
    }

    /// Advances it by `dt` seconds.
    #[inline]
    pub fn tick(&mut self, game: &mut G, dt: f32) {
        self.crowd.tick(game, dt);
    }

    /// See [`Crowd::set_time_scale`].
    pub fn set_time_scale(&mut self, scale: f32) -> Result<(), Error> {
        self.crowd.set_time_scale(self.id, scale)
    }

    /// Whether it is in `state`.
    pub fn is_active(&self, state: StateId) -> bool {
        self.crowd.is_active(self.id, state) == Ok(true)
    }

    /// See [`Crowd::leaves`].
    pub fn leaves(&self) -> impl Iterator<Item = &State> {
        self.crowd.leaves(self.id).into_iter().flatten()
    }

    /// Whether it has reached a final child of the root.
    pub fn is_finished(&self) -> bool {
        self.crowd.is_finished(self.id) == Ok(true)
    }

    /// Its running tasks.
    pub fn tasks(&self) -> Vec<RunningTask> {
        self.crowd.tasks(self.id).unwrap_or_default()
    }

    /// See [`Crowd::finish`].
    pub fn finish(&mut self, game: &mut G, task: TaskId, status: Status) -> bool {
        self.crowd.finish(game, task, status)
    }

    /// See [`Crowd::faults`].
    pub fn faults(&self) -> &[Fault] {
        self.crowd.faults()
    }

    /// See [`Crowd::check_rules`].
    pub fn check_rules(&mut self, is_on: bool) {
        self.crowd.check_rules(is_on);
    }

    /// See [`Crowd::reload`].
    pub fn reload(&mut self, game: &mut G, machine: &Machine) -> Result<(), Problems> {
        self.crowd.reload(game, machine)
    }

    /// See [`Crowd::losses`].
    pub fn losses(&self) -> &[crate::Loss] {
        self.crowd.losses()
    }

    /// See [`Crowd::reload_with`].
    pub fn reload_with(
        &mut self,
        game: &mut G,
        machine: &Machine,
        bindings: &Bindings<G>,
    ) -> Result<(), Problems> {
        self.crowd.reload_with(game, machine, bindings)
    }

    /// All of the bot, to store.
    pub fn snapshot(&self) -> Snapshot {
        self.crowd.snapshot()
    }

    /// See [`Crowd::restore`]. The snapshot must hold exactly one bot.
    pub fn restore(&mut self, game: &mut G, snapshot: &Snapshot) -> Result<(), Error> {
        if snapshot.bots() != 1 {
            return Err(Error::BadSnapshot(format!("it holds {} bots, not one", snapshot.bots())));
        }
        self.crowd.restore(game, snapshot)?;
        self.id = self.crowd.bots().next().unwrap_or(self.id);
        Ok(())
    }

    /// See [`Crowd::hash`].
    pub fn hash(&self) -> u64 {
        self.crowd.hash()
    }

    /// Switches the recording of [`Bot::trace`] on or off.
    #[cfg(feature = "debug")]
    pub fn watch(&mut self, is_on: bool) {
        self.crowd.watch(is_on.then_some(self.id));
    }

    /// See [`Crowd::record`].
    #[cfg(feature = "debug")]
    pub fn record(&mut self, recorder: &crate::record::Recorder) {
        self.crowd.record(recorder);
    }

    /// Its last tick, while it is watched.
    #[cfg(feature = "debug")]
    pub fn trace(&self) -> Option<&crate::Trace> {
        self.crowd.trace()
    }
}

crate::base::reuse::clone_in_place!(Bot<G> { crowd, id });

impl<G> fmt::Debug for Bot<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Bot({:?}, {:?})",
            self.machine().name(),
            self.leaves().map(|state| &state.path).collect::<Vec<_>>()
        )
    }
}
