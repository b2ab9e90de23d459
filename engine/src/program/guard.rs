//! Chooses for each bool expression the quickest way to work it out for many bots.

use super::{Layout, plane_of};
use crate::chart::{Chart, Compare, ExprId, Op, Shape, Since};
use crate::clock;

/// A bool expression or its opposite. It is never a `!` itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub id: ExprId,
    pub is_negated: bool,
}

#[derive(Debug)]
pub(crate) struct Guard {
    pub form: Form,
    /// Where its result is remembered within a step, if it is asked more than once.
    pub memo: Option<usize>,
    /// Whether it takes only masks and kernels, so that working it out for bots that do not need it costs next to nothing.
    pub is_cheap: bool,
}

#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Form {
    Always(bool),
    Plane(usize),
    All(Box<[Term]>),
    /// Not all of them, which is how `||` is stored.
    NotAll(Box<[Term]>),
    Words(Comparison<WordTest, u32>),
    Wides(Comparison<WideTest, u64>),
    /// The stamp in that column lies at least so long ago.
    Aged {
        column: usize,
        wait: i64,
    },
    /// The time in that wide column lies at least so long ago.
    Passed {
        column: usize,
        wait: i64,
    },
    /// It is worked out from values, bot by bot.
    Computed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Comparison<T, E> {
    pub test: T,
    pub sides: [Operand<E>; 2],
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operand<T> {
    Column(u32),
    Constant(T),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum WordTest {
    FloatLess,
    FloatAtMost,
    FloatEqual,
    IntLess,
    IntEqual,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum WideTest {
    /// As signed numbers.
    Less,
    Equal,
}

impl Form {
    /// Whether it is the opposite of what its kernel gives.
    #[inline(always)]
    pub(crate) fn is_negated(&self) -> bool {
        match self {
            Form::Words(words) => words.is_negated,
            Form::Wides(wides) => wides.is_negated,
            _ => false,
        }
    }
}

impl Term {
    pub(crate) fn new(chart: &Chart, id: ExprId) -> Term {
        match chart.exprs[id].op {
            Op::Not(inner) => Term::new(chart, inner).opposite(),
            _ => Term { id, is_negated: false },
        }
    }

    /// Adds the terms that this one is the conjunction of, unless it is remembered as a whole.
    pub(super) fn spread(self, guards: &[Guard], terms: &mut Vec<Term>) {
        match (&guards[self.id.0 as usize], self.is_negated) {
            (Guard { form: Form::All(parts), memo: None, .. }, false)
            | (Guard { form: Form::NotAll(parts), memo: None, .. }, true) => {
                parts.iter().for_each(|part| part.spread(guards, terms))
            }
            _ => terms.push(self),
        }
    }

    #[inline]
    pub(crate) fn opposite(self) -> Term {
        Term { is_negated: !self.is_negated, ..self }
    }
}

/// The guard of each expression, and the number of memos.
pub(super) fn compile(chart: &Chart, layout: &Layout) -> (Vec<Guard>, usize) {
    let mut uses = vec![0; chart.exprs.nodes.len()];
    let mut count = |id: ExprId, times: usize| uses[Term::new(chart, id).id.0 as usize] += times;
    for node in chart.exprs.nodes.iter().filter(|node| !matches!(node.op, Op::Not(_))) {
        // Values are worked out in batches, each of which asks again.
        let times = if matches!(node.op, Op::All(_) | Op::Any(_)) { 1 } else { 2 };
        node.op.parts().for_each(|part| count(part, times));
    }
    chart
        .transitions
        .iter()
        .flat_map(|transition| &transition.gates)
        .for_each(|gate| count(gate.1, 1));

    let (mut guards, mut memos) = (Vec::<Guard>::with_capacity(uses.len()), 0);
    for (node, uses) in chart.exprs.nodes.iter().zip(uses) {
        let form = if node.shape == Shape::Bool { form(chart, layout, &node.op) } else { None }
            .unwrap_or(Form::Computed);
        let is_cheap = match &form {
            Form::All(terms) | Form::NotAll(terms) => {
                terms.iter().all(|term| guards[term.id.0 as usize].is_cheap)
            }
            form => !matches!(form, Form::Computed),
        };
        let is_worth_keeping = node.shape == Shape::Bool
            && !node.draws
            && !matches!(form, Form::Always(_) | Form::Plane(_));
        let memo =
            (is_worth_keeping && (uses > 1 || matches!(node.op, Op::Ask(..)))).then_some(memos);
        memos += usize::from(memo.is_some());
        guards.push(Guard { form, memo, is_cheap });
    }
    (guards, memos)
}

fn form(chart: &Chart, layout: &Layout, op: &Op) -> Option<Form> {
    let aged = |state: crate::chart::StateIndex, wait| Form::Aged {
        column: layout.stamps[state.index()],
        wait,
    };
    Some(match *op {
        Op::Const(raw) => Form::Always(raw.0[0] != 0),
        Op::Load(place) => Form::Plane(layout.flag(place)),
        Op::Active(state) => Form::Plane(plane_of(state)),
        Op::All(ref parts) => Form::All(parts.iter().map(|&part| Term::new(chart, part)).collect()),
        Op::Any(ref parts) => {
            Form::NotAll(parts.iter().map(|&part| Term::new(chart, part).opposite()).collect())
        }
        Op::Compare(compare, left, right) => comparison(chart, compare, left, right)?,
        Op::Aged(state) => aged(state, 1),
        Op::Elapsed(since, seconds) => {
            let Op::Const(seconds) = chart.exprs[seconds].op else { return None };
            let wait = clock::wait(seconds.as_float());
            match since {
                Since::Entry(state) => aged(state, wait),
                Since::Mark(place) => Form::Passed { column: place.column as usize, wait },
                Since::Sustained(..) => return None,
            }
        }
        _ => return None,
    })
}

fn comparison(chart: &Chart, compare: Compare, left: ExprId, right: ExprId) -> Option<Form> {
    fn operand<T>(chart: &Chart, id: ExprId, narrow: fn(u64) -> T) -> Option<Operand<T>> {
        match chart.exprs[id].op {
            Op::Load(place) => Some(Operand::Column(place.column)),
            Op::Const(raw) => Some(Operand::Constant(narrow(raw.as_wide()))),
            _ => None,
        }
    }
    let words = |test, left, right, is_negated| {
        let word = |id| operand(chart, id, |wide| wide as u32);
        Some(Form::Words(Comparison { test, sides: [word(left)?, word(right)?], is_negated }))
    };
    let (is_unequal, shape) = (compare == Compare::NotEqual, chart.exprs[left].shape);
    match (shape, compare) {
        (Shape::Float, Compare::Equal | Compare::NotEqual) => {
            words(WordTest::FloatEqual, left, right, is_unequal)
        }
        (Shape::Float, Compare::Less) => words(WordTest::FloatLess, left, right, false),
        (Shape::Float, Compare::AtMost) => words(WordTest::FloatAtMost, left, right, false),
        (Shape::Float, Compare::Greater) => words(WordTest::FloatLess, right, left, false),
        (Shape::Float, Compare::AtLeast) => words(WordTest::FloatAtMost, right, left, false),
        (Shape::Int, Compare::Equal | Compare::NotEqual) => {
            words(WordTest::IntEqual, left, right, is_unequal)
        }
        (Shape::Int, Compare::Less | Compare::AtLeast) => {
            words(WordTest::IntLess, left, right, compare == Compare::AtLeast)
        }
        (Shape::Int, Compare::Greater | Compare::AtMost) => {
            words(WordTest::IntLess, right, left, compare == Compare::AtMost)
        }
        (Shape::Entity | Shape::Text, Compare::Equal | Compare::NotEqual) => {
            let wide = |id| operand(chart, id, |wide| wide);
            let sides = [wide(left)?, wide(right)?];
            Some(Form::Wides(Comparison { test: WideTest::Equal, sides, is_negated: is_unequal }))
        }
        _ => None,
    }
}
