//! A variant's base and the states that it replaces, and the params that a variant or a host gives.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::ReferenceKind;
use super::builder::Builder;
use super::scope::Name;
use super::units::Unit;
use crate::{Origin, Problem, Role, model};

impl<'a> Builder<'a> {
    pub(super) fn variant_chain(&mut self, unit: &'a Unit) -> Vec<&'a Unit> {
        let mut chain = vec![unit];
        while let Some(path) = &chain[0].file.base {
            let at = chain[0].origin.join("base");
            match self.units.named(&at, path) {
                Some(base) if base.is_library() => {
                    self.error::<()>(
                        &at,
                        "misuse",
                        "a library cannot be a base",
                        "list it under `use`",
                    );
                    break;
                }
                Some(base) => chain.insert(0, base),
                None => {
                    self.is_incomplete = true;
                    break;
                }
            }
        }
        chain
    }

    /// The state that the variants of `scope` put in place of the one at `path`.
    pub(super) fn replacement(
        &mut self,
        scope: usize,
        path: &str,
    ) -> Option<(&'a model::State, Origin)> {
        let scope = &mut self.scopes[scope];
        let mut found = None;
        for variant in &scope.chain[1..] {
            for (key, state) in &variant.file.replace {
                if path == key.trim_start_matches('/')
                    || path.strip_suffix(key.as_str()).is_some_and(|p| p.ends_with('/'))
                {
                    let at = variant.origin.join("replace").join(key);
                    *scope.replaced.entry(at.clone()).or_default() += 1;
                    found = Some((state, at));
                }
            }
        }
        found
    }

    pub(super) fn check_replacement(&mut self, scope: usize, path: &str, at: &Origin) {
        let problem = match self.scopes[scope].replaced.get(at) {
            Some(1) => return,
            None if self.is_incomplete => return,
            None => Problem::error("unknown-state", format!("the base has no state `{path}`"))
                .remedy("give the path of a state that is written in the base file")
                .suggest(path, self.chart.states.iter().map(|state| &state.name)),
            Some(_) => Problem::error(
                "ambiguous-state",
                format!("several states of the base end in `{path}`"),
            )
            .remedy("give the whole path, with a leading `/`"),
        };
        self.report(at, problem);
    }

    pub(super) fn give_params(
        &mut self,
        scope: usize,
        params: &BTreeMap<String, Json>,
        at: &Origin,
    ) {
        for (name, json) in params {
            let at = at.join(name);
            let (owner, inner) = self.descend(scope, name);
            self.refer_to_hosts(scope, owner, &at);
            match self.scopes[owner].names.get(inner).cloned() {
                Some(Name::Variable { index, origin, .. })
                    if self.chart.variables[index].role == Role::Param =>
                {
                    self.refer(ReferenceKind::Variable, &at, None, &origin);
                    let ty = self.chart.variables[index].ty.clone();
                    let Some(value) = self.constant(&ty, json, &at) else { continue };
                    let variable = &mut self.chart.variables[index];
                    variable.default = value;
                    self.chart.cells[variable.place.cell.index()].initial = value.into();
                }
                Some(Name::Broken) => {}
                _ if self.is_incomplete => {}
                _ => {
                    let params = self
                        .chart
                        .variables
                        .iter()
                        .take(self.patience())
                        .filter(|variable| variable.role == Role::Param);
                    let problem = Problem::error(
                        "unknown-name",
                        format!("that machine has no param `{name}`"),
                    )
                    .remedy("name one of its variables whose role is `param`")
                    .suggest(
                        name,
                        params.filter_map(|param| {
                            param.name.strip_prefix(&self.scopes[scope].prefix)
                        }),
                    );
                    self.report(&at, problem);
                }
            }
        }
    }
}
