//! A folder to run the sandbox in.

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use botchart_sandbox::shipped_machines;
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_botchart-sandbox");

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With the shipped soldier as `bots/soldier.json`.
    pub(crate) fn with_soldier() -> Self {
        let folder = Self::empty();
        fs::create_dir(folder.path("bots")).unwrap();
        folder.save("bots/soldier.json", &soldier().to_string());
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn save(&self, name: &str, text: &str) {
        botchart::files::save(self.path(name), text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `arguments` are separated by spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    pub(crate) fn report(&self, arguments: &str) -> Value {
        report(&self.command(arguments).arg("--json").output().unwrap())
    }

    /// The message of a run that has to be refused.
    pub(crate) fn refusal(&self, arguments: &str) -> String {
        refusal(&self.command(arguments).output().unwrap())
    }

    /// Starts a match that is recorded to `file`, and returns once it has played for a second.
    pub(crate) fn start_recorded(&self, arguments: &str, file: &str) -> Running {
        let running = self.start(&format!("{arguments} --headless --realtime --record {file}"));
        self.wait_for(file, "\"hash\"");
        running
    }

    pub(crate) fn start(&self, arguments: &str) -> Running {
        let mut child = self
            .command(arguments)
            .arg("--json")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Running { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn wait_for(&self, file: &str, text: &str) {
        let has_it = |_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            fs::read_to_string(self.path(file))
                .is_ok_and(|content| content.lines().skip(1).any(|line| line.contains(text)))
        };
        assert!((0..3000).any(has_it), "{file} never held {text}");
    }
}

/// A sandbox that is killed when this is dropped.
pub(crate) struct Running {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Running {
    pub(crate) fn next_line(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().expect("the sandbox has ended").unwrap()).unwrap()
    }

    /// Waits for the end, and gives the exit status and what was complained of.
    pub(crate) fn finish(mut self) -> (Option<i32>, String) {
        let complaints = std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap();
        (self.child.wait().unwrap().code(), complaints)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub(crate) fn report(output: &Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_str(str::from_utf8(&output.stdout).unwrap().lines().last().unwrap()).unwrap()
}

pub(crate) fn refusal(output: &Output) -> String {
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(
        message.lines().any(|line| line.starts_with("error")) && !message.contains("panicked"),
        "{message}"
    );
    message
}

pub(crate) fn soldier() -> Value {
    serde_json::from_str(
        shipped_machines().iter().find(|(name, _)| *name == "soldier.json").unwrap().1,
    )
    .unwrap()
}

/// The soldier with one more state in its combat layer, `truce`, which it enters and never leaves.
pub(crate) fn pacifist() -> Value {
    fn add_truce(state: &mut Value) {
        if state["name"] == "combat" {
            state["states"].as_array_mut().unwrap().push(json!({ "name": "truce" }));
            state["transitions"] = json!([{ "when": "true", "to": "truce" }]);
        } else if let Some(Value::Array(children)) = state.get_mut("states") {
            children.iter_mut().for_each(add_truce);
        }
    }
    let mut machine = soldier();
    add_truce(&mut machine["root"]);
    machine
}

/// The bot-ticks that a report gives for the soldier's state with this ending.
pub(crate) fn ticks_in(report: &Value, ending: &str) -> Option<u64> {
    report["states"]["soldier"]
        .as_object()?
        .iter()
        .find(|(path, _)| path.ends_with(ending))?
        .1
        .as_u64()
}
