//! Users' meshes, and paths across levels.

use std::path::Path;

use botchart_sandbox::{Block, Files, World};
use glam::Vec3;
use serde_json::json;

use crate::stage::{Play, body, errand, files, is_in, load, refusal, shipped};

const SQUARE: &str = "# a floor\nv -10 0 -10\nv -10 0 10\nv 10 0 10\nv 10 0 -10\nvt 0 0\nvn 0 1 0\nf 1/1/1 2/1/1 3/1/1 4/1/1\n";

/// One bot that walks between two points of a mesh.
fn walk(name: &str, mesh: impl Into<Vec<u8>>, from: Vec3, to: Vec3) -> Files {
    let mut files = files(
        json!({ "level": { "mesh": name }, "spawns": [{ "team": "a", "machine": "own.json", "at": from }] }),
    );
    files.insert(name, mesh);
    files.insert("own.json", errand(&format!("move_to(vec3({:?}, {:?}, {:?}))", to.x, to.y, to.z)));
    files
}

fn arrives(files: &Files, goal: Vec3, seconds: u32) -> bool {
    let mut world = World::new(&load(files), 1);
    assert!(
        world.play_until(seconds, |world| !is_in(world, 0, "busy")),
        "it hangs at {}",
        body(&world, 0).position
    );
    is_in(&world, 0, "succeeded") && body(&world, 0).position.distance(goal) < 1.0
}

#[test]
fn an_obj_loads_however_it_was_saved() {
    let utf16 =
        [0xFF, 0xFE].into_iter().chain(SQUARE.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let with_materials = format!("mtllib missing.mtl\no Größe\nusemtl stone\ns off\n{SQUARE}");
    let latin1 = [b"# Gr\xF6\xDFe\n", SQUARE.as_bytes()].concat();
    let texts = [
        SQUARE.to_owned(),
        format!("\u{FEFF}{}", SQUARE.replace('\n', "\r\n")),
        SQUARE.replace(' ', "\t"),
        SQUARE.replace('\n', "\r"),
        with_materials,
    ];
    for mesh in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        let goal = Vec3::new(8.0, 0.0, 8.0);
        assert!(arrives(&walk("my lével.OBJ", mesh, -goal, goal), goal, 10));
    }
}

/// A square of 2 m that its node scales by 10 and lifts by 3.
fn gltf(uri: Option<&str>) -> (serde_json::Value, Vec<u8>) {
    let corners = [[-1.0_f32, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0]];
    let data: Vec<u8> = [0, 1, 2, 0, 2, 3]
        .into_iter()
        .flat_map(|corner| corners[corner])
        .flat_map(f32::to_le_bytes)
        .collect();
    let buffer =
        uri.map_or(json!({ "byteLength": 72 }), |uri| json!({ "byteLength": 72, "uri": uri }));
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "translation": [0, 3, 0], "children": [1] }, { "mesh": 0, "scale": [10, 10, 10] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [-1, 0, -1], "max": [1, 0, 1] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 72 }],
        "buffers": [buffer],
    });
    (document, data)
}

#[test]
fn gltf_and_glb_load_with_their_transforms() {
    let (start, goal) = (Vec3::new(-8.0, 3.0, 0.0), Vec3::new(8.0, 3.0, 5.0));
    let (document, data) = gltf(Some("the%20data.bin"));
    for text in [document.to_string(), format!("\u{FEFF}{document:#}")] {
        let mut files = walk("maps/level.gltf", text, start, goal);
        assert!(refusal(&files).contains("maps/the data.bin"));
        files.insert("maps/the data.bin", data.clone());
        assert!(arrives(&files, goal, 10));
    }

    let (document, data) = gltf(None);
    let glb = crate::meshes::glb(&document, &data);
    assert!(arrives(&walk("level.glb", glb.clone(), start, goal), goal, 10));
    for cut in (0..glb.len()).step_by(11) {
        assert!(
            refusal(&walk("level.glb", &glb[..cut], start, goal))
                .contains("cannot use the mesh level.glb")
        );
    }
}

#[test]
fn a_gltf_with_any_wrong_number_loads_or_is_refused() {
    let (document, data) = gltf(Some("data.bin"));
    let pointers = [
        "/scenes/0/nodes/0",
        "/nodes/0/children/0",
        "/nodes/1/mesh",
        "/meshes/0/primitives/0/attributes/POSITION",
        "/accessors/0/bufferView",
        "/accessors/0/count",
        "/accessors/0/componentType",
        "/accessors/0/type",
        "/bufferViews/0/buffer",
        "/bufferViews/0/byteLength",
    ];
    for (pointer, wrong) in pointers.into_iter().flat_map(|pointer| {
        [json!(0), json!(7), json!(5124), json!(4e9 as u64), json!("VEC2")]
            .map(|wrong| (pointer, wrong))
    }) {
        let mut changed = document.clone();
        *changed.pointer_mut(pointer).unwrap() = wrong;
        let mut files = walk("level.gltf", changed.to_string(), Vec3::Y * 3.0, Vec3::Y * 3.0);
        files.insert("data.bin", data.clone());
        if changed != document {
            assert!(refusal(&files).contains("cannot use the mesh level.gltf"), "{pointer}");
        }
    }
}

