//! Compiles statements.

use super::expressions::{assign, column, columns, either, forget, jump_if, word};
use super::{Assembler, Routine, states};
use crate::compile::chart::{Message, Statement};
use crate::program::{Effect, Instruction, UNSETTLED};

/// Whether a bot will settle after some statements whatever they do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Settling {
    Follows,
    /// Only if they write what an immediate transition or a tree reads.
    OnDemand,
}

/// For statements that are part of a step.
pub(super) fn write<'a>(code: &mut Assembler, statements: impl IntoIterator<Item = &'a Statement>) {
    statements.into_iter().for_each(|statement| write_one(code, statement, Settling::Follows));
}

pub(super) fn write_with(code: &mut Assembler, statements: &[Statement], settling: Settling) {
    statements.iter().for_each(|statement| write_one(code, statement, settling));
}

fn write_one(code: &mut Assembler, statement: &Statement, settling: Settling) {
    let in_use = code.in_use;
    match *statement {
        Statement::Set(place, value) => {
            forget(code, [value]);
            assign(code, value, code.source.layout[place]);
            if settling == Settling::OnDemand && code.source.wakes.is_watched(place) {
                code.emit(Instruction::SetFlag(true, UNSETTLED));
            }
        }
        Statement::If(test, ref then, ref otherwise) if otherwise.is_empty() => {
            forget(code, [test]);
            code.block(|code, end| {
                jump_if(code, test, false, end);
                write_with(code, then, settling);
            });
        }
        Statement::If(test, ref then, ref otherwise) => {
            forget(code, [test]);
            either(code, test, [then, otherwise], |code, side| write_with(code, side, settling));
        }
        Statement::Raise(ref call) => {
            forget(code, call.args.iter().copied());
            let fields = columns(code, &call.args);
            code.perform(Effect::Raise { event: call.index, fields });
        }
        Statement::Act(ref call) => {
            forget(code, call.args.iter().copied());
            let args = columns(code, &call.args);
            code.perform(Effect::Act { action: call.index, args });
        }
        Statement::Send(ref message) => send(code, message),
        Statement::Cancel(id) => code.perform(Effect::Cancel(id)),
        Statement::Defer(ref pairs) => {
            let events = code.source.events;
            let classes = pairs.iter().filter_map(|it| Some((events.class_of(&it.0)?, it.1)));
            code.perform(Effect::Defer(classes.collect()));
        }
        Statement::Query(index) => code.call(Routine::Query(index)),
        Statement::Restart(site) => {
            states::stop_task(code, site);
            states::start_task_again(code, site);
        }
        Statement::Run(procedure) => code.call(Routine::Procedure(procedure)),
        Statement::Enter(node) => code.call(Routine::Enter(node)),
        Statement::Exit(node) => {
            code.only_for(crate::program::plane_of(node), |code| code.call(Routine::Leave(node)))
        }
    }
    code.in_use = in_use;
}

fn send(code: &mut Assembler, &Message { event, ref fields, to, delay, id }: &Message) {
    forget(code, fields.iter().copied().chain(to).chain(delay));
    let fields = columns(code, fields);
    let (to, delay) = (to.map(|to| column(code, to)), delay.map(|delay| word(code, delay)));
    code.perform(Effect::Send { event, fields, to, delay, id });
}
