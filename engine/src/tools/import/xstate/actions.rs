//! Reads actions as statements.

use serde_json::Value as Json;

use super::{Part, Reader};
use crate::Type;
use crate::base::limits;
use crate::document::json;
use crate::document::syntax::is_name;
use crate::tools::import::draft::{Code, Provided, excerpt};

/// The keys of a state's actions, with their older names.
pub(super) const ENTRY: &[&str] = &["entry", "onEntry"];
pub(super) const EXIT: &[&str] = &["exit", "onExit"];

impl Reader<'_> {
    pub(super) fn actions(&mut self, list: Vec<Part>, notes: &mut Vec<String>) -> Vec<String> {
        let mut statements = Vec::new();
        for action in list {
            // Version 5's own actions are functions too, of which a definition keeps the type.
            let is_bare = action.members().len() == 1
                && action.json["type"].as_str().is_some_and(|kind| kind.starts_with("xstate."));
            if action.is_lost_function() || is_bare {
                let kept = json::format_line(action.json);
                let message = format!(
                    "the action `{}` was a function, which JSON cannot hold",
                    excerpt(&kept)
                );
                self.draft.warn(&action.place(), message, "it is left out, and the note says so");
                notes.push(format!("An action was a function, and is missing: {kept}"));
                continue;
            }
            match self.built_in(action.json) {
                Some(more) => statements.extend(more),
                None => statements.extend(self.game_call(
                    Provided::Action,
                    &action,
                    action.get("params"),
                    notes,
                )),
            }
        }
        statements
    }

    /// The call of what `part` names. The members of `params` are its arguments, if they are few and plain.
    pub(super) fn game_call(
        &mut self,
        provided: Provided,
        part: &Part,
        params: Part,
        notes: &mut Vec<String>,
    ) -> Option<String> {
        let Some(name) = part.json.as_str().or(part.json["type"].as_str()) else {
            return self.misshapen(part, "a name");
        };
        let mut members = params.members();
        // Keys have no order, and each call of one function needs the same.
        members.sort_by_key(|member| member.0);
        let arguments = members.iter().map(|(key, value)| {
            let (code, ty) = Code::constant(value.json)
                .filter(|_| is_name(key) && members.len() <= limits::ARGUMENTS)?;
            Some((key.to_string(), code, if ty == Type::Int { Type::Float } else { ty }))
        });
        let arguments: Option<Vec<_>> = arguments
            .collect::<Option<_>>()
            .filter(|_| params.json.is_object() || params.json.is_null());
        let has_more = part.members().iter().any(|(key, _)| !["type", "params"].contains(key));
        if arguments.is_none() || has_more {
            let kept = json::format_line(if has_more { part.json } else { params.json });
            self.draft.warn(
                &part.place(),
                format!("`{}` cannot be passed to the game", excerpt(&kept)),
                "it is kept in the note",
            );
            notes.push(format!("{name}: {kept}"));
        }
        Some(
            self.draft
                .call(
                    provided,
                    [name, &short_name(name)],
                    arguments.unwrap_or_default(),
                    &part.place(),
                )
                .to_string(),
        )
    }

    /// The actions that XState 4 writes out in full, where they hold only constants.
    fn built_in(&mut self, action: &Json) -> Option<Vec<String>> {
        let id = |key: &str| action[key].as_str().map(Code::quoted);
        let statement = match action["type"].as_str()?.strip_prefix("xstate.")? {
            "assign" => {
                let assignments = action["assignment"]
                    .as_object()
                    .filter(|members| !members.is_empty())?
                    .iter()
                    .map(|(key, value)| {
                        let ((name, ty), (code, given)) =
                            (self.context.get(key.as_str())?, Code::constant(value)?);
                        (*ty == given || (*ty == Type::Float && given == Type::Int))
                            .then(|| format!("{name} = {code}"))
                    });
                return assignments.collect();
            }
            "cancel" => Code::call("cancel", [id("sendId")?]).to_string(),
            kind @ ("raise" | "send") if action["to"].is_null() => {
                let is_bare = action["event"].as_object().is_none_or(|members| members.len() == 1);
                let event = action["event"]
                    .as_str()
                    .or(action["event"]["type"].as_str())
                    .filter(|name| is_bare && !name.ends_with('*'))?;
                let call = |kind| Code::call(kind, [Code::quoted(event)]);
                let statement = match &action["delay"] {
                    Json::Null => call(kind).to_string(),
                    delay => format!(
                        "{} after {} as {}",
                        call("send"),
                        seconds(delay.as_f64()?)?,
                        id("id").unwrap_or(Code::quoted(event))
                    ),
                };
                self.draft.declarations.event(event);
                statement
            }
            _ => return None,
        };
        Some(vec![statement])
    }
}

pub(super) fn seconds(milliseconds: f64) -> Option<Json> {
    let seconds = milliseconds.max(0.0) / 1000.0;
    (seconds < 1e9)
        .then(|| if seconds.fract() == 0.0 { Json::from(seconds as i64) } else { seconds.into() })
}

/// Stately names inline code `inline:machine.parent.state#EVENT[-1]#transition[0]`. The state and the event say enough.
pub(super) fn short_name(name: &str) -> String {
    let Some((path, rest)) = name.strip_prefix("inline:").and_then(|name| name.split_once('#'))
    else {
        return name.to_owned();
    };
    format!(
        "{} {}",
        path.rsplit('.').next().unwrap_or(path),
        rest.split('[').next().unwrap_or(rest)
    )
}
