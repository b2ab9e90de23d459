//! Compiles a query to a loop over its items. Many bots go through it together, each at its own first item, and so on.

use super::Assembler;
use super::expressions::{
    column, columns, comparison, forget, jump_if, operate, set_constant, word,
};
use crate::compile::chart::{Place, Query, Raw, Shape};
use crate::program::Instruction::{self, CopyWord, IfEqual, IfIntEqual, IfIntLess, IfLess, Jump};
use crate::program::{Batch, Column, Operation, Word};

const ZERO: Word = Word::constant(0);
/// As the place of an item.
const NONE: Word = Word::constant(u32::MAX);

pub(super) fn write(code: &mut Assembler, index: usize) {
    let (chart, layout) = (code.source.chart, code.source.layout);
    let query = &chart.queries[index];
    let [at, end, kept, best, count] = [Shape::Int; 5].map(|shape| code.temporary(shape));
    let [best_score, kept_score] = [Shape::Float; 2].map(|shape| code.temporary(shape));
    let is_kept = code.temporary(Shape::Bool).plane();
    code.scope(|code| {
        forget(code, query.args.iter().copied());
        let (args, start, end, kept) =
            (columns(code, &query.args), at.index, end.index, kept.index);
        code.emit(Instruction::Batch(Box::new(Batch::List {
            query: index,
            args,
            start,
            end,
            kept,
        })));
    });
    copy(code, best, NONE);
    copy(code, count, ZERO);
    code.emit(Instruction::SetFlag(false, is_kept));

    let again = code.label();
    code.place(again);
    code.block(|code, done| {
        code.emit(IfIntLess(comparison(false, done, of(at), of(end))));
        let (read, _) = chart.exprs.reads(query.tests.iter().copied().chain([query.score]));
        load(code, query, at, false, |place| read.contains(&place.cell));
        forget(code, query.tests.iter().copied().chain([query.score]));
        code.block(|code, next| {
            query.tests.iter().for_each(|&test| jump_if(code, test, false, next));
            code.scope(|code| {
                let score = of(column(code, query.score));
                code.emit(IfEqual(comparison(false, next, score, score)));
                operate(code, Operation::IntAdd, count, of(count), Word::constant(1));
                code.block(|code, other| {
                    code.emit(IfIntEqual(comparison(false, other, of(at), of(kept))));
                    code.emit(Instruction::SetFlag(true, is_kept));
                    copy(code, kept_score, score);
                });
                code.block(|code, leads| {
                    code.emit(IfIntEqual(comparison(true, leads, of(best), NONE)));
                    code.emit(IfLess(comparison(false, next, of(best_score), score)));
                });
                copy(code, best, of(at));
                copy(code, best_score, score);
            });
        });
        let width = Word::constant(chart.lists[query.list].width() as u32);
        operate(code, Operation::IntAdd, at, of(at), width);
        code.emit(Jump(again));
    });

    code.only_for(is_kept, |code| {
        forget(code, [query.margin]);
        let margin = word(code, query.margin);
        let margin = operate(code, Operation::Max, at, margin, ZERO);
        let bar = operate(code, Operation::Add, kept_score, of(kept_score), margin);
        code.block(|code, is_beaten| {
            code.emit(IfLess(comparison(true, is_beaten, bar, of(best_score))));
            copy(code, best, of(kept));
        });
    });
    copy(code, layout[query.cells.count], of(count));
    code.block(|code, end| {
        code.block(|code, none| {
            code.emit(IfIntEqual(comparison(true, none, of(best), NONE)));
            load(code, query, best, true, |_| true);
            code.emit(Instruction::SetFlag(true, layout.flag(query.cells.found)));
            code.emit(Jump(end));
        });
        for &place in &query.cells.pick {
            set_constant(code, layout[place], chart.cell(place.cell).initial);
        }
        set_constant(code, layout[query.cells.found], Raw::default());
    });
}

/// Copies the wanted fields of the item at `at` to the pick, or else to `it`.
fn load(
    code: &mut Assembler,
    query: &Query,
    at: Column,
    is_pick: bool,
    is_wanted: impl Fn(&Place) -> bool,
) {
    let (chart, layout) = (code.source.chart, code.source.layout);
    let places = if is_pick { &query.cells.pick } else { &query.cells.item };
    let fields = chart.lists[query.list].layout().zip(places).filter(|it| is_wanted(it.1));
    let fields = fields.map(|((.., offset), &place)| (offset as u32, layout[place])).collect();
    code.emit(Instruction::Batch(Box::new(Batch::Item { at: at.index, fields, is_pick })));
}

fn of(column: Column) -> Word {
    Word::in_column(column.index)
}

fn copy(code: &mut Assembler, to: Column, from: Word) {
    code.emit(CopyWord { to: to.index, from });
}