#[test]
fn a_broken_mesh_gets_a_message() {
    for (name, mesh, cause) in [
        ("a.obj", String::new(), "no faces"),
        ("a.obj", "v 0 0 0\nf 1 2 3\n".to_owned(), "cannot use the mesh a.obj"),
        ("a.obj", SQUARE.replace("-10 0 10", "-10 zero 10"), "cannot use the mesh a.obj"),
        ("a.obj", SQUARE.replace("-10 0 10", "-10 NaN 10"), "not a finite number"),
        ("a.obj", SQUARE.replace("10", "10000"), "set its `scale`"),
        ("a.obj", SQUARE.replace("f 1/1/1 2/1/1 3/1/1 4/1/1", "f 4 3 2 1"), "no ground to walk on"),
        ("a.obj", SQUARE.replace("10", "0"), "no ground to walk on"),
        ("a.gltf", "{".to_owned(), "cannot use the mesh a.gltf"),
        ("a.fbx", String::new(), ".obj, .gltf or .glb"),
    ] {
        let message = refusal(&walk(name, mesh, Vec3::ZERO, Vec3::ZERO));
        assert!(message.contains(cause) && message.contains("test.json:"), "{message}");
    }
}

#[test]
fn a_spawn_off_the_navmesh_is_refused_and_an_unreachable_goal_fails_its_task() {
    let message = refusal(&walk("a.obj", SQUARE, Vec3::X * 30.0, Vec3::ZERO));
    assert!(
        message.contains("off the navmesh") && message.contains("the nearest place to stand"),
        "{message}"
    );

    let islands = format!("{SQUARE}v 20 0 -10\nv 20 0 10\nv 40 0 10\nv 40 0 -10\nf -4 -3 -2 -1\n");
    for goal in [Vec3::X * 30.0, Vec3::X * 15.0, Vec3::Z * 400.0] {
        assert!(!arrives(&walk("a.obj", islands.clone(), Vec3::ZERO, goal), goal, 1));
    }
}

#[test]
fn a_bot_goes_onto_the_bridge_by_a_ramp_and_under_it_by_the_floor() {
    let skirmish = shipped("skirmish");
    for (from, goal) in
        [(Vec3::ZERO, Vec3::Y * 2.6), (Vec3::Y * 2.6, Vec3::ZERO), (Vec3::X * -5.0, Vec3::X * 5.0)]
    {
        let mut files = skirmish.files().clone();
        files.insert(
            "soldier.json",
            errand(&format!("move_to(vec3({:?}, {:?}, 0))", goal.x, goal.y)),
        );
        let scenario = skirmish.edited(&files, |spec| {
            spec.spawns.truncate(1);
            (spec.spawns[0].count, spec.spawns[0].at) = (1, from);
        });
        let mut world = World::new(&scenario.unwrap(), 1);
        assert!(world.play_until(12, |world| is_in(world, 0, "succeeded")));
        assert!(
            body(&world, 0).position.distance(goal) < 0.5,
            "it ended at {}",
            body(&world, 0).position
        );
    }
}

#[test]
fn paths_go_round_each_of_many_obstacles_in_a_wide_field() {
    let brawl = shipped("brawl");
    let offsets = (0..25)
        .map(|field| Vec3::new((field / 5 - 2) as f32 * 49.0, 0.0, (field % 5 - 2) as f32 * 40.0));
    let moved = |offset| {
        brawl.spec().cover.iter().map(move |&block| Block { at: block.at + offset, ..block })
    };
    let cover: Vec<_> = offsets.flat_map(moved).collect();
    let field = load(&files(json!({ "level": { "floor": [245, 200] }, "cover": cover })));
    for Block { at, .. } in cover {
        let path = field.level().navmesh().path(at - Vec3::X * 2.0, at + Vec3::X * 2.0);
        assert!(
            path.as_ref().is_some_and(|corners| (2..6).contains(&corners.len())),
            "at {at}: {path:?}"
        );
    }
}

#[test]
fn a_path_leads_through_a_hall_of_close_pillars() {
    let place = |step: i32| (step - 20) as f32 * 2.7;
    let pillar =
        |index: i32| json!({ "at": [place(index % 41), 0, place(index / 41)], "size": [1, 2, 1] });
    let blocks: Vec<_> = (0..41 * 41).map(pillar).collect();
    let hall = load(&files(json!({ "level": { "floor": [111, 111], "blocks": blocks } })));
    let (from, to) = (
        Vec3::new(place(0) + 1.35, 0.0, place(3) + 1.35),
        Vec3::new(place(39) + 1.35, 0.0, place(30) + 1.35),
    );
    let path = hall.level().navmesh().path(from, to).unwrap();
    assert!(path[path.len() - 1].distance(to) < 0.5);
    let mut legs = [from].into_iter().chain(path.clone()).zip(path);
    assert!(!legs.any(|(a, b)| hall.level().blocks(a + Vec3::Y, b + Vec3::Y)));
}

