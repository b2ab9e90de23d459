//! Crowds: making, ticking, reloading and freeing them.

use std::collections::BTreeSet;
use std::ffi::c_char;
use std::mem::discriminant;
use std::sync::{Arc, Mutex};

use botchart::watch::HotMachine;
use botchart::{Crowd, Machine, Variable};

use crate::boundary::{
    BOTCHART_BAD_MACHINE, BOTCHART_BUSY, BotchartCode, Failure, Outcome, answer, bad_argument,
    guarded, items, lines, returning,
};
use crate::game::{BotchartBinding, Game};
use crate::handles::{Handles, lock};
use crate::machine::{BotchartMachine, MACHINES};

static CROWDS: Handles<Arc<Mutex<Live>>> = Handles::new("crowd");

/// Any number of bots that run one machine.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BotchartCrowd {
    /// Never 0.
    pub id: u64,
}

pub(crate) struct Live {
    pub crowd: Crowd,
    pub game: Game,
    /// The variables that the game has looked up, which a save may not take away.
    pub looked_up: BTreeSet<String>,
    hot: Option<HotMachine>,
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
    unsafe {
        returning(result, || {
            let machine = MACHINES.get(machine.id)?;
            let game = items(bindings, count, "bindings")?
                .iter()
                .try_fold(Game::default(), |game, binding| game.bind(binding))?;
            game.check(&machine)?;
            let crowd = Crowd::new(&machine, &game.bindings, seed)?;
            let live = Live { crowd, game, looked_up: BTreeSet::new(), hot: None };
            Ok(BotchartCrowd { id: CROWDS.add(Arc::new(Mutex::new(live))) })
        })
    }
}

/// Frees a crowd. It calls nothing back: to have the running tasks stopped, remove their bots first.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_free_crowd(crowd: BotchartCrowd) -> BotchartCode {
    guarded(|| match crowd.with(|_| Ok(())) {
        Err(busy @ Failure(BOTCHART_BUSY, _)) => Err(busy),
        _ => CROWDS.remove(crowd.id).map(drop),
    })
}

/// Ticks every bot. The callbacks run on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_tick(crowd: BotchartCrowd, dt: f32) -> BotchartCode {
    guarded(|| {
        crowd.with(|live| {
            live.crowd.tick(&mut (), dt);
            Ok(())
        })
    })
}

/// What went wrong in the last tick or exchange, a line for each, or empty text. Call it after every tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_faults(
    crowd: BotchartCrowd,
    result: *mut *const c_char,
) -> BotchartCode {
    let list = |live: &mut Live| {
        Ok(answer(&lines(
            live.crowd
                .faults()
                .iter()
                .map(|fault| format!("slot {}: {}", fault.bot.index(), fault.message)),
        )))
    };
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(list)) }
}

/// What the last reload or restore could not keep, a line for each, or empty text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_losses(
    crowd: BotchartCrowd,
    result: *mut *const c_char,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(|live| Ok(answer(&lines(live.crowd.losses()))))) }
}

/// Carries messages and published variables among several crowds. Call it between their ticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_exchange(
    crowds: *const BotchartCrowd,
    count: usize,
) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointer is null or valid.
        with_all(unsafe { items(crowds, count, "crowds") }?, |crowds, _| botchart::exchange(crowds))
    })
}

/// Moves the bots over to another machine, keeping all that matches. If that fails, nothing changes.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_reload(crowd: BotchartCrowd, machine: BotchartMachine) -> BotchartCode {
    guarded(|| crowd.with(|live| live.reload(&MACHINES.get(machine.id)?)))
}

/// Reloads the crowd if one of its machine's files was saved, and tells whether it did. Call it once a frame; it never waits.
///
/// The machine must come from `botchart_load`. A save that does not load is one `BOTCHART_BAD_MACHINE`, and the bots go on.
/// So is one that drops or retypes a variable that `botchart_variable` has looked up in this crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_hot_reload(
    crowd: BotchartCrowd,
    result: *mut bool,
) -> BotchartCode {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(Live::hot_reload)) }
}

impl BotchartCrowd {
    pub(crate) fn with<T>(self, body: impl FnOnce(&mut Live) -> Outcome<T>) -> Outcome<T> {
        body(&mut *lock(&*CROWDS.get(self.id)?, "crowd")?)
    }
}

/// Runs `body` on several crowds at once.
pub(crate) fn with_all(
    handles: &[BotchartCrowd],
    body: impl FnOnce(&mut [&mut Crowd], &[&Game]),
) -> Outcome {
    check_distinct(handles)?;
    let all: Vec<_> = handles.iter().map(|crowd| CROWDS.get(crowd.id)).collect::<Outcome<_>>()?;
    let mut locked: Vec<_> =
        all.iter().map(|crowd| lock(crowd, "crowd")).collect::<Outcome<_>>()?;
    let (mut crowds, games): (Vec<_>, Vec<_>) =
        locked.iter_mut().map(|live| &mut **live).map(|live| (&mut live.crowd, &live.game)).unzip();
    body(&mut crowds, &games);
    Ok(())
}

/// A crowd that is given twice would be found busy, which names the wrong cause.
pub(crate) fn check_distinct(handles: &[BotchartCrowd]) -> Outcome {
    let mut seen = BTreeSet::new();
    match handles.iter().all(|crowd| seen.insert(crowd.id)) {
        true => Ok(()),
        false => Err(bad_argument("the same crowd is given twice".into())),
    }
}

impl Live {
    fn reload(&mut self, machine: &Machine) -> Outcome {
        self.game.check(machine)?;
        Ok(self.crowd.reload(&mut (), machine)?)
    }

    fn hot_reload(&mut self) -> Outcome<bool> {
        let running = self.crowd.machine();
        let main = running.files().next().map_or("", |(name, _)| name);
        let saved = match &mut self.hot {
            Some(hot) if hot.machine().files().next().is_some_and(|(name, _)| name == main) => {
                hot.poll().transpose()?
            }
            hot => {
                let machine = hot.insert(HotMachine::load(main)?).machine();
                machine.files().ne(running.files()).then(|| machine.clone())
            }
        };
        let Some(machine) = saved else { return Ok(false) };
        self.check_variables(&machine)?;
        self.reload(&machine).map(|()| true)
    }

    fn check_variables(&self, saved: &Machine) -> Outcome {
        let is_kept = |old: &Variable| {
            let mut news = saved.variables().iter();
            news.any(|new| new.name == old.name && discriminant(&new.ty) == discriminant(&old.ty))
        };
        let mut olds = self.crowd.machine().variables().iter();
        match olds.find(|old| self.looked_up.contains(&old.name) && !is_kept(old)) {
            None => Ok(()),
            Some(Variable { name, ty, origin, .. }) => Err(Failure(
                BOTCHART_BAD_MACHINE,
                format!(
                    "{}: the game uses `{name}` as a {ty}, so the save must keep that variable",
                    origin.file
                ),
            )),
        }
    }
}
