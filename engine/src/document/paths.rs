//! How a file names another: by a path that is relative to itself. For those who implement [`Sources`](crate::Sources).
//!
//! A name is joined with `/` and has no `.` or `..` that could be left out, so that one file has one name.

/// The name of the file that the file `from` calls `path`.
///
/// A `..` stays after each folder for which `is_link` is true, since there it does not lead back.
pub fn resolve(from: &str, path: &str, is_link: &dyn Fn(&str) -> bool) -> String {
    join(from, path, cfg!(windows) || drive(from).is_some(), is_link)
}

/// The same for a copy of the files called `names`, wherever it was made: the names tell which folders were links.
pub fn resolve_among<'a>(names: impl Iterator<Item = &'a str>, from: &str, path: &str) -> String {
    let plain = resolve(from, path, &|_| false);
    let file = plain.rsplit('/').next().unwrap_or_default();
    let is_meant = |name: &&str| {
        let is_link =
            |folder: &str| name.strip_prefix(folder).is_some_and(|rest| rest.starts_with("/../"));
        [false, true].into_iter().any(|is_windows| join(from, path, is_windows, &is_link) == *name)
    };
    let meant = names.filter(|name| name.ends_with(file)).filter(is_meant);
    // Where a file lies at both places, the link was there to be followed.
    meant.max_by_key(|name| name.len()).map_or_else(|| plain.clone(), str::to_owned)
}

fn join(from: &str, path: &str, is_windows: bool, is_link: &dyn Fn(&str) -> bool) -> String {
    let from = if is_windows { from.replace('\\', "/") } else { from.to_owned() };
    let path = path.replace('\\', "/");
    let prefix = |name| if is_windows { windows_prefix(name) } else { "" };
    let base = if !prefix(&path).is_empty() {
        ""
    } else if path.starts_with('/') {
        prefix(&from)
    } else {
        &from[..from.rfind('/').map_or(prefix(&from).len(), |slash| slash + 1)]
    };
    let joined = format!("{base}{path}");
    let relative = joined[prefix(&joined).len()..].trim_start_matches('/');
    let root = &joined[..joined.len() - relative.len()];
    let mut parts: Vec<&str> = Vec::new();
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match (part, parts.last()) {
            // The root is its own parent.
            ("..", None) if root.ends_with('/') => {}
            ("..", Some(&last))
                if last != ".." && !is_link(&(root.to_owned() + &parts.join("/"))) =>
            {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    root.to_owned() + &parts.join("/")
}

/// The drive, or the `//server/share`, that a name starts with.
fn windows_prefix(name: &str) -> &str {
    if !name.starts_with("//") {
        return drive(name).unwrap_or_default();
    }
    &name[..name.match_indices('/').nth(3).map_or(name.len(), |(slash, _)| slash)]
}

fn drive(name: &str) -> Option<&str> {
    matches!(name.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', ..]).then(|| &name[..2])
}

#[cfg(test)]
mod tests {
    use super::{join, resolve_among};

    #[test]
    fn paths_are_relative_to_the_file_that_names_them() {
        for (from, path, name) in [
            ("bots/a.json", "../lib/b.json", "lib/b.json"),
            ("./a.json", "../../b.json", "../../b.json"),
            ("/game/a.json", "./lib\\b.json", "/game/lib/b.json"),
            ("bots/a.json", "/lib/b.json", "/lib/b.json"),
            ("/game/a.json", "../../b.json", "/b.json"),
            ("link/a.json", "sub/../../lib/../b.json", "link/../b.json"),
            ("link/../lib/a.json", "../../b.json", "link/../../b.json"),
        ] {
            for is_windows in [false, true] {
                assert_eq!(join(from, path, is_windows, &|folder| folder == "link"), name);
            }
        }
    }

    #[test]
    fn a_drive_or_a_share_is_a_root_on_windows_and_a_plain_name_elsewhere() {
        for (from, path, name) in [
            ("bots/a.json", "D:\\lib\\b.json", "D:/lib/b.json"),
            ("C:\\game\\a.json", "d:/lib/../b.json", "d:/b.json"),
            ("C:\\game\\a.json", "\\lib\\b.json", "C:/lib/b.json"),
            ("C:\\game\\a.json", "../../b.json", "C:/b.json"),
            ("C:a.json", "../b.json", "C:../b.json"),
            ("\\\\host\\art\\bots\\a.json", "../../b.json", "//host/art/b.json"),
            ("\\\\host\\art\\bots\\a.json", "/b.json", "//host/art/b.json"),
            ("C:\\game\\a.json", "\\\\host\\art\\b.json", "//host/art/b.json"),
            ("\\\\?\\C:\\game\\a.json", "../../b.json", "//?/C:/b.json"),
        ] {
            assert_eq!(join(from, path, true, &|_| false), name);
        }
        assert_eq!(join("bots/a.json", "D:/b.json", false, &|_| false), "bots/D:/b.json");
    }

    #[test]
    fn a_copy_finds_its_files_under_the_names_that_they_had() {
        let names = ["x/../link/a.json", "link/b.json", "link/../c.json", "c.json", "D:/d.json"];
        let found = |path| resolve_among(names.into_iter(), names[0], path);
        assert_eq!(["b.json", "../c.json", "D:\\d.json"].map(found), [1, 2, 4].map(|i| names[i]));
    }
}
