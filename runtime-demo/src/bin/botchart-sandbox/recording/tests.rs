use botchart_sandbox::{Change, Command, Input, Session};
use clap::Parser;
use glam::Vec3;

use super::Recording;
use crate::arguments::Arguments;
use crate::game::Game;

/// Made by the first release. Later ones may play it differently, but have to open it.
const STORED: &str = include_str!("../../../../../tests/stored/1/yard.recording.jsonl");

fn play(recording: Recording, ticks: u64) -> Session {
    let mut session = Session::new(recording.tape, 0);
    session.seek(ticks);
    session
}

#[test]
fn the_stored_recording_opens_and_plays() {
    let recording = Recording::parse("stored", STORED.as_bytes()).unwrap();
    let has = |kind: fn(&Change) -> bool| recording.tape.cues.iter().any(|cue| kind(&cue.change));
    assert!(has(|change| matches!(change, Change::Inputs(_))));
    assert!(has(|change| matches!(change, Change::Command(Command::Spawn { .. }))));
    assert!(has(|change| matches!(change, Change::Command(Command::Drag { .. }))));
    assert!(has(|change| matches!(change, Change::Command(Command::Remove { .. }))));
    assert!(has(|change| matches!(change, Change::Command(Command::MoveCover { .. }))));
    assert!(has(|change| matches!(change, Change::Command(Command::TakeOver { .. }))));
    assert!(has(|change| matches!(change, Change::Reload(_))));
    let (end, _) = recording.hashes.end.clone().unwrap();
    assert_eq!(play(recording, u64::MAX).tick(), end);
}

#[test]
fn binary_files_open_in_both_formats() {
    let mesh = &include_bytes!("../../../../tests/meshes/webp.glb")[..];
    let has_mesh = |text: &str| {
        let recording = Recording::parse("stored", text.as_bytes()).unwrap();
        assert_eq!(recording.hashes.end, Some((40, None)));
        assert!(recording.tape.scenario.files().iter().any(|file| file == ("yard.glb", mesh)));
        assert_eq!(play(recording, u64::MAX).tick(), 40);
    };
    let stored = include_str!("../../../../../tests/stored/2/yard.recording.jsonl");
    has_mesh(stored);
    let (header, rest) = stored.split_once('\n').unwrap();
    let mut header: serde_json::Value = serde_json::from_str(header).unwrap();
    (header["format"], header["files"]["files"]["yard.glb"]) = (1.into(), mesh.into());
    header.as_object_mut().unwrap().remove("edition");
    has_mesh(&format!("{header}\n{rest}"));
}

#[test]
fn a_recording_opens_however_it_was_saved() {
    let marked = format!("\u{feff}{}", STORED.replace('\n', "\r\n\r\n"));
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [marked.as_bytes(), &utf16] {
        let recording = Recording::parse("saved", bytes).unwrap();
        assert_eq!((recording.tape.cues.len(), recording.tape.length), (12, 240));
    }
}

#[test]
fn each_what_if_that_is_played_gets_a_file_and_the_recorded_run_stays() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let open = |flag: &str, name: &str| {
        Game::open(&Arguments::parse_from(["sandbox", flag, path(name).to_str().unwrap()]).play)
            .unwrap()
    };
    let play = |game: &mut Game, ticks: u64| {
        (0..ticks).for_each(|_| assert!(game.step(Input::default, |_| ()).unwrap()));
        game.session.world().hash()
    };
    let try_moving = |game: &mut Game, x: f32| {
        game.session.seek(10);
        let character = game.session.world().characters()[0].id;
        game.session.change(Change::Command(Command::Drag { character, to: Vec3::X * x })).unwrap();
        game.record().unwrap();
    };
    std::fs::write(path("match.what-if-1.jsonl"), "from yesterday").unwrap();
    let mut game = open("--record", "match.jsonl");
    let original = play(&mut game, 50);
    try_moving(&mut game, 1.0);
    try_moving(&mut game, 2.0);
    let first = play(&mut game, 40);
    try_moving(&mut game, 3.0);
    let second = play(&mut game, 40);
    game.finish().unwrap();

    assert!(original != first && first != second);
    for (name, hash) in [
        ("match.jsonl", original),
        ("match.what-if-2.jsonl", first),
        ("match.what-if-3.jsonl", second),
    ] {
        let mut replay = open("--replay", name);
        let length = replay.session.tape().length;
        assert_eq!((length, play(&mut replay, length)), (50, hash), "{name}");
    }
    assert_eq!(std::fs::read_to_string(path("match.what-if-1.jsonl")).unwrap(), "from yesterday");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 4);
}

#[test]
fn a_cut_anywhere_after_the_first_line_keeps_the_lines_before_it() {
    let start = STORED.find('\n').unwrap();
    let mut longest = 0;
    for cut in (start..STORED.len() - 1).step_by(97) {
        let recording = Recording::parse("cut", &STORED.as_bytes()[..cut]).unwrap();
        assert!(recording.hashes.end.is_none() && recording.tape.length >= longest);
        longest = recording.tape.length;
    }
    assert!(longest > 0);
}

#[test]
fn a_newer_format_is_named() {
    let newer = STORED.replacen("\"format\":1", "\"format\":3", 1);
    assert!(Recording::parse("new", newer.as_bytes()).err().unwrap().message.contains("format 3"));
}

/// `BOTCHART_FUZZ` sets the number of rounds.
#[test]
fn a_damaged_recording_is_refused_with_its_place_or_plays() {
    const NUMBERS: [&str; 8] =
        ["0", "-1", "255", "4294967295", "18446744073709551615", "1e38", "-1e39", "null"];
    let rounds = std::env::var("BOTCHART_FUZZ").map_or(150, |rounds| rounds.parse().unwrap());
    let mut played = 0;
    for round in 0..rounds {
        let mut draws = (0_u32..).map(|draw| {
            crc32fast::hash(format!("{round} {draw}").as_bytes()).wrapping_mul(0x9E37_79B1) >> 8
        });
        let mut below = |end: usize| draws.next().unwrap() as usize % end;
        let mut lines: Vec<Vec<u8>> = STORED.split_inclusive('\n').map(Vec::from).collect();
        for _ in 0..=below(3) {
            let (line, other) = (below(lines.len()), below(lines.len()));
            let (at, length) = (below(lines[line].len()), lines[line].len());
            match below(6) {
                0 => lines[line][at] = below(256) as u8,
                1 => lines.swap(line, other),
                2 => lines.insert(line, lines[other].clone()),
                _ => {
                    let start =
                        (at..length).find(|&at| lines[line][at].is_ascii_digit()).unwrap_or(at);
                    let end = (start..length)
                        .find(|&at| !b"0123456789.".contains(&lines[line][at]))
                        .unwrap_or(length);
                    lines[line].splice(start..end, NUMBERS[below(NUMBERS.len())].bytes());
                }
            }
        }
        match Recording::parse("damaged", &lines.concat()[..]) {
            Ok(recording) => played += play(recording, 300).tick().min(1),
            Err(failure) => assert!(
                failure.message.starts_with("error: damaged:"),
                "{round}: {}",
                failure.message
            ),
        }
    }
    assert!((1..rounds).contains(&played), "{played} of {rounds} played");
}
