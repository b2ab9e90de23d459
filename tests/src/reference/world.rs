//! Bots that message each other, read each other's published variables, and share variables and tokens.

use std::collections::BTreeMap;
use std::rc::Rc;

use botchart::Value;

use super::bot::{Bot, Event, Published};
use super::chart::Chart;
use super::team::Teams;
use super::token::{self, Holders};

/// Bots of one machine, by their entities.
pub struct World<'a> {
    chart: &'a Chart,
    seed: u64,
    /// The bots.
    pub bots: BTreeMap<u64, Bot<'a>>,
    /// The bots that were there on the previous tick, as it left them.
    settled: Published,
    /// The others, as their spawns left them.
    newcomers: Published,
    /// The messages that arrive on the next tick.
    post: Vec<(Value, Event)>,
    teams: Teams,
    holders: Rc<Holders>,
}

impl<'a> World<'a> {
    /// A world without bots.
    pub fn new(chart: &'a Chart, seed: u64) -> Self {
        let (bots, settled, newcomers, post, teams, holders) = Default::default();
        World { chart, seed, bots, settled, newcomers, post, teams, holders }
    }

    /// Spawns a bot with some variables set, on a tick of the game.
    pub fn spawn(&mut self, entity: u64, values: &[(&str, Value)], game_tick: u32) -> &mut Bot<'a> {
        let mut bot = Bot::new(self.chart, self.seed, entity);
        values.iter().for_each(|&(name, value)| bot.set(name, value));
        self.teams.tell(&mut bot);
        bot.holders = self.holders.clone();
        let mut seen = self.settled.clone();
        seen.insert(entity, bot.variables().clone());
        bot.spawn(Rc::new(seen), game_tick);
        self.newcomers.insert(entity, bot.variables().clone());
        self.post.append(&mut bot.sent);
        self.bots.entry(entity).or_insert(bot)
    }

    /// Removes a bot.
    pub fn remove(&mut self, entity: u64) {
        for published in [&mut self.settled, &mut self.newcomers] {
            published.remove(&entity);
        }
        self.bots.remove(&entity);
    }

    /// Delivers the messages, and ticks every bot.
    pub fn tick(&mut self, dt: f32, game_tick: u32) {
        self.post.sort_by_key(|(_, event)| event.sender);
        for (to, event) in self.post.drain(..) {
            for (&entity, bot) in &mut self.bots {
                let is_addressed = match to {
                    Value::Entity(to) => to.get() == Some(entity),
                    group => {
                        event.sender.get() != Some(entity)
                            && self.chart.groups.iter().any(|name| bot.variables()[name] == group)
                    }
                };
                if is_addressed {
                    bot.send(event.clone());
                }
            }
        }
        self.teams.settle(&mut self.bots);
        self.settled.append(&mut self.newcomers);
        let seen = Rc::new(std::mem::take(&mut self.settled));
        for (&entity, bot) in &mut self.bots {
            bot.tick(seen.clone(), dt, game_tick);
            self.post.append(&mut bot.sent);
            self.settled.insert(entity, bot.variables().clone());
        }
        self.teams.settle(&mut self.bots);
        self.holders = Rc::new(token::hand_out(&mut self.bots));
        for bot in self.bots.values_mut() {
            bot.holders = self.holders.clone();
            bot.check_rules();
        }
    }
}
