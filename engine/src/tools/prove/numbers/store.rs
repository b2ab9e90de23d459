//! Unknown values, what has been computed from them, and what the tests so far say about them.
//!
//! It never rules out what is possible. It may fail to see that something is impossible.

use super::range::{self, Kind, Range, Relation};
use crate::program::Operation;
use crate::run::apply;

/// How many constraints one assumption revisits, at most.
const REVISIONS: usize = 96;
/// How many links a chain such as `a < b <= c` may have.
const CHAIN: usize = 3;
/// What one image of a range costs, in steps.
const IMAGE: usize = 3;

/// A value of 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    Known(u32),
    /// By its index in the store.
    Unknown(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Definition {
    /// Any value of that range.
    Free(Kind, Range),
    Computed(Operation, Term, Term),
}

/// What was assumed contradicts itself.
#[derive(Debug)]
pub(crate) struct Impossible;

#[derive(Clone, Copy)]
struct Unknown {
    definition: Definition,
    kind: Kind,
    range: Range,
    /// The last of the links to the constraints in which it is an operand.
    link: Option<u32>,
}

#[derive(Clone, Copy)]
struct Fact {
    sides: [Term; 2],
    kind: Kind,
    relation: Relation,
}

#[derive(Clone, Copy, PartialEq)]
enum Constraint {
    Definition(u32),
    Fact(u32),
}

#[derive(Default)]
pub(crate) struct Store {
    unknowns: Vec<Unknown>,
    facts: Vec<Fact>,
    links: Vec<(Constraint, Option<u32>)>,
    pending: Vec<Constraint>,
    /// The ranges that the last assumption replaced.
    undo: Vec<(u32, Range)>,
    /// The work so far.
    pub steps: usize,
}

impl Store {
    /// Makes it know what `other` knows.
    pub(crate) fn copy(&mut self, other: &Store) {
        self.unknowns.clone_from(&other.unknowns);
        self.facts.clone_from(&other.facts);
        self.links.clone_from(&other.links);
    }

    /// In an order in which each comes after its operands.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = Definition> {
        self.unknowns.iter().map(|unknown| unknown.definition)
    }

    pub(crate) fn fresh(&mut self, kind: Kind, range: Range) -> Term {
        match range.as_bits(kind) {
            Some(bits) => Term::Known(bits),
            None => self.add(Definition::Free(kind, range), kind, range),
        }
    }

    pub(crate) fn compute(&mut self, operation: Operation, a: Term, b: Term) -> Term {
        let (a, b) = match (operation, self.plain(a), self.plain(b)) {
            (
                Operation::Add | Operation::IntAdd | Operation::Multiply | Operation::IntMultiply,
                a @ Term::Known(_),
                b @ Term::Unknown(_),
            ) => (b, a),
            (_, a, b) => (a, b),
        };
        let operand = match (a, b) {
            (Term::Known(a), Term::Known(b)) => return Term::Known(apply(operation, a, b)),
            (Term::Unknown(id), _) | (_, Term::Unknown(id)) => id,
        };
        let definition = Definition::Computed(operation, a, b);
        for constraint in self.constraints(operand) {
            if let Constraint::Definition(id) = constraint
                && self.unknowns[id as usize].definition == definition
            {
                return Term::Unknown(id);
            }
        }
        let (kind, constraint) =
            (Kind::taken_by(operation), Constraint::Definition(self.unknowns.len() as u32));
        let range = range::image(operation, self.range(a, kind), self.range(b, kind), a == b);
        self.steps += 2 * IMAGE;
        self.link([a, b], constraint);
        self.add(definition, Kind::given_by(operation), range)
    }

    pub(crate) fn range(&self, term: Term, kind: Kind) -> Range {
        match term {
            Term::Known(bits) => Range::only(kind.number(bits)),
            Term::Unknown(id) => self.unknowns[id as usize].range,
        }
    }

    /// The term as a constant, if it has come down to one.
    pub(crate) fn plain(&self, term: Term) -> Term {
        let Term::Unknown(id) = term else { return term };
        let unknown = &self.unknowns[id as usize];
        unknown.range.as_bits(unknown.kind).map_or(term, Term::Known)
    }

    /// How `a` may compare with `b`.
    pub(crate) fn relation(&mut self, a: Term, b: Term, kind: Kind) -> Relation {
        let mut relation = self.range(a, kind).compared_with(self.range(b, kind));
        if a == b {
            relation = relation.without(Relation::UNEQUAL);
        }
        let (Term::Unknown(id), Term::Unknown(_)) = (self.plain(a), self.plain(b)) else {
            return relation;
        };
        for (other, known) in self.facts_of(id) {
            if other == b {
                relation = relation.and(known);
            }
        }
        if relation.allows(Relation::UNEQUAL) {
            let mut steps = 0;
            relation = relation.and(self.order(a, b, kind, CHAIN, &mut steps));
            relation = relation.and(self.order(b, a, kind, CHAIN, &mut steps).reversed());
            self.steps += steps;
        }
        relation
    }

    /// Takes it that `a` has that relation with `b`. If that cannot be, nothing changes.
    pub(crate) fn assume(
        &mut self,
        a: Term,
        relation: Relation,
        b: Term,
        kind: Kind,
    ) -> Result<(), Impossible> {
        let relation = relation.and(self.relation(a, b, kind));
        if relation == Relation::NONE {
            return Err(Impossible);
        }
        let index = self.facts.len();
        self.facts.push(Fact { sides: [a, b], kind, relation });
        self.undo.clear();
        self.pending.clear();
        self.pending.push(Constraint::Fact(index as u32));
        let outcome = self.propagate();
        if outcome.is_err() {
            for (id, range) in self.undo.drain(..).rev() {
                self.unknowns[id as usize].range = range;
            }
        }
        // A range says all about a comparison with a constant, unless that leaves a hole.
        let are_unknown = matches!((a, b), (Term::Unknown(_), Term::Unknown(_)));
        let is_needed = are_unknown || Relation::UNEQUAL.implies(relation);
        match outcome.is_ok() && is_needed {
            true => self.link([a, b], Constraint::Fact(index as u32)),
            false => self.facts.truncate(index),
        }
        outcome
    }

    /// Gives a free value a number that reads well and fits all that is known, as near to `preferred` as it can.
    pub(crate) fn choose(&mut self, term: Term, kind: Kind, preferred: f64) -> f64 {
        let Range { low, high, .. } = self.range(term, kind).and(kind.finite());
        let (near, far) = if preferred > high { (high, low) } else { (low.max(preferred), high) };
        let rounded = |from: f64, towards: f64| {
            (0..8).map(move |digits| {
                let scale = 10f64.powi(digits);
                (if from < towards { (from * scale).ceil() } else { (from * scale).floor() })
                    / scale
            })
        };
        let offsets = [1.0, 2.0, 3.0, 5.0, 10.0, 100.0, 1e4]
            .into_iter()
            .flat_map(|it| [near.round() + it, near.round() - it]);
        let candidates = [preferred]
            .into_iter()
            .chain(rounded(near, if near == high { low } else { far }))
            .chain(offsets);
        for number in
            candidates.chain(rounded(far, near)).chain([near, low.midpoint(high), low, high])
        {
            let bits = kind.bits(number + 0.0);
            let number = kind.number(bits);
            if (low..=high).contains(&number)
                && self.assume(term, Relation::EQUAL, Term::Known(bits), kind).is_ok()
            {
                return number;
            }
        }
        near
    }

    fn add(&mut self, definition: Definition, kind: Kind, range: Range) -> Term {
        self.unknowns.push(Unknown { definition, kind, range, link: None });
        Term::Unknown(self.unknowns.len() as u32 - 1)
    }

    fn link(&mut self, [a, b]: [Term; 2], constraint: Constraint) {
        for term in [Some(a), (a != b).then_some(b)] {
            if let Some(Term::Unknown(id)) = term {
                let earlier = self.unknowns[id as usize].link.replace(self.links.len() as u32);
                self.links.push((constraint, earlier));
            }
        }
    }

    /// The latest of those in which `id` is an operand. A value that a long run keeps can have very many.
    fn constraints(&self, id: u32) -> impl Iterator<Item = Constraint> {
        let link = |index: Option<u32>| index.map(|index| self.links[index as usize]);
        let links =
            std::iter::successors(link(self.unknowns[id as usize].link), move |it| link(it.1));
        links.take(REVISIONS).map(|link| link.0)
    }

    /// Each term that `id` has been compared with, and how it compares with that.
    fn facts_of(&self, id: u32) -> impl Iterator<Item = (Term, Relation)> {
        self.constraints(id).filter_map(move |constraint| {
            let Constraint::Fact(index) = constraint else { return None };
            let Fact { sides: [a, b], relation, .. } = self.facts[index as usize];
            Some(if a == Term::Unknown(id) { (b, relation) } else { (a, relation.reversed()) })
        })
    }

    fn computation(&self, term: Term) -> Option<(Operation, Term, Term)> {
        let Term::Unknown(id) = term else { return None };
        let Definition::Computed(operation, a, b) = self.unknowns[id as usize].definition else {
            return None;
        };
        Some((operation, a, b))
    }

    /// `LESS` or `AT_MOST` if a chain of facts and monotone operations shows it, and else `ANY`.
    fn order(&self, a: Term, b: Term, kind: Kind, depth: usize, steps: &mut usize) -> Relation {
        use Operation::{Add, Divide, IntAdd, IntMultiply, IntSubtract, Multiply, Subtract};
        *steps += 2;
        let direct = self.range(a, kind).compared_with(self.range(b, kind));
        if direct.allows(Relation::UNORDERED) {
            return Relation::ANY;
        } else if direct == Relation::LESS {
            return direct;
        } else if a == b || direct.implies(Relation::AT_MOST) {
            return Relation::AT_MOST;
        }
        let (Term::Unknown(id), Term::Unknown(_), 1..) = (a, b, depth) else {
            return Relation::ANY;
        };
        let mut best = Relation::ANY;
        let mut order = |a, b, kind| self.order(a, b, kind, depth - 1, steps);
        for (above, known) in self.facts_of(id).filter(|it| it.1.implies(Relation::AT_MOST)) {
            best = best.and(match order(above, b, kind) {
                Relation::ANY => Relation::ANY,
                rest => rest.and(if known == Relation::LESS { known } else { Relation::AT_MOST }),
            });
        }
        let (left, right, zero) = (self.computation(a), self.computation(b), Term::Known(0));
        let weak = |is_shown: bool| if is_shown { Relation::AT_MOST } else { Relation::ANY };
        let is_at_most = |a: Term, b: Term| {
            self.range(a, kind).compared_with(self.range(b, kind)).implies(Relation::AT_MOST)
        };
        for constraint in self.constraints(id) {
            let Constraint::Definition(user) = constraint else { continue };
            match self.computation(Term::Unknown(user)) {
                // The sign of a difference orders its operands.
                Some((Subtract | IntSubtract, x, y)) if (x, y) == (a, b) || (y, x) == (a, b) => {
                    let sign = self.unknowns[user as usize].range.compared_with(Range::only(0.0));
                    let sign = if x == a { sign } else { sign.reversed() };
                    best = best.and(if sign == Relation::LESS {
                        sign
                    } else {
                        weak(sign.implies(Relation::AT_MOST))
                    });
                }
                Some((Add | IntAdd, x, y)) if is_at_most(zero, if x == a { y } else { x }) => {
                    best = best.and(order(Term::Unknown(user), b, kind))
                }
                _ => {}
            }
        }
        let one = Term::Known(kind.bits(1.0));
        match left {
            Some((Multiply, x, y)) if is_at_most(zero, x) && is_at_most(y, one) => {
                best = best.and(order(x, b, kind))
            }
            Some((Divide, x, y)) if is_at_most(zero, x) && is_at_most(one, y) => {
                best = best.and(order(x, b, kind))
            }
            Some((Add | IntAdd, x, y)) if is_at_most(y, zero) => best = best.and(order(x, b, kind)),
            Some((Subtract | IntSubtract, x, y)) if is_at_most(zero, y) => {
                best = best.and(order(x, b, kind))
            }
            Some((IntAdd, x, Term::Known(1))) => {
                best = best.and(weak(order(x, b, kind) == Relation::LESS))
            }
            _ => {}
        }
        match right {
            Some((Multiply | IntMultiply, x, y)) if is_at_most(zero, x) && is_at_most(one, y) => {
                best = best.and(order(a, x, kind))
            }
            Some((Add | IntAdd, x, y)) if is_at_most(zero, y) => best = best.and(order(a, x, kind)),
            Some((Subtract | IntSubtract, x, y)) if is_at_most(y, zero) => {
                best = best.and(order(a, x, kind))
            }
            Some((IntSubtract, x, Term::Known(1))) => {
                best = best.and(weak(order(a, x, kind) == Relation::LESS))
            }
            _ => {}
        }
        if let (Some((operation, x, y)), Some((other, u, v))) = (left, right)
            && operation == other
        {
            let mut is_ordered = |a, b| order(a, b, Kind::taken_by(operation)) != Relation::ANY;
            best = best.and(weak(match operation {
                Add | IntAdd => is_ordered(x, u) && is_ordered(y, v),
                Subtract | IntSubtract => is_ordered(x, u) && is_ordered(v, y),
                Divide if self.range(v, kind).low <= 0.0 => false,
                Divide if y == v => is_ordered(x, u),
                Divide => x == u && is_ordered(zero, x) && is_ordered(v, y),
                Multiply | IntMultiply if y == v => is_ordered(zero, y) && is_ordered(x, u),
                Multiply | IntMultiply => x == u && is_ordered(zero, x) && is_ordered(y, v),
                Operation::Unary(crate::compile::chart::Unary::ToFloat) => is_ordered(x, u),
                _ => false,
            }));
        }
        best
    }

    fn propagate(&mut self) -> Result<(), Impossible> {
        let mut next = 0;
        while next < self.pending.len().min(REVISIONS) {
            let constraint = self.pending[next];
            next += 1;
            self.steps += IMAGE;
            match constraint {
                Constraint::Fact(index) => {
                    let Fact { sides: [a, b], kind, relation } = self.facts[index as usize];
                    for (own, relation, other) in [(a, relation, b), (b, relation.reversed(), a)] {
                        let range = self.range(own, kind).such_that(
                            relation,
                            self.range(other, kind),
                            kind,
                        );
                        self.narrow(own, range, constraint, next)?;
                    }
                }
                Constraint::Definition(id) => self.revise(id, next)?,
            }
        }
        Ok(())
    }

    /// Brings a result and its operands in line.
    fn revise(&mut self, id: u32, next: usize) -> Result<(), Impossible> {
        let Some((operation, a, b)) = self.computation(Term::Unknown(id)) else { return Ok(()) };
        let (kind, cause) = (Kind::taken_by(operation), Constraint::Definition(id));
        let image = range::image(operation, self.range(a, kind), self.range(b, kind), a == b);
        let result = self.unknowns[id as usize].range.and(image);
        self.narrow(Term::Unknown(id), result, cause, next)?;
        for (own, other, is_first) in [(a, b, true), (b, a, false)] {
            if result == image || matches!(own, Term::Known(_)) || (a == b && !is_first) {
                continue;
            }
            let other = self.range(other, kind);
            let may_fit = |part: Range| {
                let (x, y) = if a == b {
                    (part, part)
                } else if is_first {
                    (part, other)
                } else {
                    (other, part)
                };
                !range::image(operation, x, y, a == b).and(result).is_empty()
            };
            let (mut range, asked) = range::shaved(self.range(own, kind), kind, may_fit);
            let passes_nan = matches!(
                operation,
                Operation::Add | Operation::Subtract | Operation::Multiply | Operation::Divide
            );
            range.may_be_nan &= result.may_be_nan || !passes_nan;
            self.steps += asked * IMAGE;
            self.narrow(own, range, cause, next)?;
        }
        Ok(())
    }

    /// The constraints from `next` on have yet to be revised.
    fn narrow(
        &mut self,
        term: Term,
        range: Range,
        cause: Constraint,
        next: usize,
    ) -> Result<(), Impossible> {
        if range.is_empty() {
            return Err(Impossible);
        }
        let Term::Unknown(id) = term else { return Ok(()) };
        let Unknown { range: old, definition, link, .. } = self.unknowns[id as usize];
        if range == old {
            return Ok(());
        }
        self.unknowns[id as usize].range = range;
        self.undo.push((id, old));
        let own =
            matches!(definition, Definition::Computed(..)).then_some(Constraint::Definition(id));
        if own.is_some() || link.is_some() {
            let mut pending = std::mem::take(&mut self.pending);
            for constraint in own.into_iter().chain(self.constraints(id)) {
                if constraint != cause && !pending[next..].contains(&constraint) {
                    pending.push(constraint);
                }
            }
            self.pending = pending;
        }
        Ok(())
    }
}
