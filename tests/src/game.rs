//! The game that random machines play in. It answers from a formula and writes down all that it is asked to do.
//!
//! It offers the condition `senses(n)`, the functions `worth(n)` and `spot(n)`, the list `things(n)`, the action `note(tag, value)` and the
//! task `work(tag, ticks, succeeds)`.

use std::collections::BTreeMap;

use botchart::{Bindings, Items, Status, Task, TaskId, Who};

/// One call from a bot to the game.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    /// `note`, with its tag and its value as text, so that NaN equals itself.
    Note(i32, String),
    /// A task was started.
    Start(Work),
    /// The task with this tag was ticked.
    Tick(i32),
    /// The task with this tag was stopped.
    Stop(i32, Status),
}

/// The arguments of `work`.
pub type Work = (i32, i32, bool);

/// An item of `things`.
pub type Thing = (i32, f32, [f32; 3], bool);

/// The names of its parts.
pub const THING: [&str; 4] = ["id", "worth", "at", "ok"];

/// Eight bits that differ between bots, ticks and arguments.
fn noise(entity: u64, tick: u32, n: i32) -> usize {
    let mixed =
        (entity ^ u64::from(tick) << 20 ^ (n as u64) << 40).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed >> 56) as usize
}

/// The answer of `senses(n)`.
pub fn senses(entity: u64, tick: u32, n: i32) -> bool {
    noise(entity, tick, n) >= 128
}

/// The answer of `worth(n)`. There are few, so that scores are often equal.
pub fn worth(entity: u64, tick: u32, n: i32) -> f32 {
    [0.0, 0.5, 1.0, 1.0, 1.5, 2.0, 3.0, -1.0, f32::NAN, f32::NEG_INFINITY]
        [noise(entity, tick, n) % 10]
}

/// The answer of `spot(n)`.
pub fn spot(entity: u64, tick: u32, n: i32) -> [f32; 3] {
    let bits = noise(entity, tick / 2, n);
    [bits % 2, bits / 2 % 2, 3].map(|part| part as f32)
}

/// The items of `things(n)`. They come, go and change places.
pub fn things(entity: u64, tick: u32, n: i32) -> impl Iterator<Item = Thing> {
    let bits = noise(entity, tick / 2, n);
    (0..bits % 6).map(move |index| {
        let id = ((index + bits / 32) % 5) as i32;
        (
            id,
            worth(!entity, tick, id),
            spot(entity, tick, id),
            !noise(entity, !tick, id).is_multiple_of(4),
        )
    })
}

/// Adds the functions and the list, for a game whose tick `clock` tells.
fn with_answers<G: 'static>(bindings: Bindings<G>, clock: fn(&G) -> u32) -> Bindings<G> {
    bindings
        .function("worth", move |game: &G, bot: Who, (n,): (i32,)| {
            worth(number(bot), clock(game), n)
        })
        .function("spot", move |game: &G, bot: Who, (n,): (i32,)| spot(number(bot), clock(game), n))
        .list(
            "things",
            &THING,
            move |game: &G, bot: Who, (n,): (i32,), items: &mut Items<Thing>| {
                items.extend(things(number(bot), clock(game), n));
            },
        )
}

/// How `work` stands when it is ticked for the `ticks`th time.
pub fn progress((_, length, succeeds): Work, ticks: i32) -> Status {
    match (ticks > length.rem_euclid(5), succeeds) {
        (false, _) => Status::Running,
        (true, true) => Status::Success,
        (true, false) => Status::Failure,
    }
}

/// The same functions from a game that keeps no state, and so checks and allocates nothing.
pub fn careless_game() -> Bindings<()> {
    let work = |_: &mut (), _: TaskId, (_, length, succeeds): (i32, i32, bool), _: f32| match (
        length % 2,
        succeeds,
    ) {
        (0, true) => Status::Success,
        (0, false) => Status::Failure,
        _ => Status::Running,
    };
    let bindings = with_answers(Bindings::new(), |()| 0)
        .condition("senses", |_: &(), _: Who, (n,): (i32,)| n % 2 == 0);
    bindings.action("note", |_: &mut (), _: Who, _: (i32, f32)| {}).task("work", work)
}

/// The game's state. It panics when a task is started twice, or ticked or stopped while it is not running.
#[derive(Clone, Default)]
pub struct Game {
    /// The number of the current tick.
    pub tick: u32,
    /// The calls of each entity that nobody has taken yet.
    pub calls: BTreeMap<u64, Vec<Call>>,
    /// The running tasks, each with its tag and how often it was ticked.
    pub running: BTreeMap<TaskId, (i32, i32)>,
}

impl Game {
    /// The game's functions, for the engine.
    pub fn bindings() -> Bindings<Game> {
        with_answers(Bindings::new(), |game: &Game| game.tick)
            .condition("senses", |game: &Game, bot: Who, (n,): (i32,)| {
                senses(number(bot), game.tick, n)
            })
            .action("note", |game: &mut Game, bot: Who, (tag, value): (i32, f32)| {
                game.record(bot, Call::Note(tag, format!("{value:?}")));
            })
            .task("work", WorkTask)
    }

    fn record(&mut self, bot: Who, call: Call) {
        self.calls.entry(number(bot)).or_default().push(call);
    }
}

fn number(bot: Who) -> u64 {
    bot.entity.get().expect("a bot has an entity")
}

struct WorkTask;

impl Task<Game, Work> for WorkTask {
    fn start(&self, game: &mut Game, task: TaskId, work: Work) {
        assert!(
            game.running.insert(task, (work.0, 0)).is_none(),
            "task {} was started twice",
            work.0
        );
        game.record(task.bot, Call::Start(work));
    }

    fn tick(&self, game: &mut Game, task: TaskId, work: Work, _dt: f32) -> Status {
        let (_, ticks) =
            game.running.get_mut(&task).expect("a task was ticked that is not running");
        *ticks += 1;
        let status = progress(work, *ticks);
        game.record(task.bot, Call::Tick(work.0));
        status
    }

    fn stop(&self, game: &mut Game, task: TaskId, status: Status) {
        let (tag, _) = game.running.remove(&task).expect("a task was stopped that is not running");
        game.record(task.bot, Call::Stop(tag, status));
    }
}
