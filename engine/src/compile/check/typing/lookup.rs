//! Binds each use of a name to its declaration, notes the reference, and reports a name that is unknown.

use super::expression::Context;
use crate::compile::chart::{EventId, StateIndex};
use crate::compile::check::report::Report;
use crate::compile::check::resolve::{Name, Provided, Resolved, Signature};
use crate::compile::check::{ReferenceKind, all};
use crate::document::model::Names;
use crate::document::syntax::ast::{Span, Word};
use crate::document::syntax::{FUNCTIONS, Function, KEYWORDS};
use crate::{Origin, Problem, Role, StateKind, StateRole, Type};

pub(super) struct Lookup<'r, 'a> {
    pub resolved: &'r Resolved<'a>,
    pub report: &'r mut Report,
}

/// Each name with its place, given the place of the whole.
pub(super) fn placed<'n>(names: &'n Names, at: &Origin) -> Vec<(&'n str, Origin)> {
    match names {
        Names::One(name) => vec![(name, at.clone())],
        Names::Many(names) => {
            (0..).zip(names).map(|(i, name)| (&**name, at.clone().item(i))).collect()
        }
    }
}

impl Lookup<'_, '_> {
    /// The state that `path` names as seen from `from`. The path is the bytes `span` of the string at `at`.
    pub(super) fn state(
        &mut self,
        scope: usize,
        from: StateIndex,
        path: &str,
        at: &Origin,
        span: Span,
    ) -> Option<StateIndex> {
        let chart = &self.resolved.chart;
        let problem = match self.resolved.find_state(scope, from, path) {
            Ok(state) => {
                self.report.uses.add(
                    ReferenceKind::State,
                    at,
                    Some(span),
                    &chart.state(state).origin,
                );
                return Some(state);
            }
            Err(several) if !several.is_empty() => {
                let paths = several.iter().take(4).map(|&it| format!("`{}`", chart.state(it).path));
                let message =
                    format!("`{path}` could be {}", paths.collect::<Vec<_>>().join(" or "));
                Problem::error("ambiguous-state", message).remedy("give more of the path")
            }
            Err(_) if self.report.is_incomplete || self.resolved.is_library => return None,
            Err(_) => self.unknown_state(scope, from, path),
        };
        self.report.add(at, problem.span(span));
        None
    }

    fn unknown_state(&self, scope: usize, from: StateIndex, path: &str) -> Problem {
        let problem = Problem::error("unknown-state", format!("there is no state `{path}`"))
            .remedy("name a child, a sibling, or a path that ends in only one state");
        // Other tools write `../b`, `#b` and `a.b`; and a state may have moved away from its path.
        let respelt = path.trim_start_matches(['.', '/', '#']).replace(['.', '\\'], "/");
        let last = respelt.rsplit('/').next().unwrap_or_default();
        let is_state = |guess| self.resolved.find_state(scope, from, guess).is_ok();
        if is_state(&respelt) {
            return problem.offer(&respelt);
        }
        let endings = self.endings_like(scope, path).take(self.report.suggestion_limit());
        match problem.suggest(path, endings) {
            problem if problem.fix.is_none() && is_state(last) => problem.offer(last),
            problem => problem,
        }
    }

