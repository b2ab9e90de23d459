//! Turns a snapshot back into a crowd.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use super::{
    Content, SHAPES, Snapshot, StoredAddress, StoredBot, StoredCommons, StoredCrowd, StoredEvent,
    StoredShared, Whole, files, stored_cells, stored_states,
};
use crate::base::{clock, limits};
use crate::compile::chart::{Cell, Chart, Raw, State, StateIndex};
use crate::compile::check::Purpose;
use crate::game::calls::Bound;
use crate::game::calls::Roster;
use crate::game::crowd::commons::{Entry, Round, Write};
use crate::game::crowd::post::Message;
use crate::game::crowd::{Bots, Crowd, Referee, reload, spawn};
#[cfg(feature = "debug")]
use crate::game::crowd::{tape, watch};
use crate::program::{Layout, Letter, Program, RUNNING, UNSETTLED, plane_of};
use crate::run::Brand;
use crate::run::{Address, BLOCK, Block, Delayed, Published};
use crate::{Entity, Error, Happening, Machine, Role, StateKind, StateRole, Text};

pub(in crate::game::crowd) fn restore<G>(
    crowd: &mut Crowd<G>,
    game: &mut G,
    snapshot: &Snapshot,
) -> Result<(), Error> {
    if snapshot.is_taken_out() {
        return Err(bad("it is one saved bot and not a crowd: insert it instead"));
    }
    let bots = restored(&crowd.bots, snapshot, snapshot.suits_any_machine)?;
    take_over(crowd, game, Opened(bots));
    Ok(())
}

/// The part of a restore that can fail. The machine may have had any name.
pub(crate) fn open<G>(crowd: &Crowd<G>, snapshot: &Snapshot) -> Result<Opened, Error> {
    restored(&crowd.bots, snapshot, true).map(Opened)
}

/// What to take over in order to have no bots.
pub(crate) fn emptied<G>(crowd: &Crowd<G>, seed: u64) -> Opened {
    Opened(successor(&crowd.bots, &crowd.bots.machine, seed))
}

/// The part of a restore that cannot fail.
pub(crate) fn take_over<G>(crowd: &mut Crowd<G>, game: &mut G, Opened(mut bots): Opened) {
    if bots.machine != crowd.bots.machine {
        let old = Bound::of_snapshot(&bots.machine, &crowd.bound.bindings);
        reload::reload(&mut bots, game, &crowd.bots.machine, &old, &crowd.bound);
    }
    replace_by(&mut crowd.bots, bots);
}

/// The bots of a snapshot that was found sound.
pub(crate) struct Opened(Bots);

impl Opened {
    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.0.roster.occupied().map(|slot| self.0.roster.entity(slot))
    }
}

fn bad(cause: impl Into<String>) -> Error {
    Error::BadSnapshot(cause.into())
}

/// The bots of `snapshot` under the machine that it was made with.
pub(in crate::game::crowd) fn restored(
    bots: &Bots,
    snapshot: &Snapshot,
    suits_any_machine: bool,
) -> Result<Bots, Error> {
    if snapshot.checksum != snapshot.content.checksum() {
        return Err(bad("it is damaged, for its checksum does not match"));
    }
    let machine = match &snapshot.content {
        Content::Current(crowd)
            if crowd.states.is_empty()
                || crowd.files.is_empty()
                || crowd.files == bots.machine.bare_files() =>
        {
            bots.machine.clone()
        }
        Content::Current(crowd) => load((0..).map(files::name).zip(crowd.files.clone()).collect())?,
        Content::Version1(crowd) => load(crowd.files.clone())?,
    };
    if machine.name() != bots.machine.name() && !suits_any_machine {
        return Err(bad(format!(
            "it is of the machine `{}`, and this is `{}`",
            machine.name(),
            bots.machine.name()
        )));
    }
    let misfit = || bad("its bots do not fit its machine");
    let crowd = match &snapshot.content {
        Content::Current(crowd) if crowd.states.is_empty() => Cow::Owned(crowd.expanded(&machine)?),
        Content::Current(crowd) => Cow::Borrowed(crowd),
        Content::Version1(crowd) => Cow::Owned(crowd.migrate(machine.chart()).ok_or_else(misfit)?),
    };
    crowd.spellings().try_for_each(|text| Text::new(text).kept().map(drop))?;
    let mut new = successor(bots, &machine, crowd.seed.0);
    fill(&mut new, &crowd).ok_or_else(misfit)?;
    Ok(new)
}

