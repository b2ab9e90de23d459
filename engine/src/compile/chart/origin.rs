//! Places in the files of a machine.

use std::fmt::Write;
use std::sync::Arc;

use crate::Problem;
use crate::document::json;

/// Where something is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Origin {
    /// The file, by the name under which it was read.
    pub file: Arc<str>,
    /// The JSON pointer in that file, such as `/root/states/0`.
    pub pointer: String,
}

impl Origin {
    /// The place at `pointer` in `file`.
    pub fn new(file: impl Into<Arc<str>>, pointer: impl Into<String>) -> Origin {
        Origin { file: file.into(), pointer: pointer.into() }
    }

    /// The place of a key inside this one. Loading makes many, so each takes one allocation.
    pub(crate) fn join(&self, key: &str) -> Origin {
        const ROOM_FOR_INDEX: usize = 6;
        let mut pointer = String::with_capacity(self.pointer.len() + key.len() + ROOM_FOR_INDEX);
        pointer.push_str(&self.pointer);
        json::push_key(&mut pointer, key);
        Origin { file: self.file.clone(), pointer }
    }

    /// The place of an item of the list that is here.
    pub(crate) fn item(mut self, index: usize) -> Origin {
        // Most lists are short, and formatting is slow.
        if let Some(digit) = u32::try_from(index).ok().and_then(|it| char::from_digit(it, 10)) {
            self.pointer.push('/');
            self.pointer.push(digit);
        } else {
            write!(self.pointer, "/{index}").ok();
        }
        self
    }

    /// The items of the list under `key`, each with its place.
    pub(crate) fn items<'a, T>(
        &self,
        key: &str,
        list: &'a [T],
    ) -> impl Iterator<Item = (&'a T, Origin)> {
        list.iter().enumerate().map(move |(index, item)| (item, self.join(key).item(index)))
    }

    /// Puts `problem` here.
    pub(crate) fn place(&self, problem: Problem) -> Problem {
        problem.in_file(&*self.file).at(self.pointer.clone())
    }
}
