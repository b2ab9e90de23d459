//! Gathers what a file and its libraries declare into a scope.

use std::collections::BTreeMap;

use super::ReferenceKind;
use super::builder::Builder;
use super::units::Unit;
use crate::chart::{ExprId, Shape};
use crate::{
    EnumType, EventType, Origin, Problem, Role, StateId, Text, Type, Value, Variable, limits,
    model, syntax,
};

const BASIC_TYPES: [Type; 6] =
    [Type::Bool, Type::Int, Type::Float, Type::Vec3, Type::Entity, Type::Text];

const MOST_ENUM_VALUES: usize = 10_000;

/// What other languages call them.
const OTHER_TYPE_NAMES: [(&str, &str); 6] = [
    ("bool", "boolean flag"),
    ("int", "integer i32 int32 u32 uint long"),
    ("float", "number double real f32 f64"),
    ("vec3", "vector vector3 position point"),
    ("entity", "actor object gameobject"),
    ("text", "string str"),
];

/// The names that one use of a machine file can see.
pub(super) struct Scope<'a> {
    pub parent: Option<usize>,
    pub root: StateId,
    /// What stands before the names of its private variables.
    pub prefix: String,
    /// What sets its cells apart from those of other files that are merged into the same state.
    pub layer: usize,
    /// The base, and then each variant on the way to the file that was named.
    pub chain: Vec<&'a Unit>,
    pub names: BTreeMap<&'a str, Name<'a>>,
    /// Declarations of other modules' variables, which are linked once all modules are known.
    pub foreign: Vec<(&'a str, &'a model::Variable, Origin)>,
    pub asks: Signatures<'a>,
    pub actions: Signatures<'a>,
    pub tasks: Signatures<'a>,
    pub peers: BTreeMap<&'a str, Option<Type>>,
    pub trees: BTreeMap<&'a str, (&'a model::Step, Origin)>,
    pub expected_modules: Vec<(&'a str, Origin)>,
    pub modules: BTreeMap<&'a str, StateId>,
    /// The scopes of its sub-machines, by their states' names.
    pub children: BTreeMap<&'a str, usize>,
    /// How many states each of the variants' `replace` paths has matched.
    pub replaced: BTreeMap<Origin, usize>,
}

/// The types of the arguments of the game's functions; `None` where they have an error.
pub(super) type Signatures<'a> = BTreeMap<&'a str, Option<Vec<Type>>>;

#[derive(Clone)]
pub(super) enum Name<'a> {
    /// A variable of the chart, and why this scope may not write it.
    Variable { index: usize, read_only: Option<&'static str>, origin: Origin },
    /// A named condition, or an input that the host ties to an expression.
    Formula(Formula<'a>),
    /// Its declaration has an error, so its uses need none.
    Broken,
}

#[derive(Clone)]
pub(super) struct Formula<'a> {
    pub text: &'a str,
    pub written_at: Origin,
    pub declared_at: Origin,
    /// The scope whose names it uses.
    pub scope: usize,
    pub ty: Type,
    pub progress: Progress,
}

#[derive(Clone, Copy)]
pub(super) enum Progress {
    Waiting,
    Typing,
    Done(Option<ExprId>),
}

