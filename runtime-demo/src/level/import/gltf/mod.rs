//! The triangles of a glTF or GLB file's scene.

mod data;
mod schema;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DVec3, DVec4, Mat4, Quat, Vec3, Vec4};

use super::{Read, Triangles, check_count};
use data::{Bytes, COMPRESSED, Data};
use schema::{Document, LONGEST_LIST, Node, Primitive, Whole};

const TRIANGLES: usize = 4;
const TRIANGLE_STRIP: usize = 5;
const TRIANGLE_FAN: usize = 6;

pub(super) fn triangles(name: &str, file: Arc<Vec<u8>>, read: Read) -> Result<Triangles, String> {
    let (json, binary) =
        if file.starts_with(b"glTF") { chunks(&file)? } else { (0..file.len(), None) };
    let text = encoding_rs::UTF_8.decode(&file[json]).0;
    // Some exporters pad the JSON of a GLB with zeros.
    let document: Document =
        serde_json::from_str(text.trim_end_matches('\0')).map_err(|error| error.to_string())?;
    let folder = &name[..name.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
    let chunk = binary.map(|range| Bytes { file: file.clone(), range });
    let data = Data::new(&document, folder, read, chunk);
    Scene { document: &document, data, meshes: BTreeMap::new(), triangles: Vec::new() }.gather()
}

/// Where a GLB has its JSON and its buffer.
fn chunks(file: &[u8]) -> Result<(Range<usize>, Option<Range<usize>>), String> {
    const CUT: &str = "it is cut short";
    let number = |at: usize| {
        let bytes = file.get(at..).and_then(<[u8]>::first_chunk).ok_or(CUT)?;
        Ok::<_, String>(u32::from_le_bytes(*bytes) as usize)
    };
    if number(4)? != 2 {
        return Err(format!("it is of glTF {}, and only 2 is read", number(4)?));
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    while at < number(8)? && binary.is_none() {
        let range = at + 8..(at + 8).saturating_add(number(at)?);
        match &file.get(at + 4..range.end).ok_or(CUT)?[..4] {
            b"JSON" => json = json.or(Some(range.clone())),
            b"BIN\0" => binary = Some(range.clone()),
            _ => {}
        }
        at = range.end;
    }
    Ok((json.ok_or("it has no JSON chunk")?, binary))
}

struct Scene<'a> {
    document: &'a Document<'a>,
    data: Data<'a>,
    /// Those that were read, each with the bits of its morph weights.
    meshes: BTreeMap<(usize, Option<Vec<u32>>), Rc<Triangles>>,
    triangles: Triangles,
}

impl Scene<'_> {
    fn gather(mut self) -> Result<Triangles, String> {
        let mut waiting: Vec<_> =
            self.roots()?.into_iter().map(|root| (root, Mat4::IDENTITY)).collect();
        let mut visited = 0;
        while let Some((index, parent)) = waiting.pop() {
            let node = self.document.nodes.get("node", index)?;
            let transform = parent * own_transform(&node);
            self.add_mesh_of(&node, transform)?;
            waiting.extend(node.children.0.iter().map(|&child| (child, transform)));
            visited += 1;
            if visited + waiting.len() > LONGEST_LIST {
                return Err("its nodes hold each other".to_owned());
            }
        }
        Ok(self.triangles)
    }

    /// The nodes of the default scene, or else of the first. Without a scene, all that have no parent.
    fn roots(&self) -> Result<Vec<Whole>, String> {
        let Document { scene, scenes, nodes, .. } = self.document;
        if scenes.len() > 0 {
            return Ok(scenes.get("scene", scene.unwrap_or_default())?.nodes.0.clone());
        }
        let mut roots: BTreeSet<usize> = (0..nodes.len()).collect();
        for index in 0..nodes.len() {
            for child in &nodes.get("node", Whole(index))?.children.0 {
                roots.remove(&child.0);
            }
        }
        Ok(roots.into_iter().map(Whole).collect())
    }

    fn add_mesh_of(&mut self, node: &Node, transform: Mat4) -> Result<(), String> {
        let Some(index) = node.mesh else { return Ok(()) };
        let mesh = self.mesh(index, node.weights.as_ref().map(|weights| &weights.0[..]))?;
        if mesh.is_empty() {
            return Ok(());
        }
        let instancing =
            node.extensions.as_ref().and_then(|extensions| extensions.instancing.as_ref());
        let mut column = |pick: fn(&schema::Attributes) -> Option<Whole>, width| {
            let index = instancing.and_then(|instancing| pick(&instancing.attributes));
            index.map(|index| self.data.accessor(index, width)).transpose()
        };
        let translations = column(|attributes| attributes.translation, 3)?;
        let rotations = column(|attributes| attributes.rotation, 4)?;
        let scales = column(|attributes| attributes.scale, 3)?;
        let columns = [&translations, &rotations, &scales].into_iter().flatten();
        let count = columns.map(|column| column.count).max().unwrap_or(1);
        check_count(self.triangles.len().saturating_add(count.saturating_mul(mesh.len())))?;
        for instance in 0..count {
            let vector = |column: &Rc<data::Accessor>| column.get(instance).map(vec3);
            let rotation = rotations.as_ref().map(|column| column.get(instance)).transpose()?;
            let transform = transform
                * compose(
                    translations.as_ref().map(vector).transpose()?,
                    rotation.map(|rotation| DVec4::from(rotation).as_vec4()),
                    scales.as_ref().map(vector).transpose()?,
                );
            let is_mirrored = transform.determinant() < 0.0;
            self.triangles.extend(mesh.iter().map(|corners| {
                let [a, b, c] = corners.map(|corner| transform.transform_point3(corner));
                if is_mirrored { [c, b, a] } else { [a, b, c] }
            }));
        }
        Ok(())
    }

    /// `weights` are those of a node, which overrule the mesh's.
    fn mesh(&mut self, index: Whole, weights: Option<&[f32]>) -> Result<Rc<Triangles>, String> {
        let key = (
            index.0,
            weights.map(|weights| weights.iter().map(|weight| weight.to_bits()).collect()),
        );
        if let Some(known) = self.meshes.get(&key) {
            return Ok(known.clone());
        }
        let (mesh, mut triangles) = (self.document.meshes.get("mesh", index)?, Vec::new());
        for primitive in &mesh.primitives.0 {
            self.add_primitive(primitive, weights.unwrap_or(&mesh.weights.0), &mut triangles)
                .map_err(|cause| format!("mesh {}: {cause}", index.0))?;
        }
        Ok(self.meshes.entry(key).or_insert(Rc::new(triangles)).clone())
    }

    fn add_primitive(
        &mut self,
        primitive: &Primitive,
        weights: &[f32],
        triangles: &mut Triangles,
    ) -> Result<(), String> {
        let mode = primitive.mode.map_or(TRIANGLES, |mode| mode.0);
        let positions = primitive.attributes.as_ref().and_then(|attributes| attributes.position);
        // The lower modes are points and lines.
        let Some(positions) = positions.filter(|_| mode >= TRIANGLES) else { return Ok(()) };
        let positions = self.data.accessor(positions, 3)?;
        if !positions.has_data() {
            let is_compressed =
                primitive.extensions.as_ref().is_some_and(|known| known.draco.is_some());
            return Err(
                if is_compressed { COMPRESSED } else { "its positions have no data" }.to_owned()
            );
        }
        let indices =
            primitive.indices.map(|indices| self.data.accessor(indices, 1)).transpose()?;
        let length = indices.as_ref().unwrap_or(&positions).count;
        let (count, corners): (_, fn(usize) -> [usize; 3]) = match mode {
            TRIANGLES => (length / 3, |face| [3 * face, 3 * face + 1, 3 * face + 2]),
            TRIANGLE_STRIP => {
                (length.saturating_sub(2), |face| [face + face % 2, face + 1 - face % 2, face + 2])
            }
            TRIANGLE_FAN => (length.saturating_sub(2), |face| [0, face + 1, face + 2]),
            _ => return Err(format!("{mode} is no mode")),
        };
        check_count(triangles.len().saturating_add(count))?;
        let mut morphs = Vec::new();
        for (target, &weight) in weights.iter().enumerate().take(primitive.targets.len()) {
            if weight != 0.0
                && let Some(shifts) = primitive.targets.get("morph target", Whole(target))?.position
            {
                morphs.push((self.data.accessor(shifts, 3)?, weight));
            }
        }
        let vertex = |corner: usize| {
            let index = indices
                .as_ref()
                .map_or(Ok(corner), |indices| indices.get(corner).map(|[index]| index as usize))?;
            morphs.iter().try_fold(vec3(positions.get(index)?), |place, (shifts, weight)| {
                Ok::<_, String>(place + vec3(shifts.get(index)?) * *weight)
            })
        };
        for [a, b, c] in (0..count).map(corners) {
            triangles.push([vertex(a)?, vertex(b)?, vertex(c)?]);
        }
        Ok(())
    }
}

fn vec3(numbers: [f64; 3]) -> Vec3 {
    DVec3::from(numbers).as_vec3()
}

fn own_transform(node: &Node) -> Mat4 {
    match &node.matrix {
        Some(matrix) => Mat4::from_cols_array(matrix),
        None => compose(
            node.translation.map(Vec3::from),
            node.rotation.map(Vec4::from),
            node.scale.map(Vec3::from),
        ),
    }
}

fn compose(translation: Option<Vec3>, rotation: Option<Vec4>, scale: Option<Vec3>) -> Mat4 {
    // Quantized rotations are only nearly of length 1.
    let rotation = rotation.and_then(Vec4::try_normalize).map_or(Quat::IDENTITY, Quat::from_vec4);
    Mat4::from_scale_rotation_translation(
        scale.unwrap_or(Vec3::ONE),
        rotation,
        translation.unwrap_or_default(),
    )
}
