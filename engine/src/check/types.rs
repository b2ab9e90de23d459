//! Declares enums, and reads the names and the constants of types.

use super::builder::Builder;
use super::reference::Global;
use crate::{EnumType, Origin, Problem, Text, Type, Value};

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

impl<'a> Builder<'a> {
    pub(super) fn declare_enum(&mut self, name: &'a str, values: &[String], at: &Origin) {
        if values.len() > MOST_ENUM_VALUES {
            let message =
                format!("the enum `{name}` is past the limit of {MOST_ENUM_VALUES} values");
            self.error::<()>(at, "limit", message, "use the type `text` or `int`");
        }
        let values: Vec<Text> =
            values.iter().take(MOST_ENUM_VALUES).map(|value| self.intern(value, at)).collect();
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

    pub(super) fn constant(
        &mut self,
        ty: &Type,
        json: &serde_json::Value,
        at: &Origin,
    ) -> Option<Value> {
        json.as_str().inspect(|text| _ = self.intern(text, at));
        if let (Type::Enum(of), Some(text)) = (ty, json.as_str()) {
            self.refer_to(|| Global::Value(of.name.clone(), text.to_owned()), at, 0..text.len());
        }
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
}
