//! The names by which a document refers to other files. They are relative to its own.

use super::normalize;
use botchart::format::Content;
use botchart::outline::all_texts;
use serde_json::Value;
use std::path::Path;

/// How the file `from` names the file `to`.
pub(crate) fn relative(from: &Path, to: &Path) -> String {
    let folder = from.parent().unwrap_or(from);
    let path_from = |folder: &Path| {
        // Another drive has no relative path.
        pathdiff::diff_paths(to, folder).filter(|_| folder.iter().next() == to.iter().next())
    };
    let plain = path_from(folder).filter(|path| normalize(&folder.join(path)) == normalize(to));
    // On the way up there may be a link, from which `..` leads somewhere else.
    let path = plain.or_else(|| path_from(&folder.canonicalize().ok()?));
    path.as_deref().unwrap_or(to).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Has a document that was written for the file `from` name the same files from anywhere.
pub(crate) fn make_absolute(document: &mut Value, from: &Path) {
    rewrite(document, |name| {
        Some(normalize(&from.with_file_name(name)).to_string_lossy().into_owned())
    });
}

/// Turns the absolute names in a document into those that the file `to` would use.
pub(crate) fn make_relative(document: &mut Value, to: &Path) {
    rewrite(document, |name| name.is_absolute().then(|| relative(to, name)));
}

fn rewrite(document: &mut Value, change: impl Fn(&Path) -> Option<String>) {
    let files = all_texts(document)
        .into_iter()
        .filter(|it| it.key.content == Content::File && !it.text.is_empty());
    let changed: Vec<_> =
        files.filter_map(|it| Some((change(Path::new(it.text))?, it.pointer))).collect();
    for (name, at) in changed {
        document.pointer_mut(&at).into_iter().for_each(|slot| *slot = name.as_str().into());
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
