//! What the cells of a bot stand for, in the designer's terms. Reloads match cells by these, and snapshots store their names.

use super::{Chart, StateIndex, TransitionIndex};
use crate::StateRole;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    State(StateIndex),
    Transition(TransitionIndex),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    /// By its name in its own file, after the number of sub-machines that its owner stands for down to that file.
    Variable(usize, String),
    /// Whether the bot has a value of its own for that param.
    Overridden(usize, String),
    RandomStream,
    TasksStarted,
    /// Whether a task has ended since the last tick.
    TaskEnded,
    /// Of the think with this interval, or with 0 of its owner's formula.
    LastThink(i64),
    NextThink(i64),

    /// How a state's work has ended, or a node's result that stands.
    Succeeded,
    Failed,
    Running,
    Argument(usize),
    Serial,
    /// What tells a task from one with the same serial before a restore.
    Stamp,
    /// The value of the expression under this key, from when its timer or loop began.
    Kept(&'static str),
    CooldownStart,
    /// Whether that history remembers the state.
    Remembered(StateIndex),
    /// Of the meter with this name.
    MeterSeed(usize, String),
    SwitchedOn,
    Restarting,
    /// Of the query with this name.
    Found(usize, String),
    Count(usize, String),
    /// The seconds between two times that the query with this name is asked.
    Interval(String),
    /// Whether the bot has assigned the shared variable with this name.
    Assigned(String),
    /// That part of a state's [`Claim`](super::Claim).
    Claim(&'static str),

    /// Whether the transition has fired since its source was entered.
    Spent,
    /// When a `for` began.
    TrueSince,
    /// Whether an interrupt's guard has been true since its state was entered.
    StillTrue,
    /// Whether a commitment holds back the `done.state` of that state.
    HeldBack(StateIndex),

    /// Whether a tree has a step to take.
    Moving,
    /// Whether a node's parent has gone past it.
    Passed,
    /// Whether it has failed under a parallel that counts.
    Lost,
    /// Whether a sequence that resumes has got past it.
    Done,
    Latched,
    Round,
    RoundStart,
    BetweenRounds,

    /// Working memory. No result changes if it takes its initial value between two ticks.
    Scratch(String),
}

impl From<StateIndex> for Owner {
    fn from(state: StateIndex) -> Owner {
        Owner::State(state)
    }
}

impl Fact {
    /// Whether it still counts once its owner has been exited.
    pub(crate) fn is_lasting(&self) -> bool {
        matches!(
            self,
            Fact::Variable(..)
                | Fact::Overridden(..)
                | Fact::Kept("cooldown")
                | Fact::CooldownStart
                | Fact::Remembered(_)
                | Fact::SwitchedOn
                | Fact::Restarting
                | Fact::Done
                | Fact::Found(..)
                | Fact::Count(..)
                | Fact::Assigned(_)
                | Fact::Claim(_)
        )
    }

    pub(crate) fn is_scratch(&self) -> bool {
        matches!(self, Fact::Scratch(_))
    }

    /// The same fact in another chart, where `state` finds the states.
    pub(crate) fn moved(&self, state: impl Fn(StateIndex) -> Option<StateIndex>) -> Option<Fact> {
        match *self {
            Fact::Remembered(history) => state(history).map(Fact::Remembered),
            Fact::HeldBack(complete) => state(complete).map(Fact::HeldBack),
            _ => Some(self.clone()),
        }
    }

    /// These words are part of the format of snapshots.
    pub(crate) fn name(&self, chart: &Chart) -> String {
        let within = |depth: &usize, name| format!("{}{name}", ".".repeat(*depth));
        match self {
            Fact::Variable(depth, name) => format!("variable {}", within(depth, name)),
            Fact::Overridden(depth, name) => format!("has its own {}", within(depth, name)),
            Fact::MeterSeed(depth, name) => format!("seed of {}", within(depth, name)),
            Fact::Found(depth, name) => format!("found({})", within(depth, name)),
            Fact::Count(depth, name) => format!("count({})", within(depth, name)),
            Fact::Interval(name) => format!("interval of {name}"),
            Fact::Assigned(name) => format!("has assigned {name}"),
            Fact::Claim(part) => format!("claim {part}"),
            Fact::LastThink(interval) => format!("last think of {interval}"),
            Fact::NextThink(interval) => format!("next think of {interval}"),
            Fact::Argument(index) => format!("argument {index}"),
            Fact::Remembered(history) => format!("remembered by {}", chart.state(*history).path),
            Fact::HeldBack(state) => format!("holds back done.state.{}", chart.state(*state).path),
            Fact::Kept(key) => format!("value of {key}"),
            Fact::Scratch(purpose) => purpose.clone(),
            Fact::RandomStream => "random stream".into(),
            Fact::TasksStarted => "tasks started".into(),
            Fact::TaskEnded => "a task has ended".into(),
            Fact::Succeeded => "succeeded".into(),
            Fact::Failed => "failed".into(),
            Fact::Running => "task runs".into(),
            Fact::Serial => "task serial".into(),
            Fact::Stamp => "task stamp".into(),
            Fact::CooldownStart => "cooldown start".into(),
            Fact::SwitchedOn => "switched on".into(),
            Fact::Restarting => "restarting".into(),
            Fact::Spent => "spent".into(),
            Fact::TrueSince => "true since".into(),
            Fact::StillTrue => "still true".into(),
            Fact::Moving => "tree moves".into(),
            Fact::Passed => "passed".into(),
            Fact::Lost => "lost".into(),
            Fact::Done => "done".into(),
            Fact::Latched => "latched".into(),
            Fact::Round => "round".into(),
            Fact::RoundStart => "round start".into(),
            Fact::BetweenRounds => "between rounds".into(),
        }
    }
}

impl Owner {
    /// The state that it is, or whose list it stands in.
    pub(crate) fn state(self, chart: &Chart) -> StateIndex {
        match self {
            Owner::State(state) => state,
            Owner::Transition(id) => chart.transition(id).source,
        }
    }

    /// A state's path, or a transition's place among its source's. These words are part of the format of snapshots.
    pub(crate) fn name(self, chart: &Chart) -> String {
        let state = chart.state(self.state(chart));
        match self {
            // The only hidden state that has facts is the switch around a module, whose name it has.
            Owner::State(_) if state.role == StateRole::Hidden => {
                format!("{}/{}", state.path, state.name).trim_start_matches('/').to_owned()
            }
            Owner::State(_) => state.label().to_owned(),
            Owner::Transition(id) => {
                format!("{}, transition {}", state.label(), chart.transition(id).position + 1)
            }
        }
    }
}
