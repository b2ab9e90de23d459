//! Looks states up by their paths.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use foldhash::fast::RandomState;

use super::ReferenceKind;
use super::builder::Builder;
use super::structure::Draft;
use crate::model::Names;
use crate::{Origin, Problem, StateId, StateRole};

/// The drawn states by name. Hidden states are not on any path.
#[derive(Default)]
pub(super) struct Directory<'a> {
    by_parent: HashMap<(StateId, &'a str), StateId, RandomState>,
    by_name: HashMap<&'a str, Vec<StateId>, RandomState>,
    uids: HashSet<(usize, &'a str)>,
}

impl<'a> Directory<'a> {
    /// False if `parent` has a child of that name already.
    pub(super) fn add(&mut self, parent: StateId, name: &'a str, child: StateId) -> bool {
        self.by_name.entry(name).or_default().push(child);
        *self.by_parent.entry((parent, name)).or_insert(child) == child
    }

    /// False if a state of that scope has the uid already.
    pub(super) fn claim_uid(&mut self, scope: usize, uid: &'a str) -> bool {
        self.uids.insert((scope, uid))
    }

    fn follow(&self, from: StateId, path: &str) -> Option<StateId> {
        let child = |state, name| self.by_parent.get(&(state, name)).copied();
        if path.bytes().any(|byte| byte == b'/') {
            path.split('/').try_fold(from, child)
        } else {
            child(from, path)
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
        from: StateId,
        path: &str,
        at: &Origin,
        span: Range<usize>,
    ) -> Option<StateId> {
        let near = self.nearby(scope, from, path);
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
        from: StateId,
        names: &Names,
        at: &Origin,
    ) -> Option<Vec<StateId>> {
        if let Names::One(path) = names {
            self.spend(at, 0)?;
            return Some(vec![self.state_at(scope, from, path, at, 0..path.len())?]);
        }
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
        let (near, root) = (self.nearby(scope, from, path), self.scopes[scope].root);
        if near.is_some() || path.starts_with('/') {
            return near.into_iter().collect();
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

    /// The state at `path` from the root if it starts with `/`, or else from `from` or the nearest state around it.
    fn nearby(&self, scope: usize, from: StateId, path: &str) -> Option<StateId> {
        let root = self.scopes[scope].root;
        match path.strip_prefix('/') {
            Some("") => Some(root),
            Some(below) => self.directory.follow(root, below),
            None => {
                let mut levels =
                    self.chart.lineage(from).take_while(|&level| self.chart.holds(root, level));
                levels.find_map(|level| self.directory.follow(level, path))
            }
        }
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
