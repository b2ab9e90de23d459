//! A machine as a list of states in document order, with paths looked up and expressions parsed.

use std::collections::{BTreeMap, BTreeSet};

use botchart::Value;

use super::syntax::{Expr, Statement};

pub(super) const ROOT: usize = 0;

/// A machine, as the reference reads it.
#[derive(Default)]
pub struct Chart {
    pub(super) inner: bool,
    pub(super) states: Vec<State>,
    pub(super) transitions: Vec<Transition>,
    /// The main file, and each use of a sub-machine.
    pub(super) scopes: Vec<Scope>,
    /// By the names that they have in the whole bot.
    pub(super) defaults: BTreeMap<String, Value>,
    pub(super) meters: BTreeSet<String>,
    pub(super) groups: BTreeSet<String>,
    pub(super) events: BTreeMap<String, BTreeMap<String, Value>>,
    /// What it reads of other bots, with the defaults.
    pub(super) peers: BTreeMap<String, Value>,
    /// Each shared variable, with its group variable.
    pub(super) shared: BTreeMap<String, String>,
    pub(super) tokens: BTreeMap<String, Token>,
    pub(super) rules: Vec<Rule>,
}

pub(super) struct Token {
    pub(super) count: usize,
    pub(super) per: Option<String>,
}

pub(super) struct Rule {
    pub(super) name: String,
    pub(super) scope: usize,
    pub(super) never: Expr,
    pub(super) allowed: Option<Expr>,
}

pub(super) struct Query {
    /// With the prefix of its scope.
    pub(super) name: String,
    pub(super) from: Expr,
    /// The fields that the file declares. The first identifies an item.
    pub(super) fields: Vec<String>,
    pub(super) filter: Option<Expr>,
    pub(super) score: Option<Expr>,
    pub(super) margin: Option<Expr>,
    pub(super) every: Option<Expr>,
}

#[derive(Default)]
pub(super) struct Scope {
    pub(super) root: usize,
    pub(super) host: usize,
    /// What stands before the names of its private variables.
    pub(super) prefix: String,
    pub(super) conditions: BTreeMap<String, Expr>,
    pub(super) curves: BTreeMap<String, Vec<[f32; 2]>>,
    /// The inputs that the host ties to expressions, each with a value of its type.
    pub(super) inputs: BTreeMap<String, (Expr, Value)>,
    /// The layer of each module.
    pub(super) modules: BTreeMap<String, usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Atomic,
    Compound,
    Parallel,
    Final,
    History {
        deep: bool,
    },
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Drawn,
    /// Where a state with `choose` picks and waits.
    Choosing,
    /// Where a bot waits for the token of its parent's default child.
    Waiting,
    /// The layer that holds a module, and whether that starts on.
    Switch(bool),
    Off,
    Node,
}

#[derive(Default)]
pub(super) struct State {
    /// From the root, with a leading `/`; empty for the root.
    pub(super) path: String,
    pub(super) kind: Kind,
    pub(super) role: Role,
    pub(super) parent: Option<usize>,
    /// Without the histories and the tree.
    pub(super) children: Vec<usize>,
    pub(super) histories: Vec<usize>,
    pub(super) initial: Vec<usize>,
    /// The state as written, and then the root of its sub-machine.
    pub(super) parts: Vec<Part>,
    pub(super) transitions: Vec<usize>,
    pub(super) think: Think,
    /// With its scope.
    pub(super) think_formula: Option<(Expr, usize)>,
    pub(super) task: Option<Expr>,
    pub(super) follows: bool,
    pub(super) claim: Option<Expr>,
    pub(super) commit: Option<Expr>,
    pub(super) cooldown: Option<Expr>,
    pub(super) choose: Option<String>,
    pub(super) margin: Option<Expr>,
    pub(super) when: Option<Expr>,
    /// Its weight or score.
    pub(super) merit: Option<Expr>,
    /// The root of its tree or schedule.
    pub(super) tree: Option<usize>,
    pub(super) node: Node,
}

#[derive(Default)]
pub(super) struct Part {
    pub(super) scope: usize,
    pub(super) initial_do: Vec<Statement>,
    pub(super) enter: Vec<Statement>,
    pub(super) exit: Vec<Statement>,
    pub(super) tick: Vec<Statement>,
    pub(super) meters: BTreeMap<String, Meter>,
    /// In the order in which they are asked.
    pub(super) queries: Vec<Query>,
}

pub(super) struct Meter {
    pub(super) filling: Expr,
    pub(super) fill: Expr,
    pub(super) drain: Expr,
    pub(super) chance: Expr,
    pub(super) start: Expr,
    pub(super) period: f64,
}

#[derive(Default)]
pub(super) struct Node {
    pub(super) kind: String,
    pub(super) children: Vec<usize>,
    pub(super) recheck: bool,
    pub(super) resume: bool,
    pub(super) latch: bool,
    /// How many children of a parallel must succeed.
    pub(super) need: usize,
    pub(super) when: Option<Expr>,
    pub(super) seconds: Option<Expr>,
    pub(super) times: Option<Expr>,
    pub(super) statements: Vec<Statement>,
}

