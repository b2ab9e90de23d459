//! Users' meshes: OBJ and glTF files to triangles.

use std::io;

use glam::{Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::buffer;
use gltf::mesh::Mode;

const MOST_TRIANGLES: usize = 1_000_000;
const MOST_NODES: usize = 100_000;

type Triangles = Vec<[Vec3; 3]>;
type Read<'a> = &'a dyn Fn(&str) -> io::Result<Vec<u8>>;

/// `read` gives the mesh's file, and any that it names.
pub(crate) fn triangles(name: &str, read: Read) -> Result<Triangles, String> {
    let bytes = || read(name).map_err(|error| error.to_string());
    let triangles = match name.rsplit('.').next().map(str::to_lowercase).as_deref() {
        Some("obj") => obj(&bytes()?)?,
        Some("gltf" | "glb") => gltf(name, &bytes()?, read)?,
        _ => return Err("a level's mesh must be an .obj, .gltf or .glb file".to_owned()),
    };
    if triangles.is_empty() {
        Err("it has no faces".to_owned())
    } else if triangles.len() > MOST_TRIANGLES {
        Err(format!("it has more than {MOST_TRIANGLES} triangles, which is the limit"))
    } else if !triangles.iter().flatten().all(|corner| corner.is_finite()) {
        Err("a vertex is not a finite number".to_owned())
    } else {
        Ok(triangles)
    }
}

fn obj(bytes: &[u8]) -> Result<Triangles, String> {
    // Only numbers are read, so names and comments may be in any encoding.
    let text = encoding_rs::UTF_8.decode(bytes).0.replace('\r', "\n");
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let no_materials = |_: &_| Ok(Default::default());
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, no_materials)
        .map_err(|error| error.to_string())?;
    let mut triangles = Vec::new();
    for mesh in models.iter().map(|model| &model.mesh) {
        let vertices: Vec<Vec3> = mesh.positions.chunks_exact(3).map(Vec3::from_slice).collect();
        gather(
            &vertices,
            mesh.indices.chunks_exact(3).map(|face| [face[0], face[1], face[2]]),
            &mut triangles,
        )?;
    }
    Ok(triangles)
}

fn gltf(name: &str, bytes: &[u8], read: Read) -> Result<Triangles, String> {
    let (document, mut blob) = gltf_document(bytes)?;
    let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
    let load = |buffer: gltf::Buffer| match buffer.source() {
        buffer::Source::Uri(uri) if !uri.starts_with("data:") => {
            let file = format!("{folder}{}", urlencoding::decode(uri).unwrap_or(uri.into()));
            read(&file).map_err(|error| format!("its buffer {file}: {error}"))
        }
        held => buffer::Data::from_source_and_blob(held, None, &mut blob)
            .map(|data| data.0)
            .map_err(|error| error.to_string()),
    };
    let buffers = document.buffers().map(load).collect::<Result<Vec<_>, _>>()?;

    let scene =
        document.default_scene().or_else(|| document.scenes().next()).ok_or("it has no scene")?;
    let mut waiting: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let (mut triangles, mut visited) = (Vec::new(), 0);
    while let Some((node, parent)) = waiting.pop()
        && triangles.len() <= MOST_TRIANGLES
    {
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            add_primitive(&primitive, &buffers, transform, &mut triangles)?;
        }
        waiting.extend(node.children().map(|child| (child, transform)));
        visited += 1;
        if visited + waiting.len() > MOST_NODES {
            return Err(format!("its nodes hold each other, or there are more than {MOST_NODES}"));
        }
    }
    Ok(triangles)
}

