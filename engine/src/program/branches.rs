//! Guards as plain branches, by which a bot in a block of few finds that no transition can fire.

use super::{ByState, Comparison, Form, List, Program, Term, WordTest};

/// A probe's index, or one of the two ends.
pub(crate) type Next = u32;
pub(crate) const QUIET: Next = Next::MAX;
/// Something may fire. Any guard that takes more than a probe leads here too.
pub(crate) const STIRS: Next = Next::MAX - 1;

/// Terms that one list is followed through. Named conditions are written out, so there could be very many.
const TERMS: usize = 256;

pub(crate) struct Branches {
    pub probes: Vec<Probe>,
    /// Where a state's probes start: for a bot in which nothing has changed, and for any.
    pub starts: [ByState<Next>; 2],
    /// The states whose `tick` statements wait for no think.
    pub ticking: ByState<()>,
}

pub(crate) struct Probe {
    pub question: Question,
    /// If it is false, and if it is true.
    pub next: [Next; 2],
}

#[repr(u8)]
pub(crate) enum Question {
    Plane(usize),
    Words(Comparison<WordTest, u32>),
    Aged { column: usize, wait: i64 },
    Passed { column: usize, wait: i64 },
}

struct Writer<'a> {
    program: &'a Program,
    probes: Vec<Probe>,
    terms_left: usize,
}

impl Branches {
    /// For a tick without events, in which the bot does not think.
    pub(super) fn new(program: &Program) -> Branches {
        let mut writer = Writer { program, probes: Vec::new(), terms_left: 0 };
        let starts = [false, true].map(|has_changed| {
            let starts = program.chart.states.iter().map(|state| {
                let lists = [&program.polled, &program.immediate].map(|it| it.lists.get(state.id));
                let lists = lists.into_iter().flatten();
                (state.id, lists.fold(QUIET, |next, list| writer.list(list, has_changed, next)))
            });
            starts.filter(|start| start.1 != QUIET).collect()
        });
        let tickers = program.ticking.entries.iter().filter(|ticker| ticker.think.is_none());
        let ticking = tickers.map(|ticker| (ticker.state, ())).collect();
        Branches { starts, ticking, probes: writer.probes }
    }
}

impl Writer<'_> {
    fn list(&mut self, list: &List, has_changed: bool, then: Next) -> Next {
        let routes = list.transitions.iter().rev().map(|id| &self.program.routes[id.index()]);
        let asked = routes.filter(|route| {
            route.think.is_none() && (has_changed || list.is_restless && !route.needs_change)
        });
        self.terms_left = TERMS;
        asked.fold(then, |otherwise, route| self.all(&route.early, [otherwise, STIRS]))
    }

    fn all(&mut self, terms: &[Term], [no, yes]: [Next; 2]) -> Next {
        terms.iter().rev().fold(yes, |yes, &term| self.term(term, [no, yes]))
    }

    fn term(&mut self, term: Term, [no, yes]: [Next; 2]) -> Next {
        let Some(left) = self.terms_left.checked_sub(1) else { return STIRS };
        self.terms_left = left;
        let [no, yes] = if term.is_negated { [yes, no] } else { [no, yes] };
        let question = match self.program.guards[term.id.0 as usize].form {
            Form::Always(is_true) => return if is_true { yes } else { no },
            Form::All(ref terms) => return self.all(terms, [no, yes]),
            Form::NotAll(ref terms) => return self.all(terms, [yes, no]),
            Form::Wides(_) | Form::Computed => return STIRS,
            Form::Plane(plane) => Question::Plane(plane),
            Form::Words(words) => Question::Words(words),
            Form::Aged { column, wait } => Question::Aged { column, wait },
            Form::Passed { column, wait } => Question::Passed { column, wait },
        };
        self.probes.push(Probe { question, next: [no, yes] });
        self.probes.len() as Next - 1
    }
}
