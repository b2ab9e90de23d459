//! Loading machines.

use std::collections::BTreeMap;
use std::ffi::c_char;

use botchart::{Machine, json};

use crate::boundary::{
    BotchartCode, Outcome, answer, bad_argument, guarded, items, lines, returning, text,
};
use crate::handles::Handles;

pub(crate) static MACHINES: Handles<Machine> = Handles::new("machine");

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
    pub bytes: *const std::ffi::c_void,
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
    unsafe {
        returning(result, || {
            Ok(BotchartMachine { id: MACHINES.add(Machine::load(text(path, "path")?)?) })
        })
    }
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
            Ok(BotchartMachine {
                id: MACHINES.add(Machine::from_sources(&main, &BTreeMap::from_iter(files))?),
            })
        })
    }
}

/// What loading found doubtful, or empty text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_warnings(
    machine: BotchartMachine,
    result: *mut *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || Ok(answer(&lines(MACHINES.get(machine.id)?.warnings())))) }
}

/// Frees a machine. Crowds that run it go on.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_free_machine(machine: BotchartMachine) -> BotchartCode {
    guarded(|| MACHINES.remove(machine.id).map(drop))
}
