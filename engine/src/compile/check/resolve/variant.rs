//! Finds what variants replace in their base, and what they add to it.

use super::Part;
use super::declare::Declarer;
use super::symbols::Scope;
use crate::compile::check::ReferenceKind;
use crate::compile::check::report::Report;
use crate::document::model::{self, Kind, Position};
use crate::{Origin, Problem};

/// What one variant adds to a state.
pub(in crate::compile::check) struct Addition<'a> {
    pub model: &'a model::Addition,
    pub origin: Origin,
    pub scope: usize,
}

/// Whether a key of `replace` or `add` names the state at `path` of its file.
fn names(key: &str, path: &str) -> bool {
    path.strip_suffix(key).is_some_and(|it| it.ends_with('/'))
        || path == key.trim_start_matches('/')
}

/// The state that the variants of `scope` put in place of the one at `path`.
pub(super) fn replacement<'a>(
    d: &mut Declarer<'_, 'a>,
    scope: usize,
    path: &str,
) -> Option<Part<'a>> {
    let (Scope { chain, matches, .. }, mut found) = (&mut d.symbols.scopes[scope], None);
    for variant in &chain[1..] {
        for (key, model) in variant.file.replace.iter().filter(|it| names(it.0, path)) {
            let origin = variant.origin.join("replace").join(key);
            *matches.entry(origin.clone()).or_default() += 1;
            found = Some(Part { model, origin, scope });
        }
    }
    found
}

/// What the variants of the file that writes `part` add to it. `path` is its path in the whole bot.
pub(super) fn additions<'a>(
    d: &mut Declarer<'_, 'a>,
    part: &Part<'a>,
    path: &str,
) -> Vec<Addition<'a>> {
    let (Scope { chain, matches, root, .. }, mut found) =
        (&mut d.symbols.scopes[part.scope], Vec::new());
    let path = path[d.chart.state(*root).path.len()..].trim_start_matches('/');
    for variant in chain.iter().skip_while(|unit| unit.origin.file != part.origin.file).skip(1) {
        d.report.spend(&variant.origin, variant.file.add.len() / 16);
        for (key, model) in variant.file.add.iter().filter(|it| names(it.0, path)) {
            let origin = variant.origin.join("add").join(key);
            *matches.entry(origin.clone()).or_default() += 1;
            d.report.uses.add(ReferenceKind::State, &origin, None, &part.origin);
            d.report.check_keys(model, Position::default(), &origin);
            if has_room(d.report, part.model, model, &origin).is_some() {
                found.push(Addition { model, origin, scope: part.scope });
            }
        }
    }
    found
}

fn has_room(
    report: &mut Report,
    state: &model::State,
    addition: &model::Addition,
    at: &Origin,
) -> Option<()> {
    let remedy = "add to another state, or `replace` this one";
    let cause = match state.kind {
        Some(Kind::History | Kind::DeepHistory) => {
            return report.fail(at, "misuse", "a history has no states or transitions", remedy);
        }
        _ if addition.states.is_empty() => return Some(()),
        Some(Kind::Final) => "a final state has nothing inside",
        _ if state.machine.is_some() => "a state with a `machine` takes its states from that file",
        _ if state.tree.is_some() || state.schedule.is_some() => {
            "a state with a tree or schedule has no `states`"
        }
        _ => return Some(()),
    };
    report.fail(&at.join("states"), "misuse", cause, remedy)
}

/// The children of `body`, with those that `additions` bring.
pub(super) fn children<'a>(
    report: &mut Report,
    body: &Part<'a>,
    additions: &[Addition<'a>],
) -> Vec<Part<'a>> {
    let part = |(model, origin)| Part { model, origin, scope: body.scope };
    let mut children: Vec<_> = body.origin.items("states", &body.model.states).map(part).collect();
    for Addition { model, origin, .. } in additions {
        let before = model
            .before
            .as_ref()
            .and_then(|name| position(report, &children, name, &origin.join("before")));
        let index = before.unwrap_or(children.len());
        children.splice(index..index, origin.items("states", &model.states).map(part));
    }
    children
}

fn position(report: &mut Report, children: &[Part], name: &str, at: &Origin) -> Option<usize> {
    let names = children.iter().map(|child| child.model.name.as_deref().unwrap_or_default());
    let Some(index) = names.clone().position(|known| known == name) else {
        let problem = Problem::error("unknown-state", format!("that state has no child `{name}`"))
            .remedy("name one of its children, or remove `before`");
        return report.unknown(at, problem.suggest(name, names.take(report.suggestion_limit())));
    };
    report.uses.add(ReferenceKind::State, at, Some(0..name.len()), &children[index].origin);
    Some(index)
}

/// Reports each path under `replace` and `add` that does not name exactly one state.
pub(super) fn check_paths(d: &mut Declarer, scope: usize) {
    let Scope { chain, matches, .. } = &d.symbols.scopes[scope];
    for (index, variant) in chain.iter().enumerate().skip(1) {
        let may_be_gone = chain[index + 1..].iter().any(|later| !later.file.replace.is_empty());
        let replaced = variant.file.replace.keys().map(|path| ("replace", path));
        for (key, path) in replaced.chain(variant.file.add.keys().map(|path| ("add", path))) {
            let at = variant.origin.join(key).join(path);
            match matches.get(&at) {
                Some(1) => {}
                Some(_) => {
                    let message = format!("several states of the base end in `{path}`");
                    d.report.error(
                        &at,
                        "ambiguous-state",
                        message,
                        "give the whole path, with a leading `/`",
                    );
                }
                None if may_be_gone => {}
                None => {
                    let problem = Problem::error("unknown-state", format!("the base has no state `{path}`"))
                        .remedy("give the path of a state that is written in the base file, and is not inside a replaced one");
                    let known =
                        d.chart.states.iter().map(|it| &it.name).filter(|name| *name != path);
                    d.report.unknown::<()>(&at, problem.suggest(path, known));
                }
            }
        }
    }
}
