//! Runs statements, and notes what they ask of the game and of other bots.

use super::{Address, Command, Delayed, Mask, Run, Size, vectorised};
use crate::chart::{Call, EventId, ExprId, Message, Statement};
use crate::program::Letter;
use crate::{Entity, Value, clock, limits};

impl<S: Size> Run<'_, S> {
    /// Runs `statements` for `lanes`, which is not empty.
    #[inline(always)]
    pub(crate) fn execute_all(&mut self, statements: &[Statement], lanes: &Mask<S>) {
        for statement in statements {
            self.execute(statement, lanes);
        }
    }

    pub(crate) fn execute(&mut self, statement: &Statement, lanes: &Mask<S>) {
        vectorised!({
            if let Statement::Set(place, value) = *statement {
                self.touched |= *lanes;
                self.assign(place, value, lanes);
            } else {
                self.execute_other(statement, lanes);
            }
        })
    }

    /// Starts the task of a site for `lanes`, which is not empty.
    pub(crate) fn start_task(&mut self, site: usize, lanes: &Mask<S>) {
        let site = &self.chart().task_sites[site];
        self.execute_all(&site.start, lanes);
        for lane in lanes.lanes() {
            let (serial, arguments) =
                (self.block.get(site.serial, lane).0[0], self.block.output.arguments.len() as u32);
            for &place in &site.args {
                let value = self.block.get(place, lane).value(place.shape);
                self.block.output.arguments.push(value);
            }
            self.block
                .output
                .command(lane, Command::Start { task: site.task as u32, serial, arguments });
        }
    }

    /// Interrupts the task of a site for those of `lanes` in which it runs.
    pub(crate) fn stop_task(&mut self, site: usize, lanes: &Mask<S>) {
        vectorised!({
            let site = &self.chart().task_sites[site];
            let running = self.block.flag(site.running);
            for lane in (self.plane(running) & *lanes).lanes() {
                let serial = self.block.get(site.serial, lane).0[0];
                self.block.output.command(lane, Command::Stop { task: site.task as u32, serial });
            }
            self.blend_plane(running, *lanes, Mask::EMPTY);
        })
    }

    #[inline(never)]
    fn execute_other(&mut self, statement: &Statement, lanes: &Mask<S>) {
        vectorised!({
            self.look_afresh(*lanes);
            match statement {
                Statement::Set(..) => self.execute(statement, lanes),
                Statement::If(test, then, otherwise) => {
                    let truth = self.test(*test, *lanes);
                    for (statements, lanes) in [(then, &truth), (otherwise, &(*lanes & !truth))] {
                        if !statements.is_empty() && lanes.any() {
                            self.execute_all(statements, lanes);
                        }
                    }
                }
                Statement::Raise(call) => {
                    self.touched |= *lanes;
                    lanes.lanes().for_each(|lane| self.raise(call, lane));
                }
                Statement::Send(message) => lanes.lanes().for_each(|lane| self.send(message, lane)),
                Statement::Cancel(id) => {
                    let delayed = &mut self.block.mail.delayed;
                    (delayed.filled() & *lanes)
                        .lanes()
                        .for_each(|lane| delayed.retain(lane, |delayed| delayed.id != *id));
                }
                Statement::Act(call) => lanes.lanes().for_each(|lane| self.act(call, lane)),
            }
        })
    }

    fn act(&mut self, call: &Call, lane: usize) {
        let arguments = self.block.output.arguments.len() as u32;
        for &argument in &call.args {
            let value = self.value(argument, lane);
            self.block.output.arguments.push(value);
        }
        self.block.output.command(lane, Command::Act { action: call.index as u32, arguments });
    }

    fn raise(&mut self, call: &Call, lane: usize) {
        let letter = self.write_letter(call.index, &call.args, lane);
        if self.scratch.raised.len(lane) < limits::QUEUED_EVENTS {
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
        let has_room = match (due, to) {
            (Some(due), _) => {
                self.block.mail.delay(lane, Delayed { due, id: message.id, to, letter })
            }
            (None, None) => self.block.mail.deliver(lane, Letter { is_echo: true, ..letter }),
            (None, Some(to)) => return self.block.output.message(to, letter),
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
