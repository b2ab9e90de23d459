//! Plays edited machines beside the recorded ones, and finds where each bot would first have done something else.

use std::collections::{BTreeMap, BTreeSet};

use super::player::{Cast, Played, Player, Run};
use super::{Recording, StandIns, note};
use crate::compile::chart::CellId;
use crate::game::crowd::playback;
use crate::game::record::format::SCENE;
use crate::run::Topic;
use crate::tools::script::Call;
use crate::{
    BotId, Entity, Happening, Machine, Origin, Problem, Role, State, StateRole, Transition,
};

/// What [`Recording::compare`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Comparison {
    /// The first of each bot that has one, by tick and then by entity.
    pub differences: Vec<Difference>,
    /// Warnings: of damage, and of inputs that the recording lacks.
    pub problems: Vec<Problem>,
}

/// Where the replay of one bot stops being valid, since the game would have gone on otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The recording's tick. For a spawn, the last one before it.
    pub tick: u64,
    /// The bot.
    pub entity: Entity,
    /// Where it then was, and what it did: in the recording, and with the edit.
    pub old: String,
    /// Likewise.
    pub new: String,
    /// What makes the difference, such as ``"`patrol` -> `chase` now fires"``. Bots that differ in the same way have the same words.
    pub cause: String,
    /// Where the transition that makes it is written, if one does.
    pub origin: Option<Origin>,
    /// The question that the edited bot asked and the recording cannot answer, if that is what ended its replay.
    pub unanswered: Option<String>,
}

/// How two versions of a machine correspond.
struct Versions {
    machines: [Machine; 2],
    /// By side and state: the index of the same state on the other side.
    twins: [Vec<Option<usize>>; 2],
    /// The variables that others can see, each with its cells on both sides.
    outputs: Vec<(usize, [CellId; 2])>,
}

/// What one side's bots did in one run, by slot.
type Deeds = BTreeMap<usize, (Vec<Happening>, Vec<String>)>;

pub(super) fn compare(recording: &Recording, stand_ins: &StandIns) -> Comparison {
    let (mut comparison, mut found) =
        (Comparison::default(), BTreeMap::<Entity, Difference>::new());
    for input in stand_ins.new_inputs() {
        let message = format!("the recording has no input `{input}`, so that keeps its default");
        note(&mut comparison.problems, Problem::warning("new-input", message));
    }
    let edit = |machine: &Machine| stand_ins.of(machine);
    for (&number, track) in recording.tracks.iter().filter(|it| *it.0 != SCENE) {
        let (mut player, mut versions) = (Player::new(number, track.first()), None::<Versions>);
        player.is_listening = !stand_ins.is_empty();
        let mut own = BTreeMap::new();
        loop {
            let played =
                match player.next(recording, u64::MAX, player.is_listening.then_some(&edit)) {
                    Ok(None) => break,
                    Ok(Some(played)) => played,
                    Err(problem) => {
                        note(&mut comparison.problems, problem);
                        continue;
                    }
                };
            let (tick, only) = match played {
                Played::Tick(_) => (player.cursor.tick, None),
                Played::Spawned { bot, .. } | Played::Inserted(bot) => {
                    (player.cursor.tick.saturating_sub(1), Some(bot))
                }
                Played::Keyframe(_) => (player.cursor.tick.saturating_sub(1), None),
                Played::Strayed(entity) => {
                    let (tick, cause) = (
                        player.cursor.tick.saturating_sub(1),
                        strayed(recording, entity, player.cursor.tick).message,
                    );
                    let (old, new) = ("as recorded".to_owned(), "otherwise".to_owned());
                    own.entry(entity).or_insert(Difference {
                        tick,
                        entity,
                        old,
                        new,
                        cause,
                        origin: None,
                        unanswered: None,
                    });
                    continue;
                }
                _ => continue,
            };
            let Some(Cast { recorded, edited: Some(edited), .. }) = &player.cast else {
                continue;
            };
            let machines = [recorded, edited].map(|run| run.crowd.machine().clone());
            let kept = versions.take().filter(|it| it.machines == machines);
            let versions = versions.insert(kept.unwrap_or_else(|| Versions::new(machines)));
            versions.look(
                [recorded, edited],
                only,
                matches!(played, Played::Keyframe(_)),
                tick,
                &mut own,
            );
        }
        for (entity, difference) in own {
            if found.get(&entity).is_none_or(|earlier| difference.tick < earlier.tick) {
                found.insert(entity, difference);
            }
        }
    }
    comparison.differences.extend(found.into_values());
    comparison.differences.sort_by_key(|difference| difference.tick);
    comparison
}

