//! Pointers for what a chart shows of other files: a variant's base, the inside of a sub-machine, a library's tree.
//!
//! They name nothing in the document, and no edit takes them.

use crate::document::pointer::{BORROWED, is_borrowed};
use botchart::Origin;
use botchart::outline::{Composition, Pointer, Section, child, outward, split};
use std::collections::HashMap;

const STATE: &str = "state";
const FILE: &str = "file";

/// The chart's pointer to one part of a state.
pub(crate) fn of_part(whole: &Composition, state: usize, part: usize) -> Pointer {
    let state = &whole.states[state];
    let origin = &state.parts[part].origin;
    if whole.is_own(origin) {
        return (&origin.pointer).into();
    }
    // A file that is used twice has each state twice, so the path tells them apart.
    child(&child(&child(BORROWED, STATE), &state.path), part)
}

/// The chart's pointer to a named tree.
pub(crate) fn of_tree(whole: &Composition, tree: &Origin) -> Pointer {
    if whole.is_own(tree) {
        return (&tree.pointer).into();
    }
    format!("{}{}", child(&child(BORROWED, FILE), &tree.file), tree.pointer).into()
}

/// Where that is written which a pointer of the chart names.
pub(crate) fn origin(whole: &Composition, pointer: &str) -> Option<Origin> {
    if !is_borrowed(pointer) {
        return Some(Origin::new(whole.file().clone(), pointer));
    }
    let owner = outward(pointer).find(|at| split(split(at).0).0 == BORROWED)?;
    let ((kind, name), rest) = (split(owner), &pointer[owner.len()..]);
    if split(kind).1 == FILE {
        return Some(Origin::new(name, rest));
    }
    let part = rest.split('/').nth(1)?;
    let state = whole.states.iter().find(|state| state.path == name)?;
    let origin = &state.parts.get(part.parse::<usize>().ok()?)?.origin;
    Some(Origin::new(origin.file.clone(), format!("{}{}", origin.pointer, &rest[1 + part.len()..])))
}

/// Finds the chart's pointers to what is written in other files.
pub(crate) struct Finder<'a> {
    whole: &'a Composition,
    parts: HashMap<(&'a str, &'a str), Vec<(usize, usize)>>,
}

impl<'a> Finder<'a> {
    pub(crate) fn new(whole: &'a Composition) -> Self {
        let mut parts: HashMap<_, Vec<_>> = HashMap::new();
        for (index, state) in whole.states.iter().enumerate() {
            for (place, part) in state.parts.iter().enumerate() {
                let key = (&*part.origin.file, &*part.origin.pointer);
                parts.entry(key).or_default().push((index, place));
            }
        }
        Self { whole, parts }
    }

    /// `path` is that of the drawn state around it, in a bot that is this one or holds it.
    pub(crate) fn pointer(&self, origin: &Origin, path: &str) -> Option<Pointer> {
        let path_of = |state: usize| &*self.whole.states[state].path;
        let fits = |it: &&(usize, usize)| {
            let above = path.strip_suffix(path_of(it.0));
            it.0 == 0 || above.is_some_and(|above| above.is_empty() || above.ends_with('/'))
        };
        let (at, parts) = outward(&origin.pointer).find_map(|at| {
            let parts = self.parts.get(&(&*origin.file, at));
            (parts.is_some() || Section::of(at) == Some(Section::Trees)).then_some((at, parts))
        })?;
        let owner = match parts {
            Some(parts) => {
                let best = parts.iter().filter(fits).max_by_key(|it| path_of(it.0).len())?;
                of_part(self.whole, best.0, best.1)
            }
            None => of_tree(self.whole, &Origin::new(origin.file.clone(), at)),
        };
        Some(format!("{owner}{}", &origin.pointer[at.len()..]).into())
    }
}
