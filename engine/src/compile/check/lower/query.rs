//! A query is a statement that runs on entry and before each polled step.

use super::{Lowering, timing};
use crate::compile::chart::{ExprId, Exprs, Fact, Op, Query, Shape, StateIndex, Statement};
use crate::compile::check::typing;

pub(super) fn lower(l: &mut Lowering, id: StateIndex) {
    let mut waiting = std::mem::take(&mut l.states[id.index()].queries);
    while !waiting.is_empty() && l.report.spend(&waiting[0].bare.origin, waiting.len()).is_some() {
        // One that reads another's pick goes after it. In a ring the first reads what the last had picked before.
        let is_ready = |index: &usize| !reads_another(&l.exprs, &waiting, *index);
        let next = (0..waiting.len()).find(is_ready).unwrap_or(0);
        add(l, id, waiting.remove(next));
    }
}

fn reads_another(exprs: &Exprs, queries: &[typing::Query], index: usize) -> bool {
    let Query { args, tests, score, margin, .. } = &queries[index].bare;
    let (read, _) = exprs.reads(args.iter().chain(tests).chain([score, margin]).copied());
    let others = queries.iter().enumerate().filter(|it| it.0 != index).map(|it| &it.1.bare.cells);
    let mut written = others.flat_map(|it| it.pick.iter().chain([&it.found, &it.count]));
    written.any(|place| read.contains(&place.cell))
}

fn add(l: &mut Lowering, id: StateIndex, written: typing::Query) {
    let typing::Query { bare: mut query, every, text } = written;
    let parts = query.args.iter_mut().chain(&mut query.tests);
    l.copy_each(parts.chain([&mut query.score, &mut query.margin]));
    query.tests = query.tests.iter().flat_map(|&test| conjuncts(&l.chart.exprs, test)).collect();
    query.tests.sort_by_cached_key(|&test| l.chart.exprs.asks_game(test));

    let (ask, cells) = (Statement::Query(l.chart.queries.len()), &query.cells);
    // So a reload asks an edited query at once.
    l.chart.depends_on(cells.count, &text);
    l.chart.clear_on_entry(id, cells.found);
    l.chart.states[id.index()].setup.push((cells.count.cell, ask.clone()));
    let again = match every {
        None => ask,
        Some(every) => {
            let fact = Fact::Interval(query.name.clone());
            let seconds =
                timing::sampled_into(l, id, every, |it| it.state_cell(id, fact, Shape::Float));
            Statement::If(l.chart.exprs.test(Op::Every(id, seconds)), vec![ask], Vec::new())
        }
    };
    l.chart.states[id.index()].queries.push(again);
    l.chart.queries.push(query);
}

/// The parts that `&&` joins, of which a vast guard gives only the outermost.
fn conjuncts(exprs: &Exprs, guard: ExprId) -> Vec<ExprId> {
    const MOST: usize = 64;
    let (mut parts, mut index) = (vec![guard], 0);
    while let Some(&part) = parts.get(index) {
        match &exprs[part].op {
            Op::All(inner) if parts.len() < MOST => {
                drop(parts.splice(index..=index, inner.iter().copied()))
            }
            _ => index += 1,
        }
    }
    parts
}
