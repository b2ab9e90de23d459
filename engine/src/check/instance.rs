//! One use of a machine file: its variants, its libraries, its params and its links to other modules.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::ReferenceKind;
use super::builder::Builder;
use super::scope::{Name, Scope};
use super::structure::Part;
use super::units::Unit;
use crate::{Origin, Problem, Role, StateId, model};

impl<'a> Builder<'a> {
    /// Opens a scope for `unit` at `state`. `host` is the state as written that names it, and how many files are merged there.
    pub(super) fn instantiate(
        &mut self,
        unit: &'a Unit,
        state: StateId,
        host: Option<(&Part<'a>, usize)>,
    ) -> usize {
        let chain = self.variant_chain(unit);
        let mut units = Vec::new();
        chain.iter().for_each(|unit| self.gather(unit, &mut units));
        let scope = self.scopes.len();
        let mut prefix = String::new();
        if let Some((host, _)) = host {
            let name = host.model.name.as_deref().unwrap_or(&unit.file.name);
            prefix = format!("{}{name}.", self.scopes[host.scope].prefix);
            if self.scopes[host.scope].children.insert(name, scope).is_some() {
                let message = format!(
                    "another state with a `machine` is called `{name}`, so their variables would be too"
                );
                self.error::<()>(
                    &host.origin.join("name"),
                    "conflict",
                    message,
                    "rename one of them",
                );
            }
        }
        self.scopes.push(Scope {
            parent: host.map(|host| host.0.scope),
            root: state,
            prefix,
            layer: host.map_or(0, |host| host.1),
            chain,
            names: BTreeMap::new(),
            foreign: Vec::new(),
            asks: BTreeMap::new(),
            actions: BTreeMap::new(),
            tasks: BTreeMap::new(),
            peers: BTreeMap::new(),
            trees: BTreeMap::new(),
            expected_modules: Vec::new(),
            modules: BTreeMap::new(),
            children: BTreeMap::new(),
            replaced: BTreeMap::new(),
        });
        self.declare(scope, &units, host.map(|(host, _)| (host.model, &host.origin)));
        scope
    }

    /// Finishes a scope once its states, and so its own sub-machines, are known.
    pub(super) fn close_instance(&mut self, scope: usize, host: Option<&Part<'a>>) {
        for variant in self.scopes[scope].chain.clone().into_iter().skip(1) {
            self.give_params(scope, &variant.file.params, &variant.origin.join("params"));
            for path in variant.file.replace.keys() {
                self.check_replacement(scope, path, &variant.origin.join("replace").join(path));
            }
        }
        let Some(host) = host else { return };
        self.give_params(scope, &host.model.params, &host.origin.join("params"));
        for name in host.model.inputs.keys() {
            let names = &self.scopes[scope].names;
            let is_tied = matches!(names.get(name.as_str()), Some(Name::Formula(tied)) if tied.scope != scope);
            if !is_tied && !matches!(names.get(name.as_str()), Some(Name::Broken)) {
                let problem =
                    Problem::error("unknown-name", format!("that machine has no input `{name}`"))
                        .remedy("name one of its variables whose role is `input`")
                        .suggest(name, names.keys().filter(|known| **known != name));
                self.report(&host.origin.join("inputs").join(name), problem);
            }
        }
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

    /// The scope and the name that a dotted name such as `movement.speed` leads to from `scope`.
    pub(super) fn descend<'n>(&self, mut scope: usize, mut name: &'n str) -> (usize, &'n str) {
        while let Some((child, rest)) = name
            .split_once('.')
            .and_then(|(head, rest)| Some((*self.scopes[scope].children.get(head)?, rest)))
        {
            (scope, name) = (child, rest);
        }
        (scope, name)
    }

    /// `scope`, the one that holds it, and so on out to the main file.
    pub(super) fn enclosing(&self, scope: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// Links each declaration of the form `MODULE.NAME` to that module's variable, if the bot has the module.
    pub(super) fn link_modules(&mut self) {
        for scope in 0..self.scopes.len() {
            for (name, model, at) in std::mem::take(&mut self.scopes[scope].foreign) {
                let found = self
                    .enclosing(scope)
                    .map(|outer| self.descend(outer, name))
                    .find(|found| found.1 != name);
                let linked = match found {
                    Some((module, inner)) => self.link(module, inner, model, &at),
                    None => {
                        self.warn_of_near_module(scope, name, &at);
                        self.own_variable(scope, name, model, &at)
                    }
                };
                self.scopes[scope].names.insert(name, linked.unwrap_or(Name::Broken));
            }
        }
    }

    /// A bot may lack a module that one of its files reads, so only a near miss is named.
    fn warn_of_near_module(&mut self, scope: usize, name: &str, at: &Origin) {
        let module = name.split('.').next().unwrap_or(name);
        let near = self
            .enclosing(scope)
            .flat_map(|outer| self.scopes[outer].children.keys().copied())
            .find(|near| strsim::osa_distance(near, module) == 1);
        if let Some(near) = near {
            let problem = Problem::warning(
                "near-module",
                format!("this bot has no module `{module}`, so `{name}` is an ordinary variable"),
            );
            self.report(at, problem.remedy(format!("did you mean `{near}`?")));
        }
    }

    /// What a variable of the sub-machine `module` is to the files around it.
    pub(super) fn exported(
        &mut self,
        module: usize,
        name: &str,
        place: impl Fn(Problem) -> Problem,
        at: &Origin,
    ) -> Option<Name<'a>> {
        let scope = &self.scopes[module];
        let owner = scope.prefix.trim_end_matches('.');
        let problem = match scope.names.get(name) {
            Some(Name::Variable { index, origin, .. }) => {
                let variable = &self.chart.variables[*index];
                let read_only =
                    (variable.role != Role::Param).then_some("another module's, and not a param");
                if variable.published
                    || matches!(variable.role, Role::Param | Role::Input | Role::Output)
                {
                    return Some(Name::Variable {
                        index: *index,
                        read_only,
                        origin: origin.clone(),
                    });
                }
                Problem::error("private", format!("`{owner}` does not publish `{name}`"))
                    .remedy(format!("add `\"published\": true` to it in {}", origin.file))
            }
            Some(Name::Broken) => return None,
            _ => Problem::error("unknown-name", format!("`{owner}` has no variable `{name}`"))
                .remedy("name one of its params or published variables")
                .suggest(name, scope.names.keys()),
        };
        self.report(at, place(problem));
        None
    }

    fn link(
        &mut self,
        module: usize,
        name: &str,
        model: &model::Variable,
        at: &Origin,
    ) -> Option<Name<'a>> {
        let ty = self.resolve_type(&model.ty, &at.join("type"))?;
        let without_fix = |problem| Problem { fix: None, ..problem };
        let Name::Variable { index, read_only, origin } =
            self.exported(module, name, without_fix, at)?
        else {
            return None;
        };
        self.refer(ReferenceKind::Variable, at, None, &origin);
        let variable = &self.chart.variables[index];
        if variable.ty != ty {
            let message = format!("`{}` is a `{}` in {}", variable.name, variable.ty, origin.file);
            return self.error(&at.join("type"), "conflict", message, "give both the same type");
        }
        let read_only = read_only
            .or((model.role != Some(model::Role::Param)).then_some("declared here for reading"));
        Some(Name::Variable { index, read_only, origin })
    }

