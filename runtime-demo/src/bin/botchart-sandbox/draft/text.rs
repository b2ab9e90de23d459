//! Writes a changed document into its old text, so that all that did not change stays as it was typed.

use std::collections::BTreeMap;

use botchart::json::format_line;
use serde_json::Value;
use serde_json::value::RawValue;

/// The text of `new`, made from `old`, which is sound JSON.
pub(super) fn rewrite(old: &str, new: &Value) -> String {
    let body = old.trim();
    let start = offset(old, body);
    let mut out = old[..start].to_owned();
    write(&mut out, body, new);
    out + &old[start + body.len()..]
}

/// An item of a list or a member of an object, as it was typed.
struct Entry<'a> {
    /// From the end of the entry before, or from the bracket.
    gap: &'a str,
    key: Option<String>,
    /// The key and its colon.
    label: &'a str,
    value: &'a str,
}

fn write(out: &mut String, old: &str, new: &Value) {
    if holds(old, new) {
        return out.push_str(old);
    }
    let (entries, end) = split(old);
    let (members, origins): (Vec<_>, _) = match new {
        Value::Array(items) if old.starts_with('[') => {
            (items.iter().map(|item| (None, item)).collect(), match_items(&entries, items))
        }
        Value::Object(members) if old.starts_with('{') => (
            members.iter().map(|(key, value)| (Some(key), value)).collect(),
            match_members(&entries, members),
        ),
        _ => Default::default(),
    };
    let Some((first, last)) = entries.first().zip(entries.last()).filter(|_| !members.is_empty())
    else {
        return write_new(out, new);
    };
    let usual_gap = match entries.len() {
        1 => format!(",{}", if first.gap.is_empty() { " " } else { first.gap }),
        _ => last.gap.to_owned(),
    };
    out.push_str(&old[..1]);
    for (index, ((key, value), origin)) in members.into_iter().zip(origins).enumerate() {
        out.push_str(match origin {
            _ if index == 0 => first.gap,
            Some(origin @ 1..) => entries[origin].gap,
            _ => &usual_gap,
        });
        let entry = origin.map(|origin| &entries[origin]);
        match (entry.filter(|entry| entry.key.as_ref() == key), key) {
            (Some(entry), _) => out.push_str(entry.label),
            (None, key) => out.extend(key.map(|key| label(key))),
        }
        match entry {
            Some(entry) => write(out, entry.value, value),
            None => write_new(out, value),
        }
    }
    out.push_str(end);
}

/// On one line, but for a list of things or a table of them at the top, which gets a line for each.
fn write_new(out: &mut String, value: &Value) {
    let line = out.rsplit('\n').next().unwrap_or_default();
    let indent = line[..line.len() - line.trim_start().len()].to_owned();
    let is_thing = |value: &Value| value.is_object() || value[0].is_array();
    let (brackets, rows): (_, Vec<_>) = match value {
        Value::Array(items) if value[0].is_object() => {
            (['[', ']'], items.iter().map(format_line).collect())
        }
        Value::Object(members) if members.values().next().is_some_and(is_thing) => {
            let row = |(key, value): (&String, _)| label(key) + &format_line(value);
            (['{', '}'], members.iter().map(row).collect())
        }
        _ => return out.push_str(&format_line(value)),
    };
    let ([open, close], rows) = (brackets, rows.join(&format!(",\n{indent}  ")));
    out.push_str(&format!("{open}\n{indent}  {rows}\n{indent}{close}"));
}

fn label(key: &str) -> String {
    format!("{}: ", Value::from(key))
}

fn holds(text: &str, value: &Value) -> bool {
    serde_json::from_str::<Value>(text).is_ok_and(|read| read == *value)
}

