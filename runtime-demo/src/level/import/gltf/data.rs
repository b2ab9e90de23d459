//! The numbers of a glTF file: buffers, and the accessors into them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::schema::{Document, Sparse, Whole};
use crate::level::import::Read;

pub(super) const COMPRESSED: &str =
    "its geometry is compressed: export it without Draco or meshopt";
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A part of a file.
#[derive(Clone)]
pub(super) struct Bytes {
    pub file: Arc<Vec<u8>>,
    pub range: Range<usize>,
}

impl Bytes {
    fn whole(file: Arc<Vec<u8>>) -> Self {
        Self { range: 0..file.len(), file }
    }

    fn part(&self, offset: usize, length: usize) -> Option<Self> {
        let start = self.range.start.checked_add(offset)?;
        let end = start.checked_add(length).filter(|&end| end <= self.range.end)?;
        Some(Self { file: self.file.clone(), range: start..end })
    }
}

/// Reads each buffer and each accessor once, and only if it is asked for.
pub(super) struct Data<'a> {
    document: &'a Document<'a>,
    /// What the files that it names are relative to.
    folder: &'a str,
    read: Read<'a>,
    /// The binary chunk of a GLB.
    chunk: Option<Bytes>,
    buffers: BTreeMap<usize, Bytes>,
    accessors: BTreeMap<(usize, usize), Rc<Accessor>>,
}

/// A list of vectors, which are decoded one by one: many small primitives may share a long list.
pub(super) struct Accessor {
    pub count: usize,
    /// Without it they are zero.
    base: Option<Array>,
    /// The rising indices of those that differ from the base, and their values.
    sparse: Option<[Array; 2]>,
    is_normalized: bool,
}

struct Array {
    bytes: Bytes,
    count: usize,
    stride: usize,
    component: Component,
}

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl<'a> Data<'a> {
    pub(super) fn new(
        document: &'a Document<'a>,
        folder: &'a str,
        read: Read<'a>,
        chunk: Option<Bytes>,
    ) -> Self {
        Self { document, folder, read, chunk, buffers: BTreeMap::new(), accessors: BTreeMap::new() }
    }

    /// `width` is how many components each of its vectors must have.
    pub(super) fn accessor(&mut self, index: Whole, width: usize) -> Result<Rc<Accessor>, String> {
        if let Some(known) = self.accessors.get(&(index.0, width)) {
            return Ok(known.clone());
        }
        let written = self.document.accessors.get("accessor", index)?;
        let accessor = self
            .read_accessor(&written, width)
            .map_err(|cause| format!("accessor {}: {cause}", index.0))?;
        Ok(self.accessors.entry((index.0, width)).or_insert(Rc::new(accessor)).clone())
    }

    fn read_accessor(
        &mut self,
        written: &super::schema::Accessor,
        width: usize,
    ) -> Result<Accessor, String> {
        let shape = if width == 1 { "SCALAR".to_owned() } else { format!("VEC{width}") };
        if written.shape != shape {
            return Err(format!("its type must be {shape}"));
        }
        let (component, Whole(count)) = (Component::of(written.component_type)?, written.count);
        let base = written
            .buffer_view
            .map(|view| self.array(view, written.byte_offset, count, component, width));
        let sparse = written.sparse.as_ref().map(|sparse| self.sparse(sparse, component, width));
        let is_normalized = written.normalized == Some(true);
        Ok(Accessor { count, base: base.transpose()?, sparse: sparse.transpose()?, is_normalized })
    }

    fn sparse(
        &mut self,
        sparse: &Sparse,
        component: Component,
        width: usize,
    ) -> Result<[Array; 2], String> {
        let Sparse { count: Whole(count), indices, values } = sparse;
        let whole = Component::of(indices.component_type)?;
        let indices = self.array(indices.buffer_view, indices.byte_offset, *count, whole, 1)?;
        if !(0..*count).map(|index| indices.get(index, 0)).is_sorted() {
            return Err("its sparse indices are not in order".to_owned());
        }
        Ok([indices, self.array(values.buffer_view, values.byte_offset, *count, component, width)?])
    }

    fn array(
        &mut self,
        view: Whole,
        Whole(offset): Whole,
        count: usize,
        component: Component,
        width: usize,
    ) -> Result<Array, String> {
        let view = self.document.buffer_views.get("buffer view", view)?;
        let size = component.size() * width;
        let stride = if view.byte_stride.0 == 0 { size } else { view.byte_stride.0 };
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = self.buffer(view.buffer)?.part(view.byte_offset.0, view.byte_length.0);
        let bytes = bytes.and_then(|view| view.part(offset, length)).filter(|_| stride >= size);
        Ok(Array {
            bytes: bytes.ok_or("its data is damaged or cut short")?,
            count,
            stride,
            component,
        })
    }

    fn buffer(&mut self, index: Whole) -> Result<Bytes, String> {
        if let Some(known) = self.buffers.get(&index.0) {
            return Ok(known.clone());
        }
        let buffer = self.document.buffers.get("buffer", index)?;
        let bytes = match (&buffer.uri, &self.chunk) {
            (Some(uri), _) => Bytes::whole(self.fetch(&uri.0)?),
            (None, Some(chunk)) if index.0 == 0 => chunk.clone(),
            (None, None) if index.0 == 0 => return Err("its buffer is missing".to_owned()),
            // Such a buffer is where meshopt's data would be unpacked to.
            (None, _) => return Err(COMPRESSED.to_owned()),
        };
        Ok(self.buffers.entry(index.0).or_insert(bytes).clone())
    }

    fn fetch(&self, uri: &str) -> Result<Arc<Vec<u8>>, String> {
        if uri.starts_with("data:") {
            let (_, digits) = uri.split_once(";base64,").ok_or("its buffer is not in base64")?;
            return BASE64
                .decode(digits)
                .map(Arc::new)
                .map_err(|error| format!("its buffer: {error}"));
        }
        let path = urlencoding::decode(uri).unwrap_or(uri.into()).replace('\\', "/");
        let folder = if std::path::Path::new(&path).has_root() { "" } else { self.folder };
        let file = format!("{folder}{path}");
        (self.read)(&file).map_err(|error| format!("its buffer {file}: {error}"))
    }
}

