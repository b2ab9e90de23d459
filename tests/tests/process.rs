//! What belongs to a whole process: its texts, its threads and its open files. Each test runs in a process of its own.

use std::ffi::OsString;
use std::process::Command;

use botchart::{Error, Event, Snapshot, Text};
use botchart_tests::rig::Rig;
use serde_json::json;

/// Runs the test `name` again, alone and after the shell's `setup`. Returns true there, and false here once that has passed.
fn is_alone(name: &str, setup: &str) -> bool {
    if std::env::var_os("BOTCHART_ALONE").is_some() {
        return true;
    }
    let shell = ["sh", "-c", &format!(r#"{setup} && exec "$@""#), "sh"].map(OsString::from);
    // An emulated program cannot start another by itself.
    let emulator = std::env::var_os("BOTCHART_EMULATOR");
    let mut words = shell
        .into_iter()
        .filter(|_| !setup.is_empty())
        .chain(emulator)
        .chain([std::env::current_exe().unwrap().into()]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words);
    let output = command.args(["--exact", name]).env("BOTCHART_ALONE", "1").output().unwrap();
    let told = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && told.contains("1 passed"), "{told}");
    false
}

#[test]
fn text_from_the_game_has_a_limit() {
    if !is_alone("text_from_the_game_has_a_limit", "") {
        return;
    }
    let file = json!({ "vars": { "word": { "type": "text" } }, "events": { "say": { "word": "text" } }, "root": {} });
    let mut rig = Rig::new(file);
    let word = rig.machine().var::<Text>("word").unwrap();
    let long = |number: usize| Text::new(&format!("{number:01000}"));
    let kept = (0..20_000).take_while(|&number| rig.bot.set(word, long(number)).is_ok()).count();
    assert!((7_000..9_000).contains(&kept), "{kept}");
    assert_eq!(rig.bot.set(word, long(kept)), Err(Error::TextLimit));
    assert_eq!(rig.bot.send(&Event::new("say").with("word", long(kept))), Err(Error::TextLimit));
    assert_eq!(rig.get::<Text>("word"), long(kept - 1));

    let saved: Snapshot = serde_json::from_value(json!(rig.bot.snapshot())).unwrap();
    rig.set("word", long(0)).bot.restore(&mut Default::default(), &saved).unwrap();
    assert_eq!(rig.get::<Text>("word"), long(kept - 1));
    let said = "x".repeat(2_000);
    Rig::new(json!({ "root": { "enter": [format!("say('{said}')")] } }))
        .diary
        .take()
        .find(&said)
        .unwrap();
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::{self, File};
    use std::sync::mpsc;
    use std::time::Duration;

    use botchart::link::{Client, Server};
    use botchart::watch::HotMachine;

    use super::is_alone;

    fn machine(name: &str) -> String {
        format!(r#"{{ "format": 1, "name": "{name}", "root": {{}} }}"#)
    }

    #[test]
    fn a_full_disk_ends_the_recording_and_not_the_game() {
        use botchart::{Bindings, Crowd, Machine, Spawn, record::Recorder, replay::Recording};
        if !is_alone(
            "linux::a_full_disk_ends_the_recording_and_not_the_game",
            "trap '' XFSZ; ulimit -f 16",
        ) {
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let (path, machine) =
            (folder.path().join("night.botrec"), Machine::from_json(&machine("m")));
        let recorder = Recorder::to_file(&path).unwrap();
        let mut crowd = Crowd::new(&machine.unwrap(), &Bindings::new(), 0).unwrap();
        crowd.record(&recorder);
        crowd.spawn(&mut (), &Spawn::new()).unwrap();
        for _ in 0..100 {
            (0..50).for_each(|_| crowd.tick(&mut (), 0.1));
            recorder.flush().ok();
        }
        let error = recorder.error().unwrap().to_string();
        assert!(error.contains("night.botrec") && error.contains("too large"), "{error}");
        assert!((50..5_000).contains(Recording::open(&path).unwrap().ticks().end()));
        // The ring still has it all.
        assert_eq!(Recording::from_bytes(&recorder.to_bytes()).unwrap().ticks(), 1..=5_000);
    }

    #[test]
    fn dropping_a_handle_ends_its_threads() {
        if !is_alone("linux::dropping_a_handle_ends_its_threads", "") {
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("m.json");
        fs::write(&path, machine("m")).unwrap();
        let threads = || fs::read_dir("/proc/self/task").unwrap().count();
        let before = threads();
        let (hot, mut server) =
            (HotMachine::load(&path).unwrap(), Server::listen(0, "token").unwrap());
        let client = Client::connect(server.port(), "token", || {}).unwrap();
        while !server.is_attached() {
            server.serve::<()>(&mut (), &mut []);
        }
        assert!(threads() > before);
        drop((hot, server, client));
        // The system lists a thread for a moment after it has been joined.
        let have_ended = (0..200).any(|_| {
            threads() == before || {
                std::thread::sleep(Duration::from_millis(10));
                false
            }
        });
        assert!(have_ended, "{} threads, and {before} before", threads());
    }

    #[test]
    fn a_machine_loads_and_reloads_where_the_system_refuses_a_watcher() {
        if !is_alone(
            "linux::a_machine_loads_and_reloads_where_the_system_refuses_a_watcher",
            "ulimit -n 32",
        ) {
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("m.json");
        fs::write(&path, machine("first")).unwrap();
        let mut open: Vec<_> = std::iter::from_fn(|| File::open(&path).ok()).collect();
        // One is enough to read a file, and too few to watch it.
        open.pop();
        let (mut hot, (wake, woken)) = (HotMachine::load(&path).unwrap(), mpsc::channel());
        drop(open);
        hot.on_change(move || wake.send(()).unwrap_or(()));
        botchart::files::save(&path, &machine("second")).unwrap();
        woken.recv_timeout(Duration::from_secs(20)).unwrap();
        assert_eq!(hot.poll().unwrap().unwrap().name(), "second");
    }
}
