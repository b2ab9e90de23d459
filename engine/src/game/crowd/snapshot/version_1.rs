//! Snapshots of format 1, and their migration. They named the hidden states and cells of that release.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    StoredAddress, StoredBot, StoredCrowd, StoredEvent, Whole, stored_cells, stored_states,
};
use crate::Entity;
use crate::base::clock;
use crate::compile::chart::{Cell, Chart, Fact, Node, Owner, Place, Raw, State, StateIndex};
use crate::document::model::NodeKind;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Crowd {
    /// Each name with its text, starting with the main one.
    pub files: Vec<(String, String)>,
    /// Each state's parent and name.
    states: Vec<(Option<u32>, String)>,
    /// Each cell's state, name and number of words.
    cells: Vec<(u32, String, u8)>,
    texts: Vec<String>,
    seed: u64,
    ticks: u64,
    now: i64,
    slots: u32,
    generations: Vec<u16>,
    free: Vec<u32>,
    pub bots: Vec<Bot>,
    /// Each with whether other crowds have yet to see it.
    messages: Vec<(Address, Letter, bool)>,
    strangers: Vec<(Entity, Vec<[u32; 3]>)>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Bot {
    entity: Entity,
    active: Vec<(u32, i64)>,
    words: Vec<u32>,
    published: Vec<[u32; 3]>,
    is_new: bool,
    waiting: Vec<Letter>,
    delayed: Vec<Delayed>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Letter {
    event: String,
    sender: Entity,
    words: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Delayed {
    due: i64,
    id: String,
    to: Option<Address>,
    letter: Letter,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Address {
    Bot(Entity),
    Group(String),
}

/// Where the snapshot has what today's chart of its machine needs.
struct Index<'a> {
    chart: &'a Chart,
    /// By state: its index in the snapshot, and its cells there in order, each with its name and first word.
    states: Vec<(u32, Vec<(&'a str, usize)>)>,
    /// By cell: its first word.
    offsets: Vec<Option<usize>>,
}

/// One bot on its way.
struct Migrant<'a> {
    index: &'a Index<'a>,
    words: &'a [u32],
    /// With the times of their entries.
    active: BTreeMap<StateIndex, i64>,
    /// By cell.
    values: Vec<Raw>,
}

impl Crowd {
    /// `chart` is that of its files.
    pub(super) fn migrate(&self, chart: &Chart) -> Option<StoredCrowd> {
        let index = Index::new(self, chart)?;
        let messages = || self.messages.iter().map(|it| (event(&it.1, Some(&it.0)), it.2));
        Some(StoredCrowd {
            texts: self.texts.clone(),
            seed: Whole(self.seed),
            ticks: Whole(self.ticks),
            now: Whole(self.now as u64),
            slots: Whole::of(self.slots),
            generations: self.generations.iter().copied().map(Whole::of).collect(),
            free: self.free.iter().copied().map(Whole::of).collect(),
            bots: self
                .bots
                .iter()
                .map(|bot| self.migrate_bot(bot, &index))
                .collect::<Option<_>>()?,
            inbox: messages().map(|it| it.0).collect(),
            outbox: messages().filter(|it| it.1).map(|it| (Whole(self.ticks), it.0)).collect(),
            strangers: self
                .strangers
                .iter()
                .map(|(entity, stored)| (Whole(entity.0), row(stored)))
                .collect(),
            ..StoredCrowd::describing(chart)
        })
    }

    fn migrate_bot(&self, bot: &Bot, index: &Index) -> Option<StoredBot> {
        let (chart, entries) = (index.chart, BTreeMap::from_iter(bot.active.iter().copied()));
        let value = |cell: &Cell| match index.offsets[cell.place.cell.index()] {
            Some(offset) => Some(Raw::from_words(
                cell.place.shape,
                bot.words.get(offset..offset + cell.place.shape.words())?,
            )),
            None => Some(cell.initial),
        };
        let entered =
            |state: &State| Some((state.id, *entries.get(&index.states[state.id.index()].0)?));
        let active = chart.states.iter().filter_map(entered).collect();
        let values = chart.cells.iter().map(value).collect::<Option<_>>()?;
        let mut migrant = Migrant { index, words: &bot.words, active, values };
        migrant.mend_sustained_guards(self.now);
        chart.states.iter().for_each(|state| migrant.mend_tree(state));

        let Migrant { active, values, .. } = migrant;
        let states = (0..).zip(stored_states(chart));
        let words = |cell: &Cell| {
            values[cell.place.cell.index()].0.into_iter().take(cell.place.shape.words())
        };
        let delayed =
            |it: &Delayed| (Whole(it.due as u64), it.id.clone(), event(&it.letter, it.to.as_ref()));
        Some(StoredBot {
            clock: None,
            entity: Whole(bot.entity.0),
            active: states
                .filter_map(|(index, it)| Some((Whole(index), Whole(*active.get(&it.id)? as u64))))
                .collect(),
            words: stored_cells(chart).flat_map(words).map(Whole::of).collect(),
            published: row(&bot.published),
            is_new: bot.is_new,
            waiting: bot.waiting.iter().map(|letter| event(letter, None)).collect(),
            delayed: bot.delayed.iter().map(delayed).collect(),
        })
    }
}

impl<'a> Index<'a> {
    fn new(crowd: &'a Crowd, chart: &'a Chart) -> Option<Index<'a>> {
        let (mut children, mut cells) =
            (vec![Vec::new(); crowd.states.len()], vec![Vec::new(); crowd.states.len()]);
        for (index, parent) in
            (0..).zip(&crowd.states).filter_map(|(index, it)| Some((index, it.0?)))
        {
            children.get_mut(parent as usize)?.push(index);
        }
        let mut offset = 0;
        for (owner, name, words) in &crowd.cells {
            cells.get_mut(*owner as usize)?.push((name.as_str(), offset));
            offset += usize::from(*words);
        }
        let mut states = vec![(0, Vec::new()); chart.states.len()];
        for state in &chart.states {
            let old = states[state.id.index()].0 as usize;
            states[state.id.index()].1 = std::mem::take(cells.get_mut(old)?);
            // A node had a last child to rest in, and a parallel one held its children in its first.
            let olds: &[u32] = match (state.node.as_ref().map(|node| node.kind), &children[old][..])
            {
                (None | Some(NodeKind::Subtree), all) | (_, all @ []) => all,
                (Some(NodeKind::Parallel), [running, ..]) => &children[*running as usize],
                (_, [rest @ .., _]) => rest,
            };
            (olds.len() == state.children.len()).then_some(())?;
            state.children.iter().zip(olds).for_each(|(child, &old)| states[child.index()].0 = old);
        }
        let mut index = Index { chart, states, offsets: vec![None; chart.cells.len()] };
        index.find_cells();
        Some(index)
    }

    fn find_cells(&mut self) {
        let chart = self.chart;
        // The cells of one kind stood in the order of their transitions, and those of the state after them.
        let order = |cell: &&Cell| match cell.owner {
            Owner::Transition(id) => (
                chart.transition(id).position,
                cell.fact != Fact::Kept("after"),
                cell.fact == Fact::Kept("for"),
            ),
            Owner::State(_) => (usize::MAX, false, false),
        };
        let mut cells: Vec<_> = chart.cells.iter().collect();
        cells.sort_by_key(order);
        let mut counts = BTreeMap::new();
        for cell in cells {
            let state = cell.owner.state(chart);
            let mut next = |prefix: &'static str| {
                let count = counts.entry((state, prefix)).or_insert(0);
                self.starting(state, prefix).nth(std::mem::replace(count, *count + 1))
            };
            let found = match (&cell.fact, cell.owner) {
                (Fact::Kept("cooldown"), _) => continue,
                (Fact::Kept(_), _) => next("#kept "),
                (Fact::Spent, _) => next("#spent "),
                (Fact::TrueSince, _) => next("#last false "),
                (Fact::StillTrue, _) => next("#still "),
                (Fact::CooldownStart, Owner::Transition(_)) => next("#last fired "),
                (Fact::CooldownStart, _) => next("#last exit").or_else(|| next("#last success")),
                (Fact::Running, _) => next("#running "),
                (Fact::Serial, _) => next("#serial "),
                (Fact::Argument(index), _) => {
                    self.starting(state, &format!("#argument {index} ")).next()
                }
                (fact, _) => old_name(chart, state, fact).and_then(|name| self.named(state, &name)),
            };
            self.offsets[cell.place.cell.index()] = found.map(|it| it.1);
            if let (Fact::CooldownStart, Some((name, _))) = (&cell.fact, found)
                && let Some(length) = chart.fact(cell.owner, Fact::Kept("cooldown"))
            {
                self.offsets[length.cell.index()] =
                    self.named(state, &format!("#length of {name}")).map(|it| it.1);
            }
        }
    }

    fn named(&self, state: StateIndex, name: &str) -> Option<(&'a str, usize)> {
        self.starting(state, name).find(|cell| cell.0 == name)
    }

    fn starting(&self, state: StateIndex, prefix: &str) -> impl Iterator<Item = (&'a str, usize)> {
        self.states[state.index()].1.iter().copied().filter(move |cell| cell.0.starts_with(prefix))
    }
}

fn old_name(chart: &Chart, owner: StateIndex, fact: &Fact) -> Option<String> {
    let variable = |depth: usize, name: &String| {
        if depth == 0 { name.clone() } else { format!("{depth}:{name}") }
    };
    Some(match fact {
        Fact::Variable(depth, name) => variable(*depth, name),
        Fact::Overridden(depth, name) => format!("#own {}", variable(*depth, name)),
        Fact::MeterSeed(_, name) => format!("#salt of {name}"),
        Fact::LastThink(interval) => format!("#last think of {interval}"),
        Fact::NextThink(interval) => format!("#next think of {interval}"),
        Fact::Remembered(history) => {
            let State { parent, name, .. } = chart.state(*history);
            format!(
                "#history {} {name}",
                chart.lineage(owner).position(|above| Some(above) == *parent)?
            )
        }
        Fact::RandomStream => "#random".into(),
        Fact::TasksStarted => "#tasks started".into(),
        Fact::TaskEnded => "#task ended".into(),
        Fact::SwitchedOn => "#switched on".into(),
        Fact::Restarting => "#restarting".into(),
        Fact::Round => "#round".into(),
        _ => return None,
    })
}

impl Migrant<'_> {
    /// Format 1 kept when the guard of a `for` was last seen to be false.
    fn mend_sustained_guards(&mut self, now: i64) {
        let chart = self.index.chart;
        for cell in chart.cells.iter().filter(|cell| cell.fact == Fact::TrueSince) {
            let think = chart.state(cell.live_in).think.map(|think| chart.thinks[think].last);
            let last_look =
                think.map_or(now, |last| self.values[last.cell.index()].as_wide() as i64);
            if self.values[cell.place.cell.index()].as_wide() as i64 >= last_look {
                self.values[cell.place.cell.index()] = Raw::wide(clock::LONG_AGO as u64);
            }
        }
    }

    /// In format 1 a node that had ended stayed active until its parent went on, and kept its result until it was entered again.
    fn mend_tree(&mut self, owner: &State) {
        let chart = self.index.chart;
        if owner.node.is_none()
            && let Some(result) = self.result(owner.id)
        {
            self.set(chart.fact(owner.id, if result { Fact::Succeeded } else { Fact::Failed }));
        }
        let Some(tree) = &owner.tree else { return };
        for (state, node) in chart.nodes(owner.id) {
            let (Some(&entered), Some(parent)) = (self.active.get(&state.id), state.parent) else {
                continue;
            };
            let around = chart.state(parent).node.as_deref();
            let earlier =
                chart.state(parent).children.iter().take_while(|&&child| child != state.id);
            for &child in earlier.filter(|_| around.is_some_and(Node::is_list)) {
                self.set(chart.fact(child, Fact::Passed));
                self.keep_results(child);
            }
            if let Some(start) = chart.fact(parent, Fact::RoundStart) {
                self.values[start.cell.index()] = Raw::wide(entered as u64);
            }
            let Some(result) = self.result(state.id) else { continue };
            self.active.retain(|&inner, _| !chart.holds(state.id, inner));
            self.keep_results(state.id);
            if matches!(
                self.unwrapped(state.id).node.as_ref().map(|it| it.kind),
                Some(NodeKind::Task | NodeKind::Wait)
            ) {
                // Its parent may not have seen the result yet.
                self.set(Some(tree.moving));
            } else if around.is_some_and(|around| around.goes_on == result) {
                self.set(node.passed.or(chart.fact(parent, Fact::BetweenRounds)));
            }
        }
    }

    /// Lets the results stand that the node and those inside it ended with.
    fn keep_results(&mut self, id: StateIndex) {
        let (state, result) = (self.index.chart.state(id), self.result(id));
        let Some(node) = &state.node else { return };
        let inner = state.children.first().and_then(|&child| self.result(child));
        match (result, node.kind) {
            (Some(false), NodeKind::Timeout) if inner == result => {}
            (Some(false), NodeKind::Cooldown) if inner != result => return,
            (Some(result), _) => self.set(if result { node.succeeded } else { node.failed }),
            (None, _) => {}
        }
        for &child in &state.children {
            self.keep_results(child);
            let went_on = self.result(child).unwrap_or(false) == node.goes_on;
            if node.is_list() && !went_on {
                break;
            }
        }
    }

    /// The node that held the result of a tree's state or of a subtree.
    fn unwrapped(&self, id: StateIndex) -> &State {
        let mut state = self.index.chart.state(id);
        while state.tree.is_some()
            || state.node.as_ref().is_some_and(|node| node.kind == NodeKind::Subtree)
        {
            state = self.index.chart.state(state.children[0]);
        }
        state
    }

    fn result(&self, id: StateIndex) -> Option<bool> {
        let is_set = |prefix: &str| {
            let mut cells = self.index.starting(self.unwrapped(id).id, prefix);
            cells.next().is_some_and(|cell| self.words.get(cell.1) == Some(&1))
        };
        [(true, "#succeeded "), (false, "#failed ")]
            .into_iter()
            .find(|it| is_set(it.1))
            .map(|it| it.0)
    }

    fn set(&mut self, flag: Option<Place>) {
        flag.inspect(|flag| self.values[flag.cell.index()] = Raw::word(1));
    }
}

fn event(letter: &Letter, to: Option<&Address>) -> StoredEvent {
    let to = match to {
        None => StoredAddress::Itself,
        Some(Address::Bot(entity)) => StoredAddress::Bot(Whole(entity.0)),
        Some(Address::Group(group)) => StoredAddress::Group(group.clone()),
    };
    let words = letter.words.iter().copied().map(Whole::of).collect();
    StoredEvent { name: letter.event.clone(), sender: Whole(letter.sender.0), to, words }
}

fn row(stored: &[[u32; 3]]) -> Vec<[Whole; 3]> {
    stored.iter().map(|raw| raw.map(Whole::of)).collect()
}
