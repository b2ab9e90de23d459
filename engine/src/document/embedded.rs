//! Machine files inside the game's binary.

use crate::document::json;
use crate::{Problem, Sources};

/// Files by name, as bytes. `embed!` makes one from a folder.
#[derive(Clone, Copy, Debug)]
pub struct Embedded(&'static [(&'static str, &'static [u8])]);

impl Embedded {
    /// These files: UTF-8, or UTF-16 with a byte order mark.
    pub const fn new(files: &'static [(&'static str, &'static [u8])]) -> Embedded {
        Embedded(files)
    }

    /// The name of each file.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.0.iter().map(|file| file.0)
    }
}

impl Sources for Embedded {
    fn read(&self, name: &str) -> Result<String, Problem> {
        let Some((_, bytes)) = self.0.iter().find(|file| file.0 == name) else {
            let problem = Problem::error("unreadable", "no such file is embedded").in_file(name);
            return Err(problem.remedy("check the path").suggest(name, self.names()));
        };
        json::decode(name, bytes)
    }
}
