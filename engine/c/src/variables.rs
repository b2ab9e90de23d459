//! Reading and writing variables: of one bot, or of all as a column.

use std::ffi::{c_char, c_void};

use botchart::{Data, Entity, Type, Value, Var, View};

use crate::bots::BotchartBot;
use crate::boundary::{
    BotchartCode, Outcome, bad_argument, check_span, guarded, items, returning, text,
};
use crate::callback::calling;
use crate::crowd::BotchartCrowd;
use crate::global::Global;
use crate::interned::Interned;
use crate::value::{
    BOTCHART_BOOL, BOTCHART_ENTITY, BOTCHART_FLOAT, BOTCHART_INT, BOTCHART_VEC3, BotchartType,
    BotchartValue, number_of, type_of,
};

pub(crate) static VARIABLES: Global<Interned<(String, Var<Value>)>> =
    Global::new(|| Interned::new("variable"));

/// A variable. It suits every crowd whose machine has one of that name, also after a reload, until `botchart_shutdown`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartVariable {
    /// Never 0.
    pub id: u64,
}

/// Looks a variable up. Unless a callback of the crowd does so, a hot reload must then keep it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_variable(
    crowd: BotchartCrowd,
    name: *const c_char,
    result: *mut BotchartVariable,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        returning(result, || {
            let name = text(name, "name")?;
            let var = crowd.read(None, |view| Ok(view.machine().var(name)?))?;
            if !calling().is_some_and(|calling| crowd.is_calling(calling)) {
                crowd.with(|live| Ok(live.notes.looked_up.insert(name.to_owned())))?;
            }
            Ok(BotchartVariable { id: VARIABLES.intern(name, || (name.to_owned(), var)) })
        })
    }
}

/// The type that a variable has in the crowd's machine. An enum is text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_variable_type(
    crowd: BotchartCrowd,
    variable: BotchartVariable,
    result: *mut BotchartType,
) -> BotchartCode {
    let find = |view: View| {
        let (name, machine) = (&VARIABLES.get(variable.id)?.0, view.machine());
        machine.var::<Value>(name)?;
        let found = machine.variables().iter().find(|variable| variable.name == *name);
        Ok(found.map_or(0, |variable| type_of(&variable.ty)))
    };
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.read(None, find)) }
}

/// Writes one bot's variable. An int fits a float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_set(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    variable: BotchartVariable,
    value: *const BotchartValue,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointers are null or valid.
        let value = unsafe { items(value, 1, "value")?[0].read() }?;
        crowd.with(|mut live| {
            Ok(live.bots.crowd_mut().set(bot.into(), VARIABLES.get(variable.id)?.1, value)?)
        })
    })
}

/// Reads one bot's variable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_get(
    crowd: BotchartCrowd,
    bot: BotchartBot,
    variable: BotchartVariable,
    result: *mut BotchartValue,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe {
        returning(result, || {
            crowd.read(Some(bot), |crowd| {
                Ok(crowd.get(bot.into(), VARIABLES.get(variable.id)?.1)?.into())
            })
        })
    }
}

/// Writes a variable of all bots from an array with an item for each slot. The type is any but text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_write_column(
    crowd: BotchartCrowd,
    variable: BotchartVariable,
    r#type: BotchartType,
    column: *const c_void,
    count: usize,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid, and is only read.
    guarded(|| unsafe {
        Column { crowd, variable, items: column.cast_mut(), count, stride: None, is_source: true }
            .transfer(r#type)
    })
}

/// Reads a variable of all bots into an array with an item for each slot; vacant ones get zeros. The type is any but text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_read_column(
    crowd: BotchartCrowd,
    variable: BotchartVariable,
    r#type: BotchartType,
    column: *mut c_void,
    count: usize,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    guarded(|| unsafe {
        Column { crowd, variable, items: column, count, stride: None, is_source: false }
            .transfer(r#type)
    })
}

