//! Values as scripts write them: as files do, and with words for the floats that JSON lacks.

use serde_json::Value as Json;

use crate::compile::chart::Shape;
use crate::document::syntax::{TokenKind, tokens};
use crate::{Entity, Type, Value};

const ENDLESS: [(&str, f32); 3] =
    [("inf", f32::INFINITY), ("-inf", f32::NEG_INFINITY), ("NaN", f32::NAN)];

/// The error says what was expected.
pub(super) fn read_value(ty: &Type, json: &Json) -> Result<Value, String> {
    let float = |json: &Json| match ENDLESS.iter().find(|word| json == word.0) {
        Some(word) => Some(word.1),
        None => json.as_f64().map(|number| number as f32).filter(|number| number.is_finite()),
    };
    let value = match (ty, json.as_array().map(Vec::as_slice)) {
        (Type::Float, _) => float(json).map(Value::Float),
        (Type::Vec3, Some([x, y, z])) => {
            (|| Some(Value::Vec3([float(x)?, float(y)?, float(z)?])))()
        }
        _ => None,
    };
    value.map_or_else(|| Value::from_json(ty, json), Ok)
}

pub(crate) fn write_value(value: Value) -> Json {
    match value {
        Value::Float(number) if !number.is_finite() => number.to_string().into(),
        Value::Vec3(parts) => parts.map(|part| write_value(part.into())).into_iter().collect(),
        _ => value.to_json(),
    }
}

/// Reads a value of that shape as it prints, such as `#3` or `vec3(1, 0, 2)`.
pub(super) fn read_printed(shape: Shape, text: &str) -> Option<Value> {
    let text = text.trim();
    Some(match shape {
        Shape::Bool => Value::Bool(text.parse().ok()?),
        Shape::Int => Value::Int(text.parse().ok()?),
        Shape::Float => Value::Float(text.parse().ok()?),
        Shape::Vec3 => {
            let parts = text.strip_prefix("vec3(")?.strip_suffix(')')?.split(',');
            let parts: Option<Vec<f32>> = parts.map(|part| part.trim().parse().ok()).collect();
            Value::Vec3(parts?.try_into().ok()?)
        }
        Shape::Entity if text == "none" => Entity::NONE.into(),
        Shape::Entity => Entity::new(text.trim_start_matches('#').parse().ok()?).into(),
        Shape::Text | Shape::Wide => match &tokens(text)[..] {
            [only] if only.kind == TokenKind::Text => {
                let plain = text.get(1..text.len() - 1)?.to_owned();
                serde_json::from_str(text).unwrap_or(plain).as_str().into()
            }
            _ => return None,
        },
    })
}
