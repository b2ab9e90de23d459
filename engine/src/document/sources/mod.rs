//! Where the files of a machine come from.

mod large_stack;

use std::collections::BTreeMap;

use crate::Problem;
use crate::document::paths;
pub(crate) use large_stack::on_large_stack;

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

    /// The name of the file that the file `from` calls `path`. A store with symbolic links gives its own: see [`paths`].
    fn resolve(&self, from: &str, path: &str) -> String {
        paths::resolve(from, path, &|_| false)
    }
}

/// The files on disk, by their paths.
#[cfg(feature = "files")]
#[derive(Clone, Copy, Debug)]
pub struct Disk;

#[cfg(feature = "files")]
impl Sources for Disk {
    fn read(&self, name: &str) -> Result<String, Problem> {
        crate::document::files::read(std::path::Path::new(name))
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        paths::resolve(from, path, &|folder| crate::document::files::is_link(folder))
    }
}

impl Sources for BTreeMap<String, String> {
    fn read(&self, name: &str) -> Result<String, Problem> {
        self.get(name).cloned().ok_or_else(|| missing(name))
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        paths::resolve_among(self.keys().map(String::as_str), from, path)
    }
}

impl<const N: usize> Sources for [(&str, &str); N] {
    fn read(&self, name: &str) -> Result<String, Problem> {
        self.iter()
            .find(|file| file.0 == name)
            .map(|file| file.1.to_owned())
            .ok_or_else(|| missing(name))
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        paths::resolve_among(self.iter().map(|file| file.0), from, path)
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
