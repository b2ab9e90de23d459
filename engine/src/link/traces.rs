//! A trace as the link carries it: with every "why" answered, and with indices for handles.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::protocol::SentBot;
use crate::game::trace::Received;
use crate::run::Serial;
use crate::{
    Cause, Choice, Happening, Machine, RunningTask, Step, TaskId, Trace, Type, Value, Verdict, Who,
};

#[derive(Serialize, Deserialize)]
pub(super) struct SentTrace {
    tick: u64,
    bot: SentBot,
    steps: Vec<(SentCause, Vec<SentHappening>)>,
    active: Vec<usize>,
    values: Vec<Json>,
    tasks: Vec<SentTask>,
    guards: Vec<(usize, bool)>,
    verdicts: Vec<(usize, SentVerdict)>,
    choices: Vec<SentChoice>,
}

#[derive(Serialize, Deserialize)]
struct SentChoice {
    state: usize,
    picked: Option<usize>,
    children: Vec<(usize, String)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SentCause {
    Event(String),
    Polled,
    Immediate,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SentHappening {
    Entered(usize),
    Exited(usize),
    Fired(usize),
}

#[derive(Serialize, Deserialize)]
struct SentTask {
    name: String,
    state: usize,
    serial: u32,
    #[serde(default)]
    stamp: u32,
    args: Vec<Json>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SentVerdict {
    Fired,
    NoEvent,
    NotThinking,
    GuardFalse(String),
    Waiting(Json),
    CoolingDown(Json),
    AlreadyFired,
    NoResult,
    Holds,
    Lost(usize),
    Committed(usize),
    NotAsked,
}

impl SentTrace {
    pub(super) fn new(trace: &Trace) -> SentTrace {
        let ids = trace.machine.transitions().iter().map(|transition| transition.id);
        let task = |task: RunningTask| SentTask {
            name: task.name,
            state: task.state.index(),
            serial: task.id.serial(),
            stamp: task.id.serial.stamp,
            args: task.args.into_iter().map(write_value).collect(),
        };
        let choice = |choice: Choice| SentChoice {
            state: choice.state.index(),
            picked: choice.picked.map(|child| child.index()),
            children: choice.children.into_iter().map(|(id, why)| (id.index(), why)).collect(),
        };
        SentTrace {
            tick: trace.tick,
            bot: trace.who.into(),
            steps: trace.steps.iter().map(write_step).collect(),
            active: trace.active().into_iter().map(|state| state.index()).collect(),
            values: trace.variables().into_iter().map(|(_, value)| write_value(value)).collect(),
            tasks: trace.tasks().into_iter().map(task).collect(),
            guards: ids.clone().filter_map(|id| Some((id.index(), trace.guard(id)?))).collect(),
            verdicts: ids
                .filter_map(|id| Some((id.index(), SentVerdict::new(trace.explain(id))?)))
                .collect(),
            choices: trace.choices().into_iter().map(choice).collect(),
        }
    }

    /// None if anything in it does not fit `machine`.
    pub(super) fn into_trace(self, machine: &Machine) -> Option<Trace> {
        let bot = Who::from(self.bot);
        let state = |index: usize| Some(machine.states().get(index)?.id);
        let transition = |index: usize| Some(machine.transitions().get(index)?.id);
        let task = |sent: SentTask| {
            let mut named = machine.tasks().iter().filter(|task| task.name == sent.name);
            let args = named.find_map(|task| read_values(task.args.iter(), &sent.args))?;
            let id = TaskId { bot, serial: Serial { count: sent.serial, stamp: sent.stamp } };
            Some(RunningTask { id, state: state(sent.state)?, name: sent.name, args })
        };
        let happening = |sent| match sent {
            SentHappening::Entered(index) => state(index).map(Happening::Entered),
            SentHappening::Exited(index) => state(index).map(Happening::Exited),
            SentHappening::Fired(index) => transition(index).map(Happening::Fired),
        };
        let step = |(cause, happenings)| {
            let cause = match cause {
                SentCause::Event(name) => Cause::Event(name),
                SentCause::Polled => Cause::Polled,
                SentCause::Immediate => Cause::Immediate,
            };
            Some(Step { cause, happenings: all(happenings, happening)? })
        };
        let choice = |sent: SentChoice| {
            let picked = sent.picked.map_or(Some(None), |child| state(child).map(Some))?;
            let children = all(sent.children, |(child, why)| Some((state(child)?, why)))?;
            Some(Choice { state: state(sent.state)?, picked, children })
        };
        let received = Received {
            choices: all(self.choices, choice)?,
            active: all(self.active, state)?,
            values: read_values(machine.variables().iter().map(|each| &each.ty), &self.values)?,
            tasks: all(self.tasks, task)?,
            guards: all(self.guards, |(index, truth)| Some((transition(index)?, truth)))?,
            verdicts: all(self.verdicts, |(index, sent)| {
                transition(index).zip(sent.read(machine))
            })?,
        };
        Some(received.into_trace(machine, self.tick, bot, all(self.steps, step)?))
    }
}

impl SentVerdict {
    /// An inactive source is by far the most common verdict, and is left out.
    fn new(verdict: Verdict) -> Option<SentVerdict> {
        Some(match verdict {
            Verdict::SourceInactive => return None,
            Verdict::Fired => Self::Fired,
            Verdict::NoEvent => Self::NoEvent,
            Verdict::NotThinking => Self::NotThinking,
            Verdict::GuardFalse(part) => Self::GuardFalse(part),
            Verdict::Waiting { seconds } => Self::Waiting(write_float(seconds)),
            Verdict::CoolingDown { seconds } => Self::CoolingDown(write_float(seconds)),
            Verdict::AlreadyFired => Self::AlreadyFired,
            Verdict::NoResult | Verdict::OtherResult { .. } => Self::NoResult,
            Verdict::Holds => Self::Holds,
            Verdict::Lost { to } => Self::Lost(to.index()),
            Verdict::Committed { state } => Self::Committed(state.index()),
            Verdict::NoToken { token, .. } => Self::GuardFalse(format!("holds the token {token}")),
            Verdict::NotAsked | Verdict::Paused => Self::NotAsked,
        })
    }

    fn read(self, machine: &Machine) -> Option<Verdict> {
        Some(match self {
            Self::Fired => Verdict::Fired,
            Self::NoEvent => Verdict::NoEvent,
            Self::NotThinking => Verdict::NotThinking,
            Self::GuardFalse(part) => Verdict::GuardFalse(part),
            Self::Waiting(left) => Verdict::Waiting { seconds: read_float(&left)? },
            Self::CoolingDown(left) => Verdict::CoolingDown { seconds: read_float(&left)? },
            Self::AlreadyFired => Verdict::AlreadyFired,
            Self::NoResult => Verdict::NoResult,
            Self::Holds => Verdict::Holds,
            Self::Lost(index) => Verdict::Lost { to: machine.transitions().get(index)?.id },
            Self::Committed(index) => Verdict::Committed { state: machine.states().get(index)?.id },
            Self::NotAsked => Verdict::NotAsked,
        })
    }
}

fn all<T, U, C: FromIterator<U>>(items: Vec<T>, convert: impl FnMut(T) -> Option<U>) -> Option<C> {
    items.into_iter().map(convert).collect()
}

fn write_step(step: &Step) -> (SentCause, Vec<SentHappening>) {
    let cause = match &step.cause {
        Cause::Event(name) => SentCause::Event(name.clone()),
        Cause::Polled => SentCause::Polled,
        Cause::Immediate => SentCause::Immediate,
    };
    let happenings = step.happenings.iter().map(|happening| match happening {
        Happening::Entered(state) => SentHappening::Entered(state.index()),
        Happening::Exited(state) => SentHappening::Exited(state.index()),
        Happening::Fired(transition) => SentHappening::Fired(transition.index()),
    });
    (cause, happenings.collect())
}

fn write_value(value: Value) -> Json {
    match value {
        Value::Float(number) => write_float(number),
        Value::Vec3(parts) => parts.into_iter().map(write_float).collect(),
        _ => value.to_json(),
    }
}

/// JSON has no NaN and no infinity, which are just what a designer may be hunting.
fn write_float(number: f32) -> Json {
    if number.is_finite() { f64::from(number).into() } else { number.to_string().into() }
}

fn read_float(json: &Json) -> Option<f32> {
    json.as_f64().map(|number| number as f32).or_else(|| json.as_str()?.parse().ok())
}

fn read_values<'a>(
    types: impl ExactSizeIterator<Item = &'a Type>,
    values: &[Json],
) -> Option<Vec<Value>> {
    let read = |(ty, json): (&Type, &Json)| match ty {
        Type::Float => read_float(json).map(Value::Float),
        Type::Vec3 => {
            let [x, y, z] = [0, 1, 2].map(|part| read_float(&json[part]));
            Some(Value::Vec3([x?, y?, z?]))
        }
        // A bot may hold text that is none of the enum's values, such as an event's missing field.
        Type::Enum(_) => json.as_str().map(Value::from),
        _ => Value::from_json(ty, json).ok(),
    };
    (types.len() == values.len()).then(|| types.zip(values).map(read).collect())?
}
