//! Crowds: making, ticking and freeing them, and reaching one whether or not it is in a population.

use std::collections::BTreeSet;
use std::ops::{Deref, DerefMut};

use botchart::watch::HotMachine;
use botchart::{Crowd, Kind, Machine, Population, Query, Text, View};

use crate::bots::BotchartBot;
use crate::boundary::{BotchartCode, Failure, Outcome, bad_argument, guarded, items, returning};
use crate::callback::{Calling, Host, calling};
use crate::changes::Names;
use crate::game::{BotchartBinding, BotchartGame, Game};
use crate::global::Global;
use crate::handles::{Handles, Held};
use crate::machine::BotchartMachine;
use crate::population::BotchartPopulation;

pub(crate) static CROWDS: Global<Handles<Entry>> = Global::new(|| Handles::new("crowd"));

/// Any number of bots that run one machine.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartCrowd {
    /// Never 0.
    pub id: u64,
}

/// How a crowd stands.
#[repr(C)]
pub struct BotchartCensus {
    /// How many bots it has.
    pub bots: usize,
    /// How many slots it has, the vacant ones included. A column of this length reaches every bot.
    pub slots: usize,
    /// The memory that its bots take.
    pub bytes: usize,
    /// How often it has ticked.
    pub ticks: u64,
    /// The seconds that its ticks add up to.
    pub time: f64,
}

/// Makes an empty crowd. `bindings` are copied, and must have every function that the machine calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_new_crowd(
    machine: BotchartMachine,
    bindings: *const BotchartBinding,
    count: usize,
    seed: u64,
    result: *mut BotchartCrowd,
) -> BotchartCode {
    // SAFETY: the caller's pointers are null or valid.
    unsafe { returning(result, || new_crowd(&machine.get()?, Game::of(bindings, count)?, seed)) }
}

/// The same with the functions of a `BotchartGame`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_new_crowd_with(
    machine: BotchartMachine,
    game: BotchartGame,
    seed: u64,
    result: *mut BotchartCrowd,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || new_crowd(&machine.get()?, game.get()?, seed)) }
}

/// Frees a crowd. It calls nothing back: to have the running tasks stopped, remove their bots first.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_free_crowd(crowd: BotchartCrowd) -> BotchartCode {
    guarded(|| match crowd.member() {
        Some(_) => Err(not_alone("botchart_remove_kind")),
        None => CROWDS.remove(crowd.id).map(drop),
    })
}

/// Ticks every bot. The callbacks run on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_tick(crowd: BotchartCrowd, dt: f32) -> BotchartCode {
    guarded(|| {
        let Alone { crowd, host, .. } = &mut *crowd.alone("botchart_tick_population")?;
        host.check_room().map(|()| crowd.tick(host, dt))
    })
}

/// Counts the crowd's bots, slots and ticks, without looking at any bot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_census(
    crowd: BotchartCrowd,
    result: *mut BotchartCensus,
) -> BotchartCode {
    let count = |live: Live| {
        let crowd = live.bots.crowd();
        let (bots, slots, bytes) = (crowd.len(), crowd.slots(), crowd.bytes());
        Ok(BotchartCensus { bots, slots, bytes, ticks: crowd.ticks(), time: crowd.time() })
    };
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(count)) }
}

/// A new handle, for the caller to free, to the machine that the crowd runs now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_crowd_machine(
    crowd: BotchartCrowd,
    result: *mut BotchartMachine,
) -> BotchartCode {
    let machine = |live: Live| BotchartMachine::new(live.bots.crowd().machine().clone());
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(machine)) }
}

/// Carries messages and published variables among several crowds. Call it between their ticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_exchange(
    crowds: *const BotchartCrowd,
    count: usize,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointer is null or valid.
        let mut all =
            lock_all(unsafe { items(crowds, count, "crowds") }?, "botchart_tick_population")?;
        botchart::exchange(&mut all.iter_mut().map(|it| &mut it.crowd).collect::<Vec<_>>());
        Ok(())
    })
}

pub(crate) enum Entry {
    Alone(Box<Alone>),
    Member(Member),
}

/// A crowd that is in no population.
pub(crate) struct Alone {
    pub crowd: Crowd<Host>,
    pub host: Host,
    pub notes: Notes,
}

/// Where a crowd of a population is.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub population: BotchartPopulation,
    pub kind: Text,
}

/// What the interface keeps beside a crowd.
pub(crate) struct Notes {
    pub game: Game,
    /// The variables that the game has looked up, which a save may not take away.
    pub looked_up: BTreeSet<String>,
    pub hot: Option<HotMachine>,
    /// Once it has been observed.
    pub names: Option<Names>,
    /// The last guard that bots were matched with, and the machine that it is for.
    pub query: Option<(String, Machine, Query)>,
}

/// A crowd during one call.
pub(crate) struct Live<'a> {
    pub bots: Bots<'a>,
    pub host: &'a mut Host,
    pub notes: &'a mut Notes,
}

