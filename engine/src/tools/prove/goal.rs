//! What a search looks for, and what it lets the game do.

use crate::compile::chart::{
    Cell, CellId, Chart, ExprId, Fact, List, Op, Place, Raw, Shape, StateIndex, Statement,
};

/// The rules of the game that the search plays.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    /// The seconds in a tick.
    pub dt: f32,
    /// Whether it may give the params any values at the spawn.
    pub tunes_params: bool,
    /// Whether it may set the variables that have no role and that the machine never writes.
    pub sets_unwritten: bool,
    /// Whether no other bot writes the shared variables that the machine writes.
    pub is_alone: bool,
    /// Whether assumptions count that are about nothing but what the machine itself does.
    pub trusts_bot: bool,
}

pub(crate) enum Goal {
    /// The rule with this index is broken.
    Breach(usize),
    /// All of these lists of statements run in one tick. Where one has a cell, it writes that.
    Runs(Vec<(List, Option<CellId>)>),
    /// A tick ends with the bot in one of these states, and all of these true.
    Rests(Vec<StateIndex>, Vec<ExprId>),
    /// A tick ends with a task running from each of these lists of sites.
    Tasks([Vec<usize>; 2]),
    /// Nothing: the search follows all that can happen to these states, and if so to all reactions too.
    Survey(Vec<StateIndex>, bool),
}

impl Goal {
    pub(crate) fn reach(list: List) -> Goal {
        Goal::Runs(vec![(list, None)])
    }

    /// Returns a guard, the seconds for which that may be true, and the flags that it has added to the chart for the guard to read.
    pub(super) fn instrument(&self, chart: &mut Chart) -> (ExprId, Option<ExprId>, Vec<Place>) {
        match self {
            Goal::Breach(rule) => {
                (chart.rules[*rule].guard, chart.rules[*rule].allowed, Vec::new())
            }
            Goal::Runs(lists) => {
                let flags: Vec<Place> =
                    lists.iter().map(|&(list, cell)| add_flag(chart, list, cell)).collect();
                let reads: Vec<ExprId> = flags.iter().map(|&flag| chart.exprs.load(flag)).collect();
                (chart.exprs.all(&reads), None, flags)
            }
            Goal::Rests(states, guards) => {
                let states: Vec<ExprId> =
                    states.iter().map(|&state| chart.exprs.test(Op::Active(state))).collect();
                let is_there = chart.exprs.any(&states);
                (chart.exprs.all(&[&[is_there], &guards[..]].concat()), None, Vec::new())
            }
            Goal::Tasks(lists) => {
                let sides = lists.each_ref().map(|sites| {
                    let running: Vec<ExprId> = sites
                        .iter()
                        .map(|&site| chart.exprs.load(chart.task_sites[site].running))
                        .collect();
                    chart.exprs.any(&running)
                });
                (chart.exprs.all(&sides), None, Vec::new())
            }
            Goal::Survey(_, with_reactions) => {
                let reactions =
                    chart.transitions.iter().filter(|it| *with_reactions && it.targets.is_empty());
                let reactions: Vec<_> = reactions.map(|it| List::Do(it.id)).collect();
                let flags: Vec<Place> =
                    reactions.into_iter().map(|list| add_flag(chart, list, None)).collect();
                let mut needs = vec![chart.exprs.constant(false)];
                needs.extend(flags.iter().map(|&flag| chart.exprs.load(flag)));
                (chart.exprs.all(&needs), None, flags)
            }
        }
    }

    /// Those that matter besides what its guard reads.
    pub(super) fn states(&self) -> &[StateIndex] {
        if let Goal::Survey(states, _) = self { states } else { &[] }
    }
}

fn add_flag(chart: &mut Chart, list: List, written: Option<CellId>) -> Place {
    fn note_writes(statements: &mut Vec<Statement>, cell: CellId, note: &Statement) {
        let mut writes = false;
        for statement in statements.iter_mut() {
            match statement {
                Statement::Set(place, _) => writes |= place.cell == cell,
                Statement::If(_, then, otherwise) => {
                    [then, otherwise].into_iter().for_each(|side| note_writes(side, cell, note))
                }
                _ => {}
            }
        }
        statements.extend(writes.then(|| note.clone()));
    }
    let (place, root) =
        (Place { cell: CellId(chart.cells.len() as u32), shape: Shape::Bool }, StateIndex::ROOT);
    let (fact, initial) = (Fact::Kept("goal"), Raw::default());
    chart.cells.push(Cell { owner: root.into(), fact, source: 0, live_in: root, place, initial });
    let note = Statement::Set(place, chart.exprs.constant(true));
    let statements = match list {
        List::Enter(state) => &mut chart.states[state.index()].enter,
        List::Tick(state) => &mut chart.states[state.index()].tick,
        List::Exit(state) => &mut chart.states[state.index()].exit,
        List::Do(transition) => &mut chart.transitions[transition.index()].statements,
    };
    match written {
        Some(cell) => note_writes(statements, cell, &note),
        None => statements.push(note),
    }
    place
}
