//! What is read of OBJ and glTF files: all of the geometry, and nothing else.

use std::f32::consts::FRAC_1_SQRT_2;

use base64::prelude::{BASE64_STANDARD, Engine};
use botchart_sandbox::{Files, Scenario, Surface};
use glam::{Vec3, vec3};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde_json::{Value as Json, json};

use crate::stage::{files, load, refusal};

const SQUARE: &str = "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n";

macro_rules! sample {
    ($name:literal) => {
        ($name, &include_bytes!(concat!("../meshes/", $name))[..])
    };
}

/// A mesh over a floor, so that it loads whether or not it can be walked on.
fn level(name: &str, mesh: impl Into<Vec<u8>>) -> Files {
    let mut files = files(json!({ "level": { "mesh": name, "floor": [4, 4] } }));
    files.insert(name, mesh);
    files
}

fn triangles(name: &str, mesh: impl Into<Vec<u8>>) -> Vec<[Vec3; 3]> {
    let scenario = load(&level(name, mesh));
    let own = scenario.level().triangles().iter().filter(|each| each.surface == Surface::Mesh);
    own.map(|triangle| triangle.corners).collect()
}

fn area([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) / 2.0
}

#[track_caller]
fn assert_near(found: &[[Vec3; 3]], expected: &[[Vec3; 3]]) {
    let mut pairs = found.as_flattened().iter().zip(expected.as_flattened());
    assert!(
        found.len() == expected.len() && pairs.all(|(a, b)| a.distance(*b) < 0.01),
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn instances_stand_where_nodes_would() {
    let corners = |(name, mesh): (&str, &[u8])| {
        let all = triangles(name, mesh).into_iter().flatten();
        let mut corners: Vec<_> =
            all.map(|at| (at * 100.0).round().as_ivec3().to_array()).collect();
        corners.sort_unstable();
        corners
    };
    let instanced = corners(sample!("inst.glb"));
    assert_eq!(instanced.len(), 3 * (2 + 3 * 12));
    assert_eq!(instanced, corners(sample!("noinst.glb")));
}

#[test]
fn a_concave_face_keeps_its_outline_and_its_side() {
    // A comb with three teeth, and a square round a hole that a slit leads to.
    let comb = vec![
        (0, 0),
        (5, 0),
        (5, 3),
        (4, 3),
        (4, 1),
        (3, 1),
        (3, 3),
        (2, 3),
        (2, 1),
        (1, 1),
        (1, 3),
        (0, 3),
    ];
    let ring = vec![(0, 0), (4, 0), (4, 4), (0, 4), (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (1, 1)];
    let dart = vec![(0, 0), (2, 1), (4, 0), (2, 3)];
    let slanted = vec3(0.6, 0.0, 0.8);
    let planes = [(Vec3::X, Vec3::Y), (Vec3::Z, Vec3::X), (Vec3::X, Vec3::Z), (Vec3::Y, slanted)];
    for (mut outline, size) in [(comb, 11.0), (ring, 12.0), (dart, 4.0)] {
        for (right, up) in planes.into_iter().cycle().take(outline.len()) {
            outline.rotate_left(1);
            let corners =
                outline.iter().map(|&(x, y)| right * x as f32 + up * y as f32 + Vec3::X * 9.0);
            let vertices: String =
                corners.map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)).collect();
            let face: String = (1..=outline.len()).map(|index| format!(" {index}")).collect();
            let areas: Vec<f32> = triangles("a.obj", format!("{vertices}f{face}"))
                .into_iter()
                .map(|triangle| area(triangle).dot(right.cross(up)))
                .collect();
            assert!(areas.iter().all(|&area| area > -1e-4), "{outline:?}: {areas:?}");
            assert!((areas.iter().sum::<f32>() - size).abs() < 1e-3, "{outline:?}: {areas:?}");
        }
    }
}

#[test]
fn nothing_but_vertices_and_faces_counts_in_an_obj() {
    let expected = triangles("a.obj", SQUARE);
    let before = [
        "usemtl\nmtllib\ng\no\ns\nusemap off\nlod 3\n",
        "# from C:\\levels\\\n",
        "mtllib C:\\materials\\\n",
        "vn -nan(ind) 1.#QNAN\nvt\nvt a b\nvp 0.5\n",
        "l 1 2 3 4\nl 7 \\\n 8 9\np 1 2 3\nf 1 2\ncurv 0 1 1 2 3\n",
        "#MRGB ffa0a0a0ffa0a0a0\n\u{feff}\n",
    ];
    let changed = [
        SQUARE.replace("9\n", "9 1.0\n"),
        SQUARE.replace("9\n", "9 255 0 nan 1\n"),
        SQUARE.replace('\n', " # a corner \\\n"),
        SQUARE.replace('\n', "#x\n"),
        SQUARE.replace(' ', " \\ \r\n"),
        SQUARE.replace(' ', "\u{a0}"),
        SQUARE.replace("f 1 2 3 4", "f 1/9/9 2//0 3/-7 4/"),
        SQUARE.replace("f 1 2 3 4", "f -4 -3 -2 -1\nv nan nan nan"),
        SQUARE.replace("v 9", "\u{feff}  v +9e0") + "\x1a",
        format!("f 1 2 3 4\n{}", SQUARE.replace("f 1 2 3 4\n", "")),
    ];
    for text in before.map(|lines| format!("{lines}{SQUARE}")).into_iter().chain(changed) {
        assert_eq!(triangles("a.obj", text.clone()), expected, "{text}");
    }
}

#[test]
fn a_fault_in_an_obj_is_named_with_its_line() {
    for (line, cause) in [
        ("v 1,5 0 0", "`1,5` is not a number"),
        ("v 0 0 1.#QNAN", "`1.#QNAN` is not a number"),
        ("v 1 2", "a vertex needs three numbers"),
        ("f 1 2 0", "`0` is not the number of a vertex"),
        ("f 1 2 -5", "`-5` is not the number of a vertex"),
        ("f 1 2 5", "a face uses vertex 5, and there are 4"),
        ("surf 0 1 0 1 1 2 3 4", "a free-form surface"),
    ] {
        let message = refusal(&level("a.obj", format!("{SQUARE}{line}\n").replace('\n', "\r\n")));
        assert!(message.contains(&format!("a.obj: line 6: {cause}")), "{message}");
    }
}

/// A glTF file in the making.
struct Gltf {
    json: Json,
    data: Vec<u8>,
}

const TRIANGLE: [Vec3; 3] = [vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0), vec3(1.0, 0.0, 0.0)];

