//! A guard over the sandbox's inputs, asked of any character, whatever machine it runs.

use botchart::{Bindings, BotId, Crowd, Machine, Problem, Problems, Query, Spawn, Value, Var};
use serde_json::{Map, json};

use super::inputs::{INPUTS, Read};
use crate::arena::{Arena, Character};

#[derive(Clone)]
pub(crate) struct InputGuard {
    crowd: Crowd<()>,
    bot: BotId,
    guard: Query,
    inputs: Vec<(Var<Value>, Read)>,
}

impl InputGuard {
    /// `label` says in errors where the guard comes from.
    pub(crate) fn new(label: &str, guard: &str) -> Result<Self, Problems> {
        let declare = |ty: &botchart::Type| json!({ "type": ty.to_string(), "role": "input" });
        let vars: Map<_, _> =
            INPUTS.iter().map(|(name, ty, _)| ((*name).into(), declare(ty))).collect();
        let file = json!({ "format": 1, "name": "player", "vars": vars, "root": {} });
        let machine = Machine::from_json(&file.to_string())?;
        let relabel = |errors: Problems| {
            let relabel = |mut problem: Problem| {
                problem.message = format!("{label}: {}", problem.message);
                problem
            };
            Problems::from(
                errors.into_iter().filter(Problem::is_error).map(relabel).collect::<Vec<_>>(),
            )
        };
        let named = INPUTS.iter().filter(|(name, ..)| guard.contains(name));
        let inputs = named.filter_map(|(name, _, read)| Some((machine.var(name).ok()?, *read)));
        let mut crowd = Crowd::new(&machine, &Bindings::new(), 0)?;
        Ok(Self {
            bot: crowd.spawn(&mut (), &Spawn::new())?,
            guard: machine.query(guard).map_err(relabel)?,
            inputs: inputs.collect(),
            crowd,
        })
    }

    pub(crate) fn holds(&mut self, arena: &Arena, me: &Character) -> bool {
        for (var, read) in &self.inputs {
            self.crowd.set(self.bot, *var, read(arena, me)).ok();
        }
        self.crowd.matching(&(), &self.guard).is_ok_and(|bots| !bots.is_empty())
    }
}
