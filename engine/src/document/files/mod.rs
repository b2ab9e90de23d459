//! Reading and saving files.

mod output;

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::Problem;
use crate::document::json;
pub use output::{Kind, Output};

/// How many links may lead to each other, as on Linux.
const LONGEST_CHAIN: usize = 40;

/// Reads a text file: UTF-8, or UTF-16 with a byte order mark, of at most [`json::MAX_BYTES`].
pub fn read(path: impl AsRef<Path>) -> Result<String, Problem> {
    json::decode(&path.as_ref().display().to_string(), &read_bytes(path.as_ref())?)
}

/// Stops one byte past the limit, which decoding then reports.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(json::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    Ok(bytes)
}

fn unreadable(path: &Path, error: &io::Error) -> Problem {
    let problem = Problem::error("unreadable", format!("cannot read the file: {error}"))
        .in_file(path.display().to_string());
    if error.kind() != io::ErrorKind::NotFound {
        return problem.remedy("name a file that you may read");
    }
    let neighbours = fs::read_dir(folder_of(path)).into_iter().flatten().flatten();
    let names = neighbours.filter_map(|entry| entry.file_name().into_string().ok());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    problem.remedy("check the path").suggest(&name, names)
}

/// Replaces a file's text in one step: whatever happens, it holds all of the old or all of the new.
///
/// It writes through symbolic links, and keeps the file's permissions, its CRLF line ends and its UTF-8 byte order mark.
/// A file that [`holds`] this text is not touched.
pub fn save(path: impl AsRef<Path>, text: &str) -> Result<(), Problem> {
    let path = path.as_ref();
    let old = Old::at(path);
    if old.as_ref().is_some_and(|old| old.holds(text)) {
        return Ok(());
    }
    let Old { has_mark, text: old_text } = old.unwrap_or_default();
    let mark = if has_mark && !text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let has_crlf = old_text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let text = if has_crlf { &with_lf(text).replace('\n', "\r\n") } else { text };
    replace(path, |file| write!(file, "{mark}{text}"))
}

/// Whether the file has this text, with whatever byte order mark, and with LF or CRLF at the ends of its lines.
pub fn holds(path: impl AsRef<Path>, text: &str) -> bool {
    Old::at(path.as_ref()).is_some_and(|old| old.holds(text))
}

/// A text file that is about to be saved over.
#[derive(Default)]
struct Old {
    text: String,
    has_mark: bool,
}

impl Old {
    fn at(path: &Path) -> Option<Old> {
        // Reading a pipe or a terminal would wait.
        let bytes = path.is_file().then(|| read_bytes(path))?.ok()?;
        let has_mark = bytes.starts_with("\u{feff}".as_bytes());
        Some(Old { text: json::decode("", &bytes).ok()?, has_mark })
    }

    fn holds(&self, text: &str) -> bool {
        self.text == text || with_lf(&self.text) == text
    }
}

fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// Whether `folder` is a symbolic link from which `..` does not lead back.
pub fn is_link(folder: impl AsRef<Path>) -> bool {
    let folder = folder.as_ref();
    folder.is_symlink()
        && fs::canonicalize(folder.join("..")).ok() != fs::canonicalize(folder_of(folder)).ok()
}

/// The absolute path without `.` or `..` that leads to the same file, which need not exist.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match component {
            Component::ParentDir => {
                if is_link(&normal) {
                    normal = fs::canonicalize(&normal).unwrap_or(normal);
                }
                normal.pop();
            }
            Component::CurDir => {}
            other => normal.push(other),
        }
    }
    normal
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// The real path of the file that writing to `path` would change or make.
fn target(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=LONGEST_CHAIN {
        if let Ok(real) = fs::canonicalize(&path) {
            return Ok(real);
        }
        // `file_name` would overlook the end of `new/` and `new/.`.
        let ends_path = |name: &&std::ffi::OsStr| {
            path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes())
        };
        let name = path.file_name().filter(ends_path);
        let name = name.ok_or_else(|| io::Error::other("this is not the name of a file"))?;
        let folder = fs::canonicalize(folder_of(&path))?;
        match fs::read_link(&path) {
            Ok(next) => path = folder.join(next),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    Err(io::Error::other("its links lead round in a circle"))
}

/// A hidden file that takes the place of the one at `path` when it is committed.
fn open_replacement(path: &Path) -> io::Result<AtomicWriteFile> {
    // A rename would replace even these.
    if let Ok(old) = fs::metadata(path) {
        if !old.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        } else if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
    }
    AtomicWriteFile::open(target(path)?)
}

fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Problem> {
    let replaced = open_replacement(path).and_then(|file| {
        let mut file = BufWriter::new(file);
        write(&mut file)?;
        file.into_inner()?.commit()
    });
    replaced.map_err(|error| unwritable(path, &error))
}

pub(crate) fn unwritable(path: &Path, error: &io::Error) -> Problem {
    Problem::error("unwritable", format!("cannot save the file: {error}"))
        .remedy("nothing was changed; check that the folder exists, is writable and has room")
        .in_file(path.display().to_string())
}
