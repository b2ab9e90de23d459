//! What is not a tick: memory, rollback, spawning, loading and reloading, and the cost of debugging.

use std::hint::black_box;

use botchart::{Executor, Machine, Spawn};

use crate::by_botchart::{Charted, SOLDIER};
use crate::race::{Case, Contender, ROUNDS};
use crate::timing::{median, timed};
use crate::{kinds, large, workload};

const BOTS: usize = 100_000;

pub(crate) const REPORTS: [(&str, fn()); 7] = [
    ("memory", memory),
    ("rollback", rollback),
    ("churn", churn),
    ("loading", loading),
    ("debugging", debugging),
    ("executor", executor),
    ("exchange", kinds::exchange),
];

fn rounds(mut round: impl FnMut() -> f64) -> f64 {
    median((0..ROUNDS).map(|_| round()))
}

/// Soldiers in the middle of their fight.
fn veterans(bots: usize) -> Charted {
    let mut soldiers = Charted::soldiers(bots);
    soldiers.play(&(1..=20).map(|tick| workload::changes(tick, bots, 0)).collect::<Vec<_>>(), true);
    soldiers
}

fn memory() {
    let bytes = veterans(BOTS).crowd.bytes();
    let words = vec![1u64; bytes / 8];
    let floor = rounds(|| timed(|| black_box(&words).iter().fold(0, |all, word| all ^ word)));
    println!(
        "memory: {:.1} bytes a soldier; reading them alone takes {:.2} ns a bot",
        bytes as f64 / BOTS as f64,
        floor / BOTS as f64
    );
}

fn rollback() {
    let crowd = veterans(1_000).crowd;
    let (mut saved, bytes) = (crowd.clone(), vec![1u8; crowd.bytes()]);
    let mut copy = bytes.clone();
    let ratio = rounds(|| {
        let save =
            timed(|| (0..1_000).for_each(|_| black_box(&mut saved).clone_from(black_box(&crowd))));
        save / timed(|| {
            (0..1_000).for_each(|_| black_box(&mut copy).copy_from_slice(black_box(&bytes)))
        })
    });
    let hash = rounds(|| timed(|| crowd.hash()));
    println!(
        "rollback: saving or restoring 1,000 soldiers takes {ratio:.2} times a plain copy; their hash {:.0} µs",
        hash / 1e3
    );
}

fn churn() {
    let replace = |soldiers: &mut Charted, round: u32| {
        for index in (0..1_000)
            .map(|step| workload::mix(round * 1_000 + step) as usize % soldiers.bots.len())
            .collect::<Vec<_>>()
        {
            soldiers.crowd.remove(&mut (), soldiers.bots[index]).expect("it is there");
            soldiers.bots[index] =
                soldiers.crowd.spawn(&mut (), &Spawn::new()).expect("there is room");
        }
    };
    let [few, many] = [10_000, 1_000_000].map(|bots| {
        let mut soldiers = Charted::soldiers(bots);
        median((0..ROUNDS as u32).map(|round| timed(|| replace(&mut soldiers, round)) / 1_000.0))
    });
    let (mut fresh, mut worn) = (Charted::soldiers(BOTS), Charted::soldiers(BOTS));
    (0..1_000).for_each(|round| replace(&mut worn, round));
    let slowing = 1.0 / Case::of(BOTS).race(&mut [&mut fresh, &mut worn])[1].speed_up;
    println!(
        "churn: a removal and a spawn take {few:.0} ns among 10,000 and {many:.0} ns among 1,000,000; after a million, a tick takes {slowing:.2} times as long"
    );
}

/// In CPU seconds of the process, since a load has a thread of its own.
fn load_time(json: &str) -> f64 {
    let start = cpu_time::ProcessTime::now();
    let _machine = Machine::from_json(json).expect("it loads");
    start.elapsed().as_secs_f64()
}

fn loading() {
    let [usual, tenfold] =
        [50, 500].map(large::machine).map(|json| rounds(|| load_time(&json)) * 1e3);
    println!("loading: {usual:.1} ms for 1,000 states, {tenfold:.1} ms for 10,000");
    let machines = [&SOLDIER.replace("in_cover", "hidden"), SOLDIER]
        .map(|json| Machine::from_json(json).expect("it loads"));
    let [usual, tenfold] = [BOTS, 10 * BOTS].map(|bots| {
        let (mut crowd, mut next) = (veterans(bots).crowd, machines.iter().cycle());
        rounds(|| {
            timed(|| next.next().map(|machine| crowd.reload(&mut (), machine).expect("it reloads")))
        }) / 1e6
    });
    println!("reloading: {usual:.1} ms under 100,000 soldiers, {tenfold:.1} ms under 1,000,000");
}

fn debugging() {
    let [mut plain, mut off, mut watched, mut observed] = [BOTS; 4].map(Charted::soldiers);
    off.crowd.watch(Some(off.bots[0]));
    off.crowd.watch(None);
    watched.crowd.watch(Some(watched.bots[BOTS / 2]));
    observed.crowd.observe(true);
    let outcomes = Case::of(BOTS).race(&mut [&mut plain, &mut off, &mut watched, &mut observed]);
    let [off, watched, observed] = [1, 2, 3].map(|index| 100.0 / outcomes[index].speed_up - 100.0);
    println!(
        "debugging: switched off again {off:+.1}%, watching one of 100,000 {watched:+.1}%, observing all {observed:+.1}%"
    );
}

fn executor() {
    let with = |executor: Executor| {
        let mut soldiers = Charted::soldiers(BOTS);
        soldiers.crowd.set_executor(executor);
        soldiers
    };
    let mut crowds: Vec<Charted> = Executor::ALL.into_iter().map(with).collect();
    let outcomes = Case::of(BOTS)
        .race(&mut crowds.iter_mut().map(|crowd| crowd as &mut dyn Contender).collect::<Vec<_>>());
    let times = Executor::ALL
        .into_iter()
        .zip(outcomes)
        .map(|(executor, outcome)| format!("{executor:?} {:.2} ns", outcome.tick));
    println!("executor: {}", times.collect::<Vec<_>>().join(", "));
}
