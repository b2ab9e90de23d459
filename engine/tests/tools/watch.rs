use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use botchart::watch::{HotMachine, Watcher};

const PATIENCE: Duration = Duration::from_secs(10);

struct Watching(Watcher, Receiver<()>);

impl Watching {
    fn new(path: &Path) -> Self {
        let (wake, woken) = mpsc::channel();
        let mut watcher = Watcher::new();
        watcher.on_change(move || wake.send(()).unwrap_or(()));
        watcher.watch(path);
        Self(watcher, woken)
    }

    fn next(&mut self) -> Vec<PathBuf> {
        self.1.recv_timeout(PATIENCE).expect("no change was reported");
        self.0.changed()
    }

    fn is_quiet(&self) -> bool {
        self.1.recv_timeout(Duration::from_millis(250)).is_err()
    }
}

#[test]
fn trap_15_each_way_of_saving_gives_one_report() {
    let folder = tempfile::tempdir().unwrap();
    let (path, spare) = (folder.path().join("a.json"), folder.path().join("a.json.tmp"));
    fs::write(&path, "0").unwrap();
    let saves: [&dyn Fn(&str); 4] = [
        &|text| botchart::files::save(&path, text).unwrap(),
        &|text| fs::write(&spare, text).and_then(|()| fs::rename(&spare, &path)).unwrap(),
        &|text| fs::write(&path, "{").and_then(|()| fs::write(&path, text)).unwrap(),
        &|text| fs::remove_file(&path).and_then(|()| fs::write(&path, text)).unwrap(),
    ];
    let mut watchers = [Watching::new(&path), Watching::new(folder.path())];
    for (index, save) in saves.iter().enumerate() {
        save(&(index + 1).to_string());
        for watching in &mut watchers {
            assert_eq!(watching.next(), std::slice::from_ref(&path), "save {index}");
        }
        assert!(watchers.iter().all(Watching::is_quiet), "save {index}");
    }
    fs::write(&path, fs::read(&path).unwrap()).unwrap();
    assert!(watchers.iter().all(Watching::is_quiet), "the content is the same");
}

#[test]
fn a_folder_that_is_deleted_and_made_again_is_still_watched() {
    let top = tempfile::tempdir().unwrap();
    let folder = top.path().join("machines");
    let path = folder.join("bots/a.json");
    let create =
        |text| fs::create_dir_all(folder.join("bots")).and_then(|()| fs::write(&path, text));
    create("0").unwrap();
    let mut watchers = [Watching::new(&folder), Watching::new(&path)];
    let mut expect_change = |step| {
        for watching in &mut watchers {
            assert_eq!(watching.next(), std::slice::from_ref(&path), "{step}");
        }
    };
    fs::remove_dir_all(&folder).unwrap();
    expect_change("deleted");
    create("1").unwrap();
    expect_change("made again");
    fs::write(&path, "2").unwrap();
    expect_change("saved");
    fs::rename(&folder, top.path().join("old")).and_then(|()| create("3")).unwrap();
    expect_change("swapped");
    fs::write(&path, "4").unwrap();
    expect_change("saved after the swap");
}

#[test]
fn trap_15_a_machine_follows_the_files_that_it_uses_through_broken_saves() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, keys: &str| {
        let text = format!(r#"{{"format": 1, "name": "m", {keys}}}"#);
        botchart::files::save(folder.path().join(name), &text).unwrap();
    };
    let state = |name: &str| format!(r#""root": {{"states": [{{"name": "{name}"}}]}}"#);
    save("part.json", &state("old"));
    save("a.json", r#""root": {"machine": "part.json"}"#);
    save("b.json", r#""base": "a.json""#);
    let mut users = ["a.json", "b.json"].map(|name| {
        let (mut hot, (wake, woken)) =
            (HotMachine::load(folder.path().join(name)).unwrap(), mpsc::channel());
        hot.on_change(move || wake.send(()).unwrap_or(()));
        (hot, woken)
    });
    let mut expect = |is_good: bool, leaf: &str| {
        for (hot, woken) in &mut users {
            woken.recv_timeout(PATIENCE).expect("no change was reported");
            assert_eq!(hot.poll().map(|loaded| loaded.is_ok()), Some(is_good));
            assert!(hot.machine().state(leaf).is_ok() && hot.poll().is_none());
        }
    };
    save("part.json", &state("new"));
    expect(true, "new");
    save("part.json", r#""root": {"#);
    expect(false, "new");
    save("part.json", r#""base": "later.json""#);
    expect(false, "new");
    save("later.json", &state("latest"));
    expect(true, "latest");
}
