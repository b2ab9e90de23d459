//! The game that a script plays: it answers as told, records actions, and never ends a task.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::document::syntax::tokens;
use crate::{Bindings, GameFunction, Machine, Status, TaskId, Value, Who};

/// The most actions that are kept of one bot in one line.
pub(super) const MOST_ACTIONS: usize = 10_000;

/// An action or a task with its arguments. It prints as `move_to(vec3(1, 0, 2))`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Call {
    /// The action's or task's name.
    pub name: String,
    /// Its arguments.
    pub args: Vec<Value>,
}

impl Call {
    /// Whether `written` is its name, or the whole call in any spacing and quotes.
    pub(super) fn matches(&self, written: &str) -> bool {
        written == self.name || words(written) == words(&self.to_string())
    }
}

fn words(call: &str) -> Vec<String> {
    let word = |text: &str| match text.parse::<f64>() {
        Ok(number) => number.to_string(),
        Err(_) => text.trim_matches(['"', '\'']).to_owned(),
    };
    let parts = tokens(call).into_iter().map(|token| &call[token.span]);
    parts.filter(|part| *part != "#").map(word).collect()
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let args: Vec<String> = self.args.iter().map(Value::to_string).collect();
        write!(f, "{}({})", self.name, args.join(", "))
    }
}

#[derive(Default)]
pub(super) struct Game {
    pub(super) answers: BTreeMap<String, bool>,
    /// The actions of this line, by the bot's index.
    pub(super) actions: BTreeMap<usize, Vec<Call>>,
    /// How many to keep of each bot but the first.
    pub(super) keep: usize,
}

impl Game {
    fn record(&mut self, bot: usize, name: &str, args: Vec<Value>) {
        let keep = if bot == 0 { MOST_ACTIONS } else { self.keep };
        if self.actions.get(&bot).map_or(0, Vec::len) < keep {
            self.actions.entry(bot).or_default().push(Call { name: name.to_owned(), args });
        }
    }
}

pub(super) fn bindings(machine: &Machine) -> Bindings<Game> {
    let names = |functions: &[GameFunction]| -> BTreeSet<String> {
        functions.iter().map(|function| function.name.clone()).collect()
    };
    let mut bindings = Bindings::new();
    for name in names(machine.conditions()) {
        bindings = bindings.condition(&name.clone(), move |game: &Game, _: Who, _: Vec<Value>| {
            game.answers.get(&name) == Some(&true)
        });
    }
    for name in names(machine.actions()) {
        bindings =
            bindings.action(&name.clone(), move |game: &mut Game, bot: Who, args: Vec<Value>| {
                game.record(bot.id.index(), &name, args);
            });
    }
    for name in names(machine.tasks()) {
        bindings =
            bindings.task(&name, |_: &mut Game, _: TaskId, _: Vec<Value>, _: f32| Status::Running);
    }
    bindings
}
