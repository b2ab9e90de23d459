//! A machine, checked against what the sandbox offers, with handles to the variables that the two share.

use botchart::{
    BotId, Crowd, Machine, Origin, Problem, Role, Sources, Type, Value, Var, Variable, json,
};

use super::calls::bindings;
use super::inputs::{INPUTS, Read};
use super::outputs::{OUTPUTS, Output};
use crate::arena::{Arena, Notice};
use crate::spec::Params;

const SEE_THE_LIST: &str =
    "sandbox.json, among the shipped machines, lists all that the sandbox offers";

pub(crate) struct Wiring {
    pub(crate) machine: Machine,
    pub(super) inputs: Vec<(Var<Value>, Read)>,
    outputs: Vec<(Var<Value>, Output)>,
    takes_own_damage: bool,
}

impl Wiring {
    /// Adds the machine's warnings to `problems`, or its errors.
    pub(crate) fn load(
        file: &str,
        sources: &dyn Sources,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        let bound = Machine::from_sources(file, sources)
            .and_then(|machine| Crowd::new(&machine, &bindings(), 0).map(|_| machine));
        let machine = bound.map_err(|errors| problems.extend(errors)).ok()?;
        let takes_own_damage = machine.actions().iter().any(|action| action.name == "lose_health");
        let mut wiring = Self {
            machine: machine.clone(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            takes_own_damage,
        };
        problems.extend_from_slice(machine.warnings());
        let inputs = machine.variables().iter().filter(|variable| variable.role == Role::Input);
        problems.extend(
            inputs.filter_map(|variable| wiring.wire_input(variable).err()).collect::<Vec<_>>(),
        );
        problems.extend(
            OUTPUTS
                .iter()
                .filter_map(|(name, output)| wiring.wire_output(name, *output).err())
                .collect::<Vec<_>>(),
        );
        problems.extend(wiring.mistyped_fields());
        Some(wiring)
    }

    fn wire_input(&mut self, variable: &Variable) -> Result<(), Problem> {
        let name = &variable.name;
        match INPUTS.iter().find(|input| input.0 == name) {
            Some((_, ty, read)) if *ty == variable.ty => {
                self.inputs.extend(self.machine.var(name).ok().map(|var| (var, *read)))
            }
            Some((_, ty, _)) => return Err(self.mistyped(name, ty, &variable.origin)),
            // It stands for a variable of a module that this bot lacks.
            None if name.contains('.') => {}
            None => {
                let problem = Problem::warning(
                    "unknown-input",
                    format!("the sandbox has no input `{name}`, so it keeps its default"),
                );
                let problem =
                    problem.remedy(SEE_THE_LIST).suggest(name, INPUTS.iter().map(|input| input.0));
                return Err(self.locate(problem, &variable.origin));
            }
        }
        Ok(())
    }

    /// An output of that name, or else a param: the machine's own, or else a module's.
    fn wire_output(&mut self, name: &str, output: Output) -> Result<(), Problem> {
        let named = self
            .machine
            .variables()
            .iter()
            .filter(|variable| variable.name.rsplit('.').next() == Some(name));
        let candidates =
            named.filter(|variable| matches!(variable.role, Role::Output | Role::Param));
        let Some(variable) = candidates.min_by_key(|variable| variable.name.len()) else {
            return Ok(());
        };
        let ty = type_of(output.sample());
        let is_whole_number = (&ty, &variable.ty) == (&Type::Float, &Type::Int);
        if ty != type_of(variable.default) && !is_whole_number {
            return Err(self.mistyped(name, &ty, &variable.origin));
        }
        self.outputs.extend(self.machine.var(&variable.name).ok().map(|var| (var, output)));
        Ok(())
    }

    fn mistyped_fields(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (name, fields) in Notice::samples().map(Notice::parts) {
            let Some(event) = self.machine.events().iter().find(|event| event.name == name) else {
                continue;
            };
            for (field, value) in fields {
                if event
                    .fields
                    .iter()
                    .any(|(declared, ty)| declared == field && *ty != type_of(value))
                {
                    problems.push(self.mistyped(
                        &format!("{name}.{field}"),
                        &type_of(value),
                        &event.origin,
                    ));
                }
            }
        }
        problems
    }

    fn mistyped(&self, name: &str, ty: &Type, origin: &Origin) -> Problem {
        let problem =
            Problem::error("type", format!("in the sandbox `{name}` has the type `{ty}`"));
        self.locate(problem.remedy("give it that type, or another name"), origin)
    }

    pub(super) fn locate(&self, problem: Problem, origin: &Origin) -> Problem {
        let mut problems = [problem.at(origin.pointer.clone())];
        let file = self.machine.files().find(|(name, _)| **name == *origin.file);
        if let Some(document) = file.and_then(|(name, text)| json::Document::parse(name, text).ok())
        {
            document.locate(&mut problems);
        }
        let [problem] = problems;
        problem
    }

    /// A param, and the value for it that a file gives.
    pub(crate) fn param(
        &self,
        name: &str,
        json: &serde_json::Value,
    ) -> Result<(Var<Value>, Value), Problem> {
        let params =
            || self.machine.variables().iter().filter(|variable| variable.role == Role::Param);
        let unknown = || {
            let problem = Problem::error(
                "unknown-name",
                format!("the machine `{}` has no param `{name}`", self.machine.name()),
            );
            problem
                .remedy("name one of its variables whose role is `param`")
                .suggest(name, params().map(|param| &param.name))
        };
        let param = params().find(|param| param.name == name).ok_or_else(unknown)?;
        let mistyped = |cause| {
            Problem::error("type", format!("`{name}`: {cause}"))
                .remedy(format!("write a value such as {}", param.default.to_json()))
        };
        Ok((
            self.machine.var(name).map_err(|_| unknown())?,
            Value::from_json(&param.ty, json).map_err(mistyped)?,
        ))
    }

    /// What takes a bot from one set of params to another. One that is given no more takes its default.
    pub(super) fn changed_params(&self, was: &Params, is: &Params) -> Vec<(Var<Value>, Value)> {
        let variables = self.machine.variables().iter();
        let changed =
            variables.filter(|variable| was.get(&variable.name) != is.get(&variable.name));
        let value = |variable: &Variable| {
            is.get(&variable.name).cloned().unwrap_or_else(|| variable.default.to_json())
        };
        changed.filter_map(|variable| self.param(&variable.name, &value(variable)).ok()).collect()
    }

    pub(super) fn read_outputs(
        &self,
        crowd: &Crowd<Arena>,
        bot: BotId,
        arena: &mut Arena,
        index: usize,
    ) {
        arena.characters[index].settings.takes_own_damage = self.takes_own_damage;
        for (var, output) in &self.outputs {
            if let Ok(value) = crowd.get(bot, *var) {
                output.apply(arena, index, value);
            }
        }
    }
}

/// An enum's value counts as text.
fn type_of(value: Value) -> Type {
    match value {
        Value::Bool(_) => Type::Bool,
        Value::Int(_) => Type::Int,
        Value::Float(_) => Type::Float,
        Value::Vec3(_) => Type::Vec3,
        Value::Entity(_) => Type::Entity,
        _ => Type::Text,
    }
}
