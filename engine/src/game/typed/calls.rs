//! Binds all the functions of a [`Calls`] enum to one handler.

use std::marker::PhantomData;
use std::sync::Arc;

use super::matching::agree;
use super::{Calls, Field, Vars};
use crate::game::calls::{
    AnyAction, AnyCondition, AnySupplier, AnyTask, Roster, Round, Row, Signature, check_each,
    supply_each, with_values,
};
use crate::program::Site;
use crate::run::{Callers, Replies};
use crate::{
    Action, Bindings, Condition, Data, GameFunction, Item, Items, Status, Task, TaskId, Type,
    Value, Who,
};

impl<G> Bindings<G> {
    /// Adds a condition for each variant of `C`.
    #[must_use]
    pub fn conditions<C: Calls>(mut self, conditions: impl Condition<G, C>) -> Self {
        self.conditions.extend(variants(conditions).map(|(name, variant)| (name, variant as _)));
        self
    }

    /// Adds a function that returns a `T` for each variant of `C`.
    #[must_use]
    pub fn functions<C: Calls, T: Data>(
        mut self,
        functions: impl Fn(&G, Who, C) -> T + Send + Sync + 'static,
    ) -> Self {
        let fill = move |game: &G, bot: Who, call: C, items: &mut Items<(T,)>| {
            items.push((functions(game, bot, call),));
        };
        let supplier = Supplier { fields: vec![""], fill, of: PhantomData };
        self.functions.extend(variants(supplier).map(|(name, variant)| (name, variant as _)));
        self
    }

    /// Adds a list whose items are `T` for each variant of `C`.
    #[must_use]
    pub fn lists<C: Calls, T: Vars>(
        mut self,
        fill: impl Fn(&G, Who, C, &mut Items<T>) + Send + Sync + 'static,
    ) -> Self {
        let fields = T::fields().into_iter().map(|field| field.name).collect();
        let supplier = Supplier { fields, fill, of: PhantomData };
        self.lists.extend(variants(supplier).map(|(name, variant)| (name, variant as _)));
        self
    }

    /// Adds an action for each variant of `C`.
    #[must_use]
    pub fn actions<C: Calls>(mut self, actions: impl Action<G, C>) -> Self {
        self.actions.extend(variants(actions).map(|(name, variant)| (name, variant as _)));
        self
    }

    /// Adds a task for each variant of `C`.
    #[must_use]
    pub fn tasks<C: Calls>(mut self, tasks: impl Task<G, C>) -> Self {
        self.tasks.extend(variants(tasks).map(|(name, variant)| (name, variant as _)));
        self
    }
}

struct Variant<F, C> {
    handler: Arc<F>,
    index: usize,
    fields: Vec<Field>,
    of: PhantomData<fn(C)>,
}

/// The handler of lists, or of functions, whose items are `T`.
struct Supplier<F, T> {
    fields: Vec<&'static str>,
    fill: F,
    of: PhantomData<fn(T)>,
}

fn variants<F, C: Calls>(handler: F) -> impl Iterator<Item = (String, Arc<Variant<F, C>>)> {
    let handler = Arc::new(handler);
    C::signatures().into_iter().enumerate().map(move |(index, signature)| {
        let (handler, fields) = (handler.clone(), signature.fields);
        (signature.name.to_owned(), Arc::new(Variant { handler, index, fields, of: PhantomData }))
    })
}

impl<F, C: Calls> Variant<F, C> {
    #[inline(always)]
    fn call(&self, callers: &Callers, lane: usize) -> Option<C> {
        let value = |index| callers.argument(index, lane, None);
        with_values(callers.args.len(), value, |args| C::from_arguments(self.index, args))
    }
}

impl<F: Send + Sync, C> Signature for Variant<F, C> {
    fn fits(&self, types: &[Type]) -> bool {
        let mut pairs = self.fields.iter().zip(types);
        self.fields.len() == types.len() && pairs.all(|(field, ty)| agree(&field.ty, ty))
    }

    fn rust_types(&self) -> &'static str {
        std::any::type_name::<C>()
    }
}

impl<G, C: Calls, F: Condition<G, C>> AnyCondition<G> for Variant<F, C> {
    fn check_all(&self, game: &G, roster: &Roster, callers: Callers, lanes: &mut [u64]) {
        check_each(roster, callers, lanes, |bot, lane| {
            self.call(&callers, lane).is_some_and(|call| self.handler.check(game, bot, call))
        });
    }
}

impl<G, C: Calls, T: Item, F> AnySupplier<G> for Variant<Supplier<F, T>, C>
where
    F: Fn(&G, Who, C, &mut Items<T>) + Send + Sync,
{
    fn row(&self, needed: &GameFunction) -> Result<Row, String> {
        Row::new::<T>(&self.handler.fields, needed)
    }

    fn supply_all(
        &self,
        game: &G,
        to: (&Roster, Callers, &[u64]),
        row: &Row,
        replies: &mut Replies,
    ) {
        let callers = to.1;
        supply_each(to, row, replies, |bot, lane, items| {
            if let Some(call) = self.call(&callers, lane) {
                (self.handler.fill)(game, bot, call, items);
            }
        });
    }
}

impl<T: Vars> Item for T {
    fn fits(index: usize, ty: &Type) -> bool {
        T::fields().get(index).is_some_and(|field| agree(&field.ty, ty))
    }

    #[inline(always)]
    fn for_fields(self, take: impl FnMut(usize, Value)) {
        super::fields::for_values(&self, take);
    }
}

impl<G, C: Calls, F: Action<G, C>> AnyAction<G> for Variant<F, C> {
    fn perform(&self, game: &mut G, bot: Who, args: &[Value]) {
        if let Some(call) = C::from_arguments(self.index, args) {
            self.handler.perform(game, bot, call);
        }
    }
}

impl<G, C: Calls, F: Task<G, C>> AnyTask<G> for Variant<F, C> {
    fn start(&self, game: &mut G, task: TaskId, args: &[Value]) {
        if let Some(call) = C::from_arguments(self.index, args) {
            self.handler.start(game, task, call);
        }
    }

    fn tick_one(&self, game: &mut G, site: &Site, lane: usize, round: &mut Round) {
        round.tick(game, site, lane, &*self.handler, |callers, lane| self.call(callers, lane));
    }

    fn tick_all(&self, game: &mut G, site: &Site, round: &mut Round) {
        round.tick_each(game, site, &*self.handler, |callers, lane| self.call(callers, lane));
    }

    fn sleeps(&self) -> bool {
        self.handler.sleeps()
    }

    fn stop(&self, game: &mut G, task: TaskId, status: Status) {
        self.handler.stop(game, task, status);
    }
}
