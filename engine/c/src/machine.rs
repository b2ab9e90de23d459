//! Loading machines.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::ptr::null;

use botchart::{GameFunction, Machine, Problem, StateRole, Type, json};

use crate::boundary::{
    BotchartCode, Outcome, answer, bad_argument, c_string, guarded, items, lines, returning, text,
};
use crate::global::Global;
use crate::handles::Handles;

pub(crate) static MACHINES: Global<Handles<Machine>> = Global::new(|| Handles::new("machine"));

/// A loaded machine.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartMachine {
    /// Never 0.
    pub id: u64,
}

/// A machine file that the game has read itself.
#[repr(C)]
pub struct BotchartFile {
    /// Its path, as the files that use it would reach it.
    pub name: *const c_char,
    /// Its content: UTF-8, or UTF-16 with a byte order mark.
    pub bytes: *const c_void,
    /// How many bytes there are.
    pub size: usize,
}

/// Loads the file at `path`, and those that it uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_load(
    path: *const c_char,
    result: *mut BotchartMachine,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe { returning(result, || BotchartMachine::new(Machine::load(text(path, "path")?)?)) }
}

/// Loads the first of `files`, and from the others those that it uses. It does not touch the disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_load_files(
    files: *const BotchartFile,
    count: usize,
    result: *mut BotchartMachine,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            let decode = |file: &BotchartFile| {
                let name = text(file.name, "name")?;
                Ok((
                    name.to_owned(),
                    json::decode(name, items(file.bytes.cast(), file.size, "bytes")?)?,
                ))
            };
            let files: Vec<(String, String)> =
                items(files, count, "files")?.iter().map(decode).collect::<Outcome<_>>()?;
            let main =
                files.first().ok_or_else(|| bad_argument("there are no `files`".into()))?.0.clone();
            BotchartMachine::new(Machine::from_sources(&main, &BTreeMap::from_iter(files))?)
        })
    }
}

/// Loads the file called `name`, and those that it uses, by asking `read` for each. It does not touch the disk.
///
/// `read` gets a file with only its `name` set. It sets `bytes` and `size`, which must last until it is called again, or returns
/// false if there is no such file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_load_with(
    name: *const c_char,
    read: Option<unsafe extern "C" fn(user: *mut c_void, file: *mut BotchartFile) -> bool>,
    user: *mut c_void,
    result: *mut BotchartMachine,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid, and its callback takes what its type says.
    unsafe {
        returning(result, || {
            let read = read.ok_or_else(|| bad_argument("`read` is null".into()))?;
            let sources = |name: &str| {
                let unreadable = |cause: String| Problem::error("unreadable", cause).in_file(name);
                let terminated = c_string(name);
                let mut file = BotchartFile { name: terminated.as_ptr(), bytes: null(), size: 0 };
                if !read(user, &raw mut file) {
                    return Err(unreadable("there is no such file".into()).remedy("check the path"));
                }
                let bytes = items(file.bytes.cast(), file.size, "bytes");
                json::decode(name, bytes.map_err(|failure| unreadable(failure.1))?)
            };
            BotchartMachine::new(Machine::from_sources(text(name, "name")?, &sources)?)
        })
    }
}

/// The machine as JSON: its `name`, `files`, `states`, `variables`, `events` and `rules`, and what it needs of the `game`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_describe(
    machine: BotchartMachine,
    result: *mut *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crate::boundary::json(&describe(&machine.get()?))) }
}

/// What loading found doubtful, or empty text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_warnings(
    machine: BotchartMachine,
    result: *mut *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || Ok(answer(&lines(machine.get()?.warnings())))) }
}

/// Frees a machine. Crowds that run it go on.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_free_machine(machine: BotchartMachine) -> BotchartCode {
    guarded(|| MACHINES.wait_and_remove(machine.id).map(drop))
}

impl BotchartMachine {
    pub(crate) fn new(machine: Machine) -> Outcome<BotchartMachine> {
        MACHINES.add(|_| machine).map(|id| BotchartMachine { id })
    }

    pub(crate) fn get(self) -> Outcome<Machine> {
        Ok(MACHINES.wait(self.id)?.clone())
    }
}

fn describe(machine: &Machine) -> serde_json::Value {
    use serde_json::{Map, Value, json};
    let calls = |functions: &[GameFunction]| -> Map<_, _> {
        let args = |function: &GameFunction| function.args.iter().map(Type::to_string).collect();
        functions.iter().map(|function| (function.name.clone(), args(function))).collect()
    };
    let drawn = machine.states().iter().filter(|state| state.role == StateRole::Drawn);
    let variables = machine.variables().iter().map(|it| {
        let role = format!("{:?}", it.role).to_lowercase();
        let facts = json!({
            "type": it.ty.to_string(), "role": role, "default": it.default.to_json(),
            "min": it.min, "max": it.max, "unit": it.unit,
        });
        (it.name.clone(), facts)
    });
    let events = machine.events().iter().map(|event| {
        let fields = event.fields.iter().map(|(name, ty)| (name.clone(), ty.to_string()));
        (event.name.clone(), fields.collect::<Value>())
    });
    json!({
        "name": machine.name(),
        "files": machine.files().map(|file| file.0).collect::<Value>(),
        "states": drawn.map(|state| state.path.as_str()).collect::<Value>(),
        "variables": variables.collect::<Value>(),
        "events": events.collect::<Value>(),
        "rules": machine.rules().iter().map(|it| (&*it.name, &*it.never)).collect::<Value>(),
        "game": {
            "conditions": calls(machine.conditions()),
            "functions": calls(machine.functions()),
            "lists": calls(machine.lists()),
            "actions": calls(machine.actions()),
            "tasks": calls(machine.tasks()),
        },
    })
}
