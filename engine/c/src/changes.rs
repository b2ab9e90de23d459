//! Hearing of entries, exits and transitions.

use std::collections::HashMap;
use std::ffi::{CStr, c_char};
use std::ptr::null;

use botchart::{Change, Happening, Machine, StateId, StateRole, TransitionId};

use crate::bots::BotchartBot;
use crate::boundary::{BotchartCode, fill, guarded, returning};
use crate::crowd::{BotchartCrowd, Live, Notes};
use crate::interned::lasting;
use crate::states::BotchartState;
use crate::value::number_of;

/// What a `BotchartChange` tells of.
pub type BotchartHappening = u32;
/// The bot entered the state.
pub const BOTCHART_ENTERED: BotchartHappening = 1;
/// The bot exited the state.
pub const BOTCHART_EXITED: BotchartHappening = 2;
/// The bot took a transition that is written in the state.
pub const BOTCHART_FIRED: BotchartHappening = 3;

/// What happened to a bot. Its texts last until `botchart_shutdown`, and equal ones have one address.
#[repr(C)]
pub struct BotchartChange {
    /// What happened.
    pub what: BotchartHappening,
    /// The bot, which may be gone by now.
    pub bot: BotchartBot,
    /// Its entity.
    pub entity: u64,
    /// The state or tree node.
    pub state: BotchartState,
    /// Its path. The root's is empty.
    pub path: *const c_char,
    /// For a transition that leads somewhere: the path of its first target. Otherwise null.
    pub target: *const c_char,
}

/// Switches the recording of changes on or off.
#[unsafe(no_mangle)]
pub extern "C" fn botchart_observe(crowd: BotchartCrowd, is_on: bool) -> BotchartCode {
    guarded(|| {
        crowd.with(|mut live| {
            live.bots.crowd_mut().observe(is_on);
            live.notes.names.get_or_insert_default();
            Ok(())
        })
    })
}

/// Lists the changes of an observed crowd, in order for each bot. Call it after every tick, and it tells of each once.
///
/// That includes those of spawns, removals, reloads and restores. The list stays the same until the crowd next changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_changes(
    crowd: BotchartCrowd,
    items: *mut BotchartChange,
    capacity: usize,
    result: *mut usize,
) -> BotchartCode {
    let list = |Live { bots, notes, .. }: Live| {
        let crowd = bots.crowd();
        notes.learn(crowd.machine());
        let changes = crowd.changes().iter().filter_map(|it| notes.names.as_ref()?.tell(it));
        // SAFETY: the caller's pointer is null or valid.
        unsafe { fill(items, capacity, changes) }
    };
    // SAFETY: the caller's pointer is null or valid.
    unsafe { returning(result, || crowd.with(list)) }
}

/// What the designer drew in the machines that a crowd has run. A reload exits states that the new machine lacks.
#[derive(Default)]
pub(crate) struct Names {
    newest: Option<Machine>,
    states: HashMap<StateId, (BotchartState, &'static CStr)>,
    /// The source and the first target of each.
    transitions: HashMap<TransitionId, (StateId, Option<StateId>)>,
}

impl Notes {
    /// Call it before the crowd may leave `machine`.
    pub(crate) fn learn(&mut self, machine: &Machine) {
        let is_new = |names: &&mut Names| names.newest.as_ref() != Some(machine);
        let Some(names) = self.names.as_mut().filter(is_new) else { return };
        for state in machine.states().iter().filter(|state| state.role != StateRole::Hidden) {
            names.states.insert(state.id, (BotchartState::new(state.id), lasting(&state.path)));
        }
        let drawn = machine.transitions().iter().filter(|transition| transition.is_drawn);
        names.transitions.extend(drawn.map(|it| (it.id, (it.source, it.targets.first().copied()))));
        names.newest = Some(machine.clone());
    }
}

impl Names {
    /// `None` for what the engine has added to the chart.
    fn tell(&self, change: &Change) -> Option<BotchartChange> {
        let (what, (state, target)) = match change.what {
            Happening::Entered(state) => (BOTCHART_ENTERED, (state, None)),
            Happening::Exited(state) => (BOTCHART_EXITED, (state, None)),
            Happening::Fired(transition) => (BOTCHART_FIRED, *self.transitions.get(&transition)?),
            _ => return None,
        };
        let &(state, path) = self.states.get(&state)?;
        let target = target.and_then(|it| self.states.get(&it)).map_or(null(), |it| it.1.as_ptr());
        Some(BotchartChange {
            what,
            bot: change.bot.into(),
            entity: number_of(change.entity),
            state,
            path: path.as_ptr(),
            target,
        })
    }
}
