//! Which drawn states and transitions the scripts have reached.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use botchart::{Machine, Origin, Problem, StateKind, StateRole};

use crate::console::{plain, say};
use crate::{explain, read};

/// A file and a pointer, the same through whichever machine the file is used.
type Place = (PathBuf, String);

#[derive(Default)]
pub(crate) struct Coverage {
    /// Each with its label as the message, and `state` or `transition` as the code.
    wanted: BTreeMap<Place, Problem>,
    covered: BTreeSet<Place>,
    real_paths: BTreeMap<Arc<str>, PathBuf>,
}

impl Coverage {
    pub(crate) fn want(&mut self, machine: &Machine) {
        for state in machine.states().iter().skip(1).filter(|state| state.role == StateRole::Drawn)
        {
            if !matches!(state.kind, StateKind::History | StateKind::DeepHistory) {
                self.want_part(&state.origin, "state", state.path.clone());
            }
        }
        for transition in machine.transitions().iter().filter(|transition| transition.is_drawn) {
            self.want_part(&transition.origin, "transition", explain::label(machine, transition));
        }
    }

    pub(crate) fn cover(&mut self, origins: BTreeSet<Origin>) {
        for origin in origins {
            let place = self.place(&origin);
            self.covered.insert(place);
        }
    }

    /// Lists what is not covered, and returns whether all is.
    pub(crate) fn print(&self) -> bool {
        let mut missed: BTreeMap<&PathBuf, Vec<Problem>> = BTreeMap::new();
        for (place, part) in self.wanted.iter().filter(|(place, _)| !self.covered.contains(place)) {
            missed.entry(&place.0).or_default().push(part.clone());
        }
        for (path, parts) in &mut missed {
            let name = parts[0].file.clone();
            parts.iter_mut().for_each(|part| part.file.clear());
            read::document(path).iter().for_each(|document| document.locate(parts));
            parts.sort_by_key(|part| (part.line, part.column));
            for Problem { line, column, code, message, .. } in parts {
                say(plain(format!("not covered: {name}:{line}:{column}: {code} {message}")));
            }
        }
        let share = |kind: &str| {
            let all = self.wanted.values().filter(|part| part.code == kind).count();
            let missed = missed.values().flatten().filter(|part| part.code == kind).count();
            format!("{} of {all} {kind}s", all - missed)
        };
        say(format!("covered {} and {}", share("state"), share("transition")));
        missed.is_empty()
    }

    fn want_part(&mut self, origin: &Origin, kind: &'static str, label: String) {
        let place = self.place(origin);
        let part = Problem::warning(kind, label).in_file(&*origin.file).at(origin.pointer.clone());
        self.wanted.entry(place).or_insert(part);
    }

    fn place(&mut self, origin: &Origin) -> Place {
        let resolve = || {
            std::fs::canonicalize(&*origin.file).unwrap_or_else(|_| PathBuf::from(&*origin.file))
        };
        (
            self.real_paths.entry(origin.file.clone()).or_insert_with(resolve).clone(),
            origin.pointer.clone(),
        )
    }
}
