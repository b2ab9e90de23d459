//! Declares variables: private to one use of a file, or shared by the whole bot.

use super::ReferenceKind;
use super::builder::Builder;
use super::scope::{Formula, Name, Progress};
use crate::chart::{Fact, Shape};
use crate::{Origin, Role, Type, Value, Variable, model};

impl<'a> Builder<'a> {
    pub(super) fn declare_variable(
        &mut self,
        scope: usize,
        name: &'a str,
        model: &'a model::Variable,
        at: Origin,
        host: Option<(&'a model::State, &Origin)>,
    ) {
        let is_spellable = name.split('.').all(|part| self.spellable(part, &at).is_some());
        let tied = host
            .and_then(|(state, at)| Some((state.inputs.get(name)?, at.join("inputs").join(name))));
        let declared = match tied {
            _ if !is_spellable => None,
            Some((formula, written_at)) if model.role == Some(model::Role::Input) => {
                self.refer(ReferenceKind::Variable, &written_at, None, &at);
                let host = self.scopes[scope].parent.unwrap_or(0);
                self.resolve_type(&model.ty, &at.join("type")).map(|ty| {
                    let progress = Progress::Waiting;
                    Name::Formula(Formula {
                        text: &formula.0,
                        written_at,
                        declared_at: at,
                        scope: host,
                        ty,
                        progress,
                    })
                })
            }
            _ if name.contains('.') => return self.scopes[scope].foreign.push((name, model, at)),
            _ => self.own_variable(scope, name, model, &at),
        };
        self.scopes[scope].names.insert(name, declared.unwrap_or(Name::Broken));
    }

    /// Declares a variable in its own right: the bot's if it is an input or an output, and else private to `scope`.
    pub(super) fn own_variable(
        &mut self,
        scope: usize,
        name: &'a str,
        model: &model::Variable,
        at: &Origin,
    ) -> Option<Name<'a>> {
        let ty = self.resolve_type(&model.ty, &at.join("type"))?;
        let default =
            model.default.as_ref().and_then(|json| self.constant(&ty, json, &at.join("default")));
        let role = match model.role {
            Some(model::Role::Input) => Role::Input,
            Some(model::Role::Output) => Role::Output,
            Some(model::Role::Param) => Role::Param,
            None => Role::Own,
        };
        self.check_keys(model, Default::default(), at);
        if model.min.zip(model.max).is_some_and(|(min, max)| min > max) {
            self.error::<()>(&at.join("min"), "range", "`min` is above `max`", "swap them");
        }
        let is_foreign = name.contains('.');
        let is_shared = scope == 0 || is_foreign || matches!(role, Role::Input | Role::Output);
        let index = match self.shared.get(name).filter(|_| is_shared) {
            Some(&index) => self.share(index, &ty, role, at)?,
            None => {
                let default = default.unwrap_or(ty.default_value());
                let index = self.add_variable(
                    if is_shared { 0 } else { scope },
                    name,
                    ty,
                    role,
                    default,
                    at,
                );
                let variable = &mut self.chart.variables[index];
                (variable.min, variable.max, variable.unit) =
                    (model.min, model.max, model.unit.clone());
                self.shared.extend(is_shared.then_some((name, index)));
                index
            }
        };
        self.chart.variables[index].published |= model.published;
        self.chart.variables[index].is_group |= model.group;
        let read_only = match role {
            Role::Input => Some("an input, which only the game writes"),
            Role::Param if !is_foreign => Some("a param, which its own machine cannot write"),
            _ => None,
        };
        Some(Name::Variable { index, read_only, origin: at.clone().into() })
    }

    /// Adds a variable to the chart, under the name that it has for the whole bot.
    pub(super) fn add_variable(
        &mut self,
        scope: usize,
        name: &str,
        ty: Type,
        role: Role,
        default: Value,
        at: &Origin,
    ) -> usize {
        let scope = &self.scopes[scope];
        let (owner, full_name) = (scope.root, format!("{}{name}", scope.prefix));
        let depth = scope.layer;
        let overridden = (role == Role::Param)
            .then(|| self.cell(owner, Fact::Overridden(depth, name.into()), Shape::Bool));
        let place = self.cell(owner, Fact::Variable(depth, name.into()), Shape::of(&ty));
        self.chart.cells[place.cell.index()].initial = default.into();
        let key = self.intern(&full_name, at);
        self.chart.variables.push(Variable {
            key,
            name: full_name,
            ty,
            role,
            default,
            min: None,
            max: None,
            unit: None,
            published: false,
            origin: at.clone(),
            is_group: false,
            place,
            overridden,
        });
        self.chart.variables.len() - 1
    }

    fn share(&mut self, index: usize, ty: &Type, role: Role, at: &Origin) -> Option<usize> {
        let first = self.chart.variables[index].clone();
        self.refer(ReferenceKind::Variable, at, None, &first.origin);
        let is_hosts =
            matches!(self.scopes[0].names.get(first.name.as_str()), Some(Name::Variable { .. }));
        if first.ty != *ty {
            let message = format!(
                "`{}` is shared by the whole bot, and is a `{}` in {}",
                first.name, first.ty, first.origin.file
            );
            return self.error(at, "conflict", message, "give both the same type, or rename one");
        } else if role == Role::Output
            && is_hosts
            && matches!(first.role, Role::Input | Role::Param)
        {
            let message = format!(
                "`{}` is an output here, but may not be written in {}",
                first.name, first.origin.file
            );
            return self.error(at, "conflict", message, "give both the same role, or rename one");
        } else if role == Role::Output && first.role == Role::Input {
            self.chart.variables[index].role = Role::Output;
        }
        Some(index)
    }
}
