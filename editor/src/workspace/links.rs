//! The names by which a document refers to other files. They are relative to its own.

use super::normalize;
use crate::document::Outline;
use serde_json::Value;
use std::path::Path;

/// How the file `from` names the file `to`.
pub(crate) fn relative(from: &Path, to: &Path) -> String {
    let folder = from.parent().unwrap_or(from);
    let shared = folder.iter().zip(to).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        // It is on another drive.
        return to.to_string_lossy().into_owned();
    }
    let up = folder.iter().skip(shared).map(|_| "..".into());
    up.chain(to.iter().skip(shared).map(|part| part.to_string_lossy()))
        .collect::<Vec<_>>()
        .join("/")
}

/// Has a document that was written for the file `from` name the same files from anywhere.
pub(crate) fn make_absolute(document: &mut Value, from: &Path) {
    visit(document, |name| {
        *name = normalize(&from.with_file_name(&*name)).to_string_lossy().into_owned()
    });
}

/// Turns the absolute names in a document into those that the file `to` would use.
pub(crate) fn make_relative(document: &mut Value, to: &Path) {
    visit(document, |name| {
        if Path::new(name).is_absolute() {
            *name = relative(to, Path::new(name));
        }
    });
}

fn visit(document: &mut Value, mut change: impl FnMut(&mut String)) {
    let hosts = Outline::new(document).states.into_iter().filter(|state| state.is_sub_machine);
    for pointer in
        hosts.map(|state| state.pointer + "/machine").chain(["/base", "/use"].map(str::to_owned))
    {
        let names = match document.pointer_mut(&pointer) {
            Some(Value::Array(names)) => names.as_mut_slice(),
            Some(name) => std::slice::from_mut(name),
            None => continue,
        };
        for name in names {
            if let Value::String(name) = name
                && !name.is_empty()
            {
                change(name);
            }
        }
    }
}
