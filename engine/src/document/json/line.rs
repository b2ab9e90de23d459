//! JSON on one line.

use serde_json::Value;

/// Writes a value on one line, without a line break.
pub fn format_line(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(format_line).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) if !members.is_empty() => {
            let member = |(key, value): (&String, _)| {
                format!("{}: {}", Value::from(key.as_str()), format_line(value))
            };
            format!("{{ {} }}", members.iter().map(member).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
