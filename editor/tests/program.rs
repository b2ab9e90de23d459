//! The `botchart-editor` program, without a display.

use std::path::Path;
use std::process::Command;

const DOOR: &str = r#"{ "format": 1, "name": "door", "root": { "states": [
    { "name": "open", "transitions": [{ "after": 1, "to": "shut" }] }, { "name": "shut" }
] } }"#;

/// The exit status and what it wrote to standard error.
fn run(folder: &Path, args: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_botchart-editor"));
    command
        .args(args)
        .current_dir(folder)
        .env("XDG_DATA_HOME", folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET");
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn exports_each_format_and_files_as_people_save_them() {
    let folder = tempfile::tempdir().unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{}", DOOR.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    std::fs::write(folder.path().join("door.json"), DOOR).unwrap();
    std::fs::write(folder.path().join("tür zu.json"), utf16).unwrap();
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    for (out, start) in [("a.svg", "<svg"), ("a.mmd", "stateDiagram-v2"), ("a.dot", "digraph")] {
        assert_eq!(run(folder.path(), &["door.json", "--export", out]), (Some(0), String::new()));
        assert!(read(out).starts_with(start) && read(out).contains("shut"), "{out}");
    }
    assert_eq!(run(folder.path(), &["tür zu.json", "--export", "b.svg"]).0, Some(0));
    assert_eq!(read("a.svg"), read("b.svg"));
}

#[test]
fn an_exported_arrow_leads_into_the_sub_machine_and_not_to_the_sibling_of_that_name() {
    let folder = tempfile::tempdir().unwrap();
    let host = r#"{ "format": 1, "name": "arrow", "root": { "states": [
        { "name": "fight", "machine": "sub.json", "transitions": [{ "after": 1, "to": "idle" }] }, { "name": "idle" }
    ] } }"#;
    let sub = r#"{ "format": 1, "name": "sub", "root": { "states": [{ "name": "busy" }, { "name": "idle" }] } }"#;
    std::fs::write(folder.path().join("arrow.json"), host).unwrap();
    std::fs::write(folder.path().join("sub.json"), sub).unwrap();
    assert_eq!(run(folder.path(), &["arrow.json", "--export", "a.dot"]), (Some(0), String::new()));
    let dot = std::fs::read_to_string(folder.path().join("a.dot")).unwrap();
    let fight = dot.split("subgraph cluster1").nth(1).unwrap().split('}').next().unwrap();
    assert!(fight.contains(r#"s3 [label="idle""#) && dot.contains("s1 -> s3"), "{dot}");
    assert!(!dot.contains("-> s2"), "{dot}");
}

#[test]
fn unusable_input_is_named_and_exits_2() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("door.json"), DOOR).unwrap();
    std::fs::write(folder.path().join("cut.json"), &DOOR[..60]).unwrap();
    std::fs::write(folder.path().join("list.json"), "[1]").unwrap();
    let cases = [
        ("cut.json", "a.svg", "cut.json:2:"),
        ("dor.json", "a.svg", "door.json"),
        ("list.json", "a.svg", "not a machine"),
        ("door.json", "a.png", ".svg"),
        ("door.json", "no/a.svg", "cannot save"),
    ];
    for (input, out, cause) in cases {
        let (status, errors) = run(folder.path(), &[input, "--export", out]);
        assert!(
            status == Some(2) && errors.starts_with("error") && errors.contains(cause),
            "{input}: {errors}"
        );
    }
    assert!(!folder.path().join("a.svg").exists());
}

#[test]
fn an_export_replaces_only_an_earlier_one() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    std::fs::write(folder.path().join("door.json"), DOOR).unwrap();
    for out in ["a.svg", "a.mmd", "a.dot"] {
        std::fs::write(folder.path().join(out), DOOR).unwrap();
        for input in ["door.json", out] {
            assert_eq!(
                (run(folder.path(), &[input, "--export", out]).0, &*read(out)),
                (Some(2), DOOR)
            );
        }
        std::fs::write(folder.path().join(out), "").unwrap();
        for _ in 0..2 {
            assert_eq!(
                run(folder.path(), &["door.json", "--export", out]),
                (Some(0), String::new())
            );
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn no_display_gets_a_message() {
    let (status, errors) = run(tempfile::tempdir().unwrap().path(), &[]);
    assert!(status == Some(2) && errors.starts_with("error: cannot open a window"), "{errors}");
}
