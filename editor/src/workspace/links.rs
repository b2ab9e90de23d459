//! The names by which a document refers to other files. They are relative to its own.

use super::normalize;
use crate::document::Outline;
use serde_json::Value;
use std::path::Path;

/// How the file `from` names the file `to`.
pub(crate) fn relative(from: &Path, to: &Path) -> String {
    let folder = from.parent().unwrap_or(from);
    let plain = from_folder(folder, to);
    if normalize(&folder.join(&plain)) == normalize(to) {
        return plain;
    }
    // On the way up there is a link, from which `..` leads somewhere else.
    folder.canonicalize().map_or(plain, |real| from_folder(&real, to))
}

fn from_folder(folder: &Path, to: &Path) -> String {
    // Another drive has no relative path.
    let is_reachable = folder.iter().next() == to.iter().next();
    match pathdiff::diff_paths(to, folder).filter(|_| is_reachable) {
        Some(path) => path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
        None => to.to_string_lossy().into_owned(),
    }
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
    for pointer in hosts
        .map(|state| crate::document::pointer::child(&state.pointer, "machine"))
        .chain(["/base", "/use"].map(Into::into))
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

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_name_leads_to_its_file_also_out_of_a_linked_folder() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().canonicalize().unwrap().join(name);
        std::fs::create_dir_all(path("far/bots")).unwrap();
        std::os::unix::fs::symlink("far/bots", path("bots")).unwrap();
        let name = |to| super::relative(&path("bots/a.json"), &path(to));
        assert_eq!(
            ["bots/b.json", "lib.json", "far/lib.json"].map(name),
            ["b.json", "../../lib.json", "../lib.json"]
        );
    }
}
