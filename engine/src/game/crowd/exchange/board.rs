//! What an exchange offers to all crowds: published variables, and messages to groups. It is written once, and each crowd looks up its part.

use std::borrow::Borrow;
use std::sync::Arc;

use super::Directory;
use crate::base::reuse::bytes_of;
use crate::compile::chart::{Peer, Raw};
use crate::game::crowd::peers::read;
use crate::game::crowd::post::Message;
use crate::game::crowd::{Bots, Crowd};
use crate::program::Source;
use crate::run::{Address, Published, lanes_of};
use crate::{Entity, Machine};

/// How many boards are kept for reuse. A clone of a crowd holds on to its board, so a rollback needs one for each frame that it keeps.
const KEPT_BOARDS: usize = 64;

#[derive(Default)]
pub(super) struct Boards {
    plan: Arc<Plan>,
    kept: Vec<Arc<Board>>,
}

/// Who reads what of whom. It holds until a machine changes. A *topic* is a name and a type that some machine reads.
#[derive(Default)]
struct Plan {
    /// By crowd, as are the other lists.
    machines: Vec<Machine>,
    /// The topic of each of the machine's peers.
    reads: Vec<Vec<usize>>,
    /// Sorted by topic.
    offers: Vec<Vec<Offer>>,
    has_readers: bool,
}

/// A topic that a machine publishes.
struct Offer {
    topic: usize,
    /// A crowd that reads it, and its index among that one's peers.
    reader: (usize, usize),
    source: Source,
}

#[derive(Default)]
pub(super) struct Board {
    plan: Arc<Plan>,
    directory: Directory,
    /// For each slot of each crowd, a value for each of the crowd's offers.
    values: Vec<Published>,
    /// Where each crowd's values start.
    starts: Vec<usize>,
    /// In the order in which they were sent.
    broadcasts: Vec<Broadcast>,
    /// The group and the index of each, sorted.
    by_group: Vec<(u64, usize)>,
}

/// A message to a group.
pub(in crate::game::crowd) struct Broadcast {
    pub writer: usize,
    /// Its place among all messages of the exchange.
    pub order: usize,
    pub message: Message,
}

/// A board as one crowd sees it, which is without what that crowd put there.
#[derive(Clone)]
pub(in crate::game::crowd) struct View {
    board: Arc<Board>,
    crowd: usize,
}

impl Boards {
    /// The board for this exchange, unless it would be empty.
    pub(super) fn fill<G>(
        &mut self,
        crowds: &[impl Borrow<Crowd<G>>],
        directory: &Directory,
    ) -> Option<&Arc<Board>> {
        let all = || crowds.iter().map(|crowd| &crowd.borrow().bots);
        if !all().map(|bots| &bots.machine).eq(&self.plan.machines) {
            self.plan = Arc::new(Plan::new(all().map(|bots| bots.machine.clone()).collect()));
        }
        let has_mail = || all().any(|bots| !bots.post.outbox.is_empty());
        if crowds.len() < 2 || !self.plan.has_readers && !has_mail() {
            return None;
        }
        let free = self.kept.iter_mut().position(|board| Arc::get_mut(board).is_some());
        let index = free.unwrap_or_else(|| {
            self.kept.drain(..self.kept.len().saturating_sub(KEPT_BOARDS - 1));
            self.kept.push(Arc::default());
            self.kept.len() - 1
        });
        let board = Arc::get_mut(&mut self.kept[index])?;
        board.plan.clone_from(&self.plan);
        board.post(all());
        if self.plan.has_readers {
            board.publish(all(), directory);
        }
        Some(&self.kept[index])
    }
}

impl Plan {
    fn new(machines: Vec<Machine>) -> Plan {
        let mut topics: Vec<(&Peer, (usize, usize))> = Vec::new();
        let mut reads = vec![Vec::new(); machines.len()];
        for (crowd, machine) in machines.iter().enumerate() {
            for (index, peer) in machine.chart().peers.iter().enumerate() {
                let known =
                    topics.iter().position(|it| it.0.name == peer.name && it.0.ty == peer.ty);
                reads[crowd].push(known.unwrap_or_else(|| {
                    topics.push((peer, (crowd, index)));
                    topics.len() - 1
                }));
            }
        }
        let offers = |machine: &Machine| {
            let all = topics.iter().enumerate().map(|(topic, &(peer, reader))| {
                let source = Source::new(machine.chart(), &machine.program().layout, peer);
                Offer { topic, reader, source }
            });
            all.filter(|offer| !matches!(offer.source, Source::Absent)).collect()
        };
        let offers = machines.iter().map(offers).collect();
        let has_readers = machines.iter().any(|machine| machine.program().reads_peers);
        Plan { machines, reads, offers, has_readers }
    }

