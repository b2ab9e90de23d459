use crate::support::{Folder, pacifist, report};

#[test]
fn a_recording_that_a_crash_cut_short_plays_up_to_the_cut() {
    let folder = Folder::empty();
    drop(folder.start_recorded("--seed 3 --seconds 600", "match.jsonl"));
    folder.save("match.jsonl", &(folder.read("match.jsonl") + "{\"tick\":9"));
    let replayed = folder.report("--headless --replay match.jsonl");
    let seconds = replayed["ticks"].as_u64().unwrap() / 30;
    assert!(seconds >= 1);
    assert_eq!(replayed, folder.report(&format!("--headless --seed 3 --seconds {seconds}")));
}

#[test]
fn a_replay_that_goes_another_way_fails() {
    let folder = Folder::empty();
    folder.report("--headless --seed 3 --seconds 10 --record match.jsonl");
    folder.save("match.jsonl", &folder.read("match.jsonl").replacen("\"seed\":3", "\"seed\":4", 1));
    let output = folder.command("--headless --replay match.jsonl").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("differs from the recording"));
}

#[test]
fn a_changed_brain_gives_the_first_difference_and_the_same_brain_none() {
    let folder = Folder::with_soldier();
    let recorded = folder.report("--headless --seconds 10 --record match.jsonl");
    let same = folder.report("--headless --replay match.jsonl --machines bots");
    assert_eq!(
        (same.get("first_difference"), &same["hash"]),
        (Some(&serde_json::Value::Null), &recorded["hash"])
    );

    let late = pacifist().to_string().replace("\"when\":\"true\"", "\"after\":2");
    folder.save("bots/soldier.json", &late);
    let difference =
        &folder.report("--headless --replay match.jsonl --machines bots")["first_difference"];
    // Two seconds, and then the wait for the bot's next think.
    assert!(
        (60..75).contains(&difference["tick"].as_u64().unwrap()) && difference["bot"].is_u64(),
        "{difference}"
    );
    assert!(
        difference["new"].to_string().contains("truce")
            && !difference["old"].to_string().contains("truce")
    );
}

#[test]
fn a_recording_replaces_only_a_recording() {
    let folder = Folder::empty();
    let scenario = r#"{"format":1,"name":"yard"}"#;
    folder.save("yard.json", scenario);
    let output = folder.command("--headless --seconds 1 --record yard.json").output().unwrap();
    assert_eq!((output.status.code(), folder.read("yard.json")), (Some(2), scenario.to_owned()));
    folder.report("--headless --seconds 1 --record match.jsonl");
    let second = folder.report("--headless --seconds 1 --seed 2 --record match.jsonl");
    assert_eq!(folder.report("--headless --replay match.jsonl"), second);
}

#[test]
fn a_replay_says_when_the_folder_changes_nothing() {
    let folder = Folder::with_soldier();
    folder.report("--headless --seconds 1 --record match.jsonl");
    let warns = |machines: &str| {
        let command = format!("--headless --replay match.jsonl --machines {machines}");
        String::from_utf8_lossy(&folder.command(&command).output().unwrap().stderr)
            .contains("nothing is changed")
    };
    assert_eq!([".", "bots"].map(warns), [true, false]);
}

/// From the repository's `tests/stored`. If the newest stops agreeing with its hashes, `EDITION` has to rise.
#[test]
fn stored_recordings_play_to_their_end_and_another_edition_is_told_once() {
    let first = include_str!("../../../tests/stored/1/yard.recording.jsonl");
    let newest = include_str!("../../../tests/stored/2/yard.recording.jsonl");
    let later = newest.replacen(r#""edition":2"#, r#""edition":1000"#, 1);
    let folder = Folder::empty();
    for (stored, ticks, notes) in [(first, 240, 1), (newest, 40, 0), (&later, 40, 1)] {
        folder.save("stored.jsonl", stored);
        let output = folder.command("--headless --replay stored.jsonl --json").output().unwrap();
        assert_eq!(report(&output)["ticks"], ticks);
        let told = String::from_utf8_lossy(&output.stderr);
        assert_eq!(told.matches("hashes are not compared").count(), notes, "{told}");
    }
}
