//! All that the game offers its machines, and checking it against a machine.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::sync::Arc;

use botchart::{Bindings, GameFunction, Machine, Problem, Problems, Text, Type, Who, json};

use crate::bots::BotchartBot;
use crate::boundary::{BotchartCode, Outcome, bad_argument, guarded, items, returning, text};
use crate::callback::{self, Called, Callee, Host, TaskCallbacks, User};
use crate::global::Global;
use crate::handles::Handles;
use crate::interned::lasting;
use crate::queue::Queued;
use crate::supplies::{GameList, GameValue, fits};
use crate::value::{Arguments, BotchartValue, MOST_ARGUMENTS, name_of, type_of};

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
    /// The types of its arguments, such as "entity, float", which are checked as a machine is bound. An enum is "text",
    /// and an int is turned into a float that is asked for. Null takes any.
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

/// A set of the game's functions, from which crowds are made. They copy what they need, so it can be freed at any time.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartGame {
    /// Never 0.
    pub id: u64,
}

/// Makes a game without functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_new_game(result: *mut BotchartGame) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || GAMES.add(|_| Game::default()).map(|id| BotchartGame { id })) }
}

/// Adds conditions, actions and tasks with callbacks. Each replaces one of its sort and name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_bind(
    game: BotchartGame,
    bindings: *const BotchartBinding,
    count: usize,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointers are null or valid.
        let more = unsafe { Game::of(bindings, count) }?;
        Arc::make_mut(&mut GAMES.wait(game.id)?.0).extend(Arc::unwrap_or_clone(more.0));
        Ok(())
    })
}

/// Adds an action that calls nothing back, and becomes a `BotchartCommand` instead. The arguments are as in a `BotchartBinding`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_bind_queued_action(
    game: BotchartGame,
    name: *const c_char,
    args: *const c_char,
    user: *mut c_void,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    guarded(|| unsafe { game.add(name, args, user, Body::Action(None)) })
}

/// Adds a task whose starts and stops become commands. It sleeps until `botchart_finish_task`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_bind_queued_task(
    game: BotchartGame,
    name: *const c_char,
    args: *const c_char,
    user: *mut c_void,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    guarded(|| unsafe { game.add(name, args, user, Body::Task(None)) })
}

/// Frees a game. Crowds that were made from it go on.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_free_game(game: BotchartGame) -> BotchartCode {
    guarded(|| GAMES.wait_and_remove(game.id).map(drop))
}

pub(crate) static GAMES: Global<Handles<Game>> = Global::new(|| Handles::new("game"));

/// The game's functions, by sort and name. A clone shares them, so that a rollback allocates nothing.
#[derive(Clone, Default)]
pub(crate) struct Game(Arc<BTreeMap<(Sort, String), Function>>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Condition,
    Action,
    Task,
    Function,
    List,
}

#[derive(Clone)]
struct Function {
    /// The types that it has promised to take, if any.
    args: Option<Vec<String>>,
    user: User,
    body: Body,
}

/// An action or a task without callbacks is queued.
#[derive(Clone)]
pub(crate) enum Body {
    Condition(unsafe extern "C" fn(*const BotchartCall) -> bool),
    Action(Option<unsafe extern "C" fn(*const BotchartCall)>),
    Task(Option<TaskCallbacks>),
    Function(GameValue),
    List(GameList),
}

impl BotchartGame {
    pub(crate) fn get(self) -> Outcome<Game> {
        Ok(GAMES.wait(self.id)?.clone())
    }

    pub(crate) unsafe fn add(
        self,
        name: *const c_char,
        args: *const c_char,
        user: *mut c_void,
        body: Body,
    ) -> Outcome {
        // SAFETY: the caller's pointers are null or valid.
        unsafe { GAMES.wait(self.id)?.add(name, args, user, body) }
    }
}

impl Game {
    pub(crate) unsafe fn of(bindings: *const BotchartBinding, count: usize) -> Outcome<Game> {
        let mut game = Game::default();
        // SAFETY: the caller's pointers are null or valid.
        unsafe {
            for binding in items(bindings, count, "bindings")? {
                let &BotchartBinding { name, args, user, condition, action, start, tick, stop } =
                    binding;
                let is_task = start.is_some() || tick.is_some() || stop.is_some();
                let body = match (condition, action, is_task) {
                    (Some(check), None, false) => Body::Condition(check),
                    (None, Some(_), false) => Body::Action(action),
                    (None, None, true) => Body::Task(Some(TaskCallbacks { start, tick, stop })),
                    _ => {
                        return Err(bad_argument(format!(
                            "`{}` needs the callbacks of just one of a condition, an action and a task",
                            text(name, "name")?
                        )));
                    }
                };
                game.add(name, args, user, body)?;
            }
        }
        Ok(game)
    }

