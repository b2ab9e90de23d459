//! A game for the link's tests: in this process, frame by frame, or in a process of its own.

use std::io::{BufRead, BufReader, Lines, Read};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use botchart::link::{Client, News, Server};
use botchart::{Bindings, Crowd, Entity, Machine, Spawn, Status, TaskId};

pub(crate) const TOKEN: &str = "sesame";
pub(crate) const GUARD: &str = r#"{
  "format": 1, "name": "guard",
  "enums": { "Mood": ["calm", "angry"] },
  "vars": {
    "distance": { "type": "float", "default": 99, "role": "input" },
    "noise": { "type": "vec3", "role": "input" },
    "mood": { "type": "Mood", "role": "output" }
  },
  "root": { "states": [
    { "name": "patrol", "task": "walk(noise, self)", "transitions": [{ "when": "distance < 20", "to": "chase" }] },
    { "name": "chase", "enter": ["mood = 'angry'"], "transitions": [
      { "when": "distance > 25", "to": "patrol" },
      { "when": "distance > 24", "to": "chase" },
      { "after": 60, "to": "patrol" }
    ] }
  ] }
}"#;

/// Only ends a test that has already failed.
const GIVE_UP: Duration = Duration::from_secs(60);
const IS_CHILD: &str = "BOTCHART_TEST_GAME";

pub(crate) struct Game {
    pub crowd: Crowd,
    pub link: Server,
}

impl Game {
    pub(crate) fn new() -> Game {
        let machine = Machine::from_sources("guard.json", &[("guard.json", GUARD)]).unwrap();
        let walk = |_: &mut (), _: TaskId, _: ([f32; 3], Entity), _: f32| Status::Running;
        let mut crowd = Crowd::new(&machine, &Bindings::new().task("walk", walk), 1).unwrap();
        for entity in 100..105 {
            crowd.spawn(&mut (), &Spawn::new().entity(Entity::new(entity))).unwrap();
        }
        Game { crowd, link: Server::listen(0, TOKEN).unwrap() }
    }

    /// Each bot's stranger walks up from 40 to 1 and starts over, out of step with the others.
    pub(crate) fn tick(&mut self) {
        let (ticks, machine) = (self.crowd.ticks() as usize, self.crowd.machine().clone());
        let distance = |slot: usize| (40 - (ticks + 7 * slot) % 40) as f32;
        // A pushed machine may lack them.
        machine.var("distance").and_then(|var| self.crowd.write(var, distance)).ok();
        let noise = [f32::NAN, f32::NEG_INFINITY, 0.1];
        machine.var("noise").and_then(|var| self.crowd.write(var, |_| noise)).ok();
        self.crowd.tick(&mut (), 0.1);
    }

    pub(crate) fn frame(&mut self) {
        if !self.link.is_paused() {
            self.tick();
        }
        self.link.serve(&mut (), &mut [&mut self.crowd]);
    }

    pub(crate) fn run_until(&mut self, mut is_done: impl FnMut(&Game) -> bool) {
        wait(|| {
            self.frame();
            is_done(self).then_some(())
        });
    }

    pub(crate) fn attach(&mut self) -> Client {
        let mut client = Client::connect(self.link.port(), TOKEN, || {}).unwrap();
        self.news(&mut client, |news| matches!(news, News::Machine { .. }).then_some(()));
        client
    }

    pub(crate) fn news<T>(&mut self, client: &mut Client, pick: impl Fn(News) -> Option<T>) -> T {
        wait(|| {
            self.frame();
            client.poll().into_iter().find_map(&pick)
        })
    }
}

#[track_caller]
pub(crate) fn wait<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < GIVE_UP, "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// This test program, started again to run [`child`].
pub(crate) struct Process {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Process {
    pub(crate) fn start() -> Process {
        // An emulated program cannot start another by itself.
        let emulator = std::env::var_os("BOTCHART_EMULATOR");
        let mut words = emulator.into_iter().chain([std::env::current_exe().unwrap().into()]);
        let mut child = Command::new(words.next().unwrap())
            .args(words)
            .args(["--exact", "linked_game::child", "--ignored", "--nocapture"])
            .env(IS_CHILD, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Process { child, lines }
    }

    /// What follows `label` in the next line that has it.
    pub(crate) fn said(&mut self, label: &str) -> String {
        let after = |line: String| Some(line.split_once(label)?.1.to_owned());
        self.lines.by_ref().map_while(Result::ok).find_map(after).expect("the game has ended")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[test]
#[ignore = "the game that another test starts in a process of its own"]
fn child() {
    if std::env::var_os(IS_CHILD).is_none() {
        return;
    }
    let mut game = Game::new();
    println!("port: {}", game.link.port());
    let parent = std::thread::spawn(|| std::io::stdin().read(&mut [0]));
    game.run_until(|game| game.link.is_attached());
    game.run_until(|game| !game.link.is_attached());
    println!("runs on: {} {}", !game.link.is_paused(), game.crowd.machine().name());
    game.run_until(|_| parent.is_finished());
}
