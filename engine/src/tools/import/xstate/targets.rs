//! Finds the targets of transitions, and what they exit.

use super::{Part, Reader};
use crate::Problem;
use crate::tools::import::draft::{Kind, ROOT, Transition};

impl Reader<'_> {
    /// The state that a transition of `source` names: `sibling`, `.child` or `#id`, each with more keys after dots.
    pub(super) fn target(&mut self, source: usize, part: &Part) -> Option<usize> {
        let is_inside = part.json.as_str().is_some_and(|path| path.starts_with('.'));
        self.follow(self.draft.states[source].parent.filter(|_| !is_inside).unwrap_or(source), part)
    }

    /// The state at a path from `base`, or from an id.
    pub(super) fn follow(&mut self, base: usize, part: &Part) -> Option<usize> {
        let Some(path) = part.json.as_str() else {
            return self.misshapen(part, "the name of a state");
        };
        let found = self.find(base, path);
        if found.is_none() {
            let problem = Problem::error("unknown-state", format!("there is no state `{path}`"));
            let children = self.draft.states[base]
                .children
                .iter()
                .map(|&child| &self.draft.states[child].name);
            let problem = problem.remedy("name a sibling, a `.child` or an `#id`");
            let problem = if self.draft.has_many_errors() {
                problem
            } else {
                problem.suggest(path.trim_start_matches('.'), children)
            };
            self.draft.report(&part.place(), problem);
        }
        found
    }

    pub(super) fn find(&self, base: usize, path: &str) -> Option<usize> {
        let descend = |base: usize, keys: &[String]| {
            keys.iter()
                .filter(|key| !key.is_empty())
                .try_fold(base, |state, key| self.keys.get(&(state, key.as_str())).copied())
        };
        // XState cannot reach a key or an id with a plain dot in it, but there is no doubt what was meant.
        let (keys, whole) = (split(path), path.trim_start_matches(['.', '#']));
        match keys[0].strip_prefix('#') {
            // A definition names each state by its whole id.
            Some(_) if self.is_definition && self.ids.contains_key(whole) => Some(self.ids[whole]),
            Some(id) => self
                .ids
                .get(id)
                .and_then(|&state| descend(state, &keys[1..]))
                .or(self.ids.get(whole).copied()),
            None => descend(base, &keys).or(self.keys.get(&(base, whole)).copied()),
        }
    }

    /// Has a transition exit what XState's would. There a parallel state can stay active, and so can a source that is the target.
    pub(super) fn aim(
        &self,
        source: usize,
        targets: Vec<usize>,
        reenter: bool,
        transition: &mut Transition,
    ) {
        let draft = &self.draft;
        if targets.is_empty() {
            return;
        }
        let stays = !reenter && targets.iter().all(|&target| draft.holds(source, target));
        let around = draft
            .lineage(source)
            .skip(1)
            .find(|&above| targets.iter().all(|&target| draft.is_below(target, above)));
        transition.to = draft.innermost(targets);
        let domain = match around {
            _ if stays => source,
            Some(around) => around,
            None if reenter => return transition.reenter = transition.to != [ROOT],
            None => ROOT,
        };
        let state = &draft.states[domain];
        if transition.to == [domain] {
            transition.to = if state.kind == Kind::Parallel {
                draft.real_children(domain).collect()
            } else {
                state.initial.clone()
            };
        }
        if state.kind == Kind::Parallel {
            transition.inside = Some(domain).filter(|_| !transition.to.is_empty());
        } else if !stays {
            let leads_inside = transition.to.iter().all(|&target| draft.is_below(target, source));
            transition.reenter = leads_inside && draft.states[source].kind == Kind::Plain;
        }
    }
}

/// The keys between the dots. A backslash makes the next character a part of its key.
fn split(path: &str) -> Vec<String> {
    let (mut keys, mut key, mut characters) = (Vec::new(), String::new(), path.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => key.extend(characters.next()),
            '.' => keys.push(std::mem::take(&mut key)),
            _ => key.push(character),
        }
    }
    keys.push(key);
    keys
}