/// `side` metres of ground with the heights that `height` gives, as an OBJ.
fn terrain(side: i32, height: fn(f32, f32) -> f32) -> Files {
    let (row, mut mesh) = (side / 2 + 1, String::new());
    for index in 0..row * row {
        let [x, z] = [index / row, index % row].map(|step| (2 * step - side / 2) as f32);
        mesh += &format!("v {x} {} {z}\n", height(x, z));
        if index / row > 0 && index % row > 0 {
            mesh += &format!("f {} {} -1 -2\n", -row - 2, -row - 1);
        }
    }
    let mut files = files(json!({ "level": { "mesh": "ground.obj" } }));
    files.insert("ground.obj", mesh);
    files
}

#[test]
fn the_navmesh_of_wide_terrain_lies_on_the_ground_and_is_all_one() {
    let hills = |x: f32, z: f32| {
        let beyond_the_middle = ((x.hypot(z) - 20.0) / 20.0).clamp(0.0, 1.0);
        beyond_the_middle * (2.0 * (x / 9.0).sin() * (z / 7.0).cos() + 0.5 * (z / 3.0).sin())
    };
    let terraces = |x: f32, z: f32| 0.3 * (6.0 * (x / 31.0).sin() * (z / 23.0).sin()).round();
    let slope_of_40_degrees = |x: f32, _| 0.84 * x.clamp(-20.0, 20.0);
    for (height, slack) in
        [(hills as fn(f32, f32) -> f32, 0.7), (terraces, 0.7), (slope_of_40_degrees, 0.9)]
    {
        let scenario = load(&terrain(300, height));
        let (level, start) = (scenario.level(), Vec3::ZERO);
        for index in 0..900 {
            let [x, z] = [index / 30, index % 30].map(|step| step as f32 * 9.9 - 144.0);
            let ground = Vec3::new(x, 50.0, z);
            let ground = ground - Vec3::Y * level.cast(ground, Vec3::NEG_Y, 100.0).unwrap().0;
            // A path ends on the navmesh, and a short one is quick to find.
            let from = if index % 31 == 0 { start } else { ground };
            let end = level.navmesh().path(from, ground).and_then(|path| path.last().copied());
            assert!(end.is_some_and(|end| end.distance(ground) < slack), "{ground}: {end:?}");
        }
    }
}

#[test]
fn the_mouse_reaches_the_floor_through_a_ceiling() {
    let room =
        load(&walk("room.obj", include_bytes!("../meshes/room.obj"), Vec3::ZERO, Vec3::ZERO));
    let reach = |from: f32, way: Vec3| {
        room.level().cast_past_ceilings(Vec3::new(1.0, from, 2.0), way).unwrap().0
    };
    assert!(
        (reach(10.0, Vec3::NEG_Y) - 10.0).abs() < 1e-3 && (reach(1.0, Vec3::Y) - 2.0).abs() < 1e-3
    );
}

#[test]
fn bots_cross_the_recast_sample_levels() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/cases/levels");
    // `nav_test` is three islands, and its stairs are over a metre high.
    for (name, climb, start, end) in [
        ("dungeon.obj", 0.5, [40.0, 10.0, 5.0], [25.0, 15.2, -65.0]),
        ("nav_test.obj", 0.5, [-26.0, -2.3, -18.0], [24.0, -2.3, 22.0]),
        ("nav_test.obj", 1.4, [-15.0, 8.0, 3.0], [3.0, 8.2, -10.0]),
    ] {
        let Ok(mesh) = std::fs::read(folder.join(name)) else {
            assert!(
                std::env::var_os("BOTCHART_NO_SKIP").is_none(),
                "{} lacks {name}",
                folder.display()
            );
            // The test harness would swallow `eprintln!`.
            let notice = format!("skipped: {} lacks {name}\n", folder.display());
            return std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
        };
        let mut bare = files(json!({ "level": { "mesh": name, "climb": climb } }));
        bare.insert(name, mesh.clone());
        let bare = load(&bare);
        let navmesh = bare.level().navmesh();
        let centres: Vec<_> =
            navmesh.triangles().map(|corners| corners.iter().sum::<Vec3>() / 3.0).collect();
        let pairs = (0..).map(|pick| {
            (centres[pick * 37 % centres.len()], centres[(pick * 101 + 13) % centres.len()])
        });
        let others = pairs.take(200).filter(|&(from, to)| navmesh.path(from, to).is_some()).take(8);
        for (from, to) in
            [(start.into(), end.into()), (end.into(), start.into())].into_iter().chain(others)
        {
            let scenario =
                bare.edited(&walk(name, mesh.clone(), from, to), |spec| spec.level.climb = climb);
            let mut world = World::new(&scenario.unwrap(), 1);
            world.play_until(90, |world| !is_in(world, 0, "busy"));
            let end = body(&world, 0).position;
            assert!(
                is_in(&world, 0, "succeeded") && end.distance(to) < 1.2,
                "{name}: from {from} to {to}, it ended at {end}"
            );
        }
    }
}
