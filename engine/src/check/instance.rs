//! Opens and closes the scope of one use of a machine file, with its libraries.

use std::collections::BTreeMap;

use super::builder::Builder;
use super::scope::{Name, Scope};
use super::structure::Part;
use super::units::Unit;
use crate::Problem;
use crate::chart::StateIndex;

impl<'a> Builder<'a> {
    /// Opens a scope for `unit` at `state`. `host` is the state as written that names it, and how many files are merged there.
    pub(super) fn instantiate(
        &mut self,
        unit: &'a Unit,
        state: StateIndex,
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

    /// Adds the libraries of `unit` and then itself, each once.
    fn gather(&mut self, unit: &'a Unit, units: &mut Vec<&'a Unit>) {
        if units.iter().any(|known| std::ptr::eq(*known, unit)) {
            return;
        }
        self.check_keys(&unit.file, Default::default(), &unit.origin);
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
}
