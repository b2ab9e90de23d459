//! Builds the hierarchy of states: sub-machines are inlined, variants applied, and tree nodes, choices and modules get states.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::declare::Declarer;
use super::paths::Directory;
use super::symbols::{Scope, Symbols};
use super::{Addition, NodeSource, Part, Resolved, Source, arguments, link, squad, variant};
use crate::base::{clock, limits};
use crate::compile::chart::{Chart, Fact, Op, Shape, State, StateIndex, Think};
use crate::compile::check::report::Report;
use crate::compile::check::units::{Unit, Units};
use crate::compile::check::{ReferenceKind, allow};
use crate::document::model::{self, Formula, NodeKind, Position, Schedule, Step, Switch};
use crate::{Origin, Problem, StateKind, StateRole};

struct Expander<'r, 'a> {
    units: &'a Units,
    report: &'r mut Report,
    chart: Chart,
    sources: Vec<Source<'a>>,
    additions: BTreeMap<StateIndex, Vec<Addition<'a>>>,
    symbols: Symbols<'a>,
    directory: Directory<'a>,
    /// The uids that each scope has used.
    uids: HashSet<(usize, &'a str)>,
    /// How many children of a state have each label.
    labels: HashMap<(StateIndex, String), usize>,
    /// The named trees that are being expanded, outermost first.
    open_trees: Vec<&'a str>,
}

pub(super) fn expand<'a>(units: &'a Units, main: &'a Unit, report: &mut Report) -> Resolved<'a> {
    let (chart, sources, additions, symbols, directory, uids, labels, open_trees) =
        Default::default();
    let mut expander = Expander {
        units,
        report,
        chart,
        sources,
        additions,
        symbols,
        directory,
        uids,
        labels,
        open_trees,
    };
    expander.machine(main);
    let Expander { chart, sources, additions, symbols, directory, .. } = expander;
    Resolved { units, chart, sources, additions, symbols, directory, is_library: main.is_library() }
}

impl<'a> Expander<'_, 'a> {
    fn declarer(&mut self) -> Declarer<'_, 'a> {
        let Expander { units, chart, symbols, report, .. } = self;
        Declarer { units, chart, symbols, report }
    }

    fn machine(&mut self, main: &'a Unit) {
        let scope = self.instantiate(main, StateIndex::ROOT, None);
        let mut files = self.symbols.scopes[scope].chain.iter().rev();
        self.chart.priority = files.find_map(|unit| unit.file.priority).unwrap_or_default();
        self.chart.name.clone_from(&main.file.name);
        match self.root_part(scope) {
            Some(root) => self.state(None, "", root),
            None => self.library(&main.origin),
        };
        link::arguments(&mut self.declarer(), scope, None);
    }

    /// A placeholder for the root, under which the trees of a library are checked.
    fn library(&mut self, at: &Origin) -> Option<StateIndex> {
        let root = self.open(None, "", Source::Hidden, at)?;
        for (tree, at) in self.symbols.scopes[0].trees.clone().into_values() {
            self.node(root, tree, at, 0);
        }
        self.close(root);
        Some(root)
    }