impl Accessor {
    pub(super) fn has_data(&self) -> bool {
        self.base.is_some() || self.sparse.is_some()
    }

    /// `N` is the width that it was asked for with.
    pub(super) fn get<const N: usize>(&self, index: usize) -> Result<[f64; N], String> {
        if index >= self.count {
            return Err(format!(
                "item {index} of an accessor is used, and there are {}",
                self.count
            ));
        }
        let replaced =
            self.sparse.as_ref().and_then(|[indices, values]| Some((values, indices.find(index)?)));
        let Some((array, index)) = replaced.or(self.base.as_ref().map(|base| (base, index))) else {
            return Ok([0.0; N]);
        };
        Ok(std::array::from_fn(|part| match (array.get(index, part), array.component.greatest()) {
            (number, Some(greatest)) if self.is_normalized => (number / greatest).max(-1.0),
            (number, _) => number,
        }))
    }
}

impl Array {
    fn get(&self, index: usize, part: usize) -> f64 {
        let start = self.bytes.range.start + index * self.stride + part * self.component.size();
        let byte = |offset: usize| self.bytes.file[start + offset];
        match self.component {
            Component::I8 => i8::from_le_bytes([byte(0)]).into(),
            Component::U8 => byte(0).into(),
            Component::I16 => i16::from_le_bytes(std::array::from_fn(byte)).into(),
            Component::U16 => u16::from_le_bytes(std::array::from_fn(byte)).into(),
            Component::U32 => u32::from_le_bytes(std::array::from_fn(byte)).into(),
            Component::F32 => f32::from_le_bytes(std::array::from_fn(byte)).into(),
        }
    }

    /// A binary search in a rising list.
    fn find(&self, number: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.get(middle, 0) as usize).cmp(&number) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}

impl Component {
    fn of(Whole(code): Whole) -> Result<Self, String> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(format!("{code} is no component type")),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The value that stands for 1 in a normalized accessor.
    fn greatest(self) -> Option<f64> {
        match self {
            Self::I8 => Some(i8::MAX.into()),
            Self::U8 => Some(u8::MAX.into()),
            Self::I16 => Some(i16::MAX.into()),
            Self::U16 => Some(u16::MAX.into()),
            Self::U32 | Self::F32 => None,
        }
    }
}
