use crate::support::{Folder, pacifist, ticks_in};

#[test]
fn a_broken_save_leaves_the_match_running_and_a_good_one_reaches_the_bots() {
    let folder = Folder::with_soldier();
    let mut sandbox = folder.start_recorded("--machines bots --seconds 6", "match.jsonl");
    let good = pacifist().to_string();
    for (text, ok) in [(&good[..good.len() / 2], false), (&good, true)] {
        folder.save("bots/soldier.json", text);
        let line = sandbox.next_line();
        assert!(
            line["reload"].as_str().unwrap().ends_with("soldier.json") && line["ok"] == ok,
            "{line}"
        );
    }
    let report = sandbox.next_line();
    assert_eq!(report["ticks"], 180);
    assert!(ticks_in(&report, "truce") > Some(0), "{report}");
    let (status, complaints) = sandbox.finish();
    assert!(status == Some(0) && complaints.contains("error: soldier.json:1:"), "{complaints}");

    // The recording holds the reload, and needs no other file.
    std::fs::remove_dir_all(folder.path("bots")).unwrap();
    assert_eq!(folder.report("--headless --replay match.jsonl"), report);
}

#[test]
fn a_removed_machine_plays_on_and_the_built_in_one_does_not_take_its_place() {
    let folder = Folder::with_soldier();
    folder.save("bots/soldier.json", &pacifist().to_string());
    let mut sandbox = folder.start_recorded("--machines bots --seconds 4", "match.jsonl");
    std::fs::remove_file(folder.path("bots/soldier.json")).unwrap();
    assert_eq!(sandbox.next_line()["ok"], false);
    assert!(ticks_in(&sandbox.next_line(), "truce") > Some(0));
    assert!(sandbox.finish().1.contains("was removed"));
}
