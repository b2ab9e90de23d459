//! The other bots that a script stands in for.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value as Json};

use super::stage::misfit;
use super::{Line, Stage};
use crate::compile::chart::Raw;
use crate::document::json::pointer;
use crate::{Entity, Problem, Value};

/// The entities from 0 up that no line gives to a peer, for the script's own bots.
pub(super) fn other_entities(lines: &[Line]) -> impl Iterator<Item = Entity> {
    let peers = lines.iter().flat_map(|line| line.peers.keys());
    let taken: BTreeSet<Entity> = peers.filter_map(|number| entity(number)).collect();
    (0..).map(Entity::new).filter(move |entity| !taken.contains(entity))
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
                self.crowd.remove_stand_in(entity);
                continue;
            };
            let mut values = Vec::new();
            for (name, json) in published {
                let read = self.published(name, json);
                values.extend(read.map_err(|problem| problem.at(pointer(&place, name)))?);
            }
            self.crowd.set_stand_in(entity, &values);
        }
        Ok(())
    }

    /// The value for each read of `name` that it fits. A bot's files may give one name several types.
    fn published(&self, name: &str, json: &Json) -> Result<Vec<(usize, Raw)>, Problem> {
        let peers = &self.machine().chart().peers;
        let (mut values, mut refusal) = (Vec::new(), None);
        for (index, peer) in peers.iter().enumerate().filter(|(_, peer)| peer.name == name) {
            match Value::from_json(&peer.ty, json) {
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
