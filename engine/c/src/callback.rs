//! Calling the game back, and what a callback can still reach of the crowd that is calling.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::{CStr, c_void};
use std::ptr::{NonNull, null};

use botchart::{Bindings, BotId, Requests, Status, Task, TaskId, Text, View, Who};

use crate::boundary::{BOTCHART_BUSY, Failure, Outcome};
use crate::game::{
    BOTCHART_TASK_FAILURE, BOTCHART_TASK_RUNNING, BOTCHART_TASK_SUCCESS, BotchartCall,
    BotchartTaskStatus,
};
use crate::queue::BotchartCommand;
use crate::value::{Arguments, number_of};

/// The game as the engine sees it. A population has one for all its kinds.
pub(crate) struct Host {
    /// The handle of the population, or of the crowd that is in none.
    pub owner: u64,
    pub commands: VecDeque<BotchartCommand>,
    pub requests: Requests,
}

impl Host {
    pub(crate) fn new(owner: u64) -> Host {
        Host { owner, commands: VecDeque::new(), requests: Requests::default() }
    }

    pub(crate) fn copy_from(&mut self, source: &Host) {
        self.commands.clone_from(&source.commands);
        self.requests.clone_from(&source.requests);
    }
}

/// A pointer of the game's, which is only ever handed back.
#[derive(Clone, Copy)]
pub(crate) struct User(pub *mut c_void);

// SAFETY: it is never followed here.
unsafe impl Send for User {}
// SAFETY: as for `Send`.
unsafe impl Sync for User {}

/// One of the game's functions, as one crowd calls it.
#[derive(Clone, Copy)]
pub(crate) struct Callee {
    pub name: &'static CStr,
    pub user: User,
    /// A bit for each argument that it takes as a float.
    pub floats: u8,
    pub kind: Option<Text>,
}

/// The callback that a thread is in.
#[derive(Clone, Copy)]
pub(crate) struct Calling {
    pub owner: u64,
    pub kind: Option<Text>,
    pub bot: BotId,
    /// A condition has none, since it must change nothing.
    pub requests: Option<NonNull<Requests>>,
}

thread_local! {
    static CALLING: Cell<Option<Calling>> = const { Cell::new(None) };
    /// Of the crowd that is calling the game on this thread. Its lifetime is in truth that of [`lend`].
    static VIEW: Cell<*const View<'static>> = const { Cell::new(null()) };
}

/// The innermost callback of this thread. Its pointer is valid until that returns.
pub(crate) fn calling() -> Option<Calling> {
    CALLING.get()
}

pub(crate) fn bindings() -> Bindings<Host> {
    Bindings::new().lend_view(lend)
}

fn lend(view: &View, calls: &mut dyn FnMut()) {
    struct PutBack(*const View<'static>);

    impl Drop for PutBack {
        fn drop(&mut self) {
            VIEW.set(self.0);
        }
    }

    let _outer = PutBack(VIEW.replace(std::ptr::from_ref(view).cast()));
    calls();
}

impl Calling {
    /// Looks at the crowd that is calling, and at `bot` if one is named.
    pub(crate) fn read<T>(
        self,
        bot: Option<BotId>,
        body: impl FnOnce(View) -> Outcome<T>,
    ) -> Outcome<T> {
        // The others are in the middle of deciding, in an order that no result may depend on.
        if self.requests.is_none() && bot.is_some_and(|bot| bot != self.bot) {
            let message = "a condition, a function or a list can read only the bot that asks";
            return Err(Failure(BOTCHART_BUSY, message.into()));
        }
        // SAFETY: every callback runs inside `lend`, which keeps the view borrowed, and `body` cannot keep it.
        body(*unsafe { VIEW.get().as_ref() }.expect("a callback has a view"))
    }
}

impl Callee {
    /// Runs the callback of a condition.
    #[inline]
    pub(crate) fn ask<T>(
        &self,
        host: &Host,
        bot: Who,
        args: Arguments,
        callback: impl FnOnce(&BotchartCall) -> T,
    ) -> T {
        let calling = Calling { owner: host.owner, kind: self.kind, bot: bot.id, requests: None };
        self.call(calling, bot, 0, args, callback)
    }

    /// Runs the callback of an action or a task.
    #[inline]
    pub(crate) fn tell<T>(
        &self,
        host: &mut Host,
        bot: Who,
        task: u64,
        args: Arguments,
        callback: impl FnOnce(&BotchartCall) -> T,
    ) -> T {
        let requests = Some(NonNull::from(&mut host.requests));
        let calling = Calling { owner: host.owner, kind: self.kind, bot: bot.id, requests };
        self.call(calling, bot, task, args, callback)
    }

    /// A callback cannot unwind, so the outer one is always put back.
    #[inline]
    fn call<T>(
        &self,
        calling: Calling,
        bot: Who,
        task: u64,
        mut args: Arguments,
        callback: impl FnOnce(&BotchartCall) -> T,
    ) -> T {
        args.widen(self.floats);
        let call = BotchartCall {
            user: self.user.0,
            bot: bot.id.into(),
            entity: number_of(bot.entity),
            task,
            args: args.values.as_ptr(),
            arg_count: args.count,
        };
        CALLING.with(|current| {
            let outer = current.replace(Some(calling));
            let answer = callback(&call);
            current.set(outer);
            answer
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TaskCallbacks {
    pub start: Option<unsafe extern "C" fn(*const BotchartCall)>,
    pub tick: Option<unsafe extern "C" fn(*const BotchartCall, f32) -> BotchartTaskStatus>,
    pub stop: Option<unsafe extern "C" fn(*const BotchartCall, BotchartTaskStatus)>,
}

/// A task with callbacks.
pub(crate) struct Called(pub Callee, pub TaskCallbacks);

impl Task<Host, Arguments> for Called {
    fn start(&self, host: &mut Host, id: TaskId, args: Arguments) {
        let Some(start) = self.1.start else { return };
        // SAFETY: the callback takes what its type says.
        self.0.tell(host, id.bot, id.number(), args, |call| unsafe { start(call) });
    }

    #[inline]
    fn tick(&self, host: &mut Host, id: TaskId, args: Arguments, dt: f32) -> Status {
        let Some(tick) = self.1.tick else { return Status::Running };
        // SAFETY: the callback takes what its type says.
        status_from(self.0.tell(host, id.bot, id.number(), args, |call| unsafe { tick(call, dt) }))
    }

    fn sleeps(&self) -> bool {
        self.1.tick.is_none()
    }

    fn stop(&self, host: &mut Host, id: TaskId, status: Status) {
        let Some(stop) = self.1.stop else { return };
        // SAFETY: the callback takes what its type says.
        let stop = |call: &BotchartCall| unsafe { stop(call, status_for_c(status)) };
        self.0.tell(host, id.bot, id.number(), Arguments::default(), stop);
    }
}

pub(crate) fn status_from(status: BotchartTaskStatus) -> Status {
    match status {
        BOTCHART_TASK_RUNNING => Status::Running,
        BOTCHART_TASK_SUCCESS => Status::Success,
        _ => Status::Failure,
    }
}

pub(crate) fn status_for_c(status: Status) -> BotchartTaskStatus {
    match status {
        Status::Running => BOTCHART_TASK_RUNNING,
        Status::Success => BOTCHART_TASK_SUCCESS,
        Status::Failure => BOTCHART_TASK_FAILURE,
    }
}