#[derive(Default)]
pub(super) struct Transition {
    pub(super) source: usize,
    pub(super) scope: usize,
    pub(super) implied: Option<Implied>,
    pub(super) targets: Vec<usize>,
    pub(super) inside: Option<usize>,
    pub(super) on: Vec<String>,
    pub(super) when: Option<Expr>,
    pub(super) after: Option<Expr>,
    pub(super) every: Option<Expr>,
    pub(super) true_for: Option<Expr>,
    pub(super) cooldown: Option<Expr>,
    pub(super) result: Option<String>,
    pub(super) statements: Vec<Statement>,
    pub(super) immediate: bool,
    pub(super) reenter: bool,
    pub(super) interrupt: bool,
    pub(super) is_interrupt_of_schedule: bool,
}

/// A move that the manual describes and nobody writes, by what sets it off.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Implied {
    /// The choice has picked the target.
    Picked,
    /// A choice that waits has an eligible child.
    Eligible,
    /// A bot that waits can go on to the default child.
    Waited,
    WorkEnded,
    Completed,
    /// The chosen child has to give way to another.
    Beaten,
    /// The `when` of a schedule's interrupt has turned true.
    TurnedTrue,
    SwitchedOff,
    Restarted,
    SwitchedOn,
    /// No commitment holds back that transition's `done.state` any more.
    Released(usize),
}

impl State {
    /// The scope of the keys that stand on the state as written.
    pub(super) fn scope(&self) -> usize {
        self.parts.first().map_or(0, |part| part.scope)
    }

    /// The scope of its children and its work.
    pub(super) fn inner_scope(&self) -> usize {
        self.parts.last().map_or(0, |part| part.scope)
    }
}

impl Chart {
    /// Whether the bot has a variable of this name.
    pub fn declares(&self, name: &str) -> bool {
        self.defaults.contains_key(name)
    }

    pub(super) fn done_event(&self, state: usize) -> String {
        format!("done.state.{}", self.states[state].path)
    }

    pub(super) fn find(&self, scope: usize, from: usize, path: &str) -> usize {
        let root = self.scopes[scope].root;
        let drawn = || {
            (0..self.states.len())
                .filter(move |&id| self.states[id].role == Role::Drawn && self.within(id, root))
        };
        let below = |base: usize, rest: &str| {
            let path = format!("{}{rest}", self.states[base].path);
            drawn().find(|&id| self.states[id].path == path)
        };
        let found = if path.starts_with('/') {
            below(root, path.trim_end_matches('/'))
        } else {
            let ending = format!("/{path}");
            let nearest = self.lineage(from).find_map(|base| below(base, &ending));
            nearest.or_else(|| drawn().find(|&id| self.states[id].path.ends_with(&ending)))
        };
        found.unwrap_or_else(|| panic!("no state `{path}`"))
    }

    /// The name that the whole bot has for a variable of `scope`.
    pub(super) fn variable(&self, scope: usize, name: &str) -> Option<String> {
        let private = format!("{}{name}", self.scopes[scope].prefix);
        [private, name.to_owned()].into_iter().find(|name| self.defaults.contains_key(name))
    }

    /// The layer of the module with this name, or else of the one that `state` stands in.
    pub(super) fn module(&self, scope: usize, state: usize, name: Option<&str>) -> Option<usize> {
        match name {
            Some(name) => self.scopes[scope].modules.get(name).copied(),
            None => self.lineage(state).find(|&id| matches!(self.states[id].role, Role::Switch(_))),
        }
    }

    /// The state itself, then its ancestors.
    pub(super) fn lineage(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&state| self.states[state].parent)
    }

    /// Whether `inner` is `outer` or a descendant of it.
    pub(super) fn within(&self, inner: usize, outer: usize) -> bool {
        self.lineage(inner).any(|state| state == outer)
    }

    pub(super) fn below(&self, inner: usize, outer: usize) -> bool {
        inner != outer && self.within(inner, outer)
    }

    /// The state that chooses among `state` and its siblings.
    pub(super) fn chooser(&self, state: usize) -> Option<usize> {
        let parent = self.states[state].parent.filter(|_| self.states[state].role == Role::Drawn);
        parent.filter(|&parent| self.states[parent].choose.is_some())
    }

    pub(super) fn can_complete(&self, state: usize) -> bool {
        let (state, is_final) =
            (&self.states[state], |id: usize| self.states[id].kind == Kind::Final);
        let mut children = state.children.iter().copied();
        match state.kind {
            _ if matches!(state.role, Role::Switch(_)) => self.can_complete(state.children[0]),
            Kind::Parallel => children.all(|layer| is_final(layer) || self.can_complete(layer)),
            _ => children.any(is_final),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Think {
    Every(f64),
    /// By the formula of that state.
    ByFormulaOf(usize),
}

impl Default for Think {
    fn default() -> Think {
        Think::Every(0.0)
    }
}