impl<'a> Builder<'a> {
    /// Declares all of `units`, in which later ones override earlier ones. `host` ties some inputs to expressions.
    pub(super) fn declare(
        &mut self,
        scope: usize,
        units: &[&'a Unit],
        host: Option<(&'a model::State, &Origin)>,
    ) {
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

    /// Moves the events into the chart, once every file has added its own.
    pub(super) fn settle_events(&mut self) {
        for (name, (fields, origin)) in std::mem::take(&mut self.events) {
            let words: usize = fields.values().map(|ty| Shape::of(ty).words()).sum();
            if words > limits::EVENT_WORDS {
                let message = format!(
                    "the fields of `{name}` take {words} words; the limit is {}",
                    limits::EVENT_WORDS
                );
                self.error::<()>(&origin, "limit", message, "split it into two events");
            }
            let fields = fields.into_iter().map(|(name, ty)| (name.to_owned(), ty)).collect();
            self.chart.events.push(EventType {
                name: name.to_owned(),
                fields,
                origin,
                key: Text::new(name),
            });
        }
        self.chart.declared_events = self.chart.events.len();
    }

    pub(super) fn resolve_type(&mut self, name: &str, at: &Origin) -> Option<Type> {
        let known = || BASIC_TYPES.iter().chain(self.enums.values());
        let found = BASIC_TYPES
            .iter()
            .find(|ty| ty.to_string() == name)
            .or_else(|| self.enums.get(name))
            .cloned();
        if found.is_none() && !self.is_incomplete {
            let problem = Problem::error("unknown-type", format!("there is no type `{name}`"))
                .remedy("use bool, int, float, vec3, entity, text or an enum from `enums`");
            let problem = match OTHER_TYPE_NAMES
                .iter()
                .find(|(_, theirs)| theirs.split(' ').any(|word| word.eq_ignore_ascii_case(name)))
            {
                Some((ours, _)) => problem.offer(ours),
                None => problem.suggest(name, known().map(Type::to_string)),
            };
            self.report(at, problem);
        }
        found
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
        let cell_name = if scope.parent.is_some() {
            format!("{}:{name}", scope.layer)
        } else {
            name.to_owned()
        };
        let overridden = (role == Role::Param)
            .then(|| self.hidden(owner, &format!("own {cell_name}"), Shape::Bool));
        let place = self.add_cell(owner, cell_name, Shape::of(&ty), default.into());
        self.chart.variables.push(Variable {
            key: Text::new(&full_name),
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
        if model.group && Shape::of(&ty) != Shape::Text {
            self.error::<()>(
                &at.join("group"),
                "misuse",
                "a group is named by text or an enum",
                "change the type",
            );
        }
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
        Some(Name::Variable { index, read_only, origin: at.clone() })
    }

    pub(super) fn constant(
        &mut self,
        ty: &Type,
        json: &serde_json::Value,
        at: &Origin,
    ) -> Option<Value> {
        let cause = match Value::from_json(ty, json) {
            Ok(value) => return Some(value),
            Err(cause) => cause,
        };
        let problem = Problem::error("type", cause)
            .remedy(format!("write a value such as {}", ty.default_value().to_json()));
        self.report(
            at,
            match (ty, json.as_str()) {
                (Type::Enum(of), Some(text)) => {
                    problem.suggest(text, of.values.iter().map(|value| value.as_str()))
                }
                _ => problem,
            },
        );
        None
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

    fn declare_variable(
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

    fn declare_enum(&mut self, name: &'a str, values: &[String], at: &Origin) {
        if values.len() > MOST_ENUM_VALUES {
            let message =
                format!("the enum `{name}` is past the limit of {MOST_ENUM_VALUES} values");
            self.error::<()>(at, "limit", message, "use the type `text` or `int`");
        }
        let values: Vec<Text> =
            values.iter().take(MOST_ENUM_VALUES).map(|value| Text::new(value)).collect();
        self.spend(at, values.len() / 8);
        if values.is_empty()
            || values.iter().collect::<std::collections::HashSet<_>>().len() < values.len()
        {
            self.error::<()>(
                at,
                "misuse",
                format!("the enum `{name}` is empty or repeats a value"),
                "list each value once",
            );
        }
        if BASIC_TYPES.iter().any(|ty| ty.to_string() == name) {
            self.error::<()>(
                at,
                "bad-name",
                format!("`{name}` is a built-in type"),
                "give the enum another name",
            );
        }
        let ty = Type::Enum(EnumType { name: name.to_owned(), values }.into());
        if *self.enums.entry(name).or_insert_with(|| ty.clone()) != ty {
            let message = format!("another file of this bot gives the enum `{name}` other values");
            self.error::<()>(
                at,
                "conflict",
                message,
                "declare it once, in a library that both use",
            );
        }
    }

    fn declare_events(&mut self, unit: &'a Unit) {
        for (name, fields) in &unit.file.events {
            let at = unit.origin.join("events").join(name);
            let first =
                self.events.entry(name).or_insert_with(|| (BTreeMap::new(), at.clone())).1.clone();
            if first != at {
                self.refer(ReferenceKind::Event, &at, None, &first);
            }
            for (field, ty) in fields {
                let at = at.join(field);
                if !syntax::KEYWORDS.contains(&field.as_str()) {
                    self.spellable(field, &at);
                }
                let Some(ty) = self.resolve_type(ty, &at) else { continue };
                let known = self
                    .events
                    .entry(name)
                    .or_default()
                    .0
                    .entry(field)
                    .or_insert_with(|| ty.clone());
                if *known != ty {
                    let message =
                        format!("another file of this bot makes the field `{field}` a `{known}`");
                    self.error::<()>(&at, "conflict", message, "give both the same type");
                }
            }
        }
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
            .extend(modules.map(|(index, name)| (name.as_str(), at.join("modules").join(index))));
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
                    &at.join("args").join(index),
                )
            });
            signatures.insert(name, types.collect::<Vec<_>>().into_iter().collect());
        }
        signatures
    }
}
