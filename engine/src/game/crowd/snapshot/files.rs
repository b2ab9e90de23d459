//! A machine's files as a snapshot holds them: the logic, and nothing of who wrote it or where.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json};

use crate::Origin;
use crate::document::json::Document;
use crate::document::model::{Record, Shape};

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
    for document in &mut documents {
        Shape::Record(Record::File).for_each_record(document, &mut strip);
    }
    documents.iter().map(Json::to_string).collect()
}

/// Takes out what no bot's behaviour depends on.
fn strip(record: Record, members: &mut Map<String, Json>) {
    members.retain(|name, _| !record.key(name).is_some_and(|key| key.is_inert));
    for (name, value) in members {
        record.key(name).into_iter().for_each(|key| key.shape.for_each_record(value, &mut strip));
    }
}