pub(super) fn strayed(recording: &Recording, entity: Entity, tick: u64) -> Problem {
    recording.damage(&format!("the bot {entity} is not as the replay has it before tick {tick}"))
}

impl Versions {
    fn new(machines: [Machine; 2]) -> Versions {
        let twins = [0, 1].map(|side| {
            let (own, other) = (&machines[side], &machines[1 - side]);
            let mut by_name = BTreeMap::new();
            for state in other.states().iter().filter(|it| it.role == StateRole::Drawn) {
                by_name.entry(&state.name).and_modify(|only| *only = None).or_insert(Some(state));
            }
            let twin =
                |state: &State| other.find(state.id).or_else(|| *by_name.get(&state.name)?);
            let drawn = |state: &State| twin(state).filter(|_| state.role == StateRole::Drawn);
            own.states().iter().map(|state| drawn(state).map(|it| it.id.index())).collect()
        });
        let seen = machines[0].variables().iter().enumerate();
        let seen = seen.filter(|(_, it)| {
            it.role == Role::Output || it.shared.is_some() || it.published && it.role != Role::Input
        });
        let outputs = seen.filter_map(|(index, old)| {
            let new = machines[1]
                .named_variable(old.key)
                .ok()
                .filter(|it| it.place.shape == old.place.shape)?;
            Some((index, [old.place.cell, new.place.cell]))
        });
        Versions { twins, outputs: outputs.collect(), machines }
    }

    /// Adds the bots that differ after a run. After a keyframe only where they stand counts.
    fn look(
        &self,
        runs: [&Run; 2],
        only: Option<BotId>,
        is_keyframe: bool,
        tick: u64,
        found: &mut BTreeMap<Entity, Difference>,
    ) {
        let deeds = runs.map(deeds).map(|deeds| if is_keyframe { Deeds::new() } else { deeds });
        let unanswered = if is_keyframe { BTreeMap::new() } else { unanswered(runs) };
        let bots: Vec<BotId> = only.map_or_else(|| runs[0].crowd.bots().collect(), |bot| vec![bot]);
        let nothing = Default::default();
        for bot in bots {
            let own = [0, 1].map(|side| deeds[side].get(&bot.index()).unwrap_or(&nothing));
            let has_moved = is_keyframe || !own[0].0.is_empty() || !own[1].0.is_empty();
            let (outputs, question) =
                (self.unlike_outputs(runs, bot), unanswered.get(&bot.index()));
            let is_unlike = own[0].1 != own[1].1
                || has_moved && self.moves_otherwise(runs, bot, own.map(|it| &it.0[..]));
            let Ok(entity) = runs[0].crowd.entity(bot) else { continue };
            if found.contains_key(&entity) || !is_unlike && outputs.is_empty() && question.is_none()
            {
                continue;
            }
            let [old, mut new] = [0, 1].map(|side| {
                let leaves = runs[side].crowd.leaves(bot).into_iter().flatten().map(State::label);
                let values =
                    outputs.iter().map(|(name, values)| format!("`{name}` is {}", values[side]));
                let parts = [leaves.collect::<Vec<_>>().join(", ")]
                    .into_iter()
                    .chain(own[side].1.iter().cloned());
                parts.chain(values).collect::<Vec<_>>().join("; ")
            });
            let (cause, origin) =
                match (question, self.culprit(own.map(|it| &it.0[..])), outputs.first()) {
                    (Some((call, Topic::Holders)), ..) => {
                        new = format!("asks whether the token `{}` is free", call.name);
                        let cause = "the recording cannot say who would have held the token";
                        (format!("{cause} `{}`", call.name), None)
                    }
                    (Some((call, _)), ..) => {
                        new = format!("asks {call}, which the recording cannot answer");
                        (format!("the recording cannot answer `{}`", call.name), None)
                    }
                    (_, Some((cause, origin)), _) => (cause, Some(origin)),
                    (_, _, Some((name, _))) if !is_unlike => {
                        (format!("`{name}` has another value"), None)
                    }
                    _ if own[0].1 != own[1].1 => ("the bot makes other calls".to_owned(), None),
                    _ => ("the bot is in other states".to_owned(), None),
                };
            let unanswered = question.map(|it| it.0.to_string());
            found.insert(entity, Difference { tick, entity, old, new, cause, origin, unanswered });
        }
    }

