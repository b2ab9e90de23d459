//! Random damage to files.

use serde_json::{Value as Json, json};

use super::Dice;

/// Removes, replaces or garbles one value somewhere inside `json`.
pub fn damage(json: &mut Json, dice: &mut Dice) {
    let mut pointers = Vec::new();
    list(json, "", &mut pointers);
    let Some(pointer) = dice.any(&pointers) else { return };
    let other = json.pointer(&dice.pick(&pointers)).cloned().unwrap_or_default();
    let odd = dice.pick(&[
        json!(null),
        json!(true),
        json!(-1),
        json!(1e300),
        json!(u64::MAX),
        json!(""),
        json!("/"),
        json!([]),
        json!({}),
    ]);
    let Some(value) = json.pointer_mut(pointer) else { return };
    match (dice.below(4), value) {
        (0, value) => *value = odd,
        (1 | 2, Json::String(text)) => *text = garble(text, dice),
        (1 | 2, Json::Number(number)) => {
            *number = (number.as_u64().unwrap_or(0) ^ (1 << dice.below(33))).into()
        }
        (1 | 2, Json::Array(items)) if !items.is_empty() => {
            drop(items.remove(dice.below(items.len())))
        }
        (1 | 2, Json::Object(members)) => {
            drop(dice.any(members.keys().cloned()).map(|key| members.shift_remove(&key)))
        }
        (_, value) => *value = other,
    }
}

/// The text with a piece cut out, repeated or replaced.
pub fn garble(text: &str, dice: &mut Dice) -> String {
    let characters: Vec<char> = text.chars().collect();
    let piece = |dice: &mut Dice| {
        let (start, longest) = (dice.below(characters.len() + 1), dice.pick(&[1, 2, 6, 40]));
        start..characters.len().min(start + dice.below(longest + 1))
    };
    let (cut, copied) = (piece(dice), piece(dice));
    let odd = dice.pick(&[
        "", "", "(", ")", "'", "\"", "\\", ".", "*", "/", " ", "é", "😀", "-", "1e99", "<", "&",
        "\0", "#", "!",
    ]);
    let filling: String =
        if dice.chance(30) { characters[copied].iter().collect() } else { odd.into() };
    characters[..cut.start]
        .iter()
        .copied()
        .chain(filling.chars())
        .chain(characters[cut.end..].iter().copied())
        .collect()
}

fn list(json: &Json, pointer: &str, pointers: &mut Vec<String>) {
    let members = json.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value));
    let items = json
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(index, value)| (index.to_string(), value));
    for (key, value) in members.chain(items) {
        let inner = botchart::json::pointer(pointer, key);
        list(value, &inner, pointers);
        pointers.push(inner);
    }
}
