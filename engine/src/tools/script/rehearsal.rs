//! One bot that is played a line and a tick at a time, and can be copied, for the searches that write scripts.

use super::{Call, Line, Options, Stage};
use crate::compile::chart::{Place, StateIndex};
use crate::game::crowd::probe;
use crate::program::{Code, Column};
use crate::{Change, Fault, Machine, Value};

pub(crate) struct Rehearsal(Stage);

impl Rehearsal {
    /// Spawns the bot as `first` says. Only if it `observes` are there [changes](Rehearsal::changes).
    pub(crate) fn new(machine: &Machine, first: &Line, observes: bool) -> Option<Rehearsal> {
        let options = Options { coverage: observes, ..Options::default() };
        Stage::new(machine, std::slice::from_ref(first), &options).ok().map(Rehearsal)
    }

    /// Does what `line` says before its ticks. `None` if a script would fail there.
    pub(crate) fn prepare(&mut self, line: &Line) -> Option<()> {
        let stage = &mut self.0;
        stage.set(&line.set).ok()?;
        stage.set_peers(&line.peers).ok()?;
        stage.set_holders(&line.holders).ok()?;
        line.finish
            .iter()
            .all(|(task, ending)| stage.finish(task, *ending).is_none())
            .then_some(())?;
        line.send.iter().try_for_each(|event| stage.send(event, "").ok().map(drop))
    }

    pub(crate) fn tick(&mut self, dt: f32) {
        self.0.crowd.tick(&mut self.0.game, dt);
        self.0.game.actions.clear();
    }

    pub(crate) fn faults(&self) -> &[Fault] {
        self.0.crowd.faults()
    }

    pub(crate) fn changes(&self) -> &[Change] {
        self.0.crowd.changes()
    }

    pub(crate) fn holds(&mut self, guard: &(Code, Column)) -> bool {
        probe::holds(&mut self.0.crowd, &self.0.game, self.0.bots[0], guard)
    }

    pub(crate) fn states(&self) -> impl Iterator<Item = StateIndex> {
        probe::states_of(&self.0.crowd, self.0.bots[0])
    }

    pub(crate) fn value(&self, place: Place) -> Value {
        probe::cell_of(&self.0.crowd, self.0.bots[0], place)
    }

    /// Each running task's state, and the least that `finish` needs to name it.
    pub(crate) fn tasks(&self) -> Vec<(StateIndex, String)> {
        let tasks = self.0.crowd.tasks(self.0.bots[0]).unwrap_or_default();
        let named = tasks.iter().filter_map(|task| {
            let call = Call { name: task.name.clone(), args: task.args.clone() };
            let has_namesake =
                tasks.iter().any(|it| it.name == task.name && it.state != task.state);
            let name = if has_namesake { call.to_string() } else { call.name };
            Some((self.0.machine().catalog().find(task.state)?, name))
        });
        named.collect()
    }
}

impl Clone for Rehearsal {
    fn clone(&self) -> Rehearsal {
        Rehearsal(self.0.copy())
    }
}