    fn peer(&self, (crowd, index): (usize, usize)) -> &Peer {
        &self.machines[crowd].chart().peers[index]
    }
}

impl Board {
    /// How many messages to groups it has.
    pub(super) fn broadcasts(&self) -> usize {
        self.broadcasts.len()
    }

    fn post<'a>(&mut self, crowds: impl Iterator<Item = &'a Bots>) {
        self.broadcasts.clear();
        self.by_group.clear();
        let sent = crowds
            .enumerate()
            .flat_map(|(writer, bots)| bots.post.outbox.iter().map(move |it| (writer, &it.1)));
        for (order, (writer, &message)) in sent.enumerate() {
            if let Address::Group(group) = message.to {
                self.by_group.push((group.0, self.broadcasts.len()));
                self.broadcasts.push(Broadcast { writer, order, message });
            }
        }
        self.by_group.sort_unstable();
    }

    fn publish<'a>(&mut self, crowds: impl Iterator<Item = &'a Bots>, directory: &Directory) {
        if !self.directory.lists_the_same(directory) {
            self.directory.clone_from(directory);
        }
        self.values.clear();
        self.starts.clear();
        for (bots, offers) in crowds.zip(&self.plan.offers) {
            let start = self.values.len();
            self.starts.push(start);
            self.values.resize(start + bots.roster.slots * offers.len(), Ok(Raw::default()));
            for (column, offer) in offers.iter().enumerate() {
                let peer = self.plan.peer(offer.reader);
                for block in &bots.blocks {
                    for lane in lanes_of(block.alive()) {
                        self.values[start + (block.first_slot + lane) * offers.len() + column] =
                            read(peer, offer.source, block, lane);
                    }
                }
            }
        }
    }
}

impl View {
    pub(super) fn new(board: &Arc<Board>, crowd: usize) -> View {
        View { board: board.clone(), crowd }
    }

    pub(super) fn crowd(&self) -> usize {
        self.crowd
    }

    /// If another crowd has `entity`: what that bot has for each of this crowd's peers, by its index.
    #[inline]
    pub(in crate::game::crowd) fn row(
        &self,
        entity: Entity,
    ) -> Option<impl Fn(usize) -> Published> {
        let Board { plan, directory, values, starts, .. } = &*self.board;
        let place = directory.places(entity).find(|place| place.crowd != self.crowd)?;
        Some(move |peer: usize| {
            let (offers, topic) = (&plan.offers[place.crowd], plan.reads[self.crowd][peer]);
            match offers.binary_search_by_key(&topic, |offer| offer.topic) {
                Ok(column) => {
                    values[starts[place.crowd] + place.bot.index() * offers.len() + column]
                }
                Err(_) => Ok(plan.peer((self.crowd, peer)).default),
            }
        })
    }

    /// Those of all crowds, in no order.
    pub(in crate::game::crowd) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.board.directory.entities()
    }

    /// Where the messages to `group` start, if there are any.
    pub(in crate::game::crowd) fn first_to(&self, group: u64) -> Option<usize> {
        let first = self.board.by_group.partition_point(|it| it.0 < group);
        self.board.by_group.get(first).filter(|it| it.0 == group).map(|_| first)
    }

    pub(in crate::game::crowd) fn broadcasts_to(
        &self,
        group: u64,
        first: usize,
    ) -> impl Iterator<Item = &Broadcast> {
        let found = self.board.by_group[first..].iter().take_while(move |it| it.0 == group);
        found.map(|it| &self.board.broadcasts[it.1]).filter(|it| it.writer != self.crowd)
    }

    pub(in crate::game::crowd) fn broadcasts(&self) -> impl Iterator<Item = &Broadcast> {
        self.board.broadcasts.iter().filter(|it| it.writer != self.crowd)
    }

    /// The message in the terms of this crowd's machine, or why it does not fit.
    pub(in crate::game::crowd) fn translate(&self, sent: &Broadcast) -> Result<Message, String> {
        let events = |crowd: usize| &self.board.plan.machines[crowd].program().events;
        let letter = events(self.crowd).translate(&sent.message.letter, events(sent.writer))?;
        Ok(Message { letter, ..sent.message })
    }

    /// This crowd's share of the board's memory.
    pub(in crate::game::crowd) fn bytes(&self) -> usize {
        let Board { plan, directory, values, broadcasts, .. } = &*self.board;
        (directory.bytes() + bytes_of(values) + bytes_of(broadcasts)) / plan.machines.len()
    }
}
