//! What crosses into C and back: codes, messages, pointers and text.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use botchart::{Error, Problem, Problems};

use crate::global::Call;

/// How a call went. For any but `BOTCHART_OK`, `botchart_last_error` tells the cause. Later versions may add codes.
pub type BotchartCode = i32;
/// The call did its work.
pub const BOTCHART_OK: BotchartCode = 0;
/// A pointer is null, text is not UTF-8, or a number is out of its range.
pub const BOTCHART_BAD_ARGUMENT: BotchartCode = 1;
/// What the handle stands for is gone, or never was.
pub const BOTCHART_STALE_HANDLE: BotchartCode = 2;
/// The machine has no variable, field or state of that name, or the population no such kind.
pub const BOTCHART_UNKNOWN_NAME: BotchartCode = 3;
/// A value has another type than its variable or field, or a column is too short.
pub const BOTCHART_WRONG_TYPE: BotchartCode = 4;
/// A machine does not load, or needs a function that is not bound.
pub const BOTCHART_BAD_MACHINE: BotchartCode = 5;
/// A snapshot is damaged, or from a newer version.
pub const BOTCHART_BAD_SNAPSHOT: BotchartCode = 6;
/// The crowd, a bot's queue of events, or the queue of commands is full.
pub const BOTCHART_FULL: BotchartCode = 7;
/// The crowd or population is in another call: on another thread, or the one that is calling back.
pub const BOTCHART_BUSY: BotchartCode = 8;
/// A bug in botchart. The crowd that met it can only be freed.
pub const BOTCHART_INTERNAL: BotchartCode = 9;
/// The operating system refused, as for a port that is taken.
pub const BOTCHART_SYSTEM: BotchartCode = 10;

/// Why the last failed call on this thread failed. The text lasts until the next one does.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_last_error() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The version of the library, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn botchart_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
    static ANSWER: RefCell<CString> = RefCell::default();
}

pub(crate) struct Failure(pub BotchartCode, pub String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// Runs the body of a function that C calls.
pub(crate) fn guarded(body: impl FnOnce() -> Outcome) -> BotchartCode {
    let _call = Call::begin();
    code_of(body)
}

/// Turns a failure or a panic into a code, and keeps its message.
pub(crate) fn code_of(body: impl FnOnce() -> Outcome) -> BotchartCode {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let cause = panic
            .downcast_ref::<&str>()
            .copied()
            .or(panic.downcast_ref::<String>().map(String::as_str));
        Err(Failure(
            BOTCHART_INTERNAL,
            format!("this is a bug in botchart: {}", cause.unwrap_or("a panic")),
        ))
    });
    let Err(Failure(code, message)) = outcome else { return BOTCHART_OK };
    // A thread that is ending has no place for the message any more.
    _ = MESSAGE.try_with(|last| last.replace(c_string(&message)));
    code
}

/// Keeps text for C until the next call on this thread that answers with text.
pub(crate) fn answer(text: &str) -> *const c_char {
    ANSWER.with_borrow_mut(|last| {
        *last = c_string(text);
        last.as_ptr()
    })
}

pub(crate) fn lines(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join("\n")
}

pub(crate) fn json(value: &impl serde::Serialize) -> Outcome<*const c_char> {
    let text = serde_json::to_string(value);
    Ok(answer(&text.map_err(|error| Failure(BOTCHART_INTERNAL, error.to_string()))?))
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub(crate) fn bad_argument(message: String) -> Failure {
    Failure(BOTCHART_BAD_ARGUMENT, message)
}

fn null(name: &str) -> Failure {
    bad_argument(format!("`{name}` is null"))
}

/// The text of the argument called `name`.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    // SAFETY: the caller's pointer is null, or leads to text that ends in a zero.
    let text = (!pointer.is_null())
        .then(|| unsafe { CStr::from_ptr(pointer) })
        .ok_or_else(|| null(name))?;
    text.to_str().map_err(|_| bad_argument(format!("`{name}` is not UTF-8")))
}

/// The items of the argument called `name`, which may be null if there are none.
pub(crate) unsafe fn items<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_span(pointer.is_null(), count, size_of::<T>(), name)?;
    // SAFETY: the caller's pointer is not null, so it leads to that many items.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// Writes as many of `all` as the caller's array has room for, and tells how many there are.
pub(crate) unsafe fn fill<T>(
    array: *mut T,
    capacity: usize,
    all: impl IntoIterator<Item = T>,
) -> Outcome<usize> {
    check_span(array.is_null(), capacity, size_of::<T>(), "items")?;
    let write = |count: usize, item: T| {
        if count < capacity {
            // SAFETY: the caller's pointer is not null, so it leads to room for `capacity` items.
            unsafe { array.add(count).write(item) };
        }
        count + 1
    };
    Ok(all.into_iter().fold(0, write))
}

/// Refuses an array that cannot exist, as one with a negative count from C.
pub(crate) fn check_span(is_null: bool, count: usize, stride: usize, name: &str) -> Outcome {
    match count.checked_mul(stride).map(isize::try_from) {
        _ if is_null && count > 0 => Err(null(name)),
        Some(Ok(_)) => Ok(()),
        _ => Err(bad_argument(format!("`{name}` cannot have {count} items"))),
    }
}

/// Runs the body of a function that C calls, and writes its result to `result`. Nothing is done if that is null.
pub(crate) unsafe fn returning<T>(
    result: *mut T,
    body: impl FnOnce() -> Outcome<T>,
) -> BotchartCode {
    guarded(|| {
        check_span(result.is_null(), 1, size_of::<T>(), "result")?;
        let value = body()?;
        // SAFETY: the caller's pointer is not null, so it can be written.
        unsafe { result.write(value) };
        Ok(())
    })
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let code = match error {
            Error::NoSuchBot | Error::ForeignHandle => BOTCHART_STALE_HANDLE,
            Error::UnknownName(_) => BOTCHART_UNKNOWN_NAME,
            Error::WrongType(_) => BOTCHART_WRONG_TYPE,
            Error::QueueFull | Error::CrowdFull | Error::TextLimit => BOTCHART_FULL,
            Error::BadSnapshot(_) => BOTCHART_BAD_SNAPSHOT,
            _ => BOTCHART_BAD_ARGUMENT,
        };
        Failure(code, error.to_string())
    }
}

impl From<Problems> for Failure {
    fn from(problems: Problems) -> Failure {
        Failure(BOTCHART_BAD_MACHINE, problems.to_string())
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Failure {
        Problems::from(problem).into()
    }
}
