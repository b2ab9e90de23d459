//! Single bots of a population, by entity.

use super::{Kind, Population};
use crate::game::crowd::{Place, spawn, transfer};
use crate::{BotId, Crowd, Data, Entity, Error, Event, SavedBot, Spawn, Status, TaskId, Var};

impl<G> Population<G> {
    /// How many bots it has.
    pub fn len(&self) -> usize {
        self.crowds.iter().map(Crowd::len).sum()
    }

    /// Whether it has no bots.
    pub fn is_empty(&self) -> bool {
        self.crowds.iter().all(Crowd::is_empty)
    }

    /// The kind of the bot that is `entity`, and its handle in that kind's crowd.
    pub fn find(&self, entity: Entity) -> Option<(Kind, BotId)> {
        self.place(entity).ok().map(|place| (self.kinds[place.crowd], place.bot))
    }

    /// The crowd that has `entity`, and its bot there.
    pub fn bot(&self, entity: Entity) -> Result<(&Crowd<G>, BotId), Error> {
        self.place(entity).map(|place| (&self.crowds[place.crowd], place.bot))
    }

    /// Like [`Population::bot`], on the terms of [`Population::crowd_mut`].
    pub fn bot_mut(&mut self, entity: Entity) -> Result<(&mut Crowd<G>, BotId), Error> {
        self.place(entity).map(|place| (self.lend(place.crowd), place.bot))
    }

    /// Adds a bot, as [`Crowd::spawn`] does, and returns its entity.
    ///
    /// If `spawn` names none, the bot gets one from 2^48 up that this population has not given out before. Bots of other
    /// kinds see it once the next tick has ended.
    pub fn spawn(
        &mut self,
        game: &mut G,
        kind: impl Into<Kind>,
        spawn: &Spawn,
    ) -> Result<Entity, Error> {
        let crowd = self.index(kind.into())?;
        self.catch_up();
        let mut next = self.next_entity;
        let entity = match spawn.named_entity() {
            Some(entity) => self.vacant(entity)?,
            None => loop {
                next = next.wrapping_add(1);
                if let Ok(entity) = self.vacant(Entity::new(next.wrapping_sub(1))) {
                    break entity;
                }
            },
        };
        let bot = spawn::spawn_as(&mut self.crowds[crowd], game, spawn, entity)?;
        self.next_entity = next;
        self.exchange.directory.note(&self.crowds, entity, None, Some(Place { crowd, bot }));
        Ok(entity)
    }

    /// Removes a bot. Its tasks are stopped; no `exit` statements run.
    pub fn remove(&mut self, game: &mut G, entity: Entity) -> Result<(), Error> {
        self.leave(entity, |crowd, bot| crowd.remove(game, bot))
    }

    /// Takes a bot out, as [`Crowd::take`] does.
    pub fn take(&mut self, entity: Entity) -> Result<SavedBot, Error> {
        self.leave(entity, Crowd::take)
    }

    /// Puts a bot in, as [`Crowd::insert`] does, and returns its entity.
    pub fn insert(
        &mut self,
        game: &mut G,
        kind: impl Into<Kind>,
        saved: &SavedBot,
    ) -> Result<Entity, Error> {
        self.arrive(game, kind.into(), saved, None)
    }

    /// Like [`Population::insert`], but the bot is `entity` from now on. So its running tasks have new ids: see [`Crowd::tasks`].
    pub fn insert_as(
        &mut self,
        game: &mut G,
        kind: impl Into<Kind>,
        saved: &SavedBot,
        entity: Entity,
    ) -> Result<(), Error> {
        self.arrive(game, kind.into(), saved, Some(entity)).map(drop)
    }

