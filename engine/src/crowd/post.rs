//! Events from the game, and messages between bots.

use super::{Bots, Crowd, Fault};
use crate::digest::NumberMap;
use crate::program::{Letter, RUNNING};
use crate::reuse::{bytes_of, clone_in_place};
use crate::runtime::{Address, BLOCK, lanes_of};
use crate::{BotId, Error, Event, Text};

/// The messages that arrive on the next tick.
#[derive(Debug, Default)]
pub(super) struct Post {
    pub messages: Vec<Message>,
    /// The groups that they name, and the slots of those groups' members. Both are empty between ticks.
    groups: NumberMap<u64, ()>,
    members: Vec<(u64, usize)>,
}

clone_in_place!(Post { messages, groups, members });

#[derive(Clone, Copy, Debug)]
pub(super) struct Message {
    pub to: Address,
    pub letter: Letter,
    /// Whether other crowds have yet to see it.
    pub is_outgoing: bool,
    /// Keeps each sender's messages in order through a sort that does not allocate.
    order: usize,
}

/// Lets the bots of several crowds message each other and read each other's published variables.
///
/// Call it once a frame, after all have ticked. Their entities must differ: see [`Spawn::entity`](crate::Spawn::entity).
///
/// ```
/// # fn frame(mut wolves: botchart::Crowd, mut sheep: botchart::Crowd) {
/// wolves.tick(&mut (), 0.1);
/// sheep.tick(&mut (), 0.1);
/// botchart::exchange(&mut [&mut wolves, &mut sheep]);
/// # }
/// ```
pub fn exchange<G>(crowds: &mut [&mut Crowd<G>]) {
    for index in 0..crowds.len() {
        let (before, rest) = crowds.split_at_mut(index);
        let Some((crowd, after)) = rest.split_first_mut() else { break };
        crowd.bots.peers.forget_foreign(crowd.bots.machine.program());
        before.iter().chain(&*after).for_each(|other| crowd.bots.hear(&other.bots));
    }
    crowds
        .iter_mut()
        .flat_map(|crowd| &mut crowd.bots.post.messages)
        .for_each(|message| message.is_outgoing = false);
}

impl<G> Crowd<G> {
    /// Queues an event, which the bot handles on the next tick.
    ///
    /// An event that the machine does not declare is no error, so that a game can send the same to all its bots. Only wildcards take it.
    pub fn send(&mut self, bot: BotId, event: &Event) -> Result<(), Error> {
        self.bots.send(bot, event)
    }
}

impl Post {
    pub(super) fn push(&mut self, to: Address, letter: Letter, is_outgoing: bool) {
        self.messages.push(Message { to, letter, is_outgoing, order: self.messages.len() });
    }

    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.messages)
            + self.groups.capacity() * size_of::<u64>()
            + bytes_of(&self.members)
    }
}

impl Bots {
    /// Hands each message to its bots, in the order of the senders' entities.
    pub(super) fn deliver_messages(&mut self) {
        self.gather_groups();
        let mut post = std::mem::take(&mut self.post);
        post.messages.sort_unstable_by_key(|message| (message.letter.sender, message.order));
        for Message { to, letter, .. } in post.messages.drain(..) {
            match to {
                Address::Bot(entity) => self
                    .roster
                    .slot_of(entity)
                    .into_iter()
                    .for_each(|slot| self.deliver(slot, letter)),
                Address::Group(Text(group)) => {
                    let members =
                        &post.members[post.members.partition_point(|member| member.0 < group)..];
                    for &(_, slot) in members.iter().take_while(|member| member.0 == group) {
                        if self.roster.entity(slot) != letter.sender {
                            self.deliver(slot, letter);
                        }
                    }
                }
            }
        }
        post.groups.clear();
        post.members.clear();
        self.post = post;
    }

    fn send(&mut self, bot: BotId, event: &Event) -> Result<(), Error> {
        let (slot, letter) = (self.roster.slot(bot)?, self.machine.program().events.letter(event)?);
        let letter = Letter { sender: event.sender, ..letter };
        if self.queue(slot, letter) { Ok(()) } else { Err(Error::QueueFull) }
    }

    fn deliver(&mut self, slot: usize, letter: Letter) {
        if !self.queue(slot, letter) {
            let message = format!("`{}` was dropped: {}", letter.name, Error::QueueFull);
            self.report.fault(Fault { bot: self.roster.id(slot), message });
        }
    }

    /// Tells whether there was room. A bot that has finished takes all, and keeps none.
    #[inline]
    fn queue(&mut self, slot: usize, letter: Letter) -> bool {
        let block = &mut self.blocks[slot / BLOCK];
        !block.bit(RUNNING, slot % BLOCK) || block.mail.deliver(slot % BLOCK, letter)
    }

    fn gather_groups(&mut self) {
        let Post { messages, groups, members } = &mut self.post;
        groups.extend(messages.iter().filter_map(|message| {
            if let Address::Group(group) = message.to { Some((group.0, ())) } else { None }
        }));
        if groups.is_empty() {
            return;
        }
        for &place in &self.machine.program().groups {
            for block in &self.blocks {
                let all = lanes_of(block.alive())
                    .map(|lane| (block.get(place, lane).as_wide(), block.first_slot + lane));
                members.extend(all.filter(|member| groups.contains_key(&member.0)));
            }
        }
        members.sort_unstable();
        members.dedup();
    }

    fn hear(&mut self, other: &Bots) {
        let program = self.machine.program();
        for message in other.post.messages.iter().filter(|message| message.is_outgoing) {
            let is_for_us = match message.to {
                Address::Bot(entity) => self.roster.slot_of(entity).is_some(),
                Address::Group(_) => !program.groups.is_empty(),
            };
            if is_for_us {
                self.post.push(
                    message.to,
                    program.events.translate(&message.letter, &other.machine.program().events),
                    false,
                );
            }
        }
        if program.reads_peers {
            self.peers.meet(program, other);
        }
    }
}
