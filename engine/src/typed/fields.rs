//! Copies between a struct and a bot.

use std::marker::PhantomData;

use super::Vars;
use super::matching::{located, mismatch};
use crate::{BotId, Crowd, Error, Machine, Origin, Problem, Problems, Spawn, Value, Var};

/// The fields of a struct, tied to a machine's variables. Like a [`Var`], it outlives reloads.
pub struct Fields<T> {
    /// Each with the index of its field.
    vars: Vec<(usize, Var<Value>)>,
    of: PhantomData<fn() -> T>,
}

impl<T: Vars> Fields<T> {
    /// Ties every field. It reports each that `machine` lacks, or gives another type.
    pub fn new(machine: &Machine) -> Result<Self, Problems> {
        Self::tie(machine, true)
    }

    /// Like [`new`](Self::new), but leaves out the fields that `machine` lacks.
    pub fn shared_with(machine: &Machine) -> Result<Self, Problems> {
        Self::tie(machine, false)
    }

    /// Has a bot start with the values in `from`.
    pub fn spawn(&self, spawn: Spawn, from: &T) -> Spawn {
        self.values(from).fold(spawn, |spawn, (var, value)| spawn.set(var, value))
    }

    /// Copies `from` into a bot. It stops at the first field that fails.
    pub fn write<G>(&self, crowd: &mut Crowd<G>, bot: BotId, from: &T) -> Result<(), Error> {
        self.values(from).try_for_each(|(var, value)| crowd.set(bot, var, value))
    }

    /// Copies a bot's values into `to`, and tells whether that changed it. It stops at the first field that fails.
    pub fn read<G>(&self, crowd: &Crowd<G>, bot: BotId, to: &mut T) -> Result<bool, Error> {
        let mut has_changed = false;
        for &(index, var) in &self.vars {
            let value = crowd.get(bot, var)?;
            has_changed |= to.get(index) != Some(value);
            to.set(index, value);
        }
        Ok(has_changed)
    }

    fn values(&self, of: &T) -> impl Iterator<Item = (Var<Value>, Value)> {
        self.vars.iter().filter_map(|&(index, var)| Some((var, of.get(index)?)))
    }

    fn tie(machine: &Machine, needs_all: bool) -> Result<Self, Problems> {
        let (mut vars, mut problems) = (Vec::new(), Vec::new());
        for (index, field) in T::fields().into_iter().enumerate() {
            let name = field.name;
            if let Some(found) = machine.variables().iter().find(|each| each.name == name) {
                problems.extend(mismatch(format!("`{name}`"), &field.ty, &found.ty, &found.origin));
                vars.push((index, machine.var(name)?));
            } else if needs_all {
                let rust = std::any::type_name::<T>();
                let problem =
                    Problem::error("mismatch", format!("`{rust}` needs a variable `{name}`"))
                        .remedy("declare it, or `use` the game's vocabulary")
                        .suggest(name, machine.variables().iter().map(|variable| &variable.name));
                let main = machine.files().next().unwrap_or_default().0;
                problems.push(Origin::new(main, "/vars").place(problem));
            }
        }
        located(problems, machine).map(|()| Fields { vars, of: PhantomData })
    }
}

impl<T> Clone for Fields<T> {
    fn clone(&self) -> Self {
        Fields { vars: self.vars.clone(), of: PhantomData }
    }
}
