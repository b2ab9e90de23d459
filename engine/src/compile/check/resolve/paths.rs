//! Looks states up by their paths.

use std::borrow::Cow;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::compile::catalog::Catalog;
use crate::compile::chart::{Chart, StateIndex};
use crate::compile::check::Purpose;
use crate::compile::check::report::Report;
use crate::compile::check::units::Units;
use crate::{Origin, Sources, State};

/// The states of a file and of those that it uses, with the lookup of paths that loading makes.
///
/// The files may have errors.
///
/// ```
/// let text = r#"{ "format": 1, "name": "m", "root": { "states": [{ "name": "a", "states": [{ "name": "b" }] }] } }"#;
/// let paths = botchart::StatePaths::load("m.json", &[("m.json", text)]);
/// assert_eq!(paths.find(&paths.states()[0], "b").unwrap().path, "a/b");
/// ```
#[derive(Default)]
pub struct StatePaths {
    chart: Chart,
    catalog: Catalog,
    directory: Directory<'static>,
    /// For each state: where it is written and then the root of each sub-machine that it stands for, with their scopes.
    pub(crate) parts: Vec<Vec<(Origin, usize)>>,
    /// Likewise what variants add to it, the first variant's first.
    pub(crate) additions: Vec<Vec<(Origin, usize)>>,
    /// By scope.
    roots: Vec<StateIndex>,
}

impl StatePaths {
    /// Reads the file called `name`. One that cannot be read has no states.
    pub fn load(name: &str, sources: &dyn Sources) -> StatePaths {
        let (units, _) = Units::load(name, sources);
        let Some(main) = units.main() else { return StatePaths::default() };
        let resolved = super::hierarchy::expand(&units, main, &mut Report::new(name, Purpose::Run));
        let states = || resolved.chart.states.iter().map(|state| state.id);
        let parts = |id| resolved.parts(id).iter().map(|it| (it.origin.clone(), it.scope));
        let additions = |id| resolved.additions.get(&id).into_iter().flatten();
        StatePaths {
            parts: states().map(|id| parts(id).collect()).collect(),
            additions: states()
                .map(|id| additions(id).map(|it| (it.origin.clone(), it.scope)).collect())
                .collect(),
            roots: resolved.symbols.scopes.iter().map(|scope| scope.root).collect(),
            catalog: Catalog::new(&resolved.chart),
            directory: resolved.directory.into_owned(),
            chart: resolved.chart,
        }
    }

    /// All states in document order, starting with the root.
    pub fn states(&self) -> &[State] {
        &self.catalog.states
    }

    /// The state that `path` names, if the file writes it in the state `from`.
    pub fn find(&self, from: &State, path: &str) -> Option<&State> {
        self.find_in(0, from, path)
    }

    /// Likewise if the file of `scope` writes it.
    pub(crate) fn find_in(&self, scope: usize, from: &State, path: &str) -> Option<&State> {
        let is_own =
            |it: StateIndex| self.parts[it.index()].first().is_some_and(|it| it.1 == scope);
        let (root, from) = (*self.roots.get(scope)?, self.catalog.find(from.id)?);
        let found = self.directory.find(&self.chart, root, from, path, is_own);
        found.ok().map(|state| self.catalog.state(state))
    }
}

/// The drawn states by name. Hidden states are not on any path.
#[derive(Default)]
pub(super) struct Directory<'a> {
    by_parent: HashMap<(StateIndex, Cow<'a, str>), StateIndex, RandomState>,
    by_name: HashMap<Cow<'a, str>, Vec<StateIndex>, RandomState>,
}

impl<'a> Directory<'a> {
    /// False if `parent` has a child of that name already.
    pub(super) fn add(&mut self, parent: StateIndex, name: &'a str, child: StateIndex) -> bool {
        self.by_name.entry(name.into()).or_default().push(child);
        *self.by_parent.entry((parent, name.into())).or_insert(child) == child
    }

    fn follow(&self, from: StateIndex, path: &str) -> Option<StateIndex> {
        let child = |state, name| self.by_parent.get(&(state, Cow::Borrowed(name))).copied();
        if path.bytes().any(|byte| byte == b'/') {
            path.split('/').try_fold(from, child)
        } else {
            child(from, path)
        }
    }

    /// The state at `path` from `root` if it starts with `/`, or else from `from` or the nearest state around it.
    fn nearby(
        &self,
        chart: &Chart,
        root: StateIndex,
        from: StateIndex,
        path: &str,
    ) -> Option<StateIndex> {
        match path.strip_prefix('/') {
            Some("") => Some(root),
            Some(below) => self.follow(root, below),
            None => {
                let mut levels = chart.lineage(from).take_while(|&level| chart.holds(root, level));
                levels.find_map(|level| self.follow(level, path))
            }
        }
    }

    /// The state that `path` names in the file whose root is `root`; or else all that it could name.
    pub(super) fn find(
        &self,
        chart: &Chart,
        root: StateIndex,
        from: StateIndex,
        path: &str,
        is_own: impl Fn(StateIndex) -> bool,
    ) -> Result<StateIndex, Vec<StateIndex>> {
        let near = self.nearby(chart, root, from, path);
        if near.is_some() || path.starts_with('/') {
            return near.ok_or_else(Vec::new);
        }
        let (first, rest) =
            path.split_once('/').map_or((path, None), |(first, rest)| (first, Some(rest)));
        let starts = self.by_name.get(first).into_iter().flatten().copied();
        let starts = starts.filter(|&start| start != root && chart.holds(root, start));
        let mut found: Vec<_> = starts
            .filter_map(|start| rest.map_or(Some(start), |rest| self.follow(start, rest)))
            .collect();
        if found.iter().any(|&state| is_own(state)) {
            found.retain(|&state| is_own(state));
        }
        found.sort();
        if let [only] = found[..] { Ok(only) } else { Err(found) }
    }

    fn into_owned(self) -> Directory<'static> {
        let owned = |name: Cow<str>| Cow::Owned(name.into_owned());
        let by_parent = self.by_parent.into_iter();
        Directory {
            by_parent: by_parent.map(|((parent, name), id)| ((parent, owned(name)), id)).collect(),
            by_name: self.by_name.into_iter().map(|(name, ids)| (owned(name), ids)).collect(),
        }
    }
}
