//! Links scopes to each other: the params and inputs that a variant or a host gives, and other modules' variables.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::declare::Declarer;
use super::symbols::Name;
use super::{Part, variant};
use crate::compile::chart::{Fact, Shape, StateIndex};
use crate::compile::check::ReferenceKind;
use crate::document::model;
use crate::{Origin, Problem, Role};

/// Applies what the variants of `scope` and its `host` give it, once its own sub-machines are known.
pub(super) fn arguments<'a>(d: &mut Declarer<'_, 'a>, scope: usize, host: Option<&Part<'a>>) {
    for variant in d.symbols.scopes[scope].chain.clone().into_iter().skip(1) {
        params(d, scope, &variant.file.params, &variant.origin.join("params"));
    }
    variant::check_paths(d, scope);
    let Some(host) = host else { return };
    params(d, scope, &host.model.params, &host.origin.join("params"));
    let names = &d.symbols.scopes[scope].names;
    for name in host.model.inputs.keys() {
        match names.get(name.as_str()) {
            Some(&Name::Formula(tied)) if !d.symbols.formulas[tied].is_condition() => {}
            Some(Name::Broken) => {}
            _ => {
                let problem =
                    Problem::error("unknown-name", format!("that machine has no input `{name}`"))
                        .remedy("name one of its variables whose role is `input`")
                        .suggest(name, names.keys().filter(|known| **known != name));
                d.report.add(&host.origin.join("inputs").join(name), problem);
            }
        }
    }
}

fn params(d: &mut Declarer, scope: usize, params: &BTreeMap<String, Json>, at: &Origin) {
    for (name, json) in params {
        let at = at.join(name);
        let (owner, inner) = d.symbols.descend(scope, name);
        refer_to_hosts(d, scope, owner, &at);
        match d.symbols.scopes[owner].names.get(inner).cloned() {
            Some(Name::Variable { index, origin, .. })
                if d.chart.variables[index].role == Role::Param =>
            {
                d.report.uses.add(ReferenceKind::Variable, &at, None, &origin);
                let ty = d.chart.variables[index].ty.clone();
                let Some(value) = d.constant(&ty, json, &at) else { continue };
                let variable = &mut d.chart.variables[index];
                variable.default = value;
                d.chart.cells[variable.place.cell.index()].initial = value.into();
            }
            Some(Name::Broken) => {}
            _ if d.report.is_incomplete => {}
            _ => {
                let variables = d.chart.variables.iter().take(d.report.suggestion_limit());
                let params = variables.filter(|variable| variable.role == Role::Param);
                let prefix = &d.symbols.scopes[scope].prefix;
                let problem =
                    Problem::error("unknown-name", format!("that machine has no param `{name}`"))
                        .remedy("name one of its variables whose role is `param`")
                        .suggest(name, params.filter_map(|param| param.name.strip_prefix(prefix)));
                d.report.add(&at, problem);
            }
        }
    }
}

/// Links each declaration of the form `MODULE.NAME` to that module's variable, if the bot has the module.
pub(super) fn variables(d: &mut Declarer) {
    for scope in 0..d.symbols.scopes.len() {
        for (name, model, at) in std::mem::take(&mut d.symbols.scopes[scope].foreign) {
            let descend = |outer| (outer, d.symbols.descend(outer, name));
            let found = d.symbols.enclosing(scope).map(descend).find(|(_, found)| found.1 != name);
            let linked = match found {
                Some((outer, (module, inner))) => {
                    refer_to_hosts(d, outer, module, &at);
                    variable(d, module, inner, model, &at)
                }
                None => {
                    warn_of_near_module(d, scope, name, &at);
                    d.stored_variable(scope, name, model, &at)
                }
            };
            d.symbols.scopes[scope].names.insert(name, linked.unwrap_or(Name::Broken));
        }
    }
}

fn variable(
    d: &mut Declarer,
    module: usize,
    name: &str,
    model: &model::Variable,
    at: &Origin,
) -> Option<Name> {
    let ty = d.resolve_type(&model.ty, &at.join("type"))?;
    let exported = d.symbols.exported(d.chart, module, name);
    let exported = exported.map_err(|problem| d.report.add(at, Problem { fix: None, ..problem }));
    let Ok(Name::Variable { index, read_only, origin }) = exported else { return None };
    d.report.uses.add(ReferenceKind::Variable, at, None, &origin);
    let variable = &d.chart.variables[index];
    if variable.ty != ty {
        let message = format!("`{}` is a `{}` in {}", variable.name, variable.ty, origin.file);
        return d.report.fail(&at.join("type"), "conflict", message, "give both the same type");
    }
    let is_param = model.role == Some(model::Role::Param);
    let read_only = read_only.or((!is_param).then_some("declared here for reading"));
    Some(Name::Variable { index, read_only, origin })
}

/// A bot may lack a module that one of its files reads, so only a near miss is named.
fn warn_of_near_module(d: &mut Declarer, scope: usize, name: &str, at: &Origin) {
    let (module, symbols) = (name.split('.').next().unwrap_or(name), &*d.symbols);
    let mut known =
        symbols.enclosing(scope).flat_map(|outer| symbols.scopes[outer].children.keys());
    if let Some(near) = known.find(|near| strsim::osa_distance(near, module) == 1) {
        let message =
            format!("this bot has no module `{module}`, so `{name}` is an ordinary variable");
        let remedy = format!("did you mean `{near}`?");
        d.report.add(at, Problem::warning("near-module", message).remedy(remedy));
    }
}

/// Finds the modules that files list under `modules`.
///
/// One that the bot lacks gets a switch that stays off. That is no constant, since the analysis must allow for other bots; and it is
/// made here, since a query must not add to what a bot stores.
pub(super) fn modules(d: &mut Declarer) {
    for scope in 0..d.symbols.scopes.len() {
        for &(name, ref at) in &d.symbols.scopes[scope].expected_modules {
            if let Some(wrapper) = d.symbols.module(scope, name) {
                let definition = &d.chart.state(wrapper).origin;
                d.report.uses.add(ReferenceKind::Module, at, Some(0..name.len()), definition);
            } else {
                let fact = Fact::Scratch(format!("absent {name}"));
                let switch = d.chart.state_cell(StateIndex::ROOT, fact, Shape::Bool);
                d.symbols.absent_modules.insert(name, switch);
            }
        }
    }
}

/// Notes the sub-machines that the key at `at`, such as `legs.pace`, leads through from `scope` to `inner`.
fn refer_to_hosts(d: &mut Declarer, scope: usize, inner: usize, at: &Origin) {
    for passed in d.symbols.enclosing(inner).take_while(|&it| it != scope) {
        let host = d.chart.state(d.symbols.scopes[passed].root);
        d.report.uses.add(ReferenceKind::Module, at, None, &host.origin);
    }
}
