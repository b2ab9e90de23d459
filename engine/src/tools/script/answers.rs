//! What a script has the game answer: for conditions, functions and lists.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::game::Call;
use super::stage::misfit;
use super::values::read_value;
use crate::document::json::pointer;
use crate::{Machine, Problem, Type, Value};

/// Each item with its fields by name. A condition or a function has one item, whose one field has no name.
pub(super) type Reply = Vec<Vec<(String, Value)>>;

/// By the name of the condition, the function or the list.
#[derive(Clone, Default)]
pub(super) struct Answers(BTreeMap<String, Audience>);

#[derive(Clone, Default)]
struct Audience {
    all: Replies,
    /// By the index of a bot that was told something else.
    own: BTreeMap<usize, Replies>,
}

#[derive(Clone, Default)]
struct Replies {
    any: Reply,
    /// For whole calls, as they are written.
    calls: BTreeMap<String, Reply>,
}

impl Answers {
    /// `key` is a name, which replaces all of its answers, or a whole call.
    pub(super) fn set(&mut self, bot: Option<usize>, key: &str, reply: &Reply) {
        let Audience { all, own } = self.0.entry(name_in(key).to_owned()).or_default();
        let tell = |replies: &mut Replies| match key.contains('(') {
            true => drop(replies.calls.insert(key.to_owned(), reply.clone())),
            false => *replies = Replies { any: reply.clone(), calls: BTreeMap::new() },
        };
        match bot {
            Some(bot) => tell(own.entry(bot).or_insert_with(|| all.clone())),
            None => own.values_mut().chain([all]).for_each(tell),
        }
    }

    pub(super) fn get(&self, bot: usize, name: &str, args: Vec<Value>) -> &[Vec<(String, Value)>] {
        let Some(Audience { all, own }) = self.0.get(name) else { return &[] };
        let Replies { any, calls } = own.get(&bot).unwrap_or(all);
        if calls.is_empty() {
            return any;
        }
        let call = Call { name: name.to_owned(), args };
        let exact = calls.get(&call.to_string());
        exact.or_else(|| calls.iter().find(|it| call.matches(it.0)).map(|it| it.1)).unwrap_or(any)
    }
}

/// What stands before any brackets.
pub(super) fn name_in(call: &str) -> &str {
    call.split('(').next().unwrap_or_default().trim()
}

/// The reply that `json` stands for, if `key` names something that the machine asks. The problem's pointer starts at `json`.
pub(super) fn read(machine: &Machine, key: &str, json: &Json) -> Option<Result<Reply, Problem>> {
    let name = name_in(key);
    let is_variable = machine.variables().iter().any(|variable| variable.name == key);
    let single = |ty: &Type| {
        let value = read_value(ty, json).map_err(|cause| misfit(name, &cause))?;
        Ok(vec![vec![(String::new(), value)]])
    };
    if machine.conditions().iter().any(|it| it.name == name) {
        return Some(
            single(&Type::Bool).map_err(|_: Problem| misfit(name, "expected true or false")),
        );
    }
    if let Some(function) = machine.functions().iter().find(|it| it.name == name) {
        return (!is_variable).then(|| single(&function.fields[0].1));
    }
    let fields = machine.list_fields(name);
    let is_list = !fields.is_empty()
        && (!is_variable || json.as_array().is_some_and(|it| it.iter().all(Json::is_object)));
    is_list.then(|| {
        let items = json.as_array().ok_or_else(|| misfit(name, "expected a list of objects"))?;
        items
            .iter()
            .enumerate()
            .map(|(index, item)| read_item(name, &fields, item, &pointer("", index)))
            .collect()
    })
}

fn read_item(
    list: &str,
    fields: &[&(String, Type)],
    item: &Json,
    at: &str,
) -> Result<Vec<(String, Value)>, Problem> {
    let members = item.as_object().ok_or_else(|| misfit(list, "expected an object").at(at))?;
    let read = |(name, json): (&String, &Json)| {
        let Some((_, ty)) = fields.iter().find(|field| field.0 == *name) else {
            return Err(Problem::error(
                "unknown-key",
                format!("the items of `{list}` have no field `{name}`"),
            )
            .remedy("remove it, or declare it in the list's `item`")
            .suggest(name, fields.iter().map(|field| &field.0)));
        };
        Ok((name.clone(), read_value(ty, json).map_err(|cause| misfit(name, &cause))?))
    };
    members.iter().map(|member| read(member).map_err(|it| it.at(pointer(at, member.0)))).collect()
}
