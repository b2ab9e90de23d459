//! Where the files of a machine come from.

use std::collections::BTreeMap;

use crate::Problem;

/// A store of machine files: the disk, texts embedded in the game, or a closure.
///
/// Names are joined with `/` and tidied, so `../lib/b.json` in `bots/a.json` is asked for as `lib/b.json`.
///
/// ```
/// let files = [
///     ("bots/easy.json", r#"{ "format": 1, "name": "easy", "base": "../guard.json" }"#),
///     ("guard.json", r#"{ "format": 1, "name": "guard", "root": {} }"#),
/// ];
/// assert_eq!(botchart::Machine::from_sources("bots/easy.json", &files)?.files().count(), 2);
/// # Ok::<(), botchart::Problems>(())
/// ```
pub trait Sources {
    /// The text of the file called `name`.
    fn read(&self, name: &str) -> Result<String, Problem>;
}

/// The files on disk, by their paths.
#[cfg(feature = "files")]
#[derive(Clone, Copy, Debug)]
pub struct Disk;

#[cfg(feature = "files")]
impl Sources for Disk {
    fn read(&self, name: &str) -> Result<String, Problem> {
        crate::files::read(std::path::Path::new(name))
    }
}

impl Sources for BTreeMap<String, String> {
    fn read(&self, name: &str) -> Result<String, Problem> {
        self.get(name).cloned().ok_or_else(|| missing(name))
    }
}

impl<const N: usize> Sources for [(&str, &str); N] {
    fn read(&self, name: &str) -> Result<String, Problem> {
        self.iter()
            .find(|file| file.0 == name)
            .map(|file| file.1.to_owned())
            .ok_or_else(|| missing(name))
    }
}

impl<F: Fn(&str) -> Result<String, Problem>> Sources for F {
    fn read(&self, name: &str) -> Result<String, Problem> {
        self(name)
    }
}

fn missing(name: &str) -> Problem {
    Problem::error("unreadable", "there is no such file").in_file(name).remedy("check the path")
}

/// The name of the file that the file `from` calls `path`.
pub(crate) fn resolve(from: &str, path: &str) -> String {
    let (from, path) = (from.replace(std::path::MAIN_SEPARATOR, "/"), path.replace('\\', "/"));
    let folder = if path.starts_with('/') {
        ""
    } else {
        &from[..from.rfind('/').map_or(0, |slash| slash + 1)]
    };
    let joined = format!("{folder}{path}");
    let relative = joined.trim_start_matches('/');
    let mut parts: Vec<&str> = Vec::new();
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    format!("{}{}", &joined[..joined.len() - relative.len()], parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::resolve;

    #[test]
    fn paths_are_relative_to_the_file_that_names_them() {
        assert_eq!(resolve("bots/a.json", "../lib/b.json"), "lib/b.json");
        assert_eq!(resolve("./a.json", "../../b.json"), "../../b.json");
        assert_eq!(resolve("/game/a.json", "./lib\\b.json"), "/game/lib/b.json");
        assert_eq!(resolve("bots/a.json", "/lib/b.json"), "/lib/b.json");
    }
}