    unsafe fn add(
        &mut self,
        name: *const c_char,
        args: *const c_char,
        user: *mut c_void,
        body: Body,
    ) -> Outcome {
        // SAFETY: the caller's pointers are null or valid.
        let (name, args) =
            unsafe { (text(name, "name")?, (!args.is_null()).then(|| text(args, "args"))) };
        let split = |args: &str| {
            args.split(',').map(str::trim).filter(|ty| !ty.is_empty()).map(String::from).collect()
        };
        let sort = match body {
            Body::Condition(_) => Sort::Condition,
            Body::Action(_) => Sort::Action,
            Body::Task(_) => Sort::Task,
            Body::Function(_) => Sort::Function,
            Body::List(_) => Sort::List,
        };
        let function = Function { args: args.transpose()?.map(split), user: User(user), body };
        Arc::make_mut(&mut self.0).insert((sort, name.to_owned()), function);
        Ok(())
    }

    /// What the engine calls, for a crowd on its own or for the kind of a population.
    pub(crate) fn bindings(&self, kind: Option<Text>) -> Bindings<Host> {
        self.0.iter().fold(callback::bindings(), |bindings, ((_, name), function)| {
            let types = function.args.iter().flatten().take(MOST_ARGUMENTS).enumerate();
            let floats = types.map(|(index, ty)| u8::from(ty == "float") << index).sum();
            let callee = Callee { name: lasting(name), user: function.user, floats, kind };
            match function.body {
                Body::Condition(check) => {
                    bindings.condition(name, move |host: &Host, bot: Who, args: Arguments| {
                        // SAFETY: the callback takes what its type says.
                        callee.ask(host, bot, args, |call| unsafe { check(call) })
                    })
                }
                Body::Action(Some(perform)) => {
                    bindings.action(name, move |host: &mut Host, bot: Who, args: Arguments| {
                        // SAFETY: the callback takes what its type says.
                        callee.tell(host, bot, 0, args, |call| unsafe { perform(call) });
                    })
                }
                Body::Action(None) => bindings.action(name, Queued(callee)),
                Body::Task(Some(callbacks)) => bindings.task(name, Called(callee, callbacks)),
                Body::Task(None) => bindings.task(name, Queued(callee)),
                Body::Function(value) => value.bind(bindings, name, callee),
                Body::List(ref list) => list.bind(bindings, name, callee),
            }
        })
    }

    pub(crate) fn has_queue(&self) -> bool {
        self.0.values().any(|it| matches!(it.body, Body::Action(None) | Body::Task(None)))
    }

    /// Refuses a machine that calls a function with other arguments than it takes.
    pub(crate) fn check(&self, machine: &Machine) -> Result<(), Problems> {
        let mut problems = Problems::default();
        for ((sort, name), function) in &*self.0 {
            let called = match sort {
                Sort::Condition => machine.conditions(),
                Sort::Action => machine.actions(),
                Sort::Task => machine.tasks(),
                Sort::Function => machine.functions(),
                Sort::List => machine.lists(),
            };
            for call in called.iter().filter(|call| call.name == *name) {
                for cause in
                    function.wrong_arguments(call).into_iter().chain(function.wrong_answer(call))
                {
                    let problem = Problem::error("binding", format!("the game's `{name}` {cause}"))
                        .remedy("change the call or the binding");
                    problems.push(problem.in_file(&*call.origin.file).at(&call.origin.pointer));
                }
            }
        }
        if problems.is_empty() {
            return Ok(());
        }
        for (file, text) in machine.files() {
            json::Document::parse(file, text)?.locate(&mut problems);
        }
        Err(problems)
    }
}

impl Function {
    /// The engine finds a field that is missing.
    fn wrong_answer(&self, call: &GameFunction) -> Option<String> {
        call.fields.iter().find_map(|(field, ty)| {
            let (given, what) = match &self.body {
                Body::Function(value) => (value.returns, "returns".to_owned()),
                Body::List(list) => {
                    (list.fields.iter().find(|it| it.0 == *field)?.1, format!("has `{field}` as"))
                }
                _ => return None,
            };
            let spelt = name_of(given).unwrap_or_default();
            (!fits(given, type_of(ty))).then(|| format!("{what} {spelt}, not {ty}"))
        })
    }

    fn wrong_arguments(&self, call: &GameFunction) -> Option<String> {
        let (taken, given) = (self.args.as_ref()?, spell(&call.args));
        let fits = |(taken, given): (&String, &&str)| {
            taken == given || (taken.as_str(), *given) == ("float", "int")
        };
        (taken.len() != given.len() || !taken.iter().zip(&given).all(fits))
            .then(|| format!("takes ({}), not ({})", taken.join(", "), given.join(", ")))
    }
}

fn spell<'a>(types: impl IntoIterator<Item = &'a Type>) -> Vec<&'static str> {
    types.into_iter().map(|ty| name_of(type_of(ty)).unwrap_or_default()).collect()
}
