//! Looks states up by their paths.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::ReferenceKind;
use super::builder::Builder;
use super::structure::Draft;
use crate::model::Names;
use crate::{Origin, Problem, StateId, StateRole};

/// The drawn states by name. Hidden states are not on any path.
#[derive(Default)]
pub(super) struct Directory<'a> {
    by_parent: HashMap<StateId, HashMap<&'a str, StateId>>,
    by_name: HashMap<&'a str, Vec<StateId>>,
    uids: HashSet<(usize, &'a str)>,
}

impl<'a> Directory<'a> {
    /// False if `parent` has a child of that name already.
    pub(super) fn add(&mut self, parent: StateId, name: &'a str, child: StateId) -> bool {
        self.by_name.entry(name).or_default().push(child);
        *self.by_parent.entry(parent).or_default().entry(name).or_insert(child) == child
    }

    /// False if a state of that scope has the uid already.
    pub(super) fn claim_uid(&mut self, scope: usize, uid: &'a str) -> bool {
        self.uids.insert((scope, uid))
    }

    fn follow(&self, from: StateId, path: &str) -> Option<StateId> {
        path.split('/').try_fold(from, |state, name| self.by_parent.get(&state)?.get(name).copied())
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
                .map(|(index, name)| (name.as_str(), at.join(index)))
                .collect(),
        }
    }
}

impl Builder<'_> {
    /// The state that `path` names as seen from `from`. The path is the bytes `span` of the string at `at`.
    pub(super) fn state_at(
        &mut self,
        scope: usize,
        from: StateId,
        path: &str,
        at: &Origin,
        span: Range<usize>,
    ) -> Option<StateId> {
        let found = self.candidates(scope, from, path);
        let problem = match found[..] {
            [state] => {
                let origin = self.chart.state(state).origin.clone();
                self.refer(ReferenceKind::State, at, Some(span), &origin);
                return Some(state);
            }
            [] if self.is_incomplete || self.is_library => return None,
            [] => self.unknown_state(scope, from, path),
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
        from: StateId,
        names: &Names,
        at: &Origin,
    ) -> Option<Vec<StateId>> {
        let placed = names.placed(at);
        self.spend(at, placed.len() * placed.len() / 16)?;
        let found =
            placed.iter().map(|(path, at)| self.state_at(scope, from, path, at, 0..path.len()));
        let targets: Vec<StateId> = found.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        if targets.is_empty() {
            return self.error(
                at,
                "misuse",
                "this list names no state",
                "name one, or remove the key",
            );
        }
        // A history stands for anything inside its parent.
        let extent = |id: StateId| {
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
    pub(super) fn candidates(&self, scope: usize, from: StateId, path: &str) -> Vec<StateId> {
        let root = self.scopes[scope].root;
        if let Some(below) = path.strip_prefix('/') {
            return if below.is_empty() {
                vec![root]
            } else {
                self.directory.follow(root, below).into_iter().collect()
            };
        }
        let mut levels =
            self.chart.lineage(from).take_while(|&level| self.chart.holds(root, level));
        if let Some(found) = levels.find_map(|level| self.directory.follow(level, path)) {
            return vec![found];
        }
        let (first, rest) =
            path.split_once('/').map_or((path, None), |(first, rest)| (first, Some(rest)));
        let starts = self.directory.by_name.get(first).into_iter().flatten().copied();
        let starts = starts.filter(|&start| start != root && self.chart.holds(root, start));
        let mut found: Vec<_> = starts
            .filter_map(|start| rest.map_or(Some(start), |rest| self.directory.follow(start, rest)))
            .collect();
        let is_own = |state: &StateId| matches!(&self.drafts[state.index()], Draft::Drawn(parts) if parts[0].scope == scope);
        if found.iter().any(is_own) {
            found.retain(is_own);
        }
        found.sort();
        found
    }

    fn unknown_state(&self, scope: usize, from: StateId, path: &str) -> Problem {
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
