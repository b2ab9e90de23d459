//! Finds every use of a name, in all the machines of a project.

use super::lexical;
use crate::workspace::{Snapshot, normalize};
use botchart::{Checked, Origin, ReferenceKind, json};
use serde_json::Value;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// One place where a name is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Use {
    pub file: PathBuf,
    pub pointer: String,
    /// The bytes of the string at the pointer. Without them the key is the name.
    pub span: Option<Range<usize>>,
}

/// Every machine of a project, checked.
pub(crate) struct Project {
    pub files: Snapshot,
    pub(super) checks: Vec<Checked>,
}

pub(super) fn path_of(origin: &Origin) -> PathBuf {
    normalize(Path::new(&*origin.file))
}

impl Use {
    pub(super) fn new(place: &Origin, span: Option<Range<usize>>) -> Self {
        Self { file: path_of(place), pointer: place.pointer.clone(), span }
    }
}

impl Project {
    pub(crate) fn new(files: Snapshot, paths: &[PathBuf]) -> Self {
        let machines = paths.iter().filter(|path| {
            files.document(path).is_some_and(|document| json::is_machine_file(&document))
        });
        Self { checks: machines.map(|path| files.check(path)).collect(), files }
    }

    /// Only `file` and the machines that use it, which is quicker.
    pub(crate) fn around(files: Snapshot, paths: &[PathBuf], file: &Path) -> Self {
        let name =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut others: Vec<(&PathBuf, String)> = paths
            .iter()
            .filter(|path| *path != file)
            .filter_map(|path| Some((path, files.document(path)?.to_string())))
            .collect();
        let mut users = vec![file.to_owned()];
        while let Some(user) =
            others.iter().position(|(_, text)| users.iter().any(|used| text.contains(&name(used))))
        {
            users.push(others.swap_remove(user).0.clone());
        }
        Self::new(files, &users)
    }

    /// The checks of the machines that use this file.
    pub(super) fn using<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = &'a Checked> {
        self.checks.iter().filter(move |checked| {
            checked.files.iter().any(|name| normalize(Path::new(name)) == file)
        })
    }

    /// The uses of what is declared at a pointer, and the declarations of the same thing in other files.
    pub(crate) fn uses(&self, file: &Path, pointer: &str) -> Vec<Use> {
        let references = || self.checks.iter().flat_map(|checked| &checked.references);
        let mut declarations =
            HashSet::from([Use { file: file.to_owned(), pointer: pointer.to_owned(), span: None }]);
        let keys = references()
            .filter(|reference| reference.span.is_none() && reference.kind != ReferenceKind::State);
        let twins: Vec<[Use; 2]> =
            keys.map(|key| [Use::new(&key.place, None), Use::new(&key.definition, None)]).collect();
        while let Some(pair) =
            twins.iter().find(|[a, b]| declarations.contains(a) != declarations.contains(b))
        {
            declarations.extend(pair.clone());
        }
        let pointers: HashSet<&str> =
            declarations.iter().map(|declaration| declaration.pointer.as_str()).collect();
        let is_meant = |origin: &Origin| {
            pointers.contains(origin.pointer.as_str())
                && declarations.contains(&Use::new(origin, None))
        };
        let mut found = declarations.clone();
        found.extend(
            references()
                .filter(|reference| is_meant(&reference.definition))
                .map(|reference| Use::new(&reference.place, reference.span.clone())),
        );

        let family: BTreeSet<PathBuf> = self
            .using(file)
            .flat_map(|checked| &checked.files)
            .map(|name| normalize(Path::new(name)))
            .collect();
        let declaring = self.files.document(file).unwrap_or_default();
        for member in family {
            let document: Value = self.files.document(&member).unwrap_or_default();
            let spelt = lexical::uses(&declaring, pointer, &document).into_iter();
            found.extend(spelt.map(|(pointer, span)| Use { file: member.clone(), pointer, span }));
        }
        let mut found: Vec<Use> = found.into_iter().collect();
        found.sort_by_key(|at| {
            (
                at.file != file,
                at.file.clone(),
                at.pointer.clone(),
                at.span.as_ref().map(|span| span.start),
            )
        });
        found
    }
}
