use crate::support::{Folder, pacifist, refusal, soldier, ticks_in};

#[test]
fn the_seed_alone_decides_the_report() {
    let folder = Folder::empty();
    let [first, again, other] =
        [7, 7, 8].map(|seed| folder.report(&format!("--headless --seconds 10 --seed {seed}")));
    assert_eq!(first, again);
    assert_ne!(first["hash"], other["hash"]);
    assert_eq!((&first["scenario"], &first["ticks"]), (&"skirmish".into(), &300.into()));
}

#[test]
fn the_report_lists_states_that_nobody_was_in() {
    assert_eq!(
        ticks_in(&Folder::empty().report("--headless --seconds 0"), "combat/reload"),
        Some(0)
    );
}

#[test]
fn input_that_cannot_be_used_is_named() {
    let folder = Folder::with_soldier();
    folder.save("bots/soldier.json", "{ \"format\": 1,\n \"name\": ");
    folder.save("empty.json", "");
    let own = serde_json::json!({
        "format": 1, "name": "own", "level": { "floor": [9, 9] }, "teams": [{ "name": "a" }],
        "spawns": [{ "team": "a", "machine": "own.json", "at": [0, 0, 0] }],
    });
    folder.save("own.json", &own.to_string());
    for (arguments, named) in [
        ("own.json", "a scenario, not a machine"),
        ("skirmsh", "skirmish"),
        ("--machines nowhere", "nowhere"),
        ("--machines bots", "soldier.json:2"),
        ("empty.json", "empty.json"),
        ("--seconds NaN", "--seconds"),
        ("--seconds=-1", "--seconds"),
        ("--replay empty.json", "not a recording"),
        ("--replay nowhere.jsonl", "nowhere.jsonl"),
        ("--record nowhere/match.jsonl", "match.jsonl"),
    ] {
        let message = folder.refusal(&format!("{arguments} --headless"));
        assert!(message.contains(named), "{arguments}: {message}");
    }
}

#[test]
fn a_machine_that_hides_a_different_one_beside_the_scenario_is_named() {
    let folder = Folder::with_soldier();
    let yard = serde_json::json!({
        "format": 1, "name": "yard", "level": { "floor": [10, 10] }, "teams": [{ "name": "red" }],
        "spawns": [{ "team": "red", "machine": "soldier.json", "at": [0, 0, 0] }],
    });
    folder.save("yard.json", &yard.to_string());
    let complaints = |beside: serde_json::Value, machines: &str| {
        folder.save("soldier.json", &beside.to_string());
        let command = format!("yard.json --headless --seconds 0 --machines {machines}");
        let output = folder.command(&command).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    let hidden = complaints(pacifist(), "bots");
    assert!(hidden.contains("soldier.json is used in its place"), "{hidden}");
    for quiet in [complaints(soldier(), "bots"), complaints(pacifist(), "bots/..")] {
        assert!(!quiet.contains("in its place"), "{quiet}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_it_says_so() {
    let folder = Folder::empty();
    let mut command = folder.command("skirmish");
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    let message = refusal(&command.output().unwrap());
    assert!(message.contains("no display") && message.contains("--headless"), "{message}");
}

#[test]
fn without_an_adapter_a_screenshot_says_so() {
    let folder = Folder::empty();
    let output = folder
        .command("--screenshot out.png --seconds 0")
        .env("WGPU_BACKEND", "webgpu")
        .output()
        .unwrap();
    assert!(refusal(&output).contains("no graphics adapter"));
}

/// The report and the picture, unless there is nothing to draw with.
fn screenshot(folder: &Folder, arguments: &str) -> Option<(serde_json::Value, image::RgbImage)> {
    let output =
        folder.command(&format!("{arguments} --screenshot out.png --json")).output().unwrap();
    if String::from_utf8_lossy(&output.stderr).contains("no graphics adapter") {
        assert!(std::env::var_os("BOTCHART_NO_SKIP").is_none(), "there is no graphics adapter");
        // The test harness would swallow `eprintln!`.
        let notice = b"skipped the screenshot: there is no graphics adapter\n";
        std::io::Write::write_all(&mut std::io::stderr(), notice).unwrap();
        return None;
    }
    Some((
        crate::support::report(&output),
        image::open(folder.path("out.png")).unwrap().into_rgb8(),
    ))
}

#[test]
fn a_bot_shows_under_a_ceiling_a_roof_and_a_block() {
    let room = include_str!("../meshes/room.obj");
    let slab = serde_json::json!([{ "at": [0, 3, 0], "size": [18, 0.5, 18] }]);
    let folder = Folder::empty();
    for (mesh, blocks) in [
        (room.to_owned(), serde_json::json!([])),
        (room.replace("f 8 7 6 5", "f 5 6 7 8"), serde_json::json!([])),
        (room.replace("f 8 7 6 5", ""), slab),
    ] {
        let scenario = serde_json::json!({
            "format": 1, "name": "room", "level": { "mesh": "room.obj", "blocks": blocks },
            "teams": [{ "name": "a", "color": [255, 0, 0] }],
            "spawns": [{ "team": "a", "machine": "soldier.json", "at": [0, 0, 0] }],
        });
        folder.save("room.obj", &mesh);
        folder.save("room.json", &scenario.to_string());
        let arguments = "room.json --headless --seconds 0 --size 600x400 --overlays paths";
        let Some((_, picture)) = screenshot(&folder, arguments) else { return };
        let middle = picture.enumerate_pixels().filter(|&(_, y, _)| y > 80);
        let red = middle.filter(|(.., pixel)| pixel[0] / 2 > pixel[1].max(pixel[2])).count();
        assert!(red > 30, "{red} red pixels under {mesh}");
    }
}

#[test]
fn a_screenshot_shows_both_teams_and_changes_no_result() {
    let folder = Folder::empty();
    let Some((report, picture)) = screenshot(&folder, "--seconds 3 --size 900x600") else { return };
    assert_eq!(report, folder.report("--headless --seconds 3"));
    assert_eq!(picture.dimensions(), (900, 600));
    // Between the score and the timeline, left of the editor.
    let view = || {
        picture
            .enumerate_pixels()
            .filter(|&(x, y, _)| x < 400 && (80..360).contains(&y))
            .map(|(.., pixel)| pixel.0)
    };
    assert!(
        view().filter(|[red, green, blue]| red / 2 > *green.max(blue)).count() > 5,
        "no red team"
    );
    assert!(
        view().filter(|[red, _, blue]| blue / 2 > *red && *blue > 120).count() > 5,
        "no blue team"
    );
}

#[test]
fn a_file_that_the_forms_cannot_show_is_refused_for_editing_with_its_place() {
    let folder = Folder::empty();
    folder.save(
        "a.json",
        "{ \"format\": 1, \"name\": \"a\", \"level\": {},\n\"teams\": [], \"spwans\": [] }",
    );
    let message = folder.refusal("a.json --edit --screenshot a.png");
    assert!(message.contains("a.json:2:") && message.contains("`spawns`"), "{message}");
}
