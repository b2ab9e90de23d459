//! The bots at one tick, whatever the type of their game.

use crate::game::crowd::commons;
use crate::{
    BotId, Change, Crowd, Entity, Machine, Query, RunningTask, State, StateId, Trace, Value,
};

/// All crowds of a game after one tick.
pub struct Frame<'a> {
    /// The tick, as the run counts them.
    pub tick: u64,
    /// The time since the start of the run.
    pub seconds: f64,
    /// In the same order on every tick.
    pub crowds: Vec<Box<dyn Inspect + 'a>>,
    /// What went wrong in this tick.
    pub incidents: Vec<Incident>,
}

/// A fault of a bot, or a rule that it broke.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Incident {
    /// The bot.
    pub entity: Entity,
    /// What happened.
    pub message: String,
    /// Whether it broke a rule, which stops the debugger.
    pub is_rule: bool,
}

impl<'a> Frame<'a> {
    /// The crowds of `game`. The run fills in the time.
    pub fn new<G>(game: &'a G, crowds: impl IntoIterator<Item = &'a Crowd<G>>) -> Frame<'a> {
        let mut frame = Frame { tick: 0, seconds: 0.0, crowds: Vec::new(), incidents: Vec::new() };
        for crowd in crowds {
            frame.crowds.push(Seen::boxed(crowd, game));
            frame.incidents.extend(crowd.faults().iter().map(|fault| Incident {
                entity: crowd.entity(fault.bot).unwrap_or_default(),
                message: fault.message.clone(),
                is_rule: fault.rule.is_some(),
            }));
        }
        frame
    }

    /// Adds that a rule of the game's own was broken in this tick, such as one across bots.
    pub fn break_rule(&mut self, entity: Entity, message: &str) {
        self.incidents.push(Incident { entity, message: message.to_owned(), is_rule: true });
    }

    /// The bot of an entity, with its crowd.
    pub fn bot(&self, entity: Entity) -> Option<(&dyn Inspect, BotId)> {
        self.crowds.iter().find_map(|crowd| Some((&**crowd as &dyn Inspect, crowd.bot_of(entity)?)))
    }

    /// The entities of all bots, in order.
    pub fn entities(&self) -> Vec<Entity> {
        let all = self.crowds.iter().flat_map(|it| it.bots().into_iter().map(|bot| it.entity(bot)));
        let mut entities: Vec<Entity> = all.filter(|entity| *entity != Entity::NONE).collect();
        entities.sort_unstable();
        entities
    }

    /// The innermost drawn states of an entity's bot.
    pub fn leaves(&self, entity: Entity) -> Vec<&State> {
        self.bot(entity).map(|(crowd, bot)| crowd.leaves(bot)).unwrap_or_default()
    }

    /// What an entity's bot did in this tick, if it was watched.
    pub fn trace(&self, entity: Entity) -> Option<&Trace> {
        let (crowd, bot) = self.bot(entity)?;
        crowd.trace().filter(|trace| trace.bot == bot)
    }
}

/// A [`Crowd`] to look at. Each method is like the crowd's own, and gives nothing for a bot that is gone.
#[allow(missing_docs, reason = "`Crowd` documents them")]
pub trait Inspect {
    fn machine(&self) -> &Machine;
    fn ticks(&self) -> u64;
    fn bots(&self) -> Vec<BotId>;
    fn entity(&self, bot: BotId) -> Entity;
    fn bot_of(&self, entity: Entity) -> Option<BotId>;
    fn count(&self, state: StateId) -> usize;
    fn active(&self, bot: BotId) -> Vec<&State>;
    fn leaves(&self, bot: BotId) -> Vec<&State>;
    fn time_in_state(&self, bot: BotId, state: StateId) -> Option<f32>;
    fn tasks(&self, bot: BotId) -> Vec<RunningTask>;
    fn value(&self, bot: BotId, variable: &str) -> Option<Value>;
    fn matching(&self, query: &Query) -> Vec<BotId>;
    fn changes(&self) -> &[Change];
    fn trace(&self) -> Option<&Trace>;
    /// The tokens that its bots hold or wait for.
    fn stakes(&self) -> Vec<super::Stake>;
}

pub(crate) struct Seen<'a, G> {
    pub crowd: &'a Crowd<G>,
    pub game: &'a G,
    pub changes: &'a [Change],
}

impl<'a, G> Seen<'a, G> {
    pub(super) fn boxed(crowd: &'a Crowd<G>, game: &'a G) -> Box<dyn Inspect + 'a> {
        Box::new(Seen { crowd, game, changes: crowd.changes() })
    }
}

impl<G> Inspect for Seen<'_, G> {
    fn machine(&self) -> &Machine {
        self.crowd.machine()
    }

    fn ticks(&self) -> u64 {
        self.crowd.ticks()
    }

    fn bots(&self) -> Vec<BotId> {
        self.crowd.bots().collect()
    }

    fn entity(&self, bot: BotId) -> Entity {
        self.crowd.entity(bot).unwrap_or_default()
    }

    fn bot_of(&self, entity: Entity) -> Option<BotId> {
        self.crowd.bot_of(entity)
    }

    fn count(&self, state: StateId) -> usize {
        self.crowd.count(state)
    }

    fn active(&self, bot: BotId) -> Vec<&State> {
        self.crowd.active(bot).into_iter().flatten().collect()
    }

    fn leaves(&self, bot: BotId) -> Vec<&State> {
        self.crowd.leaves(bot).into_iter().flatten().collect()
    }

    fn time_in_state(&self, bot: BotId, state: StateId) -> Option<f32> {
        self.crowd.time_in_state(bot, state).ok()?
    }

    fn tasks(&self, bot: BotId) -> Vec<RunningTask> {
        self.crowd.tasks(bot).unwrap_or_default()
    }

    fn value(&self, bot: BotId, variable: &str) -> Option<Value> {
        let variables = self.machine().variables();
        // The error for an unknown name looks for similar ones, which is slow.
        variables.binary_search_by(|it| it.name.as_str().cmp(variable)).ok()?;
        self.crowd.get(bot, self.machine().var(variable).ok()?).ok()
    }

    fn matching(&self, query: &Query) -> Vec<BotId> {
        self.crowd.matching(self.game, query).unwrap_or_default()
    }

    fn changes(&self) -> &[Change] {
        self.changes
    }

    fn trace(&self) -> Option<&Trace> {
        self.crowd.trace()
    }

    fn stakes(&self) -> Vec<super::Stake> {
        commons::stakes(self.crowd)
    }
}
