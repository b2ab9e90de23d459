//! The game's lists, and its functions, which are lists of one value.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{Args, Bindings, Roster, Signature, Who};
use crate::base::limits;
use crate::compile::chart::{Raw, Shape};
use crate::run::{Bits, Callers, Replies};
use crate::{Data, GameFunction, Type, Value};

/// Room for the widest item, and after it for a field that the machine does not declare.
const ROOM: usize = 32;
const UNDECLARED: u8 = 3 * limits::ITEM_FIELDS as u8;

/// An item of one of the game's lists: a tuple of up to eight [`Data`] types, a [`Vars`](crate::typed::Vars) struct, or `Vec<Value>` for any.
pub trait Item: 'static {
    /// Whether its field with that index can stand for values of type `ty`.
    fn fits(index: usize, ty: &Type) -> bool;

    /// Hands over each field with its index.
    fn for_fields(self, take: impl FnMut(usize, Value));
}

/// Takes the items of a list for one bot.
pub struct Items<'a, T> {
    words: &'a mut Vec<u32>,
    len: usize,
    /// Where the most items would end.
    limit: usize,
    is_cut: bool,
    row: &'a Row,
    of: PhantomData<fn(T)>,
}

/// Where a machine wants the fields of the game's items.
pub(crate) struct Row {
    /// By the game's field: its first word and its shape.
    fields: Vec<(u8, Shape)>,
    width: usize,
}

pub(crate) trait AnySupplier<G>: Signature {
    fn row(&self, needed: &GameFunction) -> Result<Row, String>;
    fn supply_all(
        &self,
        game: &G,
        to: (&Roster, Callers, &[u64]),
        row: &Row,
        replies: &mut Replies,
    );
}

struct Supplying<F, A, T> {
    fields: Vec<String>,
    fill: F,
    of: PhantomData<fn(A, T)>,
}

impl<G> Bindings<G> {
    /// Adds or replaces a function that has a value. Like a condition's, its answer must not depend on how often bots ask.
    #[must_use]
    pub fn function<A: Args, T: Data>(
        mut self,
        name: &str,
        function: impl Fn(&G, Who, A) -> T + Send + Sync + 'static,
    ) -> Self {
        let fill = move |game: &G, bot: Who, args: A, items: &mut Items<(T,)>| {
            items.push((function(game, bot, args),));
        };
        let supplier = Supplying { fields: vec![String::new()], fill, of: PhantomData };
        self.functions.insert(name.into(), Arc::new(supplier));
        self
    }

    /// Adds or replaces a list for queries. `fields` names the parts of an item, of which a machine may declare any.
    ///
    /// ```
    /// use botchart::{Bindings, Entity, Items, Who};
    ///
    /// struct Enemy { entity: Entity, distance: f32 }
    ///
    /// let bindings = Bindings::new().list(
    ///     "enemies",
    ///     &["who", "distance"],
    ///     |enemies: &Vec<Enemy>, _: Who, (within,): (f32,), items: &mut Items<(Entity, f32)>| {
    ///         items.extend(enemies.iter().filter(|it| it.distance < within).map(|it| (it.entity, it.distance)));
    ///     },
    /// );
    /// ```
    #[must_use]
    pub fn list<A: Args, T: Item>(
        mut self,
        name: &str,
        fields: &[&str],
        fill: impl Fn(&G, Who, A, &mut Items<T>) + Send + Sync + 'static,
    ) -> Self {
        let fields = fields.iter().map(|&field| field.to_owned()).collect();
        self.lists.insert(name.into(), Arc::new(Supplying { fields, fill, of: PhantomData }));
        self
    }
}

impl<T: Item> Items<'_, T> {
    /// Adds an item. Of equal scores the first wins, so give them in a steady order. After 1,024 the rest are dropped, with a fault.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        let fields = &self.row.fields[..];
        if let Some(room) = self.next_room() {
            item.for_fields(|index, value| write(room, fields.get(index), value));
        }
    }

    /// The same for an item whose fields are only known as the game runs. A value of the wrong type counts as zero.
    pub fn push_values(&mut self, values: &[Value]) {
        let fields = &self.row.fields[..];
        if let Some(room) = self.next_room() {
            fields.iter().zip(values).for_each(|(field, &value)| write(room, Some(field), value));
        }
    }

    #[inline(always)]
    fn next_room(&mut self) -> Option<&mut [u32; ROOM]> {
        if self.len == self.limit {
            self.is_cut = true;
            return None;
        }
        let start = self.len;
        self.len += self.row.width;
        if self.words.len() < start + ROOM {
            grow(self.words, start + ROOM);
        }
        let room: &mut [u32; ROOM] = self.words[start..].first_chunk_mut()?;
        room[..UNDECLARED as usize].fill(0);
        Some(room)
    }
}

