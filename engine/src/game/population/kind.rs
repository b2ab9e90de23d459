//! The name of a kind of bot.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Text};

/// A kind of bot in a [`Population`](crate::Population). It stands for its name, so it is the same in every run and every save.
///
/// A `&str` will do wherever a kind is asked for. A `Kind` that is kept spares looking the name up.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Kind(pub(super) Text);

impl Kind {
    /// The kind called `name`.
    pub fn new(name: &str) -> Kind {
        Kind(Text::new(name))
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.0.as_str()
    }

    pub(super) fn kept(self) -> Result<Kind, Error> {
        self.0.kept().map(Kind)
    }
}

impl From<&str> for Kind {
    fn from(name: &str) -> Kind {
        Kind::new(name)
    }
}

impl From<Text> for Kind {
    fn from(name: Text) -> Kind {
        Kind(name)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kind({:?})", self.name())
    }
}