/// An empty crowd that is to replace this one.
fn successor(bots: &Bots, machine: &Machine, seed: u64) -> Bots {
    let mut new = Bots::new(machine, seed);
    new.moment.executor = bots.moment.executor;
    new.moment.restores = bots.moment.restores + u64::from(bots.ticks > 0);
    new
}

/// Takes over the bots of another crowd, and goes on telling the game of them.
pub(in crate::game::crowd) fn replace_by(bots: &mut Bots, other: Bots) {
    bots.report.begin();
    spawn::report_all(bots, bots.roster.occupied().collect::<Vec<_>>(), Happening::Exited);
    let old = std::mem::replace(bots, other);
    let news = std::mem::replace(&mut bots.report, old.report);
    bots.report.faults.extend(news.faults.peek().iter().cloned());
    bots.referee = old.referee.map(|_| Referee::new(bots.machine.chart()));
    bots.report.tick = bots.ticks;
    (bots.report.losses, bots.moment.is_observed) = (news.losses, old.moment.is_observed);
    spawn::report_all(bots, bots.roster.occupied().collect::<Vec<_>>(), Happening::Entered);
    #[cfg(feature = "debug")]
    {
        bots.deck = old.deck;
        tape::follow_deck(bots);
        tape::with(bots, |tape, _| tape.cut());
        watch::watch(bots, old.watched);
    }
}

fn fill_commons(bots: &mut Bots, stored: &StoredCommons) -> Option<()> {
    let raw = |words: &[Whole; 3]| Some(Raw(numbers(words)?.try_into().ok()?));
    let entry = |(key, version, shape, words): &StoredShared| {
        let shape = *SHAPES.get(shape.get::<usize>()?)?;
        Some(Entry { key: key.0, version: version.0, shape, raw: raw(words)? })
    };
    bots.pool.values = stored.values.iter().map(entry).collect::<Option<_>>()?;
    for (round, entity, value, start) in &stored.writes {
        let round =
            *[Round::BeforeTick, Round::Tick, Round::AfterTick].get(round.get::<usize>()?)?;
        let start = start.as_ref().map_or(Some(None), |words| raw(words).map(Some))?;
        bots.pool.writes.push(Write {
            round,
            entity: Entity(entity.0),
            value: entry(value)?,
            start,
        });
    }
    bots.pool.round = if stored.is_open { Round::AfterTick } else { Round::BeforeTick };
    bots.pool.preview();
    bots.peers.holders = stored.holders.iter().map(|it| (it.0.0, Entity(it.1.0))).collect();
    require(bots.peers.holders.is_sorted() && bots.pool.values.is_sorted_by(|a, b| a.key < b.key))
}

fn fill(bots: &mut Bots, crowd: &StoredCrowd) -> Option<()> {
    let machine = bots.machine.clone();
    let reader = Reader::new(machine.program(), crowd)?;
    let (now, slots) = (crowd.now.get().filter(|&now| now <= clock::END)?, crowd.slots.get()?);
    require(
        slots <= crowd.generations.len() + crowd.bots.len() && crowd.ticks.get::<i64>().is_some(),
    )?;
    (bots.ticks, bots.moment.time.now) = (crowd.ticks.0, now);
    bots.roster = Roster::stored(
        Brand::new(crowd.brand.0),
        slots,
        numbers(&crowd.generations)?,
        numbers(&crowd.free)?,
    )?;
    require(bots.roster.len == crowd.bots.len())?;
    bots.moment.share = limits::share_of_events(bots.roster.len);
    spawn::make_room(bots, bots.roster.slots);
    bots.peers.forget_foreign(machine.program());
    for (slot, bot) in bots.roster.occupied().collect::<Vec<_>>().into_iter().zip(&crowd.bots) {
        let (block, lane) = (&mut bots.blocks[slot / BLOCK], slot % BLOCK);
        bots.roster.name(slot, Entity(bot.entity.0));
        let own = |(now, scale): (Whole, Whole)| Some((now.get()?, f32::from_bits(scale.get()?)));
        let (now, scale) = bot.clock.map_or(Some((now, 1.0)), own)?;
        require(now <= clock::END && scale >= 0.0)?;
        block.set_clock(lane, now, scale, &bots.moment);
        reader.fill_states(bot, block, lane, now)?;
        reader.fill_values(bot, block, lane)?;
        if bot.is_new {
            bots.peers.note_spawn(slot, bots.ticks);
        }
        bots.peers.publish_one(machine.program(), block, lane);
        bots.peers.own_row_mut(slot).copy_from_slice(&reader.row(&bot.published)?);
    }
    for stored in &crowd.inbox {
        bots.post.receive(reader.message(stored)?);
    }
    for (tick, stored) in &crowd.outbox {
        bots.post.outbox.push_back((tick.0.min(bots.ticks), reader.message(stored)?));
    }
    bots.post.is_exchanging = crowd.is_exchanging;
    fill_commons(bots, &crowd.commons)?;
    crowd.strangers.iter().try_for_each(|(entity, stored)| {
        reader.row(stored).map(|row| bots.peers.add_foreign(Entity(entity.0), row.into_iter()))
    })
}