#[cold]
fn grow(words: &mut Vec<u32>, least: usize) {
    words.resize(2 * least, 0);
}

#[inline(always)]
fn write(room: &mut [u32; ROOM], field: Option<&(u8, Shape)>, value: Value) {
    let Some(&(offset, shape)) = field else { return };
    let value = match value {
        Value::Int(number) if shape == Shape::Float => Value::Float(number as f32),
        value if Shape::of_value(value) == shape => value,
        _ => return,
    };
    for (part, word) in
        Raw::from(value).0.into_iter().enumerate().take(Shape::of_value(value).words())
    {
        room[(usize::from(offset) + part) % ROOM] = word;
    }
}

impl<T: Item> Extend<T> for Items<'_, T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<T> fmt::Debug for Items<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Items({})", limits::ITEMS - (self.limit - self.len) / self.row.width)
    }
}

macro_rules! tuples {
    ($(($($rust:ident $index:tt)*))*) => {$(
        impl<$($rust: Data),*> Item for ($($rust,)*) {
            fn fits(index: usize, ty: &Type) -> bool {
                $(index == $index && ($rust::fits(ty) || *ty == Type::Float && $rust::fits(&Type::Int)))||*
            }

            #[inline(always)]
            fn for_fields(self, mut take: impl FnMut(usize, Value)) {
                $(take($index, self.$index.into());)*
            }
        }
    )*};
}

tuples! {
    (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

/// [`Items::push_values`] takes the same without allocating.
impl Item for Vec<Value> {
    fn fits(_: usize, _: &Type) -> bool {
        true
    }

    fn for_fields(self, mut take: impl FnMut(usize, Value)) {
        self.into_iter().enumerate().for_each(|(index, value)| take(index, value));
    }
}

impl<F: Send + Sync, A: Args, T> Signature for Supplying<F, A, T> {
    fn fits(&self, types: &[Type]) -> bool {
        A::fits(types)
    }

    fn rust_types(&self) -> &'static str {
        std::any::type_name::<A>()
    }
}

impl<G, A: Args, T: Item, F> AnySupplier<G> for Supplying<F, A, T>
where
    F: Fn(&G, Who, A, &mut Items<T>) + Send + Sync,
{
    fn row(&self, needed: &GameFunction) -> Result<Row, String> {
        Row::new::<T>(&Vec::from_iter(self.fields.iter().map(String::as_str)), needed)
    }

    fn supply_all(
        &self,
        game: &G,
        to: (&Roster, Callers, &[u64]),
        row: &Row,
        replies: &mut Replies,
    ) {
        let callers = to.1;
        supply_each(to, row, replies, |bot, lane, items| {
            let argument = |index, like| callers.argument(index, lane, like);
            if let Some(args) = A::gather(callers.args.len(), argument) {
                (self.fill)(game, bot, args, items);
            }
        });
    }
}

impl Row {
    /// The error says what does not fit.
    pub(crate) fn new<T: Item>(offered: &[&str], needed: &GameFunction) -> Result<Row, String> {
        let mut fields = vec![(UNDECLARED, Shape::Wide); offered.len()];
        let (name, rust) = (&needed.name, std::any::type_name::<T>());
        for (field, ty, offset) in needed.layout() {
            match offered.iter().position(|&known| known == field) {
                Some(index) if T::fits(index, ty) => fields[index] = (offset as u8, Shape::of(ty)),
                Some(_) if field.is_empty() => {
                    return Err(format!(
                        "`{name}` returns `{ty}`, but the game's returns `{rust}`"
                    ));
                }
                Some(_) => {
                    return Err(format!(
                        "`{field}` of `{name}` is `{ty}`, but the game's items are `{rust}`"
                    ));
                }
                None => {
                    let known = offered.join(", ");
                    return Err(format!(
                        "the game's `{name}` has no field `{field}`, only {known}"
                    ));
                }
            }
        }
        Ok(Row { fields, width: needed.width() })
    }
}

/// Asks for all lanes in one loop, into which the game's code is inlined.
#[inline(always)]
pub(crate) fn supply_each<T>(
    (roster, callers, lanes): (&Roster, Callers, &[u64]),
    row: &Row,
    Replies { words, len, ends }: &mut Replies,
    fill: impl Fn(Who, usize, &mut Items<T>),
) {
    for (index, &word) in lanes.iter().enumerate() {
        for lane in Bits(word).map(|bit| callers.first_lane + index * 64 + bit) {
            let limit = *len + limits::ITEMS * row.width;
            let mut items = Items { words, len: *len, limit, is_cut: false, row, of: PhantomData };
            fill(roster.who(callers.block.first_slot + lane), lane, &mut items);
            *len = items.len;
            ends.push((*len as u32, items.is_cut));
        }
    }
}
