//! Notes what statements ask of the game and of other bots.

use super::{Address, Command, Delayed, Mask, Run, Size, vectorised};
use crate::chart::{Call, EventId, ExprId, Message, Raw};
use crate::digest::mix;
use crate::program::{Effect, Letter};
use crate::{Entity, Value, clock};

impl<S: Size> Run<'_, S> {
    #[inline(never)]
    pub(super) fn cause(&mut self, effect: &Effect, lanes: &Mask<S>) {
        vectorised!({
            self.look_afresh();
            match effect {
                Effect::Raise(call) => {
                    self.touched.add(lanes);
                    lanes.lanes().for_each(|lane| self.raise(call, lane));
                }
                Effect::Send(message) => lanes.lanes().for_each(|lane| self.send(message, lane)),
                Effect::Cancel(id) => {
                    let delayed = &mut self.block.mail.delayed;
                    for lane in (delayed.filled() & *lanes).lanes() {
                        delayed.retain(lane, |delayed| delayed.id != *id);
                    }
                }
                Effect::Act(call) => lanes.lanes().for_each(|lane| self.act(call, lane)),
                Effect::Start(site) => lanes.lanes().for_each(|lane| self.start_task(*site, lane)),
                Effect::Stop(site) => self.stop_task(*site, lanes),
            }
        })
    }

    /// Interrupts the task of a site for those of `lanes` in which it runs.
    pub(crate) fn stop_task(&mut self, site: usize, lanes: &Mask<S>) {
        vectorised!({
            let site = &self.chart().task_sites[site];
            let running = self.block.flag(site.running);
            for lane in (*self.plane(running) & *lanes).lanes() {
                let serial = self.block.serial(site, lane);
                self.scratch.commands.push(lane, Command::Stop { task: site.task as u32, serial });
            }
            self.plane_mut(running).remove(lanes);
        })
    }

    fn start_task(&mut self, site: usize, lane: usize) {
        let site = &self.chart().task_sites[site];
        let arguments = self.block.output.arguments.len() as u32;
        let mut stamp = mix(mix(self.moment.restores, self.moment.now as u64), site.key);
        for &place in &site.args {
            let raw = self.block.get(place, lane);
            stamp = raw.0.into_iter().fold(stamp, |stamp, word| mix(stamp, word.into()));
            self.block.output.arguments.push(raw.value(place.shape));
        }
        self.block.put(site.stamp, lane, Raw::word(stamp as u32));
        let serial = self.block.serial(site, lane);
        self.scratch
            .commands
            .push(lane, Command::Start { task: site.task as u32, serial, arguments });
    }

    fn act(&mut self, call: &Call, lane: usize) {
        let arguments = self.block.output.arguments.len() as u32;
        for &argument in &call.args {
            let value = self.value(argument, lane);
            self.block.output.arguments.push(value);
        }
        self.scratch.commands.push(lane, Command::Act { action: call.index as u32, arguments });
    }

    fn raise(&mut self, call: &Call, lane: usize) {
        let letter = self.write_letter(call.index, &call.args, lane);
        if self.scratch.raised.len(lane) < self.moment.share {
            self.scratch.raised.push(lane, letter);
        } else {
            self.block.output.overflow(lane, &letter);
        }
    }

    fn send(&mut self, message: &Message, lane: usize) {
        let letter = self.write_letter(message.event, &message.fields, lane);
        let to = message.to.map(|to| match self.value(to, lane) {
            Value::Text(group) => Address::Group(group),
            Value::Entity(entity) => Address::Bot(entity),
            _ => Address::Bot(Entity::NONE),
        });
        let due = message
            .delay
            .map(|seconds| self.moment.now + clock::wait(self.raw(seconds, lane).as_float()));
        if due.is_none() {
            (self.scratch.sent[lane], self.scratch.has_sent) =
                (self.scratch.sent[lane].saturating_add(1), true);
        }
        let share = self.moment.share;
        let has_room = match (due, to) {
            (Some(due), _) => {
                self.block.mail.delayed.len(lane) < share
                    && self.block.mail.delay(lane, Delayed { due, id: message.id, to, letter })
            }
            _ if usize::from(self.scratch.sent[lane]) > share => false,
            (None, None) => self.block.mail.deliver(lane, Letter { is_echo: true, ..letter }),
            (None, Some(to)) => return self.block.output.message(lane, to, letter),
        };
        if !has_room {
            self.block.output.overflow(lane, &letter);
        }
    }

    fn write_letter(&mut self, event: EventId, values: &[ExprId], lane: usize) -> Letter {
        let (name, sender) = (self.chart().events[event].key, self.entity(lane));
        let mut letter = Letter { name, sender, class: event as u32, ..Letter::default() };
        for (field, &value) in self.program.events.fields[event].iter().zip(values) {
            field.write(&mut letter, self.raw(value, lane));
        }
        letter
    }
}