    fn variant_chain(&mut self, unit: &'a Unit) -> Vec<&'a Unit> {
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

    /// Adds the libraries of `unit` and then itself, each once.
    fn gather(&mut self, unit: &'a Unit, units: &mut Vec<&'a Unit>) {
        if units.iter().any(|known| std::ptr::eq(*known, unit)) {
            return;
        }
        self.check_keys(unit);
        self.check_allow(&unit.file.allow, &unit.origin);
        for (index, path) in unit.file.libraries.iter().enumerate() {
            let at = unit.origin.join("use").item(index);
            match self.units.named(&at, path) {
                Some(library) if library.is_library() => self.gather(library, units),
                Some(_) => {
                    let remedy =
                        "give it `\"kind\": \"library\"`, or name it in a state's `machine`";
                    self.error::<()>(&at, "misuse", format!("`{path}` is not a library"), remedy);
                }
                None => self.is_incomplete = true,
            }
        }
        units.push(unit);
    }

    fn check_keys(&mut self, unit: &Unit) {
        let (file, is_library) = (&unit.file, unit.is_library());
        let is_variant = file.base.is_some() && !is_library;
        let misplaced = [
            (
                "root",
                file.root.is_some() && (is_library || is_variant),
                "a library or a variant has no `root`",
            ),
            ("base", file.base.is_some() && is_library, "a library has no `base`"),
            ("think", file.think.is_some() && is_library, "a library has no `think`"),
            (
                "params",
                !file.params.is_empty() && !is_variant,
                "only a variant, which has a `base`, has `params`",
            ),
            (
                "replace",
                !file.replace.is_empty() && !is_variant,
                "only a variant, which has a `base`, has `replace`",
            ),
        ];
        for (key, _, message) in misplaced.into_iter().filter(|key| key.1) {
            self.error::<()>(&unit.origin.join(key), "misuse", message, "remove this key");
        }
        if file.root.is_none() && !is_library && !is_variant {
            self.error::<()>(
                &unit.origin,
                "missing-key",
                "the machine has no `root`",
                "add `\"root\": { \"states\": [] }`",
            );
        }
    }

    fn give_params(&mut self, scope: usize, params: &BTreeMap<String, Json>, at: &Origin) {
        for (name, json) in params {
            let at = at.join(name);
            let (owner, inner) = self.descend(scope, name);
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

    fn check_replacement(&mut self, scope: usize, path: &str, at: &Origin) {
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
}