    /// Gives a bot the machine of another kind. It keeps what a [reload](Crowd::reload) would keep.
    pub fn change_kind(
        &mut self,
        game: &mut G,
        entity: Entity,
        kind: impl Into<Kind>,
    ) -> Result<(), Error> {
        self.catch_up();
        let (from, crowd) = (self.place(entity)?, self.index(kind.into())?);
        let Ok([old, new]) = self.crowds.get_disjoint_mut([from.crowd, crowd]) else {
            return Ok(());
        };
        let to = Place { crowd, bot: transfer::hand_over(old, game, from.bot, new)? };
        self.exchange.directory.note(&self.crowds, entity, Some(from.crowd), Some(to));
        self.note_losses(crowd);
        Ok(())
    }

    /// Queues an event, as [`Crowd::send`] does.
    pub fn send(&mut self, entity: Entity, event: &Event) -> Result<(), Error> {
        let Place { crowd, bot } = self.place(entity)?;
        self.crowds[crowd].send(bot, event)
    }

    /// The value of a bot's variable. The handle suits every kind that has a variable of that name and type.
    pub fn get<T: Data>(&self, entity: Entity, var: Var<T>) -> Result<T, Error> {
        let Place { crowd, bot } = self.place(entity)?;
        self.crowds[crowd].get(bot, var)
    }

    /// Sets a bot's variable.
    pub fn set<T: Data>(&mut self, entity: Entity, var: Var<T>, value: T) -> Result<(), Error> {
        let Place { crowd, bot } = self.place(entity)?;
        self.crowds[crowd].set(bot, var, value)
    }

    /// Sets how fast time passes for a bot, as [`Crowd::set_time_scale`] does.
    pub fn set_time_scale(&mut self, entity: Entity, scale: f32) -> Result<(), Error> {
        let Place { crowd, bot } = self.place(entity)?;
        self.crowds[crowd].set_time_scale(bot, scale)
    }

    /// Ends a task from outside, as [`Crowd::finish`] does, whatever kind its bot has by now.
    pub fn finish(&mut self, game: &mut G, task: TaskId, status: Status) -> bool {
        let place = self.place(task.bot.entity);
        place.is_ok_and(|place| self.crowds[place.crowd].finish(game, task, status))
    }

    #[inline]
    fn place(&self, entity: Entity) -> Result<Place, Error> {
        let unlisted = self.unlisted();
        let mut listed = self.exchange.directory.places(entity);
        let ask = |crowd: usize| Some(Place { crowd, bot: self.crowds[crowd].bot_of(entity)? });
        let found = listed.find(|place| Some(place.crowd) != unlisted);
        found.or_else(|| ask(unlisted?)).ok_or(Error::NoSuchBot)
    }

    /// `entity`, if a new bot can have it.
    fn vacant(&self, entity: Entity) -> Result<Entity, Error> {
        if entity == Entity::NONE {
            return Err(Error::WrongType(
                "a bot of a population cannot be the entity `none`".into(),
            ));
        }
        self.place(entity).map_or(Ok(entity), |_| Err(Error::EntityTaken(entity)))
    }

    fn arrive(
        &mut self,
        game: &mut G,
        kind: Kind,
        saved: &SavedBot,
        entity: Option<Entity>,
    ) -> Result<Entity, Error> {
        let crowd = self.index(kind)?;
        self.catch_up();
        let unpacked = transfer::unpack(&self.crowds[crowd], saved)?;
        let entity = self.vacant(entity.unwrap_or(unpacked.entity()))?;
        let bot = transfer::insert_as(&mut self.crowds[crowd], game, unpacked, entity)?;
        self.exchange.directory.note(&self.crowds, entity, None, Some(Place { crowd, bot }));
        self.note_losses(crowd);
        Ok(entity)
    }

    fn leave<R>(
        &mut self,
        entity: Entity,
        take: impl FnOnce(&mut Crowd<G>, BotId) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.catch_up();
        let Place { crowd, bot } = self.place(entity)?;
        let result = take(&mut self.crowds[crowd], bot)?;
        self.exchange.directory.note(&self.crowds, entity, Some(crowd), None);
        Ok(result)
    }
}
