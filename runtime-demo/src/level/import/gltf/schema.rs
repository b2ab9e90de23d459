//! The parts of glTF 2.0's JSON that bear on geometry. Each entry of a list is parsed only when the scene needs it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny};
use serde_json::value::RawValue;

/// The longest list, which bounds the memory that a file can ask for.
pub(super) const LONGEST_LIST: usize = 1_000_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Document<'a> {
    pub scene: Option<Whole>,
    #[serde(default)]
    pub scenes: Table<'a, Scene>,
    #[serde(default)]
    pub nodes: Table<'a, Node>,
    #[serde(default)]
    pub meshes: Table<'a, Mesh<'a>>,
    #[serde(default)]
    pub accessors: Table<'a, Accessor>,
    #[serde(default)]
    pub buffer_views: Table<'a, View>,
    #[serde(default)]
    pub buffers: Table<'a, Buffer<'a>>,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: List<Whole>,
}

#[derive(Deserialize)]
pub(super) struct Node {
    #[serde(default)]
    pub children: List<Whole>,
    pub mesh: Option<Whole>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub weights: Option<List<f32>>,
    pub extensions: Option<NodeExtensions>,
}

#[derive(Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: Attributes,
}

/// The accessors of a primitive, a morph target or a node's instances.
#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct Attributes {
    pub position: Option<Whole>,
    pub translation: Option<Whole>,
    pub rotation: Option<Whole>,
    pub scale: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub(super) struct Mesh<'a> {
    #[serde(default)]
    pub primitives: List<Primitive<'a>>,
    #[serde(default)]
    pub weights: List<f32>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub(super) struct Primitive<'a> {
    pub attributes: Option<Attributes>,
    pub indices: Option<Whole>,
    pub mode: Option<Whole>,
    #[serde(default)]
    pub targets: Table<'a, Attributes>,
    pub extensions: Option<Compression>,
}

#[derive(Deserialize)]
pub(super) struct Compression {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    pub normalized: Option<bool>,
    pub count: Whole,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: Whole,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparsePart {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    /// Of the indices.
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    #[serde(default)]
    pub byte_stride: Whole,
}

#[derive(Deserialize)]
pub(super) struct Buffer<'a> {
    #[serde(borrow)]
    pub uri: Option<Uri<'a>>,
}

/// It may hold the whole buffer, so it is not copied.
#[derive(Deserialize)]
pub(super) struct Uri<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// An index or a size of at most 32 bits, which glTF also allows to be written as `3.0`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let whole = number as u32;
        (f64::from(whole) == number)
            .then_some(Self(whole as usize))
            .ok_or_else(|| format!("{number:?} is no index or size"))
    }
}

/// A list of at most [`LONGEST_LIST`] items. `null` is an empty one.
pub(super) struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for ListVisitor<T> {
    type Value = List<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list, as in glTF 2")
    }

    fn visit_unit<E>(self) -> Result<List<T>, E> {
        Ok(List::default())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut seq: A) -> Result<List<T>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = seq.next_element()? {
            if items.len() == LONGEST_LIST {
                return Err(de::Error::custom(format_args!(
                    "a list is past the limit of {LONGEST_LIST} items"
                )));
            }
            items.push(item);
        }
        Ok(List(items))
    }
}

/// A list whose entries are parsed when they are first asked for.
#[derive(Deserialize)]
#[serde(transparent, bound = "'de: 'a")]
pub(super) struct Table<'a, T> {
    entries: List<&'a RawValue>,
    #[serde(skip)]
    parsed: RefCell<BTreeMap<usize, Rc<T>>>,
}

impl<T> Default for Table<'_, T> {
    fn default() -> Self {
        Self { entries: List::default(), parsed: RefCell::default() }
    }
}

impl<'a, T: Deserialize<'a>> Table<'a, T> {
    pub(super) fn len(&self) -> usize {
        self.entries.0.len()
    }

    /// `what` is what to call an entry in an error.
    pub(super) fn get(&self, what: &str, Whole(index): Whole) -> Result<Rc<T>, String> {
        if let Some(known) = self.parsed.borrow().get(&index) {
            return Ok(Rc::clone(known));
        }
        let entry =
            self.entries.0.get(index).ok_or_else(|| format!("there is no {what} {index}"))?;
        let entry = serde_json::from_str(entry.get()).map_err(|error| {
            // Its line would count from the entry's start.
            let place = format!(" at line {} column {}", error.line(), error.column());
            format!("{what} {index}: {}", error.to_string().trim_end_matches(&place))
        })?;
        Ok(Rc::clone(self.parsed.borrow_mut().entry(index).or_insert(Rc::new(entry))))
    }
}
