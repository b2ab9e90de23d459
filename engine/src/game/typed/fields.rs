//! Copies between a struct and a bot.

use std::marker::PhantomData;

use super::matching::{located, mismatch};
use super::{Vars, Visitor};
use crate::game::crowd::{Lane, variables};
use crate::run::Block;
use crate::{
    BotId, Crowd, Data, Error, Intake, Machine, Origin, Problem, Problems, Spawn, Value, Var,
};

/// The fields of a struct, tied to a machine's variables. Like a [`Var`], it outlives reloads.
pub struct Fields<T> {
    /// By field.
    vars: Vec<Option<Var<Value>>>,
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
        let values = values_of(from).into_iter().zip(&self.vars);
        values
            .filter_map(|(value, var)| Some(((*var)?, value)))
            .fold(spawn, |spawn, (var, value)| spawn.set(var, value))
    }

    /// Copies `from` into a bot. It stops at the first field that fails.
    #[inline]
    pub fn write<G>(&self, crowd: &mut Crowd<G>, bot: BotId, from: &T) -> Result<(), Error> {
        self.transfer(Write { bot: variables::lane_mut(crowd, bot)?, from }).map(drop)
    }

    /// Copies a bot's values into `to`, and tells whether that changed it. It stops at the first field that fails.
    #[inline]
    pub fn read<G>(&self, crowd: &Crowd<G>, bot: BotId, to: &mut T) -> Result<bool, Error> {
        self.transfer(Read { bot: variables::lane(crowd, bot)?, to, has_changed: false })
            .map(|read| read.has_changed)
    }

    /// Copies a list by [slot](BotId::index) into all bots, as [`Crowd::copy_in`] does. This is the fastest way in.
    #[inline]
    pub fn write_all<G>(&self, crowd: &mut Crowd<G>, from: &[T]) -> Result<(), Error> {
        self.write_all_from(crowd, from, |item| item)
    }

    /// Like [`write_all`](Self::write_all), where `part` finds each bot's struct in its item of the list.
    #[inline]
    pub fn write_all_from<G, I>(
        &self,
        crowd: &mut Crowd<G>,
        from: &[I],
        part: impl Fn(&I) -> &T,
    ) -> Result<(), Error> {
        crowd.copy_in(from, |intake| _ = self.transfer(WriteAll { intake, part: &part }))
    }

    /// Copies all bots' values into a list by slot. The vacant slots are left alone.
    #[inline]
    pub fn read_all<G>(&self, crowd: &Crowd<G>, to: &mut [T]) -> Result<(), Error> {
        self.read_all_into(crowd, to, |item| Some(item), |_| ())
    }

    /// Like [`read_all`](Self::read_all), where `part` finds each bot's struct, if it has one, in its item of the list.
    /// `changed` gets the item whenever a field of it has changed.
    #[inline]
    pub fn read_all_into<G, I>(
        &self,
        crowd: &Crowd<G>,
        to: &mut [I],
        part: impl Fn(&mut I) -> Option<&mut T>,
        changed: impl Fn(&mut I),
    ) -> Result<(), Error> {
        self.transfer(ReadAll { crowd, to, part, changed }).map(drop)
    }

    #[inline(always)]
    fn transfer<C: Copier<T>>(&self, copier: C) -> Result<C, Error> {
        let mut transfer = Transfer { vars: &self.vars, copier, outcome: Ok(()) };
        T::visit(&mut transfer);
        transfer.outcome.map(|()| transfer.copier)
    }

    fn tie(machine: &Machine, needs_all: bool) -> Result<Self, Problems> {
        let (mut vars, mut problems) = (Vec::new(), Vec::new());
        for field in T::fields() {
            let name = field.name;
            vars.push(machine.var(name).ok());
            if let Some(found) = machine.variables().iter().find(|each| each.name == name) {
                problems.extend(mismatch(format!("`{name}`"), &field.ty, &found.ty, &found.origin));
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

/// One way to copy a field of `S`.
trait Copier<S> {
    fn copy<T: Data>(
        &mut self,
        var: Var<Value>,
        get: impl Fn(&S) -> T,
        set: impl Fn(&mut S, T),
    ) -> Result<(), Error>;
}

/// Copies the tied fields until one fails.
struct Transfer<'a, C> {
    vars: &'a [Option<Var<Value>>],
    copier: C,
    outcome: Result<(), Error>,
}

struct Write<'a, S> {
    bot: Lane<'a, &'a mut Block>,
    from: &'a S,
}

struct Read<'a, S> {
    bot: Lane<'a, &'a Block>,
    to: &'a mut S,
    has_changed: bool,
}

