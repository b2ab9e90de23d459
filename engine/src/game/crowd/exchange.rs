//! What passes between crowds.

use std::collections::HashMap;

use super::post::Message;
use super::{Bots, Crowd, Fault};
use crate::Entity;
use crate::base::digest::mix;
use crate::base::limits;
use crate::run::Address;

/// Lets the bots of several crowds message each other and read each other's published variables.
///
/// Call it once a frame, after all have ticked. Their entities must differ: see [`Spawn::entity`](crate::Spawn::entity).
/// Two bots with one entity are a [fault](Crowd::faults) of both crowds, and so is a message whose fields do not fit.
///
/// ```
/// # fn frame(mut wolves: botchart::Crowd, mut sheep: botchart::Crowd) {
/// wolves.tick(&mut (), 0.1);
/// sheep.tick(&mut (), 0.1);
/// botchart::exchange(&mut [&mut wolves, &mut sheep]);
/// # }
/// ```
pub fn exchange<G>(crowds: &mut [&mut Crowd<G>]) {
    let company = crowds.iter().fold(1, |digest, crowd| mix(digest, crowd.bots.roster.version));
    if crowds.iter().any(|crowd| crowd.bots.post.company != company) {
        let twins = twins(&crowds.iter().map(|crowd| &crowd.bots).collect::<Vec<_>>());
        for (crowd, twins) in crowds.iter_mut().zip(twins) {
            (crowd.bots.post.company, crowd.bots.post.twins) = (company, twins);
        }
    }
    for Bots { machine, peers, post, report, roster, .. } in
        crowds.iter_mut().map(|crowd| &mut crowd.bots)
    {
        peers.forget_foreign(machine.program());
        report.faults.begin();
        report.faults.extend(post.twins.iter().cloned());
        if let Some((count, bot)) = post.unsent.take() {
            let limit = limits::messages(roster.len);
            let message = format!(
                "{count} messages for other crowds were dropped: {limit} may wait for an exchange"
            );
            report.fault(Fault { bot, message });
        }
    }
    for reader in 0..crowds.len() {
        for writer in 0..crowds.len() {
            if let Ok([reader, writer]) = crowds.get_disjoint_mut([reader, writer]) {
                hear(&mut reader.bots, &mut writer.bots);
            }
        }
    }
    for crowd in crowds {
        crowd.bots.post.outbox.clear();
        crowd.bots.post.is_exchanging = true;
    }
}

fn hear(reader: &mut Bots, writer: &mut Bots) {
    let (program, mut misfit) = (reader.machine.program(), None);
    for &(_, Message { to, letter }) in &writer.post.outbox {
        let is_for_us = match to {
            Address::Bot(entity) => reader.roster.slot_of(entity).is_some(),
            Address::Group(_) => !program.groups.is_empty(),
        };
        match is_for_us.then(|| program.events.translate(&letter, &writer.machine.program().events))
        {
            Some(Ok(letter)) => reader.post.receive(Message { to, letter }),
            Some(Err(cause)) if misfit.is_none() => {
                misfit = receiver(reader, to).map(|slot| (slot, letter, cause));
            }
            _ => {}
        }
    }
    if let Some((slot, letter, cause)) = misfit {
        let (from, to) = (writer.machine.name(), reader.machine.name());
        let message = format!("`{}` from `{from}` to `{to}` was dropped: {cause}", letter.name);
        if let Some(sender) = writer.roster.slot_of(letter.sender) {
            writer.report.fault(Fault { bot: writer.roster.id(sender), message: message.clone() });
        }
        reader.report.fault(Fault { bot: reader.roster.id(slot), message });
    }
    if program.reads_peers {
        reader.peers.meet(program, writer);
    }
}

/// The slot of a bot that has this address.
fn receiver(bots: &Bots, to: Address) -> Option<usize> {
    match to {
        Address::Bot(entity) => bots.roster.slot_of(entity),
        Address::Group(group) => {
            let mut all = Bots::memberships(&bots.blocks, bots.machine.program());
            all.find(|member| member.0 == group.0).map(|member| member.1)
        }
    }
}

/// For each crowd: a fault for each other crowd that has one of its entities.
fn twins(crowds: &[&Bots]) -> Vec<Vec<Fault>> {
    let mut owners = HashMap::<Entity, _, foldhash::fast::FixedState>::default();
    let (mut pairs, mut faults) = (Vec::new(), vec![Vec::new(); crowds.len()]);
    for (index, bots) in crowds.iter().enumerate() {
        for who in bots.roster.occupied().map(|slot| bots.roster.who(slot)) {
            let (first, twin) = *owners.entry(who.entity).or_insert((index, who.id));
            if first == index || who.entity == Entity::NONE || pairs.contains(&(first, index)) {
                continue;
            }
            pairs.push((first, index));
            let message = format!(
                "a `{}` and a `{}` are both the entity {}: give each bot its own with `Spawn::entity`",
                crowds[first].machine.name(),
                bots.machine.name(),
                who.entity
            );
            faults[first].push(Fault { bot: twin, message: message.clone() });
            faults[index].push(Fault { bot: who.id, message });
        }
    }
    faults
}
