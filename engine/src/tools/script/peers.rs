//! The other bots that a script stands in for.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value as Json};

use super::answers::name_in;
use super::stage::misfit;
use super::values::{read_printed, read_value};
use super::{Line, Stage};
use crate::compile::chart::Raw;
use crate::document::json::pointer;
use crate::game::crowd::{commons, peers};
use crate::{Entity, Problem};

/// The entities of the script's own bots: the one that it names, and then those from 0 up that no line gives to another bot.
pub(super) fn own_entities(lines: &[Line]) -> impl Iterator<Item = Entity> {
    let peers = lines.iter().flat_map(|line| line.peers.keys()).filter_map(|number| entity(number));
    let holders =
        lines.iter().flat_map(|line| line.holders.values()).flatten().map(|&it| Entity::new(it));
    let first = lines.first().and_then(|line| line.entity).map(Entity::new);
    let taken: BTreeSet<Entity> = peers.chain(holders).chain(first).collect();
    first.into_iter().chain((0..).map(Entity::new).filter(move |entity| !taken.contains(entity)))
}

fn entity(number: &str) -> Option<Entity> {
    number.parse().ok().map(Entity::new).filter(|&entity| entity != Entity::NONE)
}

impl Stage {
    pub(super) fn set_peers(
        &mut self,
        peers: &BTreeMap<String, Option<Map<String, Json>>>,
    ) -> Result<(), Problem> {
        for (number, published) in peers {
            let place = pointer("/peers", number);
            let Some(entity) = entity(number) else {
                let problem = Problem::error("wrong-type", format!("`{number}` is not an entity"));
                return Err(problem
                    .remedy(r#"name a peer by a number, as in {"7": {}}"#)
                    .at(place));
            };
            let Some(published) = published else {
                peers::remove_stand_in(&mut self.crowd, entity);
                continue;
            };
            let mut values = Vec::new();
            for (name, json) in published {
                let read = self.published(name, json);
                values.extend(read.map_err(|problem| problem.at(pointer(&place, name)))?);
            }
            peers::set_stand_in(&mut self.crowd, entity, &values);
        }
        Ok(())
    }

    pub(super) fn set_holders(
        &mut self,
        holders: &BTreeMap<String, Vec<u64>>,
    ) -> Result<(), Problem> {
        for (key, numbers) in holders {
            let (name, place) = (name_in(key), pointer("/holders", key));
            let Some(shape) = commons::token_argument(&self.crowd, name) else {
                let tokens = self.machine().chart().tokens.iter().map(|token| &token.name);
                let problem =
                    Problem::error("unknown-name", format!("the machine uses no token `{name}`"));
                return Err(problem
                    .remedy("name one that a state claims")
                    .suggest(name, tokens)
                    .at(place));
            };
            let inside =
                key.split_once('(').and_then(|(_, rest)| rest.trim_end().strip_suffix(')'));
            let Some(argument) = read_printed(shape, inside.unwrap_or("false")) else {
                let problem =
                    Problem::error("wrong-type", format!("this is not how `{name}` is claimed"));
                return Err(problem
                    .remedy("write its argument as in `cover(vec3(1, 0, 2))` or `guard(#3)`")
                    .at(place));
            };
            let entities: Vec<Entity> = numbers.iter().copied().map(Entity::new).collect();
            commons::set_holders(&mut self.crowd, name, argument, &entities);
        }
        Ok(())
    }

    /// The value for each read of `name` that it fits. A bot's files may give one name several types.
    fn published(&self, name: &str, json: &Json) -> Result<Vec<(usize, Raw)>, Problem> {
        let peers = &self.machine().chart().peers;
        let (mut values, mut refusal) = (Vec::new(), None);
        for (index, peer) in peers.iter().enumerate().filter(|(_, peer)| peer.name == name) {
            match read_value(&peer.ty, json) {
                Ok(value) => values.push((index, value.into())),
                Err(cause) => refusal = Some(misfit(name, &cause)),
            }
        }
        if !values.is_empty() {
            return Ok(values);
        }
        Err(refusal.unwrap_or_else(|| {
            let message = format!("the machine reads no `{name}` of other bots");
            Problem::error("unknown-variable", message)
                .remedy("name one of its `peers` that an expression uses")
                .suggest(name, peers.iter().map(|peer| &peer.name))
        }))
    }
}