/// Where a slice of `whole` starts.
fn offset(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// The entries of a list or an object, and what follows the last. Any other value has none.
fn split(text: &str) -> (Vec<Entry<'_>>, &str) {
    let mut values: Vec<(Option<String>, &RawValue)> = if text.starts_with('[') {
        let items: Vec<_> = serde_json::from_str(text).unwrap_or_default();
        items.into_iter().map(|item| (None, item)).collect()
    } else {
        let members: BTreeMap<_, _> = serde_json::from_str(text).unwrap_or_default();
        members.into_iter().map(|(key, value)| (Some(key), value)).collect()
    };
    values.sort_by_key(|(_, value)| offset(text, value.get()));
    let (mut entries, mut end) = (Vec::new(), usize::from(!values.is_empty()));
    for (key, value) in values {
        let (value, start) = (value.get(), offset(text, value.get()));
        let before = &text[end..start];
        let (gap, label) = before.split_at(before.find('"').unwrap_or(before.len()));
        entries.push(Entry { gap, key, label, value });
        end = start + value.len();
    }
    (entries, &text[end..])
}

/// For each item, the entry that it comes from. An edit changes one run of items.
fn match_items(entries: &[Entry], items: &[Value]) -> Vec<Option<usize>> {
    let is_same = |(entry, item): &(&Entry, &Value)| holds(entry.value, item);
    let head = entries.iter().zip(items).take_while(is_same).count();
    let from_end = entries[head..].iter().rev().zip(items[head..].iter().rev());
    let tail = from_end.take_while(is_same).count();
    let origin = |index| match items.len() - index {
        left if left <= tail => Some(entries.len() - left),
        _ => (index < entries.len() - tail).then_some(index),
    };
    (0..items.len()).map(origin).collect()
}

/// The same for members. A new key in the place of one that is gone counts as a rename.
fn match_members(
    entries: &[Entry],
    members: &serde_json::Map<String, Value>,
) -> Vec<Option<usize>> {
    let places: BTreeMap<_, _> = entries.iter().map(|it| it.key.as_ref()).zip(0..).collect();
    let is_gone = |entry: &Entry| entry.key.as_ref().is_some_and(|key| !members.contains_key(key));
    let origin = |(index, key)| {
        let renamed = entries.get(index).is_some_and(is_gone).then_some(index);
        places.get(&Some(key)).copied().or(renamed)
    };
    members.keys().enumerate().map(origin).collect()
}

#[cfg(test)]
mod tests {
    use botchart_sandbox::{Folders, Source, shipped_scenarios};
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus as Dice;
    use serde_json::json;

    use super::*;

    const TYPED: &str = "\n{\t\"n\\u0061me\" :1.50,\n  \"list\": [\n    {\"a\": 1e1},\n\n    {\"b\":2}\n  ],\n  \"é\": [ 1,2 ]\n}\n\n";

    #[test]
    fn only_what_changed_is_written_anew() {
        let cases: [(fn(&mut Value), _, _); 6] = [
            (|it| it["list"][1]["b"] = json!(3), ":2}", ":3}"),
            (|it| it["é"][0] = json!("x\""), "[ 1,", r#"[ "x\"","#),
            (|it| it["list"][0]["c"] = json!([1]), "1e1}", r#"1e1, "c": [1]}"#),
            (|it| drop(it["list"].as_array_mut().unwrap().remove(0)), "{\"a\": 1e1},\n\n    ", ""),
            (|it| it["é"].as_array_mut().unwrap().insert(1, json!(7)), "1,2", "1,7,2"),
            (
                |it| it["new"] = json!([{ "a": 1 }]),
                "2 ]",
                "2 ],\n  \"new\": [\n    { \"a\": 1 }\n  ]",
            ),
        ];
        for (edit, old, new) in cases {
            let mut value = serde_json::from_str(TYPED).unwrap();
            edit(&mut value);
            assert_eq!(rewrite(TYPED, &value), TYPED.replacen(old, new, 1));
        }
    }

    fn mutate(value: &mut Value, dice: &mut Dice) {
        let fresh = [json!("é\"[,"), json!([]), json!({}), json!([{ "a": [[1]] }]), json!(-0.25)];
        let (fresh, choice) = (fresh[dice.random_range(0..5)].clone(), dice.random_range(0..12));
        let mut pick = |length: usize| dice.random_range(0..length);
        match value {
            Value::Array(items) if choice == 0 => items.insert(pick(items.len() + 1), fresh),
            Value::Array(items) if choice < 11 && !items.is_empty() => match pick(items.len()) {
                index if choice == 1 => drop(items.remove(index)),
                index => mutate(&mut items[index], dice),
            },
            Value::Object(members) if choice == 0 || members.is_empty() => {
                members.insert(format!("\"{}", pick(9)), fresh);
            }
            Value::Object(members) => {
                let key = members.keys().nth(pick(members.len())).unwrap().clone();
                match choice {
                    1 => drop(members.shift_remove(&key)),
                    _ => mutate(&mut members[&key], dice),
                }
            }
            _ => *value = fresh,
        }
    }

    #[test]
    fn random_edits_read_back_as_they_were_made() {
        let mut dice = Dice::seed_from_u64(1);
        let shipped = shipped_scenarios().map(|name| {
            String::from_utf8(Folders::new(name, None).unwrap().scenario().1.unwrap()).unwrap()
        });
        for mut text in shipped.chain([TYPED.to_owned()]) {
            let mut value = serde_json::from_str(&text).unwrap();
            assert_eq!(rewrite(&text, &value), text);
            for _ in 0..200 {
                (0..dice.random_range(1..4)).for_each(|_| mutate(&mut value, &mut dice));
                text = rewrite(&text, &value);
                assert!(holds(&text, &value), "{text}");
            }
        }
    }
}
