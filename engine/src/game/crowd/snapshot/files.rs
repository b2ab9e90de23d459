//! A machine's files as a snapshot holds them: the logic, and nothing of who wrote it or where.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::Origin;
use crate::document::json::Document;

/// The name of the file with this index.
pub(super) fn name(index: usize) -> String {
    format!("{index}.json")
}

/// The texts of `files`, which name each other by their indices. `uses` has each place that names one.
pub(crate) fn bare_files(files: &[(String, String)], uses: &[(Origin, String)]) -> Vec<String> {
    let indices: BTreeMap<&str, usize> =
        files.iter().enumerate().map(|(index, it)| (&*it.0, index)).collect();
    let read = |(name, text): &(String, String)| {
        Document::parse(name, text).map_or(Json::Null, Document::into_value)
    };
    let mut documents: Vec<Json> = files.iter().map(read).collect();
    for (place, used) in uses {
        if let (Some(&user), Some(&used)) = (indices.get(&*place.file), indices.get(&**used))
            && let Some(path) = documents[user].pointer_mut(&place.pointer)
        {
            *path = name(used).into();
        }
    }
    documents.iter_mut().for_each(|document| strip(document, 0));
    documents.iter().map(Json::to_string).collect()
}

/// For that many `levels`, the keys are the designer's names and not the format's.
fn strip(json: &mut Json, levels: usize) {
    json.as_array_mut().into_iter().flatten().for_each(|item| strip(item, 0));
    let Some(members) = json.as_object_mut() else { return };
    members.retain(|key, _| {
        levels > 0 || !matches!(key.as_str(), "note" | "layout" | "$schema" | "allow")
    });
    for (key, value) in members {
        let levels = match key.as_str() {
            _ if levels > 0 => levels - 1,
            "events" => 2,
            "enums" | "vars" | "conditions" | "actions" | "tasks" | "peers" | "trees"
            | "params" | "inputs" | "meters" | "replace" => 1,
            _ => 0,
        };
        strip(value, levels);
    }
}
