//! Users' meshes: OBJ and glTF files to triangles. What is not geometry is never looked at, so it cannot be wrong.

mod gltf;
mod obj;
mod polygon;

use std::io;
use std::sync::Arc;

use glam::Vec3;

const MOST_TRIANGLES: usize = 1_000_000;

type Triangles = Vec<[Vec3; 3]>;
type Read<'a> = &'a dyn Fn(&str) -> io::Result<Arc<Vec<u8>>>;

/// `read` gives the mesh's file, and any that it names.
pub(crate) fn triangles(name: &str, read: Read) -> Result<Triangles, String> {
    let bytes = || read(name).map_err(|error| error.to_string());
    let triangles = match name.rsplit('.').next().map(str::to_lowercase).as_deref() {
        Some("obj") => obj::triangles(&bytes()?)?,
        Some("gltf" | "glb") => gltf::triangles(name, bytes()?, read)?,
        _ => return Err("a level's mesh must be an .obj, .gltf or .glb file".to_owned()),
    };
    if triangles.is_empty() {
        Err("it has no faces".to_owned())
    } else if !triangles.iter().flatten().all(|corner| corner.is_finite()) {
        Err("a vertex is not a finite number".to_owned())
    } else {
        Ok(triangles)
    }
}

/// Asked before the triangles are made, so that a mesh past the limit takes neither time nor memory.
fn check_count(triangles: usize) -> Result<(), String> {
    if triangles > MOST_TRIANGLES {
        return Err(format!("it has more than {MOST_TRIANGLES} triangles, which is the limit"));
    }
    Ok(())
}
