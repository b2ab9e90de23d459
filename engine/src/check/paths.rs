//! Looks states up by their paths.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use foldhash::fast::RandomState;

use super::ReferenceKind;
use super::builder::Builder;
use super::structure::Draft;
use super::units::Units;
use crate::catalog::Catalog;
use crate::chart::{Chart, StateIndex};
use crate::model::Names;
use crate::{Origin, Problem, Sources, State, StateRole};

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
    /// For each state: whether the file itself has it, and not one of its sub-machines.
    is_own: Vec<bool>,
}

impl StatePaths {
    /// Reads the file called `name`. One that cannot be read has no states.
    pub fn load(name: &str, sources: &dyn Sources) -> StatePaths {
        let (units, _) = Units::load(name, sources);
        let Some(main) = units.main() else { return StatePaths::default() };
        let mut builder = Builder::new(&units, false);
        builder.grow_machine(main);
        let is_own = builder.chart.states.iter().map(|state| builder.is_own(0, state.id)).collect();
        StatePaths {
            catalog: Catalog::new(&builder.chart),
            directory: builder.directory.into_owned(),
            chart: builder.chart,
            is_own,
        }
    }

    /// All states in document order, starting with the root.
    pub fn states(&self) -> &[State] {
        &self.catalog.states
    }

    /// The state that `path` names, if the file writes it in the state `from`.
    pub fn find(&self, from: &State, path: &str) -> Option<&State> {
        let is_own = |state: StateIndex| self.is_own[state.index()];
        let (root, from) = (StateIndex::ROOT, self.catalog.find(from.id)?);
        match self.directory.candidates(&self.chart, root, from, path, is_own)[..] {
            [only] => Some(self.catalog.state(only)),
            _ => None,
        }
    }
}

