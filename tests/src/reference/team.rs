//! Shared variables.

use std::collections::BTreeMap;

use botchart::Value;

use super::bot::Bot;
use super::functions::binary;

/// A variable's name, and the value of its group variable.
type Key = (String, String);

/// What one bot has done to a shared variable since the last tick.
#[derive(Default)]
pub(super) struct Write {
    pub(super) assigned: Option<Value>,
    /// Each with its sign.
    pub(super) additions: Vec<(&'static str, Value)>,
}

pub(super) type Writes = BTreeMap<String, Write>;

/// The value of each shared variable in each team.
#[derive(Default)]
pub(super) struct Teams(BTreeMap<Key, Value>);

fn key(bot: &Bot, name: &str) -> Key {
    (name.to_owned(), bot.variables[&bot.chart.shared[name]].to_string())
}

impl Teams {
    /// Settles the writes of one tick, or those between two.
    pub(super) fn settle(&mut self, bots: &mut BTreeMap<u64, Bot>) {
        for bot in bots.values().rev() {
            for (name, write) in &bot.writes {
                self.0.extend(write.assigned.map(|value| (key(bot, name), value)));
            }
        }
        for bot in bots.values_mut() {
            for (name, write) in std::mem::take(&mut bot.writes) {
                let value = self.0.entry(key(bot, &name)).or_insert(bot.chart.defaults[&name]);
                *value = write
                    .additions
                    .iter()
                    .fold(*value, |sum, &(sign, term)| binary(sign, sum, term));
            }
        }
        bots.values_mut().for_each(|bot| self.tell(bot));
    }

    /// Gives a bot its team's values, where it has not written its own.
    pub(super) fn tell(&self, bot: &mut Bot) {
        let chart = bot.chart;
        for name in chart.shared.keys() {
            if !bot.writes.contains_key(name) {
                bot.store(
                    name,
                    self.0.get(&key(bot, name)).copied().unwrap_or(chart.defaults[name]),
                );
            }
        }
    }
}

impl Bot<'_> {
    pub(super) fn write_of(&mut self, name: &str) -> &mut Write {
        self.writes.entry(name.to_owned()).or_default()
    }
}