/// Like `botchart_write_column`, from a field of the game's structs: `first` is that of slot 0, and each next is `stride` bytes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_write_fields(
    crowd: BotchartCrowd,
    variable: BotchartVariable,
    r#type: BotchartType,
    first: *const c_void,
    stride: usize,
    count: usize,
) -> BotchartCode {
    let (items, stride) = (first.cast_mut(), Some(stride));
    // SAFETY: the caller's pointer is null or valid, and is only read.
    guarded(|| unsafe {
        Column { crowd, variable, items, count, stride, is_source: true }.transfer(r#type)
    })
}

/// Like `botchart_read_column`, into a field of the game's structs. Those of vacant slots are left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_read_fields(
    crowd: BotchartCrowd,
    variable: BotchartVariable,
    r#type: BotchartType,
    first: *mut c_void,
    stride: usize,
    count: usize,
) -> BotchartCode {
    let (items, stride) = (first, Some(stride));
    // SAFETY: the caller's pointer is null or valid.
    guarded(|| unsafe {
        Column { crowd, variable, items, count, stride, is_source: false }.transfer(r#type)
    })
}

struct Column {
    crowd: BotchartCrowd,
    variable: BotchartVariable,
    items: *mut c_void,
    count: usize,
    /// `None` for a plain array.
    stride: Option<usize>,
    is_source: bool,
}

impl Column {
    unsafe fn transfer(self, r#type: BotchartType) -> Outcome {
        // SAFETY: each of these types has the layout of the one in C, and any bytes are a value of it.
        unsafe {
            match r#type {
                BOTCHART_BOOL => self.transfer_as::<Truth>(),
                BOTCHART_INT => self.transfer_as::<i32>(),
                BOTCHART_FLOAT => self.transfer_as::<f32>(),
                BOTCHART_VEC3 => self.transfer_as::<[f32; 3]>(),
                BOTCHART_ENTITY => self.transfer_as::<Number>(),
                other => Err(bad_argument(format!("{other} is not a type that a column can have"))),
            }
        }
    }

    unsafe fn transfer_as<T: Data>(self) -> Outcome {
        // SAFETY: the caller's pointer is null or valid.
        unsafe {
            match self.stride {
                Some(stride) => self.transfer_fields::<T>(stride),
                None => self.transfer_array::<T>(),
            }
        }
    }

    unsafe fn transfer_fields<T: Data>(self, stride: usize) -> Outcome {
        check_span(self.items.is_null(), self.count, stride, "first")?;
        if stride < size_of::<T>() {
            return Err(bad_argument(format!("a `stride` of {stride} is less than one value")));
        }
        let field = |slot: usize| self.items.wrapping_byte_add(slot * stride).cast::<T>();
        self.crowd.with(|mut live| {
            let crowd = live.bots.crowd_mut();
            let var = crowd.machine().var::<T>(&VARIABLES.get(self.variable.id)?.0)?;
            // This copies nothing, and refuses a list that does not reach every bot.
            crowd.copy_in(&vec![(); self.count], |_| {})?;
            let Some(last) = self.count.checked_sub(1) else { return Ok(()) };
            if self.is_source {
                // SAFETY: the field is one of the caller's. Vacant slots may be asked for too, also past the last.
                return Ok(
                    crowd.write(var, |slot| unsafe { field(slot.min(last)).read_unaligned() })?
                );
            }
            for bot in crowd.bots() {
                let value = crowd.get(bot, var)?;
                // SAFETY: the caller has a field for every bot.
                unsafe { field(bot.index()).write_unaligned(value) };
            }
            Ok(())
        })
    }

    unsafe fn transfer_array<T: Data>(self) -> Outcome {
        let pointer =
            if self.count == 0 { std::ptr::dangling_mut() } else { self.items.cast::<T>() };
        check_span(pointer.is_null(), self.count, size_of::<T>(), "column")?;
        if !pointer.is_aligned() {
            return Err(bad_argument(format!(
                "`column` is not aligned to {} bytes",
                align_of::<T>()
            )));
        }
        self.crowd.with(|mut live| {
            let crowd = live.bots.crowd_mut();
            let var = crowd.machine().var::<T>(&VARIABLES.get(self.variable.id)?.0)?;
            if self.is_source {
                // SAFETY: the pointer leads to that many items.
                return Ok(crowd.write_slice(var, unsafe {
                    std::slice::from_raw_parts(pointer, self.count)
                })?);
            }
            // SAFETY: the pointer leads to room for that many items, which are set before they are lent.
            let column = unsafe {
                pointer.write_bytes(0, self.count);
                std::slice::from_raw_parts_mut(pointer, self.count)
            };
            Ok(crowd.read_slice(var, column)?)
        })
    }
}

/// A bool as other languages store it: any byte but 0 is true.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Truth(u8);

/// An entity as the game numbers it.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Number(u64);

impl From<Truth> for Value {
    fn from(truth: Truth) -> Value {
        Value::Bool(truth.0 != 0)
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Value {
        Value::Entity(Entity::new(number.0))
    }
}

impl Data for Truth {
    const SAMPLE: Option<Value> = bool::SAMPLE;

    fn fits(ty: &Type) -> bool {
        bool::fits(ty)
    }

    fn from_value(value: Value) -> Option<Truth> {
        bool::from_value(value).map(|truth| Truth(truth.into()))
    }
}

impl Data for Number {
    const SAMPLE: Option<Value> = Entity::SAMPLE;

    fn fits(ty: &Type) -> bool {
        Entity::fits(ty)
    }

    fn from_value(value: Value) -> Option<Number> {
        Entity::from_value(value).map(|entity| Number(number_of(entity)))
    }
}
