//! The longest stays, with one line for each thing that a bot did.

use botchart::debug::Stay;
use std::collections::{HashMap, HashSet};

/// A stay, together with those in the states and nodes around it that began and ended with it.
#[derive(Clone)]
pub(crate) struct Nest {
    /// That in the innermost, with the usual length of the one for which it is most unusual.
    pub stay: Stay,
    /// The name of the innermost, after that of the outermost if there are several.
    pub title: String,
}

/// Keeps the order of `stays`.
pub(super) fn nests(stays: &[Stay]) -> Vec<Nest> {
    let stretch = |stay: &Stay| (stay.entity, stay.first, stay.last);
    let mut together: HashMap<_, Vec<&str>> = HashMap::new();
    stays.iter().for_each(|stay| together.entry(stretch(stay)).or_default().push(&stay.state));
    let holds = |outer: &str, inner: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let name = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
    let mut listed = HashSet::new();
    let nest = |stay: &Stay| {
        let paths = together[&stretch(stay)].iter().copied();
        let inner = paths.clone().filter(|it| holds(&stay.state, it)).max_by_key(|it| it.len())?;
        let outer = paths.filter(|it| holds(it, inner)).min_by_key(|it| it.len())?;
        let title = if outer == inner {
            name(inner)
        } else {
            format!("{} › {}", name(outer), name(inner))
        };
        let is_new = listed.insert((stretch(stay), inner));
        let mut stay = stay.clone();
        inner.clone_into(&mut stay.state);
        is_new.then_some(Nest { stay, title })
    };
    stays.iter().filter_map(nest).collect()
}