impl Gltf {
    /// One node with `TRIANGLE`.
    fn new() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        let mut gltf = Self { json, data: Vec::new() };
        gltf.floats(&TRIANGLE.map(Vec3::into));
        gltf
    }

    fn push(&mut self, list: &str, entry: Json) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len() });
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, shape: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "type": shape, "count": count }))
    }

    fn floats(&mut self, vectors: &[[f32; 3]]) -> usize {
        self.accessor(bytemuck::cast_slice(vectors.as_flattened()), 5126, "VEC3", vectors.len())
    }

    fn primitive(&mut self) -> &mut Json {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn glb(&self) -> Vec<u8> {
        glb(&self.json, &self.data)
    }

    /// Those of the GLB, which must also be those of a `.gltf` that holds its buffer.
    fn triangles(&self) -> Vec<[Vec3; 3]> {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] =
            format!("data:;base64,{}", BASE64_STANDARD.encode(&self.data)).into();
        let found = triangles("a.glb", self.glb());
        assert_eq!(found, triangles("a.gltf", json.to_string().replace('/', "\\/")));
        found
    }
}

pub(crate) fn glb(json: &Json, data: &[u8]) -> Vec<u8> {
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [whole, first, second] = [28 + text.len() + data.len(), text.len(), data.len()]
        .map(|length| (length as u32).to_le_bytes());
    [&b"glTF\x02\0\0\0"[..], &whole, &first, b"JSON", &text, &second, b"BIN\0", data].concat()
}

