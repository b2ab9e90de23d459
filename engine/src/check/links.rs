//! Links a file to the variables of other modules and of its sub-machines.

use super::ReferenceKind;
use super::builder::Builder;
use super::scope::Name;
use crate::{Origin, Problem, Role, model};

impl<'a> Builder<'a> {
    /// Links each declaration of the form `MODULE.NAME` to that module's variable, if the bot has the module.
    pub(super) fn link_modules(&mut self) {
        for scope in 0..self.scopes.len() {
            for (name, model, at) in std::mem::take(&mut self.scopes[scope].foreign) {
                let found = self
                    .enclosing(scope)
                    .map(|outer| (outer, self.descend(outer, name)))
                    .find(|(_, found)| found.1 != name);
                let linked = match found {
                    Some((outer, (module, inner))) => {
                        self.refer_to_hosts(outer, module, &at);
                        self.link(module, inner, model, &at)
                    }
                    None => {
                        self.warn_of_near_module(scope, name, &at);
                        self.own_variable(scope, name, model, &at)
                    }
                };
                self.scopes[scope].names.insert(name, linked.unwrap_or(Name::Broken));
            }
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
}
