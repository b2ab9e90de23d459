//! The `botchart` command, run as a user runs it.

mod cases;
mod commands;
mod conversions;
mod diff;
#[cfg(target_os = "linux")]
mod extremes;
mod limits;
mod manual;
mod outputs;
mod proofs;
mod replay;
mod saved_forms;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const BOTCHART: &str = env!("CARGO_BIN_EXE_botchart");
const SENTRY: &str = include_str!("sentry.json");
const SENTRY_SCRIPT: &str = include_str!("sentry.jsonl");

/// An empty folder to run the command in.
struct Folder(tempfile::TempDir);

#[derive(Debug, PartialEq)]
struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs `botchart` with the words of `line`.
    fn run(&self, line: &str) -> Ran {
        self.run_with(&line.split(' ').collect::<Vec<_>>())
    }

    fn run_with(&self, args: &[&str]) -> Ran {
        self.start(Command::new(BOTCHART).args(args))
    }

    fn start(&self, command: &mut Command) -> Ran {
        let output = command.current_dir(self.0.path()).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code().unwrap_or(-1), out, err }
    }
}

impl Ran {
    /// Asserts the exit status, and that standard error has each of `words`.
    #[track_caller]
    fn ends(self, status: i32, words: &[&str]) -> Self {
        assert_eq!(self.status, status, "{:.3000}{:.3000}", self.out, self.err);
        for word in words {
            assert!(self.err.contains(word), "no `{word}` in:\n{:.3000}", self.err);
        }
        self
    }

    /// Asserts that it went well without a warning, and returns what it printed.
    #[track_caller]
    fn fine(self) -> String {
        assert!(
            self.status == 0 && self.err.is_empty(),
            "{}: {:.3000}{:.3000}",
            self.status,
            self.out,
            self.err
        );
        self.out
    }
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}