#[test]
fn nothing_but_the_scenes_geometry_counts_in_a_gltf() {
    let unused = json!({
        "extensionsRequired": ["EXT_texture_avif", "KHR_materials_sheen", "EXT_mesh_features", "KHR_draco_mesh_compression"],
        "materials": [{ "alphaMode": "GLASS", "pbrMetallicRoughness": { "baseColorFactor": [1, 1], "baseColorTexture": { "index": 7 } } }],
        "textures": [{}], "images": [{ "uri": "missing.png" }], "samplers": [{ "magFilter": 1 }], "cameras": [{ "type": "fisheye" }],
        "animations": [{ "channels": [{ "sampler": 4, "target": { "path": "pointer" } }] }], "skins": 3, "asset": null,
    });
    let mut gltf = Gltf::new();
    gltf.json.as_object_mut().unwrap().extend(unused.as_object().unwrap().clone());
    gltf.push("buffers", json!({ "uri": "missing-animation.bin", "byteLength": 9 }));
    gltf.push("accessors", json!({ "type": "MAT9", "count": -1 }));
    gltf.push("bufferViews", json!("broken"));
    gltf.push("meshes", json!({ "primitives": 3 }));
    gltf.push("nodes", json!({ "mesh": 1 }));
    gltf.push("scenes", json!({ "nodes": [1] }));
    gltf.json["nodes"][0] = json!({ "mesh": 0.0, "name": 3, "camera": 9, "skin": 9, "children": null, "extensions": { "KHR_lights_punctual": 1 } });
    *gltf.primitive() = json!({
        "attributes": { "POSITION": 0, "COLOR_0": 1, "NORMAL": 99, "_HEAT": 1, "temperature": "x", "TEXCOORD_A": -1 },
        "material": 5, "targets": [{ "POSITION": 99 }], "extensions": { "KHR_materials_variants": [] },
    });
    let others = [
        json!({ "attributes": { "POSITION": 1 }, "mode": 1 }),
        json!({ "attributes": { "_ID": 1 } }),
    ];
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().extend(others);
    assert_eq!(gltf.triangles(), [TRIANGLE]);
}