impl StoredCrowd {
    /// A compact one with the files and the names of `machine`.
    fn expanded(&self, machine: &Machine) -> Result<StoredCrowd, Error> {
        let own = StoredCrowd {
            files: machine.bare_files().to_vec(),
            ..StoredCrowd::describing(machine.chart())
        };
        if self.files != [own.digest()] {
            return Err(bad(format!(
                "it is compact, and was not made by this very version of `{}`",
                machine.name()
            )));
        }
        let StoredCrowd { files, states, facts, peers, .. } = own;
        Ok(StoredCrowd { files, states, facts, peers, ..self.clone() })
    }

    fn spellings(&self) -> impl Iterator<Item = &String> {
        let delayed = || self.bots.iter().flat_map(|bot| &bot.delayed);
        let events = self.bots.iter().flat_map(|bot| &bot.waiting).chain(delayed().map(|it| &it.2));
        let events = events.chain(&self.inbox).chain(self.outbox.iter().map(|it| &it.1));
        let of_events = events.flat_map(|event| match &event.to {
            StoredAddress::Group(group) => [&event.name, group],
            _ => [&event.name; 2],
        });
        self.texts.iter().chain(delayed().map(|it| &it.1)).chain(of_events)
    }
}

/// `files` has each name with its text, starting with the main one.
fn load(files: Vec<(String, String)>) -> Result<Machine, Error> {
    let main = files.first().ok_or_else(|| bad("it has no machine"))?.0.clone();
    Machine::build(&main, &BTreeMap::from_iter(files), Purpose::Restore)
        .map(|built| built.0)
        .map_err(|problems| bad(format!("its machine does not load:\n{problems}")))
}

/// Knows what the names in a snapshot stand for in its machine.
struct Reader<'a> {
    program: &'a Program,
    states: Vec<&'a State>,
    cells: Vec<&'a Cell>,
    /// For each of the chart's peers, its place in a stored row.
    peers: Vec<usize>,
}