/// The `gltf` crate panics on some broken files, so those are refused before it sees them.
fn gltf_document(bytes: &[u8]) -> Result<(gltf::Document, Option<Vec<u8>>), String> {
    let parsed = match bytes {
        [b'g', b'l', b'T', b'F', _, _, _, _, 0..12, 0, 0, 0, ..] => {
            return Err("its header is damaged".to_owned());
        }
        [b'g', b'l', b'T', b'F', ..] => gltf::Gltf::from_slice_without_validation(bytes),
        _ => {
            gltf::Gltf::from_slice_without_validation(encoding_rs::UTF_8.decode(bytes).0.as_bytes())
        }
    };
    let gltf::Gltf { document, blob } = parsed.map_err(|error| error.to_string())?;
    let mut root = document.into_json();
    // Only the shapes are read, so what the materials need does not matter.
    root.extensions_required.retain(|name| name.contains("mesh"));
    let mut used = root
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|primitive| primitive.attributes.values());
    if let Some(missing) = used.find(|accessor| accessor.value() >= root.accessors.len()) {
        return Err(format!(
            "a mesh uses accessor {missing}, and there are {}",
            root.accessors.len()
        ));
    }
    Ok((gltf::Document::from_json(root).map_err(|error| error.to_string())?, blob))
}

/// Whether the data has one of these forms, and lies whole and plain inside its buffer.
fn is_readable(accessor: &gltf::Accessor, dimensions: Dimensions, types: &[DataType]) -> bool {
    let fits = |view: buffer::View| {
        let most = view.buffer().length().min(u32::MAX as usize);
        view.stride().is_none_or(|stride| stride >= accessor.size())
            && [view.offset(), view.length(), accessor.offset(), accessor.count()]
                .iter()
                .all(|&number| number <= most)
    };
    accessor.dimensions() == dimensions
        && types.contains(&accessor.data_type())
        && accessor.count() > 0
        && accessor.sparse().is_none()
        && accessor.view().is_some_and(fits)
}

fn add_primitive(
    primitive: &gltf::Primitive,
    buffers: &[Vec<u8>],
    transform: Mat4,
    triangles: &mut Triangles,
) -> Result<(), String> {
    const CUT: &str =
        "a mesh's data is damaged or cut short (compressed and sparse data is not read)";
    let whole_numbers = [DataType::U8, DataType::U16, DataType::U32];
    if !primitive
        .get(&gltf::Semantic::Positions)
        .is_some_and(|corners| is_readable(&corners, Dimensions::Vec3, &[DataType::F32]))
        || primitive
            .indices()
            .is_some_and(|faces| !is_readable(&faces, Dimensions::Scalar, &whole_numbers))
    {
        return Err(CUT.to_owned());
    }
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let vertices: Vec<_> = reader
        .read_positions()
        .ok_or(CUT)?
        .map(|vertex| transform.transform_point3(vertex.into()))
        .collect();
    let indices: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or(CUT)?.into_u32().collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    let strip = |(index, face): (usize, &[u32])| [face[index % 2], face[1 - index % 2], face[2]];
    let faces: Vec<_> = match primitive.mode() {
        Mode::Triangles => {
            indices.chunks_exact(3).map(|face| [face[0], face[1], face[2]]).collect()
        }
        Mode::TriangleStrip => indices.windows(3).enumerate().map(strip).collect(),
        Mode::TriangleFan => {
            indices.windows(3).map(|face| [indices[0], face[1], face[2]]).collect()
        }
        _ => Vec::new(),
    };
    let mirrored = transform.determinant() < 0.0;
    gather(
        &vertices,
        faces.into_iter().map(|[a, b, c]| if mirrored { [c, b, a] } else { [a, b, c] }),
        triangles,
    )
}

fn gather(
    vertices: &[Vec3],
    faces: impl Iterator<Item = [u32; 3]>,
    triangles: &mut Triangles,
) -> Result<(), String> {
    let vertex = |index: u32| {
        vertices
            .get(index as usize)
            .copied()
            .ok_or_else(|| format!("a face uses vertex {index}, and there are {}", vertices.len()))
    };
    for [a, b, c] in faces {
        triangles.push([vertex(a)?, vertex(b)?, vertex(c)?]);
    }
    Ok(())
}
