//! What the debugger adds to a step, and how long a designer waits: for a seek in a long match, and for a save to reach the bots.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use botchart_sandbox::{Folders, MEMORY_CAP, Scenario, Session, Source, TICK_RATE, Tape, World};
use cpu_time::ThreadTime;

const TEN_MINUTES: u64 = 600 * TICK_RATE as u64;
const BOTS: usize = 50;

fn main() {
    seek();
    reload();
}

/// In CPU time, with a bot watched, as in the window. The same match is played without the debugger, turn about.
fn seek() {
    let source = Folders::new("skirmish", None).unwrap();
    let crowded = Scenario::load(&source).unwrap().edited(&source, |spec| {
        spec.spawns.dedup_by(|a, b| a.team == b.team);
        spec.spawns.iter_mut().for_each(|spawn| {
            (spawn.count, spawn.ranks, spawn.spacing) = (BOTS as u32 / 2, 2, Some(1.0))
        });
    });
    let crowded = crowded.unwrap();
    let mut bare = World::new(&crowded, 1);
    let mut session = Session::new(Tape::new(crowded, 1), MEMORY_CAP);
    assert_eq!(session.world().characters().len(), BOTS);
    session.watch(Some(session.world().characters()[0].id));
    let second = |step: &mut dyn FnMut()| {
        let started = ThreadTime::now();
        (0..TICK_RATE).for_each(|_| step());
        started.elapsed()
    };
    let (mut without, mut with) = (Duration::ZERO, Duration::ZERO);
    while session.tick() < TEN_MINUTES {
        without += second(&mut || bare.step(&[]));
        with += second(&mut || session.step(&[], |_| ()));
    }
    assert_eq!(bare.hash(), session.world().hash());
    println!(
        "step of 50 bots: {:.0?} alone, {:.0?} under the debugger, {:.2} times as long",
        without / TEN_MINUTES as u32,
        with / TEN_MINUTES as u32,
        with.div_duration_f64(without)
    );
    let seek = |round: u64| {
        let started = ThreadTime::now();
        session.seek(round * 7919 % TEN_MINUTES);
        started.elapsed()
    };
    print("seek in 10 minutes of 50 bots", (1..=500).map(seek).collect());
    println!("snapshots: {} MiB", session.snapshot_bytes() >> 20);
}

/// On the clock, from the start of a save until a running sandbox says that its bots have it.
fn reload() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("soldier.json");
    let soldier =
        String::from_utf8(Folders::new("skirmish", None).unwrap().read("soldier.json").unwrap())
            .unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_botchart-sandbox"));
    command.args(["--headless", "--realtime", "--json", "--machines"]).arg(folder.path());
    botchart::files::save(&file, &soldier).unwrap();
    let mut sandbox = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(sandbox.stdout.take().unwrap()).lines();
    std::thread::sleep(Duration::from_secs(3));
    let save = |round: usize| {
        // An odd pause, so that the saves fall at all points of a tick.
        std::thread::sleep(Duration::from_millis(200 + 7 * round as u64));
        let started = Instant::now();
        botchart::files::save(
            &file,
            &soldier.replacen('{', &format!("{{{}", " ".repeat(round)), 1),
        )
        .unwrap();
        assert!(lines.next().unwrap().unwrap().contains("\"ok\":true"));
        started.elapsed()
    };
    print("save to reload", (1..=30).map(save).collect());
    sandbox.kill().unwrap();
    sandbox.wait().unwrap();
}

fn print(what: &str, mut times: Vec<Duration>) {
    times.sort();
    println!(
        "{what}: median {:.1?}, worst {:.1?} of {}",
        times[times.len() / 2],
        times[times.len() - 1],
        times.len()
    );
}