#[test]
fn quantized_interleaved_and_sparse_data_is_read() {
    let mut gltf = Gltf::new();
    let shorts: [i16; 12] = [0, 0, 0, 77, 0, 0, i16::MAX, 77, i16::MIN, 0, 0, 77];
    let positions = gltf.accessor(bytemuck::cast_slice(&shorts), 5122, "VEC3", 3);
    gltf.json["bufferViews"][positions]["byteStride"] = json!(8);
    gltf.json["accessors"][positions]["normalized"] = json!(true);
    gltf.primitive()["attributes"]["POSITION"] = json!(positions);
    assert_eq!(gltf.triangles(), [[Vec3::ZERO, Vec3::Z, Vec3::NEG_X]]);

    let (indices, values) = (gltf.view(&[0, 2]), gltf.view(&[1, 2, 3, 4, 5, 6]));
    let sparse = json!({ "count": 2, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    gltf.json["accessors"][positions] =
        json!({ "componentType": 5121, "type": "VEC3", "count": 3, "sparse": sparse });
    assert_eq!(gltf.triangles(), [[vec3(1.0, 2.0, 3.0), Vec3::ZERO, vec3(4.0, 5.0, 6.0)]]);

    let (name, mesh) = sample!("sparse.gltf");
    assert_eq!(triangles(name, mesh)[0][..2], [vec3(-16.0, 0.0, -16.0), vec3(-15.0, 0.0, 15.0)]);
}

#[test]
fn strips_fans_and_mirrored_nodes_keep_their_side() {
    for (mode, indices) in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        for scale in [1, -1] {
            let mut gltf = Gltf::new();
            let square =
                gltf.floats(&[[0.0, 0.0, 0.0], [0.0, 0.0, 2.0], [2.0, 0.0, 2.0], [2.0, 0.0, 0.0]]);
            let indices = gltf.accessor(&indices, 5121, "SCALAR", 4);
            *gltf.primitive() =
                json!({ "attributes": { "POSITION": square }, "indices": indices, "mode": mode });
            gltf.json["nodes"][0]["scale"] = json!([scale, 1, 1]);
            assert_eq!(
                gltf.triangles().into_iter().map(area).collect::<Vec<_>>(),
                [Vec3::Y * 2.0; 2]
            );
        }
    }
}

#[test]
fn morph_weights_instances_and_nodes_without_a_scene_count() {
    let mut gltf = Gltf::new();
    let lift = gltf.floats(&[[0.0, 4.0, 0.0]; 3]);
    gltf.primitive()["targets"] = json!([{ "POSITION": lift }]);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(gltf.triangles(), [TRIANGLE.map(|corner| corner.with_y(2.0))]);
    gltf.json["nodes"][0]["weights"] = json!([0]);
    assert_eq!(gltf.triangles(), [TRIANGLE]);

    let half = (FRAC_1_SQRT_2 * f32::from(i16::MAX)) as i16;
    let turns = gltf.accessor(
        bytemuck::cast_slice(&[0, 0, 0, i16::MAX, 0, half, 0, half]),
        5122,
        "VEC4",
        2,
    );
    gltf.json["accessors"][turns]["normalized"] = json!(true);
    let attributes = json!({ "ROTATION": turns, "TRANSLATION": gltf.floats(&[[5.0, 0.0, 0.0], [7.0, 0.0, 0.0]]), "_ID": 99 });
    gltf.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    gltf.push("nodes", json!({ "children": [0], "scale": [2, 2, 2] }));
    gltf.json["scenes"] = json!([]);
    let turned = [vec3(14.0, 0.0, 0.0), vec3(16.0, 0.0, 0.0), vec3(14.0, 0.0, -2.0)];
    assert_near(&gltf.triangles(), &[TRIANGLE.map(|corner| 2.0 * corner + Vec3::X * 10.0), turned]);
}

#[test]
fn geometry_that_cannot_be_read_is_refused_and_never_left_out() {
    let mut draco = Gltf::new();
    draco.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": { "bufferView": 0 } });
    assert_eq!(draco.triangles(), [TRIANGLE], "the plain copy is there");
    draco.json["accessors"][0]["bufferView"].take();
    let mut meshopt = Gltf::new();
    meshopt.json["bufferViews"][0]["buffer"] =
        json!(meshopt.push("buffers", json!({ "byteLength": 36 })));
    let mut endless = Gltf::new();
    let zeros = endless
        .push("accessors", json!({ "componentType": 5126, "type": "VEC3", "count": u32::MAX }));
    endless.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": zeros } } });
    for (gltf, cause) in
        [(draco, "compressed"), (meshopt, "compressed"), (endless, "more than 1000000 triangles")]
    {
        let message = refusal(&level("a.glb", gltf.glb()));
        assert!(message.contains(cause), "{message}");
    }
}

/// `BOTCHART_FUZZ` sets the number of rounds.
#[test]
fn a_damaged_mesh_loads_or_is_refused_with_its_place() {
    const WORDS: [&str; 12] =
        ["0", "1", "3", "-1", "7", "255", "5121", "4294967295", "1e38", "null", "\\\n", "nan"];
    let samples =
        [sample!("door.obj"), sample!("slot.obj"), sample!("sparse.gltf"), sample!("inst.glb")];
    let rounds = std::env::var("BOTCHART_FUZZ").map_or(200, |rounds| rounds.parse().unwrap());
    let mut loaded = 0;
    for seed in 0..rounds {
        let mut dice = SplitMix64::seed_from_u64(seed);
        let (name, mesh) = samples[seed as usize % samples.len()];
        let mut mesh = mesh.to_vec();
        for _ in 0..dice.random_range(1..4) {
            let at = dice.random_range(0..mesh.len());
            let digit = (at..mesh.len()).find(|&at| mesh[at].is_ascii_digit()).unwrap_or(at);
            match dice.random_range(0..4) {
                0 => mesh[at] = dice.random(),
                // A GLB has to keep its length to get past its header.
                1 | 2 => mesh[digit] = dice.random_range(b'0'..=b'9'),
                _ => drop(
                    mesh.splice(digit..=digit, WORDS[dice.random_range(0..WORDS.len())].bytes()),
                ),
            }
        }
        match Scenario::load(&level(name, mesh)) {
            Ok(_) => loaded += 1,
            Err(problems) => assert!(problems[0].line > 0, "seed {seed}: {problems}"),
        }
    }
    assert!((rounds / 10..rounds * 9 / 10).contains(&loaded), "{loaded} of {rounds} loaded");
}
