//! The game's conditions, actions and tasks, as callbacks.

use std::ffi::{c_char, c_void};

use botchart::{Bindings, Status, Task, TaskId, Who};

use crate::bots::BotchartBot;
use crate::boundary::{Outcome, bad_argument, text};
use crate::value::{Arguments, BotchartValue, number_of};

/// How a task stands.
pub type BotchartTaskStatus = u32;
/// It goes on. For `stop`: it was interrupted.
pub const BOTCHART_TASK_RUNNING: BotchartTaskStatus = 0;
/// It has succeeded.
pub const BOTCHART_TASK_SUCCESS: BotchartTaskStatus = 1;
/// It has failed. So has one that returns a number that is not a status.
pub const BOTCHART_TASK_FAILURE: BotchartTaskStatus = 2;

/// What a callback is asked. It lasts until the callback returns.
#[repr(C)]
pub struct BotchartCall {
    /// The `user` of the binding.
    pub user: *mut c_void,
    /// The bot that asks.
    pub bot: BotchartBot,
    /// Its entity.
    pub entity: u64,
    /// For a task: tells this run of it from all others of the bot, also after a reload or a restore.
    pub task: u64,
    /// The arguments.
    pub args: *const BotchartValue,
    /// How many there are.
    pub arg_count: usize,
}

/// A function of the game. Set `condition`, or `action`, or for a task any of `start`, `tick` and `stop`; leave the rest null.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartBinding {
    /// Its name in machines.
    pub name: *const c_char,
    /// The types of its arguments, such as "entity, float", which are checked as a machine is bound. An enum is "text". Null takes any.
    pub args: *const c_char,
    /// Anything, for the callbacks.
    pub user: *mut c_void,
    /// Answers a guard.
    pub condition: Option<unsafe extern "C" fn(call: *const BotchartCall) -> bool>,
    /// Performs an action.
    pub action: Option<unsafe extern "C" fn(call: *const BotchartCall)>,
    /// Starts a task.
    pub start: Option<unsafe extern "C" fn(call: *const BotchartCall)>,
    /// Ticks a task. Without it the task sleeps until `botchart_finish_task`, and costs nothing meanwhile.
    pub tick:
        Option<unsafe extern "C" fn(call: *const BotchartCall, dt: f32) -> BotchartTaskStatus>,
    /// Stops a task, exactly once for each start. It gets no arguments.
    pub stop: Option<unsafe extern "C" fn(call: *const BotchartCall, status: BotchartTaskStatus)>,
}

// SAFETY: callbacks run only on the thread that is in a call to their crowd, and `name` and `args` are not read again.
unsafe impl Send for BotchartBinding {}
// SAFETY: as for `Send`.
unsafe impl Sync for BotchartBinding {}

/// The game's functions, and the arguments that each has promised to take.
#[derive(Clone, Default)]
pub(crate) struct Game {
    pub bindings: Bindings<()>,
    signatures: Vec<(Kind, String, String)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Condition,
    Action,
    Task,
}

impl Game {
    pub(crate) unsafe fn bind(mut self, binding: &BotchartBinding) -> Outcome<Game> {
        // SAFETY: the caller's pointers are null or valid, and its callbacks take what their types say.
        unsafe {
            let (name, binding) = (text(binding.name, "name")?, *binding);
            let is_task =
                binding.start.is_some() || binding.tick.is_some() || binding.stop.is_some();
            let kind;
            (kind, self.bindings) = match (binding.condition, binding.action, is_task) {
                (Some(check), None, false) => {
                    let check = move |_: &(), bot: Who, args: Arguments| {
                        binding.call(bot, 0, &args, |call| check(call))
                    };
                    (Kind::Condition, self.bindings.condition(name, check))
                }
                (None, Some(perform), false) => {
                    let perform = move |_: &mut (), bot: Who, args: Arguments| {
                        binding.call(bot, 0, &args, |call| perform(call))
                    };
                    (Kind::Action, self.bindings.action(name, perform))
                }
                (None, None, true) => (Kind::Task, self.bindings.task(name, binding)),
                _ => {
                    return Err(bad_argument(format!(
                        "`{name}` needs the callbacks of just one of a condition, an action and a task"
                    )));
                }
            };
            self.signatures.retain(|signature| (signature.0, signature.1.as_str()) != (kind, name));
            if !binding.args.is_null() {
                let types: Vec<&str> =
                    text(binding.args, "args")?.split(',').map(str::trim).collect();
                self.signatures.push((kind, name.to_owned(), types.join(", ")));
            }
        }
        Ok(self)
    }

    /// Refuses a machine that calls a function with other arguments than it takes.
    pub(crate) fn check(&self, machine: &botchart::Machine) -> Result<(), botchart::Problems> {
        let spell = |ty: &botchart::Type| {
            if matches!(ty, botchart::Type::Enum(_)) { "text".to_owned() } else { ty.to_string() }
        };
        let mut problems = botchart::Problems::default();
        for (kind, name, taken) in &self.signatures {
            let called = [machine.conditions(), machine.actions(), machine.tasks()][*kind as usize];
            for function in called.iter().filter(|function| function.name == *name) {
                let given = function.args.iter().map(spell).collect::<Vec<_>>().join(", ");
                if given != *taken {
                    let problem = botchart::Problem::error(
                        "binding",
                        format!("the game's `{name}` takes ({taken}), not ({given})"),
                    );
                    problems.push(
                        problem
                            .remedy("change the call or the binding")
                            .in_file(&*function.origin.file)
                            .at(&function.origin.pointer),
                    );
                }
            }
        }
        if problems.is_empty() {
            return Ok(());
        }
        for (file, text) in machine.files() {
            botchart::json::Document::parse(file, text)?.locate(&mut problems);
        }
        Err(problems)
    }
}

impl BotchartBinding {
    fn call<T>(
        &self,
        bot: Who,
        task: u64,
        args: &Arguments,
        callback: impl FnOnce(&BotchartCall) -> T,
    ) -> T {
        callback(&BotchartCall {
            user: self.user,
            bot: bot.id.into(),
            entity: number_of(bot.entity),
            task,
            args: args.values.as_ptr(),
            arg_count: args.count,
        })
    }
}

impl Task<(), Arguments> for BotchartBinding {
    fn start(&self, _: &mut (), id: TaskId, args: Arguments) {
        let Some(start) = self.start else { return };
        // SAFETY: the callback takes what its type says.
        self.call(id.bot, id.number(), &args, |call| unsafe { start(call) });
    }

    fn tick(&self, _: &mut (), id: TaskId, args: Arguments, dt: f32) -> Status {
        let Some(tick) = self.tick else { return Status::Running };
        // SAFETY: the callback takes what its type says.
        status(self.call(id.bot, id.number(), &args, |call| unsafe { tick(call, dt) }))
    }

    fn sleeps(&self) -> bool {
        self.tick.is_none()
    }

    fn stop(&self, _: &mut (), id: TaskId, status: Status) {
        let Some(stop) = self.stop else { return };
        let status = match status {
            Status::Running => BOTCHART_TASK_RUNNING,
            Status::Success => BOTCHART_TASK_SUCCESS,
            Status::Failure => BOTCHART_TASK_FAILURE,
        };
        let args = Arguments::default();
        // SAFETY: the callback takes what its type says.
        self.call(id.bot, id.number(), &args, |call| unsafe { stop(call, status) });
    }
}

pub(crate) fn status(status: BotchartTaskStatus) -> Status {
    match status {
        BOTCHART_TASK_RUNNING => Status::Running,
        BOTCHART_TASK_SUCCESS => Status::Success,
        _ => Status::Failure,
    }
}
