//! The flight recorder.

use std::ffi::c_char;

use botchart::record::{Figure, Recorder};
use botchart::{Entity, Problem};

use crate::boundary::{
    BOTCHART_SYSTEM, BotchartCode, Failure, Outcome, answer, bad_argument, fill, guarded, items,
    lines, returning, text,
};
use crate::crowd::BotchartCrowd;
use crate::global::Global;
use crate::handles::Handles;
use crate::population::BotchartPopulation;

pub(crate) static RECORDERS: Global<Handles<Recorder>> = Global::new(|| Handles::new("recorder"));

/// Keeps all that reaches some bots, so that `botchart replay` and the editor can run them again with no game.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartRecorder {
    /// 0 stands for none.
    pub id: u64,
}

/// What `botchart_draw` shows.
pub type BotchartFigure = u32;
/// Nothing: it erases the figure of that name.
pub const BOTCHART_NO_FIGURE: BotchartFigure = 0;
/// A line, by the six numbers of its two ends.
pub const BOTCHART_LINE: BotchartFigure = 1;
/// A circle, by the three numbers of its centre, and its radius.
pub const BOTCHART_CIRCLE: BotchartFigure = 2;
/// A box along the axes, by the six numbers of two opposite corners.
pub const BOTCHART_BOX: BotchartFigure = 3;

/// Makes a recorder that keeps the last ticks in about so many bytes of memory, and writes nothing by itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_record_to_ring(
    bytes: usize,
    result: *mut BotchartRecorder,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || BotchartRecorder::new(Recorder::ring(bytes))) }
}

/// Makes a recorder that also writes all to a file, on a thread of its own. It replaces an earlier recording, and no other file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_record_to_file(
    path: *const c_char,
    result: *mut BotchartRecorder,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            BotchartRecorder::new(Recorder::to_file(text(path, "path")?).map_err(refused)?)
        })
    }
}

/// Has `recorder` record the crowd from now on, in place of any other. One whose `id` is 0 ends the recording.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_record(
    crowd: BotchartCrowd,
    recorder: BotchartRecorder,
) -> BotchartCode {
    guarded(|| {
        let crowd = &mut crowd.alone("botchart_record_population")?.crowd;
        match recorder.id {
            0 => crowd.stop_recording(),
            _ => crowd.record(&recorder.get()?),
        }
        Ok(())
    })
}

/// The same for all kinds of a population, also those that are added later.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_record_population(
    population: BotchartPopulation,
    recorder: BotchartRecorder,
) -> BotchartCode {
    guarded(|| {
        let population = &mut population.lock()?.population;
        match recorder.id {
            0 => population.stop_recording(),
            _ => population.record(&recorder.get()?),
        }
        Ok(())
    })
}

/// Writes what the ring has to a file, now. It replaces an earlier recording, and no other file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_save_recording(
    recorder: BotchartRecorder,
    path: *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    guarded(|| recorder.get()?.save(unsafe { text(path, "path") }?).map_err(refused))
}

/// Has the next fault or broken rule save the ring there, on another thread. Call it again for one more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_save_recording_on_fault(
    recorder: BotchartRecorder,
    path: *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    guarded(|| recorder.get()?.save_on_fault(unsafe { text(path, "path") }?).map_err(refused))
}

/// Lists the bytes of what the ring has, as the content of a recording's file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_recording_bytes(
    recorder: BotchartRecorder,
    items: *mut u8,
    capacity: usize,
    result: *mut usize,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe { returning(result, || fill(items, capacity, recorder.get()?.to_bytes())) }
}

/// The number of the recorder's last tick, by which a replay knows it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_recorded_ticks(
    recorder: BotchartRecorder,
    result: *mut u64,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || Ok(recorder.get()?.ticks())) }
}

/// Why something could not be recorded or written, such as a full disk, or empty text. The game goes on either way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_recording_error(
    recorder: BotchartRecorder,
    result: *mut *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || Ok(answer(&lines(recorder.get()?.error())))) }
}

/// Waits until the recorder's files have all that was recorded. If they cannot have, it is `BOTCHART_SYSTEM`.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_flush_recording(recorder: BotchartRecorder) -> BotchartCode {
    guarded(|| recorder.get()?.flush().map_err(refused))
}

/// Says what a debugger is to call an entity, in up to 100 bytes. It need not be a bot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_name_entity(
    recorder: BotchartRecorder,
    entity: u64,
    name: *const c_char,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointer is null or valid.
        let name = unsafe { text(name, "name") }?;
        recorder.get().map(|it| it.name(Entity::new(entity), name))
    })
}

/// Says where an entity is from now on. A debugger's map shows x and z.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_place_entity(
    recorder: BotchartRecorder,
    entity: u64,
    x: f32,
    y: f32,
    z: f32,
) -> BotchartCode {
    guarded(|| recorder.get().map(|it| it.place(Entity::new(entity), [x, y, z])))
}

/// Drops an entity's name and place. Removing a bot does that for you.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_forget_entity(recorder: BotchartRecorder, entity: u64) -> BotchartCode {
    guarded(|| recorder.get().map(|it| it.forget(Entity::new(entity))))
}

/// Shows a figure on the map under a name, until it is replaced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_draw(
    recorder: BotchartRecorder,
    name: *const c_char,
    figure: BotchartFigure,
    numbers: *const f32,
    count: usize,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointers are null or valid.
        let (name, numbers) = unsafe { (text(name, "name")?, items(numbers, count, "numbers")?) };
        let figure = match (figure, numbers) {
            (BOTCHART_NO_FIGURE, []) => None,
            (BOTCHART_LINE, &[a, b, c, x, y, z]) => Some(Figure::Line([a, b, c], [x, y, z])),
            (BOTCHART_CIRCLE, &[x, y, z, radius]) => Some(Figure::Circle([x, y, z], radius)),
            (BOTCHART_BOX, &[a, b, c, x, y, z]) => Some(Figure::Box([a, b, c], [x, y, z])),
            _ => return Err(bad_argument(format!("{figure} is not a figure of {count} numbers"))),
        };
        recorder.get().map(|it| it.draw(name, figure))
    })
}

/// Frees the handle. Crowds that were given it go on recording, and its file is complete once the last of them has stopped or is freed.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_free_recorder(recorder: BotchartRecorder) -> BotchartCode {
    guarded(|| RECORDERS.wait_and_remove(recorder.id).map(drop))
}

impl BotchartRecorder {
    fn new(recorder: Recorder) -> Outcome<BotchartRecorder> {
        RECORDERS.add(|_| recorder).map(|id| BotchartRecorder { id })
    }

    fn get(self) -> Outcome<Recorder> {
        Ok(RECORDERS.wait(self.id)?.clone())
    }
}

fn refused(problem: Problem) -> Failure {
    Failure(BOTCHART_SYSTEM, problem.to_string())
}
