//! Meshes as modelling tools write them play without a warning.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::Folder;

/// A spawn off the navmesh is an error, and a route that one cannot reach gets a warning.
fn assert_plays(mesh: &str, bytes: &[u8], places: impl Iterator<Item = [i32; 3]>) {
    let spawn = |at| json!({ "team": "a", "machine": "soldier.json", "at": at, "route": "r" });
    let scenario = json!({
        "format": 1, "name": "level", "level": { "mesh": mesh }, "teams": [{ "name": "a" }],
        "routes": { "r": [[10, 0, 0]] }, "spawns": places.map(spawn).collect::<Value>(),
    });
    let folder = Folder::empty();
    folder.save("level.json", &scenario.to_string());
    fs::write(folder.path(mesh), bytes).unwrap();
    let output = folder.command("level.json --headless --seconds 1").output().unwrap();
    let told = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && told.is_empty(), "{mesh}: {told}");
}

#[test]
fn a_route_crosses_each_sample() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/meshes");
    let names =
        "continued.obj door.obj inst.glb noinst.glb polyline.obj slot.obj sparse.gltf webp.glb";
    for name in names.split(' ') {
        let places = [[-10, 0, 0], [10, 0, 0]].into_iter();
        assert_plays(name, &fs::read(samples.join(name)).unwrap(), places);
    }
}

#[test]
fn bots_stand_in_the_flat_middle_of_300_metres_of_hills() {
    const ROW: i32 = 151;
    let mut mesh = String::new();
    for index in 0..ROW * ROW {
        let [x, z] = [index / ROW, index % ROW].map(|step| (2 * step - 150) as f32);
        let share = ((x.hypot(z) - 20.0) / 20.0).clamp(0.0, 1.0);
        let y = share * (2.0 * (x / 9.0).sin() * (z / 7.0).cos() + 0.5 * (z / 3.0).sin());
        mesh += &format!("v {x} {y} {z}\n");
        if index / ROW > 0 && index % ROW > 0 {
            mesh += &format!("f {} {} -1 -2\n", -ROW - 2, -ROW - 1);
        }
    }
    let places = (0..15).map(|index| [5 * (index / 3 - 2), 0, 8 * (index % 3 - 1)]);
    assert_plays("hills.obj", mesh.as_bytes(), places);
}
