//! Compares the bots with what a line expects.

use std::collections::BTreeSet;

use super::{Call, Expect, Stage};
use crate::document::json::pointer;
use crate::{BotId, Problem, Problems, StateId, Value};

/// Floats count as equal within this share of the larger, or of 1.
const TOLERANCE: f32 = 1e-5;

impl Stage {
    /// The expectations that fail, each for the first bot that fails it. `Err` if one makes no sense.
    pub(super) fn failures(&self, expect: &Expect) -> Result<Vec<Problem>, Problems> {
        let mut failures = Vec::new();
        if let Some(paths) = &expect.active {
            failures.extend(self.check_active(paths)?);
        }
        for (path, &expected) in &expect.count {
            let place = pointer("/expect/count", path);
            let found = self.crowd.count(self.leaf(path).map_err(|problem| problem.at(&*place))?);
            if found != expected as usize {
                let message = format!(
                    "at tick {}: expected {expected} of the bots in `{path}`, but found {found}",
                    self.ticks()
                );
                failures.push(Problem::error("expectation", message).at(place));
            }
        }
        for (name, json) in &expect.vars {
            let expected = self.read_value(name, json, "/expect/vars")?;
            failures.extend(self.first_failure(&pointer("/expect/vars", name), |bot| {
                let found =
                    self.value(bot, name).ok().filter(|&found| !is_close(found, expected))?;
                Some(format!("expected `{name}` to be {expected}, but it is {found}"))
            }));
        }
        if let Some(guard) = &expect.when {
            failures.extend(self.check_guard(guard)?);
        }
        if let Some(expected) = &expect.actions {
            failures.extend(self.first_failure("/expect/actions", |bot| {
                let found = self.actions_of(bot);
                let agree = |(call, written): (&Call, &String)| call.matches(written);
                (found.len() != expected.len() || !found.iter().zip(expected).all(agree)).then(
                    || {
                        format!(
                            "expected the actions {}, but found {}",
                            list(expected),
                            list(found)
                        )
                    },
                )
            }));
        }
        if let Some(expected) = &expect.tasks {
            failures.extend(self.first_failure("/expect/tasks", |bot| {
                let found = self.tasks_of(bot);
                (!is_same_set(found.clone(), expected)).then(|| {
                    format!("expected the tasks {}, but found {}", list(expected), list(&found))
                })
            }));
        }
        Ok(failures)
    }

    fn check_active(&self, paths: &[String]) -> Result<Option<Problem>, Problem> {
        let mut expected = BTreeSet::new();
        for (index, path) in paths.iter().enumerate() {
            expected.insert(
                self.leaf(path).map_err(|problem| problem.at(pointer("/expect/active", index)))?,
            );
        }
        let mut expected: Vec<StateId> = expected.into_iter().collect();
        expected.sort_by_key(|state| state.index());
        Ok(self.first_failure("/expect/active", |bot| {
            let found = self.crowd.leaves(bot).into_iter().flatten().map(|leaf| leaf.id);
            (!found.eq(expected.iter().copied())).then(|| {
                format!(
                    "expected {} to be active, but found {}",
                    list(paths),
                    list(&self.leaves(bot))
                )
            })
        }))
    }

    /// Only leaves can be meant, so a name that a leaf shares with other states is not ambiguous.
    fn leaf(&self, path: &str) -> Result<StateId, Problem> {
        let ends_so = |full: &str| {
            full.strip_suffix(path).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let mut leaves =
            self.machine().states().iter().filter(|state| state.is_leaf && ends_so(&state.path));
        match (leaves.next(), leaves.next()) {
            (Some(only), None) => Ok(only.id),
            _ => self.machine().state(path).map_err(|error| {
                Problem::error("unknown-state", error.to_string()).remedy(
                    "name a leaf state by the end of its path, or from the root with a leading `/`",
                )
            }),
        }
    }

    fn check_guard(&self, guard: &str) -> Result<Option<Problem>, Problems> {
        let relocate =
            |problem| Problem { file: String::new(), line: 0, ..problem }.at("/expect/when");
        let query = self.machine().query(guard);
        let query =
            query.map_err(|problems| problems.into_iter().map(relocate).collect::<Problems>())?;
        let matching: BTreeSet<BotId> =
            self.crowd.matching(&self.game, &query)?.into_iter().collect();
        Ok(self.first_failure("/expect/when", |bot| {
            (!matching.contains(&bot)).then(|| {
                let words = crate::document::syntax::tokens(guard)
                    .into_iter()
                    .map(|token| &guard[token.span]);
                let shown = |name| Some(format!("; `{name}` is {}", self.value(bot, name).ok()?));
                let values: BTreeSet<String> = words.filter_map(shown).collect();
                format!("expected `{guard}` to be true{}", String::from_iter(values))
            })
        }))
    }

    fn first_failure(
        &self,
        place: &str,
        test: impl Fn(BotId) -> Option<String>,
    ) -> Option<Problem> {
        self.cast().into_iter().find_map(|bot| Some(self.failure(bot, &test(bot)?).at(place)))
    }

    pub(super) fn failure(&self, bot: BotId, what: &str) -> Problem {
        let who =
            if self.bots.len() > 1 { format!(", bot {}", bot.index()) } else { String::new() };
        Problem::error("expectation", format!("at tick {}{who}: {what}", self.ticks()))
    }
}

fn is_close(found: Value, expected: Value) -> bool {
    let near = |a: f32, b: f32| match b.is_finite() {
        true => (a - b).abs() <= TOLERANCE * b.abs().max(1.0),
        false => a == b || a.is_nan() && b.is_nan(),
    };
    match (found, expected) {
        (Value::Float(a), Value::Float(b)) => near(a, b),
        (Value::Vec3(a), Value::Vec3(b)) => a.into_iter().zip(b).all(|(a, b)| near(a, b)),
        _ => found == expected,
    }
}

fn is_same_set(mut found: Vec<Call>, expected: &[String]) -> bool {
    // Whole calls go first, so that a bare name cannot take the one that they need.
    let (calls, names): (Vec<_>, Vec<_>) =
        expected.iter().partition(|written| written.contains('('));
    let take = |written: &String| {
        let index = found.iter().position(|call| call.matches(written));
        index.map(|index| found.remove(index)).is_some()
    };
    calls.into_iter().chain(names).all(take) && found.is_empty()
}

pub(super) fn list(items: &[impl ToString]) -> String {
    format!("[{}]", items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
}