/// The drawn states by name. Hidden states are not on any path.
#[derive(Default)]
pub(super) struct Directory<'a> {
    by_parent: HashMap<(StateIndex, Cow<'a, str>), StateIndex, RandomState>,
    by_name: HashMap<Cow<'a, str>, Vec<StateIndex>, RandomState>,
    uids: HashSet<(usize, &'a str)>,
}

impl<'a> Directory<'a> {
    /// False if `parent` has a child of that name already.
    pub(super) fn add(&mut self, parent: StateIndex, name: &'a str, child: StateIndex) -> bool {
        self.by_name.entry(name.into()).or_default().push(child);
        *self.by_parent.entry((parent, name.into())).or_insert(child) == child
    }

    /// False if a state of that scope has the uid already.
    pub(super) fn claim_uid(&mut self, scope: usize, uid: &'a str) -> bool {
        self.uids.insert((scope, uid))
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

    /// The states that `path` could name in the file whose root is `root`; exactly one if it is sound.
    fn candidates(
        &self,
        chart: &Chart,
        root: StateIndex,
        from: StateIndex,
        path: &str,
        is_own: impl Fn(StateIndex) -> bool,
    ) -> Vec<StateIndex> {
        let near = self.nearby(chart, root, from, path);
        if near.is_some() || path.starts_with('/') {
            return near.into_iter().collect();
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
        found
    }

    fn into_owned(self) -> Directory<'static> {
        let owned = |name: Cow<str>| Cow::Owned(name.into_owned());
        let by_parent = self.by_parent.into_iter();
        Directory {
            by_parent: by_parent.map(|((parent, name), id)| ((parent, owned(name)), id)).collect(),
            by_name: self.by_name.into_iter().map(|(name, ids)| (owned(name), ids)).collect(),
            uids: HashSet::new(),
        }
    }
}

impl Names {
    /// Each name with its place, given the place of the whole.
    pub(super) fn placed(&self, at: &Origin) -> Vec<(&str, Origin)> {
        match self {
            Names::One(name) => vec![(name, at.clone())],
            Names::Many(names) => names
                .iter()
                .enumerate()
                .map(|(index, name)| (name.as_str(), at.clone().item(index)))
                .collect(),
        }
    }
}

impl Builder<'_> {
    /// The state that `path` names as seen from `from`. The path is the bytes `span` of the string at `at`.
    pub(super) fn state_at(
        &mut self,
        scope: usize,
        from: StateIndex,
        path: &str,
        at: &Origin,
        span: Range<usize>,
    ) -> Option<StateIndex> {
        let near = self.directory.nearby(&self.chart, self.scopes[scope].root, from, path);
        let found = if near.is_some() { Vec::new() } else { self.candidates(scope, from, path) };
        let problem = match (near, &found[..]) {
            (Some(state), _) | (_, &[state]) => {
                if self.keeps_uses {
                    let origin = self.chart.state(state).origin.clone();
                    self.refer(ReferenceKind::State, at, Some(span), &origin);
                }
                return Some(state);
            }
            (_, []) if self.is_incomplete || self.is_library => return None,
            (_, []) => self.unknown_state(scope, from, path),
            _ => {
                let paths: Vec<_> = found
                    .iter()
                    .take(4)
                    .map(|&state| format!("`{}`", self.chart.state(state).path))
                    .collect();
                Problem::error(
                    "ambiguous-state",
                    format!("`{path}` could be {}", paths.join(" or ")),
                )
                .remedy("give more of the path")
            }
        };
        self.report(at, problem.span(span));
        None
    }

    /// The states that `names` leads to, if they can all be active at once.
    pub(super) fn targets(
        &mut self,
        scope: usize,
        from: StateIndex,
        names: &Names,
        at: &Origin,
    ) -> Option<Vec<StateIndex>> {
        if let Names::One(path) = names {
            self.spend(at, 0)?;
            return Some(vec![self.state_at(scope, from, path, at, 0..path.len())?]);
        }
        let placed = names.placed(at);
        self.spend(at, placed.len() * placed.len() / 16)?;
        let found =
            placed.iter().map(|(path, at)| self.state_at(scope, from, path, at, 0..path.len()));
        let targets: Vec<StateIndex> =
            found.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        if targets.is_empty() {
            return self.error(
                at,
                "misuse",
                "this list names no state",
                "name one, or remove the key",
            );
        }
        // A history stands for anything inside its parent.
        let extent = |id: StateIndex| {
            Some(self.chart.state(id))
                .filter(|s| s.is_history())
                .and_then(|s| s.parent)
                .unwrap_or(id)
        };
        let mut pairs = targets
            .iter()
            .enumerate()
            .flat_map(|(index, &a)| targets[..index].iter().map(move |&b| (b, a)));
        let clash = pairs.find(|&(a, b)| {
            let meeting =
                self.chart.lineage(extent(a)).find(|&above| self.chart.holds(above, extent(b)));
            meeting.is_none_or(|m| {
                m == extent(a)
                    || m == extent(b)
                    || self.chart.state(m).kind != crate::StateKind::Parallel
            })
        });
        let Some((a, b)) = clash else { return Some(targets) };
        let message = format!(
            "`{}` and `{}` are not in different layers",
            self.chart.state(a).label(),
            self.chart.state(b).label()
        );
        self.error(at, "misuse", message, "name one state for each layer of a parallel state")
    }

    /// The states that `path` could name; exactly one if it is sound.
    pub(super) fn candidates(&self, scope: usize, from: StateIndex, path: &str) -> Vec<StateIndex> {
        let (root, is_own) = (self.scopes[scope].root, |state| self.is_own(scope, state));
        self.directory.candidates(&self.chart, root, from, path, is_own)
    }

    fn is_own(&self, scope: usize, state: StateIndex) -> bool {
        let Draft::Drawn(parts) = &self.drafts[state.index()] else { return false };
        parts[0].scope == scope
    }

    fn unknown_state(&self, scope: usize, from: StateIndex, path: &str) -> Problem {
        let problem = Problem::error("unknown-state", format!("there is no state `{path}`"))
            .remedy("name a child, a sibling, or a path that ends in only one state");
        // Other tools write `../b`, `#b` and `a.b`; and a state may have moved away from its path.
        let respelt = path.trim_start_matches(['.', '/', '#']).replace(['.', '\\'], "/");
        let last = respelt.rsplit('/').next().unwrap_or_default();
        let is_sound = |guess: &&str| self.candidates(scope, from, guess).len() == 1;
        match Some(respelt.as_str()).filter(is_sound) {
            Some(guess) => problem.offer(guess),
            None => {
                match problem.suggest(path, self.endings_like(scope, path).take(self.patience())) {
                    problem if problem.fix.is_none() && is_sound(&last) => problem.offer(last),
                    problem => problem,
                }
            }
        }
    }

    /// The endings of all paths in `scope` that have as many parts as `path`.
    fn endings_like(&self, scope: usize, path: &str) -> impl Iterator<Item = String> {
        let root = self.chart.state(self.scopes[scope].root);
        let (is_absolute, slashes) = (path.starts_with('/'), path.matches('/').count());
        self.chart.states[root.descendants()]
            .iter()
            .filter(|state| state.role == StateRole::Drawn)
            .map(move |state| {
                let inner = state.path[root.path.len()..].trim_start_matches('/');
                match inner.rmatch_indices('/').nth(slashes) {
                    _ if is_absolute => format!("/{inner}"),
                    Some((slash, _)) => inner[slash + 1..].to_owned(),
                    None => inner.to_owned(),
                }
            })
    }
}
