//! Reading and saving text files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::{Problem, json};

/// Reads a text file: UTF-8, or UTF-16 with a byte order mark, of at most [`json::MAX_BYTES`].
pub fn read(path: impl AsRef<Path>) -> Result<String, Problem> {
    let path = path.as_ref();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(json::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    json::decode(&path.display().to_string(), &bytes)
}

fn unreadable(path: &Path, error: &io::Error) -> Problem {
    let problem = Problem::error("unreadable", format!("cannot read the file: {error}"))
        .in_file(path.display().to_string());
    if error.kind() != io::ErrorKind::NotFound {
        return problem.remedy("name a file that you may read");
    }
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let neighbours = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = neighbours.filter_map(|entry| entry.file_name().into_string().ok());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    problem.remedy("check the path").suggest(&name, names)
}

/// Replaces a file's text in one step: whatever happens, it holds all of the old or all of the new.
///
/// Follows symbolic links and keeps permissions. A file that already has this text is not touched.
pub fn save(path: impl AsRef<Path>, text: &str) -> Result<(), Problem> {
    let path = path.as_ref();
    if holds(path, text) {
        return Ok(());
    }
    replace(path, text).map_err(|error| {
        Problem::error("unwritable", format!("cannot save the file: {error}"))
            .remedy("nothing was changed; check that the folder exists, is writable and has room")
            .in_file(path.display().to_string())
    })
}

/// Whether the file is `text` byte for byte, as [`save`] would write it.
pub fn holds(path: impl AsRef<Path>, text: &str) -> bool {
    let is_as_long =
        fs::metadata(&path).is_ok_and(|file| file.is_file() && file.len() == text.len() as u64);
    is_as_long && fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes())
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    // A rename would replace even these.
    if let Ok(old) = fs::metadata(&target) {
        if !old.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        } else if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
    }
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(text.as_bytes())?;
    file.commit()
}