    /// The endings of all paths in `scope` that have as many parts as `path`.
    fn endings_like(&self, scope: usize, path: &str) -> impl Iterator<Item = String> {
        let chart = &self.resolved.chart;
        let root = chart.state(self.resolved.symbols.scopes[scope].root);
        let (is_absolute, slashes) = (path.starts_with('/'), path.matches('/').count());
        let drawn =
            chart.states[root.descendants()].iter().filter(|it| it.role == StateRole::Drawn);
        drawn.map(move |state| {
            let inner = state.path[root.path.len()..].trim_start_matches('/');
            match inner.rmatch_indices('/').nth(slashes) {
                _ if is_absolute => format!("/{inner}"),
                Some((slash, _)) => inner[slash + 1..].to_owned(),
                None => inner.to_owned(),
            }
        })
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
            self.report.spend(at, 0)?;
            return Some(vec![self.state(scope, from, path, at, 0..path.len())?]);
        }
        let (chart, paths) = (&self.resolved.chart, placed(names, at));
        self.report.spend(at, paths.len() * paths.len() / 16)?;
        let targets =
            all(paths.iter().map(|(path, at)| self.state(scope, from, path, at, 0..path.len())))?;
        if targets.is_empty() {
            let remedy = "name one, or remove the key";
            return self.report.fail(at, "misuse", "this list names no state", remedy);
        }
        // A history stands for anything inside its parent.
        let extent =
            |id| chart.state(id).parent.filter(|_| chart.state(id).is_history()).unwrap_or(id);
        let are_orthogonal = |a, b| {
            let common = chart.lineage(a).find(|&above| chart.holds(above, b));
            common
                .is_some_and(|it| it != a && it != b && chart.state(it).kind == StateKind::Parallel)
        };
        for (index, &b) in targets.iter().enumerate() {
            if let Some(&a) =
                targets[..index].iter().find(|&&a| !are_orthogonal(extent(a), extent(b)))
            {
                let (a, b) = (chart.state(a).label(), chart.state(b).label());
                let message = format!("`{a}` and `{b}` are not in different layers");
                let remedy = "name one state for each layer of a parallel state";
                return self.report.fail(at, "misuse", message, remedy);
            }
        }
        Some(targets)
    }

    /// The declared event called `name`, which is the bytes `span` of the string at `at`.
    pub(super) fn event(&mut self, name: &str, at: &Origin, span: Span) -> Option<EventId> {
        let chart = &self.resolved.chart;
        if let Some(event) = chart.event(name) {
            self.report.uses.add(ReferenceKind::Event, at, Some(span), &chart.events[event].origin);
            return Some(event);
        }
        let remedy = match name {
            "success" | "failure" => {
                "declare it under `events`; to wait for a task, use the key `result` and not `on`"
            }
            _ => "declare it under `events`",
        };
        let known = chart.events.iter().map(|event| &event.name).take(self.suggestion_limit());
        let problem = Problem::error("unknown-event", format!("there is no event `{name}`"));
        self.report.unknown(at, problem.remedy(remedy).suggest(name, known).span(span))
    }

    /// No time goes into a suggestion that will not be shown.
    fn suggestion_limit(&self) -> usize {
        if self.report.is_incomplete { 0 } else { self.report.suggestion_limit() }
    }

    /// The wrapper of the module called `name`, or `Some(None)` if the bot lacks it and may.
    pub(super) fn module(
        &mut self,
        cx: Context,
        name: &str,
        span: Span,
    ) -> Option<Option<StateIndex>> {
        let Resolved { chart, symbols, .. } = self.resolved;
        let (scope, found) = (&symbols.scopes[cx.scope], symbols.module(cx.scope, name));
        let listed = scope.expected_modules.iter().find(|it| it.0 == name).map(|it| &it.1);
        if listed.is_none() && !scope.modules.contains_key(name) {
            let known = scope.modules.keys().chain(scope.expected_modules.iter().map(|it| &it.0));
            let problem =
                Problem::error("unknown-name", format!("this file knows no module `{name}`"))
                    .remedy("list it under `modules`, or give that layer a `module` key");
            self.report.add(cx.origin, problem.suggest(name, known).span(span));
            return None;
        }
        let definition = found.map(|wrapper| &chart.state(wrapper).origin).or(listed)?;
        self.report.uses.add(ReferenceKind::Module, cx.origin, Some(span), definition);
        Some(found)
    }

    /// The variable or the condition that the first of `words` name, and how many of them that takes.
    pub(super) fn variable(
        &mut self,
        cx: Context,
        words: &[Word],
        hint: Option<&Type>,
    ) -> Option<(Name, usize)> {
        let symbols = &self.resolved.symbols;
        let names = &symbols.scopes[cx.scope].names;
        let own = (1..=words.len()).rev().find_map(|count| {
            let name = match &words[..count] {
                [only] => names.get(only.text),
                words => names.get(&*words.iter().map(|it| it.text).collect::<Vec<_>>().join(".")),
            };
            Some((name?.clone(), count))
        });
        let (name, used) = own.or_else(|| self.outside_scope(cx, words, hint))?;
        let (kind, definition) = match &name {
            Name::Variable { origin, .. } => (ReferenceKind::Variable, &**origin),
            Name::Formula(index) => match &symbols.formulas[*index] {
                named if named.is_condition() => (ReferenceKind::Condition, &named.declared_at),
                tied => (ReferenceKind::Variable, &tied.declared_at),
            },
            Name::Query(index) => (ReferenceKind::Variable, &symbols.queries[*index].origin),
            Name::Broken => return None,
        };
        self.report.uses.add(kind, cx.origin, Some(words[used - 1].span.clone()), definition);
        Some((name, used))
    }

    /// Looks among the variables of sub-machines, and reports the name if it is not there either.
    fn outside_scope(
        &mut self,
        cx: Context,
        words: &[Word],
        hint: Option<&Type>,
    ) -> Option<(Name, usize)> {
        let Resolved { chart, symbols, .. } = self.resolved;
        let (mut scope, mut used) = (cx.scope, 0);
        while used + 1 < words.len()
            && let Some(&child) = symbols.scopes[scope].children.get(words[used].text)
        {
            let (span, host) = (words[used].span.clone(), chart.state(symbols.scopes[child].root));
            self.report.uses.add(ReferenceKind::Module, cx.origin, Some(span), &host.origin);
            (scope, used) = (child, used + 1);
        }
        let Word { text, span } = &words[used];
        if used > 0 {
            let name = symbols.exported(chart, scope, text);
            let name =
                name.map_err(|problem| self.report.add(cx.origin, problem.span(span.clone())));
            return Some((name.ok()?, used + 1));
        }
        if let Some(&index) = symbols.shared.get(text).filter(|_| scope == 0) {
            let variable = &chart.variables[index];
            let read_only =
                (variable.role == Role::Input).then_some("an input, which only the game writes");
            let origin = variable.origin.clone().into();
            return Some((Name::Variable { index, read_only, origin }, 1));
        }
        let remedy = match (hint, words.get(1)) {
            (_, Some(_)) if *text == "it" => {
                "`it` is the item only in a query's `where` and `score`; elsewhere name the query"
                    .to_owned()
            }
            (Some(Type::Enum(_) | Type::Text), _) => {
                format!("put text or an enum's value in quotes: '{text}'")
            }
            (_, Some(next)) => {
                format!("declare it under `vars`; another module's as `{text}.{}`", next.text)
            }
            _ if Function::reserved(text).is_some() => format!("call it: `{text}(...)`"),
            _ => "declare it under `vars` or `conditions`".to_owned(),
        };
        let scope = &symbols.scopes[scope];
        let conditions = scope.functions[Provided::Condition as usize].keys();
        let known =
            scope.names.keys().chain(conditions).chain(KEYWORDS).take(self.suggestion_limit());
        let message = format!("there is no variable or condition `{text}`");
        let problem = Problem::error("unknown-name", message).remedy(remedy);
        self.report.unknown(cx.origin, problem.suggest(text, known).span(span.clone()))
    }

    /// The declared types of a function of the game, or `Some(None)` where it needs no declaration.
    pub(super) fn function(
        &mut self,
        cx: Context,
        word: &Word,
        provided: Provided,
    ) -> Option<Option<Signature>> {
        /// By [`Provided`].
        const KINDS: [(&str, &str, &str); 5] = [
            ("a", "condition", "ask it in a guard"),
            ("an", "action", "call it as a statement"),
            ("a", "task", "start it as a state's `task`, or in a tree or schedule"),
            ("a", "function", "use its value in an expression"),
            ("a", "list", "pick from it with a query"),
        ];
        let (name, functions) = (word.text, &self.resolved.symbols.scopes[cx.scope].functions);
        let (declared, (_, what, _)) = (&functions[provided as usize], KINDS[provided as usize]);
        if let Some(types) = declared.get(name) {
            return types.clone().map(Some);
        }
        let kind_of =
            |it: &Function| if it.is_statement() { Provided::Action } else { Provided::Condition };
        let built_in = FUNCTIONS.iter().filter(|it| kind_of(it) == provided).map(|it| &it.name);
        let remedy = || format!("if the game provides it, declare it under `game`, in `{what}s`");
        let is_answer = [Provided::Function, Provided::List]
            .iter()
            .any(|&other| functions[other as usize].contains_key(name));
        if matches!(provided, Provided::Action | Provided::Task)
            && declared.is_empty()
            && !is_answer
        {
            let message = format!("`{name}` is taken for an action of the game");
            let doubt =
                Problem::warning("near-built-in", message).remedy(remedy()).suggest(name, built_in);
            if doubt.fix.as_ref().is_some_and(|near| strsim::osa_distance(near, name) == 1) {
                self.report.add(cx.origin, doubt.span(word.span.clone()));
            }
            return Some(None);
        }
        if let Some(other) = functions.iter().position(|other| other.contains_key(name)) {
            let (a, kind, remedy) = KINDS[other];
            let message = format!("`{name}` is {a} {kind} of the game, which cannot stand here");
            let problem = Problem::error("misuse", message).remedy(remedy);
            self.report.add(cx.origin, problem.span(word.span.clone()));
            return None;
        }
        let values = functions[Provided::Function as usize].keys();
        let values = values.chain(self.resolved.symbols.scopes[cx.scope].curves.keys());
        let values = values.filter(|_| provided == Provided::Condition);
        let known = declared.keys().chain(values).chain(built_in).take(self.suggestion_limit());
        let message = format!("there is no function or game {what} `{name}`");
        let problem = Problem::error("unknown-name", message).remedy(remedy());
        self.report.unknown(cx.origin, problem.suggest(name, known).span(word.span.clone()))
    }
}
