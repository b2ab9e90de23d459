//! What checking returns: the designer's features, with every name bound and every expression typed.
//!
//! An [`ExprId`] here is an index into [`Code::exprs`], not yet into the chart's. What has an error is left out.

use crate::chart::{
    self, Call, Chart, ExprId, Exprs, Field, Message, Pattern, Peer, Place, StateIndex,
};
use crate::check::Notes;
use crate::model::{Choose, Outcome, Switch};
use crate::{GameFunction, Origin, Text};

pub(in crate::check) struct Checked<'a> {
    /// As resolving left it.
    pub chart: Chart,
    pub code: Code,
    /// By state.
    pub states: Vec<State<'a>>,
    pub query: Option<ExprId>,
}

/// The typed expressions, and the lists that they index, which are in the order of first use.
#[derive(Default)]
pub(in crate::check) struct Code {
    /// Here a module is switched on if its wrapper is [`Active`](chart::Op::Active), since its switch has no cell yet.
    pub exprs: Exprs,
    pub fields: Vec<Field>,
    pub peers: Vec<Peer>,
    /// By [`Provided`](crate::check::resolve::Provided).
    pub functions: [Vec<GameFunction>; 3],
    pub notes: Notes,
}

/// An expression with its text, by which a reload knows whether it was edited.
#[derive(Clone, Copy)]
pub(in crate::check) struct Written<'a> {
    pub id: ExprId,
    pub text: &'a str,
}

pub(in crate::check) enum Statement {
    /// To the chart's variable with this index.
    Assign(usize, ExprId),
    If(ExprId, Vec<Statement>, Vec<Statement>),
    Raise(Call),
    Send(Box<Message>),
    Cancel(Text),
    Act(Call),
    /// Of the module in this wrapper.
    Switch(StateIndex, Switch),
    Restart(StateIndex),
}

#[derive(Default)]
pub(in crate::check) struct State<'a> {
    /// One for the state as written, and one for the root of each sub-machine that it stands for.
    pub parts: Vec<Part<'a>>,
    pub initial: Option<Vec<StateIndex>>,
    /// The call of its task, or empty for a tree or a schedule.
    pub work: Option<&'a str>,
    pub task: Option<Task<'a>>,
    pub cooldown: Option<Written<'a>>,
    pub interrupts: Vec<Transition<'a>>,
    pub choice: Option<Box<Choice>>,
    pub commit: Option<(Commit<'a>, Origin)>,
    /// For the wrapper of a module: how it starts.
    pub module: Option<Switch>,
    pub node: Option<Box<Node<'a>>>,
}

pub(in crate::check) struct Part<'a> {
    pub meters: Vec<Meter<'a>>,
    pub enter: Vec<Statement>,
    pub tick: Vec<Statement>,
    pub exit: Vec<Statement>,
    pub initial_do: Vec<Statement>,
    pub transitions: Vec<Transition<'a>>,
}

pub(in crate::check) struct Transition<'a> {
    /// All but its events, gates and statements.
    pub bare: chart::Transition,
    pub events: Option<Vec<Awaited>>,
    pub guard: Option<Written<'a>>,
    pub result: Option<Outcome>,
    pub after: Option<Written<'a>>,
    pub every: Option<Written<'a>>,
    pub sustained: Option<Written<'a>>,
    pub cooldown: Option<Written<'a>>,
    pub statements: Vec<Statement>,
}

pub(in crate::check) enum Awaited {
    Pattern(Pattern),
    /// `done.state` of that state, with its place unless a declared event has the same name.
    Done(StateIndex, Option<Origin>),
}

pub(in crate::check) struct Task<'a> {
    pub call: Call,
    pub text: &'a str,
}

pub(in crate::check) struct Meter<'a> {
    pub name: &'a str,
    /// That of its scope.
    pub layer: usize,
    pub level: Place,
    pub is_filling: ExprId,
    pub fill: ExprId,
    pub drain: ExprId,
    pub start: ExprId,
    pub chance: ExprId,
    pub period: f32,
}

pub(in crate::check) struct Choice {
    pub rule: Choose,
    pub origin: Origin,
    pub candidates: Vec<Candidate>,
    pub margin: Option<ExprId>,
}

pub(in crate::check) struct Candidate {
    pub state: StateIndex,
    pub is_wanted: ExprId,
    /// Its weight or score.
    pub merit: ExprId,
}

pub(in crate::check) enum Commit<'a> {
    UntilDone,
    While(ExprId),
    For(Written<'a>),
}

pub(in crate::check) struct Node<'a> {
    /// All but its cells.
    pub bare: chart::Node,
    pub code: NodeCode<'a>,
}

pub(in crate::check) enum NodeCode<'a> {
    None,
    Guard(ExprId),
    Do(Vec<Statement>),
    Task(Task<'a>),
    Timer(Written<'a>),
    Cooldown(Written<'a>),
    /// With the number of its rounds, unless it has no end.
    Loop(Option<Written<'a>>),
}

impl<'a> Transition<'a> {
    pub(super) fn new(bare: chart::Transition) -> Transition<'a> {
        let (events, guard, result, after, every, sustained, cooldown, statements) =
            Default::default();
        Transition { bare, events, guard, result, after, every, sustained, cooldown, statements }
    }
}

/// The states whose cooldowns keep `transition` from firing: each target, followed by the states on the way to it, with `false`.
pub(in crate::check) fn cooling<'c>(
    chart: &'c Chart,
    transition: &'c chart::Transition,
) -> impl Iterator<Item = (StateIndex, bool)> + 'c {
    transition.targets.iter().flat_map(move |&target| {
        let is_entered =
            move |&state: &StateIndex| state == target || !chart.holds(state, transition.source);
        chart.lineage(target).take_while(is_entered).map(move |state| (state, state == target))
    })
}