pub(crate) enum Bots<'a> {
    Alone(&'a mut Crowd<Host>),
    Member(&'a mut Population<Host>, Kind),
}

/// The lock on an entry that is known to be [`Entry::Alone`].
pub(crate) struct HeldAlone(Held<'static, Entry>);

fn new_crowd(machine: &Machine, game: Game, seed: u64) -> Outcome<BotchartCrowd> {
    game.check(machine)?;
    BotchartCrowd::new(Crowd::new(machine, &game.bindings(None), seed)?, game)
}

impl BotchartCrowd {
    pub(crate) fn new(crowd: Crowd<Host>, game: Game) -> Outcome<BotchartCrowd> {
        let alone = |id| Alone { crowd, host: Host::new(id), notes: Notes::new(game) };
        CROWDS.add(|id| Entry::Alone(Box::new(alone(id)))).map(|id| BotchartCrowd { id })
    }

    #[inline]
    pub(crate) fn with<T>(self, body: impl FnOnce(Live) -> Outcome<T>) -> Outcome<T> {
        let mut entry = CROWDS.lock(self.id)?;
        match &mut *entry {
            Entry::Alone(alone) => {
                let Alone { crowd, host, notes } = &mut **alone;
                body(Live { bots: Bots::Alone(crowd), host, notes })
            }
            &mut Entry::Member(Member { population, kind }) => {
                // So that a callback can find out whose crowd this is.
                drop(entry);
                body(population.lock()?.live(kind)?)
            }
        }
    }

    /// For what only looks at the machine, or at `bot`, which a callback of the crowd may do too.
    #[inline]
    pub(crate) fn read<T>(
        self,
        bot: Option<BotchartBot>,
        body: impl FnOnce(View) -> Outcome<T>,
    ) -> Outcome<T> {
        match calling().filter(|&calling| self.is_calling(calling)) {
            Some(calling) => calling.read(bot.map(Into::into), body),
            None => self.with(|live| body(live.bots.crowd().view())),
        }
    }

    pub(crate) fn is_calling(self, Calling { owner, kind, .. }: Calling) -> bool {
        match kind {
            None => owner == self.id,
            Some(kind) => {
                self.member().is_some_and(|it| (it.population.id, it.kind) == (owner, kind))
            }
        }
    }

    /// For what a population does for all its crowds at once, by the function `instead`.
    #[inline]
    pub(crate) fn alone(self, instead: &str) -> Outcome<HeldAlone> {
        let entry = CROWDS.lock(self.id)?;
        matches!(*entry, Entry::Alone(_))
            .then(|| HeldAlone(entry))
            .ok_or_else(|| not_alone(instead))
    }

    fn member(self) -> Option<Member> {
        match *CROWDS.lock(self.id).ok()? {
            Entry::Member(member) => Some(member),
            Entry::Alone(_) => None,
        }
    }
}

fn not_alone(instead: &str) -> Failure {
    bad_argument(format!(
        "the crowd is a kind of a population, so ask the population: in C with `{instead}`"
    ))
}

/// Takes several crowds for one call.
pub(crate) fn lock_all(crowds: &[BotchartCrowd], instead: &str) -> Outcome<Vec<HeldAlone>> {
    // It would be found busy, which names the wrong cause.
    let mut seen = BTreeSet::new();
    if !crowds.iter().all(|crowd| seen.insert(crowd.id)) {
        return Err(bad_argument("the same crowd is given twice".into()));
    }
    crowds.iter().map(|crowd| crowd.alone(instead)).collect()
}

impl Notes {
    pub(crate) fn new(game: Game) -> Notes {
        Notes { game, looked_up: BTreeSet::new(), hot: None, names: None, query: None }
    }

    /// For a crowd that becomes a copy of another. It goes on following its own files.
    pub(crate) fn copy_from(&mut self, source: &Notes) {
        self.game.clone_from(&source.game);
        if source.names.is_some() {
            self.names.get_or_insert_default();
        }
    }
}

impl Bots<'_> {
    #[inline]
    pub(crate) fn crowd(&self) -> &Crowd<Host> {
        match self {
            Bots::Alone(crowd) => crowd,
            Bots::Member(population, kind) => population.crowd(*kind).expect("it has notes"),
        }
    }

    #[inline]
    pub(crate) fn crowd_mut(&mut self) -> &mut Crowd<Host> {
        match self {
            Bots::Alone(crowd) => crowd,
            Bots::Member(population, kind) => population.crowd_mut(*kind).expect("it has notes"),
        }
    }
}

impl Deref for HeldAlone {
    type Target = Alone;

    fn deref(&self) -> &Alone {
        let Entry::Alone(alone) = &*self.0 else { unreachable!("checked when it was locked") };
        alone
    }
}

impl DerefMut for HeldAlone {
    fn deref_mut(&mut self) -> &mut Alone {
        let Entry::Alone(alone) = &mut *self.0 else { unreachable!("checked when it was locked") };
        alone
    }
}
