//! The file that a program is told to write its result to.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::{open_replacement, replace, target, unwritable};
use crate::Problem;
use crate::document::{RECORDING_MARK, json};

/// A kind of file that a program writes.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// With its article, such as `a machine`.
    pub name: &'static str,
    /// Whether a file is one, given its first [`json::MAX_BYTES`] as text. Bytes that are no text are U+FFFD.
    pub matches: fn(&str) -> bool,
}

impl Kind {
    /// A machine with states of its own: neither a variant nor a library.
    pub const MACHINE: Kind = Kind {
        name: "a machine",
        matches: |text| {
            json::Document::parse("", text).is_ok_and(|document| {
                let outline = document.outline();
                outline["format"].is_number()
                    && outline["root"].is_object()
                    && outline["kind"] != "library"
            })
        },
    };
    /// What a [`Recorder`](crate::record::Recorder) writes.
    pub const RECORDING: Kind =
        Kind { name: "a recording of bots", matches: |text| text.starts_with(RECORDING_MARK) };

    /// An SCXML document.
    pub const SCXML: Kind =
        Kind { name: "an SCXML chart", matches: |text| root_element(text) == Some("scxml") };
    /// An SVG picture.
    pub const SVG: Kind =
        Kind { name: "an SVG picture", matches: |text| root_element(text) == Some("svg") };
}

/// A place where a result can be written without destroying anything but an earlier result.
///
/// Claim it before the work, so that a mistake in the path costs no time.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
}

impl Output {
    /// Refuses one of the files `in_use`, a file of another kind, and a place that cannot be written. It changes nothing.
    ///
    /// `in_use` are the program's inputs and its other outputs, which need not exist.
    pub fn claim(
        path: impl AsRef<Path>,
        kind: Kind,
        in_use: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Output, Problem> {
        let path = path.as_ref();
        let refusal = |message: String| {
            let problem = Problem::error("overwrite", message).in_file(path.display().to_string());
            problem.remedy("nothing was changed; give the result another name")
        };
        let failure = |error| unwritable(path, &error);
        let place = target(path).map_err(failure)?;
        if in_use.into_iter().any(|other| target(other.as_ref()).is_ok_and(|other| other == place))
        {
            return Err(refusal(
                "the result would replace a file that this command also uses".into(),
            ));
        }
        open_replacement(path).and_then(|trial| trial.discard()).map_err(failure)?;
        if fs::exists(&place).map_err(failure)? {
            let start = start_of(&place).map_err(failure)?;
            if !start.trim().is_empty() && !(kind.matches)(&start) {
                return Err(refusal(format!(
                    "this file is not {}, so it is not replaced",
                    kind.name
                )));
            }
        }
        Ok(Output { path: path.to_owned() })
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file in one step, as [`save`](super::save) does.
    pub fn write(&self, content: impl AsRef<[u8]>) -> Result<(), Problem> {
        self.write_with(|file| file.write_all(content.as_ref()))
    }

    /// The same for content that is too large to be put together first.
    pub fn write_with(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Problem> {
        replace(&self.path, write)
    }
}

fn start_of(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(json::MAX_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The name of an XML document's outermost element, without its prefix.
fn root_element(text: &str) -> Option<&str> {
    let mut rest = text.trim_start();
    let prologue = [("<?", "?>"), ("<!--", "-->"), ("<!", ">")];
    while let Some((_, end)) = prologue.into_iter().find(|(start, _)| rest.starts_with(start)) {
        rest = rest.split_once(end)?.1.trim_start();
    }
    let name = rest.strip_prefix('<')?.split([' ', '\t', '\r', '\n', '/', '>']).next()?;
    name.rsplit(':').next()
}
