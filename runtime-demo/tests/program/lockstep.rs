use std::net::UdpSocket;

use crate::support::Folder;

/// The flags of a match between two free ports on loopback.
fn players() -> String {
    let sockets = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let [first, second] = sockets.each_ref().map(|socket| socket.local_addr().unwrap());
    format!("drop-in --players {first},{second}")
}

#[test]
fn the_sync_test_passes_with_rollbacks() {
    let report = Folder::empty().report("drop-in --sync-test --seconds 15 --away 7..10");
    assert!(report["rollbacks"].as_u64().unwrap() > 400, "{report}");
}

#[test]
fn two_processes_agree_while_a_player_goes_away_and_comes_back() {
    let (folder, players) = (Folder::empty(), players());
    let mut first =
        folder.start(&format!("{players} --player 0 --headless --seconds 15 --record match.jsonl"));
    let mut second =
        folder.start(&format!("{players} --player 1 --headless --seconds 15 --away 7..10"));
    let report = first.next_line();
    assert_eq!(second.next_line(), report);
    let driven = |player: usize| report["player_ticks"][player].as_u64().unwrap();
    assert!(driven(0) > 440 && driven(0) - driven(1) == 90, "{report}");
    assert_eq!((first.finish().0, second.finish().0), (Some(0), Some(0)));
    assert_eq!(folder.report("--headless --replay match.jsonl"), report);
}

#[test]
fn when_a_process_dies_a_bot_takes_its_character() {
    let (folder, players) = (Folder::empty(), players());
    let mut survivor = folder.start(&format!("{players} --player 0 --headless --seconds 20"));
    drop(folder.start_recorded(&format!("{players} --player 1 --seconds 20"), "match.jsonl"));
    let report = survivor.next_line();
    let driven = |player: usize| report["player_ticks"][player].as_u64().unwrap();
    assert!(
        report["ticks"] == 600 && driven(0) > 590 && (20..400).contains(&driven(1)),
        "{report}"
    );
    let (status, complaints) = survivor.finish();
    assert!(
        status == Some(0) && complaints.contains("a bot plays their character"),
        "{complaints}"
    );
}

#[test]
fn two_processes_with_different_seeds_say_so() {
    let (folder, players) = (Folder::empty(), players());
    let both = [0, 1].map(|player| {
        folder
            .start(&format!("{players} --player {player} --seed {player} --headless --seconds 20"))
    });
    for (status, complaints) in both.map(|sandbox| sandbox.finish()) {
        assert!(status == Some(1) && complaints.contains("the two worlds differ"), "{complaints}");
    }
}