impl<'a> Reader<'a> {
    fn new(program: &'a Program, crowd: &StoredCrowd) -> Option<Reader<'a>> {
        let (chart, own) = (&program.chart, StoredCrowd::describing(&program.chart));
        let states: HashMap<_, _> = own.states.iter().zip(stored_states(chart)).collect();
        let cells: HashMap<_, _> =
            own.facts.iter().map(|it| (&it.0, it.1.0)).zip(stored_cells(chart)).collect();
        Some(Reader {
            program,
            states: crowd
                .states
                .iter()
                .map(|name| states.get(name).copied())
                .collect::<Option<_>>()?,
            cells: crowd
                .facts
                .iter()
                .map(|it| cells.get(&(&it.0, it.1.0)).copied())
                .collect::<Option<_>>()?,
            peers: own
                .peers
                .iter()
                .map(|name| crowd.peers.iter().position(|it| it == name))
                .collect::<Option<_>>()?,
        })
    }

    fn fill_states(&self, bot: &StoredBot, block: &mut Block, lane: usize, now: i64) -> Option<()> {
        let Program { chart, layout, .. } = self.program;
        let enter = |block: &mut Block, state: StateIndex, time: i64| {
            block.set_bit(plane_of(state), lane, true);
            if !layout.borrows_time[state.index()] {
                let at = block.at(layout.entry_times[state.index()], lane);
                block.wides[at] = time;
            }
        };
        let mut stored = Vec::new();
        for (state, entered) in &bot.active {
            let state = self.states.get(state.get::<usize>()?)?.id;
            enter(block, state, entered.get().filter(|&it| it <= now)?);
            stored.push(state);
        }
        for hidden in chart.states.iter().filter(|state| state.role == StateRole::Hidden) {
            let parent = chart.state(hidden.parent?);
            let is_taken = parent.kind != StateKind::Parallel
                && parent.children.iter().any(|&it| block.is_active(it, lane));
            if block.is_active(parent.id, lane) && !is_taken {
                enter(block, hidden.id, now);
            }
        }
        let is_running = !block.active(chart, lane).any(|state| chart.is_end(chart.state(state)));
        block.set_bit(RUNNING, lane, is_running);
        block.set_bit(UNSETTLED, lane, true);
        require(is_configuration(chart, block, lane, &stored))
    }

    fn fill_values(&self, bot: &StoredBot, block: &mut Block, lane: usize) -> Option<()> {
        let (Program { chart, layout, .. }, words) = (self.program, numbers(&bot.words)?);
        let mut words = &words[..];
        // The others share their columns with the entry times of other states.
        let own = chart.cells.iter().filter(|cell| !Layout::is_overlaid(cell));
        own.for_each(|cell| block.put(layout[cell.place], lane, cell.initial));
        for Cell { place, live_in, .. } in &self.cells {
            let raw = Raw::from_words(place.shape, words.split_off(..place.shape.words())?);
            if block.is_active(*live_in, lane) {
                block.put(layout[*place], lane, raw);
            }
        }
        for meter in chart.variables.iter().filter(|variable| variable.role == Role::Meter) {
            block.put(
                layout[meter.place],
                lane,
                meter.admit(block.get(layout[meter.place], lane).value(meter.place.shape))?.into(),
            );
        }
        for stored in &bot.waiting {
            require(block.mail.deliver(lane, self.letter(stored)?))?;
        }
        for (due, id, stored) in &bot.delayed {
            let (to, letter) = (address(&stored.to), self.letter(stored)?);
            require(
                block.mail.delay(lane, Delayed { due: due.get()?, id: Text::new(id), to, letter }),
            )?;
        }
        require(words.is_empty())
    }

    fn message(&self, stored: &StoredEvent) -> Option<Message> {
        Some(Message { to: address(&stored.to)?, letter: self.letter(stored)? })
    }

    fn letter(&self, stored: &StoredEvent) -> Option<Letter> {
        let blank = self.program.events.blank(Text::new(&stored.name));
        let mut letter = Letter { sender: Entity(stored.sender.0), ..blank };
        letter.words.get_mut(..stored.words.len())?.copy_from_slice(&numbers(&stored.words)?);
        Some(letter)
    }

    fn row(&self, stored: &[[Whole; 3]]) -> Option<Vec<Published>> {
        let value = |&index: &usize| Some(Ok(Raw(numbers(stored.get(index)?)?.try_into().ok()?)));
        self.peers.iter().map(value).collect()
    }
}

/// Whether the active states of the bot are ones that it can be in together.
fn is_configuration(chart: &Chart, block: &Block, lane: usize, stored: &[StateIndex]) -> bool {
    let is_active = |state: StateIndex| block.is_active(state, lane);
    let is_sound = |state: &State| {
        let active = chart.live_children(state.id).filter(|&child| is_active(child)).count();
        let most = if state.kind == StateKind::Parallel { usize::MAX } else { 1 };
        let least = chart.real_children(state.id).count().min(most);
        !state.is_history() && (least..=most).contains(&active)
    };
    // The walk over the active states reaches only those whose parents are active.
    let mut reached = block.active(chart, lane).map(|state| chart.state(state));
    is_active(StateIndex::ROOT)
        && stored.iter().all(|&state| chart.lineage(state).all(is_active))
        && reached.all(is_sound)
}

fn address(address: &StoredAddress) -> Option<Address> {
    match address {
        StoredAddress::Itself => None,
        StoredAddress::Bot(entity) => Some(Address::Bot(Entity(entity.0))),
        StoredAddress::Group(group) => Some(Address::Group(Text::new(group))),
    }
}

fn numbers<T: TryFrom<u64>>(stored: &[Whole]) -> Option<Vec<T>> {
    stored.iter().map(|number| number.get()).collect()
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}
