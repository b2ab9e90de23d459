//! The game's functions that have a value, and its lists for queries.

use std::ffi::{c_char, c_void};

use botchart::{Bindings, Items, Value, Who};

use crate::boundary::{
    BOTCHART_WRONG_TYPE, BotchartCode, Failure, Outcome, bad_argument, guarded, items, text,
};
use crate::callback::{Callee, Host};
use crate::game::{Body, BotchartCall, BotchartGame};
use crate::value::{
    Arguments, BOTCHART_BOOL, BOTCHART_ENTITY, BOTCHART_FLOAT, BOTCHART_INT, BOTCHART_NOBODY,
    BOTCHART_TEXT, BotchartContent, BotchartType, BotchartValue, name_of,
};

/// No machine with more loads.
const MOST_FIELDS: usize = 8;

/// Adds a function that has a value of the type `returns`. The other arguments are as in a `BotchartBinding`.
///
/// `answer` sets that member of its `result`, which starts as the type's default. Text that is null or not UTF-8 counts as empty.
/// As with a condition, the answer must not depend on how often bots ask.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_bind_function(
    game: BotchartGame,
    name: *const c_char,
    args: *const c_char,
    returns: BotchartType,
    answer: Option<unsafe extern "C" fn(call: *const BotchartCall, result: *mut BotchartContent)>,
    user: *mut c_void,
) -> BotchartCode {
    guarded(|| {
        name_of(returns)?;
        let answer = answer.ok_or_else(|| bad_argument("`answer` is null".into()))?;
        // SAFETY: the caller's pointers are null or valid.
        unsafe { game.add(name, args, user, Body::Function(GameValue { returns, answer })) }
    })
}

/// Adds a list for queries. `fields` names the up to 8 parts of an item, such as "who: entity, distance: float", of which a machine
/// may declare any. `fill` hands each item to `botchart_add_item`. The other arguments are as in a `BotchartBinding`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_bind_list(
    game: BotchartGame,
    name: *const c_char,
    args: *const c_char,
    fields: *const c_char,
    fill: Option<unsafe extern "C" fn(call: *const BotchartCall, list: *mut c_void)>,
    user: *mut c_void,
) -> BotchartCode {
    guarded(|| {
        let fill = fill.ok_or_else(|| bad_argument("`fill` is null".into()))?;
        // SAFETY: the caller's pointers are null or valid.
        unsafe {
            let fields = parse_fields(text(fields, "fields")?)?;
            game.add(name, args, user, Body::List(GameList { fields, fill }))
        }
    })
}

/// Adds an item to the `list` that a callback was given, with a value for each field in their order. An int fits a float.
///
/// Of equal scores the first item wins, so give them in a steady order. After 1,024 the rest are dropped, with a fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_add_item(
    list: *mut c_void,
    values: *const BotchartValue,
    count: usize,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointers are null or valid, and `list` is that of a callback which has not returned.
        let (list, values) =
            unsafe { (list.cast::<Filling>().as_mut(), items(values, count, "values")?) };
        let Filling { fields, items } =
            list.ok_or_else(|| bad_argument("`list` is null".into()))?;
        if count != fields.len() {
            return Err(bad_argument(format!("an item has {} fields, not {count}", fields.len())));
        }
        let mut item = [Value::Bool(false); MOST_FIELDS];
        for ((slot, value), (name, ty)) in item.iter_mut().zip(values).zip(*fields) {
            if !fits(value.r#type, *ty) {
                let (wanted, given) = (name_of(*ty)?, name_of(value.r#type)?);
                return Err(Failure(
                    BOTCHART_WRONG_TYPE,
                    format!("`{name}` is {wanted}, not {given}"),
                ));
            }
            // SAFETY: the caller has set the member that the type names.
            *slot = unsafe { value.read() }?;
        }
        items.push_values(&item[..count]);
        Ok(())
    })
}

/// Whether a value of the type `given` will do.
pub(crate) fn fits(given: BotchartType, wanted: BotchartType) -> bool {
    given == wanted || (given, wanted) == (BOTCHART_INT, BOTCHART_FLOAT)
}

#[derive(Clone, Copy)]
pub(crate) struct GameValue {
    pub returns: BotchartType,
    answer: unsafe extern "C" fn(*const BotchartCall, *mut BotchartContent),
}

#[derive(Clone)]
pub(crate) struct GameList {
    pub fields: Vec<(String, BotchartType)>,
    fill: unsafe extern "C" fn(*const BotchartCall, *mut c_void),
}

/// What the `list` of a callback points to.
struct Filling<'a, 'b> {
    fields: &'a [(String, BotchartType)],
    items: &'a mut Items<'b, Vec<Value>>,
}

impl GameValue {
    pub(crate) fn bind(
        self,
        bindings: Bindings<Host>,
        name: &str,
        callee: Callee,
    ) -> Bindings<Host> {
        bindings.function(name, move |host: &Host, bot: Who, args: Arguments| {
            let mut r#as = BotchartContent { vec3: [0.0; 3] };
            if self.returns == BOTCHART_ENTITY {
                r#as.entity = BOTCHART_NOBODY;
            }
            // SAFETY: the callback takes what its type says, and leaves a value of the type that it has promised.
            unsafe {
                callee.ask(host, bot, args, |call| (self.answer)(call, &raw mut r#as));
                BotchartValue { r#type: self.returns, r#as }.read().unwrap_or_else(|_| "".into())
            }
        })
    }
}

impl GameList {
    pub(crate) fn bind(
        &self,
        bindings: Bindings<Host>,
        name: &str,
        callee: Callee,
    ) -> Bindings<Host> {
        let (names, list) = (Vec::from_iter(self.fields.iter().map(|it| &*it.0)), self.clone());
        let fill = move |host: &Host, bot: Who, args: Arguments, items: &mut Items<Vec<Value>>| {
            let mut filling = Filling { fields: &list.fields, items };
            // SAFETY: the callback takes what its type says.
            callee.ask(host, bot, args, |call| unsafe {
                (list.fill)(call, (&raw mut filling).cast())
            });
        };
        bindings.list(name, &names, fill)
    }
}

fn parse_fields(text: &str) -> Outcome<Vec<(String, BotchartType)>> {
    let mut fields: Vec<(String, BotchartType)> = Vec::new();
    for field in text.split(',').map(str::trim) {
        let (name, spelt) = field.split_once(':').unwrap_or((field, ""));
        let name = name.trim();
        let is_spelt = |&ty: &BotchartType| name_of(ty).is_ok_and(|it| it == spelt.trim());
        match (BOTCHART_BOOL..=BOTCHART_TEXT).find(is_spelt).filter(|_| !name.is_empty()) {
            None => {
                let message =
                    format!("`{field}` is not a field with its type, such as `who: entity`");
                return Err(bad_argument(message));
            }
            Some(_) if fields.iter().any(|known| known.0 == name) => {
                return Err(bad_argument(format!("the field `{name}` is given twice")));
            }
            Some(_) if fields.len() == MOST_FIELDS => {
                return Err(bad_argument(format!("an item has at most {MOST_FIELDS} fields")));
            }
            Some(ty) => fields.push((name.to_owned(), ty)),
        }
    }
    Ok(fields)
}
