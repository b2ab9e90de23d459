//! A user's machine may build on a shipped one, and name what only an earlier release of that declared. It then gets that release's file.

use std::cell::RefCell;
use std::collections::BTreeSet;

use botchart::{Problem, Sources};

use super::Reader;
use crate::brain::Wiring;
use crate::source::{earlier_base, released_name};

struct EarlierBases<'a> {
    reader: &'a Reader<'a>,
    replaced: RefCell<BTreeSet<String>>,
}

/// Like [`Wiring::load`]. The errors are always those against today's files.
pub(super) fn load(file: &str, reader: &Reader, problems: &mut Vec<Problem>) -> Option<Wiring> {
    let (before, mut errors) = (reader.files.borrow().clone(), Vec::new());
    if let Some(wiring) = Wiring::load(file, reader, &mut errors) {
        problems.append(&mut errors);
        return Some(wiring);
    }
    // A recording is to hold only the files that are played.
    let (tried, mut warnings) = (reader.files.replace(before), Vec::new());
    let sources = EarlierBases { reader, replaced: RefCell::default() };
    let Some(wiring) = Wiring::load(file, &sources, &mut warnings) else {
        reader.files.replace(tried);
        problems.append(&mut errors);
        return None;
    };
    let names = Vec::from_iter(sources.replaced.into_inner()).join(", ");
    let cause = errors.first().map(|it| it.message.as_str()).unwrap_or_default();
    let message = format!("it plays on the {names} of botchart 0.1.0, since with today's: {cause}");
    let warning = Problem::warning("earlier-base", message).in_file(file);
    problems
        .push(warning.remedy("to get today's, mend what `botchart check` says of it beside them"));
    problems.append(&mut warnings);
    Some(wiring)
}

impl Sources for EarlierBases<'_> {
    fn read(&self, name: &str) -> Result<String, Problem> {
        self.reader.read(name)
    }

    fn resolve(&self, from: &str, path: &str) -> String {
        let name = self.reader.resolve(released_name(from).unwrap_or(from), path);
        let bytes = self.reader.source.read(&name).unwrap_or_default();
        let Some(earlier) = earlier_base(&name, &bytes) else { return name };
        self.replaced.borrow_mut().insert(name);
        earlier.to_owned()
    }
}