    fn unlike_outputs(&self, runs: [&Run; 2], bot: BotId) -> Vec<(&str, [String; 2])> {
        let unlike = self.outputs.iter().filter_map(|&(index, cells)| {
            let (raws, variable) = (
                [0, 1].map(|it| playback::cell(&runs[it].crowd, cells[it], bot.index())),
                &self.machines[0].variables()[index],
            );
            let values = (raws[0] != raws[1])
                .then(|| raws.map(|raw| raw.value(variable.place.shape).to_string()))?;
            (values[0] != values[1]).then_some((variable.name.as_str(), values))
        });
        unlike.collect()
    }

    /// A state that only the edited machine has does not count, since what it does will show.
    fn moves_otherwise(&self, runs: [&Run; 2], bot: BotId, happenings: [&[Happening]; 2]) -> bool {
        let [old, new] = [0, 1].map(|side| {
            let shared = |state: usize| {
                if side == 0 { self.twins[0][state].map(|_| state) } else { self.twins[1][state] }
            };
            let active = runs[side]
                .crowd
                .active(bot)
                .into_iter()
                .flatten()
                .filter_map(|it| shared(it.id.index()));
            let entered = happenings[side].iter().filter_map(|happening| match happening {
                Happening::Entered(state) => shared(self.machines[side].find(*state)?.id.index()),
                _ => None,
            });
            (active.collect::<BTreeSet<_>>(), entered.collect::<BTreeSet<_>>())
        });
        let is_gone = |leaf: &State| self.twins[0][leaf.id.index()].is_none();
        old != new || runs[0].crowd.leaves(bot).into_iter().flatten().any(is_gone)
    }

    /// The first drawn transition that only one side fired.
    fn culprit(&self, happenings: [&[Happening]; 2]) -> Option<(String, Origin)> {
        let [old, new] = [0, 1].map(|side| {
            let machine = &self.machines[side];
            let fired = happenings[side].iter().filter_map(|happening| match happening {
                Happening::Fired(id) => machine.find_transition(*id).filter(|it| it.is_drawn),
                _ => None,
            });
            fired.map(|transition| (label(machine, transition), transition)).collect::<Vec<_>>()
        });
        let only = |own: &[(String, &Transition)], other: &[(String, &Transition)], words: &str| {
            let (label, transition) =
                own.iter().find(|it| other.iter().all(|other| other.0 != it.0))?;
            Some((format!("{label} {words}"), transition.origin.clone()))
        };
        only(&new, &old, "now fires").or_else(|| only(&old, &new, "no longer fires"))
    }
}

fn label(machine: &Machine, transition: &Transition) -> String {
    let name = |state| format!("`{}`", machine.find(state).map_or("?", State::label));
    match transition.targets.iter().map(|&target| name(target)).collect::<Vec<_>>().join(", ") {
        targets if targets.is_empty() => format!("the reaction in {}", name(transition.source)),
        targets => format!("{} -> {targets}", name(transition.source)),
    }
}

fn deeds(run: &Run) -> Deeds {
    let mut deeds = Deeds::new();
    for change in run.crowd.changes() {
        deeds.entry(change.bot.index()).or_default().0.push(change.what);
    }
    for (slot, deed, call) in &run.past.deeds {
        deeds.entry(*slot).or_default().1.push(format!("{deed} {call}"));
    }
    deeds
}

/// By slot: the first question of the edited bot that has no answer. One that the recorded bot lacked too makes no difference.
fn unanswered([old, new]: [&Run; 2]) -> BTreeMap<usize, (Call, Topic)> {
    let (old, new, mut found) = (old.past.asked.borrow(), new.past.asked.borrow(), BTreeMap::new());
    let harmless: BTreeSet<_> = old.iter().filter(|it| !it.2).map(|it| (it.0, it.1.key)).collect();
    for (slot, asked, _) in new.iter().filter(|it| !it.2 && !harmless.contains(&(it.0, it.1.key))) {
        let has_args = asked.topic != Topic::Holders || asked.args != [false.into()];
        let args = if has_args { asked.args.clone() } else { Vec::new() };
        found.entry(*slot).or_insert((Call { name: asked.name.clone(), args }, asked.topic));
    }
    found
}