    /// Opens a scope for `unit` at `state`. `host` is the state as written that names it, and how many files are merged there.
    fn instantiate(
        &mut self,
        unit: &'a Unit,
        state: StateIndex,
        host: Option<(&Part<'a>, usize)>,
    ) -> usize {
        let (index, mut units) = (self.symbols.scopes.len(), Vec::new());
        let mut scope = Scope::new(state, self.variant_chain(unit));
        scope.chain.iter().for_each(|unit| self.gather(unit, &mut units));
        if let Some((host, layer)) = host {
            let name = host.model.name.as_deref().unwrap_or(&unit.file.name);
            let outer = &mut self.symbols.scopes[host.scope];
            (scope.parent, scope.layer) = (Some(host.scope), layer);
            scope.prefix = format!("{}{name}.", outer.prefix);
            if outer.children.insert(name, index).is_some() {
                let message = format!(
                    "another state with a `machine` is called `{name}`, so their variables would be too"
                );
                self.report.error(&host.origin.join("name"), "conflict", message, RENAME);
            }
        }
        self.symbols.scopes.push(scope);
        self.declarer().declare(index, &units, host.map(|host| host.0));
        index
    }

    /// The base of `unit`, and each variant on the way from there to `unit`.
    fn variant_chain(&mut self, unit: &'a Unit) -> Vec<&'a Unit> {
        let mut chain = vec![unit];
        while let Some(path) = &chain[0].file.base {
            let at = chain[0].origin.join("base");
            let Some(base) = self.units.named(&at, path) else {
                self.report.is_incomplete = true;
                break;
            };
            if base.is_library() {
                self.report.error(&at, "misuse", "a library cannot be a base", USE_IT);
                break;
            }
            chain.insert(0, base);
        }
        chain
    }

    /// Adds the libraries of `unit` and then itself, each once.
    fn gather(&mut self, unit: &'a Unit, units: &mut Vec<&'a Unit>) {
        if units.iter().any(|known| std::ptr::eq(*known, unit)) {
            return;
        }
        self.report.check_keys(&unit.file, Position::default(), &unit.origin);
        allow::check(self.units, &unit.file.allow, &unit.origin, self.report);
        for (path, at) in unit.origin.items("use", &unit.file.libraries) {
            match self.units.named(&at, path) {
                Some(library) if library.is_library() => self.gather(library, units),
                Some(_) => {
                    let remedy =
                        "give it `\"kind\": \"library\"`, or name it in a state's `machine`";
                    self.report.error(&at, "misuse", format!("`{path}` is not a library"), remedy);
                }
                None => self.report.is_incomplete = true,
            }
        }
        units.push(unit);
    }

    fn root_part(&mut self, scope: usize) -> Option<Part<'a>> {
        let base = self.symbols.scopes[scope].chain[0];
        let written = |model| Part { model, origin: base.origin.join("root"), scope };
        variant::replacement(&mut self.declarer(), scope, "").or(base
            .file
            .root
            .as_ref()
            .map(written))
    }

    /// Adds a state without children. Call [`Self::close`] when it has them.
    fn open(
        &mut self,
        parent: Option<StateIndex>,
        name: &str,
        source: Source<'a>,
        at: &Origin,
    ) -> Option<StateIndex> {
        let id = StateIndex(self.chart.states.len() as u32);
        if id.index() >= limits::STATES {
            return self.report.give_up(at, format!("{} states", limits::STATES));
        }
        if parent.is_some_and(|parent| self.chart.lineage(parent).count() > limits::STATE_DEPTH) {
            let limit = format!("{} states inside each other", limits::STATE_DEPTH);
            return self.report.give_up(at, limit);
        }
        let role = match source {
            Source::Drawn(_) => StateRole::Drawn,
            Source::Node(_) => StateRole::Node,
            Source::Module(_) | Source::Hidden => StateRole::Hidden,
        };
        let mut state = State::new(id, parent, name.to_owned(), role, at.clone());
        let above = parent.map_or("", |parent| &self.chart.state(parent).path);
        state.path = if role == StateRole::Hidden { above.to_owned() } else { join(above, name) };
        self.report.spend(at, 1 + state.path.len() / 128)?;
        if let Some(parent) = parent {
            state.think = self.chart.state(parent).think;
            self.chart.states[parent.index()].children.push(id);
        }
        self.chart.states.push(state);
        self.sources.push(source);
        Some(id)
    }

    fn close(&mut self, id: StateIndex) {
        let first = self.chart.real_children(id).next();
        let is_drawn = |state: &State| state.role == StateRole::Drawn;
        let has_drawn = self.chart.states[id.index() + 1..].iter().any(is_drawn);
        let end = self.chart.states.len() as u32;
        let state = &mut self.chart.states[id.index()];
        state.end = end;
        state.is_leaf = is_drawn(state) && !has_drawn && !state.is_history();
        if let (Some(first), StateKind::Atomic) = (first, state.kind) {
            state.kind = StateKind::Compound;
            state.initial = vec![first];
        }
    }

    fn state(
        &mut self,
        parent: Option<StateIndex>,
        name: &str,
        part: Part<'a>,
    ) -> Option<StateIndex> {
        let id = self.open(parent, name, Source::Drawn(Vec::new()), &part.origin)?;
        self.identify(id, &part);
        let parts = self.inline(id, part);
        let body = &parts[parts.len() - 1];
        let state = &mut self.chart.states[id.index()];
        state.root_of = parts.get(1).map(|root| root.origin.clone());
        state.is_end_marked = parts.iter().any(|part| part.model.end);
        state.kind = match body.model.kind {
            None => StateKind::Atomic,
            Some(model::Kind::Parallel) => StateKind::Parallel,
            Some(model::Kind::Final) => StateKind::Final,
            Some(model::Kind::History) => StateKind::History,
            Some(model::Kind::DeepHistory) => StateKind::DeepHistory,
        };
        self.choose_think(id, &parts);
        for part in &parts {
            self.declarer().meters(part);
            squad::queries(&mut self.declarer(), id, part);
        }
        let additions = self.additions(id, &parts);
        let children = variant::children(self.report, body, &additions);
        self.additions.extend((!additions.is_empty()).then_some((id, additions)));
        let waits = body.model.choose.is_none() && self.has_claiming_child(id, &children);
        if waits {
            self.open(Some(id), "(waiting)", Source::Hidden, &body.origin);
        }
        if body.model.choose.is_some() {
            self.open(Some(id), "(choosing)", Source::Hidden, &body.origin.join("choose"));
        }
        children.into_iter().for_each(|child| _ = self.child(id, child));
        if body.model.states.is_empty() && body.model.choose.is_none() {
            if let Some(tree) = &body.model.tree {
                self.node(id, tree, body.origin.join("tree"), body.scope);
            } else if let Some(schedule) = &body.model.schedule {
                self.schedule(id, schedule, &body.origin.join("schedule"), body.scope);
            }
        }
        self.close(id);
        if waits {
            let first = self.chart.real_children(id).nth(1);
            self.chart.states[id.index()].initial = Vec::from_iter(first);
        }
        for pair in parts.windows(2).rev() {
            link::arguments(&mut self.declarer(), pair[1].scope, Some(&pair[0]));
        }
        self.sources[id.index()] = Source::Drawn(parts);
        Some(id)
    }

    /// Such a state gets a hidden first child, in which a bot waits where a default leads to a token that it lacks.
    fn has_claiming_child(&self, id: StateIndex, children: &[Part]) -> bool {
        let Some(first) = children.first() else { return false };
        let variants = self.symbols.scopes[first.scope].chain.iter().skip(1);
        let replacements = variants.flat_map(|variant| variant.file.replace.values());
        let mut children = children.iter().map(|child| child.model).chain(replacements);
        self.chart.state(id).kind == StateKind::Atomic
            && children.any(|child| child.claim.is_some())
    }

    fn additions(&mut self, id: StateIndex, parts: &[Part<'a>]) -> Vec<Addition<'a>> {
        let mut found = Vec::new();
        for part in parts {
            if self.symbols.scopes[part.scope].chain.len() > 1 {
                let path = self.chart.state(id).path.clone();
                found.extend(variant::additions(&mut self.declarer(), part, &path));
            }
        }
        found
    }

    /// `part`, followed by the root of its sub-machine, and of that root's, and so on.
    fn inline(&mut self, id: StateIndex, part: Part<'a>) -> Vec<Part<'a>> {
        let mut parts = vec![part];
        while let Some(host) = parts.last()
            && let Some(path) = &host.model.machine
        {
            let at = host.origin.join("machine");
            let root = self.units.named(&at, path).and_then(|unit| {
                if unit.is_library() {
                    return self.report.fail(&at, "misuse", "a library has no states", USE_IT);
                }
                let scope = self.instantiate(unit, id, Some((host, parts.len())));
                self.root_part(scope)
            });
            self.report.is_incomplete |= root.is_none();
            let Some(root) = root else { break };
            parts.push(root);
        }
        parts
    }

    fn child(&mut self, parent: StateIndex, mut part: Part<'a>) -> Option<StateIndex> {
        let (written_name, scope) = (part.model.name.as_deref(), &self.symbols.scopes[part.scope]);
        if let Some(name) = written_name.filter(|_| scope.chain.len() > 1) {
            let inside = &self.chart.state(parent).path[self.chart.state(scope.root).path.len()..];
            let path = join(inside.trim_start_matches('/'), name);
            if let Some(replacement) = variant::replacement(&mut self.declarer(), part.scope, &path)
            {
                self.report.uses.add(ReferenceKind::State, &replacement.origin, None, &part.origin);
                part = replacement;
            }
        }
        let name = part.model.name.as_deref().or(written_name).unwrap_or_default();
        let at = part.origin.join("name");
        if name.is_empty() {
            self.report.error(&at, "missing-key", "this state has no name", "give it a `name`");
        } else if name.contains('/') {
            let message = format!("the name `{name}` has a `/`");
            self.report.error(&at, "bad-name", message, "paths use it: leave it out");
        }
        let id = match part.model.module {
            Some(switch) => self.module(parent, name, part, switch)?,
            None => self.state(Some(parent), name, part)?,
        };
        if !self.directory.add(parent, name, id) && !name.is_empty() {
            let message = format!("a sibling is called `{name}` too");
            self.report.error(&at, "duplicate-state", message, RENAME);
        }
        if let Some(old_name) = written_name.filter(|old| *old != name) {
            self.directory.add(parent, old_name, id);
        }
        Some(id)
    }

    /// A module sits in a hidden wrapper, beside an `off` state.
    fn module(
        &mut self,
        parent: StateIndex,
        name: &'a str,
        part: Part<'a>,
        switch: Switch,
    ) -> Option<StateIndex> {
        let (at, scope) = (part.origin.clone(), part.scope);
        let wrapper = self.open(Some(parent), name, Source::Module(switch), &at)?;
        let module = self.state(Some(wrapper), name, part);
        let off = self.open(Some(wrapper), "(off)", Source::Hidden, &at);
        self.close(wrapper);
        let identity = self.chart.state(module?).identity.as_ref();
        self.chart.states[wrapper.index()].identity = identity.map(|it| format!("\0switch{it}"));
        if switch == Switch::Off {
            self.chart.states[wrapper.index()].initial = vec![off?];
        }
        if self.symbols.scopes[scope].modules.insert(name, wrapper).is_some() {
            let message = format!("another module is called `{name}`");
            self.report.error(&at.join("name"), "conflict", message, RENAME);
        }
        module
    }

    fn identify(&mut self, id: StateIndex, part: &Part<'a>) {
        let Some(uid) = &part.model.uid else { return };
        let host = self.chart.state(self.symbols.scopes[part.scope].root);
        let context =
            if part.scope == 0 { "" } else { host.identity.as_ref().unwrap_or(&host.path) };
        if self.uids.insert((part.scope, uid)) {
            self.chart.states[id.index()].identity = Some(join(context, uid));
        } else {
            let problem =
                Problem::warning("duplicate-uid", format!("another state has the uid `{uid}`"))
                    .remedy("remove this one; a reload matches it by its path");
            self.report.add(&part.origin.join("uid"), problem);
        }
        self.chart.states[id.index()].uid = Some(uid.clone());
    }

    /// Gives the state its clock, which its children inherit. A formula is typed later, when all names are known.
    fn choose_think(&mut self, id: StateIndex, parts: &[Part<'a>]) {
        let Some((Formula(text), _, at)) = self.symbols.think(id, parts) else { return };
        let is_number = |it: &f32| !it.is_nan() && !text.contains(['i', 'I']);
        let Some(seconds) = text.parse().ok().filter(is_number) else {
            self.chart.states[id.index()].think = Some(add_think(&mut self.chart, id, 0));
            return;
        };
        self.report.check_range(&model::State::think, seconds, &at.join("think"));
        let (chart, interval) = (&mut self.chart, clock::span(seconds));
        chart.states[id.index()].think = (interval > 0).then(|| {
            let known = chart.thinks.iter().position(|think| think.interval == interval);
            known.unwrap_or_else(|| add_think(chart, StateIndex::ROOT, interval))
        });
    }

    fn node(&mut self, parent: StateIndex, step: &'a Step, at: Origin, scope: usize) -> Option<()> {
        let (kind, model, call) = match step {
            Step::Call(call) => (NodeKind::Task, None, Some((call.as_str(), at.clone()))),
            Step::Node(node) => {
                self.report.check_keys(&**node, Position::default(), &at);
                allow::check(self.units, &node.allow, &at, self.report);
                (node.kind, Some(&**node), node.task.as_deref().map(|call| (call, at.join("task"))))
            }
        };
        let called = call.as_ref().and_then(|call| call.0.split('(').next());
        let tree = model.and_then(|node| node.tree.as_deref());
        let label = model.and_then(|node| node.name.as_deref()).or(tree).or(called);
        let label = label.unwrap_or(kind.word()).to_owned();
        let args = model.map_or(&[][..], |node| &node.args);
        // Only a library's placeholder root is hidden and has nodes.
        let is_top = matches!(
            self.sources[parent.index()],
            Source::Node(NodeSource { kind: NodeKind::Subtree, .. })
        ) || self.chart.state(parent).role == StateRole::Hidden;
        if !is_top && !args.is_empty() {
            let message = "only the top node of a named tree has `args`";
            self.report.error(&at.join("args"), "misuse", message, "move the tree under `trees`");
        }
        let parameters = is_top.then(|| arguments::declare(&mut self.declarer(), args, &at));
        let id = self.open_node(
            parent,
            NodeSource { kind, model, call, scope, label, parameters },
            &at,
        )?;
        if let Some(name) = tree.filter(|_| kind == NodeKind::Subtree) {
            self.subtree(id, name, &at.join("tree"), scope);
        } else if let Some(children) = model.and_then(|node| node.children.as_ref()) {
            for (step, at) in at.items("children", children) {
                self.node(id, step, at, scope);
            }
        }
        self.close(id);
        Some(())
    }

    fn open_node(
        &mut self,
        parent: StateIndex,
        node: NodeSource<'a>,
        at: &Origin,
    ) -> Option<StateIndex> {
        let count = self.labels.entry((parent, node.label.clone())).or_default();
        *count += 1;
        let name =
            if *count == 1 { node.label.clone() } else { format!("{} #{count}", node.label) };
        let kind = match node.kind {
            NodeKind::Parallel => StateKind::Parallel,
            NodeKind::Task | NodeKind::Condition | NodeKind::Do | NodeKind::Wait => {
                StateKind::Atomic
            }
            _ => StateKind::Compound,
        };
        let id = self.open(Some(parent), &name, Source::Node(node), at)?;
        self.chart.states[id.index()].kind = kind;
        Some(id)
    }

    fn subtree(&mut self, id: StateIndex, name: &'a str, at: &Origin, scope: usize) -> Option<()> {
        let trees = &self.symbols.scopes[scope].trees;
        let Some((tree, origin)) = trees.get(name).cloned() else {
            let problem = Problem::error("unknown-name", format!("there is no tree `{name}`"))
                .remedy("declare it under `trees`");
            return self.report.unknown(at, problem.suggest(name, trees.keys()));
        };
        if self.open_trees.contains(&name) {
            let message = format!("the tree `{name}` runs itself");
            return self.report.fail(at, "tree-cycle", message, "use a `repeat` node");
        }
        self.report.uses.add(ReferenceKind::Tree, at, Some(0..name.len()), &origin);
        self.open_trees.push(name);
        let expanded = self.node(id, tree, origin, scope);
        self.open_trees.pop();
        expanded
    }

    /// A schedule is a selector of two sequences: the steps, and the fallback.
    fn schedule(
        &mut self,
        parent: StateIndex,
        schedule: &'a Schedule,
        at: &Origin,
        scope: usize,
    ) -> Option<()> {
        self.report.check_keys(schedule, Position::default(), at);
        let node = |kind, label: &str| NodeSource {
            kind,
            model: None,
            call: None,
            scope,
            label: label.into(),
            parameters: None,
        };
        let id = self.open_node(parent, node(NodeKind::Selector, "schedule"), at)?;
        for (key, steps) in [("steps", &schedule.steps), ("fallback", &schedule.fallback)] {
            if !steps.is_empty()
                && let Some(list) = self.open_node(id, node(NodeKind::Sequence, key), &at.join(key))
            {
                for (step, at) in at.items(key, steps) {
                    self.node(list, step, at, scope);
                }
                self.close(list);
            }
        }
        self.close(id);
        Some(())
    }
}

const RENAME: &str = "rename one of them";
const USE_IT: &str = "list it under `use`";

/// Adds a clock, and returns its index.
fn add_think(chart: &mut Chart, owner: StateIndex, interval: i64) -> usize {
    let starts = [
        (Fact::LastThink(interval), Op::Now),
        (Fact::NextThink(interval), Op::FirstThink(chart.thinks.len())),
    ];
    let [last, next] = starts.map(|(fact, start)| {
        let place = chart.cell_of(owner.into(), StateIndex::ROOT, fact, Shape::Wide);
        let start = chart.exprs.add(start, Shape::Wide);
        chart.set_at_spawn(place, start);
        place
    });
    chart.thinks.push(Think { interval, formula: None, last, next });
    chart.thinks.len() - 1
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { [path, "/", name].concat() }
}