struct WriteAll<'a, 'b, I, P> {
    intake: &'a mut Intake<'b, I>,
    part: P,
}

struct ReadAll<'a, G, I, P, C> {
    crowd: &'a Crowd<G>,
    to: &'a mut [I],
    part: P,
    changed: C,
}

impl<S, C: Copier<S>> Visitor<S> for Transfer<'_, C> {
    #[inline(always)]
    fn field<T: Data>(&mut self, index: usize, get: impl Fn(&S) -> T, set: impl Fn(&mut S, T)) {
        if let (Ok(()), Some(&Some(var))) = (&self.outcome, self.vars.get(index))
            && let Err(error) = self.copier.copy(var, get, set)
        {
            self.outcome = Err(error);
        }
    }
}

impl<S> Copier<S> for Write<'_, S> {
    #[inline(always)]
    fn copy<T: Data>(
        &mut self,
        var: Var<Value>,
        get: impl Fn(&S) -> T,
        _: impl Fn(&mut S, T),
    ) -> Result<(), Error> {
        self.bot.set(var, get(self.from).into())
    }
}

impl<S, I, P: Fn(&I) -> &S> Copier<S> for WriteAll<'_, '_, I, P> {
    #[inline(always)]
    fn copy<T: Data>(
        &mut self,
        var: Var<Value>,
        get: impl Fn(&S) -> T,
        _: impl Fn(&mut S, T),
    ) -> Result<(), Error> {
        let get = |item: &I| get((self.part)(item));
        match T::SAMPLE {
            Some(_) => self.intake.write(var.cast(), get),
            None => self.intake.write(var, |item| get(item).into()),
        }
        Ok(())
    }
}

/// An enum of the game's keeps its value where the bot has one that it lacks.
impl<S> Copier<S> for Read<'_, S> {
    #[inline(always)]
    fn copy<T: Data>(
        &mut self,
        var: Var<Value>,
        get: impl Fn(&S) -> T,
        set: impl Fn(&mut S, T),
    ) -> Result<(), Error> {
        let value = match T::SAMPLE {
            Some(_) => Some(self.bot.get(var.cast())?),
            None => T::from_value(self.bot.get(var)?),
        };
        if let Some(value) = value {
            self.has_changed |= get(self.to).into() != value.into();
            set(self.to, value);
        }
        Ok(())
    }
}

impl<G, S, I, P, C> Copier<S> for ReadAll<'_, G, I, P, C>
where
    P: Fn(&mut I) -> Option<&mut S>,
    C: Fn(&mut I),
{
    #[inline(always)]
    fn copy<T: Data>(
        &mut self,
        var: Var<Value>,
        get: impl Fn(&S) -> T,
        set: impl Fn(&mut S, T),
    ) -> Result<(), Error> {
        let take = |item: &mut I, value: T| {
            let Some(to) = (self.part)(item) else { return };
            let has_changed = get(to).into() != value.into();
            set(to, value);
            if has_changed {
                (self.changed)(item);
            }
        };
        match T::SAMPLE {
            Some(_) => self.crowd.copy_out(var.cast(), self.to, take),
            None => self.crowd.copy_out(var, self.to, |item, value| {
                T::from_value(value).into_iter().for_each(|it| take(item, it))
            }),
        }
    }
}

/// Hands over each field with its index.
#[inline(always)]
pub(super) fn for_values<S: Vars>(of: &S, take: impl FnMut(usize, Value)) {
    struct Values<'a, S, F>(&'a S, F);

    impl<S, F: FnMut(usize, Value)> Visitor<S> for Values<'_, S, F> {
        #[inline(always)]
        fn field<T: Data>(&mut self, index: usize, get: impl Fn(&S) -> T, _: impl Fn(&mut S, T)) {
            self.1(index, get(self.0).into());
        }
    }

    S::visit(&mut Values(of, take));
}

pub(super) fn values_of<S: Vars>(of: &S) -> Vec<Value> {
    let mut values = Vec::new();
    for_values(of, |_, value| values.push(value));
    values
}
