//! The game that a script plays: it answers as told, records actions, and never ends a task.

use std::collections::BTreeMap;
use std::fmt;

use super::answers::Answers;
use crate::compile::chart::Shape;
use crate::document::syntax::tokens;
use crate::{Bindings, Items, Machine, Type, Value, Who};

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

#[derive(Clone, Default)]
pub(super) struct Game {
    pub(super) answers: Answers,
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
    let mut bindings = Bindings::idle(machine);
    for name in machine.conditions().iter().map(|it| it.name.clone()) {
        bindings =
            bindings.condition(&name.clone(), move |game: &Game, bot: Who, args: Vec<Value>| {
                let items = game.answers.get(bot.id.index(), &name, args);
                items.first().is_some_and(|item| field(item, "", &Type::Bool) == true.into())
            });
    }
    for (name, ty) in machine.functions().iter().map(|it| (it.name.clone(), it.fields[0].1.clone()))
    {
        bindings =
            bindings.function(&name.clone(), move |game: &Game, bot: Who, args: Vec<Value>| {
                let items = game.answers.get(bot.id.index(), &name, args);
                field(items.first().map_or(&[], |item| item), "", &ty)
            });
    }
    for list in machine.lists() {
        let (name, fields) = (list.name.clone(), machine.list_fields(&list.name));
        let names: Vec<&str> = fields.iter().map(|field| field.0.as_str()).collect();
        let fields: Vec<(String, Type)> = fields.iter().copied().cloned().collect();
        let fill = move |game: &Game, bot: Who, args: Vec<Value>, items: &mut Items<Vec<Value>>| {
            let told = game.answers.get(bot.id.index(), &name, args).iter();
            items.extend(
                told.map(|item| fields.iter().map(|(name, ty)| field(item, name, ty)).collect()),
            );
        };
        bindings = bindings.list(&list.name, &names, fill);
    }
    for name in machine.actions().iter().map(|it| it.name.clone()) {
        bindings =
            bindings.action(&name.clone(), move |game: &mut Game, bot: Who, args: Vec<Value>| {
                game.record(bot.id.index(), &name, args);
            });
    }
    bindings
}

/// A field that is missing has its default, and so has one whose type a reload has changed.
fn field(item: &[(String, Value)], name: &str, ty: &Type) -> Value {
    let given = item.iter().find(|it| it.0 == name && Shape::of_value(it.1) == Shape::of(ty));
    given.map_or(ty.default_value(), |it| it.1)
}
