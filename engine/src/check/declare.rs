//! Gathers what a file and its libraries declare into a scope.

use std::collections::BTreeMap;

use super::ReferenceKind;
use super::builder::Builder;
use super::scope::{Formula, Name, Progress, Signatures};
use super::units::Unit;
use crate::{Origin, Type, model, syntax};

impl<'a> Builder<'a> {
    /// Declares all of `units`, in which later ones override earlier ones. `host` ties some inputs to expressions.
    pub(super) fn declare(
        &mut self,
        scope: usize,
        units: &[&'a Unit],
        host: Option<(&'a model::State, &Origin)>,
    ) {
        self.note_globals(units);
        let mut enums = BTreeMap::new();
        for unit in units {
            enums.extend(
                unit.file
                    .enums
                    .iter()
                    .map(|(name, values)| (name, (values, unit.origin.join("enums").join(name)))),
            );
        }
        for (name, (values, at)) in enums {
            self.declare_enum(name, values, &at);
        }
        let mut variables: BTreeMap<&str, (&model::Variable, Origin)> = BTreeMap::new();
        for unit in units {
            let file = &unit.file;
            let count = file.vars.len()
                + file.events.len()
                + file.conditions.len()
                + file.trees.len()
                + file.peers.len();
            let functions =
                file.game.conditions.len() + file.game.actions.len() + file.game.tasks.len();
            if self
                .spend(
                    &unit.origin,
                    1 + 4 * (count + functions + file.enums.len() + file.modules.len()),
                )
                .is_none()
            {
                return;
            }
            for (name, variable) in &file.vars {
                let at = unit.origin.join("vars").join(name);
                self.check_allow(&variable.allow, &at);
                if let Some((earlier, earlier_at)) = variables.insert(name, (variable, at.clone()))
                {
                    self.refer(ReferenceKind::Variable, &earlier_at, None, &at);
                    if earlier.ty != variable.ty {
                        let message = format!(
                            "`{name}` has the type `{}` in {}",
                            earlier.ty, earlier_at.file
                        );
                        self.error::<()>(
                            &at.join("type"),
                            "conflict",
                            message,
                            "give it that type, or another name",
                        );
                    }
                }
            }
            self.declare_events(unit);
            self.declare_outside(scope, unit);
        }
        for (name, (variable, at)) in variables {
            self.declare_variable(scope, name, variable, at, host);
        }
        units.iter().for_each(|unit| self.declare_conditions(scope, unit));
        for (unit, name) in units
            .iter()
            .flat_map(|unit| unit.file.game.conditions.keys().map(move |name| (unit, name)))
        {
            let has_no_arguments = unit.file.game.conditions[name].args.is_empty();
            if has_no_arguments
                && matches!(
                    self.scopes[scope].names.get(name.as_str()),
                    Some(Name::Variable { .. })
                )
            {
                let message = format!("`{name}` is both a condition of the game and a variable");
                self.error::<()>(
                    &unit.origin.join("game").join("conditions").join(name),
                    "conflict",
                    message,
                    "rename one of them",
                );
            }
        }
    }

    /// Reports a name that expressions cannot spell.
    pub(super) fn spellable(&mut self, name: &str, at: &Origin) -> Option<()> {
        if syntax::is_name(name) {
            return Some(());
        }
        let cause = if syntax::KEYWORDS.contains(&name) {
            "is a reserved word"
        } else {
            "cannot be spelt in an expression"
        };
        self.error(
            at,
            "bad-name",
            format!("`{name}` {cause}"),
            "name it with letters, digits and `_`, and no digit first",
        )
    }

    fn declare_conditions(&mut self, scope: usize, unit: &'a Unit) {
        for (name, text) in &unit.file.conditions {
            let at = unit.origin.join("conditions").join(name);
            self.spellable(name, &at);
            match self.scopes[scope].names.get(name.as_str()).cloned() {
                Some(Name::Formula(earlier)) if earlier.written_at == earlier.declared_at => {
                    self.refer(ReferenceKind::Condition, &earlier.declared_at, None, &at);
                }
                Some(_) => {
                    self.error::<()>(
                        &at,
                        "conflict",
                        format!("`{name}` is also a variable"),
                        "rename one of them",
                    );
                    continue;
                }
                None => {}
            }
            let (ty, progress) = (Type::Bool, Progress::Waiting);
            let formula =
                Formula { text, written_at: at.clone(), declared_at: at, scope, ty, progress };
            self.scopes[scope].names.insert(name, Name::Formula(formula));
        }
    }

    /// Declares what lies outside the file's own states: the game's functions, peers, trees and modules.
    fn declare_outside(&mut self, scope: usize, unit: &'a Unit) {
        let (file, at) = (&unit.file, &unit.origin);
        let [asks, actions, tasks] = [
            ("conditions", &file.game.conditions),
            ("actions", &file.game.actions),
            ("tasks", &file.game.tasks),
        ]
        .map(|(key, functions)| self.signatures(functions, &at.join("game").join(key)));
        let peers: Vec<_> = file
            .peers
            .iter()
            .map(|(name, ty)| (name.as_str(), self.resolve_type(ty, &at.join("peers").join(name))))
            .collect();
        let scope = &mut self.scopes[scope];
        scope.asks.extend(asks);
        scope.actions.extend(actions);
        scope.tasks.extend(tasks);
        scope.peers.extend(peers);
        scope.trees.extend(
            file.trees
                .iter()
                .map(|(name, tree)| (name.as_str(), (tree, at.join("trees").join(name)))),
        );
        let modules = file.modules.iter().enumerate();
        scope
            .expected_modules
            .extend(modules.map(|(index, name)| (name.as_str(), at.join("modules").item(index))));
    }

    fn signatures(
        &mut self,
        functions: &'a BTreeMap<String, model::GameFunction>,
        at: &Origin,
    ) -> Signatures<'a> {
        let mut signatures = Signatures::new();
        for (name, function) in functions {
            let at = at.join(name);
            self.spellable(name, &at);
            if syntax::FUNCTIONS.iter().any(|built_in| built_in.name == name)
                && !at.pointer.starts_with("/game/tasks")
            {
                self.error::<()>(
                    &at,
                    "bad-name",
                    format!("`{name}` is built in"),
                    "give the game's function another name",
                );
            }
            let types = function.args.iter().enumerate().map(|(index, argument)| {
                self.resolve_type(
                    argument.rsplit(':').next().unwrap_or_default().trim(),
                    &at.join("args").item(index),
                )
            });
            signatures.insert(name, types.collect::<Vec<_>>().into_iter().collect());
        }
        signatures
    }
}
